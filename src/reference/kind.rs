//! The part of a page that is about one kind: its sample, its spec and its status, in each version.

use crdgen_check::json::{list, text};
use serde_json::Value;

use super::constraints;
use super::markdown::{blocks, code, escape, fenced, link};
use super::place::{Place, Subject};
use super::sample::{self, Comments, Detail};
use super::types::{self, Owner, SectionId, Types, heading, slug};

/// A type's section is written last, when all its uses are known.
pub(super) enum Piece {
    Text(String),
    /// With the level of its heading.
    Section(SectionId, usize),
}

pub(super) struct KindWriter<'w, 'a> {
    pub subject: Subject<'a>,
    pub types: &'w mut Types<'a>,
    pub pieces: &'w mut Vec<Piece>,
}

/// That of a kind's heading, in a page with several.
pub(super) fn anchor(subject: Subject<'_>) -> String {
    slug(&format!("{}-{}", subject.group(), subject.kind()))
}

/// As the version that comes first has it, or else that of its spec.
pub(super) fn description(subject: Subject<'_>) -> &str {
    let Some(first) = subject.versions().first().copied() else { return "" };
    let root = Place::root(subject, first);
    let spec = root.fields().into_iter().find(|(name, _)| *name == "spec");
    match (root.description(), spec) {
        ("", Some((_, spec))) => spec.description(),
        (own, _) => own,
    }
}

impl<'a> KindWriter<'_, 'a> {
    /// All that follows the kind's own heading, which is of this level.
    pub fn write(&mut self, level: usize) {
        self.text(blocks(description(self.subject)));
        self.text(format!("\n{}\n", names(&self.subject.crd["spec"])));

        // It is filled in once the anchors are known.
        let contents = self.pieces.len();
        self.text(String::new());
        let versions = self.subject.versions();
        let lines =
            versions.iter().map(|index| self.version(*index, level + 1, versions.len() > 1));
        let lines = Vec::from_iter(lines);
        self.pieces[contents] = Piece::Text(format!("\n{}", lines.concat()));
    }

    fn text(&mut self, text: String) {
        self.pieces.push(Piece::Text(text));
    }

    /// Gives its line in the kind's contents.
    fn version(&mut self, index: usize, level: usize, is_one_of_several: bool) -> String {
        let (subject, root) = (self.subject, Place::root(self.subject, index));
        let (api_version, version) = (subject.api_version(index), subject.version(index));
        self.types.start_version(slug(&api_version));
        let suffix = if is_one_of_several {
            format!(" ({})", text(&version["name"]))
        } else {
            String::new()
        };
        let mut links = Vec::new();
        let mut start = |writer: &mut Self, title: &str| {
            let anchor = writer.types.anchor(&format!("{}-{title}", subject.kind()));
            links.push(link(&escape(&title.to_lowercase()), &format!("#{anchor}")));
            writer.text(heading(level, &anchor, &format!("{title}{suffix}")));
            anchor
        };

        // The server refuses each object of a version that it does not serve.
        if subject.serves(index) {
            start(self, "Sample");
            self.text(sample_block(subject, index));
        }
        let (mut parts, mut others) = (Vec::new(), Vec::new());
        for (name, field) in root.fields() {
            let has_fields =
                !field.fields().is_empty() && self.types.link_elsewhere(&field).is_none();
            match name {
                "spec" if has_fields => parts.push(("Spec", field)),
                "status" if has_fields => parts.push(("Status", field)),
                _ => others.push((name, field)),
            }
        }
        let has_rules = !constraints::of(root.schema, false).is_empty();
        if !others.is_empty() || has_rules {
            let before_status =
                usize::from(parts.first().is_some_and(|(title, _)| *title == "Spec"));
            parts.insert(before_status, ("Top level", root.clone()));
        }
        for (title, place) in parts {
            let anchor = start(self, title);
            let fields = if place.is_root() { others.clone() } else { place.fields() };
            self.object(&place, &fields, &Owner { title, anchor: &anchor }, level);
        }
        format!(
            "- {}: {}{}\n",
            code(&api_version),
            links.join(", "),
            standing(version, is_one_of_several)
        )
    }

    fn object(
        &mut self,
        place: &Place<'a>,
        fields: &[(&'a str, Place<'a>)],
        owner: &Owner<'_>,
        level: usize,
    ) {
        if place.prose() != description(self.subject) {
            self.text(blocks(place.prose()));
        }
        let (table, sections) = self.types.table(place, fields, owner);
        self.text(table + &types::variants(place));
        let limits = constraints::of(place.schema, false);
        if !limits.is_empty() {
            self.text(format!("\n- {}\n", limits.join("\n- ").replace("\\|", "&#124;")));
        }
        self.pieces.extend(sections.into_iter().map(|id| Piece::Section(id, level + 1)));
    }
}

fn sample_block(subject: Subject<'_>, index: usize) -> String {
    let sample = sample::with_comments(subject, index, Detail::Required, Comments::FirstSentence);
    if sample.passes {
        return format!("\n{}", fenced("yaml", &sample.text));
    }
    // It is not marked as YAML, so that `validate` does not take it for an object.
    format!(
        "\nAn outline, which needs values that meet the rules:\n\n{}",
        fenced("text", &sample.text)
    )
}

/// Where its objects live, and what kubectl calls them.
fn names(spec: &Value) -> String {
    let scope = if spec["scope"] == "Cluster" { "Cluster-wide" } else { "Namespaced" };
    let mut facts = format!("{scope}. Resource: {}.", code(text(&spec["names"]["plural"])));
    for (title, key) in [("Short names", "shortNames"), ("Categories", "categories")] {
        let all = Vec::from_iter(list(&spec["names"][key]).iter().map(|name| code(text(name))));
        if !all.is_empty() {
            facts += &format!(" {title}: {}.", all.join(", "));
        }
    }
    facts
}

/// How a version is served and stored, as sentences.
fn standing(version: &Value, is_one_of_several: bool) -> String {
    let mut facts = String::from(".");
    let subresources =
        ["scale", "status"].into_iter().filter(|name| version["subresources"][name].is_object());
    let subresources = Vec::from_iter(subresources.map(code));
    if !subresources.is_empty() {
        facts += &format!(" Subresources: {}.", subresources.join(", "));
    }
    if version["storage"] == true && is_one_of_several {
        facts += " Objects are stored in this version.";
    }
    if version["served"] != true {
        facts += " **It is not served.**";
    }
    if version["deprecated"] == true {
        facts +=
            format!(" **Deprecated.** {}", escape(text(&version["deprecationWarning"]))).trim_end();
    }
    facts
}
