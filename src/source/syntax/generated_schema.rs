//! Reads k8s-openapi's `json_schema` functions straight from their text.
//!
//! A generator wrote them, in a few phrases. To parse, check and run the hundred of a pod
//! template would be most of a run. A function with any other phrase is left to the interpreter.

use serde_json::{Map, Value};

/// Calls that change only the Rust type of their argument.
const WRAPPERS: &[&str] = &[
    "crate::schemars::json_schema!(",
    "crate::schemars::schema::Schema::Object(",
    "crate::schemars::schema::SingleOrVec::Single(",
    "Some(",
    "Box::new(",
    "std::boxed::Box::new(",
];
const DEEPEST: usize = 64;

/// Under this key, an object has the path of the type whose schema belongs there.
const SUBSCHEMA: &str = "$subschema";

/// What such a function gives, with a gap for each `subschema_for`.
pub(crate) struct GeneratedSchema {
    template: Value,
    /// The paths of the types that it asks for.
    pub paths: Vec<String>,
}

impl GeneratedSchema {
    pub(super) fn read(body: &str) -> Option<Self> {
        let mut reader = Reader { rest: body, depth: 0, paths: Vec::new() };
        let template = reader.value().filter(|_| reader.rest.trim_ascii().is_empty())?;
        Some(Self { template, paths: reader.paths })
    }

    /// `schema_of` gives the schema of the type at a path.
    pub fn fill(&self, schema_of: &dyn Fn(&str) -> Value) -> Value {
        fill(&self.template, schema_of)
    }
}

fn fill(template: &Value, schema_of: &dyn Fn(&str) -> Value) -> Value {
    let Value::Object(keywords) = template else { return template.clone() };
    let path = keywords.get(SUBSCHEMA).and_then(Value::as_str);
    let mut schema = path.map(schema_of).and_then(into_object).unwrap_or_default();
    for (keyword, value) in keywords.iter().filter(|(keyword, _)| *keyword != SUBSCHEMA) {
        schema.insert(keyword.clone(), fill(value, schema_of));
    }
    schema.into()
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
    paths: Vec<String>,
}

impl<'a> Reader<'a> {
    fn expect(&mut self, phrase: &str) -> Option<()> {
        self.rest = self.rest.trim_ascii_start();
        self.rest = self.rest.strip_prefix(phrase)?;
        Some(())
    }

    fn takes(&mut self, phrase: &str) -> bool {
        self.expect(phrase).is_some()
    }

    fn up_to(&mut self, sign: char) -> Option<&'a str> {
        let (before, after) = self.rest.split_once(sign)?;
        self.rest = after;
        Some(before.trim_ascii())
    }

    /// The escapes that Rust and JSON share mean the same in both.
    fn string(&mut self) -> Option<String> {
        let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter::<String>();
        let text = strings.next()?.ok()?;
        self.rest = &self.rest[strings.byte_offset()..];
        self.expect(".into()").or_else(|| self.expect(".to_owned()"));
        Some(text)
    }

    /// Reads items with commas between them, up to `end`.
    fn each(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        while !self.takes(end) {
            item(self)?;
            if !self.takes(",") {
                return self.expect(end);
            }
        }
        Some(())
    }

    fn list(&mut self, end: &str) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        self.each(end, |reader| reader.value().map(|item| items.push(item)))?;
        Some(items)
    }

    fn value(&mut self) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth < DEEPEST { self.value_by_its_start() } else { None };
        self.depth -= 1;
        value
    }

    fn value_by_its_start(&mut self) -> Option<Value> {
        self.rest = self.rest.trim_ascii_start();
        if self.rest.starts_with('"') {
            self.string().map(Value::String)
        } else if self.takes("{") {
            if self.takes("let mut schema_obj =") { self.described() } else { self.json_object() }
        } else if self.takes("[") {
            let items = self.list("]")?;
            self.expect(".into()");
            Some(items.into())
        } else if self.takes("(") || WRAPPERS.iter().any(|wrapper| self.takes(wrapper)) {
            let mut items = self.list(")")?;
            if items.len() == 1 { items.pop() } else { Some(items.into()) }
        } else if self.takes("__gen.subschema_for::<") {
            let path = self.up_to('>').filter(|path| !path.contains('<'))?;
            self.expect("()")?;
            self.paths.push(path.to_owned());
            Some(Value::from_iter([(SUBSCHEMA, path)]))
        } else if self.takes("crate::schemars::schema::InstanceType::") {
            let (name, rest) = self.rest.split_at(self.rest.find(')')?);
            self.rest = rest;
            Some(name.to_ascii_lowercase().into())
        } else {
            self.expect("crate::schemars::schema::")?;
            self.schema_struct()
        }
    }

    fn json_object(&mut self) -> Option<Value> {
        let mut object = Map::new();
        self.each("}", |reader| {
            let key = reader.string()?;
            reader.expect(":")?;
            object.insert(key, reader.value()?);
            Some(())
        })?;
        Some(object.into())
    }

    /// The rest of a block that gives another type's schema a field's description.
    fn described(&mut self) -> Option<Value> {
        let Value::Object(mut schema) = self.value()? else { return None };
        if self.takes(".into_object();") {
            self.expect("schema_obj.metadata =")?;
            schema.extend(into_object(self.value()?)?);
            self.expect(";")?;
            self.expect("crate::schemars::schema::Schema::Object(schema_obj)")?;
        } else {
            self.expect(";")?;
            self.expect("schema_obj.ensure_object().insert(\"description\".into(),")?;
            schema.insert("description".into(), self.string()?.into());
            self.expect(");")?;
            self.expect("schema_obj")?;
        }
        self.expect("}").map(|()| schema.into())
    }

    /// One of the structs that make up a schema in schemars 0.8.
    fn schema_struct(&mut self) -> Option<Value> {
        let mut schema = Map::new();
        self.up_to('{').filter(|name| name.bytes().all(|byte| byte.is_ascii_alphabetic()))?;
        self.each("..Default::default()", |reader| {
            let (field, value) = (reader.up_to(':')?, reader.value()?);
            let (keyword, value) = match field {
                "metadata" | "object" | "array" => {
                    return into_object(value).map(|keywords| schema.extend(keywords));
                }
                "description" | "format" | "items" | "required" => (field, value),
                "instance_type" => ("type", value),
                "additional_properties" => ("additionalProperties", value),
                "properties" => (field, from_pairs(value)?),
                _ => return None,
            };
            schema.insert(keyword.into(), value);
            Some(())
        })?;
        self.expect("}").map(|()| schema.into())
    }
}

fn into_object(value: Value) -> Option<Map<String, Value>> {
    if let Value::Object(entries) = value { Some(entries) } else { None }
}

fn from_pairs(pairs: Value) -> Option<Value> {
    let Value::Array(pairs) = pairs else { return None };
    let entry = |pair| {
        let Value::Array(pair) = pair else { return None };
        let [Value::String(key), value] = <[Value; 2]>::try_from(pair).ok()? else { return None };
        Some((key, value))
    };
    pairs.into_iter().map(entry).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn schema(body: &str) -> Option<Value> {
        Some(GeneratedSchema::read(body)?.fill(&|path| json!({ "title": path })))
    }

    fn expected() -> Option<Value> {
        Some(json!({
            "type": "object",
            "properties": {
                "lid": { "title": "crate::Lid", "description": "A \"lid\".\n" },
                "nuts": { "type": "array", "items": { "title": "crate::Nut" } },
            },
            "required": ["lid"],
        }))
    }

    #[test]
    fn the_macro_of_schemars_1_is_read() {
        let body = r#"crate::schemars::json_schema!({ "type": "object", "properties": {
            "lid": ({
                let mut schema_obj = __gen.subschema_for::<crate::Lid>();
                schema_obj.ensure_object().insert("description".into(), "A \"lid\".\n".into());
                schema_obj
            }),
            "nuts": { "type": "array", "items": (__gen.subschema_for::<crate::Nut>()), },
        }, "required": ["lid",], })"#;
        assert_eq!(schema(body), expected());
    }

    #[test]
    fn the_structs_of_schemars_0_8_are_read() {
        let body = r#"@Schema::Object(@SchemaObject {
            instance_type: Some(@SingleOrVec::Single(Box::new(@InstanceType::Object))),
            object: Some(Box::new(@ObjectValidation {
                properties: [
                    ("lid".to_owned(), {
                        let mut schema_obj = __gen.subschema_for::<crate::Lid>().into_object();
                        schema_obj.metadata = Some(Box::new(@Metadata { description: Some("A \"lid\".\n".into()), ..Default::default() }));
                        @Schema::Object(schema_obj)
                    },),
                    ("nuts".into(), @Schema::Object(@SchemaObject {
                        instance_type: Some(@SingleOrVec::Single(std::boxed::Box::new(@InstanceType::Array))),
                        array: Some(Box::new(@ArrayValidation {
                            items: Some(@SingleOrVec::Single(Box::new(__gen.subschema_for::<crate::Nut>()))),
                            ..Default::default()
                        })),
                        ..Default::default()
                    })),
                ].into(),
                required: ["lid".to_owned()].into(),
                ..Default::default()
            })),
            ..Default::default()
        })"#;
        assert_eq!(schema(&body.replace('@', "crate::schemars::schema::")), expected());
    }

    #[test]
    fn any_other_phrase_is_left_to_the_interpreter() {
        for body in [
            r#"crate::schemars::json_schema!({ "maximum": 1 + 1 })"#,
            r#"crate::schemars::json_schema!({ "title": "\u{e9}" })"#,
            r#"crate::schemars::json_schema!({ "title": "a".repeat(2) })"#,
            r#"crate::schemars::json_schema!({}); other()"#,
            "crate::schemars::schema::SchemaObject { number: Some([]), ..Default::default() }",
            &"[".repeat(100_000),
        ] {
            assert_eq!(schema(body), None, "{body:.80}");
        }
    }
}
