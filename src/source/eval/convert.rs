//! Gives a value the type that it is known to have: `Default`, `into`, `collect` and `parse`.

use std::net::{IpAddr, SocketAddr};

use super::value::{Function, Val};
use super::{Eval, Machine, Scope, stuck};
use crate::model::{Kubernetes, Library, Named, Type};
use crate::source::syntax::args::last_name;

/// Whether knowing the type could change the value.
fn depends_on_type(value: &Val, depth: usize) -> bool {
    let any = |items: &[Val]| items.iter().any(|item| depends_on_type(item, depth + 1));
    match value {
        _ if depth > 16 => false,
        Val::Default
        | Val::Into(_)
        | Val::Collected(_)
        | Val::Parsed(_)
        | Val::Float(_)
        | Val::Iter(_) => true,
        Val::Option(Some(inner)) | Val::Result(Ok(inner)) => depends_on_type(inner, depth + 1),
        Val::Tuple(items) => any(items),
        Val::List(items) | Val::Set(items) => any(&items.borrow()),
        Val::Map(map) => map.borrow().values().any(|value| depends_on_type(value, depth + 1)),
        Val::Record(record) => any(&record.fields.borrow()),
        _ => false,
    }
}

pub(super) fn duration(nanos: i128) -> Val {
    Val::map([
        ("secs".into(), Val::Int(nanos / 1_000_000_000)),
        ("nanos".into(), Val::Int(nanos % 1_000_000_000)),
    ])
}

impl Machine<'_> {
    /// As [`Self::coerce`], but the type is resolved only if it matters.
    pub(super) fn coerce_to_written(&self, value: Val, ty: &syn::Type, scope: &Scope) -> Eval {
        if !depends_on_type(&value, 0) {
            return Ok(value);
        }
        match ty {
            syn::Type::Path(path)
                if last_name(&path.path) == "SchemaObject" && matches!(value, Val::Default) =>
            {
                Ok(Val::map([]))
            }
            syn::Type::Path(path)
                if last_name(&path.path) == "Schema" && matches!(value, Val::Default) =>
            {
                Ok(Val::map([]))
            }
            _ => self.coerce(value, &self.sources.resolve_type(ty, scope)),
        }
    }

    pub(super) fn coerce(&self, value: Val, ty: &Type) -> Eval {
        let all = |items: Vec<Val>, ty: &Type| {
            items.into_iter().map(|item| self.coerce(item, ty)).collect::<Eval<Vec<_>>>()
        };
        self.deeper(|| {
            Ok(match (value, ty.peeled()) {
                (value, Type::Unknown(_)) => value,
                (Val::Default, ty) => self.default_of(ty)?,
                (Val::Into(inner), ty) => self.convert(*inner, ty)?,
                (Val::Parsed(text), ty) => self.parse(&text, ty)?,
                (Val::Collected(items), ty) => self.collect(items, ty)?,
                (Val::Iter(_), Type::Library(Library::Range, _)) => {
                    return stuck("a range is not supported as a value");
                }
                (Val::Float(number), Type::Float { bits: 32 }) => {
                    Val::Float(f64::from(number as f32))
                }
                (Val::Option(Some(inner)), Type::Option(ty)) => Val::some(self.coerce(*inner, ty)?),
                (Val::Result(Ok(inner)), Type::Library(Library::Result, args)) => {
                    Val::ok(self.coerce(*inner, &args[0])?)
                }
                (Val::Tuple(items), Type::Tuple(types)) => Val::Tuple(
                    items
                        .into_iter()
                        .zip(types.iter())
                        .map(|(item, ty)| self.coerce(item, ty))
                        .collect::<Eval<_>>()?,
                ),
                (whole, Type::List { item, .. }) => {
                    if let Val::List(items) | Val::Set(items) = &whole {
                        let old = items.borrow().clone();
                        items.replace(all(old, item)?);
                    }
                    whole
                }
                (Val::Map(map), Type::Map { value: ty, .. }) => {
                    let (keys, values): (Vec<_>, Vec<_>) = map.borrow().clone().into_iter().unzip();
                    map.replace(keys.into_iter().zip(all(values, ty)?).collect());
                    Val::Map(map)
                }
                // A generic record may have been built before its arguments were known.
                (Val::Record(record), Type::Named(named))
                    if named.def == record.ty.def && !named.args.is_empty() =>
                {
                    let fields = record.fields.borrow().clone();
                    self.construct(named, record.shape, fields)?
                }
                (value, _) => value,
            })
        })
    }

    pub(super) fn default_of(&self, ty: &Type) -> Eval {
        Ok(match ty.peeled() {
            Type::Unit
            | Type::Json
            | Type::Kubernetes(Kubernetes::RawExtension | Kubernetes::Json, _) => Val::Null,
            Type::Bool => Val::Bool(false),
            Type::Integer(_) | Type::Kubernetes(Kubernetes::IntOrString, _) => Val::Int(0),
            Type::Float { .. } => Val::Float(0.0),
            Type::Char => Val::str("\0"),
            Type::Text(None)
            | Type::Kubernetes(Kubernetes::Quantity | Kubernetes::ByteString, _) => Val::str(""),
            Type::Text(Some("uuid")) => Val::str("00000000-0000-0000-0000-000000000000"),
            Type::Text(Some("date-time")) => Val::str("1970-01-01T00:00:00Z"),
            Type::Option(_) => Val::Option(None),
            Type::List { is_set: true, .. } => Val::set(Vec::new()),
            Type::List { item, length, .. } => Val::list(
                (0..length.unwrap_or(0))
                    .map(|_| self.coerce(Val::Default, item))
                    .collect::<Eval<_>>()?,
            ),
            Type::Map { .. } | Type::Kubernetes(Kubernetes::ObjectMeta, _) => Val::map([]),
            Type::Tuple(types) => Val::Tuple(
                types.iter().map(|ty| self.coerce(Val::Default, ty)).collect::<Eval<_>>()?,
            ),
            Type::Library(Library::Duration, _) => duration(0),
            Type::Named(named) => {
                let decl = self.decl(named)?;
                if !decl.derives("Default") {
                    return self.call_impl(ty, "Default", "default", Vec::new());
                }
                let is_marked = |variant: &&syn::Variant| {
                    variant.attrs.iter().any(|attr| attr.path().is_ident("default"))
                };
                let shape = decl.variants().iter().position(is_marked).unwrap_or(0);
                if decl.serde.shapes.is_empty() {
                    return stuck("an enum with no variants has no default");
                }
                self.construct(named, shape, vec![Val::Default; decl.fields(shape).len()])?
            }
            _ => return stuck("the default of this type is not known"),
        })
    }

    /// `From` and `Into`.
    fn convert(&self, value: Val, ty: &Type) -> Eval {
        match (value, ty) {
            (Val::Into(inner), _) => self.convert(inner.plain()?, ty),
            (Val::Record(record), Type::Named(named)) if record.ty.def == named.def => {
                Ok(Val::Record(record))
            }
            (value, Type::Named(named)) => self.convert_by_impl(value, named),
            (value @ Val::Option(_), Type::Option(_)) => self.coerce(value, ty),
            (value, Type::Option(inner)) => self.coerce(value, inner).map(Val::some),
            (Val::Record(_), _) => stuck("cannot find this conversion"),
            (Val::Int(number), Type::Float { .. }) => self.coerce(Val::Float(number as f64), ty),
            (Val::Bool(flag), Type::Integer(_)) => Ok(Val::Int(flag.into())),
            (Val::List(items), Type::Map { .. } | Type::List { .. }) => {
                self.collect(items.borrow().clone(), ty)
            }
            (Val::List(_) | Val::Tuple(_), Type::Text(_))
            | (Val::Int(_), Type::Text(_) | Type::Char)
            | (Val::Str(_), Type::List { .. }) => stuck("this conversion is not supported"),
            (value, _) => self.coerce(value, ty),
        }
    }

    fn convert_by_impl(&self, value: Val, ty: &Named) -> Eval {
        let sources = self.sources;
        let found = sources.find_impl(ty, Some("From"), |found| {
            let from =
                sources.last_arguments(&found.header.trait_.as_ref()?.0, &found.scope).pop()?;
            let fits = match (&value, from.peeled()) {
                (Val::Record(record), Type::Named(named)) => record.ty.def == named.def,
                (Val::Str(_), Type::Text(None))
                | (Val::Int(_), Type::Integer(_))
                | (Val::Bool(_), Type::Bool) => true,
                (Val::Float(_), Type::Float { .. }) | (Val::List(_), Type::List { .. }) => true,
                _ => false,
            };
            let syn::Item::Impl(block) = &*sources.parse_item(&found.item).ok().filter(|_| fits)?
            else {
                return None;
            };
            let Some(syn::ImplItem::Fn(from)) = block.items.first() else { return None };
            Some(Function::Written {
                signature: from.sig.clone(),
                body: from.block.clone(),
                scope: found.scope,
            })
        });
        found.map_or_else(
            || stuck("cannot find the `impl From` for this conversion"),
            |from| self.call(Val::function(from), vec![value]),
        )
    }

    pub(super) fn collect(&self, items: Vec<Val>, ty: &Type) -> Eval {
        let collected = match ty.peeled() {
            Type::List { is_set: true, .. } => Val::set(items),
            Type::List { .. } => Val::list(items),
            Type::Text(None) => {
                self.text(items.iter().map(Val::string).collect::<Eval<String>>()?)?
            }
            Type::Json if !items.iter().any(|item| matches!(item, Val::Tuple(_))) => {
                Val::list(items)
            }
            Type::Map { .. } | Type::Json => {
                let entry = |item| match item {
                    Val::Tuple(pair) if pair.len() == 2 => {
                        Ok((self.key(&pair[0])?, pair[1].clone()))
                    }
                    _ => stuck("expected a key and a value"),
                };
                Val::map(items.into_iter().map(entry).collect::<Eval<Vec<_>>>()?)
            }
            Type::Unknown(_) => return Ok(Val::Collected(items)),
            _ => return stuck("cannot collect into this type"),
        };
        self.coerce(collected, ty)
    }

    fn parse(&self, text: &str, ty: &Type) -> Eval {
        let parsed = match ty {
            Type::Integer(_) => text.parse().ok().map(Val::Int),
            Type::Float { .. } => {
                return self
                    .coerce(text.parse().map(Val::Float).or_else(|_| stuck("not a number"))?, ty);
            }
            Type::Bool => text.parse().ok().map(Val::Bool),
            Type::Text(None) => Some(
                text.parse::<SocketAddr>()
                    .map_or_else(|_| Val::str(text), |address| Val::str(address.to_string())),
            ),
            Type::Text(Some("ip" | "ipv4" | "ipv6")) => {
                text.parse::<IpAddr>().ok().map(|address| Val::str(address.to_string()))
            }
            Type::Named(_) => {
                match self.call_impl(ty, "FromStr", "from_str", vec![Val::str(text)])? {
                    Val::Result(Ok(value)) => Some(*value),
                    _ => None,
                }
            }
            _ => None,
        };
        parsed.map_or_else(|| stuck(format!("cannot parse `{text}` as this type")), Ok)
    }
}
