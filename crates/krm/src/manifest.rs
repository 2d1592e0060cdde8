//! A manifest as kubectl sends it to the server: JSON, with the place of each value in its file.
//!
//! It reads the tree that the editor edits, so the two cannot disagree. Unlike the editor it takes
//! what has no one spelling to keep: of two equal keys the last counts, and the key `on` is `true`.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile, Span};
use crdgen_base::{Step, limits};
use serde_json::{Map, Value};

use super::fault::{Fault, syntax_help};
use super::lines::Lines;
use super::plain::{is_surely_string, plain};
use super::tree::{Id, Kind, ROOT, Tree};
use super::{parse, unparsable};

/// A document, or an item of a list of objects.
pub struct LocatedObject {
    pub value: Value,
    pub source: ManifestSource,
}

/// Leads from a path in a manifest's value back to its file.
#[derive(Clone)]
pub struct ManifestSource {
    document: Arc<FileDocument>,
    root: Id,
}

struct FileDocument {
    tree: Tree,
    file: Arc<SourceFile>,
    /// Where the tree's text starts in the file.
    offset: usize,
    /// Whether `2.0` stays a float.
    keeps_fractions: bool,
    first_unparsable: OnceLock<Option<unparsable::Unparsable>>,
}

/// Each document of a YAML or JSON file.
pub fn documents(file: &Arc<SourceFile>) -> Result<Vec<LocatedObject>, Diagnostic> {
    read(file, |_| false)
}

/// As `documents`, but JSON is taken for the body of a request, in which `2.0` is no integer.
pub fn requests(file: &Arc<SourceFile>) -> Result<Vec<LocatedObject>, Diagnostic> {
    read(file, Tree::looks_like_json)
}

fn read(
    file: &Arc<SourceFile>,
    keeps_fractions: fn(&Tree) -> bool,
) -> Result<Vec<LocatedObject>, Diagnostic> {
    let trees = parse_as_kubectl(&file.text).map_err(|fault| {
        let span = Span::new(file, fault.range.unwrap_or_default());
        Diagnostic::new(fault.code, fault.message).at(&span).with_help(fault.help)
    })?;

    let mut room = limits::ALIASED_NODES;
    let mut offset = 0;
    let mut manifests = Vec::new();
    for tree in trees {
        room += tree.nodes.len() + tree.text.len() / limits::BYTES_PER_NODE;
        let document = FileDocument {
            keeps_fractions: keeps_fractions(&tree),
            tree,
            file: Arc::clone(file),
            offset,
            first_unparsable: OnceLock::new(),
        };
        offset += document.tree.text.len();
        let value = document.json(ROOT, 0, &mut room)?;
        let source = ManifestSource { document: Arc::new(document), root: ROOT };
        manifests.push(LocatedObject { value, source });
    }
    Ok(manifests)
}

/// The editor refuses these two forms, for it could not keep them.
fn parse_as_kubectl(text: &str) -> Result<Vec<Tree>, Fault> {
    /// Each costs a new parse.
    const MOST_JOINED_COMMENTS: usize = 50;

    // A lone carriage return is a line break.
    let mut text =
        if text.contains('\r') { text.replace('\r', "\n").into() } else { Cow::from(text) };
    // A comment may follow a quote or a bracket with no space between.
    for _ in 0..MOST_JOINED_COMMENTS {
        let parsed = parse::documents(&text);
        let at =
            parsed.as_ref().err().and_then(|fault| fault.range.as_ref()).map(|range| range.start);
        let is_joined = |at: &usize| {
            text[*at..].starts_with('#') && text[..*at].ends_with(['"', '\'', ']', '}'])
        };
        let Some(at) = at.filter(is_joined) else { return parsed };
        let end = text.line_end(at);
        text.to_mut().replace_range(at..end, &" ".repeat(end - at));
    }
    parse::documents(&text)
}

impl LocatedObject {
    /// The items of a list of objects, or else the document itself.
    pub fn into_objects(mut self) -> Vec<Self> {
        let document = &self.source.document;
        let list = document.field(self.source.root, "items");
        let (Some(list), Some(Value::Array(values))) = (list, self.value.get_mut("items")) else {
            return vec![self];
        };
        let items = document.items(list).iter().zip(std::mem::take(values));
        let source = |root: Id| ManifestSource { document: Arc::clone(document), root };
        items.map(|(item, value)| Self { value, source: source(*item) }).collect()
    }
}

impl ManifestSource {
    /// The node at `path` or the last on the way there, and whether it is the one.
    fn follow(&self, path: &[Step<'_>]) -> (Id, bool) {
        let mut id = self.root;
        for step in path {
            let next = match step {
                Step::Key(key) | Step::Name(key) => self.document.field(id, key),
                Step::Index(index) => self.document.items(id).get(*index).copied(),
            };
            let Some(next) = next else { return (id, false) };
            id = next;
        }
        (id, true)
    }

    /// The scalar at `path`, or else the last key on the way there.
    pub fn locate(&self, path: &[Step<'_>]) -> Span {
        let (tree, (id, is_complete)) = (&self.document.tree, self.follow(path));
        let value = self.document.span(id);
        let is_scalar = matches!(tree[tree.resolve(id)].kind, Kind::Scalar(_));
        if is_complete && is_scalar && !value.range.is_empty() {
            value
        } else {
            self.locate_key(path)
        }
    }

    /// The last key on the way to `path`.
    pub fn locate_key(&self, path: &[Step<'_>]) -> Span {
        let (id, _) = self.follow(path);
        self.document.span(self.document.tree[id].key().unwrap_or(id))
    }

    /// The first key that one of its maps has twice.
    pub fn repeated_key(&self) -> Option<Span> {
        let tree = &self.document.tree;
        let entry =
            tree.duplicate.filter(|entry| tree.ancestors(*entry).any(|id| id == self.root))?;
        Some(self.document.span(tree[entry].key()?))
    }

    /// The fault of valid YAML that kubectl cannot parse. The items of a list share it.
    pub fn unparsable(&self) -> Option<Diagnostic> {
        let FileDocument { tree, file, offset, first_unparsable, .. } = &*self.document;
        let found = first_unparsable.get_or_init(|| unparsable::find(tree)).as_ref()?;
        let span = Span::new(file, offset + found.part.start..offset + found.part.end);
        let message = format!("kubectl cannot parse this: {}", found.cause);
        Some(Diagnostic::new(Code::Parse, message).at(&span).with_help(found.help))
    }

    /// Warns of the bare words that were surely meant as strings: keys, and the values of a string's `enum`.
    pub fn misread_scalars(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        self.document.find_misread(self.root, &mut warnings);
        warnings
    }
}

impl FileDocument {
    /// A scalar's text, or a collection's start.
    fn span(&self, id: Id) -> Span {
        let node = &self.tree[self.tree.resolve(id)];
        let Some(place) = node.place else { return Span::new(&self.file, 0..0) };
        let end = if node.is_map() || node.is_list() { place.body() } else { place.end() };
        Span::new(&self.file, self.offset + place.body()..self.offset + end)
    }

    fn items(&self, list: Id) -> &[Id] {
        match &self.tree[self.tree.resolve(list)].kind {
            Kind::List(items) => items,
            _ => &[],
        }
    }

    fn field(&self, map: Id, key: &str) -> Option<Id> {
        let map = Some(self.tree.resolve(map)).filter(|map| self.tree[*map].is_map())?;
        let has_key = |entry: &Id| self.json_key(*entry).is_some_and(|name| name == key);
        let spelt_so = self.tree.child(map, key).filter(|_| self.tree.duplicate.is_none());
        // Only a key such as `true` or `8` has other spellings.
        if self.tree.duplicate.is_none() && plain(key).is_some_and(|read| read.is_string()) {
            return spelt_so;
        }
        spelt_so.or_else(|| self.tree.entries_by_strength(map).into_iter().find(has_key))
    }

    /// `None` for a key that JSON cannot have: null, or a collection.
    fn json_key(&self, entry: Id) -> Option<String> {
        match self.tree.scalar(self.tree.resolve(self.tree[entry].key()?))? {
            Value::Null => None,
            Value::String(key) => Some(key),
            other => Some(other.to_string()),
        }
    }

    /// `room` is how many more nodes may be made. Aliases could else multiply them without bound.
    fn json(&self, id: Id, depth: usize, room: &mut usize) -> Result<Value, Diagnostic> {
        let target = self.tree.resolve(id);
        if target != id && self.tree.ancestors(id).any(|ancestor| ancestor == target) {
            return Err(self.not_yaml(id, "this alias is inside its own anchor"));
        }
        if depth > limits::YAML_DEPTH {
            return Err(self.too_large(id));
        }
        match &self.tree[target].kind {
            Kind::List(items) => {
                self.spend(room, 1, id)?;
                items.iter().map(|item| self.json(*item, depth + 1, room)).collect()
            }
            Kind::Map(_) => self.json_object(target, depth, room).map(Value::Object),
            _ => {
                let text = self.tree.characters(target);
                self.spend(room, 1 + text.len() / limits::BYTES_PER_NODE, id)?;
                match self.tree.is_typed(target) {
                    true if self.keeps_fractions
                        && let Ok(number) = text.parse() =>
                    {
                        Ok(Value::Number(number))
                    }
                    true => plain(text).ok_or_else(|| self.not_yaml(id, "JSON has no such number")),
                    false if self.tree[target].standard_tag() == Some("binary") => {
                        let bytes = BASE64_STANDARD.decode(text.replace('\n', ""));
                        let bytes = bytes.map_err(|_| self.not_yaml(id, "this is not base64"))?;
                        Ok(String::from_utf8_lossy(&bytes).into())
                    }
                    false => Ok(text.into()),
                }
            }
        }
    }

    fn json_object(
        &self,
        map: Id,
        depth: usize,
        room: &mut usize,
    ) -> Result<Map<String, Value>, Diagnostic> {
        self.spend(room, 1, map)?;
        let mut fields = Map::new();
        let mut weakest_first = Cow::from(self.tree[map].children());
        if self.tree.has_merges {
            weakest_first = self.tree.entries_by_strength(map).into_iter().rev().collect();
        }
        for &entry in weakest_first.iter() {
            if self.tree.is_merge(entry) {
                let sources = self.tree.merge_sources(entry);
                self.spend(room, sources.len(), entry)?;
                if let Some(other) = sources.into_iter().find(|id| !self.tree[*id].is_map()) {
                    return Err(self.not_yaml(other, "only a map can be merged"));
                }
                continue;
            }
            let key = self.json_key(entry).ok_or_else(|| {
                self.not_yaml(
                    self.tree[entry].key().unwrap_or(entry),
                    "this cannot be a key in JSON",
                )
            })?;
            self.spend(room, 1 + key.len() / limits::BYTES_PER_NODE, entry)?;
            fields.insert(key, self.json(entry, depth + 1, room)?);
        }
        Ok(fields)
    }

    fn spend(&self, room: &mut usize, nodes: usize, at: Id) -> Result<(), Diagnostic> {
        *room = room.checked_sub(nodes).ok_or_else(|| self.too_large(at))?;
        Ok(())
    }

    fn not_yaml(&self, id: Id, cause: &str) -> Diagnostic {
        let span = self.span(id);
        Diagnostic::new(Code::Parse, format!("cannot read this as YAML: {cause}"))
            .at(&span)
            .with_help(syntax_help(&span.locate().source_line, &self.file.text))
    }

    fn too_large(&self, id: Id) -> Diagnostic {
        let message = format!(
            "this file is too large: its aliases may add {} values, and nest them {} deep",
            limits::ALIASED_NODES,
            limits::YAML_DEPTH,
        );
        Diagnostic::new(Code::TooLarge, message).at(&self.span(id)).with_help("use fewer aliases")
    }

    fn find_misread(&self, id: Id, warnings: &mut Vec<Diagnostic>) {
        let warning = |id: Id, read: &Value| {
            let span = self.span(id);
            Diagnostic::new(
                Code::MisreadScalar,
                format!("kubectl reads `{}` as `{read}`", span.text()),
            )
            .at(&span)
            .with_help("quote it")
        };
        let not_text = |id: Id| {
            let id = Some(self.tree.resolve(id));
            let id = id.filter(|id| !is_surely_string(self.tree.characters(*id)))?;
            self.tree.scalar(id).filter(|read| read.is_boolean() || read.is_number())
        };
        for member in self.tree.members(id) {
            if let Some(key) = self.tree[member].key()
                && let Some(read) = not_text(key)
                && self.json_key(member).as_deref() != Some(self.tree.key_of(member))
            {
                warnings.push(warning(key, &read));
            }
            self.find_misread(member, warnings);
        }
        let is_string = self.field(id, "type").is_some_and(|ty| self.span(ty).text() == "string");
        if is_string && let Some(values) = self.field(id, "enum") {
            for value in self.items(values) {
                if let Some(read) = not_text(*value) {
                    warnings.push(warning(*value, &read).with_note("no string is equal to that"));
                }
            }
        }
    }
}
