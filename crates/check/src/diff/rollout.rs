//! The order of releases for the changes that are safe only in steps.

/// In the order in which a report gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rollout {
    RemoveField,
    RequireField,
    RemoveValue,
    MoveStorage,
    RemoveVersion,
}

impl Rollout {
    pub fn goal(self) -> &'static str {
        match self {
            Self::RemoveField => "To remove or rename a field, or change its type",
            Self::RequireField => "To require a field",
            Self::RemoveValue => "To remove a value of an enum",
            Self::MoveStorage => "To store another version",
            Self::RemoveVersion => "To remove a version",
        }
    }

    pub fn steps(self) -> &'static [&'static str] {
        const REWRITE: &str =
            "Change the stored objects, until `crdgen validate --stored` passes on each cluster.";
        match self {
            Self::RemoveField => &[
                "Release any new field beside the old one, with an operator that reads both.",
                REWRITE,
                "Remove the old field in a later release.",
            ],
            Self::RequireField => {
                &["Release the field as optional.", REWRITE, "Require it in a later release."]
            }
            Self::RemoveValue => &[
                "Release an operator that no longer writes the value.",
                REWRITE,
                "Remove it in a later release.",
            ],
            Self::MoveStorage => &[
                "Release the version as served, with every field of the stored one or with a conversion webhook.",
                "Store it in a later release, so that a rollback can still read each object.",
                "Keep the old version in the CRD: objects stay stored in it until they are migrated.",
            ],
            Self::RemoveVersion => &[
                "Release a CRD that stores another version, and marks this one deprecated.",
                "On each cluster, migrate the objects by writing each one, and then take the version out of the CRD's `status.storedVersions`. While it is listed there, the server refuses a CRD without it.",
                "Stop serving it. Then drop the entries of `managedFields` that name it, or server-side apply will fail.",
                "Remove it in a later release.",
            ],
        }
    }

    /// Whether those who run a cluster have a part in it, even once the maintainer has accepted the break.
    pub fn concerns_storage(self) -> bool {
        matches!(self, Self::MoveStorage | Self::RemoveVersion)
    }
}
