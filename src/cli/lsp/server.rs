//! The open documents, the diagnostics that the editor has of them, and the answers to its requests.
//!
//! After an edit, the kinds that use the file are checked at once, and only that file's diagnostics
//! are renewed. The whole project follows at the next pause, and has the last word.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::Diagnostic;
use crate::commands::editor::{Declaration, Workspace};
use crdgen_base::diagnostic::DiagnosticExt;
use crdgen_base::paths::canonical;
use gen_lsp_types::{
    CodeAction, CodeActionParams, CompletionList, DidChangeTextDocumentParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, Hover, LspNotificationMethod,
    LspRequestMethod, MarkupContent, MarkupKind, PublishDiagnosticsParams,
    TextDocumentContentChangeEvent, TextDocumentPositionParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::position::Cursor;
use super::{completion, diagnostics, hover};
use crate::cli::uri;

pub struct Server {
    workspace: Workspace,
    /// By canonical path, as are the others.
    documents: BTreeMap<PathBuf, Document>,
    /// The documents that have changed since they were checked.
    edited: BTreeSet<PathBuf>,
    pub is_whole_check_due: bool,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    /// What is yet to be sent.
    pub outbox: Vec<Message>,
}

struct Document {
    /// As the editor spells it, which may be through a link.
    uri: Uri,
    version: i32,
    text: String,
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|one| extension == *one))
}

fn holds_objects(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml", "json", "md"])
}

fn file_of(diagnostic: &Diagnostic) -> Option<&Path> {
    Some(&diagnostic.span()?.visible_file().path)
}

fn path_of(document: &Uri) -> Option<PathBuf> {
    Some(canonical(&uri::path(document.as_ref())?))
}

impl Server {
    pub fn new(workspace: Workspace) -> Self {
        let (documents, edited, published, outbox) = Default::default();
        Self { workspace, documents, edited, is_whole_check_due: true, published, outbox }
    }

    /// A notification has no answer, so one that cannot be read is dropped.
    pub fn take_in(&mut self, notice: Notification) {
        match LspNotificationMethod::from(notice.method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => self.handle(notice, Self::open),
            LspNotificationMethod::TextDocumentDidChange => self.handle(notice, Self::change),
            LspNotificationMethod::TextDocumentDidClose => self.handle(notice, Self::close),
            LspNotificationMethod::TextDocumentDidSave
            | LspNotificationMethod::WorkspaceDidChangeWatchedFiles => {
                self.is_whole_check_due = true;
            }
            _ => {}
        }
    }

    fn handle<P: DeserializeOwned>(&mut self, notice: Notification, handler: fn(&mut Self, P)) {
        if let Ok(parameters) = serde_json::from_value(notice.params) {
            handler(self, parameters);
        }
    }

    fn open(&mut self, parameters: DidOpenTextDocumentParams) {
        let opened = parameters.text_document;
        self.set_document(Document { uri: opened.uri, version: opened.version, text: opened.text });
    }

    fn change(&mut self, mut parameters: DidChangeTextDocumentParams) {
        // The server has asked for whole texts, so the last one is all that counts.
        if let Some(TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(whole)) =
            parameters.content_changes.pop()
        {
            let changed = parameters.text_document;
            let uri = changed.text_document_identifier.uri;
            self.set_document(Document { uri, version: changed.version, text: whole.text });
        }
    }

    fn set_document(&mut self, document: Document) {
        let Some(path) = path_of(&document.uri) else { return };
        // A YAML file may be one of the project's override policies.
        self.workspace.set_buffer(&path, Some(document.text.clone()));
        self.is_whole_check_due |= !holds_objects(&path);
        self.documents.insert(path.clone(), document);
        self.edited.insert(path);
    }

    fn close(&mut self, parameters: DidCloseTextDocumentParams) {
        let Some(path) = path_of(&parameters.text_document.uri) else { return };
        self.workspace.set_buffer(&path, None);
        if holds_objects(&path) {
            self.publish(&path, Vec::new());
        } else {
            self.is_whole_check_due = true;
        }
        self.documents.remove(&path);
        self.edited.remove(&path);
    }

    pub fn check_edits(&mut self) {
        for path in std::mem::take(&mut self.edited) {
            let found = match self.documents.get(&path) {
                Some(document) if holds_objects(&path) => {
                    // A fault of an override policy is `lint`'s, and is renewed by the whole check.
                    self.is_whole_check_due |=
                        self.published.get(&path).into_iter().flatten().any(is_of_policy);
                    Some(self.workspace.validate(&path, &document.text))
                }
                _ => self.workspace.lint_kinds_of(&path),
            };
            if let Some(mut found) = found {
                found.retain(|diagnostic| file_of(diagnostic) == Some(&path));
                self.publish(&path, found);
            }
        }
    }

    pub fn check_whole(&mut self) {
        self.is_whole_check_due = false;
        self.edited.clear();
        let mut found = self.workspace.lint();
        for (path, document) in self.documents.iter().filter(|(path, _)| holds_objects(path)) {
            found.extend(self.workspace.validate(path, &document.text));
        }
        let mut by_file =
            BTreeMap::from_iter(self.published.keys().map(|path| (path.clone(), Vec::new())));
        for diagnostic in found {
            match file_of(&diagnostic) {
                Some(path) => by_file.entry(path.to_owned()).or_default().push(diagnostic),
                // The editor starts crdgen for any Rust project, so "no kinds" must not be a pop-up.
                None => self.notify(
                    LspNotificationMethod::WindowLogMessage,
                    diagnostics::as_log_message(&diagnostic),
                ),
            }
        }
        by_file.into_iter().for_each(|(path, found)| self.publish(&path, found));
    }

    fn notify(&mut self, method: LspNotificationMethod<'_>, parameters: impl Serialize) {
        self.outbox.push(Notification::new(method.into(), parameters).into());
    }

    fn uri_of(&self, path: &Path) -> Uri {
        self.documents
            .get(path)
            .map_or_else(|| uri::of(path).into(), |document| document.uri.clone())
    }

    fn publish(&mut self, path: &Path, found: Vec<Diagnostic>) {
        let uri_of = |path: &Path| self.uri_of(path);
        let parameters = PublishDiagnosticsParams {
            uri: uri_of(path),
            version: self.documents.get(path).map(|document| document.version),
            diagnostics: found.iter().map(|it| diagnostics::as_protocol(it, &uri_of)).collect(),
        };
        self.notify(LspNotificationMethod::TextDocumentPublishDiagnostics, parameters);
        if found.is_empty() {
            self.published.remove(path);
        } else {
            self.published.insert(path.to_owned(), found);
        }
    }

    pub fn answer(&mut self, request: Request) {
        let response = match LspRequestMethod::from(request.method.as_str()) {
            LspRequestMethod::TextDocumentCompletion => self.respond(request, Self::complete),
            LspRequestMethod::TextDocumentHover => self.respond(request, Self::hover),
            LspRequestMethod::TextDocumentCodeAction => self.respond(request, Self::quick_fixes),
            _ => {
                let message = format!("crdgen has no `{}`", request.method);
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        };
        self.outbox.push(response.into());
    }

    fn respond<P: DeserializeOwned, R: Serialize>(
        &mut self,
        request: Request,
        handler: fn(&mut Self, P) -> Option<R>,
    ) -> Response {
        match serde_json::from_value(request.params) {
            Ok(parameters) => Response::new_ok(request.id, handler(self, parameters)),
            Err(error) => {
                Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string())
            }
        }
    }

    /// The path of a Rust document that a request is about, once all that is known of it is current.
    fn current_source(&mut self, document: &Uri) -> Option<PathBuf> {
        let path = path_of(document).filter(|path| has_extension(path, &["rs"]))?;
        self.check_edits();
        if self.workspace.is_unread() {
            self.check_whole();
        }
        Some(path)
    }

    fn complete(&mut self, at: TextDocumentPositionParams) -> Option<CompletionList> {
        let path = self.current_source(&at.text_document.uri)?;
        let cursor = Cursor::new(&self.documents.get(&path)?.text, at.position);
        let subject = || {
            let declaration = Declaration::below(cursor.text, cursor.offset)?;
            Some(self.workspace.part(&path, &declaration)?.schema)
        };
        completion::complete(&cursor, subject)
    }

    fn hover(&mut self, at: TextDocumentPositionParams) -> Option<Hover> {
        let path = self.current_source(&at.text_document.uri)?;
        let cursor = Cursor::new(&self.documents.get(&path)?.text, at.position);
        let part = |declaration: Option<Declaration<'_>>| self.workspace.part(&path, &declaration?);
        let value = match hover::marker(&cursor) {
            Some(help) if cursor.line.contains("XValidation") => {
                let costs = part(Declaration::below(cursor.text, cursor.offset))
                    .map(|part| hover::costs(&part));
                help + &costs.unwrap_or_default()
            }
            Some(help) => help,
            None => hover::schema(&part(Declaration::at(cursor.text, cursor.offset))?)?,
        };
        Some(Hover {
            contents: MarkupContent { kind: MarkupKind::Markdown, value }.into(),
            range: None,
        })
    }

    fn quick_fixes(&mut self, asked: CodeActionParams) -> Option<Vec<CodeAction>> {
        let path = self.current_source(&asked.text_document.uri)?;
        let text = &self.documents.get(&path)?.text;
        let fix = |diagnostic| {
            diagnostics::quick_fix(diagnostic, text, asked.range, &|path| self.uri_of(path))
        };
        Some(self.published.get(&path)?.iter().filter_map(fix).collect())
    }
}

fn is_of_policy(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.code(), crate::Code::Policy | crate::Code::UnusedPolicy)
}
