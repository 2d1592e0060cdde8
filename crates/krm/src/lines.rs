//! Lines, columns and comments, by byte offset.

use std::ops::Range;

pub(super) const BOM: &str = "\u{feff}";

pub(super) trait Lines {
    /// That of the first line.
    fn newline(&self) -> &'static str;
    fn line_start(&self, at: usize) -> usize;
    /// Before the line break.
    fn line_end(&self, at: usize) -> usize;
    /// After the line break.
    fn next_line(&self, at: usize) -> usize;
    fn column(&self, at: usize) -> usize;
    /// The width of the indentation of the line that holds `at`.
    fn indentation(&self, at: usize) -> usize;
    fn starts_line(&self, at: usize) -> bool;
    /// Skips white space and comments.
    fn next_token(&self, at: usize) -> usize;
    /// The column of the comment that is all of the line at `start`.
    fn comment_column(&self, start: usize) -> Option<usize>;
    /// The comment lines that stand directly above the token at `at`, not left of it and not before `floor`.
    fn comments_above(&self, at: usize, floor: usize) -> Range<usize>;
    /// The end of the line that holds `at`, and of the comment lines under it that are right of `column`.
    fn past_comments(&self, at: usize, column: usize) -> usize;
}

impl Lines for str {
    fn newline(&self) -> &'static str {
        if self[self.line_end(0)..].starts_with('\r') { "\r\n" } else { "\n" }
    }

    fn line_start(&self, at: usize) -> usize {
        let first = if self.starts_with(BOM) { BOM.len().min(at) } else { 0 };
        self[..at].rfind('\n').map_or(first, |found| found + 1)
    }

    fn line_end(&self, at: usize) -> usize {
        match self[at..].find('\n') {
            Some(length) => at + length - usize::from(self[at..at + length].ends_with('\r')),
            None => self.len(),
        }
    }

    fn next_line(&self, at: usize) -> usize {
        self[at..].find('\n').map_or(self.len(), |length| at + length + 1)
    }

    fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    fn indentation(&self, at: usize) -> usize {
        self[self.line_start(at)..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    fn starts_line(&self, at: usize) -> bool {
        let before = self[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before == BOM || before.ends_with('\n')
    }

    fn next_token(&self, mut at: usize) -> usize {
        let bytes = self.as_bytes();
        loop {
            match bytes.get(at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
                Some(b'#') => at += self[at..].find(['\r', '\n']).unwrap_or(self.len() - at),
                _ => return at,
            }
        }
    }

    fn comment_column(&self, start: usize) -> Option<usize> {
        let rest = self[start..].trim_start_matches([' ', '\t']);
        rest.starts_with('#').then(|| self.len() - rest.len() - start)
    }

    fn comments_above(&self, at: usize, floor: usize) -> Range<usize> {
        let end = self.line_start(at);
        let mut start = end;
        while self[..start].ends_with('\n') {
            let above = self.line_start(start - 1);
            if above < floor || self.comment_column(above).is_none_or(|column| column < at - end) {
                break;
            }
            start = above;
        }
        start..end
    }

    fn past_comments(&self, at: usize, column: usize) -> usize {
        let mut end = self.next_line(at);
        let mut line = end;
        while line < self.len() {
            let next = self.next_line(line);
            match self.comment_column(line) {
                Some(indent) if indent > column => end = next,
                None if self[line..next].trim_ascii().is_empty() => {}
                _ => break,
            }
            line = next;
        }
        end
    }
}
