//! Matches values with patterns.

use super::{Exit, Frame, Interpreter, Outcome, Slot, Value, number};
use crate::source::types::body::{Operator, Pat};

impl Interpreter<'_> {
    pub(super) fn matches(
        &self,
        pattern: &Pat,
        slot: &Slot,
        frame: &mut Frame<'_>,
    ) -> Result<bool, Exit> {
        Ok(match pattern {
            Pat::Any => true,
            Pat::Bind { local, by_reference, inner } => {
                frame.locals[local.0] = Some(Slot::new(if *by_reference {
                    slot.reference()
                } else {
                    self.copy(slot)?
                }));
                self.matches(inner, slot, frame)?
            }
            Pat::Deref(inner) => self.matches(inner, &slot.referent()?, frame)?,
            Pat::Record { variant, fields } => {
                slot.variant()? == *variant
                    && self.all_match(
                        fields.iter().map(|(index, field)| (field, slot.field(*index))),
                        frame,
                    )?
            }
            Pat::Slice { before, rest, after } => {
                let items = slot.fields()?;
                self.spend(items.len())?;
                let Some(spare) = items
                    .len()
                    .checked_sub(before.len() + after.len())
                    .filter(|spare| *spare == 0 || rest.is_some())
                else {
                    return Ok(false);
                };
                let middle = Slot::new(Value::Record {
                    variant: 0,
                    fields: items[before.len()..][..spare].to_vec(),
                });
                let ends = before
                    .iter()
                    .zip(&items)
                    .chain(after.iter().zip(&items[before.len() + spare..]));
                self.all_match(
                    ends.chain(rest.as_deref().zip(Some(&middle)))
                        .map(|(part, item)| (part, Ok(item.clone()))),
                    frame,
                )?
            }
            Pat::Compare(operator, constant) => {
                let constant = self.place(constant, frame)?;
                match operator {
                    Operator::Eq => self.is_same(slot, &constant)?,
                    _ => number::compare(*operator, &slot.get(), &constant.get())?,
                }
            }
            Pat::All(parts) => {
                self.all_match(parts.iter().map(|part| (part, Ok(slot.clone()))), frame)?
            }
            Pat::Either(cases) => self.any_matches(cases, slot, frame, |_| Ok(true))?,
            Pat::Guard(inner, guard) => {
                // A guard is tried for each alternative that matches.
                let cases = if let Pat::Either(cases) = &**inner {
                    cases
                } else {
                    std::slice::from_ref(&**inner)
                };
                self.any_matches(cases, slot, frame, |frame| {
                    Ok(self.value(guard, frame)?.bool()?)
                })?
            }
        })
    }

    fn all_match<'p>(
        &self,
        parts: impl Iterator<Item = (&'p Pat, Outcome<Slot>)>,
        frame: &mut Frame<'_>,
    ) -> Result<bool, Exit> {
        for (pattern, slot) in parts {
            if !self.matches(pattern, &slot?, frame)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn any_matches(
        &self,
        cases: &[Pat],
        slot: &Slot,
        frame: &mut Frame<'_>,
        guard: impl Fn(&mut Frame<'_>) -> Result<bool, Exit>,
    ) -> Result<bool, Exit> {
        for case in cases {
            self.spend(1)?;
            if self.matches(case, slot, frame)? && guard(frame)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A constant in a pattern is compared by its structure.
    fn is_same(&self, a: &Slot, b: &Slot) -> Outcome<bool> {
        self.nested(|| match (&*a.get(), &*b.get()) {
            (Value::Ref(a), Value::Ref(b)) => self.is_same(a, b),
            (
                Value::Record { variant, fields },
                Value::Record { variant: other, fields: others },
            ) => {
                let start = variant == other && fields.len() == others.len();
                fields
                    .iter()
                    .zip(others)
                    .try_fold(start, |is_same, (a, b)| Ok(is_same && self.is_same(a, b)?))
            }
            (a, b) => number::compare(Operator::Eq, a, b),
        })
    }
}
