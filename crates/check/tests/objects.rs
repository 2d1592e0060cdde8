//! The server's steps on one object. The verdicts are those of kube-apiserver 1.34, unless a test
//! names a release. Conformance holds many more against it.

use crdgen::{Code, Error, Generator, Stored, Validator};
use serde_json::{Value, json};

/// The CRD of a kind `Thing`, with this schema for its spec.
fn crd(spec: Value) -> Value {
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": spec } } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": { "name": "things.example.com" },
        "spec": {
            "group": "example.com", "scope": "Cluster", "names": { "kind": "Thing", "plural": "things" },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    })
}

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../golden/objects");

fn validator_of(crd: &Value, release: &str) -> Validator {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("crd.json");
    std::fs::write(&file, crd.to_string()).unwrap();
    Generator::new().path(file).kubernetes_version(release).validator().unwrap()
}

/// A kind whose spec has these properties.
fn with_fields(properties: &str) -> Validator {
    validator_of(&crd(json!({ "type": "object", "properties": yaml(properties) })), "1.34")
}

fn thing(spec: &str) -> Value {
    json!({ "apiVersion": "example.com/v1", "kind": "Thing", "metadata": { "name": "a" }, "spec": yaml(spec) })
}

/// The fields that are refused, parted by spaces.
fn refused(verdict: Result<Stored, Error>) -> String {
    let faults = verdict.err().map(|error| error.diagnostics().to_vec()).unwrap_or_default();
    Vec::from_iter(faults.iter().map(|fault| fault.field().unwrap_or("."))).join(" ")
}

#[track_caller]
fn creates(validator: &Validator, cases: &[(&str, &str)]) {
    for (spec, fields) in cases {
        assert_eq!(refused(validator.create(&thing(spec))), *fields, "{spec}");
    }
}

#[track_caller]
fn updates(validator: &Validator, old: &str, cases: &[(&str, &str)]) {
    for (spec, fields) in cases {
        assert_eq!(refused(validator.update(&thing(old), &thing(spec))), *fields, "{spec}");
    }
}

/// The verdict of one rule on a spec with a value of each sort.
fn rule_verdict(rule: &str, release: &str) -> Result<Stored, Error> {
    let mut spec = yaml(
        "{type: object, properties: {at: {type: string, format: date-time}, wait: {type: string, format: duration},
         key: {type: string, format: byte}, port: {x-kubernetes-int-or-string: true}, none: {type: string, nullable: true},
         ratios: {type: array, items: {type: number}}, dry-run: {type: boolean}, namespace: {type: string},
         zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}}}",
    );
    spec["x-kubernetes-validations"] = json!([{ "rule": rule }]);
    validator_of(&crd(spec), release).create(&thing(
        "{at: '2030-01-31T23:30:00+01:00', wait: 2 days, key: aGk=, port: 80, none: null, ratios: [], dry-run: true,
         namespace: ops, zones: [a, b]}",
    ))
}

#[test]
fn unknown_fields_are_refused_but_where_they_are_preserved() {
    let validator = with_fields(
        "{size: {type: integer}, config: {type: object, x-kubernetes-preserve-unknown-fields: true,
         properties: {log: {type: object, properties: {level: {type: string}}}}}}",
    );
    creates(
        &validator,
        &[
            ("{size: 1, config: {any: {thing: [1]}, log: {level: info}}}", ""),
            ("{config: {log: {colour: red}}}", "spec.config.log.colour"),
            ("{extra: null}", "spec.extra"),
        ],
    );
    let error = validator.create(&thing("{Size: 1}")).unwrap_err();
    assert_eq!(error.diagnostics()[0].code(), Code::UnknownField);
    assert_eq!(error.diagnostics()[0].help(), Some("did you mean `size`?"));
}

#[test]
fn nulls_are_dropped_defaulted_or_kept() {
    let validator = with_fields(
        "{note: {type: string}, size: {type: integer, default: 3}, parent: {type: string, nullable: true, minLength: 1},
         mode: {type: string, nullable: true, enum: [a, null]}, tags: {type: array, items: {type: string}},
         retry: {type: object, default: {}, properties: {burst: {type: integer, default: 2}}}}",
    );
    let stored: Value = validator
        .create(&thing("{note: null, size: null, parent: null}"))
        .unwrap()
        .parse()
        .unwrap();
    assert_eq!(stored["spec"], yaml("{size: 3, parent: null, retry: {burst: 2}}"));
    creates(&validator, &[("{mode: null}", "spec.mode"), ("{tags: [a, null]}", "spec.tags[*]")]);
}

#[test]
fn numbers_have_the_servers_quirks() {
    let validator = with_fields(
        "{half: {type: number, minimum: 0.5}, step: {type: number, multipleOf: 0.25},
         all: {type: integer, maximum: 9223372036854775807}, port: {x-kubernetes-int-or-string: true, minimum: 1, pattern: '^[a-z]'},
         read: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}, unread: {type: integer}}",
    );
    creates(
        &validator,
        &[
            ("{half: 0, step: 1.5, unread: 2.0, port: http}", ""),
            ("{half: 0.25}", "spec.half"),
            ("{step: 1}", "spec.step"),
            ("{all: 5}", "spec.all"),
            ("{read: 2.0}", "spec.read"),
            ("{port: '80'}", "spec.port"),
            ("{port: 0}", "spec.port"),
            ("{port: 1.5}", "spec.port"),
        ],
    );
}

#[test]
fn formats_take_what_the_servers_parsers_take() {
    let cases = [
        ("byte", "aGk=|+/+/", "|aGk|-_-_"),
        ("cidr", "10.0.0.1/8|010.0.0.0/8", "10.0.0.0/33|10.0.0.0"),
        ("creditcard", "4111 1111 1111 1111", "4111111111111112"),
        ("date", "2028-02-29", "2030-02-29|2030-1-1"),
        (
            "date-time",
            "2030-01-31T12:00:00.5+02:00|2030-01-01t00:00:00z",
            "2030-01-31T12:00:00|2030-01-01T24:00:00Z",
        ),
        ("duration", "1h30m|3 days|0", "soon|1.5"),
        ("email", "a@b|Ada L <ada@example.com>|\"a b\"@c", "a..b@c|a|a@b, c@d"),
        ("hostname", "www.example.com|a-b|é.no", "ab-c|a.b1|a_b"),
        ("ipv4", "192.0.2.1|192.0.2.09|::ffff:1.2.3.4", "192.0.2.256|::1"),
        ("isbn", "0321751043|978-0321751041", "0321751044"),
        ("mac", "00:00:5e:00:53:01|0000.5e00.5301", "00:00:5e:00:53"),
        (
            "uri",
            "https://example.com/a|/just/a/path|mailto:a@b",
            "example.com/a|http://a b/|http://h/%zz",
        ),
        ("uuid4", "123E4567e89b42d3a456426614174000", "123e4567-e89b-12d3-a456-426614174000"),
    ];
    for (format, good, bad) in cases {
        let validator = with_fields(&format!("{{a: {{type: string, format: {format}}}}}"));
        let passes =
            |text: &str| validator.create(&thing(&json!({ "a": text }).to_string())).is_ok();
        assert_eq!(good.split('|').find(|text| !passes(text)), None, "{format}");
        assert_eq!(bad.split('|').find(|text| passes(text)), None, "{format}");
    }
}

#[test]
fn patterns_are_read_as_go_reads_them() {
    let validator = with_fields(
        r"{greek: {type: string, pattern: '(?i)^[\p{Greek}é]+$'}, word: {type: string, pattern: '^\w\s$'}}",
    );
    creates(
        &validator,
        &[
            ("{greek: ΩμÉ, word: 'a '}", ""),
            ("{greek: abc}", "spec.greek"),
            ("{word: 'é '}", "spec.word"),
            (r#"{word: "a\v"}"#, "spec.word"),
        ],
    );
}

#[test]
fn metadata_follows_kubernetes() {
    let validator = with_fields("{}");
    for (metadata, fields) in [
        ("{name: a.b, labels: {example.com/Tier: Front_1, empty: ''}}", ""),
        ("{generateName: a-}", ""),
        ("{}", "metadata.name"),
        ("{name: A}", "metadata.name"),
        ("{name: a, lables: {}}", "metadata.lables"),
        ("{name: a, labels: {tier: 1}}", "metadata.labels.tier"),
        ("{name: a, labels: {a/b/c: d}}", "metadata.labels.a/b/c"),
        ("{name: a, finalizers: [a b]}", "metadata.finalizers[*]"),
        (
            "{name: a, ownerReferences: [{apiVersion: v1, kind: A, name: a}]}",
            "metadata.ownerReferences[*].uid",
        ),
    ] {
        let mut object = thing("{}");
        object["metadata"] = yaml(metadata);
        assert_eq!(refused(validator.create(&object)), fields, "{metadata}");
    }
}

#[test]
fn embedded_objects_have_a_kind_and_metadata() {
    let validator = with_fields(
        "{a: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}",
    );
    creates(
        &validator,
        &[
            ("{a: {apiVersion: v1, kind: Pod, metadata: {name: 'My:Name'}, data: 1}}", ""),
            ("{a: {apiVersion: v1}}", "spec.a.kind"),
            ("{a: {apiVersion: a/b/c, kind: Pod}}", "spec.a.apiVersion"),
            ("{a: {apiVersion: v1, kind: Pod, metadata: {name: a/b}}}", "spec.a.metadata.name"),
        ],
    );
}

const DISKS: &str = "disks: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: {type: object,
    required: [name], properties: {name: {type: string}, size: {type: integer, maximum: 99, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}}";

#[test]
fn sets_and_map_lists_have_no_duplicates_unless_one_is_stored() {
    let validator = with_fields(&format!(
        "{{{DISKS}, zones: {{type: array, items: {{type: string}}, x-kubernetes-list-type: set}}}}"
    ));
    creates(
        &validator,
        &[
            ("{zones: [a, A], disks: [{name: a}, {name: b}]}", ""),
            ("{zones: [a, b, a]}", "spec.zones[*]"),
            ("{disks: [{name: a}, {name: a, size: 1}]}", "spec.disks[*]"),
        ],
    );
    updates(&validator, "{zones: [a, a]}", &[("{disks: [{name: a}, {name: a}]}", "")]);
}

#[test]
fn transition_rules_need_both_values() {
    let validator = with_fields(&format!(
        "{{{DISKS}, level: {{type: integer, x-kubernetes-validations: [{{rule: self >= oldSelf.orValue(3), optionalOldSelf: true}}]}}}}"
    ));
    creates(&validator, &[("{level: 3}", ""), ("{level: 2}", "spec.level")]);
    updates(
        &validator,
        "{level: 1, disks: [{name: a, size: 10}, {name: b, size: 50}]}",
        &[
            (
                "{level: 2, disks: [{name: b, size: 50}, {name: a, size: 20}, {name: c, size: 1}]}",
                "",
            ),
            ("{disks: [{name: b, size: 20}]}", "spec.disks[*].size"),
        ],
    );
}

#[test]
fn an_update_may_keep_a_fault_in_an_unchanged_part() {
    let validator = with_fields(&format!(
        "{{{DISKS}, title: {{type: string, maxLength: 3}}, size: {{type: integer}},
         tags: {{type: array, items: {{type: string, x-kubernetes-validations: [{{rule: self != 'x'}}]}}}},
         tls: {{type: object, required: [secret], properties: {{secret: {{type: string}}, mode: {{type: string}}}}}}}}"
    ));
    updates(
        &validator,
        "{title: long, tags: [x], disks: [{name: a, size: 500}], tls: {mode: soft}}",
        &[
            (
                "{title: long, size: 2, tags: [x], tls: {mode: soft}, disks: [{name: b}, {name: a, size: 500}]}",
                "",
            ),
            ("{title: longer}", "spec.title"),
            ("{tags: [x, y]}", "spec.tags[*]"),
            ("{disks: [{name: b, size: 500}]}", "spec.disks[*].size"),
            ("{tls: {mode: hard}}", "spec.tls.secret"),
        ],
    );
}

fn fleet(version: &str, rest: &str) -> Value {
    yaml(&format!(
        "{{apiVersion: objects.example.com/{version}, kind: Fleet, metadata: {{name: a}}, {rest}}}"
    ))
}

#[test]
fn status_is_written_only_through_its_subresource() {
    let validator = Validator::new(GOLDEN).unwrap();
    let stored: Value =
        validator.create(&fleet("v1", "spec: {}, status: {phase: Lost}")).unwrap().parse().unwrap();
    assert_eq!(stored["status"], json!({ "phase": "Pending" }));
    assert_eq!(
        refused(validator.create(&fleet("v1", "spec: {}, status: {phaze: Ready}"))),
        "status.phaze"
    );
    assert_eq!(refused(validator.create(&fleet("v1", "spec: {replicas: -1}"))), "spec.replicas");

    let ready = validator
        .update_status(&stored, &fleet("v1", "spec: {zone: a}, status: {phase: Ready}"))
        .unwrap();
    assert_eq!(ready.parse::<Value>().unwrap()["spec"], stored["spec"]);
    assert_eq!(refused(validator.update_status(&ready, &stored)), "status.phase");
    assert_eq!(refused(validator.update(&ready, &stored)), "");
}

#[test]
fn an_object_passes_through_the_stored_version() {
    let validator = Validator::new(GOLDEN).unwrap();
    let stored: Value = validator.create(&fleet("v1beta1", "spec: {}")).unwrap().parse().unwrap();
    assert_eq!(stored["spec"], json!({ "most": 50, "zone": "north" }));
    // The older version's default is not applied to what is read from storage.
    assert_eq!(
        refused(
            validator.update(&fleet("v1beta1", "spec: {}"), &fleet("v1beta1", "spec: {zone: a}"))
        ),
        ""
    );
    assert_eq!(refused(validator.create(&fleet("v2", "spec: {}"))), "apiVersion");
}

#[test]
fn a_failed_rule_has_its_message_and_its_path() {
    let validator = Validator::new(GOLDEN).unwrap();
    let error = validator.create(&fleet("v1", "spec: {replicas: 51}")).unwrap_err();
    assert_eq!(error.diagnostics()[0].message(), "`spec.replicas` fails a rule: at most 50");
    let (rule, _) = error.diagnostics()[0].related().next().unwrap();
    assert!(rule.source_line.contains("XValidation:rule=\"!has(self.replicas)"), "{rule}");
}

#[test]
fn rules_run_with_all_libraries() {
    let holding = r#"
        self.at.getDate('Europe/Oslo') == 31 && self.at.getHours() == 22 && string(self.at) == '2030-01-31T23:30:00+01:00'
        self.wait == duration('48h') && self.key == b'hi' && type(self.port) == int && !has(self.none)
        self.zones == ['b', 'a'] && size(self.zones + ['a', 'c']) == 3 && self.ratios.sum() == 0.0
        self.dry__dash__run && self.__namespace__ == self.namespace && self.?none.orValue('x') == 'x'
        (1 / 0 == 1 || true) && !(1 / 0 == 1 && false) && -7 % 3 == -1 && string(1e6) == '1e+06'
        'héllo'.substring(1, 3) == 'él' && 'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'abab'.lastIndexOf('a', 1) == 0
        '%s %d %.1f %x'.format([['a'], 2, 1234.56, 'a']) == '["a"] 2 1,234.6 61' && '10x20'.findAll('[0-9]+')[1] == '20'
        quantity('1Gi') == quantity('1024Mi') && quantity('1k').add(1).asInteger() == 1001 && !quantity('1.0').isInteger()
        url('https://[::1]:80/a b?k=v&k=w').getEscapedPath() == '/a%20b' && url('/?k=v&k=w').getQuery()['k'] == ['v', 'w']
        cidr('10.0.0.1/8').containsIP('10.9.0.1') && !isIP('1.2.3.04') && !ip.isCanonical('2001:DB8::1') && ip('10.0.0.1').isGlobalUnicast()
        semver('v1.10', true).isGreaterThan(semver('1.9.0')) && semver('1.0.0-rc.1').isLessThan(semver('1.0.0+a'))
        format.dns1123Label().validate('a.b').hasValue() && !format.named('uuid').value().validate('123e4567e89b42d3a456426614174000').hasValue()
        sets.equivalent([1, 1, 2], [2, 1]) && [1, 2].transformMap(i, v, v * 2) == {0: 2, 1: 4} && [3, 1].min() == 1
        [3, 1, 3].distinct().sort() == [1, 3] && lists.range(3).reverse().slice(0, 2) == [2, 1] && self.zones.includes('a')"#;
    for rule in holding.trim().lines() {
        assert_eq!(refused(rule_verdict(rule, "1.38")), "", "{rule}");
        let error = rule_verdict(&format!("!({rule})"), "1.38").unwrap_err();
        assert!(error.diagnostics()[0].message().contains("fails a rule"), "{error}");
    }
    for rule in [
        "self.none == ''",
        "self.port + 9223372036854775807 > 0",
        "quantity('1GB').isInteger()",
        "self.ratios.max() > 0.0",
    ] {
        let error = rule_verdict(rule, "1.34").unwrap_err();
        assert!(error.diagnostics()[0].message().contains("causes an error"), "{error}");
    }
}

#[test]
fn a_rule_that_cannot_be_run_does_not_pass() {
    for rule in [
        "self.zones.frobnicate()",
        "self.zones.includes('a')",
        "self.zones +",
        "quantity('1e60').add(1).isInteger()",
    ] {
        assert_eq!(
            rule_verdict(rule, "1.34").unwrap_err().diagnostics()[0].code(),
            Code::UnrunRule,
            "{rule}"
        );
    }
}

#[test]
fn a_rule_has_a_limit_on_its_cost() {
    let validator = with_fields(
        "{ids: {type: array, items: {type: integer}, x-kubernetes-validations: [{rule: 'self.all(a, self.exists_one(b, a == b))'}]}}",
    );
    let ids = |count: u32| json!({ "ids": Vec::from_iter(1..=count) }).to_string();
    creates(&validator, &[(&ids(576), ""), (&ids(577), "spec.ids")]);
}

#[test]
fn what_a_later_release_refuses_is_a_warning() {
    let crd = crd(yaml(
        "{type: object, properties: {a: {type: integer, format: int32}, b: {type: string, format: k8s-short-name}}}",
    ));
    let object = thing("{a: 5000000000, b: Core_Team}");
    let stored = validator_of(&crd, "1.34").create(&object).unwrap();
    assert_eq!(
        Vec::from_iter(stored.warnings().iter().map(|warning| warning.code())),
        [Code::NewerRelease; 2]
    );
    assert_eq!(refused(validator_of(&crd, "1.36").create(&object)), "spec.a spec.b");
}

#[test]
fn a_rule_reads_a_stored_empty_time_as_the_epoch() {
    let validator = with_fields(
        "{at: {type: string, format: date-time, x-kubernetes-validations: [{rule: self.getHours() < 12}]}}",
    );
    updates(&validator, "{at: ''}", &[("{at: ''}", "")]);
}
