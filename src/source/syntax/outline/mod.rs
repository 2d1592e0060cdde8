//! A function reduced to what it calls, and to how values get there.
//!
//! Operators, loops and conditions lose their meaning, and only their parts are kept. So any Rust
//! that parses has an outline.

mod expr;
mod macros;
mod pattern;

use crdgen_base::diagnostic::{Diagnostic, Span};
use syn::Token;
use syn::parse::ParseStream;

use super::attrs::Attr;
use super::definition::{Definition, input_type};
use super::item::ItemSyntax;
use super::parser::Parser;
use super::skim::ItemKind;
use super::type_ref::{Bounded, GenericsRef, PathRef, TypeRef};

pub(crate) use macros::with_own_variables;

/// The signature of a function, or of a constant, which is like one without parameters.
pub(crate) struct Outline {
    pub generics: GenericsRef,
    /// With `self` as the first, if it is a method.
    pub parameters: Vec<Parameter>,
    pub result: TypeRef,
    pub is_method: bool,
    /// Whether what it gives can be awaited, as far as its signature shows.
    pub timing: Timing,
}

pub(crate) struct Parameter {
    /// Its attributes, if a `cfg` is among them.
    pub conditions: Vec<Attr>,
    pub pattern: Pattern,
    pub ty: TypeRef,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    Async,
    /// It is not `async`, but may give a future.
    Unknown,
    Immediate,
}

pub(crate) enum Node {
    Text(Box<str>),
    /// `false`, or any other literal that is no text.
    Scalar {
        is_false: bool,
    },
    Path(Box<ValuePath>),
    Call(Box<Node>, Vec<Node>),
    Method(Box<MethodCall>),
    Await(Box<Node>),
    /// `&mut`.
    Mutable(Box<Node>),
    /// `?`.
    Try(Box<Node>),
    Field(Box<Node>, Box<str>),
    Index(Box<Node>, Box<Node>),
    Struct(Box<StructLiteral>),
    Tuple(Vec<Node>),
    Array(Vec<Node>),
    Closure(Box<Closure>),
    /// An `async` block. A `return` in it ends only the block.
    Async(Box<Node>),
    Block(Box<Block>),
    /// As a statement or as a condition.
    Let(Box<Pattern>, Option<Box<Node>>),
    /// Its value is that of one of them.
    Branches(Vec<Node>),
    Match(Box<Node>, Vec<Arm>),
    For(Box<Node>, Box<Arm>),
    Assign(Box<Node>, Box<Node>),
    Cast(Box<Node>, TypeRef),
    Return(Box<Node>),
    /// `break`, `continue` or a panic, after its parts.
    Leave(Vec<Node>),
    Loop(Box<Node>),
    /// With the value of its loop.
    Break(Box<Node>),
    /// Under a `cfg`.
    Conditional(Vec<Attr>, Box<Node>),
    Macro(Box<MacroCall>),
    /// `format!`, with its pieces in order.
    Format(Vec<Node>),
    /// Anything else, with its parts.
    Other(Vec<Node>),
}

/// Such as `api`, `remove::<Pod>` or `<Kiln as Part>::ensure`.
pub(crate) struct ValuePath {
    /// With the generic arguments of its last segment.
    pub path: PathRef,
    /// Those of the segment before, as in `Api::<Pod>::all`.
    pub owner_types: Vec<TypeRef>,
    /// The type before `as`, or in angle brackets alone.
    pub self_ty: Option<TypeRef>,
}

pub(crate) struct MethodCall {
    pub receiver: Node,
    pub name: Box<str>,
    /// Of the name.
    pub span: Span,
    pub types: Vec<TypeRef>,
    pub arguments: Vec<Node>,
}

pub(crate) struct StructLiteral {
    pub path: ValuePath,
    pub fields: Vec<(Box<str>, Node)>,
    /// What follows `..`.
    pub rest: Option<Node>,
}

pub(crate) struct Closure {
    pub parameters: Vec<Pattern>,
    pub result: Option<TypeRef>,
    pub body: Node,
}

pub(crate) struct Block {
    /// What its braces hold, if it declares items.
    pub items: Option<Span>,
    pub statements: Vec<Node>,
    pub tail: Option<Node>,
}

pub(crate) struct Arm {
    /// Its attributes, if a `cfg` is among them.
    pub conditions: Vec<Attr>,
    pub pattern: Pattern,
    pub body: Node,
}

pub(crate) struct MacroCall {
    pub path: PathRef,
    /// What its brackets hold.
    pub input: Option<Span>,
    /// What it means unless it is a `macro_rules!` of the project's.
    pub meaning: Node,
}

pub(crate) enum Pattern {
    Variable {
        name: Box<str>,
        is_mutable: bool,
    },
    Typed(Box<Pattern>, TypeRef),
    Tuple(Vec<Pattern>),
    /// A struct or a variant. The fields of a tuple go by their numbers.
    Fields(Box<ValuePath>, Vec<(Box<str>, Pattern)>),
    Slice(Vec<Pattern>),
    /// Each takes the whole value, as in `a | b` and `a @ b`.
    Each(Vec<Pattern>),
    /// Its parts take something that is not followed, such as the fields after a `..`.
    Other(Vec<Pattern>),
    Guarded(Box<Pattern>, Box<Node>),
}

/// Turns syn's trees into outlines.
struct Outliner<'a> {
    parser: &'a Parser,
    /// Stands in for the place of a token that has none.
    whole: &'a Span,
}

impl Outline {
    pub fn of(item: &ItemSyntax) -> Result<Self, Diagnostic> {
        let parser = Parser::default();
        let header = Span::new(&item.file, item.raw.attributes_end..start_of_body(item));
        let grammar = |input: ParseStream<'_>| {
            let definition = Definition::parse_header(input, item.raw.kind)?;
            input.parse::<proc_macro2::TokenStream>().map(|_| definition)
        };
        let outliner = Outliner { parser: &parser, whole: &item.name_span() };
        Ok(match &parser.parse(&header, grammar)? {
            Definition::Function { signature, .. } => outliner.signature(signature),
            Definition::Constant { ty, .. } => Self {
                generics: GenericsRef::default(),
                parameters: Vec::new(),
                result: parser.type_ref(ty),
                is_method: false,
                timing: Timing::Unknown,
            },
        })
    }

    /// Each `impl Trait` among its parameters, which is one more generic parameter.
    pub fn opaque_types(&self) -> Vec<&Bounded> {
        let mut found = Vec::new();
        self.parameters.iter().for_each(|it| it.ty.collect_opaque(&mut found));
        found
    }

    pub fn exists_for(item: &ItemSyntax) -> bool {
        matches!(item.raw.kind, ItemKind::Fn | ItemKind::Const)
    }
}

/// Where the block of a function starts. Anything else is parsed whole.
fn start_of_body(item: &ItemSyntax) -> usize {
    let has_block = item.raw.kind == ItemKind::Fn && item.text().ends_with('}');
    item.raw.body.as_ref().filter(|_| has_block).map_or(item.raw.range.end, |body| body.start - 1)
}

impl Node {
    /// The body of a function, or the value of a constant. A trait's member may have none.
    pub fn of(item: &ItemSyntax) -> Result<Option<Self>, Diagnostic> {
        let parser = Parser::default();
        let outliner = Outliner { parser: &parser, whole: &item.name_span() };
        let code = |start| Span::new(&item.file, start..item.raw.range.end);
        if start_of_body(item) < item.raw.range.end {
            let body: syn::ExprBlock =
                parser.parse(&code(start_of_body(item)), |input| input.parse())?;
            return Ok(Some(outliner.block(&body.block)));
        }
        match parser.parse(&code(item.raw.attributes_end), |input| {
            Definition::parse(input, item.raw.kind)
        })? {
            Definition::Constant { value, .. } => Ok(value.map(|value| outliner.expr(&value))),
            Definition::Function { .. } => Ok(None),
        }
    }
}

impl Pattern {
    /// Whether it looks inside its value or drops it, so that nothing awaits that.
    pub fn takes_apart(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Fields(..) | Self::Slice(_) | Self::Other(_))
    }
}

impl Block {
    /// The statements that a macro has expanded to.
    pub fn of_expansion(text: &Span) -> Result<Self, Diagnostic> {
        let parser = Parser::default();
        let statements = parser.parse(text, syn::Block::parse_within)?;
        Ok(Outliner { parser: &parser, whole: text }.statements(&statements, || Some(text.clone())))
    }
}

impl Outliner<'_> {
    fn signature(&self, signature: &syn::Signature) -> Outline {
        let parameter = |input: &syn::FnArg| {
            let ty = input_type(input, self.parser);
            let (attrs, pattern) = match input {
                syn::FnArg::Typed(typed) => (&typed.attrs, self.pattern(&typed.pat)),
                syn::FnArg::Receiver(receiver) => {
                    let is_mutable = receiver.mutability.is_some();
                    (&receiver.attrs, Pattern::Variable { name: "self".into(), is_mutable })
                }
            };
            Parameter { conditions: self.conditions(attrs), pattern, ty }
        };
        let result = self.parser.result_type(&signature.output);
        Outline {
            generics: self.parser.generics(&signature.generics),
            parameters: signature.inputs.iter().map(parameter).collect(),
            is_method: signature.receiver().is_some(),
            timing: if signature.asyncness.is_some() { Timing::Async } else { timing_of(&result) },
            result,
        }
    }

    fn span(&self, span: proc_macro2::Span) -> Span {
        self.parser.span(span).unwrap_or_else(|| self.whole.clone())
    }
}

fn timing_of(result: &TypeRef) -> Timing {
    const PLAIN: [&str; 6] = ["Option", "Result", "String", "Vec", "bool", "Self"];
    match result {
        TypeRef::Path(path) if PLAIN.contains(&path.last_name()) => Timing::Immediate,
        TypeRef::Tuple(_) | TypeRef::Shared(_) => Timing::Immediate,
        _ => Timing::Unknown,
    }
}

/// Passes over one token, and over the comma after it.
fn skip_token(input: ParseStream<'_>) -> syn::Result<proc_macro2::TokenTree> {
    let token = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(token)
}
