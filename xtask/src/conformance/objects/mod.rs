//! Seeded creates and updates of the goldens' kinds, each judged by crdgen and by the real server.
//!
//! An update needs a stored object that may break today's schema. So each CRD is first installed
//! with its structure alone, and made whole once those objects are in.

mod kubectl;
mod values;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use crdgen::{Artifact, Generator, Severity, Validator};
use crdgen_check::object::Maker;
use crdgen_check::schema::StructuralSchema;
use fastrand::Rng;
use serde_json::{Value, json};

use super::derive::items;
use super::{compare, goldens, kubeconform, number_from_env, parse, require_none};
use crate::server::{CRDS, Server, Verdict, text};

const REQUESTS: u64 = 10_000;
/// The kinds of this group were written for this test, and get half of the requests.
const RICH_GROUP: &str = "tried.objects.example.com";
/// What the server makes up, and crdgen leaves out.
const MADE_UP: [&str; 6] =
    ["creationTimestamp", "generation", "managedFields", "namespace", "resourceVersion", "uid"];

/// One served version of a kind.
struct Endpoint<'a> {
    crd: &'a Value,
    version: &'a Value,
    maker: Maker<'a>,
    /// Objects that crdgen takes, from which others are bred.
    valid: Vec<Value>,
    stored: Vec<Value>,
}

impl Endpoint<'_> {
    fn url(&self) -> String {
        crate::server::collection_in(self.crd, text(&self.version["name"]))
    }

    fn api_version(&self) -> String {
        format!("{}/{}", text(&self.crd["spec"]["group"]), text(&self.version["name"]))
    }

    /// The heirs of a long list would each take long.
    fn keep_as_parent(&mut self, object: &Value) {
        if object.to_string().len() < 2000 {
            self.valid.push(object.clone());
        }
    }

    fn change(&mut self, rng: &mut Rng, object: &mut Value, key: &str) {
        let schema = &self.version["schema"]["openAPIV3Schema"]["properties"][key];
        if schema.is_object() {
            values::change(rng, &mut self.maker, &mut object[key], key, schema);
        }
    }

    fn breed(&mut self, rng: &mut Rng, name: String) -> Value {
        let schema = &self.version["schema"]["openAPIV3Schema"];
        let mut object = match rng.choice(&self.valid).filter(|_| rng.u8(..5) > 0) {
            Some(parent) => parent.clone(),
            None => self.maker.varied_value(StructuralSchema(schema)),
        };
        let key = if rng.u8(..5) == 0 { "status" } else { "spec" };
        self.change(rng, &mut object, key);
        object["apiVersion"] = self.api_version().into();
        object["kind"] = self.crd["spec"]["names"]["kind"].clone();
        object["metadata"] = values::metadata(rng).into();
        object["metadata"]["name"] = name.into();
        object
    }
}

/// Under a group of their own, for other parts install the same kinds.
fn renamed_goldens() -> Result<Vec<Value>> {
    let mut crds = Vec::new();
    for file in goldens::files() {
        crds.extend(parse(&std::fs::read_to_string(file)?)?.into_values());
    }
    crds.retain(|crd| {
        items(&crd["spec"]["versions"]).iter().any(|version| version["served"] == true)
    });
    for crd in &mut crds {
        let group = format!("tried.{}", text(&crd["spec"]["group"]));
        crd["metadata"] = json!({ "name": format!("{}.{group}", text(&crd["spec"]["names"]["plural"])), "annotations": crd["metadata"]["annotations"] });
        crd["spec"]["group"] = group.into();
        crd["spec"]["conversion"] = json!({ "strategy": "None" });
    }
    Ok(crds)
}

fn keep_structure(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let kept = ["type", "nullable", "properties", "items", "additionalProperties"];
    let extensions = [
        "x-kubernetes-int-or-string",
        "x-kubernetes-preserve-unknown-fields",
        "x-kubernetes-embedded-resource",
    ];
    keywords.retain(|keyword, _| {
        kept.contains(&keyword.as_str()) || extensions.contains(&keyword.as_str())
    });
    for (keyword, value) in keywords {
        match value.as_object_mut().filter(|_| keyword == "properties") {
            Some(properties) => properties.values_mut().for_each(keep_structure),
            None => keep_structure(value),
        }
    }
}

fn loosened(crd: &Value) -> Value {
    let mut loose = crd.clone();
    for version in loose["spec"]["versions"].as_array_mut().into_iter().flatten() {
        version["subresources"] = json!({});
        keep_structure(&mut version["schema"]["openAPIV3Schema"]);
    }
    loose
}

fn comparable(mut object: Value) -> Value {
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.retain(|key, _| !MADE_UP.contains(&key.as_str()));
    }
    object
}

/// The requests so far, and how the two sides took them.
#[derive(Default)]
struct Log {
    faults: Vec<String>,
    accepted: usize,
    /// The creates and plain updates, each with whether the server took it.
    writes: Vec<(Value, bool)>,
}

impl Log {
    fn add(
        &mut self,
        label: &str,
        ours: Result<crdgen::Stored, crdgen::Error>,
        theirs: &Verdict,
    ) -> Result<()> {
        match (ours, theirs) {
            (Ok(ours), Ok(theirs)) => {
                self.accepted += 1;
                let differences =
                    compare::values("", &comparable(theirs.clone()), &comparable(ours.parse()?));
                self.faults.extend(
                    differences
                        .first()
                        .map(|first| format!("stored differently: {first}: {label}")),
                );
            }
            (Err(_), Err(status))
                if matches!(text(&status["reason"]), "Invalid" | "BadRequest") => {}
            (Err(ours), Ok(_)) => self
                .faults
                .push(format!("false refusal: {}: {label}", ours.diagnostics()[0].message())),
            (_, Err(status)) => {
                self.faults.push(format!("missed: {:.300}: {label}", text(&status["message"])))
            }
        }
        Ok(())
    }

    /// Gives the same writes to what the command runs, as files with an object on each line.
    fn replay(&mut self, validator: &Validator, stored: &[&Value]) -> Result<()> {
        let dir = tempfile::tempdir()?;
        let (new, old) = (dir.path().join("new.json"), dir.path().join("old.json"));
        std::fs::write(
            &new,
            String::from_iter(self.writes.iter().map(|(object, _)| format!("{object}\n"))),
        )?;
        std::fs::write(&old, String::from_iter(stored.iter().map(|object| format!("{object}\n"))))?;
        let found =
            validator.files(&[new], &[old]).unwrap_or_else(|error| error.diagnostics().to_vec());
        let errors = found.iter().filter(|finding| finding.severity() == Severity::Error);
        let refused: BTreeSet<usize> =
            errors.filter_map(|error| Some(error.location()?.line)).collect();
        for (line, (object, is_accepted)) in (1..).zip(&self.writes) {
            if refused.contains(&line) == *is_accepted {
                self.faults
                    .push(format!("in a file, the verdict differs: {:.600}", object.to_string()));
            }
        }
        Ok(())
    }
}

/// Whether the server takes a value only by a quirk: it cuts the fraction off a bound for a whole
/// number, takes a list for a string that has a format, and drops a null before `oneOf` counts.
fn is_leniency_of_server(refusal: &str) -> bool {
    match refusal.split_once("got ").and_then(|(_, rest)| rest.split_once(", want ")) {
        Some(("array", want)) => want.ends_with("string"),
        Some((got, want)) => got.parse::<i64>().is_ok() && want.contains('.'),
        None => refusal.starts_with("'oneOf' failed, subschemas"),
    }
}

/// The share of valid creates that kubeconform takes with the written schemas, and of invalid ones that it refuses.
fn kubeconform_shares(api: Generator, writes: &[(Value, bool)]) -> Result<[f64; 2]> {
    let dir = tempfile::tempdir()?;
    api.output_of(Artifact::Schema, dir.path()).json_schemas()?.write()?;
    let mut shares = [0.0; 2];
    for (share, is_valid) in shares.iter_mut().zip([true, false]) {
        let is_create = |object: &Value| object["metadata"]["uid"].is_null();
        let chosen = Vec::from_iter(
            writes.iter().filter(|(object, verdict)| *verdict == is_valid && is_create(object)),
        );
        let file = dir.path().join("objects.yaml");
        std::fs::write(
            &file,
            String::from_iter(chosen.iter().map(|(object, _)| format!("---\n{object}\n"))),
        )?;
        let output = kubeconform::command(dir.path())?
            .args(["-summary", "-output", "json"])
            .arg(file)
            .output()?;
        let report: Value = serde_json::from_slice(&output.stdout)?;
        if is_valid {
            let faults =
                items(&report["resources"]).iter().flat_map(|it| items(&it["validationErrors"]));
            let unexplained = faults.filter(|fault| !is_leniency_of_server(text(&fault["msg"])));
            require_none(&Vec::from_iter(
                unexplained.map(|it| format!("kubeconform refuses a valid create: {it}")),
            ))?;
        }
        let agreeing = report["summary"][if is_valid { "valid" } else { "invalid" }]
            .as_f64()
            .unwrap_or_default();
        *share = 100.0 * agreeing / chosen.len() as f64;
    }
    Ok(shares)
}

fn store_old_objects(
    server: &Server,
    validator: &Validator,
    endpoint: &mut Endpoint<'_>,
    rng: &mut Rng,
    count: u64,
) -> Result<()> {
    for number in 0..count * 4 {
        let object = endpoint.breed(rng, format!("{}-{number}", text(&endpoint.version["name"])));
        if validator.create(&object).is_ok() {
            endpoint.keep_as_parent(&object);
        }
        if number % 4 == 0 {
            endpoint.stored.extend(server.post(&endpoint.url(), &object)?.ok());
        }
    }
    Ok(())
}

fn request(
    server: &Server,
    validator: &Validator,
    endpoint: &mut Endpoint<'_>,
    rng: &mut Rng,
    log: &mut Log,
) -> Result<()> {
    let options = "dryRun=All&fieldValidation=Strict";
    let Some(old) = &rng.choice(&endpoint.stored).filter(|_| rng.bool()).cloned() else {
        let name =
            if rng.u8(..50) == 0 { "Bad".to_owned() } else { format!("new-{}", rng.u16(..)) };
        let object = endpoint.breed(rng, name);
        let theirs = server.post(&format!("{}?{options}", endpoint.url()), &object)?;
        log.add(
            &format!("create {:.600}", object.to_string()),
            validator.create(&object),
            &theirs,
        )?;
        if theirs.is_ok() {
            endpoint.keep_as_parent(&object);
        }
        log.writes.push((object, theirs.is_ok()));
        return Ok(());
    };
    let is_of_status = endpoint.version["subresources"]["status"].is_object() && rng.u8(..3) == 0;
    let mut new = old.clone();
    for _ in 0..rng.u8(..3) {
        let key = if is_of_status == (rng.u8(..6) > 0) { "status" } else { "spec" };
        endpoint.change(rng, &mut new, key);
    }
    let (subresource, ours) = match is_of_status {
        true => ("/status", validator.update_status(old, &new)),
        false => ("", validator.update(old, &new)),
    };
    let theirs = server.put(
        &format!("{}/{}{subresource}?{options}", endpoint.url(), text(&old["metadata"]["name"])),
        &new,
    )?;
    let [before, after] = [old, &new].map(|object| comparable(object.clone()).to_string());
    log.add(&format!("update{subresource} {before:.600} to {after:.600}"), ours, &theirs)?;
    log.writes.extend((!is_of_status).then_some((new, theirs.is_ok())));
    Ok(())
}

pub fn agree(server: &Server) -> Result<String> {
    let (rng, requests) =
        (&mut Rng::with_seed(number_from_env("SEED", 0)?), number_from_env("OBJECTS", REQUESTS)?);
    let (crds, api) = (renamed_goldens()?, tempfile::NamedTempFile::with_suffix(".json")?);
    std::fs::write(&api, json!({ "apiVersion": "v1", "kind": "List", "items": crds }).to_string())?;
    let new_validator =
        || Ok(Generator::new().path(api.path()).kubernetes_version(&server.release).validator()?);
    let validator: Validator = new_validator()?;
    let mut endpoints = Vec::new();
    for crd in &crds {
        let served =
            items(&crd["spec"]["versions"]).iter().filter(|version| version["served"] == true);
        endpoints.extend(served.map(|version| Endpoint {
            crd,
            version,
            maker: Maker::new(Default::default(), rng.u64(..)),
            valid: Vec::new(),
            stored: Vec::new(),
        }));
    }
    let is_rich = |endpoint: &Endpoint<'_>| endpoint.crd["spec"]["group"] == RICH_GROUP;
    let rich = Vec::from_iter((0..endpoints.len()).filter(|index| is_rich(&endpoints[*index])));

    server.install(Vec::from_iter(crds.iter().map(loosened)).iter())?;
    // The server holds back each create in a CRD's first five seconds.
    let settle = || std::thread::sleep(Duration::from_secs(5));
    settle();
    for endpoint in &mut endpoints {
        let count = if is_rich(endpoint) { requests / 50 } else { requests / 500 };
        store_old_objects(server, &validator, endpoint, rng, count)?;
    }
    for crd in &crds {
        let path = format!("{CRDS}/{}", text(&crd["metadata"]["name"]));
        let mut whole = server.get(&path)?;
        whole["spec"] = crd["spec"].clone();
        ensure!(server.put(&path, &whole)?.is_ok(), "the server refuses to make {path} whole");
    }
    settle();

    let mut log = Log::default();
    for _ in 0..requests {
        let index = if rng.bool() {
            *rng.choice(&rich).context("no golden is in the rich group")?
        } else {
            rng.usize(..endpoints.len())
        };
        request(server, &validator, &mut endpoints[index], rng, &mut log)?;
    }
    log.replay(
        &validator,
        &Vec::from_iter(endpoints.iter().flat_map(|endpoint| &endpoint.stored)),
    )?;
    require_none(&log.faults)?;
    let [taken, caught] = kubeconform_shares(Generator::new().path(api.path()), &log.writes)?;
    ensure!(taken >= 95.0, "kubeconform takes only {taken:.1}% of the valid creates");
    let created = log
        .writes
        .iter()
        .filter(|(object, is_taken)| *is_taken && object["metadata"]["uid"].is_null());
    let created = created.map(|(object, _)| object.clone()).collect();
    let applied = kubectl::applies_what_passes(server, new_validator, created, rng)?;
    let accepted = log.accepted as u64;
    ensure!(
        (requests / 5..requests * 4 / 5).contains(&accepted),
        "{accepted} of {requests} are accepted, which proves little"
    );
    Ok(format!(
        "{requests} writes to {} kinds get the server's verdict, and the {accepted} that it takes are stored alike; \
         kubeconform takes {taken:.1}% of the valid creates, and refuses {caught:.0}% of the others; {applied}",
        crds.len()
    ))
}
