//! A webhook's `patch`: JSON for all that no other argument gives.
//!
//! The server drops a misspelt key, and the webhook then reaches objects that it was to spare.
//! So the patch is read as the API's own types before it is merged.

#![expect(dead_code, reason = "the types are read only to find faults")]

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::labels::LabelSelector;
use crdgen_base::names::{is_qualified_name, is_subdomain};
use crdgen_check::client_faults;
use serde::Deserialize;
use serde_json::Value;

use super::arguments::Arguments;

/// In a strategic merge patch, it has a map replaced or emptied.
const DIRECTIVE: &str = "$patch";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Patch {
    name: Option<String>,
    admission_review_versions: Option<Vec<String>>,
    client_config: Option<Client>,
    failure_policy: Option<FailurePolicy>,
    match_conditions: Option<Vec<Condition>>,
    match_policy: Option<MatchPolicy>,
    namespace_selector: Option<LabelSelector>,
    object_selector: Option<LabelSelector>,
    reinvocation_policy: Option<ReinvocationPolicy>,
    rules: Option<Vec<Rule>>,
    side_effects: Option<SideEffects>,
    timeout_seconds: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Client {
    url: Option<String>,
    ca_bundle: Option<String>,
    service: Option<Service>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Service {
    name: Option<String>,
    namespace: Option<String>,
    path: Option<String>,
    port: Option<u16>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Condition {
    name: String,
    expression: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Rule {
    api_groups: Vec<String>,
    api_versions: Vec<String>,
    operations: Vec<Operation>,
    resources: Vec<String>,
    scope: Option<Scope>,
}

macro_rules! words {
    ($($name:ident: $($(#[$attribute:meta])* $word:ident)*;)*) => {
        $(#[derive(Deserialize)] enum $name { $($(#[$attribute])* $word),* })*
    };
}

words! {
    FailurePolicy: Fail Ignore;
    MatchPolicy: Exact Equivalent;
    ReinvocationPolicy: Never IfNeeded;
    SideEffects: None NoneOnDryRun;
    Scope: Cluster Namespaced #[serde(rename = "*")] Any;
    Operation: #[serde(rename = "CREATE")] Create #[serde(rename = "UPDATE")] Update
        #[serde(rename = "DELETE")] Delete #[serde(rename = "CONNECT")] Connect #[serde(rename = "*")] Any;
}

pub(super) fn apply(arguments: Arguments<'_>, webhook: &mut Value, faults: &mut Vec<Diagnostic>) {
    let Some(text) = arguments.get("patch").as_str().filter(|text| !text.is_empty()) else {
        return;
    };
    let refuse = |cause: &str| {
        Diagnostic::new(Code::BadMarker, format!("this `patch` cannot be used: {cause}"))
            .or_at(arguments.span("patch", text).as_ref())
            .with_help("give a JSON object in backticks, with the keys and values of a webhook")
    };
    let read = serde_json::from_str(text)
        .and_then(|json| Ok((Patch::deserialize(without_directives(&json))?, json)));
    let (patch, json): (Patch, Value) = match read {
        Ok(both) => both,
        Err(error) => return faults.push(refuse(&error.to_string())),
    };
    faults.extend(patch.fault(*arguments.get("mutating") == true).as_deref().map(refuse));
    let required = ["name", "admissionReviewVersions", "clientConfig", "sideEffects"];
    let removed = required.into_iter().filter(|key| json.get(key).is_some_and(Value::is_null));
    faults.extend(removed.map(|key| refuse(&format!("a webhook needs its `{key}`"))));
    merge(webhook, json);
    if patch.client_config.is_some() {
        if webhook["clientConfig"]
            .as_object()
            .is_some_and(|client| client.contains_key("url") && client.contains_key("service"))
        {
            faults.push(refuse("a webhook has either a `url` or a service"));
        }
        let found = client_faults(&webhook["clientConfig"]);
        faults.extend(found.iter().map(|fault| refuse(fault.message())));
    }
}

/// Any other directive stays, and so is an unknown key.
fn without_directives(patch: &Value) -> Value {
    let is_known = |directive: &Value| directive == "replace" || directive == "delete";
    match patch {
        Value::Array(items) => {
            items.iter().filter(|it| it[DIRECTIVE] != "replace").map(without_directives).collect()
        }
        Value::Object(entries) => {
            let fields =
                entries.iter().filter(|(key, value)| *key != DIRECTIVE || !is_known(value));
            fields.map(|(key, value)| (key.clone(), without_directives(value))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// Maps merge, a null removes its field, and all else is replaced.
fn merge(base: &mut Value, patch: Value) {
    let Value::Object(mut entries) = patch else { return *base = without_directives(&patch) };
    match entries.remove(DIRECTIVE) {
        Some(directive) if directive == "delete" => {
            return *base = Value::Object(Default::default());
        }
        Some(_) => *base = Value::Null,
        None => {}
    }
    let mut fields =
        if let Value::Object(fields) = base.take() { fields } else { Default::default() };
    for (key, value) in entries {
        if value.is_null() {
            fields.remove(&key);
        } else {
            merge(fields.entry(key).or_insert(Value::Null), value);
        }
    }
    *base = fields.into();
}

impl Patch {
    /// What the server would refuse, though it has the right type.
    fn fault(&self, is_mutating: bool) -> Option<String> {
        let is_domain = |name: &String| is_subdomain(name) && name.matches('.').count() >= 2;
        let is_known = |version: &String| version == "v1" || version == "v1beta1";
        let conditions = self.match_conditions.as_deref().unwrap_or_default();
        let is_sound = |(index, condition): (usize, &Condition)| {
            is_qualified_name(&condition.name)
                && !condition.expression.trim().is_empty()
                && conditions[..index].iter().all(|other| other.name != condition.name)
        };
        let demands = [
            (
                self.timeout_seconds.is_none_or(|seconds| (1..=30).contains(&seconds)),
                "`timeoutSeconds` must be 1 to 30",
            ),
            (self.name.iter().all(is_domain), "`name` must be a domain of three parts or more"),
            (
                self.admission_review_versions.iter().all(|all| all.iter().any(is_known)),
                "`admissionReviewVersions` must have `v1` or `v1beta1`",
            ),
            (
                is_mutating || self.reinvocation_policy.is_none(),
                "only a mutating webhook has a `reinvocationPolicy`",
            ),
            (self.rules.iter().flatten().all(Rule::is_whole), "a rule has an empty list"),
            (
                conditions.iter().enumerate().all(is_sound),
                "each of `matchConditions` needs a name of its own, and an expression",
            ),
        ];
        let unmet =
            demands.into_iter().find(|(holds, _)| !holds).map(|(_, cause)| cause.to_owned());
        let mut selectors = self.namespace_selector.iter().chain(&self.object_selector);
        unmet.or_else(|| selectors.find_map(LabelSelector::fault))
    }
}

impl Rule {
    fn is_whole(&self) -> bool {
        let lists = [&self.api_groups, &self.api_versions, &self.resources];
        !self.operations.is_empty() && lists.iter().all(|list| !list.is_empty())
    }
}
