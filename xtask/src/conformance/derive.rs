//! The kube goldens against their compiled selves.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::{by_name, compare, generated, golden, require_none, run_crate};
use crate::repository;
use crate::server::{Server, text};

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn agrees(_: &Server) -> Result<String> {
    let expected = by_name(items(&run_crate(&repository("golden/reference"))?["crds"]).to_vec());
    let both = golden("agree").path(repository("golden/agree-kubernetes"));
    require_none(&compare::crds(&expected, &generated(both.max_desc_len(usize::MAX))?))?;
    Ok(format!("{} CRDs equal `Kind::crd()`", expected.len()))
}

pub fn shapes_round_trip(server: &Server) -> Result<String> {
    let reference = run_crate(&repository("golden/reference"))?;
    let crds = generated(golden("shapes"))?;
    ensure!(
        crds.len() == items(&reference["objects"]).len(),
        "each shape needs its objects in golden/reference"
    );
    server.install(crds.values())?;
    let (mut faults, mut kept, mut refused) = (Vec::new(), 0, 0);
    for shape in items(&reference["objects"]) {
        let kind = text(&shape["kind"]);
        let crd = crds
            .values()
            .find(|crd| crd["spec"]["names"]["kind"] == kind)
            .context("a shape has no CRD")?;
        for spec in items(&shape["right"]) {
            kept += 1;
            match server.store(crd, spec)? {
                Ok(stored) => faults.extend(compare::values(kind, spec, &stored)),
                Err(status) => {
                    faults.push(format!("{kind} refuses {spec}: {}", text(&status["message"])))
                }
            }
        }
        for spec in items(&shape["wrong"]) {
            refused += 1;
            faults.extend(server.store(crd, spec)?.ok().map(|_| format!("{kind} accepts {spec}")));
        }
    }
    require_none(&faults)?;
    Ok(format!("{} shapes store {kept} specs unchanged and refuse {refused}", crds.len()))
}
