//! Tells a field or a type by its names, which outlast the edits that move it.
//!
//! It goes by lines, and so it works in code that does not parse.

/// A type, or a field of one.
#[derive(Debug, PartialEq)]
pub struct Declaration<'a> {
    /// The inline modules around it. Versions often repeat their types' names.
    modules: Vec<&'a str>,
    owner: &'a str,
    field: Option<&'a str>,
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}

/// The last name on a line that follows one of these keywords.
fn declared<'a>(line: &'a str, keywords: &[&str]) -> Option<&'a str> {
    let words =
        Vec::from_iter(line.split(|c| !is_in_word(c) && c != '#').filter(|word| !word.is_empty()));
    words
        .windows(2)
        .rfind(|pair| keywords.contains(&pair[0]))
        .map(|pair| pair[1].trim_start_matches("r#"))
}

impl<'a> Declaration<'a> {
    /// The one whose name is the word at an offset, if that word is a name.
    pub fn at(text: &'a str, offset: usize) -> Option<Self> {
        let offset = offset + if text.get(offset..)?.starts_with("r#") { 2 } else { 0 };
        let start = text[..offset].trim_end_matches(is_in_word).len();
        let end = text.len() - text[offset..].trim_start_matches(is_in_word).len();
        let name = Some(&text[start..end]).filter(|name| !name.is_empty())?;
        if text[..end].lines().next_back().is_some_and(is_comment) {
            return None;
        }
        let lines = text[..end].lines().rev().filter(|line| !is_comment(line));
        let owner = lines.clone().find_map(|line| declared(line, &["struct", "enum", "type"]))?;
        let is_field = text[end..].trim_start().starts_with(':') && !text[end..].starts_with("::");
        let opened = lines.filter(|line| line.contains("mod ") && line.contains('{'));
        let modules = opened.filter_map(|line| declared(line, &["mod"])).collect();
        (is_field || owner == name).then_some(Self {
            modules,
            owner,
            field: is_field.then_some(name),
        })
    }

    /// The one that the comment or the attribute at an offset stands on.
    pub fn below(text: &'a str, offset: usize) -> Option<Self> {
        let mut start = offset + text.get(offset..)?.find('\n')? + 1;
        let mut open_brackets = 0;
        for line in text[start..].split_inclusive('\n') {
            let is_attribute = open_brackets > 0 || line.trim_start().starts_with('#');
            if is_attribute && !is_comment(line) {
                open_brackets = (open_brackets + line.matches('[').count())
                    .saturating_sub(line.matches(']').count());
            } else if !is_comment(line) && !line.trim().is_empty() {
                let type_name = declared(line, &["struct", "enum", "type"])
                    .map(|name| name.as_ptr().addr() - line.as_ptr().addr());
                let end_of_field = || Some(line[..line.find(':')?].trim_end().len());
                return Self::at(text, start + type_name.or_else(end_of_field)?);
            }
            start += line.len();
        }
        None
    }

    pub(super) fn name(&self) -> &'a str {
        self.field.unwrap_or(self.owner)
    }
}
