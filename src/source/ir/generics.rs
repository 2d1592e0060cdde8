//! Generic parameters and their bounds, and the scope that they give to code.

use std::rc::Rc;

use crdgen_base::diagnostic::Diagnostic;
use syn::{GenericArgument, GenericParam, PathArguments, TypeParamBound};

use super::{Head, Program, Ty};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{DefId, Item, Namespace, Res, Site};
use crate::source::syntax::args::{last_name, name_of};
use crate::source::syntax::skim::ItemKind;

/// Bounds that choose no impl and fix no type.
const IDLE_BOUNDS: &[&str] = &["Sized", "Send", "Sync"];

/// For each parameter of a type, an alias or a trait, what it is when it is left out.
pub(super) type ParameterDefaults = Rc<[Option<Ty>]>;

/// Where code stands, and what its generic parameters and its `Self` are.
#[derive(Clone)]
pub(in crate::source) struct Scope {
    pub site: Site,
    parameters: Vec<Parameter>,
    /// In `#[x_kube]`, `Rule` and its kin need no import.
    pub(super) sees_kube_rules: bool,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub name: String,
    pub ty: Ty,
    pub bounds: Vec<TraitRef>,
    /// The type of a const parameter's value.
    pub const_type: Option<Ty>,
}

/// A trait with its arguments, `Self` first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) struct TraitRef {
    pub def: DefId,
    pub args: Vec<Ty>,
}

#[derive(Clone)]
pub(super) enum Predicate {
    Implements(TraitRef),
    /// From `F: Fn(A) -> B`, or from `Item = T`.
    Equal(Ty, Ty),
    /// A bound that could not be read.
    Unknown(Cause),
}

/// Those of an item, after those of the impl or the trait that it is in.
#[derive(Clone)]
pub(super) struct Generics {
    /// Each parameter stands for its `Head::Param`.
    pub scope: Scope,
    pub count: usize,
    pub predicates: Vec<Predicate>,
}

impl Scope {
    pub fn at(site: Site) -> Self {
        Self { site, parameters: Vec::new(), sees_kube_rules: false }
    }

    pub fn with_kube_rules(&self) -> Self {
        Self { sees_kube_rules: true, ..self.clone() }
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().rfind(|parameter| parameter.name == name)
    }

    pub(super) fn add(&mut self, name: String, ty: Ty) {
        self.parameters.push(Parameter { name, ty, bounds: Vec::new(), const_type: None });
    }

    pub(super) fn add_bound(&mut self, bound: &TraitRef) {
        let bounded = self.parameters.iter_mut().filter(|parameter| parameter.ty == bound.args[0]);
        bounded
            .filter(|parameter| !parameter.bounds.contains(bound))
            .for_each(|parameter| parameter.bounds.push(bound.clone()));
    }

    /// In an impl of a trait, `Self::Name` may mean a type of that trait.
    pub(super) fn add_own_trait(&mut self, implemented: &TraitRef) {
        self.parameters
            .last_mut()
            .into_iter()
            .for_each(|this| this.bounds.push(implemented.clone()));
    }

    /// The bounds of the generic parameter that a type was written as.
    pub(super) fn bounds_of(&self, ty: &Ty) -> &[TraitRef] {
        let is_it = |parameter: &&Parameter| ty.is_parameter() && parameter.ty == *ty;
        self.parameters.iter().find(is_it).map_or(&[], |parameter| &parameter.bounds)
    }

    pub(super) fn substitute(&self, args: &[Ty]) -> Self {
        let substitute = |parameter: &Parameter| Parameter {
            ty: parameter.ty.substitute(args),
            bounds: parameter.bounds.iter().map(|bound| bound.substitute(args)).collect(),
            ..parameter.clone()
        };
        Self { parameters: self.parameters.iter().map(substitute).collect(), ..*self }
    }
}

impl TraitRef {
    pub(super) fn map(&self, change: impl FnMut(&Ty) -> Ty) -> Self {
        Self { def: self.def, args: self.args.iter().map(change).collect() }
    }

    pub(super) fn substitute(&self, args: &[Ty]) -> Self {
        self.map(|ty| ty.substitute(args))
    }

    pub(super) fn projection(&self, name: &str) -> Ty {
        Ty::new(Head::Projection(self.def, name.into()), self.args.clone())
    }
}

impl Predicate {
    pub fn substitute(&self, args: &[Ty]) -> Self {
        match self {
            Self::Implements(bound) => Self::Implements(bound.substitute(args)),
            Self::Equal(a, b) => Self::Equal(a.substitute(args), b.substitute(args)),
            Self::Unknown(_) => self.clone(),
        }
    }
}

impl Generics {
    pub fn none(site: Site) -> Self {
        Self { scope: Scope::at(site), count: 0, predicates: Vec::new() }
    }

    pub fn add(&mut self, name: String) -> Ty {
        let ty = Ty::leaf(Head::Param(self.count));
        self.count += 1;
        self.scope.add(name, ty.clone());
        ty
    }
}

impl Program {
    /// What stands between the angle brackets of a type, an alias or a trait, and its `where` clause.
    pub(super) fn written_generics(&self, item: &Item) -> Result<syn::Generics, Diagnostic> {
        if item.raw.kind == ItemKind::Trait {
            return Ok(self.trait_header(item)?.generics);
        }
        if !item.is_generic() {
            return Ok(syn::Generics::default());
        }
        Ok(match &*self.names.parse_item(item)? {
            syn::Item::Struct(parsed) => parsed.generics.clone(),
            syn::Item::Enum(parsed) => parsed.generics.clone(),
            syn::Item::Type(parsed) => parsed.generics.clone(),
            _ => syn::Generics::default(),
        })
    }

    fn trait_header(&self, item: &Item) -> Result<syn::ItemTrait, Diagnostic> {
        let end = item.raw.body.as_ref().map_or(item.raw.range.end, |body| body.start - 1);
        let header = crdgen_base::diagnostic::Span::new(&item.file, item.raw.name.start..end);
        let tokens = self.names.parser.tokens(&header)?;
        syn::parse2(quote::quote!(trait #tokens {}))
            .map_err(|error| crate::source::syntax::parser::not_rust(&error.to_string(), &header))
    }

    /// The parameters without their bounds, which may name the item again. A trait's first is `Self`.
    pub(super) fn unbounded_generics(&self, item: &Item, written: &syn::Generics) -> Generics {
        let mut generics = Generics::none(item.site());
        if item.raw.kind == ItemKind::Trait {
            generics.add("Self".into());
        }
        self.declare(&mut generics, written);
        generics
    }

    pub(super) fn parameter_defaults(&self, item: &Item) -> Result<ParameterDefaults, Diagnostic> {
        self.names.assumptions.cached(&self.parameter_defaults, item.id, || {
            let written = self.written_generics(item)?;
            let scope = self.unbounded_generics(item, &written).scope;
            let defaults = written.params.iter().filter_map(|parameter| match parameter {
                GenericParam::Type(parameter) => Some(
                    parameter
                        .default
                        .as_ref()
                        .and_then(|(_, ty)| self.names.descend(|| self.resolve_type(ty, &scope))),
                ),
                GenericParam::Const(parameter) => Some(
                    parameter.default.as_ref().map(|(_, value)| self.const_argument(value, &scope)),
                ),
                GenericParam::Lifetime(_) => None,
            });
            Ok((item.raw.kind == ItemKind::Trait)
                .then_some(None)
                .into_iter()
                .chain(defaults)
                .collect())
        })
    }

    /// Those of a type, an alias or a trait.
    pub(super) fn generics(&self, item: &Item) -> Result<Rc<Generics>, Cause> {
        self.names.assumptions.cached(&self.generics, item.id, || {
            let written = self.written_generics(item)?;
            let mut generics = self.unbounded_generics(item, &written);
            let parameters: Vec<Ty> =
                (0..generics.count).map(|index| Ty::leaf(Head::Param(index))).collect();
            if item.raw.kind == ItemKind::Trait {
                generics.scope.add_bound(&TraitRef { def: item.id, args: parameters.clone() });
                self.add_bounds(
                    &mut generics,
                    &parameters[0],
                    &self.trait_header(item)?.supertraits,
                );
            } else if item.raw.kind != ItemKind::Alias {
                generics.scope.add("Self".into(), Ty::new(Head::Adt(item.id), parameters));
            }
            // A type's bounds matter only to a path such as `T::Config`, and reading one may open a crate.
            let is_named_through = |parameter: &syn::TypeParam| {
                let name = parameter.ident.to_string();
                item.text()
                    .match_indices(&name)
                    .any(|(at, _)| item.text()[at + name.len()..].trim_start().starts_with("::"))
            };
            if item.raw.kind == ItemKind::Trait || written.type_params().any(is_named_through) {
                self.add_written_bounds(&mut generics, &written);
            }
            Ok(Rc::new(generics))
        })
    }

    /// The scope of the code in the definition of a type or an alias.
    pub fn scope_of(&self, def: DefId, args: &[Ty]) -> Scope {
        let item = self.names.item(def);
        self.generics(&item)
            .map_or_else(|_| Scope::at(item.site()), |generics| generics.scope.substitute(args))
    }

    pub(super) fn declare(&self, generics: &mut Generics, written: &syn::Generics) {
        for parameter in &written.params {
            match parameter {
                GenericParam::Type(parameter) => drop(generics.add(name_of(&parameter.ident))),
                GenericParam::Const(parameter) => {
                    let const_type = Some(self.resolve_type(&parameter.ty, &generics.scope));
                    generics.add(name_of(&parameter.ident));
                    generics
                        .scope
                        .parameters
                        .last_mut()
                        .into_iter()
                        .for_each(|added| added.const_type.clone_from(&const_type));
                }
                GenericParam::Lifetime(_) => {}
            }
        }
    }

    pub(super) fn add_written_bounds(&self, generics: &mut Generics, written: &syn::Generics) {
        for parameter in written.type_params() {
            if let Some(ty) = generics
                .scope
                .parameter(&name_of(&parameter.ident))
                .map(|declared| declared.ty.clone())
            {
                self.add_bounds(generics, &ty, &parameter.bounds);
            }
        }
        for clause in written.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(clause) = clause {
                let ty = self.resolve_type(&clause.bounded_ty, &generics.scope);
                self.add_bounds(generics, &ty, &clause.bounds);
            }
        }
    }

    pub(super) fn add_bounds<'a>(
        &self,
        generics: &mut Generics,
        ty: &Ty,
        bounds: impl IntoIterator<Item = &'a TypeParamBound>,
    ) {
        for bound in bounds {
            let TypeParamBound::Trait(bound) = bound else { continue };
            if let Some(function) = self.function_bound(&bound.path, &generics.scope) {
                generics.predicates.push(Predicate::Equal(ty.clone(), function));
                continue;
            }
            match self.trait_ref(&bound.path, ty.clone(), &generics.scope) {
                Ok(found) if IDLE_BOUNDS.iter().any(|name| self.std(name) == found.def) => {}
                Ok(found) => {
                    generics.scope.add_bound(&found);
                    let equalities = associated_types(&bound.path).map(|stated| {
                        Predicate::Equal(
                            self.project(std::slice::from_ref(&found), &name_of(&stated.ident)),
                            self.resolve_type(&stated.ty, &generics.scope),
                        )
                    });
                    let equalities: Vec<Predicate> = equalities.collect();
                    generics.predicates.push(Predicate::Implements(found));
                    generics.predicates.extend(equalities);
                }
                Err(cause) => generics.predicates.push(Predicate::Unknown(cause)),
            }
        }
    }

    /// The function that `Fn(A) -> B` and its kin describe.
    pub(super) fn function_bound(&self, path: &syn::Path, scope: &Scope) -> Option<Ty> {
        let PathArguments::Parenthesized(signature) = &path.segments.last()?.arguments else {
            return None;
        };
        let parameters =
            signature.inputs.iter().map(|input| self.resolve_type(&input.ty, scope)).collect();
        Some(Ty::function(parameters, self.resolve_result(&signature.output, scope)))
    }

    pub(super) fn resolve_trait(&self, path: &syn::Path, scope: &Scope) -> Result<DefId, Cause> {
        let written = self.names.resolve_path(path, scope.site.module, Namespace::Type);
        let found = written
            .and_then(|res| self.names.follow_reexports(res, Namespace::Type, |_| false))
            .and_then(|res| match res {
                Res::Item(id) if self.names.item(id).raw.kind == ItemKind::Trait => {
                    Lookup::Found(id)
                }
                _ => Lookup::Absent,
            });
        let absence = || format!("cannot find the trait `{}`", last_name(path));
        found
            .required(absence)
            .map_err(|cause| cause.or_at(self.names.parser.span_of(path).as_ref()))
    }

    pub(super) fn trait_ref(
        &self,
        path: &syn::Path,
        self_ty: Ty,
        scope: &Scope,
    ) -> Result<TraitRef, Cause> {
        let def = self.resolve_trait(path, scope)?;
        let written = path
            .segments
            .last()
            .map(|last| self.type_arguments(&last.arguments, scope))
            .unwrap_or_default();
        Ok(TraitRef {
            def,
            args: self.with_defaults(&self.names.item(def), [vec![self_ty], written].concat())?,
        })
    }

    /// Some bounds, and the traits that they require.
    pub(super) fn with_supertraits(&self, bounds: &[TraitRef]) -> Vec<TraitRef> {
        let (mut all, mut next) = (bounds.to_vec(), 0);
        while let Some(bound) = all.get(next).cloned() {
            let generics = self.generics(&self.names.item(bound.def));
            for required in generics
                .iter()
                .filter_map(|generics| generics.scope.parameter("Self"))
                .flat_map(|this| &this.bounds)
            {
                if all.iter().all(|known| known.def != required.def) {
                    all.push(required.substitute(&bound.args));
                }
            }
            next += 1;
        }
        all
    }

    /// The associated type that one of some bounds has under this name.
    pub(super) fn project(&self, bounds: &[TraitRef], name: &str) -> Ty {
        let has_it = |bound: &TraitRef| self.member(bound.def, name, Namespace::Type).is_some();
        let owner = bounds.iter().find(|bound| has_it(bound)).cloned().or_else(|| {
            self.names.descend(|| self.with_supertraits(bounds))?.into_iter().find(has_it)
        });
        owner.map_or_else(
            || {
                super::types::unknown_type(
                    name,
                    Cause::new("no trait in the bounds has such a type"),
                )
            },
            |owner| owner.projection(name),
        )
    }
}

/// Each `Item = T` in a bound.
pub(super) fn associated_types(path: &syn::Path) -> impl Iterator<Item = &syn::AssocType> {
    let angled = path.segments.last().and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    });
    angled.into_iter().flatten().filter_map(|argument| match argument {
        GenericArgument::AssocType(stated) => Some(stated),
        _ => None,
    })
}
