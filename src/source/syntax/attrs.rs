//! Attributes and doc comments, as places in their file. The lexer alone finds them.

use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::{SourceFile, Span};

use super::lex::{Lexer, Tok, Token, code_words, doc_run};

/// `#[path]`, `#[path = value]`, `#[path(list)]`, a doc comment, or one entry of such a list.
#[derive(Clone)]
pub(crate) struct Attr {
    /// For a doc comment, the comment. A run of `///` lines is one, and this is its first line.
    pub path: Span,
    args: Args,
}

#[derive(Clone)]
enum Args {
    None,
    Value(Range<usize>),
    /// What is between the brackets.
    List(Range<usize>),
    DocComment,
}

impl Attr {
    /// The outer and inner attributes that `span` starts with.
    pub fn all_in(span: &Span) -> Vec<Self> {
        let (file, text) = (&span.file, &span.file.text);
        let mut lexer = Lexer::new(text, span.range.clone());
        let mut attrs = Vec::new();
        while let Ok(Some(token)) = lexer.token() {
            match token.kind {
                Tok::Comment | Tok::Punct(b'#' | b'!') => {}
                Tok::OuterDoc | Tok::InnerDoc => {
                    attrs.push(Self::doc_comment(Span::new(file, token.start..token.end)));
                    if let Some(last_line) = doc_run(text, token.start).last() {
                        lexer = Lexer::new(text, last_line.end.min(span.range.end)..span.range.end);
                    }
                }
                Tok::Open(b'[') => {
                    let Ok(end) = lexer.close(token) else { break };
                    attrs.extend(Self::read(file, &mut Lexer::new(text, token.end..end - 1)));
                }
                _ => break,
            }
        }
        attrs
    }

    /// The one whose path starts where `start` does, or the doc comment there.
    pub(super) fn at(start: &Span) -> Option<Self> {
        let text = &start.file.text;
        let mut lexer = Lexer::new(text, start.range.start..text.len());
        if !start.text().starts_with('/') {
            return Self::read(&start.file, &mut lexer);
        }
        let comment = lexer.token().ok()??;
        Some(Self::doc_comment(Span::new(&start.file, comment.start..comment.end)))
    }

    fn doc_comment(path: Span) -> Self {
        Self { path, args: Args::DocComment }
    }

    /// Reads one entry of a list, and the comma after it. `None` at the end of the list.
    fn read(file: &Arc<SourceFile>, lexer: &mut Lexer<'_>) -> Option<Self> {
        let mut token = next_in_entry(lexer)?;
        let mut path = token.start..token.start;
        while matches!(token.kind, Tok::Word | Tok::Punct(b':')) {
            path.end = token.end;
            match next_in_entry(lexer) {
                Some(next) => token = next,
                None => return Some(Self { path: Span::new(file, path), args: Args::None }),
            }
        }

        let args = match token.kind {
            Tok::Punct(b'=') => Args::Value(rest_of_entry(lexer).unwrap_or(token.end..token.end)),
            Tok::Open(_) => {
                let end = lexer.close(token).ok()?;
                rest_of_entry(lexer);
                Args::List(token.end..end - 1)
            }
            // A literal, or the `!name` of schemars: no entry that is looked for.
            _ => {
                rest_of_entry(lexer);
                Args::None
            }
        };
        Some(Self { path: Span::new(file, path), args })
    }

    pub fn is(&self, name: &str) -> bool {
        if self.is_doc_comment() { name == "doc" } else { self.path.text() == name }
    }

    pub fn is_doc_comment(&self) -> bool {
        matches!(self.args, Args::DocComment)
    }

    pub fn segments(&self) -> impl Iterator<Item = &str> {
        let path = if self.is_doc_comment() { "doc" } else { self.path.text() };
        code_words(path, 0..path.len())
    }

    pub fn last_name(&self) -> &str {
        self.segments().last().unwrap_or_default()
    }

    pub fn is_absolute(&self) -> bool {
        self.path.text().starts_with(':')
    }

    /// All of it but the `#[]`.
    pub fn span(&self) -> Span {
        let end = match &self.args {
            Args::None | Args::DocComment => self.path.range.end,
            Args::Value(value) => value.end,
            Args::List(list) => list.end + ")".len(),
        };
        Span::new(&self.path.file, self.path.range.start..end)
    }

    pub fn value(&self) -> Option<Span> {
        let Args::Value(value) = &self.args else { return None };
        Some(Span::new(&self.path.file, value.clone()))
    }

    /// The value, if it is a string literal.
    pub fn string(&self) -> Option<String> {
        let value = self.value().filter(|value| value.text().starts_with(['"', 'r']))?;
        syn::parse_str::<syn::LitStr>(value.text()).ok().map(|literal| literal.value())
    }

    pub fn list(&self) -> Option<Span> {
        let Args::List(list) = &self.args else { return None };
        Some(Span::new(&self.path.file, list.clone()))
    }

    /// The entries of its list.
    pub fn entries(&self) -> impl Iterator<Item = Self> {
        let list = if let Args::List(list) = &self.args { list.clone() } else { 0..0 };
        let mut lexer = Lexer::new(&self.path.file.text, list);
        std::iter::from_fn(move || Self::read(&self.path.file, &mut lexer))
    }
}

/// The next token, unless the entry ends there.
fn next_in_entry(lexer: &mut Lexer<'_>) -> Option<Token> {
    lexer.code().ok()?.filter(|token| !matches!(token.kind, Tok::Punct(b',') | Tok::Close(_)))
}

/// Passes over what is left of an entry, and gives its place if anything is.
fn rest_of_entry(lexer: &mut Lexer<'_>) -> Option<Range<usize>> {
    let mut rest: Option<Range<usize>> = None;
    while let Some(token) = next_in_entry(lexer) {
        let end =
            if matches!(token.kind, Tok::Open(_)) { lexer.close(token).ok()? } else { token.end };
        rest = Some(rest.map_or(token.start, |so_far| so_far.start)..end);
    }
    rest
}

pub(crate) fn has_attr(attrs: &[Attr], name: &str) -> bool {
    attrs.iter().any(|attr| attr.is(name))
}

/// The entries of every `#[name(...)]` among `attrs`.
pub(crate) fn entries_of<'a>(attrs: &'a [Attr], name: &'a str) -> impl Iterator<Item = Attr> {
    attrs.iter().filter(move |attr| attr.is(name)).flat_map(Attr::entries)
}

/// Whether there is such an attribute, also inside a `cfg_attr` that may not hold.
pub(crate) fn may_have_attr(attrs: &[Attr], name: &str) -> bool {
    any_possible_attr(attrs, |attr| attr.is(name))
}

/// Whether an attribute passes a test, also one inside a `cfg_attr` that may not hold.
pub(crate) fn any_possible_attr(attrs: &[Attr], test: impl Fn(&Attr) -> bool) -> bool {
    let conditional = |attr: &Attr| {
        let entries = attr.is("cfg_attr").then(|| attr.entries());
        // The first is the condition.
        Vec::from_iter(entries.into_iter().flatten().skip(1))
    };
    let mut pending = Vec::from_iter(attrs.iter().flat_map(conditional));
    while let Some(attr) = pending.pop() {
        if test(&attr) {
            return true;
        }
        pending.extend(conditional(&attr));
    }
    attrs.iter().any(test)
}

/// The attributes in front of an expression. syn hangs them on its leftmost part.
pub(crate) fn attributes_of(expr: &syn::Expr) -> &[syn::Attribute] {
    macro_rules! by_sort {
        ($($plain:ident)*; $($led:ident.$left:ident)*) => {
            match expr {
                $(syn::Expr::$plain(expr) => &expr.attrs,)*
                $(syn::Expr::$led(expr) if expr.attrs.is_empty() => attributes_of(&expr.$left),
                syn::Expr::$led(expr) => &expr.attrs,)*
                _ => &[],
            }
        };
    }
    by_sort!(
        Array Async Block Break Closure Const Continue ForLoop Group If Let Lit Loop Macro Match Paren Path Range Reference Repeat Return Struct Tuple Unary Unsafe While;
        Assign.left Await.base Binary.left Call.func Cast.expr Field.base Index.expr MethodCall.receiver Try.expr
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attrs(text: &str) -> Vec<Attr> {
        Attr::all_in(&Span::new(&SourceFile::new("a.rs".into(), text.into()), 0..text.len()))
    }

    #[test]
    fn spaces_and_comments_change_nothing() {
        for text in
            [r#"#[a::b(c="),",d(e,f))]"#, "# [ a :: b /* ] */ ( c = \"),\" , // ,\n d (e,f) , ) ]"]
        {
            let [attr] = &attrs(text)[..] else { panic!("{text}") };
            assert_eq!(Vec::from_iter(attr.segments()), ["a", "b"]);
            let [c, d] = &Vec::from_iter(attr.entries())[..] else { panic!("{text}") };
            assert_eq!(c.string().unwrap(), "),");
            assert_eq!(d.list().unwrap().text(), "e,f");
        }
    }

    #[test]
    fn a_name_in_a_comment_or_a_string_is_no_attribute() {
        let attrs = attrs(
            "/// #[kube]\n/// cfg\n#[note = \"#[kube]\"] #[cfg_attr(a, cfg_attr(b, path = \"c\"))]",
        );
        assert_eq!(attrs.len(), 3);
        assert!(!may_have_attr(&attrs, "kube"));
        assert!(may_have_attr(&attrs, "path") && !has_attr(&attrs, "path"));
    }
}
