//! `crdgen lsp`: how soon an edit has its diagnostics, and whether memory stays level.

use std::io::BufReader;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use super::measure::{Cost, side_by_side};
use super::{Bench, ROUNDS, operator, row};

const EDITS: usize = 1000;

struct Editor {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Editor {
    fn notify(&mut self, method: &str, parameters: Value) -> Result<()> {
        Ok(Message::from(Notification::new(method.into(), parameters)).write(&mut self.input)?)
    }

    fn wait_for_message_with(&mut self, text: &str) -> Result<()> {
        while let Some(message) = Message::read(&mut self.output)? {
            if serde_json::to_string(&message)?.contains(text) {
                return Ok(());
            }
        }
        bail!("the server ended")
    }
}

fn resident_megabytes(process: u32) -> Result<f64> {
    let size =
        crate::tools::output(Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]))?;
    Ok(size.trim().parse::<f64>()? / 1024.0)
}

impl Bench {
    pub(super) fn keystrokes(&self) -> Result<()> {
        let dir = self.path("operator");
        let file = operator::write(&dir)?;
        let mut lint = Command::new(&self.crdgen);
        lint.arg("lint").current_dir(&dir);
        let [whole] = side_by_side(ROUNDS, [lint], || Ok(()))?;

        let mut command = Command::new(&self.crdgen);
        let mut server = command
            .arg("lsp")
            .current_dir(&dir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let mut editor = Editor { input, output: BufReader::new(output) };
        Message::from(Request::new(1.into(), "initialize".into(), json!({})))
            .write(&mut editor.input)?;
        editor.notify("initialized", json!({}))?;

        let (text, uri) = (std::fs::read_to_string(&file)?, format!("file://{}", file.display()));
        let (mut times, mut memory) = (Vec::new(), Vec::new());
        for edit in 0..=EDITS {
            // Each edit has a fault of its own, so that the answer is known to be for it.
            let field = format!("replicas{edit}x");
            let changed = text.replace("self.replicas", &format!("self.{field}"));
            let start = Instant::now();
            let document = json!({ "uri": uri, "version": edit });
            editor.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": changed }] }),
            )?;
            editor.wait_for_message_with(&field)?;
            times.push(start.elapsed().as_secs_f64());
            // A pause has the whole project checked.
            if edit % 50 == 0 && edit > 0 {
                editor.wait_for_message_with(&field)?;
                memory.push(resident_megabytes(server.id())?);
            }
        }
        server.kill().and_then(|()| server.wait())?;
        times.sort_by(f64::total_cmp);
        let highest = |part: &[f64]| part.iter().copied().fold(0.0, f64::max);
        let (early, late) = (highest(&memory[..4]), highest(&memory[memory.len() - 4..]));
        let edit = Cost { seconds: times[EDITS / 2], megabytes: late };
        let ratio = format!(
            "{:.2} of the time; {:.2} times the memory of the first 200 edits after 1,000",
            edit.seconds / whole.seconds,
            late / early
        );
        row("an edit of an operator's kind, against a whole `lint`", edit, whole, ratio);
        Ok(())
    }
}
