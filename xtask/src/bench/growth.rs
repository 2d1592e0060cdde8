//! Each way in which input grows, at one size and at ten times that.

use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::measure::{Done, side_by_side_until};
use super::{Bench, row};

/// The files of one size.
type Files = Vec<(&'static str, String)>;

/// What grows, its smaller size, the command, and its input.
type Axis = (&'static str, usize, &'static str, fn(usize) -> Files);

const AXES: &[Axis] = &[
    ("documented variants", 4000, "generate api.rs", |count| {
        let variants = times(count, "/// Zone #.\nZone#,\n");
        api(kind("Fleet", "", "zone: Zone,")
            + &format!("#[derive(Serialize)] enum Zone {{ {variants} }}"))
    }),
    ("glob imports", 300, "generate api.rs", |count| {
        let modules = times(
            count,
            "pub use m#::*;\nmod m# { #[derive(Serialize)] pub struct T# { on: bool } }\n",
        );
        api(kind("Fleet", "", &times(count, "f#: T#,")) + &modules)
    }),
    ("rules of a struct", 300, "generate api.rs", ruled),
    ("rules under an example", 40, "docs api.rs", ruled),
    ("fields with a default", 120, "generate api.rs", |count| {
        let fields = times(count, "f#: bool,");
        api(kind("Fleet", "", "all: All,")
            + &format!("#[derive(Default, Serialize)] #[serde(default)] struct All {{ {fields} }}"))
    }),
    ("versions", 70, "generate api.rs --storage-version v0", |count| {
        api(times(
            count,
            &format!("mod v# {{ {} }}", kind("Fleet", "", "on: bool,").replace("v1", "v#")),
        ))
    }),
    ("types that no kind reaches", 2000, "generate api.rs", |count| {
        let unused = times(count, "/// For the kubelet.\npub struct T# { on: bool }\n");
        vec![("api.rs", kind("Fleet", "", "") + "mod other;"), ("other.rs", unused)]
    }),
    ("documents edited in place", 110, "generate api.rs --in-place -o all.yaml", |count| {
        let all = String::from_iter((0..count).map(|number| format!("---\n{}\n", crd(number))));
        vec![("api.rs", times(count, &kind("K#x", "", "on: bool,"))), ("all.yaml", all)]
    }),
    ("diagnostics on one line", 200, "lint all.json --message-format json", crds),
    ("kinds of a diff", 250, "diff all.json new.json", |count| {
        let old = crds(count);
        let new = ("new.json", old[0].1.replace("motto", "slogan"));
        [old, vec![new]].concat()
    }),
    ("keys that edits add", 2500, "override -f policy.yaml app.yaml", |count| {
        let policy =
            format!("plaintext:\n{}", times(count, "- {path: /k#, operator: add, value: 1}\n"));
        vec![("policy.yaml", policy), ("app.yaml", "kind: A\n".into())]
    }),
    ("documents of a stream", 2000, "override -f policy.yaml app.yaml", |count| {
        let policy = "plaintext: [{path: /size, operator: replace, value: 0}]".into();
        vec![("policy.yaml", policy), ("app.yaml", times(count, "---\nsize: #\n"))]
    }),
    ("policies for single objects", 300, "override -f policy.yaml app.yaml", |count| {
        let policy = "---\napiVersion: policy.karmada.io/v1alpha1\nkind: OverridePolicy\nmetadata: {name: p#}\n\
            spec:\n  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: a#}]\n  \
            overrideRules: [{overriders: {plaintext: [{path: /size, operator: replace, value: 0}]}}]\n";
        let object = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a#}\nsize: 1\n";
        vec![("policy.yaml", times(count, policy)), ("app.yaml", times(count, object))]
    }),
    ("CRDs appended in place", 110, "generate api.rs --in-place -o all.yaml", |count| {
        let source = times(count, &kind("K#x", "", "on: bool,"));
        vec![("api.rs", source), ("all.yaml", format!("---\n{}\n", crd(0)))]
    }),
    ("unresolved types", 300, "generate api.rs", |count| {
        api(kind("Fleet", "", &times(count, "f#: Missing#,\n")))
    }),
    ("rules of a diff", 300, "diff api.rs new.rs", |count| {
        let old = ruled(count);
        let new = ("new.rs", old[0].1.replace("> 0", "> 1"));
        [old, vec![new]].concat()
    }),
];

/// Copies of a text, each with its number for `#`. An attribute's `#[` stays.
fn times(count: usize, text: &str) -> String {
    let copy =
        |number: usize| text.replace('#', &number.to_string()).replace(&format!("{number}["), "#[");
    (0..count).map(copy).collect()
}

fn api(source: String) -> Files {
    vec![("api.rs", source)]
}

fn kind(name: &str, comment: &str, fields: &str) -> String {
    format!(
        "{comment}#[derive(CustomResource, Serialize, JsonSchema)]\n\
         #[kube(group = \"example.com\", version = \"v1\", kind = \"{name}\")]\npub struct {name}Spec {{ {fields} }}\n"
    )
}

fn ruled(count: usize) -> Files {
    let rules = times(count, "/// +kubebuilder:validation:XValidation:rule=\"self.f# > 0\"\n");
    api(kind("Fleet", &rules, &times(count, "f#: i32,")))
}

/// It draws one warning.
fn crd(number: usize) -> Value {
    let schema = json!({ "type": "object", "properties": { "spec": { "type": "string", "format": "motto" } } });
    let version = json!({ "name": "v1", "served": true, "storage": true, "schema": { "openAPIV3Schema": schema } });
    let names = json!({ "kind": format!("K{number}x"), "plural": format!("k{number}xes") });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("k{number}xes.example.com") },
        "spec": { "group": "example.com", "scope": "Cluster", "names": names, "versions": [version] },
    })
}

fn crds(count: usize) -> Files {
    let items = Value::from_iter((0..count).map(crd));
    vec![("all.json", json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string())]
}

impl Bench {
    pub(super) fn growth(&self) -> Result<()> {
        for (what, size, arguments, files) in AXES {
            let inputs = [10 * size, *size]
                .map(|count| (self.path(&format!("{what} {count}")), files(count)));
            let commands = inputs.each_ref().map(|(dir, _)| {
                let mut command = Command::new(&self.crdgen);
                command.args(arguments.split(' ')).current_dir(dir);
                command
            });
            let [large, small] = side_by_side_until(Done::WithAnyVerdict, 3, commands, || {
                for (dir, files) in &inputs {
                    std::fs::create_dir_all(dir)?;
                    files
                        .iter()
                        .try_for_each(|(name, text)| std::fs::write(dir.join(name), text))?;
                }
                Ok(())
            })?;
            let ratio = format!(
                "{:.1} times the time, {:.1} the memory",
                large.seconds / small.seconds,
                large.megabytes / small.megabytes
            );
            row(&format!("{} {what}, against {size}", 10 * size), large, small, ratio);
        }
        Ok(())
    }
}
