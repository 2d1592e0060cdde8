//! `crdgen lint --fix`: writes the fixes that diagnostics carry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::{Code, Diagnostic};
use crdgen_base::diagnostic::{DiagnosticExt, Fix, SourceFile, shown};
use crdgen_base::plan::{self, Plan};

/// Changes all the files or none, and gives a note for each fix.
pub fn apply(diagnostics: &[Diagnostic]) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut by_file: BTreeMap<&Path, BTreeMap<usize, &Fix>> = BTreeMap::new();
    for fix in diagnostics.iter().filter_map(DiagnosticExt::fix) {
        by_file.entry(&fix.span.file.path).or_default().insert(fix.span.range.start, fix);
    }
    let (mut plan, mut notes) = (Plan::default(), Vec::new());
    for (path, fixes) in by_file {
        let old = plan::read(path)?.unwrap_or_default();
        let as_read = SourceFile::normalized(path.to_owned(), old.clone());
        if fixes.values().any(|fix| fix.span.file.text != as_read.text) {
            let message = format!("`{}` changed while it was being read", shown(path).display());
            return Err(Diagnostic::new(Code::Io, message).with_help("run again"));
        }
        let new = with_fixes(&old, fixes.values().copied());
        plan.put(path, Some(old), new)?;
        notes.extend(fixes.values().map(|fix| {
            let message = format!("changed `{}` to `{}`", fix.span.text(), fix.text);
            Diagnostic::new(Code::Fixed, message).at(&fix.span)
        }));
    }
    plan.verify(&BTreeSet::new())?;
    plan.apply()?;
    Ok(notes)
}

/// Spans do not count a byte order mark or Windows' line ends, so a fix goes by its line.
fn with_fixes<'a>(text: &str, fixes: impl DoubleEndedIterator<Item = &'a Fix>) -> String {
    let (bom, body) = crdgen_base::input::split_bom(text);
    let mut lines = Vec::from_iter(body.split_inclusive('\n').map(str::to_owned));
    for fix in fixes.rev() {
        let (location, before, _) = fix.span.locate_in_line();
        lines[location.line - 1]
            .replace_range(before.len()..before.len() + fix.span.range.len(), &fix.text);
    }
    bom.to_owned() + &lines.concat()
}
