//! Where two CRDs of one kind differ, once both are spelt alike.

use std::collections::BTreeSet;
use std::fmt;

use crdgen_base::Step;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_check::json::{is_same, list, text};
use serde_json::Value;

use crate::pipeline::loading::Loaded;

/// Of a value in a message.
const MOST_CHARACTERS: usize = 100;

#[derive(Clone)]
pub(in crate::commands) struct Difference {
    pub path: Vec<Part>,
    /// In the committed or the printed CRD.
    pub theirs: Option<Value>,
    /// In the generated one.
    pub ours: Option<Value>,
}

#[derive(Clone, PartialEq)]
pub(in crate::commands) enum Part {
    Key(String),
    /// A name under `properties` or `required`.
    Field(String),
    /// An entry of `versions`, by its name.
    Version(String),
}

pub(in crate::commands) fn between(theirs: &Value, ours: &Value) -> Vec<Difference> {
    let mut walk = Walk::default();
    walk.values(Some(theirs), Some(ours));
    walk.found
}

#[derive(Default)]
struct Walk {
    path: Vec<Part>,
    found: Vec<Difference>,
}

impl Walk {
    fn step(&mut self, part: Part, theirs: Option<&Value>, ours: Option<&Value>) {
        self.path.push(part);
        self.values(theirs, ours);
        self.path.pop();
    }

    fn values(&mut self, theirs: Option<&Value>, ours: Option<&Value>) {
        let key = match self.path.last() {
            Some(Part::Key(key)) => key.clone(),
            _ => String::new(),
        };
        match (key.as_str(), theirs, ours) {
            (_, Some(theirs), Some(ours)) if is_same(theirs, ours) => {}
            ("versions", Some(Value::Array(theirs)), Some(Value::Array(ours))) => {
                let names: BTreeSet<&str> =
                    theirs.iter().chain(ours).map(|version| text(&version["name"])).collect();
                for name in names {
                    let [theirs, ours] = [theirs, ours]
                        .map(|all| all.iter().find(|version| version["name"] == name));
                    self.step(Part::Version(name.to_owned()), theirs, ours);
                }
            }
            ("properties", ..) => {
                for name in keys(theirs, ours) {
                    let [theirs, ours] = [theirs, ours].map(|fields| fields?.get(name));
                    self.step(Part::Field(name.clone()), theirs, ours);
                }
            }
            (key, Some(theirs @ Value::Object(_)), Some(ours @ Value::Object(_)))
                if !matches!(key, "default" | "example") =>
            {
                for key in keys(Some(theirs), Some(ours)) {
                    match key.as_str() {
                        "required" => self.required(theirs, ours),
                        _ => self.step(Part::Key(key.clone()), theirs.get(key), ours.get(key)),
                    }
                }
            }
            _ => self.found.push(Difference {
                path: self.path.clone(),
                theirs: theirs.cloned(),
                ours: ours.cloned(),
            }),
        }
    }

    /// Each field counts by itself, as if it had the keyword `required: true`.
    fn required(&mut self, theirs: &Value, ours: &Value) {
        let names: BTreeSet<&str> =
            [theirs, ours].iter().flat_map(|schema| list(&schema["required"])).map(text).collect();
        for name in names {
            // A field that one side lacks has been reported as a whole.
            if theirs["properties"][name].is_null() != ours["properties"][name].is_null() {
                continue;
            }
            let [theirs, ours] = [theirs, ours].map(|schema| {
                Value::from(list(&schema["required"]).iter().any(|field| field == name))
            });
            self.path.extend([Part::Key("properties".into()), Part::Field(name.into())]);
            self.step(Part::Key("required".into()), Some(&theirs), Some(&ours));
            self.path.truncate(self.path.len() - 2);
        }
    }
}

fn keys<'a>(theirs: Option<&'a Value>, ours: Option<&'a Value>) -> BTreeSet<&'a String> {
    theirs
        .into_iter()
        .chain(ours)
        .filter_map(Value::as_object)
        .flat_map(|entries| entries.keys())
        .collect()
}

impl Difference {
    /// The key that differs. It is empty where a whole field or version does.
    pub fn keyword(&self) -> &str {
        match self.path.last() {
            Some(Part::Key(key)) => key,
            _ => "",
        }
    }

    pub fn is_in_schema(&self) -> bool {
        self.path.contains(&Part::Key("openAPIV3Schema".into()))
    }

    /// Whether it has no bearing on what the server accepts or stores.
    pub fn is_in_docs(&self) -> bool {
        self.is_in_schema() && matches!(self.keyword(), "description" | "title")
    }

    /// Whether one of the two lies at or within the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.path.starts_with(&other.path) || other.path.starts_with(&self.path)
    }

    /// The field in an object, such as `spec.ports[*].name`.
    pub fn field(&self) -> String {
        let mut field = String::new();
        for part in &self.path {
            match part {
                Part::Field(name) if field.is_empty() => field += name,
                Part::Field(name) => field += &format!(".{name}"),
                Part::Key(key) if key == "items" || key == "additionalProperties" => field += "[*]",
                _ => {}
            }
        }
        field
    }

    /// The path in one CRD. It stops short at a version that the CRD lacks.
    pub fn steps<'a>(&'a self, crd: &Value) -> Vec<Step<'a>> {
        let step = |part: &'a Part| match part {
            Part::Key(key) => Some(Step::Key(key)),
            Part::Field(name) => Some(Step::Name(name)),
            Part::Version(name) => list(&crd["spec"]["versions"])
                .iter()
                .position(|version| version["name"] == *name)
                .map(Step::Index),
        };
        self.path.iter().map_while(step).collect()
    }

    /// The value that holds the key which differs, in one CRD.
    pub fn schema_in<'c>(&self, crd: &'c Value) -> &'c Value {
        let steps = self.steps(crd);
        Step::follow(&steps[..steps.len().saturating_sub(1)], crd)
    }

    pub fn spans(&self, ours: &Loaded) -> Vec<Span> {
        ours.origins.spans(&self.steps(&ours.object))
    }

    /// As an error in the source of `ours`. `other` names the CRD that it is compared with.
    pub fn diagnose(&self, ours: &Loaded, other: &str) -> Diagnostic {
        let kind = text(&ours.object["spec"]["names"]["kind"]);
        let [theirs, generated] =
            [&self.theirs, &self.ours].map(|value| value.as_ref().map(Value::to_string));
        let shared = theirs.as_ref().zip(generated.as_ref()).map_or(0, |(a, b)| shared_start(a, b));
        let show = |json: &Option<String>| match json {
            None => "nothing".to_owned(),
            Some(_) if self.keyword().is_empty() => "it".to_owned(),
            Some(json) => {
                let (skipped, json) = (if shared > 0 { "..." } else { "" }, &json[shared..]);
                let cut = if json.chars().count() > MOST_CHARACTERS { "..." } else { "" };
                format!("`{skipped}{json:.MOST_CHARACTERS$}{cut}`")
            }
        };
        Diagnostic::new(Code::Mismatch, format!("`{kind}` differs from {other} in {self}"))
            .or_at(self.spans(ours).first())
            .in_field(&self.field())
            .with_note(format!("that has {}, and crdgen gives {}", show(&theirs), show(&generated)))
    }
}

/// How many bytes of two long texts to skip, so that the words in which they differ are shown.
fn shared_start(a: &str, b: &str) -> usize {
    const WORDS_BEFORE: usize = 3;
    let same = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    if same < MOST_CHARACTERS / 2 || a.len().max(b.len()) <= MOST_CHARACTERS {
        return 0;
    }
    let word = a[..same].rmatch_indices(' ').nth(WORDS_BEFORE).map_or(0, |(at, _)| at + 1);
    word.max(a.floor_char_boundary(same - MOST_CHARACTERS / 2))
}

/// The place in words, such as "`maxItems` of `spec.ports` in v1".
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.path.iter().position(|part| matches!(part, Part::Version(_)));
        let names = |parts: &[Part]| {
            let name = |part: &Part| match part {
                Part::Key(name) | Part::Field(name) | Part::Version(name) => name.clone(),
            };
            Vec::from_iter(parts.iter().map(name)).join(".")
        };
        let Some(at) = version else { return write!(f, "`{}`", names(&self.path)) };
        let (version, field) = (names(&self.path[at..=at]), self.field());
        match self.keyword() {
            "" if field.is_empty() => write!(f, "the version {version}"),
            "" => write!(f, "the field `{field}` of {version}"),
            keyword if !field.is_empty() => write!(f, "`{keyword}` of `{field}` in {version}"),
            keyword if self.is_in_schema() => write!(f, "`{keyword}` of the root in {version}"),
            _ => write!(f, "`{}` of {version}", names(&self.path[at + 1..])),
        }
    }
}
