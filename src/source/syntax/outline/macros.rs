//! What a macro call is taken to mean, by the macro's name alone.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use rustc_hash::FxHashSet;
use syn::Token;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser as _};

use super::expr::block_of;
use super::{MacroCall, Node, Outliner, ValuePath, skip_token};
use crate::source::syntax::args::{comma_separated, last_name};
use crate::source::syntax::parser::Parser;
use crate::source::syntax::type_ref::PathRef;

impl Outliner<'_> {
    pub(super) fn macro_call(&self, call: &syn::Macro) -> Node {
        let brackets = self.parser.span(call.delimiter.span().join());
        Node::Macro(Box::new(MacroCall {
            path: self.path(None, &call.path).path,
            input: brackets.map(|all| all.part(1..all.range.len().saturating_sub(1))),
            meaning: self.meaning(call),
        }))
    }

    fn meaning(&self, call: &syn::Macro) -> Node {
        let parts = || self.loose_expressions(call.tokens.clone());
        let awaited = || parts().into_iter().map(|part| Node::Await(Box::new(part))).collect();
        match last_name(&call.path).as_str() {
            "vec" => Node::Array(parts()),
            "pin" | "dbg" => Node::Branches(parts()),
            "join" | "try_join" => Node::Tuple(awaited()),
            "concat" | "concatcp" => Node::Format(parts()),
            "format" | "formatcp" => self.format(call).unwrap_or_else(|| Node::Other(parts())),
            "panic" | "unreachable" | "todo" | "unimplemented" | "bail" => Node::Leave(parts()),
            "select" | "select_biased" => {
                let arms = |input: ParseStream<'_>| self.select_arms(input);
                arms.parse2(call.tokens.clone()).unwrap_or_else(|_| Node::Other(parts()))
            }
            "stringify" | "quote" | "cfg" => Node::Other(Vec::new()),
            // Most are lines for a log, which name only variables.
            "trace" | "debug" | "info" | "warn" | "error" | "println" | "eprintln"
                if !call.tokens.clone().into_iter().any(|it| matches!(it, TokenTree::Group(_))) =>
            {
                Node::Other(Vec::new())
            }
            // They may declare variables, which must not outlive them.
            _ => block_of(Vec::new(), Some(Node::Other(parts()))),
        }
    }

    /// Each run of tokens that parses as an expression or as a `let`, at any depth.
    pub(super) fn loose_expressions(&self, tokens: TokenStream) -> Vec<Node> {
        let mut found = Vec::new();
        let mut take_one = |input: ParseStream<'_>| {
            let trial = input.fork();
            if let Ok(statement) = parse_part(&trial) {
                input.advance_to(&trial);
                found.extend(self.statements(&[statement], || None).into_parts());
                input.parse::<Option<Token![,]>>()?;
            } else if let TokenTree::Group(group) = skip_token(input)? {
                found.extend(self.loose_expressions(group.stream()));
            }
            Ok::<(), syn::Error>(())
        };
        let take_all = |input: ParseStream<'_>| {
            while !input.is_empty() {
                take_one(input)?;
            }
            Ok(())
        };
        // A part that failed halfway leaves an error behind, and all has been taken by then.
        take_all.parse2(tokens).ok();
        found
    }

    /// `PATTERN = FUTURE, if CONDITION => HANDLER`.
    fn select_arms(&self, input: ParseStream<'_>) -> syn::Result<Node> {
        let mut arms = Vec::new();
        while !input.is_empty() {
            // `biased;`
            if input.peek2(Token![;]) {
                skip_token(input).and_then(|_| skip_token(input))?;
            }
            let mut head = Vec::new();
            // `else`, `complete` and `default` wait for nothing.
            if input.peek2(Token![=>]) {
                skip_token(input)?;
            } else {
                let pattern = self.pattern(&syn::Pat::parse_multi(input)?);
                let (_, future): (Token![=], syn::Expr) = (input.parse()?, input.parse()?);
                let value = Node::Await(Box::new(self.expr(&future)));
                head.push(Node::Let(Box::new(pattern), Some(Box::new(value))));
            }
            if input.parse::<Option<Token![,]>>()?.is_some() {
                let (_, condition): (Token![if], syn::Expr) = (input.parse()?, input.parse()?);
                head.push(self.expr(&condition));
            }
            input.parse::<Token![=>]>()?;
            let handler = syn::Expr::parse_with_earlier_boundary_rule(input)?;
            input.parse::<Option<Token![,]>>()?;
            arms.push(block_of(head, Some(self.expr(&handler))));
        }
        Ok(Node::Branches(arms))
    }

    /// `None` unless each placeholder is `{}` or `{name}`, and each argument is used once, in order.
    fn format(&self, call: &syn::Macro) -> Option<Node> {
        let arguments: Vec<syn::Expr> = comma_separated(call.tokens.clone()).ok()?;
        let mut arguments = arguments.iter().map(|argument| self.expr(argument));
        let Node::Text(template) = arguments.next()? else { return None };

        let mut parts = template.split('{');
        let mut pieces = vec![Node::Text(parts.next()?.into())];
        for part in parts {
            let (name, text) = part.split_once('}')?;
            pieces.push(match name {
                "" => arguments.next()?,
                _ if name.chars().all(|c| c.is_alphanumeric() || c == '_') => variable(name),
                _ => return None,
            });
            pieces.push(Node::Text(text.into()));
        }
        arguments.next().is_none().then_some(Node::Format(pieces))
    }
}

impl super::Block {
    fn into_parts(self) -> impl Iterator<Item = Node> {
        self.statements.into_iter().chain(self.tail)
    }
}

fn parse_part(input: ParseStream<'_>) -> syn::Result<syn::Stmt> {
    if input.peek(Token![let]) && input.fork().parse::<syn::Stmt>().is_ok() {
        return input.parse();
    }
    Ok(syn::Stmt::Expr(input.parse()?, None))
}

fn variable(name: &str) -> Node {
    let path = ValuePath { path: PathRef::plain(name), owner_types: Vec::new(), self_ty: None };
    Node::Path(Box::new(path))
}

/// Renames the variables that a `macro_rules!` declares by `let`, so that they hide none of its
/// caller's. `input` is what the call gave it.
pub(crate) fn with_own_variables(expansion: TokenStream, input: &TokenStream) -> TokenStream {
    let callers = input.clone().into_iter().next().map(|token| Parser::context(token.span()));
    let is_own = |name: &Ident| callers != Some(Parser::context(name.span()));
    let mut declared = FxHashSet::default();
    collect_declared(expansion.clone(), &is_own, &mut declared);
    renamed(expansion, &|name| declared.contains(name) && is_own(name))
}

fn collect_declared(
    tokens: TokenStream,
    is_own: &impl Fn(&Ident) -> bool,
    declared: &mut FxHashSet<Ident>,
) {
    let mut is_after_let = false;
    for token in tokens {
        match token {
            TokenTree::Ident(word) if word == "let" => is_after_let = true,
            TokenTree::Ident(word) if word == "mut" => {}
            TokenTree::Ident(name) if std::mem::take(&mut is_after_let) => {
                let is_variable = name.to_string().starts_with(char::is_lowercase);
                declared.extend(Some(name).filter(|name| is_variable && is_own(name)));
            }
            TokenTree::Group(group) => {
                is_after_let = false;
                collect_declared(group.stream(), is_own, declared);
            }
            _ => {}
        }
    }
}

fn renamed(tokens: TokenStream, is_declared: &impl Fn(&Ident) -> bool) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    let mut tokens = tokens.into_iter().peekable();
    let is_sign = |token: Option<&TokenTree>, sign: char| matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == sign);
    while let Some(token) = tokens.next() {
        // After `.` or `::`, or before `::`, it is no variable.
        let follows_path = is_sign(out.last(), ':') && is_sign(out.iter().nth_back(1), ':');
        let starts_path =
            is_sign(tokens.peek(), ':') && is_sign(tokens.clone().nth(1).as_ref(), ':');
        let is_member = is_sign(out.last(), '.') || follows_path || starts_path;
        out.push(match token {
            TokenTree::Ident(name) if !is_member && is_declared(&name) => {
                quote::format_ident!("{name}_of_macro").into()
            }
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), renamed(group.stream(), is_declared)).into()
            }
            other => other,
        });
    }
    out.into_iter().collect()
}
