//! The `+kubebuilder:rbac` markers that give the roles which a project keeps by hand.

use std::collections::BTreeSet;
use std::path::Path;

use crdgen_base::diagnostic::shown;
use crdgen_check::json::list;
use serde_json::Value;

use crate::commands::git;
use crate::manifest::{DEFAULT_NAMESPACE, RULE_PARTS};
use crate::output::committed;

/// The roles in such folders are not the operator's own.
const ELSEWHERE: [&str; 8] =
    ["test", "tests", "e2e", "testdata", "fixtures", "example", "examples", "samples"];

/// Text for the user. It is empty if the repository has no role.
pub(super) fn markers_for(repository: &Path) -> String {
    let ignored = git::ignored_paths(repository);
    let is_own = |path: &Path| {
        let mut folders = path.strip_prefix(repository).unwrap_or(path).iter();
        !folders.any(|folder| ELSEWHERE.iter().any(|name| folder == *name))
            && !ignored.iter().any(|ignored| path.starts_with(ignored))
    };
    let (mut text, mut seen, mut names) = (String::new(), BTreeSet::new(), Names::default());
    for path in committed::manifest_paths(repository).filter(|path| is_own(path)) {
        for role in committed::roles_in(&path) {
            // A bundle often repeats a chart's role.
            let rules = list(&role["rules"]);
            if rules.is_empty()
                || !seen.insert((role["kind"].to_string(), role["rules"].to_string()))
            {
                continue;
            }
            let kind = role["kind"].as_str().unwrap_or_default();
            let mut place = format!(",roleName={}", word(&names.plain(&role, &path)));
            if kind == "Role" {
                let namespace =
                    role["metadata"]["namespace"].as_str().filter(|text| !is_template(text));
                place += &format!(",namespace={}", word(namespace.unwrap_or(DEFAULT_NAMESPACE)));
            }
            text += &format!("\n  // The {kind} in {}\n", shown(&path).display());
            // A chart may have one rule under several conditions.
            let mut written = BTreeSet::new();
            text.extend(
                rules
                    .iter()
                    .map(|rule| marker(rule, &place))
                    .filter(|line| written.insert(line.clone())),
            );
        }
    }
    if text.is_empty() {
        return text;
    }
    let mut text = format!(
        "\nThese markers give the roles that you keep by hand, with the rules under all conditions.\n\
         To use them, put them beside your controller, and set `rbac-output` and `service-account`.\n{text}"
    );
    if !names.0.is_empty() {
        text += "\n  In a chart, these entries of `helm.names` keep their names:\n";
        let entry = |(plain, template): &(String, String)| {
            format!("  {} = {}\n", Value::from(plain.as_str()), Value::from(template.as_str()))
        };
        text.extend(names.0.iter().map(entry));
    }
    text
}

/// Plain names, each with the template text that it stands for.
#[derive(Default)]
struct Names(Vec<(String, String)>);

impl Names {
    fn plain(&mut self, role: &Value, file: &Path) -> String {
        let name = role["metadata"]["name"].as_str().unwrap_or_default();
        if !name.is_empty() && !is_template(name) {
            return name.to_owned();
        }
        if let Some((plain, _)) = self.0.iter().find(|(_, template)| template == name) {
            return plain.clone();
        }
        let mut plain = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if self.0.iter().any(|(taken, _)| *taken == plain) {
            plain += &format!("-{}", self.0.len() + 1);
        }
        self.0.push((plain.clone(), name.to_owned()));
        plain
    }
}

fn is_template(text: &str) -> bool {
    text.contains("{{")
}

fn marker(rule: &Value, place: &str) -> String {
    let argument = |(name, key): &(&str, &str)| {
        let values = Vec::from_iter(list(&rule[key]).iter().filter_map(Value::as_str).map(word));
        (!values.is_empty()).then(|| format!("{name}={}", values.join(";")))
    };
    let arguments = Vec::from_iter(RULE_PARTS.iter().filter_map(argument)).join(",");
    let is_whole = |key: &str| rule.get(key).is_none_or(Value::is_array);
    match is_template(&arguments) || !RULE_PARTS.iter().all(|(_, key)| is_whole(key)) {
        true => {
            format!("  // The chart's values decide this rule, so write it yourself: {arguments}\n")
        }
        false => format!("  // +kubebuilder:rbac:{arguments}{place}\n"),
    }
}

fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "*/.-_".contains(c);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}
