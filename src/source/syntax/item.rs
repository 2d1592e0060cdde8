//! The items of a file. Splitting it is quick, and each item is parsed when it is first asked about.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};
use quote::quote;

use super::attrs::Attr;
use super::comments::{PlainComments, WrittenComment};
use super::generated_schema::GeneratedSchema;
use super::imports::Import;
use super::lex::has_word;
use super::outline::{Node, Outline};
use super::parser::{Parser, not_rust};
use super::skim::{ItemKind, RawItem, skim};
use super::type_item::TypeItem;
use super::type_ref::{GenericsRef, PathRef, TypeRef};

/// The items of a file, or of the body of a module, an impl or a trait.
pub(crate) struct ItemTree {
    /// The `//!` comments and `#![...]` attributes.
    pub inner: Span,
    pub items: Vec<Arc<ItemSyntax>>,
}

pub(crate) struct ItemSyntax {
    pub file: Arc<SourceFile>,
    pub raw: RawItem,
    attrs: OnceLock<Box<[Attr]>>,
    comments: OnceLock<Box<TypeComments>>,
    data: OnceLock<Box<Result<ItemData, Diagnostic>>>,
    children: OnceLock<Box<Result<ItemTree, Diagnostic>>>,
    outline: OnceLock<Box<OutlineParts>>,
}

/// Most calls need only a signature.
#[derive(Default)]
struct OutlineParts {
    signature: OnceLock<Result<Outline, Diagnostic>>,
    body: OnceLock<Result<Option<Node>, Diagnostic>>,
}

pub(crate) struct TypeComments {
    pub own: WrittenComment,
    /// Those among its fields too.
    pub plain: PlainComments,
}

enum ItemData {
    Type(Arc<TypeItem>),
    Alias(Alias),
    Imports(Vec<Import>),
    Impl(ImplHeader),
    Trait(TraitHeader),
    GeneratedSchema(GeneratedSchema),
    /// Functions and constants stay text until they are called.
    Unparsed,
}

pub(crate) struct Alias {
    pub generics: GenericsRef,
    pub target: TypeRef,
}

pub(crate) struct ImplHeader {
    pub generics: GenericsRef,
    pub of_trait: Option<PathRef>,
    pub self_ty: TypeRef,
}

pub(crate) struct TraitHeader {
    pub generics: GenericsRef,
    pub supertraits: Vec<PathRef>,
}

fn has_condition(text: &str) -> bool {
    has_word(text, "cfg") || has_word(text, "cfg_attr")
}

impl ItemTree {
    pub fn of_file(file: &Arc<SourceFile>) -> Result<Self, Diagnostic> {
        let has_shebang = file.text.starts_with("#!/");
        let start = if has_shebang { file.text.find('\n').unwrap_or(0) } else { 0 };
        Self::of(file, start..file.text.len())
    }

    pub fn of(file: &Arc<SourceFile>, range: Range<usize>) -> Result<Self, Diagnostic> {
        let skimmed = skim(&file.text, range)
            .map_err(|(cause, range)| not_rust(&cause, &Span::new(file, range)))?;
        Ok(Self {
            inner: Span::new(file, skimmed.inner),
            items: skimmed.items.into_iter().map(|raw| ItemSyntax::new(file, raw)).collect(),
        })
    }
}

impl ItemSyntax {
    pub fn new(file: &Arc<SourceFile>, raw: RawItem) -> Arc<Self> {
        let (attrs, comments, data, children, outline) = Default::default();
        Arc::new(Self { file: Arc::clone(file), raw, attrs, comments, data, children, outline })
    }

    pub fn name(&self) -> &str {
        let name = self.file.text[self.raw.name.clone()].trim();
        name.strip_prefix("r#").unwrap_or(name)
    }

    /// For a macro call, the macro's name without its path.
    pub fn macro_name(&self) -> &str {
        self.name().rsplit(':').next().unwrap_or_default().trim()
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.raw.range.clone()]
    }

    /// Its text after the attributes.
    pub fn code(&self) -> &str {
        &self.file.text[self.raw.attributes_end..self.raw.range.end]
    }

    pub fn span(&self) -> Span {
        Span::new(&self.file, self.raw.range.clone())
    }

    pub fn name_span(&self) -> Span {
        Span::new(&self.file, self.raw.name.clone())
    }

    pub fn attributes_span(&self) -> Span {
        Span::new(&self.file, self.raw.range.start..self.raw.attributes_end)
    }

    pub fn body(&self) -> Option<Span> {
        self.raw.body.clone().map(|body| Span::new(&self.file, body))
    }

    /// Whether it may have generic parameters. A comment after the name could hide them.
    pub fn is_generic(&self) -> bool {
        self.file.text[self.raw.name.end..].trim_start().starts_with(['<', '/'])
    }

    pub fn is_type(&self) -> bool {
        matches!(self.raw.kind, ItemKind::Struct | ItemKind::Enum | ItemKind::Alias)
    }

    /// As they are written, with each `cfg_attr` still in place.
    pub fn attrs(&self) -> &[Attr] {
        if self.raw.range.start == self.raw.attributes_end {
            return &[];
        }
        self.attrs.get_or_init(|| Attr::all_in(&self.attributes_span()).into())
    }

    /// Those of a type.
    pub fn comments(&self) -> &TypeComments {
        self.comments.get_or_init(|| {
            let plain = PlainComments::of(self);
            let own = WrittenComment::new(self.attrs(), plain.above(self.raw.attributes_end));
            Box::new(TypeComments { own, plain })
        })
    }

    /// Whether a `cfg` or a `cfg_attr` may stand anywhere in it.
    pub fn may_have_conditions(&self) -> bool {
        has_condition(self.text())
    }

    /// Whether one may change what [`Self::unexpanded_type`] gives. Those that only choose derives,
    /// as most do, cannot.
    pub fn may_have_conditional_shape(&self) -> bool {
        let has_options = |attr: &Attr| {
            let span = attr.span();
            let names_attribute = |name| {
                let mut after = span.text().split(name).skip(1);
                after.any(|rest| !rest.starts_with([':', '"']))
            };
            names_attribute("serde") || names_attribute("schemars")
        };
        self.may_have_conditions()
            && (has_condition(self.code())
                || self.attrs().iter().any(|attr| attr.is("cfg_attr") && has_options(attr)))
    }

    /// What is inside a module, an impl or a trait. `None` for a module that has a file.
    pub fn children(&self) -> Option<Result<&ItemTree, &Diagnostic>> {
        let body = self.raw.body.clone()?;
        Some(
            self.children
                .get_or_init(|| Box::new(ItemTree::of(&self.file, body)))
                .as_ref()
                .as_ref(),
        )
    }

    /// A struct or an enum as it stands: no `cfg` is decided, and no attribute macro has run.
    pub fn unexpanded_type(&self) -> Result<&Arc<TypeItem>, Diagnostic> {
        match self.data()? {
            ItemData::Type(ty) => Ok(ty),
            _ => Err(self.is_not("a struct or an enum")),
        }
    }

    pub fn alias(&self) -> Result<&Alias, Diagnostic> {
        match self.data()? {
            ItemData::Alias(alias) => Ok(alias),
            _ => Err(self.is_not("an alias")),
        }
    }

    /// Those of a `use` or an `extern crate`.
    pub fn imports(&self) -> Result<&[Import], Diagnostic> {
        match self.data()? {
            ItemData::Imports(imports) => Ok(imports),
            _ => Ok(&[]),
        }
    }

    pub fn impl_header(&self) -> Result<&ImplHeader, Diagnostic> {
        match self.data()? {
            ItemData::Impl(header) => Ok(header),
            _ => Err(self.is_not("an impl")),
        }
    }

    pub fn trait_header(&self) -> Result<&TraitHeader, Diagnostic> {
        match self.data()? {
            ItemData::Trait(header) => Ok(header),
            _ => Err(self.is_not("a trait")),
        }
    }

    /// For a function, the schema that it gives, if it is written as those of k8s-openapi are.
    pub fn generated_schema(&self) -> Option<&GeneratedSchema> {
        match self.data().ok()? {
            ItemData::GeneratedSchema(schema) => Some(schema),
            _ => None,
        }
    }

    /// That of a function or a constant.
    pub fn outline(&self) -> Result<&Outline, &Diagnostic> {
        self.outline.get_or_init(Box::default).signature.get_or_init(|| Outline::of(self)).as_ref()
    }

    pub fn outline_of_body(&self) -> Result<&Option<Node>, &Diagnostic> {
        self.outline.get_or_init(Box::default).body.get_or_init(|| Node::of(self)).as_ref()
    }

    /// Those of a type, an alias or a trait.
    pub fn generics(&self) -> Result<&GenericsRef, Diagnostic> {
        static NONE: GenericsRef = GenericsRef { parameters: Vec::new(), clauses: Vec::new() };
        if self.raw.kind != ItemKind::Trait && !self.is_generic() {
            return Ok(&NONE);
        }
        Ok(match self.data()? {
            ItemData::Type(ty) => &ty.generics,
            ItemData::Alias(alias) => &alias.generics,
            ItemData::Trait(header) => &header.generics,
            _ => &NONE,
        })
    }

    /// The syntax of a struct or an enum, for a macro to work on.
    pub fn derive_input(&self, parser: &Parser) -> Result<syn::DeriveInput, Diagnostic> {
        parser.parse(&self.span(), |input| input.parse())
    }

    pub fn is_not(&self, what: &str) -> Diagnostic {
        Diagnostic::new(Code::UnresolvedType, format!("this is not {what}")).at(&self.name_span())
    }

    fn data(&self) -> Result<&ItemData, Diagnostic> {
        self.data.get_or_init(|| Box::new(self.parse())).as_ref().as_ref().map_err(Clone::clone)
    }

    fn parse(&self) -> Result<ItemData, Diagnostic> {
        let parser = Parser::default();
        let code = Span::new(&self.file, self.raw.attributes_end..self.raw.range.end);
        Ok(match self.raw.kind {
            ItemKind::Struct | ItemKind::Enum => {
                let input = self.derive_input(&parser)?;
                ItemData::Type(Arc::new(TypeItem::new(&input, self, &parser)?))
            }
            ItemKind::Alias => match parser.parse(&code, |input| input.parse())? {
                syn::Item::Type(alias) => ItemData::Alias(Alias {
                    generics: parser.generics(&alias.generics),
                    target: parser.type_ref(&alias.ty),
                }),
                _ => ItemData::Unparsed,
            },
            ItemKind::Use | ItemKind::ExternCrate => {
                ItemData::Imports(match parser.parse(&code, |input| input.parse())? {
                    syn::Item::Use(used) => Import::all_of_use(&used),
                    syn::Item::ExternCrate(named) => vec![Import::of_extern_crate(&named)],
                    _ => Vec::new(),
                })
            }
            ItemKind::Impl => ItemData::Impl(self.parse_impl_header(&parser)?),
            ItemKind::Trait => ItemData::Trait(self.parse_trait_header(&parser)?),
            ItemKind::Fn => {
                let schema = self.body().and_then(|body| GeneratedSchema::read(body.text()));
                schema.map_or(ItemData::Unparsed, ItemData::GeneratedSchema)
            }
            _ => ItemData::Unparsed,
        })
    }

    fn parse_impl_header(&self, parser: &Parser) -> Result<ImplHeader, Diagnostic> {
        let tokens = parser.tokens(&self.name_span())?;
        let header: syn::ItemImpl = syn::parse2(quote!(#tokens {}))
            .map_err(|error| not_rust(&error.to_string(), &self.name_span()))?;
        Ok(ImplHeader {
            generics: parser.generics(&header.generics),
            of_trait: header.trait_.map(|(path, _)| parser.path_ref(&path)),
            self_ty: parser.type_ref(&header.self_ty),
        })
    }

    fn parse_trait_header(&self, parser: &Parser) -> Result<TraitHeader, Diagnostic> {
        let end = self.raw.body.as_ref().map_or(self.raw.range.end, |body| body.start - "{".len());
        let span = Span::new(&self.file, self.raw.name.start..end);
        let tokens = parser.tokens(&span)?;
        let header: syn::ItemTrait = syn::parse2(quote!(trait #tokens {}))
            .map_err(|error| not_rust(&error.to_string(), &span))?;
        Ok(TraitHeader {
            generics: parser.generics(&header.generics),
            supertraits: parser.bounds(&header.supertraits),
        })
    }
}
