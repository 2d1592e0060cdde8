//! A file or a folder for each command. Each is a short function that calls the pipeline's stages.

#[cfg(feature = "cli")]
pub(crate) mod adopt;
#[cfg(feature = "yaml")]
mod diff;
#[cfg(feature = "docs")]
mod docs;
#[cfg(feature = "cli")]
pub(crate) mod editor;
pub(crate) mod generate;
#[cfg(feature = "yaml")]
mod git;
#[cfg(feature = "yaml")]
mod lint;
pub(crate) mod permissions;
#[cfg(feature = "docs")]
mod sample;
#[cfg(feature = "validate")]
mod schema;
#[cfg(feature = "validate")]
pub(crate) mod validate;
pub(crate) mod verify;

use std::rc::Rc;

use crdgen_base::diagnostic::DiagnosticExt;
use crdgen_base::{Error, ErrorExt};
use serde::Serialize;

use crate::pipeline::Readings;
use crate::pipeline::on_large_stack;
use crate::{Generator, Output};

impl Generator {
    /// Reads the source, makes the CRDs in memory, and checks them by the API server's rules.
    ///
    /// ```
    /// let output = crdgen::Generator::new().path("examples/operator").output("-").generate()?;
    /// assert!(output.text().unwrap().contains("name: greetings.example.com"));
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn generate(&self) -> Result<Output, Error> {
        let output = on_large_stack(|| generate::generate(&self.request, &Readings::default()))?;
        if self.request.build_script.is_some() {
            output.tell_cargo();
        }
        Ok(output)
    }

    /// Holds the CRDs to those of the compiler, and gives the warnings. `compiled` has the
    /// `Kind::crd()` of each kind, or of each version of one.
    ///
    /// It fails at each difference that no marker, setting, repair or listed departure from kube
    /// explains, and at a kind that only one side has. It is meant for a unit test:
    ///
    /// ```no_run
    /// # struct Kiln;
    /// # impl Kiln { fn crd() {} }
    /// crdgen::Generator::new().verify([Kiln::crd()]).unwrap();
    /// ```
    pub fn verify(
        &self,
        compiled: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<Vec<crate::Diagnostic>, Error> {
        let mut supplied = compiled.into_iter().fold(Self::new(), Self::add_crd).request;
        supplied.review(Vec::new())?;
        let compiled = std::mem::take(&mut supplied.supplied);
        let found = on_large_stack(|| verify::verify(self, compiled))?.diagnostics;
        if found.iter().any(DiagnosticExt::is_error) { Err(Error::new(found)) } else { Ok(found) }
    }

    /// Works out what the binaries need of the API server, from their calls and their RBAC markers.
    /// With [`infer_rbac_from`](Self::infer_rbac_from), it takes just that one.
    ///
    /// ```
    /// let permissions = crdgen::Generator::new().path("examples/operator").permissions()?;
    /// permissions.check()?;
    /// assert!(permissions.needed().iter().any(|it| it.resource() == "greetings/status"));
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    pub fn permissions(&self) -> Result<crate::Permissions, Error> {
        on_large_stack(|| permissions::permissions(&self.request, &Rc::default()))
    }

    /// Runs the checks of [`generate`](Self::generate) alone, and gives the warnings.
    ///
    /// A path may also be a YAML or JSON file of CRDs, a folder of such files, or `-` for standard input.
    ///
    /// ```
    /// let warnings = crdgen::Generator::new().path("examples/operator/crds").lint()?;
    /// assert!(warnings.is_empty());
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    #[cfg(feature = "yaml")]
    pub fn lint(&self) -> Result<Vec<crate::Diagnostic>, Error> {
        on_large_stack(|| lint::lint(&self.request))
    }

    /// Lists what changed from the CRDs of `old` to those of this generator. Each side is as for [`lint`](Self::lint).
    ///
    /// ```
    /// let released = crdgen::Generator::new().path("examples/operator/crds");
    /// let changes = crdgen::Generator::new().path("examples/operator").diff(&released)?;
    /// assert!(!changes.is_breaking(), "{changes}");
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    #[cfg(feature = "yaml")]
    pub fn diff(&self, old: &Self) -> Result<crate::Changes, Error> {
        on_large_stack(|| diff::diff(&old.request, &self.request))
    }

    /// As [`diff`](Self::diff), with the same paths at a git revision as the old side.
    ///
    /// ```
    /// let error = crdgen::Generator::new().path("examples/operator").diff_from("no-such-tag").unwrap_err();
    /// assert_eq!(error.exit_code(), 2);
    /// ```
    #[cfg(feature = "yaml")]
    pub fn diff_from(&self, revision: &str) -> Result<crate::Changes, Error> {
        on_large_stack(|| diff::diff_from(revision, &self.request))
    }

    /// Makes the API reference alone. A path may also be CRD files, as for [`lint`](Self::lint).
    ///
    /// ```
    /// let output = crdgen::Generator::new().path("examples/operator").output_of(crdgen::Artifact::Docs, "-").docs()?;
    /// assert!(output.text().unwrap().contains("## Greeting"));
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    #[cfg(feature = "docs")]
    pub fn docs(&self) -> Result<Output, Error> {
        let generator = self.clone().generators([crate::Artifact::Docs]);
        on_large_stack(|| docs::docs(&generator.request))
    }

    /// Makes a valid object of each kind, with comments. A path may also be CRD files, as for [`lint`](Self::lint).
    ///
    /// ```
    /// let generator = crdgen::Generator::new().path("examples/operator").full_samples(true);
    /// let output = generator.output_of(crdgen::Artifact::Samples, "-").samples()?;
    /// assert!(output.text().unwrap().contains("kind: Greeting"));
    /// # Ok::<(), crdgen::Error>(())
    /// ```
    #[cfg(feature = "docs")]
    pub fn samples(&self) -> Result<Output, Error> {
        let generator = self.clone().generators([crate::Artifact::Samples]);
        on_large_stack(|| sample::samples(&generator.request))
    }

    /// Makes a JSON Schema for each served version, in the folder of [`Artifact::Schema`](crate::Artifact::Schema).
    /// A path may also be CRD files, as for [`lint`](Self::lint).
    ///
    /// ```
    /// let folder = tempfile::tempdir()?;
    /// let generator = crdgen::Generator::new().path("examples/operator");
    /// generator.output_of(crdgen::Artifact::Schema, folder.path()).json_schemas()?.write()?;
    /// assert!(folder.path().join("example.com/greeting_v1.json").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[cfg(feature = "validate")]
    pub fn json_schemas(&self) -> Result<Output, Error> {
        let generator = self.clone().generators([crate::Artifact::Schema]);
        on_large_stack(|| schema::json_schemas(&generator.request))
    }

    /// Reads the API, to judge objects by it. A path may also be CRD files, as for [`lint`](Self::lint).
    #[cfg(feature = "validate")]
    pub fn validator(&self) -> Result<crate::Validator, Error> {
        on_large_stack(|| crate::Validator::read(&self.request, &Rc::default()))
    }

    /// One that serves for the objects in these files alone.
    #[cfg(feature = "cli")]
    pub(crate) fn validator_for<'a>(
        mut self,
        files: impl Iterator<Item = &'a std::path::PathBuf> + Send,
    ) -> Result<crate::Validator, Error> {
        // A kind that is asked for must be found, whether or not an object is of it.
        if self.request.settings.kinds.is_none() {
            self.request.needed = on_large_stack(move || Ok(validate::needed::kinds_in(files)))?;
        }
        self.validator()
    }
}
