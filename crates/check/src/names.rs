//! A CRD's metadata, group, names and scope.

use crdgen_base::diagnostic::Code;
use crdgen_base::names::{LABEL_HELP, is_label, is_label_value, is_qualified_name, is_subdomain};

use super::Check;
use super::cursor::JsonCursor;

const APPROVAL: &str = "api-approved.kubernetes.io";
const MOST_ANNOTATION_BYTES: usize = 256 << 10;

impl Check<'_> {
    pub(super) fn label(&mut self, at: &JsonCursor<'_>, what: &str, text: &str) {
        let help =
            "use at most 63 lower-case letters, digits and inner dashes, and start with a letter";
        if text.is_empty() {
            self.report(at, Code::InvalidName, format!("the {what} is missing"), help);
        } else if !is_label(text) {
            self.report(at, Code::InvalidName, format!("`{text}` cannot be a {what}"), help);
        }
    }

    pub(super) fn metadata(&mut self, crd: &JsonCursor<'_>) {
        let (metadata, spec) = (crd.key("metadata"), crd.key("spec"));
        let (group, name) = (spec.text_of("group"), metadata.key("name"));
        let wanted = format!("{}.{group}", spec.key("names").text_of("plural"));
        if name.text() != wanted {
            self.report(
                &name,
                Code::InvalidName,
                "a CRD's name must be its plural and its group",
                format!("name it `{wanted}`"),
            );
        } else if !is_subdomain(&wanted) {
            let help = "use a lower-case plural and group, of at most 253 characters together";
            self.report(
                &name,
                Code::InvalidName,
                format!("`{wanted}` cannot be a CRD's name"),
                help,
            );
        }
        let help = LABEL_HELP;
        for (key, label) in metadata.entries("labels") {
            if !is_qualified_name(key) || !is_label_value(label.text()) {
                self.report(
                    &label,
                    Code::InvalidName,
                    format!("`{key}={}` cannot be a label", label.text()),
                    help,
                );
            }
        }
        let annotations = metadata.entries("annotations");
        for (key, annotation) in
            annotations.iter().filter(|(key, _)| !is_qualified_name(&key.to_lowercase()))
        {
            self.report(
                annotation,
                Code::InvalidName,
                format!("`{key}` cannot be an annotation's key"),
                help,
            );
        }
        if annotations.iter().map(|(key, value)| key.len() + value.text().len()).sum::<usize>()
            > MOST_ANNOTATION_BYTES
        {
            self.report(
                &metadata.key("annotations"),
                Code::InvalidCrd,
                "the annotations hold more than 256 KiB",
                "shorten them",
            );
        }
        let is_protected = ["k8s.io", "kubernetes.io"]
            .iter()
            .any(|domain| group == *domain || group.ends_with(&format!(".{domain}")));
        let approval = metadata.key("annotations").entry(APPROVAL);
        let is_link = approval.text().split_once("://").is_some_and(|(scheme, rest)| {
            !scheme.is_empty() && !rest.is_empty() && !rest.starts_with('/')
        });
        if is_protected && !is_link && !approval.text().starts_with("unapproved") {
            let help = format!(
                "use a group of your own, or set the annotation `{APPROVAL}` to the URL of its approval or to `unapproved`"
            );
            self.report(
                &approval,
                Code::InvalidName,
                format!("the group `{group}` is Kubernetes' own"),
                help,
            );
        }
    }

    pub(super) fn names(&mut self, spec: &JsonCursor<'_>) {
        let group = spec.key("group");
        if !is_subdomain(group.text()) || !group.text().contains('.') {
            let help = "use a lower-case domain with a dot in it, such as `example.com`";
            self.report(
                &group,
                Code::InvalidName,
                format!("`{}` cannot be a group", group.text()),
                help,
            );
        }
        self.one_of(&spec.key("scope"), Code::InvalidCrd, "scope", &["Namespaced", "Cluster"]);
        if spec.sets("preserveUnknownFields") {
            let help = "set `x-kubernetes-preserve-unknown-fields` in the schema";
            self.report(
                &spec.key("preserveUnknownFields"),
                Code::InvalidCrd,
                "a new CRD cannot turn pruning off as a whole",
                help,
            );
        }
        let names = spec.key("names");
        let kind = names.text_of("kind");
        let or = |key, default: String| {
            Some(names.text_of(key).to_owned()).filter(|name| !name.is_empty()).unwrap_or(default)
        };
        let list_kind = or("listKind", format!("{kind}List"));
        self.label(&names.key("plural"), "plural", names.text_of("plural"));
        self.label(&names.key("singular"), "singular", &or("singular", kind.to_lowercase()));
        for (key, what, name) in [("kind", "kind", kind), ("listKind", "list's kind", &list_kind)] {
            if !is_label(&name.to_lowercase()) {
                let help = "use at most 63 letters, digits and inner dashes, and start with a letter; the list's kind adds `List`";
                self.report(
                    &names.key(key),
                    Code::InvalidName,
                    format!("`{name}` cannot be a {what}"),
                    help,
                );
            }
        }
        if list_kind == kind {
            self.report(
                &names.key("listKind"),
                Code::InvalidName,
                "the list's kind is the kind itself",
                format!("use `{kind}List`"),
            );
        }
        for (key, what) in [("shortNames", "short name"), ("categories", "category")] {
            names.list(key).iter().for_each(|name| self.label(name, what, name.text()));
        }
    }
}
