//! Values, laid out as Rust lays them out: a record holds its fields, and a reference shares a slot.
//!
//! A move and a copy are therefore the same thing, and neither follows a reference. What the
//! stubs keep on the heap, such as the items of a `Vec`, is behind one.

use std::cell::{Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::Outcome;
use crate::source::lookup::Cause;
use crate::source::types::body::{Body, Callee, Closure, LocalId, Spec};

#[derive(Clone)]
pub(in crate::source) struct Slot(Rc<RefCell<Value>>);

pub(in crate::source) enum Value {
    Bool(bool),
    Char(char),
    Int(i128),
    /// An `f32` is kept as the `f64` that equals it.
    Float(f64),
    Str(Arc<str>),
    /// A struct, a variant, a tuple, an array or a slice.
    Record {
        variant: usize,
        fields: Vec<Slot>,
    },
    Ref(Slot),
    Function(Rc<Callable>),
    /// What a `Formatter` carries.
    Spec(Rc<Spec>),
    /// A field whose value could not be computed. It stops only the code that looks at it.
    Unknown(Rc<Cause>),
}

pub(in crate::source) enum Callable {
    Named(Callee),
    Constructor { variant: usize },
    Closure { closure: Arc<Closure>, body: Arc<Body>, captured: Vec<(LocalId, Slot)> },
}

impl Slot {
    pub fn new(value: Value) -> Self {
        Self(Rc::new(RefCell::new(value)))
    }

    pub(super) fn get(&self) -> Ref<'_, Value> {
        self.0.borrow()
    }

    pub(super) fn set(&self, value: Value) {
        self.0.replace(value);
    }

    /// Adds the number of slots that it makes to `size`.
    pub(super) fn copy(&self, size: &mut usize) -> Value {
        self.get().copy(size)
    }

    pub fn reference(&self) -> Value {
        Value::Ref(self.clone())
    }

    pub(super) fn referent(&self) -> Outcome<Self> {
        self.get().referent()
    }

    pub fn field(&self, index: usize) -> Outcome<Self> {
        self.get().field(index)
    }

    pub(super) fn variant(&self) -> Outcome<usize> {
        Ok(self.get().record()?.0)
    }

    pub(super) fn fields(&self) -> Outcome<Vec<Self>> {
        Ok(self.get().record()?.1.to_vec())
    }

    pub(super) fn change_fields<T>(&self, change: impl FnOnce(&mut Vec<Self>) -> T) -> Outcome<T> {
        match &mut *self.0.borrow_mut() {
            Value::Record { fields, .. } => Ok(change(fields)),
            other => Err(other.unfit()),
        }
    }

    /// What a `String` or a `Vec` holds.
    pub(super) fn contents(&self) -> Outcome<Self> {
        self.field(0)?.referent()
    }
}

impl Value {
    pub fn unit() -> Self {
        Self::record_of(0, [])
    }

    pub(super) fn record_of(variant: usize, fields: impl IntoIterator<Item = Self>) -> Self {
        Self::Record { variant, fields: fields.into_iter().map(Slot::new).collect() }
    }

    pub(super) fn behind_reference(self) -> Self {
        Self::Ref(Slot::new(self))
    }

    pub(super) fn string(text: &str) -> Self {
        Self::record_of(0, [Self::Str(text.into()).behind_reference()])
    }

    pub(super) fn vec(items: impl IntoIterator<Item = Self>) -> Self {
        Self::record_of(0, [Self::record_of(0, items).behind_reference()])
    }

    pub fn option(value: Option<Self>) -> Self {
        Self::record_of(value.is_some().into(), value)
    }

    pub(super) fn copy(&self, size: &mut usize) -> Self {
        match self {
            Self::Record { variant, fields } => {
                *size += fields.len();
                Self::record_of(*variant, fields.iter().map(|field| field.copy(size)))
            }
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Char(character) => Self::Char(*character),
            Self::Int(number) => Self::Int(*number),
            Self::Float(number) => Self::Float(*number),
            Self::Str(text) => Self::Str(Arc::clone(text)),
            Self::Ref(slot) => Self::Ref(slot.clone()),
            Self::Function(function) => Self::Function(Rc::clone(function)),
            Self::Spec(spec) => Self::Spec(Rc::clone(spec)),
            Self::Unknown(cause) => Self::Unknown(Rc::clone(cause)),
        }
    }

    /// Why it is not the sort of value that its type promises.
    pub(super) fn unfit(&self) -> Cause {
        match self {
            Self::Unknown(cause) => Cause::clone(cause),
            _ => Cause::new("a value does not have the type that was inferred for it"),
        }
    }

    pub(super) fn bool(&self) -> Outcome<bool> {
        if let Self::Bool(flag) = self { Ok(*flag) } else { Err(self.unfit()) }
    }

    pub(super) fn int(&self) -> Outcome<i128> {
        if let Self::Int(number) = self { Ok(*number) } else { Err(self.unfit()) }
    }

    pub(super) fn index(&self) -> Outcome<usize> {
        self.int()?.try_into().map_err(|_| self.unfit())
    }

    pub(super) fn float(&self) -> Outcome<f64> {
        if let Self::Float(number) = self { Ok(*number) } else { Err(self.unfit()) }
    }

    pub(super) fn text(&self) -> Outcome<Arc<str>> {
        if let Self::Str(text) = self { Ok(Arc::clone(text)) } else { Err(self.unfit()) }
    }

    pub(super) fn referent(&self) -> Outcome<Slot> {
        if let Self::Ref(slot) = self { Ok(slot.clone()) } else { Err(self.unfit()) }
    }

    pub(super) fn record(&self) -> Outcome<(usize, &[Slot])> {
        if let Self::Record { variant, fields } = self {
            Ok((*variant, fields))
        } else {
            Err(self.unfit())
        }
    }

    pub(super) fn field(&self, index: usize) -> Outcome<Slot> {
        self.record()?.1.get(index).cloned().ok_or_else(|| self.unfit())
    }
}
