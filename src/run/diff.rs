//! Loads the two sides of a diff.

use std::rc::Rc;

use super::git::Checkout;
use super::load::{Loaded, load, require_some};
use super::on_large_stack;
use super::read::Purpose;
use crate::diagnostic::{Code, Diagnostic};
use crate::diff::{self, Side};
use crate::{Changes, Error, Generator};

pub(crate) fn diff(old: &Generator, new: &Generator) -> Result<Changes, Error> {
    on_large_stack(|| {
        let (crds, mut report) = load(old, &Rc::default(), Purpose::Compare)?;
        // With `--kind`, the kind may be a new one.
        report.retain(|fault| {
            fault.is_error() && (fault.code() != Code::NoKinds || old.settings.kinds.is_none())
        });
        if old.settings.kinds.is_none() {
            require_some(&crds, report, old)?
        } else {
            report.into_warnings()?
        };
        compare(&crds, new)
    })
}

pub(crate) fn diff_from(revision: &str, new: &Generator) -> Result<Changes, Error> {
    on_large_stack(|| {
        let checkout = Checkout::of(revision, &new.paths)?;
        let mut crds = Vec::new();
        if !checkout.paths.is_empty() {
            // What a caller supplies is of the new side. Compared with itself it would hide its changes, so it counts as new.
            let old = Generator {
                paths: checkout.paths.clone(),
                supplied: Vec::new(),
                build_script: None,
                ..new.clone()
            }
            .deny_warnings(false);
            let in_old = |error: Error| {
                error.map(|fault| fault.with_note(format!("this is at the revision `{revision}`")))
            };
            let (loaded, mut report) =
                load(&old, &Rc::default(), Purpose::Compare).map_err(in_old)?;
            report.retain(|fault| fault.is_error() && fault.code() != Code::NoKinds);
            report.into_warnings().map_err(in_old)?;
            crds = loaded;
        }
        let mut changes = compare(&crds, new)?;
        changes.rename_files(|path| checkout.name(path));
        Ok(changes)
    })
}

fn compare(old: &[Loaded], generator: &Generator) -> Result<Changes, Error> {
    let (new, report) = load(generator, &Rc::default(), Purpose::Compare)?;
    let warnings = require_some(&new, report, generator)?;
    Ok(diff::compare(&sides(old)?, &sides(&new)?, warnings))
}

fn sides(crds: &[Loaded]) -> Result<Vec<Side<'_>>, Diagnostic> {
    let mut sides: Vec<Side<'_>> = Vec::new();
    for Loaded { object, origins, settings } in crds {
        let side = Side { crd: object, origins: &**origins, settings };
        match sides.iter().find(|other| other.name() == side.name()) {
            Some(other) if other.crd["spec"] == object["spec"] => {}
            Some(other) => {
                let fault = Diagnostic::new(
                    Code::DuplicateKind,
                    format!("one side has two different CRDs named `{}`", side.name()),
                )
                .or_at(side.span(&[]).as_ref());
                return Err(other
                    .span(&[])
                    .iter()
                    .fold(fault, |fault, span| fault.also(span, "the other one"))
                    .with_help("name only one of them"));
            }
            None => sides.push(side),
        }
    }
    Ok(sides)
}
