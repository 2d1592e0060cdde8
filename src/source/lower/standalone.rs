//! Finds the markers that may stand in any comment: those of RBAC and of webhooks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile, Span};

use super::Sources;
use crate::model::{Comment, CommentLine, Placed};
use crate::source::Target;
use crate::source::syntax::lex::{Lexer, Tok};

impl Sources {
    /// Comments in code that `cfg` turns off do not count.
    pub fn standalone_markers(&self, target: &Target) -> (Vec<Placed>, Vec<Diagnostic>) {
        let modules = match self.target_modules(target) {
            Ok(modules) => modules,
            Err(fault) => return (Vec::new(), vec![fault]),
        };
        let (mut markers, mut faults) = (Vec::new(), Vec::new());
        let mut files: BTreeMap<_, (Arc<SourceFile>, Vec<Range<usize>>)> = BTreeMap::new();
        for id in modules {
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
                off.extend((!self.names().is_enabled(item)).then(|| item.raw.range.clone()));
            }
            faults.extend(module.faults.borrow().iter().cloned());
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

/// The lines of each run of comments.
fn comments(file: &Arc<SourceFile>, off: &[Range<usize>]) -> Vec<Vec<CommentLine>> {
    let (text, mut runs, mut end) = (file.text.as_str(), Vec::<Vec<CommentLine>>::new(), 0);
    let mut lexer = Lexer::new(text, 0..text.len());
    let tokens = std::iter::from_fn(|| lexer.token().ok().flatten());
    for token in
        tokens.filter(|token| matches!(token.kind, Tok::Comment | Tok::OuterDoc | Tok::InnerDoc))
    {
        if off.iter().any(|range| range.contains(&token.start)) {
            continue;
        }
        let is_block = text[token.start..].starts_with("/*");
        let mut at = token.start + if token.kind == Tok::Comment { 2 } else { 3 };
        let body = text.get(at..token.end - if is_block { 2 } else { 0 }).unwrap_or_default();
        let lines = body.split('\n').map(|line| {
            let bare = if is_block {
                line.trim_start().trim_start_matches('*').trim_start()
            } else {
                line.strip_prefix(' ').unwrap_or(line)
            };
            at += line.len() + 1;
            CommentLine::plain(bare, Some(Span::new(file, at - 1 - bare.len()..at - 1)))
        });
        let gap = &text[std::mem::replace(&mut end, token.end)..token.start];
        match runs.last_mut().filter(|_| gap.trim_matches([' ', '\t']) == "\n") {
            Some(run) => run.extend(lines),
            None => runs.push(lines.collect()),
        }
    }
    runs
}
