//! Applies markers to a structural schema.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_check::cel_name;
use crdgen_markers::{Applies, Role};
use serde_json::{Map, Value, json};

use super::agreement::{Repair, Side};
use super::node::{INT_OR_STRING, Layer, Node, PRESERVE, RULES};
use super::{literal, one_of};
use crate::model::{Conventions, SpannedMarker};

/// Marks the stand-in for an unknown schema, on which no marker can be judged.
pub(super) const UNKNOWN: &str = "$unknown";

const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";

/// Markers that others depend on go first, and those that are read by the result go last.
fn order(spanned: &SpannedMarker) -> u8 {
    match spanned.marker.role() {
        Role::Type | Role::IntOrString => 0,
        Role::Keyword(LIST_TYPE, _) => 1,
        Role::AtMostOneOf => 3,
        Role::ExactlyOneOf => 4,
        Role::AtLeastOneOf => 5,
        Role::Default { rank } => 6 + rank,
        Role::Example | Role::Presence { .. } => 9,
        _ => 2,
    }
}

/// The keyword whose faults a marker is to blame for.
fn keyword_of(role: Role) -> Option<&'static str> {
    Some(match role {
        Role::Keyword(keyword, _) => keyword,
        Role::Type => "type",
        Role::Default { .. } => "default",
        Role::ListMapKey => LIST_KEYS,
        Role::Rule
        | Role::Immutable
        | Role::AtMostOneOf
        | Role::ExactlyOneOf
        | Role::AtLeastOneOf => RULES,
        _ => return None,
    })
}

pub(super) fn apply(
    node: &mut Node,
    layer: &Layer,
    conventions: Conventions,
    faults: &mut Vec<Diagnostic>,
) {
    if node.has(UNKNOWN) {
        return;
    }
    let mut markers: Vec<&SpannedMarker> = layer.markers.iter().collect();
    markers.sort_by_key(|spanned| order(spanned));
    let (for_items, for_value): (Vec<_>, Vec<_>) =
        markers.into_iter().partition(|spanned| spanned.marker.for_items());
    let (early, late) = for_value.split_at(for_value.partition_point(|spanned| order(spanned) < 6));
    let merges = conventions == Conventions::ControllerGen;

    Application::new(node, merges && layer.is_over_named).run(early, faults);
    if node.json_type() == Some("array") {
        let items: &mut Node = node.items.get_or_insert_default();
        if !items.has(UNKNOWN) {
            Application::new(items, merges && items.provenance.is_named).run(&for_items, faults);
        }
    } else {
        for spanned in for_items.into_iter().filter(|spanned| !spanned.is_foreign) {
            let help = format!("did you mean `{}`?", spanned.marker.definition().name);
            faults.push(misplaced(spanned, "lists", node).with_help(help));
        }
    }
    Application::new(node, false).run(late, faults);
}

struct Application<'a> {
    node: &'a mut Node,
    /// As in controller-gen, what a named type says still holds where a field says otherwise.
    keeps_inherited: bool,
    /// What this layer has set so far.
    applied: Vec<(&'static str, &'a SpannedMarker)>,
    /// The keywords on which the type and the field disagree, as each has them.
    disputed: [Map<String, Value>; 2],
    rules: Vec<Value>,
}

impl<'a> Application<'a> {
    fn new(node: &'a mut Node, keeps_inherited: bool) -> Self {
        Self {
            node,
            keeps_inherited,
            applied: Vec::new(),
            disputed: Default::default(),
            rules: Vec::new(),
        }
    }

    fn run(mut self, markers: &[&'a SpannedMarker], faults: &mut Vec<Diagnostic>) {
        for spanned in markers {
            let outcome = self.one(spanned);
            self.node
                .provenance
                .markers
                .extend(keyword_of(spanned.marker.role()).zip(spanned.span.clone()));
            faults.extend(outcome.err().filter(|_| !spanned.is_foreign));
        }
        if !self.disputed[0].is_empty() {
            self.node
                .all_of
                .extend(self.disputed.map(|keywords| Node { keywords, ..Node::default() }));
        }
        let inherited = self
            .node
            .keywords
            .remove(RULES)
            .and_then(|rules| serde_json::from_value::<Vec<Value>>(rules).ok());
        let lists = if self.keeps_inherited {
            [Some(self.rules), inherited]
        } else {
            [inherited, Some(self.rules)]
        };
        lists.into_iter().flatten().flatten().for_each(|rule| self.node.push(RULES, rule));
    }

    fn one(&mut self, spanned: &'a SpannedMarker) -> Result<(), Diagnostic> {
        let value = spanned.marker.value();
        let bad = |cause: String| {
            let message =
                format!("the value of `+{}` does not fit: {cause}", spanned.marker.name());
            spanned
                .diagnose(Code::BadMarker, message)
                .with_help("give a value of the field's type, with fields named as in JSON")
        };
        let written =
            || spanned.marker.literal().cloned().unwrap_or_else(|| literal::from_json(value));
        match spanned.marker.role() {
            Role::Keyword(keyword, applies) => {
                self.check_target(spanned, applies)?;
                self.keyword(keyword, spanned)?;
            }
            Role::Type => self.restate(value.as_str()),
            Role::IntOrString if !self.node.is(INT_OR_STRING) => {
                self.restate(None);
                self.node.set(INT_OR_STRING, true);
            }
            Role::Enum => {
                let values = written()
                    .items()
                    .iter()
                    .map(|item| literal::read(item, self.node))
                    .collect::<Result<Value, _>>();
                self.set("enum", values.map_err(bad)?, spanned)?;
            }
            Role::Default { .. } if value.is_null() => {}
            Role::Default { .. } => {
                self.node.provenance.has_marker_default = true;
                self.set("default", literal::read(&written(), self.node).map_err(bad)?, spanned)?;
            }
            Role::Example => {
                self.set("example", literal::read(&written(), self.node).map_err(bad)?, spanned)?
            }
            Role::ExternalDocs => self.set("externalDocs", value.clone(), spanned)?,
            Role::Rule => self.rules.push(
                value
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(_, v)| *v != "")
                    .map(|(k, v)| (k.clone(), v.clone()))
                    .collect(),
            ),
            Role::Immutable => self
                .rules
                .push(json!({ "rule": "self == oldSelf", "message": "field is immutable" })),
            Role::AtMostOneOf => self.one_of(spanned, "at most", "<= 1", "may")?,
            Role::ExactlyOneOf => self.one_of(spanned, "exactly", "== 1", "must")?,
            Role::AtLeastOneOf => self.one_of(spanned, "at least", ">= 1", "must")?,
            Role::Presence { refuses_empty: true, .. } => self.refuse_empty(),
            Role::ListMapKey => self.list_key(spanned)?,
            Role::SortedEnum if self.node.enum_values().is_none() => {
                return Err(misplaced(spanned, "enums of unit variants", self.node)
                    .with_help("list the values with `+kubebuilder:validation:Enum`"));
            }
            _ => {}
        }
        Ok(())
    }

    fn refuse_empty(&mut self) {
        let keyword = match self.node.json_type() {
            Some("string") => "minLength",
            Some("array") => "minItems",
            Some("object") => "minProperties",
            _ => return,
        };
        let is_bounded =
            self.node.has(keyword) || self.node.all_of.iter().any(|it| it.has(keyword));
        if !is_bounded {
            self.node.set(keyword, 1);
        }
    }

    fn check_target(&self, spanned: &SpannedMarker, applies: Applies) -> Result<(), Diagnostic> {
        if fits(self.node, applies) {
            return Ok(());
        }
        let wanted = match applies {
            Applies::Numbers => "numbers",
            Applies::Strings => "strings",
            Applies::Lists => "lists",
            _ => "structs and maps",
        };
        let definition = spanned.marker.definition();
        let for_items = definition.items_name().filter(|_| {
            !spanned.marker.for_items()
                && self.node.items.as_ref().is_some_and(|items| fits(items, applies))
        });
        let meant: Vec<String> =
            for_items.into_iter().chain(sibling(&spanned.marker.name(), self.node)).collect();
        let help = match meant.is_empty() {
            true => "remove it, or move it to a field of that type".to_owned(),
            false => format!("did you mean `{}`?", meant.join("` or `")),
        };
        Err(misplaced(spanned, wanted, self.node).with_help(help))
    }

    fn keyword(
        &mut self,
        keyword: &'static str,
        spanned: &'a SpannedMarker,
    ) -> Result<(), Diagnostic> {
        let value = spanned.marker.value();
        match keyword {
            "uniqueItems" if value == true => Err(spanned
                .diagnose(Code::BadMarker, "the server refuses a CRD with `uniqueItems`")
                .with_help("write `+listType=set`")),
            "minimum" | "maximum" | "multipleOf"
                if self.node.json_type() == Some("integer") && !literal::is_whole(value) =>
            {
                Err(spanned
                    .diagnose(Code::BadMarker, format!("`{value}` cannot bound an integer"))
                    .with_help("give a whole number"))
            }
            // The server drops an empty string too, so a file that kept it would never match the cluster.
            _ if value == false || value == "" => {
                self.node.keywords.remove(keyword);
                Ok(())
            }
            _ => self.set(keyword, value.clone(), spanned),
        }
    }

    fn set(
        &mut self,
        keyword: &'static str,
        value: Value,
        spanned: &'a SpannedMarker,
    ) -> Result<(), Diagnostic> {
        let overruled = |loser: &SpannedMarker, by: String| {
            let message = format!("`+{}` is overruled by {by}", loser.marker.name());
            Err(loser.diagnose(Code::MarkerConflict, message).with_help("remove one of them"))
        };
        let earlier =
            self.applied.iter().rfind(|(set, _)| *set == keyword).map(|(_, earlier)| *earlier);
        self.applied.push((keyword, spanned));
        let old = self
            .node
            .keywords
            .insert(keyword.to_owned(), value.clone())
            .filter(|old| *old != value);
        match (old, earlier) {
            (Some(_), Some(earlier)) => overruled(earlier, format!("`+{}`", spanned.marker.name())),
            (Some(old), None) if self.keeps_inherited && keyword == "enum" => {
                self.node.set(keyword, old);
                overruled(spanned, "the values that its type allows".into())
            }
            (Some(old), None)
                if self.keeps_inherited && super::structural::is_value_keyword(keyword) =>
            {
                self.node.keywords.remove(keyword);
                self.disputed[0].insert(keyword.to_owned(), old);
                self.disputed[1].insert(keyword.to_owned(), value);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Gives the node another type, and drops what described the old one.
    fn restate(&mut self, json_type: Option<&str>) {
        let node = &mut *self.node;
        if json_type.is_some() && (node.json_type() == json_type || node.is(INT_OR_STRING)) {
            return node.keywords.extend(json_type.map(|name| ("type".to_owned(), name.into())));
        }
        // What may have been anything, or was a struct or map of other keys, must not be pruned now.
        let preserves =
            json_type == Some("object") && (node.is(PRESERVE) || node.json_type().is_some());
        let mut keywords = std::mem::take(&mut node.keywords);
        keywords.retain(|keyword, _| {
            ["description", "title", "nullable", "default", "example", RULES]
                .contains(&keyword.as_str())
        });
        keywords.extend(json_type.map(|name| ("type".to_owned(), name.into())));
        if preserves {
            keywords.insert(PRESERVE.to_owned(), true.into());
        }
        *node =
            Node { keywords, provenance: std::mem::take(&mut node.provenance), ..Node::default() };
    }

    fn one_of(
        &mut self,
        spanned: &SpannedMarker,
        amount: &str,
        test: &str,
        verb: &str,
    ) -> Result<(), Diagnostic> {
        self.check_target(spanned, Applies::Objects)?;
        let names: Vec<&str> = spanned
            .marker
            .value()
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        for name in &names {
            let (cause, help) = match (
                self.node.properties.contains_key(*name),
                self.node.required.contains(*name),
            ) {
                (false, _) => (
                    literal::no_such_field(name, self.node),
                    "name this type's own fields, as JSON has them",
                ),
                (true, true) => (format!("`{name}` is required"), "make it an `Option`"),
                (true, false) => continue,
            };
            return Err(spanned
                .diagnose(
                    Code::BadMarker,
                    format!("`+{}` cannot be used: {cause}", spanned.marker.name()),
                )
                .with_help(help));
        }
        if !names.is_empty() {
            self.rules.push(
            json!({
                "rule": one_of::rule(&names, test),
                "message": format!("{amount} one of the fields in [{}] {verb} be set", names.join(" ")),
            })
        );
        }
        self.one_of_counts_only_what_is_set(spanned, &names)
    }

    /// The server fills in defaults before it runs a rule, and serde may write a field that is empty.
    fn one_of_counts_only_what_is_set(
        &mut self,
        spanned: &SpannedMarker,
        names: &[&str],
    ) -> Result<(), Diagnostic> {
        let (mut defaulted, mut always_set, mut side) = (Vec::new(), Vec::new(), Side::Spec);
        for name in names {
            let Some(field) = self.node.properties.get_mut(*name) else { continue };
            if field.provenance.has_marker_default {
                defaulted.push(*name);
            } else if field.keywords.remove("default").is_some() {
                // serde fills it in by itself.
                self.node.provenance.repairs.push(Repair::DefaultInOneOf((*name).to_owned()));
            }
            if field.provenance.serde.always_writes_a_value {
                always_set.push(*name);
                side = field.provenance.serde.side;
            }
        }

        let (marker, limits_count) =
            (spanned.marker.name(), spanned.marker.role() != Role::AtLeastOneOf);
        if defaulted.len() > 1 && limits_count {
            let message = format!(
                "no object can pass `+{marker}`, for the server sets `{}` by default",
                defaulted.join("` and `")
            );
            return Err(spanned
                .diagnose(Code::AlwaysWritten, message)
                .with_severity(Severity::Error)
                .with_help("remove the defaults"));
        }
        if always_set.is_empty() {
            return Ok(());
        }
        let message = format!(
            "serde writes `{}` even when empty, and `+{marker}` then counts that as set",
            always_set.join("` and `"),
        );
        let refuses_every_status = side == Side::Status && always_set.len() > 1 && limits_count;
        Err(spanned
            .diagnose(Code::AlwaysWritten, message)
            .with_severity(if refuses_every_status { Severity::Error } else { Severity::Warning })
            .with_help("use an `Option`, or `#[serde(skip_serializing_if = ...)]`"))
    }

    fn list_key(&mut self, spanned: &'a SpannedMarker) -> Result<(), Diagnostic> {
        self.check_target(spanned, Applies::Lists)?;
        if self.node.get(LIST_TYPE).is_none_or(|list_type| list_type != "map") {
            return Err(spanned
                .diagnose(Code::MisplacedMarker, "`+listMapKey` needs a list of type `map`")
                .with_help("add `+listType=map`"));
        }
        let key = spanned.marker.value();
        if let (Some(items), Some(name)) =
            (self.node.items.as_deref().filter(|items| !items.has(UNKNOWN)), key.as_str())
            && !items.properties.contains_key(name)
        {
            let message =
                format!("`+listMapKey` cannot be used: {}", literal::no_such_field(name, items));
            return Err(spanned
                .diagnose(Code::BadMarker, message)
                .with_help("name a field of the list's items, as JSON has it"));
        }
        // The first key of a layer replaces those of the type.
        if self.applied.iter().all(|(keyword, _)| *keyword != LIST_KEYS) {
            self.node.keywords.remove(LIST_KEYS);
        }
        self.applied.push((LIST_KEYS, spanned));
        // It may be given in both spellings, and the server refuses a key twice.
        if !self
            .node
            .get(LIST_KEYS)
            .and_then(Value::as_array)
            .is_some_and(|keys| keys.contains(key))
        {
            self.node.push(LIST_KEYS, key.clone());
        }
        Ok(())
    }
}

/// A rule on an optional field does not run once the field is gone, so its parent needs this one.
pub(super) fn stays_set(field: &str) -> Value {
    let name = cel_name(field);
    let message = format!("field {field} is immutable once set");
    json!({ "rule": format!("!has(oldSelf.{name}) || has(self.{name})"), "message": message })
}

fn fits(node: &Node, applies: Applies) -> bool {
    match (applies, node.json_type()) {
        (Applies::Numbers, Some("integer" | "number")) | (Applies::Strings, Some("string")) => true,
        (Applies::Lists, Some("array")) | (Applies::Objects, Some("object")) => true,
        (Applies::Strings, _) => node.is(INT_OR_STRING),
        (applies, _) => applies == Applies::Anything,
    }
}

fn misplaced(spanned: &SpannedMarker, wanted: &str, node: &Node) -> Diagnostic {
    let found = match node.json_type() {
        Some("array") => "a list".to_owned(),
        Some("object") if node.values.is_some() => "a map".to_owned(),
        Some(name @ ("integer" | "object")) => format!("an {name}"),
        Some(name) => format!("a {name}"),
        None => "of no one type".to_owned(),
    };
    spanned.diagnose(
        Code::MisplacedMarker,
        format!("`+{}` is for {wanted}, and this is {found}", spanned.marker.name()),
    )
}

/// The marker that sets the same sort of bound on this node's type.
fn sibling(name: &str, node: &Node) -> Option<String> {
    let stem = ["Length", "Items", "Properties", "imum"]
        .iter()
        .find_map(|ending| name.strip_suffix(ending))?;
    let ending = match node.json_type()? {
        "string" => "Length",
        "array" => "Items",
        "object" => "Properties",
        "integer" | "number" => "imum",
        _ => return None,
    };
    Some(format!("{stem}{ending}")).filter(|name| crdgen_markers::lookup(name).is_some())
}
