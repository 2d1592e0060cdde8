//! What the server checks of literals once an expression has its types.

use crdgen_base::diagnostic::Code;

use super::Fault;
use super::ast::{Expr, Kind};
use super::checker::Checked;
use super::run::fails_to_convert;
use super::types::Type;
use crate::{Feature, KubernetesVersion, pattern};

pub(super) fn check(checked: &Checked<'_>, version: KubernetesVersion) -> Result<(), Fault> {
    visit(&checked.expr, checked, version, false)
}

fn wrong(expr: &Expr, message: impl Into<String>, help: &str) -> Result<(), Fault> {
    Err(Fault::new(Code::CelType, &expr.part, message, help))
}

/// The arguments of `format` may be of mixed types.
fn visit(
    expr: &Expr,
    checked: &Checked<'_>,
    version: KubernetesVersion,
    mut may_mix: bool,
) -> Result<(), Fault> {
    match &expr.kind {
        Kind::List(items) if !may_mix => {
            alike(items.iter().map(|(item, is_optional)| (item, *is_optional)), checked)?
        }
        Kind::Map(entries) if !may_mix => {
            alike(entries.iter().map(|(key, ..)| (key, false)), checked)?;
            alike(entries.iter().map(|(_, value, is_optional)| (value, *is_optional)), checked)?;
        }
        Kind::Call { function, args, .. } => {
            may_mix |= function == "format";
            match (function.as_str(), &args[..]) {
                ("format", [template, values]) if version.has(Feature::CheckedFormatClauses) => {
                    clauses(template, values, checked)?
                }
                ("matches" | "find" | "findAll", [_, regex, ..]) => {
                    if let Some(fault) =
                        regex.string().and_then(|text| pattern::fault_of(text, version))
                    {
                        let message = format!(
                            "this is no regular expression in Go's syntax: {}",
                            fault.cause
                        );
                        return Err(Fault::new(
                            Code::InvalidPattern,
                            &regex.part,
                            message,
                            fault.help,
                        ));
                    }
                }
                (function, [only]) if fails_to_convert(expr, checked) => {
                    let help = match only.string() {
                        Some(_) => format!("write it as `{}`", example_for(function)),
                        None => format!("give a value that fits `{function}`"),
                    };
                    wrong(only, format!("`{function}()` cannot read this"), &help)?;
                }
                _ => {}
            }
        }
        _ => {}
    }
    expr.children().into_iter().try_for_each(|child| visit(child, checked, version, may_mix))
}

fn alike<'e>(
    items: impl Iterator<Item = (&'e Expr, bool)>,
    checked: &Checked<'_>,
) -> Result<(), Fault> {
    let mut first = None;
    for (item, is_optional) in items {
        let item_type = match checked.type_of(item) {
            Type::Optional(inner) if is_optional => inner,
            other => other,
        };
        let first = *first.get_or_insert(item_type);
        if first != item_type {
            return wrong(
                item,
                format!(
                    "a literal's items must have one type, and this is {item_type} after {first}"
                ),
                "wrap each in `dyn()`",
            );
        }
    }
    Ok(())
}

/// What a conversion does take.
fn example_for(function: &str) -> &'static str {
    match function {
        "duration" => "'1h30m'",
        "timestamp" => "'2030-01-31T12:00:00Z'",
        "double" => "'1.5'",
        "bool" => "'true'",
        _ => "'42'",
    }
}

/// Checks a literal template against a literal list.
fn clauses(template: &Expr, values: &Expr, checked: &Checked<'_>) -> Result<(), Fault> {
    let (Some(text), Kind::List(items)) = (template.string(), &values.kind) else { return Ok(()) };
    let text = text.replace("%%", "");
    let verbs: Vec<Option<char>> = text
        .split('%')
        .skip(1)
        .map(|rest| {
            rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit()).chars().next()
        })
        .collect();
    if verbs.len() != items.len() {
        return wrong(
            template,
            format!("the template has {} clauses for {} values", verbs.len(), items.len()),
            "give one value for each `%`",
        );
    }
    for (verb, (item, _)) in verbs.into_iter().zip(items) {
        let ty = checked.type_of(item);
        let is_whole = matches!(ty, Type::Int | Type::Uint);
        let fits = match verb {
            Some('s') => !matches!(ty, Type::Object(_) | Type::Opaque(_) | Type::Optional(_)),
            Some('d' | 'o') => is_whole,
            Some('b') => is_whole || *ty == Type::Bool,
            Some('f' | 'e') => matches!(ty, Type::Double | Type::String),
            Some('x' | 'X') => is_whole || matches!(ty, Type::String | Type::Bytes),
            _ => {
                return wrong(
                    template,
                    "the template has a clause that CEL lacks",
                    "use `%s`, `%d` or `%f`, and `%%` for a percent sign",
                );
            }
        };
        if !fits && *ty != Type::Dyn {
            return wrong(
                item,
                format!("`%{}` cannot show {ty}", verb.unwrap_or_default()),
                "use `%s` for any scalar",
            );
        }
    }
    Ok(())
}
