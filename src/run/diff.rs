//! Loads the two sides of a diff.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::{Error, ErrorExt};
use crdgen_check::diff;
use crdgen_check::diff::{ChangesExt, Side};

use super::git::Checkout;
use super::load::{Loaded, Loading, load, require_distinct, require_some};
use super::on_large_stack;
use super::read::Purpose;
use crate::{Changes, Generator};

pub(crate) fn diff(old: &Generator, new: &Generator) -> Result<Changes, Error> {
    on_large_stack(|| {
        let Loading { crds, mut report, .. } = load(old, &Rc::default(), Purpose::Compare)?;
        // With `--kind`, the kind may be a new one.
        report.retain(|fault| {
            bears_on_diff(fault) && (fault.code() != Code::NoKinds || old.settings.kinds.is_none())
        });
        let skipped = if old.settings.kinds.is_none() {
            require_some(&crds, report, old)?
        } else {
            report.into_warnings()?
        };
        compare(crds, new, skipped)
    })
}

pub(crate) fn diff_from(revision: &str, new: &Generator) -> Result<Changes, Error> {
    on_large_stack(|| {
        let checkout = Checkout::of(revision, &new.paths)?;
        let (mut crds, mut notes) = (Vec::new(), checkout.notes.clone());
        if !checkout.paths.is_empty() {
            // What a caller supplies is of the new side. Compared with itself it would hide its changes, so it counts as new.
            let old = Generator {
                paths: checkout.paths.clone(),
                supplied: Vec::new(),
                build_script: None,
                ..new.clone()
            }
            .trust(&checkout.root)
            .deny_warnings(false);
            let in_old = |error: Error| {
                error.map(|fault| fault.with_note(format!("this is at the revision `{revision}`")))
            };
            let Loading { crds: loaded, mut report, .. } =
                load(&old, &Rc::default(), Purpose::Compare).map_err(in_old)?;
            report.retain(|fault| bears_on_diff(fault) && fault.code() != Code::NoKinds);
            notes.extend(report.into_warnings().map_err(in_old)?);
            crds = loaded;
        }
        let mut changes = compare(crds, new, notes)?;
        changes.rename_files(|path| checkout.name(path));
        Ok(changes)
    })
}

/// An old release's warnings are past mending, but a file that was not read may hide a break.
fn bears_on_diff(fault: &Diagnostic) -> bool {
    fault.is_error() || fault.code() == Code::SkippedFile
}

/// `of_old` is what there is to say of the old side.
fn compare(
    old: Vec<Loaded>,
    generator: &Generator,
    of_old: Vec<Diagnostic>,
) -> Result<Changes, Error> {
    let Loading { crds: new, mut report, .. } = load(generator, &Rc::default(), Purpose::Compare)?;
    report.judge(of_old, &generator.settings);
    let warnings = require_some(&new, report, generator)?;
    let (old, new) = (require_distinct(old)?, require_distinct(new)?);
    Ok(diff::compare(&sides(&old), &sides(&new), warnings))
}

fn sides(crds: &[Loaded]) -> Vec<Side<'_>> {
    let sides = crds.iter().map(|Loaded { object, origins, settings, .. }| Side {
        crd: object,
        origins: &**origins,
        is_strict: settings.strict_diff == Some(true),
        allowed: &settings.allow,
        kubernetes: settings.kubernetes_version.unwrap_or_default(),
    });
    sides.collect()
}
