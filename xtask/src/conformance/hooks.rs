//! Both hooks of `.pre-commit-hooks.yaml`, run by pre-commit itself in a git repository.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::server::Server;
use crate::{repository, tools};

const SOURCE: &str = "//! +groupName=example.com\n//! +versionName=v1\n/// +kubebuilder:object:root=true\npub struct Thing { pub spec: u8 }\n";

/// Each step prints whether `crdgen-check` passed, then whether `crdgen` did.
const SCRIPT: &str = r#"
git init -q . && git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Start
verdicts() {
  for hook in crdgen-check crdgen; do
    "$PRE_COMMIT" try-repo "$HOOKS" $hook >&2 && printf 'pass ' || printf 'fail '
  done
  echo
}
verdicts
git add -A && verdicts
git -c user.name=Dev -c user.email=dev@example.com commit -qm Generate
git rm -q crds/example.com_things.yaml && verdicts
"#;

pub fn run_under_pre_commit(_: &Server) -> Result<String> {
    let scratch = tempfile::tempdir()?;
    let (operator, hooks) = (scratch.path().join("operator"), scratch.path().join("hooks"));
    std::fs::create_dir_all(operator.join("src"))?;
    std::fs::write(operator.join("src/lib.rs"), SOURCE)?;
    std::fs::write(
        operator.join("Cargo.toml"),
        "[package]\nname = \"api\"\nmetadata.crdgen.output = \"crds\"\n",
    )?;

    // With `language: rust`, pre-commit would make a release build for each run. `install` covers that way in.
    std::fs::create_dir(&hooks)?;
    let definitions = std::fs::read_to_string(repository(".pre-commit-hooks.yaml"))?;
    std::fs::write(
        hooks.join(".pre-commit-hooks.yaml"),
        definitions.replace("language: rust", "language: system"),
    )?;
    let commit = "git init -q . && git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Hooks";
    tools::output(Command::new("sh").args(["-c", commit]).current_dir(&hooks))?;

    let programs = tools::build("crdgen", "dev")?.with_file_name("");
    let verdicts = tools::output(
        Command::new("sh")
            .args(["-c", SCRIPT])
            .env("PATH", tools::path_with(programs)?)
            .env("PRE_COMMIT", tools::from_conda("pre-commit", "pre-commit")?)
            .env("PRE_COMMIT_HOME", scratch.path().join("home"))
            .env("HOOKS", &hooks)
            .current_dir(&operator),
    )?;
    ensure!(
        verdicts == "fail fail \npass pass \nfail fail \n",
        "the hooks' verdicts were:\n{verdicts}"
    );
    Ok("both hooks fail on a new or a deleted output, and pass once it is added".into())
}
