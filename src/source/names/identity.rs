//! Which macro a path means. Like a type, a macro is known by where it is from, not by its spelling.

use std::rc::Rc;

use super::{Extern, ModId, Names, Namespace, Res};
use crate::source::lookup::Lookup;
use crate::source::syntax::attrs::{Attr, entries_of};

/// A procedural macro, or one of the compiler's, whose effect crdgen knows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::source) enum KnownMacro {
    /// A derive of the standard trait with this name.
    Standard(&'static str),
    Serialize,
    Deserialize,
    JsonSchema,
    JsonSchemaRepr,
    CustomResource,
    KubeSchema,
    CelSchema,
    SerializeRepr,
    DeserializeRepr,
    SerializeDisplay,
    SerializeDisplayAlt,
    DeserializeFromStr,
    SmartDefault,
    BetterDefault,
    Educe,
    Derivative,
    /// A derive of derive_more's, by its name.
    More(&'static str),
    /// A derive of strum's, by its name.
    Strum(&'static str),
    SerdeAs,
    SkipSerializingNone,
    SerdeInlineDefault,
    /// serde_with's `apply`.
    Apply,
    EnumDispatch,
    Versioned,
    Fragment,
    /// A macro that is called like a function, by its name.
    Call(&'static str),
    /// It changes no field, and implements none of serde's or schemars' traits.
    Inert,
}

#[derive(Clone, Debug)]
pub(in crate::source) enum MacroIdentity {
    Known(KnownMacro),
    /// `macro_rules!`.
    Rules(super::DefId),
    /// Of another crate, which has not been opened.
    Foreign(Extern),
}

#[derive(Clone, Debug, PartialEq)]
pub(in crate::source) enum Derive {
    Known(KnownMacro),
    /// With its name as written.
    Unknown(String),
}

/// All that one type has.
#[derive(Clone)]
pub(in crate::source) struct Derives(Rc<[Derive]>);

impl Derives {
    pub fn iter(&self) -> impl Iterator<Item = &Derive> {
        self.0.iter()
    }

    pub fn has(&self, known: KnownMacro) -> bool {
        self.0.contains(&Derive::Known(known))
    }

    pub fn has_any(&self, known: &[KnownMacro]) -> bool {
        known.iter().any(|known| self.has(*known))
    }
}

const STANDARD_DERIVES: &[&str] =
    &["Clone", "Copy", "Debug", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];
const STANDARD_CALLS: &[&str] = &[
    "vec",
    "format",
    "format_args",
    "write",
    "writeln",
    "concat",
    "stringify",
    "cfg",
    "cfg_select",
    "matches",
    "env",
    "option_env",
    "include",
    "include_str",
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "panic",
    "unreachable",
    "todo",
    "unimplemented",
    "thread_local",
    "compile_error",
];
const MORE_DERIVES: &[&str] = &["From", "Into", "Display", "Deref", "Constructor"];
const STRUM_DERIVES: &[&str] =
    &["Display", "AsRefStr", "IntoStaticStr", "EnumDiscriminants", "EnumIter"];

/// The crates that have each macro, its name, and what it is.
const MACROS: &[(&[&str], &str, KnownMacro)] = &[
    (&["serde", "serde_derive"], "Serialize", KnownMacro::Serialize),
    (&["serde", "serde_derive"], "Deserialize", KnownMacro::Deserialize),
    (&["schemars", "schemars_derive"], "JsonSchema", KnownMacro::JsonSchema),
    (&["schemars", "schemars_derive"], "JsonSchema_repr", KnownMacro::JsonSchemaRepr),
    (&["kube", "kube_derive"], "CustomResource", KnownMacro::CustomResource),
    (&["kube", "kube_derive"], "KubeSchema", KnownMacro::KubeSchema),
    (&["kube", "kube_derive"], "CELSchema", KnownMacro::CelSchema),
    (&["kube", "kube_derive"], "Resource", KnownMacro::Inert),
    (&["serde_repr"], "Serialize_repr", KnownMacro::SerializeRepr),
    (&["serde_repr"], "Deserialize_repr", KnownMacro::DeserializeRepr),
    (&["serde_with", "serde_with_macros"], "SerializeDisplay", KnownMacro::SerializeDisplay),
    (&["serde_with", "serde_with_macros"], "SerializeDisplayAlt", KnownMacro::SerializeDisplayAlt),
    (&["serde_with", "serde_with_macros"], "DeserializeFromStr", KnownMacro::DeserializeFromStr),
    (&["serde_with", "serde_with_macros"], "serde_as", KnownMacro::SerdeAs),
    (
        &["serde_with", "serde_with_macros"],
        "skip_serializing_none",
        KnownMacro::SkipSerializingNone,
    ),
    (&["serde_inline_default"], "serde_inline_default", KnownMacro::SerdeInlineDefault),
    (&["serde_with", "serde_with_macros"], "apply", KnownMacro::Apply),
    (&["enum_dispatch"], "enum_dispatch", KnownMacro::EnumDispatch),
    (&["stackable_versioned", "stackable_versioned_macros"], "versioned", KnownMacro::Versioned),
    (&["stackable_operator_derive"], "Fragment", KnownMacro::Fragment),
    (&["const_format"], "concatcp", KnownMacro::Call("concatcp")),
    (&["const_format"], "formatcp", KnownMacro::Call("formatcp")),
    (&["smart_default"], "SmartDefault", KnownMacro::SmartDefault),
    (&["better_default"], "Default", KnownMacro::BetterDefault),
    (&["educe"], "Educe", KnownMacro::Educe),
    (&["derivative"], "Derivative", KnownMacro::Derivative),
    (&["serde_json"], "json", KnownMacro::Call("json")),
    (&["schemars"], "json_schema", KnownMacro::Call("json_schema")),
    (&["cfg_if"], "cfg_if", KnownMacro::Call("cfg_if")),
    (&["lazy_static"], "lazy_static", KnownMacro::Call("lazy_static")),
    (&["paste", "pastey"], "paste", KnownMacro::Call("paste")),
    (&["pyo3"], "pyclass", KnownMacro::Inert),
    (&["wasm_bindgen"], "wasm_bindgen", KnownMacro::Inert),
];

/// Crates that have nothing but macros, so that importing a name from one hides no type or trait.
const MACRO_CRATES: &[&str] = &[
    "serde_derive",
    "schemars_derive",
    "kube_derive",
    "serde_repr",
    "smart_default",
    "better_default",
    "educe",
    "derivative",
    "derive_more",
    "strum_macros",
    "thiserror",
    "typed_builder",
    "derive_builder",
    "derive_new",
    "getset",
    "bon",
];
/// Those with other items too, whose derives are all inert.
const INERT_CRATES: &[&str] = &[
    "strum",
    "clap",
    "garde",
    "validator",
    "utoipa",
    "snafu",
    "prost",
    "arbitrary",
    "proptest_derive",
    "zeroize",
];

fn entry(list: &[&'static str], name: &str) -> Option<&'static str> {
    list.iter().copied().find(|entry| *entry == name)
}

impl Names {
    pub(super) fn is_standard_macro(name: &str) -> bool {
        STANDARD_DERIVES.contains(&name) || STANDARD_CALLS.contains(&name)
    }

    pub(super) fn is_well_known_macro(name: &str) -> bool {
        MACROS.iter().any(|(_, known, _)| *known == name)
    }

    pub(super) fn is_macro_crate(krate: &str) -> bool {
        MACRO_CRATES.contains(&krate)
    }

    pub(super) fn known_macro(path: &Extern) -> Option<KnownMacro> {
        let name = path.last();
        match path.krate.as_str() {
            _ if path.is_users => None,
            "std" => entry(STANDARD_DERIVES, name).map(KnownMacro::Standard).or(entry(
                STANDARD_CALLS,
                name,
            )
            .map(KnownMacro::Call)),
            "derive_more" => entry(MORE_DERIVES, name).map(KnownMacro::More),
            "strum" | "strum_macros" => entry(STRUM_DERIVES, name).map(KnownMacro::Strum),
            krate => MACROS
                .iter()
                .find(|(crates, known, _)| *known == name && crates.contains(&krate))
                .map(|(.., identity)| *identity),
        }
    }

    /// The macro that a path means by the names in scope, as opposed to the text above it.
    /// Only the project's own crates are opened.
    pub fn macro_identity(
        &self,
        path: &[String],
        is_absolute: bool,
        module: ModId,
    ) -> Lookup<MacroIdentity> {
        let resolved = self.resolve(path, is_absolute, module, Namespace::Macro);
        let by_name = || match path {
            [name] => self.macro_by_name(name, module),
            _ => Lookup::Absent,
        };
        match resolved
            .and_then(|res| self.follow_reexports(res, Namespace::Macro, |path| !path.is_users))
        {
            Lookup::Found(res) => Self::identity_of(res),
            Lookup::Absent => by_name(),
            // An unread glob may have any name. That a well-known one means something else is not worth a warning.
            Lookup::Unknown(cause) => {
                by_name().or_else(|| Lookup::Unknown(cause)).and_then(|identity| {
                    match self.imports_by_name(&path[0], module) {
                        true => Lookup::unknown(format!(
                            "`{}` is a procedural macro of the project's",
                            path.join("::")
                        )),
                        false => Lookup::Found(identity),
                    }
                })
            }
        }
    }

    pub(super) fn identity_of(res: Res) -> Lookup<MacroIdentity> {
        match res {
            Res::Item(id) => Lookup::Found(MacroIdentity::Rules(id)),
            Res::Extern(path) => {
                // Frameworks hand on whole crates, as in `framework::schemars::JsonSchema`.
                let handed_on = || {
                    let [.., krate, name] = &path.segments[..] else { return None };
                    Self::known_macro(&Extern::published(krate, &[name], path.from))
                };
                Lookup::Found(
                    Self::known_macro(&path)
                        .or_else(handed_on)
                        .map_or(MacroIdentity::Foreign(path), MacroIdentity::Known),
                )
            }
            Res::Module(_) | Res::Variant(..) => Lookup::Absent,
        }
    }

    fn imports_by_name(&self, name: &str, module: ModId) -> bool {
        let items = self.index.imports(module);
        items.iter().any(|item| {
            item.text().contains(name)
                && self.imports(item).iter().any(|import| import.name.as_deref() == Some(name))
        })
    }

    /// A name that no import gives comes from `#[macro_use] extern crate`, or from a glob of a downloaded crate.
    fn macro_by_name(&self, name: &str, module: ModId) -> Lookup<MacroIdentity> {
        let root = self.crate_of(module).root;
        let mut foreign = None;
        for item in self
            .index
            .macro_imports(root)
            .iter()
            .filter(|item| self.has_active_attr(item, "macro_use"))
        {
            let Some(Res::Extern(krate)) =
                self.imports(item).first().map(|import| self.extern_crate(&import.path[0], root))
            else {
                continue;
            };
            let path = krate.join(&[name.to_owned()]);
            if let Some(known) = Self::known_macro(&path) {
                return Lookup::Found(MacroIdentity::Known(known));
            }
            if let (true, Lookup::Found(res)) = (
                path.is_users,
                if path.is_users { self.enter(&path, Namespace::Macro) } else { Lookup::Absent },
            ) {
                return Self::identity_of(res);
            }
            foreign = foreign.or(Some(path)
                .filter(|path| !self.is_at_hand(path) && !Self::is_macro_crate(&path.krate)));
        }
        let well_known = MACROS
            .iter()
            .find(|(_, known, _)| *known == name)
            .map(|(.., identity)| MacroIdentity::Known(*identity));
        Lookup::certain(well_known.or(
            foreign.filter(|_| name.starts_with(char::is_lowercase)).map(MacroIdentity::Foreign),
        ))
    }

    /// What the `derive` attributes among `attrs` name.
    pub fn derives(&self, attrs: &[Attr], module: ModId) -> Derives {
        Derives(entries_of(attrs, "derive").map(|path| self.derive(&path, module)).collect())
    }

    fn derive(&self, path: &Attr, module: ModId) -> Derive {
        self.assumptions.cached(&self.derives, (module, path.path.text().to_owned()), || {
            let names = Vec::from_iter(path.segments().map(str::to_owned));
            let identity = self.macro_identity(&names, path.is_absolute(), module);
            match identity.and_then(|identity| self.handed_on(identity)) {
                Lookup::Found(MacroIdentity::Known(known)) => Derive::Known(known),
                Lookup::Found(MacroIdentity::Foreign(foreign))
                    if Self::is_macro_crate(&foreign.krate)
                        || INERT_CRATES.contains(&foreign.krate.as_str()) =>
                {
                    Derive::Known(KnownMacro::Inert)
                }
                _ => Derive::Unknown(names.join("::")),
            }
        })
    }

    /// A downloaded crate is opened only for a name under which it may hand on a known macro.
    fn handed_on(&self, identity: MacroIdentity) -> Lookup<MacroIdentity> {
        match identity {
            MacroIdentity::Foreign(foreign)
                if Self::is_well_known_macro(foreign.last())
                    && !Self::is_macro_crate(&foreign.krate) =>
            {
                let is_known = |path: &Extern| Self::known_macro(path).is_some();
                self.follow_reexports(Res::Extern(foreign), Namespace::Macro, is_known)
                    .and_then(Self::identity_of)
            }
            other => Lookup::Found(other),
        }
    }

    /// The macro that an attribute calls. A derive's helper, such as `serde`, is `Absent`.
    pub fn attribute_macro(&self, attr: &Attr, module: ModId) -> Lookup<MacroIdentity> {
        const HELPERS: &[&str] = &[
            "doc",
            "derive",
            "serde",
            "schemars",
            "kube",
            "x_kube",
            "garde",
            "validate",
            "strum",
            "repr",
            "allow",
            "expect",
            "warn",
            "deny",
            "non_exhaustive",
            "must_use",
            "deprecated",
            "rustfmt",
            "clippy",
            "diagnostic",
            "forbid",
            "cfg",
            "path",
            "macro_use",
            "automatically_derived",
        ];
        if attr.segments().next().is_none_or(|first| HELPERS.contains(&first)) {
            return Lookup::Absent;
        }
        let path = Vec::from_iter(attr.segments().map(str::to_owned));
        match self
            .macro_identity(&path, attr.is_absolute(), module)
            .and_then(|it| self.handed_on(it))
        {
            // Macros that are called like functions share the namespace, but are no attributes.
            Lookup::Found(MacroIdentity::Rules(_) | MacroIdentity::Known(KnownMacro::Call(_))) => {
                Lookup::Absent
            }
            Lookup::Absent if path.len() > 1 => Lookup::unknown("its crate is not known"),
            identity => identity,
        }
    }
}
