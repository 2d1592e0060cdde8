//! The arguments of `#[versioned]` on a module.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::names::VersionName;

use crate::source::rewrite::{arguments, code_of, named};
use crate::source::syntax::attrs::Attr;

/// What `skip(...)` may name.
pub(super) const SKIPS: &[&str] = &["from", "object_from", "merged_crd", "try_convert"];
const CRATES: &[&str] = &[
    "kube",
    "kube_core",
    "kube_client",
    "k8s_openapi",
    "schemars",
    "serde",
    "serde_json",
    "serde_yaml",
    "versioned",
];

pub(super) struct Options {
    /// Oldest first.
    pub versions: Vec<Version>,
    pub preserves_module: bool,
    pub tracks_conversions: bool,
    pub skips: Vec<Attr>,
    /// The path of the crate that has the macro.
    pub own_crate: String,
}

pub(super) struct Version {
    pub name: String,
    /// The macro orders versions by age, not as Kubernetes prefers them.
    pub age: VersionName,
    pub doc: String,
}

impl Version {
    fn read(entry: &Attr) -> Result<Self, Diagnostic> {
        let stated = arguments(entry, &["name", "doc", "deprecated", "skip"])?;
        named(&stated, "skip").map(|skip| arguments(skip, SKIPS)).transpose()?;
        let text = |key| named(&stated, key).and_then(Attr::string).unwrap_or_default();
        let name = text("name");
        let age = VersionName::parse(&name).ok_or_else(|| {
            Diagnostic::new(Code::Attribute, format!("`{name}` is not the name of a version"))
                .at(&entry.span())
                .with_help("write it as in `version(name = \"v1alpha1\")`")
        })?;
        Ok(Self { name, age, doc: text("doc") })
    }

    /// Its variant in the enums that the macro makes, such as `V1Alpha1`.
    pub fn variant(&self) -> String {
        self.name.replacen('v', "V", 1).replace("alpha", "Alpha").replace("beta", "Beta")
    }
}

impl Options {
    pub fn read(call: &Attr) -> Result<Self, Diagnostic> {
        let stated = arguments(call, &["version", "crates", "options", "skip"])?;
        let list = |entries: &[Attr], name: &str, known: &[&str]| {
            named(entries, name).map_or(Ok(Vec::new()), |list| arguments(list, known))
        };
        let options = list(&stated, "options", &["allow_unsorted", "preserve_module", "k8s"])?;
        let kubernetes =
            list(&options, "k8s", &["experimental_conversion_tracking", "enable_tracing"])?;
        let own_crate =
            named(&list(&stated, "crates", CRATES)?, "versioned").map(code_of).transpose()?;

        let versions = stated.iter().filter(|entry| entry.is("version")).map(Version::read);
        let mut versions = versions.collect::<Result<Vec<_>, _>>()?;
        versions.sort_by_key(|version| version.age);
        if versions.is_empty() {
            let error =
                Diagnostic::new(Code::Attribute, "`versioned` names no version").at(&call.path);
            return Err(error.with_help("add one, as in `version(name = \"v1alpha1\")`"));
        }
        Ok(Self {
            versions,
            preserves_module: named(&options, "preserve_module").is_some(),
            tracks_conversions: named(&kubernetes, "experimental_conversion_tracking").is_some(),
            skips: list(&stated, "skip", SKIPS)?,
            own_crate: own_crate.unwrap_or_else(|| "::stackable_versioned".into()),
        })
    }

    /// The version that the `since` among a change's arguments names.
    pub fn since(&self, change: &Attr, stated: &[Attr]) -> Result<VersionName, Diagnostic> {
        let name = named(stated, "since").and_then(Attr::string);
        let version = self.versions.iter().find(|version| Some(&version.name) == name.as_ref());
        version.map(|version| version.age).ok_or_else(|| {
            let names = Vec::from_iter(self.versions.iter().map(|version| version.name.as_str()));
            Diagnostic::new(Code::Attribute, "`since` must name a version of the module")
                .at(&change.span())
                .with_help(format!("choose from {}", names.join(", ")))
        })
    }
}
