//! Text that is put together from pieces of one file, and remembers where each is from.

use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile, Span};
use syn::punctuated::{Pair, Punctuated};

use crate::source::syntax::attrs::Attr;
use crate::source::syntax::item::ItemSyntax;
use crate::source::syntax::parser::Parser;

/// It has a cursor in the file, from which it copies or skips ahead.
pub(super) struct Splice {
    /// The macro, for the text that it adds of its own.
    call: Span,
    cursor: usize,
    text: String,
    origins: Vec<(Range<usize>, Span)>,
}

impl Splice {
    pub fn new(call: Span) -> Self {
        Self { call, cursor: 0, text: String::new(), origins: Vec::new() }
    }

    pub fn write(&mut self, text: &str) {
        self.text += text;
    }

    /// Writes text that stands for a part of the file.
    pub fn write_for(&mut self, text: &str, origin: &Span) {
        self.origins.push((self.text.len()..self.text.len() + text.len(), origin.clone()));
        self.write(text);
    }

    pub fn copy(&mut self, span: &Span) {
        self.write_for(span.text(), span);
    }

    pub fn skip_to(&mut self, offset: usize) {
        self.cursor = offset;
    }

    pub fn copy_to(&mut self, offset: usize) {
        self.copy(&Span::new(&self.call.file, self.cursor..offset));
        self.skip_to(offset);
    }

    /// Copies up to a part, and skips it.
    pub fn leave_out(&mut self, part: &Span) {
        self.copy_to(part.range.start);
        self.skip_to(part.range.end);
    }

    /// Copies up to a part, and writes `text` in its place.
    pub fn replace(&mut self, part: &Span, text: &str) {
        self.leave_out(part);
        self.write_for(text, part);
    }

    pub fn finish(self) -> Arc<SourceFile> {
        SourceFile::spliced(&self.call, self.text, self.origins)
    }
}

/// An attribute that means nothing, for the place of one that is dropped.
pub(super) const NO_ATTRIBUTE: &str = "allow()";

/// Where the parts of a named field or of a variant stand.
pub(super) struct Member {
    pub attrs: Vec<Attr>,
    /// It is empty where none is written.
    pub visibility: Span,
    pub name: Span,
    /// A variant has none.
    pub ty: Option<Span>,
    /// After its comma.
    pub end: usize,
}

/// Those of a struct or an enum. A tuple struct has none.
pub(super) fn members(
    item: &ItemSyntax,
    input: &syn::DeriveInput,
    parser: &Parser,
) -> Result<Vec<Member>, Diagnostic> {
    let member =
        |attrs: &[syn::Attribute], visibility: Option<Span>, name: &syn::Ident, ty, end| {
            let name = parser.span(name.span())?;
            let visibility = visibility.unwrap_or_else(|| name.part(0..0));
            Some(Member { attrs: parser.attrs(attrs), visibility, name, ty, end })
        };
    let members: Option<Vec<Member>> = match &input.data {
        syn::Data::Struct(syn::DataStruct { fields: syn::Fields::Named(fields), .. }) => {
            let of_field = |(field, end): (&syn::Field, Option<usize>)| {
                let (visibility, ty) = (parser.span_of(&field.vis), parser.span_of(&field.ty));
                member(&field.attrs, visibility, field.ident.as_ref()?, Some(ty?), end?)
            };
            with_ends(&fields.named, parser).map(of_field).collect()
        }
        syn::Data::Enum(data) => with_ends(&data.variants, parser)
            .map(|(variant, end)| member(&variant.attrs, None, &variant.ident, None, end?))
            .collect(),
        _ => Some(Vec::new()),
    };
    members.ok_or_else(|| item.is_not("a struct or an enum"))
}

fn with_ends<'a, T: quote::ToTokens>(
    list: &'a Punctuated<T, syn::Token![,]>,
    parser: &Parser,
) -> impl Iterator<Item = (&'a T, Option<usize>)> {
    list.pairs().map(|pair| {
        let last = match pair {
            Pair::Punctuated(_, comma) => Some(comma.span),
            Pair::End(member) => member.to_token_stream().into_iter().last().map(|it| it.span()),
        };
        (pair.into_value(), last.and_then(|last| parser.span(last)).map(|last| last.range.end))
    })
}
