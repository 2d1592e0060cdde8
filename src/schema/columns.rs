//! `+crdgen:column`: printer columns that are worked out from fields.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use heck::ToTitleCase;
use serde_json::{Value, json};

use super::node::Node;
use super::reach::Step;
use crate::model::{KindVersion, SpannedMarker};

const COLUMNS: &str = "additionalPrinterColumns";
const CREATED: &str = ".metadata.creationTimestamp";

pub(super) struct Column {
    pub path: Vec<Step>,
    pub marker: SpannedMarker,
}

/// A column's field, and those that lead to it from the root.
type Fields<'a> = Vec<(&'a str, &'a Node)>;

pub(super) fn add(
    kind_version: &mut KindVersion,
    root: &Node,
    columns: Vec<Column>,
    faults: &mut Vec<Diagnostic>,
) {
    let mut placed = Vec::new();
    for column in &columns {
        match column.fields(root) {
            Some(fields) => placed.push((fields, &column.marker)),
            None if column.marker.is_foreign => {}
            None => faults.push(column.misplaced()),
        }
    }
    if placed.is_empty() {
        return;
    }
    placed.sort_by_cached_key(|(fields, _)| source_order(fields));

    let mut all =
        kind_version.entries.get(COLUMNS).and_then(Value::as_array).cloned().unwrap_or_default();
    let last_age = all.pop_if(|last| is_age(last));
    for (fields, spanned) in placed {
        let entry = entry(&fields, spanned.marker.value());
        match all.iter().find(|other| other["name"] == entry["name"]) {
            // The variants of an enum may share a field.
            Some(other) if *other == entry => continue,
            Some(_) => faults.push(
                spanned
                    .diagnose(Code::MarkerConflict, format!("two columns are named {}", entry["name"]))
                    .with_help("name each with `name=`; if its type is used twice, do that with `+crdgen:at`"),
            ),
            None => {}
        }
        all.push(entry);
    }
    all.extend(last_age);
    // kubectl shows no age of its own once a kind has columns.
    if !all.iter().any(is_age) {
        all.push(json!({ "name": "Age", "type": "date", "jsonPath": CREATED }));
    }
    kind_version.entries.insert(COLUMNS.to_owned(), all.into());
}

impl Column {
    fn fields<'a>(&'a self, mut node: &'a Node) -> Option<Fields<'a>> {
        let enter = |step: &'a Step| {
            let Step::Field(name) = step else { return None };
            node = node.properties.get(name)?;
            Some((name.as_str(), node))
        };
        self.path.iter().map(enter).collect::<Option<Fields<'a>>>().filter(|all| !all.is_empty())
    }

    fn misplaced(&self) -> Diagnostic {
        let field = String::from_iter(self.path.iter().map(Step::to_string));
        let cause = match self.path.contains(&Step::Each) {
            true => "a column shows one value, and this field is under a list or a map",
            false => "this is no field of the object, so it cannot be a column",
        };
        (self.marker.diagnose(Code::MisplacedMarker, cause))
            .in_field(field.trim_start_matches('.'))
            .with_help("use `+kubebuilder:printcolumn`, whose `JSONPath` can choose an item")
    }
}

/// The spec before the status, and then as the fields are declared.
fn source_order(fields: &Fields<'_>) -> (String, Vec<Option<usize>>) {
    let start = |node: &Node| node.provenance.origin.as_ref().map(|span| span.range.start);
    (fields[0].0.to_owned(), fields[1..].iter().map(|(_, node)| start(node)).collect())
}

fn is_age(column: &Value) -> bool {
    column["jsonPath"] == CREATED
        || column["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("age"))
}

fn entry(fields: &Fields<'_>, arguments: &Value) -> Value {
    let (field, node) = fields[fields.len() - 1];
    let column_type = match node.json_type() {
        Some("string") if node.get("format").is_some_and(|format| format == "date-time") => "date",
        Some(scalar @ ("integer" | "number" | "boolean")) => scalar,
        // The server prints any other value as JSON.
        _ => "string",
    };
    let name = arguments["name"].as_str().map_or_else(|| field.to_title_case(), str::to_owned);
    let path = String::from_iter(fields.iter().map(|(name, _)| path_step(name)));
    let mut entry = json!({ "name": name, "type": column_type, "jsonPath": path });
    if arguments["priority"].as_u64().is_some_and(|priority| priority > 0) {
        entry["priority"] = arguments["priority"].clone();
    }
    entry
}

/// A name in Kubernetes' JSONPath, where a backslash keeps a character from ending it.
fn path_step(name: &str) -> String {
    let escaped =
        name.chars().flat_map(|c| ".,[]$@{} ".contains(c).then_some('\\').into_iter().chain([c]));
    ['.'].into_iter().chain(escaped).collect()
}
