//! What `cfg`, attribute macros and derives do to a struct or an enum.
//!
//! crdgen runs no procedural macro. Each that it knows is written again here, on syn's trees.

mod apply;
mod attributes;
mod derives;

use std::sync::Arc;

use crdgen_base::diagnostic::Diagnostic;
use syn::{Attribute, Data, DeriveInput};

use self::attributes::AttributeMacros;
use super::names::{Derive, Derives, Item, ModId, Names};
use super::syntax::args::field_lists;
use super::syntax::type_item::TypeItem;

/// A struct or an enum as its derives see it.
pub(super) fn expanded_type(names: &Names, item: &Item) -> Result<Arc<TypeItem>, Diagnostic> {
    let macros = AttributeMacros::on(item, names);
    if macros.is_empty() && !item.may_have_conditional_shape() {
        return item.unexpanded_type().cloned();
    }
    let input = expanded_input(names, item, &macros)?;
    let mut ty = TypeItem::new(&input, item, &names.parser)?;
    ty.errors.splice(..0, macros.errors);
    Ok(Arc::new(ty))
}

/// Whether an attribute macro that crdgen does not know has had a type in its hands.
pub(super) fn is_under_unknown_macro(names: &Names, item: &Item) -> bool {
    !AttributeMacros::on(item, names).errors.is_empty()
}

/// Adds the impls that a type's derives make to its module.
pub(super) fn add_derived_impls(names: &Names, item: &Item, derives: &Derives) {
    let expanders = Vec::from_iter(derives.iter().filter_map(|derive| match derive {
        Derive::Known(known) => derives::expander(*known),
        Derive::Unknown(_) => None,
    }));
    if expanders.is_empty() {
        return;
    }
    // That the type does not parse is reported where its fields are needed.
    let Ok(input) = expanded_input(names, item, &AttributeMacros::on(item, names)) else { return };
    for impls in expanders.into_iter().filter_map(|expand| expand(&input)) {
        names.add_expansion(item, impls);
    }
}

fn expanded_input(
    names: &Names,
    item: &Item,
    macros: &AttributeMacros,
) -> Result<DeriveInput, Diagnostic> {
    let mut input = item.derive_input(&names.parser)?;
    apply_cfg(names, &mut input, item.module);
    macros.apply(&mut input, item, names)?;
    Ok(input)
}

fn apply_cfg(names: &Names, input: &mut DeriveInput, module: ModId) {
    let keep = |attrs: &mut Vec<Attribute>| {
        if !attrs.iter().any(|attr| attr.path().is_ident("cfg") || attr.path().is_ident("cfg_attr"))
        {
            return true;
        }
        let written = names.parser.attrs(attrs);
        let Some(active) = names.active_attrs(&written, module) else { return false };
        *attrs = names.parser.syn_attrs(&active);
        true
    };

    keep(&mut input.attrs);
    if let Data::Enum(data) = &mut input.data {
        let mut variants = Vec::from_iter(std::mem::take(&mut data.variants));
        variants.retain_mut(|variant| keep(&mut variant.attrs));
        data.variants = variants.into_iter().collect();
    }
    for fields in field_lists(input) {
        let list = match fields {
            syn::Fields::Named(fields) => &mut fields.named,
            syn::Fields::Unnamed(fields) => &mut fields.unnamed,
            syn::Fields::Unit => continue,
        };
        let mut fields = Vec::from_iter(std::mem::take(list));
        fields.retain_mut(|field| keep(&mut field.attrs));
        *list = fields.into_iter().collect();
    }
}
