//! Expressions: the dispatch on their sorts, and those that build or take apart a value.

use proc_macro2::{Span as TokenSpan, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Lit;

use super::coerce::Step;
use super::{Checked, Checker, Typed, constructs};
use crate::source::lookup::Cause;
use crate::source::syntax::args::name_of;
use crate::source::syntax::attrs::attributes_of;
use crate::source::types::body::Expr;
use crate::source::types::infer::VarKind;
use crate::source::types::solve::Choice;
use crate::source::types::{Head, Mutability, TraitRef, Ty};

/// The token that a message about an expression points at. It is found without printing the expression.
pub(super) fn place_of(expr: &syn::Expr) -> TokenSpan {
    match expr {
        syn::Expr::Path(path) => place_of_path(&path.path),
        syn::Expr::Call(call) => place_of(&call.func),
        syn::Expr::MethodCall(call) => call.method.span(),
        syn::Expr::Macro(call) => place_of_path(&call.mac.path),
        syn::Expr::Struct(literal) => place_of_path(&literal.path),
        syn::Expr::Lit(literal) => literal.lit.span(),
        syn::Expr::Binary(binary) => syn::spanned::Spanned::span(&binary.op),
        syn::Expr::Field(field) => field.dot_token.span,
        syn::Expr::Index(index) => index.bracket_token.span.join(),
        syn::Expr::Cast(cast) => cast.as_token.span,
        syn::Expr::Try(question) => question.question_token.span,
        syn::Expr::Reference(borrow) => borrow.and_token.span,
        syn::Expr::Paren(inner) => inner.paren_token.span.open(),
        syn::Expr::Block(block) => block.block.brace_token.span.open(),
        syn::Expr::If(branch) => branch.if_token.span,
        syn::Expr::Match(choice) => choice.match_token.span,
        syn::Expr::Closure(closure) => closure.inputs_begin.span,
        syn::Expr::Group(inner) => place_of(&inner.expr),
        _ => expr
            .to_token_stream()
            .into_iter()
            .next()
            .map_or_else(TokenSpan::call_site, |first| first.span()),
    }
}

pub(super) fn place_of_path(path: &syn::Path) -> TokenSpan {
    let Some((first, last)) = path.segments.first().zip(path.segments.last()) else {
        return TokenSpan::call_site();
    };
    first.ident.span().join(last.ident.span()).unwrap_or_else(|| last.ident.span())
}

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

impl Checker<'_> {
    /// `expected` is the type that the caller will coerce the value to.
    pub(super) fn expr(&mut self, expr: &syn::Expr, expected: Option<&Ty>) -> Typed {
        let program = self.program;
        program.nested(|| self.by_sort(expr, expected)).unwrap_or_else(|cause| {
            let cause = self.spanned(cause, place_of(expr));
            self.stop(cause)
        })
    }

    fn by_sort(&mut self, expr: &syn::Expr, expected: Option<&Ty>) -> Checked {
        self.require(constructs::of_expr(expr))?;
        match expr {
            syn::Expr::Lit(literal) => self.literal(&literal.lit, false),
            syn::Expr::Path(path) => self.path_value(path),
            syn::Expr::Paren(inner) => Ok(self.expr(&inner.expr, expected)),
            syn::Expr::Group(inner) => Ok(self.expr(&inner.expr, expected)),
            syn::Expr::Call(call) => self.call(call, expected),
            syn::Expr::MethodCall(call) => self.method_call(call, expected),
            syn::Expr::Macro(call) => self.macro_call(&call.mac, expected),
            syn::Expr::Closure(closure) => self.closure(closure, expected),
            syn::Expr::Struct(literal) => self.struct_literal(literal, expected),
            syn::Expr::Tuple(tuple) => Ok(self.tuple(tuple, expected)),
            syn::Expr::Array(array) => Ok(self.array(array.elems.iter(), expected)),
            syn::Expr::Repeat(repeat) => self.repeat(repeat, expected),
            syn::Expr::Range(range) => Ok(self.range(range)),
            syn::Expr::Reference(borrow) => Ok(self.reference(borrow, expected)),
            syn::Expr::Field(access) => self.field(access),
            syn::Expr::Index(access) => self.index(access),
            syn::Expr::Unary(unary) => self.unary(unary),
            syn::Expr::Binary(binary) => self.binary(binary),
            syn::Expr::Assign(assignment) => self.assignment(assignment),
            syn::Expr::Cast(cast) => self.cast(cast),
            syn::Expr::Block(block) => Ok(self.labelled_block(block, expected)),
            syn::Expr::If(branch) => Ok(self.branch(branch, expected)),
            syn::Expr::Let(test) => self.let_test(test),
            syn::Expr::Match(choice) => self.choice(choice, expected),
            syn::Expr::Loop(endless) => Ok(self.endless_loop(endless, expected)),
            syn::Expr::While(repeated) => Ok(self.while_loop(repeated)),
            syn::Expr::ForLoop(each) => self.for_loop(each),
            syn::Expr::Break(exit) => self.break_out(exit),
            syn::Expr::Continue(skip) => self.skip_ahead(skip),
            syn::Expr::Return(exit) => self.return_early(exit),
            syn::Expr::Try(question) => self.question_mark(question),
            _ => Err(Cause::new("this sort of expression is not supported")),
        }
    }

    pub(super) fn text(&self, text: &str) -> Typed {
        Typed { expr: Expr::Str(text.into()), ty: Ty::leaf(Head::Str).shared() }
    }

    pub(super) fn literal(&mut self, literal: &Lit, is_negated: bool) -> Checked {
        let mut number_type =
            |kind| Ty::primitive(literal.suffix()).unwrap_or_else(|| self.table.var(kind));
        let sign = if is_negated { "-" } else { "" };
        let (digits, ty) = match literal {
            Lit::Str(text) => return Ok(self.text(&text.value())),
            Lit::Bool(flag) => return Ok(Typed { expr: Expr::Bool(flag.value), ty: Ty::bool() }),
            Lit::Char(character) => {
                return Ok(Typed { expr: Expr::Char(character.value()), ty: Ty::leaf(Head::Char) });
            }
            Lit::Byte(byte) => (byte.value().to_string(), Ty::integer(false, Some(8))),
            Lit::ByteStr(bytes) => {
                let (byte, bytes) = (Ty::integer(false, Some(8)), bytes.value());
                let (id, ty) = (
                    self.type_id(&byte),
                    Ty::new(Head::Array, vec![byte, Ty::leaf(Head::Const(bytes.len() as i128))]),
                );
                return Ok(Typed {
                    expr: Expr::tuple(
                        0,
                        bytes.into_iter().map(|byte| Expr::Int(byte.into(), id)).collect(),
                    )
                    .borrowed(),
                    ty: ty.shared(),
                });
            }
            Lit::Int(number) => {
                (format!("{sign}{}", number.base10_digits()), number_type(VarKind::Integer))
            }
            Lit::Float(number) => {
                (format!("{sign}{}", number.base10_digits()), number_type(VarKind::Float))
            }
            _ => return Err(Cause::new("this sort of literal is not supported")),
        };
        let id = self.type_id(&ty);
        let expr = match self.table.is_float(&ty) {
            true => Expr::Float(digits, id),
            false => {
                Expr::Int(digits.parse().map_err(|_| Cause::new("this number is too large"))?, id)
            }
        };
        Ok(Typed { expr, ty })
    }

    /// The arguments of the expected type, if it has this head.
    fn expected_args(&self, expected: Option<&Ty>, fits: impl Fn(&Head) -> bool) -> Vec<Ty> {
        expected
            .map(|ty| self.table.shallow(ty))
            .filter(|ty| fits(ty.head()))
            .map(|ty| ty.args().to_vec())
            .unwrap_or_default()
    }

    fn tuple(&mut self, tuple: &syn::ExprTuple, expected: Option<&Ty>) -> Typed {
        let items: Vec<&syn::Expr> =
            tuple.elems.iter().filter(|item| self.is_enabled(attributes_of(item))).collect();
        let mut types = self.expected_args(expected, |head| *head == Head::Tuple);
        if types.len() != items.len() {
            types = self.table.fresh_args(items.len());
        }
        let values =
            items.into_iter().zip(&types).map(|(item, ty)| self.coerced(item, ty)).collect();
        Typed { expr: Expr::tuple(0, values), ty: Ty::new(Head::Tuple, types) }
    }

    fn item_type(&mut self, expected: Option<&Ty>) -> Ty {
        let of_list =
            self.expected_args(expected, |head| matches!(head, Head::Array | Head::Slice));
        of_list.into_iter().next().unwrap_or_else(|| self.table.fresh())
    }

    pub(super) fn array<'e>(
        &mut self,
        items: impl Iterator<Item = &'e syn::Expr>,
        expected: Option<&Ty>,
    ) -> Typed {
        let item_type = self.item_type(expected);
        let items: Vec<&syn::Expr> =
            items.filter(|item| self.is_enabled(attributes_of(item))).collect();
        let length = Ty::leaf(Head::Const(items.len() as i128));
        let values = items.into_iter().map(|item| self.coerced(item, &item_type)).collect();
        Typed { expr: Expr::tuple(0, values), ty: Ty::new(Head::Array, vec![item_type, length]) }
    }

    fn repeat(&mut self, repeat: &syn::ExprRepeat, expected: Option<&Ty>) -> Checked {
        let item_type = self.item_type(expected);
        let length = self.program.const_argument(&self.parser().snippet(&repeat.len), &self.scope);
        let item = self.coerced(&repeat.expr, &item_type);
        // Any other item is `Copy`, but a constant is made anew for each place.
        let is_constant = matches!(&item, Expr::At(_, call) if matches!(&**call, Expr::Call(_, arguments) if arguments.is_empty()));
        if is_constant && !self.is_scalar(&item_type) {
            self.require("a repeated constant")?;
        }
        let expr = Expr::Repeat { item: Box::new(item), length: self.type_id(&length) };
        Ok(Typed { expr, ty: Ty::new(Head::Array, vec![item_type, length]) })
    }

    fn range(&mut self, range: &syn::ExprRange) -> Typed {
        let is_closed = matches!(range.limits, syn::RangeLimits::Closed(_));
        let name = match (&range.start, &range.end, is_closed) {
            (None, None, _) => {
                return Typed {
                    expr: Expr::unit(),
                    ty: self.program.std_type("RangeFull", Vec::new()),
                };
            }
            (Some(_), Some(_), false) => "Range",
            (Some(_), Some(_), true) => "RangeInclusive",
            (Some(_), None, _) => "RangeFrom",
            (None, Some(_), false) => "RangeTo",
            (None, Some(_), true) => "RangeToInclusive",
        };
        let ty = self.table.fresh();
        let mut fields: Vec<Expr> =
            range.start.iter().chain(&range.end).map(|end| self.coerced(end, &ty)).collect();
        // Its last field says whether it has given its last item.
        if name == "RangeInclusive" {
            fields.push(Expr::Bool(false));
        }
        Typed { expr: Expr::tuple(0, fields), ty: self.program.std_type(name, vec![ty]) }
    }

    fn reference(&mut self, borrow: &syn::ExprReference, expected: Option<&Ty>) -> Typed {
        let mutability =
            if borrow.mutability.is_some() { Mutability::Mutable } else { Mutability::Shared };
        // Any other referent may yet be dereferenced, so what is expected says nothing certain of it.
        let is_literal = matches!(
            &*borrow.expr,
            syn::Expr::Array(_) | syn::Expr::Tuple(_) | syn::Expr::Closure(_)
        );
        let referent = self
            .expected_args(expected.filter(|_| is_literal), |head| matches!(head, Head::Ref(_)));
        let place = self.expr(&borrow.expr, referent.first());
        Typed { expr: self.borrow(place.expr, mutability), ty: place.ty.reference(mutability) }
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct, expected: Option<&Ty>) -> Checked {
        let shape = self.record_shape(literal.qself.as_ref(), &literal.path)?;
        self.expect(&shape.ty, expected);
        let mut fields = Vec::new();
        for field in
            literal.fields.iter().filter(|field| self.is_enabled(&field.attrs)).collect::<Vec<_>>()
        {
            let (index, ty) = self.field_of(&shape, &member_name(&field.member))?;
            let is_deferred = self.defers_fields && self.stands_alone(field.expr.to_token_stream());
            let value = self.coerced(&field.expr, &ty);
            fields.push((index, if is_deferred { Expr::Deferred(Box::new(value)) } else { value }));
        }
        let base = literal.rest.as_ref().map(|base| Box::new(self.coerced(base, &shape.ty)));
        if base.is_none() && fields.len() != shape.adt.variants[shape.variant].fields.len() {
            return Err(Cause::new(format!("`{}` has other fields than these", shape.adt.name)));
        }
        Ok(Typed { expr: Expr::Record { variant: shape.variant, fields, base }, ty: shape.ty })
    }

    /// Whether code names no variable and jumps nowhere, so that nothing else depends on its running.
    fn stands_alone(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().all(|token| match token {
            TokenTree::Ident(name) => {
                !["return", "break", "continue"].iter().any(|jump| name == jump)
                    && self.variables.iter().all(|variable| name != variable.name)
            }
            TokenTree::Punct(sign) => sign.as_char() != '?',
            TokenTree::Group(group) => self.stands_alone(group.stream()),
            TokenTree::Literal(_) => true,
        })
    }

    fn field(&mut self, access: &syn::ExprField) -> Checked {
        let (base, name) = (self.expr(&access.base, None), member_name(&access.member));
        let mut steps = vec![Step::first(base.ty.clone())];
        loop {
            let last = steps.len() - 1;
            let ty = self.needed(&steps[last].ty)?;
            steps[last].ty = ty.clone();
            if let Some((index, field_type)) = self.visible_field(&ty, &name)? {
                return Ok(Typed {
                    expr: Expr::Field(Box::new(self.take_steps(base.expr, &steps)), index),
                    ty: field_type,
                });
            }
            if !self.step_further(&mut steps)? {
                return Err(Cause::new(format!(
                    "no field `{name}` is known for `{}`",
                    self.table.describe(&base.ty)
                )));
            }
        }
    }

    fn visible_field(&mut self, ty: &Ty, name: &str) -> Checked<Option<(usize, Ty)>> {
        let Some(def) = ty.adt() else {
            let index = name.parse::<usize>().ok().filter(|_| *ty.head() == Head::Tuple);
            return Ok(index.and_then(|index| Some((index, ty.args().get(index)?.clone()))));
        };
        let adt = self.program.adt(def)?;
        let Some(shape) = adt.variants.first().filter(|_| !adt.is_enum) else { return Ok(None) };
        // A private field must not hide a public one of what the type dereferences to.
        let is_visible = |index: &usize| {
            self.is_built_in
                || self.program.names.may_see(
                    shape.fields[*index].visibility,
                    def,
                    self.scope.site.module,
                )
        };
        Ok(shape.field_named(name).filter(is_visible).map(|index| {
            (index, self.table.normalize(&shape.fields[index].ty.substitute(ty.args())))
        }))
    }

    fn index(&mut self, access: &syn::ExprIndex) -> Checked {
        let (base, index) = (self.expr(&access.expr, None), self.expr(&access.index, None));
        let mut steps = vec![Step::first(self.needed(&base.ty)?)];
        loop {
            let ty = steps[steps.len() - 1].ty.clone();
            // Of the integers, only `usize` indexes anything of std's or of serde_json's.
            let is_position = self.table.open_kind(&index.ty) == Some(VarKind::Integer)
                && *ty.head() == Head::Slice;
            if is_position {
                self.equate(&Ty::usize(), &index.ty, place_of(&access.index));
            }
            let goal =
                TraitRef { def: self.program.std("Index"), args: vec![ty, self.known(&index.ty)] };
            if matches!(self.table.choose(&goal), Choice::Impl(_) | Choice::Undecided) {
                let container = self.take_steps(base.expr, &steps).borrowed();
                let element =
                    self.trait_call("Index", "index", goal.args, vec![container, index.expr])?;
                self.implicit_calls.push(self.callees.len() - 1);
                let expr = self.at(access.bracket_token.span.join(), element.expr).dereferenced();
                return Ok(Typed { expr, ty: self.known(&element.ty).args()[0].clone() });
            }
            if !self.step_further(&mut steps)? {
                return Err(Cause::new(format!(
                    "no way to index `{}` by `{}` is known",
                    self.table.describe(&base.ty),
                    self.table.describe(&index.ty)
                )));
            }
        }
    }
}
