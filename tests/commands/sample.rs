use serde_json::json;

use crate::support::*;

fn marker(name: &str) -> String {
    format!("/// +kubebuilder:validation:{name}\n")
}

/// It must pass `validate` as it is printed.
fn sample(source: &str, flags: &str) -> String {
    let project = Project::new(&[("api.rs", source)]);
    let printed = project.run(&format!("sample --api api.rs {flags}")).ok().out;
    project.pipe(&printed, "validate - --api api.rs --deny warnings").ok();
    printed
}

#[test]
fn a_full_sample_has_natural_values_and_comments() {
    let fields = format!(
        "/// What runs.\n///\n/// It is pulled once.\nimage: String,\nports: Vec<Port>,\n\
         /// +kubebuilder:default=7\ndays: Option<i32>,\n/// +kubebuilder:example=\"no\"\ncountry: Option<String>,\n\
         {}source: Option<Source>,",
        marker("XValidation:rule=`has(self.git) != has(self.url)`")
    );
    let types = "struct Port {\n/// Its name.\nname: String, port: u16 }\n\
        struct Source {\n/// From git.\ngit: Option<Git>,\n/// From the web.\nurl: Option<String> }\nstruct Git { branch: String }";
    let source = marked(&fields) + types;
    expect![[r#"
        apiVersion: example.com/v1
        kind: Thing
        metadata:
          name: my-thing
        spec:
          # What runs.
          #
          # It is pulled once.
          image: nginx:1.29
          ports:
            # Its name.
            - name: my-port
              port: 8080
          country: "no"
          days: 7
          source:
            # From git.
            git:
              branch: main
            # From the web.
            # url: https://app.example.com
    "#]]
    .assert_eq(&sample(&source, "--full"));
    let plain = yaml(&sample(&source, "Thing"));
    assert_eq!(
        plain["spec"],
        json!({ "image": "nginx:1.29", "ports": [{ "name": "my-port", "port": 8080 }] })
    );
}

#[test]
fn a_sample_meets_the_constraints() {
    let fields = [
        marker("Pattern=`^v[0-9]+(-[a-z]{2})?$`") + &marker("MinLength=4") + "version: String,",
        marker("Minimum=10")
            + &marker("ExclusiveMinimum=true")
            + &marker("MultipleOf=5")
            + "count: i32,",
        marker("MinItems=2") + "/// +listType=set\nnames: Vec<String>,",
        marker("XValidation:rule=`has(self.b) && self.n > 7`") + "ruled: Ruled,",
        "choice: Choice, unused: Option<bool>,".to_owned(),
    ];
    let types = "struct Ruled { a: Option<bool>, b: Option<bool>, n: i32 }\n#[serde(tag = \"t\")] enum Choice { A { a: bool }, B { b: bool } }";
    let source = marked(&fields.join("\n")) + types;
    assert!(yaml(&sample(&source, ""))["spec"].get("unused").is_none());
    assert_eq!(yaml(&sample(&source, "--full"))["spec"]["unused"], true);
}

#[test]
fn a_sample_has_the_name_that_a_rule_asks_for() {
    let rule = marker("XValidation:rule=`self.metadata.name == 'only'`");
    let source = marked("").replace("pub struct Thing", &format!("{rule}pub struct Thing"));
    assert_eq!(yaml(&sample(&source, ""))["metadata"]["name"], "only");
}

#[test]
fn no_description_and_no_value_breaks_a_sample() {
    let fields = "#[doc = \"a\\u{2028}b: 1\\rc: 2\\u{1b}\\n---x\"]\n#[serde(rename = \"on: #\")]\n/// +kubebuilder:example=\"a\\nb\"\na: String,";
    assert_eq!(yaml(&sample(&marked(fields), ""))["spec"], json!({ "on: #": "a\nb" }));
}

#[test]
fn the_rule_that_stands_in_the_way_is_named() {
    let source = marked(&(marker("XValidation:rule=`self * self == 2`") + "a: i32,"));
    Project::new(&[("api.rs", &source)]).run("sample --api api.rs").reports(1, expect![[r#"
        error[no-sample]: found no valid object of `Thing`
         --> api.rs:6:47
          |
        6 | /// +kubebuilder:validation:XValidation:rule=`self * self == 2`
          |                                               ^^^^^^^^^^^^^^^^
          |
          = note: in the nearest one, `spec.a` fails a rule: `self * self == 2`
          = help: give that field a value that passes, by `+kubebuilder:example` or `example` in the schema

    "#]]);
}

#[test]
fn samples_are_an_output() {
    let source = kube("Thing", "a: bool,");
    let project = Project::with_settings(
        "output = \"crds\"\nsamples-output = \"samples\"",
        &(source.clone() + &kube("Other", "")),
    );
    project.write("samples/mine.yaml", "kind: Thing\n");
    project.run("generate").quiet();
    project.write("samples/prod_other.yaml", &project.read("samples/example.com_other.yaml"));
    let of_neighbour =
        project.read("samples/example.com_other.yaml").replace("from api", "from theirs");
    project.write("samples/b.io_other.yaml", &of_neighbour.replace("example.com", "b.io"));
    project.write("src/lib.rs", &source.replace("a: bool", "b: bool"));
    project.run("generate --check").says(
        1,
        &["example.com_other.yaml` is left over", "example.com_thing.yaml` is out of date"],
    );
    project.run("generate --prune").quiet();
    assert_eq!(
        project.list("samples"),
        ["b.io_other.yaml", "example.com_thing.yaml", "mine.yaml", "prod_other.yaml"]
    );

    project.write("samples/example.com_thing.yaml", "kind: Thing\n");
    project.run("generate").says(1, &["text that crdgen did not write"]);
}

#[test]
fn kubernetes_types_get_a_small_value_from_source_and_from_yaml() {
    for api in ["golden/markers-kubernetes", "golden/markers-kubernetes/expected"] {
        let printed =
            run(Project::new(&[]).command("sample --full --api").arg(repository(api))).ok().out;
        assert!(
            printed.contains("image: nginx:1.29") && !printed.contains("dnsPolicy"),
            "{printed}"
        );
    }
}

#[test]
fn a_sample_takes_what_the_author_suggests() {
    let fields = "/// The range, e.g. \"10.0.0.0/8\".\nprefix: String,\n/// Example: 80\nvirtual_at: i32,\n\
        /// For example a long one.\nnode_port: i32,";
    let text = sample(&kube("Kiln", fields), "");
    for line in ["prefix: 10.0.0.0/8", "virtual_at: 80", "node_port: 30080"] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn an_object_that_is_added_to_samples_is_not_lost() {
    let kinds = kube("Ferry", "a: bool") + &kube("Pier", "a: bool");
    let project =
        Project::with_settings("output = \"crds\"\nsamples-output = \"samples.yaml\"", &kinds);
    project.run("generate").quiet();
    project.write("src/lib.rs", &kube("Ferry", "a: bool"));
    project.run("generate --prune").ok();
    let samples = project.read("samples.yaml");
    project.write("samples.yaml", &samples.replace("name: my-ferry", "name: cluster"));
    project.run("generate").quiet();

    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: my-keys}\n";
    let (stamp, rest) = samples.split_once('\n').unwrap();
    for added in [format!("{samples}{secret}"), format!("{stamp}\n{secret}---\n{rest}")] {
        project.write("samples.yaml", &added);
        project.run("generate").says(1, &["error[overwrite]", "would lose the Secret `my-keys`"]);
    }
}
