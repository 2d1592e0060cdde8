//! Generic parameters and their bounds, and the scope that they give to code.

use std::rc::Rc;

use crdgen_base::diagnostic::Diagnostic;

use super::{Head, Program, Ty};
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{DefId, Item, Namespace, Res, Site};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_ref::{Argument, GenericsRef, ParameterRef, PathRef};

/// Bounds that choose no impl and fix no type.
const IDLE_BOUNDS: &[&str] = &["Sized", "Send", "Sync"];

/// For each parameter of a type, an alias or a trait, what it is when it is left out.
pub(in crate::source) type ParameterDefaults = Rc<[Option<Ty>]>;

/// Where code stands, and what its generic parameters and its `Self` are.
#[derive(Clone)]
pub(in crate::source) struct Scope {
    pub site: Site,
    parameters: Vec<Parameter>,
    /// In `#[x_kube]`, `Rule` and its kin need no import.
    pub sees_kube_rules: bool,
}

#[derive(Clone)]
pub(in crate::source) struct Parameter {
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
pub(in crate::source) enum Predicate {
    Implements(TraitRef),
    /// From `F: Fn(A) -> B`, or from `Item = T`.
    Equal(Ty, Ty),
    /// A bound that could not be read.
    Unknown(Cause),
}

/// Those of an item, after those of the impl or the trait that it is in.
#[derive(Clone)]
pub(in crate::source) struct Generics {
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

    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().rfind(|parameter| parameter.name == name)
    }

    pub fn add(&mut self, name: String, ty: Ty) {
        self.parameters.push(Parameter { name, ty, bounds: Vec::new(), const_type: None });
    }

    pub fn add_bound(&mut self, bound: &TraitRef) {
        let bounded = self.parameters.iter_mut().filter(|parameter| parameter.ty == bound.args[0]);
        bounded
            .filter(|parameter| !parameter.bounds.contains(bound))
            .for_each(|parameter| parameter.bounds.push(bound.clone()));
    }

    /// In an impl of a trait, `Self::Name` may mean a type of that trait.
    pub fn add_own_trait(&mut self, implemented: &TraitRef) {
        self.parameters
            .last_mut()
            .into_iter()
            .for_each(|this| this.bounds.push(implemented.clone()));
    }

    /// The bounds of the generic parameter that a type was written as.
    pub fn bounds_of(&self, ty: &Ty) -> &[TraitRef] {
        let is_it = |parameter: &&Parameter| ty.is_parameter() && parameter.ty == *ty;
        self.parameters.iter().find(is_it).map_or(&[], |parameter| &parameter.bounds)
    }

    /// Those of all its generic parameters.
    pub fn bounds(&self) -> impl Iterator<Item = &TraitRef> {
        self.parameters.iter().flat_map(|parameter| &parameter.bounds)
    }

    pub fn substitute(&self, args: &[Ty]) -> Self {
        let substitute = |parameter: &Parameter| Parameter {
            ty: parameter.ty.substitute(args),
            bounds: parameter.bounds.iter().map(|bound| bound.substitute(args)).collect(),
            ..parameter.clone()
        };
        Self { parameters: self.parameters.iter().map(substitute).collect(), ..*self }
    }
}

impl TraitRef {
    pub fn map(&self, change: impl FnMut(&Ty) -> Ty) -> Self {
        Self { def: self.def, args: self.args.iter().map(change).collect() }
    }

    pub fn substitute(&self, args: &[Ty]) -> Self {
        self.map(|ty| ty.substitute(args))
    }

    pub fn projection(&self, name: &str) -> Ty {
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
    /// The parameters without their bounds, which may name the item again. A trait's first is `Self`.
    pub fn unbounded_generics(&self, item: &Item, written: &GenericsRef) -> Generics {
        let mut generics = Generics::none(item.site());
        if item.raw.kind == ItemKind::Trait {
            generics.add("Self".into());
        }
        self.declare(&mut generics, written);
        generics
    }

    pub fn parameter_defaults(&self, item: &Item) -> Result<ParameterDefaults, Diagnostic> {
        self.names.assumptions.cached(&self.parameter_defaults, item.id, || {
            let written = item.generics()?;
            let scope = self.unbounded_generics(item, written).scope;
            let defaults = written.parameters.iter().map(|parameter| match parameter {
                ParameterRef::Type { default, .. } => {
                    self.names.descend(|| Some(self.resolve_type(default.as_ref()?, &scope)))?
                }
                ParameterRef::Const { default, .. } => {
                    Some(self.const_argument(default.as_ref()?, &scope))
                }
            });
            // A trait's `Self` has no default.
            let of_self = (item.raw.kind == ItemKind::Trait).then_some(None);
            Ok(of_self.into_iter().chain(defaults).collect())
        })
    }

    /// Those of a type, an alias or a trait.
    pub fn generics(&self, item: &Item) -> Result<Rc<Generics>, Cause> {
        self.names.assumptions.cached(&self.generics, item.id, || {
            let written = item.generics()?;
            let mut generics = self.unbounded_generics(item, written);
            let parameters: Vec<Ty> =
                (0..generics.count).map(|index| Ty::leaf(Head::Param(index))).collect();
            if item.raw.kind == ItemKind::Trait {
                generics.scope.add_bound(&TraitRef { def: item.id, args: parameters.clone() });
                self.add_bounds(&mut generics, &parameters[0], &item.trait_header()?.supertraits);
            } else if item.raw.kind != ItemKind::Alias {
                generics.scope.add("Self".into(), Ty::new(Head::Adt(item.id), parameters));
            }
            // A type's bounds matter only to a path such as `T::Config`, and reading one may open a crate.
            let is_named_through = |name: &str| {
                item.text()
                    .match_indices(name)
                    .any(|(at, _)| item.text()[at + name.len()..].trim_start().starts_with("::"))
            };
            if item.raw.kind == ItemKind::Trait || written.type_names().any(is_named_through) {
                self.add_written_bounds(&mut generics, written);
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

    pub fn declare(&self, generics: &mut Generics, written: &GenericsRef) {
        for parameter in &written.parameters {
            match parameter {
                ParameterRef::Type { name, .. } => drop(generics.add(name.clone())),
                ParameterRef::Const { name, ty, .. } => {
                    let const_type = self.resolve_type(ty, &generics.scope);
                    generics.add(name.clone());
                    if let Some(added) = generics.scope.parameters.last_mut() {
                        added.const_type = Some(const_type);
                    }
                }
            }
        }
    }

    pub fn add_written_bounds(&self, generics: &mut Generics, written: &GenericsRef) {
        for parameter in &written.parameters {
            if let ParameterRef::Type { name, bounds, .. } = parameter
                && let Some(declared) = generics.scope.parameter(name)
            {
                let ty = declared.ty.clone();
                self.add_bounds(generics, &ty, bounds);
            }
        }
        for clause in &written.clauses {
            let ty = self.resolve_type(&clause.ty, &generics.scope);
            self.add_bounds(generics, &ty, &clause.bounds);
        }
    }

    pub fn add_bounds(&self, generics: &mut Generics, ty: &Ty, bounds: &[PathRef]) {
        for bound in bounds {
            if let Some(function) = self.function_bound(bound, &generics.scope) {
                generics.predicates.push(Predicate::Equal(ty.clone(), function));
                continue;
            }
            match self.trait_ref(bound, ty.clone(), &generics.scope) {
                Ok(found) if IDLE_BOUNDS.iter().any(|name| self.std(name) == found.def) => {}
                Ok(found) => {
                    generics.scope.add_bound(&found);
                    generics.predicates.push(Predicate::Implements(found.clone()));
                    for (name, stated) in bound.bindings() {
                        let associated = self.project(std::slice::from_ref(&found), name);
                        let stated = self.resolve_type(stated, &generics.scope);
                        generics.predicates.push(Predicate::Equal(associated, stated));
                    }
                }
                Err(cause) => generics.predicates.push(Predicate::Unknown(cause)),
            }
        }
    }

    /// The function that `Fn(A) -> B` and its kin describe.
    pub fn function_bound(&self, path: &PathRef, scope: &Scope) -> Option<Ty> {
        let [Argument::Signature(signature)] = &path.arguments[..] else { return None };
        Some(self.resolve_function(signature, scope))
    }

    pub fn resolve_trait(&self, path: &PathRef, scope: &Scope) -> Result<DefId, Cause> {
        let written = self.names.resolve_path(path, scope.site.module, Namespace::Type);
        let found = written
            .and_then(|res| self.names.follow_reexports(res, Namespace::Type, |_| false))
            .and_then(|res| match res {
                Res::Item(id) if self.names.item(id).raw.kind == ItemKind::Trait => {
                    Lookup::Found(id)
                }
                _ => Lookup::Absent,
            });
        let absence = || format!("cannot find the trait `{}`", path.last_name());
        found.required(absence).map_err(|cause| cause.or_at(path.span.as_ref()))
    }

    pub fn trait_ref(&self, path: &PathRef, self_ty: Ty, scope: &Scope) -> Result<TraitRef, Cause> {
        let def = self.resolve_trait(path, scope)?;
        let written = self.type_arguments(&path.arguments, scope);
        Ok(TraitRef {
            def,
            args: self.with_defaults(&self.names.item(def), [vec![self_ty], written].concat())?,
        })
    }

    /// Some bounds, and the traits that they require.
    pub fn with_supertraits(&self, bounds: &[TraitRef]) -> Vec<TraitRef> {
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
    pub fn project(&self, bounds: &[TraitRef], name: &str) -> Ty {
        let has_it = |bound: &TraitRef| self.member(bound.def, name, Namespace::Type).is_some();
        let owner = bounds.iter().find(|bound| has_it(bound)).cloned().or_else(|| {
            self.names.descend(|| self.with_supertraits(bounds))?.into_iter().find(has_it)
        });
        owner.map_or_else(
            || {
                super::resolve::unknown_type(
                    name,
                    Cause::new("no trait in the bounds has such a type"),
                )
            },
            |owner| owner.projection(name),
        )
    }
}
