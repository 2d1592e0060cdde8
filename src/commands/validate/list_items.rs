//! Cuts a large list of objects into its items, by the text alone. A tree of the whole list would
//! take many times the memory of the file.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

/// A smaller document is parsed whole, so that its items can share YAML anchors.
const LARGE: usize = 64 << 10;

/// Pieces of the text that together are a document.
pub(super) enum Part {
    /// An object, or a list with its `kind`.
    Whole(Vec<Range<usize>>),
    /// An `items:` line, and one item.
    Item([Range<usize>; 2]),
}

/// `None` if the document is to be parsed as it is.
pub(super) fn split(document: &str) -> Option<Vec<Part>> {
    match document.trim_start().bytes().next() {
        _ if document.len() < LARGE => None,
        Some(b'{') => of_json(document),
        _ => of_yaml(document),
    }
}

#[derive(Deserialize)]
struct List<'a> {
    kind: String,
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

fn of_json(stream: &str) -> Option<Vec<Part>> {
    let part = |value: &RawValue| {
        let start = value.get().as_ptr().addr() - stream.as_ptr().addr();
        Part::Whole(std::iter::once(start..start + value.get().len()).collect())
    };
    let mut parts = Vec::new();
    for value in serde_json::Deserializer::from_str(stream).into_iter::<&RawValue>() {
        let value = value.ok()?;
        match serde_json::from_str::<List<'_>>(value.get()) {
            Ok(list) if list.kind.ends_with("List") => {
                parts.extend(list.items.into_iter().map(part))
            }
            _ => parts.push(part(value)),
        }
    }
    Some(parts)
}

/// For the block style that kubectl prints.
fn of_yaml(document: &str) -> Option<Vec<Part>> {
    let mut end = 0;
    let mut lines = document.split_inclusive('\n').map(|line| {
        end += line.len();
        (end - line.len()..end, line.trim_end())
    });
    let (key, _) = lines.find(|(_, line)| *line == "items:")?;

    let (mut starts, mut dash_column, mut list_end) = (Vec::new(), None, document.len());
    for (range, line) in lines {
        let content = line.trim_start_matches(' ');
        let column = line.len() - content.len();
        if content.is_empty()
            || content.starts_with('#')
            || column > *dash_column.get_or_insert(column)
        {
            continue;
        }
        if dash_column != Some(column) || !(content == "-" || content.starts_with("- ")) {
            list_end = range.start;
            break;
        }
        starts.push(range.start);
    }

    let around = vec![0..key.end, list_end..document.len()];
    let mut other_lines = around.iter().flat_map(|range| document[range.clone()].lines());
    if starts.is_empty()
        || other_lines.any(|line| line.starts_with("kind:") && !line.contains("List"))
    {
        return None;
    }
    let ends = starts[1..].iter().copied().chain([list_end]);
    let items = starts.iter().zip(ends).map(|(start, end)| Part::Item([key.clone(), *start..end]));
    // kubectl prints the list's `kind` last, so a dump that was cut short is known by its lack.
    Some(items.chain([Part::Whole(around)]).collect())
}
