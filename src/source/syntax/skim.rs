//! Splits a module's text into items without parsing them, so that syn sees only
//! the few that a kind reaches.

use std::ops::Range;

use super::lex::{LexError, Lexer, Tok, Token, code_words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemKind {
    Use,
    ExternCrate,
    Mod,
    Struct,
    Enum,
    Alias,
    Fn,
    /// A `const` or a `static`.
    Const,
    Impl,
    Trait,
    MacroRules,
    MacroCall,
    Other,
}

/// Where an item can be named. `pub(in path)` must name a module around it, so a count says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Visibility {
    Public,
    /// In the module that is this many levels above the item's own.
    Above(u16),
    /// In the module around it that is this many levels below the crate's root.
    BelowRoot(u16),
}

impl Visibility {
    pub const PRIVATE: Self = Self::Above(0);

    /// From the segments of the path in `pub(...)`.
    pub fn restricted<'a>(mut segments: impl Iterator<Item = &'a str>) -> Self {
        let start = match segments.next() {
            Some("self") => Self::Above(0),
            Some("super") => Self::Above(1),
            _ => Self::BelowRoot(0),
        };
        segments.fold(start, |so_far, segment| match (so_far, segment) {
            (Self::Above(levels), "super") => Self::Above(levels.saturating_add(1)),
            (Self::Above(levels), _) => Self::Above(levels.saturating_sub(1)),
            (Self::BelowRoot(levels), _) => Self::BelowRoot(levels.saturating_add(1)),
            (Self::Public, _) => Self::Public,
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct RawItem {
    pub kind: ItemKind,
    pub visibility: Visibility,
    /// The name; for a macro call, its path; for an impl, its header.
    pub name: Range<usize>,
    /// Where the item before it ended. Plain comments lie between there and `range`.
    pub lead: usize,
    /// The whole item, from its first attribute or doc comment.
    pub range: Range<usize>,
    pub attributes_end: usize,
    /// What is inside its last pair of brackets.
    pub body: Option<Range<usize>>,
}

#[derive(Clone)]
pub(crate) struct Skimmed {
    /// The `//!` comments and `#![...]` attributes.
    pub inner: Range<usize>,
    pub items: Vec<RawItem>,
}

const QUALIFIERS: &[&str] = &["unsafe", "async", "default", "safe", "auto", "extern"];

pub(crate) fn skim(text: &str, range: Range<usize>) -> Result<Skimmed, LexError> {
    let mut skimmer = Skimmer { text, lexer: Lexer::new(text, range.clone()) };
    let mut skimmed = Skimmed { inner: range.start..range.start, items: Vec::new() };
    let (mut lead, mut start) = (range.start, None);
    while let Some(token) = skimmer.lexer.token()? {
        match token.kind {
            Tok::Comment => {}
            Tok::InnerDoc => (skimmed.inner.end, lead) = (token.end, token.end),
            Tok::OuterDoc => start = start.or(Some(token)),
            Tok::Punct(b'#') => match skimmer.attribute(token)? {
                (true, end) => (skimmed.inner.end, lead) = (end, end),
                (false, _) => start = start.or(Some(token)),
            },
            Tok::Punct(b';') if start.is_none() => lead = token.end,
            _ => {
                let mut item = skimmer.item(token)?;
                item.range.start = start.take().unwrap_or(token).start;
                item.lead = std::mem::replace(&mut lead, item.range.end);
                skimmed.items.push(item);
            }
        }
    }
    match start {
        Some(token) => Err(("no item follows this".into(), token.start..token.end)),
        None => Ok(skimmed),
    }
}

/// What a block of statements holds.
#[derive(Default)]
pub(crate) struct SkimmedBlock {
    pub items: Vec<RawItem>,
    /// The insides of the brackets in its other statements.
    pub nested: Vec<Range<usize>>,
}

/// The words that a statement starts with if it is an item.
const OPENERS: &[&str] = &[
    "pub",
    "use",
    "extern",
    "mod",
    "struct",
    "enum",
    "type",
    "fn",
    "const",
    "static",
    "impl",
    "trait",
    "macro_rules",
];

/// The item that starts a range. `None` if a statement, a field or the like does.
pub(crate) fn first_item(text: &str, range: Range<usize>) -> Option<RawItem> {
    let mut skimmer = Skimmer { text, lexer: Lexer::new(text, range) };
    let first = skimmer.lexer.code().ok()??;
    let word = skimmer.text(first);
    if !(OPENERS.contains(&word) || QUALIFIERS.contains(&word)) || skimmer.peek() == "{" {
        return None;
    }
    // A public field looks like the call of a macro by a path.
    skimmer.item(first).ok().filter(|item| item.kind != ItemKind::MacroCall)
}

/// Finds the items among a block's statements. What does not lex is left for the parser to report.
pub(crate) fn skim_block(text: &str, range: Range<usize>) -> SkimmedBlock {
    let mut skimmer = Skimmer { text, lexer: Lexer::new(text, range) };
    let (mut block, mut attributes_start, mut starts_statement) =
        (SkimmedBlock::default(), None, true);
    while let Ok(Some(token)) = skimmer.lexer.token() {
        let is_item = starts_statement
            && match skimmer.text(token) {
                "async" => ["fn", "unsafe"].contains(&skimmer.peek()),
                word => OPENERS.contains(&word) && skimmer.peek() != "{",
            };
        match token.kind {
            Tok::Comment | Tok::InnerDoc => continue,
            Tok::OuterDoc | Tok::Punct(b'#') if starts_statement => {
                attributes_start = attributes_start.or(Some(token.start));
                if token.kind != Tok::OuterDoc && skimmer.attribute(token).is_err() {
                    break;
                }
                continue;
            }
            _ if is_item => {
                let Ok(mut item) = skimmer.item(token) else { break };
                item.range.start = attributes_start.unwrap_or(token.start);
                item.lead = item.range.start;
                block.items.push(item);
            }
            Tok::Open(bracket) => {
                let Ok(end) = skimmer.lexer.close(token) else { break };
                block.nested.push(token.end..end - 1);
                starts_statement = bracket == b'{';
            }
            kind => starts_statement = kind == Tok::Punct(b';'),
        }
        attributes_start = None;
    }
    block
}

struct Skimmer<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
}

impl<'a> Skimmer<'a> {
    fn text(&self, token: Token) -> &'a str {
        &self.text[token.start..token.end]
    }

    fn after(&mut self, token: Token) -> Result<Token, LexError> {
        let ends = || ("the file ends inside this item".to_owned(), token.start..token.end);
        self.lexer.code()?.ok_or_else(ends)
    }

    fn peek(&self) -> &'a str {
        self.lexer.clone().code().ok().flatten().map_or("", |token| self.text(token))
    }

    /// Skips an attribute. Gives whether it is an inner one, and its end.
    fn attribute(&mut self, hash: Token) -> Result<(bool, usize), LexError> {
        let mut token = self.after(hash)?;
        let is_inner = token.kind == Tok::Punct(b'!');
        if is_inner {
            token = self.after(token)?;
        }
        if token.kind != Tok::Open(b'[') {
            return Err(("expected `[` after `#`".into(), token.start..token.end));
        }
        Ok((is_inner, self.lexer.close(token)?))
    }

    fn visibility(&mut self, token: &mut Token) -> Result<Visibility, LexError> {
        if self.text(*token) != "pub" {
            return Ok(Visibility::PRIVATE);
        }
        *token = self.after(*token)?;
        if token.kind != Tok::Open(b'(') {
            return Ok(Visibility::Public);
        }
        let inside = token.end..self.lexer.close(*token)? - 1;
        let visibility =
            Visibility::restricted(code_words(self.text, inside).filter(|word| *word != "in"));
        *token = self.after(*token)?;
        Ok(visibility)
    }

    fn item(&mut self, first: Token) -> Result<RawItem, LexError> {
        let mut token = first;
        let visibility = self.visibility(&mut token)?;
        let kind = loop {
            let (word, next) = (self.text(token), self.peek());
            let kind = match word {
                "macro_rules" if next == "!" => {
                    token = self.after(token)?;
                    ItemKind::MacroRules
                }
                "use" => ItemKind::Use,
                "impl" => ItemKind::Impl,
                _ if next == "!" || next == ":" => ItemKind::MacroCall,
                "crate" => ItemKind::ExternCrate,
                "mod" => ItemKind::Mod,
                "struct" => ItemKind::Struct,
                "enum" => ItemKind::Enum,
                "type" => ItemKind::Alias,
                "fn" => ItemKind::Fn,
                "trait" => ItemKind::Trait,
                "union" | "{" | "macro" => ItemKind::Other,
                "static" if next == "mut" => {
                    token = self.after(token)?;
                    ItemKind::Const
                }
                "static" => ItemKind::Const,
                "const" if next != "fn" && !QUALIFIERS.contains(&next) => ItemKind::Const,
                _ if word == "const"
                    || QUALIFIERS.contains(&word)
                    || token.kind == Tok::Literal =>
                {
                    token = self.after(token)?;
                    continue;
                }
                _ => {
                    return Err((
                        format!("expected an item, found `{word}`"),
                        token.start..token.end,
                    ));
                }
            };
            break kind;
        };
        let mut item = RawItem {
            kind,
            visibility,
            name: token.start..token.end,
            lead: first.start,
            range: first.start..first.start,
            attributes_end: first.start,
            body: None,
        };
        if !matches!(kind, ItemKind::Impl | ItemKind::MacroCall | ItemKind::Other) {
            token = self.after(token)?;
            item.name = token.start..token.end;
        }
        self.finish(&mut item, token)?;
        Ok(item)
    }

    /// Finds the `;` or the `}` that ends an item.
    fn finish(&mut self, item: &mut RawItem, mut token: Token) -> Result<(), LexError> {
        use ItemKind::{Alias, Const, ExternCrate, Impl, MacroCall, Use};
        let needs_semicolon = matches!(item.kind, Use | ExternCrate | Const | Alias);
        let start = token;
        // A brace between angle brackets is a const argument, not the body.
        let (mut angles, mut previous) = (0, Tok::Word);
        loop {
            match token.kind {
                Tok::Punct(b';') => {
                    item.range.end = token.end;
                    return Ok(());
                }
                Tok::Punct(b'!') if item.kind == MacroCall => item.name.end = token.start,
                Tok::Punct(b'<') => angles += 1,
                Tok::Punct(b'>') if previous != Tok::Punct(b'-') => angles -= 1,
                Tok::Open(bracket) => {
                    let end = self.lexer.close(token)?;
                    item.body = Some(token.end..end - 1);
                    if bracket == b'{' && !needs_semicolon && angles <= 0 {
                        if item.kind == Impl {
                            item.name.end = token.start;
                        }
                        item.range.end = end;
                        return Ok(());
                    }
                }
                Tok::Close(bracket) => {
                    let message = format!("this `{}` closes nothing", char::from(bracket));
                    return Err((message, token.start..token.end));
                }
                _ => {}
            }
            previous = token.kind;
            token = self.after(start)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<(ItemKind, &str)> {
        let items = skim(text, 0..text.len()).unwrap().items;
        items.into_iter().map(|item| (item.kind, text[item.name].trim())).collect()
    }

    #[test]
    fn brackets_in_strings_and_comments_do_not_count() {
        let text = r###"fn a<'x>() { "}\""; '}'; '\''; b'{'; r##"}"#"##; x(br"\"); r#fn; /* } /* } */ */ 'é'; } // }
            struct r#B;"###;
        assert_eq!(names(text), [(ItemKind::Fn, "a"), (ItemKind::Struct, "r#B")]);
    }

    #[test]
    fn qualifiers_and_const_arguments_are_passed() {
        let text = r#"pub(crate) const unsafe extern "C" fn a() -> u8 {} const B: S = S { x: 1 < 2 };
            impl<const N: u8> T<{ N }> for U {} ::x::y!(z); extern crate c as d; use {e, f};"#;
        let kinds = names(text);
        assert_eq!(kinds[..2], [(ItemKind::Fn, "a"), (ItemKind::Const, "B")]);
        assert_eq!(kinds[2], (ItemKind::Impl, "impl<const N: u8> T<{ N }> for U"));
        assert_eq!(kinds[3..5], [(ItemKind::MacroCall, "::x::y"), (ItemKind::ExternCrate, "c")]);
        assert_eq!(kinds.len(), 6);
    }

    #[test]
    fn unbalanced_text_is_an_error() {
        for text in
            ["struct A {", "fn a() { (} }", "}", "const A: &str = \"", "/* x", "#[a]", "let a;"]
        {
            assert!(skim(text, 0..text.len()).is_err(), "{text}");
        }
    }
}
