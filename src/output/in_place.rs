//! Updates objects in the files that hold them already, and keeps what people added there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use crdgen_base::paths::canonical;
use crdgen_base::{Error, input};
use crdgen_krm::{Node, NodeExt, Stream, StreamExt};
use serde_json::Value;

use super::object::ObjectId;
use super::target::Target;
use super::{joined, text};
use crate::settings::Format;

#[derive(Default)]
pub(super) struct Existing {
    /// Each place that was searched, with the kind of object that was looked for.
    searched: BTreeSet<(PathBuf, String)>,
    /// The files that speak of such objects, by the canonical paths that they are written to.
    files: BTreeMap<PathBuf, File>,
}

struct File {
    source: PathBuf,
    target: PathBuf,
    text: String,
    /// A file that does not parse is a fault only if it has to be edited.
    stream: Result<Stream, Error>,
    is_output: bool,
}

impl File {
    fn new(source: PathBuf, target: PathBuf, text: String) -> Self {
        Self { stream: Stream::named(&source, &text), source, target, text, is_output: false }
    }
}

impl Existing {
    /// Gives whether the files under `source` hold this object. Every copy of it is updated,
    /// and goes to the same place under `output`.
    pub fn update(
        &mut self,
        source: &Path,
        output: &Path,
        object: &Value,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<bool, Error> {
        let id = ObjectId::of(object).unwrap_or_default();
        if self.searched.insert((source.to_owned(), id.kind.clone())) && source.exists() {
            self.search(source, output, &id.kind, notes)?;
        }
        let (output, mut is_found) = (canonical(output), false);
        // The file itself may be a link that leads out of the folder.
        let is_in_output = |path: &Path, file: &File| {
            path.starts_with(&output)
                || file.target.parent().is_some_and(|folder| canonical(folder).starts_with(&output))
        };
        for (path, file) in &mut self.files {
            if !(file.text.contains(&id.name) || file.text.contains('\0'))
                || !is_in_output(path, file)
            {
                continue;
            }
            for document in file.stream.as_mut().map_err(|error| error.clone())?.documents_mut() {
                let copies =
                    document.root().objects().into_iter().filter(|stored| is_copy(stored, &id));
                for pointer in Vec::from_iter(copies.map(|copy| copy.pointer().to_owned())) {
                    document.edit(|root| {
                        let old: Value = root.node(&pointer)?.read()?;
                        root.identify_by(["rule"]).set(&pointer, &joined::object(&old, object))
                    })?;
                    (is_found, file.is_output) = (true, true);
                }
            }
        }
        Ok(is_found)
    }

    fn search(
        &mut self,
        source: &Path,
        output: &Path,
        kind: &str,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Error> {
        for entry in input::files_under(source, |path| Format::of_path(path).is_some()) {
            match entry.and_then(|path| Ok((input::read_if_it_names(&path, kind)?, path))) {
                Ok((Some(text), path)) => {
                    let below = path
                        .strip_prefix(source)
                        .ok()
                        .filter(|below| !below.as_os_str().is_empty());
                    let target =
                        below.map_or_else(|| output.to_owned(), |below| output.join(below));
                    self.files
                        .entry(canonical(&target))
                        .or_insert_with(|| File::new(path, target, text));
                }
                Ok((None, _)) => {}
                Err(fault) if fault.is_error() => return Err(fault.into()),
                Err(warning) => notes.push(warning),
            }
        }
        Ok(())
    }

    /// Adds a new object to a file that is there already. `false` if it is not.
    pub fn append(&mut self, path: &Path, object: &Value) -> Result<bool, Error> {
        let Some(text) = super::plan::read(path)? else { return Ok(false) };
        let file = self
            .files
            .entry(canonical(path))
            .or_insert_with(|| File::new(path.to_owned(), path.to_owned(), text));
        let stream = file.stream.as_mut().map_err(|error| error.clone())?;
        file.is_output = true;
        match stream.documents_mut() {
            [only] if only.root().is_list_of_objects() => {
                only.edit(|root| root.insert("/items/-", object))?
            }
            _ => stream.append(&text::yaml(object)?)?,
        }
        Ok(true)
    }

    pub fn searched_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.values().map(|file| canonical(&file.source))
    }

    pub fn into_targets(self) -> impl Iterator<Item = Target> {
        self.files.into_values().filter(|file| file.is_output).filter_map(|file| {
            let original = (file.source == file.target).then_some(file.text);
            Some(Target::Edited {
                path: file.target,
                original,
                text: file.stream.ok()?.to_string(),
            })
        })
    }
}

/// A kustomize patch has an object's kind and name too, but lacks what makes it whole.
fn is_copy(stored: &Node<'_>, id: &ObjectId) -> bool {
    let is_whole = match id.kind.as_str() {
        super::CRD => stored.at("/spec/names/kind").is_some(),
        "Role" => {
            stored.str_at("/metadata/namespace").is_none_or(|namespace| namespace == id.namespace)
        }
        _ => stored.at("/webhooks/0").is_none_or(|webhook| webhook.at("/sideEffects").is_some()),
    };
    is_whole
        && stored.object_kind() == Some(&id.kind)
        && stored.str_at("/metadata/name") == Some(&id.name)
}
