//! What a program needs of the API server's authorizer.

use std::collections::BTreeSet;
use std::fmt;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};

use super::SpannedMarker;

/// One verb on one resource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Permission {
    /// Empty for the core group.
    pub group: String,
    /// With its subresource, as in `pods/log`.
    pub resource: String,
    pub verb: String,
}

/// The names of `+crdgen:rbac:when` that must all be on. With none, it always holds.
pub(crate) type Condition = BTreeSet<String>;

/// A marker of RBAC or of webhooks, with the conditions under any of which it counts.
#[derive(Clone)]
pub(crate) struct ScopedMarker {
    pub spanned: SpannedMarker,
    /// Empty if `+crdgen:rbac:ignore` leaves it out.
    pub when: Vec<Condition>,
    /// The one that it is on or in.
    pub function: Option<Span>,
    /// Whether a walk has shown that the program runs that function.
    pub is_reached: bool,
}

impl ScopedMarker {
    pub fn is_beside(&self, call: &Span) -> bool {
        let call = call.visible();
        self.function.as_ref().is_some_and(|function| {
            function.file.path == call.file.path && function.range.contains(&call.range.start)
        })
    }
}

/// What some binaries need.
#[derive(Default)]
pub(crate) struct Needs {
    pub calls: Vec<Need>,
    /// Those that no marker answers.
    pub unknown: Vec<UnknownCall>,
    /// The markers of RBAC in the crates that they are built from.
    pub markers: Vec<ScopedMarker>,
    pub faults: Vec<Diagnostic>,
}

pub(crate) struct Need {
    pub permission: Permission,
    /// If not, only some runs or some clusters ask for it.
    pub is_certain: bool,
    pub reaches: Reaches,
    pub span: Span,
    pub when: Condition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reaches {
    /// One namespace, or it is not known how far.
    AnyScope,
    /// By `Api::all`, so that no Role can grant it.
    WholeCluster,
}

#[derive(Clone)]
pub(crate) struct UnknownCall {
    /// `*` if they are not known either.
    pub verbs: Vec<&'static str>,
    pub span: Span,
    pub doubt: Doubt,
    /// The request itself, if that is in a dependency.
    pub request: Option<Span>,
}

/// Why it cannot be told what a call needs.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Doubt {
    Resource,
    Receiver,
    Url,
    Function,
    Macro,
    Crate(String),
    Escalation,
    Signer,
}

impl Permission {
    pub fn new(group: &str, resource: &str, verb: &str) -> Self {
        Self { group: group.to_owned(), resource: resource.to_owned(), verb: verb.to_owned() }
    }

    /// Such as `deployments.apps/scale`, as kubectl writes it.
    pub fn subject(&self) -> String {
        let (resource, subresource) =
            self.resource.split_at(self.resource.find('/').unwrap_or(self.resource.len()));
        let dot = if self.group.is_empty() { "" } else { "." };
        format!("{resource}{dot}{}{subresource}", self.group)
    }

    /// Whether a rule that has this grants that, as the server's authorizer has it.
    pub fn covers(&self, wanted: &Self) -> bool {
        let is_same = |granted: &str, wanted: &str| granted == "*" || granted == wanted;
        let is_of_any_resource = || {
            let subresource = wanted.resource.split_once('/').map(|(_, subresource)| subresource);
            subresource.is_some() && self.resource.strip_prefix("*/") == subresource
        };
        is_same(&self.verb, &wanted.verb)
            && is_same(&self.group, &wanted.group)
            && (is_same(&self.resource, &wanted.resource) || is_of_any_resource())
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` on `{}`", self.verb, self.subject())
    }
}

impl UnknownCall {
    pub fn diagnostic(&self) -> Diagnostic {
        const STATE: &str = "state what it needs in a `+kubebuilder:rbac` marker on this function";
        let (cause, remedy): (String, _) = match &self.doubt {
            Doubt::Resource => (
                format!(
                    "its resource is not named by a type or by constants; its verb is `{}`",
                    self.verbs.join("`, `")
                ),
                "",
            ),
            Doubt::Receiver => {
                ("it may be a call on an `Api`".into(), "write the receiver's type in a `let`, or ")
            }
            Doubt::Url => ("it is a request to any URL".into(), ""),
            Doubt::Function => ("the source of this function cannot be found".into(), ""),
            Doubt::Macro => ("this macro cannot be expanded".into(), ""),
            Doubt::Crate(name) => (format!("`{name}` may use a client, and its source is not read"), "run `cargo fetch`, or "),
            Doubt::Escalation => (
                "to write a role or a binding, an account must hold all that it grants, or `escalate` or `bind`".into(),
                "",
            ),
            Doubt::Signer => ("to approve a request, an account needs `approve` on its signer".into(), ""),
        };
        let fault = Diagnostic::new(Code::UnknownPermission, "cannot tell what this call needs")
            .at(&self.span);
        let fault =
            self.request.iter().fold(fault, |fault, it| fault.also(it, "it leads to this request"));
        fault.with_note(cause).with_help(format!("{remedy}{STATE}"))
    }
}
