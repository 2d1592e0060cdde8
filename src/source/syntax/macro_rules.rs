//! Expands `macro_rules!` macros.
//!
//! Each token keeps its span, which says whether it is the macro's or its caller's. Hygiene rests on that.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

/// No expansion may grow beyond this many tokens.
const MOST_TOKENS: usize = 200_000;

/// A part of a rule's matcher or of its body.
enum Part {
    Token(TokenTree),
    Group(Delimiter, Vec<Part>),
    /// `$name`, with its fragment type in a matcher.
    Variable(String, Option<String>),
    Repeat {
        parts: Vec<Part>,
        separator: Vec<TokenTree>,
        operator: char,
    },
}

#[derive(Clone)]
enum Binding {
    One(TokenStream),
    Many(Vec<Binding>),
}

type Bindings = HashMap<String, Binding>;

/// The expansion by the first rule that matches, or `None` if none does. `own_crate` stands for `$crate`.
pub(crate) fn expand(
    rules: TokenStream,
    input: &TokenStream,
    own_crate: &str,
) -> Option<TokenStream> {
    let groups = rules.into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    });
    for rule in groups.collect::<Vec<_>>().chunks_exact(2) {
        let own_crate = Binding::One(Ident::new(own_crate, Span::call_site()).into_token_stream());
        let mut bindings = Bindings::from([("crate".to_owned(), own_crate)]);
        if match_all(&parts(rule[0].clone(), true)?, input.clone(), &mut bindings).is_ok() {
            return transcribe(&parts(rule[1].clone(), false)?, &bindings, &mut { MOST_TOKENS });
        }
    }
    None
}

fn parts(tokens: TokenStream, is_matcher: bool) -> Option<Vec<Part>> {
    let mut tokens = tokens.into_iter();
    let mut found = Vec::new();
    while let Some(token) = tokens.next() {
        found.push(match token {
            TokenTree::Punct(dollar) if dollar.as_char() == '$' => match tokens.next()? {
                TokenTree::Ident(name) if is_matcher => {
                    Part::Variable(name.to_string(), Some(tokens.nth(1)?.to_string()))
                }
                TokenTree::Ident(name) => Part::Variable(name.to_string(), None),
                TokenTree::Group(group) => {
                    let mut separator = Vec::new();
                    let operator = loop {
                        match tokens.next()? {
                            TokenTree::Punct(p) if "*+?".contains(p.as_char()) => {
                                break p.as_char();
                            }
                            other => separator.push(other),
                        }
                    };
                    Part::Repeat { parts: parts(group.stream(), is_matcher)?, separator, operator }
                }
                _ => return None,
            },
            TokenTree::Group(group) => {
                Part::Group(group.delimiter(), parts(group.stream(), is_matcher)?)
            }
            other => Part::Token(other),
        });
    }
    Some(found)
}

fn match_all(parts: &[Part], tokens: TokenStream, bindings: &mut Bindings) -> syn::Result<()> {
    (|input: ParseStream<'_>| match_parts(parts, input, bindings)).parse2(tokens)
}

fn match_token(wanted: &TokenTree, input: ParseStream<'_>) -> syn::Result<()> {
    let same = input.parse::<TokenTree>()?.to_string() == wanted.to_string();
    if same { Ok(()) } else { Err(input.error("no match")) }
}

fn match_parts(parts: &[Part], input: ParseStream<'_>, bindings: &mut Bindings) -> syn::Result<()> {
    for part in parts {
        match part {
            Part::Token(wanted) => match_token(wanted, input)?,
            Part::Group(delimiter, inner) => match input.parse::<Group>()? {
                group if group.delimiter() == *delimiter => {
                    match_all(inner, group.stream(), bindings)?
                }
                _ => return Err(input.error("no match")),
            },
            Part::Variable(name, fragment) => {
                let tokens = match_fragment(fragment.as_deref().unwrap_or("tt"), input)?;
                bindings.insert(name.clone(), Binding::One(tokens));
            }
            Part::Repeat { parts, separator, operator } => {
                let mut rounds: Vec<Bindings> = Vec::new();
                while !input.is_empty() && (*operator != '?' || rounds.is_empty()) {
                    let (ahead, mut round) = (input.fork(), Bindings::new());
                    let mut between = separator.iter().filter(|_| !rounds.is_empty());
                    let matched = between.try_for_each(|token| match_token(token, &ahead));
                    if matched.and_then(|()| match_parts(parts, &ahead, &mut round)).is_err()
                        || ahead.cursor() == input.cursor()
                    {
                        break;
                    }
                    input.advance_to(&ahead);
                    rounds.push(round);
                }
                if *operator == '+' && rounds.is_empty() {
                    return Err(input.error("no match"));
                }
                for name in variables(parts) {
                    let each = rounds.iter_mut().filter_map(|round| round.remove(name));
                    bindings.insert(name.to_owned(), Binding::Many(each.collect()));
                }
            }
        }
    }
    Ok(())
}

fn match_fragment(fragment: &str, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    Ok(match fragment {
        "ident" => Ident::parse_any(input)?.into_token_stream(),
        "ty" => input.parse::<syn::Type>()?.into_token_stream(),
        "path" => input.parse::<syn::Path>()?.into_token_stream(),
        "literal" => input.parse::<syn::Lit>()?.into_token_stream(),
        "meta" => input.parse::<syn::Meta>()?.into_token_stream(),
        "item" => input.parse::<syn::Item>()?.into_token_stream(),
        "block" => input.parse::<syn::Block>()?.into_token_stream(),
        "vis" => input.parse::<syn::Visibility>()?.into_token_stream(),
        "lifetime" => input.parse::<syn::Lifetime>()?.into_token_stream(),
        "pat" => syn::Pat::parse_multi_with_leading_vert(input)?.into_token_stream(),
        "pat_param" => syn::Pat::parse_single(input)?.into_token_stream(),
        "tt" => input.parse::<TokenTree>()?.into_token_stream(),
        "expr" | "expr_2021" => match input.parse()? {
            tight @ (syn::Expr::Lit(_)
            | syn::Expr::Path(_)
            | syn::Expr::Macro(_)
            | syn::Expr::Group(_)) => tight.into_token_stream(),
            // Brackets that do not show keep it one operand, wherever it is put.
            loose => Group::new(Delimiter::None, loose.into_token_stream()).into_token_stream(),
        },
        _ => return Err(input.error("unknown fragment type")),
    })
}

fn variables(parts: &[Part]) -> Vec<&str> {
    let names = parts.iter().flat_map(|part| match part {
        Part::Variable(name, _) => vec![name.as_str()],
        Part::Group(_, parts) | Part::Repeat { parts, .. } => variables(parts),
        Part::Token(_) => Vec::new(),
    });
    names.collect()
}

fn size(tokens: TokenStream) -> usize {
    let of_token = |token| match token {
        TokenTree::Group(group) => 1 + size(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(of_token).sum()
}

fn transcribe(parts: &[Part], bindings: &Bindings, budget: &mut usize) -> Option<TokenStream> {
    let mut out = TokenStream::new();
    for part in parts {
        *budget = budget.checked_sub(1)?;
        match part {
            Part::Token(token) => out.extend([token.clone()]),
            Part::Group(delimiter, inner) => {
                Group::new(*delimiter, transcribe(inner, bindings, budget)?).to_tokens(&mut out);
            }
            Part::Variable(name, _) => {
                let tokens = match bindings.get(name) {
                    Some(Binding::One(tokens)) => tokens,
                    Some(Binding::Many(_)) => return None,
                    // It belongs to a macro that this one defines.
                    None => &format!("${name}").parse().ok()?,
                };
                *budget = budget.checked_sub(size(tokens.clone()))?;
                out.extend(tokens.clone());
            }
            Part::Repeat { parts, separator, .. } => {
                let used = variables(parts);
                let count = used.iter().find_map(|name| match bindings.get(*name)? {
                    Binding::Many(each) => Some(each.len()),
                    Binding::One(_) => None,
                })?;
                for index in 0..count {
                    let pick = |name: &&str| match bindings.get(*name)? {
                        Binding::Many(each) => Some(((*name).to_owned(), each.get(index)?.clone())),
                        one => Some(((*name).to_owned(), one.clone())),
                    };
                    let round = used.iter().map(pick).collect::<Option<Bindings>>()?;
                    out.extend(separator.iter().filter(|_| index > 0).cloned());
                    out.extend(transcribe(parts, &round, budget)?);
                }
            }
        }
    }
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(rules: &str, input: &str) -> Option<String> {
        let tokens = expand(rules.parse().unwrap(), &input.parse().unwrap(), "crate")?;
        Some(crate::source::syntax::tokens::to_source(tokens).replace(' ', ""))
    }

    #[test]
    fn repetitions_nest() {
        let rules = "($($n:ident: $($t:ty),*);* $(;)?) => { $(struct $n($($t),*);)* }";
        assert_eq!(
            expanded(rules, "A: u8, Vec<u8>; B:;").unwrap(),
            "structA(u8,Vec<u8>);structB();"
        );
    }

    #[test]
    fn first_matching_rule_wins() {
        let rules = "(a $e:expr) => { $e * 2 }; ($i:ident) => { $crate::$i };";
        assert_eq!(expanded(rules, "a 1 + 2").unwrap(), "(1+2)*2");
        assert_eq!(expanded(rules, "a").unwrap(), "crate::a");
        assert_eq!(expanded(rules, "1"), None);
    }
}
