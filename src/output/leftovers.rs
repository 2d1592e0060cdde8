//! Finds the files that crdgen wrote for kinds or markers that are gone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::paths::canonical;
use crdgen_base::plan;
use crdgen_check::json::text;
use serde_json::Value;

use super::object::{CRD, GroupKind, ObjectId};
use super::ownership::{Coverage, Evidence, KindStatus, Verdict};
use super::stored::{StoredFile, objects_in};
use super::style::{PAGE_STAMP, Style, crates_of_page, json_file};
use crate::Artifact;
use crate::settings::{FileName, Format};

const SECOND_COPY: &str = "it holds a second copy of a CRD that is still generated";

/// A place where earlier runs may have left files.
#[derive(Debug, PartialEq)]
pub(super) struct PruneArea {
    pub area: Area,
    pub style: Style,
    pub prune: bool,
    /// The crates whose output this is.
    pub crates: BTreeSet<String>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Area {
    Folder(PathBuf, FileName),
    /// The file of a generator that found no marker.
    Vacated(PathBuf, Artifact),
    /// The reference's pages, the samples, or the JSON Schemas of one group.
    #[cfg_attr(not(any(feature = "docs", feature = "validate")), expect(dead_code))]
    Pages(PathBuf, Artifact),
}

/// A file that no generator of this run writes, and that holds objects of this project's.
pub(super) struct Leftover {
    pub path: PathBuf,
    pub text: String,
    pub status: Status,
}

pub(super) enum Status {
    /// crdgen wrote all of it, for things that are gone.
    Stale,
    /// It is crdgen's own copy of a CRD that now has another file, as after a change of `file-name`.
    SecondCopy(ObjectId),
    /// It holds something that is gone, but this says why only a person may delete it.
    NeedsPerson(String),
    /// This says why it may still be wanted.
    Unsure(String),
}

/// One object of a file, and whether crdgen would have written it so and there.
struct Found {
    id: ObjectId,
    is_generated: bool,
}

struct Contents {
    crates: Option<BTreeSet<String>>,
    objects: Vec<Found>,
    /// It has more than objects and the preamble, such as a comment.
    has_other_text: bool,
}

impl Area {
    pub fn path(&self) -> &Path {
        let (Self::Folder(path, _) | Self::Vacated(path, _) | Self::Pages(path, _)) = self;
        path
    }
}

impl PruneArea {
    /// `written` has the canonical paths of the run's own files.
    pub fn leftovers(
        &self,
        written: &BTreeSet<PathBuf>,
        coverage: &Coverage,
        notes: &mut Vec<Diagnostic>,
    ) -> Vec<Leftover> {
        let mut leftovers = Vec::new();
        for path in self.files(notes) {
            // Most paths are canonical as they are.
            let is_written = written.contains(&path) || written.contains(&canonical(&path));
            let is_page = path.extension().is_some_and(|extension| extension == "md");
            let is_of_area = match self.area {
                Area::Pages(_, Artifact::Docs) => is_page,
                _ => Format::of_path(&path).is_some(),
            };
            if is_written || !is_of_area {
                continue;
            }
            let format = Format::of_path(&path).unwrap_or_default();
            match plan::read(&path) {
                Ok(Some(text)) => {
                    let status = self.status(&path, &text, format, coverage);
                    leftovers.extend(status.map(|status| Leftover { path, text, status }));
                }
                Ok(None) => {}
                Err(fault) => notes.push(fault.into_skipped()),
            }
        }
        leftovers
    }

    /// Links are left out: crdgen made none, so it deletes none.
    fn files(&self, notes: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
        let (root, depth) = match &self.area {
            Area::Folder(folder, template) => (folder, template.depth()),
            Area::Vacated(file, _) => (file, 0),
            Area::Pages(folder, _) => (folder, 1),
        };
        let mut files = Vec::new();
        if root.exists() {
            for entry in walkdir::WalkDir::new(root).max_depth(depth).sort_by_file_name() {
                match entry {
                    Ok(entry) if entry.file_type().is_file() && !entry.path_is_symlink() => {
                        files.push(entry.into_path())
                    }
                    Ok(_) => {}
                    Err(error) => notes.push(Diagnostic::walk(error).into_skipped()),
                }
            }
        }
        files
    }

    /// `None` for a file that is no concern of this run's.
    fn status(
        &self,
        path: &Path,
        text: &str,
        format: Format,
        coverage: &Coverage,
    ) -> Option<Status> {
        let artifact = match self.area {
            Area::Folder(..) if !text.contains(CRD) => return None,
            Area::Folder(..) => Artifact::Crd,
            Area::Vacated(_, artifact) => artifact,
            Area::Pages(_, Artifact::Schema) => return schema_status(text, coverage),
            Area::Pages(..) if is_page_of_group(path, text) => {
                return coverage.covers_workspace.then_some(Status::Stale);
            }
            Area::Pages(..) => return self.page_status(path, text, coverage),
        };
        let contents = match format {
            Format::Yaml => self.yaml_contents(path, text, coverage),
            Format::Json => self.json_contents(path, text, coverage)?,
        };
        let is_stamped = contents.crates.is_some();
        if contents.crates.as_ref().is_some_and(|crates| crates.is_disjoint(&self.crates)) {
            return None;
        }
        let is_of_project = |found: &Found| {
            found.id.artifact() == Some(artifact)
                && (is_stamped || coverage.knows_family(&found.id))
        };
        // A role with no stamp is simply one that a person keeps.
        if !contents.objects.iter().any(is_of_project)
            || (artifact != Artifact::Crd && !is_stamped && format == Format::Yaml)
        {
            return None;
        }

        let (mut doubt, mut is_mixed) = (None, contents.has_other_text);
        for found in &contents.objects {
            let is_generated = found.is_generated && is_of_project(found);
            match coverage.judge(&Evidence {
                id: &found.id,
                crates: contents.crates.as_ref(),
                is_generated,
            }) {
                Verdict::Live(KindStatus::Generated(name)) if name != found.id.name => {
                    return Some(Status::NeedsPerson(format!(
                        "the CRD of its kind is now named `{name}`"
                    )));
                }
                Verdict::Live(KindStatus::Generated(_)) if contents.objects.len() == 1 => {
                    return Some(match contents.has_other_text {
                        false => Status::SecondCopy(found.id.clone()),
                        true if is_stamped => Status::NeedsPerson(SECOND_COPY.into()),
                        true => Status::Unsure(SECOND_COPY.into()),
                    });
                }
                Verdict::Live(_) => return None,
                Verdict::Unsure(reason) => doubt = Some(reason),
                Verdict::Foreign => is_mixed = true,
                Verdict::Gone => {}
            }
        }
        Some(match doubt {
            Some(reason) => Status::Unsure(reason),
            None if is_mixed => {
                Status::NeedsPerson("crdgen cannot show that it wrote all of it".into())
            }
            None => Status::Stale,
        })
    }

    /// For the page or the sample of one kind. A copy under another name is a person's.
    fn page_status(&self, path: &Path, text: &str, coverage: &Coverage) -> Option<Status> {
        let crates = crates_of_page(text).filter(|crates| !crates.is_disjoint(&self.crates))?;
        let after = |start: &str| text.lines().find_map(|line| line.strip_prefix(start));
        let (api_version, kind, extension) = match self.area {
            Area::Pages(_, Artifact::Docs) => (after("- `")?, after("# ")?, "md"),
            _ => (after("apiVersion: ")?, after("kind: ")?, "yaml"),
        };
        let (group, _) = api_version.split_once('/')?;
        if *path.file_name()? != *format!("{group}_{}.{extension}", kind.to_lowercase()) {
            return None;
        }
        let kind = GroupKind { group: group.to_owned(), kind: kind.to_owned() };
        let id = ObjectId { defines: Some(kind), ..ObjectId::default() };
        match coverage.judge(&Evidence { id: &id, crates: Some(&crates), is_generated: true }) {
            Verdict::Gone => Some(Status::Stale),
            Verdict::Unsure(reason) => Some(Status::Unsure(reason)),
            Verdict::Live(_) | Verdict::Foreign => None,
        }
    }

    fn yaml_contents(&self, path: &Path, text: &str, coverage: &Coverage) -> Contents {
        let stored = StoredFile::split(text, &self.style);
        let preamble = stored.crates.as_ref().map(|crates| self.style.preamble(crates));
        let mut has_other_text =
            !preamble.is_some_and(|preamble| plan::is_same(stored.preamble, &preamble));
        let mut objects: Vec<Found> = Vec::new();
        for document in &stored.documents {
            let generated = stored.crates.as_ref().and_then(|_| document.as_generated(&self.style));
            has_other_text |= generated.is_none();
            for id in &document.objects {
                let is_generated = generated.as_ref().is_some_and(|object| {
                    // The stamp vouches for the first object, which may have had another template's name.
                    objects.is_empty() || self.has_its_place(path, id, object, coverage)
                });
                objects.push(Found { id: id.clone(), is_generated });
            }
        }
        Contents { crates: stored.crates, objects, has_other_text }
    }

    fn json_contents(&self, path: &Path, text: &str, coverage: &Coverage) -> Option<Contents> {
        let objects = objects_in(serde_json::from_str(text).ok()?);
        let has_other_text =
            !json_file(objects.clone()).is_ok_and(|generated| plan::is_same(text, &generated));
        let found = |object: &Value| {
            let id = ObjectId::of(object).unwrap_or_default();
            Found { is_generated: self.has_its_place(path, &id, object, coverage), id }
        };
        Some(Contents {
            crates: None,
            objects: objects.iter().map(found).collect(),
            has_other_text,
        })
    }

    fn has_its_place(
        &self,
        path: &Path,
        id: &ObjectId,
        object: &Value,
        coverage: &Coverage,
    ) -> bool {
        match &self.area {
            Area::Folder(folder, template) => {
                let format = Format::of_path(path).unwrap_or_default();
                folder.join(template.of_crd(object, format)) == path
            }
            Area::Vacated(..) | Area::Pages(..) => coverage.knows_family(id),
        }
    }
}

/// Earlier releases wrote a page for each group, named after it.
fn is_page_of_group(path: &Path, file: &str) -> bool {
    let heading = format!("## {}/", path.file_stem().unwrap_or_default().display());
    file.starts_with(&format!("<!-- {PAGE_STAMP} -->"))
        && file.lines().any(|line| line.starts_with(&heading))
}

/// `None` for a file that is not the JSON Schema of a kind or a version that is gone.
fn schema_status(file: &str, coverage: &Coverage) -> Option<Status> {
    let schema: Value =
        serde_json::from_str(file).ok().filter(|it: &Value| it["$comment"] == PAGE_STAMP)?;
    let only_value = |field: &str| schema["properties"][field]["enum"][0].as_str();
    let (group, _) = only_value("apiVersion")?.split_once('/')?;
    let kind = GroupKind { group: group.to_owned(), kind: only_value("kind")?.to_owned() };

    // With no crate in its stamp, only a run on the whole project can tell. CRD files say nothing
    // of the kinds that they lack.
    if !coverage.covers_workspace || coverage.whole_crates.is_empty() {
        return None;
    }
    let id = ObjectId { defines: Some(kind), ..ObjectId::default() };
    match coverage.judge(&Evidence { id: &id, crates: None, is_generated: true }) {
        Verdict::Gone | Verdict::Live(KindStatus::Generated(_)) => Some(Status::Stale),
        Verdict::Unsure(reason) => Some(Status::Unsure(reason)),
        Verdict::Live(_) | Verdict::Foreign => None,
    }
}

impl Leftover {
    /// The error of a second copy that differs from `crd`. It may as well be a person's snapshot,
    /// or hold a version that this run has not read, so it is neither renewed nor deleted.
    pub fn conflict_with(&self, crd: &Value, style: &Style) -> Option<Diagnostic> {
        let stored = match Format::of_path(&self.path) {
            Some(Format::Json) => serde_json::from_str(&self.text).ok(),
            _ => StoredFile::split(&self.text, style).documents.first()?.as_generated(style),
        };
        if stored.as_ref() == Some(crd) {
            return None;
        }
        let (path, name) = (shown(&self.path).display(), text(&crd["metadata"]["name"]));
        let message = format!("`{path}` holds a second copy of `{name}`, which is out of date");
        let error = Diagnostic::new(Code::Overwrite, message)
            .with_note("`kubectl apply` takes every file of the folder, and the last copy wins");
        Some(error.with_help("delete it, or move it out of the output folder"))
    }

    /// Why `--prune` passes it over, unless it does not.
    pub fn reason_to_keep(&self) -> Option<Diagnostic> {
        let reason = match &self.status {
            Status::NeedsPerson(reason) | Status::Unsure(reason) => reason,
            Status::SecondCopy(_) => SECOND_COPY,
            Status::Stale => return None,
        };
        let message = format!("`{}` is not pruned: {reason}", shown(&self.path).display());
        Some(Diagnostic::new(Code::Kept, message).with_help("if it should go, delete it yourself"))
    }
}
