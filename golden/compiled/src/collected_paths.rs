use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "CollectedPaths", namespaced)]
pub struct CollectedPathsSpec {
    #[serde(default = "value")]
    a: Vec<String>,
}

fn value() -> Vec<String> {
    let path: std::path::PathBuf = ["/a", "b"].iter().collect();
    let ports: Box<[u8]> = std::array::IntoIter::new([1, 2]).collect();
    vec![
        path.display().to_string(),
        format!("{:>9}|{:?}", format_args!("{}", ports.len()), format_args!("a{}", ports[1])),
        upper(["x"]),
    ]
}

fn upper<I: IntoIterator<Item = S>, S: AsRef<str>>(words: I) -> String {
    words.into_iter().map(|word| word.as_ref().to_uppercase()).collect()
}
