//! Writes a value as serde_json would.

use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::{self, TagType};
use serde_json::{Map, Number, Value, json};

use super::operator::compare;
use super::value::{Record, Val};
use super::{Eval, Machine, Scope, stuck};
use crate::model::Type;
use crate::source::decl::{Decl, Shape};

impl Machine<'_> {
    pub(super) fn serialize(&self, value: &Val) -> Eval<Value> {
        let all =
            |items: &[Val]| items.iter().map(|item| self.serialize(item)).collect::<Eval<Vec<_>>>();
        self.deeper(|| {
            Ok(match value {
                Val::Null | Val::Option(None) => Value::Null,
                Val::Bool(flag) => (*flag).into(),
                Val::Int(number) => Number::from_i128(*number)
                    .map_or_else(|| stuck("the number is too large for JSON"), Ok)?
                    .into(),
                Val::Float(number) => (*number).into(),
                Val::Str(text) => text.as_str().into(),
                Val::Option(Some(inner)) => self.serialize(inner)?,
                Val::Tuple(items) => all(items)?.into(),
                Val::List(items) => all(&items.borrow().clone())?.into(),
                Val::Set(items) => {
                    let mut sorted: Vec<Val> = Vec::new();
                    for item in items.borrow().iter() {
                        self.spend(sorted.len())?;
                        let orders = sorted
                            .iter()
                            .map(|other| compare(other, item))
                            .collect::<Eval<Vec<_>>>()?;
                        if !orders.iter().any(|order| order.is_eq()) {
                            sorted.insert(
                                orders.partition_point(|order| order.is_lt()),
                                item.clone(),
                            );
                        }
                    }
                    all(&sorted)?.into()
                }
                Val::Map(map) => {
                    let entry =
                        |(key, value): (&String, &Val)| Ok((key.clone(), self.serialize(value)?));
                    map.borrow().iter().map(entry).collect::<Eval<_>>()?
                }
                Val::Record(record) => self.record(value, record)?,
                Val::Default
                | Val::Into(_)
                | Val::Collected(_)
                | Val::Parsed(_)
                | Val::Stuck(_) => self.serialize(&value.clone().plain()?)?,
                _ => return stuck("this value has no form in JSON"),
            })
        })
    }

    /// A map's key, as JSON has it.
    pub(super) fn key(&self, key: &Val) -> Eval<String> {
        match self.serialize(key)? {
            Value::String(text) => Ok(text),
            scalar @ (Value::Number(_) | Value::Bool(_)) => Ok(scalar.to_string()),
            _ => stuck("this cannot be a key in JSON"),
        }
    }

    /// `None` if serde leaves the field out.
    pub(super) fn serialize_field(
        &self,
        value: &Val,
        serde: &attr::Field,
        scope: &Scope,
    ) -> Eval<Option<Value>> {
        if serde.skip_serializing() {
            return Ok(None);
        }
        if let Some(test) = serde.skip_serializing_if()
            && self.call_path(test, vec![value.clone().plain()?], scope)?.bool()?
        {
            return Ok(None);
        }
        match serde.serialize_with() {
            Some(write) => self
                .written_by(self.call_path(write, vec![value.clone(), Val::Serializer], scope)?)
                .map(Some),
            None => self.serialize(value).map(Some),
        }
    }

    fn written_by(&self, result: Val) -> Eval<Value> {
        match result {
            Val::Result(Ok(value)) => self.serialize(&value),
            _ => stuck("its serialization fails"),
        }
    }

    fn record(&self, value: &Val, record: &Record) -> Eval<Value> {
        let (decl, ty) = (self.decl(&record.ty)?, Type::Named(record.ty.clone()));
        let scope = self.sources.scope_of(&record.ty);
        if decl.derives("Serialize_repr") {
            return Ok(self.discriminant(record)?.into());
        }
        if decl.derives("SerializeDisplay") {
            return Ok(self.display(value)?.into());
        }
        if !decl.derives("Serialize")
            && let Some(write) = self.impl_item(&ty, Some("Serialize"), "serialize", &[])?
        {
            return self.written_by(self.call(write, vec![value.clone(), Val::Serializer])?);
        }
        if let Some(other) = decl.serde.container.type_into() {
            return self.serialize(&self.coerce_to_written(
                Val::Into(Box::new(value.clone())),
                other,
                &scope,
            )?);
        }
        let shape = &decl.serde.shapes[record.shape];
        let content = self.content(&decl, shape, record, &scope)?;
        let (tag, name) = match &shape.variant {
            Some(variant) if variant.serialize_with().is_some() => {
                return stuck("the variant serializes in its own way");
            }
            Some(variant) if variant.untagged() => return Ok(content),
            Some(variant) => (decl.serde.container.tag(), variant.name().serialize_name()),
            None if matches!(decl.serde.container.tag(), TagType::External) => return Ok(content),
            None => (decl.serde.container.tag(), decl.serde.container.name().serialize_name()),
        };
        let (name, is_unit) = (name.value.as_str(), matches!(shape.style, Style::Unit));
        Ok(match (tag, content) {
            (TagType::None, content) => content,
            (TagType::External, _) if is_unit => name.into(),
            (TagType::External, content) => json!({ name: content }),
            (TagType::Adjacent { tag, .. }, _) if is_unit => json!({ tag: name }),
            (TagType::Adjacent { tag, content: key }, content) => {
                json!({ tag: name, key: content })
            }
            (TagType::Internal { tag }, Value::Null) => json!({ tag: name }),
            (TagType::Internal { tag }, Value::Object(mut fields)) => {
                fields.insert(tag.clone(), name.into());
                fields.into()
            }
            (TagType::Internal { .. }, _) => return stuck("serde cannot tag this variant"),
        })
    }

    fn content(&self, decl: &Decl, shape: &Shape, record: &Record, scope: &Scope) -> Eval<Value> {
        if decl
            .fields(record.shape)
            .iter()
            .flat_map(|field| &field.attrs)
            .any(|attr| attr.path().is_ident("serde_as"))
        {
            return stuck("`serde_as` decides how it is written");
        }
        let values = record.fields.borrow().clone();
        let mut written = Vec::new();
        for (serde, value) in shape.fields.iter().zip(&values) {
            written.extend(self.serialize_field(value, serde, scope)?.map(|value| (serde, value)));
        }
        if decl.serde.container.transparent() || matches!(shape.style, Style::Unit | Style::Newtype)
        {
            let own = written
                .into_iter()
                .find(|(serde, _)| serde.transparent() || !decl.serde.container.transparent());
            return Ok(own.map_or(Value::Null, |(_, value)| value));
        }
        if matches!(shape.style, Style::Tuple) {
            return Ok(written.into_iter().map(|(_, value)| value).collect());
        }
        let mut object = Map::new();
        for (serde, value) in written {
            match value {
                _ if !serde.flatten() => {
                    drop(object.insert(serde.name().serialize_name().value.clone(), value))
                }
                Value::Object(fields) => object.extend(fields),
                // A flattened unit variant is a key with a null.
                Value::String(variant) => drop(object.insert(variant, Value::Null)),
                _ => {}
            }
        }
        Ok(object.into())
    }
}
