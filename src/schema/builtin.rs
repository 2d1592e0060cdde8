//! Schemas of integers and of the library types that schemars knows.

use super::agreement::Repair;
use super::node::{Node, Subschema};
use crate::model::{Conventions, Integer, Library, Quirk};

const DECIMAL: &str = r"^-?\d+(\.\d+)?([eE]\d+)?$";

pub(super) fn integer(integer: Integer, conventions: Conventions) -> Node {
    let mut node = Node::typed("integer");
    let bits = integer.bits.map(|bits| bits.to_string()).unwrap_or_default();
    match conventions {
        Conventions::ControllerGen if matches!(integer.bits, Some(32 | 64)) => {
            node.set("format", format!("int{bits}"))
        }
        Conventions::ControllerGen => {}
        Conventions::Kube(quirks) => {
            node.set("format", format!("{}int{bits}", if integer.signed { "" } else { "u" }));
            let (least, greatest) = integer.bounds();
            if let (Ok(least), Ok(greatest)) = (i16::try_from(least), u16::try_from(greatest))
                && !quirks.has(Quirk::UnboundedSmallIntegers)
            {
                node = node.with("minimum", least).with("maximum", greatest);
            } else if !integer.signed {
                node.set("minimum", 0);
            }
        }
    }
    match (integer.non_zero, integer.signed) {
        (true, true) => {
            Node { not: Some(Subschema::new(Node::default().with("enum", vec![0]))), ..node }
        }
        (true, false) => node.with("minimum", 1),
        (false, _) => node,
    }
}

/// The grammar of semver.org, as one regular expression.
fn semver_pattern() -> String {
    let number = r"(0|[1-9]\d*)";
    let stage = r"(?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*)";
    let build = "[0-9a-zA-Z-]+";
    format!(
        r"^{number}\.{number}\.{number}(?:-({stage}(?:\.{stage})*))?(?:\+({build}(?:\.{build})*))?$"
    )
}

pub(super) fn library(library: Library, args: Vec<Node>, conventions: Conventions) -> Node {
    let sized =
        |signed, bits| integer(Integer { signed, bits: Some(bits), non_zero: false }, conventions);
    let arg = |index: usize| args.get(index).cloned().unwrap_or_default();
    let variant = |name, index| Node::object([(name, arg(index))]);
    let one_of = |one_of| Node { one_of, ..Node::default() };
    let any_of = |any_of| Node { any_of, ..Node::default() };
    match library {
        Library::Duration => {
            Node::object([("secs", sized(false, 64)), ("nanos", sized(false, 32))])
        }
        Library::SystemTime => Node::object([
            ("secs_since_epoch", sized(false, 64)),
            ("nanos_since_epoch", sized(false, 32)),
        ]),
        Library::Range => Node::object([("start", arg(0)), ("end", arg(0))]),
        Library::Bound => one_of(vec![
            variant("Included", 0),
            variant("Excluded", 0),
            Node::one_of_strings(["Unbounded"]),
        ]),
        Library::Result => one_of(vec![variant("Ok", 0), variant("Err", 1)]),
        Library::Either => one_of(vec![variant("Left", 0), variant("Right", 1)]),
        Library::UntaggedEither => {
            let mut node = any_of(vec![arg(0), arg(1)]);
            if !conventions.has(Quirk::OldLibraryTypes) {
                node.provenance.repairs.push(Repair::SerdeShape);
            }
            node
        }
        Library::Number => Node::typed("number"),
        Library::Decimal if conventions.has(Quirk::OldLibraryTypes) => {
            Node::typed("string").with("pattern", r"^-?[0-9]+(\.[0-9]+)?$")
        }
        Library::Bytes if conventions.has(Quirk::OldLibraryTypes) => Node::list(sized(false, 8)),
        Library::Decimal => {
            any_of(vec![Node::typed("string").with("pattern", DECIMAL), Node::typed("number")])
        }
        Library::Bytes => any_of(vec![Node::list(sized(false, 8)), Node::typed("string")]),
        Library::Semver => Node::typed("string").with("pattern", semver_pattern()),
        Library::Weekday => Node::one_of_strings(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]),
        Library::TimeDelta => Node::tuple(vec![sized(true, 64), sized(true, 64)]),
    }
}
