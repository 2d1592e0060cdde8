//! Parses items on another core, only to learn that their syntax is sound.

use std::thread::JoinHandle;

use crdgen_base::diagnostic::Span;
use crdgen_base::limits::STACK_BYTES;
use syn::parse::Parse;

use super::parser::Parser;

/// Less is parsed before a thread has started.
const WORTH_A_THREAD_BYTES: usize = 8 << 10;

pub(crate) struct ParsedAhead(JoinHandle<Vec<bool>>);

impl ParsedAhead {
    pub fn start(items: Vec<Span>) -> Option<Self> {
        let bytes: usize = items.iter().map(|item| item.range.len()).sum();
        if bytes < WORTH_A_THREAD_BYTES || crdgen_base::spare_cores() == 0 {
            return None;
        }
        let parse_all = move || {
            let parser = Parser::default();
            items.iter().map(|item| parser.parse(item, syn::Item::parse).is_ok()).collect()
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse_all).ok().map(Self)
    }

    /// For each item, whether it is sound.
    pub fn finish(self) -> Vec<bool> {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
