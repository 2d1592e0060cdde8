//! The types of one API version: a section for each, and tables that link to them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crdgen_base::Step;
use crdgen_base::Step::{Key, Name};
use crdgen_check::TypeInfo;
use crdgen_check::schema::{Keyword, OBJECT_FIELDS, StructuralSchema};

use super::markdown::{blocks, cell, code, escape};
use super::{Subject, constraints, kubernetes};

/// A schema, and its path in its CRD.
#[derive(Clone)]
pub(super) struct Place<'a> {
    pub subject: Subject<'a>,
    pub schema: StructuralSchema<'a>,
    pub path: Vec<Step<'a>>,
}

impl<'a> Place<'a> {
    fn below(&self, schema: StructuralSchema<'a>, steps: &[Step<'a>]) -> Self {
        Self { subject: self.subject, schema, path: [&self.path, steps].concat() }
    }

    /// A list's items or a map's values.
    fn element(&self) -> Option<Self> {
        let keywords = [Keyword::Items, Keyword::AdditionalProperties];
        let keyword =
            keywords.into_iter().find(|keyword| self.schema.subschema(*keyword).exists())?;
        Some(self.below(self.schema.subschema(keyword), &[Key(keyword.name())]))
    }

    fn info(&self) -> Option<&'a TypeInfo> {
        self.subject.origins.type_at(&self.path)
    }

    /// Its path in k8s-openapi. A CRD from a file has no types, so there the fields must tell.
    fn kubernetes_path(&self) -> Option<String> {
        match self.subject.origins.is_approximate() {
            true => self.info()?.kubernetes_path.clone(),
            false => kubernetes::recognize(self.schema),
        }
    }
}

pub(super) struct Types<'a> {
    prefix: String,
    /// By title in lower case, as anchors have it. Kinds have no place here.
    titles: BTreeMap<String, Option<Place<'a>>>,
    pending: VecDeque<(String, Place<'a>)>,
}

fn slug(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "-")
}

impl<'a> Types<'a> {
    pub fn new<'k>(api_version: &str, kinds: impl Iterator<Item = &'k str>) -> Self {
        Self {
            prefix: slug(api_version),
            titles: kinds.map(|kind| (slug(kind), None)).collect(),
            pending: VecDeque::new(),
        }
    }

    pub fn link(&self, title: &str) -> String {
        format!("[{}](#{}-{})", escape(title), self.prefix, slug(title))
    }

    pub fn heading(&self, title: &str) -> String {
        format!("\n<a id=\"{}-{}\"></a>\n\n### {}\n", self.prefix, slug(title), escape(title))
    }

    /// The title of a type's section. Two different types of one name are numbered.
    fn title(&mut self, place: &Place<'a>, fallback: &str) -> String {
        let name = place.info().map(|info| info.name.as_str());
        let is_same = |other: &Place<'a>| {
            let values = |place: &Place<'a>| {
                place.schema.allowed_values().iter().filter(|value| !value.is_null())
            };
            let agree_on = |keyword| other.schema.get(keyword) == place.schema.get(keyword);
            agree_on(Keyword::Properties)
                && agree_on(Keyword::Required)
                && values(other).eq(values(place))
        };
        for number in 1.. {
            let title = format!(
                "{}{}",
                name.unwrap_or(fallback),
                if number == 1 { String::new() } else { format!(" ({number})") }
            );
            match self.titles.get(&slug(&title)) {
                Some(Some(other)) if is_same(other) => return title,
                Some(_) => {}
                None => {
                    self.titles.insert(slug(&title), Some(place.clone()));
                    self.pending.push_back((title.clone(), place.clone()));
                    return title;
                }
            }
        }
        String::new()
    }

    /// `fallback` names it if its source does not.
    fn type_of(&mut self, place: &Place<'a>, fallback: &str) -> String {
        let schema = place.schema;
        if let Some(link) = place
            .kubernetes_path()
            .and_then(|path| kubernetes::link(&path, place.subject.kubernetes))
        {
            return link;
        }
        if !schema.properties().is_empty() || has_variants(place) {
            let title = self.title(place, fallback);
            return self.link(&title);
        }
        match (place.element(), schema.type_name(), schema.format()) {
            (Some(element), name, _) => format!(
                "{} of {}",
                if name == "array" { "list" } else { "map" },
                self.type_of(&element, fallback)
            ),
            _ if schema.is_int_or_string() => "integer or string".to_owned(),
            (_, "", _) => "any".to_owned(),
            (_, name, "") => escape(name),
            (_, name, format) => escape(&format!("{name} ({format})")),
        }
    }

    /// The fields of an object, those that are required first.
    pub fn table(&mut self, place: &Place<'a>, owner: &str, is_root: bool) -> String {
        let required: BTreeSet<&str> = place.schema.required().collect();
        let is_required = |name: &str| required.contains(name);
        let mut fields = place.schema.properties();
        fields.retain(|(name, _)| !is_root || !OBJECT_FIELDS.contains(name));
        fields.sort_by_key(|(name, _)| !is_required(name));
        let mut rows = String::new();
        for (name, schema) in fields {
            let field = place.below(schema, &[Key(Keyword::Properties.name()), Name(name)]);
            let words = name.split(|c: char| !c.is_alphanumeric()).flat_map(|word| {
                word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1))
            });
            let type_name = self.type_of(&field, &format!("{owner}{}", String::from_iter(words)));
            let of_type = field
                .info()
                .filter(|info| info.kubernetes_path.is_none())
                .map(|info| info.description.as_str());
            let description = Some(schema.description())
                .filter(|text| !text.is_empty())
                .or(of_type)
                .unwrap_or_default();
            let default =
                schema.stated(Keyword::Default).map(constraints::value).unwrap_or_default();
            let required = if is_required(name) { "yes" } else { "" };
            rows += &format!(
                "| {} | {type_name} | {required} | {default} | {} | {} |\n",
                code(name),
                cell(description),
                limits(&field).join("<br>")
            );
        }
        if rows.is_empty() {
            rows
        } else {
            format!(
                "\n| Field | Type | Required | Default | Description | Constraints |\n|---|---|---|---|---|---|\n{rows}"
            )
        }
    }

    /// Those of all the types that tables have linked to, and that theirs link to in turn.
    pub fn sections(mut self) -> String {
        let mut sections = BTreeMap::new();
        while let Some((title, place)) = self.pending.pop_front() {
            let description =
                place.info().map_or(place.schema.description(), |info| &info.description);
            let mut section =
                self.heading(&title) + &blocks(description) + &self.table(&place, &title, false);
            let variants = place.info().map_or(&[][..], |info| &info.variants);
            let is_listed = |name: &String| {
                place.schema.allowed_values().is_empty()
                    || place.schema.allowed_values().iter().any(|value| value == name)
            };
            let rows: String = variants
                .iter()
                .filter(|(name, _)| is_listed(name))
                .map(|(name, description)| format!("| {} | {} |\n", code(name), cell(description)))
                .collect();
            if !rows.is_empty() {
                section += &format!(
                    "\n| {} | Description |\n|---|---|\n{rows}",
                    if place.schema.allowed_values().is_empty() { "Variant" } else { "Value" }
                );
            }
            sections.insert(title, section);
        }
        sections.into_values().collect()
    }
}

fn has_variants(place: &Place<'_>) -> bool {
    place.info().is_some_and(|info| !info.variants.is_empty())
}

/// The constraints of a field and of its elements.
fn limits(field: &Place<'_>) -> Vec<String> {
    let levels = std::iter::successors(Some(field.clone()), Place::element).enumerate();
    let of = |(depth, place): (usize, Place<'_>)| {
        // What a quantity may be is on its own page.
        let is_quantity = place.kubernetes_path().is_some_and(|path| path.ends_with("::Quantity"));
        let lines = constraints::of(place.schema, has_variants(&place))
            .into_iter()
            .filter(move |line| !(is_quantity && line.starts_with("Pattern")));
        lines
            .map(move |line| format!("{}{line}", if depth > 0 { "For each item: " } else { "" }))
            .collect::<Vec<_>>()
    };
    levels.flat_map(of).collect()
}
