//! Gives the new text of a file of manifests: the generated objects, and all in the old
//! text that is not this run's to drop.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::documents::is_separator;
use crdgen_base::input::split_bom;
use crdgen_base::plan;
use serde_json::Value;

use super::losses::{self, Replacement};
use super::object::{Identity, ObjectId, ObjectSet};
use super::ownership::{Coverage, Evidence, KindStatus, Verdict, family};
use super::parse;
use super::stored::{StoredDocument, StoredFile, generated_versions, objects_in, objects_of};
use super::style::{Style, json_file};
use crate::Artifact;
use crate::settings::{FileName, Format};

/// One file of manifests, as the source alone would have it.
#[derive(Debug)]
pub(super) struct ManifestFile {
    pub path: PathBuf,
    pub style: Style,
    pub crates: BTreeSet<String>,
    pub documents: Vec<Document>,
    /// The generators of this run that write here, whether or not they found anything.
    pub artifacts: BTreeSet<Artifact>,
    pub owner: OutputOwner,
}

#[derive(Debug)]
pub(super) struct Document {
    pub id: ObjectId,
    pub body: Body,
}

#[derive(Debug)]
pub(super) enum Body {
    /// As it stands in a YAML file.
    Yaml(String),
    Json(Value),
}

/// Why the run writes to a file, which decides what it may drop there.
#[derive(Clone, Debug)]
pub(super) enum OutputOwner {
    /// The caller named this very file.
    Named,
    /// The settings name it, so it stands for the whole project.
    Configured,
    /// This template gave it its name in an output folder.
    InFolder(PathBuf, FileName),
}

/// The objects that stay though the run did not generate them, by the reason.
#[derive(Default)]
struct Kept(BTreeMap<String, Vec<ObjectId>>);

/// What is to become of one old object.
enum Fate {
    Drop,
    Keep(Verdict),
}

const NOT_GENERATED: &str = "crdgen cannot show that it wrote this";

impl ManifestFile {
    /// The text that it has when there is nothing to keep.
    pub fn fresh_text(&self) -> Result<String, Diagnostic> {
        match self.style.format {
            Format::Json => json_file(self.json_objects().collect()),
            Format::Yaml => {
                let preamble = self.style.preamble(&self.crates);
                let parts =
                    [&*preamble].into_iter().chain(self.documents.iter().map(Document::yaml));
                Ok(Vec::from_iter(parts).concat())
            }
        }
    }

    pub fn renew(
        &self,
        old: Option<&str>,
        coverage: &Coverage,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<String, Diagnostic> {
        let fresh = self.fresh_text()?;
        let Some(old) = old.filter(|old| !plan::is_same(old, &fresh)) else { return Ok(fresh) };
        // Dropping one object can put another in crdgen's order. A second run must find nothing to do.
        let mut text = old.to_owned();
        loop {
            let mut renewal = Renewal {
                file: self,
                coverage,
                generated: self.documents.iter().map(|document| &document.id).collect(),
                replacements: self.documents.iter().map(|new| (new.id.identity(), new)).collect(),
                kept: Kept::default(),
                has_dropped: false,
                notes,
            };
            text = match self.style.format {
                Format::Json => renewal.json(&text)?,
                Format::Yaml => renewal.yaml(&text)?,
            };
            if !renewal.has_dropped {
                renewal.explain(!plan::is_same(old, &text));
                return Ok(text);
            }
        }
    }

    pub fn object(&self, id: &ObjectId) -> Option<Value> {
        self.documents.iter().find(|new| new.id.identity() == id.identity())?.object(&self.style)
    }

    fn json_objects(&self) -> impl Iterator<Item = Value> {
        self.documents.iter().filter_map(|document| match &document.body {
            Body::Json(object) => Some(object.clone()),
            Body::Yaml(_) => None,
        })
    }
}

impl Document {
    /// As a plain manifest would have it.
    fn object(&self, style: &Style) -> Option<Value> {
        match (&self.body, &style.chart) {
            (Body::Json(object), _) => Some(object.clone()),
            (Body::Yaml(text), Some(chart)) => parse::document(&chart.unwrap(text)?),
            (Body::Yaml(text), None) => parse::document(text),
        }
    }

    fn yaml(&self) -> &str {
        match &self.body {
            Body::Yaml(text) => text,
            Body::Json(_) => "",
        }
    }
}

/// crdgen writes CRDs by group and kind, and the other generators' objects after them.
fn rank(id: &ObjectId) -> impl Ord + '_ {
    (id.artifact(), id.defines.as_ref())
}

struct Renewal<'a> {
    file: &'a ManifestFile,
    coverage: &'a Coverage,
    generated: ObjectSet<'a>,
    replacements: HashMap<Identity<'a>, &'a Document>,
    kept: Kept,
    has_dropped: bool,
    notes: &'a mut Vec<Diagnostic>,
}

impl Renewal<'_> {
    fn yaml(&mut self, old: &str) -> Result<String, Diagnostic> {
        let file = self.file;
        let stored = StoredFile::split(old, &file.style);
        let fallback_family = self.fallback_family(&stored);
        let mut crates = file.crates.clone();
        let mut sorted: Vec<(&ObjectId, &str)> =
            file.documents.iter().map(|new| (&new.id, new.yaml())).collect();
        // People's documents, each with the generated object that it follows.
        let mut added: Vec<(Option<&ObjectId>, &str)> = Vec::new();
        let (mut last_in_order, mut anchor): (Option<&ObjectId>, _) = (None, None);

        let vouched = self.vouched_for(&stored);
        self.notes.extend(self.doubled(&stored));
        for document in &stored.documents {
            if self.is_replaced(document)? {
                self.notes.extend(self.losses(document, &stored));
                let comments = document.leading_comments();
                let is_now_header = stored.crates.is_none() && file.style.has_in_header(comments);
                if !comments.is_empty() && !is_now_header {
                    added.push((anchor, comments));
                }
                last_in_order = document.objects.first();
                anchor = last_in_order;
                continue;
            }
            let Some(id) = document.objects.first() else {
                if document.text.trim_matches(['-', ' ', '\r', '\n']).is_empty() {
                    continue;
                }
                if stored.crates.is_some() {
                    added.push((anchor, document.text));
                } else if !document.is_only_comments() {
                    return Err(losses::foreign_text(&file.path));
                } else if !file.style.has_in_header(document.text) {
                    added.push((anchor, document.text));
                }
                continue;
            };
            let is_in_order =
                stored.crates.is_some() && last_in_order.is_none_or(|last| rank(last) <= rank(id));
            let object = if is_in_order { document.as_generated(&file.style) } else { None };
            let is_generated = object.as_ref().is_some_and(|object| {
                self.has_its_place(id, object, fallback_family) || vouched.contains(id)
            });
            if object.is_some() && !is_generated {
                self.notes.extend(self.unvouched_grant(id, &stored));
            }
            let fate = match &stored.crates {
                Some(crates) => self
                    .fate(&Evidence { id, crates: Some(crates), is_generated }, object.is_some()),
                // A person or another tool wrote the file, so all that is not replaced stays.
                None => Fate::Keep(Verdict::Foreign),
            };
            if object.is_some() {
                last_in_order = Some(id);
            }
            let Fate::Keep(verdict) = fate else { continue };
            if object.is_some() && verdict != Verdict::Foreign {
                crates.extend(stored.crates.iter().flatten().cloned());
                sorted.push((id, document.text));
                anchor = Some(id);
            } else {
                added.push((anchor, document.text));
            }
            self.kept.add(id, verdict);
        }
        sorted.sort_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)));
        // With no `header-file`, a comment above the stamp is a person's, or a licence tool's.
        let own_header = if file.style.header.is_empty() { stored.header() } else { "" };
        Ok(interleave(own_header.to_owned() + &file.style.preamble(&crates), &sorted, &added))
    }

    fn json(&mut self, old: &str) -> Result<String, Diagnostic> {
        let values = serde_json::Deserializer::from_str(split_bom(old).1).into_iter::<Value>();
        let stored: Vec<Value> = match values.collect::<Result<Vec<_>, _>>() {
            Ok(values) => values.into_iter().flat_map(objects_in).collect(),
            Err(_) if !old.contains("kind") => {
                return Err(losses::foreign_text(&self.file.path));
            }
            Err(error) => {
                return Err(self.refusal(
                    &format!("is not JSON ({error}), so crdgen cannot tell what would be lost"),
                    "fix it, or delete it",
                ));
            }
        };
        let has_generated_form =
            json_file(stored.clone()).is_ok_and(|text| plan::is_same(old, &text));
        let mut objects: Vec<(ObjectId, Value)> = self
            .file
            .documents
            .iter()
            .map(|new| new.id.clone())
            .zip(self.file.json_objects())
            .collect();
        let mut added = Vec::new();
        let mut last_in_order: Option<ObjectId> = None;
        for object in stored {
            let Some(id) = ObjectId::of(&object) else {
                return Err(losses::foreign_text(&self.file.path));
            };
            let is_in_order = last_in_order.as_ref().is_none_or(|last| rank(last) <= rank(&id));
            let has_form = has_generated_form && is_in_order && id.artifact().is_some();
            if has_form {
                last_in_order = Some(id.clone());
            }
            if self.generated.contains(&id) {
                self.notes.extend(self.json_losses(&id, &object, has_generated_form));
                continue;
            }
            let is_generated = has_form && self.has_its_place(&id, &object, None);
            if let Fate::Keep(verdict) =
                self.fate(&Evidence { id: &id, crates: None, is_generated }, has_form)
            {
                self.kept.add(&id, verdict);
                if has_form { objects.push((id, object)) } else { added.push(object) }
            }
        }
        objects.sort_by(|(a, _), (b, _)| rank(a).cmp(&rank(b)));
        json_file(objects.into_iter().map(|(_, object)| object).chain(added).collect())
    }

    /// Whether the run generates what a document holds. It cannot replace just a part of one.
    fn is_replaced(&self, document: &StoredDocument<'_>) -> Result<bool, Diagnostic> {
        let (replaced, others): (Vec<_>, Vec<_>) =
            document.objects.iter().partition(|id| self.generated.contains(id));
        match (replaced.first(), others.first()) {
            (Some(replaced), Some(other)) => Err(self.refusal(
                &format!("has {replaced} and {other} in one document"),
                "part them with `---`, or update the file with `--in-place`",
            )),
            (replaced, _) => Ok(replaced.is_some()),
        }
    }

    /// The faults of replacing a document of a YAML file.
    fn losses(&self, old: &StoredDocument<'_>, stored: &StoredFile<'_>) -> Vec<Diagnostic> {
        let (file, mut faults) = (self.file, Vec::new());
        for id in &old.objects {
            let Some(document) = self.replacements.get(&id.identity()) else { continue };
            let new = document.yaml();
            if new == old.text {
                continue;
            }
            let replacement = Replacement { path: &file.path, id };
            let is_stamped_crd = stored.crates.is_some() && id.defines.is_some();
            if is_stamped_crd {
                let [had, has] = [old.text, new].map(generated_versions);
                let keeps_all = !had.is_empty() && had.iter().all(|version| has.contains(version));
                if keeps_all || old.as_generated(&file.style).is_some() {
                    faults.extend(replacement.live_versions(&had, &has, self.coverage));
                    continue;
                }
            }
            if stored.crates.is_some()
                && !is_stamped_crd
                && self.coverage.unread_part(stored.crates.as_ref()).is_none()
            {
                continue;
            }

            let is_it = |object: &Value| {
                object["kind"] == id.kind
                    && (old.objects.len() == 1 || object["metadata"]["name"] == id.name)
            };
            let old_object = objects_of(old.text).into_iter().find(is_it).unwrap_or_default();
            let new_object = document.object(&file.style).unwrap_or_default();
            if is_stamped_crd {
                // A person has added or changed it, so the source may never have had its versions.
                faults.extend(replacement.used_versions(&old_object, &new_object));
            } else if stored.crates.is_some() {
                faults.extend(replacement.partial_run(&old_object, &new_object, self.coverage));
            } else {
                let body = &old.text[old.leading_comments().len()..];
                let mut lost = losses::lost_parts(&old_object, &new_object);
                lost.extend(losses::lost_text(body, &old_object, new));
                faults.extend(replacement.takeover(&lost));
                faults.extend(replacement.used_versions(&old_object, &new_object));
            }
        }
        faults
    }

    /// JSON has no stamp, so its form is all that speaks for crdgen's having written it.
    fn json_losses(&self, id: &ObjectId, old: &Value, has_generated_form: bool) -> Vec<Diagnostic> {
        let replacement = Replacement { path: &self.file.path, id };
        let document = self.replacements.get(&id.identity());
        let new = document.and_then(|new| new.object(&self.file.style)).unwrap_or_default();
        if !has_generated_form {
            let mut faults = replacement.used_versions(old, &new);
            faults.extend(replacement.takeover(&losses::lost_parts(old, &new)));
            return faults;
        }
        let [old_versions, new_versions] = [old, &new].map(losses::version_names);
        let mut faults = replacement.live_versions(&old_versions, &new_versions, self.coverage);
        if new_versions.len() > 1 {
            faults.extend(replacement.takeover(losses::lost_conversion(old, &new).as_slice()));
        }
        if !self.coverage.covers_workspace {
            faults.extend(replacement.partial_run(old, &new, self.coverage));
        }
        faults
    }

    /// The fault of each new role or the like whose kind the file has under a name that a chart gives.
    fn doubled(&self, stored: &StoredFile<'_>) -> Vec<Diagnostic> {
        let ids = || stored.documents.iter().flat_map(|document| &document.objects);
        let templated =
            BTreeSet::from_iter(ids().filter(|id| id.name.contains("{{")).map(|id| &id.kind));
        let generated = self.file.documents.iter().map(|new| &new.id);
        let doubles =
            generated.filter(|new| templated.contains(&new.kind) && ids().all(|id| id != *new));
        doubles.map(|id| Replacement { path: &self.file.path, id }.doubling()).collect()
    }

    /// The roles, accounts and webhook configurations of a stamped file that crdgen has put there.
    ///
    /// A name that no marker has any more says nothing. But a person adds at the end, so what stands
    /// in crdgen's order above a generated object of its sort is crdgen's, and so is its binding.
    fn vouched_for<'s>(&self, stored: &'s StoredFile<'_>) -> HashSet<&'s ObjectId> {
        let ids = stored.documents.iter().flat_map(|document| &document.objects);
        let others =
            Vec::from_iter(ids.filter(|id| id.defines.is_none() && id.artifact().is_some()));
        let mut vouched = HashSet::new();
        let mut own_below: BTreeMap<Option<Artifact>, &ObjectId> = BTreeMap::new();
        for &id in others.iter().rev() {
            let is_in_order = |own: &&ObjectId| {
                own.kind.ends_with("Role") != id.kind.ends_with("Role")
                    || (&id.namespace, &id.name) < (&own.namespace, &own.name)
            };
            if self.coverage.knows_family(id) {
                own_below.insert(id.artifact(), id);
            } else if own_below.get(&id.artifact()).is_some_and(is_in_order) {
                vouched.insert(id);
            }
        }
        let names = BTreeSet::from_iter(vouched.iter().map(|id| &id.name));
        vouched.extend(
            others.iter().filter(|id| id.kind.ends_with("Binding") && names.contains(&id.name)),
        );
        vouched
    }

    /// The fault of a role in crdgen's exact form that may be a removed one, or a person's.
    fn unvouched_grant(&self, id: &ObjectId, stored: &StoredFile<'_>) -> Option<Diagnostic> {
        let is_written_here = id.defines.is_none()
            && id.artifact().is_some_and(|it| self.file.artifacts.contains(&it));
        if !is_written_here || self.coverage.unread_part(stored.crates.as_ref()).is_some() {
            return None;
        }
        let message = format!(
            "`{}` still holds {id}, which no marker gives",
            shown(&self.file.path).display()
        );
        Some(
            Diagnostic::new(Code::Overwrite, message)
                .with_help("delete it; if you keep it by hand, put a comment above it"),
        )
    }

    /// A stamp vouches for at least one document. If no other is known, as after a change of
    /// group, that is the first.
    fn fallback_family<'s>(&self, stored: &'s StoredFile<'_>) -> Option<&'s str> {
        let mut ids = stored.documents.iter().flat_map(|document| &document.objects);
        let first = ids.clone().next()?;
        let is_written_here =
            first.artifact().is_some_and(|artifact| self.file.artifacts.contains(&artifact));
        (is_written_here && !ids.any(|id| self.coverage.knows_family(id))).then(|| family(first))
    }

    /// Whether crdgen would have put this object in this file.
    fn has_its_place(&self, id: &ObjectId, object: &Value, fallback_family: Option<&str>) -> bool {
        let is_of_project = self.coverage.knows_family(id) || fallback_family == Some(family(id));
        match &self.file.owner {
            OutputOwner::InFolder(folder, template) if id.defines.is_some() => {
                is_of_project
                    && folder.join(template.of_crd(object, self.file.style.format))
                        == self.file.path
            }
            _ => is_of_project,
        }
    }

    fn fate(&mut self, evidence: &Evidence<'_>, has_generated_form: bool) -> Fate {
        let id = evidence.id;
        if !has_generated_form {
            return Fate::Keep(Verdict::Foreign);
        }
        let is_run = id.artifact().is_some_and(|artifact| self.file.artifacts.contains(&artifact));
        let fate = match (self.coverage.judge(evidence), &self.file.owner) {
            (Verdict::Gone | Verdict::Live(_), _) if !is_run => Fate::Keep(Verdict::Unsure(
                "this run does not write that sort of object there".into(),
            )),
            (Verdict::Gone, _) => Fate::Drop,
            (Verdict::Live(KindStatus::Excluded), OutputOwner::Configured | OutputOwner::Named)
                if self.coverage.unread_part(evidence.crates).is_none() =>
            {
                self.drop_live(id)
            }
            (verdict, _) => Fate::Keep(verdict),
        };
        self.has_dropped |= matches!(fate, Fate::Drop);
        fate
    }

    fn drop_live(&mut self, id: &ObjectId) -> Fate {
        let message = format!(
            "`{}` would lose {id}, which the settings leave out",
            shown(&self.file.path).display()
        );
        let fault = Diagnostic::new(Code::DroppedCrd, message)
            .with_note(
                "a tool that prunes would delete that CRD from the cluster, and all its objects",
            )
            .with_help("if that is meant, give `--allow dropped-crd` once");
        self.notes.push(fault);
        Fate::Drop
    }

    fn refusal(&self, cause: &str, help: &str) -> Diagnostic {
        Diagnostic::new(Code::Edit, format!("`{}` {cause}", shown(&self.file.path).display()))
            .with_help(help)
    }

    fn explain(self, is_rewritten: bool) {
        for (reason, ids) in self.kept.0 {
            // People's documents are there to stay, so they are not worth a note on every run.
            if reason == NOT_GENERATED && !is_rewritten {
                continue;
            }
            let more =
                if ids.len() > 1 { format!(" and {} more", ids.len() - 1) } else { String::new() };
            let message =
                format!("`{}` keeps {}{more}: {reason}", shown(&self.file.path).display(), ids[0]);
            self.notes.push(
                Diagnostic::new(Code::Kept, message).with_help("delete by hand what should go"),
            );
        }
    }
}

impl Kept {
    fn add(&mut self, id: &ObjectId, verdict: Verdict) {
        let reason = match verdict {
            Verdict::Unsure(reason) => reason,
            Verdict::Foreign => NOT_GENERATED.to_owned(),
            Verdict::Live(_) | Verdict::Gone => return,
        };
        self.0.entry(reason).or_default().push(id.clone());
    }
}

/// Joins the generated documents and people's, each of those after the object that it followed.
fn interleave(
    mut text: String,
    sorted: &[(&ObjectId, &str)],
    added: &[(Option<&ObjectId>, &str)],
) -> String {
    let mut following: HashMap<Option<&ObjectId>, Vec<&str>> = HashMap::new();
    for (anchor, document) in added {
        following.entry(*anchor).or_default().push(document);
    }
    let mut documents = following.remove(&None).unwrap_or_default();
    for (id, document) in sorted {
        documents.push(document);
        documents.extend(following.remove(&Some(id)).unwrap_or_default());
    }
    // The object that these followed has another name now.
    let adrift = added.iter().filter(|(anchor, _)| following.contains_key(anchor));
    documents.extend(adrift.map(|(_, document)| *document));

    for document in documents {
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let is_content = |line: &str| !line.trim().is_empty() && !line.starts_with(['#', '{']);
        let is_flow = document.starts_with('{') && !document.starts_with("{{");
        if is_flow
            || document
                .lines()
                .find(|line| is_content(line))
                .is_some_and(|first| !is_separator(first))
        {
            text.push_str("---\n");
        }
        text.push_str(document);
    }
    text
}
