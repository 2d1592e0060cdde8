//! Values that compiled types write go to the server, and come back to those types.

use std::path::Path;

use anyhow::{Result, ensure};
use crdgen::Generator;
use serde_json::{Value, json};

use super::contested::{ALIASED, OLD};
use super::{Module, seeds, write_crate};
use crate::conformance::derive::items;
use crate::conformance::{compare, generated, require_none, run_crate};
use crate::repository;
use crate::server::{Server, Verdict, collection, text};

/// `reread.json` has, for each kind, the objects that its types are to read and write again.
const MAIN: &str = r#"
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, from_value, json};
static TO_REREAD: std::sync::LazyLock<Value> = std::sync::LazyLock::new(|| {
    serde_json::from_str(&std::fs::read_to_string("reread.json").unwrap()).unwrap()
});
fn report<K, S, T>(index: usize, specs: Vec<S>, statuses: Vec<T>) -> Value
where K: kube::CustomResourceExt, S: Serialize + DeserializeOwned, T: Serialize + DeserializeOwned {
    let reread = |object: &Value| -> Option<Value> {
        let spec: S = from_value(object["spec"].clone()).ok()?;
        let status: T = from_value(object["status"].clone()).ok()?;
        Some(json!({ "spec": spec, "status": status }))
    };
    let objects = specs.iter().zip(&statuses).map(|(spec, status)| json!({ "spec": spec, "status": status }));
    json!({
        "crd": std::panic::catch_unwind(K::crd).ok(),
        "objects": Vec::from_iter(objects),
        "reread": Vec::from_iter(TO_REREAD[index].as_array().into_iter().flatten().map(reread)),
    })
}
fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    println!("{}", Value::from(all()));
}
"#;

#[derive(Clone, Copy, PartialEq)]
enum Declaration {
    Derive,
    RootMarker,
}

#[derive(Clone, Copy, Debug)]
enum Way {
    Create,
    Apply,
}

/// One kind, and what became of its objects.
struct Trial {
    name: String,
    declaration: Declaration,
    /// Why crdgen wrote no CRD. kube's is tried then, and must fail.
    refusal: Option<String>,
    /// `None` if the server takes no CRD for it.
    crd: Option<Value>,
    objects: Vec<Value>,
    /// Each object that the server took: as it should be, and as it is.
    stored: Vec<[Value; 2]>,
    losses: Vec<String>,
}

pub fn values_come_back(server: &Server) -> Result<String> {
    let dir = repository("target/conformance/serde");
    let module = |(index, seed): (usize, u64)| Module::with_contested_kinds(seed, index);
    let modules = Vec::from_iter(seeds()?.enumerate().map(module));
    write_crate(&dir, &modules, "report::<k#::K#, _, _>(#, k#::specs(), k#::statuses())", MAIN)?;

    let mut trials = Vec::new();
    for (index, compiled) in items(&run_compiled(&dir, &json!([]))?).iter().enumerate() {
        trials.push(Trial::new(server, &dir, index, compiled)?);
    }
    server.install(trials.iter().filter_map(|trial| trial.crd.as_ref()))?;
    trials.iter_mut().try_for_each(|trial| trial.send_objects(server))?;

    let to_reread = Value::from_iter(trials.iter().map(|trial| trial.stored.concat()));
    for (trial, compiled) in trials.iter_mut().zip(items(&run_compiled(&dir, &to_reread)?)) {
        trial.compare_readings(items(&compiled["reread"]));
    }
    require_none(&Vec::from_iter(trials.iter().filter_map(Trial::fault)))?;

    let (written, refused): (Vec<_>, Vec<_>) = trials.iter().partition(|it| it.refusal.is_none());
    ensure!(written.len() * 4 >= trials.len() * 3, "crdgen refuses {} kinds", refused.len());
    let stored: usize = written.iter().map(|trial| trial.stored.len()).sum();
    Ok(format!(
        "of {} kinds, crdgen writes {}, whose {stored} objects come back equal; \
         kube's CRD refuses or loses a value of each of the other {}",
        trials.len(),
        written.len(),
        refused.len()
    ))
}

fn run_compiled(dir: &Path, to_reread: &Value) -> Result<Value> {
    std::fs::write(dir.join("reread.json"), to_reread.to_string())?;
    run_crate(dir)
}

impl Trial {
    fn new(server: &Server, dir: &Path, index: usize, compiled: &Value) -> Result<Self> {
        let (declaration, name) = match index % 3 {
            0 => (Declaration::RootMarker, format!("M{index}")),
            _ => (Declaration::Derive, format!("K{index}")),
        };
        let generator = Generator::new().path(dir.join(format!("src/k{index}.rs"))).kind(&name);
        let (crd, refusal) = match generated(generator) {
            Ok(crds) => (crds.into_values().next().unwrap_or_default(), None),
            Err(error) => (compiled["crd"].clone(), Some(error.to_string())),
        };
        let verdict =
            if crd.is_null() { Err(json!({ "message": "none" })) } else { server.judge(&crd)? };

        let mut objects = items(&compiled["objects"]).to_vec();
        let respelt = objects.iter().map(with_aliases).filter(|object| !objects.contains(object));
        objects.extend(Vec::from_iter(respelt));
        let no_crd = |status: &Value| format!("its CRD is refused: {}", text(&status["message"]));
        Ok(Self {
            name,
            declaration,
            refusal,
            losses: Vec::from_iter(verdict.as_ref().err().map(no_crd)),
            crd: verdict.is_ok().then_some(crd),
            objects,
            stored: Vec::new(),
        })
    }

    fn send_objects(&mut self, server: &Server) -> Result<()> {
        let Some(crd) = &self.crd else { return Ok(()) };
        // Server-side apply refuses the `null` of a field that is not `nullable`, as under the root marker.
        let is_marked = self.declaration == Declaration::RootMarker && self.refusal.is_none();
        let ways: &[Way] = if is_marked { &[Way::Create] } else { &[Way::Create, Way::Apply] };
        for (number, object) in self.objects.iter().enumerate() {
            for &way in ways {
                let name = format!("{way:?}-{number}").to_lowercase();
                let stored = match send(server, crd, &name, object, way)? {
                    Ok(stored) => json!({ "spec": stored["spec"], "status": stored["status"] }),
                    Err(status) => {
                        let message = text(&status["message"]);
                        self.losses.push(format!("{way:?} refuses {object}: {message}"));
                        continue;
                    }
                };
                let expected =
                    if is_marked { without_dropped_nulls(object, &stored) } else { object.clone() };
                if !compare::is_kept(&expected, &stored) {
                    self.losses.push(format!("{way:?} stores {object} as {stored}"));
                }
                self.stored.push([expected, stored]);
            }
        }
        Ok(())
    }

    /// `readings` has what the types made of each value of `stored`, or `null` where they failed.
    fn compare_readings(&mut self, readings: &[Value]) {
        for ([_, stored], pair) in self.stored.iter().zip(readings.chunks(2)) {
            // No schema helps where serde cannot read even what it wrote.
            if !pair[0].is_null() && !compare::values("", &pair[0], &pair[1]).is_empty() {
                self.losses
                    .push(format!("serde reads {stored} as {}, not as {}", pair[1], pair[0]));
            }
        }
    }

    fn fault(&self) -> Option<String> {
        match (&self.refusal, self.losses.first()) {
            (None, Some(loss)) => Some(format!("{}: {loss}", self.name)),
            (Some(refusal), None) => {
                Some(format!("{}: kube's CRD is right, but {refusal}", self.name))
            }
            _ => None,
        }
    }
}

/// Writes an object and then its status. Gives what the server holds in the end.
fn send(server: &Server, crd: &Value, name: &str, object: &Value, way: Way) -> Result<Verdict> {
    let path = format!("{}/{name}", collection(crd));
    let mut body = json!({
        "apiVersion": format!("{}/v1", text(&crd["spec"]["group"])),
        "kind": crd["spec"]["names"]["kind"], "metadata": { "name": name }, "spec": object["spec"],
    });
    let created = match way {
        Way::Create => server.post(&collection(crd), &body)?,
        Way::Apply => server.apply(&path, &body)?,
    };
    let Ok(created) = created else { return Ok(created) };

    body["status"] = object["status"].clone();
    match way {
        Way::Create => {
            body["metadata"] = created["metadata"].clone();
            server.put(&format!("{path}/status"), &body)
        }
        Way::Apply => server.apply(&format!("{path}/status"), &body),
    }
}

/// As a person may write it: each field that has an alias is under that.
fn with_aliases(value: &Value) -> Value {
    match value {
        Value::Object(entries) => Value::from_iter(entries.iter().map(|(key, inner)| {
            let suffix = if key.starts_with(ALIASED) { OLD } else { "" };
            (format!("{key}{suffix}"), with_aliases(inner))
        })),
        Value::Array(items) => Value::from_iter(items.iter().map(with_aliases)),
        _ => value.clone(),
    }
}

/// Under the root marker a field that is `null` may count as absent, as it does in Go. The key of a map or
/// of a variant may not.
fn without_dropped_nulls(sent: &Value, stored: &Value) -> Value {
    let is_field = |key: &str| key.len() > 1 && !key.to_lowercase().starts_with("data");
    match sent {
        Value::Object(entries) => {
            let is_dropped = |key: &str, inner: &Value| {
                inner.is_null() && is_field(key) && stored.get(key) != Some(inner)
            };
            let kept = entries.iter().filter(|(key, inner)| !is_dropped(key, inner));
            Value::from_iter(
                kept.map(|(key, inner)| (key, without_dropped_nulls(inner, &stored[key]))),
            )
        }
        Value::Array(items) => Value::from_iter(
            items.iter().enumerate().map(|(at, item)| without_dropped_nulls(item, &stored[at])),
        ),
        _ => sent.clone(),
    }
}
