//! Between `v1alpha1` and `v1`, with nothing lost in either direction.

use kube::Resource;
use serde_json::{Value, from_value, to_value};

use crate::v1alpha1::{self, Volume};
use crate::{Greeting, GreetingSpec, GreetingStatus, Language};

impl From<v1alpha1::Greeting> for Greeting {
    fn from(v1alpha1::Greeting { metadata, spec, status }: v1alpha1::Greeting) -> Self {
        let language = match spec.language {
            v1alpha1::Language::English => Language::En,
            v1alpha1::Language::French => Language::Fr,
            v1alpha1::Language::Norwegian => Language::No,
        };
        Self {
            metadata,
            spec: GreetingSpec { names: spec.to, language, shout: spec.volume == Volume::Loud },
            status: status.map(|status| GreetingStatus { observed_generation: status.generation }),
        }
    }
}

impl From<Greeting> for v1alpha1::Greeting {
    fn from(Greeting { metadata, spec, status }: Greeting) -> Self {
        let language = match spec.language {
            Language::En => v1alpha1::Language::English,
            Language::Fr => v1alpha1::Language::French,
            Language::No => v1alpha1::Language::Norwegian,
        };
        let volume = if spec.shout { Volume::Loud } else { Volume::Normal };
        Self {
            metadata,
            spec: v1alpha1::GreetingSpec { to: spec.names, language, volume },
            status: status
                .map(|status| v1alpha1::GreetingStatus { generation: status.observed_generation }),
        }
    }
}

/// Gives a greeting of either version in the one that `api_version` names.
pub fn convert(object: Value, api_version: &str) -> serde_json::Result<Value> {
    if object["apiVersion"] == api_version {
        Ok(object)
    } else if api_version == Greeting::api_version(&()) {
        to_value(Greeting::from(from_value::<v1alpha1::Greeting>(object)?))
    } else {
        to_value(v1alpha1::Greeting::from(from_value::<Greeting>(object)?))
    }
}

#[test]
fn conversions_lose_nothing() -> Result<(), crdgen::Error> {
    let validator = crdgen::Validator::new(env!("CARGO_MANIFEST_DIR"))?;
    validator.round_trip("Greeting", ("v1alpha1", Greeting::from), ("v1", v1alpha1::Greeting::from))
}
