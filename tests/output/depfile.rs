//! `--depfile`, as GNU make reads it.

use crate::support::*;

const MAKEFILE: &str = "manifests: crds.d\ncrds.d:\n\t@\"$$CRDGEN\" generate \"$$CRATE\" -o crds --depfile $@; echo ran\n-include $(wildcard crds.d)\n";

/// Gives whether make ran crdgen, and then makes every file old, the outputs least so.
fn make(project: &Project, path: &str) -> bool {
    project.write(".crate", path);
    let script = "CRDGEN=$0 CRATE=$(cat .crate) make -s && find . -exec touch -d '2 hours ago' {} + && touch -d '1 hour ago' crds/* crds.d";
    project.shell(script).quiet().out.contains("ran")
}

#[test]
fn any_folder_name_is_read_back() {
    for folder in [
        "my api", "a#2", "a$2", "a:2", "os=linux", "a%2Fb", "a;b", "a|b", "a\\b", "a\\ b", "a*",
        "a[1]", "a?\\[", "a(b)",
    ] {
        let (source, renamed) = (format!("{folder}/src/lib.rs"), format!("{folder}/src/main.rs"));
        let project = Project::new(&[
            ("Makefile", MAKEFILE),
            (&format!("{folder}/Cargo.toml"), &manifest("api", "")),
            (&source, &kube("Thing", "")),
        ]);
        assert!(make(&project, folder) && !make(&project, folder), "{folder}");
        project.append(&source, "\n");
        assert!(make(&project, folder), "{folder}");
        std::fs::rename(project.path(&source), project.path(&renamed)).unwrap();
        assert!(make(&project, folder), "{folder}");
    }
}

#[test]
fn new_crates_binaries_and_files_are_noticed() {
    let project = Project::new(&[
        ("Makefile", MAKEFILE),
        ("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]"),
        ("crates/a/Cargo.toml", &manifest("a", "")),
        ("crates/a/src/lib.rs", &kube("Apple", "")),
    ]);
    assert!(make(&project, ".") && !make(&project, "."));
    project.write("crates/b/Cargo.toml", &manifest("b", ""));
    assert!(make(&project, ".") && !make(&project, "."));
    for (file, kind) in [
        ("crates/b/src/lib.rs", "Bean"),
        ("crates/b/src/bin/one.rs", "Corn"),
        ("crates/b/src/bin/two.rs", "Date"),
    ] {
        project.write(file, &kube(kind, ""));
        assert!(make(&project, ".") && !make(&project, "."), "{file}");
    }
    assert_eq!(project.list("crds").len(), 4);

    let loose = Project::new(&[("Makefile", MAKEFILE), ("api/a.rs", &kube("Apple", ""))]);
    assert!(make(&loose, "api") && !make(&loose, "api"));
    loose.write("api/b.rs", &kube("Bean", ""));
    assert!(make(&loose, "api"));
}

#[test]
fn name_that_make_cannot_spell_is_refused() {
    let project = Project::new(&[("a\nb/api.rs", &kube("Thing", ""))]);
    run(project.command("generate -o crds --depfile crds.d").arg("a\nb")).reports(
        2,
        expect![[r#"
            error[usage]: make has no way to spell the path `a␊b`
             |
             = help: rename it, or leave out `--depfile`

        "#]],
    );
    assert_eq!(project.list("").len(), 1);
}
