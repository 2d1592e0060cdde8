//! Allows the losses that a project's committed CRDs have already, so that moving to crdgen changes nothing.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::copies::CommittedCopy;
use super::draft::{Draft, SettingsFile};

/// Adds an `allow` for each error of `rehearsal` at which the committed CRDs equal the generated ones.
/// The error becomes a warning that says what it costs.
pub(super) fn allow_committed(
    rehearsal: &[Diagnostic],
    managed: &[&CommittedCopy<'_>],
    draft: &mut Draft,
    settings_file: &SettingsFile<'_>,
) -> Vec<Diagnostic> {
    if managed.is_empty() || settings_file.has(&["allow"]) {
        return Vec::new();
    }
    let (mut entries, mut warnings) = (BTreeSet::new(), Vec::new());
    for fault in rehearsal.iter().filter(|fault| fault.is_error()) {
        let (Some(cost), Some(field)) = (cost(fault.code()), fault.field()) else { continue };
        if managed.iter().any(|copy| differs_at(copy, field)) {
            continue;
        }
        let entry = format!("{}:{field}", fault.code());
        let warning = (fault.clone().with_code(Code::AllowedLoss))
            .with_note(format!(
                "the committed CRD is no different, so the settings allow `{entry}`"
            ))
            .with_note(format!("the cost: {cost}"));
        entries.insert(entry);
        warnings.push(warning);
    }
    if !entries.is_empty() {
        draft.set(settings_file, "allow", Vec::from_iter(entries));
    }
    warnings
}

/// `None` for a fault that a committed CRD cannot vouch for.
fn cost(code: Code) -> Option<&'static str> {
    Some(match code {
        Code::PrunedName => "a value under that name never reaches the operator",
        Code::LossyVersions => "the server drops that field from each object that it stores",
        Code::SerdeRequires | Code::CustomSerialization => {
            "an object may be refused, or stop the operator's watch"
        }
        Code::UnknownMacro | Code::UnknownCfg => {
            "if that ever adds a field, crdgen will not see it, and the server will prune it"
        }
        _ => return None,
    })
}

fn differs_at(copy: &CommittedCopy<'_>, field: &str) -> bool {
    let mut differences = copy.differences.iter().filter(|difference| !difference.is_in_docs());
    differences.any(|difference| {
        // A whole version may be what differs.
        let is_of_version =
            !difference.is_in_schema() && matches!(difference.keyword(), "" | "storage");
        is_of_version || difference.field().starts_with(field)
    })
}
