//! Method calls on the evaluator's values.

use std::rc::Rc;

use super::operator::compare;
use super::value::{List, Map, Val};
use super::{Eval, Frame, Machine, schema_object, stuck};
use crate::model::Type;
use crate::source::syntax::args::name_of;

/// Methods that only borrow, own or unwrap a smart pointer.
const IDENTITY: &[&str] = &[
    "as_ref",
    "as_mut",
    "as_deref",
    "as_deref_mut",
    "as_slice",
    "borrow",
    "deref",
    "into_owned",
    "into_boxed_str",
    "into_string",
    "to_path_buf",
    "to_value",
    "as_value",
    "into_object",
];

impl Machine<'_> {
    pub(super) fn method_call(&self, call: &syn::ExprMethodCall, frame: &mut Frame) -> Eval {
        let receiver = self.expr(&call.receiver, frame)?;
        let args = self.exprs(&call.args, frame)?;
        let name = name_of(&call.method);
        // Strings and options are not shared, so a change to one is an assignment.
        match (&receiver, name.as_str(), args.as_slice()) {
            (Val::Str(text), "push_str" | "push", [more]) => {
                let longer = self.text(text.clone() + &more.string()?)?;
                return self.assign(&call.receiver, longer, frame).map(|()| Val::Null);
            }
            (
                Val::Option(None),
                "get_or_insert_with" | "get_or_insert" | "get_or_insert_default",
                _,
            ) => {
                let made = match (name.as_str(), args.first()) {
                    ("get_or_insert_with", Some(make)) => self.call(make.clone(), Vec::new())?,
                    (_, given) => given.cloned().unwrap_or(Val::Default),
                };
                self.assign(&call.receiver, Val::some(made), frame)?;
                return self.method(self.expr(&call.receiver, frame)?, "unwrap", &[], Vec::new());
            }
            _ => {}
        }
        let generics = call
            .turbofish
            .as_ref()
            .map(|fish| self.sources.type_arguments(&fish.args, &frame.scope));
        let generics = generics.unwrap_or_default();
        let outcome = match self.extension(&receiver, &name, &generics, frame) {
            Some(function) => {
                function.and_then(|function| self.call(function, [vec![receiver], args].concat()))
            }
            None => self.method(receiver, &name, &generics, args),
        };
        self.blame(&call.method, outcome)
    }

    pub(super) fn method(
        &self,
        receiver: Val,
        name: &str,
        generics: &[Type],
        args: Vec<Val>,
    ) -> Eval {
        if let Val::Record(record) = &receiver
            && let Some(function) =
                self.associated(&Type::Named(record.ty.clone()), name, generics.to_vec())?
        {
            return self.call(function, [vec![receiver], args].concat());
        }
        let typed =
            |value| generics.first().map_or(Ok(Val::clone(&value)), |ty| self.coerce(value, ty));
        let found = match (name, args.as_slice()) {
            ("into", []) => Some(Val::Into(Box::new(receiver.clone()))),
            ("try_into", []) => Some(Val::ok(Val::Into(Box::new(receiver.clone())))),
            ("clone" | "to_owned" | "to_vec" | "cloned" | "copied", []) => {
                Some(self.copy(&receiver)?)
            }
            ("to_string", []) => Some(Val::Str(self.display(&receiver)?)),
            ("serialize", [Val::Serializer]) => Some(Val::ok(self.serialize(&receiver)?.into())),
            ("eq", [other]) => Some(Val::Bool(self.equal(&receiver, other)?)),
            ("iter" | "into_iter" | "iter_mut", []) => Some(Val::Iter(receiver.items()?)),
            ("collect", []) => Some(typed(Val::Collected(receiver.items()?))?),
            ("parse", []) => Some(Val::ok(typed(Val::Parsed(receiver.string()?))?)),
            (_, []) if IDENTITY.contains(&name) && !matches!(receiver, Val::Record(_)) => {
                Some(receiver.clone())
            }
            _ => match receiver.plain()? {
                Val::Generator if name == "subschema_for" => {
                    Some(self.schema_of(generics.first())?)
                }
                Val::Serializer => self.serializer_method(name, &args)?,
                Val::Option(inner) => self.option_method(inner.map(|inner| *inner), name, &args)?,
                Val::Result(result) => match name {
                    "is_ok" => Some(Val::Bool(result.is_ok())),
                    "ok" => Some(Val::Option(result.ok())),
                    "map_err" => Some(Val::Result(result)),
                    "unwrap" | "expect" | "unwrap_or" | "unwrap_or_default" => {
                        self.option_method(result.ok().map(|inner| *inner), name, &args)?
                    }
                    _ => result.ok().filter(|_| name == "unwrap_or_else").map(|inner| *inner),
                },
                Val::Iter(items) => self.iterator_method(items, name, &args)?,
                Val::Str(text) => self.string_method(&text, name, &args)?,
                Val::Map(map) => self.map_method(&map, name, &args)?,
                Val::List(list) | Val::Set(list) => self.list_method(&list, name, &args)?,
                Val::Entry(map, key) => self.entry_method(map, key, name, &args)?,
                scalar => self.scalar_method(scalar, name, &args)?,
            },
        };
        found.map_or_else(
            || stuck(format!("the method `{name}` is not built in for this value")),
            Ok,
        )
    }

    fn apply(&self, function: &Val, arg: Val) -> Eval {
        self.call(function.clone(), vec![arg])
    }

    fn option_method(&self, inner: Option<Val>, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        let make = |function: &Val| self.call(function.clone(), Vec::new());
        Ok(Some(match (name, args, inner) {
            ("is_none", [], inner) => Val::Bool(inner.is_none()),
            ("is_some", [], inner) => Val::Bool(inner.is_some()),
            ("unwrap" | "expect", _, None) => return stuck("this would panic"),
            (
                "unwrap" | "expect" | "unwrap_or" | "unwrap_or_else" | "unwrap_or_default",
                _,
                Some(value),
            ) => value,
            ("get_or_insert" | "get_or_insert_with" | "get_or_insert_default", _, Some(value)) => {
                value
            }
            ("unwrap_or" | "or", [other], None) | ("map_or", [other, _], None) => other.clone(),
            ("unwrap_or_else" | "or_else", [other], None) | ("map_or_else", [other, _], None) => {
                make(other)?
            }
            ("unwrap_or_default", [], None) => Val::Default,
            ("or" | "or_else", [_], Some(value)) => Val::some(value),
            ("map" | "and_then" | "filter", [_], None) => Val::Option(None),
            ("is_some_and", [_], None) => Val::Bool(false),
            ("is_none_or", [_], None) => Val::Bool(true),
            ("map", [function], Some(value)) => Val::some(self.apply(function, value)?),
            ("filter", [test], Some(value)) => {
                Val::maybe(self.apply(test, value.clone())?.bool()?.then_some(value))
            }
            (
                "and_then" | "is_some_and" | "is_none_or" | "map_or" | "map_or_else",
                [.., function],
                Some(value),
            ) => self.apply(function, value)?,
            _ => return Ok(None),
        }))
    }

    fn iterator_method(&self, mut items: Vec<Val>, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        self.spend(items.len())?;
        let mapped = |function| {
            items.iter().map(|item| self.apply(function, item.clone())).collect::<Eval<Vec<_>>>()
        };
        let tested = |test| mapped(test)?.iter().map(Val::bool).collect::<Eval<Vec<_>>>();
        Ok(Some(match (name, args) {
            ("map", [function]) => Val::Iter(mapped(function)?),
            ("for_each", [function]) => mapped(function).map(|_| Val::Null)?,
            ("flat_map" | "filter_map", [function]) => Val::Iter(
                mapped(function)?.iter().map(Val::items).collect::<Eval<Vec<_>>>()?.concat(),
            ),
            ("filter", [test]) => Val::Iter(
                tested(test)?
                    .into_iter()
                    .zip(items)
                    .filter_map(|(keep, item)| keep.then_some(item))
                    .collect(),
            ),
            ("any", [test]) => Val::Bool(tested(test)?.contains(&true)),
            ("all", [test]) => Val::Bool(!tested(test)?.contains(&false)),
            ("chain", [more]) => Val::Iter([items, more.items()?].concat()),
            ("enumerate", []) => Val::Iter(
                items
                    .into_iter()
                    .enumerate()
                    .map(|(at, item)| Val::Tuple(vec![Val::count(at), item]))
                    .collect(),
            ),
            ("count" | "len", []) => Val::count(items.len()),
            ("rev", []) => {
                items.reverse();
                Val::Iter(items)
            }
            _ => return Ok(None),
        }))
    }

    fn string_method(&self, text: &str, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        Ok(Some(match (name, args) {
            // On a JSON value this gives an option, and `unwrap` of a string is never anything else.
            ("as_str" | "unwrap" | "expect", _) => Val::str(text),
            ("len", []) => Val::count(text.len()),
            ("is_empty", []) => Val::Bool(text.is_empty()),
            ("trim", []) => Val::str(text.trim()),
            ("to_lowercase", []) => Val::Str(text.to_lowercase()),
            ("to_uppercase", []) => Val::Str(text.to_uppercase()),
            ("to_ascii_lowercase", []) => Val::Str(text.to_ascii_lowercase()),
            ("starts_with", [part]) => Val::Bool(text.starts_with(&part.string()?)),
            ("ends_with", [part]) => Val::Bool(text.ends_with(&part.string()?)),
            ("contains", [part]) => Val::Bool(text.contains(&part.string()?)),
            ("split", [part]) => Val::Iter(text.split(&part.string()?).map(Val::str).collect()),
            ("replace", [old, new]) => {
                self.spend(text.len().saturating_mul(new.string()?.len()) / 256)?;
                self.text(text.replace(&old.string()?, &new.string()?))?
            }
            ("repeat", [count]) => {
                self.spend(text.len().saturating_mul(count.index()?))?;
                Val::Str(text.repeat(count.index()?))
            }
            _ => return self.scalar_method(Val::str(text), name, args),
        }))
    }

    fn scalar_method(&self, value: Val, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        Ok(Some(match (&value, name, args) {
            (Val::Bool(flag), "not", []) => Val::Bool(!flag),
            (Val::Int(_), "get", []) => value,
            (Val::Int(number), "abs", []) => Val::Int(number.saturating_abs()),
            (Val::Int(number), "is_zero", []) => Val::Bool(*number == 0),
            (Val::Int(number), "pow", [power]) => {
                let power =
                    u32::try_from(power.int()?).ok().and_then(|power| number.checked_pow(power));
                power
                    .map_or_else(|| stuck("the number is too large"), |power| Ok(Val::Int(power)))?
            }
            (_, "min" | "max", [other]) => {
                if compare(&value, other)?.is_lt() == (name == "min") {
                    value
                } else {
                    other.clone()
                }
            }
            (Val::Record(_), ..) => return Ok(None),
            (_, "is_null", []) => Val::Bool(matches!(value, Val::Null)),
            (_, "as_object" | "as_object_mut" | "as_array" | "as_array_mut", []) => {
                Val::Option(None)
            }
            _ => return Ok(None),
        }))
    }

    fn list_method(&self, list: &List, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        let items = || list.borrow().clone();
        let replace = |items| Ok(Some(list.replace(items)).map(|_| Val::Null));
        Ok(Some(match (name, args) {
            ("len", []) => Val::count(list.borrow().len()),
            ("is_empty", []) => Val::Bool(list.borrow().is_empty()),
            ("is_null", []) => Val::Bool(false),
            ("as_array" | "as_array_mut", []) => Val::some(Val::List(Rc::clone(list))),
            ("as_object" | "as_object_mut", []) => Val::Option(None),
            ("first", []) => Val::maybe(list.borrow().first().cloned()),
            ("get" | "get_mut", [index]) => Val::maybe(list.borrow().get(index.index()?).cloned()),
            ("push" | "push_back" | "insert" | "write_str", [item]) => {
                list.borrow_mut().push(item.clone());
                if name == "write_str" { Val::ok(Val::Null) } else { Val::Null }
            }
            ("extend" | "extend_from_slice", [more]) => {
                self.spend(list.borrow().len())?;
                return replace([items(), more.items()?].concat());
            }
            ("retain", [_]) => {
                return replace(
                    self.method(Val::Iter(items()), "filter", &[], args.to_vec())?.items()?,
                );
            }
            ("map", [_]) => {
                Val::list(self.method(Val::Iter(items()), "map", &[], args.to_vec())?.items()?)
            }
            ("contains", [wanted]) => Val::Bool(
                items()
                    .iter()
                    .map(|item| self.equal(item, wanted))
                    .collect::<Eval<Vec<_>>>()?
                    .contains(&true),
            ),
            ("join", [joint]) => self.text(
                items().iter().map(Val::string).collect::<Eval<Vec<_>>>()?.join(&joint.string()?),
            )?,
            _ => return Ok(None),
        }))
    }

    fn map_method(&self, map: &Map, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        let itself = || Val::Map(Rc::clone(map));
        let insert =
            |key: &str, value: &Val| map.borrow_mut().insert(key.to_owned(), value.clone());
        Ok(Some(match (name, args) {
            ("ensure_object", []) => itself(),
            (_, []) if schema_object::is_group(name) => itself(),
            ("as_object" | "as_object_mut", []) => Val::some(itself()),
            ("as_array" | "as_array_mut" | "as_bool", []) => Val::Option(None),
            ("is_null", []) => Val::Bool(false),
            ("is_object", []) => Val::Bool(true),
            ("len", []) => Val::count(map.borrow().len()),
            ("is_empty", []) => Val::Bool(map.borrow().is_empty()),
            ("keys", []) => Val::Iter(map.borrow().keys().map(Val::str).collect()),
            ("values" | "values_mut", []) => Val::Iter(map.borrow().values().cloned().collect()),
            ("insert", [key, value]) => Val::maybe(insert(&self.key(key)?, value)),
            ("remove" | "shift_remove" | "swap_remove", [key]) => {
                let key = self.key(key)?;
                Val::maybe(map.borrow_mut().remove(&key))
            }
            ("get" | "get_mut", [key]) => Val::maybe(map.borrow().get(&self.key(key)?).cloned()),
            ("contains_key", [key]) => Val::Bool(map.borrow().contains_key(&self.key(key)?)),
            ("entry", [key]) => Val::Entry(Rc::clone(map), self.key(key)?),
            ("pointer" | "pointer_mut", [pointer]) => {
                Val::maybe(follow(itself(), &pointer.string()?))
            }
            ("extend" | "append", [more]) => {
                for entry in self.collect(more.items()?, &Type::Json)?.items()? {
                    self.map_method(
                        map,
                        "insert",
                        &if let Val::Tuple(pair) = entry { pair } else { Vec::new() },
                    )?;
                }
                Val::Null
            }
            // serde's `SerializeStruct` and `SerializeMap`.
            ("serialize_field" | "serialize_entry", [key, value]) => {
                insert(&self.key(key)?, &self.serialize(value)?.into());
                Val::ok(Val::Null)
            }
            ("end", []) => Val::ok(itself()),
            // kube's `Rule`.
            ("message", [message]) => match message.clone().plain()? {
                message @ Val::Map(_) => {
                    self.map_method(map, "extend", &[message]).map(|_| itself())?
                }
                text => {
                    insert("message", &text);
                    itself()
                }
            },
            ("reason" | "field_path" | "optional_old_self", [value]) => {
                insert(&schema_object::camel_case(name), value);
                itself()
            }
            _ => return Ok(None),
        }))
    }

    fn entry_method(&self, map: Map, key: String, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        let present = map.borrow().get(&key).cloned();
        let value = match (name, args, present) {
            ("and_modify", [change], present) => {
                present.map(|value| self.apply(change, value)).transpose()?;
                return Ok(Some(Val::Entry(map, key)));
            }
            ("or_insert" | "or_insert_with", [_], Some(value)) => value,
            ("or_insert", [value], None) => value.clone(),
            ("or_insert_with", [make], None) => self.call(make.clone(), Vec::new())?,
            _ => return Ok(None),
        };
        map.borrow_mut().insert(key, value.clone());
        Ok(Some(value))
    }

    fn serializer_method(&self, name: &str, args: &[Val]) -> Eval<Option<Val>> {
        let written = match (name.strip_prefix("serialize_").unwrap_or(name), args) {
            ("struct" | "map", _) => Val::map([]),
            ("none" | "unit", []) => Val::Null,
            ("collect_str", [value]) => Val::Str(self.display(value)?),
            ("newtype_struct", [_, value]) | ("unit_variant", [_, _, value]) => {
                self.serialize(value)?.into()
            }
            ("seq" | "tuple" | "bytes", _) => return Ok(None),
            (_, [value]) if name.starts_with("serialize_") => self.serialize(value)?.into(),
            _ => return Ok(None),
        };
        Ok(Some(Val::ok(written)))
    }
}

/// Follows a JSON pointer.
fn follow(start: Val, pointer: &str) -> Option<Val> {
    pointer.split('/').skip(1).try_fold(start, |at, step| match at.plain().ok()? {
        Val::Map(map) => map.borrow().get(&step.replace("~1", "/").replace("~0", "~")).cloned(),
        Val::List(list) => list.borrow().get(step.parse::<usize>().ok()?).cloned(),
        _ => None,
    })
}
