//! `conventions = "locked"` against older releases of kube and schemars, each compiled.
//!
//! Each release gets the `agree` cases and some random kinds, as far as it compiles them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use crdgen::Generator;

use super::derive::items;
use super::random::Module;
use super::{compare, generated, require_none, run_crate, write_if_changed};
use crate::server::{Server, text};
use crate::{repository, tools};

struct Release {
    kube: &'static str,
    k8s_openapi: &'static str,
    schemars: &'static str,
    /// How many of the written cases it gives a valid CRD for, so that none drops out unseen.
    cases: usize,
}

/// CI takes the first, which differs most. `RELEASES=all` takes all.
const RELEASES: &[Release] = &[
    Release { kube: "0.98.0", k8s_openapi: "0.24", schemars: "0.8.22", cases: 23 },
    Release { kube: "1.1.0", k8s_openapi: "0.25", schemars: "0.8.22", cases: 24 },
    Release { kube: "2.0.1", k8s_openapi: "0.26", schemars: "1", cases: 23 },
    Release { kube: "3.0.1", k8s_openapi: "0.27", schemars: "1", cases: 24 },
    Release { kube: "3.1.0", k8s_openapi: "0.27", schemars: "1", cases: 28 },
    Release { kube: "4.2.0", k8s_openapi: "0.28", schemars: "1", cases: 28 },
];
const RANDOM_KINDS: u64 = 100;

/// Schema code as only schemars 0.8 has it.
const OLD_GENERATOR: &str = r#"
use schemars::{JsonSchema, r#gen::*, schema::Schema};
#[derive(kube::CustomResource, serde::Serialize, serde::Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Loose")]
pub struct LooseSpec { #[schemars(schema_with = "loosened")] part: Part }
#[derive(serde::Serialize, serde::Deserialize, Clone, Debug, JsonSchema)]
pub struct Part { name: String, size: Option<u8> }
fn loosened(_: &mut SchemaGenerator) -> Schema {
    let settings = SchemaSettings::openapi3().with(|settings| { settings.inline_subschemas = true; settings.meta_schema = None; });
    let generator = settings.with_visitor(kube::core::schema::StructuralSchemaRewriter).into_generator();
    let mut root = generator.into_root_schema_for::<Part>();
    root.schema.object().required.clear();
    root.schema.into()
}
"#;

/// `SCHEMA` stands for the path of schemars' type, which moved.
const HAND_WRITTEN: &str = r#"
#[derive(kube::CustomResource, serde::Serialize, serde::Deserialize, Clone, Debug, schemars::JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Port")]
pub struct PortSpec { #[schemars(schema_with = "either")] port: String, #[schemars(schema_with = "either")] maybe: Option<String> }
fn either(_: &mut schemars::SchemaGenerator) -> SCHEMA {
    let branches = serde_json::json!([{ "type": "integer" }, { "type": "string" }]);
    serde_json::from_value(serde_json::json!({ "x-kubernetes-int-or-string": true, "anyOf": branches })).unwrap()
}
"#;

struct Case {
    source: String,
    /// An expression that gives its CRD.
    crd: String,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Written,
    Random,
    /// A random kind with a shape on which the docs say that crdgen departs from kube.
    Departing,
}

/// By the names of their modules.
type Cases = BTreeMap<String, Case>;

fn cases(release: &Release) -> Result<Cases> {
    let mut cases = Cases::new();
    let calls = std::fs::read_to_string(repository("golden/reference/src/derived.rs"))?;
    for folder in ["golden/agree/src", "golden/agree-kubernetes/src"] {
        for entry in repository(folder).read_dir()? {
            let path = entry?.path();
            let name = path.file_stem().context("a case has no name")?.display().to_string();
            let call =
                calls.lines().map(str::trim).find(|line| line.starts_with(&format!("{name}::")));
            let crd = match (name.as_str(), call) {
                ("lib", _) => continue,
                ("versions", _) => {
                    "kube::core::crd::merge_crds(vec![versions::v1::Index::crd(), versions::v2::Index::crd()], \"v2\").unwrap()"
                }
                (_, call) => call
                    .with_context(|| format!("no kind of `{name}` is listed"))?
                    .trim_end_matches(','),
            };
            let source = std::fs::read_to_string(&path)?;
            cases.insert(name, Case { source, crd: crd.to_owned(), origin: Origin::Written });
        }
    }
    let schema =
        if release.schemars == "1" { "schemars::Schema" } else { "schemars::schema::Schema" };
    for (name, kind, source) in
        [("old_generator", "Loose", OLD_GENERATOR), ("hand_written", "Port", HAND_WRITTEN)]
    {
        let (source, crd) = (source.replace("SCHEMA", schema), format!("{name}::{kind}::crd()"));
        cases.insert(name.into(), Case { source, crd, origin: Origin::Written });
    }
    for index in 0..RANDOM_KINDS {
        let module = Module::with_kind(index, &format!("K{index}"));
        let origin = if module.departs { Origin::Departing } else { Origin::Random };
        let crd = format!("k{index}::K{index}::crd()");
        cases.insert(format!("k{index}"), Case { source: module.source, crd, origin });
    }
    Ok(cases)
}

fn write_crate(dir: &Path, release: &Release, cases: &Cases) -> Result<()> {
    let Release { kube, k8s_openapi, schemars, .. } = release;
    let manifest = format!(
        "[workspace]\n[package]\nname = \"releases\"\nedition = \"2024\"\n[profile.dev]\ndebug = false\n[dependencies]\n\
         kube = {{ version = \"={kube}\", default-features = false, features = [\"derive\"] }}\n\
         k8s-openapi = {{ version = \"{k8s_openapi}\", features = [\"schemars\", \"latest\"] }}\n\
         schemars = \"{schemars}\"\nserde = {{ version = \"1\", features = [\"derive\"] }}\nserde_json = \"1\"\n"
    );
    write_if_changed(&dir.join("Cargo.toml"), &manifest)?;
    let (mut modules, mut calls) = (String::new(), String::new());
    for (name, case) in cases {
        write_if_changed(&dir.join(format!("src/{name}.rs")), &case.source)?;
        writeln!(modules, "mod {name};")?;
        writeln!(calls, "std::panic::catch_unwind(|| {}).ok(),", case.crd)?;
    }
    let main = format!(
        "#![allow(warnings)]\nuse kube::CustomResourceExt;\n{modules}fn main() {{\n\
         std::panic::set_hook(Box::new(|_| {{}}));\nprintln!(\"{{}}\", serde_json::json!(vec![{calls}]));\n}}\n"
    );
    write_if_changed(&dir.join("src/main.rs"), &main)
}

/// Writes the crate with those of the cases that the release compiles.
fn compiling_cases(dir: &Path, release: &Release) -> Result<Cases> {
    let mut cases = cases(release)?;
    loop {
        write_crate(dir, release, &cases)?;
        let mut cargo = tools::cargo();
        cargo.args(["build", "--quiet", "--message-format=short", "--target-dir"]);
        let built = cargo.arg(repository("target/conformance")).current_dir(dir).output()?;
        if built.status.success() {
            return Ok(cases);
        }
        let (errors, before) = (String::from_utf8_lossy(&built.stderr), cases.len());
        cases.retain(|name, _| !errors.contains(&format!("src/{name}.rs:")));
        ensure!(cases.len() < before, "kube {} does not build:\n{errors}", release.kube);
    }
}

fn agrees(release: &Release, server: &Server, faults: &mut Vec<String>) -> Result<String> {
    let dir = repository("target/conformance/releases").join(release.kube);
    let cases = compiling_cases(&dir, release)?;
    let compiled = run_crate(&dir)?;
    // schemars 0.8 ignores `serde(into)`, so crdgen refuses a schema that kube then writes.
    let lenient = ["widened", "null-refused", "pruned-name", "custom-serialization"]
        .into_iter()
        .fold(Generator::new(), Generator::allow);
    let crds = generated(lenient.path(&dir).locked_conventions(true))?;

    let (mut written, mut random) = (0, 0);
    for ((name, case), theirs) in cases.iter().zip(items(&compiled)) {
        // Where kube panics, or the server refuses its CRD, there is nothing to reproduce.
        let Some(ours) = crds.get(text(&theirs["metadata"]["name"])) else { continue };
        let label = format!("kube {}, {name}", release.kube);
        // schemars 0.8 ignores `rename_all_fields`, and crdgen repairs the name to serde's.
        let repaired = theirs.to_string().replace("\"bucket_name\"", "\"bucketName\"");
        let differences = compare::crd(&label, serde_json::from_str(&repaired)?, ours.clone());
        match case.origin {
            Origin::Written if differences.is_empty() => written += 1,
            _ if differences.is_empty() => random += 1,
            Origin::Departing => {}
            _ if server.judge(theirs)?.is_err() => {}
            _ => faults.extend(differences),
        }
    }
    if written < release.cases {
        faults.push(format!("kube {}: only {written} cases are equal", release.kube));
    }
    Ok(format!("kube {}: {written} cases and {random} random kinds", release.kube))
}

pub fn are_reproduced(server: &Server) -> Result<String> {
    let count = if std::env::var_os("RELEASES").is_some() { RELEASES.len() } else { 1 };
    let (mut faults, mut proved) = (Vec::new(), Vec::new());
    for release in &RELEASES[..count] {
        proved.push(agrees(release, server, &mut faults)?);
    }
    require_none(&faults)?;
    Ok(format!("`locked` equals {}", proved.join("; ")))
}
