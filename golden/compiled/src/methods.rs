//! Calls every function of the stubs. rustc computes each default here, and crdgen must agree.

use std::borrow::{Borrow, Cow};
use std::cell::{Cell, RefCell};
use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fmt::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::num::{NonZeroI8, NonZeroU8};
use std::ops::{Not, RangeInclusive};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, LazyLock, Mutex, RwLock};
use std::time::Duration;

use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::core::{ListMerge, MapMerge, Reason, Rule, StructMerge};
use kube::{CustomResource, KubeSchema};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::{SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Number, Value, json};
use serde_with::base64::Base64;
use serde_with::{
    DefaultOnError, DefaultOnNull, DisplayFromStr, DurationMilliSeconds, DurationSeconds,
    NoneAsEmptyString, serde_as,
};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, KubeSchema)]
#[kube(group = "example.com", version = "v1", kind = "Methods", namespaced)]
pub struct MethodsSpec {
    results: Results,
    #[x_kube(validation = ("self > 0", "is not positive"), validation = &"self < 9"[..])]
    #[x_kube(validation = Rule::new("self != 3").reason(Reason::FieldValueForbidden))]
    ruled: i32,
    #[x_kube(validation = Rule::new("self.n >= oldSelf.value().n").field_path(".n").optional_old_self(true))]
    #[x_kube(merge_strategy = StructMerge::Atomic)]
    object: Pair,
    #[x_kube(merge_strategy = ListMerge::Set)]
    list: Vec<i32>,
    #[x_kube(merge_strategy = MapMerge::Granular)]
    map: BTreeMap<String, i32>,
    adapted: Adapted,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
struct Results {
    #[serde(default = "comparisons")]
    #[schemars(schema_with = "anything")]
    comparisons: Value,
    #[serde(default = "pointers")]
    #[schemars(schema_with = "anything")]
    pointers: Value,
    #[serde(default = "options")]
    #[schemars(schema_with = "anything")]
    options: Value,
    #[serde(default = "results")]
    #[schemars(schema_with = "anything")]
    results: Value,
    #[serde(default = "integers")]
    #[schemars(schema_with = "anything")]
    integers: Value,
    #[serde(default = "floats")]
    #[schemars(schema_with = "anything")]
    floats: Value,
    #[serde(default = "durations")]
    #[schemars(schema_with = "anything")]
    durations: Value,
    #[serde(default = "text")]
    #[schemars(schema_with = "anything")]
    text: Value,
    #[serde(default = "formats")]
    #[schemars(schema_with = "anything")]
    formats: Value,
    #[serde(default = "paths")]
    #[schemars(schema_with = "anything")]
    paths: Value,
    #[serde(default = "addresses")]
    #[schemars(schema_with = "anything")]
    addresses: Value,
    #[serde(default = "iterators")]
    #[schemars(schema_with = "anything")]
    iterators: Value,
    #[serde(default = "lists")]
    #[schemars(schema_with = "anything")]
    lists: Value,
    #[serde(default = "maps")]
    #[schemars(schema_with = "anything")]
    maps: Value,
    #[serde(default = "json_values")]
    #[schemars(schema_with = "anything")]
    json_values: Value,
    #[serde(default = "serializers")]
    #[schemars(schema_with = "anything")]
    serializers: Value,
    #[serde(default = "schemas")]
    #[schemars(schema_with = "anything")]
    schemas: Value,
    #[serde(default = "old_schemas")]
    #[schemars(schema_with = "anything")]
    old_schemas: Value,
    #[serde(default = "libraries")]
    #[schemars(schema_with = "anything")]
    libraries: Value,
    #[schemars(schema_with = "own_root")]
    own_root: Value,
    #[schemars(schema_with = "own_generator")]
    generated: Vec<i32>,
    #[schemars(transform = RecursiveTransform(untitled))]
    transformed: Vec<Pair>,
}

fn anything(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "x-kubernetes-preserve-unknown-fields": true })
}

#[derive(
    Serialize, Deserialize, Clone, Copy, Debug, Default, JsonSchema, PartialEq, Eq, PartialOrd, Ord,
)]
#[schemars(title = "A pair")]
struct Pair {
    n: i32,
    #[serde(default)]
    on: bool,
}

fn comparisons() -> Value {
    let (low, high, mut text) =
        (Pair { n: 1, on: true }, Pair { n: 2, on: false }, String::from("a"));
    json!([
        [
            low != high,
            low < high,
            low <= high,
            low > high,
            low >= high,
            &low < &high,
            &low == &high,
            &mut text == &String::from("a")
        ],
        [
            low.max(high),
            low.min(high),
            high.clamp(low, low),
            std::cmp::max(low, high),
            std::cmp::min(low, high)
        ],
        [
            low.cmp(&high).reverse() as i8,
            Ordering::Equal.then(Ordering::Less) as i8,
            Ordering::Greater.reverse() as i8
        ],
        [
            text == "a",
            text == *"b",
            *"a" == text,
            "b" == text,
            (1, "b") < (1, "c"),
            vec![1, 2] < vec![1],
            Some(0) > None
        ],
        [(true).not(), (&false).not()],
    ])
}

fn pointers() -> Value {
    static LAZY: LazyLock<String> = LazyLock::new(|| "lazy".to_owned());
    let (mut a, mut b, mut boxed) = (1, 2, Box::new(3));
    std::mem::swap(&mut a, &mut b);
    *boxed.as_mut() += 1;
    drop(Box::<u8>::from(1));
    let (borrowed, owned): (Cow<str>, Cow<str>) = ("b".into(), String::from("o").into());
    json!([
        [
            std::mem::take(&mut a),
            std::mem::replace(&mut b, 7),
            a,
            b,
            *boxed,
            *boxed.as_ref(),
            std::convert::identity(5),
            a.to_owned()
        ],
        [
            Box::<str>::from("s"),
            Box::<str>::from(String::from("t")),
            String::from("u").into_boxed_str()
        ],
        [vec![1].into_boxed_slice()],
        [*Arc::new(1), *Rc::new(2), *Arc::<i32>::from(3), i32::from(4)],
        [Arc::<str>::from("a"), Arc::<str>::from(String::from("b")), Rc::<str>::from("c")],
        [
            borrowed.len(),
            owned.as_ref() as &str,
            Cow::<str>::default(),
            String::from(owned.clone()),
            borrowed.into_owned()
        ],
        [
            Cell::new(1),
            RefCell::new(2),
            Mutex::new(3),
            RwLock::new(4),
            AtomicU8::new(5),
            LAZY.len()
        ],
    ])
}

fn options() -> Value {
    let (some, none, text) = (Some(2), None::<i32>, Some(String::from("t")));
    let (mut slot, mut list) = (none, Some(vec![1]));
    let filled = [
        *slot.get_or_insert(1),
        *slot.get_or_insert_with(|| 2),
        *slot.insert(3),
        *slot.get_or_insert_default(),
    ];
    slot.iter_mut().for_each(|number| *number += 1);
    list.as_deref_mut().unwrap()[0] = 9;
    json!([
        [some.is_some(), some.is_none(), some.is_some_and(|n| n > 2), none.is_none_or(|n| n > 2)],
        [
            some.expect("set"),
            none.unwrap_or(1),
            none.unwrap_or_default(),
            none.map_or_else(|| 4, |n| n),
            some.iter().count()
        ],
        [
            some.and_then(|n| Some(n + 1)),
            some.filter(|n| *n > 2),
            none.or(some),
            none.or_else(|| Some(5)),
            Some(some).flatten(),
            Option::from(6) as Option<i32>
        ],
        [
            some.zip(Some('x')),
            text.as_deref(),
            text.as_ref().cloned(),
            some.as_ref().copied(),
            (true).then(|| 1),
            (false).then_some(1)
        ],
        [
            none.ok_or("e"),
            none.ok_or_else(|| "f"),
            filled,
            list,
            slot.replace(8),
            slot.take(),
            slot
        ],
    ])
}

fn results() -> Value {
    let (good, bad): (Result<i32, i32>, Result<i32, i32>) = (Ok(1), Err(2));
    json!([
        [
            good.is_ok(),
            good.is_err(),
            good.expect("fine"),
            bad.unwrap_or(3),
            bad.unwrap_or_default(),
            bad.unwrap_or_else(|e| e * 2)
        ],
        [good.map(|n| n + 1), bad.map_err(|e| e + 1), good.and_then(|_| bad)],
        [
            ([good, bad]).into_iter().collect::<Result<Vec<_>, _>>(),
            ([Some(1), Some(2)]).into_iter().collect::<Option<Vec<_>>>()
        ],
    ])
}

fn integers() -> Value {
    let narrow: Result<u8, _> = 300i32.try_into();
    json!([
        [
            i8::MIN,
            u16::MAX,
            i64::MAX,
            u64::MAX,
            (-7i32).abs(),
            3u32.pow(4),
            7u8.div_ceil(2),
            -7 / 2,
            -7 % 2,
            !5u8,
            1u8 << 7,
            -16i8 >> 2
        ],
        [
            250u8.checked_add(9),
            2u8.checked_sub(1),
            16u8.checked_mul(16),
            250u8.saturating_add(9),
            2u8.saturating_sub(3),
            (-99i8).saturating_mul(2)
        ],
        [
            250u8.wrapping_add(9),
            2u8.wrapping_sub(3),
            99i8.wrapping_mul(3),
            300i32 as u8,
            -1i8 as u32,
            3.9f64 as u8,
            -3.9f64 as u8,
            'a' as u32,
            98 as char
        ],
        [
            u64::from(7u8),
            f64::from(7u8),
            u8::from(true),
            narrow.is_err(),
            "12".parse::<u8>().ok(),
            "-0".parse::<u8>().ok(),
            "+7".parse::<i8>().ok(),
            "300".parse::<u8>().ok()
        ],
        [
            NonZeroU8::new(0),
            NonZeroU8::MIN,
            NonZeroI8::MIN,
            NonZeroU8::MAX.get(),
            NonZeroU8::try_from(3).ok()
        ],
    ])
}

fn floats() -> Value {
    json!([
        [
            f32::MAX as f64 > 3e38,
            f64::MIN < -1e308,
            (-1.5f64).abs(),
            1.5f64.floor(),
            1.5f64.ceil(),
            2.5f32.round(),
            (-1.5f64).trunc(),
            2f32.sqrt(),
            1.5f32.powi(2)
        ],
        [
            1f64.max(2.0),
            1f64.min(2.0),
            0.1f32 + 0.2,
            0.1 + 0.2,
            16_777_217 as f32,
            0.1f64 as f32,
            7.5 % 2.0,
            "1e3".parse::<f32>().ok()
        ],
    ])
}

fn durations() -> Value {
    let span = Duration::new(1, 2_500_000_000);
    json!([
        [
            Duration::ZERO,
            Duration::from_hours(1),
            Duration::from_mins(2),
            Duration::from_millis(1500),
            Duration::from_micros(7),
            Duration::from_nanos(8)
        ],
        [
            span.as_secs(),
            span.as_secs_f64(),
            span.as_millis(),
            span.as_micros(),
            span.subsec_millis(),
            span.subsec_nanos(),
            span.is_zero()
        ],
        [span + span, span - Duration::from_secs(1), span * 3, span / 3, 2 * span],
    ])
}

fn text() -> Value {
    let (line, mut built, comma) = (" Añb, c,d ", String::with_capacity(1), String::from(","));
    built.push('x');
    built += "y";
    write!(built, "{}", 1).unwrap();
    json!([
        [
            line.len(),
            line.trim(),
            line.trim_start(),
            line.trim_end(),
            line.to_lowercase(),
            line.to_uppercase(),
            line.to_ascii_lowercase(),
            line.to_ascii_uppercase()
        ],
        [
            "ab".repeat(2),
            line.is_empty(),
            &line[1..4],
            &line[..2],
            &line[7..],
            &line[..=1],
            &line[1..=1],
            &line[..],
            "a\nb\r\n".lines().collect::<Vec<_>>()
        ],
        [
            line.split(&comma).collect::<Vec<_>>(),
            line.splitn(2, &",").collect::<Vec<_>>(),
            line.split_whitespace().collect::<Vec<_>>(),
            line.split_once(','),
            line.rsplit_once(",")
        ],
        [
            line.find('b'),
            line.rfind(','),
            line.contains("c,"),
            line.starts_with(' '),
            line.ends_with("x"),
            "--a--".trim_matches('-'),
            line.replace(',', ";")
        ],
        [
            "Ab".eq_ignore_ascii_case("aB"),
            "ñ".bytes().collect::<Vec<_>>(),
            "ab".chars().rev().collect::<String>(),
            "true".parse::<bool>().ok(),
            "s".parse::<String>().ok()
        ],
        [
            built.len(),
            built.is_empty(),
            String::from(&built) + "z",
            String::from('c'),
            String::new(),
            built.as_str(),
            Borrow::<str>::borrow(&built),
            built.clone().into_bytes()
        ],
        "aZ9 é"
            .chars()
            .map(|c| json!([
                [
                    c.is_alphabetic(),
                    c.is_alphanumeric(),
                    c.is_lowercase(),
                    c.is_uppercase(),
                    c.is_whitespace(),
                    c.is_ascii_alphanumeric()
                ],
                [c.to_ascii_lowercase(), c.to_ascii_uppercase()],
            ]))
            .collect::<Vec<_>>(),
    ])
}

struct Padded;

impl fmt::Display for Padded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad("pad")
    }
}

fn formats() -> Value {
    let name = String::from("é\"");
    json!([
        format!(
            "{0:5}|{0:<5}|{0:^5}|{0:+}|{0:05}|{1:#x}|{1:X}|{1:#010b}|{1:o}|{2:x}|{{}}",
            -42, 171u8, -1i16
        ),
        format!("{:.2}|{:8.3}|{}|{:?}|{}|{:+.0}|{:?}", 1.005, 2.5f32, 1e21, 1.0, 0.1f32, 2.5, 1e-7),
        format!(
            "{name:*>4}|{name:.1}|{name:?}|{:6}|{:>3}|{:?}|{Padded:^7}|{n}",
            true,
            'c',
            '\n',
            n = 1
        ),
        format!(
            "{:?}|{:?}|{:?}|{:?}",
            Pair::default(),
            Some(vec![(1,)]),
            (Ordering::Less, [name.clone()]),
            Ok::<u8, ()>(1)
        ),
        1.to_string(),
        (&"a").to_string(),
    ])
}

fn paths() -> Value {
    let (mut path, name) = (PathBuf::new(), String::from("c"));
    path.push("/a/");
    let joined = path.join(&name).join(PathBuf::from(String::from("d")));
    json!([
        [
            joined.as_path().to_owned(),
            path.join("/e"),
            PathBuf::from(Path::new("f")),
            Path::new("").join("g")
        ],
        [
            joined.to_str(),
            joined.to_string_lossy(),
            joined.display().to_string(),
            Path::new("h").is_absolute()
        ],
    ])
}

fn addresses() -> Value {
    let any = IpAddr::from(Ipv4Addr::UNSPECIFIED);
    json!([
        [
            Ipv4Addr::LOCALHOST.to_string(),
            any.to_string(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED),
            "0:0::1".parse::<IpAddr>().ok(),
            "1.2.3.04".parse::<Ipv4Addr>().ok()
        ],
        [
            SocketAddr::new(IpAddr::V6(Ipv6Addr::LOCALHOST), 80),
            SocketAddr::from(([10, 0, 0, 1], 53)).to_string(),
            "1.2.3.4:5".parse::<SocketAddr>().ok()
        ],
    ])
}

fn iterators() -> Value {
    let (list, mut seen, mut rest) = ([3, 1, 4, 1], Vec::new(), 1..=4);
    let lazy: Vec<i32> = (1..)
        .map(|n| {
            seen.push(n);
            n * 2
        })
        .take(2)
        .collect();
    let first: Vec<i32> = Iterator::next(&mut &mut rest).into_iter().collect();
    json!([
        [
            lazy,
            seen,
            first,
            rest.rev().collect::<Vec<_>>(),
            (0..3).rev().collect::<Vec<_>>(),
            (0..9).step_by(4).skip(1).collect::<Vec<_>>()
        ],
        [
            list.iter()
                .copied()
                .filter(|n| *n > 1)
                .chain(std::iter::once(9))
                .chain(std::iter::empty())
                .rev()
                .collect::<Vec<_>>(),
            list.iter().cloned().take_while(|n| *n > 1).collect::<Vec<_>>()
        ],
        [
            list.iter().flat_map(|n| std::iter::repeat(n).take(2)).count(),
            ([Some(1), None]).into_iter().flatten().collect::<Vec<_>>(),
            list.iter().enumerate().last()
        ],
        [
            list.iter().sum::<i32>(),
            list.into_iter().product::<i32>(),
            list.iter().max(),
            list.iter().min(),
            list.iter().fold(0, |sum, n| sum * 10 + n)
        ],
        [
            list.iter().find(|n| **n < 3),
            list.iter().position(|n| *n == 4),
            list.iter().any(|n| *n > 3),
            list.iter().all(|n| *n > 1),
            list.iter().nth(9)
        ],
        [
            (0..2).contains(&2),
            RangeInclusive::new(0, 2).contains(&2),
            (1..=5).start(),
            (1..=5).end(),
            1..2,
            1..=2
        ],
    ])
}

fn lists() -> Value {
    let (mut list, mut other, array) = (Vec::with_capacity(1), Vec::from([5, 5]), [2, 1]);
    list.extend_from_slice(&array);
    list.append(&mut other);
    list.insert(1, 7);
    list[0] += 1;
    *list.get_mut(1).unwrap() += 1;
    for item in &mut list {
        *item += 1;
    }
    let mut changed = [
        list.clone(),
        list.clone(),
        list.clone(),
        list.clone(),
        list.clone(),
        list.clone(),
        list.clone(),
    ];
    changed[0].sort_unstable();
    changed[1].sort_by_key(|n| n % 2);
    changed[2].reverse();
    changed[3].retain(|n| n % 2 == 0);
    changed[4].dedup();
    changed[5].truncate(1);
    changed[6].clear();
    let mut queue = VecDeque::new();
    queue.push_back(1);
    json!([
        [
            changed,
            list.first(),
            list.last(),
            list.contains(&9),
            &list[1..3],
            list.as_slice().is_empty(),
            array.as_slice().to_owned(),
            array.map(|n| n * 2)
        ],
        [
            (&list).into_iter().count(),
            (&array).into_iter().count(),
            list[..].into_iter().count(),
            list.remove(0),
            list.pop(),
            list.is_empty()
        ],
        [
            (["a", "b"]).concat(),
            vec![String::from("a"); 2].join("-"),
            Vec::from(&array[..]),
            Vec::from("ab")
        ],
        [
            queue.is_empty(),
            queue,
            VecDeque::from(vec![2]),
            VecDeque::from([3]),
            VecDeque::from_iter(4..6)
        ],
        match &list[..] {
            [first, rest @ .., 6] => json!([first, rest]),
            _ => json!(null),
        },
    ])
}

fn maps() -> Value {
    let (mut map, mut hashed) = (BTreeMap::from([(10, 1), (9, 2)]), HashMap::with_capacity(1));
    map.append(&mut BTreeMap::from_iter([(8, 3)]));
    *map.entry(7).or_insert(4) += 1;
    *map.entry(9).and_modify(|n| *n *= 10).or_default() += 1;
    map.values_mut().for_each(|n| *n += 100);
    for (key, value) in &mut map {
        *value += key;
    }
    map.retain(|key, _| *key != 8);
    hashed.insert(String::from("a"), 1);
    let (mut emptied, mut ordered) =
        (map.clone(), indexmap::IndexMap::from([("z", 1), ("y", 2), ("x", 3)]));
    emptied.clear();
    ordered.shift_remove("z");
    let mut set = BTreeSet::from([7]);
    set.clear();
    set.extend([3, 1, 2]);
    set.retain(|n| *n != 2);
    json!([
        [
            map.len(),
            emptied.is_empty(),
            map[&9],
            map == emptied,
            hashed == hashed.clone(),
            hashed.get("a"),
            hashed.keys().next(),
            (&map).into_iter().next(),
            map.keys().collect::<Vec<_>>()
        ],
        [
            map.clone().into_values().collect::<Vec<_>>(),
            map.clone().into_iter().last(),
            ordered.values().collect::<Vec<_>>(),
            map.remove(&7),
            map
        ],
        [
            set.len(),
            set.is_empty(),
            set.contains(&3),
            (&set).into_iter().next(),
            set.insert(0),
            set.remove(&3),
            set,
            serde_json::from_str::<BTreeSet<u8>>("[2, 1, 2]").ok()
        ],
    ])
}

fn json_values() -> Value {
    let mut value = json!({ "a": [1, -2, 0.5], "b": { "c/d": "text" }, "e": true });
    value["f"]["g"] = Value::from(vec![Some(1), None]);
    value["a"][0] = 3.into();
    value[String::from("h")] = Value::from(&["x"][..]);
    value["a"].as_array_mut().unwrap().push(Value::from([0.25f32]));
    *value.pointer_mut("/a/1").unwrap() = Value::from(Number::from(-4));
    let taken = value.get_mut("e").unwrap().take();
    let mut map = Map::new();
    map.entry("k").or_insert(Value::from(Cow::from("v")));
    json!([
        [
            taken.is_boolean(),
            taken.is_number(),
            taken.is_string(),
            value.is_object(),
            value["z"].is_null(),
            taken.as_bool(),
            value.get(String::from("z"))
        ],
        [
            value["a"][1].as_i64(),
            value["a"][1].as_u64(),
            value["a"][2].as_f64(),
            value.pointer("/b/c~1d"),
            value.pointer("/a/01"),
            Number::from_f64(1.5)
        ],
        [
            value["h"][0] == "x",
            value["h"][0] == *"y",
            value["h"][0] == String::from("x"),
            taken == true,
            value["a"][0] == 3
        ],
        [
            Value::from(map),
            Value::from(String::from("s")),
            Value::from(false),
            Value::from_iter(1..3),
            serde_json::to_value(Pair::default()).ok()
        ],
        [serde_json::from_value::<Pair>(json!({ "n": 4 })).ok(), value],
    ])
}

struct Written(u8);

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            0 => {
                let is_readable = to.is_human_readable();
                to.serialize_bool(is_readable)
            }
            1 => to.serialize_i8(-1),
            2 => to.serialize_i16(-2),
            3 => to.serialize_i32(-3),
            4 => to.serialize_i64(-4),
            5 => to.serialize_u8(5),
            6 => to.serialize_u16(6),
            7 => to.serialize_u32(7),
            8 => to.serialize_u64(8),
            9 => to.serialize_f32(0.1),
            10 => to.serialize_f64(0.1),
            11 => to.serialize_char('c'),
            12 => to.serialize_bytes(b"ab"),
            13 => to.serialize_none(),
            14 => to.serialize_unit(),
            15 => to.serialize_newtype_struct("Name", "inner"),
            16 => to.serialize_unit_variant("Name", 0, "Variant"),
            17 => to.collect_str(&Padded),
            18 => to.collect_seq(1..3),
            19 => {
                let mut items = to.serialize_seq(None)?;
                items.serialize_element(&1)?;
                items.end()
            }
            20 => {
                let mut items = to.serialize_tuple(1)?;
                items.serialize_element("a")?;
                items.end()
            }
            21 => {
                let mut entries = to.serialize_map(None)?;
                entries.serialize_entry("k", &1)?;
                entries.end()
            }
            22 => {
                let mut fields = to.serialize_struct("Name", 1)?;
                fields.serialize_field("f", &2)?;
                fields.end()
            }
            _ => Pair::default().serialize(to),
        }
    }
}

fn serializers() -> Value {
    json!((0..24).map(Written).collect::<Vec<_>>())
}

fn schemas() -> Value {
    let (mut closed, mut schema) =
        (Schema::from(false), Schema::try_from(json!({ "a": { "b": 1 } })).unwrap());
    closed.insert("k".into(), 1.into());
    *schema.pointer_mut("/a/b").unwrap() = 2.into();
    schema.get_mut("a").unwrap()["c"] = 3.into();
    json!([
        [
            Schema::from(true).as_bool(),
            schema.as_object().map(Map::len),
            schema.get("a"),
            schema.pointer("/a/b"),
            schema.as_value(),
            Schema::default().to_value()
        ],
        [Value::from(Schema::from(Map::new())), closed.remove("k"), closed],
    ])
}

fn old_schemas() -> Value {
    use schemars08::schema::{InstanceType, Schema, SchemaObject};
    let mut object = SchemaObject::from(Schema::from(false));
    object.instance_type = Some(vec![InstanceType::Integer, InstanceType::Null].into());
    object.metadata().read_only = true;
    object.subschemas().any_of = Some(vec![Schema::from(true).into_object().into()]);
    object.number().maximum = Some(1.5);
    object.string().max_length = Some(2);
    object.array().items = Some(Schema::Bool(true).into());
    object.object().required.insert("a".into());
    let read: Schema = serde_json::from_value(
        json!({ "type": "object", "default": null, "properties": { "a": true }, "x-more": 1 }),
    )
    .unwrap();
    json!([object, read])
}

fn own_generator(_: &mut SchemaGenerator) -> Schema {
    SchemaSettings::openapi3()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator()
        .subschema_for::<Vec<i32>>()
}

#[derive(JsonSchema)]
#[schemars(rename = "Renamed")]
struct Rooted {
    a: Option<u8>,
}

fn own_root(_: &mut SchemaGenerator) -> Schema {
    SchemaSettings::openapi3()
        .with(|settings| settings.inline_subschemas = true)
        .with(|settings| settings.meta_schema = None)
        .with_transform(kube::core::schema::StructuralSchemaRewriter)
        .into_generator()
        .into_root_schema_for::<Rooted>()
}

fn untitled(schema: &mut Schema) {
    schema.remove("title");
}

#[derive(Serialize)]
struct Timeouts(
    #[serde(with = "humantime_serde")] Duration,
    #[serde(with = "humantime_serde")] Option<Duration>,
);

#[derive(derive_more::Display)]
#[display("<{_0}>")]
struct Bracketed(u8);

fn libraries() -> Value {
    json!([
        [
            Timeouts(Duration::new(70_000_000, 1_002_003), None),
            Timeouts(Duration::ZERO, Some(Duration::from_secs(86_400)))
        ],
        [
            semver::Version::new(1, 2, 3).to_string(),
            "1.0.0-rc.1+b".parse::<semver::Version>().ok(),
            semver::Version::parse("1").ok()
        ],
        [
            url::Url::parse("http://a.example:8080").unwrap().as_str(),
            "https://10.0.0.1/a/b".parse::<url::Url>().unwrap().to_string(),
            uuid::Uuid::default()
        ],
        [
            regex::Regex::new("^a$").unwrap().as_str(),
            regex::Regex::new("b").unwrap().to_string(),
            smol_str::SmolStr::from("s")
        ],
        [
            bytes::Bytes::default().is_empty(),
            smallvec::SmallVec::<[u8; 2]>::default().is_empty(),
            Bracketed(1).to_string()
        ],
        [ByteString(b"a".to_vec()), ByteString(b"ab?>".to_vec()), IntOrString::default()],
    ])
}

#[serde_as]
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, smart_default::SmartDefault)]
#[serde(default)]
struct Adapted {
    #[serde_as(as = "Option<DisplayFromStr>", no_default)]
    #[default(Some(1))]
    shown: Option<u8>,
    #[serde_as(as = "NoneAsEmptyString")]
    empty: Option<u8>,
    #[serde_as(as = "Base64")]
    #[default(vec![1, 2])]
    bytes: Vec<u8>,
    #[serde_as(as = "DefaultOnNull<DefaultOnError>")]
    lenient: i32,
    #[serde_as(as = "Vec<DurationSeconds<u64>>")]
    #[default(vec![Duration::from_millis(1500), Duration::from_millis(1499)])]
    seconds: Vec<Duration>,
    #[serde_as(as = "BTreeMap<_, DurationMilliSeconds<u64>>")]
    #[default(BTreeMap::from([("a".into(), Duration::from_secs(2))]))]
    millis: BTreeMap<String, Duration>,
    #[serde(with = "either::serde_untagged_optional")]
    #[schemars(with = "Option<u8>")]
    #[default(Some(either::Left(2)))]
    either: Option<either::Either<u8, u8>>,
    #[serde(with = "serde_yaml::with::singleton_map")]
    #[schemars(with = "Vec<u8>")]
    #[default(vec![3])]
    singleton: Vec<u8>,
}
