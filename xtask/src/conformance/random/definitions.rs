//! Random structs and enums, with serde's and schemars' attributes.

use super::contested::Contest;
use super::types::{Form, Module, Type};

const DERIVES: &str = "#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]";
const CASES: &[&str] =
    &["camelCase", "snake_case", "kebab-case", "PascalCase", "SCREAMING_SNAKE_CASE", "lowercase"];
/// How many values a struct has.
const ROUNDS: usize = 4;

/// Named fields: as they are declared, and with values.
struct Fields {
    declared: String,
    values: Vec<String>,
}

impl Module {
    fn doc(&mut self) -> String {
        let text = self.fresh("Text ");
        match self.rng.u8(..12) {
            0..3 => format!("/// {text}.\n"),
            3 => format!("/// {text}.\n///\n///   More, indented.\n"),
            4 => format!("/// # {text}\n/// Under a heading.\n"),
            _ => String::new(),
        }
    }

    fn rename_all(&mut self) -> String {
        let mut text = String::new();
        if self.one_in(2) {
            text += &format!("#[serde(rename_all = \"{}\")]\n", self.pick(CASES));
        }
        if self.contest.is_some() && self.one_in(12) {
            text += &format!("#[schemars(rename_all = \"{}\")]\n", self.pick(CASES));
        }
        text
    }

    /// Adds a definition. Its `Default` is its first value.
    fn define(&mut self, name: String, definition: &str, form: Form, values: Vec<String>) -> Type {
        let doc = self.doc();
        self.source += &format!(
            "{doc}{DERIVES}\n{definition}\nimpl Default for {name} {{ fn default() -> Self {{ {} }} }}\n",
            values[0]
        );
        Type { name, values, form, has_default: true }
    }

    fn field_attributes(&mut self, ty: &Type) -> String {
        if let Some(attributes) = self.contested_field(ty) {
            return attributes;
        }
        let mut text = self.doc();
        match self.rng.u8(..10) {
            0 | 1 if ty.has_default => text += "#[serde(default)]\n",
            2 => {
                let function = self.fresh("default_");
                self.source += &format!(
                    "fn {function}() -> {} {{ {} }}\n",
                    ty.name,
                    ty.value(self.rng.usize(..4))
                );
                text += &format!("#[serde(default = \"{function}\")]\n");
            }
            3..6 if ty.name.starts_with("Option<") => {
                text += "#[serde(default, skip_serializing_if = \"Option::is_none\")]\n"
            }
            3..6 if ty.name.starts_with("Vec<") => {
                text += "#[serde(default, skip_serializing_if = \"Vec::is_empty\")]\n"
            }
            _ => {}
        }
        text += match (self.rng.u8(..12), ty.form) {
            (0..3, Form::Number) => "#[schemars(range(min = 0, max = 100))]\n",
            (0..3, Form::Text | Form::List) => "#[schemars(length(max = 20))]\n",
            (3, Form::Text) => "#[schemars(pattern(\"^[a-z ]*$\"))]\n",
            (4, _) => "#[schemars(title = \"Title\", description = \"Stated.\")]\n",
            _ => "",
        };
        if self.one_in(10) {
            text += &format!("#[serde(rename = \"{}\")]\n", self.fresh("other-"));
        }
        text
    }

    fn fields(&mut self, depth: u8, shared_name: Option<&str>) -> Fields {
        let mut fields = Fields { declared: String::new(), values: vec![String::new(); ROUNDS] };
        for index in 0..self.rng.usize(1..4) {
            let name = shared_name
                .filter(|_| index == 0)
                .map_or_else(|| self.fresh("field_no"), str::to_owned);
            let (attributes, ty) = match self.rng.u8(..16) {
                0 if depth > 0 => ("#[serde(flatten)]\n".to_owned(), self.structure("", depth - 1)),
                1 if depth > 0 => {
                    let tagging = self.pick(&["", "tag", "tag content"]);
                    ("#[serde(flatten)]\n".to_owned(), self.tagged_enum(tagging, depth - 1, true))
                }
                _ => {
                    let ty = self.any_type(depth);
                    (self.field_attributes(&ty), ty)
                }
            };
            fields.declared += &format!("{attributes}{name}: {},\n", ty.name);
            for (round, values) in fields.values.iter_mut().enumerate() {
                *values += &format!("{name}: {}, ", ty.value(round));
            }
        }
        fields
    }

    pub fn structure(&mut self, attributes: &str, depth: u8) -> Type {
        let (name, fields) = (self.fresh("Struct"), self.fields(depth, None));
        let mut extra = self.pick(&["", "", "", "", "#[serde(default)]\n"]);
        // In a spec, that is the way to keep a field from people, whose value is then meant to be pruned.
        if self.contest == Some(Contest::Spec) && fields.declared.contains("schemars(skip)") {
            extra = "";
        }
        let definition = format!(
            "{attributes}{}{extra}pub struct {name} {{\n{}}}",
            self.rename_all(),
            fields.declared
        );
        let values = fields.values.iter().map(|values| format!("{name} {{ {values} }}")).collect();
        self.define(name, &definition, Form::Struct, values)
    }

    pub fn wrapper(&mut self, depth: u8) -> Type {
        let (name, inner) = (self.fresh("Wrapper"), self.any_type(depth));
        let form = if inner.form == Form::Choice { Form::Choice } else { Form::Other };
        match self.rng.u8(..4) {
            0 => {
                self.source += &format!("/// An alias.\npub type {name} = {};\n", inner.name);
                Type { name, ..inner }
            }
            1 => {
                self.source += &format!(
                    "{DERIVES}\npub struct {name}<T, U = bool> {{ held: T, other: Option<U> }}\n"
                );
                let ty = inner.inside(
                    &format!("{name}<_>"),
                    Form::Struct,
                    &format!("{name} {{ held: <_>, other: None }}"),
                );
                Type { has_default: false, ..ty }
            }
            choice => {
                let transparent = if choice == 2 { "#[serde(transparent)]\n" } else { "" };
                let definition =
                    format!("{transparent}pub struct {name}({}{});", self.doc(), inner.name);
                let values = inner.values.iter().map(|value| format!("{name}({value})")).collect();
                self.define(name, &definition, form, values)
            }
        }
    }

    pub fn unit_enum(&mut self) -> Type {
        let name = self.fresh("Choice");
        let variants: Vec<String> =
            (0..self.rng.usize(1..4)).map(|_| self.fresh("UnitCase")).collect();
        let is_documented = self.one_in(2);
        let declared: String = variants
            .iter()
            .map(|member| {
                let doc = if is_documented { self.doc() } else { String::new() };
                format!("{doc}{}{member},\n", self.contested_variant())
            })
            .collect();
        let definition = format!("{}pub enum {name} {{\n{declared}}}", self.rename_all());
        let values = variants.iter().map(|variant| format!("{name}::{variant}")).collect();
        self.define(name, &definition, Form::Choice, values)
    }

    pub fn data_enum(&mut self, depth: u8) -> Type {
        let tagging = self.pick(&["", "", "", "tag", "tag content", "untagged", "untagged"]);
        self.tagged_enum(tagging, depth, false)
    }

    fn tagged_enum(&mut self, tagging: &str, depth: u8, is_flattened: bool) -> Type {
        let name = self.fresh("Enum");
        let shared_name = self.one_in(4).then(|| self.fresh("shared_no"));
        let (mut declared, mut values, mut forms) = (String::new(), Vec::new(), Vec::new());
        for index in 0..self.rng.usize(1..4) {
            let variant = self.fresh("DataCase");
            declared += &(self.doc() + &self.contested_variant());
            match self.rng.u8(..8) {
                0 if index > 0 && tagging != "untagged" => {
                    declared += &format!("{variant},\n");
                    values.push(format!("{name}::{variant}"));
                    self.departs |= is_flattened;
                }
                0..4 => {
                    // serde can put a tag only into a struct or a map.
                    let inner = if tagging == "tag" {
                        self.structure("", depth)
                    } else {
                        self.any_type(depth)
                    };
                    declared += &format!("{variant}({}),\n", inner.name);
                    values.extend(
                        inner
                            .values
                            .iter()
                            .take(2)
                            .map(|value| format!("{name}::{variant}({value})")),
                    );
                    forms.push(inner.form);
                }
                _ => {
                    let fields = self.fields(depth, shared_name.as_deref());
                    declared += &format!("{variant} {{\n{}}},\n", fields.declared);
                    values.extend(
                        fields
                            .values
                            .iter()
                            .take(2)
                            .map(|values| format!("{name}::{variant} {{ {values} }}")),
                    );
                    forms.push(Form::Struct);
                }
            }
        }
        self.departs |= tagging == "untagged" && forms.iter().any(|form| *form != Form::Struct);
        self.rng.shuffle(&mut values);
        let key = |key: &str| {
            if key == "untagged" {
                key.to_owned()
            } else {
                format!("{key} = \"{}\"", self.fresh(key))
            }
        };
        let keys = tagging.split_whitespace().map(key).collect::<Vec<_>>().join(", ");
        let definition =
            format!("#[serde({keys})]\n{}pub enum {name} {{\n{declared}}}", self.rename_all());
        let form = if forms.contains(&Form::Choice) && tagging == "untagged" {
            Form::Choice
        } else {
            Form::Other
        };
        self.define(name, &definition, form, values)
    }
}
