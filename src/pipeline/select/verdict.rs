//! Which of the kinds that were found are generated, by the flags and the settings.

use crate::model::{Kind, KindVersion};
use crate::pipeline::config::PackageConfig;
use crate::settings::Settings;
use crate::source::Home;

/// One version of a kind in the source.
pub(super) struct Candidate<'a> {
    pub kind: &'a Kind,
    /// The package whose settings it follows.
    pub package: &'a PackageConfig,
    /// Where it is, if not in that package.
    pub home: Option<&'a Home>,
    pub verdict: Verdict,
}

/// What became of one version of a kind in one output.
#[derive(Clone)]
pub(crate) struct FoundKind {
    pub kind_version: KindVersion,
    pub home: Option<Home>,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    /// A flag or a setting chose it.
    Selected,
    /// Nothing was chosen, so all are generated.
    Taken,
    /// As `Taken`, but nothing shows whether it is the project's, so the run is refused.
    Doubtful,
    SchemaDisabled,
    /// It seems to be another project's.
    Stub,
    /// It is in an example or a dependency, and nothing chose it.
    Outside,
    Excluded,
    /// The project's settings take it, and those of this one of `outputs` do not.
    ForOtherOutput,
    /// `--kind` names others.
    NotAsked,
}

impl Verdict {
    pub fn is_generated(self) -> bool {
        matches!(self, Self::Selected | Self::Taken | Self::Doubtful)
    }
}

/// Whether `name`, as `KIND` or `KIND.GROUP`, means this kind. Its plural does too, as for kubectl.
pub(crate) fn is_named(kind_version: &KindVersion, name: &str) -> bool {
    let (kind, group) = name.split_once('.').unwrap_or((name, &kind_version.group));
    group == kind_version.group
        && (kind.eq_ignore_ascii_case(&kind_version.kind) || kind == kind_version.plural)
}

pub(super) fn is_in_group(kind_version: &KindVersion, pattern: &str) -> bool {
    pattern
        .strip_prefix('*')
        .map_or(pattern == kind_version.group, |ending| kind_version.group.ends_with(ending))
}

/// `asked` is what the caller set. `unchosen` is the verdict if nothing names the kind or its group.
pub(super) fn verdict_of(
    kind_version: &KindVersion,
    package: &PackageConfig,
    asked: &Settings,
    unchosen: Verdict,
) -> Verdict {
    let is_asked =
        asked.kinds.as_ref().map(|kinds| kinds.iter().any(|name| is_named(kind_version, name)));
    match (is_asked, &package.project_settings) {
        (Some(false), _) => Verdict::NotAsked,
        (Some(true), None) => Verdict::Selected,
        (None, None) => by_settings(kind_version, &package.settings, unchosen),
        // `--kind` adds nothing to one of `outputs`.
        (_, Some(project)) => match by_settings(kind_version, &package.settings, unchosen) {
            Verdict::Excluded if by_settings(kind_version, project, unchosen).is_generated() => {
                Verdict::ForOtherOutput
            }
            verdict => verdict,
        },
    }
}

fn by_settings(kind_version: &KindVersion, settings: &Settings, unchosen: Verdict) -> Verdict {
    let names = |list: &[String]| list.iter().any(|name| is_named(kind_version, name));
    let groups = |list: &[String]| list.iter().any(|pattern| is_in_group(kind_version, pattern));
    match (&settings.kinds, &settings.groups) {
        _ if names(&settings.exclude_kinds) || groups(&settings.exclude_groups) => {
            Verdict::Excluded
        }
        (None, None) => unchosen,
        (kinds, patterns)
            if kinds.as_deref().is_some_and(names) || patterns.as_deref().is_some_and(groups) =>
        {
            Verdict::Selected
        }
        _ => Verdict::Excluded,
    }
}
