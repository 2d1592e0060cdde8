//! The API reference, as Markdown, and samples. Both are made from CRDs; Rust source adds the names
//! and comments of types.

mod constraints;
mod kind;
mod kubernetes;
mod markdown;
mod place;
mod sample;
mod types;

use std::collections::BTreeSet;

use self::kind::{KindWriter, Piece};
use self::markdown::{cell, escape, first_sentence, link};
pub(crate) use self::place::Subject;
pub(crate) use self::sample::{Detail, sample};
use self::types::{Types, heading};
use crate::output::page_stamp;

pub(crate) struct Page<'a> {
    pub text: String,
    /// The keys of `docs-links` that have given a link.
    pub used_links: BTreeSet<&'a str>,
}

pub(crate) fn page_of_kind(subject: Subject<'_>) -> Page<'_> {
    let (mut types, mut pieces) = (Types::default(), Vec::new());
    KindWriter { subject, types: &mut types, pieces: &mut pieces }.write(1);
    joined(start(&escape(subject.kind()), &[subject]), pieces, types)
}

/// `subjects` are sorted by group and kind.
pub(crate) fn page_of_all<'a>(subjects: &[Subject<'a>]) -> Page<'a> {
    let (mut types, mut pieces) = (Types::for_several_kinds(), Vec::new());
    for subject in subjects.iter().copied() {
        pieces.push(Piece::Text(heading(2, &kind::anchor(subject), subject.kind())));
        KindWriter { subject, types: &mut types, pieces: &mut pieces }.write(2);
    }
    joined(contents(subjects, |subject| format!("#{}", kind::anchor(subject))), pieces, types)
}

/// For the folder with the page of each of these.
pub(crate) fn index(subjects: &[Subject<'_>]) -> String {
    contents(subjects, |subject| format!("{}.md", subject.file_stem()))
}

/// MDX has no HTML comments. A link's definition shows nowhere.
fn start(title: &str, subjects: &[Subject<'_>]) -> String {
    format!("# {title}\n\n[//]: # ({})\n", stamp(subjects).replace(['(', ')', '\\'], ""))
}

/// The words by which a later run knows a file about these.
pub(crate) fn stamp(subjects: &[Subject<'_>]) -> String {
    page_stamp(&subjects.iter().filter_map(|it| it.crate_name).map(str::to_owned).collect())
}

fn contents(subjects: &[Subject<'_>], url: impl Fn(Subject<'_>) -> String) -> String {
    let mut out = start("API reference", subjects);
    for group in subjects.chunk_by(|a, b| a.group() == b.group()) {
        out += &format!("\n**{}**\n\n", escape(group[0].group()));
        for subject in group.iter().copied() {
            let summary = cell(&first_sentence(kind::description(subject)));
            let colon = if summary.is_empty() { "" } else { ": " };
            out += &format!("- {}{colon}{summary}\n", link(&escape(subject.kind()), &url(subject)));
        }
    }
    out
}

fn joined<'a>(mut text: String, pieces: Vec<Piece>, types: Types<'a>) -> Page<'a> {
    for piece in pieces {
        text += &match piece {
            Piece::Text(own) => own,
            Piece::Section(id, level) => types.section(id, level),
        };
    }
    Page { text, used_links: types.used_links }
}
