//! What differs between releases of Kubernetes, and the traps that hold in all.

use serde_json::{Value, json};

use crate::support::*;

/// The level and code of each finding.
fn findings(crd: &Value, minor: u32) -> String {
    let project = Project::new(&[("crd.json", &crd.to_string())]);
    let run = project.run(&format!("lint crd.json --kubernetes-version 1.{minor}"));
    let heads =
        run.err.lines().filter_map(|line| Some(line.split_once("]: ")?.0.replace('[', " ")));
    Vec::from_iter(heads.filter(|head| !head.starts_with(' '))).join(", ")
}

/// Asserts the findings of the release before `since`, and of `since`.
#[track_caller]
fn changes(crd: &Value, since: u32, before: &str, after: &str) {
    assert_eq!(
        [findings(crd, since - 1), findings(crd, since)],
        [before, after],
        "{}",
        crd["spec"]["versions"][0]
    );
}

fn ruled(rule: &str) -> Value {
    let mut spec = yaml(
        "{type: object, required: [namespace, open, few, many, ports], properties: {namespace: {type: string, maxLength: 9}, open: {type: string},
         few: {type: array, maxItems: 100, items: {type: string}}, many: {type: array, maxItems: 3000, items: {type: integer}},
         ports: {type: array, maxItems: 50, items: {x-kubernetes-int-or-string: true, maxLength: 9}}}}",
    );
    spec["x-kubernetes-validations"] = json!([{ "rule": rule }]);
    crd(spec)
}

#[test]
fn rules_have_the_libraries_of_their_release() {
    for (since, rule) in [
        (31, "isIP(self.open)"),
        (32, "self.namespace == ''"),
        (33, "self.few.first().hasValue()"),
        (34, "isSemver(self.open)"),
        (35, "size(self.few.distinct()) > 0"),
        (38, "self.many.includes(1)"),
    ] {
        changes(&ruled(rule), since, "error cel-function", "");
    }
    changes(&ruled("size(self.many.distinct()) > 0"), 35, "error cel-function", "error cel-cost");
}

#[test]
fn costs_are_those_of_the_release() {
    for (since, rule) in [
        (32, "quantity(self.open) == quantity('1')"),
        (33, "dyn(self.__namespace__).matches('a')"),
        (34, "self.ports.all(port, port.matches('a'))"),
        (38, "url(self.__namespace__).getHost().matches('a')"),
    ] {
        changes(&ruled(rule), since, "error cel-cost", "");
    }
    changes(
        &ruled("self.few.all(text, matches(text, 'a'))"),
        37,
        "warning newer-release",
        "error cel-cost",
    );

    let mut named = ruled("true");
    named["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{ "rule": "self.spec.many.all(n, self.metadata.name.matches('a'))" }]);
    changes(&named, 37, "error cel-cost", "");
}

#[test]
fn schemas_are_held_to_the_release() {
    let set = "{type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}";
    for (since, spec, before, after) in [
        (31, "{type: object, anyOf: [{additionalProperties: false}]}", "error invalid-schema", ""),
        (34, r"{type: string, pattern: '\p{Letter}'}", "error invalid-pattern", ""),
        (34, r"{type: string, pattern: '\p{greek}'}", "error invalid-pattern", ""),
        (34, r"{type: string, pattern: '\pL\p{Lu}\P{^Old_Italic}'}", "", ""),
        (35, "{type: string, format: k8s-short-name}", "warning unknown-format", ""),
        (36, "{type: integer, format: uint32}", "", "warning unknown-format"),
        (
            36,
            "{type: integer, format: int32, default: 5000000000}",
            "warning newer-release",
            "error invalid-default",
        ),
        (37, set, "", "warning unusable-set"),
        (39, "{type: string}", "", "note unknown-release"),
    ] {
        changes(&crd(yaml(spec)), since, before, after);
    }

    let mut crd = crd(json!({ "type": "string" }));
    crd["spec"]["versions"][0]["selectableFields"] = json!([{ "jsonPath": ".spec" }]);
    changes(&crd, 31, "warning no-effect", "");
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["metadata"] =
        yaml("{type: object, example: {}}");
    changes(&crd, 36, "warning newer-release", "error invalid-schema");
}

#[test]
fn a_default_is_run_through_all_libraries() {
    let with_default = |default: &str| {
        let rule = "quantity(self).isLessThan(quantity('1Gi'))";
        findings(
            &crd(
                json!({ "type": "string", "default": default, "x-kubernetes-validations": [{ "rule": rule }] }),
            ),
            34,
        )
    };
    assert_eq!(
        ["512Mi", "1GB", "16Gi"].map(with_default),
        ["", "error invalid-default", "error invalid-default"]
    );
}

#[test]
fn a_bound_under_which_nothing_passes_is_named() {
    for spec in [
        "{type: integer, maximum: 9223372036854775807}",
        "{type: integer, minimum: -9223372036854775808}",
        "{type: integer, format: int32, maximum: 4294967295}",
        "{type: number, multipleOf: 0.25}",
    ] {
        assert_eq!(findings(&crd(yaml(spec)), 34), "warning unusable-bound", "{spec}");
    }
    let fields =
        generate(&kube("A", "#[schemars(range(max = 5_000_000_000))]\na: u64,")).quiet().fields();
    assert_eq!(fields["a"]["maximum"], 5_000_000_000_u64);
}

#[test]
fn diff_minds_a_bound_beyond_the_format() {
    let bounded = |most: u64| {
        crd(json!({ "type": "integer", "format": "int32", "maximum": most })).to_string()
    };
    let project = Project::new(&[("old.json", &bounded(9)), ("new.json", &bounded(1 << 32))]);
    let status = |release| {
        project.run(&format!("diff old.json new.json --kubernetes-version {release}")).code
    };
    assert_eq!(["1.35", "1.36"].map(status), [0, 1]);
}

#[test]
fn a_placeholder_for_a_ca_bundle_is_named() {
    let mut crd = crd(json!({ "type": "string" }));
    crd["spec"]["conversion"] = yaml(
        "{strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://a', caBundle: Cg==}}}",
    );
    assert_eq!(findings(&crd, 34), "warning placeholder-bundle");
}
