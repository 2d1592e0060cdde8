//! A project as an editor has it: unsaved buffers over the disk, and the last schemas that were whole.

mod buffers;
mod declaration;
mod forbidden;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use buffers::Buffers;
use crdgen_base::Error;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_check::{KubernetesVersion, PassedSchemas, RuleCost, rule_costs};
pub use declaration::Declaration;
use serde_json::Value;

use super::generate::select_for_outputs;
use super::lint::lint_source;
use super::validate;
use crate::model::KindVersion;
use crate::output::GroupKind;
use crate::pipeline::Readings;
use crate::pipeline::{
    Crd, PackageConfig, Reader, Report, Request, SourceOrigins, configure, on_large_stack,
};
use crate::pool::in_background;
use crate::settings::Settings;
use crate::source::{Files, TreeCache};
use crate::{Artifact, Generator, Validator};

/// The source that an editor has open. All paths are canonical.
pub struct Workspace {
    request: Request,
    /// The files of the roles that calls are held to, in place of the generated ones.
    roles: Vec<PathBuf>,
    buffers: Arc<Buffers>,
    trees: Arc<TreeCache>,
    passed: PassedSchemas,
    kinds: BTreeMap<GroupKind, KnownKind>,
    /// Every version that the last whole run found, also those that it did not select.
    seen: Vec<KindVersion>,
    validator: Option<Validator>,
    is_validator_current: bool,
    is_unread: bool,
}

/// A kind as it last was when all of its schema could be made.
struct KnownKind {
    crd: Value,
    origins: Arc<SourceOrigins>,
    settings: Settings,
    /// The folder of its package.
    home: Option<PathBuf>,
    /// Those that declare its types.
    files: BTreeSet<PathBuf>,
}

/// What a field or a type is in a CRD.
pub struct Part<'a> {
    /// Its path in an object.
    pub field: String,
    /// Its schema.
    pub schema: &'a Value,
    version: &'a Value,
    kubernetes: KubernetesVersion,
}

impl Part<'_> {
    /// The costs of the rules on it.
    pub fn costs(&self) -> Vec<RuleCost> {
        let mut costs = rule_costs(self.version, self.kubernetes);
        costs.retain(|cost| cost.field == self.field);
        costs
    }
}

fn either(outcome: Result<Vec<Diagnostic>, Error>) -> Vec<Diagnostic> {
    outcome.unwrap_or_else(|error| error.diagnostics().to_vec())
}

/// A bug that some half-typed text meets must not end the editor's server.
fn guarded<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    std::panic::catch_unwind(AssertUnwindSafe(|| on_large_stack(work))).unwrap_or_else(|_| {
        let fault = Diagnostic::new(Code::Unchecked, "crdgen met a bug of its own in this text");
        Err(fault
            .with_severity(Severity::Error)
            .with_help("please report it, with what `crdgen lint` prints")
            .into())
    })
}

impl Workspace {
    /// It reads the generator's paths.
    pub fn new(generator: Generator, roles: Vec<PathBuf>) -> Self {
        let buffers = Arc::new(Buffers::default());
        Self {
            // A download would hold up every answer, and rust-analyzer fetches the same crates.
            request: generator.offline(true).request,
            roles,
            trees: TreeCache::new(buffers.clone()),
            buffers,
            passed: PassedSchemas::default(),
            kinds: BTreeMap::new(),
            seen: Vec::new(),
            validator: None,
            is_validator_current: false,
            is_unread: true,
        }
    }

    /// With `None`, the file on disk counts again.
    pub fn set_buffer(&mut self, path: &Path, text: Option<String>) {
        self.buffers.set(path, text);
        self.trees.forget(path);
    }

    /// Whether `lint` has yet to run.
    pub fn is_unread(&self) -> bool {
        self.is_unread
    }

    /// All that `lint` would say.
    pub fn lint(&mut self) -> Vec<Diagnostic> {
        self.is_unread = false;
        self.trees.forget_changed_files();
        // It would grow with each edit.
        self.passed = PassedSchemas::default();
        let (diagnostics, seen) = self.read(&self.request.clone(), None);
        // In half-typed code a kind may only seem to be gone.
        if diagnostics.iter().all(|found| !found.is_error()) {
            self.kinds.retain(|kind, _| seen.contains(kind));
        }
        diagnostics
    }

    /// A quick part of `lint`: just the kinds that had a type in this file, and their packages.
    /// `None` if there are none.
    pub fn lint_kinds_of(&mut self, file: &Path) -> Option<Vec<Diagnostic>> {
        let (touched, unchanged): (Vec<_>, Vec<_>) =
            self.kinds.iter().partition(|(_, kind)| kind.files.contains(file));
        let homes: Option<BTreeSet<PathBuf>> =
            touched.iter().map(|(_, kind)| kind.home.clone()).collect();
        if touched.is_empty() {
            return None;
        }
        let paths = homes.map_or_else(|| self.request.paths.clone(), Vec::from_iter);
        let unchanged = unchanged.into_iter().map(|(name, _)| name.clone()).collect();
        // To follow the calls takes the whole program, so that waits for a pause.
        let request = Generator { request: Request { paths, ..self.request.clone() } }
            .infer_rbac(false)
            .request;
        Some(self.read(&request, Some(&unchanged)).0)
    }

    /// Gives the diagnostics, and the kinds that it has renewed. A quick run passes over the `unchanged`.
    fn read(
        &mut self,
        request: &Request,
        unchanged: Option<&BTreeSet<GroupKind>>,
    ) -> (Vec<Diagnostic>, BTreeSet<GroupKind>) {
        let mut made = BTreeMap::new();
        self.is_validator_current = false;
        let outcome = guarded(|| {
            let files = Rc::new(Files::on(Arc::clone(&self.trees)));
            let (config, report) = (configure(request, &files)?, Report::default());
            let readings = Readings::for_one_run(Rc::clone(&files));
            let reader = Reader::new(&config, &readings);
            let mut selections = select_for_outputs(&reader, &Artifact::SHIPPED, &report);
            match unchanged {
                Some(unchanged) => selections
                    .iter_mut()
                    .for_each(|it| it.kinds.retain(|name, _| !unchanged.contains(name))),
                None => {
                    let seen = selections.iter().flat_map(|selection| &selection.seen);
                    self.seen = seen.map(|found| found.kind_version.clone()).collect();
                    forbidden::report_forbidden_calls(&reader, &self.roles, &report);
                }
            }

            for shared in lint_source(&reader, &selections, &self.passed, &report) {
                let package = shared.owner().package;
                let Crd { names, object, origins: Some(origins) } = shared.crd else { continue };
                made.entry(GroupKind::of(&names))
                    .or_insert_with(|| KnownKind::new(object, origins, package));
            }
            report.into_warnings()
        });
        let renewed = made.keys().cloned().collect();
        let replaced = made.into_iter().filter_map(|(name, kind)| self.kinds.insert(name, kind));
        // A large schema takes milliseconds to free, and the answer need not wait for that.
        let replaced = Vec::from_iter(replaced);
        in_background(move || drop(replaced));
        (either(outcome), renewed)
    }

    /// What `validate` would say of a text, by the last kinds that were whole. `None` if there is
    /// no API.
    pub fn validate(&mut self, path: &Path, text: &str) -> Option<Vec<Diagnostic>> {
        if !std::mem::replace(&mut self.is_validator_current, true) {
            self.validator = guarded(|| self.new_validator()).ok();
        }
        Some(either(self.validator.as_ref()?.buffer(path, text)))
    }

    fn new_validator(&self) -> Result<Validator, Error> {
        // A folder with no Rust may hold CRD files.
        if self.kinds.is_empty() {
            return Validator::read(&self.request, &Rc::new(Files::on(Arc::clone(&self.trees))));
        }
        let kinds = self.kinds.values().map(|kind| {
            validate::Kind::new(kind.crd.clone(), kind.origins.clone(), kind.settings.clone())
        });
        Ok(Validator::of(kinds.collect(), self.seen.clone(), &self.request))
    }

    /// The first use of a field or a type of this file in a CRD.
    pub fn part(&self, file: &Path, wanted: &Declaration<'_>) -> Option<Part<'_>> {
        let kinds = self.kinds.values().filter(|kind| kind.files.contains(file));
        kinds
            .flat_map(|kind| kind.origins.0.iter().enumerate().map(move |version| (kind, version)))
            .find_map(|(kind, (index, origins))| {
                let version = &kind.crd["spec"]["versions"][index];
                let mut places = Vec::new();
                origins.schema.each_declaration(&mut |span, pointer, field| {
                    let is_it = || {
                        Declaration::at(&span.file.text, span.range.start).as_ref() == Some(wanted)
                    };
                    if span.file.path == file && span.text().ends_with(wanted.name()) && is_it() {
                        places.push((pointer.to_owned(), field.to_owned()));
                    }
                });
                // What kube's derive makes around a spec has the spec's place too.
                let is_root = |(pointer, _): &(String, String)| pointer.is_empty();
                let spec = places.iter().position(|(pointer, _)| pointer == "/properties/spec");
                let index =
                    spec.or_else(|| places.iter().position(|place| !is_root(place))).unwrap_or(0);
                let (pointer, field) = places.into_iter().nth(index)?;
                let schema = version["schema"]["openAPIV3Schema"].pointer(&pointer)?;
                Some(Part { field, schema, version, kubernetes: kind.settings.checks().kubernetes })
            })
    }
}

impl KnownKind {
    fn new(crd: Value, origins: SourceOrigins, package: &PackageConfig) -> Self {
        let home = package.target.package.as_ref().map(|manifest| manifest.dir.clone());
        let mut files = BTreeSet::new();
        for version in &origins.0 {
            version.schema.each_declaration(&mut |span, _, _| {
                if !files.contains(&span.file.path) {
                    files.insert(span.file.path.clone());
                }
            });
        }
        Self { crd, origins: origins.into(), settings: package.settings.clone(), home, files }
    }
}
