//! What std's derives do, and what primitives, tuples and arrays have by nature.
//! Each part is handled by its own type's impl, which may be a written one.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Interpreter, Outcome, Slot, Value, number};
use crate::source::lookup::Cause;
use crate::source::types::{Head, Mutability, Ty};

/// As the stub's `Ordering` has its variants.
const ORDERINGS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Partial,
    Total,
}

pub(super) fn ordering_value(ordering: Ordering) -> Value {
    Value::record_of(ORDERINGS.iter().position(|known| *known == ordering).unwrap_or(0), [])
}

impl Interpreter<'_> {
    /// The type of each field of a record that has `count` of them.
    pub(super) fn part_types(&self, ty: &Ty, variant: usize, count: usize) -> Outcome<Vec<Ty>> {
        self.spend(count)?;
        Ok(match ty.head() {
            Head::Adt(def) => self.program.adt(*def)?.variants[variant]
                .fields
                .iter()
                .map(|field| self.program.settle(&field.ty.substitute(ty.args())))
                .collect(),
            Head::Array | Head::Slice => vec![ty.args()[0].clone(); count],
            _ => ty.args().to_vec(),
        })
    }

    pub(super) fn parts(&self, slot: &Slot, ty: &Ty) -> Outcome<Vec<(Slot, Ty)>> {
        let fields = slot.fields()?;
        let types = self.part_types(ty, slot.variant()?, fields.len())?;
        Ok(fields.into_iter().zip(types).collect())
    }

    pub(super) fn clone_of(&self, slot: &Slot, ty: &Ty) -> Outcome {
        match ty.head() {
            _ if matches!(*slot.get(), Value::Unknown(_)) => self.copy(slot),
            Head::Adt(_) => self.call_trait("Clone", "clone", &[ty], vec![slot.reference()]),
            _ => self.clone_parts(slot, ty),
        }
    }

    pub(super) fn clone_parts(&self, slot: &Slot, ty: &Ty) -> Outcome {
        self.nested(|| match ty.head() {
            // Only a stub derives `Clone` over `&mut`, which is its way to own something on the heap.
            Head::Ref(Mutability::Mutable) => {
                Ok(self.clone_of(&slot.referent()?, &ty.args()[0])?.behind_reference())
            }
            Head::Adt(_) | Head::Tuple | Head::Array | Head::Slice => {
                let parts =
                    self.parts(slot, ty)?.into_iter().map(|(part, ty)| self.clone_of(&part, &ty));
                Ok(Value::record_of(slot.variant()?, parts.collect::<Outcome<Vec<_>>>()?))
            }
            _ => self.copy(slot),
        })
    }

    pub(super) fn default_parts(&self, ty: &Ty) -> Outcome {
        let none = || Cause::new(format!("`{}` has no default", self.program.describe(ty)));
        let (variant, count) = match ty.head() {
            Head::Bool => return Ok(Value::Bool(false)),
            Head::Char => return Ok(Value::Char('\0')),
            Head::Int(_) => return Ok(Value::Int(0)),
            Head::Float { .. } => return Ok(Value::Float(0.0)),
            Head::Str => return Ok(Value::Str("".into())),
            Head::Ref(_) if matches!(ty.args()[0].head(), Head::Str | Head::Slice) => {
                return self.default_parts(&ty.args()[0]).map(Value::behind_reference);
            }
            Head::Ref(_) => return self.default_of(&ty.args()[0]).map(Value::behind_reference),
            Head::Tuple | Head::Slice => (0, 0),
            Head::Array => match ty.args()[1].head() {
                Head::Const(length) => (0, usize::try_from(*length).unwrap_or(usize::MAX)),
                _ => return Err(none()),
            },
            Head::Adt(def) => {
                let adt = self.program.adt(*def)?;
                (if adt.is_enum { adt.default_variant.ok_or_else(none)? } else { 0 }, 0)
            }
            _ => return Err(none()),
        };
        // A field that is not known may be one that nothing asks for.
        let field = |ty: &Ty| {
            self.nested(|| self.default_of(ty))
                .unwrap_or_else(|cause| Value::Unknown(Rc::new(cause)))
        };
        Ok(Value::record_of(variant, self.part_types(ty, variant, count)?.iter().map(field)))
    }

    fn is_equal(&self, a: &Slot, b: &Slot, ty: &Ty) -> Outcome<bool> {
        match ty.head() {
            Head::Adt(_) => self
                .call_trait("PartialEq", "eq", &[ty, ty], vec![a.reference(), b.reference()])?
                .bool(),
            _ => self.equal_parts(a, b, ty),
        }
    }

    pub(super) fn equal_parts(&self, a: &Slot, b: &Slot, ty: &Ty) -> Outcome<bool> {
        self.nested(|| match ty.head() {
            Head::Ref(_) => self.is_equal(&a.referent()?, &b.referent()?, &ty.args()[0]),
            Head::Adt(_) | Head::Tuple | Head::Array | Head::Slice => {
                let others = b.fields()?;
                if a.variant()? != b.variant()? || a.fields()?.len() != others.len() {
                    return Ok(false);
                }
                self.parts(a, ty)?.iter().zip(&others).try_fold(true, |is_equal, ((a, ty), b)| {
                    Ok(is_equal && self.is_equal(a, b, ty)?)
                })
            }
            _ => Ok(number::ordering(&a.get(), &b.get())? == Some(Ordering::Equal)),
        })
    }

    fn order_of(&self, a: &Slot, b: &Slot, ty: &Ty, order: Order) -> Outcome<Option<Ordering>> {
        let arguments = vec![a.reference(), b.reference()];
        let answer = match (ty.head(), order) {
            (Head::Adt(_), Order::Total) => {
                Some(Slot::new(self.call_trait("Ord", "cmp", &[ty], arguments)?))
            }
            (Head::Adt(_), Order::Partial) => self
                .call_trait("PartialOrd", "partial_cmp", &[ty, ty], arguments)?
                .record()?
                .1
                .first()
                .cloned(),
            _ => return self.order_parts(a, b, ty, order),
        };
        answer.map(|ordering| Ok(ORDERINGS[ordering.variant()?])).transpose()
    }

    pub(super) fn order_parts(
        &self,
        a: &Slot,
        b: &Slot,
        ty: &Ty,
        order: Order,
    ) -> Outcome<Option<Ordering>> {
        self.nested(|| match ty.head() {
            Head::Ref(_) => self.order_of(&a.referent()?, &b.referent()?, &ty.args()[0], order),
            Head::Adt(def) if a.variant()? != b.variant()? => {
                let discriminants = self.program.discriminants(*def)?;
                Ok(discriminants[a.variant()?].partial_cmp(&discriminants[b.variant()?]))
            }
            Head::Adt(_) | Head::Tuple | Head::Array | Head::Slice => {
                let (parts, others) = (self.parts(a, ty)?, b.fields()?);
                for ((a, ty), b) in parts.iter().zip(&others) {
                    match self.order_of(a, b, ty, order)? {
                        Some(Ordering::Equal) => {}
                        decided => return Ok(decided),
                    }
                }
                Ok(parts.len().partial_cmp(&others.len()))
            }
            _ => number::ordering(&a.get(), &b.get()),
        })
    }
}
