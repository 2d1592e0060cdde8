//! Blocks, branches, loops and the ways out of them.

use quote::ToTokens;

use super::expr::place_of;
use super::{Checked, Checker, Typed, Variable};
use crate::source::lookup::Cause;
use crate::source::names::Namespace;
use crate::source::syntax::attrs::attributes_of;
use crate::source::syntax::parser::Parser;
use crate::source::types::body::{Expr, LabelId, Pat};
use crate::source::types::{Head, Mutability, Ty};

/// The positions of the variants in the stub of std.
const NONE: usize = 0;
const SOME: usize = 1;
const OK: usize = 0;
const ERR: usize = 1;

/// A loop, or a block with a label.
pub(super) struct Breakable {
    name: Option<syn::Ident>,
    exit: LabelId,
    /// What `continue` breaks out of. A block has none.
    round: Option<LabelId>,
    ty: Ty,
    is_left: bool,
}

/// The one type of several branches.
struct Join {
    ty: Ty,
    has_value: bool,
}

pub(super) fn never() -> Ty {
    Ty::leaf(Head::Never)
}

impl Join {
    fn finish(self, expr: Expr) -> Typed {
        Typed { expr, ty: if self.has_value { self.ty } else { never() } }
    }
}

impl Checker<'_> {
    fn diverges(&self, ty: &Ty) -> bool {
        *self.table.shallow(ty).head() == Head::Never
    }

    fn join(&mut self, expected: Option<&Ty>) -> Join {
        let stated = expected.filter(|ty| {
            self.table.open_kind(ty).is_none()
                && !matches!(self.table.shallow(ty).head(), Head::Slice)
        });
        Join { ty: stated.cloned().unwrap_or_else(|| self.table.fresh()), has_value: false }
    }

    fn add_branch(&mut self, join: &mut Join, value: Typed, place: proc_macro2::Span) -> Expr {
        join.has_value |= !self.diverges(&value.ty);
        self.coerce(value, &join.ty, place)
    }

    pub(super) fn block(&mut self, block: &syn::Block, expected: Option<&Ty>) -> Typed {
        self.scoped(|this| {
            if block.stmts.iter().any(|statement| matches!(statement, syn::Stmt::Item(_))) {
                this.enter_items(Some(block), &block.stmts);
            }
            this.statements(&block.stmts, expected)
        })
    }

    /// Brings the items among some statements into scope.
    pub(super) fn enter_items(&mut self, block: Option<&syn::Block>, statements: &[syn::Stmt]) {
        let (names, outer) = (&self.program.names, self.scope.site.module);
        let braces = block
            .and_then(|block| names.parser.span(block.brace_token.span.join()))
            .filter(|braces| self.expansions.is_empty() && braces.text().starts_with('{'));
        self.scope.site = match braces {
            Some(braces) => {
                names.enter_block(self.scope.site, &braces.part(1..braces.range.len() - 1))
            }
            None => {
                let items = statements
                    .iter()
                    .filter(|statement| matches!(statement, syn::Stmt::Item(_)))
                    .map(ToTokens::to_token_stream)
                    .collect();
                let call = self
                    .expansions
                    .first()
                    .copied()
                    .or(block.map(|block| block.brace_token.span.open()))
                    .and_then(|call| names.parser.span(call));
                call.map_or(self.scope.site, |call| {
                    names.enter_made_block(self.scope.site, items, &call)
                })
            }
        };

        // Variables are looked for before items, so an item that hides one would be passed over.
        let inner = self.scope.site.module;
        let is_hidden = |variable: &&Variable| {
            inner != outer && names.block_may_have(inner, &variable.name, Namespace::Value)
        };
        if let Some(place) = self.variables.iter().find(is_hidden).map(|variable| variable.span) {
            self.refuse(Cause::new("an item of an inner block may hide this variable"), place);
        }
    }

    pub(super) fn statements(&mut self, statements: &[syn::Stmt], expected: Option<&Ty>) -> Typed {
        let is_code = |statement: &&syn::Stmt| match statement {
            syn::Stmt::Item(_) => false,
            syn::Stmt::Local(local) => self.is_enabled(&local.attrs),
            syn::Stmt::Macro(call) => self.is_enabled(&call.attrs),
            syn::Stmt::Expr(expr, _) => self.is_enabled(attributes_of(expr)),
        };
        let statements: Vec<&syn::Stmt> = statements.iter().filter(is_code).collect();
        let (mut steps, mut ending) = (Vec::new(), Ty::unit());
        for (index, statement) in statements.iter().enumerate() {
            let is_tail = index + 1 == statements.len()
                && matches!(
                    statement,
                    syn::Stmt::Expr(_, None)
                        | syn::Stmt::Macro(syn::StmtMacro { semi_token: None, .. })
                );
            let expected = expected.filter(|_| is_tail);
            let step = match statement {
                syn::Stmt::Expr(expr, _) => Ok(self.expr(expr, expected)),
                syn::Stmt::Macro(call) => {
                    self.macro_statement(&call.mac, expected).map_err(|cause| {
                        self.spanned(cause, super::expr::place_of_path(&call.mac.path))
                    })
                }
                syn::Stmt::Local(local) => self
                    .let_statement(local)
                    .map_err(|cause| self.spanned(cause, local.let_token.span)),
                syn::Stmt::Item(_) => continue,
            };
            let step = step.unwrap_or_else(|cause| self.stop(cause));
            steps.push(step.expr);
            if is_tail {
                let ty = if self.diverges(&ending) && *step.ty.head() == Head::Tuple {
                    ending
                } else {
                    step.ty
                };
                return Typed { expr: Expr::Block(steps), ty };
            }
            // A statement that could not be checked may be one that never ends, such as `bail!`.
            if self.diverges(&step.ty)
                || (matches!(step.ty.head(), Head::Unknown(_)) && index + 1 == statements.len())
            {
                ending = step.ty;
            }
        }
        steps.push(Expr::unit());
        Typed { expr: Expr::Block(steps), ty: ending }
    }

    fn let_statement(&mut self, local: &syn::Local) -> Checked {
        let (pattern, stated) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.written_type(&typed.ty))),
            pattern => (pattern, None),
        };
        let value = match (&local.init, stated) {
            (Some(init), Some(ty)) => Typed { expr: self.coerced(&init.expr, &ty), ty },
            (Some(init), None) => self.expr(&init.expr, None),
            (None, stated) if matches!(pattern, syn::Pat::Ident(_)) => {
                Typed { expr: Expr::unit(), ty: stated.unwrap_or_else(|| self.table.fresh()) }
            }
            (None, _) => return Err(Cause::new("a pattern without a value is not supported")),
        };
        let otherwise = local
            .init
            .as_ref()
            .and_then(|init| init.diverge.as_ref())
            .map(|(_, otherwise)| self.expr(otherwise, None).expr);
        let test = self.test(pattern, value)?;
        let expr = match otherwise {
            Some(otherwise) => Expr::branch(test, Expr::unit(), otherwise),
            None => test,
        };
        Ok(Typed { expr, ty: Ty::unit() })
    }

    fn test(&mut self, pattern: &syn::Pat, value: Typed) -> Checked<Expr> {
        Ok(Expr::Let(Box::new(self.pattern_on(pattern, &value)?), Box::new(value.expr)))
    }

    pub(super) fn let_test(&mut self, test: &syn::ExprLet) -> Checked {
        let value = self.expr(&test.expr, None);
        Ok(Typed { expr: self.test(&test.pat, value)?, ty: Ty::bool() })
    }

    pub(super) fn branch(&mut self, branch: &syn::ExprIf, expected: Option<&Ty>) -> Typed {
        let place = branch.if_token.span;
        let mut join = self.join(if branch.else_branch.is_some() { expected } else { None });
        let (condition, then) = self.scoped(|this| {
            let condition = this.coerced(&branch.cond, &Ty::bool());
            let then = this.block(&branch.then_branch, Some(&join.ty.clone()));
            (condition, this.add_branch(&mut join, then, place))
        });
        let otherwise = match &branch.else_branch {
            Some((_, otherwise)) => self.expr(otherwise, Some(&join.ty)),
            None => Typed { expr: Expr::unit(), ty: Ty::unit() },
        };
        let otherwise = self.add_branch(&mut join, otherwise, place);
        join.finish(Expr::branch(condition, then, otherwise))
    }

    pub(super) fn choice(&mut self, choice: &syn::ExprMatch, expected: Option<&Ty>) -> Checked {
        let (value, mut join) = (self.expr(&choice.expr, None), self.join(expected));
        let mut arms = Vec::new();
        for arm in choice.arms.iter().filter(|arm| self.is_enabled(&arm.attrs)).collect::<Vec<_>>()
        {
            arms.push(self.scoped(|this| {
                let pattern = this.pattern_on(&arm.pat, &value)?;
                let result = this.expr(&arm.body, Some(&join.ty));
                Ok::<_, Cause>((pattern, this.add_branch(&mut join, result, place_of(&arm.body))))
            })?);
        }
        Ok(join.finish(Expr::Match(Box::new(value.expr), arms)))
    }

    /// Gives what `inside` made of the labels, and whether a `break` leaves it.
    fn breakable<T>(
        &mut self,
        name: Option<&syn::Label>,
        ty: &Ty,
        is_loop: bool,
        inside: impl FnOnce(&mut Self, LabelId, LabelId) -> T,
    ) -> (T, bool) {
        let (exit, round) = (self.label(), self.label());
        let name = name.map(|label| label.name.ident.clone());
        self.breakables.push(Breakable {
            name,
            exit,
            round: is_loop.then_some(round),
            ty: ty.clone(),
            is_left: false,
        });
        let made = self.scoped(|this| inside(this, exit, round));
        (made, self.breakables.pop().is_some_and(|breakable| breakable.is_left))
    }

    fn loop_body(&mut self, body: &syn::Block, round: LabelId) -> Expr {
        Expr::Labelled(round, Box::new(self.block(body, None).expr))
    }

    pub(super) fn labelled_block(
        &mut self,
        block: &syn::ExprBlock,
        expected: Option<&Ty>,
    ) -> Typed {
        if block.label.is_none() {
            return self.block(&block.block, expected);
        }
        let ty = self.join(expected).ty;
        let (expr, _) = self.breakable(block.label.as_ref(), &ty, false, |this, exit, _| {
            let value = this.block(&block.block, Some(&ty));
            Expr::Labelled(
                exit,
                Box::new(this.coerce(value, &ty, block.block.brace_token.span.close())),
            )
        });
        Typed { expr, ty }
    }

    pub(super) fn endless_loop(&mut self, endless: &syn::ExprLoop, expected: Option<&Ty>) -> Typed {
        let ty = self.join(expected).ty;
        let (expr, is_left) =
            self.breakable(endless.label.as_ref(), &ty, true, |this, exit, round| {
                repeated(exit, this.loop_body(&endless.body, round))
            });
        Typed {
            expr: self.at(endless.loop_token.span, expr),
            ty: if is_left { ty } else { never() },
        }
    }

    pub(super) fn while_loop(&mut self, written: &syn::ExprWhile) -> Typed {
        let (expr, _) =
            self.breakable(written.label.as_ref(), &Ty::unit(), true, |this, exit, round| {
                let condition = this.coerced(&written.cond, &Ty::bool());
                repeated(
                    exit,
                    Expr::branch(condition, this.loop_body(&written.body, round), leave(exit)),
                )
            });
        Typed { expr: self.at(written.while_token.span, expr), ty: Ty::unit() }
    }

    pub(super) fn for_loop(&mut self, each: &syn::ExprForLoop) -> Checked {
        let source = self.expr(&each.expr, None);
        let source_type = self.needed(&source.ty)?;
        let (iterator, local) = (
            self.trait_call("IntoIterator", "into_iter", vec![source_type], vec![source.expr])?,
            self.local(),
        );
        let iterator_type = self.needed(&iterator.ty)?;
        let borrowed = self.borrow(Expr::Local(local), Mutability::Mutable);
        let next = self.trait_call("Iterator", "next", vec![iterator_type], vec![borrowed])?;
        let (rounds, _) =
            self.breakable(each.label.as_ref(), &Ty::unit(), true, |this, exit, round| {
                let item = Pat::tuple(SOME, vec![this.pattern(&each.pat, &next.ty.args()[0])?]);
                Ok::<_, Cause>(repeated(
                    exit,
                    Expr::branch(
                        Expr::Let(Box::new(item), Box::new(next.expr)),
                        this.loop_body(&each.body, round),
                        leave(exit),
                    ),
                ))
            });
        let expr = Expr::Block(vec![
            Expr::Let(Box::new(Pat::bind(local)), Box::new(iterator.expr)),
            rounds?,
        ]);
        Ok(Typed { expr: self.at(each.for_token.span, expr), ty: Ty::unit() })
    }

    fn target(&mut self, label: Option<&syn::Lifetime>) -> Checked<&mut Breakable> {
        // A macro's labels and its caller's do not see each other.
        let has_expanded = self.has_expanded;
        let is_same = |a: &syn::Ident, b: &syn::Ident| {
            a == b && (!has_expanded || Parser::context(a.span()) == Parser::context(b.span()))
        };
        let is_meant = |breakable: &&mut Breakable| {
            label.map_or(breakable.round.is_some(), |label| {
                breakable.name.as_ref().is_some_and(|name| is_same(&label.ident, name))
            })
        };
        self.breakables
            .iter_mut()
            .rfind(is_meant)
            .ok_or_else(|| Cause::new("it jumps out of the expression"))
    }

    pub(super) fn break_out(&mut self, exit: &syn::ExprBreak) -> Checked {
        let target = self.target(exit.label.as_ref())?;
        target.is_left = true;
        let (label, ty) = (target.exit, target.ty.clone());
        Ok(self.jump(label, exit.expr.as_deref(), &ty, exit.break_token.span))
    }

    pub(super) fn skip_ahead(&mut self, skip: &syn::ExprContinue) -> Checked {
        let round = self
            .target(skip.label.as_ref())?
            .round
            .ok_or_else(|| Cause::new("only a loop can be continued"))?;
        Ok(Typed { expr: leave(round), ty: never() })
    }

    fn innermost_function(&self) -> Checked<super::Returns> {
        self.returns.last().cloned().ok_or_else(|| Cause::new("it jumps out of the expression"))
    }

    pub(super) fn return_early(&mut self, exit: &syn::ExprReturn) -> Checked {
        let function = self.innermost_function()?;
        Ok(self.jump(function.label, exit.expr.as_deref(), &function.ty, exit.return_token.span))
    }

    fn jump(
        &mut self,
        label: LabelId,
        value: Option<&syn::Expr>,
        ty: &Ty,
        place: proc_macro2::Span,
    ) -> Typed {
        let value = match value {
            Some(value) => self.coerced(value, ty),
            None => self.coerce(Typed { expr: Expr::unit(), ty: Ty::unit() }, ty, place),
        };
        Typed { expr: Expr::Break(label, Box::new(value)), ty: never() }
    }

    pub(super) fn question_mark(&mut self, question: &syn::ExprTry) -> Checked {
        let (value, function) = (self.expr(&question.expr, None), self.innermost_function()?);
        let (ty, local) = (self.needed(&value.ty)?, self.local());
        let (success, failure, early) = if ty.adt() == Some(self.program.std("Option")) {
            let returned = self.program.std_type("Option", vec![self.table.fresh()]);
            self.equate(&function.ty, &returned, question.question_token.span);
            (SOME, Pat::Any, Expr::tuple(NONE, Vec::new()))
        } else if ty.adt() == Some(self.program.std("Result")) {
            let returned = self.program.std_type("Result", self.table.fresh_args(2));
            self.equate(&function.ty, &returned, question.question_token.span);
            let converted = self.trait_call(
                "From",
                "from",
                vec![returned.args()[1].clone(), ty.args()[1].clone()],
                vec![Expr::Local(local)],
            )?;
            (OK, Pat::tuple(ERR, vec![Pat::bind(local)]), Expr::tuple(ERR, vec![converted.expr]))
        } else {
            return Err(Cause::new(format!("`?` is not known for `{}`", self.table.describe(&ty))));
        };
        let arms = vec![
            (Pat::tuple(success, vec![Pat::bind(local)]), Expr::Local(local)),
            (failure, Expr::Break(function.label, Box::new(early))),
        ];
        Ok(Typed { expr: Expr::Match(Box::new(value.expr), arms), ty: ty.args()[0].clone() })
    }
}

fn repeated(exit: LabelId, round: Expr) -> Expr {
    Expr::Labelled(exit, Box::new(Expr::Loop(Box::new(round))))
}

fn leave(label: LabelId) -> Expr {
    Expr::Break(label, Box::new(Expr::unit()))
}
