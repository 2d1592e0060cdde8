//! The types of one page: a section for each, in the order of their first use.

use std::collections::BTreeSet;

use crdgen_base::names::words;
use crdgen_check::schema::Keyword;
use rustc_hash::FxHashMap;

use super::markdown::{self, BREAK, blocks, cell, code, escape, name_as_code, name_as_text};
use super::place::Place;
use super::{constraints, kubernetes};

/// Of the fields that use one type, in its section.
const MOST_USES: usize = 8;

#[derive(Default)]
pub(super) struct Types<'a> {
    sections: Vec<Section<'a>>,
    /// The sections of the types that have one name.
    by_name: FxHashMap<String, Vec<usize>>,
    /// Each is taken once in a page.
    anchors: BTreeSet<String>,
    titles: BTreeSet<String>,
    /// What the anchors of new sections start with.
    prefix: String,
    /// Whether a use must name its kind, since the page has several.
    names_kinds: bool,
    /// The keys of `docs-links` that have given a link.
    pub used_links: BTreeSet<&'a str>,
}

struct Section<'a> {
    title: String,
    anchor: String,
    /// Its first use.
    place: Place<'a>,
    /// A link to each table that has a field of this type.
    uses: Vec<String>,
    /// `None` until its turn comes.
    tables: Option<String>,
}

/// A table that is being written.
pub(super) struct Owner<'o> {
    pub title: &'o str,
    pub anchor: &'o str,
}

#[derive(Clone, Copy)]
pub(super) struct SectionId(usize);

pub(super) fn slug(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

pub(super) fn heading(level: usize, anchor: &str, title: &str) -> String {
    format!("\n<a id=\"{anchor}\"></a>\n\n{} {}\n", "#".repeat(level), escape(title))
}

impl<'a> Types<'a> {
    pub fn for_several_kinds() -> Self {
        Self { names_kinds: true, ..Self::default() }
    }

    /// Each version has its own types. Kinds of one version share them.
    pub fn start_version(&mut self, prefix: String) {
        self.prefix = prefix;
    }

    /// One that the page does not have yet.
    pub fn anchor(&mut self, title: &str) -> String {
        let wanted = format!("{}-{}", self.prefix, slug(title));
        let mut numbered = (2..).map(|number| format!("{wanted}-{number}"));
        let anchor = if self.anchors.contains(&wanted) {
            numbered.find(|it| !self.anchors.contains(it))
        } else {
            None
        };
        let anchor = anchor.unwrap_or(wanted);
        self.anchors.insert(anchor.clone());
        anchor
    }

    /// A table of these fields, and the sections that it is the first to lead to, in their order.
    pub fn table(
        &mut self,
        parent: &Place<'a>,
        fields: &[(&'a str, Place<'a>)],
        owner: &Owner<'_>,
    ) -> (String, Vec<SectionId>) {
        let (mut rows, mut linked) = (Vec::new(), Vec::new());
        let required = BTreeSet::from_iter(parent.schema.required());
        for (name, field) in fields {
            let presence =
                if required.contains(name) { format!("{BREAK}required") } else { String::new() };
            let type_name = self.type_of(field, field, owner, &mut linked);
            rows.push(format!(
                "| {}{presence} | {type_name} | {} |\n",
                name_as_code(name),
                details(field)
            ));
        }
        let mut order = Vec::new();
        for SectionId(index) in linked {
            order.extend(self.fill(index));
        }
        match rows.concat() {
            rows if rows.is_empty() => (rows, order),
            rows => (format!("\n| Field | Type | Description |\n|---|---|---|\n{rows}"), order),
        }
    }

    /// Gives this section and those that follow it, or none if it has had its turn.
    fn fill(&mut self, index: usize) -> Vec<SectionId> {
        let section = &mut self.sections[index];
        if section.tables.is_some() {
            return Vec::new();
        }
        section.tables = Some(String::new());
        let (place, title, anchor) =
            (section.place.clone(), section.title.clone(), section.anchor.clone());
        let (table, below) =
            self.table(&place, &place.fields(), &Owner { title: &title, anchor: &anchor });
        self.sections[index].tables = Some(table + &variants(&place));
        [vec![SectionId(index)], below].concat()
    }

    /// Once all tables are made, so that each use is known.
    pub fn section(&self, SectionId(index): SectionId, level: usize) -> String {
        let Section { title, anchor, place, uses, tables } = &self.sections[index];
        let description = place.info().map_or("", |info| &info.description);
        let mut shown = uses[..uses.len().min(MOST_USES)].join(", ");
        if uses.len() > MOST_USES {
            shown += &format!(", and {} more", uses.len() - MOST_USES);
        }
        let tables = tables.as_deref().unwrap_or_default();
        format!(
            "{}{}\nUsed in {shown}.\n{tables}",
            heading(level, anchor, title),
            blocks(description)
        )
    }

    /// `place` is the field, or an element of it.
    fn type_of(
        &mut self,
        place: &Place<'a>,
        field: &Place<'a>,
        owner: &Owner<'_>,
        linked: &mut Vec<SectionId>,
    ) -> String {
        let schema = place.schema;
        if let Some(link) = self.link_elsewhere(place) {
            return link;
        }
        if schema.has(Keyword::Properties) && !place.fields().is_empty() || place.has_variants() {
            let index = self.section_of(place, owner.title);
            let kind =
                if self.names_kinds { format!("{}.", field.subject.kind()) } else { String::new() };
            let back =
                markdown::link(&code(&(kind + &field.field_path())), &format!("#{}", owner.anchor));
            let section = &mut self.sections[index];
            section.uses.push(back);
            linked.push(SectionId(index));
            return markdown::link(&name_as_text(&section.title), &format!("#{}", section.anchor));
        }
        match (place.element(), schema.type_name(), schema.format()) {
            (Some(element), "array", _) => {
                format!("list of {}", self.type_of(&element, field, owner, linked))
            }
            (Some(element), ..) => {
                format!("map of {}", self.type_of(&element, field, owner, linked))
            }
            _ if schema.is_int_or_string() => "integer or string".to_owned(),
            (_, "", _) => "any".to_owned(),
            (_, name, "") => escape(name),
            (_, name, format) => name_as_text(&format!("{name} ({format})")),
        }
    }

    /// To another project's documentation of the type.
    pub fn link_elsewhere(&mut self, place: &Place<'a>) -> Option<String> {
        if let Some((key, url)) = place.link() {
            self.used_links.insert(key);
            return Some(markdown::link(&name_as_text(&place.info()?.name), &url));
        }
        let path = place.kubernetes_path()?;
        let url = kubernetes::url(&path, place.subject.kubernetes)?;
        Some(markdown::link(&name_as_text(path.rsplit("::").next()?), &url))
    }

    /// A type from a CRD file is named after its field. One whose name is taken gets its owner's too.
    fn section_of(&mut self, place: &Place<'a>, owner: &str) -> usize {
        let name = match place.info() {
            Some(info) => info.name.clone(),
            None => pascal_case(place.names().next().unwrap_or_default()),
        };
        let namesakes = self.by_name.entry(format!("{} {name}", self.prefix)).or_default();
        if let Some(same) = namesakes.iter().find(|it| is_same(&self.sections[**it].place, place)) {
            return *same;
        }
        namesakes.push(self.sections.len());

        let owner = owner.split(" (").next().unwrap_or(owner);
        let numbered = (2..).map(|number| format!("{name} (in {owner}, {number})"));
        let mut titles = [name.clone(), format!("{name} (in {owner})")].into_iter().chain(numbered);
        let title = titles
            .find(|it| self.titles.insert(format!("{} {it}", self.prefix)))
            .unwrap_or_default();
        let anchor = self.anchor(&title.replace(['(', ')', ','], ""));
        self.sections.push(Section {
            title,
            anchor,
            place: place.clone(),
            uses: Vec::new(),
            tables: None,
        });
        self.sections.len() - 1
    }
}

fn is_same(first: &Place<'_>, second: &Place<'_>) -> bool {
    let [these, those] = [first, second]
        .map(|it| it.schema.allowed_values().iter().filter(|value| !value.is_null()));
    let agree_on = |keyword| first.schema.get(keyword) == second.schema.get(keyword);
    agree_on(Keyword::Required) && these.eq(those) && agree_on(Keyword::Properties)
}

fn pascal_case(name: &str) -> String {
    let word = |word: &str| word[..1].to_ascii_uppercase() + &word[1..];
    let joined = String::from_iter(words(name).into_iter().map(word));
    if joined.is_empty() { "Object".to_owned() } else { joined }
}

/// The description, the default, the constraints and the path.
fn details(field: &Place<'_>) -> String {
    let default = field.schema.stated(Keyword::Default);
    let mut facts =
        Vec::from_iter(default.map(|it| format!("Default: {}", constraints::value(it))));
    facts.extend(limits(field));
    let prose = markdown::folded(&markdown::paragraphs(field.prose()), &BREAK.repeat(2), "More");
    let facts = markdown::folded(&facts, BREAK, "More constraints");

    // A folded part ends its own line.
    let then = |part: &str, breaks: usize| {
        let breaks =
            if part.is_empty() { 0 } else { breaks - usize::from(part.ends_with("</details>")) };
        format!("{part}{}", BREAK.repeat(breaks))
    };
    format!("{}{}Path: {}", then(&prose, 2), then(&facts, 1), code(&field.field_path()))
}

/// The constraints of a field and of its elements.
fn limits(field: &Place<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (depth, place) in std::iter::successors(Some(field.clone()), Place::element).enumerate() {
        let mut own = constraints::of(place.schema, place.has_variants());
        // What a quantity may be is on its own page.
        if place.schema.pattern().is_some()
            && place.kubernetes_path().is_some_and(|it| it.ends_with("::Quantity"))
        {
            own.retain(|line| !line.starts_with("Pattern"));
        }
        let start = if depth > 0 { "For each item: " } else { "" };
        lines.extend(own.iter().map(|line| format!("{start}{line}")));
    }
    lines
}

/// A table, or just a line if none has a comment.
pub(super) fn variants(place: &Place<'_>) -> String {
    let values = place.schema.allowed_values();
    let all = place.info().map_or(&[][..], |info| &info.variants);
    let listed = Vec::from_iter(
        all.iter().filter(|(name, _)| values.is_empty() || values.iter().any(|it| it == name)),
    );
    let sort = if values.is_empty() { "Variant" } else { "Value" };
    if listed.is_empty() {
        return String::new();
    }
    if listed.iter().all(|(_, description)| description.is_empty()) {
        return format!(
            "\n{sort}s: {}.\n",
            Vec::from_iter(listed.iter().map(|(name, _)| code(name))).join(", ")
        );
    }
    let row = |(name, description): &&(String, String)| {
        format!("| {} | {} |\n", code(name), cell(description))
    };
    format!("\n| {sort} | Description |\n|---|---|\n{}", String::from_iter(listed.iter().map(row)))
}
