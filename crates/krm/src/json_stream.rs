//! The two ways in which JSON, as kubectl takes it, is no YAML to the parser: values may follow
//! one another with no `---`, and strings may hold any character.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

/// A JSON text, made fit for the YAML parser.
pub(crate) struct JsonStream<'a> {
    /// The text, with stand-ins of the same length for the characters that YAML forbids.
    pub masked: Cow<'a, str>,
    /// One for each value. They add up to the whole text.
    pub values: Vec<Range<usize>>,
}

impl<'a> JsonStream<'a> {
    /// `None` for a text that is not JSON objects from start to end.
    pub fn of(text: &'a str) -> Option<Self> {
        let body = text.trim_start_matches('\u{feff}');
        if !body.trim_start().starts_with('{') {
            return None;
        }
        let mut reader = serde_json::Deserializer::from_str(body).into_iter::<IgnoredAny>();
        let mut values: Vec<Range<usize>> = Vec::new();
        while reader.next().transpose().ok()?.is_some() {
            let rest = body[reader.byte_offset()..].trim_start();
            values.push(values.last().map_or(0, |last| last.end)..text.len() - rest.len());
        }
        let masked = match text.contains(|c| stand_in(c).is_some()) {
            true => text.chars().map(|c| stand_in(c).unwrap_or(c)).collect(),
            false => Cow::Borrowed(text),
        };
        Some(Self { masked, values })
    }

    pub fn is_masked(&self) -> bool {
        matches!(self.masked, Cow::Owned(_))
    }
}

fn stand_in(c: char) -> Option<char> {
    match c {
        '\u{7f}' => Some('?'),
        '\u{80}'..='\u{9f}' => Some('¿'),
        '\u{fffe}' | '\u{ffff}' => Some('\u{fffd}'),
        _ => None,
    }
}
