//! The arguments of attributes: `name`, `!name`, `name = value` and `name(...)`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, LitStr, Meta, Token};

#[derive(Clone)]
pub(crate) struct Arg {
    pub name: Ident,
    pub negated: bool,
    pub value: ArgValue,
}

#[derive(Clone)]
pub(crate) enum ArgValue {
    None,
    Expr(Box<Expr>),
    List(TokenStream),
}

impl Parse for Arg {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let negated = input.parse::<Option<Token![!]>>()?.is_some();
        let name = Ident::parse_any(input)?;
        let value = if input.parse::<Option<Token![=]>>()?.is_some() {
            ArgValue::Expr(input.parse()?)
        } else if input.peek(syn::token::Paren) {
            ArgValue::List(input.parse::<proc_macro2::Group>()?.stream())
        } else {
            ArgValue::None
        };
        Ok(Self { name, negated, value })
    }
}

impl ToTokens for Arg {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = &self.name;
        tokens.extend(match &self.value {
            ArgValue::None => quote!(#name),
            ArgValue::Expr(value) => quote!(#name = #value),
            ArgValue::List(list) => quote!(#name(#list)),
        });
    }
}

impl Arg {
    pub fn error(&self, message: impl std::fmt::Display) -> syn::Error {
        syn::Error::new(self.name.span(), message)
    }

    pub fn expr(&self) -> syn::Result<&Expr> {
        match &self.value {
            ArgValue::Expr(expr) => Ok(expr),
            _ => Err(self.error(format!("expected `{} = ...`", self.name))),
        }
    }

    pub fn lit_str(&self) -> Option<&LitStr> {
        self.expr().ok().and_then(string_literal)
    }

    pub fn string(&self) -> syn::Result<String> {
        let literal = self.lit_str().map(LitStr::value);
        literal.ok_or_else(|| self.error(format!("expected `{} = \"...\"`", self.name)))
    }

    /// The value as Rust syntax, whether or not it is in quotes.
    pub fn syntax<T: Parse>(&self) -> syn::Result<T> {
        match self.lit_str() {
            Some(quoted) => parse_quoted(quoted),
            None => syn::parse2(self.expr()?.to_token_stream()),
        }
    }

    /// `name` or `name = true`.
    pub fn flag(&self) -> syn::Result<bool> {
        match self.value {
            ArgValue::None => Ok(true),
            _ => self.syntax::<syn::LitBool>().map(|flag| flag.value),
        }
    }

    pub fn list<T: Parse>(&self) -> syn::Result<Vec<T>> {
        match &self.value {
            ArgValue::List(tokens) => comma_separated(tokens.clone()),
            _ => Err(self.error(format!("expected `{}(...)`", self.name))),
        }
    }
}

/// Parses the Rust inside a string, which the depth check on files has not seen.
pub(crate) fn parse_quoted<T: Parse>(quoted: &LitStr) -> syn::Result<T> {
    match super::lex::too_deep(&quoted.value(), 200) {
        Some(_) => Err(syn::Error::new(quoted.span(), "this nests too deep")),
        None => quoted.parse(),
    }
}

pub(crate) fn string_literal(expr: &Expr) -> Option<&LitStr> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(literal), .. }) => Some(literal),
        _ => None,
    }
}

pub(crate) fn comma_separated<T: Parse>(tokens: TokenStream) -> syn::Result<Vec<T>> {
    Ok(Punctuated::<T, Token![,]>::parse_terminated.parse2(tokens)?.into_iter().collect())
}

/// The arguments of every `#[name(...)]` among `attrs`.
pub(crate) fn args_of(attrs: &[Attribute], name: &str) -> syn::Result<Vec<Arg>> {
    let mut args = Vec::new();
    for attr in attrs {
        if let Meta::List(list) = &attr.meta
            && list.path.is_ident(name)
        {
            args.extend(comma_separated(list.tokens.clone())?);
        }
    }
    Ok(args)
}

/// The last segment of a path.
pub(crate) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| name_of(&segment.ident)).unwrap_or_default()
}

/// An identifier without its `r#`.
pub(crate) fn name_of(ident: &Ident) -> String {
    let name = ident.to_string();
    name.strip_prefix("r#").map(str::to_owned).unwrap_or(name)
}

pub(crate) fn as_expr(path: impl Into<syn::Path>) -> syn::ExprPath {
    syn::ExprPath { attrs: Vec::new(), qself: None, path: path.into() }
}

/// The fields of a struct, or those of each variant.
pub(crate) fn field_lists(input: &mut syn::DeriveInput) -> Vec<&mut syn::Fields> {
    match &mut input.data {
        syn::Data::Struct(data) => vec![&mut data.fields],
        syn::Data::Enum(data) => data.variants.iter_mut().map(|it| &mut it.fields).collect(),
        syn::Data::Union(_) => Vec::new(),
    }
}

pub(crate) fn all_fields(input: &mut syn::DeriveInput) -> impl Iterator<Item = &mut syn::Field> {
    field_lists(input).into_iter().flatten()
}
