//! Loads the two sides of a diff.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::{Error, ErrorExt};
use crdgen_check::diff;
use crdgen_check::diff::{ChangesExt, Side};

use super::git::Checkout;
use crate::Changes;
use crate::pipeline::api::{load, require_distinct, require_some};
use crate::pipeline::loading::{Loaded, Loading};
use crate::pipeline::{PackageConfig, Report, Request};

pub(super) fn diff(old: &Request, new: &Request) -> Result<Changes, Error> {
    let Loading { crds, report, .. } = load_side(old)?;
    report.retain(bears_on_diff);
    let skipped = if old.settings.kinds.is_none() {
        require_some(crds.len(), report, old)?
    } else {
        // The kind that is asked for may be a new one.
        report.retain(|fault| fault.code() != Code::NoKinds);
        report.into_warnings()?
    };
    compare(crds, new, skipped)
}

pub(super) fn diff_from(revision: &str, new: &Request) -> Result<Changes, Error> {
    let checkout = Checkout::of(revision, &new.paths)?;
    let (mut crds, mut notes) = (Vec::new(), checkout.notes.clone());
    if !checkout.paths.is_empty() {
        let mut old = Request { paths: checkout.paths.clone(), build_script: None, ..new.clone() };
        // What a caller supplies is of the new side. Compared with itself it would hide its changes.
        old.supplied.clear();
        old.trusted.push(checkout.root.clone());
        old.settings.deny_warnings = Some(false);

        let in_old = |error: Error| {
            error.map(|fault| fault.with_note(format!("this is at the revision `{revision}`")))
        };
        let Loading { crds: loaded, report, .. } = load_side(&old).map_err(in_old)?;
        report.retain(|fault| bears_on_diff(fault) && fault.code() != Code::NoKinds);
        notes.extend(report.into_warnings().map_err(in_old)?);
        crds = loaded;
    }
    let mut changes = compare(crds, new, notes)?;
    changes.rename_files(|path| checkout.name(path));
    Ok(changes)
}

fn load_side(request: &Request) -> Result<Loading, Error> {
    load(request, &Rc::default(), PackageConfig::schema_options)
}

/// An old release's warnings are past fixing, but a file that was not read may hide a break.
fn bears_on_diff(fault: &Diagnostic) -> bool {
    fault.is_error() || fault.code() == Code::SkippedFile
}

/// `of_old` is what there is to say of the old side.
fn compare(old: Vec<Loaded>, request: &Request, of_old: Vec<Diagnostic>) -> Result<Changes, Error> {
    let Loading { crds: new, report, .. } = load_side(request)?;
    report.extend_under(of_old, &request.settings);
    let mut warnings = require_some(new.len(), report, request)?;
    let (old, new) = (require_distinct(old)?, require_distinct(new)?);
    let mut changes = diff::compare(&sides(&old), &sides(&new));

    // An entry of `allow` may be for a kind that this run leaves out.
    if request.settings.kinds.is_none() {
        let (unused, settings) =
            (Report::default(), new.first().map_or(&request.settings, |crd| &crd.settings));
        unused.extend_under(changes.warnings().to_vec(), settings);
        warnings.extend(unused.into_warnings()?);
    }
    *changes.warnings_mut() = warnings;
    Ok(changes)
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
