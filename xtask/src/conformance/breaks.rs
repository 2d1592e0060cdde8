//! For each class of break that concerns stored data, an object that shows it on the real server.

use anyhow::{Result, ensure};
use crdgen::{Generator, Verdict};
use serde_json::{Value, json};

use super::require_none;
use crate::server::{Server, collection};

/// A code, the old and the new schema of the spec, and a spec.
#[rustfmt::skip]
const CASES: &[(&str, &str, &str, &str)] = &[
    ("removed-field", "{type: object, properties: {a: {type: string}}}", "{type: object}", "{a: x}"),
    ("changed-type", "{type: integer}", "{type: string}", "1"),
    ("changed-type", "{type: string}", "{type: string, format: date}", "x"),
    ("changed-default", "{type: object, properties: {a: {type: integer, default: 1}}}", "{type: object, properties: {a: {type: integer, default: 2}}}", "{}"),
    ("changed-list-type", "{type: array, items: {type: integer}}", "{type: array, items: {type: integer}, x-kubernetes-list-type: set}", "[1, 1]"),
    ("new-required", "{type: object, properties: {a: {type: string}}}", "{type: object, properties: {a: {type: string}}, required: [a]}", "{}"),
    ("tighter-bound", "{type: integer, maximum: 5}", "{type: integer, maximum: 5, exclusiveMaximum: true}", "5"),
    ("tighter-bound", "{type: string}", "{type: string, minLength: 2}", "x"),
    ("tighter-bound", "{type: array, items: {type: integer}, maxItems: 2}", "{type: array, items: {type: integer}, maxItems: 1}", "[1, 2]"),
    ("tighter-bound", "{type: integer, multipleOf: 2}", "{type: integer, multipleOf: 4}", "2"),
    ("changed-enum", "{type: string, enum: [a, b]}", "{type: string, enum: [a]}", "b"),
    ("changed-pattern", "{type: string, pattern: '^[a-z]'}", "{type: string, pattern: '^[a-m]'}", "x"),
    ("new-rule", "{type: integer}", "{type: integer, x-kubernetes-validations: [{rule: self > 1}]}", "1"),
    ("changed-nullable", "{type: object, properties: {a: {type: string, nullable: true}}}", "{type: object, properties: {a: {type: string}}}", "{a: null}"),
    ("lost-unknown-fields", "{type: object, x-kubernetes-preserve-unknown-fields: true}", "{type: object}", "{a: x}"),
    ("lost-unknown-fields", "{type: object, x-kubernetes-preserve-unknown-fields: true}",
        "{type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: integer}}}", "{a: x}"),
    ("other-change", "{type: integer}", "{type: integer, not: {enum: [1]}}", "1"),
];

fn crd(plural: &str, spec: &str) -> Result<Value> {
    let schema =
        json!({ "type": "object", "properties": { "spec": serde_yaml::from_str::<Value>(spec)? } });
    Ok(json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": format!("{plural}.old.example.com") },
        "spec": {
            "group": "old.example.com", "scope": "Cluster", "names": { "kind": format!("K{plural}"), "plural": plural },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } }],
        },
    }))
}

/// The same CRD in another group, so that the server can have both releases at once.
fn beside(crd: &Value) -> Result<Value> {
    Ok(serde_json::from_str(&crd.to_string().replace("old.example.com", "new.example.com"))?)
}

fn breaking_codes(old: &Value, new: &Value) -> Result<Vec<&'static str>> {
    let dir = tempfile::tempdir()?;
    let side = |name: &str, crd: &Value| {
        std::fs::write(dir.path().join(name), crd.to_string())
            .map(|()| Generator::new().path(dir.path().join(name)))
    };
    let changes = side("new.json", new)?.diff(&side("old.json", old)?)?;
    Ok(changes
        .all()
        .iter()
        .filter(|change| change.verdict() == Verdict::Breaking)
        .map(|change| change.code().name())
        .collect())
}

pub fn are_real(server: &Server) -> Result<String> {
    let mut cases = Vec::new();
    for (index, (code, old, new, spec)) in CASES.iter().enumerate() {
        let plural = format!("case{index}s");
        cases.push((
            *code,
            crd(&plural, old)?,
            crd(&plural, new)?,
            Some(serde_yaml::from_str::<Value>(spec)?),
        ));
    }
    // After these, the object's address is gone.
    for (code, pointer, value) in [
        ("removed-version", "/spec/versions/0/name", "v2"),
        ("changed-scope", "/spec/scope", "Cluster"),
    ] {
        let mut old = crd(&code.replace('-', ""), "{type: integer}")?;
        old["spec"]["scope"] = "Namespaced".into();
        let mut new = old.clone();
        new.pointer_mut(pointer).into_iter().for_each(|target| *target = value.into());
        cases.push((code, old, new, None));
    }
    let installed: Vec<Value> = cases
        .iter()
        .flat_map(|(_, old, new, _)| [Ok(old.clone()), beside(new)])
        .collect::<Result<_>>()?;
    server.install(installed.iter())?;

    let mut faults = Vec::new();
    for (code, old, new, spec) in &cases {
        let found = breaking_codes(old, new)?;
        let before = server.store(old, spec.as_ref().unwrap_or(&json!(1)))?;
        ensure!(before.is_ok(), "{code}: the old CRD refuses its object: {before:?}");
        let is_broken = match spec {
            Some(spec) => server.store(&beside(new)?, spec)? != before,
            None => server.get(&collection(&beside(old)?)).is_err(),
        };
        faults.extend(
            (found != [*code] || !is_broken).then(|| {
                format!("{code}: diff found {found:?}; the object is broken: {is_broken}")
            }),
        );
    }
    require_none(&faults)?;
    Ok(format!(
        "the server refuses or alters an old object after each of {} breaks that `diff` reports",
        cases.len()
    ))
}
