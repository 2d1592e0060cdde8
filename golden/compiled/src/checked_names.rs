use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CheckedNames", namespaced)]
pub struct CheckedNamesSpec {
    #[serde(default = "value")]
    a: Vec<String>,
}

fn value() -> Vec<String> {
    let sets = regex::RegexSet::default();
    vec![
        checked("a-1").unwrap(),
        sets.patterns().join(","),
        "9".parse::<u8>().err().is_none().to_string(),
    ]
}
use snafu::{OptionExt, ResultExt, Snafu};

const PATTERN: &str = const_format::concatcp!("^[a-z]", "[-0-9]{", 2u8, "}$");

#[derive(Debug, Snafu)]
enum Fault {
    Pattern { source: regex::Error },
    Name,
}

fn checked(name: &str) -> Result<String, Fault> {
    let pattern = regex::Regex::new(PATTERN).context(PatternSnafu)?;
    let name = (name.is_ascii() && pattern.is_match(name)).then_some(name).context(NameSnafu)?;
    Ok(name.into())
}
