//! Seeded objects as the real kubectl sends them, by both kinds of apply.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use crdgen::{Code, Severity, Validator};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::conformance::require_none;
use crate::server::{Server, text};

/// What a dump or a careless author leaves in an object.
fn spoil(rng: &mut Rng, object: &mut Value) {
    match rng.u8(..40) {
        0 => object["metadata"]["uid"] = "1".into(),
        1 => object["metadata"]["resourceVersion"] = "7".into(),
        2 => {
            object["metadata"]["managedFields"] = json!([{ "manager": "a", "operation": "Update" }])
        }
        3 => object["metadata"] = json!({ "generateName": "a-" }),
        4 => {
            object["metadata"]["annotations"] =
                json!({ "a": "a".repeat(rng.usize(125_000..135_000)) })
        }
        5..15 => set_a_null(rng, &mut object["spec"]),
        _ => {}
    }
}

fn set_a_null(rng: &mut Rng, value: &mut Value) {
    let parts: Vec<&mut Value> = match value {
        Value::Object(entries) => entries.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match rng.choice(parts) {
        Some(part) if rng.bool() && (part.is_object() || part.is_array()) => set_a_null(rng, part),
        Some(part) => *part = Value::Null,
        None => {}
    }
}

/// The first objection to each object, by its index. The file has `---` above each.
fn objections(validator: &Validator, file: &Path) -> BTreeMap<usize, (Code, String)> {
    let found = validator.files(&[file], &[]).unwrap_or_else(|error| error.diagnostics().to_vec());
    let objects = found
        .iter()
        .filter(|it| it.severity() == Severity::Error || it.code() == Code::ApplyRefused);
    let placed = objects
        .filter_map(|it| Some((it.location()?.line / 2 - 1, (it.code(), it.message().to_owned()))));
    placed.rev().collect()
}

/// `objects` are those that a create takes.
pub fn applies_what_passes(
    server: &Server,
    new_validator: impl Fn() -> Result<Validator>,
    mut objects: Vec<Value>,
    rng: &mut Rng,
) -> Result<String> {
    for (index, object) in objects.iter_mut().enumerate() {
        object["metadata"]["name"] = format!("applied-{index}").into();
        spoil(rng, object);
    }
    let file = tempfile::NamedTempFile::with_suffix(".yaml")?;
    std::fs::write(&file, String::from_iter(objects.iter().map(|it| format!("---\n{it}\n"))))?;

    let (mut faults, mut counts) = (Vec::new(), Vec::new());
    for is_server_side in [false, true] {
        let objections = objections(&new_validator()?.server_side(is_server_side), file.path());
        let mut kubectl = server.command("kubectl");
        kubectl.args(["apply", "--dry-run=server", "--output=name", "--filename"]).arg(file.path());
        let output = kubectl.args(is_server_side.then_some("--server-side")).output()?;
        let printed = String::from_utf8(output.stdout)?;
        let taken = BTreeSet::from_iter(printed.lines().filter_map(|line| line.rsplit('/').next()));

        let way = if is_server_side { "apply --server-side" } else { "apply" };
        for (index, object) in objects.iter().enumerate() {
            let shown = || format!("{:.700}", object.to_string());
            match (objections.get(&index), taken.contains(text(&object["metadata"]["name"]))) {
                (None, false) => faults.push(format!("`{way}` refuses what passes: {}", shown())),
                // Client-side apply also takes some that a create refuses.
                (Some((code, message)), true) if is_server_side || *code == Code::ApplyRefused => {
                    faults.push(format!("`{way}` takes it, though {message}: {}", shown()))
                }
                _ => {}
            }
        }
        ensure!(taken.len() > objects.len() / 2, "{}", String::from_utf8_lossy(&output.stderr));
        counts.push(taken.len());
    }
    require_none(&faults)?;
    Ok(format!(
        "of {} objects, `kubectl apply` takes {} and `--server-side` {}, as `validate` says",
        objects.len(),
        counts[0],
        counts[1]
    ))
}
