//! `enum-docs`: puts the comments of an enum's variants where `kubectl explain` shows them.

use serde_json::Value;

use super::node::Node;

/// As in the descriptions of Kubernetes' own enums.
const HEADING: &str = "Possible enum values:";

type Variants<'a> = &'a [(String, String)];

pub(super) fn list_values(node: &mut Node) {
    if node.provenance.is_of_kubernetes {
        return;
    }
    let of_parent = node.provenance.info.clone();
    for property in node.properties.values_mut() {
        // The tag of an enum with fields has no type of its own.
        let of_tag = of_parent.as_deref().map_or(&[][..], |info| &info.variants);
        if let Some(list) = list_for(property, of_tag) {
            let description =
                property.get("description").and_then(Value::as_str).unwrap_or_default();
            let whole = format!("{description}\n\n{HEADING}{list}");
            property.set_description(whole.trim_start());
        }
    }
    node.parts_mut().for_each(list_values);
}

/// `None` unless the field, or each of its elements, is an enum with a comment on some variant.
fn list_for(field: &Node, of_tag: Variants<'_>) -> Option<String> {
    let mut levels =
        std::iter::successors(Some(field), |it| it.items.as_deref().or(it.values.as_deref()));
    let (node, values) = levels.find_map(|node| {
        let values = node.enum_values().or_else(|| node.all_of.first()?.enum_values())?;
        Some((node, values))
    })?;
    let variants = node.provenance.info.as_deref().map_or(of_tag, |info| &info.variants);
    let listed =
        Vec::from_iter(variants.iter().filter(|(name, _)| values.iter().any(|it| it == name)));
    if listed.iter().all(|(_, comment)| comment.is_empty()) {
        return None;
    }
    let line = |(name, comment): &&(String, String)| {
        let words = Vec::from_iter(comment.split_whitespace()).join(" ");
        format!("\n - `{}` {words}", Value::from(name.as_str())).trim_end().to_owned()
    };
    Some(listed.iter().map(line).collect())
}

/// A description as it was before, for a page that lists the values itself.
#[cfg(feature = "docs")]
pub(crate) fn without_values(description: &str) -> &str {
    description.rsplit_once(HEADING).map_or(description, |(own, _)| own.trim_end())
}
