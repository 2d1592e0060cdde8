//! Turns a type as it is written into a [`Ty`].

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::limits;

use super::ty::Parts;
use super::{Head, Label, Mutability, Program, Scope, Ty};
use crate::model::STATE_SCHEMA_HELP;
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{Extern, Item, MacroTarget, ModId, Namespace, Res, segments};
use crate::source::syntax::parser::Snippet;
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_ref::{
    Argument, Bounded, FunctionRef, PathRef, Projection, TypeRef,
};

const NO_FORM: &str = "serde has no form for this sort of type";

/// Aliases that each name the last one twice would take for ever.
#[derive(Clone, Copy, Default)]
pub(in crate::source) struct AliasBudget {
    depth: usize,
    followed: usize,
}

pub(in crate::source) fn unknown_type(name: &str, cause: Cause) -> Ty {
    Ty::unknown(
        cause
            .diagnose(Code::UnresolvedType, format!("cannot find the type `{name}`"))
            .with_help(STATE_SCHEMA_HELP),
    )
}

impl Program {
    /// A type that stands outside any function, with its associated types worked out.
    pub fn settled_type(&self, ty: &TypeRef, scope: &Scope) -> Ty {
        self.settle(&self.resolve_type(ty, scope))
    }

    pub fn resolve_type(&self, ty: &TypeRef, scope: &Scope) -> Ty {
        let of = |ty| self.resolve_type(ty, scope);
        match ty {
            TypeRef::Path(path) => self.resolve_type_path(path, scope),
            TypeRef::Projection(projection) => self.resolve_projection(projection, scope),
            TypeRef::Shared(inner) => of(inner).shared(),
            TypeRef::Mutable(inner) => of(inner).reference(Mutability::Mutable),
            TypeRef::Slice(item) => Ty::new(Head::Slice, vec![of(item)]),
            TypeRef::Array(item, length) => {
                Ty::new(Head::Array, vec![of(item), self.const_argument(length, scope)])
            }
            TypeRef::Tuple(parts) => Ty::new(Head::Tuple, parts.iter().map(of).collect()),
            TypeRef::Never => Ty::leaf(Head::Never),
            TypeRef::Infer => Ty::leaf(Head::Infer),
            TypeRef::Function(function) => self.resolve_function(function, scope),
            TypeRef::Bounded(bounded) => {
                match bounded.parameter.as_ref().and_then(|name| scope.parameter(name)) {
                    Some(parameter) => parameter.ty.clone(),
                    None => self.type_behind(bounded, scope),
                }
            }
            TypeRef::Macro(call) => {
                self.expand_type(call, scope).unwrap_or_else(|cause| unresolved(call, cause))
            }
            TypeRef::Other(written) => unresolved(written, Cause::new(NO_FORM)),
        }
    }

    pub(super) fn resolve_function(&self, function: &FunctionRef, scope: &Scope) -> Ty {
        let parameters = function.parameters.iter().map(|ty| self.resolve_type(ty, scope));
        Ty::function(parameters.collect(), self.resolve_type(&function.result, scope))
    }

    /// Functions have one type for each signature here, and so have std's iterators for each item.
    fn type_behind(&self, bounded: &Bounded, scope: &Scope) -> Ty {
        let iterator = |bound: &PathRef| {
            let (_, item) = bound.bindings().next()?;
            let is_iterator = self.resolve_trait(bound, scope).ok()? == self.std("Iterator");
            is_iterator.then(|| self.std_type("Iter", vec![self.resolve_type(item, scope)]))
        };
        let mut bounds = bounded.bounds.iter();
        let known =
            bounds.find_map(|bound| self.function_bound(bound, scope).or_else(|| iterator(bound)));
        known.unwrap_or_else(|| unresolved(&bounded.written, Cause::new(NO_FORM)))
    }

    fn expand_type(&self, call: &Snippet, scope: &Scope) -> Result<Ty, Cause> {
        let failed = || Cause::new("the macro cannot be expanded");
        let call: syn::Macro = self.names.parser.parse_snippet(call)?;
        let is_absolute = call.path.leading_colon.is_some();
        let target = self.names.find_macro(&segments(&call.path), is_absolute, scope.site);
        let Lookup::Found(MacroTarget::Rules(rules)) = target else { return Err(failed()) };

        let expanded = syn::parse2(self.names.expand_rules(rules, &call.tokens, scope.site)?)
            .map_err(|_| failed())?;
        let expanded = self.names.parser.type_ref(&expanded);
        self.names.descend(|| self.resolve_type(&expanded, scope)).ok_or_else(failed)
    }

    pub fn const_argument(&self, value: &Snippet, scope: &Scope) -> Ty {
        if let Some(parameter) = scope.parameter(&value.text) {
            return parameter.ty.clone();
        }
        // Most are plain numbers, which need no interpreter.
        match value.text.parse().or_else(|_| self.integer_value(value, None, scope)) {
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
        value: &Snippet,
        ty: Option<&Ty>,
        scope: &Scope,
    ) -> Result<i128, Cause> {
        let expr: syn::Expr = self.names.parser.parse_snippet(value)?;
        // A bare literal has the type that its place needs, which may be wider than `i32`.
        if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. }) = &expr
            && ty.is_none()
            && let Ok(value) = literal.base10_parse()
        {
            return Ok(value);
        }
        let computed =
            self.nested(|| (self.evaluate_const)(self, self.check_expression(&expr, ty, scope)?));
        computed.map_err(|cause| cause.or_at(value.place.as_ref()))
    }

    pub fn type_arguments(&self, arguments: &[Argument], scope: &Scope) -> Vec<Ty> {
        let resolve = |argument: &Argument| match argument {
            Argument::Type(ty) => Some(self.type_or_constant(ty, scope)),
            Argument::Const(value) => Some(self.const_argument(value, scope)),
            Argument::Binding(..) | Argument::Signature(_) => None,
        };
        arguments.iter().filter_map(resolve).collect()
    }

    /// The name of a constant parses as a type.
    fn type_or_constant(&self, ty: &TypeRef, scope: &Scope) -> Ty {
        let resolved = self.resolve_type(ty, scope);
        let TypeRef::Path(path) = ty else { return resolved };
        let name = path.last_name();
        let may_be_constant = resolved.has(Parts::UNKNOWN)
            && path.arguments.is_empty()
            && !name.contains(char::is_lowercase)
            && scope.parameter(name).is_none();
        if !may_be_constant {
            return resolved;
        }
        let constant = self.const_argument(&path.written(), scope);
        if constant.fault().is_none() { constant } else { resolved }
    }

    fn resolve_projection(&self, projection: &Projection, scope: &Scope) -> Ty {
        let Projection { self_ty, of_trait, path } = projection;
        match self.trait_ref(of_trait, self.resolve_type(self_ty, scope), scope) {
            Ok(owner) => owner.projection(path.last_name()),
            Err(cause) => unresolved(&path.written(), cause),
        }
    }

    fn resolve_type_path(&self, path: &PathRef, scope: &Scope) -> Ty {
        let names = &path.names;
        let parameter = if path.is_absolute {
            None
        } else {
            names.first().and_then(|first| scope.parameter(first))
        };
        match (parameter, names.as_slice()) {
            (Some(parameter), [_]) => return parameter.ty.clone(),
            (Some(parameter), [_, name]) => return self.project(&parameter.bounds, name),
            (None, [name]) if let Some(primitive) = self.primitive(name, scope.site.module) => {
                return primitive;
            }
            _ => {}
        }

        let written = self.resolve_in(names, path.is_absolute, scope, Namespace::Type);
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
                let args = self.type_arguments(&path.arguments, scope);
                return self.instantiate(
                    &self.names.item(self.names.stand_in(id, scope.site.module)),
                    args,
                );
            }
            Lookup::Found(Res::Extern(found)) => {
                return stated_type(self.stated_path(&found.path()).unwrap_or_default(), path);
            }
            Lookup::Found(_) => Some(Cause::new("it is not a type")),
            Lookup::Unknown(cause) => Some(cause),
            Lookup::Absent => None,
        };
        // A type that a macro makes has no definition to match by, only a name.
        if let Some(key) = self.stated_by_name(imported.as_deref().unwrap_or(path.last_name())) {
            return stated_type(key, path);
        }
        match (cause, names.as_slice()) {
            (Some(cause), _) => unresolved(&path.written(), cause),
            (None, [name]) if imported.is_none() => {
                absent(&path.written(), self.similar_type(name, scope.site.module))
            }
            (None, _) => absent(&path.written(), None),
        }
    }

    pub fn resolve_in(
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
    pub fn primitive(&self, name: &str, module: ModId) -> Option<Ty> {
        Ty::primitive(name).filter(|_| {
            !self
                .names
                .items_named(module, name)
                .iter()
                .any(|item| item.is_type() && self.names.is_enabled(item))
        })
    }

    fn similar_type(&self, name: &str, module: ModId) -> Option<String> {
        /// Each goes through all of a module, and so many faults are no slips of the pen.
        const MOST_SUGGESTIONS: usize = 50;
        if self.suggestions.replace(self.suggestions.get() + 1) >= MOST_SUGGESTIONS {
            return None;
        }
        let items = self.names.items_of(module);
        let defined = items
            .iter()
            .filter(|item| item.is_type() && self.names.is_enabled(item))
            .map(|item| item.name());
        crdgen_markers::closest(name, defined.chain(["String", "Vec", "Option", "bool"]))
            .map(str::to_owned)
    }

    /// The arguments as written, then the defaults, then `_` for each that has none.
    pub fn with_defaults(&self, item: &Item, mut args: Vec<Ty>) -> Result<Vec<Ty>, Diagnostic> {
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
        match item.alias() {
            Ok(alias) => self.resolve_type(&alias.target, &self.scope_of(item.id, args)),
            Err(error) => Ty::unknown(error),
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

fn stated_type(key: &str, path: &PathRef) -> Ty {
    unresolved(&path.written(), Cause::new("its schema is stated, so its source is not read"))
        .labelled(Label::Stated(key.into()))
}

fn not_found(written: &Snippet) -> Diagnostic {
    let text = written.text.replace(' ', "");
    Diagnostic::new(Code::UnresolvedType, format!("cannot find the type `{text}`"))
        .or_at(written.place.as_ref())
}

fn absent(written: &Snippet, meant: Option<String>) -> Ty {
    let help = match meant {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("define or import it, or {STATE_SCHEMA_HELP}"),
    };
    Ty::unknown(not_found(written).with_help(help))
}

fn unresolved(written: &Snippet, cause: Cause) -> Ty {
    let mut error = not_found(written).with_note(cause.reason).with_help(STATE_SCHEMA_HELP);
    if let Some(span) = cause.span.filter(|span| error.span() != Some(span)) {
        error = error.also(&span, "the cause");
    }
    Ty::unknown(error)
}
