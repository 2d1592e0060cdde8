//! One API, written in Rust and in Go.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{repository, tools};

pub struct Workload {
    pub name: &'static str,
    pub kinds: usize,
    packages: usize,
    /// The types of each kind beyond its root, spec and status.
    parts: usize,
    has_pod: bool,
}

pub const SMALL: Workload =
    Workload { name: "1 small kind", kinds: 1, packages: 1, parts: 0, has_pod: false };
pub const MEDIUM: Workload =
    Workload { name: "20 kinds, 200 types", kinds: 20, packages: 7, parts: 7, has_pod: false };
pub const PODS: Workload =
    Workload { name: "10 pod templates", kinds: 10, packages: 1, parts: 0, has_pod: true };
pub const HUNDRED: Workload =
    Workload { name: "100 kinds", kinds: 100, packages: 10, parts: 3, has_pod: false };
pub const THOUSAND: Workload =
    Workload { name: "1,000 kinds", kinds: 1000, packages: 100, parts: 3, has_pod: false };

/// A field's name, its Rust and Go types, and its markers.
type Field = (String, String, String, &'static [&'static str]);

fn field(name: &str, rust: &str, go: &str, markers: &'static [&'static str]) -> Field {
    (name.to_owned(), rust.to_owned(), go.to_owned(), markers)
}

fn scalars() -> Vec<Field> {
    vec![
        field(
            "name",
            "String",
            "string",
            &[
                "kubebuilder:validation:MaxLength=63",
                "kubebuilder:validation:Pattern=`^[a-z][-a-z0-9]*$`",
            ],
        ),
        field(
            "replicas",
            "Option<i32>",
            "*int32",
            &["kubebuilder:validation:Minimum=0", "kubebuilder:default=1"],
        ),
        field("mode", "Option<String>", "*string", &["kubebuilder:validation:Enum=Fast;Safe;Off"]),
        field(
            "hosts",
            "Option<Vec<String>>",
            "[]string",
            &["listType=set", "kubebuilder:validation:MaxItems=16"],
        ),
        field("labels", "Option<BTreeMap<String, String>>", "map[string]string", &[]),
        field("paused", "Option<bool>", "*bool", &[]),
    ]
}

#[derive(Default)]
struct Package {
    rust: String,
    go: String,
}

impl Package {
    fn add(&mut self, name: &str, markers: &[&str], fields: &[Field]) -> std::fmt::Result {
        let comment = |start: &str, text: String, markers: &[&str]| {
            text.lines()
                .map(|line| format!("{start} {line}\n"))
                .chain(markers.iter().map(|marker| format!("{start} +{marker}\n")))
                .collect::<String>()
        };
        let about = format!("{name} is one of the types of the benchmark.");
        write!(
            self.rust,
            "\n{}#[derive(Clone, Debug, Serialize, Deserialize)]\n#[serde(rename_all = \"camelCase\")]\npub struct {name} {{\n",
            comment("///", about.clone(), markers)
        )?;
        write!(self.go, "\n{}type {name} struct {{\n", comment("//", about, markers))?;
        if markers.contains(&"kubebuilder:object:root=true") {
            self.go += "\tmetav1.TypeMeta `json:\",inline\"`\n\tmetav1.ObjectMeta `json:\"metadata,omitempty\"`\n";
        }
        for (key, rust, go, markers) in fields {
            let about = format!(
                "The {key} of this {name}, as its controller reads it.\nA change takes effect at the next reconciliation."
            );
            let (skip, omit) = if rust.starts_with("Option") {
                ("    #[serde(skip_serializing_if = \"Option::is_none\")]\n", ",omitempty")
            } else {
                ("", "")
            };
            writeln!(
                self.rust,
                "{}{skip}    pub {key}: {rust},",
                comment("    ///", about.clone(), markers)
            )?;
            writeln!(
                self.go,
                "{}\tX{key} {go} `json:\"{key}{omit}\"`",
                comment("\t//", about, markers)
            )?;
        }
        self.rust += "}\n";
        self.go += "}\n";
        Ok(())
    }
}

impl Workload {
    fn add_kind(&self, index: usize, package: &mut Package) -> std::fmt::Result {
        let kind = format!("Kind{index}Object");
        let field_of = |key: &str, name: &str| {
            field(key, &format!("Option<{kind}{name}>"), &format!("*{kind}{name}"), &[])
        };
        package.add(
            &kind,
            &["kubebuilder:object:root=true", "kubebuilder:subresource:status"],
            &[field_of("spec", "Spec"), field_of("status", "Status")],
        )?;
        let mut spec = scalars();
        spec.extend(
            (0..self.parts).map(|part| field_of(&format!("part{part}"), &format!("Part{part}"))),
        );
        spec.extend(self.has_pod.then(|| {
            field(
                "template",
                "k8s_openapi::api::core::v1::PodTemplateSpec",
                "corev1.PodTemplateSpec",
                &[],
            )
        }));
        // Each kind has a rule of its own, as in a real API.
        let rule = format!(
            "kubebuilder:validation:XValidation:rule=\"!has(self.replicas) || self.replicas <= {}\"",
            100 + index
        );
        package.add(&format!("{kind}Spec"), &[&rule], &spec)?;
        package.add(
            &format!("{kind}Status"),
            &[],
            &[
                field("phase", "Option<String>", "*string", &[]),
                field("generation", "Option<i64>", "*int64", &[]),
            ],
        )?;
        (0..self.parts)
            .try_for_each(|part| package.add(&format!("{kind}Part{part}"), &[], &scalars()))
    }

    /// Makes `dir` both a crate and a Go module, and gives its Rust files.
    pub fn write(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let mut write = |name: String, text: String| {
            let path = dir.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(dir))?;
            files.extend(
                path.extension().filter(|extension| *extension == "rs").map(|_| path.clone()),
            );
            std::fs::write(path, text)
        };
        for number in 0..self.packages {
            let mut package = Package::default();
            (number..self.kinds)
                .step_by(self.packages)
                .try_for_each(|index| self.add_kind(index, &mut package))?;
            let core = if self.has_pod { "import corev1 \"k8s.io/api/core/v1\"\n" } else { "" };
            let group = format!("+groupName=g{number}.example.com");
            write(
                format!("src/g{number}.rs"),
                format!(
                    "//! {group}\n//! +versionName=v1\n\nuse std::collections::BTreeMap;\n\nuse serde::{{Deserialize, Serialize}};\n{}",
                    package.rust
                ),
            )?;
            write(
                format!("api/g{number}/types.go"),
                format!(
                    "// {group}\npackage v1\n\nimport metav1 \"k8s.io/apimachinery/pkg/apis/meta/v1\"\n{core}{}",
                    package.go
                ),
            )?;
        }
        write(
            "src/lib.rs".into(),
            (0..self.packages).map(|number| format!("pub mod g{number};\n")).collect(),
        )?;
        write(
            "Cargo.toml".into(),
            super::manifest(
                "k8s-openapi = { version = \"0.29\", features = [\"v1_34\"] }\nserde = { version = \"1\", features = [\"derive\"] }",
            ),
        )?;
        for name in ["go.mod", "go.sum", "Cargo.lock"] {
            std::fs::copy(repository("golden").join(name), dir.join(name))?;
        }
        tools::output(tools::cargo().arg("fetch").current_dir(dir))?;
        Ok(files)
    }
}
