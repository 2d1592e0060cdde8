//! What the bounds of a generic type promise about its fields.

use super::generics::Predicate;
use super::ty::Parts;
use super::{AdtField, Head, Hook, Implementation, Program, TraitRef, Ty};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::DefId;
use crate::source::syntax::attrs::entries_of;
use crate::source::syntax::parser::Snippet;
use crate::source::syntax::type_ref::TypeRef;

impl Program {
    /// Whether a field's type is `Serialize` by what a generic type's bounds promise.
    /// schemars states a default only then, whatever the arguments turn out to be.
    pub fn is_promised_serializable(&self, owner: DefId, field: &TypeRef) -> Result<bool, Cause> {
        let item = self.names.item(owner);
        let mut written = self.type_item(&item)?.generics.clone();
        if written.type_names().next().is_none() {
            return Ok(true);
        }
        let parser = &self.names.parser;
        for bound in entries_of(&self.names.attrs_of(&item), "schemars").filter(|it| it.is("bound"))
        {
            let Some(clauses) = bound.string() else { continue };
            let clause = Snippet { text: format!("where {clauses}"), place: bound.value() };
            written.clauses.extend(parser.where_clauses(&parser.parse_snippet(&clause)?));
        }

        let mut generics = self.unbounded_generics(&item, &written);
        self.add_written_bounds(&mut generics, &written);
        let (mut promised, mut first_unknown) = (Vec::new(), None);
        for predicate in generics.predicates {
            match predicate {
                Predicate::Implements(bound) => promised.extend(self.with_supertraits(&[bound])),
                Predicate::Unknown(cause) => first_unknown = Some(cause),
                Predicate::Equal(..) => {}
            }
        }
        let is_promised =
            self.follows_from(&promised, &self.resolve_type(field, &generics.scope))?;
        first_unknown.filter(|_| !is_promised).map_or(Ok(is_promised), Err)
    }

    fn follows_from(&self, promised: &[TraitRef], ty: &Ty) -> Result<bool, Cause> {
        let goal = self.serialize_goal(ty);
        if !ty.has(Parts::PARAM) || promised.contains(&goal) {
            return Ok(true);
        }
        let needed: Vec<Ty> = match ty.head() {
            Head::Param(_) | Head::Projection(..) => return Ok(false),
            Head::Adt(def) if *def == self.std("PhantomData") => Vec::new(),
            Head::Adt(def) if self.names.built_in_of(*def).is_none() => {
                match self.implementation(&TraitRef {
                    args: vec![Ty::new(Head::Adt(*def), vec![Ty::unit(); ty.args().len()])],
                    ..goal.clone()
                }) {
                    Lookup::Absent => return Ok(false),
                    Lookup::Found(Implementation::Structural) if !self.states_bounds(*def) => {
                        // The derive asks it of each parameter that a written field names.
                        let adt = self.adt(*def)?;
                        let written: Vec<&AdtField> = adt
                            .variants
                            .iter()
                            .flat_map(|variant| &variant.fields)
                            .filter(|field| {
                                field.written_name.is_some() && !field.hooks.contains(&Hook::Writer)
                            })
                            .collect();
                        let is_named = |index: &usize| {
                            written.iter().any(|field| self.names_parameter(&field.ty, *index))
                        };
                        (0..ty.args().len())
                            .filter(is_named)
                            .map(|index| ty.args()[index].clone())
                            .collect()
                    }
                    _ if ty
                        .args()
                        .iter()
                        .all(|arg| self.follows_from(promised, arg).unwrap_or(false)) =>
                    {
                        Vec::new()
                    }
                    _ => {
                        return Err(Cause::new(format!(
                            "it is not known whether `{}` is `Serialize` under these bounds",
                            self.names.item(*def).name()
                        )));
                    }
                }
            }
            _ => ty.args().to_vec(),
        };
        needed.iter().try_fold(true, |holds, part| Ok(holds && self.follows_from(promised, part)?))
    }

    /// Whether `serde(bound)` replaces the bounds that its derive would ask for.
    fn states_bounds(&self, def: DefId) -> bool {
        entries_of(&self.names.attrs_of(&self.names.item(def)), "serde")
            .any(|entry| entry.is("bound"))
    }

    fn names_parameter(&self, ty: &Ty, index: usize) -> bool {
        *ty.head() == Head::Param(index)
            || (ty.adt() != Some(self.std("PhantomData"))
                && ty.args().iter().any(|arg| self.names_parameter(arg, index)))
    }
}
