//! The final settings of a run: for each of its packages, and for each place that it writes to.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::paths::canonical;

use super::request::Request;
use crate::output::Origin;
use crate::schema;
use crate::settings::{Artifact, Settings};
use crate::source::{self, CargoToml, Target};

pub(crate) struct Config<'a> {
    pub request: &'a Request,
    /// Each crate or folder, with the settings of its whole API.
    pub packages: Vec<PackageConfig>,
    pub builds: Vec<CargoBuild>,
    /// First the one of `output` and its kin, then one for each entry of `outputs`.
    pub outputs: Vec<OutputConfig>,
    /// Whether the run takes all the kinds of its packages.
    pub kinds: Extent,
    /// Whether it writes all the files that the settings name. `-o` narrows these, not the kinds.
    pub files: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Whole,
    /// The caller named kinds, generators or an output.
    Asked,
    /// The CRDs are those that a program printed, and it may print only some.
    Printed,
}

/// The packages that cargo would build with the same features. They share what is read.
pub(crate) struct CargoBuild {
    pub workspace: Option<Rc<CargoToml>>,
    pub options: source::Options,
}

pub(crate) struct OutputConfig {
    /// Those that write here, each with the settings that it has here.
    pub packages: Vec<PackageConfig>,
}

/// A crate, or a folder or a file of Rust source, with its settings.
#[derive(Clone)]
pub(crate) struct PackageConfig {
    pub target: Target,
    pub name: String,
    /// Its place in `Config::packages`. Its copies in the outputs have the same.
    pub number: usize,
    /// The place of its build in `Config::builds`.
    pub build: usize,
    pub settings: Settings,
    /// In an entry of `outputs`, the settings that it inherits from.
    pub project_settings: Option<Rc<Settings>>,
    /// The generators whose output the caller chose, so that it is not the one in the manifests.
    pub redirected: Vec<Artifact>,
    /// The manifests' settings whose kinds this run must find, since it covers all that they govern.
    pub governing: Vec<(Rc<CargoToml>, Settings)>,
    /// Whether the run has all the crates of its workspace.
    pub is_in_whole_project: bool,
    /// The manifests' settings, with nothing of the caller's.
    pub configured: Rc<Settings>,
}

impl Config<'_> {
    pub fn reads_source(&self) -> bool {
        self.kinds != Extent::Printed
    }

    /// Those for what concerns no one package, such as a file that several share.
    pub fn settings(&self) -> &Settings {
        self.packages.first().map_or(&self.request.settings, |package| &package.settings)
    }

    /// Each package, once for each output that it writes to.
    pub fn packages_of_outputs(&self) -> impl Iterator<Item = &PackageConfig> {
        self.outputs.iter().flat_map(|output| &output.packages)
    }

    /// Only a command that makes the outputs needs the cargo features that they do.
    pub fn require_features_of_outputs(&self) -> Result<(), Diagnostic> {
        self.packages.iter().chain(self.packages_of_outputs()).try_for_each(|package| {
            package.settings.require_features_to_read()?;
            package.settings.require_features_to_write()
        })
    }

    /// Beside `outputs`, what has no place is not printed, and so `--check` would never see the role.
    pub fn require_place_for_inferred_role(&self) -> Result<(), Diagnostic> {
        let lacks_place = |PackageConfig { settings, .. }: &&PackageConfig| {
            let is_wanted = settings.inference().is_some() && settings.makes(Artifact::Rbac);
            is_wanted
                && !settings.outputs.is_empty()
                && settings.output_of(Artifact::Rbac).is_none()
        };
        let Some(package) = self.packages.iter().find(lacks_place) else { return Ok(()) };
        Err(Diagnostic::new(Code::Settings, "`infer-rbac` is set, but no output has the roles")
            .or_at(package.setting_span("infer-rbac").as_ref())
            .with_help("set `rbac-output`, or move `infer-rbac` into one of `outputs`"))
    }

    /// Leaves out all that makes a CRD differ from what kube's derive gives: markers, the `---`
    /// rule, and settings. `releases` replaces the `conventions` setting.
    pub fn keep_to_derive(&mut self, releases: Option<crate::settings::Releases>) {
        for package in &mut self.packages {
            package.settings.keep_to_derive(releases);
            self.builds[package.build].options.ignores_markers = true;
        }
    }
}

impl OutputConfig {
    /// The canonical paths of the folders and files that it writes to.
    pub fn places(&self) -> BTreeSet<PathBuf> {
        let mut places = BTreeSet::new();
        for PackageConfig { settings, .. } in &self.packages {
            let outputs = settings.artifacts().filter_map(|artifact| settings.output_of(artifact));
            places.extend(outputs.map(canonical));
        }
        places
    }

    /// Those that write at least one of these here.
    pub fn packages_with(&self, artifacts: &[Artifact]) -> Vec<&PackageConfig> {
        let makes_one = |package: &&PackageConfig| {
            artifacts.iter().any(|artifact| package.settings.makes(*artifact))
        };
        self.packages.iter().filter(makes_one).collect()
    }
}

impl PackageConfig {
    /// Where a key or a value stands in the settings that govern it.
    pub fn setting_span(&self, word: &str) -> Option<Span> {
        self.governing.iter().rev().find_map(|(manifest, _)| manifest.find_setting(word))
    }

    pub fn origin(&self) -> Origin<'_> {
        Origin { name: &self.name, settings: &self.settings, redirected: &self.redirected }
    }

    pub fn schema_options(&self) -> schema::Options {
        schema::Options {
            notes_types: false,
            keep_separators: self.settings.keep_separators.unwrap_or(false),
            embedded_metadata: self.settings.embedded_metadata.unwrap_or(true),
            enum_docs: self.settings.enum_docs.unwrap_or(false),
            exact_types: self.settings.exact_types.unwrap_or(false),
            max_desc_len: self.settings.max_desc_len,
            stated: self.settings.types.clone(),
            replacements: self.settings.replace.clone(),
        }
    }

    /// A reader of the API reference wants whole descriptions, and the names of the Rust types.
    #[cfg(any(feature = "docs", feature = "validate"))]
    pub fn reference_options(&self) -> schema::Options {
        schema::Options { notes_types: true, max_desc_len: None, ..self.schema_options() }
    }
}
