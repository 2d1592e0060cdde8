//! The committed files, as kubectl and the server see them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdgen::{Format, Generator};
use serde_json::Value;

use super::{by_name, compare, generated, require_none};
use crate::server::Server;
use crate::{repository, table, tools};

pub fn files() -> Vec<PathBuf> {
    let walk =
        walkdir::WalkDir::new(repository("golden")).min_depth(3).max_depth(3).sort_by_file_name();
    let paths = walk.into_iter().flatten().map(walkdir::DirEntry::into_path);
    // Those of `compiled` are what kube printed, and not crdgen's.
    let is_golden = |dir: &Path| dir.ends_with("expected") && !dir.ends_with("compiled/expected");
    paths.filter(|path| path.parent().is_some_and(is_golden)).collect()
}

pub fn are_accepted(server: &Server) -> Result<String> {
    let files = files();
    let kubectl = |arguments: &[&str]| {
        let mut command = server.command("kubectl");
        tools::output(
            files.iter().fold(command.args(arguments), |command, file| command.arg("-f").arg(file)),
        )
    };
    kubectl(&["apply", "--server-side", "--dry-run=server"])?;

    // kubectl reads YAML 1.1, where a bare `on` or `1_000` is no string.
    let printed = kubectl(&["create", "--dry-run=client", "-o", "json"])?;
    let read = by_name(
        serde_json::Deserializer::from_str(&printed)
            .into_iter()
            .collect::<Result<Vec<Value>, _>>()?,
    );
    let list = generated(Generator::new().path(repository("golden")).format(Format::Json))?
        .into_values()
        .next();
    let meant = by_name(list.iter().filter_map(|list| list["items"].as_array()).flatten().cloned());
    require_none(&compare::crds(&meant, &read))?;
    Ok(format!("the server accepts all {}, and kubectl reads each as its JSON", read.len()))
}

pub fn table_is_current(server: &Server) -> Result<String> {
    let committed = std::fs::read_to_string(repository(table::PATH))?;
    ensure!(
        committed == table::rows(server)?,
        "{} is out of date; run `cargo xtask kubernetes-table`",
        table::PATH
    );
    Ok(format!("its {} rows are the server's", committed.lines().count()))
}
