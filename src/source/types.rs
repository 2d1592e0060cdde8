//! Turns a type as it is written into a type of the model.

use std::rc::Rc;

use quote::ToTokens;
use syn::{GenericArgument, GenericParam, PathArguments};

use super::Sources;
use super::eval::Scope;
use super::known;
use super::resolve::{Extern, Namespace, Res, Unresolved, segments};
use super::syntax::args::{as_expr, last_name, name_of};
use super::syntax::skim::ItemKind;
use super::tree::{Item, ModId};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::model::{ExternId, Linked, Named, Type, WAYS_OUT};

const OBJECT_META: [&str; 6] = ["apimachinery", "pkg", "apis", "meta", "v1", "ObjectMeta"];

/// A generic argument that only inference would give.
pub(super) fn inferred() -> Type {
    Type::unknown(
        Diagnostic::new(Code::UnresolvedType, "a generic argument is missing")
            .with_help("write it out"),
    )
}

pub(super) fn generics_of(item: &syn::Item) -> Option<&syn::Generics> {
    match item {
        syn::Item::Struct(item) => Some(&item.generics),
        syn::Item::Enum(item) => Some(&item.generics),
        syn::Item::Type(item) => Some(&item.generics),
        _ => None,
    }
}

impl Sources {
    pub(super) fn resolve_type(&self, ty: &syn::Type, scope: &Scope) -> Type {
        let resolved = self.resolve_form(ty, scope);
        if resolved.fits(&mut { limits::TYPE_NAMES }) {
            return resolved;
        }
        let fault = Diagnostic::new(
            Code::TooLarge,
            format!("spelt out, this type has more than {} names", limits::TYPE_NAMES),
        );
        Type::unknown(
            fault
                .or_at(self.parser.span_of(ty).as_ref())
                .with_help("do not let aliases or generic arguments multiply"),
        )
    }

    fn resolve_form(&self, ty: &syn::Type, scope: &Scope) -> Type {
        let of = |ty| self.resolve_type(ty, scope);
        match ty {
            syn::Type::Path(path) => self.resolve_type_path(path.qself.as_ref(), &path.path, scope),
            syn::Type::Reference(inner) => of(&inner.elem),
            syn::Type::Paren(inner) => of(&inner.elem),
            syn::Type::Group(inner) => of(&inner.elem),
            syn::Type::Slice(slice) => Type::list(of(&slice.elem)),
            syn::Type::Array(array) => match self.const_argument(&array.len, scope) {
                Type::Const(length) => Type::List {
                    item: Rc::new(of(&array.elem)),
                    length: length.try_into().ok(),
                    is_set: false,
                },
                unknown => unknown,
            },
            syn::Type::Tuple(tuple) if tuple.elems.is_empty() => Type::Unit,
            syn::Type::Tuple(tuple) => Type::Tuple(tuple.elems.iter().map(of).collect()),
            syn::Type::Macro(call) => {
                let rules = self.find_macro(&last_name(&call.mac.path), scope.module, None);
                let expanded = rules
                    .and_then(|rules| syn::parse2(self.expand_by(&rules, &call.mac.tokens)?).ok());
                let resolved =
                    expanded.and_then(|ty| self.descend(|| self.resolve_type(&ty, scope)));
                resolved.unwrap_or_else(|| {
                    self.unresolved(ty, Some("the macro cannot be expanded".into()), None)
                })
            }
            _ => self.unresolved(ty, Some("serde has no form for this sort of type".into()), None),
        }
    }

    fn const_argument(&self, expr: &syn::Expr, scope: &Scope) -> Type {
        match self
            .evaluate(expr, scope)
            .map(|value| value.as_i64().or(value.as_bool().map(i64::from)))
        {
            Ok(Some(number)) => Type::Const(number.into()),
            Ok(None) => self.unresolved(expr, Some("it is not an integer".into()), None),
            Err(stuck) => Type::unknown(
                stuck
                    .diagnose(Code::UnresolvedType, "cannot compute this constant")
                    .with_help(WAYS_OUT),
            ),
        }
    }

    pub(super) fn type_arguments<'a>(
        &self,
        args: impl IntoIterator<Item = &'a GenericArgument>,
        scope: &Scope,
    ) -> Vec<Type> {
        let resolve = |arg: &GenericArgument| match arg {
            GenericArgument::Const(expr) => Some(self.const_argument(expr, scope)),
            GenericArgument::Type(ty) => Some(match (self.resolve_type(ty, scope), ty) {
                // The name of a constant parses as a type.
                (unknown @ Type::Unknown(_), syn::Type::Path(path))
                    if is_upper_case(&last_name(&path.path))
                        && path.path.segments.iter().all(|own| own.arguments.is_none()) =>
                {
                    let expr =
                        syn::ExprPath { qself: path.qself.clone(), ..as_expr(path.path.clone()) };
                    let constant = self.const_argument(&syn::Expr::Path(expr), scope);
                    if matches!(constant, Type::Const(_)) { constant } else { unknown }
                }
                (resolved, _) => resolved,
            }),
            _ => None,
        };
        args.into_iter().filter_map(resolve).collect()
    }

    pub(super) fn last_arguments(&self, path: &syn::Path, scope: &Scope) -> Vec<Type> {
        match path.segments.last().map(|segment| &segment.arguments) {
            Some(PathArguments::AngleBracketed(angled)) => self.type_arguments(&angled.args, scope),
            _ => Vec::new(),
        }
    }

    pub(super) fn resolve_type_path(
        &self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        scope: &Scope,
    ) -> Type {
        let names = segments(path);
        let parameter = names.first().and_then(|first| scope.parameter(first));
        match (qself, parameter, names.as_slice()) {
            (None, Some(ty), [_]) => return ty,
            (None, Some(owner), [_, name]) => return self.associated_type(&owner, name, path),
            (Some(qself), _, [.., name]) => {
                return self.associated_type(&self.resolve_type(&qself.ty, scope), name, path);
            }
            _ => {}
        }
        let args = || self.last_arguments(path, scope);
        let stated = |path: &Extern| self.stated(&path.path());
        let resolved = self.resolve_path(path, scope.module, Namespace::Type);
        let imported =
            if let Ok(Res::Extern(first)) = &resolved { Some(first.clone()) } else { None };
        let stop = |path: &Extern| known::is_known(path) || stated(path).is_some();
        let cause = match resolved.and_then(|res| self.settle(res, Namespace::Type, stop)) {
            Ok(Res::Item(id)) => return self.instantiate(&self.item(id), args()),
            Ok(Res::Extern(found)) => {
                let kubernetes = || {
                    Some(Type::Kubernetes(
                        known::kubernetes_type(&found)?,
                        ExternId(self.externs.add(found.clone())),
                    ))
                };
                let library = || known::library_type(&found.krate, &found.segments, &args());
                match stated(&found).or_else(kubernetes).or_else(library) {
                    Some(ty) => return ty,
                    None => Some(format!("no schema is built in for `{}`", found.path())),
                }
            }
            Ok(_) => Some("it is not a type".to_owned()),
            Err(cause) => cause,
        };
        if names.len() == 1
            && known::is_in_prelude(&names[0])
            && let Some(ty) = known::library_type("std", &names, &args())
        {
            return ty;
        }
        // A type that a macro makes has no definition to match by, only a name.
        let name = imported.as_ref().map_or_else(|| last_name(path), |path| path.last().to_owned());
        let mut by_name =
            self.options.stated.iter().filter(|key| key.rsplit("::").next() == Some(&name));
        if let (Some(key), None) = (by_name.next(), by_name.next()) {
            return Type::Stated(key.as_str().into());
        }
        let meant = (names.len() == 1 && imported.is_none())
            .then(|| self.similar_type(&name, scope.module))
            .flatten();
        self.unresolved(
            path,
            cause.or_else(|| self.why_not_in(scope.module).filter(|_| names.len() == 1)),
            meant,
        )
    }

    fn similar_type(&self, name: &str, module: ModId) -> Option<String> {
        let items = self.items_of(module);
        let own = items
            .iter()
            .filter(|item| item.is_type() && self.is_enabled(item))
            .map(|item| item.name());
        crdgen_markers::closest(name, own.chain(["String", "Vec", "Option", "bool"]))
            .map(str::to_owned)
    }

    fn unresolved(&self, node: &impl ToTokens, cause: Unresolved, meant: Option<String>) -> Type {
        let span = self.parser.span_of(node);
        let text = node.to_token_stream().to_string().replace(' ', "");
        let mut fault =
            Diagnostic::new(Code::UnresolvedType, format!("cannot find the type `{text}`"))
                .or_at(span.as_ref());
        fault = match (meant, &cause) {
            (Some(meant), None) => fault.with_help(format!("did you mean `{meant}`?")),
            (_, None) => fault.with_help(format!("define or import it, or {WAYS_OUT}")),
            (_, Some(cause)) => fault.with_note(cause).with_help(WAYS_OUT),
        };
        Type::unknown(fault)
    }

    fn associated_type(&self, owner: &Type, name: &str, path: &syn::Path) -> Type {
        let found = self.find_in_impls(owner, None, |item| match item {
            syn::ImplItem::Type(item) if item.ident == name => Some(item.ty.clone()),
            _ => None,
        });
        let resolved =
            found.and_then(|(ty, scope)| self.descend(|| self.resolve_type(&ty, &scope)));
        resolved.unwrap_or_else(|| {
            self.unresolved(path, Some("no impl of the trait was found".into()), None)
        })
    }

    /// The entry of the `types` table for a path, which may leave out its first segments.
    fn stated(&self, path: &str) -> Option<Type> {
        let fits = |key: &&String| {
            path.strip_suffix(key.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
        };
        self.options
            .stated
            .iter()
            .filter(fits)
            .max_by_key(|key| key.len())
            .map(|key| Type::Stated(key.as_str().into()))
    }

    /// The type that an item is with these generic arguments.
    pub(super) fn instantiate(&self, item: &Item, args: Vec<Type>) -> Type {
        if !self.options.stated.is_empty() {
            let (krate, path) = (self.crate_of(item.module), self.path_in_crate(item).join("::"));
            let own = || self.stated(&format!("crate::{path}")).filter(|_| krate.is_local());
            if let Some(stated) = self.stated(&format!("{}::{path}", krate.name)).or_else(own) {
                return stated;
            }
        }
        let is_plain = item.raw.kind != ItemKind::Alias && !item.is_generic();
        if is_plain {
            return Type::Named(Named { def: item.id, args: Rc::new([]) });
        }
        let parsed = match self.parse_item(item) {
            Ok(parsed) => parsed,
            Err(fault) => return Type::unknown(fault),
        };
        // Aliases that each name the last twice would take for ever.
        let (depth, count) = self.aliases.get();
        if depth > 0 && count > limits::LOOKUPS {
            let fault = Diagnostic::new(Code::TooLarge, "aliases make this type too large");
            return Type::unknown(fault.with_help("let them name each other less often"));
        }
        self.aliases.set((depth + 1, if depth == 0 { 0 } else { count + 1 }));
        let resolved = self.descend(|| {
            let scope = self.bind(generics_of(&parsed), &args, Scope::of(item.module));
            let named = Named { def: item.id, args: scope.arguments() };
            let syn::Item::Type(alias) = &*parsed else { return Type::Named(named) };
            let target = self.resolve_type(&alias.ty, &scope);
            let has_comment =
                item.file.text[item.raw.lead..item.raw.attributes_end].contains(['/', '#']);
            if has_comment { Type::Alias(named, Rc::new(target)) } else { target }
        });
        self.aliases.set((depth, self.aliases.get().1));
        resolved.unwrap_or_else(|| {
            let message = format!("the alias `{}` stands for itself", item.name());
            Type::unknown(
                Diagnostic::new(Code::RecursiveType, message)
                    .at(&item.name_span())
                    .with_help("break the cycle"),
            )
        })
    }

    /// Adds generic parameters to a scope, bound to `args` or else to their defaults.
    pub(super) fn bind(
        &self,
        generics: Option<&syn::Generics>,
        args: &[Type],
        mut scope: Scope,
    ) -> Scope {
        let mut args = args.iter().cloned();
        for parameter in generics.iter().flat_map(|generics| &generics.params) {
            let (name, value) = match parameter {
                GenericParam::Type(p) => (
                    &p.ident,
                    args.next().or_else(|| Some(self.resolve_type(&p.default.as_ref()?.1, &scope))),
                ),
                GenericParam::Const(p) => (
                    &p.ident,
                    args.next()
                        .or_else(|| Some(self.const_argument(&p.default.as_ref()?.1, &scope))),
                ),
                GenericParam::Lifetime(_) => continue,
            };
            scope.generics.push((name_of(name), value.unwrap_or_else(inferred)));
        }
        scope
    }

    /// The scope of the code in a type's definition.
    pub(super) fn scope_of(&self, ty: &Named) -> Scope {
        let item = self.item(ty.def);
        let parsed = item.is_generic().then(|| self.parse_item(&item).ok()).flatten();
        let scope = Scope { this: Some(Type::Named(ty.clone())), ..Scope::of(item.module) };
        self.bind(parsed.as_deref().and_then(generics_of), &ty.args, scope)
    }

    pub(super) fn linked_kubernetes_type(&self, path: &Extern) -> Linked {
        // kube's `ObjectMeta` is k8s-openapi's, which every user of kube also depends on.
        let direct = Extern {
            alias: "k8s_openapi".into(),
            krate: "k8s_openapi".into(),
            segments: OBJECT_META.map(Into::into).into(),
            ..path.clone()
        };
        let path =
            if path.krate != direct.krate && self.dependency(&direct.alias, path.from).is_some() {
                &direct
            } else {
                path
            };
        let package = self.crate_of(path.from).package.clone();
        let Some((package, dependency)) = package.zip(self.dependency(&path.alias, path.from))
        else {
            return Linked::Absent { release: None, warning: None };
        };
        match self.settle(Res::Extern(path.clone()), Namespace::Type, |_| false) {
            Ok(Res::Item(def)) => Linked::Source(Named { def, args: Rc::new([]) }),
            failed => {
                let message = format!(
                    "`{}` gets a built-in schema, which lacks its description",
                    path.last()
                );
                let cause = failed
                    .err()
                    .flatten()
                    .unwrap_or_else(|| format!("cannot find `{}`", path.path()));
                let warning = Diagnostic::new(Code::MissingSource, message)
                    .with_note(cause)
                    .with_help("run `cargo fetch`");
                Linked::Absent {
                    release: self.packages.locked_version(&package, &dependency),
                    warning: Some(warning),
                }
            }
        }
    }
}

fn is_upper_case(name: &str) -> bool {
    !name.chars().any(char::is_lowercase)
}
