//! Parses pieces of files with syn, and maps syn's spans back to those files.

use std::cell::RefCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::limits::{ITEM_BYTES, RUST_DEPTH};
use proc_macro2::TokenStream;
use quote::ToTokens;
use rustc_hash::FxHashMap;
use syn::parse::Parser as _;

use super::lex::{Cuts, too_deep, without_doc_text};

#[derive(Default)]
pub(crate) struct Parser {
    /// proc-macro2 gives each string that it lexes a name of its own.
    pieces: RefCell<FxHashMap<String, (Span, Cuts)>>,
}

impl Parser {
    pub fn tokens(&self, piece: &Span) -> Result<TokenStream, Diagnostic> {
        self.lex(piece, piece.text(), Cuts::default())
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
        if let Some(first) = tokens.clone().into_iter().next() {
            self.pieces.borrow_mut().insert(first.span().file(), (piece.clone(), cuts));
        }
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
        let pieces = self.pieces.borrow();
        let (piece, cuts) = pieces.get(&span.file())?;
        Some(piece.part(cuts.restore(span.byte_range())))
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
                .with_help("mend the attribute; `cargo check` refuses it too")
        };
        errors.into_iter().map(convert).collect()
    }
}

pub(crate) fn not_rust(cause: &str, span: &Span) -> Diagnostic {
    Diagnostic::new(Code::Parse, format!("cannot parse this as Rust: {cause}"))
        .at(span)
        .with_help("mend the syntax; `cargo check` may say more")
}
