//! Computes what attributes point at: constants, defaults and hand-written schemas.
//!
//! It interprets a small, pure part of Rust. On anything else it stops and says
//! where, so a result is either exact or absent.

mod call;
mod convert;
mod expr;
mod extension;
mod library;
mod macros;
mod method;
mod operator;
mod path;
mod pattern;
mod schema_object;
mod serialize;
mod value;

use std::cell::Cell;
use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::ToTokens;
use serde_derive_internals::attr;
use serde_json::Value;

use super::Sources;
use super::decl::Decl;
use super::syntax::args::name_of;
use super::tree::ModId;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{Named, Schemas, Type, WAYS_OUT};
use value::Val;

const MOST_STEPS: usize = 2_000_000;

/// Where code stands: its module, its generic arguments and its `Self`.
#[derive(Clone)]
pub(super) struct Scope {
    pub module: ModId,
    pub generics: Vec<(String, Type)>,
    pub this: Option<Type>,
    /// In `#[x_kube]`, `Rule` and its kin need no import.
    pub sees_kube_rules: bool,
}

/// Schema code that has not run yet.
pub(super) enum Snippet {
    /// What `schema_with` or `transform` names.
    Function(Box<syn::Expr>, Scope),
    JsonSchemaOf(Named),
}

/// Why evaluation stopped.
#[derive(Clone, Debug)]
pub(super) struct Stuck {
    cause: String,
    span: Option<Span>,
}

/// What ends the evaluation of an expression early.
enum Exit {
    Return(Val),
    Break,
    Continue,
    Stuck(Stuck),
}

type Eval<T = Val> = Result<T, Exit>;

fn stuck<T>(cause: impl Into<String>) -> Eval<T> {
    Err(Exit::Stuck(Stuck { cause: cause.into(), span: None }))
}

/// The variables of one call.
#[derive(Clone)]
struct Frame {
    scope: Scope,
    variables: Vec<(String, Val)>,
    /// How many of them a closure took as copies, which it therefore may not assign to.
    captured: usize,
}

struct Machine<'a> {
    sources: &'a Sources,
    schemas: Option<&'a dyn Schemas>,
    steps: Cell<usize>,
}

impl Scope {
    pub fn of(module: ModId) -> Self {
        Self { module, generics: Vec::new(), this: None, sees_kube_rules: false }
    }

    /// What `Self` or a generic parameter stands for.
    pub fn parameter(&self, name: &str) -> Option<Type> {
        let generic = self.generics.iter().rfind(|(own, _)| own == name).map(|(_, ty)| ty);
        generic.or(self.this.as_ref().filter(|_| name == "Self")).cloned()
    }

    pub fn arguments(&self) -> Rc<[Type]> {
        self.generics.iter().map(|(_, ty)| ty.clone()).collect()
    }
}

impl Stuck {
    pub fn diagnose(self, code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(code, message).or_at(self.span.as_ref()).with_note(self.cause)
    }
}

impl Frame {
    fn new(scope: Scope) -> Self {
        Self { scope, variables: Vec::new(), captured: 0 }
    }
}

impl Machine<'_> {
    fn spend(&self, steps: usize) -> Eval<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        if self.steps.get() > MOST_STEPS {
            stuck(format!("it takes more than {MOST_STEPS} steps"))
        } else {
            Ok(())
        }
    }

    fn deeper<T>(&self, step: impl FnOnce() -> Eval<T>) -> Eval<T> {
        self.spend(1)?;
        self.sources.descend(step).unwrap_or_else(|| stuck("it recurses too deep"))
    }

    /// Gives a stop that has no place yet the place of `node`.
    fn blame<T>(&self, node: &impl ToTokens, outcome: Eval<T>) -> Eval<T> {
        outcome.map_err(|exit| match exit {
            Exit::Stuck(Stuck { cause, span: None }) => {
                Exit::Stuck(Stuck { cause, span: self.sources.parser.span_of(node) })
            }
            other => other,
        })
    }

    fn call_path(&self, path: &syn::ExprPath, args: Vec<Val>, scope: &Scope) -> Eval {
        let function = self.blame(path, self.path(path, &Frame::new(scope.clone())))?;
        self.blame(path, self.call(function, args))
    }

    fn field_default(
        &self,
        field: &syn::Field,
        serde: &attr::Field,
        container: Option<&attr::Default>,
        scope: &Scope,
    ) -> Eval {
        let value = match (serde.default(), container, &scope.this) {
            (attr::Default::Path(function), ..) => self.call_path(function, Vec::new(), scope)?,
            (attr::Default::None, Some(container), Some(this)) => {
                let whole = match container {
                    attr::Default::Path(function) => self.call_path(function, Vec::new(), scope)?,
                    _ => Val::Default,
                };
                self.field(
                    &self.coerce(whole, this)?,
                    &field.ident.as_ref().map(name_of).unwrap_or_default(),
                )?
            }
            _ => Val::Default,
        };
        self.coerce_to_written(value, &field.ty, scope)
    }

    fn discriminants(&self, decl: &Decl, scope: &Scope) -> Eval<Vec<i64>> {
        let mut values: Vec<i64> = Vec::new();
        for variant in decl.variants() {
            let next = match &variant.discriminant {
                Some((_, expr)) => self.expr(expr, &mut Frame::new(scope.clone()))?.int()?,
                None => values.last().map_or(0, |last| i128::from(*last) + 1),
            };
            values.push(next.try_into().or_else(|_| stuck("a discriminant is too large"))?);
        }
        Ok(values)
    }
}

impl Sources {
    fn machine<T>(
        &self,
        schemas: Option<&dyn Schemas>,
        run: impl FnOnce(&Machine<'_>) -> Eval<T>,
    ) -> Result<T, Stuck> {
        run(&Machine { sources: self, schemas, steps: Cell::new(0) }).map_err(|exit| match exit {
            Exit::Stuck(stuck) => stuck,
            _ => Stuck { cause: "it jumps out of the expression".into(), span: None },
        })
    }

    /// The value of an expression, as JSON.
    pub(super) fn evaluate(&self, expr: &syn::Expr, scope: &Scope) -> Result<Value, Stuck> {
        self.machine(None, |m| {
            m.blame(expr, m.serialize(&m.expr(expr, &mut Frame::new(scope.clone()))?))
        })
    }

    /// The value of what `json!` takes.
    pub(super) fn evaluate_json(&self, tokens: TokenStream, scope: &Scope) -> Result<Value, Stuck> {
        self.machine(None, |m| m.json(tokens, &mut Frame::new(scope.clone())))
    }

    /// The default that schemars states for a field: none if serde would skip it, or if it is null.
    pub(super) fn field_default(
        &self,
        field: &syn::Field,
        serde: &attr::Field,
        container: Option<&attr::Default>,
        scope: &Scope,
    ) -> Result<Option<Value>, Stuck> {
        self.machine(None, |m| {
            let value = m
                .field_default(field, serde, container, scope)
                .and_then(|value| m.serialize_field(&value, serde, scope));
            Ok(m.blame(&field.ident, value)?.filter(|value| !value.is_null()))
        })
    }

    /// What serde fills in for a field, even if it would then skip it, as far as that is known.
    pub(super) fn serde_default(
        &self,
        field: &syn::Field,
        serde: &attr::Field,
        container: Option<&attr::Default>,
        scope: &Scope,
    ) -> Option<Value> {
        let value =
            self.machine(None, |m| m.serialize(&m.field_default(field, serde, container, scope)?));
        value.ok().filter(|value| !value.is_null() && serde.serialize_with().is_none())
    }

    pub(super) fn discriminants(&self, decl: &Decl, scope: &Scope) -> Result<Vec<i64>, Stuck> {
        self.machine(None, |m| m.discriminants(decl, scope))
    }

    pub(super) fn schema_name(&self, ty: &Type) -> Option<String> {
        let name = self.machine(None, |m| {
            m.serialize(&m.call_impl(ty, "JsonSchema", "schema_name", Vec::new())?)
        });
        name.ok()?.as_str().map(str::to_owned)
    }

    pub(super) fn run_snippet(
        &self,
        snippet: &Snippet,
        input: Option<Value>,
        schemas: &dyn Schemas,
    ) -> Result<Value, Diagnostic> {
        let outcome = self.machine(Some(schemas), |m| match snippet {
            Snippet::JsonSchemaOf(ty) => m.serialize(&m.call_impl(
                &Type::Named(ty.clone()),
                "JsonSchema",
                "json_schema",
                vec![Val::Generator],
            )?),
            Snippet::Function(written, scope) => {
                let function = m.expr(written, &mut Frame::new(scope.clone()))?;
                let edited = input.map(Val::from);
                let made = m.blame(
                    written,
                    m.call(function, vec![edited.clone().unwrap_or(Val::Generator)]),
                )?;
                m.blame(written, m.serialize(&edited.unwrap_or(made)))
            }
        });
        outcome.map_err(|stuck| {
            stuck
                .diagnose(Code::UnknownSchema, "cannot compute this schema without running code")
                .with_help(WAYS_OUT)
        })
    }
}
