//! A lexer that knows just enough to find where items and comments start and end.
//! It is many times faster than a parse, and it keeps the `//` comments that syn drops.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tok {
    Word,
    Literal,
    Punct(u8),
    Open(u8),
    Close(u8),
    Comment,
    OuterDoc,
    InnerDoc,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Tok,
    pub start: usize,
    pub end: usize,
}

/// What is wrong, and the bytes to point at.
pub(crate) type LexError = (String, Range<usize>);

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

const IS_STRUCTURE: [bool; 256] = {
    let (mut table, mut signs) = ([false; 256], b"()[]{}\"'/#".as_slice());
    while let [sign, rest @ ..] = signs {
        (table[*sign as usize], signs) = (true, rest);
    }
    table
};

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { bytes: &text.as_bytes()[..range.end], at: range.start }
    }

    /// Where the last token ended.
    pub fn offset(&self) -> usize {
        self.at
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        let rest = &self.bytes[self.at..];
        self.at += rest.iter().position(|byte| !test(*byte)).unwrap_or(rest.len());
    }

    /// The next token or comment.
    pub fn token(&mut self) -> Result<Option<Token>, LexError> {
        self.skip_while(|byte| byte.is_ascii_whitespace() || byte == 0x0b);
        let start = self.at;
        let Some(&byte) = self.bytes.get(start) else { return Ok(None) };
        let kind = match (byte, self.peek(1)) {
            (b'/', b'/' | b'*') => self.comment()?,
            (b'"', _) => self.string()?,
            (b'\'', _) => self.quote(),
            _ if is_word_byte(byte) => self.word()?,
            _ => {
                self.at += 1;
                match byte {
                    b'(' | b'[' | b'{' => Tok::Open(byte),
                    b')' | b']' | b'}' => Tok::Close(byte),
                    _ => Tok::Punct(byte),
                }
            }
        };
        Ok(Some(Token { kind, start, end: self.at }))
    }

    /// The next token that is no comment of any sort.
    pub fn code(&mut self) -> Result<Option<Token>, LexError> {
        while let Some(token) = self.token()? {
            if !matches!(token.kind, Tok::Comment | Tok::OuterDoc | Tok::InnerDoc) {
                return Ok(Some(token));
            }
        }
        Ok(None)
    }

    /// Skips to the end of the group that `open` starts.
    pub fn close(&mut self, open: Token) -> Result<usize, LexError> {
        let (mut top, mut outer) = (open.start, Vec::new());
        loop {
            self.skip_plain_code();
            let (opening, next) = (self.bytes[top], self.peek(0));
            let unclosed =
                || (format!("this `{}` is never closed", char::from(opening)), top..top + 1);
            match (opening, next) {
                (_, b'(' | b'[' | b'{') => outer.push(std::mem::replace(&mut top, self.at)),
                (b'(', b')') | (b'[', b']') | (b'{', b'}') => match outer.pop() {
                    Some(above) => top = above,
                    None => break,
                },
                (_, b')' | b']' | b'}') => return Err(unclosed()),
                _ => {
                    self.token()?.ok_or_else(unclosed)?;
                    continue;
                }
            }
            self.at += 1;
        }
        self.at += 1;
        Ok(self.at)
    }

    /// Passes over code that has no bracket, and starts nothing that could hide one.
    fn skip_plain_code(&mut self) {
        let start = self.at;
        self.skip_while(|byte| !IS_STRUCTURE[usize::from(byte)]);
        // The word before these may be the `r` of a raw string.
        if matches!(self.peek(0), b'"' | b'#') {
            self.at -= self.bytes[start..self.at]
                .iter()
                .rev()
                .take_while(|byte| is_word_byte(**byte))
                .count();
        }
    }

    fn comment(&mut self) -> Result<Tok, LexError> {
        let (start, sign) = (self.at, self.peek(1));
        let kind = match (self.peek(2), self.peek(3)) {
            (b'!', _) => Tok::InnerDoc,
            (third, fourth) if third == sign && fourth != sign && fourth != b'/' => Tok::OuterDoc,
            _ => Tok::Comment,
        };
        if sign == b'/' {
            let rest = &self.bytes[self.at..];
            self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
            return Ok(kind);
        }
        let mut depth = 0;
        while self.at < self.bytes.len() {
            match (self.peek(0), self.peek(1)) {
                (b'/', b'*') => depth += 1,
                (b'*', b'/') => depth -= 1,
                _ => {
                    self.at += 1;
                    continue;
                }
            }
            self.at += 2;
            if depth == 0 {
                return Ok(kind);
            }
        }
        Err(("this comment is never closed".into(), start..start + 2))
    }

    fn string(&mut self) -> Result<Tok, LexError> {
        let start = self.at;
        self.at += 1;
        loop {
            let rest = &self.bytes[self.at..];
            self.at += memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len());
            match self.peek(0) {
                b'"' => break,
                b'\\' if self.at + 2 <= self.bytes.len() => self.at += 2,
                _ => return Err(("this string is never closed".into(), start..start + 1)),
            }
        }
        self.at += 1;
        Ok(Tok::Literal)
    }

    /// A character, or the quote of a lifetime.
    fn quote(&mut self) -> Tok {
        let first = self.peek(1);
        let width = (first.leading_ones() as usize).max(1);
        let length = match first {
            b'\\' => (3..12).find(|ahead| self.peek(*ahead) == b'\'').map(|ahead| ahead + 1),
            _ => (self.peek(1 + width) == b'\'').then_some(width + 2),
        };
        self.at += length.unwrap_or(1);
        if length.is_some() { Tok::Literal } else { Tok::Punct(b'\'') }
    }

    fn word(&mut self) -> Result<Tok, LexError> {
        let start = self.at;
        self.skip_while(is_word_byte);
        if !matches!(&self.bytes[start..self.at], b"r" | b"br" | b"cr") {
            return Ok(Tok::Word);
        }
        let prefix_end = self.at;
        self.skip_while(|byte| byte == b'#');
        let hashes = self.at - prefix_end;
        if self.peek(0) != b'"' {
            // A raw identifier, or the word `r` itself.
            self.skip_while(is_word_byte);
            return Ok(Tok::Word);
        }
        loop {
            self.at += 1;
            self.skip_while(|byte| byte != b'"');
            if self.at == self.bytes.len() {
                return Err(("this string is never closed".into(), start..prefix_end + 1));
            }
            if (1..=hashes).all(|ahead| self.peek(ahead) == b'#') {
                self.at += hashes + 1;
                return Ok(Tok::Literal);
            }
        }
    }
}

/// The `///` lines from `start` on that have only white space between them.
pub(crate) fn doc_run(text: &str, mut start: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let rest = text[start..].trim_ascii_start();
        let line = text.len() - rest.len()
            ..text.len() - rest.len() + rest.find('\n').unwrap_or(rest.len());
        start = line.end;
        (rest.starts_with("///") && !rest.starts_with("////")).then_some(line)
    })
}

/// Some Rust with each run of `///` lines cut to one empty line. Doc comments are most of an
/// API's source, and syn is slow to make an attribute of each line.
pub(crate) fn without_doc_text(text: &str) -> (String, Cuts) {
    let (mut lexer, mut kept) = (Lexer::new(text, 0..text.len()), String::new());
    let (mut cuts, mut copied) = (Vec::new(), 0);
    while let Ok(Some(token)) = lexer.token() {
        if let Some(last) =
            (token.kind == Tok::OuterDoc).then(|| doc_run(text, token.start).last()).flatten()
        {
            kept.push_str(&text[copied..token.start + "///".len()]);
            cuts.push((kept.len(), last.end - kept.len()));
            (copied, lexer.at) = (last.end, last.end);
        }
    }
    kept.push_str(&text[copied..]);
    (kept, Cuts(cuts))
}

/// Where text was cut out, each with all the bytes that were cut up to there.
#[derive(Default)]
pub(crate) struct Cuts(Vec<(usize, usize)>);

impl Cuts {
    /// Where some of the text that was kept stands in the whole.
    pub fn restore(&self, kept: Range<usize>) -> Range<usize> {
        let restore = |offset: usize| {
            let before = &self.0[..self.0.partition_point(|(at, _)| *at < offset)];
            offset + before.last().map_or(0, |(_, cut)| *cut)
        };
        restore(kept.start)..restore(kept.end)
    }
}

/// The names and keywords in some code, without those in its comments and strings.
pub(crate) fn code_words(text: &str, range: Range<usize>) -> impl Iterator<Item = &str> {
    let mut lexer = Lexer::new(text, range);
    let tokens = std::iter::from_fn(move || lexer.code().ok().flatten());
    let words = tokens.filter(|token| token.kind == Tok::Word);
    words.map(|token| text[token.start..token.end].trim_start_matches("r#"))
}

/// The tokens and comments that are in no bracket. Of a pair of brackets, only the first is given.
pub(crate) fn outer_tokens(text: &str, range: Range<usize>) -> impl Iterator<Item = Token> {
    let mut lexer = Lexer::new(text, range);
    std::iter::from_fn(move || {
        let token = lexer.token().ok()??;
        if let Tok::Open(_) = token.kind {
            lexer.close(token).ok()?;
        }
        Some(token)
    })
}

/// Whether `word` stands as a token of its own in the code of `text`.
pub(crate) fn has_word(text: &str, word: &str) -> bool {
    // Most texts that have it at all have it as a part of longer names, and need no lexing.
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let stands_alone = |at: usize| {
        !text[..at].ends_with(is_of_name) && !text[at + word.len()..].starts_with(is_of_name)
    };
    text.contains(word)
        && memchr::memmem::find_iter(text.as_bytes(), word).any(stands_alone)
        && code_words(text, 0..text.len()).any(|found| found == word)
}

/// The first place where `text` nests more than `limit` deep. syn recurses once a level.
pub(crate) fn too_deep(text: &str, limit: usize) -> Option<Range<usize>> {
    if text.len() <= limit {
        return None;
    }
    let mut lexer = Lexer::new(text, 0..text.len());
    // Unclosed `<`, and operators that take all that follows them, since the statement began.
    let (mut outer, mut base, mut open, mut prefixes) = (Vec::new(), 0, 0_usize, 0);
    // The tokens since the last `,` or `;`, at this level and at all around it.
    let (mut previous, mut runs, mut run) = (Tok::Comment, Vec::new(), 0);
    while let Ok(Some(token)) = lexer.code() {
        run = match token.kind {
            Tok::Open(_) => *runs.push_mut(run + 1),
            Tok::Close(_) => runs.pop().unwrap_or_default(),
            Tok::Punct(b';' | b',') => runs.last().copied().unwrap_or_default(),
            _ => run + 1,
        };
        match token.kind {
            Tok::Open(_) => {
                outer.push((base, open, prefixes));
                (base, open, prefixes) = (base + open + prefixes + 1, 0, 0);
            }
            Tok::Close(_) => (base, open, prefixes) = outer.pop().unwrap_or_default(),
            Tok::Punct(b';') => (open, prefixes) = (0, 0),
            Tok::Punct(b',') => prefixes = 0,
            Tok::Punct(b'<') if previous != Tok::Literal => open += 1,
            Tok::Punct(b'>') => open = open.saturating_sub(1),
            Tok::Punct(b'&' | b'!' | b'-' | b'*' | b'|' | b'=' | b'.') => prefixes += 1,
            _ => {}
        }
        if token.kind == Tok::Close(b'}') {
            prefixes = 0;
        }
        if base + open + prefixes > limit || run > crdgen_base::limits::RUST_RUN {
            return Some(token.start..token.end);
        }
        previous = token.kind;
    }
    None
}
