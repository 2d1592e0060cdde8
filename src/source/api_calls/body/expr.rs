//! Gives each expression its type and its term.

use crdgen_base::diagnostic::{SourceFile, Span};

use super::futures::{usage_of_arguments, usage_of_receiver};
use super::method::{Call, Style};
use super::{Inference, Scope, Usage, Value};
use crate::model::Doubt;
use crate::source::api_calls::term::{Term, TermId};
use crate::source::api_calls::ty::{Head, Ty};
use crate::source::names::DefId;
use crate::source::syntax::outline::{
    Arm, Block, Closure, MacroCall, MethodCall, Node, Pattern, StructLiteral, with_own_variables,
};
use crate::source::syntax::tokens::{paste, to_source};

const BLOCKING_FIELD: &str = "block_owner_deletion";
const BLOCKING_KEY: &str = "blockOwnerDeletion";

impl Inference<'_> {
    pub(super) fn passed(&mut self, node: &Node, scope: &Scope) -> Value {
        self.expr(node, Usage::Passed, scope)
    }

    fn all(&mut self, nodes: &[Node], usage: Usage, scope: &Scope) -> Vec<Value> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            match node {
                // An argument that is off is not counted.
                Node::Conditional(conditions, _)
                    if !self.walk.holds(conditions, scope.site.module) => {}
                _ => values.push(self.expr(node, usage, scope)),
            }
        }
        values
    }

    fn expr(&mut self, node: &Node, usage: Usage, scope: &Scope) -> Value {
        match node {
            Node::Text(text) => {
                if **text == *BLOCKING_KEY {
                    self.note_blocking(None);
                }
                Value { ty: Ty::plain(), term: self.body.terms.text(text) }
            }
            Node::Scalar { .. } => Value::of(Ty::plain()),
            Node::Path(path) => {
                let value = self.path_value(path, scope);
                self.deferred.awaited.extend((usage == Usage::Awaited).then(|| value.ty.clone()));
                value
            }
            Node::Mutable(value) => Value::of(self.expr(value, usage, scope).ty),
            Node::Call(callee, arguments) => self.call(callee, arguments, usage, scope),
            Node::Method(call) => self.method_call(call, usage, scope),
            Node::Await(future) => self.expr(future, Usage::Awaited, scope),
            Node::Try(result) => self.expr(result, Usage::Consumed, scope),
            Node::Field(base, name) => {
                let base = self.expr(base, Usage::Consumed, scope);
                Value {
                    ty: self.field(base.ty, name),
                    term: self.body.terms.field(base.term, name),
                }
            }
            Node::Index(all, index) => {
                let all = self.expr(all, Usage::Consumed, scope);
                let index = self.passed(index, scope);
                self.call_method("index", vec![all, index], Vec::new(), Usage::Consumed, None)
            }
            Node::Struct(literal) => self.struct_literal(literal, scope),
            Node::Tuple(parts) => {
                let parts = self.all(parts, Usage::Passed, scope);
                self.tuple(&parts)
            }
            Node::Array(items) => {
                let items = self.all(items, Usage::Passed, scope);
                let item = self.one_of(items);
                Value { ty: Ty::many(item.ty), term: item.term }
            }
            Node::Closure(closure) => self.scoped(|this| this.closure(closure, scope)),
            Node::Cast(value, ty) => {
                let (value, ty) = (self.passed(value, scope), self.ty(ty, scope));
                self.table.unify(&ty, &value.ty);
                Value { ty, ..value }
            }
            Node::Macro(call) => self.scoped(|this| this.macro_call(call, usage, scope)),
            Node::Format(pieces) => {
                let pieces =
                    self.all(pieces, Usage::Consumed, scope).iter().map(|it| it.term).collect();
                Value { ty: Ty::plain(), term: self.body.terms.add(Term::Joined(pieces)) }
            }
            control => self.control(control, usage, scope),
        }
    }

    fn control(&mut self, node: &Node, usage: Usage, scope: &Scope) -> Value {
        match node {
            Node::Async(block) => self.with_returns(block, None, scope),
            Node::Block(block) => self.scoped(|this| this.block(block, usage, scope)),
            Node::Let(pattern, value) => {
                let usage = if pattern.takes_apart() { Usage::Consumed } else { Usage::Passed };
                let value = match value {
                    Some(value) => self.expr(value, usage, scope),
                    None => self.unknown(),
                };
                self.bind(pattern, value, scope);
                Value::of(Ty::plain())
            }
            Node::Branches(branches) => {
                let values = self.all(branches, usage, scope);
                self.one_of(values)
            }
            Node::Match(subject, arms) => {
                let subject = self.expr(subject, Usage::Consumed, scope);
                let arms =
                    arms.iter().filter(|arm| self.walk.holds(&arm.conditions, scope.site.module));
                let values = Vec::from_iter(arms)
                    .into_iter()
                    .map(|arm| self.arm(arm, subject.clone(), usage, scope));
                let values = values.collect();
                self.one_of(values)
            }
            Node::For(all, arm) => {
                let all = self.expr(all, Usage::Consumed, scope);
                let item = self.item_in(&all.ty);
                self.arm(arm, Value { ty: item, term: all.term }, Usage::Passed, scope);
                self.unknown()
            }
            Node::Assign(place, value) => {
                if matches!(&**place, Node::Field(_, name) if **name == *BLOCKING_FIELD)
                    && may_be_true(value)
                {
                    self.note_blocking(None);
                }
                let (value, place) = (self.passed(value, scope), self.passed(place, scope));
                self.table.unify(&place.ty, &value.ty);
                self.unknown()
            }
            Node::Return(value) => {
                let value = self.passed(value, scope);
                self.returned.push(value);
                self.never()
            }
            Node::Loop(body) => {
                let outer = std::mem::take(&mut self.broken_with);
                self.passed(body, scope);
                let values = std::mem::replace(&mut self.broken_with, outer);
                // A label may lead past this loop.
                Value::of(self.one_of(values).ty)
            }
            Node::Break(value) => {
                let value = self.passed(value, scope);
                self.broken_with.push(value);
                self.never()
            }
            Node::Leave(parts) => {
                self.all(parts, Usage::Passed, scope);
                self.never()
            }
            Node::Conditional(conditions, inner)
                if self.walk.holds(conditions, scope.site.module) =>
            {
                self.statement(inner, usage, scope)
            }
            Node::Other(parts) => {
                self.all(parts, Usage::Passed, scope);
                self.unknown()
            }
            _ => self.unknown(),
        }
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self) -> Value) -> Value {
        let outer = self.declared.len();
        let value = inside(self);
        for name in self.declared.drain(outer..) {
            self.variables.get_mut(&name).and_then(Vec::pop);
        }
        value
    }

    fn block(&mut self, block: &Block, usage: Usage, outer: &Scope) -> Value {
        let with_items = block.items.as_ref().map(|inside| Scope {
            site: self.walk.names.enter_block(outer.site, inside),
            parameters: outer.parameters.clone(),
        });
        let scope = with_items.as_ref().unwrap_or(outer);
        for statement in &block.statements {
            // A future that is dropped does nothing.
            self.statement(statement, Usage::Consumed, scope);
        }
        match &block.tail {
            Some(tail) => self.statement(tail, usage, scope),
            None => self.unknown(),
        }
    }

    /// The variables that a macro declares here stay in scope.
    fn statement(&mut self, node: &Node, usage: Usage, scope: &Scope) -> Value {
        match node {
            Node::Macro(call) => self.macro_call(call, usage, scope),
            _ => self.expr(node, usage, scope),
        }
    }

    fn arm(&mut self, arm: &Arm, subject: Value, usage: Usage, scope: &Scope) -> Value {
        self.scoped(|this| {
            this.bind(&arm.pattern, subject, scope);
            this.expr(&arm.body, usage, scope)
        })
    }

    /// The value of a function, a closure or an `async` block.
    pub(super) fn with_returns(
        &mut self,
        body: &Node,
        declared: Option<Ty>,
        scope: &Scope,
    ) -> Value {
        let outer = std::mem::take(&mut self.returned);
        let tail = self.passed(body, scope);
        let mut all = std::mem::replace(&mut self.returned, outer);
        all.push(tail);
        let Some(declared) = declared else { return self.one_of(all) };
        for value in &all {
            self.table.unify(&declared, &value.ty);
        }
        Value { ty: declared, term: self.body.terms.one_of(all.iter().map(|it| it.term).collect()) }
    }

    fn closure(&mut self, closure: &Closure, scope: &Scope) -> Value {
        let parameter = |pattern: &Pattern| {
            let value = self.unknown();
            self.bind(pattern, value.clone(), scope);
            value.ty
        };
        let parameters = Vec::from_iter(closure.parameters.iter().map(parameter));
        let declared = closure.result.as_ref().map(|ty| self.ty(ty, scope));
        let result = self.with_returns(&closure.body, declared, scope);
        Value {
            ty: Ty::function(parameters, result.ty),
            term: self.body.terms.add(Term::Closure(result.term)),
        }
    }

    pub(super) fn tuple(&mut self, parts: &[Value]) -> Value {
        let ty = Ty::new(Head::Tuple, parts.iter().map(|part| part.ty.clone()));
        Value { ty, term: self.body.terms.tuple(parts.iter().map(|part| part.term)) }
    }

    fn struct_literal(&mut self, literal: &StructLiteral, scope: &Scope) -> Value {
        let (ty, variant) = self.constructed_type(&literal.path, scope);
        let mut fields = Vec::new();
        for (name, node) in &literal.fields {
            if **name == *BLOCKING_FIELD && may_be_true(node) {
                self.note_blocking(literal.path.path.span.as_ref());
            }
            let value = self.passed(node, scope);
            self.fill_field(&ty, variant, name, &value.ty);
            fields.push((name.clone(), value.term));
        }
        let rest = literal.rest.as_ref().map(|rest| self.passed(rest, scope));
        rest.iter().for_each(|rest| self.table.unify(&ty, &rest.ty));
        let rest = rest.map_or(TermId::ANY, |rest| rest.term);
        Value { ty, term: self.body.terms.add(Term::Record(fields, rest)) }
    }

    pub(super) fn fill_field(&mut self, ty: &Ty, variant: Option<&str>, name: &str, given: &Ty) {
        let ty = self.table.shallow(ty);
        if let Some(&Head::Item(id)) = ty.head()
            && let Some(declared) = self.declared_field(&ty, id, variant, name)
        {
            self.table.unify(&declared, given);
        }
    }

    fn note_blocking(&mut self, place: Option<&Span>) {
        let place = place.or(self.last_place.as_ref()).cloned();
        self.body.blocks_owner_deletion = self.body.blocks_owner_deletion.take().or(place);
    }

    fn call(&mut self, callee: &Node, arguments: &[Node], usage: Usage, scope: &Scope) -> Value {
        if let Node::Path(path) = callee
            && self.variable(path).is_none()
        {
            let name = path.path.last_name();
            let arguments = self.all(arguments, usage_of_arguments(name), scope);
            self.note_futures(name, &arguments);
            return self.path_call(path, Some(arguments), usage, scope);
        }
        let (callee, arguments) =
            (self.passed(callee, scope), self.all(arguments, Usage::Passed, scope));
        self.call_value(&callee, arguments.into_iter().map(|argument| argument.ty))
    }

    /// Calls a closure, or a function that is held as a value. Its parameters' values are not followed.
    pub(super) fn call_value(
        &mut self,
        callee: &Value,
        arguments: impl IntoIterator<Item = Ty>,
    ) -> Value {
        let ty = self.table.fresh();
        self.table.unify(&callee.ty, &Ty::function(arguments, ty.clone()));
        let term = match *self.body.terms.get(callee.term) {
            Term::Closure(result) => result,
            Term::Function(site) => self.body.terms.add(Term::Result(site)),
            _ => TermId::ANY,
        };
        Value { ty, term }
    }

    fn method_call(&mut self, call: &MethodCall, usage: Usage, scope: &Scope) -> Value {
        let of_receiver = usage_of_receiver(&call.name, usage);
        let mut arguments = vec![self.expr(&call.receiver, of_receiver, scope)];
        arguments.extend(self.all(&call.arguments, usage_of_arguments(&call.name), scope));
        self.note_futures(&call.name, &arguments);
        let types = self.types(&call.types, scope);
        self.call_method(&call.name, arguments, types, usage, Some(&call.span))
    }

    /// The first of `arguments` is the receiver.
    fn call_method(
        &mut self,
        name: &str,
        arguments: Vec<Value>,
        types: Vec<Ty>,
        usage: Usage,
        span: Option<&Span>,
    ) -> Value {
        let Some(span) = span.or(self.last_place.as_ref()).cloned() else { return self.unknown() };
        let (self_ty, result) = (arguments[0].ty.clone(), self.unsettled());
        let (name, style) = (name.into(), Style::Method);
        self.start_call(Call {
            self_ty,
            name,
            style,
            of_trait: None,
            types,
            arguments,
            usage,
            span,
            result,
        })
    }

    fn macro_call(&mut self, call: &MacroCall, usage: Usage, scope: &Scope) -> Value {
        self.last_place = call.path.span.clone().or(self.last_place.take());
        let rules = self.walk.crates.rules(&call.path, scope.site);
        if rules.is_none() && call.path.last_name() != "paste" {
            return self.expr(&call.meaning, usage, scope);
        }
        let value = self.descend(|this| {
            let block = this.expansion(call, rules, scope)?;
            Some(this.block(&block, usage, scope))
        });
        value.unwrap_or_else(|| {
            call.path.span.iter().for_each(|span| self.doubt(span, &["*"], Doubt::Macro));
            self.expr(&call.meaning, usage, scope)
        })
    }

    /// With no `rules`, it is that of `paste!`.
    fn expansion(&self, call: &MacroCall, rules: Option<DefId>, scope: &Scope) -> Option<Block> {
        let names = self.walk.names;
        let input = names.parser.tokens(call.input.as_ref()?).ok()?;
        let tokens = match rules {
            Some(rules) => {
                with_own_variables(names.expand_rules(rules, &input, scope.site).ok()?, &input)
            }
            None => paste(input)?,
        };
        let file = SourceFile::expansion(call.path.span.as_ref()?, to_source(tokens));
        Block::of_expansion(&Span::new(&file, 0..file.text.len())).ok()
    }
}

/// Whether what is given to `block_owner_deletion` may turn it on.
fn may_be_true(value: &Node) -> bool {
    match value {
        Node::Path(path) => path.path.last_name() != "None",
        Node::Call(_, arguments) => !matches!(arguments[..], [Node::Scalar { is_false: true }]),
        _ => true,
    }
}
