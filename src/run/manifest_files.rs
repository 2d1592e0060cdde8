//! Finds the CRDs in YAML and JSON files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Diagnostic, SourceFile};
use crdgen_base::input;
use crdgen_krm::manifest::{self, Manifest};

use crate::Format;
use crate::output::CRD;
use crate::source::Files;

pub(super) struct CrdFile {
    pub path: PathBuf,
    pub crds: Vec<Manifest>,
    pub fault: Option<Diagnostic>,
}

/// Whether a path stands for Rust source alone. In a folder that is no crate, manifests count too.
pub(super) fn is_source(path: &Path) -> bool {
    match path.is_dir() {
        true => path.join("Cargo.toml").is_file(),
        false => super::is_rust_file(path) || path.ends_with("Cargo.toml"),
    }
}

/// A file, standard input, or each file of a folder that names a CRD or cannot be read.
pub(super) fn read(path: &Path, files: &Files) -> Vec<CrdFile> {
    let parsed = |path: &Path, text: Result<String, Diagnostic>| {
        files.note_read(path);
        let (crds, fault) = match text.and_then(|text| crds_in(path, text)) {
            Ok(crds) => (crds, None),
            Err(fault) => (Vec::new(), Some(fault)),
        };
        CrdFile { path: path.to_owned(), crds, fault }
    };
    if !path.is_dir() {
        return vec![parsed(path, input::read_manifest(path))];
    }
    let mut found = Vec::new();
    for entry in input::files_under(path, |file| Format::of_path(file).is_some()) {
        match entry {
            Ok(file) => found.extend(
                input::read_if_it_names(&file, &[CRD]).transpose().map(|text| parsed(&file, text)),
            ),
            Err(fault) => {
                found.push(CrdFile { path: path.to_owned(), crds: Vec::new(), fault: Some(fault) })
            }
        }
    }
    drop_patches(&mut found);
    found
}

fn crds_in(path: &Path, text: String) -> Result<Vec<Manifest>, Diagnostic> {
    let name = if input::is_standard(path) {
        input::name(path).to_owned()
    } else {
        crdgen_base::paths::canonical(path)
    };
    let file = SourceFile::normalized(name, text);
    let mut crds = Vec::new();
    for document in manifest::documents(&file)? {
        // The server's answer to a list call says only once what its items are.
        let is_typed_list = document.value["kind"] == "CustomResourceDefinitionList";
        let api_version = document.value["apiVersion"].clone();
        for mut object in document.into_objects() {
            if let Some(fields) = object.value.as_object_mut().filter(|_| is_typed_list) {
                fields.entry("kind").or_insert(CRD.into());
                fields.entry("apiVersion").or_insert(api_version.clone());
            }
            if object.value["kind"] == CRD {
                crds.push(object);
            }
        }
    }
    Ok(crds)
}

/// A kustomize patch has a CRD's `kind` and name, and only the parts that it changes.
/// One with no base and no kustomization near it may be a broken CRD, so it stays.
fn drop_patches(files: &mut [CrdFile]) {
    let is_partial = |crd: &Manifest| {
        let required = ["/spec/group", "/spec/names/kind", "/spec/scope", "/spec/versions"];
        required.iter().filter(|part| crd.value.pointer(part).is_none()).count() > 1
    };
    let name = |crd: &Manifest| crd.value["metadata"]["name"].to_string();
    let bases: HashSet<String> =
        files.iter().flat_map(|file| &file.crds).filter(|crd| !is_partial(crd)).map(name).collect();
    for file in files {
        let path = &file.path;
        file.crds.retain(|crd| {
            !is_partial(crd) || !(bases.contains(&name(crd)) || is_under_kustomization(path))
        });
    }
}

fn is_under_kustomization(file: &Path) -> bool {
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    crdgen_base::paths::canonical(file)
        .ancestors()
        .any(|folder| names.iter().any(|name| folder.join(name).is_file()))
}
