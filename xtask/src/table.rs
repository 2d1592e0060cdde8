//! Renews the table of what k8s-openapi leaves out of Kubernetes' schemas.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Map, Value};

use crate::repository;
use crate::server::{Server, text};

pub const PATH: &str = "src/schema/kubernetes.tsv";
const TOPOLOGY: [&str; 3] =
    ["x-kubernetes-list-type", "x-kubernetes-list-map-keys", "x-kubernetes-map-type"];

pub fn renew() -> Result<()> {
    Ok(std::fs::write(repository(PATH), rows(&Server::start()?)?)?)
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub fn rows(server: &Server) -> Result<String> {
    let mut rows = BTreeSet::new();
    let index = server.get("/openapi/v3")?;
    for (_, document) in entries(&index["paths"]).filter(|(path, _)| path.starts_with("api")) {
        let document = server.get(text(&document["serverRelativeURL"]))?;
        for (name, schema) in entries(&document["components"]["schemas"]) {
            let Some(path) =
                name.strip_prefix("io.k8s.").map(|name| name.replace('.', "::").replace('-', "_"))
            else {
                continue;
            };
            let fields =
                entries(&schema["properties"]).map(|(field, property)| (field.as_str(), property));
            for (field, property) in fields.chain([("-", schema)]) {
                let is_required = schema["required"]
                    .as_array()
                    .is_some_and(|names| names.contains(&field.into()));
                let is_stated =
                    |value: &Value| !is_required && is_marked_default(field, property, value);
                let kept = entries(property).filter(|(keyword, value)| {
                    TOPOLOGY.contains(&keyword.as_str())
                        || (*keyword == "default" && is_stated(value))
                });
                let mut keywords: Map<String, Value> =
                    kept.map(|(keyword, value)| (keyword.clone(), value.clone())).collect();
                if field == "-" && embeds_local_reference(schema) {
                    keywords.insert("x-kubernetes-map-type".into(), "atomic".into());
                }
                rows.extend(
                    (!keywords.is_empty())
                        .then(|| format!("{path}\t{field}\t{}\n", Value::Object(keywords))),
                );
            }
        }
    }
    Ok(rows.into_iter().collect())
}

/// Whether controller-gen would state this default too. The document also has the zero values of
/// Go's fields, and defaults that name a Go constant, which is how all enums but the protocol get theirs.
fn is_marked_default(field: &str, property: &Value, default: &Value) -> bool {
    match default {
        Value::Object(_) => false,
        _ if property["enum"].is_array() => field == "protocol",
        _ if *default == "" => matches!(field, "name" | "service"),
        _ => *default != 0,
    }
}

/// controller-gen hands an embedded struct's map type on, and the document does not.
fn embeds_local_reference(schema: &Value) -> bool {
    let name = &schema["properties"]["name"];
    name["default"] == "" && text(&name["description"]).starts_with("Name of the referent")
}
