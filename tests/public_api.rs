//! The names that the manual shows. A program that uses them must go on compiling.

use std::panic::{RefUnwindSafe, UnwindSafe};

use crdgen::krm::{Comment, Document, Overrides, ResourceList, Stream};
use crdgen::{
    Artifact, Changes, Code, Diagnostic, Error, Format, Generator, Output, Severity, Validator,
    Verdict,
};
use serde_json::{Value, json};

use crate::support::*;

/// The compiler is the judge of this one: results can cross threads and panics.
const _: fn() = || {
    fn holds<T: Send + Sync + UnwindSafe + RefUnwindSafe + std::fmt::Debug>() {}
    holds::<(Changes, Diagnostic, Error, Generator, Output)>();
    holds::<(Document, Overrides, ResourceList, Stream)>();
};

#[test]
fn each_call_of_the_generator_works() -> Result<(), Error> {
    let project = Project::with_settings("", &kube("Thing", "pair: (u8, bool),"));
    project.write("header.txt", "# YEAR\n");
    let generator = Generator::new()
        .path(project.path(""))
        .trust(project.path(""))
        .output(project.path("crds"))
        .output_of(Artifact::Docs, project.path("api.md"))
        .generators([Artifact::Crd])
        .role_name("manager")
        .header_file(project.path("header.txt"))
        .header_year("2020")
        .explicit_pruning(false)
        .format(Format::Yaml)
        .file_name("{plural}.yaml")
        .prune(true)
        .in_place(false)
        .depfile(project.path("crds.d"))
        .kind("Thing")
        .storage_version("v1")
        .features([""; 0])
        .all_features(false)
        .no_default_features(false)
        .offline(true)
        .locked_conventions(false)
        .embedded_metadata(true)
        .exact_types(false)
        .max_desc_len(100)
        .keep_separators(false)
        .kubernetes_version("1.34")
        .allow("large-crd")
        .deny_warnings(false)
        .strict_diff(false)
        .schema("Other", json!({ "type": "string" }));

    let output = generator.generate()?;
    assert_eq!(output.check().unwrap_err().exit_code(), 1);
    output.write()?;
    assert!(output.files().count() > 0 && output.inputs().count() > 0 && output.text().is_none());

    let warning = &generator.lint()?[0];
    assert_eq!(
        (warning.code(), warning.severity(), warning.field()),
        (Code::Widened, Severity::Warning, Some("spec.pair"))
    );
    assert!(warning.help().is_some() && warning.message().contains("tuple"));
    assert_eq!(warning.location().map(|at| (at.line, at.column)), Some((4, 1)));

    let changes = generator
        .diff(&Generator::new().add_crd(crd(json!({ "type": "string" }))).path(project.path("")))?;
    assert!(
        changes.is_breaking() && changes.all().iter().any(|it| it.verdict() == Verdict::Breaking)
    );

    let thing = json!({ "apiVersion": "example.com/v1", "kind": "Thing", "metadata": { "name": "a" }, "spec": { "pair": [1, true] } });
    let stored: Value = Validator::new(project.path("crds"))?.update(&thing, &thing)?.parse()?;
    assert_eq!(stored["spec"], thing["spec"]);
    Ok(())
}

#[test]
fn each_call_of_the_editor_works() -> Result<(), Error> {
    let mut stream = Stream::parse("a: [1]\nb: 2\n")?;
    stream.documents_mut()[0].edit(|root| {
        root.insert("/a/0", &0)?;
        root.set("/c", &3)?;
        root.set_comment("/c", Comment::Line, Some("new"))?;
        root.remove("/b")
    })?;
    assert_eq!(stream.to_string(), "a: [0, 1]\nc: 3 # new\n");
    assert_eq!(stream.documents()[0].root().at("/c").unwrap().read::<u8>()?, 3);
    Ok(())
}
