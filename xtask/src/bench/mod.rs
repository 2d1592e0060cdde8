//! `cargo xtask bench`. Each figure is a ratio of whole processes that ran in turns.

mod commands;
mod growth;
mod keystrokes;
mod library;
mod measure;
mod objects;
mod operator;
mod projects;
mod workload;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use measure::{Cost, Done, seconds, side_by_side};
pub use projects::versus;
use workload::{HUNDRED, MEDIUM, PODS, SMALL, THOUSAND};

use crate::{repository, tools};

const ROUNDS: usize = 7;

type Part = fn(&Bench) -> Result<()>;

const PARTS: &[(&str, Part)] = &[
    ("controller-gen", Bench::controller_gen),
    ("operator", Bench::operator),
    ("syn", Bench::syn),
    ("scale", Bench::scale),
    ("growth", Bench::growth),
    ("lsp", Bench::keystrokes),
    ("editor", Bench::editor),
    ("validate", Bench::validate),
    ("one-object", Bench::one_object),
    ("commands", Bench::commands),
    ("xtask", Bench::xtask),
    ("derive", Bench::derive),
    ("build", Bench::cold_build),
];

struct Bench {
    crdgen: PathBuf,
    dir: tempfile::TempDir,
}

pub fn run(wanted: &[&str]) -> Result<()> {
    let names: Vec<&str> = PARTS.iter().map(|(name, _)| *name).collect();
    ensure!(wanted.iter().all(|name| names.contains(name)), "the parts are {}", names.join(", "));
    let bench = Bench::new()?;
    PARTS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.contains(name))
        .try_for_each(|(_, part)| part(&bench))
}

pub fn twin(rust: &Path, go: &Path, patterns: &[&str]) -> Result<()> {
    Bench::new()?.against_controller_gen("the twin", rust, go, patterns).map(drop)
}

fn manifest(dependencies: &str) -> String {
    format!(
        "[package]\nname = \"workload\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependencies}\n"
    )
}

fn row(what: &str, ours: Cost, theirs: Cost, ratio: String) {
    println!("| {what} | {ours} | {theirs} | {ratio} |");
}

impl Bench {
    fn new() -> Result<Self> {
        let bench = Self { crdgen: tools::build("crdgen", "release")?, dir: tempfile::tempdir()? };
        println!("| measure | crdgen | the other | ratio |\n|---|---|---|---|");
        Ok(bench)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    fn generate(&self, dir: &Path) -> Command {
        let mut command = Command::new(&self.crdgen);
        command
            .args(["generate", "--allow=unknown-marker", "--allow=misplaced-marker"])
            // A twin's conversion webhook is in a patch.
            .args(["--allow=lossy-versions", "-o"])
            .arg(self.path("out"))
            .current_dir(dir);
        command
    }

    /// So that every run writes every file.
    fn clear(&self) -> Result<()> {
        std::fs::create_dir_all(self.path("out"))?;
        Ok(std::fs::remove_dir_all(self.path("out"))?)
    }

    /// Gives the number of CRDs, which both must have written.
    fn against_controller_gen(
        &self,
        name: &str,
        rust: &Path,
        go: &Path,
        patterns: &[&str],
    ) -> Result<usize> {
        let mut theirs = Command::new(tools::controller_gen()?);
        theirs
            .arg("crd:allowDangerousTypes=true,generateEmbeddedObjectMeta=true")
            .args(patterns.iter().map(|pattern| format!("paths={pattern}")));
        theirs.arg(format!("output:dir={}", self.path("out").display())).current_dir(go);
        self.clear()?;
        let mut counts = Vec::new();
        let [ours, theirs] = side_by_side(ROUNDS, [self.generate(rust), theirs], || {
            counts.extend(self.path("out").read_dir().map(Iterator::count));
            self.clear()
        })?;
        ensure!(
            counts.windows(2).all(|two| two[0] == two[1]),
            "the two tools wrote different numbers of CRDs"
        );
        row(&format!("{name}, against controller-gen"), ours, theirs, ours.against(theirs));
        Ok(counts.pop().unwrap_or_default())
    }

    fn controller_gen(&self) -> Result<()> {
        [SMALL, MEDIUM, PODS, HUNDRED, THOUSAND].iter().try_for_each(|workload| {
            let dir = self.path(&workload.kinds.to_string());
            workload.write(&dir)?;
            ensure!(
                self.against_controller_gen(workload.name, &dir, &dir, &["./api/..."])?
                    == workload.kinds,
                "CRDs are missing"
            );
            Ok(())
        })
    }

    fn syn(&self) -> Result<()> {
        let mut parse = Command::new(tools::build("baseline", "release")?);
        parse.args(HUNDRED.write(&self.path("100"))?);
        let [ours, theirs] =
            side_by_side(3 * ROUNDS, [self.generate(&self.path("100")), parse], || self.clear())?;
        row(
            "100 kinds, against `syn::parse_file`",
            ours,
            theirs,
            format!("{:.1} times the time", ours.seconds / theirs.seconds),
        );
        Ok(())
    }

    fn scale(&self) -> Result<()> {
        let (large, small) = (self.path("1000"), self.path("100"));
        THOUSAND.write(&large).and(HUNDRED.write(&small))?;
        let [large, small] =
            side_by_side(ROUNDS, [self.generate(&large), self.generate(&small)], || self.clear())?;
        row(
            "1,000 kinds, against 100",
            large,
            small,
            format!(
                "{:.1} times the time, {:.1} the memory",
                large.seconds / small.seconds,
                large.megabytes / small.megabytes
            ),
        );
        Ok(())
    }

    fn editor(&self) -> Result<()> {
        let service = |index: usize| {
            format!(
                "    svc-{index}:   # service {index}\n      image: \"registry/app:{index}\"\n      replicas: 1\n      ports: [80, 443]\n      env:\n      - name: MODE\n        value: fast\n"
            )
        };
        let manifest = self.path("large.yaml");
        std::fs::write(
            &manifest,
            format!(
                "kind: Fleet\nspec:\n  services:\n{}",
                (0..32_500).map(service).collect::<String>()
            ),
        )?;
        let edit = |count: usize| -> Result<Command> {
            let operation = |index| {
                format!(
                    "- {{path: /spec/services/svc-{}/replicas, operator: replace, value: 3}}\n",
                    32_000 - 32 * index
                )
            };
            let policy = self.path(&format!("{count}.yaml"));
            std::fs::write(
                &policy,
                format!("plaintext:\n{}", (0..count).map(operation).collect::<String>()),
            )?;
            let mut command = Command::new(&self.crdgen);
            command.args(["override", "-f"]).args([&policy, &manifest]);
            Ok(command)
        };
        let mut parse = Command::new(tools::build("baseline", "release")?);
        parse.arg(&manifest);
        let [parse, one, many] = side_by_side(ROUNDS, [parse, edit(1)?, edit(1000)?], || Ok(()))?;
        row(
            "one edit of 5 MB, against the YAML parser",
            one,
            parse,
            format!("{:.1} times the time", one.seconds / parse.seconds),
        );
        row(
            "1,000 edits, against one",
            many,
            one,
            format!("{:.1} times the time", many.seconds / one.seconds),
        );
        Ok(())
    }

    fn derive(&self) -> Result<()> {
        let (golden, copy) = (repository("golden"), self.path("golden"));
        for entry in walkdir::WalkDir::new(&golden)
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "target")
        {
            let (entry, from) = entry.map(|entry| (entry.file_type(), entry.into_path()))?;
            let to = copy.join(from.strip_prefix(&golden)?);
            if entry.is_dir() {
                std::fs::create_dir_all(to)?
            } else {
                std::fs::copy(from, to).map(drop)?
            }
        }
        let mut ours = self.generate(&copy);
        ours.args(["agree", "agree-kubernetes"]);
        let mut theirs = tools::cargo();
        theirs
            .args(["run", "--quiet", "--package", "reference", "--target-dir"])
            .arg(repository("target/bench"))
            .current_dir(&copy);
        let (file, mut edits) = (copy.join("agree/src/scalars.rs"), 0);
        let text = std::fs::read_to_string(&file)?;
        let [ours, theirs] = side_by_side(ROUNDS, [ours, theirs], || {
            edits += 1;
            std::fs::write(
                &file,
                text.replacen("\n#[derive", &format!("\n/// Edit {edits}.\n#[derive"), 1),
            )?;
            self.clear()
        })?;
        row(
            "the `agree` cases after an edit, against kube's derive",
            ours,
            theirs,
            format!("{:.0} times as fast", theirs.seconds / ours.seconds),
        );
        Ok(())
    }

    fn cold_build(&self) -> Result<()> {
        let script = format!(
            "[build-dependencies]\ncrdgen = {{ path = {:?}, default-features = false }}",
            repository("")
        );
        let derive = "k8s-openapi = { version = \"0.29\", features = [\"schemars\", \"v1_34\"] }\nschemars = \"1\"\n\
                      kube = { version = \"5.3\", default-features = false, features = [\"derive\"] }";
        let build = |name: &str, dependencies: &str, lock: &str, script: Option<&str>| {
            let dir = self.path(name);
            std::fs::create_dir_all(dir.join("src"))?;
            std::fs::write(dir.join("Cargo.toml"), manifest(dependencies))?;
            std::fs::write(
                dir.join("src/lib.rs"),
                "//! +groupName=example.com\n//! +versionName=v1\n/// +kubebuilder:object:root=true\npub struct Thing {}\n",
            )?;
            script
                .map(|script| std::fs::copy(repository(script), dir.join("build.rs")))
                .transpose()?;
            std::fs::copy(repository(lock), dir.join("Cargo.lock"))?;
            tools::output(tools::cargo().arg("fetch").current_dir(&dir))?;
            // Cargo compiles a path dependency incrementally, but not one from a registry.
            seconds(
                tools::cargo()
                    .args(["build", "--offline", "--target-dir", "target"])
                    .env("CARGO_INCREMENTAL", "0")
                    .env_remove("CARGO_PROFILE_DEV_DEBUG")
                    .current_dir(&dir),
                Done::WithNoFault,
            )
        };
        let (ours, theirs) = (
            build("script", &script, "Cargo.lock", Some("examples/operator/build.rs"))?,
            build("derive", derive, "golden/Cargo.lock", None)?,
        );
        println!(
            "| a cold build for build.rs, against kube's derive | {ours:.1} s | {theirs:.1} s | {:.2} of the time |",
            ours / theirs
        );
        Ok(())
    }
}
