//! Which traits a type has by its derives.

use super::{Program, TraitRef};
use crate::source::expand::{add_derived_impls, is_under_unknown_macro};
use crate::source::lookup::Cause;
use crate::source::names::{BuiltIn, DefId, Derive, Derives, Item, KnownMacro};
use crate::source::syntax::attrs::entries_of;
use crate::source::syntax::skim::ItemKind;

/// Traits that only the stubs have, and `Iterator`, whose many methods would all be in doubt.
const NEVER_DERIVED: &[&str] = &["Integer", "Float", "Numeric", "Span", "Pattern", "Iterator"];

impl Program {
    pub fn derives_of(&self, def: DefId) -> Derives {
        self.names.assumptions.cached(&self.derives, def, || {
            let item = self.names.item(def);
            self.names.derives(&self.names.attrs_of(&item), item.module)
        })
    }

    /// Whether a derive implements the stub's trait of this name by the type's structure.
    pub fn derives_trait(&self, def: DefId, name: &str) -> bool {
        // The stubs' types have their schemas built in.
        let is_built_in_schema = name == "JsonSchema" && self.names.built_in_of(def).is_some();
        // With `remote`, serde's derives make functions of the type's own, and no impl.
        let is_remote = || {
            let item = self.names.item(def);
            item.attributes_span().text().contains("remote")
                && entries_of(&self.names.attrs_of(&item), "serde").any(|entry| entry.is("remote"))
        };
        if matches!(name, "Serialize" | "Deserialize") && is_remote() {
            return false;
        }
        is_built_in_schema
            || self.derives_of(def).iter().any(|derive| match derive {
                Derive::Known(KnownMacro::Standard(derived)) => *derived == name,
                Derive::Known(KnownMacro::Serialize | KnownMacro::SerializeRepr) => {
                    name == "Serialize"
                }
                Derive::Known(KnownMacro::Deserialize) => name == "Deserialize",
                Derive::Known(
                    KnownMacro::JsonSchema
                    | KnownMacro::JsonSchemaRepr
                    | KnownMacro::KubeSchema
                    | KnownMacro::CelSchema,
                ) => name == "JsonSchema",
                _ => false,
            })
    }

    /// Why a type may have an impl that no search finds.
    pub fn unknown_derive(&self, goal: &TraitRef) -> Option<Cause> {
        let item = self.names.item(goal.args[0].adt()?);
        let is_of_std = self.names.built_in_of(goal.def) == Some(BuiltIn::Std);
        if is_of_std && NEVER_DERIVED.contains(&self.names.item(goal.def).name()) {
            return None;
        }
        let may_supply = |derive: &Derive| match derive {
            Derive::Unknown(name) => Some(format!("the derive `{name}`")),
            Derive::Known(KnownMacro::SerializeDisplayAlt)
                if self.names.item(goal.def).name() == "Serialize" =>
            {
                Some("a derive".into())
            }
            Derive::Known(KnownMacro::DeserializeRepr | KnownMacro::DeserializeFromStr)
                if self.names.item(goal.def).name() == "Deserialize" =>
            {
                Some("a derive".into())
            }
            Derive::Known(
                KnownMacro::Inert
                | KnownMacro::More(_)
                | KnownMacro::Strum(_)
                | KnownMacro::Educe
                | KnownMacro::Derivative
                | KnownMacro::SmartDefault
                | KnownMacro::BetterDefault,
            ) => is_of_std.then(|| "a derive".into()),
            Derive::Known(_) => None,
        };
        let by_attribute =
            || is_under_unknown_macro(&self.names, &item).then(|| "an attribute macro".into());
        let supplier =
            self.derives_of(item.id).iter().find_map(may_supply).or_else(by_attribute)?;
        let reason = format!(
            "{supplier} may implement `{}` for `{}`, and only a compiler can run it",
            self.names.item(goal.def).name(),
            item.name()
        );
        Some(Cause::new(reason).or_at(Some(&item.name_span())))
    }

    /// Adds the impls that a type's derives make, once.
    pub fn expand_derives(&self, item: &Item) {
        let has_fields = matches!(item.raw.kind, ItemKind::Struct | ItemKind::Enum);
        if has_fields && self.expanded.borrow_mut().insert(item.id) {
            add_derived_impls(&self.names, item, &self.derives_of(item.id));
        }
    }
}
