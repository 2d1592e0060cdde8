//! `derive(Fragment)`: a second struct, in which each field may be left out.

use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile};
use quote::quote;

use super::splice::{NO_ATTRIBUTE, Splice, members};
use super::{arguments, code_of, named};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::item::ItemSyntax;
use crate::source::syntax::parser::Parser;
use crate::source::syntax::tokens::to_source;

const USUAL_MODULE: &str = "::stackable_operator::config::fragment";

/// `attrs` are those of the struct that hold.
pub(in crate::source) fn fragment(
    item: &ItemSyntax,
    attrs: &[Attr],
    parser: &Parser,
) -> Result<Arc<SourceFile>, Diagnostic> {
    let mut options = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.is("fragment")) {
        options.extend(arguments(attr, &["path_overrides", "bound"])?);
    }
    let paths = named(&options, "path_overrides").map(|it| arguments(it, &["fragment", "result"]));
    let module =
        named(&paths.transpose()?.unwrap_or_default(), "fragment").map(code_of).transpose()?;
    let from_fragment = format!("{}::FromFragment", module.as_deref().unwrap_or(USUAL_MODULE));

    let input = item.derive_input(parser)?;
    let body = item.body().ok_or_else(|| item.is_not("a struct with fields"))?;
    let (generics, (parameters, type_arguments, clause)) =
        (&input.generics, input.generics.split_for_impl());
    let written = clause.iter().flat_map(|clause| &clause.predicates);
    let bound = named(&options, "bound").map(code_of).transpose()?.unwrap_or_default();
    let clause = format!("where {} {bound}", to_source(quote!(#(#written,)*)));
    let name = format!("{}Fragment", item.name());

    let mut splice = Splice::new(item.name_span());
    splice.skip_to(item.raw.lead);
    forward(item.attrs(), &mut splice);
    splice.copy_to(item.raw.attributes_end);
    splice.write(&format!("pub struct {name} {} {clause} {{", to_source(quote!(#generics))));
    splice.skip_to(body.range.start);
    for field in members(item, &input, parser)? {
        for attr in field.attrs.iter().filter(|attr| attr.is("fragment")) {
            arguments(attr, &[])?;
        }
        forward(&field.attrs, &mut splice);
        if let Some(ty) = &field.ty {
            splice.replace(&ty.part(0..0), "<");
            splice.copy_to(ty.range.end);
            splice.write_for(&format!(" as {from_fragment}>::Fragment"), ty);
        }
    }
    splice.copy_to(body.range.end);

    let [parameters, type_arguments] =
        [quote!(#parameters), quote!(#type_arguments)].map(to_source);
    splice.write(&format!(
        "}} impl {parameters} {from_fragment} for {} {type_arguments} {clause} {{ \
         type Fragment = {name} {type_arguments}; type RequiredFragment = {name} {type_arguments}; }}",
        item.name()
    ));
    Ok(splice.finish())
}

/// Only docs carry over, and what stands in `fragment_attrs`.
fn forward(attrs: &[Attr], splice: &mut Splice) {
    for attr in attrs.iter().filter(|attr| !attr.is_doc_comment()) {
        splice.leave_out(&attr.span());
        write_forwarded(attr, "] #[", splice);
    }
}

fn write_forwarded(attr: &Attr, separator: &str, splice: &mut Splice) {
    if attr.is("doc") || attr.is("cfg") {
        return splice.copy(&attr.span());
    }
    let mut entries = attr.entries();
    if attr.is("cfg_attr")
        && let Some(condition) = entries.next()
    {
        splice.write("cfg_attr(");
        splice.copy(&condition.span());
        for entry in entries {
            splice.write(", ");
            write_forwarded(&entry, ", ", splice);
        }
        return splice.write(")");
    }
    splice.write(NO_ATTRIBUTE);
    for entry in entries.filter(|_| attr.is("fragment_attrs")) {
        splice.write(separator);
        splice.copy(&entry.span());
    }
}
