//! Which copy of a dependency is read, and with which features. Each is held to `cargo tree`.

use std::process::Command;

use crate::support::*;

/// The package `api`, whose kind holds the `Bowl` of its dependency `shapes`.
struct Kitchen(Project);

impl Kitchen {
    /// A vendored `shapes` 1.0.0 stands for the registry's.
    fn new() -> Self {
        let config = "[source.crates-io]\nreplace-with = \"copies\"\n[source.copies]\ndirectory = \"vendor\"\n";
        let source = kube("Thing", "bowl: shapes::Bowl");
        let kitchen =
            Self(Project::new(&[("api/src/lib.rs", &source), ("api/.cargo/config.toml", config)]));
        kitchen.add_shapes("api/vendor/shapes", "1.0.0", "published");
        kitchen.0.write("api/vendor/shapes/.cargo-checksum.json", r#"{"files":{},"package":"0"}"#);
        kitchen
    }

    fn add_package(&self, folder: &str, name: &str, version: &str, rest: &str) {
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2021\"\n{rest}"
        );
        self.0.write(&format!("{folder}/Cargo.toml"), &manifest);
    }

    /// The name of the copy is that of its field for crdgen, and its `repository` for cargo.
    fn add_shapes(&self, folder: &str, version: &str, copy: &str) {
        self.add_package(
            folder,
            "shapes",
            version,
            &format!("repository = \"{copy}\"\n[features]\nlid = []"),
        );
        let bowl = format!(
            "#[derive(schemars::JsonSchema)] pub struct Bowl {{ pub {copy}: bool, #[cfg(feature = \"lid\")] pub lid: bool }}"
        );
        self.0.write(&format!("{folder}/src/lib.rs"), &bowl);
    }

    /// Commits a copy under a tag of its name, and gives the keys that lead to it.
    fn add_to_git(&self, repository: &str, version: &str, copy: &str) -> String {
        self.add_shapes(repository, version, copy);
        let commit = "git -c user.name=Test -c user.email=test@example.com commit -qm release";
        self.0
            .shell(&format!(
                "cd {repository} && git init -q && git add -A && {commit} && git tag {copy}"
            ))
            .ok();
        format!("git = \"{}\", tag = \"{copy}\"", self.url(repository))
    }

    fn url(&self, repository: &str) -> String {
        format!("file://{}", self.0.path(repository).display())
    }

    fn depend(&self, tables: &str) {
        self.add_package("api", "api", "0.1.0", tables);
    }

    fn run(&self, command: &mut Command) -> Run {
        run(command
            .env("CARGO_HOME", self.0.path("home"))
            .env_remove("CARGO_NET_OFFLINE")
            .current_dir(self.0.path("api")))
        .ok()
    }

    /// Each copy of `shapes` that cargo links, with its features. This also writes the lock.
    fn linked(&self) -> Vec<String> {
        let tree = ["tree", "--edges=normal", "--prefix=none", "--format={lib} {r} {f}"];
        let printed = self.run(Command::new(env!("CARGO")).args(tree)).out;
        let copies = printed.lines().filter_map(|line| line.strip_prefix("shapes "));
        copies.map(|copy| copy.trim_end_matches("(*)").trim().to_owned()).collect()
    }

    fn read(&self) -> String {
        let fields = self.run(&mut self.0.command("generate")).fields();
        let mut names =
            Vec::from_iter(fields["bowl"]["properties"].as_object().unwrap().keys().cloned());
        names.sort_by_key(|name| name == "lid");
        names.join(" ")
    }

    /// Before cargo has brought the lock up to date, and after.
    #[track_caller]
    fn assert_reads(&self, expected: &str) {
        assert_eq!(self.read(), expected, "with the lock as it was");
        let linked = self.linked();
        assert!(linked.iter().any(|copy| copy == expected), "cargo links {linked:?}");
        assert_eq!(self.read(), expected, "with cargo's lock");
    }
}

#[test]
fn a_patched_crate_turns_on_the_features_of_its_siblings() {
    let kitchen = Kitchen::new();
    kitchen.add_shapes("fork/shapes", "1.0.0", "sibling");
    let on_sibling = "[dependencies]\nshapes = { path = \"../shapes\", features = [\"lid\"] }";
    kitchen.add_package("fork/frame", "frame", "1.0.0", on_sibling);
    kitchen.0.write("fork/frame/src/lib.rs", "pub use shapes::Bowl;");
    kitchen.0.replace("api/src/lib.rs", "shapes::", "frame::");
    kitchen.depend(
        "[dependencies]\nframe = \"1\"\n[patch.crates-io]\nframe = { path = \"../fork/frame\" }",
    );
    kitchen.assert_reads("sibling lid");
}

#[test]
fn a_patch_from_git_counts_only_for_the_versions_that_it_fits() {
    for (version, other, expected) in [
        ("1.0.0", "", "fork"),
        ("2.0.0", "", "published"),
        ("2.0.0", "next = { package = \"shapes\", version = \"2\" }", "published"),
    ] {
        let kitchen = Kitchen::new();
        let fork = kitchen.add_to_git("fork", version, "fork");
        kitchen.depend(&format!(
            "[dependencies]\nshapes = \"1\"\n{other}\n[patch.crates-io]\nshapes = {{ {fork} }}"
        ));
        kitchen.assert_reads(expected);
    }
}

#[test]
fn a_new_patch_of_a_dependency_from_git_counts_at_once() {
    let kitchen = Kitchen::new();
    let [upstream, fork] = ["upstream", "fork"].map(|name| kitchen.add_to_git(name, "1.0.0", name));
    kitchen.depend(&format!("[dependencies]\nshapes = {{ {upstream} }}"));
    // The vendored copy has this name and this version too.
    kitchen.assert_reads("upstream");
    let patch = format!("\n[patch.\"{}\"]\nshapes = {{ {fork} }}", kitchen.url("upstream"));
    kitchen.0.append("api/Cargo.toml", &patch);
    kitchen.assert_reads("fork");
}

#[test]
fn two_tags_with_one_version_are_two_packages() {
    let kitchen = Kitchen::new();
    let [old, new] = ["old", "new"].map(|tag| kitchen.add_to_git("upstream", "1.0.0", tag));
    kitchen.0.write("api/src/lib.rs", &kube("Thing", "a: earlier::Bowl, bowl: shapes::Bowl"));
    kitchen.depend(&format!(
        "[dependencies]\nearlier = {{ package = \"shapes\", {old} }}\nshapes = {{ {new} }}"
    ));
    kitchen.assert_reads("new");
}

#[test]
fn a_replacement_is_for_its_whole_name() {
    let kitchen = Kitchen::new();
    kitchen.add_shapes("fork", "1.0.0", "folder");
    let in_git = kitchen.add_to_git("git", "1.0.0", "git");
    for (replacement, expected) in [
        ("\"my-shapes:1.0.0\" = { path = \"../other\" }", "published"),
        ("\"shapes@1.0.0\" = { path = \"../fork\" }", "folder"),
        (&format!("\"shapes:1.0.0\" = {{ {in_git} }}"), "git"),
    ] {
        kitchen.depend(&format!("[dependencies]\nshapes = \"1\"\n[replace]\n{replacement}"));
        kitchen.assert_reads(expected);
    }
}

#[test]
fn a_stand_in_may_give_the_address_of_a_named_registry() {
    let index = "https://corp.invalid/index";
    for stand_in in [
        format!("[replace]\n\"{index}#shapes:1.0.0\" = {{ path = \"../fork\" }}"),
        format!("[patch.\"{index}\"]\nshapes = {{ path = \"../fork\" }}"),
    ] {
        let kitchen = Kitchen::new();
        kitchen.add_shapes("fork", "1.0.0", "fork");
        let registry = format!(
            "[registries.corp]\nindex = \"{index}\"\n[source.corp]\nregistry = \"{index}\""
        );
        kitchen.0.replace("api/.cargo/config.toml", "[source.crates-io]", &registry);
        kitchen.depend(&format!(
            "[dependencies]\nshapes = {{ version = \"1\", registry = \"corp\" }}\n{stand_in}"
        ));
        kitchen.assert_reads("fork");
    }
}

#[test]
fn the_folders_of_paths_are_searched() {
    let kitchen = Kitchen::new();
    kitchen.add_shapes("forks/shapes", "1.0.0", "fork");
    kitchen.depend("[dependencies]\nshapes = \"1\"");
    kitchen.0.replace(
        "api/.cargo/config.toml",
        "[source.crates-io]",
        "paths = [\"../forks\"]\n[source.crates-io]",
    );
    kitchen.assert_reads("fork");
}

#[test]
fn features_come_from_wherever_cargo_takes_them() {
    let with_lid = "shapes = { version = \"1\", features = [\"lid\"] }";
    let kitchen = Kitchen::new();
    kitchen.depend(&format!(
        "[dependencies]\nshapes = \"1\"\n[target.'cfg(debug_assertions)'.dependencies]\n{with_lid}"
    ));
    kitchen.assert_reads("published lid");

    kitchen.add_package(
        "api/macros",
        "macros",
        "0.1.0",
        &format!("[lib]\nproc-macro = true\n[dependencies]\n{with_lid}"),
    );
    kitchen.0.write("api/macros/src/lib.rs", "");
    kitchen.depend("[dependencies]\nshapes = \"1\"\n[workspace]\nmembers = [\"macros\"]\ndefault-members = [\".\", \"macros\"]");
    kitchen.assert_reads("published lid");
}

#[test]
fn a_flag_of_the_configuration_chooses_among_target_tables() {
    let kitchen = Kitchen::new();
    kitchen.add_shapes("next", "2.0.0", "next");
    kitchen.0.append("api/.cargo/config.toml", "[build]\nrustflags = [\"--cfg\", \"next\"]");
    kitchen.depend(
        "[target.'cfg(not(next))'.dependencies]\nshapes = \"1\"\n[target.'cfg(next)'.dependencies]\nshapes = { version = \"2\" }\n\
         [patch.crates-io]\nshapes = { path = \"../next\" }",
    );
    kitchen.assert_reads("next");
}

#[test]
fn the_newest_patch_that_fits_counts() {
    let kitchen = Kitchen::new();
    kitchen.add_shapes("older", "1.0.1", "older");
    kitchen.add_shapes("newer", "1.0.2", "newer");
    kitchen.depend(
        "[dependencies]\nshapes = \"1\"\n[patch.crates-io]\n\
         a = { package = \"shapes\", path = \"../older\" }\nshapes = { path = \"../newer\" }",
    );
    kitchen.assert_reads("newer");
}

#[test]
fn a_replacement_with_no_address_is_for_the_registry_alone() {
    let kitchen = Kitchen::new();
    kitchen.add_shapes("fork", "1.0.0", "folder");
    let upstream = kitchen.add_to_git("upstream", "1.0.0", "upstream");
    kitchen.depend(&format!(
        "[dependencies]\nshapes = {{ {upstream} }}\n[replace]\n\"shapes:1.0.0\" = {{ path = \"../fork\" }}"
    ));
    kitchen.assert_reads("upstream");
}
