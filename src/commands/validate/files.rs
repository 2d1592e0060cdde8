//! Judges the objects in files, and sorts out the documents that are none of the API's.

use std::collections::HashMap;
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile};
use crdgen_base::{Error, ErrorExt, Step, limits};
use crdgen_check::json::text;
use crdgen_check::object::{Blame, IsGap, Request};
use crdgen_krm::manifest::LocatedObject;
use serde_json::Value;

use super::documents::{self, Document, Setting};
use super::excerpts::{self, has_ellipsis, has_placeholder};
use super::validator::{Kind, Lookup, Validator};
use crate::output::with_actions_as_variables;
use crate::pipeline::{Report, kustomize};
use crate::pool::map_as_produced;

/// Handing one document to another thread would cost about as much as judging it.
pub(super) const BATCH: usize = 32;

/// What became of a document, or of an item of a list.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Create,
    Update,
    /// It is meant as an object of the API's, but cannot be judged.
    Broken,
    Fragment,
    Template,
    OtherApi,
}

#[derive(Default)]
struct Tally {
    fates: Vec<Fate>,
    findings: Vec<Diagnostic>,
}

impl Tally {
    fn count(&self, wanted: Fate) -> usize {
        self.fates.iter().filter(|fate| **fate == wanted).count()
    }
}

/// The objects of `--old`, by group, kind and name.
#[derive(Default)]
struct OldObjects(HashMap<[String; 3], Namesakes>);

#[derive(Default)]
struct Namesakes {
    by_namespace: HashMap<Option<String>, Value>,
    last_namespace: Option<String>,
}

fn identity(kind: &Kind, object: &Value) -> [String; 3] {
    [kind.definition.group(), kind.definition.kind(), text(&object["metadata"]["name"])]
        .map(str::to_owned)
}

fn namespace(kind: &Kind, object: &Value) -> Option<String> {
    let stated = object["metadata"]["namespace"].as_str();
    stated.filter(|_| kind.definition.is_namespaced()).map(str::to_owned)
}

impl OldObjects {
    fn read(validator: &Validator, paths: &[PathBuf]) -> Result<Self, Error> {
        let (mut old, mut faults) = (Self::default(), Vec::new());
        for path in paths {
            documents::read(path, limits::MANIFEST_BYTES, &mut |document| match document
                .and_then(|document| document.parse(&document.excerpt()))
            {
                Ok(manifests) => {
                    for LocatedObject { value, .. } in
                        manifests.into_iter().flat_map(|each| objects(validator, each))
                    {
                        if let Lookup::Found(kind) = validator.lookup(&value) {
                            let namesakes = old.0.entry(identity(kind, &value)).or_default();
                            namesakes.last_namespace = namespace(kind, &value);
                            namesakes.by_namespace.insert(namespace(kind, &value), value);
                        }
                    }
                }
                Err(fault) => faults.push(fault),
            });
        }
        if faults.iter().any(Diagnostic::is_error) { Err(Error::new(faults)) } else { Ok(old) }
    }

    /// An object that names no namespace may be sent to any.
    fn partner(&self, kind: &Kind, object: &Value) -> Option<&Value> {
        let Namesakes { by_namespace, last_namespace } = self.0.get(&identity(kind, object))?;
        let wanted = namespace(kind, object);
        let other = if wanted.is_none() { last_namespace } else { &None };
        by_namespace.get(&wanted).or_else(|| by_namespace.get(other))
    }
}

/// The items of a list of objects, or else the document itself.
pub(super) fn objects(validator: &Validator, manifest: LocatedObject) -> Vec<LocatedObject> {
    let is_list = text(&manifest.value["kind"]).ends_with("List")
        && !matches!(validator.lookup(&manifest.value), Lookup::Found(_));
    if is_list { manifest.into_objects() } else { vec![manifest] }
}

pub(super) fn validate(
    validator: &Validator,
    paths: &[PathBuf],
    old: &[PathBuf],
) -> Result<Vec<Diagnostic>, Error> {
    let judge = Judge::new(validator, OldObjects::read(validator, old)?);
    let mut total = Tally { findings: validator.warnings.clone(), ..Tally::default() };
    let judge_all = |batch: Vec<Document>| {
        let mut tally = Tally::default();
        batch.iter().for_each(|document| judge.document(document, &mut tally));
        tally
    };
    let tallies = map_as_produced(judge_all, |hand_over| {
        let mut batch = Vec::new();
        for path in paths {
            documents::read(path, limits::MANIFEST_BYTES, &mut |document| match document {
                Ok(document) if batch.len() < BATCH => batch.push(document),
                Ok(document) => hand_over(std::mem::replace(&mut batch, vec![document])),
                Err(fault) => total.findings.extend(validator.settings.apply_lint_levels(fault)),
            });
        }
        hand_over(batch);
    });
    for tally in tallies {
        total.fates.extend(tally.fates);
        total.findings.extend(tally.findings);
    }
    let summary = summary(&total, !old.is_empty());
    let report = Report::from(total.findings);
    report.extend_under(summary, &validator.settings);
    report.into_warnings()
}

#[cfg(feature = "cli")]
pub(super) fn buffer(validator: &Validator, path: &std::path::Path, text: &str) -> Vec<Diagnostic> {
    let (judge, mut tally) = (Judge::new(validator, OldObjects::default()), Tally::default());
    let file = SourceFile::normalized(path.to_owned(), text.to_owned());
    documents::split(&file, Setting::FoundFile, &mut |document| {
        judge.document(&document, &mut tally)
    });
    tally.findings
}

pub(super) fn amount(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn summary(tally: &Tally, expects_updates: bool) -> Vec<Diagnostic> {
    let sorts = [
        (Fate::Fragment, "fragment", "fragments"),
        (Fate::Template, "template", "templates"),
        (Fate::OtherApi, "object of another API", "objects of other APIs"),
    ];
    let present = sorts.into_iter().filter(|(fate, ..)| tally.count(*fate) > 0);
    let skipped =
        Vec::from_iter(present.map(|(fate, one, many)| amount(tally.count(fate), one, many)));
    let skipped = if skipped.is_empty() {
        String::new()
    } else {
        format!("; skipped {}", skipped.join(", "))
    };
    let (creates, updates) = (tally.count(Fate::Create), tally.count(Fate::Update));
    if creates + updates == 0 {
        if tally.findings.iter().any(Diagnostic::is_error) {
            return Vec::new();
        }
        // A hook that is given each changed manifest in turn must not fail on a Deployment.
        let code =
            if tally.count(Fate::OtherApi) > 0 { Code::NothingFound } else { Code::NoObjects };
        let help = "name files with objects of the API's kinds, or give their API with `--api`; render a chart first";
        return vec![
            Diagnostic::new(code, format!("there is no object to validate{skipped}"))
                .with_help(help),
        ];
    }
    let as_updates =
        if expects_updates { format!(", {updates} as updates") } else { String::new() };
    let message =
        format!("checked {}{as_updates}{skipped}", amount(creates + updates, "object", "objects"));
    let mut notes = vec![Diagnostic::new(Code::Validated, message)];
    if expects_updates && updates == 0 {
        let message = "`--old` has none of these objects, so each counts as a create";
        notes.push(
            Diagnostic::new(Code::NothingFound, message)
                .with_help("give both the same kind, name and namespace"),
        );
    }
    notes
}

struct Judge<'a> {
    validator: &'a Validator,
    old: OldObjects,
    patches: kustomize::Patches,
}

impl<'a> Judge<'a> {
    fn new(validator: &'a Validator, old: OldObjects) -> Self {
        Self { validator, old, patches: kustomize::Patches::default() }
    }

    fn document(&self, document: &Document, tally: &mut Tally) {
        let excerpt = document.excerpt();
        // An action in the place of a value is a variable like any other.
        let has_actions = excerpt.text.contains("{{");
        let plain = has_actions.then(|| with_actions_as_variables(&excerpt.text)).flatten();
        let has_jinja_statement =
            || excerpt.text.lines().any(|it| it.trim_start().starts_with("{%"));
        let is_template = (has_actions && plain.is_none()) || has_jinja_statement();
        let parse_as = |text: &str| {
            let is_excerpt = document.setting == Setting::Markdown;
            let text = if is_excerpt { excerpts::without_elided_lines(text) } else { text.into() };
            document.parse(&SourceFile::new(excerpt.path.clone(), text))
        };
        let mut parsed = match document.setting {
            Setting::Markdown => parse_as(&excerpt.text),
            _ => document.parse(&excerpt),
        };
        if let Some(plain) = plain.filter(|_| parsed.is_err()) {
            parsed = parse_as(&plain);
        }

        let fault = match parsed {
            Ok(manifests) => {
                for manifest in
                    manifests.into_iter().flat_map(|manifest| objects(self.validator, manifest))
                {
                    self.object(manifest, document, &excerpt.text, tally);
                }
                return;
            }
            Err(fault) => fault,
        };
        let names_the_api = || {
            // Another API's object may name the group in a label.
            let types =
                String::from_iter(excerpt.text.lines().filter(|it| it.contains("apiVersion")));
            let text = if types.is_empty() { &excerpt.text } else { &types };
            self.validator.kinds.iter().any(|kind| text.contains(kind.definition.group()))
        };
        let is_at_variable = fault.span().is_some_and(|span| {
            let (_, before, rest) = span.locate_in_line();
            has_placeholder(&[before, rest].concat(), document.setting)
        });
        tally.fates.push(match document.setting {
            _ if is_template || is_at_variable || (has_actions && !names_the_api()) => {
                Fate::Template
            }
            // The shell puts whole lines in the place of such a one.
            Setting::Markdown
                if excerpt.text.lines().any(|it| it.trim_start().starts_with(['$', '`'])) =>
            {
                Fate::Template
            }
            Setting::Markdown if has_ellipsis(&excerpt.text) => Fate::Fragment,
            Setting::Markdown | Setting::FoundFile if !names_the_api() => Fate::Fragment,
            _ => {
                tally.findings.push(fault);
                Fate::Broken
            }
        });
    }

    /// The fault of a document that is meant as one of the API's objects, and lacks its
    /// `apiVersion` or its `kind`. kubectl refuses the file for it. A manual may show a part.
    fn missing_type(&self, object: &Value, setting: Setting) -> Option<Diagnostic> {
        let group = text(&object["apiVersion"]).split('/').next().unwrap_or_default();
        let mut definitions = self.validator.kinds.iter().map(|kind| &kind.definition);
        let missing = if definitions.clone().any(|definition| definition.group() == group) {
            "kind"
        } else if object["metadata"].is_object()
            && definitions.any(|it| object["kind"] == it.kind())
        {
            "apiVersion"
        } else {
            return None;
        };
        let keys = object.as_object().into_iter().flat_map(|fields| fields.keys());
        let misspelt = crdgen_markers::closest(missing, keys.map(String::as_str))
            .filter(|key| *key != missing);
        let help = match misspelt {
            Some(key) => format!("write `{missing}` for `{key}`"),
            None if setting == Setting::Markdown => return None,
            None => "add it".to_owned(),
        };
        let fault = Diagnostic::new(Code::UnknownKind, format!("the object has no `{missing}`"));
        self.validator.settings.apply_lint_levels(fault.with_help(help))
    }

    fn object(
        &self,
        manifest: LocatedObject,
        document: &Document,
        excerpt: &str,
        tally: &mut Tally,
    ) {
        let LocatedObject { value: mut object, source } = manifest;
        let locate = |path: &[Step<'_>], blame| Some(document.locate(&source, path, blame));
        let kind = match self.validator.lookup(&object) {
            _ if object.is_null() => return,
            _ if !object["apiVersion"].is_string() || !object["kind"].is_string() => {
                let fault = self.missing_type(&object, document.setting);
                tally.fates.push(if fault.is_some() { Fate::Broken } else { Fate::Fragment });
                return tally
                    .findings
                    .extend(fault.map(|it| it.or_at(locate(&[], Blame::Value).as_ref())));
            }
            Lookup::Found(kind) => kind,
            Lookup::Foreign => {
                // kubectl stops there, and applies nothing further down.
                let fault = source.unparsable().filter(|_| document.setting != Setting::Markdown);
                tally.findings.extend(fault.map(|fault| document.placed(fault)));
                return tally.fates.push(Fate::OtherApi);
            }
            Lookup::Unknown { .. } if has_placeholder(text(&object["kind"]), document.setting) => {
                return tally.fates.push(Fate::Template);
            }
            Lookup::Unknown { group } => {
                let fault = self.validator.unknown_kind(&object, Some(group));
                let fault = fault.or_at(locate(&[Step::Key("kind")], Blame::Value).as_ref());
                let fault = self.validator.settings.apply_lint_levels(fault);
                tally.fates.push(if fault.is_some() { Fate::Broken } else { Fate::OtherApi });
                return tally.findings.extend(fault);
            }
        };
        let is_partial = document.setting == Setting::Markdown
            && (!object["metadata"].is_object() || has_ellipsis(excerpt));
        let old = self.old.partner(kind, &object);
        // JSON is what a program sends, so its strings mean what they say.
        let is_json = excerpt.trim_start().starts_with('{');
        let is_gap = |text: &str| has_placeholder(text, document.setting);
        let gaps = (!is_json && is_gap(excerpt)).then_some(&is_gap as IsGap<'_>);
        let request = old.map_or(Request::Create, Request::Update);
        let mut findings =
            kind.admit(&mut object, (self.validator.way_of_files, request), &locate, gaps);
        if let Some(key) = source.repeated_key() {
            let fault = Diagnostic::new(
                Code::DuplicateField,
                format!("the key `{}` is here twice", key.text()),
            );
            findings.push(fault.at(&document.in_file(&key)).with_help("remove one"));
        }

        let fate = if is_partial && findings.iter().any(Diagnostic::is_error) {
            findings.retain(excerpts::is_fault_of_excerpt);
            Fate::Fragment
        } else if !findings.is_empty() && self.patches.has(document.path()) {
            findings.retain(excerpts::is_fault_of_patch);
            Fate::Fragment
        } else {
            if document.setting == Setting::Markdown {
                findings = findings.into_iter().map(excerpts::with_hint).collect();
            }
            findings.extend(source.unparsable().map(|fault| document.placed(fault)));
            if old.is_some() { Fate::Update } else { Fate::Create }
        };
        tally.fates.push(fate);
        tally.findings.extend(findings);
    }
}
