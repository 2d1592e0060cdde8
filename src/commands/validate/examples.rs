//! Seeded objects that the server would take.

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_check::object::{Definition, Maker, Request};
use crdgen_check::schema::StructuralSchema;
use serde_json::{Value, json};

use super::validator::{Kind, Validator};
use crate::settings::Settings;

/// How many objects are made for each that is wanted, before a rule counts as too hard.
const TRIES_EACH: usize = 10;

/// One version of one kind.
#[derive(Clone, Copy)]
pub(super) struct KindVersion<'a> {
    pub definition: &'a Definition,
    pub settings: &'a Settings,
    pub name: &'a str,
    schema: StructuralSchema<'a>,
}

impl Validator {
    /// `kind` may have its group, as `Kiln.example.com` does.
    pub(super) fn kind_version<'a>(
        &'a self,
        kind: &str,
        version: &'a str,
    ) -> Result<KindVersion<'a>, Error> {
        let usage =
            |message: String, help: String| Diagnostic::new(Code::Usage, message).with_help(help);
        let in_full = |it: &Kind| format!("{}.{}", it.definition.kind(), it.definition.group());
        let all = self.kinds.iter();
        let named = Vec::from_iter(
            all.clone().filter(|it| it.definition.kind() == kind || in_full(it) == kind),
        );
        let [Kind { definition, settings }] = named[..] else {
            let what = if named.is_empty() { "no kind" } else { "more than one kind" };
            let help = format!("name one of {:.300}", Vec::from_iter(all.map(in_full)).join(", "));
            return Err(usage(format!("the API has {what} `{kind}`"), help).into());
        };
        let Some((_, schema)) = definition.schemas().find(|(name, _)| *name == version) else {
            let help = format!(
                "name one of {}",
                Vec::from_iter(definition.schemas().map(|(name, _)| name)).join(", ")
            );
            return Err(usage(format!("`{kind}` has no version `{version}`"), help).into());
        };
        Ok(KindVersion { definition, settings, name: version, schema })
    }
}

impl KindVersion<'_> {
    pub fn api_version(self) -> String {
        format!("{}/{}", self.definition.group(), self.name)
    }

    pub fn examples(self, seed: u64, count: usize) -> Result<Vec<Value>, Error> {
        let mut maker = Maker::new(self.definition.kubernetes(), seed);
        let made = maker.varied_objects(self.schema, &self.api_version(), self.definition.kind());

        let (mut valid, mut first_fault) = (Vec::new(), None);
        for (number, mut object) in made.enumerate().take(count.saturating_mul(TRIES_EACH)) {
            if valid.len() == count {
                break;
            }
            self.add_metadata(&mut object, number);
            // A name of its own lets each be created, unless the schema has a say in names.
            let mut renamed = object.clone();
            renamed["metadata"]["name"] = format!("example-{number}").into();
            if self.fault(&renamed).is_none() {
                valid.push(renamed);
                continue;
            }
            match self.fault(&object) {
                Some(fault) => drop(first_fault.get_or_insert(fault)),
                None => valid.push(object),
            }
        }
        match first_fault.filter(|_| valid.len() < count) {
            Some(fault) => {
                let message = format!(
                    "crdgen finds too few valid objects of {}: {}",
                    self.name,
                    fault.message()
                );
                let help = "give that field a valid value with `+kubebuilder:example`";
                Err(fault.with_message(message).with_help(help).into())
            }
            None => Ok(valid),
        }
    }

    fn add_metadata(self, object: &mut Value, number: usize) {
        if self.definition.is_namespaced() {
            object["metadata"]["namespace"] = "default".into();
        }
        if number % 2 == 1 {
            object["metadata"]["labels"] = json!({ "example.com/label": "a" });
            object["metadata"]["annotations"] = json!({ "example.com/annotation": "b" });
        }
    }

    /// A create drops the status, and a read runs no rule on metadata, so it takes both.
    pub fn fault(self, object: &Value) -> Option<Diagnostic> {
        let nowhere = &|_: &[crdgen_base::Step<'_>], _| None;
        if let Some(damage) = self.definition.read_converted(&mut object.clone()).into_iter().next()
        {
            return Some(self.definition.diagnose(damage, nowhere));
        }
        let findings = self.definition.admit(&mut object.clone(), Request::Create, nowhere, None);
        // A version that is not served may still be stored, and so converted.
        findings
            .into_iter()
            .find(|finding| finding.is_error() && finding.code() != Code::UnknownKind)
    }
}
