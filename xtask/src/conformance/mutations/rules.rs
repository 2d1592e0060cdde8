//! Random CEL rules that mostly fit the schema they are put on.

use fastrand::Rng;
use serde_json::{Value, json};

use super::edits::{any_schema, pick, value_for};

/// Tests of a value `$`, by its sort. `#` is another value of that sort. `;` parts them.
#[rustfmt::skip]
const TESTS: &[(&str, &str)] = &[
    ("string", "$ == #; $ != 'a'; $ < #; size($) > 2; $.size() < 9; $.matches('^[a-z]+$'); $.matches(#); matches($, 'a+'); \
        $.matches('(?=a)'); $.startsWith(#); $.endsWith('ab'); $.contains(#); $ in ['a', 'bb']; ($ + #).contains('ab'); \
        $.lowerAscii() == #; $.trim().upperAscii().matches('A'); $.split(',').all(p, p != ''); $.split('/', 2)[0] == #; \
        $.split(',').exists(p, p.matches('a')); $.replace('a', 'bcd').contains('x'); $.replace(#, 'b') == $; $.indexOf(#) > 0; \
        $.substring(1).startsWith('a'); $.charAt(0) == 'a'; $.find('[0-9]+') == #; $.findAll('a').size() < 3; isURL($); \
        url($).getScheme() == 'https'; url($) == url(#); url($).getQuery().all(k, k != ''); isIP($); ip($).family() == 4; \
        ip($) == ip(#); ip.isCanonical($); isCIDR($); cidr($).containsIP(#); cidr($).containsCIDR(cidr(#)); cidr($).ip() != ip(#); \
        isQuantity($); quantity($).isLessThan(quantity(#)); quantity($) == quantity('1'); quantity($) < quantity(#); \
        quantity($).sign() > 0; semver($).major() > 1; isSemver($, true); !format.dns1123Label().validate($).hasValue(); \
        format.named(#).value().validate($) == optional.none(); int($) > 0; duration($) > duration('1h'); bytes($).size() > 1; \
        strings.quote($) == #; '%s-%d'.format([$, 1]) == #; '%d'.format([$]) == #; '%s %s'.format([$]) == #; [$, #].join('-') == 'a'; \
        [$, #].all(s, s.matches('a')); {'a': $}['a'] == #; ($ == '' ? 'x' : #).contains('y'); $ == null; $.reverse() == #; \
        dyn($) == 1; type($) == string; optional.of($).optMap(s, s + 'a').hasValue(); string($) == #; $.length > 0"),
    ("integer", "$ > 0; $ == #; $ <= # + 1; $ % 2 == 0; $ * 2 - # < 100; -$ < 0; $ / 0 == 1; $ < 1.5; $ == 1.0; $ in [1, 2, 3]; \
        $ in [1, 'a']; double($) > 0.5; string($).size() < 3; string($) + 'a' == 'b'; uint($) > 1u; $ + 1u > 2; [$, #].max() > 1; \
        '%d'.format([$]).size() < 5; '%.2f'.format([$]) != ''; math.abs($) > 1; int('x') == $; $ ? true : false; $"),
    ("number", "$ > 0.5; $ > 0; $ == 1; $ + 1 > 2.0; $ * 2.0 <= #; int($) == 1; $ % 2.0 == 0.0; '%.1f'.format([$]) != ''"),
    ("boolean", "$; !$; $ == #; $ != true; $ ? 1 > 0 : #; $ ? 1 : 'a'; $ == 'true'; string($) == 'true'"),
    ("byte", "size($) > 1; $ == b'ab'; string($).contains('a'); $ == 'a'; ($ + #).size() > 1; $ < #"),
    ("date-time", "$ > timestamp('2020-01-01T00:00:00Z'); $ > timestamp('today'); $ == #; $ - # < duration('1h'); $.getFullYear() > 2000; \
        $ != ''; $ != null; type($) == google.protobuf.Timestamp"),
    ("duration", "$ >= duration('1m30s'); $ > duration('1d'); $ == #; $.getSeconds() > 1; $ + # < duration('2h'); $.endsWith('s')"),
    ("dyn", "$ == 1; $ == 'a'; $ == #; type($) == int ? $ > 0 : $.matches('^[0-9]+%$'); type($) == string && size($) < 9; $ + # == 1; \
        $; $.a == 1; $[0] == 1; int($) > 0; string($).contains('a'); $ in [1, 2]; [$, 1].size() == 2; $ < #; $.indexOf('a') > 0; $.all(v, v > 0)"),
    ("array", "size($) > 0; $ == #; $ != []; $.all(a, $.exists_one(b, a == b)); $.isSorted(); $.sum() > 0; $.min() == $.max(); \
        $.join(',').contains('a'); $.join() != ''; 'a' in $; 1 in $; $.indexOf($[0]) == 0; sets.contains($, #); sets.equivalent($, ['a']); \
        sets.intersects($, [1]); ($ + #).size() < 9; ($ + #).all(v, v == v); $.map(v, v).all(w, w == w); $.filter(v, true).size() > 0; \
        $.all(i, v, i < 5); $.transformList(i, v, i > 0, v).size() > 0; $.transformMap(i, v, v).size() > 0; $.existsOne(v, true); \
        $.first().hasValue(); $[?0].hasValue(); $.distinct() == $; $.sortBy(v, 1) == $; $.name == 'a'; $.all(v); $['a'] == 1"),
    ("map", "size($) < 5; 'a' in $; $ == #; $ != {}; $.all(k, k.matches('^[a-z]+$')); $.all(k, size(k) < 9 && k in #); has($.a); \
        $[?'a'].hasValue(); $.exists(k, v, k == 'a'); $.map(k, k).join(',') != ''; $.transformMapEntry(k, v, {k + 'a': v}).size() > 0; \
        $.existsOne(k, v, v == $[k]); 1 in $; has($['a'])"),
    ("object", "$ == #; $ != null; has($.none); size($) > 0; 'a' in $; $ == {}; [$, #].size() > 1; $.all(k, true); dyn($).a == 1; \
        $.metadata.name.matches('^a'); has($.metadata.labels); $.kind == 'A'"),
];

const MESSAGES: &[&str] = &[
    "'bad'",
    "'bad: ' + string(self)",
    "'%s'.format([self])",
    "self",
    "1",
    "'a' + string(size(self))",
    "'a' +",
    " ",
];

fn sort(schema: &Value) -> &str {
    match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("string"), Some(format @ ("byte" | "date-time" | "duration"))) => format,
        (Some("object"), _) if schema["additionalProperties"].is_object() => "map",
        (json_type, _) => json_type.unwrap_or("dyn"),
    }
}

/// The values that an expression can name, each with its schema.
type Scope<'a> = Vec<(String, &'a Value)>;

fn add_fields<'a>(rng: &mut Rng, scope: &mut Scope<'a>, path: String, schema: &'a Value) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let spelt = match name.as_str() {
            "namespace" if rng.bool() => "__namespace__".to_owned(),
            _ => name.replace('-', "__dash__"),
        };
        add_fields(rng, scope, format!("{path}.{spelt}"), property);
    }
    scope.push((path, schema));
}

fn test(rng: &mut Rng, scope: &Scope<'_>, depth: u8) -> String {
    // The newest names are the likeliest, so that a macro's variable is used.
    let (path, schema) =
        &scope[rng.usize(..scope.len()).max(rng.usize(..scope.len()) * usize::from(depth < 3))];
    let (its_sort, variable) = (sort(schema), format!("x{depth}"));
    let mut inner = |name: String, schema| {
        let mut scope = if rng.bool() { scope.clone() } else { Vec::new() };
        add_fields(rng, &mut scope, name, schema);
        test(rng, &scope, depth - 1)
    };
    if depth > 0 && its_sort == "array" && path.len() % 3 != usize::from(depth) % 3 {
        let body = inner(variable.clone(), &schema["items"]);
        let forms = [
            "$.all(V, #)",
            "$.exists(V, #)",
            "$.exists_one(V, #)",
            "$.filter(V, #).size() > 0",
            "$.all(i, V, #)",
            "true in $.map(V, #)",
            "$.filter(V, true).all(V, #)",
        ];
        return pick(rng, &forms).replace('V', &variable).replace('$', path).replace('#', &body);
    }
    if depth > 1 && its_sort == "map" && path.len() % 2 == usize::from(depth) % 2 {
        return format!(
            "{path}.all({variable}, {})",
            inner(format!("{path}[{variable}]"), &schema["additionalProperties"])
        );
    }
    match rng.u8(..16) {
        0..3 if depth > 0 => format!(
            "({}) {} ({})",
            test(rng, scope, depth - 1),
            pick(rng, &["&&", "||", "=="]),
            test(rng, scope, depth - 1)
        ),
        3 if depth > 0 && path.contains('.') => {
            format!("!has({path}) || ({})", test(rng, scope, depth - 1))
        }
        choice => {
            let tests = TESTS
                .iter()
                .find(|(name, _)| *name == its_sort && choice != 4)
                .copied()
                .unwrap_or_else(|| pick(rng, TESTS))
                .1;
            let other = rng
                .choice(
                    scope.iter().filter(|(_, other)| sort(other) == its_sort).collect::<Vec<_>>(),
                )
                .map_or(path, |(other, _)| other);
            let path = match path.rsplit_once('.') {
                Some((whole, field)) if choice == 5 => format!("{whole}.?{field}.orValue({other})"),
                _ => path.clone(),
            };
            let template = rng.choice(tests.split("; ").collect::<Vec<_>>()).unwrap_or_default();
            template.replace("$'", "\0").replace('$', &path).replace('#', other).replace('\0', "$'")
        }
    }
}

pub fn add(rng: &mut Rng, crd: &mut Value) -> String {
    let mut change = String::new();
    for _ in 0..rng.u8(..3) {
        let schema = any_schema(rng, crd, |schema| {
            matches!(sort(schema), "string" | "array" | "map" | "dyn")
        });
        let keyword = match sort(schema) {
            "array" => "maxItems",
            "map" => "maxProperties",
            _ => "maxLength",
        };
        schema[keyword] =
            if rng.u8(..3) == 0 { Value::Null } else { 3_u64.pow(rng.u32(3..14)).into() };
    }
    let wants_object = rng.bool();
    let schema = any_schema(rng, crd, |schema| !wants_object || schema["properties"].is_object());
    let mut scope = Vec::new();
    add_fields(rng, &mut scope, "self".into(), schema);
    let old = pick(rng, &["", "", "", "", "", "", "", "", "oldSelf", "oldSelf.value()"]);
    if !old.is_empty() {
        add_fields(rng, &mut scope, old.into(), schema);
    }
    let mut text = test(rng, &scope, 3);
    if rng.u8(..25) == 0 {
        text.remove(text.floor_char_boundary(rng.usize(..text.len())));
    }
    let mut rule = json!({ "rule": text });
    match rng.u8(..30) {
        _ if old.ends_with(')') => rule["optionalOldSelf"] = true.into(),
        0 | 1 => rule["messageExpression"] = pick(rng, MESSAGES).into(),
        2 => rule["message"] = pick(rng, &["a", " ", "a\nb", "a\n"]).into(),
        3 => rule["reason"] = pick(rng, &["FieldValueRequired", "Invalid", ""]).into(),
        4 => {
            rule["fieldPath"] =
                scope[rng.usize(..scope.len())].0.replace("self", pick(rng, &["", "", "a"])).into()
        }
        5 => rule["optionalOldSelf"] = rng.bool().into(),
        6..10 => {
            schema["default"] = value_for(rng, schema);
            change = format!(" with the default {}", schema["default"]);
        }
        _ => {}
    }
    schema["x-kubernetes-validations"] = json!([rule]);
    format!("{rule}{change}")
}
