//! Parses pieces of files with syn, and maps syn's spans back to those files.

use std::cell::RefCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::limits::{ITEM_BYTES, RUST_DEPTH};
use proc_macro2::TokenStream;
use quote::ToTokens;
use rustc_hash::FxHashMap;
use syn::parse::{Parse, Parser as _};

use super::args::{Arg, comma_separated};
use super::attrs::Attr;
use super::lex::{Cuts, too_deep, without_doc_text};
use super::tokens::to_source;

#[derive(Default)]
pub(crate) struct Parser {
    /// proc-macro2 gives each string that it lexes a name of its own.
    pieces: RefCell<FxHashMap<String, Piece>>,
}

/// Where the tokens of one lexed string stand.
enum Piece {
    /// Each at its own place in this span, of which some text was cut.
    Source(Span, Cuts),
    /// All at one place, as those of a path in quotes do.
    Snippet(Span),
}

/// An expression, or a path to a function, that is parsed only if it has to run.
#[derive(Clone)]
pub(crate) struct Snippet {
    pub text: String,
    /// `None` if a macro of crdgen's made it.
    pub place: Option<Span>,
}

impl Snippet {
    pub fn made(text: &str) -> Self {
        Self { text: text.to_owned(), place: None }
    }

    /// For a path, its segments from the last to the first.
    pub fn segments_from_end(&self) -> impl Iterator<Item = &str> {
        self.text.rsplit("::").map(str::trim)
    }
}

impl Parser {
    pub fn tokens(&self, piece: &Span) -> Result<TokenStream, Diagnostic> {
        self.lex(piece, piece.text(), Cuts::default())
    }

    pub fn snippet(&self, node: &impl ToTokens) -> Snippet {
        Snippet { text: to_source(node.to_token_stream()), place: self.span_of(node) }
    }

    pub fn function_path(&self, function: &syn::ExprPath) -> Snippet {
        let segments = &function.path.segments;
        let is_plain = function.qself.is_none()
            && function.path.leading_colon.is_none()
            && segments.iter().all(|segment| segment.arguments.is_none());
        if !is_plain {
            return self.snippet(function);
        }
        // Nearly every optional field has one, and this spares it two copies of its tokens.
        let names = Vec::from_iter(segments.iter().map(|segment| segment.ident.to_string()));
        Snippet { text: names.join("::"), place: self.path_span(&function.path) }
    }

    pub fn parse_snippet<T: Parse>(&self, snippet: &Snippet) -> Result<T, Diagnostic> {
        let invalid = |cause: &dyn std::fmt::Display| {
            Diagnostic::new(Code::Parse, format!("cannot parse this as Rust: {cause}"))
                .or_at(snippet.place.as_ref())
        };
        if too_deep(&snippet.text, RUST_DEPTH).is_some() {
            return Err(invalid(&"it nests too deep"));
        }
        let tokens: TokenStream = snippet.text.parse().map_err(|error| invalid(&error))?;
        if let Some(place) = &snippet.place {
            self.register(&tokens, Piece::Snippet(place.clone()));
        }
        syn::parse2(tokens).map_err(|error| invalid(&error))
    }

    fn register(&self, tokens: &TokenStream, piece: Piece) {
        if let Some(first) = tokens.clone().into_iter().next() {
            self.pieces.borrow_mut().insert(first.span().file(), piece);
        }
    }

    /// The arguments of every `#[name(...)]` among `attrs`, with their values as syntax.
    pub fn args_of(&self, attrs: &[Attr], name: &str) -> syn::Result<Vec<Arg>> {
        let mut args = Vec::new();
        for list in attrs.iter().filter(|attr| attr.is(name)).filter_map(Attr::list) {
            let refuse = |error: Diagnostic| {
                syn::Error::new(proc_macro2::Span::call_site(), error.message())
            };
            args.extend(comma_separated(self.tokens(&list).map_err(refuse)?)?);
        }
        Ok(args)
    }

    /// Those that stand in a file. The others are what a macro of crdgen's has added for serde.
    pub fn attrs(&self, attrs: &[syn::Attribute]) -> Vec<Attr> {
        let owned = |attr: &syn::Attribute| Attr::at(&self.path_span(attr.path())?);
        let mut all = Vec::with_capacity(attrs.len());
        all.extend(attrs.iter().filter_map(owned));
        all
    }

    /// The other way: for a macro, which works on syn's trees.
    pub fn syn_attrs(&self, attrs: &[Attr]) -> Vec<syn::Attribute> {
        let parse = |attr: &Attr| {
            if attr.is_doc_comment() {
                return self.parse(&attr.path, syn::Attribute::parse_outer).ok()?.pop();
            }
            let meta: syn::Meta = self.parse(&attr.span(), |input| input.parse()).ok()?;
            Some(syn::parse_quote!(#[#meta]))
        };
        attrs.iter().filter_map(parse).collect()
    }

    /// `text` is that of the piece, less the cuts.
    fn lex(&self, piece: &Span, text: &str, cuts: Cuts) -> Result<TokenStream, Diagnostic> {
        if text.len() > ITEM_BYTES && text.bytes().filter(|byte| *byte != b' ').count() > ITEM_BYTES
        {
            let message = format!("this item is larger than {} MiB", ITEM_BYTES >> 20);
            return Err(Diagnostic::new(Code::TooLarge, message)
                .at(piece)
                .with_help("split it into smaller definitions"));
        }
        if let Some(place) = too_deep(text, RUST_DEPTH) {
            return Err(Diagnostic::new(
                Code::Parse,
                format!("this nests, or chains its operators, more than {RUST_DEPTH} deep"),
            )
            .at(&piece.part(cuts.restore(place)))
            .with_help("split it into smaller definitions"));
        }
        let tokens: TokenStream = text.parse().map_err(|error: proc_macro2::LexError| {
            let start = error.span().byte_range().start;
            not_rust("this is not a Rust token", &piece.part(cuts.restore(start..start)))
        })?;
        self.register(&tokens, Piece::Source(piece.clone(), cuts));
        Ok(tokens)
    }

    /// A run of `///` lines comes out as one empty doc attribute, whose span says where to read them.
    pub fn parse<T>(
        &self,
        piece: &Span,
        grammar: impl FnOnce(syn::parse::ParseStream<'_>) -> syn::Result<T>,
    ) -> Result<T, Diagnostic> {
        let (text, cuts) = without_doc_text(piece.text());
        grammar.parse2(self.lex(piece, &text, cuts)?).map_err(|error| {
            not_rust(&error.to_string(), &self.span(error.span()).unwrap_or_else(|| piece.clone()))
        })
    }

    /// `None` for a token that no file holds.
    pub fn span(&self, span: proc_macro2::Span) -> Option<Span> {
        Some(match self.pieces.borrow().get(&span.file())? {
            Piece::Source(piece, cuts) => piece.part(cuts.restore(span.byte_range())),
            Piece::Snippet(place) => place.clone(),
        })
    }

    /// Which lexing a token came from. Each expansion lexes its macro anew, so this is its hygiene context.
    pub fn context(span: proc_macro2::Span) -> String {
        span.file()
    }

    pub fn span_of(&self, node: &impl ToTokens) -> Option<Span> {
        self.span(syn::spanned::Spanned::span(node))
    }

    /// Turns the errors of syn or of serde's attribute parser into diagnostics.
    pub fn attribute_faults(&self, errors: syn::Error, within: &Span) -> Vec<Diagnostic> {
        let convert = |error: syn::Error| {
            Diagnostic::new(Code::Attribute, error.to_string())
                .at(&self.span(error.span()).unwrap_or_else(|| within.clone()))
                .with_help("fix the attribute; `cargo check` refuses it too")
        };
        errors.into_iter().map(convert).collect()
    }
}

pub(crate) fn not_rust(cause: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(Code::Parse, format!("cannot parse this as Rust: {cause}"))
        .at(span)
        .with_help("fix the syntax; `cargo check` may say more")
}
