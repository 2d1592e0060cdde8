//! `spec.conversion`.

use base64::Engine;
use crdgen_base::diagnostic::Code;
use crdgen_base::names::is_subdomain;

use super::cursor::JsonCursor;
use super::format::BASE64;
use super::{Check, Feature};

const CODE: Code = Code::InvalidCrd;

impl Check<'_> {
    pub(super) fn conversion(&mut self, conversion: &JsonCursor<'_>) {
        if conversion.value.is_null() {
            return;
        }
        self.one_of(&conversion.key("strategy"), CODE, "conversion strategy", &["None", "Webhook"]);
        let webhook = conversion.key("webhook");
        if conversion.text_of("strategy") != "Webhook" {
            let is_set = [
                ("clientConfig", webhook.has("clientConfig")),
                ("conversionReviewVersions", webhook.sets("conversionReviewVersions")),
            ];
            for (key, _) in is_set.into_iter().filter(|(_, is_set)| *is_set) {
                self.report(
                    &webhook.key(key),
                    CODE,
                    format!("`{key}` needs the strategy `Webhook`"),
                    "change the strategy, or remove it",
                );
            }
            return;
        }
        let client = webhook.key("clientConfig");
        match (client.has("url"), client.has("service")) {
            (true, false) => self.url(&client.key("url")),
            (false, true) => self.service(&client.key("service")),
            _ => self.report(
                &client,
                CODE,
                "a conversion webhook needs either a `service` or a `url`",
                "give one of them",
            ),
        }
        self.ca_bundle(&client.key("caBundle"));
        let versions = webhook.list("conversionReviewVersions");
        for (index, version) in versions.iter().enumerate() {
            self.label(version, "version", version.text());
            if versions[..index].iter().any(|other| other.value == version.value) {
                self.report(
                    version,
                    CODE,
                    format!("`{}` is listed twice", version.text()),
                    "remove one",
                );
            }
        }
        if !versions.iter().any(|version| matches!(version.text(), "v1" | "v1beta1")) {
            let message = "the webhook takes no version of `ConversionReview` that the server has";
            self.report(&webhook.key("conversionReviewVersions"), CODE, message, "list `v1`");
        }
    }

    fn ca_bundle(&mut self, bundle: &JsonCursor<'_>) {
        let help = "encode the PEM file as base64";
        let Ok(bytes) = BASE64.decode(bundle.text().trim_end().replace(['\n', '\r'], "")) else {
            return self.report(bundle, CODE, "the CA bundle is not base64", help);
        };
        if !bytes.is_empty()
            && !String::from_utf8_lossy(&bytes).contains("-----BEGIN CERTIFICATE-----")
        {
            let message = format!(
                "the `caBundle` holds no certificate, so from Kubernetes {} on it is refused in an update",
                Feature::PemBundles.since()
            );
            self.report(
                bundle,
                Code::PlaceholderBundle,
                message,
                "leave it out until it is injected",
            );
        }
    }

    pub(super) fn url(&mut self, url: &JsonCursor<'_>) {
        let is_plain = url.text().split_once("://").is_some_and(|(scheme, rest)| {
            let host = rest.split(['/', '?', '#']).next().unwrap_or_default();
            let has_extras = rest.trim_end_matches(['?', '#']).contains(['?', '#']);
            scheme.eq_ignore_ascii_case("https")
                && !host.is_empty()
                && !host.contains(['@', ' '])
                && !has_extras
        });
        if !is_plain {
            let help = "use `https://host/path`, with no user, query or fragment";
            self.report(url, CODE, format!("`{}` cannot be a webhook's URL", url.text()), help);
        }
    }

    pub(super) fn service(&mut self, service: &JsonCursor<'_>) {
        for key in ["name", "namespace"].into_iter().filter(|key| !service.sets(*key)) {
            self.report(
                &service.key(key),
                CODE,
                format!("the webhook's service has no {key}"),
                "give it one",
            );
        }
        if service.value["port"].as_f64().is_some_and(|port| !(1.0..=65535.0).contains(&port)) {
            self.report(
                &service.key("port"),
                CODE,
                "the webhook's port is out of range",
                "use 1 to 65535",
            );
        }
        let path = service.text_of("path");
        let segments =
            path.strip_prefix('/').map(|rest| rest.strip_suffix('/').unwrap_or(rest).split('/'));
        if !matches!(path, "" | "/")
            && !segments.is_some_and(|mut segments| segments.all(is_subdomain))
        {
            let help =
                "start with `/`, and use lower-case letters, digits, `-` and `.` between slashes";
            self.report(
                &service.key("path"),
                CODE,
                format!("`{path}` cannot be a webhook's path"),
                help,
            );
        }
    }
}

/// Whether a webhook converts the objects of the CRD that has this `spec`.
pub fn has_webhook(spec: &serde_json::Value) -> bool {
    spec["conversion"]["strategy"] == "Webhook"
}
