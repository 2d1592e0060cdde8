//! One program for all targets; `FUZZ_TARGET` chooses. A panic, a hang or a wrong edit is a finding.

#![no_main]

use std::sync::LazyLock;

use crdgen::krm::{Comment, Overrides, Stream};
use crdgen::{Generator, Validator};
use serde_json::{Value, json};

const ROOT: &str =
    "//! +groupName=example.com\n//! +versionName=v1\n/// +kubebuilder:object:root=true\n";

libfuzzer_sys::fuzz_target!(|text: &str| {
    static TARGET: LazyLock<String> =
        LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("FUZZ_TARGET"));
    match TARGET.as_str() {
        "markers" => markers(text),
        "descriptions" => descriptions(text),
        "evaluator" => show(reading("api.rs", text).generate()),
        "editor" => editor(text),
        "cel" => cel(text),
        "rules" => rules(text),
        "objects" => objects(text),
        "calls" => calls(text),
        "shipping" => shipping(text),
        "kubernetes" => kubernetes(text),
        other => panic!("there is no target `{other}`"),
    }
});

static DIR: LazyLock<tempfile::TempDir> =
    LazyLock::new(|| tempfile::tempdir().expect("a temporary folder"));

fn reading(name: &str, text: &str) -> Generator {
    std::fs::write(DIR.path().join(name), text).expect("a writable folder");
    Generator::new().path(DIR.path().join(name)).offline(true)
}

/// Rendering a report has offsets of its own to get wrong.
fn show<T>(outcome: Result<T, crdgen::Error>) {
    std::hint::black_box(outcome.err().map(|error| error.to_string()));
}

fn as_comment(text: &str) -> String {
    text.lines().map(|line| format!("/// {line}\n")).collect()
}

fn markers(text: &str) {
    for line in text.lines() {
        for error in [crdgen_markers::parse(line), crdgen_markers::parse_standalone(line)]
            .into_iter()
            .filter_map(Result::err)
        {
            assert!(line.get(error.range).is_some());
        }
    }
    let comment = as_comment(text);
    let types = ["String", "i32", "Vec<Inner>", "Option<Inner>", "BTreeMap<String, f64>"];
    let (on_kind, on_field) =
        if text.len().is_multiple_of(2) { (&*comment, "") } else { ("", &*comment) };
    let source = format!(
        "{ROOT}{on_kind}struct A {{\n{on_field}spec: {} }}\nstruct Inner {{ name: String }}",
        types[text.len() % types.len()]
    );
    show(
        reading("api.rs", &format!("{source}\nuse std::collections::BTreeMap;"))
            .generators([crdgen::Artifact::Crd, crdgen::Artifact::Rbac, crdgen::Artifact::Webhook])
            .generate(),
    );
}

fn descriptions(text: &str) {
    let lines: Vec<&str> = text.split('\n').collect();
    assert_eq!(crdgen_markers::classify(&lines).len(), lines.len());
    let generator = reading(
        "api.rs",
        &format!("{ROOT}/** {text} */ struct A {{\n{}spec: u8 }}", as_comment(text)),
    )
    .max_desc_len(text.len() * 3 / 4);
    match generator.generate() {
        Ok(output) => assert!(Stream::parse(output.text().unwrap_or_default()).is_ok()),
        failed => show(failed),
    }
    show(generator.docs());
}

fn editor(text: &str) {
    let stream = match Stream::parse(text) {
        Ok(stream) => stream,
        failed => return show(failed),
    };
    assert_eq!(stream.to_string(), text);
    let document = &stream.documents()[text.len() % stream.documents().len()];
    let paths: Vec<String> = document.root().walk().map(|node| node.pointer().to_owned()).collect();
    for (step, path) in paths.iter().cycle().skip(text.len() % paths.len()).take(8).enumerate() {
        let old = document.root().at(path).and_then(|node| node.as_str()).unwrap_or_default();
        let value = [
            json!(old.replacen(['a', 'e', ' '], "\n'é", 1)),
            json!({ "k": [1, "a\nb\n"] }),
            json!(text.lines().last()),
            json!([]),
        ][step % 4]
            .clone();
        let mut copy = document.clone();
        let outcome = copy.edit(|root| match step {
            0..4 => root.set(path, &value),
            4 => root.remove(path),
            5 => root.insert(&format!("{path}/0"), &value),
            _ => root.set_comment(
                path,
                [Comment::Head, Comment::Line, Comment::Foot][(step + text.len()) % 3],
                Some("note"),
            ),
        });
        match outcome {
            Ok(()) if step < 4 => assert_eq!(
                copy.root().at(path).and_then(|node| node.read::<Value>().ok()),
                Some(value)
            ),
            Ok(()) => {}
            failed => {
                assert_eq!(copy.to_string(), document.to_string());
                show(failed);
            }
        }
    }
}

fn cel(text: &str) {
    show(reading("crd.json", &crd_with(text)).lint());
}

/// Two lines, as the old and the new rule and pattern of a diff. The new ones also go into a sample
/// and a JSON Schema.
fn rules(text: &str) {
    let (old, new) = text.split_once('\n').unwrap_or(("true", text));
    let generator = reading("new.json", &crd_with(new));
    show(generator.diff(&reading("old.json", &crd_with(old))));
    show(generator.samples());
    show(generator.output_of(crdgen::Artifact::Schema, DIR.path().join("schemas")).json_schemas());
}

/// A CRD that has the text as a rule, a message, a field's path and a pattern.
fn crd_with(text: &str) -> String {
    let string = json!({ "type": "string", "maxLength": 9 });
    let fields = json!({
        "name": string, "count": { "type": "integer" }, "ratio": { "type": "number" }, "at": { "type": "string", "format": "date-time" },
        "port": { "x-kubernetes-int-or-string": true }, "list": { "type": "array", "items": string }, "map": { "type": "object", "additionalProperties": string },
        "matched": { "type": "string", "pattern": text, "default": "a" }, "wanted": { "type": "string", "pattern": text },
    });
    let spec = json!({
        "type": "object", "properties": fields, "required": ["wanted"], "default": { "wanted": "a", "name": "é a", "count": 2, "ratio": 0.5, "list": ["a", "b"], "map": { "a": "b" } },
        "x-kubernetes-validations": [{ "rule": text }, { "rule": "true", "messageExpression": text, "fieldPath": text }],
    });
    let version = json!({ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": { "type": "object", "properties": { "spec": spec } } } });
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "as.example.com" },
        "spec": { "group": "example.com", "scope": "Cluster", "names": { "kind": "A", "plural": "as" }, "versions": [version] },
    });
    crd.to_string()
}

/// The text as a file of each sort, and as the value of every string that a format or a rule parses.
fn objects(text: &str) {
    static VALIDATOR: LazyLock<Validator> = LazyLock::new(|| {
        Validator::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../golden/objects/expected"))
            .expect("the goldens")
    });
    let dir = tempfile::tempdir().expect("a temporary folder");
    let files = ["a.md", "a.yaml"].map(|name| dir.path().join(name));
    files.iter().for_each(|file| std::fs::write(file, text).expect("a writable folder"));
    show(VALIDATOR.files(&files, &files[1..]));
    show(VALIDATOR.stored(&files[1..]));
    let kinds = [
        (
            "Form",
            "byte cidr creditcard date dateTime duration email hostname ipv4 isbn mac rgbcolor ssn uri uuid4",
        ),
        ("Library", "quantity url address range release name text"),
        ("Library", "since"),
        ("Library", "wait"),
    ];
    for (kind, fields) in kinds {
        let spec = Value::from_iter(fields.split(' ').map(|field| (field, text)));
        let object = json!({ "apiVersion": "objects.example.com/v1", "kind": kind, "metadata": { "generateName": text }, "spec": spec });
        show(VALIDATOR.create(&object));
    }
}

/// The text as a program that calls kube, and as the role that it is held to.
fn calls(text: &str) {
    let dir = DIR.path().join("operator");
    std::fs::create_dir_all(dir.join("src")).expect("a writable folder");
    let manifest = "[package]\nname = 'operator'\nedition = '2024'\n[dependencies]\nkube = '5'\nk8s-openapi = '0.29'";
    let (program, role) = text.split_once("\n---\n").unwrap_or((text, ""));
    for (name, text) in [("Cargo.toml", manifest), ("src/main.rs", program), ("role.yaml", role)] {
        std::fs::write(dir.join(name), text).expect("a writable folder");
    }
    let permissions = Generator::new().path(&dir).offline(true).permissions();
    show(permissions.and_then(|it| it.check_against([dir.join("role.yaml")])));
}

/// The text as a policy, an image, a webhook's patch, a path of `+crdgen:at`, and a chart's old file.
fn shipping(text: &str) {
    let pod = json!({ "kind": "Pod", "spec": { "containers": [{ "name": "a", "image": text, "args": ["b"] }] } });
    let image =
        json!({ "imageOverrider": [{ "component": "Tag", "operator": "add", "value": "1" }] });
    for policy in [text, &image.to_string()] {
        let overrides =
            Stream::parse(policy).and_then(|policy| Overrides::new().cluster("a").add_all(&policy));
        show(
            overrides
                .and_then(|overrides| overrides.apply(&mut [Stream::parse(&pod.to_string())?])),
        );
    }
    let line = text.lines().next().unwrap_or_default();
    let source = format!(
        "{ROOT}struct A {{\n/// +crdgen:at={line}\nspec: Option<B> }}\nstruct B {{ all: Vec<C>, one: C }}\nstruct C {{ name: String }}\n\
         // +kubebuilder:rbac:groups=a,resources=b,verbs=get,namespace=system\n\
         // +kubebuilder:webhook:name=a.b.c,path=/a,mutating=true,failurePolicy=fail,sideEffects=None,groups=a,\
         versions=v1,resources=b,verbs=create,admissionReviewVersions=v1,patch=`{line}`"
    );
    let artifacts = [crdgen::Artifact::Crd, crdgen::Artifact::Rbac, crdgen::Artifact::Webhook];
    show(reading("api.rs", &source).generators(artifacts).generate());

    let old = tempfile::Builder::new().suffix(".yaml").tempfile().expect("a temporary file");
    std::fs::write(&old, text).expect("a writable file");
    let role = reading("api.rs", "// +kubebuilder:rbac:groups=a,resources=b,verbs=get");
    show(role.generators([crdgen::Artifact::Rbac]).helm("", "").output(old.path()).generate());
}

/// The text as a schema function of k8s-openapi's. Bare, it is read from its text; in a block, it is run.
fn kubernetes(text: &str) {
    let dir = tempfile::tempdir().expect("a temporary folder");
    let write = |name: &str, text: String| {
        let path = dir.path().join(name);
        std::fs::create_dir_all(path.with_file_name("")).expect("a writable folder");
        std::fs::write(path, text).expect("a writable folder");
    };
    let (release, generator, schema) = match text.contains("json_schema!") {
        true => ("1", "SchemaGenerator", "Schema"),
        false => ("0.8", "gen::SchemaGenerator", "schema::Schema"),
    };
    let package = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    write("Cargo.toml", package("api") + "[dependencies]\nk8s-openapi.path = 'k'");
    write("src/lib.rs", format!("{ROOT}struct A {{ spec: k8s_openapi::Jar }}"));
    write(
        "k/Cargo.toml",
        package("k8s-openapi") + &format!("[dependencies]\nschemars = '{release}'"),
    );
    let crd = |body: String| {
        let source = format!(
            "pub use schemars;\npub struct Lid {{ a: u8 }}\npub struct Jar;\n\
             impl crate::schemars::JsonSchema for Jar {{\n\
             fn json_schema(__gen: &mut crate::schemars::{generator}) -> crate::schemars::{schema} {{\n{body}\n}} }}"
        );
        write("k/src/lib.rs", source);
        let output = Generator::new().path(dir.path().join("src")).offline(true).generate();
        output.map(|output| output.text().map(str::to_owned))
    };
    match (crd(text.to_owned()), crd(format!("{{\n{text}\n}}"))) {
        (Ok(read), Ok(run)) => assert_eq!(read, run),
        (read, _) => show(read),
    }
}
