//! Projects whose meaning only cargo's and rustc's rules decide. Each expected value is theirs.

use std::process::Command;

use crate::support::*;

fn case(name: &str) -> Project {
    Project::copy_of(&format!("tests/reader_cases/{name}"))
}

/// The name and the type of each field in a kind's spec.
#[track_caller]
fn fields_of(kind: &str, run: Run) -> String {
    let crds = run.crds();
    let crd = crds.iter().find(|crd| crd["spec"]["names"]["kind"] == kind).unwrap();
    let fields =
        crd.pointer("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties").unwrap();
    let described = fields
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, field)| format!("{name}:{}", field["type"].as_str().unwrap()));
    described.collect::<Vec<_>>().join(" ")
}

fn lock(project: &Project) {
    project.shell("cargo generate-lockfile --offline --quiet").ok();
}

#[test]
fn names_and_features_mean_what_they_do_in_a_build() {
    let cases = [
        ("edition-2015-imports-start-at-the-root", "", "Proxy", "port:integer port_name:string"),
        ("features-follow-the-default-members", "", "Upgrade", "canary:boolean image:string"),
        ("features-of-other-targets-stay-off", "", "Listener", "host:string socket:string"),
        ("features-stay-with-their-package", "api", "OldClaim", "bytes:integer tier:string"),
        ("features-stay-with-their-package", "api", "Claim", "size:string"),
        ("globs-skip-private-items", "", "Webhook", "timeout:string url:string"),
        (
            "hidden-dependency-is-no-feature",
            "--all-features",
            "Scraper",
            "name:string port:integer",
        ),
        ("impls-inside-blocks-count", "", "Report", "schedule:string"),
        ("macro-path-decides-which-macro", "", "Asset", "owner:string serial:integer"),
        (
            "no-default-features-keeps-requested-ones",
            "--no-default-features",
            "Route",
            "name:string weight:integer",
        ),
        ("one-kind-equals-the-full-run", "api", "Backup", "days:integer legal_hold:boolean"),
        (
            "one-kind-equals-the-full-run",
            "api --kind Backup",
            "Backup",
            "days:integer legal_hold:boolean",
        ),
        ("own-crate-is-not-the-known-one", "", "Disk", "amount:integer unit:string"),
        ("resolver-one-unifies-build-features", "", "Quota", "burst:integer rate:integer"),
        (
            "unread-import-does-not-fall-to-a-glob",
            "--kind Sink --deny warnings",
            "Sink",
            "target:string",
        ),
    ];
    for (name, flags, kind, expected) in cases {
        assert_eq!(
            fields_of(kind, case(name).run(&format!("generate {flags}"))),
            expected,
            "{name}"
        );
    }
}

#[test]
fn kinds_are_those_of_the_code_that_cargo_builds() {
    let cases = [
        ("files-that-are-no-target-give-no-kinds", ["Cluster", "Lease"]),
        ("modules-inside-macros-keep-their-kinds", ["Mount", "Node"]),
        ("path-dependencies-are-members", ["Backup", "Cluster"]),
        ("rustflags-of-the-project-set-cfgs", ["Snapshot", "Volume"]),
    ];
    for (name, expected) in cases {
        let mut kinds = run(case(name)
            .command("generate")
            .env_remove("RUSTFLAGS")
            .env_remove("CARGO_ENCODED_RUSTFLAGS"))
        .kinds();
        kinds.sort();
        assert_eq!(kinds, expected, "{name}");
    }
}

#[test]
fn resolver_two_keeps_build_features_apart() {
    let project = case("resolver-one-unifies-build-features");
    project.append("Cargo.toml", "resolver = \"2\"\n");
    assert_eq!(fields_of("Quota", project.run("generate")), "rate:integer");
}

#[test]
fn cfg_of_a_build_script_is_named_until_it_is_stated() {
    let project = case("build-script-cfg-is-not-guessed");
    project.run("generate").says(1, &["error[unknown-cfg]", "has_gpu"]);
    project.append("Cargo.toml", "[package.metadata.crdgen]\ncfg = [\"has_gpu\"]\n");
    assert_eq!(fields_of("Worker", project.run("generate").quiet()), "cores:integer gpus:integer");
}

#[test]
fn kind_behind_an_unknown_cfg_is_named_and_other_code_there_is_not() {
    let source =
        format!("#[cfg(nightly)] mod tools;\n#[cfg(preview)] mod beta;\n{}", kube("Thing", ""));
    let project = Project::with_settings("", &source);
    project.write("src/tools.rs", "pub fn help() {}");
    project.write("src/beta.rs", &kube("Other", ""));
    let run = project
        .run("generate")
        .says(0, &["`cfg(preview)` is taken to be off", "a kind may be left out"]);
    assert!(!run.err.contains("nightly"), "{}", run.err);
}

#[test]
fn empty_cargo_cache_gives_the_same_crd() {
    let project = case("cold-cache-gives-the-warm-output");
    for manifest in ["api/Cargo.toml", "pool/Cargo.toml"] {
        project.replace(manifest, "HERE", project.path("").to_str().unwrap().trim_end_matches('/'));
    }
    let commit = "git init -q && git add . && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm change";
    project.shell(&format!("(cd types && {commit}) && (cd pool && {commit})")).ok();
    let at_home = |command: &mut Command, home| {
        run(command.env("CARGO_HOME", project.path(home)).env_remove("CARGO_NET_OFFLINE"))
    };
    at_home(
        Command::new(env!("CARGO")).args(["fetch", "--quiet"]).current_dir(project.path("api")),
        "warm",
    )
    .ok();
    for home in ["warm", "cold"] {
        assert_eq!(
            fields_of("Database", at_home(&mut project.command("generate api"), home)),
            "connect:integer idle:integer"
        );
    }
}

#[test]
fn derive_of_another_crate_is_not_taken_for_serdes() {
    let project = case("derive-of-another-crate-is-not-serdes");
    project.run("generate").says(1, &["custom-serialization", "`Version`"]);
    project.replace(
        "src/lib.rs",
        "\n#[derive",
        "\n/// +kubebuilder:validation:Type=string\n#[derive",
    );
    assert_eq!(fields_of("Plugin", project.run("generate")), "version:string");
}

#[test]
fn unknown_derive_matters_only_where_it_may_give_what_is_needed() {
    let with = |derives: &str| {
        generate(
            &(kube("Thing", "a: Inner,")
                + &format!(
                    "#[derive(Serialize, Deserialize, {derives})] struct Inner {{ n: u8 }}"
                )),
        )
    };
    with("JsonSchema, other::Builder").quiet();
    with("other::Schema").says(
        1,
        &[
            "error[unknown-macro]",
            "the derive `other::Schema` may implement `JsonSchema`",
            "at `spec.a`",
        ],
    );
}

#[test]
fn missing_member_is_named() {
    let project = case("missing-member-is-reported");
    assert_eq!(project.run("generate").quiet().kinds().len(), 2);
    std::fs::remove_file(project.path("billing-api/Cargo.toml")).unwrap();
    project.run("generate").says(0, &["warning[missing-source]", "billing-api"]);
}

#[test]
fn one_kind_reports_a_broken_file_that_may_hold_its_impl() {
    let project = case("one-kind-reports-a-file-that-it-needs");
    assert_eq!(fields_of("Report", project.run("generate --kind Report")), "schedule:string");
    project.append("src/schemas.rs", "fn unfinished() {\n");
    project.run("generate --kind Report").says(1, &["schemas.rs"]);
}

#[test]
fn patch_outranks_a_stale_lock_which_stays_as_it_is() {
    let project = case("patch-outranks-a-stale-lock");
    lock(&project);
    let before = project.read("Cargo.lock");
    assert_eq!(fields_of("Release", project.run("generate --offline")), "steps:integer");
    project.append(".cargo/config.toml", "[patch.crates-io]\nrollout = { path = \"fork\" }\n");
    assert_eq!(
        fields_of("Release", project.run("generate --offline")),
        "paused:boolean steps:integer"
    );
    assert_eq!(project.read("Cargo.lock"), before);
}

#[test]
fn locked_projects_link_what_cargo_links() {
    let cases = [
        ("renamed-patches-each-apply", "OldCheck", "insecure:boolean url:string"),
        ("renamed-patches-each-apply", "Check", "insecure:boolean path:string"),
        ("unlinked-crates-turn-nothing-on", "Timer", "seconds:integer"),
    ];
    for (name, kind, expected) in cases {
        let project = case(name);
        lock(&project);
        assert_eq!(fields_of(kind, project.run("generate --offline")), expected, "{name}");
    }
}

#[test]
fn import_that_cannot_be_read_does_not_give_way_to_a_glob() {
    case("unread-import-does-not-fall-to-a-glob")
        .run("generate")
        .says(1, &["cannot find the type `Level`", "`include!` may define it"]);
}
