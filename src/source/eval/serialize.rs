//! Writes values as JSON, as serde's derive and serde_json do.

use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::{Interpreter, Outcome, Slot, Value};
use crate::model::Tagging;
use crate::source::lookup::Cause;
use crate::source::names::BuiltIn;
use crate::source::types::body::Body;
use crate::source::types::{Adt, AdtVariant, Head, Hook, Implementation, Style, Ty};

/// The variants of the stub's `Option`, `serde_json::Value` and `Number`.
pub(super) mod variant {
    pub const NONE: usize = 0;
    pub const NULL: usize = 0;
    pub const BOOL: usize = 1;
    pub const NUMBER: usize = 2;
    pub const STRING: usize = 3;
    pub const ARRAY: usize = 4;
    pub const OBJECT: usize = 5;
    pub const INTEGER: usize = 0;
    pub const FLOAT: usize = 1;
}

fn integer(number: i128) -> Outcome<Json> {
    serde_json::Number::from_i128(number)
        .map(Json::Number)
        .ok_or_else(|| Cause::new("a number is too large for JSON"))
}

impl Interpreter<'_> {
    pub fn to_json(&self, slot: &Slot, ty: &Ty) -> Outcome<Json> {
        let (program, Some(def)) = (self.program, ty.adt()) else {
            return self.structure_to_json(slot, ty);
        };
        if def == program.std("String") {
            return self.scalar_to_json(&slot.contents()?);
        }
        if def == program.lang(BuiltIn::SerdeJson, "Value") {
            return self.plain_json(slot);
        }
        // A schema of schemars 0.8 is mostly options, which would each cost a call of the stub.
        if def == program.std("Option") {
            let is_none = slot.variant()? == variant::NONE;
            return if is_none {
                Ok(Json::Null)
            } else {
                self.to_json(&slot.field(0)?, &ty.args()[0])
            };
        }
        let goal = program.serialize_goal(ty);
        if let Implementation::Structural = program.required_implementation(&goal)? {
            return self.structure_to_json(slot, ty);
        }
        let serialize =
            program.method(goal.def, "serialize", vec![ty.clone(), program.serializer_type()]);
        self.written_json(&self.call(&serialize, vec![slot.reference(), Value::unit()])?)
    }

    /// Runs a `serialize_with` function.
    pub fn to_json_with(&self, writer: &Arc<Body>, slot: &Slot) -> Outcome<Json> {
        self.written_json(&self.run(writer, vec![slot.reference(), Value::unit()])?)
    }

    /// What the stub's serializer gives.
    fn written_json(&self, result: &Value) -> Outcome<Json> {
        match result.record()? {
            (0, [json]) => self.plain_json(json),
            _ => Err(Cause::new("it fails to serialize")),
        }
    }

    pub fn is_skipped_by(&self, test: &Arc<Body>, slot: &Slot) -> Outcome<bool> {
        self.run(test, vec![slot.reference()])?.bool()
    }

    fn scalar_to_json(&self, slot: &Slot) -> Outcome<Json> {
        match &*slot.get() {
            Value::Bool(flag) => Ok((*flag).into()),
            Value::Char(character) => Ok(character.to_string().into()),
            Value::Int(number) => integer(*number),
            Value::Float(number) => Ok((*number).into()),
            Value::Str(text) => self.spend_on_text(text.len()).map(|()| (**text).into()),
            other => Err(other.unfit()),
        }
    }

    /// A `serde_json::Value`, which needs no look at types. Whole schemas pass through here.
    fn plain_json(&self, slot: &Slot) -> Outcome<Json> {
        self.nested(|| match slot.variant()? {
            variant::NULL => Ok(Json::Null),
            variant::BOOL => self.scalar_to_json(&slot.field(0)?),
            variant::NUMBER => self.scalar_to_json(&slot.field(0)?.field(0)?),
            variant::STRING => self.scalar_to_json(&slot.field(0)?.contents()?),
            variant::ARRAY => slot
                .field(0)?
                .contents()?
                .fields()?
                .iter()
                .map(|item| self.plain_json(item))
                .collect(),
            _ => self.map_to_json(
                &slot.field(0)?,
                |key| self.scalar_to_json(&key.contents()?),
                |value| self.plain_json(value),
            ),
        })
    }

    /// The stub's map has its entries, and then those that are hidden from code.
    fn map_to_json(
        &self,
        map: &Slot,
        key: impl Fn(&Slot) -> Outcome<Json>,
        value: impl Fn(&Slot) -> Outcome<Json>,
    ) -> Outcome<Json> {
        let mut object = Map::new();
        for entry in map.field(0)?.contents()?.fields()? {
            let name = match key(&entry.field(0)?)? {
                Json::String(name) => name,
                simple @ (Json::Number(_) | Json::Bool(_)) => simple.to_string(),
                _ => return Err(Cause::new("a map's key is not text")),
            };
            object.insert(name, value(&entry.field(1)?)?);
        }
        for hidden in map.field(1)?.contents()?.fields()? {
            object.insert(
                hidden.field(0)?.contents()?.get().text()?.to_string(),
                self.scalar_to_json(&hidden.field(1)?)?,
            );
        }
        Ok(object.into())
    }

    pub(super) fn structure_to_json(&self, slot: &Slot, ty: &Ty) -> Outcome<Json> {
        self.nested(|| match ty.head() {
            Head::Ref(_) => self.to_json(&slot.referent()?, &ty.args()[0]),
            Head::Tuple if ty.args().is_empty() => Ok(Json::Null),
            Head::Tuple | Head::Array | Head::Slice => {
                self.parts(slot, ty)?.iter().map(|(part, ty)| self.to_json(part, ty)).collect()
            }
            Head::Adt(def) if *def == self.program.std("MapOf") => self.map_to_json(
                slot,
                |key| self.to_json(key, &ty.args()[0]),
                |value| self.to_json(value, &ty.args()[1]),
            ),
            Head::Adt(def) => {
                let adt = self.program.adt(*def)?;
                if adt.is_written_as_discriminant {
                    return integer(self.program.discriminants(*def)?[slot.variant()?]);
                }
                let Some(written_as) = &adt.written_as else {
                    return self.derived_json(slot, ty, &adt);
                };
                let written_as = self.program.settle(&written_as.substitute(ty.args()));
                let converted = self.call_trait(
                    "Into",
                    "into",
                    &[ty, &written_as],
                    vec![self.clone_of(slot, ty)?],
                )?;
                self.to_json(&Slot::new(converted), &written_as)
            }
            Head::Unknown(unknown) => Err(Cause::from(&*unknown.0)),
            _ => self.scalar_to_json(slot),
        })
    }

    fn derived_json(&self, slot: &Slot, ty: &Ty, adt: &Adt) -> Outcome<Json> {
        let variant = &adt.variants[slot.variant()?];
        let name = variant.written_name.clone().filter(|_| !variant.has_adapter);
        let name = name.ok_or_else(|| {
            Cause::new(format!(
                "the variant `{}` is skipped, or is written in a way of its own",
                variant.name
            ))
        })?;
        let content = self.fields_to_json(slot, ty, variant)?;
        let is_unit = variant.style == Style::Unit;
        Ok(match &adt.tagging {
            _ if variant.is_untagged => content,
            Tagging::Untagged => content,
            Tagging::External if !adt.is_enum => content,
            Tagging::External if is_unit => name.into(),
            Tagging::External => Json::from_iter([(name, content)]),
            Tagging::Adjacent { tag, content: key } => [(tag.clone(), name.into())]
                .into_iter()
                .chain((!is_unit).then(|| (key.clone(), content)))
                .collect(),
            Tagging::Internal { tag } => match content {
                Json::Object(entries) => {
                    [(tag.clone(), name.into())].into_iter().chain(entries).collect()
                }
                Json::Null if is_unit => Json::from_iter([(tag.clone(), name)]),
                _ => {
                    return Err(Cause::new(
                        "a tagged variant holds something that has no place for the tag",
                    ));
                }
            },
        })
    }

    fn fields_to_json(&self, slot: &Slot, ty: &Ty, variant: &AdtVariant) -> Outcome<Json> {
        let (position, parts) = (slot.variant()?, self.parts(slot, ty)?);
        let hook = |index: usize, hook| {
            variant.fields[index]
                .hooks
                .contains(&hook)
                .then(|| self.program.field_hook(ty, position, index, hook))
                .transpose()
        };
        let json_of = |index: usize| match hook(index, Hook::Writer)? {
            Some(writer) => self.to_json_with(&writer, &parts[index].0),
            None => self.to_json(&parts[index].0, &parts[index].1),
        };
        if let Some(only) = variant.fields.iter().position(|field| field.is_transparent) {
            return json_of(only);
        }
        match variant.style {
            Style::Unit => return Ok(Json::Null),
            Style::Newtype if variant.fields[0].written_name.is_some() => return json_of(0),
            Style::Newtype => return Err(Cause::new("its only field is skipped")),
            Style::Tuple | Style::Named => {}
        }
        // Its structs skip each `None`.
        let is_of_schemars = ty.adt().and_then(|def| self.program.names.built_in_of(def))
            == Some(BuiltIn::Schemars08);
        let (mut items, mut object) = (Vec::new(), Map::new());
        for (index, field) in variant.fields.iter().enumerate() {
            let Some(name) = &field.written_name else { continue };
            let (part, part_type) = &parts[index];
            let is_skipped =
                if is_of_schemars && part_type.adt() == Some(self.program.std("Option")) {
                    part.variant()? == variant::NONE
                } else {
                    hook(index, Hook::SkipIf)?
                        .map_or(Ok(false), |test| self.is_skipped_by(&test, part))?
                };
            if is_skipped {
                continue;
            }
            match json_of(index)? {
                item if variant.style == Style::Tuple => items.push(item),
                value if !field.is_flattened => drop(object.insert(name.clone(), value)),
                Json::Object(entries) => object.extend(entries),
                Json::Null => {}
                _ => {
                    return Err(Cause::new(format!(
                        "`{}` is flattened, but is not written as an object",
                        field.name
                    )));
                }
            }
        }
        Ok(if variant.style == Style::Tuple { items.into() } else { object.into() })
    }
}
