//! Proves that `golden/compiled`, whose values rustc computes, runs every function of the stubs.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Mutex;

use super::Program;
use crate::Generator;
use crate::source::names::{BuiltIn, Item, Names};
use crate::source::syntax::skim::ItemKind;
use crate::source::{Files, Options};

static CALLED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// These only stop, so rustc has no value for them. `tests/source/evaluation.rs` has their messages.
const ONLY_STOP: &[&str] = &[": pub fn stop(", ": fn not_reversible(", "Iterator: fn next_back("];
/// These need a kube that takes schemars 0.8, so the conformance part `releases` runs them.
const ONLY_OLD: &[&str] = &[
    "impl SchemaSettings: pub fn with_visitor(",
    ": fn as_root(schema: Schema, name: Name) -> RootSchema",
];

fn describe(names: &Names, item: &Item) -> String {
    format!(
        "{}: {}",
        item.owner.map(|owner| names.item(owner).name().to_owned()).unwrap_or_default(),
        item.text()
    )
}

pub(in crate::source) fn record(program: &Program, item: &Item) {
    CALLED.lock().unwrap().insert(describe(&program.names, item));
}

#[test]
fn every_function_of_the_stubs_is_held_to_rustc() {
    let cases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("golden/compiled");
    assert!(Generator::new().path(cases).output("-").generate().unwrap().text().is_some());

    let names = Names::new(&Rc::new(Files::default()), None, Options::default());
    let stubs = [
        BuiltIn::Std,
        BuiltIn::Serde,
        BuiltIn::SerdeJson,
        BuiltIn::Schemars,
        BuiltIn::Schemars08,
        BuiltIn::Kube,
        BuiltIn::Kubernetes,
        BuiltIn::Others,
    ];
    let modules =
        stubs.into_iter().flat_map(|stub| names.all_modules(names.built_in_root(stub)).to_vec());
    let mut functions = Vec::new();
    for item in modules.flat_map(|module| names.items_of(module).to_vec()) {
        match item.raw.kind {
            ItemKind::Impl => functions.extend(names.members(&item).iter().cloned()),
            ItemKind::Trait => functions.extend(
                names.members(&item).iter().filter(|member| member.text().ends_with('}')).cloned(),
            ),
            _ => functions.push(item),
        }
    }
    functions.retain(|item| matches!(item.raw.kind, ItemKind::Fn | ItemKind::Const));
    assert!(functions.len() > 400, "the stubs were not all read");

    let called = CALLED.lock().unwrap();
    let is_untested = |text: &String| {
        !called.contains(text)
            && !ONLY_STOP.iter().chain(ONLY_OLD).any(|start| text.starts_with(start))
    };
    let untested: Vec<String> =
        functions.iter().map(|item| describe(&names, item)).filter(is_untested).collect();
    assert!(
        untested.is_empty(),
        "call these in golden/compiled/src/methods.rs:\n{}",
        untested.join("\n")
    );
}
