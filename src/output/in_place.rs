//! Updates objects in the files that hold them already, and keeps what people added there.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::paths::canonical;
use crdgen_base::{Error, input};
use crdgen_krm::{Node, NodeExt, Stream, StreamExt};
use serde_json::Value;

use super::losses::Replacement;
use super::object::{GroupKind, ObjectId};
use super::ownership::{Coverage, KindStatus};
use super::target::Target;
use super::template::Template;
use super::{conditional_rules, joined, text};
use crate::settings::{Format, Settings};

#[derive(Default)]
pub(super) struct Existing {
    /// Each place that was searched, with the kind of object that was looked for.
    searched: BTreeSet<(PathBuf, String)>,
    /// The files that speak of such objects, by the canonical paths that they are written to.
    files: BTreeMap<PathBuf, File>,
}

/// Where one output's objects are edited.
pub(super) struct Site<'a> {
    /// The folder or file that is read. Each file goes to the same place under `output`.
    pub source: &'a Path,
    pub output: &'a Path,
    /// The canonical paths of the run's other outputs.
    pub others: &'a BTreeSet<PathBuf>,
    /// The `helm` setting says that its files are templates.
    pub has_templates: bool,
}

struct File {
    source: PathBuf,
    target: PathBuf,
    text: String,
    /// A file that does not parse is a fault only if it has to be edited.
    editable: Result<Editable, Error>,
    is_output: bool,
}

/// A file's documents. Those of a template have its actions masked.
pub(crate) struct Editable {
    /// The byte order mark that the file starts with, if any.
    bom: String,
    stream: Stream,
    template: Option<Template>,
    /// The documents that hold an object of each name, of those that were read.
    by_name: HashMap<String, Vec<usize>>,
}

/// One copy of an object, before and after its edit.
pub(crate) struct Updated {
    old: Value,
    new: Value,
}

impl<'a> Site<'a> {
    pub fn new(
        patch_from: Option<&'a Path>,
        output: &'a Path,
        others: &'a BTreeSet<PathBuf>,
        settings: &Settings,
    ) -> Self {
        Self {
            source: patch_from.unwrap_or(output),
            output,
            others,
            has_templates: settings.helm.is_some(),
        }
    }
}

impl File {
    fn new(source: PathBuf, target: PathBuf, text: String, site: &Site<'_>) -> Self {
        let editable = Editable::new(&source, &text, site.has_templates);
        Self { editable, source, target, text, is_output: false }
    }
}

impl Editable {
    pub fn new(path: &Path, text: &str, is_template: bool) -> Result<Self, Error> {
        let (bom, text) = crdgen_base::input::split_bom(text);
        let is_template = is_template || Template::is_likely(&canonical(path), text);
        let template = is_template.then(|| Template::new(path, text)).transpose()?;
        let stream = Stream::named(path, template.as_ref().map_or(text, Template::masked))?;
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, document) in stream.documents().iter().enumerate() {
            for name in document
                .root()
                .objects()
                .iter()
                .filter_map(|object| object.str_at("/metadata/name"))
            {
                let places = by_name.entry(name.to_owned()).or_default();
                places.extend((places.last() != Some(&index)).then_some(index));
            }
        }
        Ok(Self { bom: bom.to_owned(), stream, template, by_name })
    }

    /// Updates each copy of an object.
    pub fn update(&mut self, object: &Value) -> Result<Vec<Updated>, Error> {
        let (id, mut replaced) = (ObjectId::of(object).unwrap_or_default(), Vec::new());
        let template = self.template.as_ref();
        for index in self.by_name.get(&id.name).into_iter().flatten() {
            let document = &mut self.stream.documents_mut()[*index];
            let copies =
                document.root().objects().into_iter().filter(|stored| is_copy(stored, &id));
            for pointer in Vec::from_iter(copies.map(|copy| copy.pointer().to_owned())) {
                replaced.push(document.edit(|root| {
                    let old: Value = root.node(&pointer)?.read()?;
                    let mut new = joined::in_template(&old, object, template);
                    if let Some(template) = template.filter(|it| it.has_inner_conditions())
                        && old["rules"].is_array()
                    {
                        conditional_rules::update(&mut root.at(&pointer)?, &old, object, template)?;
                        new["rules"] = root.node(&format!("{pointer}/rules"))?.read()?;
                    }
                    root.identify_by(["rule"]).set(&pointer, &new)?;
                    Ok(Updated { old, new })
                })?);
            }
        }
        Ok(replaced)
    }

    /// Whether it has an object of this kind whose name only the chart knows.
    fn has_templated_name(&self, kind: &str) -> bool {
        let Some(template) = &self.template else { return false };
        let roots = Vec::from_iter(self.stream.documents().iter().map(|document| document.root()));
        roots.iter().flat_map(Node::objects).any(|object| {
            object.object_kind() == Some(kind)
                && object.str_at("/metadata/name").is_some_and(|name| template.has_action(name))
        })
    }

    fn append(&mut self, object: &Value) -> Result<(), Error> {
        match self.stream.documents_mut() {
            [only] if only.root().is_list_of_objects() => {
                only.edit(|root| root.insert("/items/-", object))
            }
            _ => self.stream.append(&text::yaml(object)?),
        }
    }

    pub fn into_text(self, path: &Path) -> Result<String, Error> {
        let text = self.stream.to_string();
        Ok(match self.template {
            Some(template) => self.bom + &template.unmask(path, &text)?,
            None => self.bom + &text,
        })
    }
}

impl Existing {
    /// Gives whether the site's files hold this object. Every copy of it is updated.
    pub fn update(
        &mut self,
        site: &Site<'_>,
        object: &Value,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<bool, Error> {
        let id = ObjectId::of(object).unwrap_or_default();
        if self.searched.insert((site.source.to_owned(), id.kind.clone())) && site.source.exists() {
            self.search(site, &id.kind, notes)?;
        }
        let (output, mut is_found) = (canonical(site.output), false);
        // The file itself may be a link that leads out of the folder.
        let is_in_output = |path: &Path, file: &File| {
            path.starts_with(&output)
                || file.target.parent().is_some_and(|folder| canonical(folder).starts_with(&output))
        };
        for (path, file) in &mut self.files {
            let may_hold_it = match &file.editable {
                Ok(editable) => editable.by_name.contains_key(&id.name),
                Err(_) => file.text.contains(&id.name) || file.text.contains('\0'),
            };
            if !may_hold_it || !is_in_output(path, file) {
                continue;
            }
            let editable = file.editable.as_mut().map_err(|error| error.clone())?;
            for Updated { old, new } in editable.update(object)? {
                let replacement = Replacement { path: &file.target, id: &id };
                notes.extend(replacement.used_versions(&old, object));
                notes.extend(replacement.revoked(&old, &new));
                (is_found, file.is_output) = (true, true);
            }
        }

        if !is_found && id.defines.is_none() {
            let hides_it = |(path, file): &(&PathBuf, &File)| {
                is_in_output(path, file)
                    && file.editable.as_ref().is_ok_and(|it| it.has_templated_name(&id.kind))
            };
            let hiding = self.files.iter().find(hides_it);
            notes.extend(
                hiding.map(|(_, file)| Replacement { path: &file.target, id: &id }.doubling()),
            );
        }
        Ok(is_found)
    }

    fn search(
        &mut self,
        site: &Site<'_>,
        kind: &str,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Error> {
        let Site { source, output, .. } = *site;
        let root = canonical(source);
        let is_others = |path: &Path| {
            canonical(path)
                .ancestors()
                .take_while(|above| *above != root)
                .any(|above| above.starts_with(&root) && site.others.contains(above))
        };
        for entry in
            input::files_under(source, |path| Format::of_path(path).is_some() && !is_others(path))
        {
            match entry.and_then(|path| Ok((input::read_if_it_names(&path, &[kind])?, path))) {
                Ok((Some(text), path)) => {
                    let below = path
                        .strip_prefix(source)
                        .ok()
                        .filter(|below| !below.as_os_str().is_empty());
                    let target =
                        below.map_or_else(|| output.to_owned(), |below| output.join(below));
                    self.files
                        .entry(canonical(&target))
                        .or_insert_with(|| File::new(path, target, text, site));
                }
                Ok((None, _)) => {}
                Err(fault) if fault.is_error() => return Err(fault.into()),
                Err(warning) => notes.push(warning),
            }
        }
        Ok(())
    }

    /// Adds a new object to a file that is there already. `false` if it is not.
    pub fn append(&mut self, site: &Site<'_>, path: &Path, object: &Value) -> Result<bool, Error> {
        let file = match self.files.entry(canonical(path)) {
            Entry::Occupied(known) if path.is_file() => known.into_mut(),
            entry => {
                let Some(text) = super::plan::read(path)? else { return Ok(false) };
                entry.or_insert_with(|| File::new(path.to_owned(), path.to_owned(), text, site))
            }
        };
        file.is_output = true;
        file.editable.as_mut().map_err(|error| error.clone())?.append(object)?;
        Ok(true)
    }

    /// Names each CRD of the project's groups that no kind gives under that name, in a file that is
    /// an output by itself. The files of an output folder are judged as leftovers.
    pub fn gone_kinds(&self, coverage: &Coverage) -> Vec<Diagnostic> {
        let mut notes = Vec::new();
        if !coverage.covers_workspace {
            return notes;
        }
        for file in self.files.values() {
            let Ok(editable) = &file.editable else { continue };
            if !self.searched.contains(&(file.source.clone(), super::CRD.to_owned())) {
                continue;
            }
            let roots = Vec::from_iter(editable.stream.documents().iter().map(|it| it.root()));
            for id in roots.iter().flat_map(Node::objects).filter_map(|object| crd_id(&object)) {
                let (code, cause) = match id.defines.as_ref().and_then(|it| coverage.kinds.get(it))
                {
                    None if coverage.knows_family(&id) => {
                        (Code::Kept, "which no kind gives".into())
                    }
                    // The server would serve only one of the two.
                    Some(KindStatus::Generated(name)) if *name != id.name => {
                        (Code::Overwrite, format!("and the CRD of its kind is now named `{name}`"))
                    }
                    _ => continue,
                };
                let message =
                    format!("`{}` still holds {id}, {cause}", shown(&file.target).display());
                let help =
                    "`in-place` takes no object out of a file; if it should go, delete it yourself";
                notes.push(Diagnostic::new(code, message).with_help(help));
            }
        }
        notes
    }

    pub fn searched_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.values().map(|file| canonical(&file.source))
    }

    pub fn into_targets(self) -> Result<Vec<Target>, Error> {
        let edited = |file: File| {
            let text = file.editable?.into_text(&file.source)?;
            let original = (file.source == file.target).then_some(file.text);
            Ok(Target::Edited { path: file.target, original, text })
        };
        self.files.into_values().filter(|file| file.is_output).map(edited).collect()
    }
}

fn crd_id(object: &Node<'_>) -> Option<ObjectId> {
    let group = object.str_at("/spec/group")?.to_owned();
    let kind = object.str_at("/spec/names/kind")?.to_owned();
    Some(ObjectId {
        kind: object.object_kind().filter(|kind| *kind == super::CRD)?.to_owned(),
        name: object.str_at("/metadata/name")?.to_owned(),
        defines: Some(GroupKind { group, kind }),
        ..ObjectId::default()
    })
}

/// A kustomize patch has an object's kind and name too, but lacks what makes it whole.
fn is_copy(stored: &Node<'_>, id: &ObjectId) -> bool {
    let is_whole = match id.kind.as_str() {
        super::CRD => stored.at("/spec/names/kind").is_some(),
        "Role" | "RoleBinding" | "ServiceAccount" => {
            stored.str_at("/metadata/namespace").is_none_or(|namespace| namespace == id.namespace)
        }
        _ => stored.at("/webhooks/0").is_none_or(|webhook| webhook.at("/sideEffects").is_some()),
    };
    is_whole
        && stored.object_kind() == Some(&id.kind)
        && stored.str_at("/metadata/name") == Some(&id.name)
}
