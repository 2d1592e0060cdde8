//! Colours a rendered diagnostic, as rustc does.

use clap::builder::styling::{AnsiColor, Style};

const GUTTER: Style = AnsiColor::BrightBlue.on_default().bold();
const BOLD: Style = Style::new().bold();

pub fn paint(rendered: &str) -> String {
    let (mut level, mut out) = (BOLD, String::new());
    for line in rendered.split_inclusive('\n') {
        let (text, ending) = line.split_at(line.trim_end_matches('\n').len());
        let levels = [
            ("error[", AnsiColor::BrightRed),
            ("warning[", AnsiColor::Yellow),
            ("note[", AnsiColor::BrightGreen),
        ];
        let rest = text.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit());
        let mark = ["-->", ":::", "|", "="].into_iter().find(|mark| rest.starts_with(mark));
        out += &match (
            levels.iter().find(|(start, _)| text.starts_with(start)),
            text.find("]:"),
            mark,
        ) {
            (Some((_, colour)), Some(end), _) => {
                level = colour.on_default().bold();
                format!("{level}{}{level:#}{BOLD}{}{BOLD:#}", &text[..=end], &text[end + 1..])
            }
            (.., Some(mark)) => {
                let (gutter, body) = text.split_at(text.len() - rest.len() + mark.len());
                let style = if gutter.trim() == "|" && body.trim_start().starts_with('^') {
                    level
                } else {
                    Style::new()
                };
                format!("{GUTTER}{gutter}{GUTTER:#}{style}{body}{style:#}")
            }
            _ => text.to_owned(),
        };
        out += ending;
    }
    out
}
