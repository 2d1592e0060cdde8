//! `crdgen lsp`: the Language Server Protocol, on standard input and output.

mod completion;
mod hover;
mod position;
mod server;

use std::path::PathBuf;
use std::time::Duration;

use crate::commands::editor::Workspace;
use crate::{Code, Generator};
use clap::Args;
use lsp_server::{Connection, Message};
use serde_json::{Value, json};
use server::Server;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::{Source, With};
use crate::cli::uri;

/// The whole project is checked once the typing has paused for this long.
const PAUSE: Duration = Duration::from_millis(150);

#[derive(Args)]
pub struct Lsp {
    /// Some editors pass it; there is no other channel
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    source: Source,
}

fn lost(cause: impl std::fmt::Display) -> Failure {
    let help = "start `crdgen lsp` from an editor; docs/editors.md shows how";
    Failure::Command(Code::Io, format!("cannot speak to the editor: {cause}"), help.into())
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": ["+", ":", ",", "=", "."] },
        "hoverProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    })
}

fn roots(parameters: &Value) -> Vec<PathBuf> {
    let folders = parameters["workspaceFolders"].as_array().into_iter().flatten();
    let mut uris = Vec::from_iter(folders.map(|folder| &folder["uri"]));
    if uris.is_empty() {
        uris.push(&parameters["rootUri"]);
    }
    uris.into_iter().filter_map(|root| uri::path(root.as_str()?)).collect()
}

impl Lsp {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let (connection, threads) = Connection::stdio();
        let (id, parameters) = connection.initialize_start().map_err(lost)?;
        let about = json!({ "name": "crdgen", "version": env!("CARGO_PKG_VERSION") });
        let answer = json!({ "capabilities": capabilities(), "serverInfo": about });
        connection.initialize_finish(id, answer).map_err(lost)?;
        let generator =
            self.source.configure(reporting.generator()).with(roots(&parameters), Generator::path);
        serve(&connection, Server::new(Workspace::new(generator)))?;
        drop(connection);
        threads.join().map_err(lost)
    }
}

/// Edits that pile up are all taken in before any is checked.
fn serve(connection: &Connection, mut server: Server) -> Result<(), Failure> {
    loop {
        if connection.receiver.is_empty() {
            server.check_edits();
        }
        for message in server.outbox.drain(..) {
            connection.sender.send(message).map_err(lost)?;
        }
        let message = match server.is_whole_check_due {
            true => connection.receiver.recv_timeout(PAUSE).ok(),
            false => Some(connection.receiver.recv().map_err(lost)?),
        };
        match message {
            None => server.check_whole(),
            Some(Message::Request(request))
                if connection.handle_shutdown(&request).map_err(lost)? =>
            {
                return Ok(());
            }
            Some(Message::Request(request)) => server.answer(request),
            // The protocol asks for status 1 when no `shutdown` came first.
            Some(Message::Notification(notice)) if notice.method == "exit" => {
                return Err(Failure::Reported);
            }
            Some(Message::Notification(notice)) => server.take_in(&notice),
            Some(Message::Response(_)) => {}
        }
    }
}
