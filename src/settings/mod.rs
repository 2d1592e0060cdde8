//! What the user asked for: `[workspace.metadata.crdgen]`, then `[package.metadata.crdgen]`, then flags.
//!
//! [`Settings::merge`] lays one over another. Paths are made whole as they are read.

mod artifact;
mod cargo_toml;
mod docs_links;
mod file_name;
mod format;
mod infer_rbac;
mod outputs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Allow, Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_check::{Checks, KubernetesVersion};
use serde::Deserialize;
use serde_json::Value;

pub use self::artifact::Artifact;
pub(crate) use self::docs_links::LinkPattern;
pub(crate) use self::file_name::FileName;
pub use self::format::Format;
pub(crate) use self::format::names_file;
pub(crate) use self::infer_rbac::InferRbac;
pub(crate) use self::outputs::OutputSettings;
use crate::manifest::{Conversion, DEFAULT_NAMESPACE, ServiceAccount};
use crate::schema::Replacements;

macro_rules! settings {
    (replaced { $($one:ident: $one_type:ty,)* } merged { $($many:ident: $many_type:ty,)* }) => {
        #[derive(Clone, Debug, Default, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub(crate) struct Settings {
            $(pub $one: Option<$one_type>,)*
            $(pub $many: $many_type,)*
        }

        impl Settings {
            /// These settings with `upper` laid over them.
            pub fn merge(mut self, upper: &Self) -> Self {
                $(self.$one = upper.$one.clone().or(self.$one);)*
                $(self.$many.extend(upper.$many.clone());)*
                self
            }
        }
    };
}

settings! {
    replaced {
        output: PathBuf,
        generators: Vec<Artifact>,
        rbac_output: PathBuf,
        webhook_output: PathBuf,
        docs_output: PathBuf,
        schema_output: PathBuf,
        rust_output: PathBuf,
        samples_output: PathBuf,
        full_samples: bool,
        role_name: String,
        infer_rbac: InferRbac,
        service_account: ServiceAccount,
        helm: Helm,
        header_year: String,
        explicit_pruning: bool,
        strict_diff: bool,
        format: Format,
        file_name: FileName,
        header_file: PathBuf,
        prune: bool,
        in_place: bool,
        max_desc_len: usize,
        embedded_metadata: bool,
        enum_docs: bool,
        exact_types: bool,
        keep_separators: bool,
        kinds: Vec<String>,
        groups: Vec<String>,
        all_features: bool,
        no_default_features: bool,
        kubernetes_version: KubernetesVersion,
        deny_warnings: bool,
        offline: bool,
        conventions: Releases,
    }
    merged {
        exclude_kinds: Vec<String>,
        exclude_groups: Vec<String>,
        features: Vec<String>,
        cfg: Vec<String>,
        storage_versions: BTreeMap<String, String>,
        conversion: BTreeMap<String, Conversion>,
        types: BTreeMap<String, Value>,
        docs_links: BTreeMap<String, LinkPattern>,
        replace: Replacements,
        allow: Vec<Allow>,
        warn: Vec<Advice>,
        overrides: Vec<PathBuf>,
        outputs: Vec<OutputSettings>,
    }
}

/// The releases of kube and schemars whose CRDs are wanted.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Releases {
    Latest,
    Locked,
}

/// A set of warnings that is off unless it is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Advice {
    Conventions,
}

impl TryFrom<String> for Advice {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match name.as_str() {
            "conventions" => Ok(Self::Conventions),
            _ => Err(format!("`{name}` cannot be turned on; only `conventions` is off by default")),
        }
    }
}

/// What makes each manifest a Helm template.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Helm {
    /// The lines that stand around it.
    pub header: String,
    pub footer: String,
    /// Template text for the operator's own namespace.
    pub namespace: Option<String>,
    /// Template text for generated names.
    pub names: BTreeMap<String, String>,
    /// Pipelines that give a YAML map.
    pub labels: Option<String>,
    pub annotations: Option<String>,
    /// The template's test for each name of `+crdgen:rbac:when`.
    pub conditions: BTreeMap<String, String>,
    /// The name of a template that holds just the rules, in place of the roles.
    pub define: Option<String>,
}

fn require_feature(setting: &str, feature: &str, is_missing: bool) -> Result<(), Diagnostic> {
    if !is_missing {
        return Ok(());
    }
    let message = format!("the `{setting}` setting needs crdgen's `{feature}` feature");
    Err(Diagnostic::new(Code::Settings, message)
        .with_help(format!("add `features = [\"{feature}\"]` to the dependency")))
}

impl Settings {
    /// A diagnostic as these settings have it reported, unless it is allowed.
    pub fn apply_lint_levels(&self, diagnostic: Diagnostic) -> Option<Diagnostic> {
        let is_denied =
            diagnostic.severity() == Severity::Warning && self.deny_warnings == Some(true);
        match self.allow.iter().any(|allow| allow.covers(&diagnostic)) {
            true => None,
            false if is_denied => {
                Some(diagnostic.with_severity(Severity::Error).with_note("warnings are denied"))
            }
            false => Some(diagnostic),
        }
    }

    pub fn checks(&self) -> Checks {
        Checks {
            kubernetes: self.kubernetes_version.unwrap_or_default(),
            advises_on_conventions: self.warn.contains(&Advice::Conventions),
        }
    }

    /// The namespace that the operator runs in.
    pub fn own_namespace(&self) -> &str {
        let account = self.service_account.as_ref();
        account.map_or(DEFAULT_NAMESPACE, |account| &account.namespace.0)
    }

    pub fn role_name(&self) -> &str {
        self.role_name.as_deref().unwrap_or("manager-role")
    }

    /// `None` if roles come from markers alone.
    pub fn inference(&self) -> Option<&InferRbac> {
        self.infer_rbac.as_ref().filter(|inference| inference.is_on())
    }

    /// The name of the template that takes the place of the roles.
    pub fn rules_template(&self) -> Option<&str> {
        self.helm.as_ref()?.define.as_deref()
    }

    pub fn follows_lock(&self) -> bool {
        self.conventions == Some(Releases::Locked)
    }

    pub fn chooses_features(&self) -> bool {
        !self.features.is_empty()
            || self.all_features.is_some()
            || self.no_default_features.is_some()
    }

    /// The files and folders that it names, `outputs` aside.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let outputs = Artifact::ALL.into_iter().filter_map(|artifact| self.stated_output(artifact));
        outputs.chain(&self.header_file).chain(&self.overrides)
    }

    fn stated_output(&self, artifact: Artifact) -> Option<&PathBuf> {
        match artifact {
            Artifact::Crd => self.output.as_ref(),
            Artifact::Rbac => self.rbac_output.as_ref(),
            Artifact::Webhook => self.webhook_output.as_ref(),
            Artifact::Docs => self.docs_output.as_ref(),
            Artifact::Schema => self.schema_output.as_ref(),
            Artifact::Rust => self.rust_output.as_ref(),
            Artifact::Samples => self.samples_output.as_ref(),
        }
    }

    /// The output that is set for just this artifact.
    pub fn output_setting(&mut self, artifact: Artifact) -> &mut Option<PathBuf> {
        match artifact {
            Artifact::Crd => &mut self.output,
            Artifact::Rbac => &mut self.rbac_output,
            Artifact::Webhook => &mut self.webhook_output,
            Artifact::Docs => &mut self.docs_output,
            Artifact::Schema => &mut self.schema_output,
            Artifact::Rust => &mut self.rust_output,
            Artifact::Samples => &mut self.samples_output,
        }
    }

    /// `None` for standard output. Manifests with no output of their own go with the CRDs.
    pub fn output_of(&self, artifact: Artifact) -> Option<&Path> {
        let output = match artifact {
            Artifact::Rbac | Artifact::Webhook => {
                self.stated_output(artifact).or(self.output.as_ref())
            }
            _ => self.stated_output(artifact),
        };
        output.map(PathBuf::as_path).filter(|output| output.as_os_str() != "-")
    }

    /// The file of the Rust module, if that is made.
    pub fn rust_module(&self) -> Option<PathBuf> {
        let output = self.output_of(Artifact::Rust)?;
        let is_file = output.extension().is_some_and(|extension| extension == "rs");
        Some(if is_file { output.to_owned() } else { output.join("crds.rs") })
    }

    #[cfg(feature = "yaml")]
    pub fn ships_crds(&self) -> bool {
        Artifact::SHIPPED.into_iter().any(|artifact| self.makes(artifact))
    }

    pub fn makes(&self, artifact: Artifact) -> bool {
        match (&self.generators, artifact) {
            (Some(generators), _) => generators.contains(&artifact),
            // An operator that installs its CRDs may need no other copy.
            (None, Artifact::Crd) => self.output.is_some() || self.rust_output.is_none(),
            (None, Artifact::Rbac) => {
                let is_implied = self.role_name.is_some()
                    || self.service_account.is_some()
                    || self.inference().is_some();
                let is_elsewhere =
                    self.outputs.iter().any(|output| output.stated().makes(artifact));
                self.rbac_output.is_some() || (is_implied && !is_elsewhere)
            }
            (None, _) => self.stated_output(artifact).is_some(),
        }
    }

    /// What the generators that are on make.
    pub fn artifacts(&self) -> impl Iterator<Item = Artifact> {
        Artifact::ALL.into_iter().filter(|artifact| self.makes(*artifact))
    }

    /// Leaves out what only a manifest asks for beside CRDs. `asked` is what the caller set.
    pub fn keep_to(&mut self, asked: &Self) {
        self.generators = Some(asked.artifacts().collect());
        self.rbac_output.clone_from(&asked.rbac_output);
        self.webhook_output.clone_from(&asked.webhook_output);
    }

    /// Leaves out all that makes a CRD differ from what kube's derive gives.
    pub fn keep_to_derive(&mut self, conventions: Option<Releases>) {
        (self.max_desc_len, self.explicit_pruning, self.embedded_metadata) = (None, None, None);
        (self.exact_types, self.enum_docs) = (None, None);
        self.keep_separators = Some(true);
        self.conventions = conventions.or(self.conventions);
        self.conversion.clear();
        self.overrides.clear();
        self.replace = Replacements::default();
    }

    /// Features never change a CRD, so a setting that needs a missing one is an error.
    pub fn require_features_to_read(&self) -> Result<(), Diagnostic> {
        require_feature(
            "overrides",
            "yaml",
            !self.overrides.is_empty() && cfg!(not(feature = "yaml")),
        )
    }

    /// A unit test that only reads the API goes without these.
    pub fn require_features_to_write(&self) -> Result<(), Diagnostic> {
        require_feature(
            "in-place",
            "yaml",
            self.in_place == Some(true) && cfg!(not(feature = "yaml")),
        )?;
        require_feature(
            "docs-output",
            "docs",
            self.makes(Artifact::Docs) && cfg!(not(feature = "docs")),
        )?;
        require_feature(
            "samples-output",
            "docs",
            self.makes(Artifact::Samples) && cfg!(not(feature = "docs")),
        )?;
        require_feature(
            "schema-output",
            "validate",
            self.makes(Artifact::Schema) && cfg!(not(feature = "validate")),
        )
    }

    /// The kinds that the settings speak of, each of which must exist.
    pub fn named_kinds(&self) -> impl Iterator<Item = &String> {
        self.kinds
            .iter()
            .flatten()
            .chain(self.storage_versions.keys())
            .chain(self.conversion.keys())
    }
}
