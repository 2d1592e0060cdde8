//! Updates CRDs in the files that hold them already, and keeps what people added there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::Format;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Node, Stream};
use crate::model::json::{is_unset, list};
use crate::source::canonical;
use crate::{Error, input};

#[derive(Default)]
pub(super) struct Existing {
    searched: BTreeSet<PathBuf>,
    /// The files that speak of CRDs, by their canonical paths.
    files: BTreeMap<PathBuf, File>,
}

struct File {
    path: PathBuf,
    text: String,
    stream: Result<Stream, Error>,
    is_output: bool,
}

impl File {
    fn open(path: PathBuf, text: String) -> Self {
        Self { stream: Stream::open(&path), path, text, is_output: false }
    }
}

impl Existing {
    /// Whether the files under `source` hold this CRD. Every copy of it is updated, and goes to the same place under `output`.
    pub fn update(&mut self, source: &Path, output: &Path, crd: &Value) -> Result<bool, Error> {
        if self.searched.insert(source.to_owned()) {
            for path in input::files_under(source).filter(|path| Format::of_path(path).is_some()) {
                let text = super::drift::read(&path)?.unwrap_or_default();
                if text.contains("CustomResourceDefinition") {
                    let below = path
                        .strip_prefix(source)
                        .ok()
                        .filter(|below| !below.as_os_str().is_empty());
                    let target =
                        below.map_or_else(|| output.to_owned(), |below| output.join(below));
                    self.files
                        .entry(canonical(&target))
                        .or_insert_with(|| File { path: target, ..File::open(path, text) });
                }
            }
        }
        let (name, mut is_found) = (crd["metadata"]["name"].as_str().unwrap_or_default(), false);
        // A kustomize patch names a CRD too, but holds no names.
        let is_it = |object: &Node<'_>| {
            object.str_at("/kind") == Some("CustomResourceDefinition")
                && object.str_at("/metadata/name") == Some(name)
                && object.at("/spec/names/kind").is_some()
        };
        for file in self
            .files
            .values_mut()
            .filter(|file| file.path.starts_with(output) && file.text.contains(name))
        {
            for document in file.stream.as_mut().map_err(|error| error.clone())?.documents_mut() {
                let copies: Vec<String> = document
                    .root()
                    .objects()
                    .into_iter()
                    .filter(is_it)
                    .map(|copy| copy.pointer().to_owned())
                    .collect();
                for copy in &copies {
                    document.edit(|root| {
                        let old: Value = root.node(copy)?.read()?;
                        root.identify_by(["rule"]).set(copy, &joined(&old, crd))
                    })?;
                    (is_found, file.is_output) = (true, true);
                }
            }
        }
        Ok(is_found)
    }

    /// Adds a new CRD to a file that is there already. `false` if it is not.
    pub fn append(&mut self, path: &Path, crd: &Value) -> Result<bool, Error> {
        if !path.is_file() {
            return Ok(false);
        }
        let file = self
            .files
            .entry(canonical(path))
            .or_insert_with(|| File::open(path.to_owned(), String::new()));
        let stream = file.stream.as_mut().map_err(|error| error.clone())?;
        file.is_output = true;
        match stream.documents_mut() {
            [only] if only.root().str_at("/kind") == Some("List") => {
                only.edit(|root| root.insert("/items/-", crd))?
            }
            _ => stream.append(
                &super::text::yaml(crd).map_err(|cause| Diagnostic::new(Code::TooLarge, cause))?,
            )?,
        }
        Ok(true)
    }

    pub fn into_files(self) -> impl Iterator<Item = (PathBuf, String)> {
        self.files
            .into_values()
            .filter(|file| file.is_output)
            .filter_map(|file| Some((file.path, file.stream.ok()?.to_string())))
    }
}

/// The generated CRD, with the parts of the old one that are not crdgen's to decide.
fn joined(old: &Value, generated: &Value) -> Value {
    let mut new = generated.clone();
    let spec = new["spec"].take();
    fill(&mut new, old);
    new["spec"] = spec;
    if let Some(conversion) = old["spec"].get("conversion") {
        let own = &mut new["spec"]["conversion"];
        let ca_bundle = conversion.pointer("/webhook/clientConfig/caBundle");
        if own.is_null() {
            *own = conversion.clone();
        } else if let Some((client, bundle)) =
            own.pointer_mut("/webhook/clientConfig").and_then(Value::as_object_mut).zip(ca_bundle)
        {
            client.entry("caBundle").or_insert(bundle.clone());
        }
    }
    let names = &mut new["spec"]["names"];
    let kind = names["kind"].as_str().unwrap_or_default().to_owned();
    for (key, default) in [("listKind", format!("{kind}List")), ("singular", kind.to_lowercase())] {
        match (names.as_object_mut(), old["spec"]["names"].get(key)) {
            (Some(names), Some(own)) if *own == default => {
                names.entry(key).or_insert(own.clone());
            }
            (Some(names), None) if names.get(key).is_some_and(|own| *own == default) => {
                drop(names.remove(key))
            }
            _ => {}
        }
    }
    keep_spelling(&mut new["spec"], &old["spec"]);
    new
}

/// Adds what only `old` has, at any depth.
fn fill(new: &mut Value, old: &Value) {
    let (Some(new), Some(old)) = (new.as_object_mut(), old.as_object()) else { return };
    for (key, value) in old {
        fill(new.entry(key).or_insert_with(|| value.clone()), value);
    }
}

/// Whether a key of a CRD means the same when it is left out.
fn is_void(key: &str, value: &Value) -> bool {
    match key {
        "default"
        | "example"
        | "additionalProperties"
        | "served"
        | "storage"
        | "status"
        | "items"
        | "not" => false,
        "subresources" | "properties" => value.as_object().is_some_and(Map::is_empty),
        "priority" => *value == 0,
        _ => is_unset(value),
    }
}

/// Where two spellings mean the same, takes the old: void keys, and the order of versions and of sets.
fn keep_spelling(new: &mut Value, old: &Value) {
    let (Some(new), Some(old)) = (new.as_object_mut(), old.as_object()) else { return };
    new.retain(|key, value| old.contains_key(key) || !is_void(key, value));
    for (key, theirs) in old {
        match (key.as_str(), new.get_mut(key)) {
            (_, None) => new.extend(is_void(key, theirs).then(|| (key.clone(), theirs.clone()))),
            ("default" | "example", _) => {}
            ("properties", Some(Value::Object(fields))) => {
                fields.iter_mut().for_each(|(name, field)| keep_spelling(field, &theirs[name]))
            }
            (key, Some(Value::Array(items))) => {
                let theirs = list(theirs);
                let position = |item: &Value| {
                    theirs.iter().position(|own| {
                        own == item || (own["name"].is_string() && own["name"] == item["name"])
                    })
                };
                let known: Vec<usize> = items.iter().filter_map(position).collect();
                if matches!(key, "required" | "enum" | "versions" | "shortNames" | "categories")
                    && !known.is_sorted()
                {
                    items.sort_by_key(|item| position(item).unwrap_or(usize::MAX));
                }
                for (index, item) in items.iter_mut().enumerate().filter(|_| key != "enum") {
                    keep_spelling(
                        item,
                        theirs.get(position(item).unwrap_or(index)).unwrap_or(&Value::Null),
                    );
                }
            }
            (_, Some(own)) => keep_spelling(own, theirs),
        }
    }
}
