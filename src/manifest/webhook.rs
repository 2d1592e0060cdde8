//! Admission webhook configurations from `+kubebuilder:webhook` markers.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_base::names::is_subdomain;
use crdgen_check::client_faults;
use crdgen_markers::Role;
use serde_json::{Value, json};

use super::arguments::{Arguments, refusal};
use crate::model::SpannedMarker;

pub(crate) fn configurations(
    markers: &[SpannedMarker],
    own_namespace: &str,
    faults: &mut Vec<Diagnostic>,
) -> Vec<Value> {
    let mut objects = Vec::new();
    for (is_mutating, kind) in [(true, "Mutating"), (false, "Validating")] {
        let of = |role| {
            markers.iter().map(Arguments).filter(move |arguments| {
                arguments.0.marker.role() == role && *arguments.get("mutating") == is_mutating
            })
        };
        let mut hooks: Vec<Arguments<'_>> = of(Role::Webhook).collect();
        hooks.sort_by_key(|hook| hook.text("name"));
        for two in hooks.windows(2).filter(|two| two[0].text("name") == two[1].text("name")) {
            faults.push(twice(
                two[0],
                two[1],
                format!("two webhooks are named `{}`", two[0].text("name")),
            ));
        }
        let mut names =
            of(Role::WebhookConfiguration).filter(|arguments| !arguments.text("name").is_empty());
        let named = names.next();
        if let Some(first) = named {
            faults.extend(
                names
                    .filter(|other| other.get("name") != first.get("name"))
                    .map(|other| twice(first, other, "one configuration has two names".into())),
            );
            if !is_subdomain(first.text("name")) {
                faults.push(refusal(
                    first.0,
                    format!("`{}` cannot be a name", first.text("name")),
                    NAME_HELP,
                ));
            }
        }
        let name = named.map_or_else(
            || format!("{}-webhook-configuration", kind.to_lowercase()),
            |named| named.text("name").to_owned(),
        );
        let webhooks: Vec<Value> = hooks
            .into_iter()
            .map(|arguments| Hook { arguments, own_namespace, faults }.webhook())
            .collect();
        if !webhooks.is_empty() {
            objects.push(json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": format!("{kind}WebhookConfiguration"),
            "metadata": { "name": name }, "webhooks": webhooks,
        }));
        }
    }
    objects
}

const NAME_HELP: &str = "use lower-case letters, digits, `-` and `.`";

fn twice(first: Arguments<'_>, second: Arguments<'_>, cause: String) -> Diagnostic {
    first.0.span.iter().fold(refusal(second.0, cause, "change or remove one"), |fault, span| {
        fault.also(span, "the other one")
    })
}

struct Hook<'a> {
    arguments: Arguments<'a>,
    own_namespace: &'a str,
    faults: &'a mut Vec<Diagnostic>,
}

impl Hook<'_> {
    fn require(&mut self, holds: bool, (name, value): (&str, &str), cause: &str, help: &str) {
        let fault = || {
            Diagnostic::new(Code::BadMarker, format!("`{name}` {cause}"))
                .or_at(self.arguments.span(name, value).as_ref())
                .with_help(help)
        };
        if !holds {
            self.faults.push(fault());
        }
    }

    /// A value in any case, as Kubernetes spells it.
    fn choose(&mut self, name: &str, value: &str, choices: &[&'static str]) -> &'static str {
        let found = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value));
        let help = match crdgen_markers::closest(value, choices.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("give one of `{}`", choices.join("`, `")),
        };
        self.require(found.is_some(), (name, value), &format!("cannot be `{value}`"), &help);
        found.copied().unwrap_or_default()
    }

    fn webhook(mut self) -> Value {
        let arguments = self.arguments;
        let (name, reviews) = (arguments.text("name"), arguments.list("admissionReviewVersions"));
        self.require(
            is_subdomain(name) && name.matches('.').count() >= 2,
            ("name", name),
            "must be a domain of three parts or more",
            "write it as `vthing.example.com`",
        );
        let is_unique =
            reviews.iter().enumerate().all(|(index, version)| !reviews[..index].contains(version));
        let is_known = reviews.iter().any(|version| matches!(*version, "v1" | "v1beta1"));
        self.require(
            is_known && is_unique,
            ("admissionReviewVersions", ""),
            "must have `v1` or `v1beta1`, and no version twice",
            "give `v1`",
        );
        for version in arguments.list("webhookVersions") {
            self.choose("webhookVersions", version, &["v1"]);
        }
        let mut webhook = json!({ "name": name, "admissionReviewVersions": reviews, "clientConfig": self.client(), "rules": [self.rule()] });
        let choices: [(&str, &[&str]); 4] = [
            ("failurePolicy", &["Fail", "Ignore"]),
            ("sideEffects", &["None", "NoneOnDryRun"]),
            ("matchPolicy", &["Exact", "Equivalent"]),
            ("reinvocationPolicy", &["Never", "IfNeeded"]),
        ];
        for (key, choices) in choices.into_iter().filter(|(key, _)| !arguments.get(key).is_null()) {
            let choice = self.choose(key, arguments.text(key), choices);
            if key != "reinvocationPolicy" || *arguments.get("mutating") == true {
                webhook[key] = choice.into();
            } else {
                self.faults.push(
                    arguments
                        .0
                        .diagnose(
                            Code::NoEffect,
                            "only a mutating webhook has a `reinvocationPolicy`",
                        )
                        .with_help("remove it"),
                );
            }
        }
        if let Some(seconds) =
            arguments.get("timeoutSeconds").as_u64().filter(|seconds| *seconds > 0)
        {
            self.require(
                seconds <= 30,
                ("timeoutSeconds", &seconds.to_string()),
                "is above 30",
                "give 1 to 30",
            );
            webhook["timeoutSeconds"] = seconds.into();
        }
        super::webhook_patch::apply(arguments, &mut webhook, self.faults);
        webhook
    }

    fn rule(&mut self) -> Value {
        let arguments = self.arguments;
        for name in ["groups", "versions", "verbs", "resources"] {
            let values = arguments.list(name);
            let has_blank = name != "groups" && values.contains(&"");
            self.require(
                !values.is_empty() && !has_blank,
                (name, ""),
                "is empty",
                "give it a value, or `*` for all",
            );
            let covers =
                |wide: &str, other: &str| match (wide.split_once('/'), other.split_once('/')) {
                    _ if name != "resources" => wide == "*",
                    (None, None) => wide == "*",
                    (Some(("*", "*")), _) => true,
                    (Some((resource, part)), Some(listed)) => {
                        (part == "*" && resource == listed.0)
                            || (resource == "*" && part == listed.1)
                    }
                    _ => false,
                };
            let overlaps = values
                .iter()
                .any(|wide| values.iter().any(|other| other != wide && covers(wide, other)));
            self.require(
                !overlaps,
                (name, "*"),
                "has a `*` beside a value that it covers",
                "keep one of them",
            );
        }
        let choices = ["CREATE", "UPDATE", "DELETE", "CONNECT", "*"];
        let operations: Vec<&str> = arguments
            .list("verbs")
            .into_iter()
            .map(|verb| self.choose("verbs", verb, &choices))
            .collect();
        json!({ "apiGroups": arguments.groups(), "apiVersions": arguments.list("versions"), "operations": operations, "resources": arguments.list("resources") })
    }

    fn client(&mut self) -> Value {
        let arguments = self.arguments;
        let (path, url) = (arguments.text("path"), arguments.text("url"));
        self.require(
            path.is_empty() != url.is_empty(),
            ("path", path),
            "or `url` must be given, and not both",
            "give `path=/validate` for a service in the cluster",
        );
        let or = |name, default| {
            Some(arguments.text(name)).filter(|given| !given.is_empty()).unwrap_or(default)
        };
        let mut client = match url {
            "" => {
                json!({ "service": { "name": or("serviceName", "webhook-service"), "namespace": or("serviceNamespace", self.own_namespace), "path": path } })
            }
            _ => json!({ "url": url }),
        };
        if url.is_empty() && !arguments.get("servicePort").is_null() {
            client["service"]["port"] = arguments.get("servicePort").clone();
        }
        self.faults.extend(
            client_faults(&client).iter().map(|fault| {
                refusal(arguments.0, fault.message(), fault.help().unwrap_or_default())
            }),
        );
        client
    }
}
