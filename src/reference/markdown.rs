//! Writes any description as Markdown that cannot break the page around it.

use crdgen_base::markdown::{self, escape_part};
pub(super) use crdgen_base::markdown::{escape, fenced};
use pulldown_cmark::{BrokenLink, CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};

pub(super) const BREAK: &str = "<br />";
/// The longest words that let a table fit 900 pixels: in its last column, and in one of the others.
const LONGEST_WORD: usize = 36;
const LONGEST_NAME: usize = 22;
/// In bytes of Markdown.
const LONGEST_UNFOLDED: usize = 400;

pub(super) fn cell(description: &str) -> String {
    paragraphs(description).join(&BREAK.repeat(2))
}

/// Where a row is taller than the screen, its field's name is out of sight. So of much text, only
/// the start is shown until the reader asks for more.
pub(super) fn folded(parts: &[String], joint: &str, more: &str) -> String {
    let mut length = 0;
    let fits = |part: &&String| {
        length += part.len();
        length <= LONGEST_UNFOLDED
    };
    let (shown, rest) =
        parts.split_at(parts.iter().take_while(fits).count().max(1).min(parts.len()));
    if rest.iter().map(String::len).sum::<usize>() < LONGEST_UNFOLDED / 2 {
        return parts.join(joint);
    }
    format!("{}<details><summary>{more}</summary>{}</details>", shown.join(joint), rest.join(joint))
}

/// Each on one line, for a table's cell.
pub(super) fn paragraphs(description: &str) -> Vec<String> {
    let part = |part| match part {
        Part::Text(text) => text,
        // A `<pre>` would not wrap.
        Part::Code(_, text) => {
            let line = |line: &str| {
                let indent = "&nbsp;".repeat(2 * (line.len() - line.trim_start().len()));
                if line.trim().is_empty() { String::new() } else { indent + &code(line) }
            };
            Vec::from_iter(text.trim_end().lines().map(line)).join(BREAK)
        }
    };
    parts(description).into_iter().map(part).collect()
}

/// Paragraphs and code blocks, each after a blank line.
pub(super) fn blocks(description: &str) -> String {
    let block = |part| match part {
        Part::Code(language, text) => format!("\n{}", fenced(&language, &text)),
        Part::Text(text) => format!("\n{}\n", as_paragraph(&text.replace("\\|", "&#124;"))),
    };
    parts(description).into_iter().map(block).collect()
}

/// Some starts make a line a list, a heading or a tag, and in MDX an import.
fn as_paragraph(line: &str) -> String {
    let is_special = line.starts_with(['-', '+', '=', ':', '!'])
        || line.starts_with("import")
        || line.starts_with("export");
    match line.chars().next() {
        Some(first) if is_special => format!("&#{};{}", u32::from(first), &line[1..]),
        _ => line.to_owned(),
    }
}

/// On one line.
pub(super) fn first_sentence(description: &str) -> String {
    let paragraph = description
        .trim()
        .lines()
        .take_while(|line| !line.trim().is_empty() && !line.starts_with("```"));
    let text = Vec::from_iter(paragraph.map(str::trim)).join(" ");
    let ends_sentence = |at: &usize| {
        text[at + 2..].starts_with(char::is_uppercase)
            && !text[..*at].ends_with(".g")
            && !text[..*at].ends_with(".e")
    };
    match text.match_indices(". ").map(|(at, _)| at).find(ends_sentence) {
        Some(end) => text[..=end].to_owned(),
        None => text,
    }
}

pub(super) fn code(text: &str) -> String {
    code_within(text, LONGEST_WORD)
}

/// That of a field, for a narrow column.
pub(super) fn name_as_code(name: &str) -> String {
    code_within(name, LONGEST_NAME)
}

/// That of a type, for a narrow column.
pub(super) fn name_as_text(name: &str) -> String {
    breakable(name, LONGEST_NAME)
}

fn code_within(text: &str, longest: usize) -> String {
    // MkDocs would show the backslash that a code span needs before a `|`.
    if !has_long_word(text, longest) && !text.contains('|') {
        return markdown::code(text);
    }
    let line = Vec::from_iter(text.lines().map(str::trim)).join(" ");
    format!("<code>{}</code>", breakable(&line, longest).replace("\\|", "&#124;"))
}

fn has_long_word(text: &str, longest: usize) -> bool {
    text.len() > longest && text.split_whitespace().any(|word| word.len() > longest)
}

fn ends_in_long_word(text: &str) -> bool {
    text.bytes().rev().take(LONGEST_WORD / 2).filter(u8::is_ascii_graphic).count()
        == LONGEST_WORD / 2
}

/// Escaped, and with places at which a browser may break each long word. They are as few as will
/// do, and stand between the parts of a path or a name if they can.
fn breakable(text: &str, longest: usize) -> String {
    let (mut pieces, mut start, mut word_start, mut joint) = (Vec::new(), 0, 0, 0);
    let mut before = ' ';
    for (at, c) in text.char_indices() {
        if c.is_whitespace() {
            word_start = at + c.len_utf8();
        } else if "./,|&=_-(".contains(before) || (before.is_lowercase() && c.is_uppercase()) {
            joint = at;
        }
        if at >= word_start + longest {
            word_start = if joint > word_start { joint } else { at };
            pieces.push(escape(&text[start..word_start]));
            start = word_start;
        }
        before = c;
    }
    pieces.push(escape(&text[start..]));
    pieces.join("<wbr />")
}

/// Prose with a long word. A URL is made a link here, since no renderer would find it in pieces.
fn with_long_words(text: &str, is_in_link: bool) -> String {
    let word = |word: &str| {
        let start = ["https://", "http://"].iter().find_map(|scheme| word.find(scheme));
        let Some(start) = start.filter(|_| !is_in_link) else {
            return breakable(word, LONGEST_WORD);
        };
        let url = word[start..].trim_end_matches(['.', ',', ';', ':', ')', '"', '\'', '>']);
        let (before, after) = (escape(&word[..start]), escape(&word[start + url.len()..]));
        format!("{before}{}{after}", link(&breakable(url, LONGEST_WORD), url))
    };
    Vec::from_iter(text.split(' ').map(word)).join(" ")
}

/// `label` is Markdown.
pub(super) fn link(label: &str, url: &str) -> String {
    format!("[{label}]({})", destination(url))
}

fn destination(url: &str) -> String {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~:/?#@!$&'+,;=%".contains(&byte);
    let spell = |byte: u8| {
        if is_safe(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    };
    url.bytes().map(spell).collect()
}

enum Part {
    Text(String),
    /// With its language.
    Code(String, String),
}

/// Keeps code, web links, lists and stress. HTML, headings and all else become plain words.
fn parts(source: &str) -> Vec<Part> {
    let (mut parts, mut text, mut closers, mut lists) =
        (Vec::new(), String::new(), Vec::new(), Vec::new());
    let mut language: Option<String> = None;
    let flush = |text: &mut String, parts: &mut Vec<Part>| {
        let taken = std::mem::take(text);
        parts.extend(
            Some(taken.trim().trim_start_matches(BREAK).trim_end_matches(BREAK).to_owned())
                .filter(|taken| !taken.is_empty())
                .map(Part::Text),
        );
    };
    for (event, range) in
        Parser::new_with_broken_link_callback(source, Options::empty(), Some(rustdoc_link))
            .into_offset_iter()
    {
        match event {
            Event::Text(code) if language.is_some() => text += &code,
            Event::Text(words) => {
                // In plain prose, as in `a\.b`, the backslash is meant.
                let has_backslash = source[..range.start].ends_with('\\')
                    && words.starts_with(['.', '-', '+', '/', '(', ')', '$', '^', '?', '\\']);
                text += if has_backslash { "\\\\" } else { "" };
                // A bracket parts a word into several events.
                if ends_in_long_word(&source[..range.start]) && !words.starts_with(' ') {
                    text += "<wbr />";
                }
                text += &if has_long_word(&words, LONGEST_WORD) {
                    with_long_words(&words, closers.iter().any(|it: &String| it.starts_with("](")))
                } else if source[range.clone()] == *words {
                    escape_part(source, range)
                } else {
                    escape(&words)
                };
            }
            Event::Code(span) => text += &code(&span),
            Event::Html(words) | Event::InlineHtml(words) => {
                text += &breakable(&words, LONGEST_WORD)
            }
            Event::SoftBreak => text.push(' '),
            Event::HardBreak => text += BREAK,
            Event::Start(Tag::CodeBlock(kind)) => {
                flush(&mut text, &mut parts);
                let info = if let CodeBlockKind::Fenced(info) = kind {
                    info.to_string()
                } else {
                    String::new()
                };
                language = Some(info.chars().take_while(char::is_ascii_alphanumeric).collect());
            }
            Event::End(TagEnd::CodeBlock) => parts
                .push(Part::Code(language.take().unwrap_or_default(), std::mem::take(&mut text))),
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::Start(Tag::Item) => {
                let number = lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                text += &format!(
                    "{BREAK}{}{} ",
                    "&emsp;".repeat(lists.len().saturating_sub(1)),
                    number.map_or("•".to_owned(), |number| format!("{number}\\."))
                );
            }
            Event::End(TagEnd::List(_)) => {
                lists.pop();
                if lists.is_empty() {
                    flush(&mut text, &mut parts);
                }
            }
            Event::Start(
                tag @ (Tag::Emphasis
                | Tag::Strong
                | Tag::Link { .. }
                | Tag::Image { .. }
                | Tag::Heading { .. }),
            ) => {
                let (opener, closer) = marks(&tag, &source[range.clone()], &source[..range.start]);
                // Before a link, it would make that an image.
                if opener == "[" && text.ends_with('!') {
                    text.replace_range(text.len() - 1.., "&#33;");
                }
                text += &opener;
                closers.push(closer);
            }
            Event::End(
                end @ (TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Link
                | TagEnd::Image
                | TagEnd::Heading(_)),
            ) => {
                text += &closers.pop().unwrap_or_default();
                if matches!(end, TagEnd::Heading(_)) {
                    flush(&mut text, &mut parts);
                }
            }
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) if lists.is_empty() => {
                flush(&mut text, &mut parts)
            }
            Event::End(TagEnd::Paragraph) => text.push(' '),
            Event::Start(Tag::BlockQuote(_)) => text += "&gt; ",
            _ => {}
        }
    }
    flush(&mut text, &mut parts);
    parts
}

/// rustdoc takes ``[`Name`]`` and `[a::Name]` for links to items. Other brackets are just brackets.
fn rustdoc_link(link: BrokenLink<'_>) -> Option<(CowStr<'_>, CowStr<'_>)> {
    let path = link.reference.trim_matches('`');
    let is_path = path.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && path.chars().all(|c| c.is_alphanumeric() || "_:<>()!@".contains(c));
    let is_marked = link.reference.starts_with('`') || path.contains("::") || path.ends_with("()");
    (is_path && is_marked).then(|| (format!("crate::{path}").into(), "".into()))
}

/// As the end of `[the burner](Burner)` does, for rustdoc.
fn names_an_item(url: &str) -> bool {
    let is_type = url.starts_with(char::is_uppercase) && url.contains(char::is_lowercase);
    url.contains("::") || (is_type && url.chars().all(char::is_alphanumeric))
}

/// What goes before and after a stressed or linked part, which is `written` so after `before`.
fn marks(tag: &Tag<'_>, written: &str, before: &str) -> (String, String) {
    let both = |marks: &str| (marks.to_owned(), marks.to_owned());
    match tag {
        Tag::Link { dest_url, .. }
            if dest_url.starts_with("https://") || dest_url.starts_with("http://") =>
        {
            ("[".to_owned(), format!("]({})", destination(dest_url)))
        }
        // `<group:name>` is a link to CommonMark, and `[a-z](x)` too.
        Tag::Link { .. } if written.starts_with('<') => ("&lt;".to_owned(), "&gt;".to_owned()),
        Tag::Link { dest_url, .. } if !written.starts_with("[`") && !names_an_item(dest_url) => {
            ("\\[".to_owned(), escape(written.rfind("](").map_or("]", |at| &written[at..])))
        }
        Tag::Emphasis | Tag::Strong => {
            let width = if *tag == Tag::Strong { 2 } else { 1 };
            // The stars of `*.a.com, *.b.com` are no stress.
            let is_stress = !before.ends_with(|c: char| !c.is_whitespace() && c != '(')
                && written[width..].starts_with(|c: char| c.is_alphanumeric() || c == '`');
            let name = if width == 2 { "strong" } else { "em" };
            if is_stress {
                (format!("<{name}>"), format!("</{name}>"))
            } else {
                both(&escape(&written[..width]))
            }
        }
        Tag::Heading { .. } => ("<strong>".to_owned(), "</strong>".to_owned()),
        _ => both(""),
    }
}
