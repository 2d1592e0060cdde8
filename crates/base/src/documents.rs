//! Where the documents of a YAML stream start. It goes by lines, as kubectl does, so it also works
//! on templates and on documents that do not parse.

/// Takes the lines of a stream one by one.
#[derive(Default)]
pub struct Splitter {
    /// A directive such as `%YAML 1.1` belongs to the document whose `---` follows it.
    is_after_directive: bool,
}

impl Splitter {
    pub fn starts_document(&mut self, line: &str) -> bool {
        let is_directive = line.starts_with("%YAML ") || line.starts_with("%TAG ");
        if !is_directive && !is_separator(line) {
            return false;
        }
        !std::mem::replace(&mut self.is_after_directive, is_directive)
    }
}

pub fn is_separator(line: &str) -> bool {
    line.strip_prefix("---")
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

/// Each document, from its `---` on.
pub fn split(stream: &str) -> Vec<&str> {
    let (mut splitter, mut documents) = (Splitter::default(), Vec::new());
    let (mut start, mut end) = (0, 0);
    for line in stream.split_inclusive('\n') {
        if splitter.starts_document(line) && end > start {
            documents.push(&stream[start..end]);
            start = end;
        }
        end += line.len();
    }
    documents.push(&stream[start..]);
    documents
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directive_stays_with_the_document_under_it() {
        let documents =
            ["a: 1\n...\n", "%YAML 1.1\n%TAG ! x\n---\nb: 2\n----: 3\n", "--- c\r\n", "---"];
        assert_eq!(split(&documents.concat()), documents);
    }
}
