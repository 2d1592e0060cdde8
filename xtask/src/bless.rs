//! Renews every generated file that the repository commits.

use std::fmt::Write;

use anyhow::{Result, ensure};
use crdgen::{Code, Generator, Severity};
use crdgen_check::Feature;
use crdgen_markers::definitions;

use crate::{example, generate, repository};

const NOTICE: &str = "<!-- `cargo xtask bless` writes all that follows. -->\n";

pub fn run(only_check: bool) -> Result<()> {
    let goldens = Generator::new().path(repository("golden")).prune(true).deny_warnings(true);
    for output in [generate(goldens)?, example()?] {
        if only_check { output.check()? } else { output.write()? }
    }
    for (page, table) in [
        ("docs/markers.md", markers()?),
        ("docs/diagnostics.md", codes()?),
        ("docs/checks.md", releases()?),
    ] {
        let old = std::fs::read_to_string(repository(page))?;
        let new = format!("{}{NOTICE}{table}", old.split(NOTICE).next().unwrap_or_default());
        if old != new {
            ensure!(!only_check, "{page} is out of date; run `cargo xtask bless`");
            std::fs::write(repository(page), new)?;
        }
    }
    Ok(())
}

fn markers() -> Result<String> {
    let mut text = String::from("\n| marker | on | meaning |\n|---|---|---|\n");
    for definition in definitions() {
        let targets: Vec<String> = definition.targets.iter().map(ToString::to_string).collect();
        let items = if definition.has_items_form { ", items" } else { "" };
        let usage = definition.usage().replace('|', "\\|");
        writeln!(text, "| `{usage}` | {}{items} | {} |", targets.join(", "), definition.help)?;
    }
    Ok(text)
}

fn codes() -> Result<String> {
    let mut text = String::from("\n| code | level | meaning |\n|---|---|---|\n");
    for code in Code::ALL {
        let is_allowable = code.severity() == Severity::Error && code.can_be_allowed();
        let allowable = if is_allowable { ", can be allowed" } else { "" };
        writeln!(text, "| `{code}` | {}{allowable} | {} |", code.severity(), code.summary())?;
    }
    Ok(text)
}

fn releases() -> Result<String> {
    let mut text = String::from("\n| from | what the server does |\n|---|---|\n");
    for feature in Feature::ALL {
        writeln!(text, "| {} | {} |", feature.since(), feature.summary())?;
    }
    Ok(text)
}

#[test]
fn goldens_and_generated_docs_are_up_to_date() {
    run(true).unwrap();
}
