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
    /// An error, but the CRD is sound without the part at fault, or only the server can be sure.
    Allowable,
    /// An error that only `diff` gives.
    Break,
    /// An error, for data would be lost in a cluster. A run that ships nothing only warns of it.
    Loss,
    Warning,
    Note,
}

// By level, and then by name.
codes! {
    Attribute "attribute" Fatal "A `serde`, `schemars` or `kube` attribute is wrong."
    BadMarker "bad-marker" Fatal "A marker's arguments are wrong, or its value does not fit the field."
    Custom "custom" Fatal "A callback of your own failed, with `Error::custom`."
    Drift "drift" Fatal "A file on disk is not what would be written."
    DuplicateField "duplicate-field" Fatal "Two fields have one name in JSON."
    DuplicateKind "duplicate-kind" Fatal "Two types define one version of one kind, or two kinds share a plural or a file."
    Edit "edit" Fatal "A manifest cannot be read or edited as asked: a path is missing, a key is there twice, or an anchor is in use."
    IncompleteKind "incomplete-kind" Fatal "A kind has no group or no version, or is not an object."
    Io "io" Fatal "A file cannot be read or written."
    KindConflict "kind-conflict" Fatal "The versions of a kind disagree on its names or scope."
    Mismatch "mismatch" Fatal "A generated CRD differs from the committed or the printed one."
    MissingModule "missing-module" Fatal "A `mod` or `include!` names a file that is not there."
    NoKinds "no-kinds" Fatal "No kind was found, or a selected one was not."
    Outside "outside" Fatal "The project leads to a file outside its repository and its dependencies."
    Parse "parse" Fatal "Rust source or YAML does not parse."
    Policy "policy" Fatal "An override policy is wrong, or has a part that crdgen does not apply."
    RecursiveType "recursive-type" Fatal "A type contains itself, which no CRD can express."
    Settings "settings" Fatal "A `Cargo.toml`, or the crdgen table in it, is wrong."
    StorageVersion "storage-version" Fatal "A kind has no storage version, or more than one."
    TooLarge "too-large" Fatal "A file or a schema is past one of the limits."
    UnknownSchema "unknown-schema" Fatal "A schema depends on code that cannot be evaluated."
    UnresolvedType "unresolved-type" Fatal "A type's definition cannot be found."
    Usage "usage" Fatal "A flag or a builder call cannot be followed."

    CelCost "cel-cost" Allowable "The estimated cost of a CEL expression, or of all in one version, is over the server's budget."
    CelFunction "cel-function" Allowable "A CEL expression uses a function that the oldest cluster lacks."
    CelSyntax "cel-syntax" Allowable "A CEL expression does not parse."
    CelType "cel-type" Allowable "A CEL expression names a field that is not there, or its types do not fit."
    ChangedDefault "changed-default" Break "In a diff: a default is added, changed or removed."
    ChangedEndpoint "changed-endpoint" Break "In a diff: a subresource, a selectable field or a conversion webhook no longer serves clients as it did."
    ChangedEnum "changed-enum" Break "In a diff: an enum is new, or has lost a value."
    ChangedListType "changed-list-type" Break "In a diff: a list or a map is merged in another way."
    ChangedName "changed-name" Break "In a diff: a name by which clients ask for a kind is gone."
    ChangedNullable "changed-nullable" Break "In a diff: a field can no longer be null."
    ChangedPattern "changed-pattern" Break "In a diff: a pattern is new or changed."
    ChangedScope "changed-scope" Break "In a diff: a kind moves between namespaces and the cluster."
    ChangedType "changed-type" Break "In a diff: a field has another type or format."
    DerivedCrd "derived-crd" Allowable "The program installs `Kind::crd()`, which lacks all that the kind's markers say."
    DroppedCrd "dropped-crd" Allowable "A file would lose a CRD or a version that may still be in use."
    FailedRule "failed-rule" Allowable "An object fails a CEL rule, causes an error in one, or makes one cost too much."
    FrozenObject "frozen-object" Allowable "A stored object fails a rule that the server does not forgive, so it refuses every update."
    InvalidCrd "invalid-crd" Allowable "The server would refuse a field of the CRD outside its schema, or one of the wrong type."
    InvalidDefault "invalid-default" Allowable "A default fails its own schema or one of its CEL rules."
    InvalidListType "invalid-list-type" Allowable "A list type, its keys or a map type does not fit the schema."
    InvalidName "invalid-name" Allowable "The server would refuse a name, a group, a label or an annotation."
    InvalidPattern "invalid-pattern" Allowable "A regular expression is not in Go's syntax."
    InvalidRule "invalid-rule" Allowable "A CEL rule's message, reason or field path is wrong, or it has `oldSelf` where that has no value."
    InvalidSchema "invalid-schema" Allowable "A schema is not structural, or has a keyword that the server does not take."
    InvalidValue "invalid-value" Allowable "The server would refuse a value or the metadata of an object."
    LostUnknownFields "lost-unknown-fields" Break "In a diff: fields that were kept without a schema are now pruned or checked."
    MacroKind "macro-kind" Allowable "A macro that cannot be expanded seems to define a kind. If allowed, the kind is left out."
    MisplacedMarker "misplaced-marker" Allowable "A marker stands where it has no meaning. If allowed, it is ignored."
    MissingPermission "missing-permission" Allowable "A role forbids a call that the program makes. It is a warning if only some runs need the permission."
    NameClash "name-clash" Allowable "Two kinds of one group share a name, so the server never serves the second. Within one kind it is a warning."
    NewRequired "new-required" Break "In a diff: a field is now required."
    NewRule "new-rule" Break "In a diff: a CEL rule is new or changed."
    NoSample "no-sample" Allowable "No valid sample of a kind was found. It is a warning if there are other files or samples to give."
    NoObjects "no-objects" Allowable "`validate` found no object to validate."
    OtherChange "other-change" Break "In a diff: a change of no other class. It is breaking unless it is known to be safe."
    Overwrite "overwrite" Allowable "A write would destroy what a person or another tool put in a file, or leave a stale object beside the new one."
    PrunedData "pruned-data" Allowable "The server prunes a field of a stored object, or of a converted one."
    RemovedField "removed-field" Break "In a diff: a field is gone, so the server prunes it."
    RemovedKind "removed-kind" Break "In a diff: a CRD is gone."
    RemovedVersion "removed-version" Break "In a diff: a version that was served or stored is gone, or is no longer served."
    RoundTrip "round-trip" Allowable "An object does not come back equal from a conversion to another version and back."
    TighterBound "tighter-bound" Break "In a diff: a bound on a number, a length or a count is new or tighter."
    UnknownField "unknown-field" Allowable "An object has a field that its schema lacks."
    UnknownKind "unknown-kind" Allowable "An object is in one of the API's groups, but of a kind or a version that is not served."
    UnknownMarker "unknown-marker" Allowable "A marker is misspelt. If allowed, it is ignored."
    UnknownPermission "unknown-permission" Allowable "It cannot be told what a call needs of the API server. An RBAC marker on its function says so."
    UnreadableObject "unreadable-object" Allowable "A stored object has a wrong type, a lost value of an enum or no required field, so the operator cannot read it."
    UnrunRule "unrun-rule" Allowable "crdgen cannot run a rule, a pattern or a conversion, so it cannot say that an object passes."

    CustomSerialization "custom-serialization" Loss "A type's own serializer writes what its schema does not take, or cannot be run. The latter is a warning under kube's derive, but for an unknown adapter of `serde_as`."
    ForeignKinds "foreign-kinds" Loss "Nothing shows which kinds are yours. It is a warning where crdgen can tell, and leaves the others out."
    LossyVersions "lossy-versions" Loss "The stored version lacks a served field, and there is no conversion webhook. Where only another version lacks it, it is a warning."
    MistypedMarker "mistyped-marker" Loss "A line is almost a marker, or a formatter has spoilt one. If allowed, it is ignored."
    PrunedName "pruned-name" Loss "serde reads or writes a name that cannot be declared, such as some aliases. Where no data is lost, it is a warning."
    SerdeRequires "serde-requires" Loss "serde cannot read an object that the server would store."
    UnknownCfg "unknown-cfg" Loss "A field or a kind depends on a `cfg` that a build script may set. With no build script it is a warning."
    UnknownMacro "unknown-macro" Loss "A macro may change a type or a comment in ways that cannot be seen."

    AbsentField "absent-field" Warning "A CEL rule reads an optional field with no `has()`, and fails where that is absent. It is given only with `--warn conventions`."
    AllowedLoss "allowed-loss" Warning "`init` found a loss that the committed CRD already has, and leaves it as it is."
    AlwaysWritten "always-written" Warning "serde always writes a field of a one-of marker, so the server counts it as set."
    ApplyRefused "apply-refused" Warning "A create would store an object, and `kubectl apply` would refuse it."
    ColumnType "column-type" Warning "A printer column has another type than its field, so it stays empty."
    Conventions "conventions" Warning "Advice from the Kubernetes API conventions. It is given only with `--warn conventions`."
    CutDescription "cut-description" Warning "The `---` that ends a description looks like part of a YAML example."
    DefaultMismatch "default-mismatch" Warning "A marker's default differs from serde's."
    DeprecatedVersion "deprecated-version" Warning "An object is of a deprecated version."
    ForgivenValue "forgiven-value" Warning "A stored value fails a bound or a rule. The server forgives that until it changes."
    IntegerRange "integer-range" Warning "Never given, for an integer gets its type's range. `allow` takes the name all the same."
    InvalidLabel "invalid-label" Warning "An override policy sets a label or an annotation that the server would refuse."
    LargeChart "large-chart" Warning "A chart is too large for the Secret in which Helm keeps a release."
    LargeCrd "large-crd" Warning "A CRD is too large for client-side apply or for etcd. Above 3 MiB it is an error."
    MarkerConflict "marker-conflict" Warning "Two markers disagree, and precedence decided."
    MisreadScalar "misread-scalar" Warning "kubectl reads a bare word of YAML, such as `on`, as a boolean or a number."
    MissingSource "missing-source" Warning "The locked k8s-openapi is not on disk, so a built-in schema stands in."
    NeedsConversion "needs-conversion" Warning "Only the conversion webhook can tell what becomes of a stored object. In a diff: a field that it must convert."
    NewerRelease "newer-release" Warning "A later release than `kubernetes-version` refuses this."
    NoEffect "no-effect" Warning "The server drops a part of the CRD without a word."
    NothingFound "nothing-found" Warning "A generator was asked for, and found nothing to make."
    NullPadding "null-padding" Warning "serde adds a `null` to a struct that must not change, so the operator cannot update the object."
    NullRefused "null-refused" Warning "A field is required and not `nullable`, and serde writes `None` as `null`."
    OwnCrd "own-crd" Warning "A kind has a `crd()` of its own that changes kube's, and crdgen does not run it."
    PlaceholderBundle "placeholder-bundle" Warning "A `caBundle` holds no certificate, so the server may refuse an update of the CRD."
    RemovableImmutable "removable-immutable" Warning "`self == oldSelf` stands on an optional field, which can be removed and then set again."
    RootItems "root-items" Warning "A kind has a field `items` at its root, so Kubernetes takes its objects for lists."
    ShadowedField "shadowed-field" Warning "A field has the name of a flattened one, and wins."
    SkippedFile "skipped-file" Warning "A file in a folder, or a submodule, is not read."
    UnknownDefault "unknown-default" Warning "A default cannot be computed, so the CRD has none."
    UnknownFormat "unknown-format" Warning "The server does not know a string's format, and so does not check it."
    UnknownPath "unknown-path" Warning "The path of a printer column or of the scale subresource is not in the schema."
    UnknownResource "unknown-resource" Warning "An RBAC rule or a webhook names a group, a resource, an object or a URL that no request has, and so does nothing."
    UnknownVerb "unknown-verb" Warning "An RBAC rule has a verb that Kubernetes does not use."
    UnreachedDefault "unreached-default" Warning "A default does not apply when its parent is absent, and serde then fills in another value."
    UnusableBound "unusable-bound" Warning "The server takes a bound on a number, and then refuses values that are within it."
    UnusableSet "unusable-set" Warning "A `set` holds objects or lists, which server-side apply and CEL rules cannot handle."
    UnusedAllow "unused-allow" Warning "In a diff: an entry of `allow` matches no break."
    UnusedPermission "unused-permission" Warning "A rule of a role grants more than the program needs."
    UnusedPolicy "unused-policy" Warning "An override policy selects no object."
    UnusedSetting "unused-setting" Warning "A setting names a role or an object that is not generated."
    VersionByPosition "version-by-position" Warning "An override names a CRD's version by its index, which changes when a version is added."
    Widened "widened" Warning "No exact schema exists, so the server accepts more than serde does. It is an error if a marker would be lost."

    Downloaded "downloaded" Note "cargo fetched the source of a dependency."
    Fixed "fixed" Note "`lint --fix` changed the source."
    GoOnly "go-only" Note "A generator of controller-gen's was skipped, for it makes only Go code."
    Kept "kept" Note "A file or an object stays, because crdgen cannot show that it may go."
    NewPath "new-path" Note "In a diff: the base revision has no such path, so its kinds count as new."
    OldRelease "old-release" Note "The locked kube is older or newer than any that crdgen knows, and counts as the nearest."
    Repaired "repaired" Note "`init` found a place where crdgen repairs the committed CRD."
    Revoked "revoked" Note "An edit in place takes away a permission or a webhook that the source does not give."
    SkippedKind "skipped-kind" Note "A kind of the project's gets no CRD, or kinds were taken from a dependency."
    Unchecked "unchecked" Note "A check was skipped: crdgen was built without its feature, or a CEL rule is too large for it."
    UnknownRelease "unknown-release" Note "`kubernetes-version` is older or newer than the releases that crdgen knows."
    Unmanaged "unmanaged" Note "`init` found a committed CRD that crdgen will not keep current."
    Validated "validated" Note "How many objects `validate` took up, and how many documents it skipped."
}

impl Code {
    /// Whether only `diff` gives it.
    #[doc(hidden)]
    pub fn is_of_diff(self) -> bool {
        self.entry().1 == Class::Break
    }

    /// The name that reports show and `--allow` takes.
    pub fn name(self) -> &'static str {
        self.entry().0
    }

    /// One or two sentences on what it means.
    pub fn summary(self) -> &'static str {
        self.entry().2
    }

    /// Whether it may be silenced, because there is a CRD to write all the same.
    pub fn can_be_allowed(self) -> bool {
        self.entry().1 != Class::Fatal
    }

    /// Whether an error of this code only keeps a CRD from being shipped, and not from being read.
    pub(super) fn is_of_loss(self) -> bool {
        matches!(self.entry().1, Class::Loss | Class::Warning)
    }

    /// How grave it is, unless a setting or the kind of root says otherwise.
    pub fn severity(self) -> Severity {
        match self.entry().1 {
            Class::Fatal | Class::Allowable | Class::Break | Class::Loss => Severity::Error,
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
