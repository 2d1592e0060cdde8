//! `#[versioned]`: a module for each version of an API, with each type as it is in that version.

mod history;
mod kind;
mod options;

use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};

use self::history::History;
use self::kind::Kind;
use self::options::{Options, SKIPS, Version};
use super::splice::{Member, NO_ATTRIBUTE, Splice, members};
use super::{arguments, named};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::item::ItemSyntax;
use crate::source::syntax::parser::Parser;
use crate::source::syntax::skim::ItemKind;

/// A struct or an enum of the module.
struct Container<'a> {
    item: &'a ItemSyntax,
    visibility: Span,
    kind: Option<Kind>,
    members: Vec<(Member, History)>,
}

/// The items that take the place of `module`. `call` is its attribute.
pub(in crate::source) fn versioned(
    module: &ItemSyntax,
    call: &Attr,
    parser: &Parser,
) -> Result<Arc<SourceFile>, Diagnostic> {
    let options = Options::read(call)?;
    let tree = module.children().ok_or_else(|| module.is_not("an inline module"))?;
    let (mut containers, mut imports) = (Vec::new(), Vec::new());
    for item in &tree.map_err(Clone::clone)?.items {
        match item.raw.kind {
            ItemKind::Struct | ItemKind::Enum => {
                containers.push(Container::read(item, &options, parser)?)
            }
            ItemKind::Mod if options.versions.iter().any(|it| it.name == item.name()) => {
                imports.push(item)
            }
            _ => {
                let message =
                    "a `versioned` module holds only types, and a module for each version";
                let error = Diagnostic::new(Code::Attribute, message).at(&item.name_span());
                return Err(error.with_help("move this item out of it"));
            }
        }
    }

    let mut splice = Splice::new(call.path.clone());
    let before_name = &module.file.text[module.raw.attributes_end..module.raw.name.start];
    let mut visibility = before_name.trim_end().trim_end_matches("mod");
    if options.preserves_module {
        splice.write(&format!("{visibility} mod {} {{\n", module.name()));
        visibility = "pub";
    }
    for version in &options.versions {
        splice.write(&format!("{visibility} mod {} {{ use super::*;\n", version.name));
        let of_version = imports.iter().filter(|module| module.name() == version.name);
        of_version.filter_map(|module| module.body()).for_each(|body| splice.copy(&body));
        containers.iter().for_each(|container| container.write(version, &mut splice));
        splice.write("\n}\n");
    }
    for kind in containers.iter().filter_map(|container| container.kind.as_ref()) {
        kind.write_companions(&options, visibility, &mut splice);
    }
    if options.preserves_module {
        splice.write("}");
    }
    Ok(splice.finish())
}

impl<'a> Container<'a> {
    fn read(item: &'a ItemSyntax, options: &Options, parser: &Parser) -> Result<Self, Diagnostic> {
        let mut stated = Vec::new();
        for attr in item.attrs().iter().filter(|attr| attr.is("versioned")) {
            stated.extend(arguments(attr, &["crd", "skip"])?);
        }
        let skips = named(&stated, "skip").map(|skip| arguments(skip, SKIPS)).transpose()?;
        let kind = named(&stated, "crd")
            .map(|crd| Kind::read(crd, item, &skips.unwrap_or_default(), options));

        let input = item.derive_input(parser)?;
        let start = item.raw.attributes_end;
        let with_history =
            |member: Member| History::read(&member, options).map(|history| (member, history));
        Ok(Self {
            item,
            visibility: parser
                .span_of(&input.vis)
                .unwrap_or_else(|| Span::new(&item.file, start..start)),
            kind: kind.transpose()?,
            members: members(item, &input, parser)?
                .into_iter()
                .map(with_history)
                .collect::<Result<_, Diagnostic>>()?,
        })
    }

    fn write(&self, version: &Version, splice: &mut Splice) {
        let item = self.item;
        splice.skip_to(item.raw.lead);
        splice.copy_to(item.raw.range.start);
        for line in version.doc.trim().lines() {
            splice.write(&format!("#[doc = {:?}] ", line.trim()));
        }
        for attr in item.attrs().iter().filter(|attr| attr.is("versioned")) {
            splice.leave_out(&attr.span());
            match self.kind.as_ref().filter(|_| attr.entries().any(|entry| entry.is("crd"))) {
                Some(kind) => kind.write_attribute(version, splice),
                None => splice.write(NO_ATTRIBUTE),
            }
        }
        splice.replace(&self.visibility, "pub ");

        splice.copy_to(item.raw.body.as_ref().map_or(item.raw.range.end, |body| body.start));
        for (member, history) in &self.members {
            history.write(member, version, splice);
        }
        splice.copy_to(item.raw.range.end);
    }
}
