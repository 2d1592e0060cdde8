//! A file of manifests as it is on disk, cut into its documents.
//!
//! The cut is by lines, so it also serves Helm templates and files with merge conflicts.
//! The preamble and the documents add up to the whole text.

use std::collections::{BTreeSet, HashMap};

use crdgen_base::documents::{Splitter, is_separator};
use crdgen_base::input::split_bom;
use serde_json::Value;

use super::helm::{Chart, with_plain_values};
use super::object::ObjectId;
use super::style::{Style, stamped_crates};
use super::template::Template;
use super::{parse, text};

pub(super) struct StoredFile<'a> {
    /// The comments before the first document, up to and with the stamp.
    pub preamble: &'a str,
    /// The crates that the stamp names. `None` if there is no stamp.
    pub crates: Option<BTreeSet<String>>,
    pub documents: Vec<StoredDocument<'a>>,
}

pub(super) struct StoredDocument<'a> {
    /// With its `---`, and the comments and template actions above that.
    pub text: &'a str,
    /// A `List` has several. Text that is no Kubernetes object has none.
    pub objects: Vec<ObjectId>,
}

impl<'a> StoredFile<'a> {
    pub fn split(text: &'a str, style: &Style) -> Self {
        let (_, text) = split_bom(text);
        let (mut crates, mut preamble_end, mut offset) = (None, 0, 0);
        for line in text.split_inclusive('\n') {
            offset += line.len();
            if let Some(named) = stamped_crates(line) {
                (crates, preamble_end) = (Some(named), offset);
                break;
            }
        }
        // Someone may have put a document of their own above the stamp.
        let above = &text[..preamble_end];
        let comments =
            above.split_inclusive('\n').rev().take_while(|line| is_comment(line) || is_blank(line));
        let preamble_start = preamble_end - comments.map(str::len).sum::<usize>();

        let mut texts = documents(&text[..preamble_start], style);
        texts.extend(documents(&text[preamble_end..], style));
        let documents = texts
            .into_iter()
            .map(|text| StoredDocument { text, objects: identify(&with_plain_values(text)) });
        Self {
            preamble: &text[preamble_start..preamble_end],
            crates,
            documents: documents.collect(),
        }
    }

    /// The comments above the stamp.
    pub fn header(&self) -> &'a str {
        &self.preamble[..self.preamble.trim_end().rfind('\n').map_or(0, |end| end + 1)]
    }
}

impl StoredDocument<'_> {
    /// Its object, if writing that object gives just this text. People do not write so by chance.
    pub fn as_generated(&self, style: &Style) -> Option<Value> {
        let [id] = &self.objects[..] else { return None };
        id.artifact()?;
        let stored = self.text.replace("\r\n", "\n");
        let yaml = match &style.chart {
            Some(chart) => chart.unwrap(&stored)?,
            None => stored.clone(),
        };
        let object: Value = parse::document(&yaml)?;
        object.get("apiVersion")?;
        (style.document(text::yaml(&object).ok()?) == stored).then_some(object)
    }

    /// Whether it has only comments, blank lines and `---`.
    pub fn is_only_comments(&self) -> bool {
        self.text
            .lines()
            .all(|line| is_blank(line) || is_separator(line) || is_comment(line.trim_start()))
    }

    /// The comment lines above its `---`.
    pub fn leading_comments(&self) -> &str {
        let comments = self.text.split_inclusive('\n').take_while(|line| is_comment(line));
        &self.text[..comments.map(str::len).sum::<usize>()]
    }
}

/// The objects of a document, as far as it can be read. In a template, each action is a word.
pub(super) fn objects_of(document: &str) -> Vec<Value> {
    let plain = with_plain_values(document);
    let (mut documents, is_whole) = parse::documents(&plain);
    if !is_whole && let Ok(template) = Template::new("".as_ref(), &plain) {
        documents = parse::documents(template.masked()).0;
    }
    documents.into_iter().filter(Value::is_object).flat_map(objects_in).collect()
}

/// The versions of a CRD in crdgen's own layout, which needs no parser.
pub(super) fn generated_versions(document: &str) -> Vec<&str> {
    let below = document.lines().skip_while(|line| *line != "  versions:");
    below
        .filter_map(|line| line.strip_prefix("    name: ").or(line.strip_prefix("  - name: ")))
        .collect()
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#')
}

/// Whether a line speaks of the document under it, and not of the one above.
fn is_lead(line: &str, style: &Style) -> bool {
    let is_among =
        |lines: &str| lines.lines().any(|candidate| candidate.trim_end() == line.trim_end());
    if let Some(Chart { helm, .. }) = style.chart.as_deref() {
        if is_among(&helm.footer) {
            return false;
        }
        if is_among(&helm.header) {
            return true;
        }
    }
    let ends_block = line.trim_start_matches(['{', '-', ' ']).starts_with("end");
    is_comment(line) || (line.starts_with("{{") && !ends_block)
}

fn documents<'a>(text: &'a str, style: &Style) -> Vec<&'a str> {
    let mut starts = vec![0];
    let (mut splitter, mut lead_start, mut offset) = (Splitter::default(), None, 0);
    for line in text.split_inclusive('\n') {
        if splitter.starts_document(line) {
            starts.push(lead_start.take().unwrap_or(offset));
        } else if is_blank(line) {
            // It may be the last line of a block scalar, so it opens no lead.
        } else if is_lead(line, style) {
            lead_start = lead_start.or(Some(offset));
        } else {
            lead_start = None;
        }
        offset += line.len();
    }
    starts.extend(lead_start);
    starts.push(text.len());
    starts.dedup();
    starts.windows(2).map(|bounds| &text[bounds[0]..bounds[1]]).collect()
}

fn identify(document: &str) -> Vec<ObjectId> {
    let scanned = scan(document);
    if !scanned.is_empty()
        && scanned.iter().all(|id| id.artifact().is_some() && !id.name.is_empty())
    {
        return scanned;
    }
    match parse::document(document) {
        Some(value) => objects_in(value).iter().filter_map(ObjectId::of).collect(),
        None => scanned,
    }
}

/// The items of a list, or else the value itself.
pub(super) fn objects_in(mut value: Value) -> Vec<Value> {
    let is_list = value["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    match value.get_mut("items") {
        Some(Value::Array(items)) if is_list => std::mem::take(items),
        _ => vec![value],
    }
}

/// Finds the names of objects in block style without parsing. A second `apiVersion` starts
/// another object, as when a file was appended with no `---`.
fn scan(document: &str) -> Vec<ObjectId> {
    let mut objects: Vec<HashMap<String, String>> = vec![HashMap::new()];
    let mut parents: Vec<(usize, &str)> = Vec::new();
    for line in document.lines() {
        let indent = line.len() - line.trim_start_matches(' ').len();
        // The deepest name, `spec.names.kind`, has two parents.
        if parents.get(2).is_some_and(|(third, _)| indent > *third)
            || line[indent..].starts_with('#')
        {
            continue;
        }
        let Some((key, value)) = line[indent..].split_once(':') else { continue };
        parents.retain(|(parent_indent, _)| *parent_indent < indent);
        parents.push((indent, key));
        let pointer: String = parents.iter().flat_map(|(_, key)| ["/", key]).collect();
        if pointer == "/apiVersion"
            && objects.last().is_some_and(|last| last.contains_key(&pointer))
        {
            objects.push(HashMap::new());
        }
        let value = value.split(" #").next().unwrap_or_default().trim().trim_matches(['"', '\'']);
        if let Some(fields) = objects.last_mut() {
            fields.entry(pointer).or_insert_with(|| value.to_owned());
        }
    }
    objects
        .iter()
        .filter_map(|fields| ObjectId::from_fields(|pointer| fields.get(pointer).cloned()))
        .collect()
}
