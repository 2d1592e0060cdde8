//! The functions and constants of std, serde, schemars and kube that schemas and defaults use.

use serde_json::json;

use super::convert::duration;
use super::value::{Function, Val};
use super::{Eval, Machine, stuck};
use crate::model::{Kubernetes, Library, Type};

/// The constant or the function at `owner::name`.
pub(super) fn item(owner: &str, name: &str, ty: Option<Type>, generics: Vec<Type>) -> Eval {
    let lower = name.to_lowercase();
    Ok(match (owner, name, ty.as_ref().map(Type::peeled)) {
        (_, "None", _) => Val::Option(None),
        ("Value", "Null", _) | (_, "PhantomData", _) => Val::Null,
        (_, "MIN", Some(Type::Integer(integer))) if integer.non_zero && !integer.signed => {
            Val::Int(1)
        }
        (_, "MIN", Some(Type::Integer(integer))) => Val::Int(integer.bounds().0),
        (_, "MAX", Some(Type::Integer(integer))) => Val::Int(integer.bounds().1),
        ("Duration", "ZERO", _) => duration(0),
        ("Ipv4Addr", "UNSPECIFIED", _) => Val::str("0.0.0.0"),
        ("Ipv4Addr", "LOCALHOST", _) => Val::str("127.0.0.1"),
        ("InstanceType", ..) => Val::Str(lower),
        ("Reason", ..) if name.starts_with("FieldValue") => Val::str(name),
        ("ListMerge", "Atomic" | "Set", _) => json!({ "x-kubernetes-list-type": lower }).into(),
        ("MapMerge", ..) => json!({ "x-kubernetes-map-type": lower }).into(),
        // kube writes a keyword for it that no CRD has.
        ("StructMerge", ..) => Val::map([]),
        _ if !name.contains(char::is_lowercase) && !matches!(name, "V4" | "V6" | "JSON") => {
            return stuck(format!("the constant `{owner}::{name}` is not built in"));
        }
        _ => Val::function(Function::Library {
            owner: owner.to_owned(),
            name: name.to_owned(),
            ty,
            generics,
        }),
    })
}

impl Machine<'_> {
    pub(super) fn schema_of(&self, ty: Option<&Type>) -> Eval {
        match (self.schemas, ty) {
            (Some(schemas), Some(ty)) => self.spend(100).map(|()| schemas.schema_of(ty).into()),
            (None, _) => stuck("a schema is asked for outside schema code"),
            (_, None) => stuck("only type inference tells whose schema is meant"),
        }
    }

    pub(super) fn library_call(
        &self,
        owner: &str,
        name: &str,
        ty: Option<&Type>,
        generics: &[Type],
        args: Vec<Val>,
    ) -> Eval {
        let typed = |value: Val| match ty {
            Some(ty) => self.coerce(value, ty),
            None => Ok(value),
        };
        let with = |key: &str, value: &Val| Ok(Val::map([(key.to_owned(), value.clone())]));
        match (owner, name, args.as_slice(), ty.map(Type::peeled)) {
            (_, "Some", [value], _) => Ok(Val::some(value.clone())),
            (_, "Ok", [value], _) => Ok(Val::ok(value.clone())),
            (_, "Err", [value], _) => Ok(Val::Result(Err(Box::new(value.clone())))),
            (_, "drop", [_], _) => Ok(Val::Null),
            (_, "json_schema", [_], _) => self.schema_of(ty),

            // Wrappers that leave no trace in JSON.
            ("Box" | "Rc" | "Arc" | "Mutex" | "RwLock" | "RefCell" | "Cell", "new", [value], _)
            | ("Cow", "Borrowed" | "Owned", [value], _)
            | ("Value" | "Schema", "String" | "Bool" | "Number" | "Array" | "Object", [value], _)
            | ("SingleOrVec", "Single" | "Vec", [value], _)
            | ("IntOrString", "Int" | "String", [value], _)
            | ("IpAddr", "V4" | "V6", [value], _)
            | ("Path", "new", [value], _)
            | (_, "Quantity" | "RawExtension" | "JSON", [value], None) => match value.clone() {
                Val::Collected(items) if name == "Array" || name == "Vec" => Ok(Val::list(items)),
                Val::Collected(items) if name == "Object" => self.collect(items, &Type::Json),
                value => Ok(value),
            },
            ("Regex", "new", [pattern], _) => Ok(Val::ok(pattern.clone())),
            ("Lazy" | "LazyLock" | "LazyCell", "new", [make], _) => {
                self.call(make.clone(), Vec::new())
            }

            ("Rule", "new", [rule], _) => with("rule", rule),
            ("Rule" | "Message", "from", [value], _) => Ok(value.clone()),
            ("Message", "Message", [text], _) => with("message", text),
            ("Message", "Expression", [text], _) => with("messageExpression", text),
            ("ListMerge", "Map", [keys], _) => {
                let keys = self.serialize(&Val::list(keys.items()?))?;
                Ok(json!({ "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys })
                    .into())
            }

            ("serde_json", "to_value", [value], _) => Ok(Val::ok(self.serialize(value)?.into())),
            // These stand as a conversion, which is right for a `Value` or a schema and stops at a record.
            ("serde_json", "from_value", [value], _) => self.as_json_type(value.clone(), generics),
            ("serde_json", "from_str", [text], _) => {
                let value = serde_json::from_str::<serde_json::Value>(&text.string()?)
                    .or_else(|_| stuck("this is not JSON"))?;
                self.as_json_type(value.into(), generics)
            }

            (_, "default", [], _) if super::schema_object::is_part(owner) => Ok(Val::map([])),
            (_, "default", [], _) => typed(Val::Default),
            (_, "from", [value], _) => typed(Val::Into(Box::new(value.clone()))),
            (_, "try_from", [value], Some(Type::Json | Type::Integer(_))) => {
                Ok(Val::ok(value.clone()))
            }
            (_, "from_iter", [items], _) => typed(Val::Collected(items.items()?)),
            (_, "from_str", [text], _) => typed(Val::Parsed(text.string()?)).map(Val::ok),
            (_, "new" | "with_capacity", _, Some(ty @ (Type::List { .. } | Type::Map { .. }))) => {
                self.default_of(ty)
            }
            ("String" | "PathBuf", "new" | "with_capacity", _, _) => Ok(Val::str("")),
            (_, "new", [number], Some(Type::Integer(_))) => {
                Ok(Val::maybe((number.int()? != 0).then(|| number.clone())))
            }
            (_, "new_unchecked", [number], Some(Type::Integer(_))) => Ok(number.clone()),
            ("Ipv4Addr", "new", [a, b, c, d], _) => {
                Ok(Val::Str(format!("{}.{}.{}.{}", a.int()?, b.int()?, c.int()?, d.int()?)))
            }
            (_, _, _, Some(Type::Library(Library::Duration, _)))
                if name == "new" || name.starts_with("from_") =>
            {
                self.new_duration(name, &args)
            }
            (_, _, [value], Some(Type::Kubernetes(Kubernetes::IntOrString, _)))
                if matches!(name, "Int" | "String") =>
            {
                Ok(value.clone())
            }

            // `Option::is_none(&x)` is `x.is_none()`.
            (_, _, [receiver, rest @ ..], _)
                if owner.starts_with(char::is_uppercase) || ty.is_some() =>
            {
                self.method(receiver.clone(), name, generics, rest.to_vec())
            }
            _ if owner == "env" => stuck("it reads the environment"),
            _ => stuck(format!("`{owner}::{name}` is not built in")),
        }
    }

    fn as_json_type(&self, value: Val, generics: &[Type]) -> Eval {
        match generics.first().map(Type::peeled) {
            Some(Type::Named(_)) => stuck("reading JSON into a struct is not supported"),
            _ => Ok(Val::ok(Val::Into(Box::new(value)))),
        }
    }

    fn new_duration(&self, name: &str, args: &[Val]) -> Eval {
        const SECOND: i128 = 1_000_000_000;
        let units: &[i128] = match name {
            "new" => &[SECOND, 1],
            "from_hours" => &[3600 * SECOND],
            "from_mins" => &[60 * SECOND],
            "from_secs" => &[SECOND],
            "from_millis" => &[1_000_000],
            "from_micros" => &[1000],
            "from_nanos" => &[1],
            _ => return stuck(format!("`Duration::{name}` is not built in")),
        };
        let add = |sum: i128, (count, unit): (&Val, &i128)| {
            Ok(sum.saturating_add(count.int()?.saturating_mul(*unit)))
        };
        args.iter().zip(units).try_fold(0, add).map(duration)
    }
}
