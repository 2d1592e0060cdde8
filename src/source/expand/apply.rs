//! `#[serde_with::apply]`, which gives attributes to each field whose type fits a pattern.

use crdgen_base::diagnostic::Diagnostic;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, DeriveInput, GenericArgument, PathArguments, Token, Type};

use super::attributes::has_key;
use crate::source::syntax::args::all_fields;
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::parser::Parser;

/// `Option => #[serde(default)]`.
struct Rule {
    pattern: Pattern,
    attrs: Vec<Attribute>,
}

/// It goes by the spelling. The macro also takes arrays, tuples and references, which are refused here.
enum Pattern {
    /// `_`.
    Any,
    /// Each segment, with its arguments if it states any.
    Path { is_absolute: bool, segments: Vec<(syn::Ident, Vec<Pattern>)> },
}

impl Parse for Rule {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let unknown = input.error("crdgen knows only paths and `_` as patterns of `apply`");
        let pattern = Pattern::of(&input.parse()?).ok_or(unknown)?;
        input.parse::<Token![=>]>()?;
        Ok(Self { pattern, attrs: input.call(Attribute::parse_outer)? })
    }
}

/// `None` for an argument that is not a type.
fn type_arguments(segment: &syn::PathSegment) -> impl Iterator<Item = Option<&Type>> {
    let angled = match &segment.arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    };
    angled.into_iter().flatten().map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

impl Pattern {
    fn of(ty: &Type) -> Option<Self> {
        let path = match ty {
            Type::Infer(_) => return Some(Self::Any),
            Type::Path(ty) if ty.qself.is_none() => &ty.path,
            _ => return None,
        };
        let segment = |segment: &syn::PathSegment| {
            let arguments = type_arguments(segment).map(|ty| Self::of(ty?));
            Some((segment.ident.clone(), arguments.collect::<Option<_>>()?))
        };
        let segments = path.segments.iter().map(segment).collect::<Option<_>>()?;
        Some(Self::Path { is_absolute: path.leading_colon.is_some(), segments })
    }

    fn fits(&self, ty: &Type) -> bool {
        let Self::Path { is_absolute, segments } = self else { return true };
        let Type::Path(syn::TypePath { qself: None, path, .. }) = ty else { return false };
        let fits_segment =
            |((name, patterns), segment): (&(syn::Ident, Vec<Self>), &syn::PathSegment)| {
                let mut pairs = patterns.iter().zip(type_arguments(segment));
                segment.ident == *name
                    && (patterns.is_empty() || patterns.len() == type_arguments(segment).count())
                    && pairs.all(|(pattern, ty)| ty.is_some_and(|ty| pattern.fits(ty)))
            };
        *is_absolute == path.leading_colon.is_some()
            && segments.len() == path.segments.len()
            && segments.iter().zip(&path.segments).all(fits_segment)
    }
}

pub(super) fn apply(
    input: &mut DeriveInput,
    call: &Attr,
    parser: &Parser,
) -> Result<(), Diagnostic> {
    let Some(list) = call.list() else { return Ok(()) };
    let rules = parser.parse(&list, |input| input.parse_terminated(Rule::parse, Token![,]))?;
    for field in all_fields(input).filter(|field| !has_key(field, "serde_with", "skip_apply")) {
        let fitting = rules.iter().filter(|rule| rule.pattern.fits(&field.ty));
        field.attrs.extend(fitting.flat_map(|rule| rule.attrs.clone()));
    }
    Ok(())
}
