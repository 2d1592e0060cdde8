use pulldown_cmark::{Options, Parser};
use serde_json::{Value, json};

use crate::support::*;

fn page(source: &str) -> String {
    Project::new(&[("api.rs", source)]).run("docs api.rs").ok().out
}

fn html(page: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, Parser::new_ext(page, Options::ENABLE_TABLES));
    html
}

fn example(page: &str) -> Value {
    serde_yaml::from_str::<Value>(
        page.split_once("A minimal object:\n\n```yaml\n")
            .expect(page)
            .1
            .split_once("```")
            .unwrap()
            .0,
    )
    .unwrap()["spec"]
        .take()
}

#[test]
fn types_are_linked_and_values_have_their_comments() {
    let types = "/// How fast.\n#[serde(rename_all = \"lowercase\")]\nenum Mode {\n/// At once.\nFast, Slow }\n/// A part.\nstruct Part { size: u8 }";
    for root in [marked, |fields: &str| kube("Thing", fields)] {
        let page = page(
            &(root(
                "mode: Option<Mode>,\n/// +kubebuilder:validation:MaxItems=3\nparts: Vec<Part>,\nother: Part,",
            ) + types),
        );
        for part in [
            "| `parts` | list of [Part](#example-com-v1-part) | yes |",
            "Items: at most 3",
            "### Mode\n\nHow fast.\n",
            "| `fast` | At once. |",
        ] {
            assert!(page.contains(part), "{part} is not in {page}");
        }
        assert_eq!(page.matches("### Part").count(), 1);
        for link in page.split("](#").skip(1) {
            assert!(
                page.contains(&format!("<a id=\"{}\">", link.split_once(')').unwrap().0)),
                "{link}"
            );
        }
    }
}

#[test]
fn kubernetes_types_are_linked_from_source_and_from_yaml() {
    for input in ["golden/markers-kubernetes", "golden/markers-kubernetes/expected"] {
        let page = run(Project::new(&[]).command("docs").arg(repository(input))).ok().out;
        assert!(
            page.contains("v1.34/#podtemplatespec-v1-core)")
                && page.contains("#condition-v1-meta)")
                && !page.contains("`containers`"),
            "{page}"
        );
    }
}

#[test]
fn no_description_breaks_the_page() {
    let doc = "/// a | b, Vec<T>, </table>, `x|y`, `^a\\|b$`, *.a.com, *.b.com, ^a\\.b$, <group:name>, [a-z](x)\n///\n/// # Head\n/// - item\n///\n\
               /// ```yaml\n/// k: a | <b>\n///   n: `1`\n/// ```\n/// <!-- open\n";
    let html = html(&page(
        &(marked(&format!("{doc}a: Inner,\nz: bool,")) + doc + "struct Inner { last: bool }"),
    ));
    for part in [
        "a | b, Vec&lt;T&gt;, &lt;/table&gt;, <code>x|y</code>, <code>^a\\|b$</code>, *.a.com, *.b.com, ^a\\.b$, &lt;group:name&gt;, [a-z](x)",
        "<strong>Head</strong>",
        "k: a | &lt;b&gt;",
        "&lt;!-- open",
    ] {
        assert_eq!(html.matches(part).count(), 2, "{part} in {html}");
    }
    assert_eq!(
        [html.matches("<tr>").count(), html.matches("<td>").count(), html.matches("<h1>").count()],
        [7, 24, 1]
    );
}

#[test]
fn bare_url_is_left_as_it_is() {
    let url = "https://example.com/a_b.md?c=1&d=2#part";
    assert!(page(&marked(&format!("/// See {url}\na: bool,"))).contains(url));
}

#[test]
fn example_is_minimal_and_meets_the_constraints() {
    let marker = |name: &str| format!("/// +kubebuilder:validation:{name}\n");
    let fields = [
        marker("Pattern=`^v[0-9]+(-[a-z]{2})?$`") + &marker("MinLength=4") + "version: String,",
        marker("Minimum=10")
            + &marker("ExclusiveMinimum=true")
            + &marker("MultipleOf=5")
            + "count: i32,",
        marker("MinItems=2") + "/// +listType=set\nnames: Vec<String>,",
        marker("XValidation:rule=`has(self.b) && self.n > 7`") + "ruled: Ruled,",
        "choice: Choice, unused: Option<bool>,".to_owned(),
    ];
    let page = page(
        &(marked(&fields.join("\n"))
            + "struct Ruled { a: Option<bool>, b: Option<bool>, n: i32 }\n#[serde(tag = \"t\")] enum Choice { A { a: bool }, B { b: bool } }"),
    );
    assert_eq!(
        example(&page),
        json!({ "version": "v111", "count": 15, "names": ["example", "second"], "ruled": { "b": false, "n": 8 }, "choice": { "t": "A", "a": false } })
    );
}

#[test]
fn example_has_the_name_that_a_rule_asks_for() {
    let source = marked("").replace("pub struct Thing", "/// +kubebuilder:validation:XValidation:rule=`self.metadata.name == 'only'`\npub struct Thing");
    assert!(page(&source).contains("metadata:\n  name: only\n"));
}

#[test]
fn example_that_fails_a_rule_is_not_called_one() {
    assert!(
        page(&marked("/// +kubebuilder:validation:XValidation:rule=`self != self`\na: i32,"))
            .contains("The outline of an object")
    );
}

#[test]
fn pages_are_written_and_checked() {
    let project =
        Project::with_settings("max-desc-len = 0", &kube("Thing", "/// Words.\na: bool,"));
    project.run("docs -o pages --check").reports(
        1,
        expect![[r#"
        error[drift]: `pages/example.com.md` is missing
         |
         = help: generate again without checking

    "#]],
    );
    project.run("docs -o pages").quiet();
    project.run("generate -o crds --docs pages/example.com.md").quiet();
    project.run("docs -o pages --check").quiet();
    assert!(
        project.read("pages/example.com.md").contains("Words.")
            && !project.read("crds/example.com_things.yaml").contains("Words.")
    );
}
