//! Proves that the example of each proven construct uses that construct, and runs.

use crate::Generator;
use crate::commands::generate::generate;
use crate::pipeline::{Readings, on_large_stack};
use crate::source::syntax::proven::{USED, rows};

#[test]
fn each_example_runs_and_uses_its_construct() {
    for (construct, example) in rows() {
        let body =
            example.replace("#n", "7u32").replace("#b", "true").replace("#s", "String::new()");
        let source = format!(
            "#[derive(kube::CustomResource, serde::Deserialize, schemars::JsonSchema)]\n\
                 #[kube(group = \"example.com\", version = \"v1\", kind = \"A\")]\n\
                 pub struct Spec {{ #[serde(default = \"a\")] a: u32 }}\nfn a() -> u32 {{ {body} }}"
        );
        let project = tempfile::tempdir().unwrap();
        std::fs::create_dir(project.path().join("src")).unwrap();
        std::fs::write(project.path().join("src/lib.rs"), source).unwrap();
        std::fs::write(
            project.path().join("Cargo.toml"),
            "[package]\nname = \"a\"\nedition = \"2024\"",
        )
        .unwrap();

        let generator = Generator::new().path(project.path()).output("-").deny_warnings(true);
        let used = on_large_stack(|| {
            generate(&generator.request, &Readings::default()).map(|_| USED.take())
        });
        assert!(used.unwrap().iter().any(|used| used == construct), "{construct}");
    }
}
