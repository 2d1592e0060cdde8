//! The parser's events. Those of a large text come from another thread, while this one builds the tree.

use std::sync::mpsc;

use granit_parser::{Event, Parser, ScanError, Span};

pub(super) type Events<'e, 'a> = &'e mut dyn Iterator<Item = Result<(Event<'a>, Span), ScanError>>;

/// A smaller text is parsed in the time that it takes to start a thread and to wait for it.
const LARGE_BYTES: usize = 128 << 10;
const BATCH: usize = 256;
const WAITING_BATCHES: usize = 8;

pub(super) fn with_events<'a, T>(text: &'a str, read: impl FnOnce(Events<'_, 'a>) -> T) -> T {
    let parser = move || {
        let options = granit_parser::options! { emit_comments: false, block_scalar_eof_without_line_feed: true };
        Parser::new_from_str_with_options(text, options)
    };
    let has_spare_core = || std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    if text.len() < LARGE_BYTES || !has_spare_core() {
        return read(&mut parser());
    }
    std::thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES);
        let parse = move || {
            let mut parser = parser();
            loop {
                let mut batch = Vec::with_capacity(BATCH);
                batch.extend(parser.by_ref().take(BATCH));
                // The reader hangs up at the first error.
                if batch.is_empty() || sender.send(batch).is_err() {
                    break;
                }
            }
        };
        match std::thread::Builder::new().spawn_scoped(scope, parse) {
            Ok(_) => read(&mut batches.into_iter().flatten()),
            Err(_) => read(&mut parser()),
        }
    })
}
