//! Pairs each crate or folder of a run with its settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;

use crate::generator::Reading;
use crate::output::Origin;
use crate::settings::{Releases, Settings};
use crate::source::{self, FeatureChoice, Files, Manifest, Project, Target};
use crate::{Artifact, Generator, schema};

#[derive(Clone)]
pub(super) struct ConfiguredTarget {
    pub target: Target,
    pub name: String,
    /// Its place among the run's units. Its copies for `outputs` have the same.
    pub number: usize,
    /// The place of its batch.
    pub batch: usize,
    pub settings: Settings,
    /// For a copy that stands for one of `outputs`, the settings that it inherits from.
    pub project_settings: Option<Rc<Settings>>,
    /// The generators whose output the caller chose, so that it is not the one in the manifests.
    pub redirected: Vec<Artifact>,
    /// The manifests' settings whose kinds this run must find, since it covers all that they govern.
    pub governing: Vec<(Rc<Manifest>, Settings)>,
    /// Whether the run has all the crates of its workspace.
    pub is_in_whole_project: bool,
    /// The manifests' settings, with nothing of the caller's.
    pub configured: Rc<Settings>,
}

/// How some units see their source. They share what is parsed.
pub(super) struct Batch {
    pub workspace: Option<Rc<Manifest>>,
    pub options: source::Options,
}

/// All the crates and folders of a run.
#[derive(Default)]
pub(super) struct Units {
    pub batches: Vec<Batch>,
    pub all: Vec<ConfiguredTarget>,
}

impl ConfiguredTarget {
    /// Where a word stands in the settings that govern it.
    pub fn setting_span(&self, word: &str) -> Option<crdgen_base::diagnostic::Span> {
        let mut manifests = self.governing.iter().rev().map(|(manifest, _)| manifest);
        Some(manifests.find(|manifest| manifest.file.text.contains(word))?.setting_span(word))
    }

    pub fn origin(&self) -> Origin<'_> {
        Origin { name: &self.name, settings: &self.settings, redirected: &self.redirected }
    }

    pub fn schema_options(&self, is_for_docs: bool) -> schema::Options {
        schema::Options {
            notes_types: is_for_docs,
            keep_separators: self.settings.keep_separators.unwrap_or(false),
            embedded_metadata: self.settings.embedded_metadata.unwrap_or(true),
            exact_types: self.settings.exact_types.unwrap_or(false),
            max_desc_len: self.settings.max_desc_len.filter(|_| !is_for_docs),
            stated: self.settings.types.clone(),
        }
    }

    fn feature_choice(&self) -> FeatureChoice {
        let unqualified = self.settings.features.iter().map(|name| {
            let qualified = name.split_once('/').filter(|(package, _)| *package == self.name);
            qualified.map_or(name.as_str(), |(_, feature)| feature).to_owned()
        });
        FeatureChoice {
            features: unqualified.collect(),
            all: self.settings.all_features.unwrap_or(false),
            no_default: self.settings.no_default_features.unwrap_or(false),
        }
    }

    /// Whether cargo would take this in `--features`. Source with no manifest takes any.
    fn has_feature(&self, name: &str) -> bool {
        let Some(package) = &self.target.package else { return true };
        let declares = |table, name| package.get(&[table, name]).is_some();
        match name.split_once('/') {
            Some((owner, feature)) if owner == self.name => self.has_feature(feature),
            Some((dependency, _)) => declares("dependencies", dependency),
            None => {
                name == "default" || declares("features", name) || declares("dependencies", name)
            }
        }
    }
}

pub(super) fn find(generator: &Generator, files: &Files) -> Result<Units, Error> {
    generator.review(Vec::new())?;
    files.boundary().extend(generator.boundary());
    let script = generator.build_script.as_ref();
    let default = [script.map_or_else(|| ".".into(), |script| script.package_dir.clone())];
    let paths: &[PathBuf] = if generator.paths.is_empty() { &default } else { &generator.paths };
    let Units { mut batches, mut all } = Units::default();
    for project in Project::find(paths, script.is_some() && generator.paths.is_empty(), files)? {
        let workspace = project.workspace.clone();
        let units = units(project, generator, files)?;
        let choice = |unit: &ConfiguredTarget| {
            let dir = unit.target.package.as_ref().map(|package| package.dir.clone());
            (dir.unwrap_or_default(), unit.feature_choice())
        };
        // A package outside the default members is built with those, and they without it.
        let defaults =
            workspace.as_ref().map(|root| root.default_member_dirs(files)).unwrap_or_default();
        let shared: BTreeMap<PathBuf, FeatureChoice> =
            units.iter().map(choice).filter(|(dir, _)| defaults.contains(dir)).collect();
        let first = batches.len();
        for unit in units {
            let mut features = shared.clone();
            features.extend([choice(&unit)]);
            let options = source::Options {
                offline: unit.settings.offline.unwrap_or(false),
                lock_file: script.and_then(|script| script.lock_file()),
                features,
                kubernetes_version: unit.settings.kubernetes_version.map(|version| version.0),
                cfg: unit.settings.cfg.clone(),
                stated: unit.settings.types.keys().cloned().collect(),
                follows_lock: unit.settings.conventions == Some(Releases::Locked),
                ignores_markers: matches!(generator.reading, Reading::AsDerive(_)),
            };
            let known = (first..batches.len()).find(|at| batches[*at].options == options);
            let batch = known.unwrap_or_else(|| {
                batches.push(Batch { workspace: workspace.clone(), options });
                batches.len() - 1
            });
            all.push(ConfiguredTarget { number: all.len(), batch, ..unit });
        }
    }
    if batches.is_empty() {
        return Err(Diagnostic::new(Code::NoKinds, "the workspace has no members")
            .with_help("name a crate")
            .into());
    }
    let is_known = |name: &&String| all.iter().any(|unit| unit.has_feature(name));
    match generator.settings.features.iter().find(|name| !is_known(name)) {
        Some(name) => {
            Err(Diagnostic::new(Code::Usage, format!("no package here has a feature `{name}`"))
                .with_help("name one from a `[features]` table")
                .into())
        }
        None => Ok(Units { batches, all }),
    }
}

fn units(
    project: Project,
    generator: &Generator,
    files: &Files,
) -> Result<Vec<ConfiguredTarget>, Diagnostic> {
    let shared =
        project.workspace.as_deref().map(Settings::of_workspace).transpose()?.unwrap_or_default();
    let whole_packages = project.targets.iter().filter(|target| target.part.is_none()).count();
    let has_workspace = project.workspace.is_some();
    let covered = project.workspace.filter(|root| root.member_dirs(files).len() <= whole_packages);
    let unit = |target: Target| {
        let of_package =
            target.package.as_deref().map(Settings::of_package).transpose()?.unwrap_or_default();
        let configured = shared.clone().under(&of_package);
        let mut settings = configured.clone().under(&generator.settings);
        if let Some(script) = &generator.build_script {
            script.adjust(&mut settings, &generator.settings);
        }
        // One who asks for a part of the CRDs, or only to see them, expects no other files.
        if generator.settings.kinds.is_some()
            || generator.settings.output.as_ref().is_some_and(|output| output.as_os_str() == "-")
        {
            settings.keep_to(&generator.settings);
        }
        if let Reading::AsDerive(conventions) = generator.reading {
            settings.keep_to_derive(conventions);
        }
        let redirected = redirected(&settings, &configured);
        // One who names the CRDs' place expects no CRD elsewhere.
        let moves_crds = generator.settings.output.is_some()
            && (redirected.contains(&Artifact::Crd) || settings.output_of(Artifact::Crd).is_none());
        // Other features give another build. Sent elsewhere, it must not reach the usual files.
        let asked = &generator.settings;
        let is_moved = |artifact: &Artifact| {
            configured.makes(*artifact) && configured.output_of(*artifact).is_some()
        };
        if asked.chooses_features() && redirected.iter().any(is_moved) {
            settings.generators =
                Some(settings.artifacts().filter(|it| redirected.contains(it)).collect());
            settings.outputs.clear();
        }
        // A run gives either one text or files.
        let places = [&asked.rbac_output, &asked.webhook_output, &asked.docs_output];
        if moves_crds || places.into_iter().flatten().any(|place| place.as_os_str() == "-") {
            settings.outputs.clear();
        }
        settings.require_features()?;
        let package = target.package.clone().filter(|_| target.part.is_none());
        let governing =
            [package.map(|it| (it, of_package)), covered.clone().map(|it| (it, shared.clone()))];
        let unit = ConfiguredTarget {
            name: target.name(),
            target,
            number: 0,
            batch: 0,
            redirected,
            is_in_whole_project: covered.is_some() || !has_workspace,
            settings,
            project_settings: None,
            configured: Rc::new(configured),
            governing: governing.into_iter().flatten().collect(),
        };
        if let Some((package, of_package)) =
            unit.governing.first().filter(|_| unit.target.part.is_none())
            && let Some(name) = of_package.features.iter().find(|name| !unit.has_feature(name))
        {
            return Err(Diagnostic::new(
                Code::Settings,
                format!("`{}` has no feature `{name}`", unit.name),
            )
            .at(&package.setting_span(name))
            .with_help("name one from its `[features]` table"));
        }
        Ok(unit)
    };
    project.targets.into_iter().map(unit).collect()
}

pub(super) fn redirected(settings: &Settings, configured: &Settings) -> Vec<Artifact> {
    let output = |settings: &Settings, artifact| settings.output_of(artifact).map(canonical);
    let configured_outputs = Artifact::ALL.map(|artifact| output(configured, artifact));
    (Artifact::ALL.into_iter())
        .filter(|artifact| !configured_outputs.contains(&output(settings, *artifact)))
        .collect()
}
