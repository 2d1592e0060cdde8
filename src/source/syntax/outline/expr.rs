//! The outlines of expressions and of statements.

use crdgen_base::diagnostic::Span;
use syn::{Expr, Stmt};

use super::{Arm, Block, Closure, MethodCall, Node, Outliner, StructLiteral, ValuePath};
use crate::source::syntax::args::name_of;
use crate::source::syntax::attrs::{Attr, attributes_of};
use crate::source::syntax::type_ref::{PathRef, TypeRef};

pub(super) fn member_name(member: &syn::Member) -> Box<str> {
    match member {
        syn::Member::Named(name) => name_of(name).into(),
        syn::Member::Unnamed(index) => index.index.to_string().into(),
    }
}

pub(super) fn block_of(statements: Vec<Node>, tail: Option<Node>) -> Node {
    Node::Block(Box::new(Block { items: None, statements, tail }))
}

impl Outliner<'_> {
    pub(super) fn block(&self, block: &syn::Block) -> Node {
        let inside = || {
            let braces = self.parser.span(block.brace_token.span.join())?;
            Some(braces.part(1..braces.range.len().saturating_sub(1)))
        };
        Node::Block(Box::new(self.statements(&block.stmts, inside)))
    }

    pub(super) fn statements(&self, all: &[Stmt], inside: impl Fn() -> Option<Span>) -> Block {
        let has_items = all.iter().any(|statement| matches!(statement, Stmt::Item(_)));
        let mut statements = Vec::from_iter(all.iter().filter_map(|it| self.statement(it)));
        let has_tail = match all.last() {
            Some(Stmt::Expr(_, semicolon)) => semicolon.is_none() || leaves(statements.last()),
            Some(Stmt::Macro(call)) => call.semi_token.is_none() || leaves(statements.last()),
            _ => false,
        };
        let tail = if has_tail { statements.pop() } else { None };
        Block { items: has_items.then(inside).flatten(), statements, tail }
    }

    fn statement(&self, statement: &Stmt) -> Option<Node> {
        Some(match statement {
            Stmt::Item(_) => return None,
            Stmt::Expr(expr, _) => self.conditional_expr(expr),
            Stmt::Macro(call) => self.under(&call.attrs, self.macro_call(&call.mac)),
            Stmt::Local(local) => {
                let value = local.init.as_ref().map(|init| self.boxed(&init.expr));
                let binding = Node::Let(Box::new(self.pattern(&local.pat)), value);
                let otherwise = local.init.as_ref().and_then(|init| init.diverge.as_ref());
                let whole = match otherwise {
                    // The `else` comes first, for it does not see the new variables.
                    Some((_, otherwise)) => Node::Other(vec![self.expr(otherwise), binding]),
                    None => binding,
                };
                self.under(&local.attrs, whole)
            }
        })
    }

    /// The attributes, if one of them may turn off what they stand on.
    pub(super) fn conditions(&self, attrs: &[syn::Attribute]) -> Vec<Attr> {
        let has_cfg = attrs.iter().any(|attr| attr.path().is_ident("cfg"));
        if has_cfg { self.parser.attrs(attrs) } else { Vec::new() }
    }

    fn under(&self, attrs: &[syn::Attribute], node: Node) -> Node {
        match self.conditions(attrs) {
            none if none.is_empty() => node,
            conditions => Node::Conditional(conditions, Box::new(node)),
        }
    }

    /// One in a place where Rust lets a `cfg` stand.
    fn conditional_expr(&self, expr: &Expr) -> Node {
        self.under(attributes_of(expr), self.expr(expr))
    }

    fn boxed(&self, expr: &Expr) -> Box<Node> {
        Box::new(self.expr(expr))
    }

    fn all<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Node> {
        exprs.into_iter().map(|expr| self.conditional_expr(expr)).collect()
    }

    pub(super) fn expr(&self, expr: &Expr) -> Node {
        match expr {
            Expr::Lit(literal) => match &literal.lit {
                syn::Lit::Str(text) => Node::Text(text.value().into()),
                syn::Lit::Bool(flag) => Node::Scalar { is_false: !flag.value },
                _ => Node::Scalar { is_false: false },
            },
            Expr::Path(path) => Node::Path(Box::new(self.path(path.qself.as_ref(), &path.path))),
            Expr::Call(call) => Node::Call(self.boxed(&call.func), self.all(&call.args)),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Await(it) => Node::Await(self.boxed(&it.base)),
            Expr::Try(it) => Node::Try(self.boxed(&it.expr)),
            Expr::Field(it) => Node::Field(self.boxed(&it.base), member_name(&it.member)),
            Expr::Index(it) => Node::Index(self.boxed(&it.expr), self.boxed(&it.index)),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Tuple(tuple) => Node::Tuple(self.all(&tuple.elems)),
            Expr::Array(array) => Node::Array(self.all(&array.elems)),
            Expr::Repeat(array) => Node::Array(vec![self.expr(&array.expr)]),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Cast(cast) => Node::Cast(self.boxed(&cast.expr), self.parser.type_ref(&cast.ty)),
            Expr::Assign(it) => Node::Assign(self.boxed(&it.left), self.boxed(&it.right)),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Let(it) => Node::Let(Box::new(self.pattern(&it.pat)), Some(self.boxed(&it.expr))),

            Expr::Paren(it) => self.expr(&it.expr),
            Expr::Group(it) => self.expr(&it.expr),
            Expr::Reference(it) if it.mutability.is_some() => Node::Mutable(self.boxed(&it.expr)),
            Expr::Reference(it) => self.expr(&it.expr),
            Expr::Unary(it) if matches!(it.op, syn::UnOp::Deref(_)) => self.expr(&it.expr),
            Expr::Unary(it) => Node::Other(vec![self.expr(&it.expr)]),
            Expr::RawAddr(it) => Node::Other(vec![self.expr(&it.expr)]),
            Expr::Binary(it) => Node::Other(self.all([&*it.left, &*it.right])),
            Expr::Range(it) => {
                Node::Other(self.all(it.start.iter().chain(&it.end).map(|it| &**it)))
            }
            Expr::Yield(it) => Node::Other(self.all(it.expr.as_deref())),
            control => self.control(control),
        }
    }

    fn control(&self, expr: &Expr) -> Node {
        match expr {
            Expr::Block(it) if it.label.is_none() => self.block(&it.block),
            Expr::Unsafe(it) => self.block(&it.block),
            Expr::Const(it) => self.block(&it.block),
            Expr::TryBlock(it) => self.block(&it.block),
            Expr::Async(it) => Node::Async(Box::new(self.block(&it.block))),
            // A `break` may give the value of these.
            Expr::Block(it) => Node::Other(vec![self.block(&it.block)]),
            Expr::Loop(it) => Node::Loop(Box::new(self.block(&it.body))),
            Expr::While(it) => block_of(vec![self.expr(&it.cond), self.block(&it.body)], None),
            Expr::ForLoop(it) => {
                let (pattern, body) = (self.pattern(&it.pat), self.block(&it.body));
                Node::For(
                    self.boxed(&it.expr),
                    Box::new(Arm { conditions: Vec::new(), pattern, body }),
                )
            }
            Expr::If(it) => {
                let then = block_of(vec![self.expr(&it.cond)], Some(self.block(&it.then_branch)));
                let otherwise = it.else_branch.iter().map(|(_, otherwise)| self.expr(otherwise));
                Node::Branches([then].into_iter().chain(otherwise).collect())
            }
            Expr::Match(it) => {
                let arm = |arm: &syn::Arm| Arm {
                    conditions: self.conditions(&arm.attrs),
                    pattern: self.pattern(&arm.pat),
                    body: self.expr(&arm.body),
                };
                Node::Match(self.boxed(&it.expr), it.arms.iter().map(arm).collect())
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) => {
                Node::Return(self.boxed(value))
            }
            Expr::Return(_) | Expr::Continue(_) => Node::Leave(Vec::new()),
            Expr::Break(it) => match self.all(it.expr.as_deref()).pop() {
                Some(value) => Node::Break(Box::new(value)),
                None => Node::Leave(Vec::new()),
            },
            Expr::Verbatim(tokens) => Node::Other(self.loose_expressions(tokens.clone())),
            _ => Node::Other(Vec::new()),
        }
    }

    fn method_call(&self, call: &syn::ExprMethodCall) -> Node {
        Node::Method(Box::new(MethodCall {
            receiver: self.expr(&call.receiver),
            name: name_of(&call.method).into(),
            span: self.span(call.method.span()),
            types: call.turbofish.iter().flat_map(|angled| self.types(angled)).collect(),
            arguments: self.all(&call.args),
        }))
    }

    fn struct_literal(&self, literal: &syn::ExprStruct) -> Node {
        let field = |field: &syn::FieldValue| {
            (member_name(&field.member), self.under(&field.attrs, self.expr(&field.expr)))
        };
        Node::Struct(Box::new(StructLiteral {
            path: self.path(literal.qself.as_ref(), &literal.path),
            fields: literal.fields.iter().map(field).collect(),
            rest: literal.rest.as_ref().map(|rest| self.expr(rest)),
        }))
    }

    fn closure(&self, closure: &syn::ExprClosure) -> Node {
        Node::Closure(Box::new(Closure {
            parameters: closure.inputs.iter().map(|input| self.pattern(input)).collect(),
            result: match &closure.output {
                syn::ReturnType::Default => None,
                syn::ReturnType::Type(_, ty) => Some(self.parser.type_ref(ty)),
            },
            body: self.expr(&closure.body),
        }))
    }

    fn types(&self, angled: &syn::AngleBracketedGenericArguments) -> Vec<TypeRef> {
        let of = |argument: &syn::GenericArgument| match argument {
            syn::GenericArgument::Type(ty) => Some(self.parser.type_ref(ty)),
            syn::GenericArgument::Const(_) => Some(TypeRef::Infer),
            _ => None,
        };
        angled.args.iter().filter_map(of).collect()
    }

    /// Its span is that of its last name.
    pub(super) fn path(&self, qself: Option<&syn::QSelf>, path: &syn::Path) -> ValuePath {
        let mut from_end = path.segments.iter().rev();
        let (last, owner) = (from_end.next(), from_end.next());
        let owner_types = match owner.map(|owner| &owner.arguments) {
            Some(syn::PathArguments::AngleBracketed(angled)) => self.types(angled),
            _ => Vec::new(),
        };
        let path = PathRef {
            is_absolute: path.leading_colon.is_some() && qself.is_none_or(|it| it.position > 0),
            names: path.segments.iter().map(|segment| name_of(&segment.ident)).collect(),
            arguments: last.map(|last| self.parser.arguments(&last.arguments)).unwrap_or_default(),
            span: last.map(|last| self.span(last.ident.span())),
        };
        ValuePath { path, owner_types, self_ty: qself.map(|it| self.parser.type_ref(&it.ty)) }
    }
}

/// Whether a last statement ends its block in such a way that the block has no value.
fn leaves(statement: Option<&Node>) -> bool {
    match statement {
        Some(Node::Macro(call)) => leaves(Some(&call.meaning)),
        other => matches!(other, Some(Node::Return(_) | Node::Leave(_) | Node::Break(_))),
    }
}
