//! Finds the YAML in the code blocks of a page: whole blocks, and the here-documents of scripts.
//!
//! A CommonMark parser would miss some. MkDocs indents a fence under an admonition or a tab, which
//! CommonMark takes for indented code, and MDX puts one between JSX tags, which it takes for HTML.
//! So a fence counts here at any indent.

use std::ops::Range;

/// The lines of one block, each without the margin that its container gives it.
type Block = Vec<Range<usize>>;

const SHELLS: [&str; 7] = ["sh", "bash", "zsh", "shell", "console", "shellsession", "terminal"];

struct Fence<'a> {
    /// The backticks or the tildes.
    marks: &'a str,
    /// The width of the indent and of the signs of lists and quotations before it.
    margin: usize,
    /// How many quotations it is in.
    quotations: usize,
    info: &'a str,
}

pub(super) fn yaml_blocks(page: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut open: Option<(Fence<'_>, Block)> = None;
    let mut is_in_comment = false;
    let mut end = 0;
    for line in page.split_inclusive('\n') {
        end += line.len();
        if let Some((fence, lines)) = &mut open {
            if !fence.ends_at(line) {
                lines.push(end - fence.content_of(line).len()..end);
                continue;
            }
            blocks.extend(open.take().into_iter().flat_map(|block| yaml_in(block, page)));
        } else if is_in_comment || line.trim_start().starts_with("<!--") {
            is_in_comment = !line.contains("-->");
        } else {
            open = Fence::opened_by(line).map(|fence| (fence, Vec::new()));
        }
    }
    blocks.extend(open.into_iter().flat_map(|block| yaml_in(block, page)));
    blocks
}

fn yaml_in((fence, lines): (Fence<'_>, Block), page: &str) -> Vec<Block> {
    // People also label such a script as YAML.
    let first = lines
        .iter()
        .map(|line| page[line.clone()].trim())
        .find(|it| !it.is_empty() && !it.starts_with('#'));
    let starts_as_script =
        first.is_some_and(|line| !line.contains(": ") && delimiter(line).is_some());
    let is_yaml = fence.is_in(&["yaml", "yml"]);
    if is_yaml && !starts_as_script {
        vec![lines]
    } else if is_yaml || fence.info.trim().is_empty() || fence.is_in(&SHELLS) {
        here_documents(&lines, page)
    } else {
        Vec::new()
    }
}

/// The word that ends the here-document which a line opens, as in `kubectl apply -f - <<'EOF'`.
fn delimiter(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest.split(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)).next()?;
    // Before a number, it is a shift.
    word.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(word)
}

/// Those that hold an object, and not a patch of one.
fn here_documents(script: &Block, page: &str) -> Vec<Block> {
    let text = |line: &Range<usize>| &page[line.clone()];
    let (mut found, mut lines) = (Vec::new(), script.iter());
    while let Some(opening) = lines.next().map(text) {
        let Some(end) = delimiter(opening) else { continue };
        let tabs = |line: &str| {
            if opening.contains("<<-") {
                line.len() - line.trim_start_matches('\t').len()
            } else {
                0
            }
        };
        // Inside `$(...)` or quotes, the closing sign may share the last line.
        let is_end = |line: &str| line.trim().trim_end_matches([')', '"', '\'']) == end;
        let body = lines.by_ref().take_while(|line| !is_end(text(line)));
        let body = Block::from_iter(body.map(|line| line.start + tabs(text(line))..line.end));
        if body
            .iter()
            .any(|line| text(line).trim_start_matches([' ', '"']).starts_with("apiVersion"))
        {
            found.extend((!opening.contains("patch")).then_some(body));
        }
    }
    found
}

impl<'a> Fence<'a> {
    fn opened_by(line: &'a str) -> Option<Self> {
        let code = line.trim_start_matches(|c: char| " \t>-*+.)".contains(c) || c.is_ascii_digit());
        let mark = code.chars().next().filter(|mark| ['`', '~'].contains(mark))?;
        let info = code.trim_start_matches(mark);
        let (margin, marks) = (&line[..line.len() - code.len()], &code[..code.len() - info.len()]);
        // With a backtick after them, they are a span of code.
        let is_fence = marks.len() >= 3 && !(mark == '`' && info.contains('`'));
        is_fence.then(|| Self {
            marks,
            margin: margin.len(),
            quotations: margin.matches('>').count(),
            info,
        })
    }

    /// Its language may be given as `yaml`, `yaml title="a"`, `{ .yaml .copy }` or `{code-block} yaml`.
    fn is_in(&self, languages: &[&str]) -> bool {
        let is_wanted = |word: &str| languages.iter().any(|name| word.eq_ignore_ascii_case(name));
        let info = self.info.trim();
        if info.starts_with('{') {
            return info.split([' ', '{', '}']).any(|word| is_wanted(word.trim_start_matches('.')));
        }
        info.split(|c: char| !c.is_ascii_alphanumeric()).next().is_some_and(is_wanted)
    }

    fn content_of<'l>(&self, line: &'l str) -> &'l str {
        let is_margin =
            |byte: &u8| matches!(byte, b' ' | b'\t') || (*byte == b'>' && self.quotations > 0);
        &line[line.bytes().take(self.margin).take_while(is_margin).count()..]
    }

    /// A fence that is indented further is text, as in a block scalar.
    fn ends_at(&self, line: &str) -> bool {
        let content = self.content_of(line);
        let code = content.trim_start_matches(' ');
        let closes = content.len() - code.len() < 4
            && code.starts_with(self.marks)
            && code.trim_start_matches(&self.marks[..1]).trim().is_empty();
        closes || (self.quotations > 0 && !line.trim_start().starts_with('>'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(page: &str) -> Vec<String> {
        let text = |block: Block| block.into_iter().map(|line| &page[line]).collect();
        yaml_blocks(page).into_iter().map(text).collect()
    }

    #[test]
    fn a_fence_counts_in_every_container() {
        for page in [
            "!!! example\n\n    ```yaml\n    a:\n      b: 1\n    ```\n",
            "<TabItem value=\"a\">\n```yaml title=\"a.yaml\"\na:\n  b: 1\n```\n</TabItem>\n",
            "``` { .yaml .copy }\na:\n  b: 1\n```\n",
            "1. ~~~YML\n   a:\n     b: 1\n   ~~~\n",
            "> ```yaml\n> a:\n>   b: 1\n\nc: 2\n",
        ] {
            assert_eq!(texts(page), ["a:\n  b: 1\n"], "{page}");
        }
    }

    #[test]
    fn a_here_document_counts_if_it_holds_an_object() {
        for page in [
            "```sh\ncat <<A\nhello\nA\nkubectl apply -f - <<'EOF'\napiVersion: a\nEOF\nls\n```\n",
            "```yaml\ncat << EOF | kubectl apply -f -\napiVersion: a\nEOF\n```\n",
            "```\n$ cat <<-END\n\tapiVersion: a\n\tEND\n```\n",
        ] {
            assert_eq!(texts(page), ["apiVersion: a\n"], "{page}");
        }
        assert!(texts("```ruby\nputs <<EOF\napiVersion: a\nEOF\n```\n").is_empty());
    }

    #[test]
    fn a_fence_inside_another_or_in_a_comment_is_text() {
        assert!(
            texts("````md\n```yaml\na: 1\n```\n````\n<!--\n```yaml\na: 1\n```\n-->\n").is_empty()
        );
        assert_eq!(texts("```yaml\na: |\n    ```\n```\n"), ["a: |\n    ```\n"]);
    }
}
