//! Macros that only rearrange tokens, and tokens as text that parses the same again.

use proc_macro2::{Delimiter, Group, Ident, Literal, Spacing, TokenStream, TokenTree};
use serde_derive_internals::attr::RenameRule;

/// The text of an expansion. The unseen brackets around an `$x:expr` become parentheses.
pub(crate) fn to_source(tokens: TokenStream) -> String {
    with_parentheses(tokens).to_string()
}

/// syn takes an `if` at the start of a statement for the whole of it, unseen brackets or not.
pub(crate) fn with_parentheses(tokens: TokenStream) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            out.push(token);
            continue;
        };
        // The parentheses would show in its text, so it is expanded first.
        let is_stringify = matches!(&out[..], [.., TokenTree::Ident(name), TokenTree::Punct(bang)] if name == "stringify" && bang.as_char() == '!');
        let has_path =
            matches!(&out[..], [.., TokenTree::Punct(colon), _, _] if colon.as_char() == ':');
        if let Some(text) = (is_stringify && !has_path).then(|| stringify(group.stream())).flatten()
        {
            out.truncate(out.len() - 2);
            out.push(Literal::string(&text).into());
            continue;
        }
        let delimiter = match group.delimiter() {
            Delimiter::None if is_stringify => Delimiter::None,
            Delimiter::None => Delimiter::Parenthesis,
            written => written,
        };
        let mut visible = Group::new(delimiter, with_parentheses(group.stream()));
        visible.set_span(group.span());
        out.push(visible.into());
    }
    out.into_iter().collect()
}

/// What `stringify!` gives, where that does not depend on rustc's rules for spacing.
pub(crate) fn stringify(tokens: TokenStream) -> Option<String> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    match &tokens[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            stringify(group.stream())
        }
        [TokenTree::Ident(_) | TokenTree::Literal(_)] => Some(tokens[0].to_string()),
        [first, .., last] => {
            let is_operator = |token: &TokenTree| matches!(token, TokenTree::Punct(sign) if sign.spacing() == Spacing::Alone && "+-*/%".contains(sign.as_char()));
            let is_operand =
                |token: &TokenTree| matches!(token, TokenTree::Ident(_) | TokenTree::Literal(_));
            let alternates = tokens.iter().enumerate().all(|(index, token)| {
                if index % 2 == 0 { is_operand(token) } else { is_operator(token) }
            });
            let spaced = Vec::from_iter(tokens.iter().map(ToString::to_string)).join(" ");
            (alternates && first.span().join(last.span())?.source_text()? == spaced)
                .then_some(spaced)
        }
        _ => None,
    }
}

/// `paste!`: each `[<a b>]` becomes one name. `None` if one has a part that is not supported.
pub(crate) fn paste(tokens: TokenStream) -> Option<TokenStream> {
    let paste_one = |token| {
        let TokenTree::Group(group) = token else { return Some(token) };
        let inner: Vec<TokenTree> = group.stream().into_iter().collect();
        let is = |token: &TokenTree, sign| matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign);
        match &inner[..] {
            [open, parts @ .., close]
                if group.delimiter() == Delimiter::Bracket && is(open, '<') && is(close, '>') =>
            {
                let mut name: Ident = syn::parse_str(&joined(parts)?).ok()?;
                name.set_span(group.span());
                Some(name.into())
            }
            _ => Some(Group::new(group.delimiter(), paste(group.stream())?).into()),
        }
    };
    tokens.into_iter().map(paste_one).collect()
}

fn joined(parts: &[TokenTree]) -> Option<String> {
    let mut words: Vec<String> = Vec::new();
    let mut parts = parts.iter();
    while let Some(part) = parts.next() {
        match part {
            TokenTree::Ident(_) | TokenTree::Literal(_) => {
                words.push(part.to_string().trim_matches('"').trim_start_matches("r#").to_owned())
            }
            TokenTree::Punct(colon) if colon.as_char() == ':' => {
                let word = words.last_mut()?;
                let is_plain = word.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
                *word = match parts.next()?.to_string().as_str() {
                    "lower" => word.to_lowercase(),
                    "upper" => word.to_uppercase(),
                    "snake" if is_plain && !word.contains('_') => {
                        RenameRule::SnakeCase.apply_to_variant(word)
                    }
                    "camel" if is_plain && !word.contains(char::is_uppercase) => {
                        RenameRule::PascalCase.apply_to_field(word)
                    }
                    _ => return None,
                };
            }
            _ => return None,
        }
    }
    Some(words.concat())
}

/// `lazy_static!`: `static ref NAME: T = value;` as the `LazyLock` that it amounts to.
pub(crate) fn lazy_statics(input: syn::parse::ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut out = TokenStream::new();
    while !input.is_empty() {
        let (attrs, visibility) =
            (input.call(syn::Attribute::parse_outer)?, input.parse::<syn::Visibility>()?);
        let (_, _, name): (syn::Token![static], syn::Token![ref], Ident) =
            (input.parse()?, input.parse()?, input.parse()?);
        let (_, ty, _): (syn::Token![:], syn::Type, syn::Token![=]) =
            (input.parse()?, input.parse()?, input.parse()?);
        let (value, _): (syn::Expr, syn::Token![;]) = (input.parse()?, input.parse()?);
        out.extend(quote::quote!(#(#attrs)* #visibility static #name: ::std::sync::LazyLock<#ty> = ::std::sync::LazyLock::new(|| #value);));
    }
    Ok(out)
}
