//! A KRM function: it gives every object the labels in its config, a ConfigMap.

use std::collections::BTreeMap;

use crdgen::Severity;
use crdgen::krm::{ResourceList, Stream};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Metadata {
    #[serde(default)]
    labels: BTreeMap<String, String>,
}

fn main() -> Result<(), crdgen::Error> {
    let mut list = ResourceList::new(Stream::open("-")?)?;
    let data = list.config().and_then(|config| config.at("/data"));
    let labels: BTreeMap<String, String> =
        data.map(|data| data.read()).transpose()?.unwrap_or_default();
    list.edit_items(|item| {
        item.update("/metadata", |own: &mut Metadata| own.labels.extend(labels.clone()))
    })?;
    list.report(Severity::Note, &format!("set {} labels", labels.len()), None)?;
    print!("{list}");
    Ok(())
}
