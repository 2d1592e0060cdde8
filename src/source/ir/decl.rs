//! A struct or enum with its `cfg`s applied, and serde's own reading of its attributes.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use quote::quote;
use serde_derive_internals::{Ctxt, ast, attr};
use syn::{Attribute, Data, DeriveInput};

use super::Program;
use crate::source::names::{Derive, Item, KnownMacro, ModId};
use crate::source::syntax::args::{Arg, args_of};

/// The keys that `#[schemars(...)]` can set in serde's stead.
const SHARED_KEYS: &[&str] = &[
    "rename",
    "rename_all",
    "rename_all_fields",
    "deny_unknown_fields",
    "tag",
    "content",
    "untagged",
    "default",
    "skip",
    "skip_serializing",
    "skip_serializing_if",
    "skip_deserializing",
    "flatten",
    "remote",
    "transparent",
    "into",
    "from",
    "try_from",
    "serialize_with",
];

pub(in crate::source) struct Decl {
    pub input: DeriveInput,
    pub derives: Vec<Derive>,
    /// What serde makes of it.
    pub serde: View,
    /// What schemars makes of it, where `#[schemars]` overrides serde's keys.
    pub schemars: Option<View>,
    pub faults: Vec<Diagnostic>,
}

pub(in crate::source) struct View {
    pub container: attr::Container,
    /// One for each variant; a struct has one.
    pub shapes: Vec<Shape>,
}

pub(in crate::source) struct Shape {
    pub variant: Option<attr::Variant>,
    pub style: ast::Style,
    pub fields: Vec<attr::Field>,
}

impl Decl {
    pub fn derives(&self, known: KnownMacro) -> bool {
        self.derives.contains(&Derive::Known(known))
    }

    pub fn derives_any(&self, known: &[KnownMacro]) -> bool {
        known.iter().any(|known| self.derives(*known))
    }

    pub fn variants(&self) -> Vec<&syn::Variant> {
        match &self.input.data {
            Data::Enum(data) => data.variants.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The fields of the struct, or of the variant at `index`.
    pub fn fields(&self, index: usize) -> &syn::Fields {
        match &self.input.data {
            Data::Struct(data) => &data.fields,
            Data::Enum(data) => &data.variants[index].fields,
            Data::Union(_) => &syn::Fields::Unit,
        }
    }
}

impl Program {
    pub fn decl(&self, item: &Item) -> Result<Rc<Decl>, Diagnostic> {
        self.names.assumptions.cached(&self.decls, item.id, || self.read_decl(item).map(Rc::new))
    }

    /// A type's syntax is many times the size of its model, and is seldom needed twice.
    pub fn forget_decl(&self, item: &Item) {
        self.decls.borrow_mut().remove(&item.id);
    }

    fn read_decl(&self, item: &Item) -> Result<Decl, Diagnostic> {
        let not_data = || {
            Diagnostic::new(Code::UnresolvedType, "this is not a struct or an enum")
                .at(&item.name_span())
        };
        let mut input: DeriveInput = match self.names.parse_once(item)? {
            syn::Item::Struct(parsed) => parsed.into(),
            syn::Item::Enum(parsed) => parsed.into(),
            _ => return Err(not_data()),
        };
        if item.text().contains("cfg") {
            self.apply_cfg(&mut input, item.module);
        }
        let mut faults = self.apply_attribute_macros(item, &mut input);

        let mut read = |input: &DeriveInput| {
            let context = Ctxt::new();
            let view = ast::Container::from_ast(
                &context,
                input,
                serde_derive_internals::Derive::Deserialize,
                &input.ident,
            )
            .map(View::from);
            if let Err(errors) = context.check() {
                faults.extend(self.names.parser.attribute_faults(errors, &item.name_span()));
            }
            view.ok_or_else(not_data)
        };
        let serde = read(&input)?;
        let schemars = item.text().contains("schemars").then(|| as_schemars_sees(&input)).flatten();
        let schemars = schemars.map(|input| read(&input)).transpose()?;
        Ok(Decl {
            derives: self.names.derives(&input.attrs, item.module),
            input,
            serde,
            schemars,
            faults,
        })
    }

    fn apply_cfg(&self, input: &mut DeriveInput, module: ModId) {
        let keep = |attrs: &mut Vec<Attribute>| self.names.configure(attrs, module);
        keep(&mut input.attrs);
        if let Data::Enum(data) = &mut input.data {
            let variants = std::mem::take(&mut data.variants).into_iter();
            data.variants = variants
                .filter_map(|mut variant| keep(&mut variant.attrs).then_some(variant))
                .collect();
        }
        for fields in field_lists(input) {
            let list = match fields {
                syn::Fields::Named(fields) => &mut fields.named,
                syn::Fields::Unnamed(fields) => &mut fields.unnamed,
                syn::Fields::Unit => continue,
            };
            let fields = std::mem::take(list).into_iter();
            *list =
                fields.filter_map(|mut field| keep(&mut field.attrs).then_some(field)).collect();
        }
    }
}

impl From<ast::Container<'_>> for View {
    fn from(container: ast::Container<'_>) -> Self {
        let shape = |variant, style, fields: Vec<ast::Field<'_>>| Shape {
            variant,
            style,
            fields: fields.into_iter().map(|field| field.attrs).collect(),
        };
        let shapes = match container.data {
            ast::Data::Struct(style, fields) => vec![shape(None, style, fields)],
            ast::Data::Enum(variants) => {
                variants.into_iter().map(|v| shape(Some(v.attrs), v.style, v.fields)).collect()
            }
        };
        Self { container: container.attrs, shapes }
    }
}

fn field_lists(input: &mut DeriveInput) -> Vec<&mut syn::Fields> {
    match &mut input.data {
        Data::Struct(data) => vec![&mut data.fields],
        Data::Enum(data) => data.variants.iter_mut().map(|variant| &mut variant.fields).collect(),
        Data::Union(_) => Vec::new(),
    }
}

pub(super) fn all_fields(input: &mut DeriveInput) -> impl Iterator<Item = &mut syn::Field> {
    field_lists(input).into_iter().flatten()
}

/// A copy whose serde attributes have schemars' overrides folded in, if there are any.
fn as_schemars_sees(input: &DeriveInput) -> Option<DeriveInput> {
    let mut copy = input.clone();
    let mut changed = fold(&mut copy.attrs);
    if let Data::Enum(data) = &mut copy.data {
        data.variants.iter_mut().for_each(|variant| changed |= fold(&mut variant.attrs));
    }
    all_fields(&mut copy).for_each(|field| changed |= fold(&mut field.attrs));
    changed.then_some(copy)
}

fn fold(attrs: &mut Vec<Attribute>) -> bool {
    let mut overrides = args_of(attrs, "schemars").unwrap_or_default();
    overrides.retain(|arg| SHARED_KEYS.iter().any(|key| arg.name == key));
    if overrides.is_empty() {
        return false;
    }
    let replaces = |written: &Arg| {
        let skips = |arg: &Arg| {
            arg.name == "skip"
                && (written.name == "skip_serializing" || written.name == "skip_deserializing")
        };
        let tags =
            |arg: &Arg| ["tag", "untagged"].iter().any(|key| arg.name == key) && !arg.negated;
        overrides.iter().any(|arg| {
            arg.name == written.name || skips(arg) || (tags(arg) && written.name == "untagged")
        })
    };
    let mut args = args_of(attrs, "serde").unwrap_or_default();
    args.retain(|written| !replaces(written));
    args.extend(overrides.into_iter().filter(|arg| !arg.negated));
    attrs.retain(|attr| !attr.path().is_ident("serde"));
    let tokens = quote!(#(#args),*);
    attrs.push(syn::parse_quote!(#[serde(#tokens)]));
    true
}
