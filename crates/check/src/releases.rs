//! What differs between releases of Kubernetes, as one table.
//!
//! Releases up to 1.34 were measured on their servers. Later ones were read in their source.

use std::cell::Cell;
use std::fmt;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde::Deserialize;

macro_rules! features {
    ($($since:literal $variant:ident $summary:literal)*) => {
        /// Something that a server does from one release on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Feature {
            $(#[doc = $summary] $variant,)*
        }

        impl Feature {
            pub const ALL: &'static [Self] = &[$(Self::$variant,)*];

            pub const fn since(self) -> KubernetesVersion {
                match self {
                    $(Self::$variant => KubernetesVersion($since),)*
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)*
                }
            }
        }
    };
}

// A new rule gets the CEL libraries of the release before, so each stands one later than in
// Kubernetes' own list. A change inside cel-go holds at once.
features! {
    25 Rules "CEL rules are on."
    29 Optionals "Rules have optionals and quantities, and compare numbers of different types."
    30 Sets "Rules have `sets`, `format` and `strings.quote`."
    31 SelectableFields "`selectableFields` is kept."
    31 ClosedObjectsInJunctors "`additionalProperties: false` may stand in a junctor."
    31 Addresses "Rules have IP and CIDR functions, and the name `optional_type`."
    31 CheckedFormatClauses "The clauses of `format()` are checked against its values."
    31 PemBundles "An update may not bring in a `caBundle` that is not PEM."
    32 NamedFormats "Rules have named formats, such as `format.dns1123Label()`."
    32 BareKeywordFields "A rule may write `self.namespace` for `self.__namespace__`."
    32 CheapLibraryEquality "`==` on quantities, IPs, CIDRs and URLs fits the budget."
    33 TwoVariables "Macros take two variables."
    33 ListOptionals "Rules have `first`, `last`, `optional.unwrap` and `unwrapOpt`."
    33 TrackedSizes "The cost estimate keeps sizes through `dyn()`, literals and macros."
    33 StatusRatcheting "An unchanged value may break the schema in an update of `/status` too."
    34 Semver "Rules have semantic versions."
    34 SizedIntOrString "`maxLength` bounds the cost of an int-or-string."
    34 NameFormatDefaults "A default must fit `k8s-short-name` and `k8s-long-name`."
    34 LongClassNames "A pattern may name a class as `\\p{Letter}` or `\\p{greek}`."
    35 ListExtensions "Rules have `distinct`, `flatten`, `reverse`, `slice`, `sort`, `sortBy` and `lists.range`."
    35 NameFormats "A value must fit `k8s-short-name` and `k8s-long-name`."
    36 NumberFormats "A number must fit `int32`, `int64` or `float`. If a bound does not, every value is refused. Other formats of numbers draw a warning."
    36 PlainRootMetadata "The root's `metadata` may have no `example` or `externalDocs`."
    37 CostedGlobalMatches "`matches(text, regex)` costs as much as `text.matches(regex)`."
    37 SizedNames "The cost estimate takes `metadata.name` as 253 characters at most."
    37 ScalarSets "A `set` of objects or lists draws a warning."
    38 Includes "Rules have `includes`."
    38 SizedParts "The cost estimate sizes the parts of a URL, and the items of `split` and `findAll`."
    38 StrictSetEquality "A set does not equal a list that has one of its items twice."
    38 BoundedOffsets "`indexOf('', n)` is at most the length, and a time zone is within 23:59."
    38 StandardBase64 "A rule can read a `byte` string that has `+` or `/`."
}

/// The minor version of the oldest cluster that must accept the CRDs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct KubernetesVersion(pub u32);

impl KubernetesVersion {
    const OLDEST: Self = Self(30);
    const NEWEST: Self = Self(38);

    pub fn has(self, feature: Feature) -> bool {
        self >= feature.since()
    }

    /// A note, if the table does not reach this release.
    pub fn note_if_unknown(self) -> Option<Diagnostic> {
        let nearest = self.clamp(Self::OLDEST, Self::NEWEST);
        let message = format!(
            "crdgen knows Kubernetes {} to {}, so {self} may refuse what these checks pass",
            Self::OLDEST,
            Self::NEWEST
        );
        (nearest != self).then(|| Diagnostic::new(Code::UnknownRelease, message))
    }
}

impl Default for KubernetesVersion {
    fn default() -> Self {
        Self(34)
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

impl TryFrom<String> for KubernetesVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let minor = text
            .trim_start_matches('v')
            .strip_prefix("1.")
            .and_then(|rest| rest.split('.').next()?.parse().ok());
        minor.map(Self).ok_or_else(|| format!("`{text}` is no Kubernetes version such as `1.34`"))
    }
}

/// The release that one check follows. It remembers which later releases could be stricter on
/// the input at hand, so that only those need a check of their own.
pub(crate) struct Release {
    pub version: KubernetesVersion,
    /// A bit for each minor version.
    stricter: Cell<u64>,
    doubts: Cell<usize>,
}

impl Release {
    pub fn new(version: KubernetesVersion) -> Self {
        Self { version, stricter: Cell::new(0), doubts: Cell::new(0) }
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.version.has(feature)
    }

    /// As `has`, for a feature that refuses more. Ask only once the input would meet it.
    pub fn enforces(&self, feature: Feature) -> bool {
        if !self.has(feature) {
            self.stricter.set(self.stricter.get() | 1 << feature.since().0);
            self.doubts.update(|count| count + 1);
        }
        self.has(feature)
    }

    /// How often the input has met something that a later release may refuse.
    pub fn doubts(&self) -> usize {
        self.doubts.get()
    }

    /// Adds what only a later release refuses, as warnings. `check` gives all that a release finds.
    pub fn add_later_refusals(
        &self,
        found: &mut Vec<Diagnostic>,
        check: impl Fn(KubernetesVersion) -> Vec<Diagnostic>,
    ) {
        let place = |finding: &Diagnostic| {
            (finding.field().map(str::to_owned), finding.crd_path().map(str::to_owned))
        };
        let mut refused: std::collections::HashSet<_> =
            found.iter().filter(|finding| finding.is_error()).map(place).collect();
        let later = (0..u64::BITS).filter(|minor| self.stricter.get() & 1 << minor != 0);
        for version in later.map(KubernetesVersion) {
            for finding in check(version) {
                if finding.is_error() && refused.insert(place(&finding)) {
                    let message = format!(
                        "Kubernetes {version} and later refuse this: {}",
                        finding.message()
                    );
                    found.push(finding.with_code(Code::NewerRelease).with_message(message));
                }
            }
        }
    }
}
