//! What the caller asked for, by flags or by calls of `Generator`.

use std::path::{Path, PathBuf};

use crdgen_base::boundary::Boundary;
use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use crdgen_base::{Error, ErrorExt};

use crate::build_script::BuildScript;
use crate::manifest::Supplied;
use crate::output::{GroupKind, Invocation};
use crate::settings::Settings;
use crate::source::project_around;

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    pub paths: Vec<PathBuf>,
    /// The top layer, over those of the manifests.
    pub settings: Settings,
    /// Storage versions that name no kind.
    pub storage_versions: Vec<String>,
    /// CRDs to take beside those of the source.
    pub supplied: Vec<Supplied>,
    /// CRDs to take in place of the source, which is then not read.
    pub printed: Vec<Supplied>,
    /// The folder whose files are edited in place of the output's.
    pub patched: Option<PathBuf>,
    pub depfile: Option<PathBuf>,
    pub trusted: Vec<PathBuf>,
    pub build_script: Option<BuildScript>,
    /// Calls that could not be followed. A builder has no way to fail, so the run reports them.
    pub faults: Vec<Diagnostic>,
    /// If the kinds of all objects are known, the CRD files of other kinds need no parsing.
    #[cfg_attr(not(feature = "yaml"), expect(dead_code))]
    pub needed: Option<Vec<GroupKind>>,
    /// The process ends after this run.
    pub ends_process: bool,
}

impl Request {
    /// With none, a build script means its own package, and any other caller the project that it is in.
    pub fn paths_or_default(&self) -> Vec<PathBuf> {
        match &self.build_script {
            _ if !self.paths.is_empty() => self.paths.clone(),
            Some(script) => vec![script.package_dir.clone()],
            None => vec![project_around(Path::new("."))],
        }
    }

    /// The warnings that the caller's `allow` and `deny-warnings` leave of these and of its own calls.
    pub fn review(&self, diagnostics: Vec<Diagnostic>) -> Result<Vec<Diagnostic>, Error> {
        let all = self.faults.iter().cloned().chain(diagnostics);
        let left = Vec::from_iter(all.filter_map(|found| self.settings.apply_lint_levels(found)));
        if left.iter().any(Diagnostic::is_error) { Err(Error::new(left)) } else { Ok(left) }
    }

    /// Freeing all that was read takes a tenth of a run, and the end of the process does it at once.
    pub fn discard<T>(&self, large: T) {
        if self.ends_process {
            std::mem::forget(large);
        }
    }

    /// The projects of the run, and every place that the caller has named.
    pub fn boundary(&self) -> Boundary {
        if self.build_script.is_some() {
            return Boundary::lifted();
        }
        let mut boundary = Boundary::default();
        for path in self.paths_or_default() {
            boundary.extend(Boundary::around(&path));
        }
        for place in self.settings.paths().chain(&self.patched).chain(&self.depfile) {
            boundary.trust_unless_linked_away(place);
        }
        for place in &self.trusted {
            boundary.trust(place);
        }
        boundary
    }

    pub fn invocation(&self) -> Invocation<'_> {
        Invocation {
            format: self.settings.format,
            patch_from: self.patched.as_deref(),
            depfile: self.depfile.as_deref(),
            build_script: self.build_script.as_ref(),
        }
    }
}
