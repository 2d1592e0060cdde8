//! Follows `docs/tutorial.md` and the README's example, so that both stay true.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::support::*;

struct Block {
    language: String,
    /// What the paragraph above it names last, in code: the file that it is for.
    file: String,
    text: String,
}

fn blocks(page: &str) -> Vec<Block> {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let (mut blocks, mut file, mut open) = (Vec::new(), String::new(), None);
    for event in Parser::new(&page) {
        match event {
            Event::Code(code) => file = code.to_string(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                open = Some(Block {
                    language: language.to_string(),
                    file: file.clone(),
                    text: String::new(),
                });
            }
            Event::Text(text) => open.iter_mut().for_each(|block| block.text += &text),
            Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// Asserts that the lines of `shown` come in this order, but for `...`.
#[track_caller]
fn assert_shows(printed: &str, shown: &str) {
    let mut lines = printed.lines().map(str::trim);
    for wanted in shown.lines().map(str::trim).filter(|line| *line != "...") {
        assert!(lines.any(|line| line == wanted), "no {wanted:?} in:\n{printed}");
    }
}

#[test]
#[cfg(unix)]
fn tutorial_works_as_written() {
    let project = Project::new(&[]);
    let shell = |script: &str| {
        let path = r#"PATH="$(dirname "$0"):$PATH""#;
        let author = "GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@example.com GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.com";
        project.shell(&format!(
            "export {path} {author}; set -e; [ ! -d backups ] || cd backups\n{script}"
        ))
    };
    let mut last: Option<Run> = None;
    let mut commands = 0;
    for Block { language, file, text } in blocks("docs/tutorial.md") {
        let file = format!("backups/{file}");
        // A command may fail only if the page shows what it says.
        let before = last.take();
        match (language.as_str(), before) {
            ("text", Some(run)) => assert_shows(&(run.out + &run.err), &text),
            (_, Some(run)) if run.code != 0 => panic!("{}", run.err),
            ("sh", _) => {
                last = Some(shell(&text));
                commands += 1;
            }
            ("rust", _) => project.write(&file, &text),
            ("toml", _) => project.append(&file, &format!("\n{text}")),
            ("yaml", _) => assert_shows(&project.read(&file), &text),
            ("diff", _) => {
                let side = |mark: char| -> String {
                    let lines = text.lines().filter(|line| line.starts_with([mark, ' ']));
                    lines.map(|line| format!("{}\n", &line[1..])).collect()
                };
                project.replace(&file, &side('-'), &side('+'));
            }
            (other, _) => panic!("a `{other}` block would go untested"),
        }
    }
    last.map(Run::ok);
    assert!(commands >= 5);
}

#[test]
fn readme_shows_real_output() {
    let blocks = blocks("README.md");
    let first =
        |language: &str| &blocks.iter().find(|block| block.language == language).unwrap().text;
    let project = Project::with_settings("", first("rust"));
    assert_shows(&project.run("generate").quiet().out, first("yaml"));
    project.replace("src/lib.rs", "MaxItems", "MaxItem");
    assert_shows(&project.run("generate").err, first("text"));
}
