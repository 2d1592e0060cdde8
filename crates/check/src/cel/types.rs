//! CEL's types, and how a type parameter comes to stand for one.

use std::fmt;
use std::rc::Rc;

use super::decl::Decl;

#[derive(Clone, PartialEq)]
pub(super) enum Type<'a> {
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    /// The type of `int` and of `type(x)`.
    Meta,
    List(Rc<Self>),
    Map(Rc<Self>, Rc<Self>),
    Optional(Rc<Self>),
    /// A library's own type, such as `Quantity`.
    Opaque(&'static str),
    /// Each object in a schema is a type of its own, however like another.
    Object(Decl<'a>),
    Parameter(usize),
}

impl<'a> Type<'a> {
    pub fn parameters(&self) -> Vec<&Self> {
        match self {
            Self::List(inner) | Self::Optional(inner) => vec![inner],
            Self::Map(key, value) => vec![key, value],
            _ => Vec::new(),
        }
    }

    pub fn fits(&self, room: &mut usize) -> bool {
        room.checked_sub(1).map(|left| *room = left).is_some()
            && self.parameters().iter().all(|inner| inner.fits(room))
    }

    pub fn is_scalar(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.is_scalar(),
            _ => matches!(
                self,
                Self::Bool
                    | Self::Int
                    | Self::Uint
                    | Self::Double
                    | Self::Duration
                    | Self::Timestamp
            ),
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && (!self.parameters().is_empty() || self == other)
    }

    fn is_as_general(&self, other: &Self) -> bool {
        matches!(self, Self::Dyn | Self::Parameter(_))
            || (self.is_like(other)
                && self
                    .parameters()
                    .iter()
                    .zip(other.parameters())
                    .all(|(parameter, other)| parameter.is_as_general(other)))
    }

    pub fn most_general(&self, other: &Self) -> Self {
        if self.is_as_general(other) { self.clone() } else { other.clone() }
    }

    /// The type with each parameter replaced.
    pub fn map(&self, replace: &impl Fn(usize) -> Type<'a>) -> Self {
        match self {
            Self::Parameter(index) => replace(*index),
            Self::List(item) => Self::List(item.map(replace).into()),
            Self::Optional(inner) => Self::Optional(inner.map(replace).into()),
            Self::Map(key, value) => Self::Map(key.map(replace).into(), value.map(replace).into()),
            other => other.clone(),
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dyn | Self::Parameter(_) => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Duration => "duration",
            Self::Timestamp => "timestamp",
            Self::Meta => "type",
            Self::Opaque(name) => name,
            Self::List(item) => return write!(f, "list({item})"),
            Self::Map(key, value) => return write!(f, "map({key}, {value})"),
            Self::Optional(inner) => return write!(f, "optional({inner})"),
            Self::Object(decl) => return write!(f, "object({})", decl.at.field()),
        })
    }
}

/// What each parameter stands for so far.
#[derive(Clone, Default)]
pub(super) struct Bindings<'a>(Vec<Option<Type<'a>>>);

impl<'a> Bindings<'a> {
    /// Adds `count` parameters, and gives the first.
    pub fn fresh(&mut self, count: usize) -> usize {
        self.0.extend(std::iter::repeat_n(None, count));
        self.0.len() - count
    }

    /// With `is_final`, a parameter that stands for nothing becomes `dyn`.
    pub fn resolve(&self, ty: &Type<'a>, is_final: bool) -> Type<'a> {
        ty.map(&|index| match &self.0[index] {
            Some(bound) => self.resolve(bound, is_final),
            None if is_final => Type::Dyn,
            None => Type::Parameter(index),
        })
    }

    /// Whether each pair can be one type. Nothing is bound unless all can.
    pub fn unify<'t>(
        &mut self,
        pairs: impl IntoIterator<Item = (&'t Type<'a>, &'t Type<'a>)>,
    ) -> bool
    where
        'a: 't,
    {
        let mut trial = self.clone();
        let fits = pairs.into_iter().all(|(a, b)| trial.assign(a, b));
        if fits {
            *self = trial;
        }
        fits
    }

    fn assign(&mut self, a: &Type<'a>, b: &Type<'a>) -> bool {
        if let Type::Parameter(index) = b {
            let was_bound = self.0[*index].is_some();
            match self.bind(*index, a) {
                false if !was_bound => {}
                fits => return fits,
            }
        }
        match (a, b) {
            (Type::Parameter(index), _) => self.bind(*index, b),
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Null, other) | (other, Type::Null) => {
                matches!(
                    other,
                    Type::Null
                        | Type::Opaque(_)
                        | Type::Optional(_)
                        | Type::Object(_)
                        | Type::Duration
                        | Type::Timestamp
                )
            }
            _ => {
                a.is_like(b)
                    && a.parameters()
                        .into_iter()
                        .zip(b.parameters())
                        .all(|(a, b)| self.assign(a, b))
            }
        }
    }

    fn bind(&mut self, index: usize, ty: &Type<'a>) -> bool {
        let wanted = match self.0[index].clone() {
            _ if *ty == Type::Parameter(index) => return true,
            Some(bound) if bound == *ty => return true,
            Some(bound) if self.assign(ty, &bound) => ty.most_general(&bound),
            Some(_) => return false,
            None => ty.clone(),
        };
        if !self.mentions(&wanted, index) {
            self.0[index] = Some(wanted);
        }
        self.0[index].is_some()
    }

    fn mentions(&self, ty: &Type<'a>, index: usize) -> bool {
        match ty {
            Type::Parameter(parameter) => {
                *parameter == index
                    || self.0[*parameter].as_ref().is_some_and(|bound| self.mentions(bound, index))
            }
            _ => ty.parameters().into_iter().any(|inner| self.mentions(inner, index)),
        }
    }
}
