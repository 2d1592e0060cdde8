//! What a path in an expression stands for: a variable, a constant, a function or a constructor.

use std::rc::Rc;

use super::value::{Function, Val};
use super::{Eval, Exit, Frame, Machine, Scope, library, stuck};
use crate::model::{DefId, Kubernetes, Linked, Named, Type};
use crate::source::known;
use crate::source::resolve::{Extern, Namespace, Res, segments};
use crate::source::syntax::args::{as_expr, name_of};

/// The types that kube's derive imports for `#[x_kube]`.
const KUBE_RULE_TYPES: &[&str] =
    &["Rule", "Message", "Reason", "ListMerge", "MapMerge", "StructMerge"];

fn is_built_in(path: &Extern) -> bool {
    let names_rule =
        path.segments.iter().any(|segment| KUBE_RULE_TYPES.contains(&segment.as_str()));
    known::is_known(path) || (path.krate.starts_with("kube") && names_rule)
}

impl Machine<'_> {
    pub(super) fn path(&self, written: &syn::ExprPath, frame: &Frame) -> Eval {
        let (sources, scope, path) = (self.sources, &frame.scope, &written.path);
        let names = segments(path);
        let Some((name, owners)) = names.split_last() else { return stuck("an empty path") };
        let generics = || sources.last_arguments(path, scope);
        let built_in = |owner: &str, ty| library::item(owner, name, ty, generics());
        if let Some(qself) = &written.qself {
            let ty = sources.resolve_type(&qself.ty, scope);
            return self
                .associated(&ty, name, generics())?
                .map_or_else(|| built_in("", Some(ty)), Ok);
        }
        let Some(owner) = owners.last() else {
            let variable = frame.variables.iter().rfind(|(own, _)| own == name);
            return match (variable, scope.parameter(name)) {
                (Some((_, value)), _) => Ok(value.clone()),
                (None, Some(Type::Const(number))) => Ok(Val::Int(number)),
                (None, Some(Type::Named(this))) => self.constructor(this, 0),
                _ if known::is_in_prelude(name)
                    && sources.resolve_path(path, scope.module, Namespace::Value).is_err() =>
                {
                    built_in("", None)
                }
                _ => self.free_item(path, scope),
            };
        };
        if scope.sees_kube_rules && KUBE_RULE_TYPES.contains(&owner.as_str()) {
            return built_in(owner, None);
        }
        let mut owner_path = path.clone();
        owner_path.segments = path.segments.iter().take(owners.len()).cloned().collect();
        let is_parameter = scope.parameter(&names[0]).is_some();
        let resolved = sources.resolve_path(&owner_path, scope.module, Namespace::Type);
        let settled = resolved.and_then(|res| sources.settle(res, Namespace::Type, is_built_in));
        let owner = match &settled {
            Ok(Res::Module(_)) if !is_parameter => return self.free_item(path, scope),
            Ok(Res::Extern(found)) => found.last(),
            _ => owner,
        };
        let ty = sources.resolve_type_path(None, &owner_path, scope);
        match (self.associated(&ty, name, generics())?, &settled) {
            (Some(found), _) => Ok(found),
            (None, Err(Some(cause))) if matches!(ty, Type::Unknown(_)) && !is_parameter => {
                stuck(cause)
            }
            (None, _) => built_in(owner, Some(ty).filter(|ty| !matches!(ty, Type::Unknown(_)))),
        }
    }

    /// A function, constant or constructor that a module holds.
    fn free_item(&self, path: &syn::Path, scope: &Scope) -> Eval {
        let sources = self.sources;
        let generics = sources.last_arguments(path, scope);
        let resolved = sources.resolve_path(path, scope.module, Namespace::Value);
        match resolved.and_then(|res| sources.settle(res, Namespace::Value, is_built_in)) {
            Ok(Res::Item(id)) => self.item(id, generics),
            Ok(Res::Variant(def, name)) => {
                let ty = Type::Named(Named { def, args: Rc::new([]) });
                self.associated(&ty, &name, generics)?.map_or_else(|| stuck("its `cfg` is off"), Ok)
            }
            Ok(Res::Extern(found)) => {
                let owner = found.segments.iter().rev().nth(1).unwrap_or(&found.krate);
                library::item(owner, found.last(), None, generics)
            }
            Ok(Res::Module(_)) | Err(None) => {
                stuck(format!("cannot find `{}`", segments(path).join("::")))
            }
            Err(Some(cause)) => stuck(cause),
        }
    }

    fn item(&self, id: DefId, generics: Vec<Type>) -> Eval {
        let item = self.sources.item(id);
        let scope = Scope::of(item.module);
        match &*self.sources.parse_item(&item).or_else(|fault| stuck(fault.message()))? {
            syn::Item::Fn(function) => {
                Ok(self.written(&function.sig, &function.block, &generics, scope))
            }
            syn::Item::Const(constant) => self.constant(&constant.expr, &constant.ty, scope),
            syn::Item::Static(constant) => self.constant(&constant.expr, &constant.ty, scope),
            _ => self.constructor(Named { def: id, args: generics.into() }, 0),
        }
    }

    pub(super) fn written(
        &self,
        signature: &syn::Signature,
        body: &syn::Block,
        generics: &[Type],
        scope: Scope,
    ) -> Val {
        let scope = self.sources.bind(Some(&signature.generics), generics, scope);
        Val::function(Function::Written { signature: signature.clone(), body: body.clone(), scope })
    }

    fn constant(&self, expr: &syn::Expr, ty: &syn::Type, scope: Scope) -> Eval {
        let value = self.deeper(|| self.expr(expr, &mut Frame::new(scope.clone())))?;
        self.coerce_to_written(value, ty, &scope)
    }

    fn constructor(&self, ty: Named, shape: usize) -> Eval {
        match self.decl(&ty)?.fields(shape) {
            syn::Fields::Unit => self.construct(&ty, shape, Vec::new()),
            _ => Ok(Val::function(Function::Constructor(ty, shape))),
        }
    }

    /// The variant, constant or function that source gives a type under this name.
    pub(super) fn associated(
        &self,
        ty: &Type,
        name: &str,
        generics: Vec<Type>,
    ) -> Eval<Option<Val>> {
        let Type::Named(named) = ty.peeled() else { return Ok(None) };
        if let Some(shape) =
            self.decl(named)?.variants().iter().position(|variant| name_of(&variant.ident) == name)
        {
            return self.constructor(named.clone(), shape).map(Some);
        }
        // These are asked of the type, which knows which impl or derive is meant.
        if matches!(name, "json_schema" | "from" | "default" | "clone" | "to_string" | "serialize")
        {
            return Ok(None);
        }
        self.impl_item(ty, None, name, &generics)
    }

    pub(super) fn impl_item(
        &self,
        ty: &Type,
        trait_name: Option<&str>,
        name: &str,
        generics: &[Type],
    ) -> Eval<Option<Val>> {
        let Type::Named(named) = ty.peeled() else { return Ok(None) };
        let frame = Frame::new(Scope::of(self.sources.item(named.def).module));
        let found = self.sources.find_in_impls(ty, trait_name, |item| {
            let is_it = match item {
                syn::ImplItem::Fn(own) => {
                    name_of(&own.sig.ident) == name && self.holds(&own.attrs, &frame)
                }
                syn::ImplItem::Const(own) => {
                    name_of(&own.ident) == name && self.holds(&own.attrs, &frame)
                }
                _ => false,
            };
            is_it.then(|| item.clone())
        });
        match found {
            Some((syn::ImplItem::Fn(own), scope)) => {
                Ok(Some(self.written(&own.sig, &own.block, generics, scope)))
            }
            Some((syn::ImplItem::Const(own), scope)) => {
                self.constant(&own.expr, &own.ty, scope).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The struct or the variant that a path names, if source defines it.
    pub(super) fn shape_at(
        &self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        scope: &Scope,
    ) -> Eval<Option<(Named, usize)>> {
        match self.sources.resolve_type_path(qself, path, scope).peeled() {
            Type::Named(named) => Ok(Some((named.clone(), 0))),
            Type::Kubernetes(Kubernetes::ObjectMeta, id) => {
                match self.sources.linked_kubernetes_type(&self.sources.externs.get(id.0)) {
                    Linked::Source(named) => Ok(Some((named, 0))),
                    Linked::Absent { .. } => stuck("the source of k8s-openapi is not on disk"),
                }
            }
            _ => match self.path(&as_expr(path.clone()), &Frame::new(scope.clone())) {
                Ok(Val::Function(function)) => match &*function {
                    Function::Constructor(named, shape) => Ok(Some((named.clone(), *shape))),
                    _ => Ok(None),
                },
                Ok(Val::Record(record)) => Ok(Some((record.ty.clone(), record.shape))),
                Ok(_) | Err(Exit::Stuck(_)) => Ok(None),
                Err(exit) => Err(exit),
            },
        }
    }
}
