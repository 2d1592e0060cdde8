//! Times crdgen and controller-gen side by side, on one API in both languages.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::{repository, tools};

const ROUNDS: usize = 7;

/// The seconds and the peak kilobytes of one run. GNU time measures the latter.
fn measure(dir: &Path, command: &[OsString]) -> Result<(f64, f64)> {
    let report = tempfile::NamedTempFile::new()?;
    let start = Instant::now();
    tools::output(
        Command::new("time")
            .args(["-f", "%M", "-o"])
            .arg(report.path())
            .args(command)
            .current_dir(dir),
    )?;
    let seconds = start.elapsed().as_secs_f64();
    Ok((
        seconds,
        std::fs::read_to_string(&report)?.trim().parse().context("`time` is not GNU time")?,
    ))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn run(rust: &Path, go: &Path, patterns: &[&str]) -> Result<()> {
    let target = repository("target");
    tools::output(
        tools::cargo()
            .args(["build", "--release", "--target-dir"])
            .arg(&target)
            .current_dir(repository("")),
    )?;
    let mut runs = [Vec::new(), Vec::new()];
    // The first round only fills the caches.
    for _ in 0..=ROUNDS {
        let out = tempfile::tempdir()?;
        let mut ours: Vec<OsString> = vec![target.join("release/crdgen").into()];
        ours.extend(
            ["generate", "--allow=unknown-marker", "--allow=misplaced-marker", "-o"]
                .map(Into::into),
        );
        ours.push(out.path().join("rust").into());
        let mut theirs: Vec<OsString> =
            vec![tools::controller_gen()?.into(), "crd:allowDangerousTypes=true".into()];
        theirs.extend(patterns.iter().map(|pattern| format!("paths={pattern}").into()));
        theirs.push(format!("output:dir={}", out.path().join("go").display()).into());
        runs[0].push(measure(rust, &ours)?);
        runs[1].push(measure(go, &theirs)?);
    }
    let [ours, theirs] = runs.map(|runs| {
        (median(runs[1..].iter().map(|run| run.0)), median(runs[1..].iter().map(|run| run.1)))
    });
    for (name, (seconds, kilobytes)) in [("crdgen", ours), ("controller-gen", theirs)] {
        println!("{name:15}{:7.0} ms{:7.1} MB", seconds * 1000.0, kilobytes / 1024.0);
    }
    println!(
        "crdgen is {:.1} times as fast, in {:.2} of the memory (medians of {ROUNDS})",
        theirs.0 / ours.0,
        ours.1 / theirs.1
    );
    Ok(())
}
