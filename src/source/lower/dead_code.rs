//! Finds the parts of a file that rustc leaves out: whatever a `cfg` turns off, and tests.
//!
//! It walks tokens, not items, so that methods, statements, fields and match arms count too.

use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile, Span};

use crate::source::names::{ModId, Names};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::lex::{Lexer, Tok, Token, has_word, outer_tokens};
use crate::source::syntax::skim::{ItemKind, first_item};

pub(super) struct DeadCode {
    /// With its doc comments; for a test, with the plain comments directly above it too.
    pub range: Range<usize>,
    /// One for each unknown option that was taken to be off.
    pub guesses: Vec<Diagnostic>,
}

/// In the order of the text. `module` is any in the file's crate.
pub(super) fn dead_code(names: &Names, file: &Arc<SourceFile>, module: ModId) -> Vec<DeadCode> {
    let text = file.text.as_str();
    let mut walk = Walk {
        names,
        file,
        module,
        lexer: Lexer::new(text, 0..text.len()),
        dead: Vec::new(),
        decided: Vec::new(),
    };
    walk.run();
    // The later branches of a `cfg_if!` are found before what is inside the one that is taken.
    walk.dead.sort_by_key(|dead| dead.range.start);
    walk.dead.dedup_by(|later, earlier| later.range.end <= earlier.range.end);
    walk.dead
}

/// The part that an offset is in.
pub(super) fn part_at(dead: &[DeadCode], offset: usize) -> Option<&DeadCode> {
    dead[..dead.partition_point(|part| part.range.start <= offset)]
        .last()
        .filter(|part| part.range.contains(&offset))
}

/// What stands between the last piece of code and the next.
#[derive(Clone, Copy, Default)]
struct Lead {
    /// Where the comments and attributes start that no blank line parts from the next code.
    comments: Option<usize>,
    /// Where the first doc comment or attribute starts.
    attributes: Option<usize>,
    /// Whether the next code may be a generic parameter, or one of a closure's.
    is_in_list: bool,
}

struct Walk<'a> {
    names: &'a Names,
    file: &'a Arc<SourceFile>,
    module: ModId,
    lexer: Lexer<'a>,
    dead: Vec<DeadCode>,
    /// For each `cfg_if!` that the walk is in, what follows its taken branch.
    decided: Vec<Range<usize>>,
}

impl<'a> Walk<'a> {
    fn text(&self, token: Token) -> &'a str {
        &self.file.text[token.start..token.end]
    }

    fn peek(&self) -> Option<Token> {
        self.lexer.clone().code().ok()?
    }

    fn next(&mut self) -> Option<Token> {
        self.lexer.code().ok()?
    }

    /// Whether the walk has come out of the taken branch of a `cfg_if!`, and on to a later one.
    fn is_decided(&self, offset: usize) -> bool {
        self.decided.iter().any(|chain| chain.contains(&offset))
    }

    /// Stops at what does not lex, which the reading of the module reports.
    fn run(&mut self) {
        let (mut lead, mut previous_end) = (Lead::default(), 0);
        while let Ok(Some(token)) = self.lexer.token() {
            let line_breaks = self.file.text[previous_end..token.start].matches('\n').count();
            let trails_code = lead.comments.is_none() && line_breaks == 0 && previous_end > 0;
            let comments = lead.comments.filter(|_| line_breaks < 2).or(Some(token.start));
            let with_attribute =
                Lead { comments, attributes: lead.attributes.or(Some(token.start)), ..lead };
            let after_code =
                Lead { is_in_list: matches!(self.text(token), "<" | "," | "|"), ..Lead::default() };
            lead = match (token.kind, self.text(token)) {
                _ if self.is_decided(token.start) => after_code,
                (Tok::Comment, _) if trails_code => lead,
                (Tok::Comment, _) => Lead { comments, ..lead },
                (Tok::OuterDoc, _) => with_attribute,
                (Tok::Punct(b'#'), _) => {
                    self.attribute(token, with_attribute).unwrap_or(after_code)
                }
                (Tok::Word, "if") if self.is_before_condition() => {
                    self.cfg_if();
                    after_code
                }
                (Tok::Word, "cfg_select") => {
                    self.cfg_select();
                    after_code
                }
                // Its conditions may have variables, and are decided where it is called.
                (Tok::Word, "macro_rules") => {
                    self.skip_construct(false);
                    after_code
                }
                _ => after_code,
            };
            previous_end = self.lexer.offset();
        }
    }

    fn is_before_condition(&self) -> bool {
        let mut ahead = self.lexer.clone();
        ["#", "[", "cfg"].into_iter().all(|expected| {
            ahead.code().ok().flatten().is_some_and(|token| self.text(token) == expected)
        })
    }

    /// Gives `lead` back if what it stands on is still to come.
    fn attribute(&mut self, hash: Token, lead: Lead) -> Option<Lead> {
        let is_inner = self.peek()?.kind == Tok::Punct(b'!');
        if is_inner {
            self.next();
        }
        let open = self.peek().filter(|token| token.kind == Tok::Open(b'['))?;
        self.next();
        let span = Span::new(self.file, hash.start..self.lexer.close(open).ok()?);

        let passes = self
            .names
            .assumptions
            .collect(|| self.names.passes_cfg(&Attr::all_in(&span), self.module));
        if passes.value {
            return (!is_inner).then_some(lead);
        }
        let range = if is_inner {
            while self.skip_construct(false).is_some() {}
            // The comments before a closing bracket are a part of what an inner attribute turns off.
            lead.comments?..self.peek().map_or(self.file.text.len(), |next| next.start)
        } else {
            // A plain comment above anything else may be meant for the live code that follows,
            // and a permission that is missed fails in production.
            let is_test = has_word(span.text(), "test") && self.is_before_function();
            self.skip_construct(lead.is_in_list);
            (if is_test { lead.comments } else { lead.attributes })?..self.lexer.offset()
        };
        self.dead.push(DeadCode { range, guesses: passes.warnings });
        None
    }

    fn is_before_function(&mut self) -> bool {
        self.skip_attributes();
        let text = self.file.text.as_str();
        let first = self.peek().and_then(|first| first_item(text, first.start..text.len()));
        first.is_some_and(|item| item.kind == ItemKind::Fn)
    }

    /// Follows `#[cfg(..)] { .. } else if #[cfg(..)] { .. } else { .. }`, and leaves the lexer in the
    /// branch that is taken.
    fn cfg_if(&mut self) -> Option<()> {
        let (mut taken, mut guesses) = (None, Vec::new());
        loop {
            let start = self.lexer.offset();
            let open = loop {
                match self.next()? {
                    token if token.kind == Tok::Open(b'{') => break token,
                    token if token.kind == Tok::Open(b'[') => self.lexer.close(token).ok()?,
                    _ => continue,
                };
            };
            let inside = self.lexer.clone();
            let end = self.lexer.close(open).ok()?;

            let head = &self.file.text[start..open.start];
            let condition =
                Span::new(self.file, start + head.find('#').unwrap_or(head.len())..open.start);
            let passes = self.names.assumptions.collect(|| {
                taken.is_none() && self.names.passes_cfg(&Attr::all_in(&condition), self.module)
            });
            guesses.extend(passes.warnings);
            if passes.value {
                taken = Some((inside, end));
            } else {
                self.dead.push(DeadCode { range: open.start..end, guesses: guesses.clone() });
            }
            if self.peek().is_none_or(|next| self.text(next) != "else") {
                break;
            }
        }
        if let Some((inside, end)) = taken {
            self.decided.retain(|chain| chain.end > end);
            self.decided.push(end..self.lexer.offset());
            self.lexer = inside;
        }
        Some(())
    }

    /// Notes each arm of a `cfg_select!` but the one that is taken. The walk goes on into all.
    fn cfg_select(&mut self) -> Option<()> {
        let (text, mut ahead) = (self.file.text.as_str(), self.lexer.clone());
        ahead.code().ok()?.filter(|token| token.kind == Tok::Punct(b'!'))?;
        let open = ahead.code().ok()?.filter(|token| matches!(token.kind, Tok::Open(_)))?;
        let inside = open.end..ahead.close(open).ok()? - 1;

        let (mut start, mut is_taken, mut guesses) = (inside.start, false, Vec::new());
        for body in outer_tokens(text, inside).filter(|token| token.kind == Tok::Open(b'{')) {
            let head = Span::new(self.file, start..body.start);
            let condition = head.text().trim_start_matches(',');
            let holds = self.names.assumptions.collect(|| {
                !is_taken
                    && (has_word(condition, "_")
                        || self.names.holds(condition, Some(&head), self.module))
            });
            start = Lexer::new(text, body.end..text.len()).close(body).ok()?;
            guesses.extend(holds.warnings);
            is_taken |= holds.value;
            if !holds.value {
                self.dead.push(DeadCode { range: body.start..start, guesses: guesses.clone() });
            }
        }
        Some(())
    }

    fn skip_attributes(&mut self) -> Option<()> {
        while self.peek()?.kind == Tok::Punct(b'#') {
            self.next();
            let open = self.next()?;
            let open = if open.kind == Tok::Punct(b'!') { self.next()? } else { open };
            self.lexer.close(open).ok()?;
        }
        Some(())
    }

    /// Passes over an item, a statement, a field, a parameter or a match arm. `None` at the end of their list.
    fn skip_construct(&mut self, is_in_list: bool) -> Option<()> {
        self.skip_attributes()?;
        let (text, first) = (self.file.text.as_str(), self.peek()?);
        if let Some(item) = first_item(text, first.start..text.len()).filter(|_| !is_in_list) {
            self.lexer = Lexer::new(text, item.range.end..text.len());
            return Some(());
        }

        let ended = self.skip_to_separator(self.text(first) == "let");
        let skipped = first.start..self.lexer.offset();
        if is_in_list && let Some(end) = end_of_last_parameter(text, skipped) {
            self.lexer = Lexer::new(text, end..text.len());
        }
        ended
    }

    /// Commas may stand in the type of a `let`, and braces in its value.
    fn skip_to_separator(&mut self, is_let: bool) -> Option<()> {
        loop {
            let token = self.peek().filter(|token| !matches!(token.kind, Tok::Close(_)))?;
            self.next();
            let has_ended = match token.kind {
                Tok::Punct(b';') => true,
                Tok::Punct(b',') => !is_let,
                Tok::Open(bracket) => {
                    self.lexer.close(token).ok()?;
                    let goes_on = self
                        .peek()
                        .is_some_and(|next| matches!(self.text(next), "else" | "." | "?" | "="));
                    bracket == b'{' && !is_let && !goes_on
                }
                _ => false,
            };
            if has_ended {
                return Some(());
            }
        }
    }
}

/// The last generic parameter, or the last of a closure, has no comma after it, but a `>` or a `|`.
fn end_of_last_parameter(text: &str, range: Range<usize>) -> Option<usize> {
    let (mut end, mut angles, mut previous) = (None, 0, Tok::Word);
    for token in outer_tokens(text, range) {
        match (previous, token.kind) {
            // A match arm, whose pattern and guard may have either.
            (Tok::Punct(b'='), Tok::Punct(b'>')) => return None,
            (Tok::Punct(b'-'), Tok::Punct(b'>')) => {}
            (_, Tok::Punct(b'<')) => angles += 1,
            (_, Tok::Punct(b'>')) if angles > 0 => angles -= 1,
            (_, Tok::Punct(b'>' | b'|')) => end = end.or(Some(token.start)),
            _ => {}
        }
        previous = token.kind;
    }
    end
}
