//! A struct or an enum, with what serde's attributes say of each part.

use crdgen_base::diagnostic::{Diagnostic, Span};
use serde_derive_internals::{Ctxt, Derive, ast};

use super::args::name_of;
use super::attrs::Attr;
use super::comments::{PlainComments, WrittenComment};
use super::item::ItemSyntax;
use super::parser::{Parser, Snippet};
use super::serde_options::{ContainerOptions, MemberOptions, Options, as_schemars_sees};
use super::skim::Visibility;
use super::type_ref::{GenericsRef, TypeRef};

/// The attribute in which the expansion of `serde_as` names the type that has an adapter's schema.
pub(crate) const ADAPTED_SCHEMA: &str = "adapted_schema";

pub(crate) struct TypeItem {
    pub generics: GenericsRef,
    pub options: Options<ContainerOptions>,
    pub body: TypeBody,
    pub errors: Vec<Diagnostic>,
}

pub(crate) enum TypeBody {
    Struct(FieldList),
    Enum(Vec<VariantItem>),
}

pub(crate) struct VariantItem {
    pub name: String,
    pub span: Span,
    pub attrs: Vec<Attr>,
    pub comment: WrittenComment,
    pub options: Options<MemberOptions>,
    pub fields: FieldList,
    pub discriminant: Option<Snippet>,
}

pub(crate) struct FieldList {
    pub style: Style,
    pub all: Vec<FieldItem>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    Unit,
    Newtype,
    Tuple,
    Named,
}

pub(crate) struct FieldItem {
    /// `None` in a tuple.
    pub name: Option<String>,
    /// Its place among the fields.
    pub index: usize,
    /// Of its name, or else of its type.
    pub span: Span,
    pub visibility: Visibility,
    pub ty: TypeRef,
    pub attrs: Vec<Attr>,
    pub comment: WrittenComment,
    pub options: Options<MemberOptions>,
    /// See [`ADAPTED_SCHEMA`].
    pub adapted_schema: Option<Box<TypeRef>>,
}

impl TypeItem {
    /// `input` is what `parser` has made of `item`, perhaps after macros have edited it.
    pub fn new(
        input: &syn::DeriveInput,
        item: &ItemSyntax,
        parser: &Parser,
    ) -> Result<Self, Diagnostic> {
        let mut errors = Vec::new();
        let overridden = as_schemars_sees(input);
        let mut read = |input| {
            let context = Ctxt::new();
            let container = read_as_serde(input, &context);
            if let Err(found) = context.check() {
                errors.extend(parser.attribute_faults(found, &item.name_span()));
            }
            container.ok_or_else(|| item.is_not("a struct or an enum"))
        };
        let serde = read(input)?;
        let schemars = overridden.as_ref().map(read).transpose()?;

        let reader = Reader { item, parser, plain: &item.comments().plain };
        let options = |it: &ast::Container<'_>| ContainerOptions::new(&it.attrs, parser);
        Ok(Self {
            generics: parser.generics(&input.generics),
            options: both(&serde, schemars.as_ref(), options),
            body: reader.body(&serde.data, schemars.as_ref().map(|it| &it.data)),
            errors,
        })
    }

    /// A struct has none.
    pub fn variants(&self) -> &[VariantItem] {
        match &self.body {
            TypeBody::Struct(_) => &[],
            TypeBody::Enum(variants) => variants,
        }
    }

    /// The fields of the struct, or of the variant at `index`.
    pub fn fields(&self, index: usize) -> &FieldList {
        match &self.body {
            TypeBody::Struct(fields) => fields,
            TypeBody::Enum(variants) => &variants[index].fields,
        }
    }

    /// Those of the struct, or of all its variants.
    pub fn all_fields(&self) -> impl Iterator<Item = &FieldItem> {
        let of_struct = match &self.body {
            TypeBody::Struct(fields) => &fields.all[..],
            TypeBody::Enum(_) => &[],
        };
        of_struct.iter().chain(self.variants().iter().flat_map(|variant| &variant.fields.all))
    }
}

fn read_as_serde<'a>(input: &'a syn::DeriveInput, context: &Ctxt) -> Option<ast::Container<'a>> {
    ast::Container::from_ast(context, input, Derive::Deserialize, &input.ident)
}

fn both<S, T>(serde: &S, schemars: Option<&S>, read: impl Fn(&S) -> T) -> Options<T> {
    Options { serde: read(serde), schemars: schemars.map(|it| Box::new(read(it))) }
}

/// Each method takes a part as serde has it, and the same part of the copy that schemars sees.
struct Reader<'a> {
    item: &'a ItemSyntax,
    parser: &'a Parser,
    plain: &'a PlainComments,
}

impl Reader<'_> {
    fn body<'i>(&self, serde: &ast::Data<'i>, schemars: Option<&ast::Data<'i>>) -> TypeBody {
        let (other_fields, other_variants) = match schemars {
            Some(ast::Data::Struct(_, fields)) => (&fields[..], &[][..]),
            Some(ast::Data::Enum(variants)) => (&[][..], &variants[..]),
            None => (&[][..], &[][..]),
        };
        match serde {
            ast::Data::Struct(style, fields) => {
                TypeBody::Struct(self.fields(*style, fields, other_fields))
            }
            ast::Data::Enum(variants) => {
                let variant = |(index, variant)| self.variant(variant, other_variants.get(index));
                TypeBody::Enum(variants.iter().enumerate().map(variant).collect())
            }
        }
    }

    fn variant<'i>(
        &self,
        serde: &ast::Variant<'i>,
        schemars: Option<&ast::Variant<'i>>,
    ) -> VariantItem {
        let (parser, written) = (self.parser, serde.original);
        let span = self.or_at_item(parser.span(written.ident.span()));
        let attrs = parser.attrs(&written.attrs);
        let other_fields = schemars.map_or(&[][..], |variant| &variant.fields);
        VariantItem {
            name: name_of(&written.ident),
            comment: WrittenComment::new(&attrs, self.plain.above(span.range.start)),
            options: both(serde, schemars, |it| MemberOptions::of_variant(&it.attrs, parser)),
            fields: self.fields(serde.style, &serde.fields, other_fields),
            discriminant: written.discriminant.as_ref().map(|(_, value)| parser.snippet(value)),
            span,
            attrs,
        }
    }

    fn fields<'i>(
        &self,
        style: ast::Style,
        serde: &[ast::Field<'i>],
        schemars: &[ast::Field<'i>],
    ) -> FieldList {
        let style = match style {
            ast::Style::Unit => Style::Unit,
            ast::Style::Newtype => Style::Newtype,
            ast::Style::Tuple => Style::Tuple,
            ast::Style::Struct => Style::Named,
        };
        let field = |(index, field)| self.field(index, field, schemars.get(index));
        FieldList { style, all: serde.iter().enumerate().map(field).collect() }
    }

    fn field<'i>(
        &self,
        index: usize,
        serde: &ast::Field<'i>,
        schemars: Option<&ast::Field<'i>>,
    ) -> FieldItem {
        let (parser, written) = (self.parser, serde.original);
        let span = self.or_at_item(match &written.ident {
            Some(name) => parser.span(name.span()),
            None => parser.span_of(&written.ty),
        });
        let attrs = parser.attrs(&written.attrs);

        // A plain comment is known by the first token under it that is no attribute.
        let visibility_span =
            if self.plain.is_empty() { None } else { parser.span_of(&written.vis) };
        let plain = self.plain.above(visibility_span.as_ref().unwrap_or(&span).range.start);

        let adapted = written.attrs.iter().find(|attr| attr.path().is_ident(ADAPTED_SCHEMA));
        let adapted = adapted.and_then(|attr| attr.parse_args().ok());
        FieldItem {
            name: written.ident.as_ref().map(name_of),
            index,
            visibility: visibility(&written.vis),
            ty: parser.type_ref(&written.ty),
            comment: WrittenComment::new(&attrs, plain),
            options: both(serde, schemars, |it| MemberOptions::of_field(&it.attrs, parser)),
            adapted_schema: adapted.map(|ty| Box::new(parser.type_ref(&ty))),
            span,
            attrs,
        }
    }

    fn or_at_item(&self, span: Option<Span>) -> Span {
        span.unwrap_or_else(|| self.item.name_span())
    }
}

fn visibility(written: &syn::Visibility) -> Visibility {
    match written {
        syn::Visibility::Public(_) => Visibility::Public,
        syn::Visibility::Inherited => Visibility::PRIVATE,
        syn::Visibility::Restricted(within) => {
            let names = Vec::from_iter(within.path.segments.iter().map(|it| name_of(&it.ident)));
            Visibility::restricted(names.iter().map(String::as_str))
        }
    }
}
