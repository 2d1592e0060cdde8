//! Macro calls in expressions and in statements.

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser as _};
use syn::{Token, parse_quote};

use super::control::never;
use super::expr::place_of_path;
use super::{Checked, Checker, Typed};
use crate::source::lookup::Cause;
use crate::source::names::{MacroTarget, segments};
use crate::source::syntax::args::comma_separated;
use crate::source::syntax::tokens::{paste, with_parentheses};
use crate::source::types::body::Expr;
use crate::source::types::{Head, Ty};

/// rustc's own limit.
const DEEPEST: usize = 128;

pub(super) fn unreadable(error: syn::Error) -> Cause {
    Cause::new(format!("cannot read the macro's arguments: {error}"))
}

fn matches_as_match(input: ParseStream<'_>) -> syn::Result<syn::Expr> {
    let (value, _): (syn::Expr, Token![,]) = (input.parse()?, input.parse()?);
    let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
    let guard: Option<syn::Expr> =
        input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    let guard = guard.iter();
    Ok(parse_quote!(match (#value) { #pattern #(if #guard)* => true, _ => false }))
}

impl Checker<'_> {
    fn macro_target(&self, call: &syn::Macro) -> Checked<MacroTarget> {
        let path = segments(&call.path);
        let target = self.program.names.find_macro(
            &path,
            call.path.leading_colon.is_some(),
            self.scope.site,
        );
        target.required(|| format!("the macro `{}!` is not known", path.join("::")))
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro, expected: Option<&Ty>) -> Checked {
        self.scoped(|this| this.macro_statement(call, expected))
    }

    /// The variables that it declares stay in scope.
    pub(super) fn macro_statement(&mut self, call: &syn::Macro, expected: Option<&Ty>) -> Checked {
        let expansion = match self.macro_target(call)? {
            MacroTarget::Rules(rules) => {
                self.program.names.expand_rules(rules, &call.tokens, self.scope.site)?
            }
            MacroTarget::BuiltIn("paste") => paste(call.tokens.clone())
                .ok_or_else(|| Cause::new("these names cannot be pasted"))?,
            MacroTarget::BuiltIn(name) => {
                let value = self.built_in_macro(name, call, expected)?;
                return Ok(Typed { expr: self.at(place_of_path(&call.path), value.expr), ..value });
            }
        };
        if self.expansions.len() >= DEEPEST {
            return Err(Cause::new("it recurses too deep"));
        }
        let statements =
            syn::Block::parse_within.parse2(with_parentheses(expansion)).map_err(unreadable)?;
        self.has_expanded = true;
        self.expansions.push(place_of_path(&call.path));
        if statements.iter().any(|statement| matches!(statement, syn::Stmt::Item(_))) {
            // They would be in scope in all of the caller's block, also above the call.
            self.refuse(
                Cause::new("the macro declares items in its caller's block"),
                place_of_path(&call.path),
            );
            self.enter_items(None, &statements);
        }
        let value = self.statements(&statements, expected);
        self.expansions.pop();
        Ok(value)
    }

    fn built_in_macro(&mut self, name: &str, call: &syn::Macro, expected: Option<&Ty>) -> Checked {
        self.require(&format!("`{name}!`"))?;
        let (names, tokens) = (&self.program.names, call.tokens.clone());
        let arguments = || comma_separated::<syn::Expr>(call.tokens.clone()).map_err(unreadable);
        let panics = || Expr::Stop(Cause::new("it panics"));
        match name {
            "vec" => self.vec_macro(tokens, expected),
            "json" => self.json_macro(tokens),
            "json_schema" => self.json_schema_macro(tokens),
            "format" => self.format(&arguments()?, ""),
            "format_args" => {
                let text = self.format(&arguments()?, "")?.expr;
                Ok(Typed {
                    expr: Expr::tuple(0, vec![text]),
                    ty: self.program.std_type("Arguments", Vec::new()),
                })
            }
            "formatcp" => self.constant_text(&arguments()?),
            "concatcp" => {
                let mut parts = arguments()?;
                let template = "{}".repeat(parts.len());
                parts.insert(0, parse_quote!(#template));
                self.constant_text(&parts)
            }
            "write" => self.write_macro(&arguments()?, ""),
            "writeln" => self.write_macro(&arguments()?, "\n"),
            "matches" => Ok(self.expr(&matches_as_match.parse2(tokens).map_err(unreadable)?, None)),
            "cfg" => Ok(Typed {
                expr: Expr::Bool(names.holds(
                    &tokens.to_string(),
                    names.parser.span_of(&tokens).as_ref(),
                    self.scope.site.module,
                )),
                ty: Ty::bool(),
            }),
            "concat" | "stringify" | "env" | "include_str" => {
                Ok(self.text(&names.macro_text(call, self.scope.site)?))
            }
            "option_env" => {
                let text = names.macro_text(call, self.scope.site)?;
                Ok(self.expr(&parse_quote!(::std::option::Option::Some(#text)), expected))
            }
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                Ok(Typed { expr: panics(), ty: never() })
            }
            "assert" | "debug_assert" | "assert_eq" | "debug_assert_eq" | "assert_ne"
            | "debug_assert_ne" => {
                let condition: syn::Expr = match (name.rsplit('_').next(), arguments()?.as_slice())
                {
                    (Some("eq"), [left, right, ..]) => parse_quote!((#left) == (#right)),
                    (Some("ne"), [left, right, ..]) => parse_quote!((#left) != (#right)),
                    (_, [condition, ..]) => condition.clone(),
                    _ => return Err(Cause::new("the macro needs an argument")),
                };
                Ok(Typed {
                    expr: Expr::branch(
                        self.coerced(&condition, &Ty::bool()),
                        Expr::unit(),
                        panics(),
                    ),
                    ty: Ty::unit(),
                })
            }
            _ => Err(Cause::new(format!("`{name}!` is not supported here"))),
        }
    }

    fn vec_macro(&mut self, tokens: TokenStream, expected: Option<&Ty>) -> Checked {
        let items = match syn::parse2(quote::quote!([#tokens])).map_err(unreadable)? {
            syn::Expr::Array(array) => array.elems,
            syn::Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => {
                return Ok(self.expr(&parse_quote!(::std::vec::from_elem(#expr, #len)), expected));
            }
            _ => return Err(Cause::new("cannot read the macro's arguments")),
        };
        let item_type = self.table.fresh();
        let ty = self.program.std_type("Vec", vec![item_type.clone()]);
        self.expect(&ty, expected);
        let array = self.array(items.iter(), Some(&Ty::new(Head::Slice, vec![item_type])));
        // The stub's `Vec` is a reference to its items.
        Ok(Typed { expr: Expr::tuple(0, vec![array.expr.borrowed()]), ty })
    }

    fn write_macro(&mut self, arguments: &[syn::Expr], ending: &str) -> Checked {
        let [target, format @ ..] = arguments else {
            return Err(Cause::new("the macro needs an argument"));
        };
        let text = self.format(format, ending)?;
        let name = quote::format_ident!("formatted_text");
        let local = self.declare(name.to_string(), name.span(), text.ty);
        let written = self.expr(&parse_quote!((#target).write_str(&#name)), None);
        let store =
            Expr::Let(Box::new(crate::source::types::body::Pat::bind(local)), Box::new(text.expr));
        Ok(Typed { expr: Expr::Block(vec![store, written.expr]), ty: written.ty })
    }
}
