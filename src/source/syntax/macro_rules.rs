//! Expands `macro_rules!` macros.
//!
//! Each token keeps its span, which says whether it is the macro's or its caller's. Hygiene rests on that.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

use super::proven;

/// No expansion may grow beyond this many tokens.
const MOST_TOKENS: usize = 200_000;

/// A part of a rule's matcher or of its body.
enum Part {
    /// What rustc takes for one token.
    Token(Vec<TokenTree>),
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
    /// A parsed fragment, into which the rules of a further macro cannot look.
    Sealed(TokenStream),
    Many(Vec<Binding>),
}

type Bindings = HashMap<String, Binding>;

/// Whether a sealed fragment is written in brackets that do not show, or as its bare tokens.
#[derive(Clone, Copy, PartialEq)]
enum Seals {
    Kept,
    Broken,
}

/// The expansion by the first rule that matches, or `None` if none does. `own_crate` stands for `$crate`.
///
/// Seals do not outlive an expansion. So it is also `None` if one would have made a difference to
/// a further macro, whose rules `rules_named` gives.
pub(crate) fn expand(
    rules: TokenStream,
    input: &TokenStream,
    own_crate: &str,
    rules_named: &dyn Fn(&str) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let (_, body, mut bindings) = first_match(rules, input)?;
    let own_crate = Ident::new(own_crate, Span::call_site()).into_token_stream();
    bindings.insert("crate".to_owned(), Binding::One(own_crate));
    let body = parts(body, false)?;
    let made = transcribe(&body, &bindings, Seals::Broken, &mut { MOST_TOKENS })?;
    if !has_call(&body) {
        return Some(made);
    }
    let sealed = transcribe(&body, &bindings, Seals::Kept, &mut { 2 * MOST_TOKENS })?;
    (!needs_seals(sealed, rules_named)).then_some(made)
}

/// The number of the rule, its body, and what its variables stand for.
fn first_match(rules: TokenStream, input: &TokenStream) -> Option<(usize, TokenStream, Bindings)> {
    let groups = rules.into_iter().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group.stream()),
        _ => None,
    });
    for (number, rule) in groups.collect::<Vec<_>>().chunks_exact(2).enumerate() {
        let mut bindings = Bindings::new();
        let matcher =
            parts(rule[0].clone(), true).filter(|matcher| has_proven_fragments(matcher))?;
        if match_all(&matcher, input.clone(), &mut bindings).is_ok() {
            return Some((number, rule[1].clone(), bindings));
        }
    }
    None
}

fn has_proven_fragments(matcher: &[Part]) -> bool {
    matcher.iter().all(|part| match part {
        Part::Variable(_, Some(fragment)) => {
            proven::require(&format!("the fragment `{fragment}`")).is_ok()
        }
        Part::Group(_, parts) | Part::Repeat { parts, .. } => has_proven_fragments(parts),
        Part::Variable(_, None) | Part::Token(_) => true,
    })
}

fn has_call(parts: &[Part]) -> bool {
    parts.iter().any(|part| match part {
        Part::Token(token) => is_sign(&token[0], '!'),
        Part::Group(_, parts) | Part::Repeat { parts, .. } => has_call(parts),
        Part::Variable(..) => false,
    })
}

fn is_sign(token: &TokenTree, sign: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == sign)
}

/// Whether a call among the tokens takes another rule once their seals are broken.
fn needs_seals(tokens: TokenStream, rules_named: &dyn Fn(&str) -> Option<TokenStream>) -> bool {
    let tokens = Vec::from_iter(tokens);
    (0..tokens.len()).any(|at| match &tokens[..=at] {
        [.., TokenTree::Ident(name), bang, TokenTree::Group(input)] if is_sign(bang, '!') => {
            let takes_another_rule = rules_named(&name.to_string()).is_some_and(|rules| {
                let rule = |input| first_match(rules.clone(), &input).map(|(number, ..)| number);
                rule(input.stream()) != rule(unsealed(input.stream()))
            });
            takes_another_rule || needs_seals(input.stream(), rules_named)
        }
        [.., TokenTree::Group(group)] => needs_seals(group.stream(), rules_named),
        _ => false,
    })
}

fn unsealed(tokens: TokenStream) -> TokenStream {
    let open = |token| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => group.stream(),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), unsealed(group.stream())).into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(open).collect()
}

fn parts(tokens: TokenStream, is_matcher: bool) -> Option<Vec<Part>> {
    let mut tokens = tokens.into_iter().peekable();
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
            first => {
                let mut token = vec![first];
                while let Some(next) = tokens.next_if(|next| goes_on(&token, next)) {
                    token.push(next);
                }
                Part::Token(token)
            }
        });
    }
    Some(found)
}

fn match_all(parts: &[Part], tokens: TokenStream, bindings: &mut Bindings) -> syn::Result<()> {
    (|input: ParseStream<'_>| match_parts(parts, input, bindings)).parse2(tokens)
}

/// `wanted` is what rustc takes for one token.
fn match_token(wanted: &[TokenTree], input: ParseStream<'_>) -> syn::Result<()> {
    let found = one_token(input)?;
    let is_same = |(wanted, found): (&TokenTree, &TokenTree)| {
        !matches!(found, TokenTree::Group(_)) && wanted.to_string() == found.to_string()
    };
    let fits = wanted.len() == found.len() && wanted.iter().zip(&found).all(is_same);
    if fits { Ok(()) } else { Err(input.error("no match")) }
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
                let fragment = fragment.as_deref().unwrap_or("tt");
                let tokens = match_fragment(fragment, input)?;
                let is_open = matches!(fragment, "tt" | "ident" | "lifetime");
                bindings.insert(
                    name.clone(),
                    if is_open { Binding::One(tokens) } else { Binding::Sealed(tokens) },
                );
            }
            Part::Repeat { parts, separator, operator } => {
                let mut rounds: Vec<Bindings> = Vec::new();
                while !input.is_empty() && (*operator != '?' || rounds.is_empty()) {
                    let (ahead, mut round) = (input.fork(), Bindings::new());
                    let needs_separator = !separator.is_empty() && !rounds.is_empty();
                    let matched =
                        if needs_separator { match_token(separator, &ahead) } else { Ok(()) };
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
    let is_sealed = matches!(input.cursor().token_tree(), Some((TokenTree::Group(it), _)) if it.delimiter() == Delimiter::None);
    Ok(match fragment {
        "ident" if is_sealed || input.peek(syn::Token![_]) => return Err(input.error("no match")),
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
        "tt" => one_token(input)?.into_iter().collect(),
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

/// To rustc, `=>` and `'a` are one token each.
fn goes_on(so_far: &[TokenTree], next: &TokenTree) -> bool {
    const JOINED: &[&str] = &[
        "::", "->", "<-", "=>", "==", "!=", "<=", ">=", "&&", "||", "<<", ">>", "..", "+=", "-=",
        "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>=", "...", "..=",
    ];
    match so_far.last() {
        Some(TokenTree::Punct(last)) if last.spacing() == Spacing::Joint => {
            let text = || String::from_iter(so_far.iter().chain([next]).map(ToString::to_string));
            last.as_char() == '\''
                || (matches!(next, TokenTree::Punct(_)) && JOINED.contains(&text().as_str()))
        }
        _ => false,
    }
}

fn one_token(input: ParseStream<'_>) -> syn::Result<Vec<TokenTree>> {
    let mut tokens = vec![input.parse::<TokenTree>()?];
    while matches!(tokens[0], TokenTree::Punct(_))
        && input.cursor().token_tree().is_some_and(|(next, _)| goes_on(&tokens, &next))
    {
        tokens.push(input.parse()?);
    }
    Ok(tokens)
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

fn transcribe(
    parts: &[Part],
    bindings: &Bindings,
    seals: Seals,
    budget: &mut usize,
) -> Option<TokenStream> {
    let mut out = TokenStream::new();
    for part in parts {
        *budget = budget.checked_sub(1)?;
        match part {
            Part::Token(token) => out.extend(token.iter().cloned()),
            Part::Group(delimiter, inner) => {
                Group::new(*delimiter, transcribe(inner, bindings, seals, budget)?)
                    .to_tokens(&mut out);
            }
            Part::Variable(name, _) => {
                let tokens = match bindings.get(name) {
                    Some(Binding::Sealed(tokens)) if seals == Seals::Kept && !tokens.is_empty() => {
                        &Group::new(Delimiter::None, tokens.clone()).into_token_stream()
                    }
                    Some(Binding::One(tokens) | Binding::Sealed(tokens)) => tokens,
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
                    Binding::One(_) | Binding::Sealed(_) => None,
                })?;
                for index in 0..count {
                    let pick = |name: &&str| match bindings.get(*name)? {
                        Binding::Many(each) => Some(((*name).to_owned(), each.get(index)?.clone())),
                        one => Some(((*name).to_owned(), one.clone())),
                    };
                    let round = used.iter().map(pick).collect::<Option<Bindings>>()?;
                    out.extend(separator.iter().filter(|_| index > 0).cloned());
                    out.extend(transcribe(parts, &round, seals, budget)?);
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
        let tokens = expand(rules.parse().unwrap(), &input.parse().unwrap(), "crate", &|_| None)?;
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
