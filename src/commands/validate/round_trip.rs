//! Sends seeded objects through a user's conversions and back, as the server would.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::{Error, Step};
use crdgen_check::json::is_same;
use crdgen_check::object::Harm;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::examples::KindVersion;
use crate::pipeline::Report;
use crate::settings::Settings;

/// Of each version.
const OBJECTS: usize = 300;

type Conversion<'a> = Box<dyn Fn(&Value) -> serde_json::Result<Value> + 'a>;

/// A version, and the user's code for it.
pub(super) struct Side<'a> {
    version: KindVersion<'a>,
    /// What serde writes of what it has read.
    rewrite: fn(&Value) -> serde_json::Result<Value>,
    convert: Conversion<'a>,
}

impl<'a> Side<'a> {
    pub fn new<From: Serialize + DeserializeOwned, To: Serialize>(
        version: KindVersion<'a>,
        convert: impl Fn(From) -> To + 'a,
    ) -> Self {
        Self {
            version,
            rewrite: |object| serde_json::to_value(From::deserialize(object)?),
            convert: Box::new(move |object| {
                serde_json::to_value(convert(From::deserialize(object)?))
            }),
        }
    }

    /// A type under the root marker need not have these two fields.
    fn with_type(&self, mut object: Value) -> Value {
        if let Some(fields) = object.as_object_mut() {
            fields.entry("apiVersion").or_insert(self.version.api_version().into());
            fields.entry("kind").or_insert(self.version.definition.kind().into());
        }
        object
    }

    fn unreadable(&self, error: &serde_json::Error) -> Diagnostic {
        let message = format!(
            "the server stores an object of {} that serde cannot read: {error}",
            self.version.name
        );
        Diagnostic::new(Code::SerdeRequires, message).with_help(
            "make the schema as strict as the type; to skip such objects, allow `serde-requires`",
        )
    }
}

pub(super) fn check(first: &Side<'_>, second: &Side<'_>, settings: &Settings) -> Result<(), Error> {
    let mut failures = Vec::new();
    for (from, to) in [(first, second), (second, first)] {
        let trip = Trip { from, to, settings };
        let objects = from.version.examples(0, OBJECTS)?;
        if let Some(error) =
            objects.iter().map(|object| (from.rewrite)(object).err()).reduce(Option::and).flatten()
        {
            // With every object skipped, the test could not fail.
            return Err(from
                .unreadable(&error)
                .with_help("give each field that serde parses a pattern, a format or an example")
                .into());
        }
        let failed = objects.into_iter().find_map(|object| Some((trip.fault(&object)?, object)));
        failures.extend(failed.map(|(fault, object)| trip.with_small_object(fault, object)));
    }
    Report::from(failures).into_warnings().map(drop)
}

struct Trip<'a> {
    from: &'a Side<'a>,
    to: &'a Side<'a>,
    settings: &'a Settings,
}

impl Trip<'_> {
    /// The first that is not allowed.
    fn fault(&self, object: &Value) -> Option<Diagnostic> {
        let mut faults = Vec::new();
        if let Err(fault) = self.run(object, &mut faults) {
            faults.push(fault);
        }
        faults.into_iter().find_map(|fault| self.settings.apply_lint_levels(fault))
    }

    fn run(&self, object: &Value, faults: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        let Self { from, to, .. } = *self;
        let as_stored = |mut object: Value| {
            from.version.definition.read_converted(&mut object);
            object
        };
        // What serde itself respells or ignores is no fault of a conversion.
        let rewritten = |object: Value| match (from.rewrite)(&object) {
            Ok(object) => Ok(as_stored(from.with_type(object))),
            Err(error) => Err(from.unreadable(&error)),
        };
        let start = rewritten(as_stored(object.clone()))?;
        let there = convert(&start, from, to, faults)?;
        let back = rewritten(convert(&there, to, from, faults)?)?;

        let mut found = Vec::new();
        differences(
            &comparable(&start, &start),
            &comparable(&back, &start),
            &mut Vec::new(),
            &mut found,
        );
        faults.extend(found.into_iter().map(|Difference { path, field, before, after }| {
            let message = format!("`{path}` is {before} in {}, and {after} after a trip to {}", from.version.name, to.version.name);
            Diagnostic::new(Code::RoundTrip, message).in_field(&field).with_help(
                "convert it in both directions; keep what one version has no field for in an annotation",
            )
        }));
        Ok(())
    }

    /// Takes away each part without which the object is still valid, and still fails in that way.
    fn with_small_object(&self, mut fault: Diagnostic, mut object: Value) -> Diagnostic {
        let mut pending = parts(&object, "");
        while let Some(pointer) = pending.pop() {
            let smaller = without(&object, &pointer)
                .filter(|smaller| self.from.version.fault(smaller).is_none());
            let same_fault = smaller.as_ref().and_then(|smaller| self.fault(smaller));
            match smaller.zip(
                same_fault.filter(|it| (it.code(), it.field()) == (fault.code(), fault.field())),
            ) {
                Some(found) => (object, fault) = found,
                None => pending.extend(parts(&object, &pointer)),
            }
        }
        fault.with_note(format!("the object is {object}"))
    }
}

/// Gives the object as the server would store it.
fn convert(
    object: &Value,
    from: &Side<'_>,
    to: &Side<'_>,
    faults: &mut Vec<Diagnostic>,
) -> Result<Value, Diagnostic> {
    let conversion = format!("the conversion from {} to {}", from.version.name, to.version.name);
    let failure = |what: &str, help: &str| {
        Diagnostic::new(Code::RoundTrip, format!("{conversion} {what}")).with_help(help)
    };

    let converted = catch_unwind(AssertUnwindSafe(|| (from.convert)(object))).map_err(|panic| {
        let words = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        failure(
            &format!("panics: {}", words.unwrap_or_default()),
            "let it convert each valid object",
        )
    })?;
    let mut converted = to.with_type(converted.map_err(|error| from.unreadable(&error))?);
    if converted["apiVersion"] != to.version.api_version() {
        let what = format!("gives the `apiVersion` {}", converted["apiVersion"]);
        return Err(failure(&what, "name each version beside the function that takes it"));
    }
    if let Some(key) = ["name", "namespace"]
        .into_iter()
        .find(|key| converted["metadata"][key] != object["metadata"][key])
    {
        let fault = failure(
            &format!("changes `metadata.{key}`, which the server refuses"),
            "carry the metadata over",
        );
        return Err(fault.in_field(&format!("metadata.{key}")));
    }

    let definition = to.version.definition;
    for damage in definition.read_converted(&mut converted) {
        let (code, outcome) = match damage.cause.harm {
            Harm::Pruned => (Code::PrunedData, "prunes"),
            Harm::Unjudged => (Code::UnrunRule, "may refuse"),
            _ => (Code::InvalidValue, "refuses"),
        };
        let fault = definition.diagnose(damage, &|_, _| None).with_code(code);
        let message = format!("the server {outcome} what {conversion} gives: {}", fault.message());
        faults.push(
            fault
                .with_message(message)
                .with_help("change the conversion, or let both versions take the same"),
        );
    }
    Ok(converted)
}

/// Of the metadata, the server takes only labels and annotations from a webhook. One that was not
/// there at the start may carry the other version's fields.
fn comparable(object: &Value, start: &Value) -> Value {
    let mut object = object.clone();
    let metadata = object["metadata"].take();
    for map in ["labels", "annotations"] {
        for key in start["metadata"][map].as_object().into_iter().flat_map(|entries| entries.keys())
        {
            object["metadata"][map][key] = metadata[map][key].clone();
        }
    }
    object
}

struct Difference {
    path: String,
    field: String,
    before: String,
    after: String,
}

fn differences<'v>(
    before: &'v Value,
    after: &'v Value,
    path: &mut Vec<Step<'v>>,
    found: &mut Vec<Difference>,
) {
    let mut within = |step, before, after| {
        path.push(step);
        differences(before, after, path, found);
        path.pop();
    };
    match (before, after) {
        _ if is_same(before, after) => {}
        (Value::Object(was), Value::Object(now)) => {
            for key in was.keys().chain(now.keys().filter(|key| !was.contains_key(*key))) {
                within(Step::Name(key), &before[key], &after[key]);
            }
        }
        (Value::Array(was), Value::Array(now)) if was.len() == now.len() => {
            (0..was.len()).for_each(|index| within(Step::Index(index), &was[index], &now[index]));
        }
        _ => {
            let spelt = |of_index: fn(usize) -> String| {
                let steps = path.iter().map(|step| match *step {
                    Step::Key(name) | Step::Name(name) => format!(".{name}"),
                    Step::Index(index) => of_index(index),
                });
                String::from_iter(steps).trim_start_matches('.').to_owned()
            };
            let shown = |value: &Value| {
                if value.is_null() {
                    "absent".to_owned()
                } else {
                    format!("`{:.200}`", value.to_string())
                }
            };
            found.push(Difference {
                path: spelt(|index| format!("[{index}]")),
                field: spelt(|_| "[*]".to_owned()),
                before: shown(before),
                after: shown(after),
            });
        }
    }
}

/// The JSON pointers of what is directly in a part. They are taken from the end, so a removal moves no other.
fn parts(object: &Value, pointer: &str) -> Vec<String> {
    let names: Vec<String> = match object.pointer(pointer) {
        Some(Value::Object(fields)) => {
            fields.keys().map(|key| key.replace('~', "~0").replace('/', "~1")).collect()
        }
        Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let pointers = names.into_iter().map(|name| format!("{pointer}/{name}"));
    pointers.filter(|pointer| !["/apiVersion", "/kind"].contains(&pointer.as_str())).collect()
}

fn without(object: &Value, pointer: &str) -> Option<Value> {
    let ((parent, name), mut smaller) = (pointer.rsplit_once('/')?, object.clone());
    match smaller.pointer_mut(parent)? {
        Value::Object(fields) => fields.remove(&name.replace("~1", "/").replace("~0", "~"))?,
        Value::Array(items) => items.remove(name.parse().ok()?),
        _ => return None,
    };
    Some(smaller)
}
