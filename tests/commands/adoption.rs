//! `crdgen init`, `crdgen verify` and `generate --from`.

use serde_json::{Value, json};

use crate::support::*;

fn harbour() -> Project {
    let source =
        kube("Dock", "berths: bool,") + &kube("Ferry", "/// Where it calls.\nstops: Vec<String>,");
    Project::new(&[
        ("Cargo.toml", &manifest("api", "")),
        ("src/lib.rs", &source),
        (".git/HEAD", ""),
    ])
}

/// As a project's own binary would print it, with no line of crdgen's.
fn printed(project: &Project, arguments: &str) -> String {
    let text = project.run(&format!("generate -o - {arguments}")).ok().out;
    text.split_inclusive('\n').filter(|line| !line.starts_with("# Generated")).collect()
}

fn files(project: &Project) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(project.path("")).sort_by_file_name().into_iter().flatten();
    let files =
        entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != "Cargo.toml");
    files
        .map(|entry| {
            (entry.path().display().to_string(), std::fs::read_to_string(entry.path()).unwrap())
        })
        .collect()
}

/// Holds `init` to its promises, and gives the settings and what it said.
#[track_caller]
fn adopt(project: &Project) -> (Value, String) {
    let (before, old_manifest) = (files(project), project.read("Cargo.toml"));
    project.run("init --dry-run").ok();
    assert_eq!(project.read("Cargo.toml"), old_manifest);
    let said = project.run("init").ok().err;
    let manifest = project.read("Cargo.toml");
    let mut lines = manifest.split_inclusive('\n');
    assert!(old_manifest.split_inclusive('\n').all(|old| lines.any(|line| line == old)));
    project.run("generate --check").ok();
    project.run("generate --prune").ok();
    assert_eq!(files(project), before);
    project.run("init").ok();
    assert_eq!(project.read("Cargo.toml"), manifest);

    let tables: Value = toml::from_str(&manifest).unwrap();
    (tables.get("package").unwrap_or(&tables["workspace"])["metadata"]["crdgen"].clone(), said)
}

#[test]
fn a_folder_of_crds_becomes_one_output_that_names_new_files_alike() {
    let project = harbour();
    project.write(
        "Cargo.toml",
        &manifest("api", "[package.metadata.crdgen] # ours\nallow = []\n[dependencies]")
            .replace('\n', "\r\n"),
    );
    project.write("deploy/dock-crd.yml", &printed(&project, "--kind Dock"));
    project.write("deploy/ferry-crd.yml", &printed(&project, "--kind Ferry"));
    let expected = json!({ "allow": [], "output": "deploy", "in-place": true, "file-name": "{singular}-crd.yml" });
    assert_eq!(adopt(&project), (expected, String::new()));
    assert!(!project.read("Cargo.toml").replace("\r\n", "").contains('\n'));
}

#[test]
fn each_place_becomes_an_output_and_other_tools_files_are_named() {
    let project = harbour();
    let (all, dock) = (printed(&project, ""), printed(&project, "--kind Dock"));
    project.write("deploy/all.yaml", &all);
    project.write(
        "terraform/short.json",
        &printed(&project, "--kind Ferry --format json --max-desc-len 0"),
    );
    project.write("chart/Chart.yaml", "");
    project.write(
        "chart/templates/docks.yaml",
        &format!("{{{{- if .Values.crds }}}}\n{dock}{{{{- end }}}}\n"),
    );
    project.write("install.yaml", &format!("{all}---\nkind: Deployment\n"));
    project.write("releases/v0.1.0/crds.yaml", &all);
    project.write("old/dock.yaml", &dock.replace("berths", "slips"));

    let (settings, said) = adopt(&project);
    let helm = json!({ "header": "{{- if .Values.crds }}", "footer": "{{- end }}" });
    let expected = json!([
        { "path": "chart/templates", "in-place": true, "kinds": ["Dock"], "file-name": "{plural}.yaml", "helm": helm },
        { "path": "deploy/all.yaml", "in-place": true },
        { "path": "terraform/short.json", "in-place": true, "kinds": ["Ferry"], "max-desc-len": 0 },
    ]);
    assert_eq!(settings, json!({ "outputs": expected }));
    for part in [
        "`install.yaml`: another tool",
        "crds.yaml`: it seems to be of a past release",
        "`old/dock.yaml`: it differs",
    ] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn features_storage_versions_and_conversion_are_worked_out() {
    let ferry = kube("Ferry", "#[cfg(feature = \"decks\")] decks: bool");
    let source = format!("mod v1 {{ {ferry} }} mod v2 {{ {} }}", ferry.replace("v1", "v2"));
    let plain = manifest("api", "[features]\nextra = []\ndecks = []");
    let conversion =
        "[package.metadata.crdgen.conversion.Ferry]\nurl = \"https://example.com/convert\"";
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"api\"]\n"),
        ("api/Cargo.toml", &format!("{plain}{conversion}")),
        ("api/src/lib.rs", &source),
    ]);
    project.write("crd.yaml", &printed(&project, "--features decks --storage-version v2"));
    project.write("api/Cargo.toml", &plain);
    let expected = json!({
        "output": "crd.yaml", "in-place": true, "features": ["api/decks"], "storage-versions": { "Ferry": "v2" },
        "conversion": { "Ferry": { "url": "https://example.com/convert" } },
    });
    assert_eq!(adopt(&project).0, expected);
}

#[test]
fn stubs_and_kinds_with_no_committed_crd_get_none() {
    let project = harbour();
    project.write("crd.yaml", &printed(&project, "--kind Ferry"));
    project.append("src/lib.rs", &kube("Tide", "").replace("example.com", "weather.example.org"));
    let (settings, said) = adopt(&project);
    assert_eq!(
        (&settings["groups"], &settings["exclude-kinds"]),
        (&json!(["example.com"]), &json!(["Dock"]))
    );
    assert!(
        said.contains("other projects': `Tide`") && said.contains("no committed CRD: `Dock`"),
        "{said}"
    );
}

#[test]
fn a_dependency_s_committed_kinds_are_selected() {
    let project = harbour();
    project.write("objects/Cargo.toml", &manifest("objects", ""));
    project.write("objects/src/lib.rs", &kube("Buoy", ""));
    project.append("Cargo.toml", "[dependencies]\nobjects = { path = \"objects\" }\n");
    project.write("crds.yaml", &printed(&project, "--kind Buoy --kind Dock --kind Ferry"));
    assert_eq!(adopt(&project).0["kinds"], json!(["Buoy", "Dock", "Ferry"]));
}

#[test]
fn each_suggested_marker_closes_its_difference() {
    for marker in [
        "+listType=set",
        "+kubebuilder:validation:MaxItems=3",
        "+kubebuilder:validation:items:Pattern=\"^[a-z]\\\\d+$\"",
        "+kubebuilder:validation:items:Enum=a;\"b c\"",
        "+kubebuilder:validation:XValidation:message=\"at most 3\",rule=\"size(self) < 4\"",
        "+default=[\"a\"]",
        "+nullable",
        "+kubebuilder:printcolumn:JSONPath=\".spec.stops\",name=Stops,type=string",
        "+kubebuilder:resource:shortName=fy",
    ] {
        let (project, is_of_kind) =
            (harbour(), marker.contains("printcolumn") || marker.contains("resource"));
        let plain = project.read("src/lib.rs");
        let below = if is_of_kind { "pub struct FerrySpec" } else { "stops:" };
        project.replace("src/lib.rs", below, &format!("/// {marker}\n{below}"));
        project.write("crds.yaml", &printed(&project, ""));
        let marked = project.read("src/lib.rs");
        project.write("src/lib.rs", &plain);
        project.run("init").says(1, &["error[mismatch]", "`crds.yaml`", &format!("`{marker}`")]);
        project.write("src/lib.rs", &marked);
        project.run("init").quiet();
    }
}

#[test]
fn crds_that_people_keep_are_named_and_left_alone() {
    let project = harbour();
    let dock =
        printed(&project, "--kind Dock --max-desc-len 0").replace("        title: Dock\n", "");
    let logbook = dock.replace("Dock", "Logbook").replace("dock", "logbook");
    project.write(
        "crds.yaml",
        &(printed(&project, "--kind Ferry") + &dock.replace("berths", "cranes") + &logbook),
    );
    let (_, said) = adopt(&project);
    assert!(
        said.contains("`Dock` current in `crds.yaml`: it seems to be written by hand"),
        "{said}"
    );
    assert!(said.contains("no kind gives the CRD of `Logbook`"), "{said}");
}

#[test]
fn a_hand_written_crd_in_the_folder_is_no_leftover() {
    let project = harbour();
    let dock = printed(&project, "--kind Dock");
    project
        .write("crds/logbooks.yaml", &dock.replace("Dock", "Logbook").replace("dock", "logbook"));
    project.write("crds/docks.yaml", &dock);
    project.write("crds/ferries.yaml", &printed(&project, "--kind Ferry"));
    assert!(adopt(&project).1.contains("`Logbook` in `crds/logbooks.yaml`"));
}

#[test]
fn with_no_committed_crds_there_is_a_default_and_with_no_kinds_an_error() {
    let project = Project::new(&[
        ("api/Cargo.toml", &manifest("api", "")),
        ("api/src/lib.rs", &kube("Dock", "")),
    ]);
    assert!(project.run("init").quiet().out.contains("crdgen generate --check"));
    project.run("generate api").quiet();
    assert_eq!(project.list("api/crds"), ["example.com_docks.yaml"]);

    let empty = Project::new(&[("Cargo.toml", &manifest("api", "")), ("src/lib.rs", "")]);
    empty.run("init").reports(1, expect![[r#"
        error[no-kinds]: no kinds were found
         |
         = help: derive `CustomResource` on a spec, or mark a struct `+kubebuilder:object:root=true`; for one behind a cargo feature, give `--features`

    "#]]);
    assert_eq!(empty.read("Cargo.toml"), manifest("api", ""));

    let inline = manifest("api", "metadata = { crdgen = { allow = [] } }");
    let project = Project::new(&[("Cargo.toml", &inline), ("src/lib.rs", &kube("Dock", ""))]);
    project.run("init").quiet();
    let settings = project.read("Cargo.toml").lines().last().unwrap().replace(' ', "");
    assert_eq!(settings, "metadata={crdgen={allow=[],output=\"crds\"}}");
}

#[test]
fn init_keeps_the_marks_and_the_last_comment_of_a_manifest() {
    let before = format!("\u{feff}{}", manifest("api", "[dependencies]\n# log = \"0.4\""))
        .replace('\n', "\r\n");
    let project = Project::new(&[("Cargo.toml", &before), ("src/lib.rs", &kube("Dock", ""))]);
    project.run("init").quiet();
    let added = "\r\n[package.metadata.crdgen]\r\noutput = \"crds\"\r\n";
    assert_eq!(project.read("Cargo.toml"), before + added);
}

#[test]
fn printed_crds_come_in_every_usual_form() {
    let project = harbour();
    let (yaml, list) = (printed(&project, ""), printed(&project, "--format json"));
    let items = serde_json::from_str::<Value>(&list).unwrap()["items"].take();
    let forms = [
        yaml.replace("---\n", ""),
        yaml.clone(),
        list,
        items.to_string(),
        format!("{}\n{}", items[0], items[1]),
    ];
    for form in &forms {
        assert_eq!(
            project.pipe(form, "verify --from -").quiet().out,
            "docks.example.com: equal\nferries.example.com: equal\n"
        );
    }
    project.write("src/lib.rs", "not { Rust");
    for form in &forms {
        assert_eq!(project.pipe(form, "generate --from -").quiet().kinds(), ["Dock", "Ferry"]);
    }
    for command in ["generate --from -", "verify --from -"] {
        project.pipe("", command).says(1, &["is empty"]);
        project.pipe("kind: Pod", command).says(1, &["holds no CRD"]);
    }
    let line = forms[0].lines().position(|line| line.contains("type: array")).unwrap() + 1;
    project
        .pipe(&forms[0].replace("type: array", "type: list"), "generate --from -")
        .says(1, &[&format!("<stdin>:{line}:")]);
}

#[test]
fn printing_some_kinds_never_deletes_the_others() {
    let project = harbour();
    let dock = printed(&project, "--kind Dock");
    project.run("generate -o crds").ok();
    project.write("src/lib.rs", "");
    project.pipe(&dock, "generate --from - -o crds --prune").ok();
    assert_eq!(project.list("crds").len(), 2);
}

#[test]
fn verify_lists_markers_apart_and_they_hide_no_fault() {
    let project = harbour();
    let before = printed(&project, "");
    project.replace("src/lib.rs", "stops:", "// +listType=set\nstops:");
    let out = project.pipe(&before, "verify --from -").quiet().out;
    assert!(
        out.contains(
            "effects of markers and settings:\n    `x-kubernetes-list-type` of `spec.stops` in v1"
        ),
        "{out}"
    );

    project.replace("src/lib.rs", "Vec<String>", "Vec<bool>");
    project.pipe(&before, "verify --from -").reports(1, expect![[r#"
        error[mismatch]: `Ferry` differs from the printed CRD in `type` of `spec.stops[*]` in v1
          --> src/lib.rs:11:1
           |
        11 | stops: Vec<bool>,
           | ^^^^^
           |
           = note: that has `"string"`, and crdgen gives `"boolean"`
           = note: at `spec.stops[*]`
           = help: if the binary changes its CRDs after `Kind::crd()`, do the same with a marker or a setting

    "#]]);
    project.pipe(&printed(&project, "--kind Dock"), "verify --from -").reports(
        1,
        expect![[r#"
            error[mismatch]: the printed CRDs lack `Ferry`
             --> src/lib.rs:8:12
              |
            8 | pub struct FerrySpec {
              |            ^^^^^^^^^
              |
              = help: add it to them, or leave it out with `--kind` or the `exclude-kinds` setting

        "#]],
    );
    project.write("src/lib.rs", &kube("Dock", "berths: bool"));
    project.pipe(&before, "verify --from -").reports(
        1,
        expect![[r#"
        error[mismatch]: crdgen gives no CRD for the printed `Ferry`
          --> <stdin>:40:11
           |
        40 |     kind: Ferry
           |           ^^^^^
           |
           = help: point crdgen at the crate that has it, or use `crdgen generate --from`

    "#]],
    );
}

#[test]
fn a_documented_departure_passes_verify_and_is_explained_by_init() {
    let project = harbour();
    project.write(
        "src/lib.rs",
        &kube("Dock", "tags: std::collections::BTreeMap<String, serde_json::Value>"),
    );
    let mut crd: Value = serde_json::from_str(&printed(&project, "--format json")).unwrap();
    let tags = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/tags";
    *crd.pointer_mut(tags).unwrap() = json!({ "type": "object", "additionalProperties": true });
    assert!(
        project
            .pipe(&crd.to_string(), "verify --from -")
            .quiet()
            .out
            .contains("documented departures")
    );
    project.write("crd.json", &format!("{crd:#}"));
    project.run("init").reports(1, expect![[r#"
        error[mismatch]: `Dock` differs from `crd.json` in `additionalProperties` of `spec.tags[*]` in v1
         --> src/lib.rs:4:1
          |
        4 | tags: std::collections::BTreeMap<String, serde_json::Value>
          | ^^^^
          |
          = note: that has `true`, and crdgen gives `{"nullable":true,"x-kubernetes-preserve-unknown-fields":true}`
          = note: at `spec.tags[*]`
          = help: kube's schema loses data or is refused here, as docs/differences.md lists; accept the change

    "#]]);
}

#[test]
fn verify_passes_on_what_the_compiled_derive_printed_but_for_the_unknown_defaults() {
    let entries = repository("golden/compiled/expected").read_dir().unwrap();
    let compiled: String =
        entries.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    let run = Project::new(&[])
        .pipe(&compiled, &format!("verify {} --from -", repository("golden/compiled").display()));
    let different: Vec<&str> =
        run.out.lines().filter_map(|line| line.strip_suffix(".example.com: DIFFERENT")).collect();
    assert!(different.contains(&"bytesizeses"));
    assert_eq!(different.len(), run.err.matches("warning[unknown-default]").count());
}

#[test]
fn a_repair_is_listed_apart_with_its_reason() {
    let skip = "#[serde(skip_serializing_if = \"Option::is_none\")] ";
    let source =
        kube("Ferry", &format!("{skip}deck: Option<Deck>,")) + "pub enum Deck { Upper, Lower }";
    let project = harbour();
    project.write("src/lib.rs", &source);
    project.write("crds.yaml", &printed(&project, ""));
    project.replace("src/lib.rs", skip, "");

    let verified = project.run("verify --from crds.yaml").ok();
    assert!(format!("{}{}", verified.out, verified.err).contains("serde writes `None` as `null`"));
    project.run("init").reports(
        0,
        expect![[r#"
        note[repaired]: `generate` will repair `spec.deck` of `Ferry` in `crds.yaml`
         --> src/lib.rs:4:1
          |
        4 | deck: Option<Deck>,
          | ^^^^
          |
          = note: serde writes `None` as `null`, which the server refuses beside an `enum`
          = help: commit the change; docs/serde.md lists each repair

    "#]],
    );
}

#[test]
fn a_loss_that_the_committed_crd_has_is_allowed_for_its_field_alone() {
    let project = harbour();
    project.write("crds.yaml", &printed(&project, ""));
    project.replace("src/lib.rs", "berths: bool,", "berths: bool, #[schemars(skip)] key: String,");
    project.run("init").reports(
        0,
        expect![[r#"
        warning[allowed-loss]: serde needs `key`, which `schemars(skip)` hides
         --> src/lib.rs:4:33
          |
        4 | berths: bool, #[schemars(skip)] key: String,
          |                                 ^^^
          |
          = note: the server prunes it, and serde can then read no object
          = note: the committed CRD is no different, so the settings allow `serde-requires:spec`
          = note: the cost: an object may be refused, or stop the operator's watch
          = note: at `spec`
          = help: remove `schemars(skip)`, or add `#[serde(default)]`

    "#]],
    );
    project.run("generate --check").quiet();

    project.replace("src/lib.rs", "stops:", "#[serde(alias = \"old\")] /// +default=[]\nstops:");
    project.run("generate").reports(1, expect![[r#"
        error[pruned-name]: serde also reads `stops` as `old`, which the server prunes
          --> src/lib.rs:11:1
           |
        11 | stops: Vec<String>,
           | ^^^^^
           |
           = note: the alias cannot be declared: the server would add the marker's default beside it, and serde cannot read both
           = note: at `spec.stops`
           = help: make `old` an optional field of its own; if no stored object needs it, remove the alias or allow `pruned-name`

    "#]]);
}

#[test]
fn init_says_what_helm_uninstall_would_delete() {
    let project = harbour();
    project.write("chart/Chart.yaml", "name: chart\n");
    project.write("chart/templates/crds.yaml", &printed(&project, ""));
    project.run("init").reports(0, expect![[r#"
        warning[allowed-loss]: `helm uninstall` would delete every object of `Dock`, `Ferry`, with its CRD
         |
         = help: give each CRD's template the annotation `helm.sh/resource-policy: keep`

    "#]]);
}

#[test]
fn init_works_out_a_placeholder_and_prints_the_test() {
    let project = harbour();
    project.replace("src/lib.rs", "Where it calls.", "See DOCS_URL/stops and DOCS_URL/times.");
    project
        .write("crds.yaml", &printed(&project, "").replace("DOCS_URL", "https://example.com/1.2"));
    assert!(
        project
            .run("init --dry-run")
            .ok()
            .out
            .contains("verify([Dock::crd(), Ferry::crd()]).unwrap();")
    );
    assert_eq!(adopt(&project).0["replace"], json!({"DOCS_URL": "https://example.com/1.2"}));
}

#[test]
fn init_reports_a_cause_once_and_shows_where_long_texts_differ() {
    let start = "Word after word, and then many more of them, until the text is far longer than a message shows of it";
    let part = format!(
        "#[derive(Deserialize, JsonSchema)] struct Part {{\n/// {start}: new.\nname: String }}"
    );
    let project = Project::with_settings("", &(kube("Thing", "a: Part, b: Part, c: Part") + &part));
    let limited = printed(&project, "")
        .replace("new.", "old.")
        .replace("type: string", "type: string\n                    maxLength: 9");
    project.write("crds.yaml", &limited);
    project.run("init").reports(
        1,
        expect![[r#"
        error[mismatch]: `Thing` differs from `crds.yaml` in `maxLength` of `spec.a.name` in v1
         --> src/lib.rs:8:1
          |
        8 | name: String }
          | ^^^^
          |
          = note: that has `9`, and crdgen gives nothing
          = note: the same goes for `maxLength` of `spec.b.name` in v1, and 1 more
          = note: at `spec.a.name`
          = help: mark the field `+kubebuilder:validation:MaxLength=9`

        error[mismatch]: `Thing` differs from `crds.yaml` in `description` of `spec.a.name` in v1
         --> src/lib.rs:8:1
          |
        8 | name: String }
          | ^^^^
          |
          = note: that has `...shows of it: old."`, and crdgen gives `...shows of it: new."`
          = note: 3 descriptions differ in all
          = note: at `spec.a.name`
          = help: edit the doc comment, or accept the change

    "#]],
    );
}

#[test]
fn the_library_verifies_compiled_crds() {
    let project = harbour();
    let generator = crdgen::Generator::new().path(project.path(""));
    let mut compiled = project.run("generate").crds();
    project.replace(
        "src/lib.rs",
        "/// Where it calls.",
        "/// Where it calls.\n/// +kubebuilder:validation:MaxItems=3",
    );
    let error_of = |compiled: &[Value]| generator.verify(compiled).unwrap_err().to_string();

    assert!(error_of(&compiled[..1]).contains("lack `Ferry`"));
    let fields = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties";
    let marked = "Where it calls.\n+kubebuilder:validation:MaxItems=3";
    compiled[1].pointer_mut(fields).unwrap()["stops"]["description"] = marked.into();
    assert!(generator.verify(&compiled).unwrap().is_empty());
    compiled[0].pointer_mut(fields).unwrap()["berths"]["default"] = true.into();
    assert!(error_of(&compiled).contains("`default` of `spec.berths`"));
}

#[test]
fn verify_refuses_two_schemas_for_one_version() {
    let project = Project::with_settings("", &kube("Thing", "a: bool,"));
    let printed = project.run("generate -o -").out;
    project.pipe(&printed.repeat(2), "verify --from -").quiet();
    let both = printed.clone() + &printed.replace("boolean", "string");
    project.pipe(&both, "verify --from -").says(1, &["two schemas for the version v1 of `Thing`"]);
}
