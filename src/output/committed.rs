//! Finds the CRDs that a repository holds, in plain files and in Helm templates.
//!
//! It only informs guesses, so it passes over a file that it cannot read.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use crdgen_base::input;
use serde_json::Value;

use super::object::CRD;
use super::parse;
use super::stored::objects_in;
use super::style::stamped_crates;
use super::template::Template;
use crate::model::KindVersion;
use crate::settings::Format;

/// These hold other projects' files.
const VENDORED: [&str; 2] = ["vendor", "node_modules"];

#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct CommittedFile {
    pub path: PathBuf,
    pub text: String,
    /// In a template, each action in a string is a word that stands for it.
    pub crds: Vec<Value>,
    /// The kinds of its other objects.
    pub other_kinds: Vec<String>,
    pub template: Option<Template>,
    /// It has the line by which crdgen knows its own files.
    pub is_stamped: bool,
    /// Some of it does not parse.
    pub is_broken: bool,
}

pub(crate) struct UnparsedFile {
    path: PathBuf,
    text: String,
    parsed: OnceCell<Option<CommittedFile>>,
}

impl UnparsedFile {
    /// `None` if the file cannot have the CRD of this kind.
    pub fn parsed_for(&self, kind: &KindVersion) -> Option<&CommittedFile> {
        let parse = || read(self.path.clone(), self.text.clone());
        let names_it = has_scalar(&self.text, &kind.group) && has_scalar(&self.text, &kind.kind);
        names_it.then(|| self.parsed.get_or_init(parse))?.as_ref()
    }
}

/// Whether a word stands in YAML or JSON as a whole value may, and not only in prose or a URL.
fn has_scalar(text: &str, word: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
        let after = text[at + word.len()..].trim_start_matches([' ', '\t']);
        text[..at].ends_with([' ', '\t', '"', '\''])
            && (after.is_empty() || after.starts_with(['\n', '\r', '"', '\'', ',', '}', '#']))
    })
}

/// The root of the git repository that a folder is in, or else the folder.
#[cfg(feature = "cli")]
pub(crate) fn repository_of(dir: &Path) -> &Path {
    crdgen_base::boundary::repository_of(dir).unwrap_or(dir)
}

/// Each file that names the kind `CustomResourceDefinition`, whether or not it holds one.
#[cfg(feature = "cli")]
pub(crate) fn find(root: &Path) -> Vec<CommittedFile> {
    unparsed(root).filter_map(|file| read(file.path, file.text)).collect()
}

/// As `find`, for a caller that needs few of them.
pub(crate) fn unparsed(root: &Path) -> impl Iterator<Item = UnparsedFile> + use<> {
    manifest_paths(root).filter_map(|path| {
        let text = input::read_manifest(&path).ok().filter(|text| text.contains(CRD))?;
        Some(UnparsedFile { path, text, parsed: OnceCell::new() })
    })
}

/// Each YAML or JSON file of a repository's own.
pub(crate) fn manifest_paths(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_searched = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_submodule = || entry.file_type().is_dir() && entry.path().join(".git").exists();
        entry.depth() == 0
            || !(name.starts_with('.')
                || VENDORED.contains(&&*name)
                || input::is_build_folder(entry.path())
                || is_submodule())
    };
    let entries =
        walkdir::WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_searched);
    let files = entries
        .flatten()
        .filter(|entry| entry.file_type().is_file() && Format::of_path(entry.path()).is_some());
    files.map(walkdir::DirEntry::into_path)
}

fn read(path: PathBuf, text: String) -> Option<CommittedFile> {
    let is_template = Template::is_likely(&path, &text);
    let template = is_template.then(|| Template::new(&path, &text).ok()).flatten();
    let plain = template.as_ref().map_or(text.as_str(), Template::masked);
    let (documents, is_whole) = match Format::of_path(&path)? {
        Format::Json => parse::until_error(serde_json::Deserializer::from_str(plain).into_iter()),
        Format::Yaml => parse::documents(plain),
    };
    let (mut crds, mut other_kinds) = (Vec::new(), Vec::new());
    for object in documents.into_iter().flat_map(objects_in) {
        match object["kind"].as_str() {
            // A kustomize patch names no kind.
            Some(CRD) if object["spec"]["names"]["kind"].is_string() => crds.push(object),
            Some(CRD) | None => {}
            Some(kind) => other_kinds.push(kind.to_owned()),
        }
    }
    let is_stamped = text.lines().any(|line| stamped_crates(line).is_some());
    Some(CommittedFile {
        path,
        text,
        crds,
        other_kinds,
        template,
        is_stamped,
        is_broken: !is_whole,
    })
}

/// The roles in a file that crdgen did not write. Their strings have their template text, and
/// their rules the tests of their conditions.
#[cfg(feature = "cli")]
pub(crate) fn roles_in(path: &Path) -> Vec<Value> {
    let may_have_roles = |text: &String| {
        text.contains("Role")
            && text.contains("verbs")
            && text.lines().all(|line| stamped_crates(line).is_none())
    };
    let Some(text) = input::read_manifest(path).ok().filter(may_have_roles) else {
        return Vec::new();
    };
    let text = Template::with_rule_conditions(&text).unwrap_or(text);
    let template = text.contains("{{").then(|| Template::new(path, &text).ok()).flatten();
    let plain = template.as_ref().map_or(text.as_str(), Template::masked);
    // One document of a template may not parse, and the others still count.
    let objects = crdgen_base::documents::split(plain).into_iter().filter_map(parse::document);
    let mut roles = Vec::from_iter(objects.flat_map(objects_in));
    roles.retain(|object| object["kind"] == "Role" || object["kind"] == "ClusterRole");
    template.iter().for_each(|template| roles.iter_mut().for_each(|role| template.reveal(role)));
    roles
}
