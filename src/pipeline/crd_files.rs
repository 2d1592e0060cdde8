//! Finds the CRDs in YAML and JSON files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_base::paths::canonical;
use crdgen_base::{Error, Step, input};
use crdgen_check::Origins;
use crdgen_krm::manifest::{LocatedObject, ManifestSource};
use serde_json::Value;

use super::configure::redirected;
use super::crd_texts::{self, CrdFile};
use super::kustomize::is_under_kustomization;
use super::report::Report;
use super::request::Request;
use super::select::is_named;
use crate::model::KindVersion;
use crate::output::CRD;
use crate::pool::in_background;
use crate::settings::{Artifact, Format, Settings};
use crate::source::{self, Files};

/// A request's paths, sorted into Rust source and files of CRDs. A folder may have both.
pub(crate) struct Inputs {
    /// The request with only the paths of Rust source, if it has any.
    pub source: Option<Request>,
    crd_files: Vec<CrdFile>,
}

/// A CRD of a file, with the settings of the crate that the file lies in.
pub(crate) struct StoredCrd {
    pub object: Value,
    pub origins: FileOrigins,
    pub settings: Settings,
    pub redirected: Vec<Artifact>,
    file: PathBuf,
}

pub(crate) struct FileOrigins(pub ManifestSource);

impl Origins for FileOrigins {
    fn spans(&self, path: &[Step<'_>]) -> Vec<Span> {
        vec![self.0.locate(path)]
    }

    fn is_approximate(&self) -> bool {
        false
    }
}

impl Inputs {
    pub fn of(request: &Request, files: &Files) -> Result<Self, Error> {
        request.review(Vec::new())?;
        files.boundary().extend(request.boundary());

        let (mut paths, mut crd_files) = (Vec::new(), Vec::new());
        for path in meant_paths(request) {
            let mut found = if is_source(&path) { Vec::new() } else { read(&path, request, files) };
            let holds_rust = || {
                path.is_dir()
                    && input::files_under(&path, source::is_rust_file).iter().any(Result::is_ok)
            };
            if found.is_empty() || holds_rust() {
                // Beside the source, a chart's template is only a copy of what that gives.
                found.retain(|file| !file.is_template());
                paths.push(path);
            }
            crd_files.extend(found);
        }
        let source = (!paths.is_empty()).then(|| Request { paths, ..request.clone() });
        Ok(Self { source, crd_files })
    }

    /// Those that the request selects.
    pub fn stored_crds(
        self,
        request: &Request,
        files: &Files,
        report: &Report,
    ) -> Result<Vec<StoredCrd>, Diagnostic> {
        let mut stored = Vec::new();
        for CrdFile { path, crds, fault } in self.crd_files {
            let configured = settings_for(&path, files)?;
            let settings = configured.clone().merge(&request.settings);
            let redirected = redirected(&settings, &configured);
            report.extend_under(fault, &settings);

            let selected = crds.into_iter().filter(|crd| is_selected(&crd.value, request));
            stored.extend(selected.map(|LocatedObject { value, source }| StoredCrd {
                object: value,
                origins: FileOrigins(source),
                settings: settings.clone(),
                redirected: redirected.clone(),
                file: path.clone(),
            }));
        }
        Ok(stored)
    }
}

impl StoredCrd {
    pub(super) fn not_of_v1(&self, request: &Request) -> Option<Diagnostic> {
        let spec = &self.object["spec"];
        if self.object["apiVersion"] == "apiextensions.k8s.io/v1" && spec["versions"].is_array() {
            return None;
        }
        let error = Diagnostic::new(Code::Parse, "this is no CRD of `apiextensions.k8s.io/v1`")
            .at(&self.origins.0.locate(&[Step::Key("apiVersion")]))
            .with_help("convert it to that version");
        let may_be_patch = !spec["names"].is_object() && !request.paths.contains(&self.file);
        Some(if may_be_patch { error.into_skipped() } else { error })
    }
}

fn is_selected(crd: &Value, request: &Request) -> bool {
    let kind_version = KindVersion::names_of(crd);
    request
        .settings
        .kinds
        .as_ref()
        .is_none_or(|kinds| kinds.iter().any(|kind| is_named(&kind_version, kind)))
}

/// Those of the crate that the file lies in, so that its CRDs are judged as its source is.
fn settings_for(path: &Path, files: &Files) -> Result<Settings, Diagnostic> {
    let path = canonical(path);
    let Some(dir) = path.ancestors().skip(1).find(|dir| dir.join("Cargo.toml").is_file()) else {
        return Ok(Settings::default());
    };
    let package = files.manifest(dir)?;
    Ok(Settings::of_workspace(&*source::CargoToml::workspace_of(&package, files)?)?
        .merge(&Settings::of_package(&package)?))
}

impl CrdFile {
    fn is_template(&self) -> bool {
        let place = self.fault.as_ref().and_then(Diagnostic::span);
        place.is_some_and(|span| span.file.text.contains("{{"))
    }
}

/// With no path, a run in a folder of CRDs means those, and not the project above them.
pub(crate) fn meant_paths(request: &Request) -> Vec<PathBuf> {
    let here = Path::new(".");
    let may_mean_here = request.paths.is_empty() && request.build_script.is_none();
    if may_mean_here && !is_source(here) && manifests_naming(here, CRD).next().is_some() {
        return vec![here.to_owned()];
    }
    request.paths_or_default()
}

/// The text of each manifest under a folder that has this word, or why it cannot be read.
pub(crate) fn manifests_naming(
    folder: &Path,
    word: &str,
) -> impl Iterator<Item = (PathBuf, Result<String, Diagnostic>)> {
    let entries = input::files_under(folder, |file| Format::of_path(file).is_some());
    entries.into_iter().filter_map(move |entry| match entry {
        Ok(file) => input::read_if_it_names(&file, &[word]).transpose().map(|text| (file, text)),
        Err(fault) => Some((folder.to_owned(), Err(fault))),
    })
}

/// Whether a path stands for Rust source alone. In a folder that is no crate, manifests count too.
fn is_source(path: &Path) -> bool {
    match path.is_dir() {
        true => path.join("Cargo.toml").is_file(),
        false => source::is_rust_file(path) || path.ends_with("Cargo.toml"),
    }
}

/// A file, standard input, or each file of a folder that names a CRD or cannot be read.
fn read(path: &Path, request: &Request, files: &Files) -> Vec<CrdFile> {
    let needed = request.needed.as_deref();
    in_background(crdgen_check::prepare_for_rules);
    if !path.is_dir() {
        files.note_read(path);
        return crd_texts::parse(vec![(path.to_owned(), input::read_manifest(path))], needed);
    }
    let texts = Vec::from_iter(manifests_naming(path, CRD));
    texts.iter().filter(|(file, _)| file != path).for_each(|(file, _)| files.note_read(file));
    let mut found = crd_texts::parse(texts, needed);
    drop_patches(&mut found);
    found
}

/// A kustomize patch has a CRD's `kind` and name, and only the parts that it changes.
/// One with no base and no kustomization near it may be a broken CRD, so it stays.
fn drop_patches(files: &mut [CrdFile]) {
    let is_partial = |crd: &LocatedObject| {
        let required = ["/spec/group", "/spec/names/kind", "/spec/scope", "/spec/versions"];
        required.iter().filter(|part| crd.value.pointer(part).is_none()).count() > 1
    };
    let name = |crd: &LocatedObject| crd.value["metadata"]["name"].to_string();
    let bases: HashSet<String> =
        files.iter().flat_map(|file| &file.crds).filter(|crd| !is_partial(crd)).map(name).collect();
    for file in files {
        let path = &file.path;
        file.crds.retain(|crd| {
            !is_partial(crd) || !(bases.contains(&name(crd)) || is_under_kustomization(path))
        });
    }
}
