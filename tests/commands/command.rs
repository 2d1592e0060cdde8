use std::process::Command;

use crate::support::*;

#[test]
fn colour_is_for_those_who_want_it() {
    let project = Project::new(&[("api.rs", &marked("a: Nowhere,"))]);
    let report = |flags: &str, variables: &[&str]| {
        let mut command = project.command(&format!("generate api.rs {flags}"));
        run(command
            .env_remove("NO_COLOR")
            .env_remove("CLICOLOR_FORCE")
            .envs(variables.iter().map(|name| (name, "1"))))
        .err
    };
    let (plain, coloured) = (report("", &[]), report("--color always", &["NO_COLOR"]));
    assert!(
        !plain.contains('\x1b') && coloured.contains("\x1b[91merror[unresolved-type]"),
        "{coloured}"
    );
    assert_eq!(
        coloured
            .split('\x1b')
            .map(|part| part.split_once('m').map_or(part, |(_, text)| text))
            .collect::<String>(),
        plain
    );
    assert_eq!(
        [report("", &["CLICOLOR_FORCE"]), report("", &["CLICOLOR_FORCE", "NO_COLOR"])],
        [coloured, plain]
    );
}

#[test]
fn every_command_has_examples_and_completions() {
    let project = Project::new(&[]);
    let completions = project.run("completions bash").quiet().out;
    for command in ["generate", "lint", "diff", "docs", "override", "schemapatch", "markers"] {
        assert!(
            project
                .run(&format!("{command} --help"))
                .quiet()
                .out
                .contains(&format!("Examples:\n  crdgen {command}"))
        );
        assert!(completions.contains(command));
    }
}

#[test]
fn cargo_subcommand_passes_on_arguments_and_status() {
    let project = Project::with_settings("", &kube("Thing", ""));
    let through_cargo = |arguments: &[&str]| {
        run(Command::new(env!("CARGO_BIN_EXE_cargo-crdgen"))
            .arg("crdgen")
            .args(arguments)
            .current_dir(project.path("")))
    };
    assert_eq!(through_cargo(&["generate"]).kinds(), ["Thing"]);
    through_cargo(&["generate", "--check", "-o", "crds"]).reports(
        1,
        expect![[r#"
        error[drift]: `crds/example.com_things.yaml` is missing
         |
         = help: generate again without checking

    "#]],
    );
}

#[test]
fn pre_commit_hooks_run() {
    let hooks: Vec<serde_json::Value> =
        serde_yaml::from_str(include_str!("../../.pre-commit-hooks.yaml")).unwrap();
    let project = Project::with_settings("output = \"crds\"", &kube("Thing", ""));
    let status = |index: usize| {
        project.run(hooks[index]["entry"].as_str().unwrap().strip_prefix("crdgen ").unwrap()).code
    };
    // The writing hook fails once, for pre-commit does not see a file that git does not track.
    assert_eq!([1, 0, 0, 1].map(status), [1, 1, 0, 0]);
}
