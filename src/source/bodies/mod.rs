//! Checks the types of a body, and writes it out in the form that the evaluator runs.
//!
//! What it does not know becomes an [`Expr::Stop`]. Types that do not fit together spoil the whole
//! body: the code compiles, so the fault is in what was inferred, and may be anywhere.

mod call;
mod coerce;
#[cfg(test)]
mod construct_coverage;
mod constructs;
mod control;
mod expr;
mod format;
mod json;
mod macros;
mod method;
mod operator;
mod path;
mod pattern;

use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};
use proc_macro2::Span as TokenSpan;

use crate::source::lookup::Cause;
use crate::source::names::Item;
use crate::source::syntax::args::name_of;
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::definition::Definition;
use crate::source::syntax::parser::Parser;
use crate::source::types::body::{
    Body, Callee, CalleeId, Expr, Function, LabelId, LocalId, Pat, TyId,
};
use crate::source::types::infer::{Obligation, Table, VarKind};
use crate::source::types::signature::Signature;
use crate::source::types::ty::Parts;
use crate::source::types::{Head, Label, Program, Scope, TraitRef, Ty};

struct Typed {
    expr: Expr,
    ty: Ty,
}

type Checked<T = Typed> = Result<T, Cause>;

struct Variable {
    name: String,
    span: TokenSpan,
    local: LocalId,
    ty: Ty,
}

/// A function or a closure, for `return` and `?`.
#[derive(Clone)]
struct Returns {
    label: LabelId,
    ty: Ty,
}

struct Checker<'a> {
    program: &'a Program,
    table: Table<'a>,
    scope: Scope,
    /// It is a stub's code, so a stop in it has the place of the user's call.
    is_built_in: bool,
    /// Those in scope, innermost last.
    variables: Vec<Variable>,
    /// Each use of a variable, so that a closure can tell what it captures.
    uses: Vec<LocalId>,
    locals: usize,
    labels: usize,
    returns: Vec<Returns>,
    breakables: Vec<control::Breakable>,
    types: Vec<Ty>,
    callees: Vec<Callee>,
    /// Those of the callees that `*` or `[]` stands for.
    implicit_calls: Vec<usize>,
    /// The macro calls that are being expanded.
    expansions: Vec<TokenSpan>,
    /// Whether any has been, so that two variables of one name may be different ones.
    has_expanded: bool,
    /// The first part that could not be checked. It may have been what fixed some number's type.
    first_unknown: Option<Cause>,
    /// Why no part of it can be trusted, such as types that do not fit together.
    refusal: Option<Cause>,
    /// The variables that a closure without `move` names, and those that get a new value outside of one.
    borrowed_by_closures: Vec<LocalId>,
    assigned: Vec<(LocalId, TokenSpan)>,
    /// The variables that are changed, or borrowed in order to be.
    changed: Vec<LocalId>,
    /// The first variable of the closure that is being checked.
    first_own_local: usize,
    /// Only a function without parameters can be a default, whose fields may be wanted one by one.
    defers_fields: bool,
}

impl Program {
    /// `None` for a function or a constant that has no body.
    pub fn check_definition(
        &self,
        item: &Item,
        definition: &Definition,
        signature: &Signature,
        args: &[Ty],
    ) -> Result<Option<Body>, Cause> {
        let label = |(index, ty): (usize, &Ty)| match ty.head() {
            Head::Const(_) => ty.clone(),
            _ => ty.labelled(Label::Parameter { index, target: ty.clone() }),
        };
        let args: Vec<Ty> = args.iter().enumerate().map(label).collect();
        let mut checker = Checker::new(self, signature.generics.scope.substitute(&args));
        checker.defers_fields = signature.parameters.is_empty() && !checker.is_built_in;
        let result = checker.table.normalize(&signature.result.substitute(&args));
        let function = match definition {
            Definition::Function { body: None, .. } | Definition::Constant { value: None, .. } => {
                return Ok(None);
            }
            Definition::Constant { value: Some(value), .. } => {
                checker.function(Vec::new(), &result, |checker| checker.coerced(value, &result))
            }
            Definition::Function { signature: written, body: Some(block) } => {
                let mut parameters = Vec::new();
                for (input, ty) in written.inputs.iter().zip(&signature.parameters) {
                    let ty = checker.table.normalize(&ty.substitute(&args));
                    parameters.push(match input {
                        syn::FnArg::Typed(input) => checker.pattern(&input.pat, &ty)?,
                        syn::FnArg::Receiver(receiver) => {
                            Pat::bind(checker.declare("self".into(), receiver.self_token.span, ty))
                        }
                    });
                }
                checker.function(parameters, &result, |checker| {
                    let value = checker.block(block, Some(&result));
                    checker.coerce(value, &result, block.brace_token.span.close())
                })
            }
        };
        let place = Some(item.name_span()).filter(|_| !checker.is_built_in);
        checker.finish(function, &result).map(Some).map_err(|cause| cause.or_at(place.as_ref()))
    }

    /// An expression in an attribute or in a type, as a function without parameters.
    pub fn check_expression(
        &self,
        expr: &syn::Expr,
        ty: Option<&Ty>,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        let mut checker = Checker::new(self, scope.clone());
        let result =
            ty.map(|ty| checker.table.normalize(ty)).unwrap_or_else(|| checker.table.fresh());
        let function =
            checker.function(Vec::new(), &result, |checker| checker.coerced(expr, &result));
        checker.finish(function, &result)
    }

    /// A function that passes its parameters on to the one at `path`.
    pub fn check_application(
        &self,
        path: &syn::ExprPath,
        parameters: &[Ty],
        result: Option<&Ty>,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        let names: Vec<syn::Ident> =
            (0..parameters.len()).map(|index| quote::format_ident!("argument{index}")).collect();
        let call = syn::Expr::Call(syn::ExprCall {
            attrs: Vec::new(),
            func: Box::new(syn::Expr::Path(path.clone())),
            paren_token: Default::default(),
            args: names
                .iter()
                .map(|name| syn::Expr::Path(crate::source::syntax::args::as_expr(name.clone())))
                .collect(),
        });
        self.check_function(&Vec::from_iter(names.iter().zip(parameters)), &call, result, scope)
    }

    pub fn check_function(
        &self,
        parameters: &[(&syn::Ident, &Ty)],
        value: &syn::Expr,
        result: Option<&Ty>,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        let mut checker = Checker::new(self, scope.clone());
        let mut patterns = Vec::new();
        for (name, ty) in parameters {
            let ty = checker.table.normalize(ty);
            patterns.push(Pat::bind(checker.declare(name_of(name), name.span(), ty)));
        }
        let result =
            result.map(|ty| checker.table.normalize(ty)).unwrap_or_else(|| checker.table.fresh());
        let function =
            checker.function(patterns, &result, |checker| checker.coerced(value, &result));
        checker.finish(function, &result)
    }
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program, scope: Scope) -> Self {
        Self {
            program,
            table: Table::new(program),
            is_built_in: program.names.crate_of(scope.site.module).built_in.is_some(),
            scope,
            variables: Vec::new(),
            uses: Vec::new(),
            locals: 0,
            labels: 0,
            returns: Vec::new(),
            breakables: Vec::new(),
            types: Vec::new(),
            callees: Vec::new(),
            implicit_calls: Vec::new(),
            expansions: Vec::new(),
            has_expanded: false,
            first_unknown: None,
            refusal: None,
            borrowed_by_closures: Vec::new(),
            assigned: Vec::new(),
            changed: Vec::new(),
            first_own_local: 0,
            defers_fields: false,
        }
    }

    fn function(
        &mut self,
        parameters: Vec<Pat>,
        result: &Ty,
        value: impl FnOnce(&mut Self) -> Expr,
    ) -> Function {
        let label = self.label();
        self.returns.push(Returns { label, ty: result.clone() });
        let outer_loops = std::mem::take(&mut self.breakables);
        let value = value(self);
        self.breakables = outer_loops;
        self.returns.pop();
        Function { parameters, label, value }
    }

    fn finish(mut self, function: Function, result: &Ty) -> Result<Body, Cause> {
        self.solve();
        if self.first_unknown.is_none() && !self.table.has_guessed {
            self.table.fall_back();
            self.solve();
        }
        // Such a closure has taken the old value for itself, if the code compiles and it is still in use.
        if let Some((_, place)) =
            self.assigned.iter().find(|(local, _)| self.borrowed_by_closures.contains(local))
        {
            self.refuse(
                Cause::new("a closure names this variable, and may have taken its value"),
                *place,
            );
        }
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        let first_unknown = self
            .first_unknown
            .unwrap_or_else(|| Cause::new("only the compiler can infer a type here"));
        let open = std::cell::LazyCell::new(|| {
            Ty::unknown(
                Diagnostic::new(Code::UnresolvedType, first_unknown.reason)
                    .or_at(first_unknown.span.as_ref()),
            )
        });
        let close = |ty: &Ty| {
            let resolved = self.table.resolve(ty).without_parameter_labels();
            resolved.replace(Parts::VAR, &mut |part| {
                matches!(part.head(), Head::Var(_)).then(|| open.clone())
            })
        };
        Ok(Body {
            function,
            result: close(result),
            locals: self.locals,
            types: self.types.iter().map(close).collect(),
            callees: self
                .callees
                .iter()
                .map(|callee| Callee {
                    def: callee.def,
                    args: callee.args.iter().map(close).collect(),
                })
                .collect(),
        })
    }

    /// An impl that is not found stops only the call that needs it.
    fn solve(&mut self) {
        if !self.table.pending.is_empty()
            && let Err(cause) = self.table.solve()
            && self.table.has_guessed
        {
            self.first_unknown.get_or_insert(cause);
        }
    }

    /// A type with all that is known of it so far.
    fn known(&mut self, ty: &Ty) -> Ty {
        if self.table.open_kind(ty).is_some() {
            self.solve();
        }
        if self.table.open_kind(ty) == Some(VarKind::Any) && !self.is_built_in {
            self.infer_from_bounds(ty);
        }
        self.table.shallow(ty)
    }

    /// With `S: AsRef<str>`, `.as_ref()` of an `S` gives a `&str`, whatever else the real type has.
    fn infer_from_bounds(&mut self, open: &Ty) {
        let open = self.table.shallow(open);
        for obligation in self.table.pending.clone() {
            let Obligation::Implements(goal) = obligation else { continue };
            let goal = goal.map(|ty| self.table.resolve(ty));
            // The method may have been found for what a reference leads to.
            let referent = |ty: &Ty| {
                let inner =
                    |ty: &Ty| matches!(ty.head(), Head::Ref(_)).then(|| ty.args()[0].clone());
                std::iter::successors(Some(ty.without_parameter_labels()), inner).last()
            };
            let is_for_it = |bound: &&TraitRef| {
                bound.def == goal.def && referent(&bound.args[0]) == referent(&goal.args[0])
            };
            let Some(place) = goal.args.iter().position(|ty| *ty == open) else { continue };
            if let [bound] = Vec::from_iter(self.scope.bounds().filter(is_for_it))[..] {
                self.table.unify(&open, &bound.args[place].clone());
            }
        }
    }

    /// As `known`, for a type that the code looks into.
    fn needed(&mut self, ty: &Ty) -> Checked<Ty> {
        let ty = self.known(ty);
        match ty.head() {
            Head::Unknown(unknown) => Err(Cause::from(&*unknown.0)),
            _ if self.table.open_kind(&ty) == Some(VarKind::Any) => Err(self
                .first_unknown
                .clone()
                .unwrap_or_else(|| Cause::new("only the compiler can infer a type here"))),
            _ => Ok(ty),
        }
    }

    fn equate(&mut self, expected: &Ty, found: &Ty, place: TokenSpan) {
        if !self.table.unify(expected, found) && self.refusal.is_none() {
            self.refusal = Some(self.spanned(self.table.mismatch(expected, found), place));
        }
    }

    /// Gives the whole body up, for what is at `place` may change the meaning of code that is reached sooner.
    fn refuse(&mut self, cause: Cause, place: TokenSpan) {
        if self.refusal.is_none() && !self.is_built_in {
            self.refusal = Some(self.spanned(cause, place));
        }
    }

    fn spanned(&self, cause: Cause, place: TokenSpan) -> Cause {
        if cause.span.is_some() || self.is_built_in {
            cause
        } else {
            cause.or_at(self.program.names.parser.span(place).as_ref())
        }
    }

    fn at(&self, place: TokenSpan, expr: Expr) -> Expr {
        match (!self.is_built_in).then(|| self.program.names.parser.span(place)).flatten() {
            Some(span) => Expr::At(span, Box::new(expr)),
            None => expr,
        }
    }

    fn stop(&mut self, cause: Cause) -> Typed {
        self.first_unknown.get_or_insert_with(|| cause.clone());
        let ty = Ty::unknown(
            Diagnostic::new(Code::UnresolvedType, cause.reason.clone()).or_at(cause.span.as_ref()),
        );
        Typed { expr: Expr::Stop(cause), ty }
    }

    fn written_type(&mut self, ty: &syn::Type) -> Ty {
        self.table.normalize(&self.program.resolve_type(&self.parser().type_ref(ty), &self.scope))
    }

    fn path_type(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Ty {
        self.table.normalize(
            &self.program.resolve_type(&self.parser().path_type(qself, path), &self.scope),
        )
    }

    fn type_arguments(&self, arguments: &syn::PathArguments) -> Vec<Ty> {
        self.program.type_arguments(&self.parser().arguments(arguments), &self.scope)
    }

    fn parser(&self) -> &'a Parser {
        &self.program.names.parser
    }

    fn type_id(&mut self, ty: &Ty) -> TyId {
        self.types.push(ty.clone());
        TyId(self.types.len() - 1)
    }

    fn callee_id(&mut self, callee: Callee) -> CalleeId {
        self.callees.push(callee);
        CalleeId(self.callees.len() - 1)
    }

    fn label(&mut self) -> LabelId {
        self.labels += 1;
        LabelId(self.labels - 1)
    }

    fn local(&mut self) -> LocalId {
        self.locals += 1;
        LocalId(self.locals - 1)
    }

    fn declare(&mut self, name: String, span: TokenSpan, ty: Ty) -> LocalId {
        let local = self.local();
        self.variables.push(Variable { name, span, local, ty });
        local
    }

    /// A macro's variables and its caller's do not see each other.
    fn variable(&mut self, name: &str, span: TokenSpan) -> Option<Typed> {
        let is_meant = |variable: &&Variable| {
            variable.name == name
                && (!self.has_expanded || Parser::context(variable.span) == Parser::context(span))
        };
        let variable = self.variables.iter().rfind(is_meant)?;
        self.uses.push(variable.local);
        Some(Typed { expr: Expr::Local(variable.local), ty: variable.ty.clone() })
    }

    /// Runs `inner`, and then forgets the variables and the items that it declared.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, site) = (self.variables.len(), self.scope.site);
        let outcome = inner(self);
        self.variables.truncate(variables);
        self.scope.site = site;
        outcome
    }

    /// Whether the `cfg`s among some attributes hold.
    fn is_enabled(&self, attrs: &[syn::Attribute]) -> bool {
        let Some(first) = attrs.first() else { return true };
        // A macro may have put an attribute together from several places, so its tokens are read.
        let text = quote::quote!(#(#attrs)*).to_string();
        let file = match self.parser().span(first.pound_token.span) {
            Some(place) => SourceFile::expansion(&place, text),
            None => SourceFile::new(PathBuf::new(), text),
        };
        let attrs = Attr::all_in(&Span::new(&file, 0..file.text.len()));
        self.program.names.passes_cfg(&attrs, self.scope.site.module)
    }
}
