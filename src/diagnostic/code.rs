//! The stable code of every diagnostic.

use std::fmt;
use std::str::FromStr;

use super::Severity;

macro_rules! codes {
    ($($variant:ident $name:literal $class:ident $help:literal)*) => {
        /// What a [`Diagnostic`](super::Diagnostic) is about. Its name never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $help] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            fn entry(self) -> (&'static str, Class, &'static str) {
                match self {
                    $(Self::$variant => ($name, Class::$class, $help),)*
                }
            }
        }
    };
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// No sound CRD can be made.
    Fatal,
    /// An error, but the CRD is sound without the part at fault.
    Allowable,
    Warning,
    Note,
}

codes! {
    Usage "usage" Fatal "A flag or a builder call cannot be followed."
    Io "io" Fatal "A file cannot be read or written."
    Settings "settings" Fatal "A `Cargo.toml`, or the crdgen table in it, is wrong."
    Parse "parse" Fatal "Rust source does not parse."
    MissingModule "missing-module" Fatal "A `mod` or `include!` names a file that is not there."
    Attribute "attribute" Fatal "A `serde`, `schemars` or `kube` attribute is wrong."
    UnresolvedType "unresolved-type" Fatal "A type's definition cannot be found."
    UnknownSchema "unknown-schema" Fatal "A schema depends on code that cannot be evaluated."
    RecursiveType "recursive-type" Fatal "A type contains itself, which no CRD can express."
    TooLarge "too-large" Fatal "A schema is far larger or deeper than the server could store."
    DuplicateField "duplicate-field" Fatal "Two fields have one name in JSON."
    DuplicateKind "duplicate-kind" Fatal "Two types define one version of one kind, or two kinds share a plural or a file."
    KindConflict "kind-conflict" Fatal "The versions of a kind disagree on its names or scope."
    IncompleteKind "incomplete-kind" Fatal "A kind has no group or no version, or is not an object."
    StorageVersion "storage-version" Fatal "A kind has no storage version, or more than one."
    NoKinds "no-kinds" Fatal "No kind was found, or a selected one was not."
    BadMarker "bad-marker" Fatal "A marker's arguments are wrong, or its value does not fit the field."
    Drift "drift" Fatal "A file on disk is not what would be written."
    UnknownMarker "unknown-marker" Allowable "A marker is misspelt. If allowed, it is ignored."
    MisplacedMarker "misplaced-marker" Allowable "A marker stands where it has no meaning. If allowed, it is ignored."
    MacroKind "macro-kind" Allowable "A macro that cannot be expanded seems to define a kind. If allowed, the kind is left out."
    CustomSerialization "custom-serialization" Allowable "A type serializes in its own way and states no schema. It is a warning under kube's derive. If allowed, the Rust type's schema is used."
    MarkerConflict "marker-conflict" Warning "Two markers disagree, and precedence decided."
    UnknownDefault "unknown-default" Warning "A default cannot be computed, so the CRD has none."
    Widened "widened" Warning "No exact schema exists, so the server accepts more than serde does."
    ShadowedField "shadowed-field" Warning "A field has the name of a flattened one, and wins."
    PrunedName "pruned-name" Warning "serde reads or writes a name that the server prunes, such as an alias."
    CutDescription "cut-description" Warning "The `---` that ends a description looks like part of a YAML example."
    ForeignKinds "foreign-kinds" Warning "The kinds are of unrelated groups, so some may belong to other projects."
    UnknownCfg "unknown-cfg" Warning "A field depends on a `cfg` that only a build would set."
    UnknownMacro "unknown-macro" Warning "An attribute macro may change a type in ways that cannot be seen."
    MissingSource "missing-source" Warning "The locked k8s-openapi is not on disk, so a built-in schema stands in."
    Downloaded "downloaded" Note "cargo fetched the source of a dependency."
}

impl Code {
    /// The name that reports show and `--allow` takes.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// One or two sentences on what it means.
    pub fn summary(self) -> &'static str {
        self.entry().2
    }

    /// Whether it may be silenced, because the output is sound all the same.
    pub fn can_be_allowed(self) -> bool {
        self.entry().1 != Class::Fatal
    }

    /// How grave it is, unless a setting or the kind of root says otherwise.
    pub fn severity(self) -> Severity {
        match self.entry().1 {
            Class::Fatal | Class::Allowable => Severity::Error,
            Class::Warning => Severity::Warning,
            Class::Note => Severity::Note,
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|code| code.name() == name).ok_or_else(|| {
            match crdgen_markers::closest(name, Self::ALL.iter().map(|code| code.name())) {
                Some(meant) => format!("there is no code `{name}`; did you mean `{meant}`?"),
                None => format!("there is no code `{name}`"),
            }
        })
    }
}
