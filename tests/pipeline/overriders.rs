//! Karmada's overriders of images, commands and arguments, and its selection of clusters.

use crate::support::*;

const DIGEST: &str = "sha256:00112233445566778899aabbccddeeff";

fn apply(policy: &str, input: &str) -> Run {
    Project::new(&[("policy.yaml", policy), ("in.yaml", input)])
        .run("override -f policy.yaml in.yaml")
}

fn pod(container: &str) -> String {
    format!("kind: Pod\nspec:\n  containers:\n  - name: main\n{container}")
}

fn image(old: &str, change: &str) -> Run {
    let words = Vec::from_iter(change.split(' ').chain([""]));
    let (component, operator, value) = (words[0], words[1], words[2]);
    let policy = format!(
        "imageOverrider: [{{component: {component}, operator: {operator}, value: '{value}'}}]"
    );
    apply(
        &policy.replace("DIGEST", DIGEST),
        &pod(&format!("    image: '{}' # why\n", old.replace("DIGEST", DIGEST))),
    )
}

#[test]
fn one_component_of_an_image_changes() {
    for (old, change, new) in [
        ("r.test/ops/db:7", "Registry replace m.test:444", "m.test:444/ops/db:7"),
        ("localhost/db", "Registry remove", "db"),
        ("ops/db", "Registry add m.test", "m.test/ops/db"),
        ("r.test:1/db:7@DIGEST", "Repository add -slim", "r.test:1/db-slim:7@DIGEST"),
        ("db:7@DIGEST", "Tag add .1", "db:7.1"),
        ("db:7", "Tag replace DIGEST", "db@DIGEST"),
        ("db@DIGEST", "Tag remove", "db"),
    ] {
        let expected = pod(&format!("    image: '{}' # why\n", new.replace("DIGEST", DIGEST)));
        assert_eq!(image(old, change).quiet().out, expected);
    }
}

#[test]
fn no_broken_image_is_written() {
    image("$IMAGE", "Tag replace 7").reports(
        1,
        expect![[r#"
        error[edit]: `$IMAGE` is no image's name
         --> in.yaml:5:5
          |
        5 |     image: '$IMAGE' # why
          |     ^^^^^
          |
         ::: policy.yaml:1:18
          |
        1 | imageOverrider: [{component: Tag, operator: replace, value: '7'}]
          |                  ----------------------------------------------- for this operation
          |
          = help: fix the image or the policy, or use `plaintext`

    "#]],
    );
    image("r.test/db:7", "Repository remove").reports(
        1,
        expect![[r#"
        error[edit]: `r.test/db:7` would become `r.test/:7`, which is no image's name
         --> in.yaml:5:5
          |
        5 |     image: 'r.test/db:7' # why
          |     ^^^^^
          |
         ::: policy.yaml:1:18
          |
        1 | imageOverrider: [{component: Repository, operator: remove, value: ''}]
          |                  ---------------------------------------------------- for this operation
          |
          = help: fix the image or the policy, or use `plaintext`

    "#]],
    );
    image("db:7", "Tag replace 7+1").reports(
        1,
        expect![[r#"
        error[edit]: `db:7` would become `db:7+1`, which is no image's name
         --> in.yaml:5:5
          |
        5 |     image: 'db:7' # why
          |     ^^^^^
          |
         ::: policy.yaml:1:18
          |
        1 | imageOverrider: [{component: Tag, operator: replace, value: '7+1'}]
          |                  ------------------------------------------------- for this operation
          |
          = help: fix the image or the policy, or use `plaintext`

    "#]],
    );
    image("db", "Digest remove").reports(1, expect![[r#"
        error[edit]: cannot read `/imageOverrider/0/component`: unknown variant `Digest`, expected one of `Registry`, `Repository`, `Tag`
         --> policy.yaml:1:19
          |
        1 | imageOverrider: [{component: Digest, operator: remove, value: ''}]
          |                   ^^^^^^^^^
          |
          = help: fix the policy; a number or a word such as `on` needs quotes to be a string

    "#]]);
    image("db", "Repository add :7").reports(
        1,
        expect![[r#"
        error[edit]: `db` would become `db:7`, which is no image's name
         --> in.yaml:5:5
          |
        5 |     image: 'db' # why
          |     ^^^^^
          |
         ::: policy.yaml:1:18
          |
        1 | imageOverrider: [{component: Repository, operator: add, value: ':7'}]
          |                  --------------------------------------------------- for this operation
          |
          = help: fix the image or the policy, or use `plaintext`

    "#]],
    );
}

#[test]
fn only_a_predicate_reaches_other_images() {
    let job = "kind: CronJob\nspec:\n  containers: [{image: db}]\n";
    let policy = "imageOverrider: [{component: Tag, operator: add, value: '7'}]";
    assert_eq!(apply(policy, job).quiet().out, job);
    let policy = policy.replace("}]", ", predicate: {path: /spec/containers/0/image}}]");
    assert_eq!(apply(&policy, job).quiet().crds()[0]["spec"]["containers"][0]["image"], "db:7");
    apply(&policy.replace("/0/", "/1/"), job).reports(1, expect![[r#"
        error[edit]: there is nothing at `/spec/containers/1/image`
         --> in.yaml:3:3
          |
        3 |   containers: [{image: db}]
          |   ^^^^^^^^^^
          |
         ::: policy.yaml:1:18
          |
        1 | imageOverrider: [{component: Tag, operator: add, value: '7', predicate: {path: /spec/containers/1/image}}]
          |                  ---------------------------------------------------------------------------------------- for this operation
          |
          = help: `/spec/containers` is a list of 1; give an index from 0, or a selector such as `[name=web]`

    "#]]);
}

#[test]
fn words_are_added_and_removed_before_plaintext() {
    let policy = "plaintext: [{path: /spec/containers/0/command/0, operator: replace, value: bash}]\n\
        argsOverrider: [{containerName: main, operator: remove, value: [-v]}, {containerName: main, operator: add, value: ['80']}]\n\
        commandOverrider: [{containerName: main, operator: add, value: [sh]}, {containerName: other, operator: add, value: [x]}]";
    let out = apply(policy, &pod("    args:\n    - -v\n    - -p # port\n    - -v\n")).quiet();
    assert!(out.out.contains("    args:\n    - -p # port\n"), "{}", out.out);
    let expected = yaml("{name: main, args: [-p, '80'], command: [bash]}");
    assert_eq!(out.crds()[0]["spec"]["containers"][0], expected);
}

#[test]
fn selectors_read_the_named_cluster() {
    let clusters = "kind: Cluster\nmetadata: {name: oslo, labels: {tier: gold}}\nspec: {region: north, zone: a}\n\
        ---\nkind: Cluster\nmetadata: {name: bare}\n";
    let project = Project::new(&[("clusters.yaml", clusters), ("in.yaml", "kind: A\n")]);
    let field = |test: &str| format!("fieldSelector: {{matchExpressions: [{{{test}}}]}}");
    for (target, hits) in [
        ("labelSelector: {matchLabels: {tier: gold}}".to_owned(), [true, false]),
        ("labelSelector: {matchLabels: {tier: gold}}, exclude: [oslo]".to_owned(), [false, false]),
        (field("key: zone, operator: In, values: [a, b]"), [true, false]),
        (field("key: region, operator: NotIn, values: [north]"), [false, true]),
    ] {
        let overriders = "overriders: {plaintext: [{path: /hit, operator: add, value: 1}]}";
        project.write("policy.yaml", &format!("targetCluster: {{{target}}}\n{overriders}"));
        let run = |name| {
            project
                .run(&format!("override -f policy.yaml -f clusters.yaml --cluster {name} in.yaml"))
        };
        assert_eq!(
            ["oslo", "bare"].map(|name| run(name).quiet().out.contains("hit")),
            hits,
            "{target}"
        );
        run("olso").says(1, &["no `Cluster` named `olso`", "did you mean `oslo`?"]);
    }
    project.run("override -f clusters.yaml in.yaml").reports(
        1,
        expect![[r#"
        error[policy]: clusters are given, but no policy
         |
         = help: give an `OverridePolicy` too

    "#]],
    );
}

#[test]
fn each_named_place_changes_though_one_is_an_alias_of_another() {
    let tag = "imageOverrider: [{component: Tag, operator: replace, value: '2'}]";
    for containers in [
        "[{image: &same app:1}, {image: *same}]",
        "[&first {image: app:1}, *first]",
        "[&first {image: app:1}, {<<: *first, name: second}]",
    ] {
        let input = format!("kind: Pod\nspec:\n  containers: {containers}\n");
        let pod = yaml(&apply(tag, &input).quiet().out);
        for index in [0, 1] {
            assert_eq!(pod["spec"]["containers"][index]["image"], "app:2", "{containers}");
        }
    }
}

#[test]
fn an_alias_within_the_replaced_value_gets_its_part_of_it() {
    let input = "kind: A\nsize:\n  least: &size {cpu: 1}\n  most: *size\nother: *size\n";
    for (most, written) in [(2, "most: *size"), (1, "most:\n    cpu: 1")] {
        let value = format!("{{least: {{cpu: 2}}, most: {{cpu: {most}}}}}");
        let policy = format!("plaintext: [{{path: /size, operator: replace, value: {value}}}]");
        let expected =
            format!("kind: A\nsize:\n  least: &size {{cpu: 2}}\n  {written}\nother:\n  cpu: 1\n");
        assert_eq!(apply(&policy, input).quiet().out, expected);
    }
}
