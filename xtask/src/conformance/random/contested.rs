//! Random attributes under which serde and schemars part ways.

use super::types::{Module, Type};

/// A field with an alias has a name that starts with this. The alias is that name and [`OLD`].
pub const ALIASED: &str = "aliased";
pub const OLD: &str = "-old";
const GROUP: &str = "serde.example.com";

/// The part of a kind whose types are being made.
#[derive(Clone, Copy, PartialEq)]
pub enum Contest {
    Spec,
    /// Only here does serde go one way: what it does when it writes a spec is no matter to a server.
    Status,
}

impl Module {
    /// The kinds `KN`, under kube's derive, and `MN`, under the root marker, of one spec and one status.
    /// `specs()` and `statuses()` are equally many.
    pub(super) fn with_contested_kinds(seed: u64, number: usize) -> Self {
        let mut module = Self::new(seed);
        module.contest = Some(Contest::Status);
        let status = module.structure("", 2);

        module.contest = Some(Contest::Spec);
        let derive = format!(
            "#[derive(kube::CustomResource)]\n\
             #[kube(group = \"{GROUP}\", version = \"v1\", kind = \"K{number}\", status = \"{}\")]\n",
            status.name
        );
        let spec = module.structure(&derive, 2);
        module.source.insert_str(0, &format!("//! +groupName={GROUP}\n//! +versionName=v1\n"));
        module.source += &format!(
            "/// +kubebuilder:object:root=true\n/// +kubebuilder:subresource:status\n\
             pub struct M{number} {{ spec: {}, status: Option<{}> }}\n",
            spec.name, status.name
        );

        for (function, ty) in [("specs", spec), ("statuses", status)] {
            let (name, values) = (ty.name, ty.values.join(", "));
            module.source += &format!("pub fn {function}() -> Vec<{name}> {{ vec![{values}] }}\n");
        }
        module
    }

    pub(super) fn contested_field(&mut self, ty: &Type) -> Option<String> {
        let contest = self.contest?;
        let attributes = match self.rng.u8(..60) {
            0..4 => format!("#[schemars(rename = \"{}\")]", self.fresh("elsewhere")),
            4 if !ty.name.starts_with("Option<") && self.one_in(2) => "#[schemars(skip)]".into(),
            5..25 if ty.name == "i64" => "#[schemars(range(max = i64::MAX))]".into(),
            25..31 if contest == Contest::Spec => self.alias(ty),
            25..60 if contest == Contest::Status && ty.has_default => self.one_way(ty)?,
            _ => return None,
        };
        Some(attributes + "\n")
    }

    fn alias(&mut self, ty: &Type) -> String {
        let default = if ty.has_default && self.one_in(2) { "default, " } else { "" };
        let name = self.fresh(ALIASED);
        format!("#[serde({default}rename = \"{name}\", alias = \"{name}{OLD}\")]")
    }

    fn one_way(&mut self, ty: &Type) -> Option<String> {
        Some(match self.rng.u8(..35) {
            0 => self.alias(ty),
            1..4 => "#[serde(skip_deserializing)]".into(),
            4..7 => "#[serde(default, skip_serializing)]".into(),
            7..10 => "#[serde(default)]\n#[schemars(skip)]".into(),
            10..12 => {
                let (written, read) = (self.fresh("written"), self.fresh("read"));
                format!(
                    "#[serde(default, rename(serialize = \"{written}\", deserialize = \"{read}\"))]"
                )
            }
            _ if ty.name.starts_with("Vec<") => {
                "#[serde(skip_serializing_if = \"Vec::is_empty\")]".into()
            }
            _ => return None,
        })
    }

    pub(super) fn contested_variant(&mut self) -> String {
        let Some(contest) = self.contest else { return String::new() };
        match self.rng.u8(..16) {
            0 => format!("#[schemars(rename = \"{}\")]\n", self.fresh("Elsewhere")),
            1 if contest == Contest::Status => "#[schemars(skip)]\n".to_owned(),
            _ => String::new(),
        }
    }
}
