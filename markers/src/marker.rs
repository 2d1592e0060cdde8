//! Parses one marker line against the registry.

use std::fmt;
use std::ops::Range;

use serde_json::{Map, Value};

use crate::definition::{Argument, Definition, Role, Shape, ValueType};
use crate::literal::{Literal, Reader};
use crate::registry::lookup;
use crate::suggest::{closest, closest_marker, is_ours, only_near_name};

/// A marker whose arguments have the types that its definition asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    definition: &'static Definition,
    for_items: bool,
    value: Value,
    literal: Option<Literal>,
    inner: Option<Box<Marker>>,
}

impl Marker {
    /// Its entry in the registry.
    pub fn definition(&self) -> &'static Definition {
        self.definition
    }

    /// What it does.
    #[doc(hidden)]
    pub fn role(&self) -> Role {
        self.definition.role
    }

    /// Whether it was written in its `items:` form.
    pub fn for_items(&self) -> bool {
        self.for_items
    }

    /// The name as it was written.
    pub fn name(&self) -> String {
        let items_name = self.definition.items_name().filter(|_| self.for_items);
        items_name.unwrap_or_else(|| self.definition.name.to_owned())
    }

    /// `true` for a flag, an object for named arguments, else the value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The marker that `+crdgen:at` applies. Its path is the value.
    #[doc(hidden)]
    pub fn inner(&self) -> Option<&Self> {
        self.inner.as_deref()
    }

    /// The value as written, for markers that are read by a field's type.
    #[doc(hidden)]
    pub fn literal(&self) -> Option<&Literal> {
        self.literal.as_ref()
    }
}

/// Why a line is no valid marker.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MarkerError {
    /// Whether the name or the arguments are at fault.
    pub kind: MarkerErrorKind,
    /// The cause.
    pub message: String,
    /// The remedy.
    pub help: String,
    /// The bytes of the line to point at.
    pub range: Range<usize>,
}

/// The part of a marker that is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MarkerErrorKind {
    /// No marker has this name.
    Unknown,
    /// The name is right and what follows is not.
    Arguments,
}

impl fmt::Display for MarkerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for MarkerError {}

/// The name that a marker line starts with, and the text after it.
pub(crate) fn split_name(line: &str) -> Option<(&str, &str)> {
    let text = line.trim().strip_prefix('+')?;
    let in_name = |c: char| c.is_ascii_alphanumeric() || ":_-./".contains(c);
    let end = text.find(|c| !in_name(c)).unwrap_or(text.len());
    text.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| text.split_at(end))
}

/// Parses a line such as `+listType=map`. A marker that does not shape a CRD gives `Ok(None)`.
pub fn parse(line: &str) -> Result<Option<Marker>, MarkerError> {
    parse_among(line, false)
}

/// Parses a marker that may stand in any comment, such as `+kubebuilder:rbac`. Others give `Ok(None)`.
///
/// ```
/// let marker = crdgen_markers::parse_standalone("+kubebuilder:rbac:urls=/metrics,verbs=get")?;
/// assert_eq!(marker.unwrap().value()["verbs"][0], "get");
/// # Ok::<(), crdgen_markers::MarkerError>(())
/// ```
pub fn parse_standalone(line: &str) -> Result<Option<Marker>, MarkerError> {
    parse_among(line, true)
}

fn parse_among(line: &str, standalone: bool) -> Result<Option<Marker>, MarkerError> {
    let Some((written, after)) = split_name(line) else { return Ok(None) };
    let start = line.len() - line.trim_start().len();
    // `name:=value` is `name=value`.
    let name = written.strip_suffix(':').unwrap_or(written);

    // The last segment of `kubebuilder:resource:scope=Cluster` names an argument.
    let with_argument = || {
        let (stem, argument) = name.rsplit_once(':')?;
        let found = lookup(stem).filter(|(d, _)| !matches!(d.shape, Shape::Flag))?;
        let fits = matches!(found.0.shape, Shape::Named(_)) || argument == "value";
        fits.then_some((found, Some(argument)))
    };
    let Some(((definition, for_items), first)) =
        lookup(name).map(|found| (found, None)).or_else(with_argument)
    else {
        if !is_ours(name) {
            return Ok(None);
        }
        let meant = closest_marker(name);
        if standalone
            && !meant
                .as_deref()
                .and_then(lookup)
                .is_some_and(|(definition, _)| definition.stands_alone())
        {
            return Ok(None);
        }
        return Err(MarkerError {
            kind: MarkerErrorKind::Unknown,
            message: format!("there is no marker `{name}`"),
            help: match meant {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "`crdgen markers` lists them all".to_owned(),
            },
            range: start..start + 1 + name.len(),
        });
    };

    // Kubernetes writes a comment after its own tags, none of whose values has a `#`.
    let after = match after.split_once('#') {
        Some((value, _)) if name.starts_with("k8s:") => value.trim_end(),
        _ => after,
    };
    let text = after.trim_start().strip_prefix('=').map(str::trim);
    if definition.stands_alone() != standalone
        || (matches!(definition.role, Role::Default { .. }) && text.is_some_and(is_go_reference))
    {
        return Ok(None);
    }
    let unreadable = |cause| MarkerError {
        kind: MarkerErrorKind::Arguments,
        message: format!("cannot read the marker `{}`: {cause}", definition.name),
        help: format!("write it as `{}`", definition.usage()),
        range: start..line.trim_end().len(),
    };
    if let (Role::At, Some(text)) = (definition.role, text) {
        let (path, rest) = split_path(text).map_err(unreadable)?;
        let offset = line.trim_end().len() - rest.len();
        let inner = parse(rest).map_err(|error| MarkerError {
            range: error.range.start + offset..error.range.end + offset,
            ..error
        })?;
        let inner = inner.filter(|inner| inner.definition.shapes_a_schema());
        let inner =
            inner.ok_or_else(|| unreadable(format!("`{rest}` is no marker for a field")))?;
        let (value, inner) = (path.into(), Some(inner.into()));
        return Ok(Some(Marker { definition, for_items, value, literal: None, inner }));
    }
    let parsed = match (&definition.shape, text) {
        (_, None) if !after.is_empty() => Err(format!("`{}` follows its name", after.trim())),
        (Shape::Flag, None | Some("true")) => Ok((Value::Bool(true), None)),
        (Shape::Flag, Some(_)) => Err("it takes no value".to_owned()),
        (Shape::Value(_), None) => Err("it needs a value".to_owned()),
        (Shape::Value(wanted), Some(text)) => lone_value(*wanted, text),
        (Shape::Named(arguments), _) => {
            let text = match first {
                Some(first) => format!("{first}{after}"),
                None => text.unwrap_or_default().to_owned(),
            };
            named_values(arguments, &text).map(|values| (Value::Object(values), None))
        }
    };
    let (value, literal) = parsed.map_err(unreadable)?;
    Ok(Some(Marker { definition, for_items, value, literal, inner: None }))
}

/// The bytes of a line that misspell a marker's name, and the name that is certain to be meant.
pub fn certain_fix(line: &str, error: &MarkerError) -> Option<(Range<usize>, String)> {
    let written =
        line.get(error.range.clone()).filter(|_| error.kind == MarkerErrorKind::Unknown)?;
    let (misspelt, meant) = only_near_name(written.strip_prefix('+')?)?;
    let range = error.range.start + 1..error.range.start + 1 + misspelt.len();
    let mended = format!("{}{meant}{}", &line[..range.start], &line[range.end..]);
    // A marker that would not take these arguments is likely not the one.
    let is_sound = |parsed: Result<Option<Marker>, MarkerError>| match parsed {
        Ok(marker) => marker.is_some(),
        Err(later) => later.kind == MarkerErrorKind::Unknown && later.range.start > range.start,
    };
    (is_sound(parse(&mended)) || is_sound(parse_standalone(&mended))).then_some((range, meant))
}

/// The path of `+crdgen:at`, and the marker after it.
fn split_path(text: &str) -> Result<(&str, &str), String> {
    let parts = match text.chars().next() {
        Some(quote @ ('"' | '`')) => text[1..].split_once(quote),
        _ => text.split_once(char::is_whitespace),
    };
    let (path, rest) = parts.map(|(path, rest)| (path, rest.trim_start())).unwrap_or_default();
    match split_name(rest) {
        None => Err("a marker must follow the path, on the same line".to_owned()),
        Some((name, _)) if name.starts_with("crdgen:at") => Err("it takes one path".to_owned()),
        Some(_) if path.is_empty() => Err("the path is empty".to_owned()),
        Some(_) => Ok((path, rest)),
    }
}

/// `ref(Name)` names a Go constant, for Kubernetes' own generators.
fn is_go_reference(text: &str) -> bool {
    text.starts_with("ref(")
}

fn lone_value(wanted: ValueType, text: &str) -> Result<(Value, Option<Literal>), String> {
    if wanted == ValueType::Json {
        let value = serde_json::from_str(text);
        return Ok((value.map_err(|_| format!("`{text}` is not JSON"))?, None));
    }
    let mut reader = Reader::new(text);
    let literal = reader.value_of(wanted)?;
    if !reader.rest().is_empty() {
        return Err(left_over(reader.rest()));
    }
    let value = typed(wanted, &literal)?;
    Ok((value, matches!(wanted, ValueType::Any | ValueType::AnyList).then_some(literal)))
}

fn named_values(arguments: &[Argument], text: &str) -> Result<Map<String, Value>, String> {
    let mut reader = Reader::new(text);
    let mut values = Map::new();
    while !reader.rest().is_empty() {
        let before = reader.rest();
        let name = reader.word();
        reader.eat(':');
        if !reader.eat('=') {
            return Err(left_over(before));
        }
        let Some(argument) = arguments.iter().find(|a| a.name == name) else {
            let meant = closest(name, arguments.iter().map(|a| a.name));
            let hint = meant.map(|meant| format!(" (did you mean `{meant}`?)"));
            return Err(format!("it has no argument `{name}`{}", hint.unwrap_or_default()));
        };
        let literal = reader.value_of(argument.value)?;
        if let Some(next) = swallowed(&literal, arguments) {
            return Err(format!("a `,` must stand before `{next}`"));
        }
        let value = typed(argument.value, &literal);
        let value = value.map_err(|cause| format!("in `{name}`, {cause}"))?;
        if values.insert(name.to_owned(), value).is_some() {
            return Err(format!("`{name}` is given twice"));
        }
        if !reader.eat(',') && !reader.rest().is_empty() {
            return Err(left_over(reader.rest()));
        }
    }
    match arguments.iter().find(|a| a.required && !values.contains_key(a.name)) {
        Some(missing) => Err(format!("the argument `{}` is missing", missing.name)),
        None => Ok(values),
    }
}

/// A bare value may hold a colon, so one that was meant as a comma would hide an argument.
fn swallowed(literal: &Literal, arguments: &[Argument]) -> Option<&'static str> {
    let Literal::Bare(text) = literal.items().last()? else { return None };
    arguments.iter().map(|argument| argument.name).find(|name| text.contains(&format!(":{name}=")))
}

fn left_over(rest: &str) -> String {
    format!(
        "`{rest}` is left over; put `;` between the items of a list, and quotes around a value that holds `,`, `;` or `}}`"
    )
}

fn typed(wanted: ValueType, literal: &Literal) -> Result<Value, String> {
    let string = |literal: &Literal| literal.text().map(Value::from);
    let (value, expected) = match wanted {
        ValueType::Bool => (literal.boolean().map(Value::Bool), "`true` or `false`".to_owned()),
        ValueType::Count => (
            literal.number().filter(|n| n.is_u64()).map(Value::Number),
            "a whole number, zero or more".to_owned(),
        ),
        ValueType::Number => (literal.number().map(Value::Number), "a number".to_owned()),
        ValueType::String => (string(literal), "one string".to_owned()),
        ValueType::Choice(choices) => (
            literal.text().filter(|text| choices.contains(text)).map(Value::from),
            format!("one of `{}`", choices.join("`, `")),
        ),
        ValueType::Strings => {
            (literal.items().iter().map(string).collect(), "a list of strings".to_owned())
        }
        ValueType::AnyList => return Ok(literal.items().iter().map(Literal::to_json).collect()),
        ValueType::Any | ValueType::Json => return Ok(literal.to_json()),
    };
    value.ok_or_else(|| format!("expected {expected}, found `{}`", literal.to_json()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn value(line: &str) -> Value {
        parse(line).unwrap().unwrap().value
    }

    fn error(line: &str) -> String {
        let error = parse(line).unwrap_err();
        format!("{} / {}", error.message, error.help)
    }

    #[test]
    fn strings_are_bare_quoted_or_raw() {
        assert_eq!(value("+kubebuilder:title=Two words"), "Two words");
        assert_eq!(value(r#"+kubebuilder:title="a,\"b\"\t\u00e9\101\x41""#), "a,\"b\"\téAA");
        assert_eq!(value(r"+kubebuilder:validation:Pattern=`^\d{1,3}$`"), r"^\d{1,3}$");
    }

    #[test]
    fn lists_have_two_spellings() {
        assert_eq!(value("+kubebuilder:validation:Enum=a;\"b;c\";1"), json!(["a", "b;c", 1]));
        assert_eq!(value("+kubebuilder:validation:Enum={a, b}"), json!(["a", "b"]));
        assert_eq!(value("+kubebuilder:validation:Enum=a"), json!(["a"]));
    }

    #[test]
    fn maps_nest() {
        let line = r#"+kubebuilder:default:={a: {{b: 1.5}, {b: -2}}, "c:d": true, e: x;y}"#;
        assert_eq!(
            value(line),
            json!({"a": [{"b": 1.5}, {"b": -2}], "c:d": true, "e": ["x", "y"]})
        );
    }

    #[test]
    fn only_a_key_ends_at_a_colon() {
        assert_eq!(value("+kubebuilder:default=http://a:80/x"), "http://a:80/x");
        assert_eq!(value("+kubebuilder:default={a:b:c,d: e:f}"), json!({"a": "b:c", "d": "e:f"}));
        assert_eq!(value("+kubebuilder:default={a,b:c}"), json!(["a", "b:c"]));
        assert_eq!(value("+kubebuilder:validation:Enum={a:b,c}"), json!(["a:b", "c"]));
        assert!(error("+kubebuilder:resource:path=a:scope=Cluster").contains("before `scope`"));
    }

    #[test]
    fn at_holds_a_path_and_a_marker() {
        for line in ["+crdgen:at=\"a.*\" +listType=set", "+crdgen:at=a.* +listType=set"] {
            let marker = parse(line).unwrap().unwrap();
            assert_eq!([marker.value(), marker.inner().unwrap().value()], ["a.*", "set"]);
        }
        let line = "+crdgen:at=a +optinal";
        assert_eq!(&line[parse(line).unwrap_err().range], "+optinal");
        for line in ["+crdgen:at=a", "+crdgen:at=a +genclient", "+crdgen:at=a +groupName=b"] {
            assert!(error(line).contains("cannot read"), "{line}");
        }
    }

    #[test]
    fn first_argument_is_joined_by_a_colon() {
        let line = "+kubebuilder:resource:shortName=a;b,scope=Cluster";
        assert_eq!(value(line), json!({"shortName": ["a", "b"], "scope": "Cluster"}));
        assert_eq!(value("+kubebuilder:deprecatedversion"), json!({}));
    }

    #[test]
    fn items_form_shares_the_definition() {
        let marker =
            parse("+kubebuilder:validation:items:XValidation:rule=\"a\"").unwrap().unwrap();
        assert!(marker.for_items());
        assert_eq!(marker.role(), Role::Rule);
    }

    #[test]
    fn markers_of_other_tools_are_dropped() {
        for line in [
            "+genclient",
            "+genclient:nonNamespaced",
            "+k8s:deepcopy-gen=package",
            "+k8s:openapi-gen=true",
            "+default=ref(Thing)",
            "+kubebuilder:object:generate=true",
            "+kubebuilder:rbac:groups=apps",
            "+patchMergeKey=name",
            "+enum",
        ] {
            assert_eq!(parse(line), Ok(None), "{line}");
        }
    }

    #[test]
    fn misspelt_names_get_a_suggestion() {
        for (line, meant) in [
            ("+kubebuilder:validation:maxLength=3", "kubebuilder:validation:MaxLength"),
            ("+kubebuilder:validation:items:Patern=a", "kubebuilder:validation:items:Pattern"),
            ("+kubebuidler:default=3", "kubebuilder:default"),
            ("+kubebuilder:validation:default=3", "kubebuilder:default"),
            ("+kubebuilder:printcolum:name=a", "kubebuilder:printcolumn"),
            ("+kubebuilder:MaxItems=3", "kubebuilder:validation:MaxItems"),
            ("+optinal", "optional"),
            ("+listtype=map", "listType"),
            ("+k8s:immutible", "k8s:immutable"),
            ("+crdgen:colum:name=A", "crdgen:column"),
            ("+crdgn:maxDescLen=0", "crdgen:maxDescLen"),
        ] {
            assert!(error(line).ends_with(&format!("did you mean `{meant}`?")), "{}", error(line));
        }
    }

    #[test]
    fn bad_arguments_name_the_cause() {
        for (line, cause) in [
            ("+kubebuilder:validation:MaxLength=-1", "whole number"),
            ("+kubebuilder:validation:MaxLength", "needs a value"),
            ("+kubebuilder:validation:MaxLength 3", "follows its name"),
            ("+optional=no", "takes no value"),
            ("+listType=list", "one of `atomic`"),
            ("+kubebuilder:resource:shortname=a", "did you mean `shortName`"),
            ("+kubebuilder:printcolumn:name=a,type=string", "`JSONPath` is missing"),
            ("+kubebuilder:validation:Pattern=a{1,2}", "quotes around a value"),
            (r#"+kubebuilder:validation:Pattern="\d""#, "backticks"),
            ("+kubebuilder:default={a", "not closed"),
            ("+kubebuilder:default={a, b: 1}", "both list items"),
            ("+default=word", "not JSON"),
        ] {
            assert!(error(line).contains(cause), "{}", error(line));
        }
    }

    #[test]
    fn deep_braces_are_an_error() {
        assert!(error(&format!("+kubebuilder:default={}", "{".repeat(100_000))).contains("nest"));
    }
}
