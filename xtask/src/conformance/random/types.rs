//! Random Rust types, each with some of its values.

use fastrand::Rng;

use super::contested::Contest;

const PRELUDE: &str = "use std::collections::*;
use k8s_openapi::apimachinery::pkg::{api::resource::Quantity, runtime::RawExtension, util::intstr::IntOrString};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
";

/// The source of one kind.
pub struct Module {
    pub(super) rng: Rng,
    pub source: String,
    /// Whether it has a shape on which docs/differences.md says that crdgen departs from kube.
    pub departs: bool,
    /// Set while the types of a kind for the part `serde` are made.
    pub(super) contest: Option<Contest>,
    names: usize,
}

#[derive(Clone)]
pub struct Type {
    pub name: String,
    /// Expressions.
    pub values: Vec<String>,
    pub form: Form,
    pub has_default: bool,
}

/// What a type is in JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Number,
    Text,
    /// A string from a list, for which kube's schema refuses `null` even in an `Option`.
    Choice,
    List,
    Map,
    Struct,
    Optional,
    Other,
}

impl Type {
    fn new(name: &str, form: Form, values: &[&str]) -> Self {
        Self {
            name: name.into(),
            values: values.iter().map(|&value| value.into()).collect(),
            form,
            has_default: true,
        }
    }

    /// The type that `name` and `value` make of this one, with `_` in its place.
    pub fn inside(&self, name: &str, form: Form, value: &str) -> Self {
        let values = self.values.iter().map(|inner| value.replace("<_>", inner)).collect();
        Self { name: name.replace('_', &self.name), values, form, has_default: self.has_default }
    }

    fn or_empty(mut self, empty: &str) -> Self {
        self.values.push(empty.into());
        Self { has_default: true, ..self }
    }

    pub fn value(&self, round: usize) -> &str {
        &self.values[round % self.values.len()]
    }
}

impl Module {
    pub(super) fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        Self { rng, source: PRELUDE.into(), departs: false, contest: None, names: 0 }
    }

    pub fn with_kind(seed: u64, kind: &str) -> Self {
        let mut module = Self::new(seed);
        let root = format!(
            "#[derive(kube::CustomResource)]\n#[kube(group = \"random.example.com\", version = \"v1\", kind = \"{kind}\")]\n"
        );
        let spec = module.structure(&root, 3);
        module.source += &format!(
            "pub fn specs() -> Vec<{}> {{ vec![{}] }}\n",
            spec.name,
            spec.values.join(", ")
        );
        module
    }

    pub fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    pub fn any_type(&mut self, depth: u8) -> Type {
        match if depth == 0 { 0 } else { self.rng.u8(..20) } {
            0..7 => self.leaf(),
            7..10 => self.optional(depth),
            10..13 => self.collection(depth),
            13..15 => self.structure("", depth - 1),
            15 => self.wrapper(depth - 1),
            16..18 => self.unit_enum(),
            _ => self.data_enum(depth - 1),
        }
    }

    fn leaf(&mut self) -> Type {
        let without_default = |ty| Type { has_default: false, ..ty };
        match self.rng.u8(..40) {
            0..10 => Type::new(
                "String",
                Form::Text,
                &["\"on\".to_string()", "String::from(\"a b\")", "\"x\".into()"],
            ),
            10..20 => {
                let name = self.pick(&[
                    "i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize",
                ]);
                if self.contest.is_some() && self.one_in(2) {
                    return Type::new(
                        name,
                        Form::Other,
                        &extremes(name).each_ref().map(String::as_str),
                    );
                }
                Type::new(name, Form::Number, &["7", "2 * 21", "0"])
            }
            20..25 => Type::new("bool", Form::Other, &["true", "false"]),
            25..28 => Type::new(self.pick(&["f32", "f64"]), Form::Number, &["0.5", "2.0"]),
            28 => without_default(Type::new("char", Form::Other, &["'é'"])),
            29 => without_default(Type::new(
                "std::net::Ipv4Addr",
                Form::Other,
                &["std::net::Ipv4Addr::new(10, 0, 0, 1)"],
            )),
            30 => without_default(Type::new(
                "std::num::NonZeroU16",
                Form::Other,
                &["std::num::NonZeroU16::new(3).unwrap()"],
            )),
            31 => Type::new(
                "std::time::Duration",
                Form::Other,
                &["std::time::Duration::from_millis(1500)"],
            ),
            32 | 33 => Type::new("Quantity", Form::Other, &["Quantity(\"1Gi\".into())"]),
            34 | 35 => Type::new(
                "IntOrString",
                Form::Other,
                &["IntOrString::Int(1)", "IntOrString::String(\"5%\".into())"],
            ),
            36 => Type::new(
                "BTreeSet<String>",
                Form::List,
                &["BTreeSet::from([\"b\".to_string(), \"a\".to_string()])"],
            ),
            37 => {
                self.departs = true;
                without_default(Type::new(
                    "RawExtension",
                    Form::Other,
                    &["RawExtension(json!({\"a\": {\"b\": 1}}))"],
                ))
            }
            _ => {
                self.departs = true;
                Type::new(
                    "serde_json::Value",
                    Form::Other,
                    &["json!({\"a\": {\"b\": [1]}})", "json!(\"a\")", "json!([{\"c\": 1}])"],
                )
            }
        }
    }

    fn optional(&mut self, depth: u8) -> Type {
        let inner = self.any_type(depth - 1);
        match inner.form {
            Form::Optional => inner,
            Form::Choice if self.contest.is_none() => {
                Type { has_default: false, ..inner.inside("Option<_>", Form::Choice, "Some(<_>)") }
            }
            _ => inner.inside("Option<_>", Form::Optional, "Some(<_>)").or_empty("None"),
        }
    }

    fn collection(&mut self, depth: u8) -> Type {
        let inner = self.any_type(depth - 1);
        self.departs |=
            ["Option<IntOrString", "Option<Quantity"].iter().any(|name| inner.name.contains(name));
        match self.rng.u8(..12) {
            0..5 => inner.inside("Vec<_>", Form::List, "vec![<_>]").or_empty("Vec::new()"),
            5..8 => inner
                .inside(
                    "BTreeMap<String, _>",
                    Form::Map,
                    "BTreeMap::from([(\"k\".to_string(), <_>)])",
                )
                .or_empty("BTreeMap::new()"),
            8 => inner
                .inside("HashMap<u8, _>", Form::Other, "HashMap::from([(1, <_>)])")
                .or_empty("HashMap::new()"),
            9 => inner.inside("[_; 1]", Form::Other, "[<_>]"),
            10 => inner.inside("(_, bool)", Form::Other, "(<_>, true)"),
            _ => inner.inside(
                "Box<_>",
                if inner.form == Form::Choice { Form::Choice } else { Form::Other },
                "Box::new(<_>)",
            ),
        }
    }
}

/// The least and the greatest value of an integer type that JSON keeps in Kubernetes.
fn extremes(name: &str) -> [String; 2] {
    match name {
        "u64" | "usize" => ["0".into(), format!("i64::MAX as {name}")],
        _ => [format!("{name}::MIN"), format!("{name}::MAX")],
    }
}
