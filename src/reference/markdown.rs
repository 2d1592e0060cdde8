//! Writes any description as Markdown that cannot break the page around it.

use crdgen_base::markdown::escape_part;
pub(super) use crdgen_base::markdown::{code, escape, fenced};
use pulldown_cmark::{BrokenLink, CodeBlockKind, CowStr, Event, Options, Parser, Tag, TagEnd};

pub(super) fn cell(description: &str) -> String {
    let parts = parts(description).into_iter().map(|part| match part {
        Part::Text(text) => text,
        Part::Code(_, text) => {
            let lines = text.trim_end().lines().map(|line| escape(line).replace("\\|", "&#124;"));
            format!("<pre>{}</pre>", lines.collect::<Vec<_>>().join("<br>"))
        }
    });
    parts
        .collect::<Vec<_>>()
        .join("<br><br>")
        .replace("<br><br><pre>", "<pre>")
        .replace("</pre><br><br>", "</pre>")
}

/// Paragraphs and code blocks, each after a blank line.
pub(super) fn blocks(description: &str) -> String {
    let block = |part| match part {
        Part::Code(language, text) => format!("\n{}", fenced(&language, &text)),
        // Outside a table, a code span would show the backslash.
        Part::Text(text) => format!(
            "\n{}{}\n",
            if text.starts_with(['-', '+', '=']) { "\\" } else { "" },
            text.replace("\\|", "|")
        ),
    };
    parts(description).into_iter().map(block).collect()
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
            Some(taken.trim().trim_start_matches("<br>").trim_end_matches("<br>").to_owned())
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
                text += &if source[range.clone()] == *words {
                    escape_part(source, range)
                } else {
                    escape(&words)
                };
            }
            Event::Code(span) => text += &code(&span),
            Event::Html(words) | Event::InlineHtml(words) => text += &escape(&words),
            Event::SoftBreak => text.push(' '),
            Event::HardBreak => text += "<br>",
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
                    "<br>{}{} ",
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

/// What goes before and after a stressed or linked part, which is `written` so after `before`.
fn marks(tag: &Tag<'_>, written: &str, before: &str) -> (String, String) {
    let both = |marks: &str| (marks.to_owned(), marks.to_owned());
    match tag {
        Tag::Link { dest_url, .. }
            if dest_url.starts_with("https://") || dest_url.starts_with("http://") =>
        {
            let is_safe = |c: char| c.is_ascii_alphanumeric() || "-._~:/?#@!$&'+,;=%".contains(c);
            let url = dest_url.bytes().map(|byte| {
                if is_safe(byte.into()) {
                    char::from(byte).to_string()
                } else {
                    format!("%{byte:02X}")
                }
            });
            ("[".to_owned(), format!("]({})", String::from_iter(url)))
        }
        // `<group:name>` is a link to CommonMark, and `[a-z](x)` too.
        Tag::Link { .. } if written.starts_with('<') => ("&lt;".to_owned(), "&gt;".to_owned()),
        Tag::Link { dest_url, .. } if !written.starts_with("[`") && !dest_url.contains("::") => {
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
