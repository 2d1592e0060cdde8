//! Finds the settings under which the generated CRDs come closest to the committed ones.
//!
//! A setting is kept only if a trial with it is strictly closer, so none is added for nothing.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::Error;
use crdgen_check::json::{list, text};
use serde_json::{Map, Value};

use super::copies::{self, CommittedCopy, Distance, is_derived};
use super::draft::{Draft, SettingsFile, Table};
use super::placeholders;
use crate::Generator;
use crate::commands::verify::trial::trial;
use crate::output::GroupKind;
use crate::output::committed::CommittedFile;
use crate::pipeline::loading::Loading;
use crate::pipeline::select::{FoundKind, Verdict};
use crate::source::{self, Files};

pub(super) struct Tuning<'a> {
    settings_file: &'a SettingsFile<'a>,
    committed: &'a [CommittedFile],
    pub draft: Draft,
    /// Of the draft.
    pub trial: Loading,
    score: Score,
}

/// Less is better, field by field.
#[derive(Default, PartialEq, PartialOrd)]
struct Score {
    /// Committed CRDs from kube's derive whose kinds are not in the source.
    unseen: usize,
    /// Those whose kinds have a fault.
    failed: usize,
    distance: Distance,
}

/// A kind as the settings name it: with its group only where another has the same name.
pub(super) fn setting_name(kind: &GroupKind, seen: &[FoundKind]) -> String {
    let has_namesake = seen
        .iter()
        .any(|seen| seen.kind_version.kind == kind.kind && seen.kind_version.group != kind.group);
    if has_namesake { format!("{}.{}", kind.kind, kind.group) } else { kind.kind.clone() }
}

pub(super) fn generated_kinds(trial: &Loading) -> BTreeSet<GroupKind> {
    trial
        .seen
        .iter()
        .filter(|seen| seen.verdict.is_generated())
        .map(|seen| GroupKind::of(&seen.kind_version))
        .collect()
}

fn score(committed: &[CommittedFile], trial: &Loading) -> Score {
    let mut nearest: BTreeMap<GroupKind, Option<Distance>> = BTreeMap::new();
    for copy in copies::find(committed, trial) {
        let distance = copy.generated.map(|_| copy.distance());
        nearest
            .entry(copy.kind)
            .and_modify(|least| *least = distance.min(*least))
            .or_insert(distance);
    }
    let is_unseen = |crd: &&Value| {
        is_derived(crd) && !trial.seen.iter().any(|seen| seen.kind_version.is_defined_by(crd))
    };
    Score {
        unseen: committed.iter().flat_map(|file| &file.crds).filter(is_unseen).count(),
        failed: nearest.values().filter(|distance| distance.is_none()).count(),
        distance: nearest
            .values()
            .flatten()
            .fold((0, 0), |sum, distance| (sum.0 + distance.0, sum.1 + distance.1)),
    }
}

fn has_separator(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("---"),
        Value::Array(items) => items.iter().any(has_separator),
        Value::Object(entries) => entries.values().any(has_separator),
        _ => false,
    }
}

impl<'a> Tuning<'a> {
    /// `trial` is that of an empty draft.
    pub fn new(
        settings_file: &'a SettingsFile<'a>,
        committed: &'a [CommittedFile],
        trial: Loading,
    ) -> Self {
        Self {
            settings_file,
            committed,
            score: score(committed, &trial),
            trial,
            draft: Draft::default(),
        }
    }

    pub fn tune(&mut self) -> Result<(), Error> {
        self.settle_storage_versions()?;
        self.try_setting("conventions", "locked".into())?;
        let (first_try, features) = (self.draft.clone(), self.features());
        self.try_features(&features)?;
        self.add_unselected_kinds()?;
        self.settle_storage_versions()?;
        // The first try had only the kinds that need no setting to go by.
        if self.draft != first_try {
            self.try_setting("conventions", "locked".into())?;
        }
        // Each trial is a whole run, so none is made that cannot help.
        if self.committed_crds().any(has_separator) {
            self.try_setting("keep-separators", true.into())?;
        }
        if features.iter().any(|name| name.rsplit('/').next() == Some("default")) {
            self.try_setting("no-default-features", true.into())?;
        }
        let replacements = placeholders::replacements(&copies::find(self.committed, &self.trial));
        if replacements.is_empty() {
            Ok(())
        } else {
            self.try_setting("replace", replacements.into())
        }
    }

    pub fn change(&mut self, change: impl FnOnce(&mut Draft)) -> Result<(), Error> {
        change(&mut self.draft);
        self.trial = self.settings_file.trial(&self.draft)?;
        self.score = score(self.committed, &self.trial);
        Ok(())
    }

    fn committed_crds(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.committed.iter().flat_map(|file| &file.crds)
    }

    /// The draft with one more setting and its trial, if that is closer.
    fn closer_with(
        &self,
        key: &'static str,
        value: Value,
    ) -> Result<Option<(Draft, Loading, Score)>, Error> {
        if self.score == Score::default()
            || self.settings_file.has(&[key])
            || self.draft.get(key) == Some(&value)
        {
            return Ok(None);
        }
        let mut draft = self.draft.clone();
        draft.set(self.settings_file, key, value);
        let trial = self.settings_file.trial(&draft)?;
        // Losing a kind loses its differences too, and is no gain.
        let keeps_kinds = generated_kinds(&trial).is_superset(&generated_kinds(&self.trial));
        let score = score(self.committed, &trial);
        Ok((keeps_kinds && score < self.score).then_some((draft, trial, score)))
    }

    fn try_setting(&mut self, key: &'static str, value: Value) -> Result<(), Error> {
        if let Some(closer) = self.closer_with(key, value)? {
            (self.draft, self.trial, self.score) = closer;
        }
        Ok(())
    }

    fn try_features(&mut self, features: &[String]) -> Result<(), Error> {
        if features.is_empty() {
            return Ok(());
        }
        // One trial shows whether any feature helps. Most projects need none.
        let Some((.., with_all)) = self.closer_with("all-features", true.into())? else {
            return Ok(());
        };
        for feature in features {
            if self.score <= with_all {
                break;
            }
            let mut chosen = self.draft.get("features").map(list).unwrap_or_default().to_vec();
            chosen.push(feature.as_str().into());
            self.try_setting("features", chosen.into())?;
        }
        // Some kinds need two features at once.
        if with_all < self.score {
            self.draft.remove("features");
            let settings_file = self.settings_file;
            self.change(|draft| draft.set(settings_file, "all-features", true))?;
        }
        Ok(())
    }

    /// Those of all members, as the settings name them.
    fn features(&self) -> Vec<String> {
        let files = Files::default();
        let mut features = Vec::new();
        for member in self
            .settings_file
            .manifest
            .member_dirs(&files)
            .iter()
            .filter_map(|dir| files.manifest(dir).ok())
        {
            let package = member
                .string(&["package", "name"])
                .filter(|_| self.settings_file.section == "workspace");
            let prefix = package.map(|name| format!("{name}/")).unwrap_or_default();
            let declared =
                member.get(&["features"]).and_then(toml::Value::as_table).into_iter().flatten();
            // An optional dependency is a feature too, unless one names it with `dep:`.
            let targets = member.get(&["target"]).and_then(toml::Value::as_table);
            let of_targets = targets.into_iter().flatten().map(|(_, it)| it.get("dependencies"));
            let tables = of_targets.chain([member.get(&["dependencies"])]).flatten();
            let optional =
                tables.filter_map(toml::Value::as_table).flatten().filter(|(name, entry)| {
                    entry.get("optional").and_then(toml::Value::as_bool) == Some(true)
                        && !member.file.text.contains(&format!("dep:{name}\""))
                });
            features.extend(declared.chain(optional).map(|(name, _)| format!("{prefix}{name}")));
        }
        features
    }

    /// Selects the committed kinds that a plain run passes over: those of examples and dependencies,
    /// and those with no schema of their own.
    fn add_unselected_kinds(&mut self) -> Result<(), Error> {
        let is_decided = |crd: &&Value| {
            let mut versions =
                self.trial.seen.iter().filter(|seen| seen.kind_version.is_defined_by(crd));
            versions.any(|seen| !matches!(seen.verdict, Verdict::Outside | Verdict::SchemaDisabled))
        };
        let open: Vec<GroupKind> = self
            .committed_crds()
            .filter(|crd| is_derived(crd) && !is_decided(crd))
            .map(GroupKind::of_crd)
            .collect();
        if open.is_empty()
            || self.settings_file.has(&["kinds"])
            || self.settings_file.has(&["groups"])
        {
            return Ok(());
        }
        let names = open.iter().map(|kind| format!("{}.{}", kind.kind, kind.group));
        let asking = names.fold(self.settings_file.generator.clone(), Generator::kind);
        let probe = trial(&asking, self.settings_file.with(&self.draft)?)?;

        let mut kinds = generated_kinds(&self.trial);
        let (before, has_none) = (kinds.len(), kinds.is_empty());
        for copy in copies::find(self.committed, &probe) {
            let home = probe
                .seen
                .iter()
                .find(|seen| seen.kind_version.is_defined_by(copy.crd))
                .and_then(|seen| seen.home.as_ref());
            let is_own = match home {
                None => copy.generated.is_some() && copy.distance().0 == 0,
                // A project may well commit a dependency's CRD for its tests.
                Some(source::Home::Dependency { is_local: false, .. }) => has_none,
                Some(_) => true,
            };
            if is_own {
                kinds.insert(copy.kind);
            }
        }
        if kinds.len() == before {
            return Ok(());
        }
        let names: Vec<String> = kinds.iter().map(|kind| setting_name(kind, &probe.seen)).collect();
        let settings_file = self.settings_file;
        self.change(|draft| draft.set(settings_file, "kinds", names))
    }

    /// Only the committed CRD may say which of several versions is stored.
    fn settle_storage_versions(&mut self) -> Result<(), Error> {
        let stored = |crd: &Value| {
            let version =
                list(&crd["spec"]["versions"]).iter().find(|version| version["storage"] == true)?;
            Some(text(&version["name"]).to_owned())
        };
        let mut table = self
            .draft
            .get("storage-versions")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_else(Map::new);
        let before = table.len();
        for kind in generated_kinds(&self.trial) {
            let versions = self
                .trial
                .seen
                .iter()
                .filter(|seen| GroupKind::of(&seen.kind_version) == kind)
                .count();
            let copies = self.committed_crds().filter(|crd| GroupKind::of_crd(crd) == kind);
            // A past release's copy has fewer versions.
            let newest = copies.max_by_key(|crd| list(&crd["spec"]["versions"]).len());
            let generated =
                self.trial.crds.iter().find(|loaded| GroupKind::of_crd(&loaded.object) == kind);
            if let Some(wanted) = newest.and_then(stored)
                && versions > 1
                && generated.and_then(|loaded| stored(&loaded.object)).as_ref() != Some(&wanted)
            {
                table.insert(setting_name(&kind, &self.trial.seen), wanted.into());
            }
        }
        if table.len() == before {
            return Ok(());
        }
        let settings_file = self.settings_file;
        self.change(|draft| draft.set(settings_file, "storage-versions", table))
    }
}

/// The `conversion` setting for a kind's copies. Where they disagree, or a chart decides, there is
/// none, and `in-place` keeps what each has.
pub(super) fn conversion(copies: &[&CommittedCopy<'_>]) -> Option<Table> {
    let first = copies.first()?;
    let conversion = &first.crd["spec"]["conversion"];
    let is_shared = |copy: &&CommittedCopy<'_>| {
        copy.crd["spec"]["conversion"] == *conversion
            && copy.file.template.is_none()
            && copy.generated.is_some_and(|loaded| loaded.object["spec"]["conversion"].is_null())
    };
    if conversion["strategy"] != "Webhook" || !copies.iter().all(is_shared) {
        return None;
    }
    let (client, versions) = (
        &conversion["webhook"]["clientConfig"],
        &conversion["webhook"]["conversionReviewVersions"],
    );
    // A patch may be what completes the service. `caBundle` is left out, for certificates are renewed.
    let has_service =
        client["service"]["name"].is_string() && client["service"]["namespace"].is_string();
    let key = if has_service { "service" } else { "url" };
    let mut table = vec![(key, client.get(key)?.clone())];
    if versions.is_array() && *versions != serde_json::json!(["v1"]) {
        table.push(("review-versions", versions.clone()));
    }
    Some(table)
}
