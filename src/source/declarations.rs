//! Searches a project's text for a kind that a run did not find, before its CRD is dropped.
//!
//! It sees more than the reader: code that `cfg` turns off, examples, and calls of
//! macros. A false hit only keeps a file.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crdgen_base::diagnostic::shown;
use crdgen_base::limits;
use crdgen_base::names::has_word;

use super::files::{Disk, FileSystem, rust_files};
use super::syntax::lex;
use super::syntax::skim::{ItemKind, skim};

#[derive(Debug, Default)]
pub(crate) struct Declarations {
    /// Folders to search with all that is under them, and single files.
    places: BTreeSet<PathBuf>,
    /// The files that the run has read.
    read: BTreeSet<PathBuf>,
    /// Most runs drop nothing, so the files are read only when asked.
    texts: OnceLock<Vec<(PathBuf, String)>>,
}

impl Declarations {
    pub fn new(places: BTreeSet<PathBuf>, read: BTreeSet<PathBuf>) -> Self {
        Self { places, read, texts: OnceLock::new() }
    }

    /// A file that the run has not read, and that has this text.
    pub fn unread_with(&self, text: &str) -> Option<&Path> {
        let texts = self.texts.get_or_init(|| self.read());
        let is_it = |(path, whole): &&(PathBuf, String)| {
            whole.contains(text) && !self.read.contains(path) && !is_orphan(path, texts)
        };
        texts.iter().find(is_it).map(|(path, _)| path.as_path())
    }

    /// The file and the line that may define a kind, or just one version of it.
    pub fn find(&self, group: &str, kind: &str, version: Option<&str>) -> Option<String> {
        let texts = self.texts.get_or_init(|| self.read());
        let has_group_marker =
            texts.iter().any(|(_, text)| text.contains("groupName") && text.contains(group));
        let may_define = |(path, text): &&(PathBuf, String)| {
            (has_word(text, kind) || has_word(text, &format!("{kind}Spec")))
                && !is_orphan(path, texts)
        };
        texts.iter().filter(may_define).find_map(|(path, text)| {
            // The kind may be a dependency's, or one that is compiled and handed to crdgen.
            let supplied = text.find(&format!("{kind}::crd(")).filter(|_| version.is_none());
            let is_in_path = |version| path.with_extension("").iter().any(|name| name == version);
            let may_be_of_version = version.is_none_or(|it| is_in_path(it) || has_word(text, it));
            let search = Search { group, kind, version, has_group_marker, may_be_of_version };
            let offset = supplied.or_else(|| search.among_items(text, 0..text.len(), 0))?;
            Some(format!("{}:{}", shown(path).display(), text[..offset].matches('\n').count() + 1))
        })
    }

    fn read(&self) -> Vec<(PathBuf, String)> {
        let paths = BTreeSet::from_iter(self.places.iter().flat_map(|place| rust_files(place)));
        paths
            .into_iter()
            .filter_map(|path| Disk.read(&path).ok().map(|text| (path, text)))
            .collect()
    }
}

/// Whether a file in a package's `src` is in no build, since no other code names its module.
fn is_orphan(file: &Path, texts: &[(PathBuf, String)]) -> bool {
    let module =
        if file.ends_with("mod.rs") { file.with_file_name("") } else { file.with_extension("") };
    let source_folder = file
        .ancestors()
        .find(|dir| dir.ends_with("src") && Disk.is_file(&dir.with_file_name("Cargo.toml")));
    let (Some(name), Some(source_folder)) =
        (module.file_name().and_then(OsStr::to_str), source_folder)
    else {
        return false;
    };
    let manifest = Disk.read(&source_folder.with_file_name("Cargo.toml"));
    let is_root = matches!(name, "lib" | "main")
        || file.starts_with(source_folder.join("bin"))
        || manifest.is_ok_and(|text| text.contains(&format!("{name}.rs")));
    // `automod` declares every file of a folder, and names none.
    let names_it = |text: &str| {
        lex::has_word(text, name)
            || text.contains(&format!("{name}.rs"))
            || text.contains(&format!("{name}/mod.rs"))
            || text.contains(&format!("r#{name}"))
            || text.contains("automod")
    };
    !is_root && !texts.iter().any(|(path, text)| path != file && names_it(text))
}

struct Search<'a> {
    group: &'a str,
    kind: &'a str,
    /// Some module may be marked as being of the group.
    has_group_marker: bool,
    version: Option<&'a str>,
    /// The file or its path names the version, as that of a kind with the root marker must.
    may_be_of_version: bool,
}

impl Search<'_> {
    /// The offset of an item that may define the kind.
    fn among_items(&self, text: &str, range: Range<usize>, depth: usize) -> Option<usize> {
        let Some(skimmed) = skim(text, range.clone()).ok().filter(|_| depth < limits::CHAIN) else {
            return has_word(&text[range.clone()], self.kind).then_some(range.start);
        };
        skimmed.items.into_iter().find_map(|item| {
            let is_hit = match item.kind {
                ItemKind::Mod
                    if self.is_versioned(
                        &text[item.range.start..item.attributes_end],
                        &text[item.range.clone()],
                    ) =>
                {
                    true
                }
                ItemKind::Mod => return self.among_items(text, item.body?, depth + 1),
                ItemKind::Struct | ItemKind::Enum | ItemKind::Alias => {
                    self.is_root(&text[item.lead..item.attributes_end], &text[item.name.clone()])
                }
                ItemKind::MacroCall | ItemKind::MacroRules => {
                    let whole = &text[item.range.clone()];
                    has_word(whole, self.kind) && self.version.is_none_or(|it| has_word(whole, it))
                }
                _ if self.version.is_some() => false,
                // It may have moved to a dependency that is not on disk.
                ItemKind::Use => {
                    let import = &text[item.range.clone()];
                    let is_of_own_crate =
                        ["crate", "self", "super"].iter().any(|word| has_word(import, word));
                    has_word(import, self.kind) && !is_of_own_crate
                }
                ItemKind::Impl => {
                    let header = &text[item.name.clone()];
                    has_word(header, "CustomResourceExt") && has_word(header, self.kind)
                }
                _ => false,
            };
            is_hit.then_some(item.name.start)
        })
    }

    /// Whether a module has Stackable's macro, which names a kind after its spec.
    fn is_versioned(&self, attributes: &str, module: &str) -> bool {
        let quotes = |text: &str, word: &str| text.contains(&format!("\"{word}\""));
        lex::has_word(attributes, "versioned")
            && quotes(module, self.group)
            && (quotes(module, self.kind) || has_word(module, &format!("{}Spec", self.kind)))
            && self.version.is_none_or(|version| quotes(attributes, version))
    }

    /// `above` has a type's attributes and comments.
    fn is_root(&self, above: &str, name: &str) -> bool {
        let attributes: String =
            above.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let quotes = |word: &str| attributes.contains(&format!("\"{word}\""));
        let is_derived = quotes(self.kind)
            && (quotes(self.group) || !attributes.contains("group"))
            && self.version.is_none_or(quotes);
        let is_marked = name == self.kind
            && above.contains("object:root")
            && self.has_group_marker
            && self.may_be_of_version;
        let is_left_out = self.version.is_some() && above.contains("kubebuilder:skipversion");
        (is_derived || is_marked) && !is_left_out
    }
}
