//! Finds the parts of a file that rustc leaves out: whatever a `cfg` turns off, and tests.
//!
//! It walks tokens, not items, so that methods, statements, fields and match arms count too.

use std::ops::Range;
use std::sync::Arc;

use crdgen_base::diagnostic::{Diagnostic, SourceFile, Span};

use crate::source::names::{ModId, Names};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::lex::{Lexer, Tok, Token};
use crate::source::syntax::skim::end_of_item;

pub(super) struct DeadCode {
    /// With the comments directly above it.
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
    fn run(&mut self) -> Option<()> {
        // Where the comments and attributes start that stand together above the next piece of code.
        let (mut lead, mut previous_end): (Option<usize>, usize) = (None, 0);
        loop {
            let token = self.lexer.token().ok()??;
            let line_breaks = self.file.text[previous_end..token.start].matches('\n').count();
            let trails_code = lead.is_none() && line_breaks == 0 && previous_end > 0;
            let start = lead.filter(|_| line_breaks < 2).unwrap_or(token.start);
            lead = match (token.kind, self.text(token)) {
                _ if self.is_decided(token.start) => None,
                (Tok::Comment, _) if trails_code => None,
                (Tok::Comment | Tok::OuterDoc, _) => Some(start),
                (Tok::Punct(b'#'), _) => self.attribute(token, start),
                (Tok::Word, "if")
                    if self.peek().is_some_and(|next| next.kind == Tok::Punct(b'#')) =>
                {
                    self.cfg_if().and(None)
                }
                // Its conditions may have variables, and are decided where it is called.
                (Tok::Word, "macro_rules") => self.skip_construct().and(None),
                _ => None,
            };
            previous_end = self.lexer.offset();
        }
    }

    /// Gives `lead` back if what it stands on is still to come.
    fn attribute(&mut self, hash: Token, lead: usize) -> Option<usize> {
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
        if is_inner {
            while self.skip_construct().is_some() {}
        } else {
            self.skip_construct();
        }
        // The comments before a closing bracket are a part of what an inner attribute turns off.
        let end = match self.peek() {
            Some(next) if is_inner => next.start,
            None if is_inner => self.file.text.len(),
            _ => self.lexer.offset(),
        };
        self.dead.push(DeadCode { range: lead..end, guesses: passes.warnings });
        None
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

    /// Passes over an item, a statement, a field or a match arm. `None` at the end of their list.
    fn skip_construct(&mut self) -> Option<()> {
        while self.peek()?.kind == Tok::Punct(b'#') {
            self.next();
            let open = self.next()?;
            let open = if open.kind == Tok::Punct(b'!') { self.next()? } else { open };
            self.lexer.close(open).ok()?;
        }
        let (text, first) = (self.file.text.as_str(), self.peek()?);
        if let Some(end) = end_of_item(text, first.start..text.len()) {
            self.lexer = Lexer::new(text, end..text.len());
            return Some(());
        }

        // Commas may stand in the type of a `let`, and braces in its value.
        let is_let = self.text(first) == "let";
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
