//! What `init` proposes for the roles that a project keeps by hand.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::shown;
use crdgen_base::input;
use crdgen_check::json::{list, text};
use serde_json::Value;

use crate::manifest::{DEFAULT_NAMESPACE, RULE_PARTS, WHEN};
use crate::output::{BY_VALUES, committed};

/// The roles in such folders are not the operator's own.
const ELSEWHERE: [&str; 8] =
    ["test", "tests", "e2e", "testdata", "fixtures", "example", "examples", "samples"];

const INTRODUCTION: &str = "
You keep roles by hand. `crdgen permissions --against FILE` holds one to your calls, and with
`infer-rbac = true` crdgen writes the least one. To keep the rules as they are, put these markers
beside your controller.
";

struct StoredRole {
    object: Value,
    file: PathBuf,
    chart: Option<PathBuf>,
}

/// Text for the user. It is empty if the repository has no role. The settings are in `table` of the
/// manifest in `dir`.
pub(super) fn advice(dir: &Path, table: &str, ignored: &HashSet<PathBuf>) -> String {
    let mut by_chart: BTreeMap<Option<PathBuf>, Vec<StoredRole>> = BTreeMap::new();
    for role in stored_roles(committed::repository_of(dir), ignored) {
        by_chart.entry(role.chart.clone()).or_default().push(role);
    }
    let mut text = String::from(if by_chart.is_empty() { "" } else { INTRODUCTION });
    let mut conditions = Conditions::default();
    for (chart, roles) in &by_chart {
        text += &match chart {
            Some(chart) => for_chart(chart, roles, dir, table, &mut conditions),
            None => for_plain_roles(roles, &mut conditions),
        };
    }
    text
}

fn stored_roles(repository: &Path, ignored: &HashSet<PathBuf>) -> Vec<StoredRole> {
    let is_own = |path: &Path| {
        let mut folders = path.strip_prefix(repository).unwrap_or(path).iter();
        !folders.any(|folder| ELSEWHERE.iter().any(|name| folder == *name))
            && !path.ancestors().any(|path| ignored.contains(path))
    };
    let mut roles = Vec::new();
    for file in committed::manifest_paths(repository).filter(|path| is_own(path)) {
        let objects = committed::roles_in(&file).into_iter();
        let chart = file.ancestors().find(|folder| folder.join("Chart.yaml").is_file());
        let chart = || chart.map(Path::to_owned);
        roles.extend(objects.map(|object| StoredRole {
            object,
            file: file.clone(),
            chart: chart(),
        }));
    }
    // A bundle often repeats a chart's role.
    roles.sort_by_key(|role| role.chart.is_none());
    let mut seen = BTreeSet::new();
    roles.retain(|StoredRole { object, .. }| {
        !list(&object["rules"]).is_empty()
            && seen.insert((object["kind"].to_string(), object["rules"].to_string()))
    });
    roles
}

fn for_plain_roles(roles: &[StoredRole], conditions: &mut Conditions) -> String {
    let markers = roles.iter().map(|role| role.markers(Some(&role.plain_name()), conditions));
    String::from_iter(markers) + "\n  For those, set `rbac-output` and `service-account`.\n"
}

/// The chart keeps its roles, and each includes its rules.
fn for_chart(
    chart: &Path,
    roles: &[StoredRole],
    dir: &Path,
    table: &str,
    conditions: &mut Conditions,
) -> String {
    let name =
        format!("{}.rules", as_name(&chart.file_name().unwrap_or_default().to_string_lossy()));
    let has_several_accounts = count_accounts(chart) > 1;
    let (mut text, mut templates) = (String::new(), BTreeSet::new());
    // The first gets the inferred needs, and the largest is likeliest the operator's.
    let mut roles = Vec::from_iter(roles);
    roles.sort_by_key(|role| Reverse(list(&role.object["rules"]).len()));
    for role in roles {
        let template = |role_name: Option<&str>| {
            Vec::from_iter([Some(name.as_str()), role_name, role.namespace()].into_iter().flatten())
                .join(".")
        };
        // The first role of a namespace needs no name.
        let taken = templates.len();
        let others = [role.plain_name(), format!("{}-{taken}", role.plain_name())].map(Some);
        // A Role with no name would be taken for the operator's, in place of cluster-wide rules.
        let may_be_anothers =
            role.is_of_hook() || (has_several_accounts && role.namespace().is_some());
        let unnamed = (!may_be_anothers).then_some(None);
        let role_name = unnamed
            .into_iter()
            .chain(others)
            .find(|it| templates.insert(template(it.as_deref())))
            .flatten();
        text += &role.markers(role_name.as_deref(), conditions);

        if role_name.is_none() && has_several_accounts {
            text += "  // With `infer-rbac`, this role gets the operator's needs. If it is another account's, give it a `roleName`.\n";
        }

        let is_stated_whole =
            role.object[BY_VALUES] != true && list(&role.object["rules"]).iter().all(has_marker);
        let advice =
            if is_stated_whole { "write just" } else { "keep what the values decide, and add" };
        text += &format!(
            "  // Under its `rules:`, {advice}: {{{{- include \"{}\" . | nindent 2 }}}}\n",
            template(role_name.as_deref())
        );
    }

    let path = super::places::relative(&chart.join("templates/_rules.tpl"), dir);
    text += "\n  This output writes those rules for the chart:\n";
    text += &format!(
        "  [[{table}.outputs]]\n  path = {}\n  helm.define = \"{name}\"\n",
        Value::from(path)
    );
    for (test, name) in &conditions.names {
        text += &format!("  helm.conditions.{name} = {}\n", Value::from(test.as_str()));
    }
    text
}

fn count_accounts(chart: &Path) -> usize {
    let texts =
        committed::manifest_paths(chart).filter_map(|file| input::read_manifest(&file).ok());
    texts
        .map(|text| text.lines().filter(|line| line.trim_end() == "kind: ServiceAccount").count())
        .sum()
}

/// Those of all roles, so that the advice can be pasted as one.
#[derive(Default)]
struct Conditions {
    /// By the chart's test.
    names: BTreeMap<String, String>,
    /// How many functions have been proposed to hold markers.
    holders: usize,
}

impl Conditions {
    /// By the first value that it reads, as `vault` for `.Values.vault.enabled`.
    fn name(&mut self, test: &str) -> String {
        let path = test.split_once(".Values.").map_or("feature", |(_, rest)| rest);
        let path = path.split([' ', ')']).next().unwrap_or(path).trim_end_matches(".enabled");
        let mut name =
            format!("{}{}", if test.starts_with("not ") { "no-" } else { "" }, as_name(path));
        if self.names.iter().any(|(other, taken)| *taken == name && other != test) {
            name += &format!("-{}", self.names.len() + 1);
        }
        self.names.entry(test.to_owned()).or_insert(name).clone()
    }
}

fn as_name(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

impl StoredRole {
    fn plain_name(&self) -> String {
        match text(&self.object["metadata"]["name"]) {
            name if name.is_empty() || is_template(name) => {
                // As `view` for `{{ .Release.Name }}-view`.
                let end = name.rsplit("}}").next().unwrap_or_default().trim_matches(['-', ':']);
                let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
                as_name(if end.is_empty() { &stem } else { end })
            }
            name => name.to_owned(),
        }
    }

    fn is_of_hook(&self) -> bool {
        self.object["metadata"]["annotations"].get("helm.sh/hook").is_some()
    }

    fn namespace(&self) -> Option<&str> {
        let stated =
            self.object["metadata"]["namespace"].as_str().filter(|text| !is_template(text));
        (self.object["kind"] == "Role").then(|| stated.unwrap_or(DEFAULT_NAMESPACE))
    }

    /// Those under a condition come last.
    fn markers(&self, role_name: Option<&str>, conditions: &mut Conditions) -> String {
        let arguments = [("roleName", role_name), ("namespace", self.namespace())];
        let place = String::from_iter(
            arguments.iter().filter_map(|(key, value)| Some(format!(",{key}={}", word((*value)?)))),
        );
        let mut by_condition: BTreeMap<Vec<String>, Vec<String>> = BTreeMap::new();
        for rule in list(&self.object["rules"]) {
            let names = list(&rule[WHEN]).iter().map(|test| conditions.name(text(test)));
            let (lines, line) =
                (by_condition.entry(names.collect()).or_default(), marker(rule, &place));
            lines.extend(Some(line).filter(|line| !lines.contains(line)));
        }

        let mut all = format!(
            "\n  // The {} in {}\n",
            text(&self.object["kind"]),
            shown(&self.file).display()
        );
        for (names, lines) in by_condition {
            all.extend(names.iter().map(|name| format!("  // +crdgen:rbac:when={name}\n")));
            all.extend(lines);
            // A `when` counts for all the markers between two functions, so each group gets its own.
            conditions.holders += 1;
            all += &format!("  fn _rules_{}() {{}}\n", conditions.holders);
        }
        all
    }
}

fn is_template(text: &str) -> bool {
    text.contains("{{")
}

fn arguments(rule: &Value) -> String {
    let argument = |(name, key): &(&str, &str)| {
        let values = Vec::from_iter(list(&rule[key]).iter().filter_map(Value::as_str).map(word));
        (!values.is_empty()).then(|| format!("{name}={}", values.join(";")))
    };
    Vec::from_iter(RULE_PARTS.iter().filter_map(argument)).join(",")
}

fn has_marker(rule: &Value) -> bool {
    let is_whole = |(_, key): &(&str, &str)| rule.get(key).is_none_or(Value::is_array);
    rule.is_object()
        && rule[BY_VALUES] != true
        && RULE_PARTS.iter().all(is_whole)
        && !is_template(&arguments(rule))
}

fn marker(rule: &Value, place: &str) -> String {
    let arguments = arguments(rule);
    match has_marker(rule) {
        true => format!("  // +kubebuilder:rbac:{arguments}{place}\n"),
        false => {
            format!("  // The chart's values decide this rule, so write it yourself: {arguments}\n")
        }
    }
}

fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "*/.-_".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}
