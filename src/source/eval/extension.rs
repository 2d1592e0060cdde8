//! Methods that a crate's own traits give to schemas and JSON values.

use std::rc::Rc;

use super::value::Val;
use super::{Eval, Frame, Machine, Scope, schema_object, stuck};
use crate::model::Type;
use crate::source::syntax::lex::has_word;
use crate::source::syntax::skim::ItemKind;
use crate::source::tree::Item;

const EXTENDED: &[&str] = &["Schema", "SchemaObject", "Value", "Map"];

/// The methods that those types have themselves, and that a trait might name too.
const INHERENT: &[&str] = &[
    "insert",
    "remove",
    "get",
    "get_mut",
    "entry",
    "extend",
    "append",
    "len",
    "is_empty",
    "contains_key",
];

impl Machine<'_> {
    /// The function that a trait of the caller's crate gives `receiver` under this name.
    pub(super) fn extension(
        &self,
        receiver: &Val,
        name: &str,
        generics: &[Type],
        frame: &Frame,
    ) -> Option<Eval> {
        let sources = self.sources;
        let krate = sources.crate_of(frame.scope.module);
        if !matches!(receiver, Val::Map(_)) || krate.is_k8s_openapi() {
            return None;
        }
        let modules = sources.all_modules(krate.root);
        let impls = krate.extensions.get_or_init(|| {
            let extends = |item: &Rc<Item>| {
                let target =
                    item.name().rsplit_once(" for ").filter(|_| item.raw.kind == ItemKind::Impl);
                target.is_some_and(|(_, target)| EXTENDED.iter().any(|name| has_word(target, name)))
                    && sources.is_enabled(item)
            };
            modules
                .iter()
                .flat_map(|module| sources.items_of(*module).to_vec())
                .filter(extends)
                .collect()
        });
        let mut found =
            impls.iter().filter(|item| has_word(item.text(), name)).filter_map(|item| {
                let syn::Item::Impl(block) = &*sources.parse_item(item).ok()? else { return None };
                block.items.iter().find_map(|member| match member {
                    syn::ImplItem::Fn(own)
                        if own.sig.ident == name && own.sig.receiver().is_some() =>
                    {
                        Some(self.written(&own.sig, &own.block, generics, Scope::of(item.module)))
                    }
                    _ => None,
                })
            });
        let function = found.next()?;
        // A schema, its parts and a plain map are all one sort of value here.
        let is_ambiguous =
            found.next().is_some() || INHERENT.contains(&name) || schema_object::is_group(name);
        Some(if is_ambiguous {
            stuck(format!("only type inference tells which `{name}` is meant"))
        } else {
            Ok(function)
        })
    }
}
