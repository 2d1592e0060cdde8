//! Reads the editor's messages. lsp-server's reader stops for good at one that it cannot read.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::Message;
use regex_lite::{Captures, Regex};

/// The messages on standard input, until it ends.
pub fn listen() -> Receiver<serde_json::Result<Message>> {
    let (sender, inbox) = channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(body)) = next_body(&mut input) {
            if sender.send(parse(&body)).is_err() {
                break;
            }
        }
    });
    inbox
}

/// It skips all that comes before a length, so the messages after a wrong one are found again.
fn next_body(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut length: Option<u64> = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body)?;
            return Ok(Some(String::from_utf8_lossy(&body).into_owned()));
        }
    }
}

fn parse(body: &str) -> serde_json::Result<Message> {
    serde_json::from_str(body).or_else(|_| serde_json::from_str(&without_lone_surrogates(body)))
}

/// A buffer may hold half of a pair, which JSON allows and Rust's strings do not. Its stand-in is
/// one code unit too, so positions stay right.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: &str = r"(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.";
    let Ok(escapes) = Regex::new(ESCAPE) else { return json.to_owned() };
    let mend = |found: &Captures<'_>| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
    escapes.replace_all(json, mend).into_owned()
}
