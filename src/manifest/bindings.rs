//! The operator's ServiceAccount, and the bindings that give it its roles.

use serde_json::{Value, json};

use super::ServiceAccount;

const RBAC: &str = "rbac.authorization.k8s.io";

pub(crate) fn account(account: &ServiceAccount) -> Value {
    let metadata = json!({ "name": account.name.0, "namespace": account.namespace.0 });
    json!({ "apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata })
}

/// It has the role's name and namespace. `None` if no account wants the role.
pub(crate) fn binding(role: &Value, accounts: &[&ServiceAccount]) -> Option<Value> {
    let (kind, name) = (role["kind"].as_str()?, role["metadata"]["name"].as_str()?);
    let wants = |account: &&&ServiceAccount| {
        account.roles.as_ref().is_none_or(|roles| roles.iter().any(|role| role == name))
    };
    let subject = |account: &&ServiceAccount| json!({ "kind": "ServiceAccount", "name": account.name.0, "namespace": account.namespace.0 });
    let subjects = Vec::from_iter(accounts.iter().filter(wants).map(subject));
    (!subjects.is_empty()).then(|| {
        json!({
            "apiVersion": role["apiVersion"], "kind": format!("{kind}Binding"), "metadata": role["metadata"],
            "roleRef": { "apiGroup": RBAC, "kind": kind, "name": name }, "subjects": subjects,
        })
    })
}
