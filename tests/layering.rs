//! Holds the arrows of `docs/architecture.md`. Between crates, cargo does that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

use crate::support::repository;

/// Each part may use only those before it, so there is no circle.
const LIBRARY: &[&str] = &[
    "pool",
    "model",
    "schema",
    "manifest",
    "source",
    "settings",
    "build_script",
    "output",
    "reference",
    "pipeline",
    "generator",
    "commands",
    "cli",
];
const SOURCE: &[&str] = &[
    "lookup",
    "syntax",
    "files",
    "cfg",
    "cargo",
    "project",
    "declarations",
    "kube",
    "rewrite",
    "names",
    "expand",
    "types",
    "bodies",
    "eval",
    "api_calls",
    "lower",
];

/// What `lib.rs` exports, by the part that defines it.
const EXPORTS: &[(&str, &str)] = &[
    ("Artifact", "settings"),
    ("Format", "settings"),
    ("Output", "output"),
    ("Generator", "generator"),
];

/// Every path in the tokens, with `use` trees spelt out.
fn paths(tokens: TokenStream, prefix: &[String], found: &mut Vec<Vec<String>>) {
    let mut path = prefix.to_vec();
    let mut follows_colon = false;
    for token in tokens {
        let is_colon = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':');
        if !is_colon && !follows_colon {
            found.push(std::mem::replace(&mut path, prefix.to_vec()));
        }
        match token {
            // After the colon of `name: crate::Type`, a path begins.
            TokenTree::Ident(name)
                if name == "crate"
                    || (name == "super" && path.last().is_none_or(|last| last != "super")) =>
            {
                path = vec![name.to_string()]
            }
            TokenTree::Ident(name) => path.push(name.to_string()),
            TokenTree::Group(group) => {
                paths(group.stream(), if follows_colon { &path } else { &[] }, found)
            }
            _ => {}
        }
        follows_colon = is_colon;
    }
    found.push(path);
}

/// The paths that a file names, from the crate's root.
fn imports(module: &[String], text: &str) -> BTreeSet<Vec<String>> {
    let mut found = Vec::new();
    paths(text.parse().unwrap(), &[], &mut found);
    let from_root = |path: Vec<String>| {
        let supers = path.iter().take_while(|step| *step == "super").count();
        let mut whole = match path.first()?.as_str() {
            "crate" => path[1..].to_vec(),
            "super" => [&module[..module.len().checked_sub(supers)?], &path[supers..]].concat(),
            _ => return None,
        };
        if let Some((_, part)) =
            EXPORTS.iter().find(|(name, _)| whole.first().is_some_and(|first| first == name))
        {
            whole.insert(0, (*part).to_owned());
        }
        Some(whole)
    };
    found.into_iter().filter_map(from_root).collect()
}

/// The imports of a module that point at a later layer.
fn upward(module: &[String], text: &str) -> Vec<String> {
    let rank = |layers: &[&str], part: &String| layers.iter().position(|layer| layer == part);
    let is_upward = |path: &Vec<String>| match (module, &path[..]) {
        ([a, from, ..], [b, to, ..]) if a == "source" && b == "source" => {
            rank(SOURCE, to) > Some(rank(SOURCE, from).expect("a new part needs a place in SOURCE"))
        }
        ([from, ..], [to, ..]) => {
            rank(LIBRARY, to)
                > Some(rank(LIBRARY, from).expect("a new part needs a place in LIBRARY"))
        }
        _ => false,
    };
    imports(module, text).into_iter().filter(is_upward).map(|path| path.join("::")).collect()
}

fn module_of(file: &Path) -> Vec<String> {
    let steps = file.with_extension("");
    steps
        .iter()
        .map(|step| step.to_str().unwrap().to_owned())
        .filter(|step| step != "mod")
        .collect()
}

#[test]
fn no_part_uses_a_later_one() {
    let root = repository("src");
    let mut faults = Vec::new();
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let file = entry.path().strip_prefix(&root).unwrap();
        // The binaries are crates of their own, the stubs are data, and their test runs the whole library.
        let others = [
            "lib.rs",
            "krm.rs",
            "bin",
            "source/builtin_crates",
            "source/types/stub_coverage.rs",
            "source/bodies/construct_coverage.rs",
        ];
        if file.extension().is_none_or(|extension| extension != "rs")
            || others.iter().any(|other| file.starts_with(other))
        {
            continue;
        }
        let (module, text) = (module_of(file), std::fs::read_to_string(entry.path()).unwrap());
        faults.extend(
            upward(&module, &text)
                .into_iter()
                .map(|path| format!("{} uses {path}", file.display())),
        );

        let mut all = Vec::new();
        paths(text.parse().unwrap(), &[], &mut all);
        if module[0] != "source" && all.iter().any(|path| path.len() > 1 && path[0] == "syn") {
            faults.push(format!("{} uses syn", file.display()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn an_upward_import_is_found_however_it_is_spelt() {
    let found = |file: &str, text: &str| upward(&module_of(file.as_ref()), text);
    assert_eq!(
        found("output/layout.rs", "use crate::{model::Kind, Generator};"),
        ["generator::Generator"]
    );
    assert_eq!(found("settings/mod.rs", "fn f(x: super::output::Plan) {}"), ["output::Plan"]);
    assert_eq!(
        found("source/cargo/mod.rs", "fn f() { super::names::Names::new(); }"),
        ["source::names::Names::new"]
    );
    assert!(found("source/names/mod.rs", "use super::cargo::Graph;").is_empty());
}

#[test]
fn no_files_of_the_stages_or_the_commands_import_each_other_in_a_circle() {
    let root = repository("src");
    let entries =
        ["pipeline", "commands"].iter().flat_map(|part| walkdir::WalkDir::new(root.join(part)));
    let files = entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file());
    let texts = BTreeMap::from_iter(files.map(|path| {
        (module_of(path.strip_prefix(&root).unwrap()), std::fs::read_to_string(path).unwrap())
    }));

    // A path leads to the innermost file that it passes through.
    let file_of = |path: Vec<String>| {
        (1..=path.len())
            .rev()
            .map(|length| path[..length].to_vec())
            .find(|it| texts.contains_key(it))
    };
    let mut uses = BTreeMap::new();
    for (module, text) in &texts {
        let code = text.split("#[cfg(test)]").next().unwrap();
        // `pub(super)` names a module around this one, and uses nothing of it.
        let paths = imports(module, code).into_iter().filter(|path| !module.starts_with(path));
        let mut used = BTreeSet::from_iter(paths.filter_map(file_of));
        used.remove(module);
        // A folder's `mod.rs` stands on the files in it.
        used.extend(texts.keys().filter(|other| other[..other.len() - 1] == module[..]).cloned());
        uses.insert(module.clone(), used);
    }

    // Files that use none of the others are taken away, until only circles are left.
    while let Some(leaf) =
        uses.keys().find(|it| uses[*it].iter().all(|used| !uses.contains_key(used)))
    {
        uses.remove(&leaf.clone());
    }
    let left = Vec::from_iter(uses.keys().map(|module| module.join("::")));
    assert!(left.is_empty(), "these are in a circle, or use one: {left:#?}");
}
