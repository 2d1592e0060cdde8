//! The gaps between the versions of one CRD, as far as a release opens or widens them.
//!
//! With no webhook, the server converts by changing `apiVersion` alone, and prunes what the other
//! version lacks. With one, each gap is work for the webhook.

use std::collections::HashSet;

use crdgen_base::Step;
use crdgen_base::diagnostic::Code;
use crdgen_base::names::VersionName;
use crdgen_base::names::is_at_or_below;
use serde_json::Value;

use super::Risk::{Breaking, Safe};
use super::rollout::Rollout;
use super::schema::Subject;
use super::versions::Version;
use super::{Finding, schema};
use crate::has_webhook;
use crate::schema::Keyword;

struct Release<'a, 'r> {
    old: &'a Value,
    new: &'a Value,
    /// How each version differs from its old self.
    reported: &'r [Finding<'a>],
}

pub(super) fn changes<'a>(
    old: &'a Value,
    new: &'a Value,
    reported: &[Finding<'a>],
) -> Vec<Finding<'a>> {
    let release = Release { old, new, reported };
    // A version that is no longer served may still be in etcd.
    let sources =
        Version::all(new).filter(|version| version.is_used() || version.is_stored_under(old));
    let mut found = Vec::new();
    for from in sources {
        for to in Version::all(new).filter(|to| to.is_used() && to.index != from.index) {
            match has_webhook(&new["spec"]) {
                true if to.is_storage() => found.extend(release.conversions(from, to)),
                true => {}
                false => found.extend(release.gaps(from, to)),
            }
        }
    }
    found
}

/// Oldest first. Names of no known form come before all others, in the order of the list.
fn age(version: Version<'_>) -> (Option<VersionName>, usize) {
    (VersionName::parse_loosely(version.name()), version.index)
}

impl<'a> Finding<'a> {
    fn prunes(&self) -> bool {
        self.risk == Breaking && matches!(self.code, Code::RemovedField | Code::LostUnknownFields)
    }

    /// Whether a stored object may lose data by it, or become unreadable.
    fn harms_objects(&self) -> bool {
        let is_of_type =
            matches!(self.code, Code::ChangedType | Code::ChangedEnum | Code::NewRequired);
        self.prunes() || (self.risk == Breaking && is_of_type)
    }

    fn keyword(&self) -> Option<&Step<'a>> {
        self.new.as_ref().or(self.old.as_ref())?.last()
    }

    fn is_about_same(&self, other: &Self) -> bool {
        (self.code, &self.field, self.keyword()) == (other.code, &other.field, other.keyword())
    }

    fn says_same(&self, other: &Self) -> bool {
        self.is_about_same(other) && self.message == other.message
    }

    fn between(mut self, from: Version<'_>, to: Version<'_>) -> Self {
        self.version = format!("{} to {}", from.name(), to.name());
        self.is_within_new = true;
        self
    }
}

impl<'a> Release<'a, '_> {
    /// How two versions differed in the old CRD. Nothing, if it converted in the other way or
    /// did not use them, for then no diff has reported it.
    fn old_gaps(&self, from: Version<'a>, to: Version<'a>, subject: Subject) -> Vec<Finding<'a>> {
        let converts_alike = has_webhook(&self.old["spec"]) == has_webhook(&self.new["spec"]);
        match (from.namesake(self.old), to.namesake(self.old)) {
            (Some(from), Some(to))
                if converts_alike
                    && to.is_used()
                    && (from.is_used() || from.is_stored_under(self.old)) =>
            {
                schema::changes(from, to, subject)
            }
            _ => Vec::new(),
        }
    }

    fn changes_of(&self, version: Version<'a>) -> impl Iterator<Item = &Finding<'a>> {
        self.reported.iter().filter(move |change| change.version == version.name())
    }

    fn gaps(&self, from: Version<'a>, to: Version<'a>) -> Vec<Finding<'a>> {
        let old_storage =
            Version::storage_of(self.old).filter(|was| to.is_storage() && was.name() != to.name());
        let subject = if age(from) < age(to) { Subject::All } else { Subject::Data };
        let old_gaps = self.old_gaps(from, to, subject);
        // Such an older version is one that the project has given up on, or that a patch gives a webhook.
        let was_lossy = !to.is_storage() && old_gaps.iter().any(Finding::prunes);
        let matters = |gap: &Finding<'_>| match age(from) < age(to) {
            true => gap.risk != Safe,
            // An older version may well take less than a newer one, as long as it loses nothing.
            false if old_storage.is_some() => gap.harms_objects(),
            // Another type is reported the other way round.
            false if to.is_storage() => {
                gap.harms_objects() && gap.keyword() != Some(&Step::Key(Keyword::Type.name()))
            }
            false => gap.prunes() && !was_lossy,
        };
        let harms_before = old_storage.map(|was| self.old_gaps(from, was, Subject::Data));

        let mut gaps = schema::changes(from, to, subject);
        gaps.retain(matters);
        gaps.retain(|gap| match &harms_before {
            // When storage moves, an old gap becomes a new harm.
            Some(before) if gap.harms_objects() => !before.iter().any(|old| {
                old.says_same(gap) || (old.prunes() && is_at_or_below(&gap.field, &old.field))
            }),
            _ => !old_gaps.iter().any(|old| self.is_no_wider(gap, old, from)),
        });
        gaps.retain(|gap| !self.changes_of(to).any(|change| change.says_same(gap)));

        let reworded = |mut gap: Finding<'a>| {
            gap.rollout = (to.is_storage() && gap.prunes()).then_some(Rollout::MoveStorage);
            if gap.code == Code::RemovedField {
                let writes = if to.is_storage() {
                    "is stored, so every write"
                } else {
                    "a write through it"
                };
                gap.message = format!("{} lacks the field, and {writes} prunes it", to.name());
            }
            gap.between(from, to)
        };
        gaps.into_iter().map(reworded).collect()
    }

    /// A gap widens when its source takes more. A target that takes less is a break of its own.
    fn is_no_wider(&self, gap: &Finding<'a>, old: &Finding<'a>, from: Version<'a>) -> bool {
        let may_widen = |change: &Finding<'a>| {
            let bears_on_rule =
                gap.code == Code::NewRule && is_at_or_below(&change.field, &gap.field);
            change.risk != Breaking && (change.is_about_same(gap) || bears_on_rule)
        };
        old.says_same(gap)
            || (old.is_about_same(gap)
                && old.risk == gap.risk
                && !self.changes_of(from).any(may_widen))
    }

    /// The fields that the webhook must now carry between a version and the stored one.
    fn conversions(&self, other: Version<'a>, storage: Version<'a>) -> Vec<Finding<'a>> {
        let mut found = Vec::new();
        for (from, to) in [(other, storage), (storage, other)] {
            let old_gaps = self.old_gaps(from, to, Subject::Data);
            for mut gap in schema::changes(from, to, Subject::Data) {
                let (source, target) = (from.name(), to.name());
                let message = match gap.code {
                    _ if gap.risk != Breaking || old_gaps.iter().any(|old| old.says_same(&gap)) => {
                        continue;
                    }
                    Code::RemovedField => format!("{source} has it, and {target} does not"),
                    Code::NewRequired => format!("{target} requires it, and {source} does not"),
                    Code::ChangedType | Code::ChangedEnum | Code::LostUnknownFields => {
                        format!("from {source} to {target}, {}", gap.message)
                    }
                    _ => continue,
                };
                let rank = gap.code != Code::RemovedField;
                (gap.code, gap.risk, gap.message, gap.rollout) =
                    (Code::NeedsConversion, Safe, message, None);
                found.push((rank, gap.between(other, storage)));
            }
        }
        // A field is listed once, and its absence says the most.
        found.sort_by_key(|(rank, _)| *rank);
        let mut listed = HashSet::new();
        found
            .into_iter()
            .map(|(_, gap)| gap)
            .filter(|gap| listed.insert(gap.field.clone()))
            .collect()
    }
}
