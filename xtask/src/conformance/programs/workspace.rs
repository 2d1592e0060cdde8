//! A random workspace: a crate of kinds, and two libraries whose features it and they turn on.

use std::fmt::Write;

use super::expressions::{Expressions, Type};

const FEATURES: [&str; 3] = ["one", "two", "three"];
const DERIVES: &str =
    "#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema, PartialEq, PartialOrd)]";

/// The constructs that the interpreter takes. The kinds go through them in turn.
pub const PROVEN: &str = include_str!("../../../../src/source/syntax/proven.tsv");
pub const PROVEN_IN_KIND: u64 = 3;

/// Each file's path and text.
pub fn files(seed: u64, kinds: u64, dependencies: &str) -> Vec<(String, String)> {
    let mut random = Expressions::new(seed);
    let mut some_features =
        || format!("{:?}", FEATURES.iter().filter(|_| random.rng.u8(..3) == 0).collect::<Vec<_>>());
    let mut manifest = |name: &str, links: &[(&str, &str)]| {
        let mut text =
            format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
        let passed_on = links
            .iter()
            .find(|(table, _)| *table == "dependencies")
            .map(|(_, library)| format!("\"{library}/three\""));
        text += &format!(
            "[features]\ndefault = {}\none = []\ntwo = [{}]\nthree = []\n[dependencies]{dependencies}const_format = \"0.2\"\n",
            some_features(),
            passed_on.unwrap_or_default()
        );
        for (table, library) in links {
            let keeps_defaults = some_features().len() > 2;
            text += &format!(
                "[{table}.{library}]\npath = \"../{library}\"\ndefault-features = {keeps_defaults}\nfeatures = {}\n",
                some_features()
            );
        }
        (format!("{name}/Cargo.toml"), text)
    };
    let mut files = vec![
        ("Cargo.toml".into(), "[workspace]\nresolver = \"3\"\nmembers = [\"api\", \"base\", \"middle\"]\ndefault-members = [\"api\"]\n[profile.dev]\ndebug = false\n".into()),
        manifest("api", &[("dependencies", "middle"), ("dependencies", "base"), ("dev-dependencies", "base")]),
        manifest("middle", &[("dependencies", "base"), ("target.'cfg(windows)'.dependencies", "base")]),
        manifest("base", &[]),
        ("base/src/lib.rs".into(), library("")),
        ("middle/src/lib.rs".into(), library("pub base: base::Tuning,")),
    ];
    let modules: String = (0..kinds).map(|index| format!("mod k{index};\n")).collect();
    let crds: String = (0..kinds)
        .map(|index| format!("std::panic::catch_unwind(k{index}::K{index}::crd).ok(),\n"))
        .collect();
    let main = format!(
        "#![allow(warnings, arithmetic_overflow, unconditional_panic)]\nuse kube::CustomResourceExt;\n{modules}\
         fn main() {{\nstd::panic::set_hook(Box::new(|_| {{}}));\nprintln!(\"{{}}\", serde_json::json!(vec![{crds}]));\n}}\n"
    );
    files.push(("api/src/main.rs".into(), main));
    files.extend(
        (0..kinds).map(|index| (format!("api/src/k{index}.rs"), kind(seed << 32 | index, index))),
    );
    files
}

fn library(more_fields: &str) -> String {
    let fields: String = FEATURES
        .iter()
        .map(|feature| format!("#[cfg(feature = \"{feature}\")] pub {feature}: u8,\n"))
        .collect();
    format!(
        "#[derive(serde::Serialize, serde::Deserialize, Clone, Debug, Default, schemars::JsonSchema)]\n\
         pub struct Tuning {{ pub level: u8, {fields} {more_fields} }}\n\
         pub const SIZE: u8 = if cfg!(feature = \"one\") {{ 11 }} else {{ 12 }};\n\
         pub const LIMIT: u8 = 13;\npub const NAME: &str = env!(\"CARGO_PKG_NAME\");\n\
         pub fn name() -> String {{ format!(\"{{NAME}}-{{}}\", cfg!(feature = \"three\")) }}\n"
    )
}

/// The names that a module's expressions use, each from one of the places that it could come from.
fn names(random: &mut Expressions) -> String {
    let choices: [&[&str]; 4] = [
        &["use middle::*;", "use ::base::*;", "use middle::*; use ::base::NAME;"],
        &[
            "",
            "const LIMIT: u8 = 14;",
            "mod inner { pub const LIMIT: u8 = 15; const NAME: u8 = 0; } use inner::LIMIT;",
        ],
        &[
            "",
            "",
            "use middle as base;",
            "mod base { pub const SIZE: u8 = 16; pub fn name() -> String { \"local\".into() } }",
        ],
        &["", "", "type String = std::string::String;", "use std::vec::Vec;"],
    ];
    choices.iter().map(|choices| format!("{}\n", random.pick(choices))).collect()
}

fn helper_types(random: &mut Expressions) -> String {
    let mut number = || random.rng.u8(1..100);
    let (n, wrapped, by_trait, inherent) = (number(), [number(), number()], number(), number());
    let default = match random.rng.bool() {
        true => format!(
            "impl Default for Settings {{ fn default() -> Self {{ Self {{ n: {n}, label: NAME.into() }} }} }}\n{DERIVES}"
        ),
        false => format!("{DERIVES}\n#[derive(Default)]"),
    };
    let container = random.pick(&["", "#[serde(default)]", "#[serde(rename_all = \"UPPERCASE\")]"]);
    let inherent_default = random.pick(&[
        "",
        "",
        "fn default() -> Self { Self { n: 1, label: \"inherent\".into() } }",
    ]);
    let inherent_size = if random.rng.bool() {
        format!("fn size(&self) -> u32 {{ self.n / 2 + {inherent} }}")
    } else {
        String::new()
    };
    let (receiver, case) = (
        random.pick(&["self", "&self"]),
        random.pick(&["", "#[serde(rename_all = \"kebab-case\")]"]),
    );
    let variants = random.pick(&["#[default] Low, VeryHigh", "Low = 5, #[default] VeryHigh = 2"]);
    format!(
        "{default}\n{container}\npub struct Settings {{ n: u32, label: String }}\n\
         impl Settings {{ fn with(mut self, n: u32) -> Self {{ self.n ^= n; self }} {inherent_default} {inherent_size} }}\n\
         trait Size {{ fn size({receiver}) -> u32; }}\nimpl Size for Settings {{ fn size({receiver}) -> u32 {{ {by_trait} }} }}\n\
         impl From<u8> for Settings {{ fn from(n: u8) -> Self {{ Self {{ n: n.into(), label: \"narrow\".into() }} }} }}\n\
         impl From<u32> for Settings {{ fn from(n: u32) -> Self {{ Self {{ n, label: \"wide\".into() }} }} }}\n\
         {DERIVES}\n#[derive(Default)]\n{case}\npub enum Mode {{ {variants} }}\n\
         {DERIVES}\npub struct Wrapped<T> {{ value: T }}\n\
         impl Default for Wrapped<u8> {{ fn default() -> Self {{ Self {{ value: {} }} }} }}\n\
         impl Default for Wrapped<u32> {{ fn default() -> Self {{ Self {{ value: {} }} }} }}\n\
         fn fallback<T: Default + Clone>(is_copy: bool) -> T {{ if is_copy {{ T::default().clone() }} else {{ Default::default() }} }}\n",
        wrapped[0], wrapped[1]
    )
}

fn kind(seed: u64, index: u64) -> String {
    let mut random = Expressions::new(seed);
    let (mut fields, mut functions) = (String::new(), String::new());
    for field in 0..4 {
        let ty: Type = random.any_type();
        let condition = random.pick(&[
            "",
            "",
            "",
            "#[cfg(feature = \"one\")]",
            "#[cfg(not(all(unix, feature = \"three\")))]",
        ]);
        let default = if random.rng.u8(..6) == 0 {
            "default".into()
        } else {
            format!("default = \"default_{field}\"")
        };
        writeln!(fields, "{condition} #[serde({default})] f{field}: {},", ty.name()).ok();
        writeln!(functions, "fn default_{field}() -> {} {{ {} }}", ty.name(), random.of(&ty, 3))
            .ok();
    }
    for field in 0..PROVEN_IN_KIND {
        let examples =
            Vec::from_iter(PROVEN.lines().filter_map(|row| Some(row.split_once('\t')?.1)));
        let example = examples[(index * PROVEN_IN_KIND + field) as usize % examples.len()];
        writeln!(fields, "#[serde(default = \"proven_{field}\")] p{field}: u32,").ok();
        writeln!(functions, "fn proven_{field}() -> u32 {{ {} }}", random.filled(example)).ok();
    }
    format!(
        "use std::{{collections::BTreeMap, convert::identity}};\nuse schemars::JsonSchema;\nuse serde::{{Deserialize, Serialize}};\n{}\
         #[derive(kube::CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]\n\
         #[kube(group = \"programs.example.com\", version = \"v1\", kind = \"K{index}\")]\n\
         pub struct K{index}Spec {{\n{fields}#[serde(default)] tuning: Tuning,\n}}\n{functions}{}",
        names(&mut random),
        helper_types(&mut random)
    )
}
