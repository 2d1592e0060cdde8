//! The crates whose source is never opened: std, and those that schemas and defaults lean on.
//!
//! Each is a small stand-in under `builtin_crates/`, written in Rust and read like any other source.
//! A name that it lacks is unknown, not absent.

use std::path::Path;
use std::sync::OnceLock;

use crdgen_base::diagnostic::{Diagnostic, SourceFile};

use super::resolve::defines;
use super::{DefId, ModId, Names, Namespace, Res};
use crate::source::syntax::item::ItemTree;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::source) enum BuiltIn {
    Std,
    Serde,
    SerdeJson,
    Schemars,
    Schemars08,
    /// Only the types of rules. The rest of kube is read from its source.
    Kube,
    /// Only Kubernetes' scalars and `ObjectMeta`. The rest is read from its source.
    Kubernetes,
    /// Small crates, a module each. It is the last.
    Others,
}

/// The modules of `builtin_crates/others.rs`.
const OTHERS: &[&str] = &[
    "arrayvec",
    "bigdecimal",
    "bytes",
    "chrono",
    "either",
    "humantime_serde",
    "indexmap",
    "jiff",
    "once_cell",
    "regex",
    "rust_decimal",
    "semver",
    "serde_with",
    "serde_yaml",
    "smallvec",
    "smol_str",
    "url",
    "uuid",
];

const PRELUDE_TYPES: &[&str] = &[
    "String",
    "Vec",
    "Box",
    "Option",
    "Result",
    "Default",
    "From",
    "Into",
    "TryFrom",
    "TryInto",
    "ToString",
    "ToOwned",
    "Clone",
    "Copy",
    "AsRef",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Iterator",
    "IntoIterator",
    "FromIterator",
    "Fn",
    "FnMut",
    "FnOnce",
    "Sized",
    "Send",
    "Sync",
];

impl BuiltIn {
    /// The crate that stands in for one of this name, and the module of it that does.
    pub(super) fn named(krate: &str) -> Option<(Self, Option<&str>)> {
        Some(match krate {
            "std" | "core" | "alloc" => (Self::Std, None),
            "serde" | "serde_core" => (Self::Serde, None),
            "serde_json" => (Self::SerdeJson, None),
            "schemars" => (Self::Schemars, None),
            _ if OTHERS.contains(&krate) => (Self::Others, Some(krate)),
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Std => "std",
            Self::Serde => "serde",
            Self::SerdeJson => "serde_json",
            Self::Schemars | Self::Schemars08 => "schemars",
            Self::Kube => "kube",
            Self::Kubernetes => "k8s_openapi",
            Self::Others => "others",
        }
    }

    /// They never change, so all the runs of a process share them.
    pub(super) fn trees(self) -> &'static [Result<ItemTree, Diagnostic>] {
        const COUNT: usize = BuiltIn::Others as usize + 1;
        static TREES: [OnceLock<Vec<Result<ItemTree, Diagnostic>>>; COUNT] =
            [const { OnceLock::new() }; COUNT];
        let tree = |text: &&str| {
            let name = format!("<{}>", self.name());
            ItemTree::of_file(&SourceFile::new(name.into(), (*text).to_owned()))
        };
        TREES[self as usize].get_or_init(|| self.sources().iter().map(tree).collect())
    }

    fn sources(self) -> &'static [&'static str] {
        const GENERATOR: &str = include_str!("../builtin_crates/schemars.rs");
        match self {
            Self::Std => &[
                include_str!("../builtin_crates/std.rs"),
                include_str!("../builtin_crates/std_option.rs"),
                include_str!("../builtin_crates/std_number.rs"),
                include_str!("../builtin_crates/std_text.rs"),
                include_str!("../builtin_crates/std_iter.rs"),
                include_str!("../builtin_crates/std_collections.rs"),
            ],
            Self::Serde => &[include_str!("../builtin_crates/serde.rs")],
            Self::SerdeJson => &[include_str!("../builtin_crates/serde_json.rs")],
            Self::Schemars => &[GENERATOR, include_str!("../builtin_crates/schemars_1.rs")],
            Self::Schemars08 => &[GENERATOR, include_str!("../builtin_crates/schemars_0_8.rs")],
            Self::Kube => &[include_str!("../builtin_crates/kube.rs")],
            Self::Kubernetes => &[include_str!("../builtin_crates/k8s_openapi.rs")],
            Self::Others => &[include_str!("../builtin_crates/others.rs")],
        }
    }
}

impl Names {
    pub fn built_in_root(&self, krate: BuiltIn) -> ModId {
        if let Some(root) = self.built_in.borrow().get(&krate) {
            return *root;
        }
        let root = self.new_crate(krate.name(), None, Some(krate), Path::new(""));
        self.built_in.borrow_mut().insert(krate, root);
        self.module(root).is_expanded.set(true);
        for tree in krate.trees() {
            self.add_tree(root, tree.as_ref(), None);
        }
        root
    }

    /// A name for a built-in crate that holds in any module, for code that the reader makes.
    pub fn stub_path(&self, krate: BuiltIn) -> syn::Ident {
        quote::format_ident!(
            "{}",
            Self::dollar_crate_name(self.module(self.built_in_root(krate)).krate)
        )
    }

    /// An item in the root of a built-in crate, which the reader relies on being there.
    pub fn lang_item(&self, krate: BuiltIn, name: &str) -> DefId {
        let found = self
            .index
            .named(self.built_in_root(krate), name)
            .into_iter()
            .find(|item| self.is_enabled(item));
        found.unwrap_or_else(|| panic!("the stub of `{}` has no `{name}`", krate.name())).id
    }

    /// The built-in crate that an item is from.
    pub fn built_in_of(&self, id: DefId) -> Option<BuiltIn> {
        self.crate_of(self.item(id).module).built_in
    }

    pub(super) fn prelude_item(&self, name: &str, namespace: Namespace) -> Option<Res> {
        let variant =
            |owner| Some(Res::Variant(self.lang_item(BuiltIn::Std, owner), name.to_owned()));
        match (namespace, name) {
            (Namespace::Type | Namespace::Value, "Some" | "None") => variant("Option"),
            (Namespace::Type | Namespace::Value, "Ok" | "Err") => variant("Result"),
            _ if name == "drop" || PRELUDE_TYPES.contains(&name) => {
                let item = self.item(self.lang_item(BuiltIn::Std, name));
                defines(&item, namespace).then_some(Res::Item(item.id))
            }
            _ => None,
        }
    }
}
