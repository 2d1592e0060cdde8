//! The builder that the command, an xtask and a build script all use.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde::Serialize;
use serde_json::Value;

use crate::build_script::BuildScript;
use crate::manifest::Supplied;
use crate::pipeline::Request;
use crate::settings::{Advice, Helm, InferRbac, Releases};
use crate::{Artifact, Format};

/// Says what to read and where to put it. Each call overrides the setting of its name.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Generator {
    pub(crate) request: Request,
}

impl Generator {
    /// A generator for the project around the current folder, until [`path`](Self::path) names another.
    pub fn new() -> Self {
        Self::default()
    }

    /// A generator for the package whose build script this is.
    ///
    /// It writes to `OUT_DIR` unless an output is set, stays offline, and tells cargo of
    /// its warnings and of every file that it reads. When the package is built as another
    /// project's dependency, it writes only to `OUT_DIR` and checks nothing.
    ///
    /// ```
    /// fn build() -> Result<(), crdgen::Error> {
    ///     crdgen::Generator::from_build_script()?.generate()?.write()
    /// }
    /// // Anywhere but in a build script, it says so.
    /// assert!(build().unwrap_err().to_string().contains("no build script"));
    /// ```
    #[track_caller]
    pub fn from_build_script() -> Result<Self, Error> {
        let script = BuildScript::detect(std::panic::Location::caller().file())?;
        let request = Request { build_script: Some(script), ..Request::default() };
        Ok(Self { request }.offline(true))
    }

    /// Adds a workspace, a crate, a folder or a `.rs` file to look for kinds in.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.paths.push(path.into());
        self
    }

    /// A folder; one file for all, if the name ends in `.yaml`, `.yml` or `.json`; or `-` for none.
    pub fn output(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.settings.output = Some(path.into());
        self
    }

    /// Where one artifact goes, which also turns its generator on: a folder, a file or `-`.
    pub fn output_of(mut self, artifact: Artifact, path: impl Into<PathBuf>) -> Self {
        *self.request.settings.output_setting(artifact) = Some(path.into());
        self
    }

    /// Makes just these. Without it: CRDs, and each artifact that has an output of its own.
    ///
    /// ```
    /// use crdgen::Artifact::Rbac;
    ///
    /// let roles = crdgen::Generator::new().path("examples/operator").generators([Rbac]).output_of(Rbac, "-").generate()?;
    /// assert!(roles.text().unwrap().contains("kind: ClusterRole"));
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn generators(mut self, artifacts: impl IntoIterator<Item = Artifact>) -> Self {
        self.request.settings.generators = Some(artifacts.into_iter().collect());
        self
    }

    /// The name of the roles whose markers give none, which also turns RBAC on. It is `manager-role` by default.
    pub fn role_name(mut self, name: impl Into<String>) -> Self {
        self.request.settings.role_name = Some(name.into());
        self
    }

    /// Adds what the binaries' calls need to the ClusterRole, which also turns RBAC on.
    pub fn infer_rbac(mut self, is_on: bool) -> Self {
        self.request.settings.infer_rbac = Some(InferRbac::AllBinaries(is_on));
        self
    }

    /// As [`infer_rbac`](Self::infer_rbac), for the calls of just this binary.
    pub fn infer_rbac_from(mut self, binary: impl Into<String>) -> Self {
        self.request.settings.infer_rbac = Some(InferRbac::Binary(binary.into()));
        self
    }

    /// Makes each manifest a Helm template between these two lines, either of which may be empty.
    pub fn helm(mut self, header: impl Into<String>, footer: impl Into<String>) -> Self {
        self.request.settings.helm =
            Some(Helm { header: header.into(), footer: footer.into(), ..Helm::default() });
        self
    }

    /// What stands for ` YEAR` in the header file.
    pub fn header_year(mut self, year: impl Into<String>) -> Self {
        self.request.settings.header_year = Some(year.into());
        self
    }

    /// Whether CRDs say `preserveUnknownFields: false`, which one that began as `v1beta1` needs once.
    pub fn explicit_pruning(mut self, explicit: bool) -> Self {
        self.request.settings.explicit_pruning = Some(explicit);
        self
    }

    /// YAML or JSON. Without it, the output's name decides.
    pub fn format(mut self, format: Format) -> Self {
        self.request.settings.format = Some(format);
        self
    }

    /// The name of each file in an output folder, with `{group}`, `{plural}`, `{singular}` and `{kind}`.
    pub fn file_name(mut self, template: &str) -> Self {
        self.request.settings.file_name = self.accept(template.to_owned().try_into());
        self
    }

    /// A file of `#` comments to put at the top of each YAML file.
    pub fn header_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.settings.header_file = Some(path.into());
        self
    }

    /// Whether [`Output::write`](crate::Output::write) deletes the files that crdgen wrote for kinds that are gone.
    pub fn prune(mut self, prune: bool) -> Self {
        self.request.settings.prune = Some(prune);
        self
    }

    /// Whether a CRD that the output's files already hold is updated there, with its comments and all around it kept.
    pub fn in_place(mut self, in_place: bool) -> Self {
        self.request.settings.in_place = Some(in_place);
        self
    }

    /// As [`in_place`](Self::in_place), but the files are read from this folder and written to the output.
    pub fn patch_from(mut self, dir: impl Into<PathBuf>) -> Self {
        self.request.patched = Some(dir.into());
        self.in_place(true)
    }

    /// Adds a file of override policies, which are applied to the generated objects.
    pub fn overrides(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.settings.overrides.push(path.into());
        self
    }

    /// A file to which [`Output::write`](crate::Output::write) puts make rules that name every file read.
    pub fn depfile(mut self, path: impl Into<PathBuf>) -> Self {
        self.request.depfile = Some(path.into());
        self
    }

    /// Lets the project read and write under this folder, though it is outside its repository.
    pub fn trust(mut self, dir: impl Into<PathBuf>) -> Self {
        self.request.trusted.push(dir.into());
        self
    }

    /// Selects a kind, as `KIND` or `KIND.GROUP`. Faults in other kinds then do not matter.
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.request.settings.kinds.get_or_insert_default().push(kind.into());
        self
    }

    /// The storage version of one kind, as `KIND=VERSION`, or of every kind that has `VERSION`.
    pub fn storage_version(mut self, choice: &str) -> Self {
        match choice.split_once('=') {
            Some((kind, version)) => {
                self.request.settings.storage_versions.insert(kind.to_owned(), version.to_owned());
            }
            None => self.request.storage_versions.push(choice.to_owned()),
        }
        self
    }

    /// Turns on cargo features, as `name` or `package/name`.
    pub fn features(mut self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.request.settings.features.extend(features.into_iter().map(Into::into));
        self
    }

    /// Whether every cargo feature is on.
    pub fn all_features(mut self, all: bool) -> Self {
        self.request.settings.all_features = Some(all);
        self
    }

    /// Whether the `default` feature is off.
    pub fn no_default_features(mut self, off: bool) -> Self {
        self.request.settings.no_default_features = Some(off);
        self
    }

    /// Whether a dependency whose source is not on disk is an error instead of a download.
    pub fn offline(mut self, offline: bool) -> Self {
        self.request.settings.offline = Some(offline);
        self
    }

    /// Whether kinds get the CRDs of the kube and schemars releases in `Cargo.lock`, and not those
    /// of the newest. This is the `conventions` setting.
    pub fn locked_conventions(mut self, locked: bool) -> Self {
        self.request.settings.conventions =
            Some(if locked { Releases::Locked } else { Releases::Latest });
        self
    }

    /// Whether metadata nested in an object keeps its name, labels and the like. It does by default.
    pub fn embedded_metadata(mut self, keep: bool) -> Self {
        self.request.settings.embedded_metadata = Some(keep);
        self
    }

    /// Whether schemas get the ranges of integers, the pattern of a `Quantity`, and conditions as a map list.
    pub fn exact_types(mut self, exact: bool) -> Self {
        self.request.settings.exact_types = Some(exact);
        self
    }

    /// Gives samples the optional fields too.
    pub fn full_samples(mut self, is_full: bool) -> Self {
        self.request.settings.full_samples = Some(is_full);
        self
    }

    /// Lists the comments of an enum's variants in the description of each field of that type.
    pub fn enum_docs(mut self, is_on: bool) -> Self {
        self.request.settings.enum_docs = Some(is_on);
        self
    }

    /// Cuts descriptions to this many bytes; 0 leaves them out.
    pub fn max_desc_len(mut self, bytes: usize) -> Self {
        self.request.settings.max_desc_len = Some(bytes);
        self
    }

    /// Replaces a text in descriptions, such as a placeholder for the address of a manual.
    pub fn replace(mut self, text: impl Into<String>, by: impl Into<String>) -> Self {
        let replacement = self.accept(BTreeMap::from([(text.into(), by.into())]).try_into());
        self.request.settings.replace.extend(replacement.unwrap_or_default());
        self
    }

    /// Whether descriptions go on past `---`.
    pub fn keep_separators(mut self, keep: bool) -> Self {
        self.request.settings.keep_separators = Some(keep);
        self
    }

    /// The oldest cluster that must accept the CRDs, such as `1.30`. What only a later one refuses is a warning.
    pub fn kubernetes_version(mut self, version: &str) -> Self {
        self.request.settings.kubernetes_version = self.accept(version.to_owned().try_into());
        self
    }

    /// Silences a code: everywhere as `CODE`, or at and below one field as `CODE:spec.name`.
    pub fn allow(mut self, code: &str) -> Self {
        let allow = self.accept(code.parse());
        self.request.settings.allow.extend(allow);
        self
    }

    /// Turns on warnings that are off by default. `conventions` is advice from the Kubernetes API conventions.
    pub fn warn(mut self, advice: &str) -> Self {
        let advice = self.accept(Advice::try_from(advice.to_owned()));
        self.request.settings.warn.extend(advice);
        self
    }

    /// Whether a warning fails the run.
    pub fn deny_warnings(mut self, deny: bool) -> Self {
        self.request.settings.deny_warnings = Some(deny);
        self
    }

    /// States the JSON Schema of a type that cannot be read from source.
    ///
    /// `path` is the type's path, or as much of its end as is unique.
    pub fn schema(mut self, path: impl Into<String>, schema: impl Serialize) -> Self {
        let schema = self.accept_json("schema", schema);
        self.request.settings.types.extend(schema.map(|schema| (path.into(), schema)));
        self
    }

    /// States the schema of `T` as schemars gives it. `T` may not be generic.
    #[cfg(feature = "schemars")]
    pub fn schema_for<T: schemars::JsonSchema + ?Sized>(mut self) -> Self {
        let path = std::any::type_name::<T>();
        if path.contains('<') {
            let cause = format!("`{path}` is generic, and one schema would stand for all its uses");
            self.request
                .faults
                .push(Diagnostic::new(Code::Usage, cause).with_help(
                    "give the type an alias, and pass that name to `Generator::schema`",
                ));
            return self;
        }
        let mut settings = schemars::generate::SchemaSettings::draft2020_12();
        settings.inline_subschemas = true;
        self.schema(path, settings.into_generator().subschema_for::<T>())
    }

    /// Adds a ready-made CRD, such as `Kind::crd()` of a kind that a macro makes.
    ///
    /// It goes through the same markers, `---` rule and output as the others, and
    /// replaces any version of the same kind that the source defines.
    pub fn add_crd(mut self, crd: impl Serialize) -> Self {
        let crd = self.accept_json("add_crd", crd);
        self.request.supplied.extend(crd.map(|crd| Supplied { crd, locator: None }));
        self
    }

    /// Whether a new enum value, a new `nullable`, a removed pattern and a changed description count as breaking too.
    pub fn strict_diff(mut self, strict: bool) -> Self {
        self.request.settings.strict_diff = Some(strict);
        self
    }

    fn accept<T>(&mut self, parsed: Result<T, String>) -> Option<T> {
        let help = "see docs/settings.md for the form of each setting";
        let report =
            |cause| self.request.faults.push(Diagnostic::new(Code::Usage, cause).with_help(help));
        parsed.map_err(report).ok()
    }

    fn accept_json(&mut self, call: &str, value: impl Serialize) -> Option<Value> {
        let cause = |error| format!("the argument of `Generator::{call}` is not JSON: {error}");
        self.accept(serde_json::to_value(value).map_err(cause))
    }
}
