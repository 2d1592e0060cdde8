//! The rules of roles as named templates, for a chart that keeps its own roles.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_check::json::text;
use serde_json::Value;

use super::{Chart, line};

impl Chart {
    /// The ClusterRole called `role_name` gives the template `name`. Each other role adds its own
    /// name, if that differs, and its namespace.
    pub fn define_rules(
        &self,
        name: &str,
        roles: &[Value],
        role_name: &str,
    ) -> Result<String, Diagnostic> {
        // The chart includes this one, whether or not it has rules.
        let mut rules = BTreeMap::from([(name.to_owned(), None)]);
        for role in roles.iter().filter(|object| object.get("rules").is_some()) {
            let own_name = Some(text(&role["metadata"]["name"])).filter(|own| *own != role_name);
            let parts = [Some(name), own_name, role["metadata"]["namespace"].as_str()];
            let name = Vec::from_iter(parts.into_iter().flatten()).join(".");
            if rules.insert(name.clone(), Some(role)).flatten().is_some() {
                let fault = Diagnostic::new(
                    Code::Settings,
                    format!("two roles would be the template `{name}`"),
                );
                return Err(fault.with_help("give one of them another `roleName`"));
            }
        }

        let mut all = String::new();
        for (name, role) in rules {
            let whole =
                role.map(crate::output::text::yaml).transpose()?.map(|yaml| self.body(&yaml));
            let rules = whole
                .as_ref()
                .and_then(|it| it.split_once("\nrules:\n"))
                .map_or("", |(_, rules)| rules);
            let (header, footer) = (line(&self.helm.header), line(&self.helm.footer));
            all += &format!(
                "{{{{- define {} -}}}}\n{header}{rules}{footer}{{{{- end }}}}\n",
                Value::from(name)
            );
        }
        Ok(all)
    }
}
