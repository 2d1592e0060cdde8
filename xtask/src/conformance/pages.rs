//! The samples of the API reference, against the real server.

use anyhow::{Context, Result, ensure};
use crdgen::Generator;
use serde_json::Value;

use super::{generated, require_none};
use crate::repository;
use crate::server::{Server, collection, text};

const PASSING: &str = "\n\n```yaml\napiVersion: ";

pub fn examples_pass(server: &Server) -> Result<String> {
    let goldens = Generator::new().path(repository("golden"));
    // Other parts install these groups too.
    let regrouped = |text: &str| text.replace("example.com", "example.org");
    let crds = Vec::from_iter(generated(goldens.clone())?.into_values().map(|mut crd| {
        crd["metadata"]["name"] = regrouped(text(&crd["metadata"]["name"])).into();
        crd["spec"]["group"] = regrouped(text(&crd["spec"]["group"])).into();
        crd["spec"].as_object_mut().map(|spec| spec.remove("conversion"));
        crd
    }));
    let served = crds.iter().filter(|crd| crd["spec"]["versions"][0]["served"] == true);
    server.install(served.clone())?;

    let output = goldens.docs()?;
    let (page, mut faults, mut count) = (output.text().unwrap_or_default(), Vec::new(), 0);
    for example in page.split(PASSING).skip(1) {
        let rest = example.split("\n```").next().unwrap_or_default();
        let mut object: Value = serde_yaml::from_str(&format!("apiVersion: {rest}"))?;
        object["apiVersion"] = regrouped(text(&object["apiVersion"])).into();
        let (group, version) =
            text(&object["apiVersion"]).split_once('/').context("an example has no group")?;
        let crd = served.clone().find(|crd| {
            crd["spec"]["group"] == group && crd["spec"]["names"]["kind"] == object["kind"]
        });
        let is_served = |crd: &&Value| {
            crd["spec"]["versions"]
                .as_array()
                .into_iter()
                .flatten()
                .any(|listed| listed["name"] == version && listed["served"] == true)
        };
        let Some(mut crd) = crd.filter(is_served).cloned() else { continue };
        crd["spec"]["versions"][0]["name"] = version.into();
        let verdict = server
            .post(&format!("{}?dryRun=All&fieldValidation=Strict", collection(&crd)), &object)?;
        faults.extend(verdict.err().map(|status| format!("{object}: {}", status["message"])));
        count += 1;
    }
    require_none(&faults)?;
    let outlines = page.matches("An outline, which needs values").count();
    ensure!(
        count > 10 * outlines,
        "only {count} samples were found, and {outlines} kinds have none"
    );
    Ok(format!(
        "the server accepts all {count} samples; for {outlines} versions the page says that it found none"
    ))
}
