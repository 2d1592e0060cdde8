//! Works out the `replace` setting: words such as `DOCS_URL` that a printer fills in.

use serde_json::{Map, Value};

use super::copies::CommittedCopy;

/// Each placeholder whose replacement alone turns a generated description into the committed one.
pub(super) fn replacements(copies: &[CommittedCopy<'_>]) -> Map<String, Value> {
    let differences = copies.iter().flat_map(|copy| &copy.differences);
    let descriptions = differences.filter(|difference| difference.keyword() == "description");
    let found = descriptions
        .filter_map(|it| filled_in(it.ours.as_ref()?.as_str()?, it.theirs.as_ref()?.as_str()?));
    found.map(|(placeholder, text)| (placeholder.to_owned(), text.into())).collect()
}

fn filled_in<'a>(written: &'a str, committed: &'a str) -> Option<(&'a str, &'a str)> {
    let words = written.split(|c: char| !c.is_ascii_uppercase() && !c.is_ascii_digit() && c != '_');
    // Without the underscore, an edit of a word such as `HTTP` would pass for one.
    let mut placeholders =
        words.filter(|word| word.trim_matches('_').contains('_') && !committed.contains(word));
    placeholders.find_map(|placeholder| {
        let (start, uses) = (written.find(placeholder)?, written.matches(placeholder).count());
        let filled_bytes = committed.len().checked_sub(written.len() - uses * placeholder.len())?;
        let text = committed.get(start..start + filled_bytes / uses)?;
        (written.replace(placeholder, text) == committed).then_some((placeholder, text))
    })
}
