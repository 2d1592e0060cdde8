//! The derives of `Default` that take each field's value from an attribute.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, DeriveInput, Expr, Lit, Meta};

use super::{attributes_named, implement, shapes};
use crate::model::Integer;
use crate::source::syntax::args::{Arg, ArgValue, args_of};

fn plain_default() -> TokenStream {
    quote!(::std::default::Default::default())
}

fn converted(value: impl ToTokens) -> TokenStream {
    quote!(::std::convert::Into::into(#value))
}

/// `is_chosen` tells an enum's default variant by its attributes.
fn default_impl(
    input: &DeriveInput,
    is_chosen: impl Fn(&[Attribute]) -> bool,
    value_of: impl Fn(&syn::Field) -> Option<TokenStream>,
) -> Option<TokenStream> {
    let shapes = shapes(input);
    let shape = shapes.iter().find(|shape| shapes.len() == 1 || is_chosen(shape.attrs))?;
    let value = shape.with(&shape.fields.iter().map(value_of).collect::<Option<Vec<_>>>()?);
    Some(implement(
        input,
        quote!(::std::default::Default for),
        quote!(fn default() -> Self { #value }),
    ))
}

fn has_default_attribute(attrs: &[Attribute]) -> bool {
    attributes_named(attrs, "default").next().is_some()
}

pub(super) fn smart_default(input: &DeriveInput) -> Option<TokenStream> {
    default_impl(input, has_default_attribute, |field| {
        let value: Expr = match attributes_named(&field.attrs, "default").next() {
            None | Some(Meta::Path(_)) => return Some(plain_default()),
            Some(Meta::NameValue(stated)) => stated.value.clone(),
            Some(Meta::List(stated)) => match stated.parse_args::<Arg>() {
                Ok(code) if code.name == "_code" => {
                    return code.syntax::<Expr>().ok().map(ToTokens::into_token_stream);
                }
                _ => stated.parse_args().ok()?,
            },
        };
        let is_converted =
            matches!(&value, Expr::Path(_) | Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }));
        Some(if is_converted { converted(value) } else { value.into_token_stream() })
    })
}

pub(super) fn better_default(input: &DeriveInput) -> Option<TokenStream> {
    // Values may also be listed on the type or on the variant.
    let lists_values = shapes(input).iter().any(|shape| {
        attributes_named(shape.attrs, "default").any(|meta| !matches!(meta, Meta::Path(_)))
    });
    let value_of = |field: &syn::Field| match attributes_named(&field.attrs, "default").next() {
        None => Some(plain_default()),
        Some(stated) => Some(stated.require_list().ok()?.tokens.clone()),
    };
    default_impl(input, has_default_attribute, value_of).filter(|_| !lists_values)
}

/// What `#[educe(...)]` or `#[derivative(...)]` says under `Default`. The outer `None` is for what cannot be read.
fn default_option(attrs: &[Attribute], attribute: &str) -> Option<Option<Arg>> {
    Some(args_of(attrs, attribute).ok()?.into_iter().find(|arg| arg.name == "Default"))
}

/// Whether the type asks for `Default`, with no option that changes its value.
fn asks_plainly(input: &DeriveInput, attribute: &str) -> bool {
    let is_harmless = |option: &Arg| option.name == "new" || option.name == "bound";
    default_option(&input.attrs, attribute).flatten().is_some_and(|asked| match asked.value {
        ArgValue::None => true,
        _ => asked.list::<Arg>().is_ok_and(|options| options.iter().all(is_harmless)),
    })
}

pub(super) fn educe(input: &DeriveInput) -> Option<TokenStream> {
    let value_of = |field: &syn::Field| {
        let Some(stated) = default_option(&field.attrs, "educe")? else {
            return Some(plain_default());
        };
        let value = match &stated.value {
            ArgValue::None => return Some(plain_default()),
            ArgValue::Expr(value) => (**value).clone(),
            ArgValue::List(_) => match stated.list::<Arg>().ok()?.as_slice() {
                [option] if option.name == "expression" || option.name == "expr" => {
                    option.expr().ok().cloned().or_else(|| option.list().ok()?.pop())?
                }
                _ => return None,
            },
        };
        // A literal is converted, unless it is a number for a field of that sort.
        let field_type = field.ty.to_token_stream().to_string();
        let is_converted = match &value {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(_), .. }) => {
                Integer::from_name(&field_type).is_none()
            }
            Expr::Lit(syn::ExprLit { lit: Lit::Float(_), .. }) => {
                field_type != "f32" && field_type != "f64"
            }
            other => matches!(other, Expr::Lit(_)),
        };
        Some(if is_converted { converted(value) } else { value.into_token_stream() })
    };
    default_impl(input, |attrs| default_option(attrs, "educe").flatten().is_some(), value_of)
        .filter(|_| asks_plainly(input, "educe"))
}

pub(super) fn derivative(input: &DeriveInput) -> Option<TokenStream> {
    let value_of = |field: &syn::Field| {
        let Some(stated) = default_option(&field.attrs, "derivative")? else {
            return Some(plain_default());
        };
        match stated.list::<Arg>().ok()?.iter().find(|option| option.name == "value") {
            Some(value) => value.syntax::<Expr>().ok().map(ToTokens::into_token_stream),
            None => Some(plain_default()),
        }
    };
    default_impl(input, |attrs| default_option(attrs, "derivative").flatten().is_some(), value_of)
        .filter(|_| asks_plainly(input, "derivative"))
}
