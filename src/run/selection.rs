//! Which of the kinds that were found are generated.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::unit::ConfiguredTarget;
use crate::Generator;
use crate::model::KindVersion;
use crate::output::{GroupKind, Sighting};

pub(super) struct Selection<'a> {
    generator: &'a Generator,
    seen: Vec<(KindVersion, Verdict)>,
    /// The names of the crates that have kinds.
    crates: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    /// A flag or a setting chose it.
    Selected,
    /// Nothing was chosen, so all are generated.
    Taken,
    SchemaDisabled,
    Excluded,
}

/// Whether `name`, as `KIND` or `KIND.GROUP`, means this kind. Its plural does too, as for kubectl.
pub(super) fn is_named(facts: &KindVersion, name: &str) -> bool {
    let (kind, group) = name.split_once('.').unwrap_or((name, &facts.group));
    group == facts.group && (kind.eq_ignore_ascii_case(&facts.kind) || kind == facts.plural)
}

fn is_in_group(facts: &KindVersion, pattern: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == facts.group, |ending| facts.group.ends_with(ending))
}

/// The part of a group that one project owns. Many projects share Kubernetes' own domains.
fn owner(group: &str) -> &str {
    if group.ends_with("k8s.io") {
        return group;
    }
    let labels = if group.ends_with(".github.io") { 3 } else { 2 };
    group.rmatch_indices('.').nth(labels - 1).map_or(group, |(at, _)| &group[at + 1..])
}

impl<'a> Selection<'a> {
    pub fn new(generator: &'a Generator) -> Self {
        Self { generator, seen: Vec::new(), crates: Vec::new() }
    }

    pub fn admits(
        &mut self,
        facts: &KindVersion,
        only_if_selected: bool,
        unit: &ConfiguredTarget,
    ) -> bool {
        let names = |list: &[String]| list.iter().any(|name| is_named(facts, name));
        let groups = |list: &[String]| list.iter().any(|pattern| is_in_group(facts, pattern));
        let settings = &unit.settings;
        let selected_if = |is_chosen| if is_chosen { Verdict::Selected } else { Verdict::Excluded };
        let verdict = match (&self.generator.settings.kinds, &settings.kinds, &settings.groups) {
            (Some(asked), ..) => selected_if(names(asked)),
            _ if names(&settings.exclude_kinds) || groups(&settings.exclude_groups) => {
                Verdict::Excluded
            }
            (_, None, None) if only_if_selected => Verdict::SchemaDisabled,
            (_, None, None) => Verdict::Taken,
            (_, kinds, patterns) => selected_if(
                kinds.as_deref().is_some_and(names) || patterns.as_deref().is_some_and(groups),
            ),
        };
        self.seen.push((facts.clone(), verdict));
        self.crates.push(unit.name.clone());
        matches!(verdict, Verdict::Selected | Verdict::Taken)
    }

    /// Whether a fault outside any one kind may bear on the kinds that were asked for.
    pub fn is_touched_by(&self, fault: &Diagnostic) -> bool {
        let (Some(asked), Some(span)) = (&self.generator.settings.kinds, fault.span()) else {
            return true;
        };
        let text = span.visible().file.text.to_ascii_lowercase();
        let is_mentioned = |name: &String| {
            text.contains(&name.split('.').next().unwrap_or(name).to_ascii_lowercase())
        };
        // A file that is missing may have held a version of the kind.
        fault.code() == Code::MissingModule || asked.iter().any(is_mentioned)
    }

    /// Every kind that was found, and what became of it.
    pub fn sightings(&self) -> BTreeMap<GroupKind, Sighting> {
        let mut sightings = BTreeMap::new();
        for (facts, verdict) in &self.seen {
            let sighting = match verdict {
                Verdict::Selected | Verdict::Taken => {
                    Sighting::Generated(format!("{}.{}", facts.plural, facts.group))
                }
                Verdict::Excluded if self.generator.settings.kinds.is_none() => Sighting::Excluded,
                Verdict::Excluded | Verdict::SchemaDisabled => Sighting::Skipped,
            };
            // Of several versions, the one that states the names counts.
            if (facts.states_names && matches!(sighting, Sighting::Generated(_)))
                || !sightings.contains_key(&GroupKind::of(facts))
            {
                sightings.insert(GroupKind::of(facts), sighting);
            }
        }
        sightings
    }

    /// Whether a kind that was asked for is nowhere.
    pub fn lacks_a_kind(&self) -> bool {
        self.generator.settings.kinds.iter().flatten().any(|name| self.missing(name).is_some())
    }

    fn missing(&self, name: &str) -> Option<Diagnostic> {
        let mut known: Vec<&str> = self.seen.iter().map(|(facts, _)| facts.kind.as_str()).collect();
        known.sort_unstable();
        known.dedup();
        let help = match crdgen_markers::closest(name, known.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "point crdgen at the crate that defines it".to_owned(),
            None => format!("the kinds are {}", known.join(", ")),
        };
        let is_found = self.seen.iter().any(|(facts, _)| is_named(facts, name));
        (!is_found).then(|| {
            Diagnostic::new(Code::NoKinds, format!("there is no kind `{name}`")).with_help(help)
        })
    }

    /// A fault for each kind or group that a unit's settings name in vain.
    pub fn unmatched(&self, unit: &ConfiguredTarget) -> Vec<Diagnostic> {
        let mut faults = Vec::new();
        for (manifest, settings) in
            unit.governing.iter().filter(|_| self.generator.settings.kinds.is_none())
        {
            let kinds = settings.named_kinds().filter_map(|name| Some((name, self.missing(name)?)));
            let is_empty =
                |group: &&String| !self.seen.iter().any(|(facts, _)| is_in_group(facts, group));
            let groups = settings.groups.iter().flatten().filter(is_empty).map(|group| {
                let fault =
                    Diagnostic::new(Code::NoKinds, format!("no kind is in the group `{group}`"));
                (group, fault.with_help("mend the name, or remove it"))
            });
            faults.extend(
                kinds.chain(groups).map(|(name, fault)| fault.at(&manifest.setting_span(name))),
            );
        }
        faults
    }

    /// What is amiss with the selection as a whole.
    pub fn review(&self, has_errors: bool, if_empty: Code) -> Vec<Diagnostic> {
        let named = self.generator.settings.named_kinds();
        let mut faults: Vec<Diagnostic> = named.filter_map(|name| self.missing(name)).collect();
        for version in &self.generator.storage_versions {
            if !self.seen.iter().any(|(facts, _)| facts.version == *version) {
                let fault = Diagnostic::new(
                    Code::StorageVersion,
                    format!("no kind has a version `{version}`"),
                );
                faults.push(
                    fault.with_help("give `--storage-version` as `VERSION` or `KIND=VERSION`"),
                );
            }
        }
        let is_empty = !self
            .seen
            .iter()
            .any(|(_, verdict)| matches!(verdict, Verdict::Selected | Verdict::Taken));
        if is_empty && faults.is_empty() && !has_errors {
            faults.push(self.nothing_found(if_empty));
        }
        faults.extend(self.foreign_kinds());
        faults
    }

    fn nothing_found(&self, code: Code) -> Diagnostic {
        let fault = Diagnostic::new(code, "no kinds were found");
        let first = |wanted| {
            self.seen.iter().find(|(_, verdict)| *verdict == wanted).map(|(facts, _)| facts)
        };
        match (first(Verdict::SchemaDisabled), first(Verdict::Excluded)) {
            (Some(facts), _) => (fault.or_at(facts.span.as_ref()))
                .with_note("a kind with `schema = \"disabled\"` is skipped")
                .with_help("select it, or mark it `+kubebuilder:object:root=true`"),
            (_, Some(facts)) => fault.with_help(format!("the settings leave out every kind, such as `{}`", facts.kind)),
            _ => fault.with_help(
                "derive `CustomResource` on a spec, or mark a struct `+kubebuilder:object:root=true`; \
                 for one behind a cargo feature, give `--features`",
            ),
        }
    }

    fn foreign_kinds(&self) -> Option<Diagnostic> {
        let mut by_owner: BTreeMap<&str, Vec<&KindVersion>> = BTreeMap::new();
        for (facts, _) in self
            .seen
            .iter()
            .filter(|(facts, verdict)| *verdict == Verdict::Taken && !facts.group.is_empty())
        {
            by_owner.entry(owner(&facts.group)).or_default().push(facts);
        }
        let is_in_crate_name = |owner: &str| {
            let label = owner.split('.').next().unwrap_or(owner);
            self.crates.iter().any(|name| name.contains(label))
        };
        let likeliest =
            *by_owner.iter().max_by_key(|(owner, kinds)| (is_in_crate_name(owner), kinds.len()))?.0;
        let groups = |kinds: &[&KindVersion]| {
            let mut groups: Vec<String> =
                kinds.iter().map(|facts| format!("{:?}", facts.group)).collect();
            groups.sort();
            groups.dedup();
            groups.join(", ")
        };
        let likely_ours = by_owner.remove(likeliest)?;
        let others: Vec<&KindVersion> = by_owner.into_values().flatten().collect();
        let fault = Diagnostic::new(
            Code::ForeignKinds,
            "some kinds may belong to other projects, and applying them would overwrite the real CRDs",
        );
        Some(
            (fault.or_at(others.first()?.span.as_ref()))
                .with_note(format!(
                    "beside {}, there are kinds in {}",
                    groups(&likely_ours),
                    groups(&others)
                ))
                .with_help(format!(
                    "name your own groups under `[package.metadata.crdgen]`, as in `groups = [{}]`",
                    groups(&likely_ours)
                )),
        )
    }
}
