//! Users' text stays text, wherever crdgen writes it.

use pulldown_cmark::{Event, Options, Parser};

use crate::support::*;

fn shown_text(markdown: &str) -> String {
    let words = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        _ => None,
    });
    words.collect()
}

#[test]
fn terminal_gets_no_control_characters() {
    let field = |format: &str| {
        marked(&format!("/// +kubebuilder:validation:Format=\"{format}\"\na: String,"))
    };
    let project = Project::new(&[
        ("raw.rs", &field("\x1b[31m\u{9b}\u{202e}")),
        ("escaped.rs", &field("\\x1b[2J\\r\\n")),
    ]);
    project.write("old.yaml", "# \x1b[2J\n");
    for command in [
        "lint raw.rs",
        "lint escaped.rs",
        "diff raw.rs escaped.rs",
        "generate raw.rs -o old.yaml --check",
        "markers \x1b[2J",
    ] {
        let run = project.run(command);
        let all = run.out + &run.err;
        assert!(
            all.contains('␛')
                && !all.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'),
            "{all:?}"
        );
    }
}

#[test]
fn markdown_report_shows_values_as_they_are() {
    for value in ["echo `date` <today>", "`", "a|b *c* [d](e)", "``x`"] {
        let source =
            |default: &str| marked(&format!("/// +kubebuilder:default={default:?}\na: String,"));
        let project = Project::new(&[("old.rs", &source("x")), ("new.rs", &source(value))]);
        let report = project.run("diff old.rs new.rs --format markdown").out;
        assert!(shown_text(&report).contains(&format!("from x to {value}")), "{report}");
    }
}

#[test]
fn reference_shows_rustdoc_links_without_brackets() {
    let comment = "/// Follows [`Schedule`] and [a::B] within [0, 100], [Beta] as in the [guide](https://example.com).";
    let page = Project::new(&[("api.rs", &kube("Thing", &format!("{comment}\na: bool,")))])
        .run("docs api.rs")
        .quiet()
        .out;
    assert!(
        shown_text(&page)
            .contains("Follows Schedule and a::B within [0, 100], [Beta] as in the guide."),
        "{page}"
    );
}

#[test]
fn helm_template_has_no_words_that_helm_deletes() {
    let fields = "/// A missing key\n/// prints `<no value>`.\n/// +kubebuilder:default=\"<no value>\"\na: Option<String>,";
    let template =
        Project::with_settings("helm = {}", &kube("Thing", fields)).run("generate").quiet();
    assert!(!template.out.contains("<no value>"));
    assert_eq!(template.fields(), generate(&kube("Thing", fields)).fields());
}
