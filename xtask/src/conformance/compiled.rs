//! `golden/compiled` against its compiled self.

use anyhow::Result;
use crdgen::Code;
use serde_json::Value;

use super::derive::items;
use super::{Crds, by_name, compare, golden, parse, require_none, run_crate};
use crate::repository;
use crate::server::Server;

/// The kinds with one default, that of `a`, at which the interpreter must stop.
const BEYOND_REACH: &[&str] = &[
    "ByteSizes",
    "ConstantRepeated",
    "CopiedClosure",
    "DebugOfText",
    "DropWrites",
    "EnvOption",
    "FieldTakenByClosure",
    "ForwardedPath",
    "ForwardedType",
    "ImportOverVariable",
    "InherentByBound",
    "MutableStatic",
    "RemoteDefault",
    "TextKeepsKeyOrder",
    "TraitUnderStdConstant",
    "TraitUnderStdName",
    "TypedBuilders",
    "ZipTakesFirst",
];

/// What `Kind::crd()` gave, as `cargo xtask conformance compiled` last saw it.
fn recorded() -> Result<Crds> {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        Ok(serde_json::from_str(&std::fs::read_to_string(entry?.path())?)?)
    };
    Ok(by_name(
        repository("golden/compiled/expected")
            .read_dir()?
            .map(read)
            .collect::<Result<Vec<Value>>>()?,
    ))
}

fn compare_with(mut expected: Crds) -> Result<usize> {
    let output = golden("compiled").max_desc_len(usize::MAX).output("-").generate()?;
    let mut actual = parse(output.text().unwrap_or_default())?;
    let is_doubt = |code| {
        [Code::UnknownDefault, Code::UnknownMacro, Code::UnknownCfg, Code::CustomSerialization]
            .contains(&code)
    };
    let doubts: Vec<_> =
        output.warnings().iter().filter(|warning| is_doubt(warning.code())).collect();
    anyhow::ensure!(doubts.len() == BEYOND_REACH.len(), "the warnings are {doubts:?}");
    for crd in expected.values_mut().chain(actual.values_mut()) {
        if BEYOND_REACH.iter().any(|kind| crd["spec"]["names"]["kind"] == *kind) {
            let field = crd.pointer_mut(
                "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/a",
            );
            field.and_then(Value::as_object_mut).map(|field| field.remove("default"));
        }
    }
    require_none(&compare::crds(&expected, &actual))?;
    Ok(expected.len() - BEYOND_REACH.len())
}

pub fn agrees(_: &Server) -> Result<String> {
    let compiled = by_name(items(&run_crate(&repository("golden/compiled"))?).to_vec());
    if std::env::var_os("RECORD").is_some() {
        for (name, crd) in &compiled {
            let (plural, group) = name.split_once('.').unwrap_or_default();
            std::fs::write(
                repository("golden/compiled/expected").join(format!("{group}_{plural}.json")),
                format!("{crd:#}\n"),
            )?;
        }
    }
    require_none(&compare::crds(&compiled, &recorded()?))?;
    Ok(format!(
        "{} CRDs equal `Kind::crd()`, and {} lack a default, with a warning",
        compare_with(compiled)?,
        BEYOND_REACH.len()
    ))
}

#[test]
fn hard_cases_equal_what_the_compiled_derive_gave() {
    compare_with(recorded().unwrap()).unwrap();
}
