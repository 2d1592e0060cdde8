//! The evaluator's values.
//!
//! Lists, maps and records are shared, not copied: in a program that compiles, a
//! moved value is never seen again, so sharing gives `&mut` its meaning for free.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::{Eval, Exit, Frame, Scope, Stuck, stuck};
use crate::model::{Named, Type};

pub(super) type List = Rc<RefCell<Vec<Val>>>;
pub(super) type Map = Rc<RefCell<BTreeMap<String, Val>>>;

/// JSON values and schemas are made of the same maps, lists and scalars as all else.
#[derive(Clone)]
pub(super) enum Val {
    /// `()`, and JSON's null.
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Str(String),
    Option(Option<Box<Val>>),
    Result(Result<Box<Val>, Box<Val>>),
    Tuple(Vec<Val>),
    List(List),
    /// A list that is written sorted and without repeats.
    Set(List),
    Map(Map),
    Iter(Vec<Val>),
    Entry(Map, String),
    Record(Rc<Record>),
    Function(Rc<Function>),
    /// schemars' `SchemaGenerator`.
    Generator,
    /// Any `serde::Serializer`.
    Serializer,
    /// These four wait for the type that inference would give them.
    Default,
    Into(Box<Val>),
    Collected(Vec<Val>),
    Parsed(String),
    /// A field that could not be computed. Its siblings are still of use.
    Stuck(Rc<Stuck>),
}

/// A value of a struct or enum that source defines.
pub(super) struct Record {
    pub ty: Named,
    /// The index of its variant; 0 for a struct.
    pub shape: usize,
    /// In the order of the declaration.
    pub fields: RefCell<Vec<Val>>,
}

pub(super) enum Function {
    Written {
        signature: syn::Signature,
        body: syn::Block,
        scope: Scope,
    },
    Closure(syn::ExprClosure, Frame),
    Constructor(Named, usize),
    /// `owner::name` of std or of a known crate, with the owner's type if it has one.
    Library {
        owner: String,
        name: String,
        ty: Option<Type>,
        generics: Vec<Type>,
    },
}

impl Val {
    pub fn some(value: Self) -> Self {
        Self::Option(Some(Box::new(value)))
    }

    pub fn maybe(value: Option<Self>) -> Self {
        Self::Option(value.map(Box::new))
    }

    pub fn ok(value: Self) -> Self {
        Self::Result(Ok(Box::new(value)))
    }

    pub fn str(text: impl Into<String>) -> Self {
        Self::Str(text.into())
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i128)
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::List(Rc::new(RefCell::new(items)))
    }

    pub fn set(items: Vec<Self>) -> Self {
        Self::Set(Rc::new(RefCell::new(items)))
    }

    pub fn map(entries: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::Map(Rc::new(RefCell::new(entries.into_iter().collect())))
    }

    pub fn function(function: Function) -> Self {
        Self::Function(Rc::new(function))
    }

    /// The value, with a conversion taken as changing nothing where that is certain.
    pub fn plain(self) -> Eval {
        match self {
            Self::Into(inner) if !matches!(*inner, Self::Record(_)) => inner.plain(),
            Self::Stuck(stuck) => Err(Exit::Stuck((*stuck).clone())),
            Self::Default | Self::Into(_) | Self::Collected(_) | Self::Parsed(_) => {
                stuck("only type inference tells what this value is; name its type")
            }
            other => Ok(other),
        }
    }

    pub fn int(&self) -> Eval<i128> {
        match self.clone().plain()? {
            Self::Int(number) => Ok(number),
            _ => stuck("expected an integer"),
        }
    }

    pub fn index(&self) -> Eval<usize> {
        self.int()?.try_into().or_else(|_| stuck("expected a length"))
    }

    pub fn bool(&self) -> Eval<bool> {
        match self.clone().plain()? {
            Self::Bool(flag) => Ok(flag),
            _ => stuck("expected a boolean"),
        }
    }

    pub fn string(&self) -> Eval<String> {
        match self.clone().plain()? {
            Self::Str(text) => Ok(text),
            _ => stuck("expected a string"),
        }
    }

    /// What iterating over the value gives.
    pub fn items(&self) -> Eval<Vec<Self>> {
        Ok(match self {
            Self::Iter(items) | Self::Collected(items) => items.clone(),
            Self::List(items) => items.borrow().clone(),
            Self::Option(item) => item.iter().map(|item| (**item).clone()).collect(),
            Self::Map(map) => map
                .borrow()
                .iter()
                .map(|(k, v)| Self::Tuple(vec![Self::str(k), v.clone()]))
                .collect(),
            Self::Into(inner) => inner.items()?,
            _ => return stuck("cannot iterate over this"),
        })
    }

    /// Whether a change through one handle shows through the others.
    pub fn is_shared(&self) -> bool {
        match self {
            Self::List(_)
            | Self::Set(_)
            | Self::Map(_)
            | Self::Record(_)
            | Self::Generator
            | Self::Serializer => true,
            Self::Function(_) => true,
            Self::Into(inner) => inner.is_shared(),
            _ => false,
        }
    }
}

impl From<Value> for Val {
    fn from(value: Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(flag) => Self::Bool(flag),
            Value::Number(n) => {
                n.as_i128().map_or_else(|| Self::Float(n.as_f64().unwrap_or_default()), Self::Int)
            }
            Value::String(text) => Self::Str(text),
            Value::Array(items) => Self::list(items.into_iter().map(Self::from).collect()),
            Value::Object(entries) => {
                Self::map(entries.into_iter().map(|(key, value)| (key, value.into())))
            }
        }
    }
}
