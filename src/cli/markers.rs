//! `crdgen markers`.

use crate::Code;
use clap::Args;
use crdgen_markers::{Definition, closest_marker, definitions, lookup};

use crate::cli::report::{Failure, print};

#[derive(Args)]
pub struct Markers {
    /// A marker's name, or a part of it
    name: Option<String>,
}

impl Markers {
    pub fn run(self) -> Result<(), Failure> {
        let name = self.name.as_deref().unwrap_or_default().trim_start_matches('+');
        let name = name.split('=').next().unwrap_or(name).trim_end_matches(':');
        let has_part = |definition: &&Definition| {
            definition.name.to_lowercase().contains(&name.to_lowercase())
        };
        let found: Vec<String> = match lookup(name) {
            Some((definition, _)) => vec![explain(definition)],
            None => definitions().iter().filter(has_part).map(explain).collect(),
        };
        if found.is_empty() {
            let help = closest_marker(name)
                .map_or("`crdgen markers` lists them all".into(), |meant| {
                    format!("did you mean `{meant}`?")
                });
            return Err(Failure::Command(
                Code::Usage,
                format!("there is no marker `{name}`"),
                help,
            ));
        }
        print(&found.join("\n"))
    }
}

fn explain(definition: &Definition) -> String {
    let targets: Vec<String> = definition.targets.iter().map(ToString::to_string).collect();
    let items = definition.items_name().map(|name| format!(" For a list's items: `+{name}`."));
    format!(
        "{}\n    {}\n    {} a {}.{}\n",
        definition.usage(),
        definition.help,
        if targets == ["comment"] { "In" } else { "On" },
        targets.join(" or a "),
        items.unwrap_or_default()
    )
}
