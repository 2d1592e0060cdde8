//! The Rust module that gives an operator its CRDs.
//!
//! It has no inner attribute, so that `include!` takes it as `mod` does. Each item is closed to
//! rustfmt, whose settings differ from project to project.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_check::json::text;
use serde_json::Value;

use super::losses::{Replacement, version_names};
use super::object::{GroupKind, ObjectId};
use super::ownership::Coverage;
use super::style::{crates_of_page, stamp};

/// serde_json reads no deeper.
const DEEPEST: usize = 127;

/// The module's own functions, and Rust's keywords.
const TAKEN: &str = "all parse abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";

const HEAD: &str = r#"
#[rustfmt::skip]
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

#[rustfmt::skip]
#[allow(dead_code, clippy::expect_used)]
fn parse(json: &str) -> CustomResourceDefinition {
    serde_json::from_str(json).expect("crdgen writes valid CRDs")
}
"#;

#[derive(Default)]
pub(super) struct RustModule {
    pub crates: BTreeSet<String>,
    pub crds: Vec<Value>,
    /// The lines of a YAML comment.
    pub header: String,
    /// The caller chose its place, and so what it holds.
    pub is_redirected: bool,
}

pub(crate) fn is_generated_module(module: &str) -> bool {
    module.trim().is_empty() || crates_of_page(module).is_some()
}

impl RustModule {
    pub fn text(&self) -> Result<String, Diagnostic> {
        let mut out = String::new();
        for line in self.header.lines().chain([&*stamp(&self.crates)]) {
            // With no space, a line could become `///` or `//!`.
            if let Some(words) = line.trim_start().strip_prefix('#') {
                out += format!("// {}", words.trim_start()).trim_end();
            }
            out.push('\n');
        }
        out += HEAD;

        let names = self.function_names();
        let calls = String::from_iter(names.iter().map(|name| format!("        {name}(),\n")));
        out += &function("all", "Vec<CustomResourceDefinition>", "The CRD of each kind.");
        out += &format!("    vec![\n{calls}    ]\n}}\n");
        for (name, crd) in names.iter().zip(&self.crds) {
            require_shallow(crd)?;
            let about = format!("The CRD `{}`.", text(&crd["metadata"]["name"]).escape_default());
            out += &function(name, "CustomResourceDefinition", &about);
            out += &format!("    parse({})\n}}\n", raw_string(&super::text::json(crd)?));
        }
        Ok(out)
    }

    /// The faults of taking the place of the module that is at `path`.
    pub fn losses(&self, path: &Path, old: &str, coverage: &Coverage) -> Vec<Diagnostic> {
        let new =
            HashMap::<_, _>::from_iter(self.crds.iter().map(|it| (GroupKind::of_crd(it), it)));
        let literals = old.split("parse(r#\"").skip(1).filter_map(|rest| rest.split("\"#").next());
        let mut faults = Vec::new();
        for old in literals.filter_map(|json| serde_json::from_str::<Value>(json).ok()) {
            if let (Some(id), Some(new)) = (ObjectId::of(&old), new.get(&GroupKind::of_crd(&old))) {
                let [old, new] = [&old, new].map(version_names);
                faults.extend(Replacement { path, id: &id }.live_versions(&old, &new, coverage));
            }
        }
        faults
    }

    /// The kind in snake case, with its group where two share one.
    fn function_names(&self) -> Vec<String> {
        let of_kind = |crd: &Value| snake_case(text(&crd["spec"]["names"]["kind"]));
        let short = Vec::from_iter(self.crds.iter().map(of_kind));
        let mut seen = BTreeSet::new();
        let shared = BTreeSet::from_iter(short.iter().filter(|name| !seen.insert(*name)));

        let mut taken = BTreeSet::from_iter(TAKEN.split_whitespace().map(str::to_owned));
        let name = |(crd, short): (&Value, &String)| {
            let mut name = short.clone();
            if shared.contains(short) {
                name += &format!("_{}", snake_case(text(&crd["spec"]["group"])));
            }
            if !name.starts_with(char::is_alphabetic) {
                name.insert_str(0, "crd_");
            }
            while !taken.insert(name.clone()) {
                name += "_crd";
            }
            name
        };
        self.crds.iter().zip(&short).map(name).collect()
    }
}

fn function(name: &str, result: &str, about: &str) -> String {
    format!(
        "\n/// {about}\n#[rustfmt::skip]\n#[must_use]\n#[allow(dead_code, clippy::too_many_lines)]\npub fn {name}() -> {result} {{\n"
    )
}

/// `HTTPRoute` gives `http_route`.
fn snake_case(name: &str) -> String {
    let words = crdgen_base::names::words(name);
    Vec::from_iter(words.into_iter().map(str::to_ascii_lowercase)).join("_")
}

/// In ASCII, for rustc and clippy refuse some invisible characters.
fn raw_string(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len());
    for c in json.trim_end().chars() {
        if c.is_ascii() && c != '\x7f' {
            ascii.push(c);
        } else {
            ascii.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    // That would end the literal. In JSON, a `#` is always inside a string.
    let ascii = ascii.replace("\"#", "\"\\u0023");
    format!("r#\"{ascii}\"#")
}

fn require_shallow(crd: &Value) -> Result<(), Diagnostic> {
    fn depth(value: &Value) -> usize {
        match value {
            Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
            Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
            _ => 0,
        }
    }
    if depth(crd) <= DEEPEST {
        return Ok(());
    }
    let message =
        format!("`{}` nests too deep for serde_json to read", text(&crd["metadata"]["name"]));
    Err(Diagnostic::new(Code::TooLarge, message)
        .with_help("flatten its types, or install it from YAML"))
}
