//! Patterns, with Rust's default binding modes.

use super::expr::{member_name, place_of, place_of_path};
use super::path::{Named, Shape};
use super::{Checked, Checker, Typed, constructs};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{Namespace, Res};
use crate::source::syntax::args::name_of;
use crate::source::syntax::skim::ItemKind;
use crate::source::types::body::{Operator, Pat};
use crate::source::types::{Head, Mutability, Ty};

/// How a name binds unless it says otherwise: by reference, once the pattern has looked through one.
type Mode = Option<Mutability>;

/// What the parts of one pattern share.
struct Bindings {
    /// The variables from this one on are the pattern's. Its alternatives bind the same ones.
    first: usize,
    has_ref_mut: bool,
}

fn is_rest(pattern: &syn::Pat) -> bool {
    match pattern {
        syn::Pat::Rest(_) => true,
        syn::Pat::Ident(binding) => {
            binding.subpat.as_ref().is_some_and(|(_, inner)| is_rest(inner))
        }
        _ => false,
    }
}

/// rustc tries a guard for each way in which a pattern matches, and the evaluator only for its outermost ones.
fn binds_in_alternatives(pattern: &Pat, is_in_one: bool) -> bool {
    let check = |part: &Pat| binds_in_alternatives(part, is_in_one);
    match pattern {
        Pat::Any | Pat::Compare(..) => false,
        Pat::Bind { inner, .. } => is_in_one || check(inner),
        Pat::Deref(inner) | Pat::Guard(inner, _) => check(inner),
        Pat::Either(cases) => cases.iter().any(|case| binds_in_alternatives(case, true)),
        Pat::All(parts) => parts.iter().any(check),
        Pat::Record { fields, .. } => fields.iter().any(|(_, field)| check(field)),
        Pat::Slice { before, rest, after } => {
            before.iter().chain(rest.as_deref()).chain(after).any(check)
        }
    }
}

impl Checker<'_> {
    pub(super) fn pattern(&mut self, pattern: &syn::Pat, ty: &Ty) -> Checked<Pat> {
        self.part(
            pattern,
            ty,
            None,
            &mut Bindings { first: self.variables.len(), has_ref_mut: false },
        )
    }

    /// As `pattern`, for a value that may be a place, which `ref mut` then borrows.
    pub(super) fn pattern_on(&mut self, pattern: &syn::Pat, value: &Typed) -> Checked<Pat> {
        let mut bindings = Bindings { first: self.variables.len(), has_ref_mut: false };
        let checked = self.part(pattern, &value.ty, None, &mut bindings)?;
        if bindings.has_ref_mut {
            self.make_mutable(&value.expr);
        }
        Ok(checked)
    }

    fn part(
        &mut self,
        pattern: &syn::Pat,
        ty: &Ty,
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Pat> {
        self.require(constructs::of_pattern(pattern))?;
        match pattern {
            syn::Pat::Wild(_) | syn::Pat::Rest(_) => Ok(Pat::Any),
            syn::Pat::Paren(inner) => self.part(&inner.pat, ty, mode, bindings),
            syn::Pat::Or(either) => either
                .cases
                .iter()
                .map(|case| self.part(case, ty, mode, bindings))
                .collect::<Checked<_>>()
                .map(Pat::Either),
            syn::Pat::Guard(guarded) => {
                let inner = self.part(&guarded.pat, ty, mode, bindings)?;
                let cases = if let Pat::Either(cases) = &inner {
                    &cases[..]
                } else {
                    std::slice::from_ref(&inner)
                };
                if cases.iter().any(|case| binds_in_alternatives(case, false)) {
                    self.require("a guard over nested alternatives that bind names")?;
                }
                Ok(Pat::Guard(Box::new(inner), self.coerced(&guarded.guard, &Ty::bool())))
            }
            syn::Pat::Type(typed) => {
                let stated = self.written_type(&typed.ty);
                self.equate(&stated, ty, typed.colon_token.span);
                self.part(&typed.pat, &stated, mode, bindings)
            }
            syn::Pat::Reference(reference) => {
                let (referent, mutability) = (
                    self.table.fresh(),
                    if reference.mutability.is_some() {
                        Mutability::Mutable
                    } else {
                        Mutability::Shared
                    },
                );
                self.equate(ty, &referent.reference(mutability), reference.and_token.span);
                Ok(Pat::Deref(Box::new(self.part(&reference.pat, &referent, None, bindings)?)))
            }
            syn::Pat::Ident(binding) if !self.names_constant(binding)? => {
                self.binding(binding, ty, mode, bindings)
            }
            _ => self.through_references(pattern, ty, mode, bindings),
        }
    }

    /// Whether a bare name is a constant or a variant, and so no new variable.
    fn names_constant(&self, binding: &syn::PatIdent) -> Checked<bool> {
        let (names, name) = (&self.program.names, name_of(&binding.ident));
        // A search of every glob for each variable would open crates, and by custom constants have capitals.
        if !name.starts_with(char::is_uppercase)
            && !names.may_name_constant(&name, self.scope.site.module)
        {
            return Ok(false);
        }
        match self.global(&binding.ident.clone().into(), Namespace::Value) {
            Lookup::Found(found) => {
                Ok(!matches!(found, Res::Item(id) if names.item(id).raw.kind == ItemKind::Fn))
            }
            Lookup::Absent => Ok(false),
            Lookup::Unknown(cause) => Err(cause),
        }
    }

    fn binding(
        &mut self,
        binding: &syn::PatIdent,
        ty: &Ty,
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Pat> {
        let by_reference = match (binding.by_ref.is_some(), binding.mutability.is_some()) {
            (true, true) => Some(Mutability::Mutable),
            (true, false) => Some(Mutability::Shared),
            (false, true) => None,
            (false, false) => mode,
        };
        bindings.has_ref_mut |= binding.by_ref.is_some() && binding.mutability.is_some();
        let (name, bound) = (
            name_of(&binding.ident),
            by_reference.map_or_else(|| ty.clone(), |mutability| ty.reference(mutability)),
        );
        let earlier = self.variables[bindings.first..]
            .iter()
            .find(|variable| variable.name == name)
            .map(|variable| variable.local);
        let local = earlier.unwrap_or_else(|| self.declare(name, binding.ident.span(), bound));
        let inner = binding
            .subpat
            .as_ref()
            .map_or(Ok(Pat::Any), |(_, inner)| self.part(inner, ty, mode, bindings))?;
        Ok(Pat::Bind { local, by_reference: by_reference.is_some(), inner: Box::new(inner) })
    }

    fn through_references(
        &mut self,
        pattern: &syn::Pat,
        ty: &Ty,
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Pat> {
        let ty = self.known(ty);
        let Head::Ref(mutability) = ty.head() else {
            return self.structure(pattern, &ty, mode, bindings);
        };
        let mode = if mode == Some(Mutability::Shared) { mode } else { Some(*mutability) };
        Ok(Pat::Deref(Box::new(self.through_references(pattern, &ty.args()[0], mode, bindings)?)))
    }

    fn structure(
        &mut self,
        pattern: &syn::Pat,
        ty: &Ty,
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Pat> {
        if let Head::Unknown(unknown) = ty.head() {
            return Err(Cause::from(&*unknown.0));
        }
        match pattern {
            syn::Pat::Lit(literal) => {
                let value = self.literal(&literal.lit, false)?;
                self.comparison(Operator::Eq, value, ty, literal.lit.span())
            }
            syn::Pat::Range(range) => {
                let upper = if matches!(range.limits, syn::RangeLimits::Closed(_)) {
                    Operator::Le
                } else {
                    Operator::Lt
                };
                let ends = [(Operator::Ge, &range.start), (upper, &range.end)]
                    .into_iter()
                    .filter_map(|(operator, end)| Some((operator, end.as_deref()?)));
                let compare = |(operator, end): (Operator, &syn::Expr)| {
                    let value = self.expr(end, None);
                    self.comparison(operator, value, ty, place_of(end))
                };
                ends.map(compare).collect::<Checked<_>>().map(Pat::All)
            }
            syn::Pat::Ident(constant) => {
                self.path_pattern(None, &constant.ident.clone().into(), ty)
            }
            syn::Pat::Path(path) => self.path_pattern(path.qself.as_ref(), &path.path, ty),
            syn::Pat::Tuple(tuple) => {
                if !tuple.elems.iter().any(is_rest) {
                    let shape = Ty::new(Head::Tuple, self.table.fresh_args(tuple.elems.len()));
                    self.equate(ty, &shape, tuple.paren_token.span.join());
                }
                let types = self.needed(ty)?.args().to_vec();
                let fields =
                    self.positional(&Vec::from_iter(&tuple.elems), &types, mode, bindings)?;
                Ok(Pat::Record { variant: 0, fields })
            }
            syn::Pat::TupleStruct(tuple) => {
                let Named::Constructor(shape) = self.named(tuple.qself.as_ref(), &tuple.path)?
                else {
                    return Err(Cause::new("this is not a struct or a variant"));
                };
                self.equate(ty, &shape.ty, place_of_path(&tuple.path));
                let types = self.field_types(&shape);
                let fields =
                    self.positional(&Vec::from_iter(&tuple.elems), &types, mode, bindings)?;
                Ok(Pat::Record { variant: shape.variant, fields })
            }
            syn::Pat::Struct(record) => {
                let shape = self.record_shape(record.qself.as_ref(), &record.path)?;
                self.equate(ty, &shape.ty, place_of_path(&record.path));
                self.named_fields(record, &shape, mode, bindings)
            }
            syn::Pat::Slice(slice) => self.slice(&Vec::from_iter(&slice.elems), ty, mode, bindings),
            _ => Err(Cause::new("this sort of pattern is not supported")),
        }
    }

    /// The references around the matched value are gone, so the constant's go too.
    fn comparison(
        &mut self,
        operator: Operator,
        mut value: Typed,
        ty: &Ty,
        place: proc_macro2::Span,
    ) -> Checked<Pat> {
        if matches!(self.known(&value.ty).head(), Head::Ref(_)) {
            self.needed(ty)?;
            value = Typed {
                ty: self.known(&value.ty).args()[0].clone(),
                expr: value.expr.dereferenced(),
            };
        }
        self.equate(ty, &value.ty, place);
        Ok(Pat::Compare(operator, value.expr))
    }

    fn path_pattern(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        ty: &Ty,
    ) -> Checked<Pat> {
        match self.named(qself, path)? {
            Named::Constructor(shape) => {
                self.equate(ty, &shape.ty, place_of_path(path));
                Ok(Pat::tuple(shape.variant, Vec::new()))
            }
            constant => {
                let value = self.as_value(constant, path)?;
                self.comparison(Operator::Eq, value, ty, place_of_path(path))
            }
        }
    }

    fn positional(
        &mut self,
        parts: &[&syn::Pat],
        types: &[Ty],
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Vec<(usize, Pat)>> {
        let rest = parts.iter().position(|part| is_rest(part));
        if parts.len() - usize::from(rest.is_some()) > types.len() {
            return Err(Cause::new("the pattern has too many fields"));
        }
        let check = |(position, part): (usize, &&syn::Pat)| {
            let index = if rest.is_some_and(|rest| position > rest) {
                types.len() + position - parts.len()
            } else {
                position
            };
            Ok((index, self.part(part, &types[index], mode, bindings)?))
        };
        parts
            .iter()
            .enumerate()
            .filter(|(position, _)| Some(*position) != rest)
            .map(check)
            .collect()
    }

    fn named_fields(
        &mut self,
        record: &syn::PatStruct,
        shape: &Shape,
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Pat> {
        let mut fields = Vec::new();
        for field in
            record.fields.iter().filter(|field| self.is_enabled(&field.attrs)).collect::<Vec<_>>()
        {
            let (index, ty) = self.field_of(shape, &member_name(&field.member))?;
            fields.push((index, self.part(&field.pat, &ty, mode, bindings)?));
        }
        Ok(Pat::Record { variant: shape.variant, fields })
    }

    fn slice(
        &mut self,
        parts: &[&syn::Pat],
        ty: &Ty,
        mode: Mode,
        bindings: &mut Bindings,
    ) -> Checked<Pat> {
        let ty = self.needed(ty)?;
        let (Head::Array | Head::Slice, [item, ..]) = (ty.head(), ty.args()) else {
            return Err(Cause::new("this is not an array or a slice"));
        };
        let rest_at = parts.iter().position(|part| is_rest(part));
        let (before, after) =
            rest_at.map_or((parts, &[][..]), |at| (&parts[..at], &parts[at + 1..]));
        let rest_type =
            match ty.args().get(1).map(|length| self.table.shallow(length).head().clone()) {
                Some(Head::Const(length)) => Ty::new(
                    Head::Array,
                    vec![item.clone(), Ty::leaf(Head::Const(length + 1 - parts.len() as i128))],
                ),
                _ => Ty::new(Head::Slice, vec![item.clone()]),
            };
        let rest = rest_at
            .map(|at| self.part(parts[at], &rest_type, mode, bindings))
            .transpose()?
            .map(Box::new);
        let mut each = |parts: &[&syn::Pat]| {
            parts
                .iter()
                .map(|part| self.part(part, item, mode, bindings))
                .collect::<Checked<Vec<_>>>()
        };
        Ok(Pat::Slice { before: each(before)?, rest, after: each(after)? })
    }
}
