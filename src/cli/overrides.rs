//! `crdgen override`, also as a KRM function.

use std::io::{BufRead, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use crate::krm::{Overrides, ResourceList, Stream};
use crate::{Code, Diagnostic};
use clap::Args;

use crate::cli::report::{Failure, Reporting, print};

#[derive(Args)]
pub struct Override {
    /// A Karmada override policy, its `overriders` map, or `Cluster` objects [default: a ResourceList's functionConfig]
    #[arg(long, short = 'f', value_name = "POLICY")]
    policy: Vec<PathBuf>,
    /// YAML or JSON manifests [default: standard input]
    #[arg(value_name = "FILE", requires = "policy")]
    files: Vec<PathBuf>,
    /// Edit the files, all or none, instead of printing them
    #[arg(long, short, requires = "files")]
    in_place: bool,
    /// The cluster that `targetCluster` is held against
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
}

/// kustomize starts a function with no arguments. A pipe that stays silent is no such call.
pub fn is_function_call() -> bool {
    if std::env::args_os().len() > 1 || std::io::stdin().is_terminal() {
        return false;
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        sender.send(std::io::stdin().lock().fill_buf().is_ok_and(|start| !start.is_empty()))
    });
    receiver.recv_timeout(Duration::from_secs(5)).unwrap_or(false)
}

impl Override {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let mut overrides = self.cluster.into_iter().fold(Overrides::new(), Overrides::cluster);
        if self.policy.is_empty() {
            return run_function(overrides, reporting);
        }
        for path in &self.policy {
            overrides = overrides.add_all(&Stream::open(path)?)?;
        }
        let mut files = if self.files.is_empty() { vec!["-".into()] } else { self.files };
        let mut seen = std::collections::HashSet::new();
        files.retain(|path| seen.insert(crdgen_base::paths::canonical(path)));
        let mut streams: Vec<Stream> = files.iter().map(Stream::open).collect::<Result<_, _>>()?;
        reporting.show(&reporting.generator().request.review(overrides.apply(&mut streams)?)?);
        let outcome =
            if self.in_place { Ok(Stream::save_all(&streams)?) } else { print(&joined(&streams)) };
        // Freeing a large tree takes longer than ending the process does.
        std::mem::forget(streams);
        outcome
    }
}

/// Several files as one stream.
fn joined(streams: &[Stream]) -> String {
    let mut all = String::new();
    for text in streams.iter().map(Stream::to_string) {
        if all.is_empty() {
            all = text;
            continue;
        }
        let (_, text) = crdgen_base::input::split_bom(&text);
        let first = text
            .lines()
            .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
            .unwrap_or_default();
        let separator = match first {
            _ if first.starts_with('%') => "...\n",
            _ if crdgen_base::documents::is_separator(first) => "",
            _ => "---\n",
        };
        let ending = if all.ends_with('\n') { "" } else { "\n" };
        all.extend([ending, separator, text]);
    }
    all
}

fn run_function(overrides: Overrides, reporting: &Reporting) -> Result<(), Failure> {
    let no_policy = || {
        Failure::Command(
            Code::Usage,
            "no policy is given".into(),
            "name one with `-f`, or pipe in a `ResourceList` that has one as its `functionConfig`"
                .into(),
        )
    };
    if std::io::stdin().is_terminal() {
        return Err(no_policy());
    }
    let mut list = ResourceList::new(Stream::open("-")?).map_err(|_| no_policy())?;
    let overrides = overrides.add_policy(&list.config().ok_or_else(no_policy)?);
    let outcome = overrides.and_then(|overrides| overrides.apply_to([list.document_mut()]));
    let outcome = outcome.and_then(|warnings| reporting.generator().request.review(warnings));
    let found: &[Diagnostic] =
        outcome.as_ref().map_or_else(crate::Error::diagnostics, Vec::as_slice);
    for diagnostic in found {
        // A list that cannot take results still has its faults shown on standard error.
        list.report(diagnostic.severity(), diagnostic.message(), None).ok();
    }
    print(&list.to_string())?;
    reporting.show(&outcome?);
    Ok(())
}
