//! Accounts that have just some permissions, and programs that run as one.

use std::path::PathBuf;

use anyhow::{Result, bail};
use crdgen::Permission;
use serde_json::{Value, json};

use crate::server::{Server, wait_for};

const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

/// Whether a program's output shows that the authorizer has refused it.
pub fn shows_refusal(output: &str) -> bool {
    output.contains("is forbidden: User") || output.contains("ProtocolSwitch(403")
}

impl Server {
    /// Makes a user with just these permissions, and gives a kubeconfig that acts as that user.
    pub fn user_with(&self, name: &str, permissions: &[&Permission]) -> Result<PathBuf> {
        let rule = |it: &&Permission| json!({ "apiGroups": [it.group()], "resources": [it.resource()], "verbs": [it.verb()] });
        let role = json!({ "metadata": { "name": name }, "rules": Value::from_iter(permissions.iter().map(rule)) });
        let binding = json!({
            "metadata": { "name": name },
            "roleRef": { "kind": "ClusterRole", "name": name }, "subjects": [{ "kind": "User", "name": name }],
        });
        for (collection, object) in [("clusterroles", role), ("clusterrolebindings", binding)] {
            if let Err(status) = self.post(&format!("{RBAC}/{collection}"), &object)? {
                bail!("the server refuses the role `{name}`: {}", status["message"]);
            }
        }
        self.kubeconfig_as(name, permissions)
    }

    /// It waits until the authorizer knows of the user's permissions.
    pub fn kubeconfig_as(&self, user: &str, permissions: &[&Permission]) -> Result<PathBuf> {
        let is_allowed = |it: &&Permission| {
            self.allows(user, it.group(), it.resource(), it.verb()).unwrap_or(false)
        };
        wait_for(user, || permissions.iter().all(is_allowed))?;
        let mut config: Value = serde_json::from_str(&std::fs::read_to_string(self.kubeconfig())?)?;
        config["users"][0]["user"]["as"] = user.into();
        let path = self.kubeconfig().with_file_name(format!("as-{}", user.replace(':', "-")));
        std::fs::write(&path, config.to_string())?;
        Ok(path)
    }
}
