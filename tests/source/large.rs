//! What crdgen does to be quick on a large API must not show in its results.

use serde_json::json;

use crate::support::*;

const KINDS: usize = 40;

/// Enough types for other threads to parse some. Each kind has a type in a file of
/// a dependency that no other kind reaches.
fn large_api() -> Project {
    let kind = |number: usize| {
        let fields = format!("pair: (u8, bool), a: A{number}, far: far::m{number}::Far,");
        let parts = format!(
            "struct A{number} {{ b: B{number} }}\nstruct B{number} {{ c: C{number} }}\n\
             struct C{number} {{\n/// +kubebuilder:validation:Maximum={number}\nd: i32 }}\n"
        );
        kube(&format!("Kind{number}"), &fields) + &parts
    };
    let project = Project::new(&[
        (
            "Cargo.toml",
            &manifest(
                "api",
                "[dependencies]\nfar = { path = \"far\" }\n[workspace]\nexclude = [\"far\"]",
            ),
        ),
        ("src/lib.rs", &String::from_iter((0..KINDS).map(kind))),
    ]);
    project.write("far/Cargo.toml", &manifest("far", ""));
    project
        .write("far/src/lib.rs", &String::from_iter((0..KINDS).map(|n| format!("pub mod m{n};"))));
    for number in 0..KINDS {
        let far = format!("#[derive(JsonSchema)]\npub struct Far {{ f{number}: bool }}");
        project.write(&format!("far/src/m{number}.rs"), &far);
    }
    project
}

#[test]
fn each_of_many_kinds_is_as_it_is_alone() {
    let project = large_api();
    let whole = project.run("generate -o -");
    assert_eq!(whole.err.matches("warning[widened]").count(), KINDS);
    let crds = whole.crds();
    assert_eq!(crds.len(), KINDS);
    for crd in &crds[..4] {
        let kind = crd["spec"]["names"]["kind"].as_str().unwrap();
        assert_eq!(&project.run(&format!("generate -o - --kind {kind}")).crds()[0], crd);
    }
}

#[test]
fn a_large_api_has_all_its_inputs() {
    let project = large_api();
    let output = crdgen::Generator::new().path(project.path(".")).output("-").generate().unwrap();
    for number in 0..KINDS {
        let file = format!("far/src/m{number}.rs");
        assert!(output.inputs().any(|input| input.ends_with(&file)), "{file}");
    }
}

#[test]
fn code_that_no_kind_uses_is_not_parsed() {
    for broken in ["fn broken() { let = 1; }", "struct Unused { a b }"] {
        let project = large_api();
        project.append("src/lib.rs", broken);
        assert_eq!(project.run("generate -o -").crds().len(), KINDS);
    }
}

fn lint_twins(first: serde_json::Value, second: serde_json::Value) -> Run {
    let within = |leaf| {
        let inner = json!({ "type": "object", "properties": { "leaf": leaf } });
        json!({ "type": "object", "properties": { "inner": inner } })
    };
    let spec =
        json!({ "type": "object", "properties": { "a": within(first), "b": within(second) } });
    Project::new(&[("crd.json", &crd(spec).to_string())]).run("lint crd.json")
}

#[test]
fn a_fault_of_a_shared_subschema_is_found_at_each_use() {
    for (leaf, code) in [
        (json!({ "type": "string", "pattern": "(" }), 1),
        (json!({ "type": "string", "default": 1 }), 1),
        (json!({ "type": "string", "maxLenght": 1 }), 1),
        (json!({ "type": "string", "x-kubernetes-validations": [{ "rule": "self > 1" }] }), 1),
        // Only a later release refuses it.
        (json!({ "type": "integer", "format": "int32", "default": 5_000_000_000_u64 }), 0),
    ] {
        lint_twins(leaf.clone(), leaf).says(code, &["`spec.a.inner.leaf`", "`spec.b.inner.leaf`"]);
    }
}

#[test]
fn a_sound_subschema_does_not_clear_one_that_is_nearly_the_same() {
    let fields =
        |description| json!({ "type": "object", "properties": { "description": description } });
    for (sound, faulty) in [
        (json!({ "type": "string", "default": "1" }), json!({ "type": "string", "default": 1 })),
        (
            json!({ "type": "string", "description": "1" }),
            json!({ "type": "string", "description": 1 }),
        ),
        (fields(json!({ "type": "string" })), fields(json!({ "type": "text" }))),
    ] {
        lint_twins(sound.clone(), sound.clone()).quiet();
        lint_twins(sound, faulty).says(1, &["`spec.b.inner.leaf"]);
    }
}

#[test]
fn one_kind_uses_up_no_limit_of_another() {
    let wide = |name: &str, ty: &str| {
        format!(
            "struct {name} {{ {} }}\n",
            String::from_iter((0..60).map(|n| format!("f{n}: {ty},")))
        )
    };
    let fields = "branch: Branch, #[serde(serialize_with = \"shout\")] name: String,";
    let kinds = String::from_iter((0..70).map(|n| kube(&format!("Tree{n}"), fields)));
    let source = wide("Leaf", "bool") + &wide("Branch", "Leaf") + &kinds;
    Project::new(&[("api.rs", &source)]).run("lint api.rs").ok();
}
