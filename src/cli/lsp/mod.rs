//! `crdgen lsp`: the Language Server Protocol, on standard input and output.

mod completion;
mod diagnostics;
mod hover;
mod position;
mod server;

use std::path::PathBuf;
use std::time::Duration;

use crate::commands::editor::Workspace;
use crate::{Code, Generator};
use clap::Args;
use gen_lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, InitializeResult, ServerCapabilities,
    ServerInfo, TextDocumentIdentifier, TextDocumentSyncKind, TextDocumentSyncOptions, Uri,
};
use lsp_server::{Connection, Message};
use serde::Deserialize;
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
    /// Show the calls that the roles in this file or folder forbid [default: the generated roles]
    #[arg(long, value_name = "FILE")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    source: Source,
}

fn lost(cause: impl std::fmt::Display) -> Failure {
    let help = "start `crdgen lsp` from an editor; docs/editors.md shows how";
    Failure::Command(Code::Io, format!("cannot speak to the editor: {cause}"), help.into())
}

fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let triggers = ["+", ":", ",", "=", "."].map(str::to_owned).into();
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
        ..Default::default()
    };
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(triggers),
                ..Default::default()
            }),
            hover_provider: Some(true.into()),
            code_action_provider: Some(actions.into()),
            ..Default::default()
        },
        server_info: Some(ServerInfo {
            name: "crdgen".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        }),
    }
}

/// All that is needed of `initialize`. A client's capabilities, which may be of any version, are not read.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Roots {
    /// Only their URIs.
    workspace_folders: Option<Vec<TextDocumentIdentifier>>,
    root_uri: Option<Uri>,
}

impl Roots {
    fn paths(self) -> Vec<PathBuf> {
        let mut uris =
            Vec::from_iter(self.workspace_folders.into_iter().flatten().map(|folder| folder.uri));
        if uris.is_empty() {
            uris.extend(self.root_uri);
        }
        uris.iter().filter_map(|root| uri::path(root.as_ref())).collect()
    }
}

impl Lsp {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let (connection, threads) = Connection::stdio();
        let (id, parameters) = connection.initialize_start().map_err(lost)?;
        let roots: Roots = serde_json::from_value(parameters).unwrap_or_default();
        let answer = serde_json::to_value(introduction()).map_err(lost)?;
        connection.initialize_finish(id, answer).map_err(lost)?;
        let generator =
            self.source.configure(reporting.generator()).with(roots.paths(), Generator::path);
        serve(&connection, Server::new(Workspace::new(generator, self.against)))?;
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
            Some(Message::Notification(notice)) => server.take_in(notice),
            Some(Message::Response(_)) => {}
        }
    }
}
