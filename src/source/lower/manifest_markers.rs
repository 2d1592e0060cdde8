//! Finds the markers that may stand in any comment: those of RBAC and of webhooks.

use std::collections::BTreeMap;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt, SourceFile, Span};

use super::Sources;
use super::dead_code::{dead_code, part_at};
use super::needs::scoped_by_function;
use crate::model::{Comment, CommentLine, ScopedMarker, SpannedMarker};
use crate::source::Target;
use crate::source::names::ModId;
use crate::source::syntax::comments::scan::{CommentToken, comments_in};

impl Sources {
    pub fn manifest_markers(&self, target: &Target) -> (Vec<ScopedMarker>, Vec<Diagnostic>) {
        let modules = match self.target_modules(target) {
            Ok(modules) => modules,
            Err(error) => return (Vec::new(), vec![error]),
        };
        let mut errors = Vec::new();
        let markers = self.markers_in(&modules, &mut errors);
        let marked = self.marked_functions(&modules, &markers, &mut errors);
        (scoped_by_function(markers, &marked), errors)
    }

    /// Comments in and directly above code that rustc leaves out do not count.
    pub(super) fn markers_in(
        &self,
        modules: &[ModId],
        errors: &mut Vec<Diagnostic>,
    ) -> Vec<SpannedMarker> {
        let unread = modules.iter().flat_map(|id| self.names().module(*id).faults.borrow().clone());
        let unread = Vec::from_iter(unread);
        if !unread.is_empty() && !self.is_unrelated(modules) {
            errors.extend(unread);
        }

        let mut markers = Vec::new();
        for (file, module) in self.files_of(modules) {
            if !["+k", "kubebuilder", "crdgen:"].iter().any(|sign| file.text.contains(sign)) {
                continue;
            }
            let dead = dead_code(self.names(), &file, module);
            let mut live = Vec::new();
            for comment in comments_in(&Span::new(&file, 0..file.text.len())) {
                match part_at(&dead, comment.span.range.start) {
                    None => live.push(comment),
                    // A wrong guess of a `cfg` would leave the operator without a permission.
                    Some(part)
                        if !part.guesses.is_empty()
                            && !Comment::standalone(&comment.lines()).markers.is_empty() =>
                    {
                        let noted = |guess: &Diagnostic| {
                            guess.clone().with_note("so a marker may be left out")
                        };
                        errors.extend(part.guesses.iter().map(noted));
                    }
                    Some(_) => {}
                }
            }
            for comment in runs(&live).iter().map(|lines| Comment::standalone(lines)) {
                markers.extend(comment.markers);
                errors.extend(comment.faults);
            }
        }
        markers
    }

    /// The files that some modules' items are in, each with one of those modules.
    fn files_of(&self, modules: &[ModId]) -> Vec<(Arc<SourceFile>, ModId)> {
        let mut files = BTreeMap::new();
        for &id in modules {
            let (module, items) = (self.names().module(id), self.names().items_of(id));
            // A file that its own `#![cfg]` turns off has no inner attributes on record.
            let is_on = module.attributes.borrow().len() > usize::from(module.parent().is_some());
            let own = module.file.borrow().clone().filter(|_| is_on);
            let included =
                items.iter().map(|item| &item.file).filter(|file| file.expanded_from.is_none());
            for file in own.iter().chain(included) {
                if !files.contains_key(&file.path) {
                    files.insert(file.path.clone(), (Arc::clone(file), id));
                }
            }
        }
        files.into_values().collect()
    }
}

/// The lines of each run of comments that stand on consecutive lines.
fn runs(comments: &[CommentToken]) -> Vec<Vec<CommentLine>> {
    let is_next_line = |above: &CommentToken, below: &CommentToken| {
        let between = &above.span.file.text[above.span.range.end..below.span.range.start];
        between.trim_matches([' ', '\t']) == "\n"
    };
    comments
        .chunk_by(is_next_line)
        .map(|run| run.iter().flat_map(CommentToken::lines).collect())
        .collect()
}
