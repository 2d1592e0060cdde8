//! A struct or enum with its `cfg`s applied, and serde's own reading of its attributes.

use std::rc::Rc;

use quote::quote;
use serde_derive_internals::{Ctxt, Derive, ast, attr};
use syn::{Attribute, Data, DeriveInput};

use super::Sources;
use super::resolve::{Namespace, Res};
use super::syntax::args::{Arg, args_of, comma_separated, last_name};
use super::tree::{Item, ModId};
use crate::diagnostic::{Code, Diagnostic};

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

/// Attribute macros that are understood, or that leave a type's form alone.
const KNOWN_MACROS: &[&str] = &["serde_as", "skip_serializing_none", "pyclass", "wasm_bindgen"];

pub(super) struct Decl {
    pub input: DeriveInput,
    derives: Vec<String>,
    /// What serde makes of it.
    pub serde: View,
    /// What schemars makes of it, where `#[schemars]` overrides serde's keys.
    pub schemars: Option<View>,
    pub faults: Vec<Diagnostic>,
}

pub(super) struct View {
    pub container: attr::Container,
    /// One for each variant; a struct has one.
    pub shapes: Vec<Shape>,
}

pub(super) struct Shape {
    pub variant: Option<attr::Variant>,
    pub style: ast::Style,
    pub fields: Vec<attr::Field>,
}

impl Decl {
    pub fn derives(&self, name: &str) -> bool {
        self.derives.iter().any(|derive| derive == name)
    }

    pub fn derives_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.derives(name))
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

impl Sources {
    pub(super) fn decl(&self, item: &Item) -> Result<Rc<Decl>, Diagnostic> {
        if let Some(known) = &*item.decl.borrow() {
            return known.clone();
        }
        let made = self.read_decl(item).map(Rc::new);
        item.decl.borrow_mut().get_or_insert(made).clone()
    }

    fn read_decl(&self, item: &Item) -> Result<Decl, Diagnostic> {
        let not_data = || {
            Diagnostic::new(Code::UnresolvedType, "this is not a struct or an enum")
                .at(&item.name_span())
        };
        let mut input: DeriveInput = match self.parse_once(item)? {
            syn::Item::Struct(parsed) => parsed.into(),
            syn::Item::Enum(parsed) => parsed.into(),
            _ => return Err(not_data()),
        };
        let mut faults = Vec::new();
        if item.text().contains("cfg") {
            self.apply_cfg(&mut input, item.module, &mut faults);
        }
        if input.attrs.iter().any(|attr| last_name(attr.path()) == "skip_serializing_none") {
            all_fields(&mut input).for_each(skip_when_none);
        }
        faults.extend(
            input.attrs.iter().filter_map(|attr| self.check_attribute_macro(attr, item.module)),
        );

        let mut read = |input: &DeriveInput| {
            let context = Ctxt::new();
            let view = ast::Container::from_ast(&context, input, Derive::Deserialize, &input.ident)
                .map(View::from);
            if let Err(errors) = context.check() {
                faults.extend(self.parser.attribute_faults(errors, &item.name_span()));
            }
            view.ok_or_else(not_data)
        };
        let serde = read(&input)?;
        let schemars = item.text().contains("schemars").then(|| as_schemars_sees(&input)).flatten();
        let schemars = schemars.map(|input| read(&input)).transpose()?;
        Ok(Decl {
            derives: self.derives(&input.attrs, item.module),
            input,
            serde,
            schemars,
            faults,
        })
    }

    fn apply_cfg(&self, input: &mut DeriveInput, module: ModId, warnings: &mut Vec<Diagnostic>) {
        let mut keep = |attrs: &mut Vec<Attribute>| self.configure(attrs, module, warnings);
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

    /// The names of the derives, with `use ... as ...` undone.
    pub(super) fn derives(&self, attrs: &[Attribute], module: ModId) -> Vec<String> {
        let lists = attrs
            .iter()
            .filter(|attr| attr.path().is_ident("derive"))
            .filter_map(|attr| attr.meta.require_list().ok());
        let paths = lists
            .flat_map(|list| comma_separated::<syn::Path>(list.tokens.clone()).unwrap_or_default());
        paths
            .map(|path| {
                self.renamed_import(&last_name(&path), module).unwrap_or_else(|| last_name(&path))
            })
            .collect()
    }

    /// An attribute whose name is imported is a macro; a derive's helper is not imported.
    pub(super) fn check_attribute_macro(
        &self,
        attr: &Attribute,
        module: ModId,
    ) -> Option<Diagnostic> {
        let (path, name) = (attr.path(), last_name(attr.path()));
        let first = path.segments.first()?.ident.to_string();
        let is_helper =
            ["doc", "derive", "serde", "schemars", "kube", "garde", "validate", "strum"]
                .contains(&name.as_str());
        if is_helper
            || KNOWN_MACROS.contains(&name.as_str())
            || ["rustfmt", "clippy", "diagnostic"].contains(&first.as_str())
        {
            return None;
        }
        let is_imported = || {
            self.imports_name(&name, module)
                && matches!(self.resolve_path(path, module, Namespace::Value), Ok(Res::Extern(found)) if !found.segments.is_empty())
        };
        (path.segments.len() > 1 || is_imported()).then(|| {
            Diagnostic::new(Code::UnknownMacro, format!("the attribute macro `{name}` may change what it stands on"))
                .or_at(self.parser.span_of(path).as_ref())
                .with_note("the source is read as it is written")
                .with_help("if the macro changes the fields, use `Generator::schema_for` or `Generator::add_crd` from an xtask")
        })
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

fn all_fields(input: &mut DeriveInput) -> impl Iterator<Item = &mut syn::Field> {
    field_lists(input).into_iter().flatten()
}

/// What serde_with's `skip_serializing_none` does to a field.
fn skip_when_none(field: &mut syn::Field) {
    let is_option = matches!(&field.ty, syn::Type::Path(ty) if last_name(&ty.path) == "Option");
    let has_own = args_of(&field.attrs, "serde")
        .is_ok_and(|args| args.iter().any(|arg| arg.name == "skip_serializing_if"));
    if is_option
        && !has_own
        && !field.attrs.iter().any(|attr| attr.path().is_ident("serialize_always"))
    {
        field.attrs.push(syn::parse_quote!(#[serde(skip_serializing_if = "Option::is_none")]));
    }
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
    let replaces = |own: &Arg| {
        let skips = |arg: &Arg| {
            arg.name == "skip"
                && (own.name == "skip_serializing" || own.name == "skip_deserializing")
        };
        let tags =
            |arg: &Arg| ["tag", "untagged"].iter().any(|key| arg.name == key) && !arg.negated;
        overrides
            .iter()
            .any(|arg| arg.name == own.name || skips(arg) || (tags(arg) && own.name == "untagged"))
    };
    let mut args = args_of(attrs, "serde").unwrap_or_default();
    args.retain(|own| !replaces(own));
    args.extend(overrides.into_iter().filter(|arg| !arg.negated));
    attrs.retain(|attr| !attr.path().is_ident("serde"));
    let tokens = quote!(#(#args),*);
    attrs.push(syn::parse_quote!(#[serde(#tokens)]));
    true
}
