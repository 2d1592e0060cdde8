//! What the registry says of one marker.

use std::fmt;

/// A marker's name, place, arguments and meaning.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Definition {
    /// The name, without its `+`.
    pub name: &'static str,
    /// What it may stand on.
    pub targets: &'static [Target],
    /// What follows the name.
    pub shape: Shape,
    /// What it does.
    #[doc(hidden)]
    pub role: Role,
    /// Whether `kubebuilder:validation:items:NAME` applies it to a list's items.
    pub has_items_form: bool,
    /// A sentence or two for users.
    pub help: &'static str,
}

/// Where a marker stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A module's `//!` comment.
    Module,
    /// The type that is a kind.
    Kind,
    /// Any struct, enum or alias.
    Type,
    /// A field, or an enum variant that holds data.
    Field,
    /// Any comment of a crate. Such a marker says nothing about a CRD.
    Comment,
}

/// What follows a marker's name.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// Nothing.
    Flag,
    /// `=VALUE`.
    Value(ValueType),
    /// `:name=VALUE,name=VALUE`.
    Named(&'static [Argument]),
}

/// One named argument.
#[derive(Debug, PartialEq)]
#[non_exhaustive]
pub struct Argument {
    /// The name before the `=`.
    pub name: &'static str,
    /// The type of its value.
    pub value: ValueType,
    /// Whether the marker is incomplete without it.
    pub required: bool,
}

/// The type of a marker's value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ValueType {
    /// `true` or `false`.
    Bool,
    /// A whole number, zero or more.
    Count,
    /// Any number.
    Number,
    /// A bare, quoted or raw string.
    String,
    /// One of a few strings.
    Choice(&'static [&'static str]),
    /// A list of strings.
    Strings,
    /// A value that the field's type gives a meaning to.
    Any,
    /// A list of such values.
    AnyList,
    /// JSON text.
    Json,
}

/// The schemas that a keyword has a meaning for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Applies {
    /// Every schema.
    Anything,
    /// Integers and numbers.
    Numbers,
    /// Strings, and int-or-string values.
    Strings,
    /// Lists.
    Lists,
    /// Structs and maps.
    Objects,
}

/// What a marker does. Spellings of one thing share a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each definition's help says it")]
pub enum Role {
    /// Sets this schema keyword to the marker's value.
    Keyword(&'static str, Applies),
    Type,
    IntOrString,
    Schemaless,
    Enum,
    SortedEnum,
    /// Of two defaults, the higher rank wins.
    Default {
        rank: u8,
    },
    Example,
    ExternalDocs,
    Rule,
    Immutable,
    AtMostOneOf,
    ExactlyOneOf,
    AtLeastOneOf,
    ListMapKey,
    /// Of two that disagree, the higher rank wins.
    Presence {
        required: bool,
        rank: u8,
        refuses_empty: bool,
    },
    Group,
    Version,
    SkipModule,
    Root,
    Resource,
    Status,
    Scale,
    PrintColumn,
    SelectableField,
    Metadata,
    StorageVersion,
    SkipVersion,
    UnservedVersion,
    DeprecatedVersion,
    Rbac,
    RbacWhen,
    RbacIgnore,
    Webhook,
    WebhookConfiguration,
    At,
    MaxDescLen,
    Column,
}

impl Role {
    /// Whether it bears on roles.
    pub fn is_of_rbac(self) -> bool {
        matches!(self, Self::Rbac | Self::RbacWhen | Self::RbacIgnore)
    }
}

pub(crate) const VALIDATION: &str = "kubebuilder:validation:";
pub(crate) const ITEMS: &str = "kubebuilder:validation:items:";

impl Definition {
    /// The marker as it is written, with its arguments' types.
    pub fn usage(&self) -> String {
        let mut usage = format!("+{}", self.name);
        match &self.shape {
            Shape::Flag => {}
            Shape::Value(_) if self.role == Role::At => usage += "=<path> +<marker>",
            Shape::Value(value) => usage += &format!("={value}"),
            Shape::Named(arguments) => {
                for (index, argument) in arguments.iter().enumerate() {
                    let joint = if index == 0 { ':' } else { ',' };
                    let text = format!("{joint}{}={}", argument.name, argument.value);
                    usage += &if argument.required { text } else { format!("[{text}]") };
                }
            }
        }
        usage
    }

    pub(crate) fn stands_alone(&self) -> bool {
        self.targets == [Target::Comment]
    }

    pub(crate) fn shapes_a_schema(&self) -> bool {
        self.role != Role::Root
            && self.targets.iter().any(|target| matches!(target, Target::Type | Target::Field))
    }

    /// The name of its form for a list's items, if it has one.
    pub fn items_name(&self) -> Option<String> {
        let rest = self.name.strip_prefix(VALIDATION)?;
        self.has_items_form.then(|| format!("{ITEMS}{rest}"))
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("<bool>"),
            Self::Count => f.write_str("<count>"),
            Self::Number => f.write_str("<number>"),
            Self::String => f.write_str("<string>"),
            Self::Choice(choices) => write!(f, "<{}>", choices.join("|")),
            Self::Strings => f.write_str("<strings>"),
            Self::Any => f.write_str("<value>"),
            Self::AnyList => f.write_str("<values>"),
            Self::Json => f.write_str("<json>"),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Module => "module",
            Self::Kind => "kind",
            Self::Type => "type",
            Self::Field => "field",
            Self::Comment => "comment",
        })
    }
}
