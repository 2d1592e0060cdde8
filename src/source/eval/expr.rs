//! Expressions, statements and blocks.

use std::rc::Rc;

use syn::{Expr, Lit, Stmt};

use super::value::{Function, Val};
use super::{Eval, Exit, Frame, Machine, schema_object, stuck};
use crate::source::syntax::args::name_of;

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

pub(super) fn literal(literal: &Lit) -> Eval {
    let single =
        |number: f64, suffix: &str| if suffix == "f32" { f64::from(number as f32) } else { number };
    let parsed = match literal {
        Lit::Str(text) => Ok(Val::Str(text.value())),
        Lit::Char(c) => Ok(Val::str(c.value())),
        Lit::Bool(flag) => Ok(Val::Bool(flag.value)),
        Lit::Byte(byte) => Ok(Val::Int(byte.value().into())),
        Lit::Int(n) if n.suffix().starts_with('f') => {
            n.base10_parse().map(|f| Val::Float(single(f, n.suffix())))
        }
        Lit::Int(n) => n.base10_parse().map(Val::Int),
        Lit::Float(n) => n.base10_parse().map(|f| Val::Float(single(f, n.suffix()))),
        _ => return stuck("this sort of literal is not supported"),
    };
    parsed.or_else(|_| stuck("the number is too large"))
}

impl Machine<'_> {
    pub(super) fn expr(&self, expr: &Expr, frame: &mut Frame) -> Eval {
        self.spend(1)?;
        let outcome = self.unblamed(expr, frame);
        self.blame(expr, outcome)
    }

    /// The value of an expression that is about to be looked into.
    pub(super) fn operand(&self, expr: &Expr, frame: &mut Frame) -> Eval {
        let value = self.expr(expr, frame)?;
        self.blame(expr, value.plain())
    }

    pub(super) fn exprs<'e>(
        &self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        frame: &mut Frame,
    ) -> Eval<Vec<Val>> {
        exprs.into_iter().map(|expr| self.expr(expr, frame)).collect()
    }

    fn unblamed(&self, expr: &Expr, frame: &mut Frame) -> Eval {
        match expr {
            Expr::Lit(written) => literal(&written.lit),
            Expr::Path(path) => self.path(path, frame),
            Expr::Paren(inner) => self.expr(&inner.expr, frame),
            Expr::Group(inner) => self.expr(&inner.expr, frame),
            Expr::Reference(reference) => match self.expr(&reference.expr, frame)? {
                value if reference.mutability.is_some() && !value.is_shared() => {
                    stuck("cannot follow `&mut` to this value")
                }
                value => Ok(value),
            },
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, frame),
            Expr::Const(block) => self.block(&block.block, frame),
            Expr::Unsafe(block) => self.block(&block.block, frame),
            Expr::Tuple(tuple) if tuple.elems.is_empty() => Ok(Val::Null),
            Expr::Tuple(tuple) => self.exprs(&tuple.elems, frame).map(Val::Tuple),
            Expr::Array(array) => self.exprs(&array.elems, frame).map(Val::list),
            Expr::Repeat(repeat) => self.repeat(&repeat.expr, &repeat.len, frame),
            Expr::Range(range) => self.range(range, frame),
            Expr::Struct(literal) => self.struct_literal(literal, frame),
            Expr::Field(access) => {
                self.field(&self.operand(&access.base, frame)?, &member_name(&access.member))
            }
            Expr::Index(index) => {
                self.index(&self.operand(&index.expr, frame)?, &self.operand(&index.index, frame)?)
            }
            Expr::Unary(unary) => self.unary(unary, frame),
            Expr::Binary(binary) => self.binary(binary, frame),
            Expr::Cast(cast) => self.cast(
                self.operand(&cast.expr, frame)?,
                &self.sources.resolve_type(&cast.ty, &frame.scope),
            ),
            Expr::Assign(assign) => {
                let value = self.expr(&assign.right, frame)?;
                self.assign(&assign.left, value, frame).map(|()| Val::Null)
            }
            Expr::Call(call) => {
                let function = self.expr(&call.func, frame)?;
                self.call(function, self.exprs(&call.args, frame)?)
            }
            Expr::MethodCall(call) => self.method_call(call, frame),
            Expr::Macro(call) => self.macro_call(&call.mac, frame),
            Expr::Closure(closure) => {
                let captured = Frame { captured: frame.variables.len(), ..frame.clone() };
                Ok(Val::function(Function::Closure(closure.clone(), captured)))
            }
            Expr::If(branch) => self.branch(branch, frame),
            Expr::Let(test) => {
                let value = self.expr(&test.expr, frame)?;
                self.matches(&test.pat, &value, frame).map(Val::Bool)
            }
            Expr::Match(choice) => self.choose(choice, frame),
            Expr::ForLoop(each) => self.each(each, frame),
            Expr::Try(attempt) => match self.operand(&attempt.expr, frame)? {
                Val::Option(Some(value)) | Val::Result(Ok(value)) => Ok(*value),
                failed @ (Val::Option(_) | Val::Result(_)) => Err(Exit::Return(failed)),
                _ => stuck("`?` on a value that is no `Option` or `Result`"),
            },
            Expr::Return(exit) => Err(Exit::Return(
                exit.expr.as_ref().map_or(Ok(Val::Null), |value| self.expr(value, frame))?,
            )),
            Expr::Break(exit) if exit.label.is_none() => Err(Exit::Break),
            Expr::Continue(exit) if exit.label.is_none() => Err(Exit::Continue),
            _ => stuck("this sort of expression is not supported"),
        }
    }

    /// Runs `step`, and then forgets the variables that it bound.
    fn scoped<T>(frame: &mut Frame, step: impl FnOnce(&mut Frame) -> Eval<T>) -> Eval<T> {
        let (count, module) = (frame.variables.len(), frame.scope.module);
        let outcome = step(frame);
        frame.variables.truncate(count);
        frame.scope.module = module;
        outcome
    }

    pub(super) fn block(&self, block: &syn::Block, frame: &mut Frame) -> Eval {
        Self::scoped(frame, |frame| {
            self.enter_items(block, frame)?;
            let mut last = Val::Null;
            for statement in &block.stmts {
                last = match statement {
                    Stmt::Item(_) => continue,
                    _ if !self.is_configured(statement, frame) => continue,
                    Stmt::Local(local) => self.local(local, frame).map(|()| Val::Null)?,
                    Stmt::Expr(expr, end) => self
                        .expr(expr, frame)
                        .map(|value| if end.is_some() { Val::Null } else { value })?,
                    Stmt::Macro(call) => {
                        self.blame(&call.mac.path, self.macro_call(&call.mac, frame))?
                    }
                };
            }
            Ok(last)
        })
    }

    fn is_configured(&self, statement: &Stmt, frame: &Frame) -> bool {
        let attrs = match statement {
            Stmt::Local(syn::Local { attrs, .. })
            | Stmt::Macro(syn::StmtMacro { attrs, .. })
            | Stmt::Expr(
                Expr::Block(syn::ExprBlock { attrs, .. })
                | Expr::Call(syn::ExprCall { attrs, .. })
                | Expr::MethodCall(syn::ExprMethodCall { attrs, .. })
                | Expr::Return(syn::ExprReturn { attrs, .. })
                | Expr::If(syn::ExprIf { attrs, .. }),
                _,
            ) => attrs,
            _ => return true,
        };
        self.holds(attrs, frame)
    }

    pub(super) fn holds(&self, attrs: &[syn::Attribute], frame: &Frame) -> bool {
        attrs.is_empty()
            || self.sources.configure(&mut attrs.to_vec(), frame.scope.module, &mut Vec::new())
    }

    /// Makes a nameless module of the items in a block.
    fn enter_items(&self, block: &syn::Block, frame: &mut Frame) -> Eval<()> {
        let items: Vec<_> =
            block.stmts.iter().filter(|statement| matches!(statement, Stmt::Item(_))).collect();
        if !items.is_empty() {
            self.spend(100)?;
            let parent = self.sources.module(frame.scope.module);
            let module = self.sources.new_module(
                parent.krate,
                Some(frame.scope.module),
                "",
                parent.dirs.clone(),
            );
            for span in items.into_iter().filter_map(|item| self.sources.parser.span_of(item)) {
                self.sources.add_items(module, &span.file, span.range.clone());
            }
            frame.scope.module = module;
        }
        Ok(())
    }

    fn local(&self, local: &syn::Local, frame: &mut Frame) -> Eval<()> {
        let Some(init) = &local.init else {
            return self.blame(local, stuck("a `let` with no value is not supported"));
        };
        let value = self.expr(&init.expr, frame)?;
        match (self.blame(&local.pat, self.matches(&local.pat, &value, frame))?, &init.diverge) {
            (true, _) => Ok(()),
            (false, Some((_, otherwise))) => self.expr(otherwise, frame).map(drop),
            (false, None) => self.blame(&local.pat, stuck("the pattern does not match")),
        }
    }

    fn branch(&self, branch: &syn::ExprIf, frame: &mut Frame) -> Eval {
        let taken = Self::scoped(frame, |frame| {
            self.expr(&branch.cond, frame)?
                .bool()?
                .then(|| self.block(&branch.then_branch, frame))
                .transpose()
        })?;
        match (taken, &branch.else_branch) {
            (Some(value), _) => Ok(value),
            (None, Some((_, otherwise))) => self.expr(otherwise, frame),
            (None, None) => Ok(Val::Null),
        }
    }

    fn choose(&self, choice: &syn::ExprMatch, frame: &mut Frame) -> Eval {
        let value = self.operand(&choice.expr, frame)?;
        for arm in &choice.arms {
            let taken = Self::scoped(frame, |frame| {
                let fits =
                    self.holds(&arm.attrs, frame) && self.matches(&arm.pat, &value, frame)?;
                fits.then(|| self.expr(&arm.body, frame)).transpose()
            })?;
            if let Some(result) = taken {
                return Ok(result);
            }
        }
        stuck("no arm matches")
    }

    fn each(&self, each: &syn::ExprForLoop, frame: &mut Frame) -> Eval {
        for item in self.expr(&each.expr, frame)?.items()? {
            self.spend(1)?;
            let round = Self::scoped(frame, |frame| {
                self.matches(&each.pat, &item, frame)?;
                self.block(&each.body, frame)
            });
            match round {
                Ok(_) | Err(Exit::Continue) => {}
                Err(Exit::Break) => break,
                Err(exit) => return Err(exit),
            }
        }
        Ok(Val::Null)
    }

    pub(super) fn repeat(&self, item: &Expr, count: &Expr, frame: &mut Frame) -> Eval {
        let (item, count) = (self.expr(item, frame)?, self.expr(count, frame)?.index()?);
        self.spend(count)?;
        (0..count).map(|_| self.copy(&item)).collect::<Eval<_>>().map(Val::list)
    }

    fn range(&self, range: &syn::ExprRange, frame: &mut Frame) -> Eval {
        let (Some(start), Some(end)) = (&range.start, &range.end) else {
            return stuck("an open range is not supported");
        };
        let (start, end) = (self.expr(start, frame)?.int()?, self.expr(end, frame)?.int()?);
        let end =
            end.saturating_add(i128::from(matches!(range.limits, syn::RangeLimits::Closed(_))));
        self.spend(usize::try_from(end.saturating_sub(start).max(0)).unwrap_or(usize::MAX))?;
        Ok(Val::Iter((start..end).map(Val::Int).collect()))
    }

    pub(super) fn field(&self, base: &Val, name: &str) -> Eval {
        let found = match base {
            Val::Record(record) => self
                .field_index(record, name)?
                .and_then(|index| record.fields.borrow().get(index).cloned()),
            Val::Tuple(items) => {
                name.parse().ok().and_then(|index: usize| items.get(index).cloned())
            }
            // `Quantity` and its like are held as their contents.
            _ if name == "0" => Some(base.clone()),
            Val::Map(map) => Some(schema_object::field(map, name)),
            _ => None,
        };
        match found {
            Some(Val::Stuck(cause)) => Err(Exit::Stuck((*cause).clone())),
            Some(value) => Ok(value),
            None => stuck(format!("cannot read the field `{name}`")),
        }
    }

    fn index(&self, base: &Val, index: &Val) -> Eval {
        match (base, index) {
            (Val::Map(map), Val::Str(key)) => {
                Ok(map.borrow().get(key).cloned().unwrap_or(Val::Null))
            }
            (Val::List(list), Val::Int(_)) => list
                .borrow()
                .get(index.index()?)
                .cloned()
                .map_or_else(|| stuck("out of bounds"), Ok),
            _ => stuck("cannot index this value"),
        }
    }

    pub(super) fn assign(&self, place: &Expr, value: Val, frame: &mut Frame) -> Eval<()> {
        match place {
            Expr::Paren(inner) => return self.assign(&inner.expr, value, frame),
            Expr::Infer(_) => return Ok(()),
            Expr::Path(path) => {
                let mut own = frame.variables.iter_mut().skip(frame.captured);
                if let Some((_, slot)) = own.rfind(|(name, _)| path.path.is_ident(name)) {
                    *slot = value;
                    return Ok(());
                }
            }
            Expr::Field(access) => {
                match (self.operand(&access.base, frame)?, member_name(&access.member)) {
                    (Val::Record(record), name) => {
                        if let Some(index) = self.field_index(&record, &name)? {
                            let value =
                                self.coerce_field(&record.ty, record.shape, index, value)?;
                            record.fields.borrow_mut()[index] = value;
                            return Ok(());
                        }
                    }
                    (Val::Map(map), name) => return schema_object::set_field(&map, &name, value),
                    _ => {}
                }
            }
            Expr::Index(index) => {
                match (self.operand(&index.expr, frame)?, self.operand(&index.index, frame)?) {
                    (Val::Map(map), Val::Str(key)) => {
                        map.borrow_mut().insert(key, value);
                        return Ok(());
                    }
                    // Assigning into a null makes an object of it, as serde_json does.
                    (Val::Null, Val::Str(key)) => {
                        return self.assign(&index.expr, Val::map([(key, value)]), frame);
                    }
                    _ => {}
                }
            }
            Expr::Unary(unary) => match (self.operand(&unary.expr, frame)?, value.plain()?) {
                (Val::Map(old), Val::Map(new)) if !Rc::ptr_eq(&old, &new) => {
                    old.swap(&new);
                    return Ok(());
                }
                (Val::List(old), Val::List(new)) if !Rc::ptr_eq(&old, &new) => {
                    old.swap(&new);
                    return Ok(());
                }
                _ => {}
            },
            _ => {}
        }
        stuck("cannot assign to this place")
    }
}
