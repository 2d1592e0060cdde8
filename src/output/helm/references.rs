//! The places where a generated object has a name or a namespace, its own or another's.

use serde_json::Value;

use crate::output::object::CRD;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Referent {
    Name,
    Namespace,
    /// `NAMESPACE/NAME`.
    NamespacedName,
}

const NAMESPACE_LABEL: &str = "kubernetes.io/metadata.name";

/// `*` stands for each item of a list.
const PLACES: &[(Referent, &[&str])] = &[
    (Referent::Namespace, &["metadata", "namespace"]),
    (Referent::NamespacedName, &["metadata", "annotations", "cert-manager.io/inject-ca-from"]),
    (
        Referent::NamespacedName,
        &["metadata", "annotations", "cert-manager.io/inject-ca-from-secret"],
    ),
    (Referent::Name, &["rules", "*", "resourceNames", "*"]),
    (Referent::Name, &["roleRef", "name"]),
    (Referent::Name, &["subjects", "*", "name"]),
    (Referent::Namespace, &["subjects", "*", "namespace"]),
    (Referent::Name, &["webhooks", "*", "clientConfig", "service", "name"]),
    (Referent::Namespace, &["webhooks", "*", "clientConfig", "service", "namespace"]),
    (Referent::Namespace, &["webhooks", "*", "namespaceSelector", "matchLabels", NAMESPACE_LABEL]),
    (Referent::Name, &["spec", "conversion", "webhook", "clientConfig", "service", "name"]),
    (
        Referent::Namespace,
        &["spec", "conversion", "webhook", "clientConfig", "service", "namespace"],
    ),
];

pub(super) fn each_reference(object: &mut Value, visit: &mut dyn FnMut(Referent, &mut String)) {
    // A CRD's name follows from its plural and its group.
    let own_name = (object["kind"] != CRD).then_some((Referent::Name, &["metadata", "name"][..]));
    let mut visit_strings = |value: &mut Value, referent, path: &[&str]| {
        walk(value, path, &mut |found| {
            if let Value::String(text) = found {
                visit(referent, text);
            }
        });
    };
    for (referent, path) in PLACES.iter().copied().chain(own_name) {
        visit_strings(object, referent, path);
    }
    walk(object, &["webhooks", "*", "namespaceSelector", "matchExpressions", "*"], &mut |wanted| {
        if wanted["key"] == NAMESPACE_LABEL {
            visit_strings(wanted, Referent::Namespace, &["values", "*"]);
        }
    });
}

/// The names in an object that `helm.names` can replace.
pub(crate) fn names_in(object: &Value) -> Vec<String> {
    let mut names = Vec::new();
    each_reference(&mut object.clone(), &mut |referent, text| match referent {
        Referent::Name => names.push(text.clone()),
        Referent::NamespacedName => {
            names.extend(text.split_once('/').map(|(_, name)| name.to_owned()))
        }
        Referent::Namespace => {}
    });
    names
}

fn walk(value: &mut Value, path: &[&str], visit: &mut dyn FnMut(&mut Value)) {
    match (path, value) {
        ([], value) => visit(value),
        (["*", rest @ ..], Value::Array(items)) => {
            items.iter_mut().for_each(|item| walk(item, rest, visit));
        }
        ([key, rest @ ..], value) => {
            value.get_mut(key).into_iter().for_each(|inner| walk(inner, rest, visit));
        }
    }
}
