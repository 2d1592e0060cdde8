//! Finds the RBAC markers that grant nothing, and the webhooks that are never called. The server
//! takes such a rule, and then only compares its strings.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;

use super::arguments::Arguments;
use crate::model::{KindVersion, SpannedMarker, built_in};

const VERBS: &[&str] = &[
    "*",
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "use",
    "bind",
    "escalate",
    "impersonate",
    "approve",
    "sign",
    "attest",
    "proxy",
    "unsafe-delete-ignore-read-errors",
    "request-serviceaccounts-token-audience",
];
const URL_VERBS: &[&str] = &["*", "get", "post", "put", "patch", "delete", "head", "options"];

/// The starts of the verbs of constrained impersonation, which go on with a mode.
const IMPERSONATING: [&str; 2] = ["impersonate:", "impersonate-on:"];

/// What is wrong with one value of an argument, and the remedy.
type Flaw = Option<(String, String)>;

/// An argument, and the test of each of its values.
type Judge<'a> = (&'a str, Code, &'a dyn Fn(&str) -> Flaw);

pub(crate) fn idle_parts(spanned: &SpannedMarker, kinds: &[&KindVersion]) -> Vec<Diagnostic> {
    let arguments = Arguments(spanned);
    let of_resource = |resource: &str| {
        let groups = arguments.groups();
        missed_plural(resource, &groups, kinds).or_else(|| flaw_of_resource(resource, &groups))
    };
    let of_rule: [Judge<'_>; 5] = [
        ("groups", Code::UnknownResource, &flaw_of_group),
        ("resources", Code::UnknownResource, &of_resource),
        ("resourceNames", Code::UnknownResource, &flaw_of_name),
        ("urls", Code::UnknownResource, &flaw_of_url),
        ("verbs", Code::UnknownVerb, &|verb| flaw_of_verb(verb, arguments)),
    ];
    let of_webhook: [Judge<'_>; 3] = [
        ("groups", Code::UnknownResource, &flaw_of_group),
        // Unlike a role, a webhook takes `pods/*`.
        ("resources", Code::UnknownResource, &|it| of_resource(it.trim_end_matches("/*"))),
        ("versions", Code::UnknownResource, &|it| flaw_of_version(it, arguments, kinds)),
    ];
    let (judges, consequence) = match spanned.marker.role() {
        Role::Webhook => (&of_webhook[..], "the webhook is never called for it"),
        _ => (&of_rule[..], "this grants nothing"),
    };

    let mut warnings = Vec::new();
    for (argument, code, judge) in judges {
        for value in arguments.list(argument) {
            if let Some((cause, help)) = judge(value) {
                let warning = Diagnostic::new(*code, format!("{cause}, so {consequence}"));
                warnings
                    .push(warning.or_at(arguments.span(argument, value).as_ref()).with_help(help));
            }
        }
    }
    warnings
}

/// Only where all that a webhook names is the project's own, and it has none of their versions.
fn flaw_of_version(version: &str, arguments: Arguments<'_>, kinds: &[&KindVersion]) -> Flaw {
    let (groups, resources) = (arguments.groups(), arguments.list("resources"));
    let mut known = BTreeSet::new();
    for resource in resources {
        let plural = resource.split('/').next().unwrap_or(resource);
        let is_it = |kind: &&&KindVersion| kind.plural == plural && groups == [kind.group.as_str()];
        kinds.iter().find(is_it)?;
        known.extend(kinds.iter().filter(is_it).map(|kind| kind.version.as_str()));
    }
    let is_met = |listed: &&str| *listed == "*" || known.contains(listed);
    if known.is_empty() || arguments.list("versions").iter().any(is_met) {
        return None;
    }
    let help = format!("write `{}`", Vec::from_iter(known).join(";"));
    Some((format!("the kind has no version `{version}`"), help))
}

fn flaw_of_group(group: &str) -> Flaw {
    let without_version = group.split('/').next().unwrap_or(group);
    let (cause, meant) = match group {
        "v1" => ("a group has no version", "core"),
        _ if group.contains('/') => ("a group has no version", without_version),
        _ if group != "*" && group.contains('*') => {
            return Some((
                "`*` is a wildcard only as a whole group".into(),
                "name each group".into(),
            ));
        }
        _ if group.contains(char::is_uppercase) => {
            ("a group is in lower case", &*group.to_lowercase())
        }
        // The names of other projects' groups have a dot.
        _ if group != "core" && !group.contains('.') => (
            "this is only the start of a group's name",
            built_in::group_of_module(group).filter(|it| *it != group)?,
        ),
        _ => return None,
    };
    Some((cause.to_owned(), format!("write `{meant}`")))
}

fn flaw_of_resource(written: &str, groups: &[&str]) -> Flaw {
    let (resource, subresource) = written.split_once('/').unwrap_or((written, ""));
    if subresource.contains('*') || (resource != "*" && resource.contains('*')) {
        let cause = "`*` is a wildcard only as a whole resource, or as in `*/status`";
        return Some((cause.to_owned(), "name each resource and subresource".to_owned()));
    }
    if resource.contains(char::is_uppercase) {
        let lower = resource.to_lowercase();
        let is_plural = built_in::groups_with(&lower).next().is_some() || lower.ends_with('s');
        let meant = if is_plural { lower } else { built_in::plural(resource) };
        return Some((
            "a resource is a plural in lower case".to_owned(),
            format!("did you mean `{meant}`?"),
        ));
    }

    // One group that has it is enough, since a rule often lists several for several resources.
    let mut served = Vec::new();
    for group in groups {
        served.extend(built_in::resources_of(group)?);
    }
    if groups.is_empty() || served.contains(&resource) {
        return None;
    }
    let shown = |group: &str| if group.is_empty() { "core".to_owned() } else { group.to_owned() };
    let cause = format!(
        "`{}` has no resource `{resource}`",
        Vec::from_iter(groups.iter().map(|it| shown(it))).join("`, `")
    );
    // Some resources are only names that the authorizer is asked about, so a stranger may be right.
    let help = match built_in::groups_with(resource).next() {
        Some(home) => format!("it is in the group `{}`", shown(home)),
        None => {
            let is_near = |known: &&str| {
                **known == built_in::plural(resource)
                    || crdgen_markers::distance(resource, known) == 1
            };
            format!("did you mean `{}`?", served.into_iter().find(is_near)?)
        }
    };
    Some((cause, help))
}

fn flaw_of_name(name: &str) -> Flaw {
    // The authorizer asks about `example.com/*` before it refuses a signer of that domain.
    let is_pattern = name.contains('*') && !name.ends_with("/*");
    is_pattern.then(|| {
        (
            "`*` is no wildcard in a name".to_owned(),
            "name each object, or leave out `resourceNames`".to_owned(),
        )
    })
}

fn flaw_of_url(url: &str) -> Flaw {
    if url != "*" && !url.starts_with('/') {
        return Some(("a URL starts with `/`".to_owned(), format!("write `/{url}`")));
    }
    let has_inner_star = url.trim_end_matches('*').contains('*');
    has_inner_star.then(|| {
        ("`*` is a wildcard only at the end of a URL".to_owned(), "name each URL".to_owned())
    })
}

fn flaw_of_verb(verb: &str, arguments: Arguments<'_>) -> Flaw {
    let known = if arguments.list("urls").is_empty() { VERBS } else { URL_VERBS };
    if known.contains(&verb) || IMPERSONATING.iter().any(|start| verb.starts_with(start)) {
        return flaw_of_named_verb(verb, arguments);
    }
    let help = match crdgen_markers::closest(verb, known[1..].iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the usual verbs are {}", known[1..known.len().min(9)].join(", ")),
    };
    Some((format!("Kubernetes has no verb `{verb}`"), help))
}

/// A request to a collection has no name. One to a subresource has, and so has an apply that creates.
fn flaw_of_named_verb(verb: &str, arguments: Arguments<'_>) -> Flaw {
    let may_be_apply = arguments.list("verbs").contains(&"patch");
    let is_nameless = verb == "deletecollection" || (verb == "create" && !may_be_apply);
    let is_idle = is_nameless
        && !arguments.list("resourceNames").is_empty()
        && arguments.list("resources").iter().any(|resource| !resource.contains('/'));
    let help = format!("grant `{verb}` in a rule without `resourceNames`");
    is_idle.then(|| (format!("a request to {verb} names no object"), help))
}

fn missed_plural(written: &str, groups: &[&str], kinds: &[&KindVersion]) -> Flaw {
    let resource = written.split('/').next().unwrap_or(written);
    let mut kinds = kinds.iter().filter(|kind| groups.contains(&kind.group.as_str()));
    if kinds.clone().any(|kind| kind.plural == resource) {
        return None;
    }
    // A resource that is further off may be another project's, in the same group.
    let meant = kinds.find(|kind| {
        let (resource, name) = (resource.to_lowercase(), kind.kind.to_lowercase());
        matches!(resource.strip_prefix(&name), Some("" | "s" | "es"))
            || crdgen_markers::distance(&resource, &kind.plural)
                <= 1 + usize::from(resource.len() > 8)
    })?;
    let cause = format!("`{}` has no resource `{resource}` here", meant.group);
    Some((cause, format!("did you mean `{}`, the plural of `{}`?", meant.plural, meant.kind)))
}
