//! Reads values from JSON, as serde's derive and serde_json do.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json};

use super::serialize::variant;
use super::{Interpreter, Outcome, Slot, Value, number};
use crate::model::HIDDEN_KEY_PREFIX;
use crate::model::Tagging;
use crate::source::lookup::Cause;
use crate::source::names::BuiltIn;
use crate::source::types::{
    Adt, AdtVariant, Head, Hook, Implementation, Reading, Style, TraitRef, Ty,
};

enum Failure {
    /// serde gives an error here, so an untagged enum goes on to its next variant.
    Mismatch,
    Stop(Cause),
}

type Read<T = Value> = Result<T, Failure>;
type Object = Map<String, Json>;
/// The entries of an object that no field has taken yet.
type Unread<'j> = BTreeMap<&'j str, &'j Json>;

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self::Stop(cause)
    }
}

fn unsupported<T>(what: &str) -> Read<T> {
    Err(Cause::new(format!("reading {what} is not supported")).into())
}

/// The stub's map: its entries, those that are hidden from code, and a mark of its order.
fn map_value(entries: Vec<Value>, object: &Object) -> Value {
    let hidden = object.iter().filter(|(key, _)| key.starts_with(HIDDEN_KEY_PREFIX));
    let hidden = hidden.map(|(key, id)| {
        Value::record_of(
            0,
            [Value::string(key), Value::Int(id.as_u64().unwrap_or_default().into())],
        )
    });
    Value::record_of(0, [Value::vec(entries), Value::vec(hidden), Value::unit()])
}

fn visible_entries(object: &Object) -> Vec<(&String, &Json)> {
    let mut entries: Vec<_> =
        object.iter().filter(|(key, _)| !key.starts_with(HIDDEN_KEY_PREFIX)).collect();
    // Another crate in the user's build may have turned on serde_json's `preserve_order`.
    entries.sort_by_key(|(key, _)| *key);
    entries
}

impl Interpreter<'_> {
    pub fn read_json(&self, json: &Json, ty: &Ty) -> Outcome {
        self.read(json, ty).map_err(|failure| match failure {
            Failure::Mismatch => {
                Cause::new(format!("this JSON is not a `{}`", self.program.describe(ty)))
            }
            Failure::Stop(cause) => cause,
        })
    }

    /// As a `serde_json::Value`.
    pub(super) fn json_value(&self, json: &Json) -> Outcome {
        self.nested(|| {
            let (variant, content) = match json {
                Json::Null => return Ok(Value::record_of(variant::NULL, [])),
                Json::Bool(flag) => (variant::BOOL, Value::Bool(*flag)),
                Json::Number(number) => match number.as_i128() {
                    Some(whole) => {
                        (variant::NUMBER, Value::record_of(variant::INTEGER, [Value::Int(whole)]))
                    }
                    None => (
                        variant::NUMBER,
                        Value::record_of(variant::FLOAT, number.as_f64().map(Value::Float)),
                    ),
                },
                Json::String(text) => {
                    (variant::STRING, self.spend_on_text(text.len()).map(|()| Value::string(text))?)
                }
                Json::Array(items) => (
                    variant::ARRAY,
                    Value::vec(
                        items
                            .iter()
                            .map(|item| self.json_value(item))
                            .collect::<Outcome<Vec<_>>>()?,
                    ),
                ),
                Json::Object(object) => {
                    let entries = visible_entries(object).into_iter().map(|(key, value)| {
                        Ok(Value::record_of(0, [Value::string(key), self.json_value(value)?]))
                    });
                    (variant::OBJECT, map_value(entries.collect::<Outcome<_>>()?, object))
                }
            };
            Ok(Value::record_of(variant, [content]))
        })
    }

    fn read(&self, json: &Json, ty: &Ty) -> Read {
        self.nested(|| match (ty.head(), json) {
            (Head::Adt(_), _) => self.read_adt(json, ty),
            (Head::Ref(_), _) => self.read(json, &ty.args()[0]).map(Value::behind_reference),
            (Head::Bool, Json::Bool(flag)) => Ok(Value::Bool(*flag)),
            (Head::Str, Json::String(text)) => {
                Ok(self.spend_on_text(text.len()).map(|()| Value::Str(text.as_str().into()))?)
            }
            (Head::Char, Json::String(text)) => {
                text.parse().map(Value::Char).map_err(|_| Failure::Mismatch)
            }
            (Head::Int(_), Json::Number(number)) => {
                number::in_range(number.as_i128(), ty).map_err(|_| Failure::Mismatch)
            }
            (Head::Float { .. }, Json::Number(number)) => {
                number.as_f64().map(|number| number::rounded(number, ty)).ok_or(Failure::Mismatch)
            }
            (Head::Tuple, Json::Null) if ty.args().is_empty() => Ok(Value::unit()),
            (Head::Array, Json::Array(items))
                if *ty.args()[1].head() != Head::Const(items.len() as i128) =>
            {
                Err(Failure::Mismatch)
            }
            (Head::Tuple | Head::Array | Head::Slice, Json::Array(items)) => {
                self.read_items(items, ty, 0)
            }
            (Head::Unknown(unknown), _) => Err(Cause::from(&*unknown.0).into()),
            _ => Err(Failure::Mismatch),
        })
    }

    fn read_items(&self, items: &[Json], ty: &Ty, variant: usize) -> Read {
        let types = self.part_types(ty, variant, items.len())?;
        if types.len() != items.len() {
            return Err(Failure::Mismatch);
        }
        Ok(Value::record_of(
            variant,
            items
                .iter()
                .zip(&types)
                .map(|(item, ty)| self.read(item, ty))
                .collect::<Read<Vec<_>>>()?,
        ))
    }

    fn read_adt(&self, json: &Json, ty: &Ty) -> Read {
        let (program, def) = (self.program, ty.adt().ok_or(Failure::Mismatch)?);
        if def == program.lang(BuiltIn::SerdeJson, "Value") {
            return Ok(self.json_value(json)?);
        }
        if def == program.std("MapOf") {
            return self.read_map(json.as_object().ok_or(Failure::Mismatch)?, ty);
        }
        let goal =
            TraitRef { def: program.lang(BuiltIn::Serde, "Deserialize"), args: vec![ty.clone()] };
        if let Implementation::Written { span, .. } = program.required_implementation(&goal)? {
            return Err(Cause::new(format!(
                "`{}` is read in a way of its own",
                program.describe(ty)
            ))
            .or_at(Some(&span))
            .into());
        }
        let adt = program.adt(def)?;
        match &adt.reading {
            Reading::Fields if adt.is_enum => self.read_enum(json, ty, &adt),
            Reading::Fields => self.read_variant(json, ty, &adt, 0),
            Reading::From(source) | Reading::TryFrom(source) => {
                let source = program.settle(&source.substitute(ty.args()));
                let value = self.read(json, &source)?;
                if let Reading::From(_) = adt.reading {
                    return Ok(self.call_trait("From", "from", &[ty, &source], vec![value])?);
                }
                match self
                    .call_trait("TryFrom", "try_from", &[ty, &source], vec![value])?
                    .record()?
                {
                    (0, [converted]) => Ok(self.copy(converted)?),
                    _ => Err(Failure::Mismatch),
                }
            }
        }
    }

    fn read_map(&self, object: &Object, ty: &Ty) -> Read {
        // Other keys sort in their own way, and a map that keeps the order of the text cannot get it from here.
        let is_in_order = ty.args()[2].adt() != Some(self.program.std("Inserted"));
        if !object.is_empty()
            && (ty.args()[0].adt() != Some(self.program.std("String")) || !is_in_order)
        {
            return unsupported("this sort of map");
        }
        let entries = visible_entries(object).into_iter().map(|(key, value)| {
            Ok(Value::record_of(0, [Value::string(key), self.read(value, &ty.args()[1])?]))
        });
        Ok(map_value(entries.collect::<Read<_>>()?, object))
    }

    fn read_enum(&self, json: &Json, ty: &Ty, adt: &Adt) -> Read {
        let named = |name: Option<&str>| {
            let has_name = |variant: &AdtVariant| {
                !variant.is_untagged
                    && variant.read_names.iter().any(|known| Some(known.as_str()) == name)
            };
            adt.variants.iter().position(has_name).ok_or(Failure::Mismatch)
        };
        let tagged = || match (&adt.tagging, json) {
            _ if adt.has_fallback_variant => unsupported("an enum with `serde(other)`"),
            (Tagging::External, Json::String(name)) => Some(named(Some(name))?)
                .filter(|index| adt.variants[*index].style == Style::Unit)
                .map(|index| Value::record_of(index, []))
                .ok_or(Failure::Mismatch),
            (Tagging::External, Json::Object(object)) if object.len() == 1 => {
                let (name, content) = object.iter().next().ok_or(Failure::Mismatch)?;
                self.read_variant(content, ty, adt, named(Some(name))?)
            }
            (Tagging::Internal { tag }, Json::Object(object)) => {
                let (index, mut rest) = (named(json[tag].as_str())?, object.clone());
                rest.remove(tag);
                self.read_variant(
                    &if adt.variants[index].style == Style::Unit {
                        Json::Null
                    } else {
                        rest.into()
                    },
                    ty,
                    adt,
                    index,
                )
            }
            (Tagging::Adjacent { tag, content }, Json::Object(_)) => {
                self.read_variant(&json[content], ty, adt, named(json[tag].as_str())?)
            }
            (Tagging::Internal { .. } | Tagging::Adjacent { .. }, Json::Array(_)) => {
                unsupported("a tagged enum from a list")
            }
            _ => Err(Failure::Mismatch),
        };
        let is_untagged = |index: &usize| {
            (matches!(adt.tagging, Tagging::Untagged) || adt.variants[*index].is_untagged)
                && !adt.variants[*index].read_names.is_empty()
        };
        let untagged = (0..adt.variants.len())
            .filter(is_untagged)
            .map(|index| self.read_variant(json, ty, adt, index));
        std::iter::once_with(tagged)
            .chain(untagged)
            .find(|read| !matches!(read, Err(Failure::Mismatch)))
            .unwrap_or(Err(Failure::Mismatch))
    }

    fn read_variant(&self, json: &Json, ty: &Ty, adt: &Adt, index: usize) -> Read {
        let variant = &adt.variants[index];
        let has_options = variant.fields.iter().any(|field| {
            field.read_names.is_empty()
                || field.hooks.iter().any(|hook| matches!(hook, Hook::Default | Hook::Reader))
        });
        let is_wrapper = variant.style == Style::Newtype
            || variant.fields.iter().any(|field| field.is_transparent);
        match (variant.style, json) {
            _ if variant.has_adapter
                || (has_options && (is_wrapper || variant.style == Style::Tuple)) =>
            {
                unsupported("unnamed fields with serde's options")
            }
            _ if is_wrapper => self.read_items(std::slice::from_ref(json), ty, index),
            (Style::Unit, Json::Null) => Ok(Value::record_of(index, [])),
            (Style::Tuple, Json::Array(items)) => self.read_items(items, ty, index),
            (Style::Named, Json::Array(_))
                if self.program.names.built_in_of(ty.adt().ok_or(Failure::Mismatch)?).is_none() =>
            {
                unsupported("a struct from a list")
            }
            (Style::Named, Json::Object(object)) => {
                let mut left = object.iter().map(|(key, value)| (key.as_str(), value)).collect();
                let value = self.read_fields(&mut left, ty, adt, index)?;
                if adt.denies_unknown_fields && !left.is_empty() {
                    Err(Failure::Mismatch)
                } else {
                    Ok(value)
                }
            }
            _ => Err(Failure::Mismatch),
        }
    }

    /// Takes the keys that it reads out of `object`.
    fn read_fields(&self, object: &mut Unread<'_>, ty: &Ty, adt: &Adt, position: usize) -> Read {
        let (program, variant) = (self.program, &adt.variants[position]);
        let types = self.part_types(ty, position, 0)?;
        let whole = adt
            .has_default
            .then(|| self.run(&program.container_default(ty)?, Vec::new()).map(Slot::new))
            .transpose()?;
        let mut values = Vec::new();
        for (index, field) in variant.fields.iter().enumerate() {
            let stated = field
                .read_names
                .iter()
                .filter(|_| !field.is_flattened)
                .find_map(|name| object.remove(name.as_str()));
            values.push(match (stated, &whole) {
                _ if field.is_flattened => Value::unit(),
                (Some(_), _) if field.hooks.contains(&Hook::Reader) => {
                    return unsupported("a field by a function of its own");
                }
                (Some(json), _) => self.read_stated(json, &types[index], ty)?,
                (None, _) if field.hooks.contains(&Hook::Default) => {
                    self.run(&program.field_hook(ty, position, index, Hook::Default)?, Vec::new())?
                }
                (None, Some(whole)) => self.copy(&whole.field(index)?)?,
                (None, None) if field.hooks.contains(&Hook::Reader) => {
                    return Err(Failure::Mismatch);
                }
                (None, None) if types[index].adt() == Some(program.std("Option")) => {
                    Value::option(None)
                }
                // A wrapper around an `Option` may be absent too.
                (None, None)
                    if types[index].adt().is_some()
                        && self.read(&Json::Null, &types[index]).is_ok() =>
                {
                    return unsupported("an absent field of this type");
                }
                (None, None) => return Err(Failure::Mismatch),
            });
        }
        for (index, _) in variant.fields.iter().enumerate().filter(|(_, field)| field.is_flattened)
        {
            values[index] = self.read_flattened(object, &types[index])?;
        }
        Ok(Value::record_of(position, values))
    }

    /// A schema's `default: null` is a value, not the absence of one.
    fn read_stated(&self, json: &Json, ty: &Ty, owner: &Ty) -> Read {
        let is_in_schema = owner
            .adt()
            .is_some_and(|def| self.program.names.built_in_of(def) == Some(BuiltIn::Schemars08));
        match json.is_null()
            && is_in_schema
            && *ty == self.program.std_type("Option", vec![self.program.json_type()])
        {
            true => Ok(Value::option(Some(self.json_value(json)?))),
            false => self.read(json, ty),
        }
    }

    fn read_flattened(&self, object: &mut Unread<'_>, ty: &Ty) -> Read {
        let (program, def) = (self.program, ty.adt().ok_or(Failure::Mismatch)?);
        if def == program.std("MapOf") {
            let rest = object.iter().map(|(key, value)| ((*key).to_owned(), (*value).clone()));
            return self.read_map(&rest.collect(), ty);
        }
        // schemars 0.8 groups keywords in boxes, and has none for a group that is empty.
        let boxed = ty
            .args()
            .first()
            .filter(|inner| def == program.std("Option") && inner.adt() == Some(program.std("Box")))
            .map(|inner| &inner.args()[0]);
        if let Some((group, def)) = boxed
            .and_then(|group| Some((group, group.adt()?)))
            .filter(|(_, def)| program.names.built_in_of(*def) == Some(BuiltIn::Schemars08))
        {
            let adt = program.adt(def)?;
            let is_there = adt.variants[0]
                .fields
                .iter()
                .flat_map(|field| &field.read_names)
                .any(|name| object.contains_key(name.as_str()));
            let group = is_there.then(|| self.read_fields(object, group, &adt, 0)).transpose()?;
            return Ok(Value::option(
                group.map(|group| Value::record_of(0, [group.behind_reference()])),
            ));
        }
        let (adt, goal) = (
            program.adt(def)?,
            TraitRef { def: program.lang(BuiltIn::Serde, "Deserialize"), args: vec![ty.clone()] },
        );
        let is_plain_struct = !adt.is_enum
            && matches!(adt.reading, Reading::Fields)
            && adt.variants[0].style == Style::Named
            && adt.variants[0]
                .fields
                .iter()
                .all(|field| !field.is_transparent && !field.is_flattened);
        match program.required_implementation(&goal)? {
            Implementation::Structural if is_plain_struct => self.read_fields(object, ty, &adt, 0),
            _ => unsupported("a flattened field of this type"),
        }
    }
}
