//! The setting that gives a kind its conversion webhook.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A CRD's `spec.conversion`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Written")]
pub(crate) struct Conversion(pub(super) Value);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    service: Option<Service>,
    url: Option<String>,
    ca_bundle: Option<String>,
    review_versions: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Service {
    namespace: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    port: Option<u16>,
}

impl TryFrom<Written> for Conversion {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        let mut client = match (written.service, written.url) {
            (Some(service), None) => json!({ "service": service }),
            (None, Some(url)) => json!({ "url": url }),
            _ => return Err("a conversion webhook needs either `service` or `url`"),
        };
        if let Some(bundle) = written.ca_bundle {
            client["caBundle"] = bundle.into();
        }
        let versions = written.review_versions.unwrap_or_else(|| vec!["v1".to_owned()]);
        let webhook = json!({ "clientConfig": client, "conversionReviewVersions": versions });
        Ok(Self(json!({ "strategy": "Webhook", "webhook": webhook })))
    }
}
