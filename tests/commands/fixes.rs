//! `lint --fix`, and the message formats for programs.

use serde_json::Value;

use crate::support::*;

fn with_marker(marker: &str) -> Project {
    Project::new(&[("api.rs", &marked(&format!("/// é\n/// {marker}\na: Vec<String>,")))])
}

#[test]
fn a_name_with_one_near_neighbour_is_mended() {
    for (wrong, right) in [
        ("+kubebuilder:validation:maxitmes=1", "+kubebuilder:validation:MaxItems=1"),
        (
            "+kubebuilder:validation:items:XValidaton:rule=true",
            "+kubebuilder:validation:items:XValidation:rule=true",
        ),
        (
            "+crdgen:ta=* +kubebuilder:validation:Patern=a",
            "+crdgen:at=* +kubebuilder:validation:Pattern=a",
        ),
    ] {
        let project = with_marker(wrong);
        let saved = format!("\u{feff}{}", project.read("api.rs").replace('\n', "\r\n"));
        project.write("api.rs", &saved);
        project.run("lint --fix api.rs").says(0, &["note[fixed]"]);
        assert_eq!(project.read("api.rs"), saved.replace(wrong, right));
    }
}

#[test]
fn a_name_that_is_in_doubt_stays() {
    for marker in [
        "+kubebuilder:validation:MixItems=1",
        "+kubebuilder:MaxItems=1",
        "+kubebuilder:validation:MaxItmes=many",
    ] {
        let project = with_marker(marker);
        let before = project.read("api.rs");
        project.run("lint --fix api.rs").says(1, &["unknown-marker"]);
        assert_eq!(project.read("api.rs"), before);
    }
}

#[test]
fn short_and_github_give_one_line_each() {
    let project = with_marker("+listTyp=set");
    assert_eq!(
        project.run("lint api.rs --message-format short").says(1, &[]).err,
        "api.rs:7:5: error[unknown-marker]: there is no marker `listTyp`; did you mean `listType`?\n"
    );
    project.write("sub/a,b%.rs", &project.read("api.rs"));
    project.shell("git init -q").ok();
    let mut command = project.command("lint a,b%.rs --message-format github");
    let line = run(command.current_dir(project.path("sub"))).says(1, &[]).err;
    assert!(
        line.starts_with(
            "::error file=sub/a%2Cb%25.rs,line=7,col=5,endColumn=13,title=unknown-marker::there is"
        ),
        "{line}"
    );
    assert!(line.ends_with("%0Ahelp: did you mean `listType`?\n") && line.lines().count() == 1);
}

#[test]
fn sarif_is_one_log_whatever_the_command() {
    let project = with_marker("+listType=set");
    project.write("old.rs", &marked("a: u8,"));
    let results = |arguments: &str, status| {
        let log = project.run(&format!("{arguments} --message-format sarif")).says(status, &[]).err;
        serde_json::from_str::<Value>(&log).unwrap()["runs"][0]["results"]
            .as_array()
            .unwrap()
            .clone()
    };
    assert!(results("generate api.rs", 0).is_empty());
    assert!(results("crd paths=missing.rs output:stdout", 2).is_empty());
    let log = yaml(&project.run("lint missing.rs --message-format sarif").err);
    let placeless = &log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(placeless["associatedRule"]["id"], "io");
    let place = &results("diff old.rs api.rs", 1)[0]["locations"][0]["physicalLocation"];
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&"api.rs".into(), &8.into())
    );
}
