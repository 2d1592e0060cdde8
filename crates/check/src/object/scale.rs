//! The fields that the scale subresource reads.

use serde_json::Value;

use super::refusal::{Path, Place, Refusal, Segment, quoted};
use crate::json::text;

pub(super) const PATHS: [&str; 3] = ["specReplicasPath", "statusReplicasPath", "labelSelectorPath"];

/// `scale` is the subresource's entry in the CRD.
pub(super) fn check(object: &Value, scale: &Value, keys: &[&str], refusals: &mut Vec<Refusal>) {
    for key in keys.iter().filter(|key| scale[key].is_string()) {
        let names = Vec::from_iter(text(&scale[key]).trim_start_matches('.').split('.'));
        let Some(value) = names.iter().try_fold(object, |value, name| value.get(name)) else {
            continue;
        };
        let wanted = match *key {
            "labelSelectorPath" if value.is_string() => continue,
            "labelSelectorPath" => "a string",
            _ if value.as_i64().is_some_and(|count| (0..=i32::MAX.into()).contains(&count)) => {
                continue;
            }
            _ => "an integer from 0 to 2147483647",
        };
        let cause = format!("is {}, and the scale subresource needs {wanted}", quoted(value));
        let path = Path(names.into_iter().map(|name| Segment::Key(name.to_owned())).collect());
        refusals.push(Refusal {
            path,
            ..Refusal::new(&Place::default(), cause, format!("give {wanted}"))
        });
    }
}
