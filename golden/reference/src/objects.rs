//! For each hard shape: a spec of every variant as serde writes it, and specs that serde refuses.

use std::num::NonZeroI32;

use kube::Resource;
use serde_json::{Value, json};

macro_rules! shape {
    ($module:ident::$kind:ident, values [$($value:expr),*], wrong [$($wrong:tt),*]) => {
        shape!($module::$kind, specs [$(Spec { value: $value }),*], wrong [$({ "value": $wrong }),*])
    };
    ($module:ident::$kind:ident, specs [$($spec:expr),*], wrong [$($wrong:tt),*]) => {{
        use shapes::$module::*;
        let wrong = [json!("text"), $(json!($wrong)),*];
        for spec in &wrong {
            assert!(serde_json::from_value::<Spec>(spec.clone()).is_err(), "serde reads {spec}");
        }
        json!({ "kind": $kind::kind(&()), "right": [$($spec),*], "wrong": wrong })
    }};
}

fn s() -> String {
    "text".to_owned()
}

pub fn all() -> Vec<Value> {
    let nested = || json!({ "a": 1, "b": { "c": [2, null, { "d": null }] } });
    let anything = || [nested(), json!([1, "a"]), json!("a"), json!(1.5), json!(true), json!(null)];
    let entries =
        || anything().into_iter().enumerate().map(|(at, value)| (format!("k{at}"), value));
    let raw = k8s_openapi::apimachinery::pkg::runtime::RawExtension;
    vec![
        shape!(adjacently_tagged::AdjacentlyTagged,
            values [E::Git { url: s() }, E::Image { name: s() }],
            wrong [{ "type": "Git", "config": { "name": "a" } }, { "type": "Git" }, { "type": "Svn", "config": {} }]),
        shape!(deny_unknown::DenyUnknown, values [S { name: s() }], wrong [{}, { "name": 1 }]),
        shape!(enum_key::EnumKey, values [[(K::Cpu, s()), (K::Memory, s())].into(), [].into()], wrong [{ "Cpu": 1 }]),
        shape!(flattened_json_map::FlattenedJsonMap,
            specs [Spec { name: s(), rest: entries().collect() }], wrong [{ "other": 1 }]),
        shape!(flattened_map::FlattenedMap,
            specs [Spec { name: s(), rest: [("k".into(), s())].into() }], wrong [{ "name": 1 }]),
        shape!(flattened_optional_enum::FlattenedOptionalEnum,
            specs [Spec { name: s(), a: None }, Spec { name: s(), a: Some(A::Git(s())) }, Spec { name: s(), a: Some(A::Image(s())) }],
            wrong [{ "Git": "a" }]),
        shape!(hash_set::HashSet, values [[s(), "b".into()].into()], wrong [[1], "a"]),
        shape!(integer_key::IntegerKey, values [[(80, s())].into()], wrong [{ "80": 1 }, ["a"]]),
        shape!(internally_tagged::InternallyTagged,
            values [E::Git { url: s() }, E::Image { name: s() }],
            wrong [{ "type": "Git", "name": "a" }, { "url": "a" }, { "type": "Svn", "url": "a" }]),
        shape!(internally_tagged_single::InternallyTaggedSingle,
            values [E::Git { url: s() }], wrong [{ "type": "Git" }, { "type": "Svn", "url": "a" }]),
        shape!(json_map::JsonMap, values[entries().collect()], wrong[[1]]),
        shape!(json_value::JsonValue, values [nested(), json!([1, "a"]), json!("a"), json!(null)], wrong []),
        shape!(json_value_optional::JsonValueOptional, values [Some(nested()), Some(json!(1)), None], wrong []),
        shape!(mixed_documented::MixedDocumented,
            values [E::Disabled, E::Git { url: s() }], wrong ["Git", {}, { "Git": {} }, 1, true]),
        shape!(mixed_variant::MixedVariant,
            values [E::Disabled, E::Git { url: s() }],
            wrong ["Enabled", { "Svn": { "url": "a" } }, ["Disabled"], { "Git": { "url": "a" }, "Svn": 1 }]),
        shape!(non_zero_signed::NonZeroSigned, values [NonZeroI32::MIN, NonZeroI32::MAX], wrong [0, "1"]),
        shape!(raw_extension::RawExtension, values [raw(nested())], wrong []),
        shape!(set_of_struct::SetOfStruct, values [[S { name: s() }].into()], wrong [[{}], ["a"]]),
        shape!(tuple::Tuple, values [(s(), 1)], wrong [["a"], ["a", 1, 2], ["a", true]]),
        shape!(tuple_same_type::TupleSameType, values [(1, 2)], wrong [[1], [1, "a"]]),
        shape!(two_flattened_enum::TwoFlattenedEnum,
            specs [Spec { a: A::Git(s()), b: B::Token(s()) }, Spec { a: A::Image(s()), b: B::Key(s()) }],
            wrong [{ "Git": "a" }, { "Key": "a" }, { "Git": 1, "Key": "a" }]),
        shape!(unit_struct::UnitStruct, values [U], wrong [1, { "a": [] }, "a"]),
        shape!(untagged_conflict::UntaggedConflict,
            values [E::A { port: 1 }, E::B { port: s() }], wrong [{}, { "port": true }]),
        shape!(untagged_doc_conflict::UntaggedDocConflict,
            values [E::A { name: s(), a: true }, E::B { name: s(), b: true }], wrong [{ "name": "a" }, { "a": true }]),
        shape!(untagged_int_or_string::UntaggedIntOrString, values [E::Number(1), E::Text(s())], wrong [true, 1.5, {}]),
        shape!(untagged_scalar::UntaggedScalar, values [E::Flag(false), E::Text(s())], wrong [1, {}, []]),
        shape!(untagged_string_or_object::UntaggedStringOrObject,
            values [E::Text(s()), E::Full { url: s() }], wrong [1, {}, { "url": 1 }]),
    ]
}
