//! `json!` and `json_schema!`.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser as _};
use syn::{Lit, Token};

use super::macros::unreadable;
use super::{Checked, Checker, Typed};
use crate::source::names::BuiltIn;
use crate::source::types::body::{Expr, Json};
use crate::source::types::{Head, Ty};

enum Written {
    Null,
    Rust(Box<syn::Expr>),
    Array(Vec<Written>),
    Object(Vec<(Written, Written)>),
}

/// `null` and brackets are JSON's only where they are the whole value, as they are not in `[1, 2].len()`.
fn value(input: ParseStream<'_>) -> syn::Result<Written> {
    let is_whole = |rest: syn::buffer::Cursor<'_>| {
        rest.eof() || rest.punct().is_some_and(|(sign, _)| sign.as_char() == ',')
    };
    let inside;
    match input.cursor().token_tree().filter(|(_, rest)| is_whole(*rest)) {
        Some((TokenTree::Ident(word), _)) if word == "null" => {
            input.parse::<TokenTree>().map(|_| Written::Null)
        }
        Some((TokenTree::Group(group), _)) if group.delimiter() == Delimiter::Bracket => {
            syn::bracketed!(inside in input);
            Ok(Written::Array(inside.parse_terminated(value, Token![,])?.into_iter().collect()))
        }
        Some((TokenTree::Group(group), _)) if group.delimiter() == Delimiter::Brace => {
            syn::braced!(inside in input);
            Ok(Written::Object(inside.parse_terminated(entry, Token![,])?.into_iter().collect()))
        }
        _ => input.parse().map(Written::Rust),
    }
}

fn entry(input: ParseStream<'_>) -> syn::Result<(Written, Written)> {
    if input.peek(syn::LitStr) && input.peek2(Token![:]) {
        let (key, _): (syn::ExprLit, Token![:]) = (input.parse()?, input.parse()?);
        return Ok((Written::Rust(Box::new(syn::Expr::Lit(key))), value(input)?));
    }
    // The key ends at the first colon that is not half of a `::`.
    let (mut key, mut is_in_path) = (TokenStream::new(), false);
    loop {
        let token: TokenTree = input.parse()?;
        let colon = if let TokenTree::Punct(sign) = &token {
            Some(sign).filter(|sign| sign.as_char() == ':')
        } else {
            None
        };
        let starts_path =
            colon.is_some_and(|colon| colon.spacing() == Spacing::Joint) && input.peek(Token![:]);
        if colon.is_some() && !starts_path && !is_in_path {
            return Ok((Written::Rust(syn::parse2(key)?), value(input)?));
        }
        is_in_path = starts_path && !is_in_path;
        key.extend([token]);
    }
}

impl Checker<'_> {
    pub(super) fn json_macro(&mut self, tokens: TokenStream) -> Checked {
        let written = value.parse2(tokens).map_err(unreadable)?;
        Ok(Typed { expr: Expr::Json(Box::new(self.json(&written))), ty: self.program.json_type() })
    }

    /// The stub's `Schema` is a struct around a JSON value.
    pub(super) fn json_schema_macro(&mut self, tokens: TokenStream) -> Checked {
        let ty = Ty::leaf(Head::Adt(self.program.lang(BuiltIn::Schemars, "Schema")));
        Ok(Typed { expr: Expr::tuple(0, vec![self.json_macro(tokens)?.expr]), ty })
    }

    fn json(&mut self, written: &Written) -> Json {
        match written {
            Written::Null => Json::Literal(serde_json::Value::Null),
            Written::Array(items) => {
                Json::Array(items.iter().map(|item| self.json(item)).collect())
            }
            Written::Object(entries) => Json::Object(
                entries.iter().map(|(key, value)| (self.json(key), self.json(value))).collect(),
            ),
            Written::Rust(expr) => match &**expr {
                syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => {
                    Json::Literal(text.value().into())
                }
                _ => {
                    let value = self.expr(expr, None);
                    Json::Value(value.expr.borrowed(), self.type_id(&value.ty))
                }
            },
        }
    }
}
