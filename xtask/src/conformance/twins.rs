//! The marker goldens against controller-gen on their Go twins.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Crds, compare, generated, golden, parse, require_none};
use crate::server::{Server, text};
use crate::{repository, tools};

pub fn agree(_: &Server) -> Result<String> {
    let markers = every_marker_is_used()?;
    let mut count = 0;
    for (case, options) in [("markers", ""), ("markers-kubernetes", ",maxDescLen=0")] {
        let mut command = Command::new(tools::controller_gen()?);
        command
            .arg(format!("crd:allowDangerousTypes=true,generateEmbeddedObjectMeta=true{options}"));
        command
            .args([&format!("paths=./{case}/twin/..."), "output:stdout"])
            .current_dir(repository("golden"));
        let (expected, actual) = (parse(&tools::output(&mut command)?)?, generated(golden(case))?);
        let actual =
            actual.into_iter().map(|(name, crd)| (name, with_cheaper_one_ofs(crd))).collect();
        count += expected.len();
        require_none(&compare::crds(&without_own_words(expected), &without_own_words(actual)))?;
    }
    Ok(format!("{count} CRDs are equal, with all {markers} markers"))
}

/// crdgen keeps the list form of controller-gen 0.21 where it fits the budget.
fn with_cheaper_one_ofs(value: Value) -> Value {
    let cheaper = |rule: &str| {
        let (terms, test) = rule.strip_prefix('[')?.split_once("].filter(x,x==true).size() ")?;
        let summands = Vec::from_iter(terms.split(',').map(|term| format!("({term}?1:0)")));
        Some(if test == ">= 1" {
            terms.replace(',', "||")
        } else {
            format!("{} {test}", summands.join("+"))
        })
    };
    match value {
        Value::String(text) => cheaper(&text).unwrap_or(text).into(),
        Value::Array(items) => items.into_iter().map(with_cheaper_one_ofs).collect(),
        Value::Object(entries) => {
            entries.into_iter().map(|(key, it)| (key, with_cheaper_one_ofs(it))).collect()
        }
        other => other,
    }
}

/// Each tool names itself in its own way, and describes `apiVersion` and `kind` in its own words.
fn without_own_words(mut crds: Crds) -> Crds {
    let remove = |value: &mut Value, pointer: &str, key: &str| {
        value
            .pointer_mut(pointer)
            .and_then(Value::as_object_mut)
            .map(|entries| entries.remove(key));
    };
    for crd in crds.values_mut() {
        remove(crd, "/metadata/annotations", "controller-gen.kubebuilder.io/version");
        for version in crd["spec"]["versions"].as_array_mut().into_iter().flatten() {
            for field in ["apiVersion", "kind"] {
                remove(
                    version,
                    &format!("/schema/openAPIV3Schema/properties/{field}"),
                    "description",
                );
            }
        }
    }
    crds
}

fn every_marker_is_used() -> Result<usize> {
    let help: Value = serde_json::from_str(&tools::output(
        Command::new(tools::controller_gen()?).args(["crd", "-wwww"]),
    )?)?;
    let listed = help
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|category| category["markers"].as_array())
        .flatten();
    let all: BTreeSet<String> = listed.map(|marker| text(&marker["name"]).to_owned()).collect();
    for extension in ["rs", "go"] {
        let mut used = BTreeSet::new();
        for entry in walkdir::WalkDir::new(repository("golden/markers")).into_iter().flatten() {
            if entry.path().extension().is_some_and(|found| found == extension) {
                let source = std::fs::read_to_string(entry.path())?;
                let comments =
                    source.lines().map(|line| line.trim_start_matches(['/', '!', ' ', '\t']));
                used.extend(
                    comments
                        .filter_map(|line| crdgen_markers::parse(line).ok()?)
                        .map(|marker| marker.name()),
                );
            }
        }
        ensure!(all.is_subset(&used), "no `.{extension}` file has {:?}", &all - &used);
    }
    Ok(all.len())
}
