//! Seeded mutations of the golden CRDs, each judged by crdgen's checks and by the real server.

mod edits;
mod rules;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use crdgen::{Code, Diagnostic, Generator, Severity};
use fastrand::Rng;
use serde_json::{Value, json};

use super::derive::items;
use super::{goldens, number_from_env, parse, require_none};
use crate::server::{Server, text};

const MUTATIONS: u64 = 6000;
const SCHEMA: &str = "/spec/versions/0/schema/openAPIV3Schema";
/// A larger golden would only slow the run.
const LARGEST_GOLDEN: usize = 10_000;

/// Lints one CRD after another, for one release.
struct Linter {
    file: tempfile::NamedTempFile,
    release: String,
}

impl Linter {
    fn errors(&self, crd: &Value) -> Result<Vec<Diagnostic>> {
        std::fs::write(&self.file, crd.to_string())?;
        let generator = Generator::new().path(self.file.path()).kubernetes_version(&self.release);
        // The server takes such a CRD, and loses data by it.
        let generator = generator.allow("lossy-versions");
        let found = generator.lint().unwrap_or_else(|error| error.diagnostics().to_vec());
        Ok(found.into_iter().filter(|finding| finding.severity() == Severity::Error).collect())
    }
}

/// The factor in a message about cost.
fn factor(message: &str) -> Option<&str> {
    message.split_once("factor of ")?.1.split('x').next()
}

/// Puts the spec in a list just long enough to break the budget, for there the server states six decimals.
fn magnify(crd: &mut Value, linter: &Linter) -> Result<()> {
    let Some(spec) = crd.pointer_mut(&format!("{SCHEMA}/properties/spec")) else { return Ok(()) };
    *spec = json!({ "type": "array", "items": spec.take() });
    for length in [1e0, 1e2, 1e4, 1e6, 1e8] {
        let resize = |crd: &mut Value, length: f64| {
            crd.pointer_mut(&format!("{SCHEMA}/properties/spec"))
                .into_iter()
                .for_each(|list| list["maxItems"] = (length.ceil() as u64).into());
        };
        resize(crd, length);
        let found = linter.errors(crd)?;
        if let Some(factor) = found
            .iter()
            .filter_map(|finding| factor(finding.message())?.parse::<f64>().ok())
            .reduce(f64::max)
        {
            resize(crd, length * 1.2 / factor);
        }
        if !found.is_empty() {
            break;
        }
    }
    Ok(())
}

/// The server holds what all versions share in one place, and has older names for some fields.
fn in_common(path: &str) -> String {
    let path = path.strip_prefix("spec.").unwrap_or(path);
    let path = path
        .strip_prefix("versions[")
        .and_then(|rest| rest.split_once("]."))
        .map_or(path, |(_, rest)| rest);
    let renamed = [
        ("validation.open", "schema.open"),
        ("JSONPath", "jsonPath"),
        ("webhookClientConfig", "clientConfig"),
        ("webhook.", ""),
    ];
    renamed.iter().fold(path.to_owned(), |path, (old, new)| path.replace(old, new))
}

#[derive(Default)]
struct Tally {
    refused: usize,
    missed: Vec<String>,
    blamed_elsewhere: Vec<String>,
    factors: usize,
    faults: Vec<String>,
}

impl Tally {
    fn add(&mut self, label: &str, ours: &[Diagnostic], status: Option<Value>) {
        let Some(status) = status else {
            return self.faults.extend(
                ours.first().map(|first| format!("{label}: false refusal: {}", first.message())),
            );
        };
        self.refused += 1;
        let causes = items(&status["details"]["causes"]);
        let Some(first) = ours.first() else {
            let message =
                text(causes.first().map_or(&status["message"], |cause| &cause["message"]));
            return self.missed.push(format!(
                "{label}: missed: {}",
                message.rsplit("\"OptionalOldSelf\"").next().unwrap_or(message)
            ));
        };
        let path = |finding: &Diagnostic| in_common(finding.crd_path().unwrap_or_default());
        let theirs: BTreeSet<String> =
            causes.iter().map(|cause| in_common(text(&cause["field"]))).collect();
        // The server blames a default for a rule on it that does not compile, where crdgen blames the rule.
        let blames_default = causes.iter().any(|cause| {
            text(&cause["message"]).contains("compil") && text(&cause["field"]).contains(".default")
        });
        if !theirs.is_empty()
            && !blames_default
            && !ours.iter().any(|finding| {
                theirs.iter().any(|field| {
                    path(finding).starts_with(field) || field.starts_with(&path(finding))
                })
            })
        {
            self.blamed_elsewhere.push(format!("{label}: blames {}, not {theirs:?}", path(first)));
        }
        for cause in causes {
            let (Some(stated), field) =
                (factor(text(&cause["message"])), in_common(text(&cause["field"])))
            else {
                continue;
            };
            let reported = ours
                .iter()
                .find(|finding| finding.code() == Code::CelCost && path(finding) == field);
            let reported = reported.and_then(|finding| factor(finding.message()));
            // crdgen reports the total only once each rule fits.
            if reported.is_some() || !field.ends_with("openAPIV3Schema") {
                self.factors += 1;
                self.faults.extend(
                    (reported != Some(stated))
                        .then(|| format!("{label}: the factor is {stated}, not {reported:?}")),
                );
            }
        }
    }
}

pub fn are_predicted_on_the_oldest(_: &Server) -> Result<String> {
    are_predicted(&Server::of_release(crate::tools::OLDEST_KUBERNETES)?)
}

pub fn are_predicted(server: &Server) -> Result<String> {
    let (seed, mutations) = (number_from_env("SEED", 0)?, number_from_env("MUTATIONS", MUTATIONS)?);
    let mut crds = Vec::new();
    for file in goldens::files() {
        crds.extend(
            parse(&std::fs::read_to_string(file)?)?
                .into_values()
                .filter(|crd| crd.to_string().len() < LARGEST_GOLDEN),
        );
    }
    let playground: Vec<&Value> =
        crds.iter().filter(|crd| crd["spec"]["group"] == "rules.example.com").collect();
    let file = tempfile::NamedTempFile::with_suffix(".json")?;
    let (linter, mut tally) = (Linter { file, release: server.release.clone() }, Tally::default());
    for seed in seed * mutations..(seed + 1) * mutations {
        let rng = &mut Rng::with_seed(seed);
        let sort = rng.u8(..10);
        let mut crd =
            if sort < 4 { edits::pick(rng, &playground) } else { &crds[rng.usize(..crds.len())] }
                .clone();
        let change = match sort {
            0..5 => rules::add(rng, &mut crd),
            5..9 => edits::in_schema(rng, &mut crd),
            _ => edits::round_schema(rng, &mut crd),
        };
        if sort < 2 {
            magnify(&mut crd, &linter)?;
        }
        tally.add(
            &format!("seed {seed}, {change}"),
            &linter.errors(&crd)?,
            server.judge(&crd)?.err(),
        );
    }
    tally
        .missed
        .iter()
        .chain(&tally.blamed_elsewhere)
        .take(60)
        .for_each(|line| println!("  {:.500}", line.replace('\n', " ")));
    require_none(&tally.faults)?;
    let Tally { refused, factors, .. } = tally;
    let (predicted, elsewhere) = (refused - tally.missed.len(), tally.blamed_elsewhere.len());
    ensure!(
        predicted * 100 >= refused * 99,
        "only {predicted} of {refused} refusals are predicted"
    );
    ensure!(
        elsewhere * 100 <= refused,
        "{elsewhere} refusals blame another field than the server does"
    );
    Ok(format!(
        "of {mutations} mutants none is falsely refused; {predicted} of the server's {refused} refusals are predicted, \
         {elsewhere} of them at another field; all {factors} cost factors are equal"
    ))
}
