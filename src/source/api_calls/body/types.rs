//! Turns a type as it is written into a [`Ty`], and finds the types of its parts.

use std::rc::Rc;

use super::containers::{self, Container};
use super::{Goal, Inference, Scope};
use crate::source::api_calls::crates::Meaning;
use crate::source::api_calls::ty::{Foreign, Head, Standing, Ty};
use crate::source::names::{DefId, Item, Namespace};
use crate::source::syntax::attrs::{entries_of, has_attr};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_item::{FieldList, TypeBody};
use crate::source::syntax::type_ref::{
    Argument, Bounded, FunctionRef, ParameterRef, PathRef, TypeRef,
};

/// An associated type that takes more impls than this to work out is unknown.
const BOUNDS_DEPTH: usize = 4;
const PRIMITIVES: [&str; 17] = [
    "str", "bool", "char", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64",
    "i128", "isize", "f32", "f64",
];

impl Inference<'_> {
    pub(super) fn ty(&mut self, written: &TypeRef, scope: &Scope) -> Ty {
        match written {
            TypeRef::Path(path) => {
                let args = self.type_arguments(path, scope);
                self.named_type(&path.names, path.is_absolute, args, scope)
            }
            TypeRef::Projection(projection) => {
                let base = self.ty(&projection.self_ty, scope);
                self.project(base, projection.path.last_name())
            }
            TypeRef::Shared(inner) | TypeRef::Mutable(inner) => self.ty(inner, scope),
            TypeRef::Slice(item) | TypeRef::Array(item, _) => Ty::many(self.ty(item, scope)),
            TypeRef::Tuple(parts) => Ty::new(Head::Tuple, self.types(parts, scope)),
            TypeRef::Function(function) => self.function_type(function, scope),
            TypeRef::Bounded(bounded) => self.bounded_type(bounded, scope),
            TypeRef::Never | TypeRef::Infer | TypeRef::Macro(_) | TypeRef::Other(_) => {
                self.table.fresh()
            }
        }
    }

    pub(super) fn types(&mut self, written: &[TypeRef], scope: &Scope) -> Vec<Ty> {
        written.iter().map(|ty| self.ty(ty, scope)).collect()
    }

    pub(super) fn type_arguments(&mut self, path: &PathRef, scope: &Scope) -> Vec<Ty> {
        let of = |argument: &Argument| match argument {
            Argument::Type(ty) => Some(self.ty(ty, scope)),
            Argument::Const(_) => Some(Ty::plain()),
            Argument::Binding(..) | Argument::Signature(_) => None,
        };
        path.arguments.iter().filter_map(of).collect()
    }

    pub(super) fn function_type(&mut self, function: &FunctionRef, scope: &Scope) -> Ty {
        Ty::function(self.types(&function.parameters, scope), self.ty(&function.result, scope))
    }

    fn bounded_type(&mut self, bounded: &Bounded, scope: &Scope) -> Ty {
        if let Some(parameter) = bounded.parameter.as_ref().and_then(|name| scope.parameter(name)) {
            return parameter.clone();
        }
        for bound in &bounded.bounds {
            if let Some(of_trait) = self.followed_trait(bound, scope) {
                return Ty::new(Head::Dyn(of_trait), self.type_arguments(bound, scope));
            }
        }
        let ty = self.table.fresh();
        self.add_bounds(&ty, &bounded.bounds, scope);
        // Such as `dyn ObjectStore`, unlike `impl Future<Output = Api<Pod>>`.
        if let Some(all) = &mut self.unrelated
            && bounded
                .bounds
                .iter()
                .all(|bound| bound.arguments.is_empty() && bound.last_name() != "Any")
        {
            all.push(ty.clone());
        }
        ty
    }

    pub(super) fn followed_trait(&self, path: &PathRef, scope: &Scope) -> Option<DefId> {
        let (crates, module) = (&self.walk.crates, scope.site.module);
        let is_of_prelude = ["Send", "Sync", "Fn", "FnMut", "FnOnce"].contains(&path.last_name());
        match is_of_prelude {
            false
                if let Meaning::Item(it) =
                    crates.resolve(&path.names, path.is_absolute, module, Namespace::Type) =>
            {
                Some(it.id)
            }
            _ => None,
        }
    }

    pub(super) fn named_type(
        &mut self,
        names: &[String],
        is_absolute: bool,
        args: Vec<Ty>,
        scope: &Scope,
    ) -> Ty {
        if let Some(parameter) =
            names.first().filter(|_| !is_absolute).and_then(|it| scope.parameter(it))
        {
            return names[1..]
                .iter()
                .fold(parameter.clone(), |base, name| self.project(base, name));
        }
        match (names, &args[..]) {
            ([name], []) if PRIMITIVES.contains(&name.as_str()) => return Ty::plain(),
            // Every alias of this name holds its first argument, and most modules have one.
            ([.., name], [value, ..]) if name == "Result" => return value.clone(),
            _ => {}
        }
        match self.walk.crates.resolve(names, is_absolute, scope.site.module, Namespace::Type) {
            Meaning::Item(item) => self.item_type(&item, args),
            Meaning::Foreign(foreign) => self.foreign_type(foreign, args),
            Meaning::Variant(_) | Meaning::Hidden | Meaning::Absent => self.table.fresh(),
        }
    }

    pub(super) fn item_type(&mut self, item: &Item, args: Vec<Ty>) -> Ty {
        let scope = self.scope_of_type(item, args);
        match item.raw.kind {
            ItemKind::Alias => {
                let target = self.descend(|this| Some(this.ty(&item.alias().ok()?.target, &scope)));
                target.unwrap_or_else(|| self.table.fresh())
            }
            ItemKind::Trait => Ty::new(Head::Dyn(item.id), []),
            _ => {
                let ty =
                    Ty::new(Head::Item(item.id), scope.parameters.into_iter().map(|(_, ty)| ty));
                self.named_types.push(ty.clone());
                ty
            }
        }
    }

    /// Arguments that are left out are unknown, unless some are given and the others have defaults.
    fn scope_of_type(&mut self, item: &Item, args: Vec<Ty>) -> Scope {
        let mut scope = Scope::at(item.site());
        let mut args = args.into_iter();
        for parameter in item.generics().iter().flat_map(|generics| &generics.parameters) {
            let ty = match (args.next(), parameter) {
                (Some(given), _) => Some(given),
                (None, ParameterRef::Type { default: Some(default), .. })
                    if item.raw.kind == ItemKind::Alias =>
                {
                    self.descend(|this| Some(this.ty(default, &scope)))
                }
                (None, _) => None,
            };
            scope
                .parameters
                .push((parameter.name().into(), ty.unwrap_or_else(|| self.table.fresh())));
        }
        scope
    }

    pub(super) fn foreign_type(&mut self, foreign: Rc<Foreign>, args: Vec<Ty>) -> Ty {
        let mut given = args.iter().cloned();
        let mut next = || given.next().unwrap_or_else(|| self.table.fresh());
        match containers::container(&foreign) {
            Some(Container::One) => next(),
            Some(Container::Many) => Ty::many(next()),
            Some(Container::Map) => Ty::new(Head::Map, [next(), next()]),
            Some(Container::Text) => Ty::plain(),
            None if foreign.standing == Standing::Kube && super::kube::has_kind(foreign.name()) => {
                Ty::new(Head::Foreign(foreign), [next()])
            }
            None => Ty::new(Head::Foreign(foreign), args),
        }
    }

    pub(super) fn project(&mut self, base: Ty, name: &str) -> Ty {
        let result = self.table.fresh();
        self.want(Goal::Project { base, name: name.into(), result: result.clone() });
        result
    }

    pub(super) fn associated_type(&mut self, base: &Ty, name: &str) -> Option<Ty> {
        let candidates = self.walk.candidates(name)?;
        let fitting = [base.head(), None].into_iter().find_map(|head| {
            let types =
                candidates.of(head).iter().filter(|it| it.member.raw.kind == ItemKind::Alias);
            let fitting = Vec::from_iter(types.filter(|it| self.is_for(&it.block, base)));
            (!fitting.is_empty()).then_some(fitting)
        });
        // Two traits may have a type of one name.
        let [only] = fitting?[..] else { return None };
        self.descend(|this| {
            let header = only.block.item.impl_header().ok()?;
            let (mut scope, _, self_ty) = this.self_of_impl(&only.block.item, header);
            this.table.unify(&self_ty, base);
            scope.parameters.push(("Self".into(), self_ty));
            let target = this.ty(&only.member.alias().ok()?.target, &scope);
            // Bounds often name this very type again, so they are asked only for what is missing.
            if this.table.shallow(&target).head().is_none() && this.depth < BOUNDS_DEPTH {
                this.add_written_bounds(&header.generics, &scope);
            }
            Some(target)
        })
    }

    pub(super) fn field_type(&mut self, base: &Ty, name: &str) -> Option<Ty> {
        match base.head()? {
            Head::Tuple => base.args().get(name.parse::<usize>().ok()?).cloned(),
            // kube's `ObjectList`.
            Head::Many if name == "items" => Some(base.clone()),
            Head::Plain => Some(Ty::plain()),
            Head::Foreign(it) if it.standing == Standing::Kubernetes => Some(Ty::plain()),
            Head::Item(id) if name == "metadata" && self.is_derived_kind(*id) => Some(Ty::plain()),
            Head::Item(id) if let Some(own) = self.declared_field(base, *id, None, name) => {
                Some(own)
            }
            _ => self.descend(|this| {
                let target = this.deref_target(base)?;
                Some(this.field(target, name))
            }),
        }
    }

    pub(super) fn field(&mut self, base: Ty, name: &str) -> Ty {
        let result = self.table.fresh();
        self.want(Goal::Field { base, name: name.into(), result: result.clone() });
        result
    }

    fn is_derived_kind(&self, id: DefId) -> bool {
        self.walk.names.item(id).derived_from.get().is_some()
    }

    /// `ty` is that of the struct or the enum `id`.
    pub(super) fn declared_field(
        &mut self,
        ty: &Ty,
        id: DefId,
        variant: Option<&str>,
        name: &str,
    ) -> Option<Ty> {
        let item = self.walk.names.item(id);
        let fields: &FieldList = match (&item.unexpanded_type().ok()?.body, variant) {
            (TypeBody::Struct(fields), _) => fields,
            (TypeBody::Enum(all), _) => {
                &all.iter().find(|it| Some(it.name.as_str()) == variant)?.fields
            }
        };
        let field = fields.all.iter().find(|field| {
            let is_named =
                field.name.as_ref().map_or(name.parse() == Ok(field.index), |it| it == name);
            is_named && self.walk.holds(&field.attrs, item.module)
        })?;
        let mut scope = self.scope_of_type(&item, ty.args().to_vec());
        scope.parameters.push(("Self".into(), ty.clone()));
        Some(self.ty(&field.ty, &scope))
    }

    /// What else has the fields and the methods of a type.
    pub(super) fn deref_target(&mut self, ty: &Ty) -> Option<Ty> {
        match ty.head()? {
            Head::Item(id) => {
                self.associated_type(ty, "Target").or_else(|| self.derived_deref(ty, *id))
            }
            // A closure on an `Option` of a list is taken to get an item, and this undoes that.
            Head::Many => ty.args().first().cloned(),
            // Such as a guard, or a web framework's state.
            Head::Foreign(it) if it.standing == Standing::Unrelated => ty.args().first().cloned(),
            _ => None,
        }
    }

    fn derived_deref(&mut self, ty: &Ty, id: DefId) -> Option<Ty> {
        let item = self.walk.names.item(id);
        entries_of(item.attrs(), "derive").find(|derive| derive.last_name() == "Deref")?;
        let fields = Vec::from_iter(item.unexpanded_type().ok()?.all_fields());
        let field =
            fields.iter().find(|field| has_attr(&field.attrs, "deref")).or(fields.first())?;
        self.declared_field(ty, id, None, &field.name.clone().unwrap_or(field.index.to_string()))
    }
}
