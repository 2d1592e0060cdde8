//! The kinds of an API, and their verdict on one object.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::{Error, Step};
use crdgen_check::Origins;
use crdgen_check::json::text;
use crdgen_check::object::{Blame, Definition, IsGap, Locate, Request, Way, split_api_version};
use serde::Serialize;
use serde_json::Value;

use super::stored::Stored;
use crate::Generator;
use crate::model::KindVersion;
use crate::pipeline::api::{load, require_distinct, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Report, Request as RunRequest, on_large_stack};
use crate::settings::Settings;
use crate::source::Files;

/// The kinds of `apiVersion: v1` that people write.
const CORE_KINDS: [&str; 16] = [
    "Binding",
    "ConfigMap",
    "Endpoints",
    "Event",
    "LimitRange",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Pod",
    "PodTemplate",
    "ReplicationController",
    "ResourceQuota",
    "Secret",
    "Service",
    "ServiceAccount",
];

/// Gives the API server's verdict on objects, with no cluster: their schema, defaults and CEL rules.
///
/// ```
/// use serde_json::json;
///
/// let validator = crdgen::Validator::new("examples/operator")?;
/// let mut greeting = json!({
///     "apiVersion": "example.com/v1", "kind": "Greeting",
///     "metadata": { "name": "hello" }, "spec": { "names": ["Ada"] },
/// });
/// let stored: serde_json::Value = validator.create(&greeting)?.parse()?;
/// assert_eq!(stored["spec"]["names"][0], "Ada");
///
/// greeting["spec"]["names"] = json!(["Ada", "Ada"]);
/// let refusal = validator.create(&greeting).unwrap_err();
/// assert_eq!(refusal.diagnostics()[0].field(), Some("spec.names[*]"));
/// # Ok::<(), crdgen::Error>(())
/// ```
pub struct Validator {
    pub(super) kinds: Vec<Kind>,
    /// The kinds that the source has, also those that were not selected.
    pub(super) seen: Vec<KindVersion>,
    pub(super) way_of_files: Way,
    /// For what concerns no one kind.
    pub(super) settings: Settings,
    /// What reading the API gave, as far as it bears on a verdict.
    pub(super) warnings: Vec<Diagnostic>,
}

pub(in crate::commands) struct Kind {
    pub(super) definition: Definition,
    pub(super) settings: Settings,
}

/// What the API knows of an object's `apiVersion` and `kind`.
pub(super) enum Lookup<'a> {
    Found(&'a Kind),
    /// Its group is one of the API's, but has no such kind.
    Unknown {
        group: &'a str,
    },
    Foreign,
}

impl fmt::Debug for Validator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = Vec::from_iter(self.kinds.iter().map(|kind| kind.definition.kind()));
        f.debug_struct("Validator").field("kinds", &kinds).finish_non_exhaustive()
    }
}

impl Validator {
    /// For the kinds of Rust source or of CRD files. [`Generator::validator`] takes further settings.
    pub fn new(api: impl Into<PathBuf>) -> Result<Self, Error> {
        Generator::new().path(api).validator()
    }

    pub(in crate::commands) fn read(
        request: &RunRequest,
        files: &Rc<Files>,
    ) -> Result<Self, Error> {
        let Loading { crds, report, seen, .. } =
            load(request, files, PackageConfig::schema_options)?;
        report.retain(|found| {
            found.is_error() || matches!(found.code(), Code::SkippedFile | Code::UnknownDefault)
        });
        for Loaded { settings, .. } in &crds {
            report.extend_under(
                settings.kubernetes_version.unwrap_or_default().note_if_unknown(),
                settings,
            );
        }
        let warnings = require_some(crds.len(), report, request)?;
        let kind = |Loaded { object, origins, settings, .. }| Kind::new(object, origins, settings);
        let kinds = require_distinct(crds)?.into_iter().map(kind).collect();
        let seen = seen.into_iter().map(|found| found.kind_version).collect();
        Ok(Self { warnings, ..Self::of(kinds, seen, request) })
    }

    pub(in crate::commands) fn of(
        kinds: Vec<Kind>,
        seen: Vec<KindVersion>,
        request: &RunRequest,
    ) -> Self {
        let settings = kinds.first().map_or(&request.settings, |kind| &kind.settings).clone();
        Self { kinds, seen, way_of_files: Way::Kubectl, settings, warnings: Vec::new() }
    }

    /// The verdict of a program's own create, with strict field validation. The object needs its
    /// `apiVersion` and `kind`.
    pub fn create(&self, object: &(impl Serialize + ?Sized)) -> Result<Stored, Error> {
        self.write(as_json(object)?, Request::Create)
    }

    /// The verdict of an update. Transition rules run, and a fault in an unchanged part is forgiven.
    ///
    /// `old` stands for the stored object, and need not be valid itself.
    pub fn update(
        &self,
        old: &(impl Serialize + ?Sized),
        new: &(impl Serialize + ?Sized),
    ) -> Result<Stored, Error> {
        self.write(as_json(new)?, Request::Update(&as_json(old)?))
    }

    /// As [`update`](Self::update), through the status subresource. Only the `status` of `new` counts.
    pub fn update_status(
        &self,
        old: &(impl Serialize + ?Sized),
        new: &(impl Serialize + ?Sized),
    ) -> Result<Stored, Error> {
        self.write(as_json(new)?, Request::StatusUpdate(&as_json(old)?))
    }

    fn write(&self, mut object: Value, request: Request<'_>) -> Result<Stored, Error> {
        on_large_stack(move || {
            let nowhere = |_: &[Step<'_>], _: Blame| None;
            let findings = match self.lookup(&object) {
                Lookup::Found(kind) => {
                    let findings = kind.admit(&mut object, (Way::Request, request), &nowhere, None);
                    kind.definition.store(&mut object);
                    findings
                }
                // It cannot be allowed here, for there would be no object to give back.
                _ => return Err(self.unknown_kind(&object, None).into()),
            };
            Ok(Stored::new(object, Report::from(findings).into_warnings()?))
        })
    }

    pub(super) fn index_of(&self, kind: &Kind) -> usize {
        self.kinds.iter().position(|other| std::ptr::eq(other, kind)).unwrap_or_default()
    }

    pub(super) fn lookup(&self, object: &Value) -> Lookup<'_> {
        let group = split_api_version(text(&object["apiVersion"])).map_or("", |(group, _)| group);
        let name = text(&object["kind"]);
        let mut in_group =
            self.kinds.iter().filter(|kind| kind.definition.group() == group).peekable();
        let Some(first) = in_group.peek().copied() else { return self.lookup_misspelt(object) };
        let is_left_out = || {
            (self.settings.kinds.is_some() && self.seen.is_empty())
                || self.seen.iter().any(|seen| seen.group == group && seen.kind == name)
        };
        match in_group.find(|kind| kind.definition.kind() == name) {
            Some(kind) => Lookup::Found(kind),
            None if is_left_out() => Lookup::Foreign,
            None => Lookup::Unknown { group: first.definition.group() },
        }
    }

    /// An object of one of the API's kinds is of no other API if its `apiVersion` lacks the version
    /// or the group, or has capitals.
    fn lookup_misspelt(&self, object: &Value) -> Lookup<'_> {
        let (api_version, name) = (text(&object["apiVersion"]), text(&object["kind"]));
        let start = api_version.split('/').next().unwrap_or_default();
        let lacks_group = api_version == "v1" && !CORE_KINDS.contains(&name);

        let mut definitions = self.kinds.iter().map(|kind| &kind.definition);
        let meant = definitions.find(|definition| {
            definition.kind() == name
                && (lacks_group || start.eq_ignore_ascii_case(definition.group()))
        });
        meant.map_or(Lookup::Foreign, |definition| Lookup::Unknown { group: definition.group() })
    }

    /// With no `group`, the help names the kinds of all.
    pub(super) fn unknown_kind(&self, object: &Value, group: Option<&str>) -> Diagnostic {
        let (api_version, name) = (text(&object["apiVersion"]), text(&object["kind"]));
        let definitions = self.kinds.iter().map(|kind| &kind.definition);
        let known =
            definitions.filter(|definition| group.is_none_or(|group| definition.group() == group));
        let help = match crdgen_markers::closest(name, known.clone().map(Definition::kind)) {
            Some(meant) if meant != name => format!("did you mean `{meant}`?"),
            _ => {
                let names = known.map(|definition| {
                    format!("`{}` of `{}`", definition.kind(), definition.group())
                });
                let way_out = group
                    .map(|_| format!("; if this one is not yours, allow `unknown-kind:{name}`"));
                format!(
                    "the kinds are {:.300}{}",
                    Vec::from_iter(names).join(", "),
                    way_out.unwrap_or_default()
                )
            }
        };
        let message = match (api_version, name) {
            ("", _) | (_, "") => "the object has no `apiVersion` or no `kind`".to_owned(),
            _ => format!("the API has no kind `{name}` in `{api_version}`"),
        };
        Diagnostic::new(Code::UnknownKind, message).about(name).with_help(help)
    }
}

impl Kind {
    pub fn new(crd: Value, origins: Arc<dyn Origins + Send + Sync>, settings: Settings) -> Self {
        let kubernetes = settings.kubernetes_version.unwrap_or_default();
        Self { definition: Definition::new(crd, origins, kubernetes), settings }
    }

    pub(super) fn admit(
        &self,
        object: &mut Value,
        write: (Way, Request<'_>),
        locate: Locate<'_>,
        is_gap: Option<IsGap<'_>>,
    ) -> Vec<Diagnostic> {
        let findings = self.definition.admit_sent(object, write, locate, is_gap);
        findings
            .into_iter()
            .filter_map(|finding| self.settings.apply_lint_levels(finding))
            .collect()
    }
}

fn as_json(object: &(impl Serialize + ?Sized)) -> Result<Value, Diagnostic> {
    let fault = |cause: String| {
        Diagnostic::new(Code::Usage, cause).with_help("pass a whole Kubernetes object")
    };
    match serde_json::to_value(object) {
        Ok(value) if value.is_object() => Ok(value),
        Ok(_) => Err(fault("the value is no JSON object".to_owned())),
        Err(error) => Err(fault(format!("the value is not JSON: {error}"))),
    }
}
