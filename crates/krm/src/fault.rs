//! Why a read or an edit failed, before it is known in which file.

use std::ops::Range;

use crdgen_base::diagnostic::Code;

use super::pointer;
use super::tree::{Id, Kind, Tree};

#[derive(Debug)]
pub(super) struct Fault {
    pub code: Code,
    pub range: Option<Range<usize>>,
    pub message: String,
    pub help: String,
}

impl Fault {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code: Code::Edit, range: None, message: message.into(), help: help.into() }
    }
}

impl Tree {
    /// The bytes of a node's key, or of the nearest that is in the text.
    pub fn range(&self, id: Id) -> Option<Range<usize>> {
        let placed =
            self.ancestors(id).map(|id| self[id].key().unwrap_or(id)).find_map(|id| self[id].place);
        placed.map(|place| place.body()..place.end())
    }

    pub fn fault(&self, id: Id, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault { range: self.range(id), ..Fault::new(message, help) }
    }

    /// What a node is, for a message.
    pub fn describe(&self, id: Id) -> &'static str {
        let id = self.resolve(id);
        match (&self[id].kind, self.scalar(id)) {
            (Kind::Map(_), _) => "a map",
            (_, None) => "a list",
            (_, Some(value)) if value.is_string() => "a string",
            (_, Some(value)) if value.is_number() => "a number",
            (_, Some(value)) if value.is_null() => "null",
            _ => "a boolean",
        }
    }

    /// The fault of a path that leads to `last` in `taken` steps, and no further.
    pub fn missing(&self, last: Id, path: &[String], taken: usize) -> Fault {
        let (members, step) = (self.members(last), &path[taken]);
        let parent = if taken == 0 {
            "the document".to_owned()
        } else {
            format!("`{}`", pointer::spell(&path[..taken]))
        };
        let keys = || members.iter().map(|member| self.key_of(*member));
        let help = match &self[self.resolve(last)].kind {
            Kind::List(_) => match pointer::selector(step) {
                Some((key, value)) => {
                    let count = self.selected(last, key, value).len();
                    format!(
                        "{count} items of {parent} have `{key}: {value}`; the selector must fit just one"
                    )
                }
                None => format!(
                    "{parent} is a list of {}; give an index from 0, or a selector such as `[name=web]`",
                    members.len()
                ),
            },
            Kind::Map(_) => match crdgen_markers::closest(step, keys())
                .or_else(|| keys().find(|key| key.starts_with(&format!("{step}/"))))
            {
                Some(meant) => format!(
                    "did you mean `{}`?",
                    pointer::join(&pointer::spell(&path[..taken]), meant)
                ),
                None => format!("{parent} has no `{step}`; fix the path, or add that first"),
            },
            _ => {
                format!("{parent} is {}, so nothing is under it; fix the path", self.describe(last))
            }
        };
        self.fault(last, format!("there is nothing at `{}`", pointer::spell(path)), help)
    }

    /// A map with a key twice has no one meaning, and `{{ x }}` is YAML only by accident.
    pub fn require_meaning(&self) -> Result<(), Fault> {
        if let Some(id) = self.template {
            return Err(Fault {
                code: Code::Parse,
                ..self.fault(id, "this is a template, not a manifest", syntax_help("{{", ""))
            });
        }
        self.duplicate.map_or(Ok(()), |id| {
            Err(self.fault(
                id,
                format!("`{}` is a duplicate key", self.pointer(id)),
                "remove one of the two",
            ))
        })
    }
}

/// The remedy for a syntax error in one line of a text.
pub(crate) fn syntax_help(line: &str, text: &str) -> &'static str {
    match line.contains("{{")
        || text.starts_with("{{")
        || text.contains("\n{{")
        || text.contains("{{-")
    {
        true => "this looks like a Helm template; render it with `helm template` first",
        false if text.contains('\0') => "this looks like UTF-16; save it as UTF-8",
        false if text.trim_start().starts_with("```") => "remove the Markdown fence round it",
        false if text.contains("\n\t") => "indent with spaces, not tabs",
        false if text.contains(":\u{a0}") => {
            "replace the no-break space after a colon with a plain one"
        }
        false => "fix the syntax",
    }
}
