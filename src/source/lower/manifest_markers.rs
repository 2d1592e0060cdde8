//! Finds the markers that may stand in any comment: those of RBAC and of webhooks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile, Span};

use super::Sources;
use super::comments::scan::comments_in;
use crate::model::{Comment, CommentLine, SpannedMarker};
use crate::source::Target;

impl Sources {
    /// Comments in code that `cfg` turns off do not count.
    pub fn manifest_markers(&self, target: &Target) -> (Vec<SpannedMarker>, Vec<Diagnostic>) {
        let modules = match self.target_modules(target) {
            Ok(modules) => modules,
            Err(fault) => return (Vec::new(), vec![fault]),
        };
        let (mut markers, mut faults) = (Vec::new(), Vec::new());
        let mut files: BTreeMap<_, (Arc<SourceFile>, Vec<Range<usize>>)> = BTreeMap::new();
        for &id in &modules {
            let (module, items) = (self.names().module(id), self.names().items_of(id));
            // A file that its own `#![cfg]` turns off has no inner attributes on record.
            let is_on = module.attributes.borrow().len() > usize::from(module.parent().is_some());
            if let Some(file) = module.file.borrow().as_ref().filter(|_| is_on) {
                files.entry(file.path.clone()).or_insert_with(|| (Arc::clone(file), Vec::new()));
            }
            for item in items.iter().filter(|item| item.file.expanded_from.is_none()) {
                let (_, off) = files
                    .entry(item.file.path.clone())
                    .or_insert_with(|| (Arc::clone(&item.file), Vec::new()));
                if !self.names().is_enabled(item) {
                    off.push(item.raw.range.clone());
                }
            }
            faults.extend(module.faults.borrow().iter().cloned());
        }
        if !faults.is_empty() && self.is_unrelated(&modules) {
            faults.clear();
        }
        for (file, off) in files
            .values()
            .filter(|(file, _)| file.text.contains("+k") || file.text.contains("kubebuilder"))
        {
            for comment in comments(file, off).iter().map(|lines| Comment::standalone(lines)) {
                markers.extend(comment.markers);
                faults.extend(comment.faults);
            }
        }
        (markers, faults)
    }
}

/// The lines of each run of comments, outside the code that is `off`.
fn comments(file: &Arc<SourceFile>, off: &[Range<usize>]) -> Vec<Vec<CommentLine>> {
    let mut runs: Vec<Vec<CommentLine>> = Vec::new();
    let mut last_end = 0;
    for comment in comments_in(&Span::new(file, 0..file.text.len())) {
        let Range { start, end } = comment.span.range;
        if off.iter().any(|range| range.contains(&start)) {
            continue;
        }
        let is_next_line = file.text[last_end..start].trim_matches([' ', '\t']) == "\n";
        match runs.last_mut().filter(|_| is_next_line) {
            Some(run) => run.extend(comment.lines()),
            None => runs.push(comment.lines()),
        }
        last_end = end;
    }
    runs
}
