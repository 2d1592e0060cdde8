//! Seeded patterns, as the server matches them and as Node matches those of the written JSON Schema.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Result, ensure};
use crdgen::{Artifact, Generator};
use fastrand::Rng;
use serde_json::{Value, json};

use super::derive::items;
use super::{number_from_env, require_none};
use crate::server::{Server, text};
use crate::tools;

const PATTERNS: usize = 1500;
const STRINGS: usize = 150;
/// Where the two dialects part, and enough plain syntax to join it.
const TOKENS: &str = r"a b K - _ : , é . . \s \S \w \W \d \b \B \. \- \_ \: \, \/ \# \x41 \x{e9} \101 \a \v \pL \p{Greek}
    \A \z ^ $ | * + ? {2} {1,} {,2} {02} { } ] ( ) (a|b) (?:.) (?i) (?s) (?m) (?P<n>a) \Qa.\E [a-c] [^a] []a] [^]a] [\s-a]
    [\w-.] [^\s] [\S] [^\S] [a\-c] [\_\:] [[] [[:alpha:]] [[:^space:]] [+--] [.] [a&&b]";
const CHARACTERS: &str = "aabAKk-_:,.#/[]{}2 \t\n\r\x0b\x07éΩ\u{a0}\u{2028}\u{212a}\u{feff}🔥";
/// It prints, for each string, the fields whose patterns refuse it.
const MATCHER: &str = "const [schema, strings] = process.argv.slice(1).map(file => require(file));
    const fields = Object.entries(schema.properties.spec.properties).filter(([, it]) => it.pattern);
    const refusing = text => fields.filter(([, it]) => !new RegExp(it.pattern, 'u').test(text));
    console.log(JSON.stringify(strings.map(text => refusing(text).map(([name]) => name))));";

fn crd(patterns: &[String]) -> Value {
    let field =
        |(index, pattern)| (format!("p{index}"), json!({ "type": "string", "pattern": pattern }));
    let spec = json!({ "type": "object", "properties": Value::from_iter(patterns.iter().enumerate().map(field)) });
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": spec } } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": { "name": "sieves.patterns.example.com" },
        "spec": {
            "group": "patterns.example.com", "scope": "Cluster", "names": { "kind": "Sieve", "plural": "sieves" },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    })
}

/// The fields that a refusal names, such as `p7`.
fn blamed(status: &Value) -> BTreeSet<String> {
    let is_ours =
        |word: &&str| word.strip_prefix('p').is_some_and(|it| it.parse::<usize>().is_ok());
    let causes = items(&status["details"]["causes"]).iter();
    let words = causes.flat_map(|cause| text(&cause["field"]).split(['.', '[', ']']));
    words.filter(is_ours).map(str::to_owned).collect()
}

pub fn agree_with_node(server: &Server) -> Result<String> {
    let rng = &mut Rng::with_seed(number_from_env("SEED", 0)?);
    let (tokens, characters) =
        (Vec::from_iter(TOKENS.split_whitespace()), Vec::from_iter(CHARACTERS.chars()));
    let pattern = |_| {
        let body =
            String::from_iter((0..rng.usize(1..4)).map(|_| tokens[rng.usize(..tokens.len())]));
        if rng.bool() { format!("^{body}$") } else { body }
    };
    let mut patterns = Vec::from_iter((0..PATTERNS).map(pattern));
    let invalid = server.judge(&crd(&patterns))?.err().map(|it| blamed(&it)).unwrap_or_default();
    let mut names = (0..).map(|index| format!("p{index}"));
    patterns.retain(|_| names.next().is_some_and(|name| !invalid.contains(&name)));
    let longer = |_| {
        String::from_iter((0..rng.usize(..4)).map(|_| characters[rng.usize(..characters.len())]))
    };
    let strings =
        Vec::from_iter(characters.iter().map(char::to_string).chain((0..STRINGS).map(longer)));

    let (crd, dir) = (crd(&patterns), tempfile::tempdir()?);
    let [crd_file, strings_file, schema_file] =
        ["crd.json", "strings.json", "patterns.example.com/sieve_v1.json"]
            .map(|it| dir.path().join(it));
    std::fs::write(&crd_file, crd.to_string())?;
    std::fs::write(&strings_file, json!(strings).to_string())?;
    Generator::new()
        .path(crd_file)
        .output_of(Artifact::Schema, dir.path())
        .json_schemas()?
        .write()?;
    let schema: Value = serde_json::from_str(&std::fs::read_to_string(&schema_file)?)?;
    let written = |index: usize| {
        schema["properties"]["spec"]["properties"][format!("p{index}")]["pattern"].as_str()
    };
    let by_node = tools::output(
        Command::new("node").args(["-e", MATCHER]).args([schema_file, strings_file]),
    )?;
    let by_node: Vec<BTreeSet<String>> = serde_json::from_str(&by_node)?;

    server.install([&crd].into_iter())?;
    let kept = Vec::from_iter((0..patterns.len()).filter(|index| written(*index).is_some()));
    let mut faults = Vec::new();
    for (string, by_node) in strings.iter().zip(by_node) {
        let spec = Value::from_iter(kept.iter().map(|index| (format!("p{index}"), json!(string))));
        let by_server = server.store(&crd, &spec)?.err().map(|it| blamed(&it)).unwrap_or_default();
        for name in by_server.symmetric_difference(&by_node) {
            let index: usize = name[1..].parse()?;
            faults.push(format!(
                "`{}` and {:.80?} differ on {string:?}",
                patterns[index],
                written(index)
            ));
        }
    }
    require_none(&faults)?;
    ensure!(kept.len() > patterns.len() * 9 / 10, "only {} patterns are written", kept.len());
    Ok(format!(
        "{} of {} patterns are written, and Node and the server agree on {} strings",
        kept.len(),
        patterns.len(),
        strings.len()
    ))
}
