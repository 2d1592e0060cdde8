use std::collections::BTreeSet;

use crdgen_base::{Error, Severity};
use crdgen_krm::{Comment, Editor, ResourceList, Stream};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

fn try_edit(
    text: &str,
    change: impl FnOnce(&mut Editor) -> Result<(), Error>,
) -> Result<String, String> {
    let mut stream = Stream::parse(text).unwrap();
    match stream.documents_mut()[0].edit(change) {
        Ok(()) => Ok(stream.to_string()),
        Err(error) => {
            assert_eq!(stream.to_string(), text);
            Err(error.to_string())
        }
    }
}

#[track_caller]
fn edit(text: &str, change: impl FnOnce(&mut Editor) -> Result<(), Error>) -> String {
    try_edit(text, change).unwrap_or_else(|error| panic!("{error}"))
}

/// Each case is a text, `set`, `insert` or `remove` with its path and JSON, and the result.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    let mut wrong = String::new();
    for (text, command, expected) in cases {
        let words: Vec<&str> = command.splitn(3, ' ').collect();
        let value: Value =
            words.get(2).map_or(Value::Null, |value| serde_json::from_str(value).unwrap());
        for newline in ["\n", "\r\n"].into_iter().take(if text.contains('\n') { 2 } else { 1 }) {
            let actual = try_edit(&text.replace('\n', newline), |root| match words[0] {
                "set" => root.set(words[1], &value),
                "insert" => root.insert(words[1], &value),
                _ => root.remove(words[1]),
            });
            if actual != Ok(expected.replace('\n', newline)) {
                wrong += &format!(
                    "{text:?}, {command}\n  expected {expected:?}\n  actual   {actual:?}\n"
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn new_scalar_keeps_the_style_of_the_old() {
    check(&[
        ("a:   'x'  # c\n", r#"set /a "it's""#, "a:   'it''s'  # c\n"),
        ("a: \"caf\\u00e9 1\"\n", r#"set /a "café 2""#, "a: \"caf\\u00e9 2\"\n"),
        ("a: x\n", r#"set /a "on""#, "a: \"on\"\n"),
        ("a: x\nb: 'y'\n", r#"set /a "1_0""#, "a: '1_0'\nb: 'y'\n"),
        ("a: x\n", r#"set /a "12:30""#, "a: \"12:30\"\n"),
        ("a: x\n", r#"set /a "2021-03-04""#, "a: \"2021-03-04\"\n"),
        ("a: 2020-01-01\n", r#"set /a "2021-03-04""#, "a: 2021-03-04\n"),
        ("a: !!int &n 8\n", "set /a 9", "a: !!int &n 9\n"),
        ("a: !!int &n 8\n", r#"set /a "x""#, "a: &n x\n"),
        ("a: !!str 0042\n", r#"set /a "0043""#, "a: !!str 0043\n"),
        ("a: !Ref x\n", r#"set /a "z""#, "a: !Ref z\n"),
        ("a: # c\nb: 1\n", "set /a 1", "a: 1 # c\nb: 1\n"),
        ("\u{feff}é: ü\n", r#"set /é "ß""#, "\u{feff}é: ß\n"),
        (
            "a: one two\n  three four\n",
            r#"set /a "one two three five""#,
            "a: one two\n  three five\n",
        ),
        (
            "a: >-\n  one two\n  three\n\n  four\n",
            r#"set /a "one 2 three\nfour""#,
            "a: >-\n  one 2\n  three\n\n  four\n",
        ),
        (
            "a: | # c\n    x\n  \n    y\n\nb: 1\n",
            r#"set /a "x\n\nz""#,
            "a: |- # c\n    x\n  \n    z\n\nb: 1\n",
        ),
        ("a: x # c\nb: 1\n", r#"set /a "x\ny\n""#, "a: | # c\n  x\n  y\nb: 1\n"),
        ("a: x\n    # c\n", r#"set /a "x\ny\n""#, "a: \"x\\ny\\n\"\n    # c\n"),
        ("a: | # c\n  x\nb: 1\n", "set /a 2", "a: 2 # c\nb: 1\n"),
        ("? a\n? b\n", "set /a 1", "? a\n: 1\n? b\n"),
        ("{a, b: }\n", "set /a 1", "{a: 1, b: }\n"),
    ]);
}

#[test]
fn value_that_is_there_already_changes_no_byte() {
    let text = "a: 0x10\nb: yes\nc: &c {k: 1.0}\nd: *c\ne: {<<: *c}\nf: ~\n";
    let same = json!({ "a": 16, "b": true, "c": { "k": 1 }, "d": { "k": 1.0 }, "e": { "k": 1 }, "f": null });
    assert_eq!(edit(text, |root| root.set("", &same)), text);
    assert_eq!(edit(text, |root| root.set("/d/k", &1)), text);
}

#[test]
fn new_entries_follow_their_surroundings() {
    check(&[
        ("a:\n    b: 1\n", r#"set /c {"d": [1]}"#, "a:\n    b: 1\nc:\n    d:\n    - 1\n"),
        ("a:\n  - 1\n", r#"set /c [{"d": 1, "e": []}]"#, "a:\n  - 1\nc:\n  - d: 1\n    e: []\n"),
        ("a: 'x'\n", r#"set /b "z""#, "a: 'x'\nb: 'z'\n"),
        ("a: 1", "set /b 2", "a: 1\nb: 2"),
        ("a: |\n  x", "set /b 2", "a: |-\n  x\nb: 2\n"),
        ("a:\n  b: 1\n  # foot\n\n# end\n", "set /c 2", "a:\n  b: 1\n  # foot\nc: 2\n\n# end\n"),
        ("a: # c\n", "set /a/b/c 1", "a: # c\n  b:\n    c: 1\n"),
        ("- 1 # c\n", r#"set /0 {"a": 1}"#, "- # c\n  a: 1\n"),
        ("a: # c\n  b: 1\n # d\n", "set /a 1", "a: 1 # c\n # d\n"),
        ("- - a\n", r#"insert /0/0 "z""#, "- - z\n  - a\n"),
        ("a:\n# one\n- 1\n", "insert /a/0 0", "a:\n- 0\n# one\n- 1\n"),
        ("# only this\n", "set /a 1", "# only this\na: 1\n"),
        ("--- # c\n", "set /a 1", "--- # c\na: 1\n"),
        ("a: {}\n", r#"set /a/b "x""#, "a: {b: x}\n"),
        ("a: [] # c\n", r#"insert /a/- {"b": 1}"#, "a: # c\n- b: 1\n"),
        ("a: { b: 1 }\n", r#"set /a/c "x,y""#, "a: { b: 1, c: \"x,y\" }\n"),
        ("[\n  1, # one\n  2 # two\n]\n", "insert /- 3", "[\n  1, # one\n  2, # two\n  3\n]\n"),
        ("[a: 1]\n", "set /0/b 2", "[{a: 1, b: 2}]\n"),
        ("{\"a\":1}", r#"set /b ["x","z"]"#, "{\"a\":1,\"b\":[\"x\",\"z\"]}"),
        (
            "{\n\t\"a\": \"\\ud83d\\ude00\"\n}\n",
            r#"set /b {"c": "x"}"#,
            "{\n\t\"a\": \"\\ud83d\\ude00\",\n\t\"b\": {\n\t\t\"c\": \"x\"\n\t}\n}\n",
        ),
    ]);
}

#[test]
fn removal_takes_the_entry_and_its_own_comments() {
    check(&[
        (
            "a: 1\n\n# loose\n\n# head\nb: 2 # line\n  # under\nc: 3\n",
            "remove /b",
            "a: 1\n\n# loose\n\nc: 3\n",
        ),
        ("# licence\na: 1\nb: 2\n", "remove /a", "# licence\nb: 2\n"),
        ("# one\n- 1\n- 2\n", "remove /0", "- 2\n"),
        ("- a: 1\n  b: 2\n", "remove /0/a", "- b: 2\n"),
        ("- a: 1\n  # c\n  b: 2\n", "remove /0/a", "-\n  # c\n  b: 2\n"),
        ("- a: 1\n- 2\n", "remove /0/a", "- {}\n- 2\n"),
        ("a: &x # c\n- 1\nb: *x\n", "remove /a/0", "a: &x [] # c\nb: *x\n"),
        ("a: |+\n  x\n\nb: 1\n\nc: 2\n", "remove /b", "a: |+\n  x\n\nc: 2\n"),
        ("[1, 2 , 3]", "remove /0", "[2 , 3]"),
        ("[\n  1, # one\n  # head\n  2 # two\n]\n", "remove /-1", "[\n  1 # one\n]\n"),
        ("{\n  \"a\": 1\n}\n", "remove /a", "{}\n"),
    ]);
}

#[test]
fn write_through_an_alias_leaves_the_anchor_alone() {
    let base = "a: &x\n  m: 0o640\n  t: !!str 1\n";
    let with = |rest: &str| format!("{base}{rest}");
    check(&[
        (&with("b: *x # c\n"), "set /b/k 1", &with("b: # c\n  m: 0o640\n  t: !!str 1\n  k: 1\n")),
        (&with("b:\n  <<: *x\n"), "set /b/m 1", &with("b:\n  <<: *x\n  m: 1\n")),
        (&with("b:\n  <<: *x\n  k: 1\n"), "remove /b/t", &with("b:\n  m: 0o640\n  k: 1\n")),
        ("a: &x 1\nb: *x\n", "set /b 2", "a: &x 1\nb: 2\n"),
    ]);
    let text = edit("a: &x {k: 1}\nb: *x\n", |root| {
        root.set("/a/k", &2)?;
        assert_eq!(root.node("/b/k")?.read::<u8>()?, 2);
        Ok(())
    });
    assert_eq!(text, "a: &x {k: 2}\nb: *x\n");
    assert_eq!(
        edit("a: &x 1\nb: *x\nc: 1\n", |root| root.remove("/a").and_then(|()| root.remove("/b"))),
        "c: 1\n"
    );
}

#[test]
fn failed_edit_names_its_line_and_changes_nothing() {
    for (text, path, parts) in [
        ("k: 1\na: &x 1\nb: *x\n", "/a", ["<text>:2:1", "`&x` at `/a`", "`/b`"]),
        ("k: 1\na:\n  host: 1\n", "/a/hots", ["<text>:2:1", "nothing at `/a/hots`", "`/a/host`"]),
        ("k: 1\na:\n  b: 1\n  b: 2\n", "/a", ["<text>:4:3", "`/a/b`", "duplicate"]),
        ("k: 1\n", "k", ["<text>:1", "no JSON pointer", "`/`"]),
    ] {
        let error = try_edit(text, |root| {
            root.set_comment("/k", Comment::Line, Some("first"))?;
            root.remove(path)
        });
        assert!(parts.iter().all(|part| error.as_ref().unwrap_err().contains(part)), "{error:?}");
    }
}

#[test]
fn a_key_that_stands_for_a_collection_is_refused() {
    for text in ["a: &x\n- 1\n- ? *x\n", "a: &x [1]\n*x : 2\n"] {
        let error = Stream::parse(text).err().unwrap().to_string();
        assert!(error.contains("a key cannot stand for a list or a map"), "{error}");
    }
    assert!(Stream::parse("a: &x b\n*x : 2\n").is_ok());
}

#[test]
fn aliases_that_multiply_or_loop_are_refused_when_read() {
    let levels: String = (1..40).map(|n| format!("l{n}: &l{n} [*l{0}, *l{0}]\n", n - 1)).collect();
    for text in [format!("l0: &l0 a\n{levels}"), "l0: &a [*a]\n".into()] {
        let stream = Stream::parse(&text).unwrap();
        let root = stream.documents()[0].root();
        assert!(root.read::<Value>().unwrap_err().to_string().contains("too large"));
        assert!(root.walk().count() < 200);
        assert_eq!(edit(&text, |root| root.set("/z", &1)), text + "z: 1\n");
    }
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
struct Pod {
    replicas: u8,
    note: Option<String>,
    containers: Vec<Container>,
    ports: Vec<Port>,
    zones: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Container {
    name: String,
    image: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Port {
    port: u16,
    to: u16,
}

fn update(text: &str, change: impl FnOnce(&mut Pod)) -> String {
    edit(text, |root| root.identify_by(["port"]).update("", change))
}

#[test]
fn comments_and_unknown_fields_follow_their_items() {
    let [a, b, c] = ["a", "b", "c"].map(|name| {
        format!("# about {name}\n- name: {name}\n  image: old # line {name}\n  extra: {name}\n")
    });
    let text = update(&format!("containers:\n{a}{b}{c}other: 1\n"), |pod| {
        pod.containers.remove(1);
        pod.containers.swap(0, 1);
        pod.containers[0].image = Some("new".into());
        pod.containers.insert(1, Container { name: "d".into(), image: None });
    });
    assert_eq!(text, format!("containers:\n{}- name: d\n{a}other: 1\n", c.replace("old", "new")));
    assert_eq!(
        update(&format!("containers:\n{a}"), |pod| pod.containers[0].name = "z".into()),
        format!("containers:\n{}", a.replace("name: a", "name: z"))
    );

    let text = update("ports:\n- {port: 1, to: 7} # one\n- {port: 2, to: 8} # two\n", |pod| {
        pod.ports = vec![Port { port: 2, to: 7 }]
    });
    assert_eq!(text, "ports:\n- {port: 2, to: 7} # two\n");
    assert_eq!(
        update("zones:\n- b # bee\n- a # ay\n", |pod| pod.zones.retain(|zone| zone != "a")),
        "zones:\n- b # bee\n"
    );
}

#[test]
fn defaults_and_none_are_not_spelt_out() {
    assert_eq!(update("other: 1\n", |_| {}), "other: 1\n");
    assert_eq!(
        update("other: 1\nnote: x\n", |pod| (pod.replicas, pod.note) = (2, None)),
        "other: 1\nreplicas: 2\n"
    );

    #[derive(Serialize, Deserialize)]
    struct Limit {
        #[serde(default = "ten")]
        most: Option<u8>,
    }
    fn ten() -> Option<u8> {
        Some(10)
    }
    assert_eq!(edit("a: 1\n", |root| root.write("", &Limit { most: None })), "a: 1\nmost: null\n");
    assert_eq!(
        edit("a: 1\n", |root| root.write("/status/limit", &Limit { most: Some(1) })),
        "a: 1\nstatus:\n  limit:\n    most: 1\n"
    );
}

#[test]
fn value_of_the_wrong_type_is_blamed_at_its_line() {
    let error = try_edit("replicas: 1\nports:\n- port: 1\n  to: x\n", |root| {
        root.update("", |_: &mut Pod| ())
    })
    .unwrap_err();
    assert!(error.contains("<text>:4:3") && error.contains("`/ports/0/to`"), "{error}");
}

#[test]
fn comments_can_be_read_and_set() {
    let text = "# top\na: # of a\n  # one\n  # two\n  b: 1  # line\n  # foot\n\n  c:\n  # item\n  - d: | # header\n      x\n";
    let stream = Stream::parse(text).unwrap();
    let root = stream.documents()[0].root();
    let found = root.walk().flat_map(|node| {
        [Comment::Head, Comment::Line, Comment::Foot]
            .map(|which| Some(format!("{} {which:?} {}", node.pointer(), node.comment(which)?)))
    });
    let expected = " Head top| Line of a|/a Head top|/a Line of a|/a/b Head one\ntwo|/a/b Line line|/a/b Foot foot|/a/c/0 Head item|/a/c/0 Line header|/a/c/0/d Head item|/a/c/0/d Line header";
    assert_eq!(found.flatten().collect::<Vec<_>>().join("|"), expected);
    assert_eq!(
        Vec::from_iter(root.at("/a").unwrap().fields().into_iter().map(|(key, _)| key)),
        ["b", "c"]
    );

    let text = edit("a:\n  b: 1   # old\n  c: [1]\n", |root| {
        root.set("/d", &1)?;
        root.set_comment("/d", Comment::Head, Some("new\n\nlines"))?;
        root.set_comment("/a/b", Comment::Line, Some("newer"))?;
        root.set_comment("/a/b", Comment::Foot, Some("foot"))
    });
    assert_eq!(text, "a:\n  b: 1   # newer\n  # foot\n\n  c: [1]\n# new\n#\n# lines\nd: 1\n");
    assert_eq!(
        edit("# h\na: 1 # l\n", |root| root.set_comment("/a", Comment::Line, None)),
        "# h\na: 1\n"
    );
    assert!(
        try_edit("a: [1, 2]\n", |root| root.set_comment("/a/0", Comment::Line, Some("x")))
            .unwrap_err()
            .contains("shares its line")
    );
}

#[test]
fn stray_line_ends_and_byte_order_marks_are_no_panic() {
    for text in ["\rb\n\r\r...\r\r-0b\n", "a: >-\r:  :s >  ", "-\n  # b\n\r\r...\rx\n"] {
        assert!(Stream::parse(text).unwrap_err().to_string().contains("carriage return"));
    }
    assert_eq!(
        edit(" #\n\u{feff} \n {a: 1, b: 2}", |root| root.remove("/a")),
        " #\n\u{feff} \n {b: 2}"
    );
}

#[test]
fn documents_are_edited_one_by_one() {
    let text = "\u{feff}# head\n---\na: 1\n... # end\n%YAML 1.2\n---\n# empty\n--- \na: 1\n";
    let mut stream = Stream::parse(text).unwrap();
    assert_eq!(stream.documents().len(), 3);
    stream.documents_mut()[2].edit(|root| root.set("/a", &2)).unwrap();
    assert_eq!(stream.documents()[2].root().at("/a").unwrap().location().line, 9);
    stream.push(&json!({ "b": [1] })).unwrap();
    assert_eq!(stream.to_string(), text.replace("--- \na: 1", "--- \na: 2\n---\nb:\n- 1"));
}

#[test]
fn a_document_follows_an_empty_one_that_is_closed() {
    for (text, separator) in
        [("a: 1\n---\n", ""), ("a: 1\n---\n...\n", "---\n"), ("a: 1\n--- !!null\n", "---\n")]
    {
        let mut stream = Stream::parse(text).unwrap();
        stream.push(&json!({ "b": 2 })).unwrap();
        assert_eq!(stream.to_string(), format!("{text}{separator}b: 2\n"));
    }
}

#[test]
fn function_reports_results() {
    let mut list = ResourceList::new(
        Stream::parse("kind: ResourceList\nitems:\n- {kind: Pod, metadata: {name: a}}\n").unwrap(),
    )
    .unwrap();
    list.report(Severity::Warning, "old", Some(0)).unwrap();
    list.report(Severity::Note, "done", None).unwrap();
    let results = "results:\n- message: old\n  severity: warning\n  resourceRef:\n    kind: Pod\n    name: a\n- message: done\n  severity: info\n";
    assert!(list.to_string().ends_with(results), "{list}");
    assert!(ResourceList::new(Stream::parse("kind: Pod").unwrap()).is_err());
}

/// As in kubectl's YAML library, which applies entries in the order written.
#[test]
fn merge_key_overrides_the_keys_above_it() {
    let text =
        "x: &x {k: 1, m: 1}\ny: &y {k: 2, n: 2}\nb:\n  k: 0 # mine\n  <<: [*x, *y]\n  m: 3\n";
    let read = |text: &str| {
        Stream::parse(text).unwrap().documents()[0]
            .root()
            .at("/b")
            .unwrap()
            .read::<Value>()
            .unwrap()
    };
    assert_eq!(read(text), json!({ "k": 1, "m": 3, "n": 2 }));

    let set = edit(text, |root| root.set("/b/k", &9));
    assert_eq!(read(&set), json!({ "k": 9, "m": 3, "n": 2 }));
    assert!(set.contains("k: 9 # mine"), "{set}");
    assert_eq!(read(&edit(text, |root| root.remove("/b/k"))), json!({ "m": 3, "n": 2 }));
}

#[test]
fn callback_fails_with_its_own_error() {
    let failure = try_edit("a: 1\n", |root| {
        root.set("/a", &2)?;
        Err(Error::custom("no quota left"))
    });
    assert_eq!(failure, Err("error[custom]: no quota left".to_owned()));
}
