//! Turns a type as it is written into a [`Ty`].

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::limits;
use quote::ToTokens;
use syn::{GenericArgument, PathArguments, TypeParamBound};

use super::generics::associated_types;
use super::ty::Parts;
use super::{Head, Label, Mutability, Program, Scope, Ty};
use crate::model::STATE_SCHEMA_HELP;
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{Extern, Item, MacroTarget, ModId, Namespace, Res, segments};
use crate::source::syntax::args::{as_expr, last_name};
use crate::source::syntax::skim::ItemKind;

/// Aliases that each name the last one twice would take for ever.
#[derive(Clone, Copy, Default)]
pub(super) struct AliasBudget {
    depth: usize,
    followed: usize,
}

pub(super) fn unknown_type(name: &str, cause: Cause) -> Ty {
    Ty::unknown(
        cause
            .diagnose(Code::UnresolvedType, format!("cannot find the type `{name}`"))
            .with_help(STATE_SCHEMA_HELP),
    )
}

/// The name of the generic parameter that an `impl Trait` among a function's parameters amounts to.
pub(super) fn anonymous_parameter(ty: &syn::TypeImplTrait) -> String {
    format!("impl at {}", ty.impl_token.span.byte_range().start)
}

impl Program {
    /// A type that stands outside any function, with its associated types worked out.
    pub fn settled_type(&self, ty: &syn::Type, scope: &Scope) -> Ty {
        self.settle(&self.resolve_type(ty, scope))
    }

    pub(super) fn resolve_type(&self, ty: &syn::Type, scope: &Scope) -> Ty {
        let of = |ty| self.resolve_type(ty, scope);
        match ty {
            syn::Type::Path(path) => self.resolve_type_path(path.qself.as_ref(), &path.path, scope),
            syn::Type::Reference(inner) if inner.mutability.is_some() => {
                of(&inner.elem).reference(Mutability::Mutable)
            }
            syn::Type::Reference(inner) => of(&inner.elem).shared(),
            syn::Type::Paren(inner) => of(&inner.elem),
            syn::Type::Group(inner) => of(&inner.elem),
            syn::Type::Slice(slice) => Ty::new(Head::Slice, vec![of(&slice.elem)]),
            syn::Type::Array(array) => {
                Ty::new(Head::Array, vec![of(&array.elem), self.const_argument(&array.len, scope)])
            }
            syn::Type::Tuple(tuple) => Ty::new(Head::Tuple, tuple.elems.iter().map(of).collect()),
            syn::Type::Never(_) => Ty::leaf(Head::Never),
            syn::Type::Infer(_) => Ty::leaf(Head::Infer),
            syn::Type::FnPtr(function) => Ty::function(
                function.inputs.iter().map(|input| of(&input.ty)).collect(),
                self.resolve_result(&function.output, scope),
            ),
            syn::Type::ImplTrait(opaque) => match scope.parameter(&anonymous_parameter(opaque)) {
                Some(parameter) => parameter.ty.clone(),
                None => self.type_behind(ty, &opaque.bounds, scope),
            },
            syn::Type::TraitObject(object) => self.type_behind(ty, &object.bounds, scope),
            syn::Type::Macro(call) => self
                .expand_type(&call.mac, scope)
                .unwrap_or_else(|cause| self.unresolved(ty, cause)),
            _ => self.unresolved(ty, Cause::new("serde has no form for this sort of type")),
        }
    }

    pub(super) fn resolve_result(&self, result: &syn::ReturnType, scope: &Scope) -> Ty {
        match result {
            syn::ReturnType::Default => Ty::unit(),
            syn::ReturnType::Type(_, ty) => self.resolve_type(ty, scope),
        }
    }

    /// Functions have one type for each signature here, and so have std's iterators for each item.
    fn type_behind<'a>(
        &self,
        written: &syn::Type,
        bounds: impl IntoIterator<Item = &'a TypeParamBound>,
        scope: &Scope,
    ) -> Ty {
        let known = bounds.into_iter().find_map(|bound| {
            let TypeParamBound::Trait(syn::TraitBound { path, .. }) = bound else { return None };
            self.function_bound(path, scope).or_else(|| {
                let item = associated_types(path).next().filter(|_| {
                    self.resolve_trait(path, scope).is_ok_and(|def| def == self.std("Iterator"))
                })?;
                Some(self.std_type("Iter", vec![self.resolve_type(&item.ty, scope)]))
            })
        });
        known.unwrap_or_else(|| {
            self.unresolved(written, Cause::new("serde has no form for this sort of type"))
        })
    }

    fn expand_type(&self, call: &syn::Macro, scope: &Scope) -> Result<Ty, Cause> {
        let failed = || Cause::new("the macro cannot be expanded");
        let Lookup::Found(MacroTarget::Rules(rules)) = self.names.find_macro(
            &segments(&call.path),
            call.path.leading_colon.is_some(),
            scope.site,
        ) else {
            return Err(failed());
        };
        let expanded =
            syn::parse2(self.names.expand_rules(rules, &call.tokens)?).map_err(|_| failed())?;
        self.names.descend(|| self.resolve_type(&expanded, scope)).ok_or_else(failed)
    }

    pub(super) fn const_argument(&self, expr: &syn::Expr, scope: &Scope) -> Ty {
        if let syn::Expr::Path(path) = expr
            && let Some(parameter) =
                path.path.get_ident().and_then(|name| scope.parameter(&name.to_string()))
        {
            return parameter.ty.clone();
        }
        if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) = expr
            && let Ok(value) = literal.base10_parse()
        {
            return Ty::leaf(Head::Const(value));
        }
        match self.integer_value(expr, None, scope) {
            Ok(value) => Ty::leaf(Head::Const(value)),
            Err(cause) => Ty::unknown(
                cause
                    .diagnose(Code::UnresolvedType, "cannot compute this constant")
                    .with_help(STATE_SCHEMA_HELP),
            ),
        }
    }

    pub(super) fn integer_value(
        &self,
        expr: &syn::Expr,
        ty: Option<&Ty>,
        scope: &Scope,
    ) -> Result<i128, Cause> {
        let value =
            self.nested(|| (self.evaluate_const)(self, self.check_expression(expr, ty, scope)?));
        value.map_err(|cause| cause.or_at(self.names.parser.span_of(expr).as_ref()))
    }

    pub(super) fn type_arguments(&self, arguments: &PathArguments, scope: &Scope) -> Vec<Ty> {
        match arguments {
            PathArguments::AngleBracketed(angled) => angled
                .args
                .iter()
                .filter_map(|argument| self.type_argument(argument, scope))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn type_argument(&self, argument: &GenericArgument, scope: &Scope) -> Option<Ty> {
        let ty = match argument {
            GenericArgument::Const(expr) => return Some(self.const_argument(expr, scope)),
            GenericArgument::Type(ty) => ty,
            _ => return None,
        };
        // The name of a constant parses as a type.
        if let syn::Type::Path(path) = ty
            && let name = last_name(&path.path)
            && !name.contains(char::is_lowercase)
            && scope.parameter(&name).is_none()
            && path.path.segments.iter().all(|segment| segment.arguments.is_none())
        {
            let resolved = self.resolve_type(ty, scope);
            let constant = || {
                self.const_argument(
                    &syn::Expr::Path(syn::ExprPath {
                        qself: path.qself.clone(),
                        ..as_expr(path.path.clone())
                    }),
                    scope,
                )
            };
            return Some(
                resolved
                    .has(Parts::UNKNOWN)
                    .then(constant)
                    .filter(|constant| constant.fault().is_none())
                    .unwrap_or(resolved),
            );
        }
        Some(self.resolve_type(ty, scope))
    }

    pub(super) fn resolve_type_path(
        &self,
        qself: Option<&syn::QSelf>,
        path: &syn::Path,
        scope: &Scope,
    ) -> Ty {
        let names = segments(path);
        let parameter = names
            .first()
            .filter(|_| path.leading_colon.is_none())
            .and_then(|first| scope.parameter(first));
        match (qself, parameter, names.as_slice()) {
            (Some(qself), _, [.., name]) => {
                let trait_path = syn::Path {
                    leading_colon: path.leading_colon,
                    segments: path.segments.iter().take(qself.position).cloned().collect(),
                };
                let owner = self.trait_ref(&trait_path, self.resolve_type(&qself.ty, scope), scope);
                return owner.map_or_else(
                    |cause| self.unresolved(path, cause),
                    |owner| owner.projection(name),
                );
            }
            (None, Some(parameter), [_]) => return parameter.ty.clone(),
            (None, Some(parameter), [_, name]) => return self.project(&parameter.bounds, name),
            (None, None, [name]) => {
                if let Some(primitive) = self.primitive(name, scope.site.module) {
                    return primitive;
                }
            }
            _ => {}
        }
        let written = self.resolve_in(&names, path.leading_colon.is_some(), scope, Namespace::Type);
        let imported = if let Lookup::Found(Res::Extern(first)) = &written {
            Some(first.last().to_owned())
        } else {
            None
        };
        let is_stated = |path: &Extern| self.stated_path(&path.path()).is_some();
        let cause = match written
            .and_then(|res| self.names.follow_reexports(res, Namespace::Type, is_stated))
        {
            Lookup::Found(Res::Item(id)) if self.names.item(id).is_type() => {
                let args = path
                    .segments
                    .last()
                    .map(|last| self.type_arguments(&last.arguments, scope))
                    .unwrap_or_default();
                return self.instantiate(
                    &self.names.item(self.names.stand_in(id, scope.site.module)),
                    args,
                );
            }
            Lookup::Found(Res::Extern(found)) => {
                return self.stated_type(self.stated_path(&found.path()).unwrap_or_default(), path);
            }
            Lookup::Found(_) => Some(Cause::new("it is not a type")),
            Lookup::Unknown(cause) => Some(cause),
            Lookup::Absent => None,
        };
        // A type that a macro makes has no definition to match by, only a name.
        if let Some(key) = self.stated_by_name(imported.as_ref().unwrap_or(&last_name(path))) {
            return self.stated_type(key, path);
        }
        match cause {
            Some(cause) => self.unresolved(path, cause),
            None => self.absent(
                path,
                (names.len() == 1 && imported.is_none())
                    .then(|| self.similar_type(&names[0], scope.site.module))
                    .flatten(),
            ),
        }
    }

    pub(super) fn resolve_in(
        &self,
        path: &[String],
        is_absolute: bool,
        scope: &Scope,
        namespace: Namespace,
    ) -> Lookup<Res> {
        match scope.sees_kube_rules && !is_absolute {
            true => self.names.kube_rule_path(path, namespace),
            false => Lookup::Absent,
        }
        .or_else(|| self.names.resolve(path, is_absolute, scope.site.module, namespace))
    }

    /// Only a type of the module itself is taken to hide a primitive, so that no glob is searched for `u8`.
    pub(super) fn primitive(&self, name: &str, module: ModId) -> Option<Ty> {
        Ty::primitive(name).filter(|_| {
            !self
                .names
                .items_named(module, name)
                .iter()
                .any(|item| item.is_type() && self.names.is_enabled(item))
        })
    }

    fn stated_type(&self, key: &str, path: &syn::Path) -> Ty {
        self.unresolved(path, Cause::new("its schema is stated, so its source is not read"))
            .labelled(Label::Stated(key.into()))
    }

    fn similar_type(&self, name: &str, module: ModId) -> Option<String> {
        let items = self.names.items_of(module);
        let defined = items
            .iter()
            .filter(|item| item.is_type() && self.names.is_enabled(item))
            .map(|item| item.name());
        crdgen_markers::closest(name, defined.chain(["String", "Vec", "Option", "bool"]))
            .map(str::to_owned)
    }

    fn not_found(&self, node: &impl ToTokens) -> Diagnostic {
        let text = node.to_token_stream().to_string().replace(' ', "");
        Diagnostic::new(Code::UnresolvedType, format!("cannot find the type `{text}`"))
            .or_at(self.names.parser.span_of(node).as_ref())
    }

    fn absent(&self, node: &impl ToTokens, meant: Option<String>) -> Ty {
        let help = meant.map_or_else(
            || format!("define or import it, or {STATE_SCHEMA_HELP}"),
            |meant| format!("did you mean `{meant}`?"),
        );
        Ty::unknown(self.not_found(node).with_help(help))
    }

    fn unresolved(&self, node: &impl ToTokens, cause: Cause) -> Ty {
        let mut fault = self.not_found(node).with_note(cause.reason).with_help(STATE_SCHEMA_HELP);
        if let Some(span) = cause.span.filter(|span| fault.span() != Some(span)) {
            fault = fault.also(&span, "the cause");
        }
        Ty::unknown(fault)
    }

    /// The arguments as written, then the defaults, then `_` for each that has none.
    pub(super) fn with_defaults(
        &self,
        item: &Item,
        mut args: Vec<Ty>,
    ) -> Result<Vec<Ty>, Diagnostic> {
        if !item.is_generic() {
            args.truncate(usize::from(item.raw.kind == ItemKind::Trait));
            return Ok(args);
        }
        let defaults = self.parameter_defaults(item)?;
        args.truncate(defaults.len());
        for default in &defaults[args.len()..] {
            args.push(
                default
                    .as_ref()
                    .map_or_else(|| Ty::leaf(Head::Infer), |default| default.substitute(&args)),
            );
        }
        Ok(args)
    }

    /// The type that a struct, an enum or an alias is with these generic arguments.
    pub fn instantiate(&self, item: &Item, args: Vec<Ty>) -> Ty {
        let ty = match self.with_defaults(item, args) {
            Ok(args) if item.raw.kind == ItemKind::Alias => self.follow_alias(item, args),
            Ok(args) => Ty::new(Head::Adt(item.id), args),
            Err(fault) => Ty::unknown(fault),
        };
        self.stated_item(item).map_or(ty.clone(), |key| ty.labelled(Label::Stated(key.into())))
    }

    fn follow_alias(&self, item: &Item, args: Vec<Ty>) -> Ty {
        let AliasBudget { depth, followed } = self.aliases.get();
        if depth > 0 && followed > limits::LOOKUPS {
            let fault = Diagnostic::new(Code::TooLarge, "aliases make this type too large");
            return Ty::unknown(fault.with_help("let them name each other less often"));
        }
        self.aliases.set(AliasBudget {
            depth: depth + 1,
            followed: if depth == 0 { 0 } else { followed + 1 },
        });
        let target = self.names.descend(|| self.alias_target(item, &args));
        self.aliases.set(AliasBudget { depth, ..self.aliases.get() });
        let Some(target) = target else {
            let fault = Diagnostic::new(
                Code::RecursiveType,
                format!("the alias `{}` stands for itself", item.name()),
            );
            return Ty::unknown(fault.at(&item.name_span()).with_help("break the cycle"));
        };
        let has_comment = item.file.text[item.raw.lead..item.raw.attributes_end]
            .contains(['/', '#'])
            && self.names.built_in_of(item.id).is_none();
        match has_comment {
            true => target.labelled(Label::Alias {
                def: item.id,
                args: args.into(),
                target: target.clone(),
            }),
            false => target,
        }
    }

    pub fn alias_target(&self, item: &Item, args: &[Ty]) -> Ty {
        match self.names.parse_item(item).as_deref() {
            Ok(syn::Item::Type(alias)) => {
                self.resolve_type(&alias.ty, &self.scope_of(item.id, args))
            }
            Ok(_) => unknown_type(
                item.name(),
                Cause::new("it is not an alias").or_at(Some(&item.name_span())),
            ),
            Err(fault) => Ty::unknown(fault.clone()),
        }
    }

    /// A type as a message names it.
    pub fn describe(&self, ty: &Ty) -> String {
        let args: Vec<String> = ty.args().iter().map(|arg| self.describe(arg)).collect();
        match ty.head() {
            Head::Bool => "bool".into(),
            Head::Char => "char".into(),
            Head::Str => "str".into(),
            Head::Never => "!".into(),
            Head::Int(integer) => format!(
                "{}{}",
                if integer.signed { 'i' } else { 'u' },
                integer.bits.map_or("size".into(), |bits| bits.to_string())
            ),
            Head::Float { bits } => format!("f{bits}"),
            Head::Tuple => format!("({})", args.join(", ")),
            Head::Array | Head::Slice => format!("[{}]", args.join("; ")),
            Head::Ref(Mutability::Shared) => format!("&{}", args[0]),
            Head::Ref(Mutability::Mutable) => format!("&mut {}", args[0]),
            Head::Adt(def) if args.is_empty() => self.names.item(*def).name().to_owned(),
            Head::Adt(def) => format!("{}<{}>", self.names.item(*def).name(), args.join(", ")),
            Head::Fn => "a function".into(),
            Head::Const(value) => value.to_string(),
            Head::Param(_)
            | Head::Infer
            | Head::Var(_)
            | Head::Projection(..)
            | Head::Unknown(_) => "_".into(),
        }
    }
}
