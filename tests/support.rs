//! Throw-away projects, and the command run on them.

use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::Expect;
pub use expect_test::expect;
use serde_json::{Value, json};

pub struct Project(tempfile::TempDir);

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n{rest}\n")
}

/// A kind under kube's derive. Its fields start on line 4.
pub fn kube(kind: &str, fields: &str) -> String {
    format!(
        "#[derive(CustomResource, Serialize, Deserialize, JsonSchema)]\n\
         #[kube(group = \"example.com\", version = \"v1\", kind = \"{kind}\")]\n\
         pub struct {kind}Spec {{\n{fields}\n}}\n"
    )
}

/// A kind under the root marker. Its spec's fields start on line 6.
pub fn marked(fields: &str) -> String {
    format!(
        "//! +groupName=example.com\n//! +versionName=v1\n/// +kubebuilder:object:root=true\n\
         pub struct Thing {{ spec: Spec }}\npub struct Spec {{\n{fields}\n}}\n"
    )
}

/// The CRD of a kind `Thing`, with this schema for its spec.
pub fn crd(spec: Value) -> Value {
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

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// Generates from one file that is in no crate.
pub fn generate(source: &str) -> Run {
    Project::new(&[("api.rs", source)]).run("generate api.rs")
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let mut err: String = text(output.stderr);
    // So that a snapshot's paths hold there too.
    if cfg!(windows) {
        err = err.replace(r"\\", "/").replace('\\', "/");
    }
    Run { code: output.status.code().unwrap(), out: text(output.stdout), err }
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// Each file's text follows a line `//- /path`.
    pub fn parse(fixture: &str) -> Self {
        let files = fixture.split("//- /").skip(1).map(|file| file.split_once('\n').unwrap());
        Self::new(&Vec::from_iter(files))
    }

    /// A copy of a folder of the repository.
    pub fn copy_of(folder: &str) -> Self {
        let (project, source) = (Self::new(&[]), repository(folder));
        for entry in walkdir::WalkDir::new(&source)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            let path = entry.path().strip_prefix(&source).unwrap();
            project.write(path.to_str().unwrap(), &std::fs::read_to_string(entry.path()).unwrap());
        }
        project
    }

    /// A crate named `api`, with these lines in its crdgen table.
    pub fn with_settings(settings: &str, source: &str) -> Self {
        let manifest = manifest("api", &format!("[package.metadata.crdgen]\n{settings}"));
        Self::new(&[("Cargo.toml", &manifest), ("src/lib.rs", source)])
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, &(self.read(path) + text));
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "no {old:?} in {path}");
        self.write(path, &self.read(path).replace(old, new));
    }

    /// Runs a script, in which `$0` is crdgen.
    pub fn shell(&self, script: &str) -> Run {
        let mut shell = Command::new("sh");
        run(shell.args(["-c", script, env!("CARGO_BIN_EXE_crdgen")]).current_dir(&self.0))
    }

    pub fn list(&self, dir: &str) -> Vec<String> {
        let entries = self.path(dir).read_dir().into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn modified(&self, path: &str) -> std::time::SystemTime {
        self.path(path).metadata().unwrap().modified().unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crdgen"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env_remove("K8S_OPENAPI_ENABLED_VERSION");
        command
    }

    pub fn pipe(&self, input: &str, arguments: &str) -> Run {
        self.write(".input", input);
        run(self.command(arguments).stdin(std::fs::File::open(self.path(".input")).unwrap()))
    }

    pub fn run(&self, arguments: &str) -> Run {
        run(&mut self.command(arguments))
    }
}

impl Run {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn quiet(self) -> Self {
        assert_eq!((self.code, self.err.as_str()), (0, ""));
        self
    }

    /// Asserts the exit status, and all of standard error. `UPDATE_EXPECT=1` renews the snapshot.
    #[track_caller]
    pub fn reports(self, code: i32, snapshot: Expect) -> Self {
        snapshot.assert_eq(&self.err);
        assert_eq!(self.code, code);
        self
    }

    /// Asserts the exit status, and that standard error holds each of `parts`. It is for tables of
    /// cases, and for reports that name a temporary folder. Elsewhere, use `reports`.
    #[track_caller]
    pub fn says(self, code: i32, parts: &[&str]) -> Self {
        assert_eq!(self.code, code, "{}", self.err);
        for part in parts {
            assert!(self.err.contains(part), "no {part:?} in:\n{}", self.err);
        }
        self
    }

    #[track_caller]
    pub fn crds(self) -> Vec<Value> {
        let out = self.ok().out;
        let documents = serde_yaml::Deserializer::from_str(&out);
        documents.map(|document| serde::Deserialize::deserialize(document).unwrap()).collect()
    }

    #[track_caller]
    pub fn kinds(self) -> Vec<String> {
        self.crds()
            .iter()
            .map(|crd| crd["spec"]["names"]["kind"].as_str().unwrap().to_owned())
            .collect()
    }

    /// The schema of the first kind's spec.
    #[track_caller]
    pub fn spec(self) -> Value {
        self.crds()[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
            .take()
    }

    #[track_caller]
    pub fn fields(self) -> Value {
        self.spec()["properties"].take()
    }
}
