//! Says what an API does to the objects that a cluster holds, once for each cause.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::{Error, Step, input, limits};
use crdgen_check::json::text;
use crdgen_check::object::{Blame, Harm};
use crdgen_krm::manifest::LocatedObject;
use serde_json::{Value, json};

use super::documents::{self, Document};
use super::files::{BATCH, amount, objects};
use super::list_items::{self, Part};
use super::tally::{Position, Tally};
use super::validator::{Lookup, Validator};
use crate::pipeline::Report;
use crate::pool::{locked, map_as_produced};

struct Job {
    number: usize,
    document: Document,
    is_item: bool,
}

#[derive(Default)]
struct Counts {
    checked: usize,
    foreign: usize,
    /// An empty list says that there are no objects. An empty file says that kubectl failed.
    lists: usize,
    /// What keeps a document from being judged.
    faults: Vec<Diagnostic>,
}

struct Survey<'a> {
    validator: &'a Validator,
    tally: Mutex<Tally>,
    /// The first object of each `apiVersion` and `kind` that the API should have and does not.
    unknown: Mutex<BTreeMap<String, (Position, Diagnostic)>>,
}

pub(super) fn validate(validator: &Validator, paths: &[PathBuf]) -> Result<Vec<Diagnostic>, Error> {
    let survey = Survey { validator, tally: Mutex::default(), unknown: Mutex::default() };
    let mut total = Counts::default();
    let work = |batch: Vec<Job>| {
        let mut counts = Counts::default();
        batch.iter().for_each(|job| survey.document(job, &mut counts));
        counts
    };
    let batches = map_as_produced(work, |hand_over| {
        let (mut batch, mut number) = (Vec::new(), 0);
        let mut add = |document, is_item| {
            batch.push(Job { number, document, is_item });
            number += 1;
            if batch.len() == BATCH {
                hand_over(std::mem::take(&mut batch));
            }
        };
        for path in paths {
            let mut is_empty = !path.is_dir();
            documents::read(path, limits::DUMP_BYTES, &mut |document| {
                is_empty &= document
                    .as_ref()
                    .is_ok_and(|it| it.unbroken_text().is_some_and(|text| text.trim().is_empty()));
                match document {
                    Ok(document) => in_parts(document, &mut add),
                    Err(fault) => total.faults.push(fault),
                }
            });
            total.faults.extend(is_empty.then(|| {
                let message = format!("`{}` is empty", shown(input::name(path)).display());
                Diagnostic::new(Code::NoObjects, message)
                    .with_help("make the dump again; with no objects, kubectl prints an empty list")
            }));
        }
        hand_over(batch);
    });
    for counts in batches {
        total.checked += counts.checked;
        total.foreign += counts.foreign;
        total.lists += counts.lists;
        total.faults.extend(counts.faults);
    }

    total.faults.extend(locked(&survey.unknown).values().map(|(_, fault)| fault.clone()));

    let report = Report::from(validator.warnings.clone());
    for (kind, finding) in std::mem::take(&mut *locked(&survey.tally)).into_findings(validator) {
        // The form that `diff` prints names the kind too.
        let place = [format!("{}/{}", kind.definition.kind(), finding.field().unwrap_or_default())];
        if !kind.settings.allow.iter().any(|allow| allow.names(finding.code(), &place)) {
            report.extend_under([finding], &kind.settings);
        }
    }
    report.extend_under(summary(&total).into_iter().chain(total.faults), &validator.settings);
    report.into_warnings()
}

fn in_parts(document: Document, add: &mut dyn FnMut(Document, bool)) {
    let Some(parts) = document.unbroken_text().and_then(list_items::split) else {
        return add(document, false);
    };
    for part in parts {
        match part {
            Part::Whole(pieces) => add(document.part(pieces), false),
            Part::Item(pieces) => add(document.part(pieces), true),
        }
    }
}

fn summary(total: &Counts) -> Option<Diagnostic> {
    let skipped = match total.foreign {
        0 => String::new(),
        count => {
            format!("; skipped {}", amount(count, "object of another API", "objects of other APIs"))
        }
    };
    if total.checked > 0 || (total.lists > 0 && total.foreign == 0) {
        let checked = amount(total.checked, "stored object", "stored objects");
        return Some(Diagnostic::new(Code::Validated, format!("checked {checked}{skipped}")));
    }
    let fault = Diagnostic::new(
        Code::NoObjects,
        format!("there is no object to validate{skipped}"),
    )
    .with_help(
        "give what `kubectl get KINDS -A -o yaml` prints, and the API of those kinds with `--api`",
    );
    total.faults.is_empty().then_some(fault)
}

impl Survey<'_> {
    fn document(&self, job: &Job, counts: &mut Counts) {
        let manifests = match job.document.parse(&job.document.excerpt()) {
            Ok(manifests) => manifests,
            Err(fault) => return counts.faults.push(fault),
        };
        counts.lists +=
            manifests.iter().filter(|manifest| manifest.value["items"].is_array()).count();
        let items = manifests.into_iter().flat_map(|manifest| match job.is_item {
            true => manifest.into_objects(),
            false => objects(self.validator, manifest),
        });
        for (index, item) in items.enumerate() {
            self.object(item, (job.number, index), &job.document, counts);
        }
    }

    fn object(
        &self,
        item: LocatedObject,
        position: Position,
        document: &Document,
        counts: &mut Counts,
    ) {
        let LocatedObject { value: mut object, source } = item;
        let locate = |path: &[Step<'_>], blame| Some(document.locate(&source, path, blame));
        let has_type = object["apiVersion"].is_string() && object["kind"].is_string();
        let index = match self.validator.lookup(&object) {
            _ if object.is_null() => return,
            Lookup::Found(kind) => self.validator.index_of(kind),
            // What is left of a list once its items are cut out.
            _ if text(&object["kind"]).ends_with("List")
                && object["metadata"]["name"].is_null() =>
            {
                return;
            }
            Lookup::Foreign if has_type => return counts.foreign += 1,
            Lookup::Foreign | Lookup::Unknown { .. } => {
                let mut fault = self.validator.unknown_kind(&object, None);
                if !has_type {
                    fault = fault.with_help("if the dump was cut short, make it again");
                }
                let fault = fault.or_at(locate(&[Step::Key("kind")], Blame::Value).as_ref());
                let mut unknown = locked(&self.unknown);
                let first =
                    unknown.entry(fault.message().to_owned()).or_insert((position, fault.clone()));
                if position < first.0 {
                    *first = (position, fault);
                }
                return;
            }
        };
        counts.checked += 1;

        let name = take_name(&mut object);
        let definition = &self.validator.kinds[index].definition;
        for damage in definition.read_stored(&mut object) {
            let cause = damage.cause.clone();
            let diagnose = || {
                let finding = definition.diagnose(damage, &locate);
                with_remedy(finding, cause.harm, &cause.field)
            };
            locked(&self.tally).add(
                (index, cause.clone()),
                (position, Arc::clone(&name)),
                diagnose,
            );
        }
    }
}

/// No CRD can change what the server keeps of an object's own metadata, and rules see only its name.
fn take_name(object: &mut Value) -> Arc<str> {
    let metadata = object["metadata"].take();
    let (namespace, name) = (text(&metadata["namespace"]), text(&metadata["name"]));
    object["metadata"] = json!({ "name": name });
    if let Some(prefix) = metadata.get("generateName") {
        object["metadata"]["generateName"] = prefix.clone();
    }
    if namespace.is_empty() { name.into() } else { format!("{namespace}/{name}").into() }
}

fn with_remedy(finding: Diagnostic, harm: Harm, field: &str) -> Diagnostic {
    match harm {
        Harm::Pruned => finding.with_help(format!(
            "keep the field, or move its data first; if the data may go, allow `pruned-data:{field}`"
        )),
        Harm::Unreadable => finding
            .with_note("one such object fails a list of them all, and with it the operator's watch")
            .with_help("change the objects before the upgrade, or let the type take what they hold"),
        Harm::Frozen => finding.with_help("change the objects before the upgrade, or loosen the rule"),
        Harm::Forgiven => finding.with_help("the server keeps the value, and refuses a change that leaves it invalid"),
        Harm::Unjudged | Harm::Unconverted | Harm::VersionGone => finding,
    }
}
