//! How older releases of kube and schemars differ from the newest, for `conventions = "locked"`.
//!
//! `TABLE` is the one place that knows release numbers. The rest of crdgen asks for a [`Quirk`].
//! Only differences that give a CRD which the server accepts are here: where an old release gives
//! one that is refused, or that loses data, crdgen departs from it as it does from the newest.

use semver::Version;

/// One thing that some older releases do in their own way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quirk {
    /// The lines of a paragraph of a doc comment are joined with spaces.
    JoinedDocLines,
    /// 8- and 16-bit integers have no bounds, but for `minimum: 0`.
    UnboundedSmallIntegers,
    /// `Option` adds `nullable` and nothing else.
    PlainOptions,
    /// A map's keys have no bearing on its schema, even if they are an enum.
    IgnoredMapKeys,
    /// A field with `skip_deserializing` stays, and one with `skip_serializing` has no default.
    OneWayFieldsKept,
    /// The comments on a tuple's or a newtype's fields are dropped, and all of a transparent type's.
    BareWrappers,
    /// `serde(from)` and `serde(try_from)` are not followed.
    IgnoredConversions,
    /// `#[garde]` is not read.
    IgnoredGarde,
    /// `serde(rename_all_fields)` is not read.
    IgnoredRenameAllFields,
    /// A flattened `Option` of an enum still demands one of its variants.
    RequiredFlattenedEnums,
    /// `Bytes` is only a list, a decimal only a string, `NaiveTime` a `partial-date-time`, and
    /// `Either` has no tags.
    OldLibraryTypes,
    /// An optional `IntOrString` or `Quantity` is not `nullable`.
    IntOrStringNeverNull,
    /// The `anyOf` of a hand-written int-or-string keeps its two types.
    TypedIntOrStringBranches,
    /// The comment of an untagged variant with one field describes that field.
    UntaggedDocsMoveToField,
    /// A kind with CEL rules has the title `KindValidated`.
    ValidatedTitle,
    /// It has the title `Kind_kube_validation` instead.
    KubeValidationTitle,
}

#[derive(Clone, Copy)]
enum Crate {
    Kube,
    Schemars,
}

/// Each quirk, with the first release that no longer has it.
const TABLE: &[(Quirk, Crate, Version)] = &[
    (Quirk::JoinedDocLines, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::UnboundedSmallIntegers, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::PlainOptions, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::IgnoredMapKeys, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::OneWayFieldsKept, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::BareWrappers, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::IgnoredConversions, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::IgnoredGarde, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::IgnoredRenameAllFields, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::RequiredFlattenedEnums, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::OldLibraryTypes, Crate::Schemars, Version::new(0, 9, 0)),
    (Quirk::KubeValidationTitle, Crate::Kube, Version::new(1, 0, 0)),
    (Quirk::IntOrStringNeverNull, Crate::Kube, Version::new(3, 0, 0)),
    (Quirk::TypedIntOrStringBranches, Crate::Kube, Version::new(3, 1, 0)),
    (Quirk::UntaggedDocsMoveToField, Crate::Kube, Version::new(3, 1, 0)),
    (Quirk::ValidatedTitle, Crate::Kube, Version::new(4, 0, 0)),
];

/// An older kube counts as this one.
pub(crate) const OLDEST_KUBE: Version = Version::new(0, 88, 0);

/// A kube of a later major release counts as one of this.
pub(crate) const NEWEST_KUBE_MAJOR: u64 = 5;

/// The quirks of one pair of releases. The newest have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Quirks(u32);

impl Quirks {
    pub fn of(kube: &Version, schemars: &Version) -> Self {
        let mut quirks = 0;
        for (quirk, krate, gone_in) in TABLE {
            let release = match krate {
                Crate::Kube => kube,
                Crate::Schemars => schemars,
            };
            // A pre-release behaves as the release that it leads to.
            if Version::new(release.major, release.minor, release.patch) < *gone_in {
                quirks |= 1 << *quirk as u32;
            }
        }
        Self(quirks)
    }

    pub fn has(self, quirk: Quirk) -> bool {
        self.0 & (1 << quirk as u32) != 0
    }
}
