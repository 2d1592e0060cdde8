//! Writes a sample, with each field's description as a comment.

use crdgen_base::diagnostic::printable;
use crdgen_check::schema::OBJECT_FIELDS;
use rustc_hash::FxHashSet;
use serde_json::Value;

use super::guesses;
use crate::reference::place::Place;

/// Of a comment, without its indent.
const WIDTH: usize = 84;

/// How much of a description is shown.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::reference) enum Comments {
    Whole,
    FirstSentence,
}

/// The value of a field that was tried, and that a rule keeps out.
type LeftOut<'l> = &'l dyn Fn(&Place<'_>) -> Option<Value>;

struct Line {
    indent: usize,
    text: String,
}

struct Writer<'l> {
    comments: Comments,
    left_out: LeftOut<'l>,
    lines: Vec<Line>,
}

pub(super) fn write(
    root: &Place<'_>,
    object: &Value,
    comments: Comments,
    left_out: LeftOut<'_>,
) -> String {
    let mut writer = Writer { comments, left_out, lines: Vec::new() };
    writer.entries(Some(root), object, 0);
    writer.lines.iter().map(|Line { indent, text }| format!("{:indent$}{text}\n", "")).collect()
}

impl Writer<'_> {
    fn push(&mut self, indent: usize, text: String) {
        self.lines.push(Line { indent, text });
    }

    /// With no `place`, there are no comments.
    fn entries(&mut self, place: Option<&Place<'_>>, object: &Value, indent: usize) {
        let Some(entries) = object.as_object() else { return };
        // Kubernetes documents its own types.
        let place = place.filter(|it| it.is_root() || guesses::kubernetes_type(it).is_none());
        let fields = place.map(Place::fields).unwrap_or_default();

        let declared = FxHashSet::from_iter(fields.iter().map(|(name, _)| *name));
        let mut others =
            Vec::from_iter(entries.iter().filter(|(name, _)| !declared.contains(name.as_str())));
        others.sort_by_key(|(name, _)| {
            (*name != "name", !OBJECT_FIELDS.contains(&name.as_str()), *name)
        });
        let element = place.and_then(Place::element);
        for (name, value) in others {
            self.entry(name, element.as_ref(), value, indent);
        }
        for (name, field) in &fields {
            if let Some(value) = entries.get(*name) {
                self.comment(field, indent);
                self.entry(name, Some(field), value, indent);
            } else if let Some(value) = (self.left_out)(field).filter(|value| !value.is_null()) {
                self.comment(field, indent);
                let start = self.lines.len();
                self.entry(name, Some(field), &value, 0);
                for line in &mut self.lines[start..] {
                    *line =
                        Line { indent, text: format!("# {:1$}{2}", "", line.indent, line.text) };
                }
            }
        }
    }

    fn entry(&mut self, name: &str, place: Option<&Place<'_>>, value: &Value, indent: usize) {
        let key = scalar(&name.into());
        let text =
            if is_block(value) { format!("{key}:") } else { format!("{key}: {}", scalar(value)) };
        self.push(indent, text);
        self.below(place, value, indent + 2);
    }

    fn below(&mut self, place: Option<&Place<'_>>, value: &Value, indent: usize) {
        let element = place.and_then(Place::element);
        for item in value.as_array().into_iter().flatten() {
            self.item(element.as_ref(), item, indent);
        }
        self.entries(place, value, indent);
    }

    /// The comment of its first field stands above the dash.
    fn item(&mut self, place: Option<&Place<'_>>, item: &Value, indent: usize) {
        let start = self.lines.len();
        if !is_block(item) {
            self.push(indent + 2, scalar(item));
        }
        self.below(place, item, indent + 2);
        for line in &mut self.lines[start..] {
            line.indent = indent;
            if !line.text.starts_with('#') {
                line.text.insert_str(0, "- ");
                break;
            }
        }
    }

    fn comment(&mut self, field: &Place<'_>, indent: usize) {
        let description = match self.comments {
            Comments::Whole => field.description().trim().to_owned(),
            Comments::FirstSentence => crate::reference::markdown::first_sentence(field.prose()),
        };
        // An author's own lines, which are often a little longer, are best left whole.
        let longest = if self.comments == Comments::Whole { WIDTH + WIDTH / 4 } else { WIDTH };
        // YAML ends a line at these too.
        for line in description
            .replace(['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'], " ")
            .lines()
        {
            let line = printable(line.trim_end());
            let mut rest = line.as_str();
            loop {
                let (first, more) = split_line(rest, longest);
                self.push(indent, format!("# {first}").trim_end().to_owned());
                rest = more;
                if rest.is_empty() {
                    break;
                }
            }
        }
    }
}

/// At the last space that keeps the first part within the width, or else at the next one.
fn split_line(line: &str, longest: usize) -> (&str, &str) {
    if line.len() <= longest {
        return (line, "");
    }
    let limit = line.floor_char_boundary(WIDTH);
    let space =
        line[..limit].trim_end().rfind(' ').or_else(|| Some(limit + line[limit..].find(' ')?));
    space.map_or((line, ""), |at| (&line[..at], line[at..].trim_start()))
}

fn is_block(value: &Value) -> bool {
    value.as_object().is_some_and(|it| !it.is_empty())
        || value.as_array().is_some_and(|it| !it.is_empty())
}

/// On one line, and quoted as in a CRD.
fn scalar(value: &Value) -> String {
    let written = crate::output::yaml(value).unwrap_or_default();
    match written.trim_end() {
        line if value.as_str().is_some_and(|text| !text.contains('\n'))
            && !line.is_empty()
            && !line.contains('\n') =>
        {
            line.to_owned()
        }
        _ => value.to_string(),
    }
}
