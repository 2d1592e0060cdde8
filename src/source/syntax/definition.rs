//! A function or a constant, as syn has it.

use syn::parse::ParseStream;
use syn::{FnArg, ReceiverKind, Token};

use super::parser::Parser;
use super::skim::ItemKind;
use super::type_ref::{PathRef, TypeRef};

pub(crate) enum Definition {
    Function { signature: Box<syn::Signature>, body: Option<syn::Block> },
    Constant { ty: Box<syn::Type>, value: Option<syn::Expr> },
}

impl Definition {
    /// One grammar for all places, since an item in a trait or in a stub may have no body.
    pub fn parse(input: ParseStream<'_>, kind: ItemKind) -> syn::Result<Self> {
        let mut definition = Self::parse_header(input, kind)?;
        match &mut definition {
            Self::Function { .. } if input.parse::<Option<Token![;]>>()?.is_some() => {}
            Self::Function { body, .. } => *body = Some(input.parse::<syn::ExprBlock>()?.block),
            Self::Constant { value, .. } => {
                *value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
                input.parse::<Token![;]>()?;
            }
        }
        Ok(definition)
    }

    /// Up to its body or its value.
    pub fn parse_header(input: ParseStream<'_>, kind: ItemKind) -> syn::Result<Self> {
        input.call(syn::Attribute::parse_outer)?;
        input.parse::<syn::Visibility>()?;
        if kind == ItemKind::Fn {
            return Ok(Self::Function { signature: input.parse()?, body: None });
        }
        if input.parse::<Option<Token![static]>>()?.is_none() {
            input.parse::<Token![const]>()?;
        }
        let (_, _, _, ty): (Option<Token![mut]>, syn::Ident, Token![:], _) =
            (input.parse()?, input.parse()?, input.parse()?, input.parse()?);
        Ok(Self::Constant { ty, value: None })
    }
}

/// That of `self` too.
pub(crate) fn input_type(input: &FnArg, parser: &Parser) -> TypeRef {
    let this = || TypeRef::Path(PathRef::plain("Self"));
    match input {
        FnArg::Typed(input) => parser.type_ref(&input.ty),
        FnArg::Receiver(receiver) => match &receiver.kind {
            ReceiverKind::Reference(_, _, Some(_)) => TypeRef::Mutable(Box::new(this())),
            ReceiverKind::Reference(..) => TypeRef::Shared(Box::new(this())),
            ReceiverKind::Typed(_, ty) => parser.type_ref(ty),
            _ => this(),
        },
    }
}
