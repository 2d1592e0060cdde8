//! A reason for which the server refuses a value, and the place in the value that it concerns.

use crdgen_base::Step;
use crdgen_base::diagnostic::Code;
use serde_json::Value;

use crate::schema::Keyword;

/// A place in a value. Each walk keeps the way there on its stack, so a valid value costs no copy.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place<'p>(Option<(&'p Place<'p>, Step<'p>)>);

impl<'p> Place<'p> {
    pub fn key(&'p self, name: &'p str) -> Self {
        Self(Some((self, Step::Name(name))))
    }

    pub fn index(&'p self, index: usize) -> Self {
        Self(Some((self, Step::Index(index))))
    }

    fn path(&self) -> Path {
        let links = std::iter::successors(self.0, |(parent, _)| parent.0);
        let segments = links.map(|(_, step)| match step {
            Step::Key(name) | Step::Name(name) => Segment::Key(name.to_owned()),
            Step::Index(index) => Segment::Index(index),
        });
        let mut segments = Vec::from_iter(segments);
        segments.reverse();
        Path(segments)
    }
}

#[derive(Clone)]
pub(crate) enum Segment {
    Key(String),
    Index(usize),
}

#[derive(Clone)]
pub(crate) struct Path(pub Vec<Segment>);

impl Path {
    pub fn steps(&self) -> Vec<Step<'_>> {
        let steps = self.0.iter().map(|segment| match segment {
            Segment::Key(name) => Step::Name(name),
            Segment::Index(index) => Step::Index(*index),
        });
        steps.collect()
    }

    /// As in `spec.ports[0].name`.
    pub fn spelt(&self) -> String {
        self.spell(|index| format!("[{index}]"))
    }

    /// As in `spec.ports[*].name`, the form that `--allow` takes.
    pub fn field(&self) -> String {
        self.spell(|_| "[*]".to_owned())
    }

    fn spell(&self, of_index: impl Fn(usize) -> String) -> String {
        let parts = self.0.iter().map(|segment| match segment {
            Segment::Key(name) => format!(".{name:.100}"),
            Segment::Index(index) => of_index(*index),
        });
        let text: String = parts.collect();
        text.strip_prefix('.').unwrap_or(&text).to_owned()
    }
}

/// The part of the schema that gave a refusal.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ground {
    /// Kubernetes itself, or the lack of a schema.
    Server,
    Keyword(Keyword),
    /// A rule, by its index. Its `fieldPath` has added `below` segments to the path.
    Rule {
        index: usize,
        below: usize,
    },
}

pub(crate) struct Refusal {
    pub code: Code,
    pub path: Path,
    /// The rest of a sentence that starts with the value's name.
    pub cause: String,
    pub help: String,
    pub ground: Ground,
}

impl Refusal {
    pub fn new(at: &Place<'_>, cause: impl Into<String>, help: impl Into<String>) -> Self {
        let (cause, help) = (cause.into(), help.into());
        Self { code: Code::InvalidValue, path: at.path(), cause, help, ground: Ground::Server }
    }

    pub fn by(self, keyword: Keyword) -> Self {
        Self { ground: Ground::Keyword(keyword), ..self }
    }

    pub fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }

    /// Whether the server skips all rules after it, for they could not trust the schema.
    pub fn blocks_rules(&self) -> bool {
        use Keyword::{Enum, Format, MaxItems, MaxLength, MaxProperties, Required, Type};
        self.code == Code::UnknownField
            || matches!(
                self.ground,
                Ground::Keyword(
                    Enum | Format | MaxItems | MaxLength | MaxProperties | Required | Type
                )
            )
    }
}

/// A value in a message, cut short.
pub(super) fn quoted(value: &Value) -> String {
    let whole = value.to_string();
    let cut = whole.floor_char_boundary(60);
    format!("`{}{}`", &whole[..cut], if cut < whole.len() { "..." } else { "" })
}

pub(super) fn unknown_field<'a>(
    at: &Place<'_>,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Refusal {
    let folded = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let meant = known.clone().find(|known| folded(known) == folded(name));
    let help = match meant.or_else(|| crdgen_markers::closest(name, known.clone())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if matches!(name, "true" | "false") => {
            "quote the key: YAML reads a bare `on`, `off`, `yes`, `no`, `y` or `n` as a boolean"
                .to_owned()
        }
        None if known.clone().next().is_none() => {
            "remove it; the schema has no fields here".to_owned()
        }
        None => format!(
            "remove it, or move it; the fields here are {:.300}",
            Vec::from_iter(known).join(", ")
        ),
    };
    Refusal::new(at, "is not in the schema", help).with_code(Code::UnknownField)
}
