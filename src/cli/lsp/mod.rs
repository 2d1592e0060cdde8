//! `crdgen lsp`: the Language Server Protocol, on standard input and output.

mod completion;
mod diagnostics;
mod folders;
mod handshake;
mod hover;
mod position;
mod server;
mod wire;

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use clap::Args;
use folders::Folders;
use handshake::Client;
use lsp_server::{ErrorCode, Message, Request, Response};
use serde_json::{Value, json};
use server::Server;

use crate::cli::report::{Failure, Reporting};
use crate::cli::source::Source;
use crate::{Code, Generator};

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

/// The protocol's lifecycle.
enum Stage {
    Uninitialized,
    Serving(Box<Server>),
    ShutDown,
}

struct Session {
    generator: Generator,
    roles: Vec<PathBuf>,
    inbox: Receiver<serde_json::Result<Message>>,
    stage: Stage,
}

impl Lsp {
    pub fn run(self, reporting: &Reporting) -> Result<(), Failure> {
        let generator = self.source.configure(reporting.lasting_generator());
        let (roles, inbox) = (self.against, wire::listen());
        let mut session = Session { generator, roles, inbox, stage: Stage::Uninitialized };
        while let Some(incoming) = session.next_message()? {
            match incoming {
                Ok(Message::Notification(notice)) if notice.method == "exit" => break,
                Ok(Message::Notification(notice)) => {
                    if let Stage::Serving(server) = &mut session.stage {
                        guarded(|| server.take_in(notice));
                    }
                }
                Ok(Message::Request(request)) => send(json!(session.answer(request)))?,
                Ok(Message::Response(_)) => {}
                Err(error) => send(answer_to_unreadable(&error))?,
            }
        }
        // The protocol asks for status 1 when no `shutdown` came first.
        if matches!(session.stage, Stage::ShutDown) { Ok(()) } else { Err(Failure::Reported) }
    }
}

impl Session {
    /// Checks while it waits, so edits that pile up are all taken in first. `None` once the editor
    /// is gone.
    fn next_message(&mut self) -> Result<Option<serde_json::Result<Message>>, Failure> {
        let Stage::Serving(server) = &mut self.stage else { return Ok(self.inbox.recv().ok()) };
        send_outbox(server)?;
        if let Ok(waiting) = self.inbox.try_recv() {
            return Ok(Some(waiting));
        }
        guarded(|| server.check_edits());
        send_outbox(server)?;
        if server.is_whole_check_due {
            match self.inbox.recv_timeout(PAUSE) {
                Err(RecvTimeoutError::Timeout) => guarded(|| server.check_whole()),
                received => return Ok(received.ok()),
            };
            send_outbox(server)?;
        }
        Ok(self.inbox.recv().ok())
    }

    fn answer(&mut self, request: Request) -> Response {
        let id = request.id.clone();
        let refuse =
            |code: ErrorCode, cause: &str| Response::new_err(id, code as i32, cause.into());
        match (&mut self.stage, request.method.as_str()) {
            (Stage::Uninitialized, "initialize") => {
                let client = Client::of(&request.params);
                let (generator, roles) = (self.generator.clone(), self.roles.clone());
                let folders = Folders::new(generator, roles, client.roots.clone());
                self.stage = Stage::Serving(Server::new(folders, client).into());
                Response::new_ok(request.id, handshake::introduction())
            }
            (Stage::Uninitialized, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` must come first")
            }
            (Stage::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "crdgen has shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "crdgen is initialized already"),
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                Response::new_ok(request.id, ())
            }
            (Stage::Serving(server), _) => guarded(|| server.answer(request))
                .unwrap_or_else(|| refuse(ErrorCode::InternalError, "crdgen met a bug of its own")),
        }
    }
}

/// A bug must not end the server. The panic itself is on standard error, which editors log.
fn guarded<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn answer_to_unreadable(error: &serde_json::Error) -> Value {
    let code = if error.is_data() { ErrorCode::InvalidRequest } else { ErrorCode::ParseError };
    json!({ "id": null, "error": { "code": code as i32, "message": error.to_string() } })
}

fn send_outbox(server: &mut Server) -> Result<(), Failure> {
    server.outbox.drain(..).try_for_each(|message| send(json!(message)))
}

fn send(mut message: Value) -> Result<(), Failure> {
    message["jsonrpc"] = "2.0".into();
    let (body, mut output) = (message.to_string(), std::io::stdout().lock());
    let sent = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len());
    sent.and_then(|()| output.flush()).map_err(|cause| {
        let help = "start `crdgen lsp` from an editor; docs/editors.md shows how";
        Failure::Command(Code::Io, format!("cannot speak to the editor: {cause}"), help.into())
    })
}
