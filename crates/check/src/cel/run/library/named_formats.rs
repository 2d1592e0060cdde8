//! `format.dns1123Label()` and its like.

use crdgen_base::names::{
    is_dns_label, is_label, is_label_value, is_qualified_name, is_subdomain, name_from_prefix,
};

use super::super::value::{NO_OVERLOAD, Outcome, Val};
use crate::format::StringFormat;

pub(in crate::cel::run) struct NamedFormat {
    pub name: &'static str,
    /// What the server counts as the length of its regular expression, for the cost.
    pub regex_length: u64,
    /// `None` for the string format of that name.
    accepts: Option<fn(&str) -> bool>,
}

const fn of_names(name: &'static str, regex_length: u64, accepts: fn(&str) -> bool) -> NamedFormat {
    NamedFormat { name, regex_length, accepts: Some(accepts) }
}

const fn of_strings(name: &'static str, regex_length: u64) -> NamedFormat {
    NamedFormat { name, regex_length, accepts: None }
}

static FORMATS: &[NamedFormat] = &[
    of_names("dns1035Label", 30, is_label),
    of_names("dns1035LabelPrefix", 30, |text| is_label(&name_from_prefix(text))),
    of_names("dns1123Label", 30, is_dns_label),
    of_names("dns1123LabelPrefix", 30, |text| is_dns_label(&name_from_prefix(text))),
    of_names("dns1123Subdomain", 60, is_subdomain),
    of_names("dns1123SubdomainPrefix", 60, |text| is_subdomain(&name_from_prefix(text))),
    of_names("labelValue", 40, is_label_value),
    of_names("qualifiedName", 60, is_qualified_name),
    of_strings("byte", 84),
    of_strings("date", 71),
    of_strings("datetime", 71),
    of_strings("uri", 1103),
    of_strings("uuid", 70),
];

fn named(name: &str) -> Option<Val<'static>> {
    FORMATS.iter().find(|format| format.name == name).map(Val::Format)
}

pub(super) fn call(function: &str, args: &[Val<'_>]) -> Outcome<'static> {
    match (function, args) {
        (_, []) => function.strip_prefix("format.").and_then(named).ok_or(NO_OVERLOAD),
        ("format.named", [Val::String(name)]) => Ok(Val::optional(named(name))),
        ("validate", [Val::Format(format), Val::String(text)]) => {
            let of_strings = || Some(StringFormat::named(format.name)?.accepts);
            let accepts = format.accepts.or_else(of_strings).ok_or(NO_OVERLOAD)?;
            let complaints =
                || Val::from_iter([Val::string(format!("must be a valid {}", format.name))]);
            Ok(Val::optional((!accepts(text)).then(complaints)))
        }
        _ => Err(NO_OVERLOAD),
    }
}
