//! Parses the texts of CRD files, on all threads, and no more of them than a run needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile};
use crdgen_base::paths::canonical;
use crdgen_base::{documents, input};
use crdgen_krm::manifest::{self, LocatedObject};
use memchr::memmem;

use crate::output::{CRD, GroupKind};
use crate::pool::map_in_order;

/// A smaller file is not worth splitting.
const LARGE_BYTES: usize = 256 << 10;

pub(super) struct CrdFile {
    pub path: PathBuf,
    pub crds: Vec<LocatedObject>,
    pub fault: Option<Diagnostic>,
}

/// A whole file, or one document of a large one.
struct Piece {
    /// The place of its file.
    file: usize,
    text: Arc<SourceFile>,
    parsed: Option<Result<Vec<LocatedObject>, Diagnostic>>,
}

/// With `needed`, the CRDs that cannot bear on objects of those kinds are left out.
pub(super) fn parse(
    texts: Vec<(PathBuf, Result<String, Diagnostic>)>,
    needed: Option<&[GroupKind]>,
) -> Vec<CrdFile> {
    let (mut files, mut pieces) = (Vec::new(), Vec::new());
    for (file, (path, text)) in texts.into_iter().enumerate() {
        let fault = text.as_ref().err().cloned();
        let parts = text.into_iter().flat_map(|text| split(&path, text));
        pieces.extend(parts.map(|text| Piece { file, text, parsed: None }));
        files.push(CrdFile { path, crds: Vec::new(), fault });
    }
    if let Some(needed) = needed {
        parse_needed(&mut pieces, needed);
    }
    // With no CRD at all, the API would count as empty.
    if needed.is_none() || pieces.iter().all(|piece| piece.crds().is_empty()) {
        parse_those(&mut pieces, |_| true);
    }

    for Piece { file, parsed, .. } in pieces {
        let CrdFile { crds, fault, .. } = &mut files[file];
        match parsed {
            Some(Ok(found)) if fault.is_none() => crds.extend(found),
            Some(Err(error)) => {
                crds.clear();
                fault.get_or_insert(error);
            }
            _ => {}
        }
    }
    files
}

fn split(path: &Path, text: String) -> Vec<Arc<SourceFile>> {
    let name =
        if input::is_standard(path) { input::name(path).to_owned() } else { canonical(path) };
    let whole = SourceFile::normalized(name, text);
    let bytes = whole.text.as_bytes();
    let has_several = || memmem::find_iter(bytes, "\n---").any(|at| at > LARGE_BYTES / 64);
    // The limit on what aliases add is for the whole file.
    let starts_name = |at: usize| {
        bytes.get(at + 1).is_some_and(|next| *next != b'&' && !next.is_ascii_whitespace())
    };
    let is_first = |at: &usize| !bytes[..*at].ends_with(b"&");
    let has_anchor = || memchr::memchr_iter(b'&', bytes).filter(is_first).any(starts_name);
    if bytes.len() < LARGE_BYTES || !has_several() || has_anchor() {
        return vec![whole];
    }
    let mut lines_above = 0;
    let excerpt = |document: &str| {
        let excerpt = SourceFile::excerpt(whole.path.clone(), document.to_owned(), lines_above);
        lines_above += memchr::memchr_iter(b'\n', document.as_bytes()).count();
        excerpt
    };
    documents::split(&whole.text).into_iter().map(excerpt).collect()
}

/// An object of a kind that has no CRD is judged by the other kinds of its group.
fn parse_needed(pieces: &mut [Piece], needed: &[GroupKind]) {
    parse_those(pieces, |text| needed.iter().any(|it| states(text, "kind", &it.kind)));
    let mut crds = Vec::from_iter(pieces.iter().flat_map(Piece::crds).map(|it| &it.value));
    crds.retain(|crd| needed.contains(&GroupKind::of_crd(crd)));
    let found = Vec::from_iter(crds.iter().map(|crd| GroupKind::of_crd(crd)));
    let lacking = Vec::from_iter(needed.iter().filter(|kind| !found.contains(kind)));
    // A second CRD of the same name would take the first one's place.
    let names = Vec::from_iter(
        crds.iter()
            .filter_map(|crd| crd["metadata"]["name"].as_str())
            .filter(|name| !name.is_empty())
            .map(str::to_owned),
    );
    parse_those(pieces, |text| {
        lacking.iter().any(|it| may_have_group(text, &it.group))
            || names.iter().any(|name| states(text, "name", name))
    });
}

/// Whether some key of this name has this value, in YAML or in JSON.
fn states(text: &str, key: &str, value: &str) -> bool {
    memmem::find_iter(text.as_bytes(), value).any(|at| {
        let before = text[..at].trim_end_matches(|c: char| c.is_whitespace() || "\"':".contains(c));
        before.ends_with(key) && !text[at + value.len()..].starts_with(char::is_alphanumeric)
    })
}

/// A CRD's group has a dot, and those of Kubernetes' oldest kinds have none.
fn may_have_group(text: &str, group: &str) -> bool {
    group.contains('.') && text.contains(&group.to_lowercase())
}

fn parse_those(pieces: &mut [Piece], is_wanted: impl Fn(&str) -> bool) {
    let unparsed = pieces.iter_mut().filter(|it| it.parsed.is_none() && is_wanted(&it.text.text));
    let mut unparsed = Vec::from_iter(unparsed);
    // So that no thread starts on a long one when the others are done.
    unparsed.sort_by_key(|piece| std::cmp::Reverse(piece.text.text.len()));
    map_in_order(unparsed.into_iter(), |piece| piece.parsed = Some(crds_in(&piece.text)));
}

impl Piece {
    fn crds(&self) -> &[LocatedObject] {
        if let Some(Ok(crds)) = &self.parsed { crds } else { &[] }
    }
}

fn crds_in(file: &Arc<SourceFile>) -> Result<Vec<LocatedObject>, Diagnostic> {
    let mut crds = Vec::new();
    for document in manifest::documents(file)? {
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
