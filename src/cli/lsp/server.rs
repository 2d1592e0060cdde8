//! The open documents, the diagnostics that the editor has of them, and the answers to its requests.
//!
//! After an edit, the kinds that use the file are checked at once, and only that file's diagnostics
//! are renewed. The whole project follows at the next pause, and has the last word.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::Diagnostic;
use crate::commands::editor::Declaration;
use crate::commands::validate::may_hold_objects;
use crate::source::is_rust_file;
use crdgen_base::diagnostic::DiagnosticExt;
use gen_lsp_types::{
    CodeAction, CodeActionParams, CompletionList, DidChangeTextDocumentParams,
    DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Hover,
    LspNotificationMethod, LspRequestMethod, MarkupContent, MarkupKind, PublishDiagnosticsParams,
    TextDocumentContentChangeEvent, TextDocumentPositionParams, Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::folders::{Folders, path_of};
use super::handshake::Client;
use super::position::Cursor;
use super::{completion, diagnostics, hover};

pub struct Server {
    folders: Folders,
    client: Client,
    /// By canonical path, as are the others.
    documents: BTreeMap<PathBuf, Document>,
    /// The documents that have changed since they were checked.
    edited: BTreeSet<PathBuf>,
    pub is_whole_check_due: bool,
    /// With the URI under which the editor keeps them.
    published: BTreeMap<PathBuf, (Uri, Vec<Diagnostic>)>,
    /// What is yet to be sent.
    pub outbox: Vec<Message>,
}

struct Document {
    /// As the editor spells it, which may be through a link.
    uri: Uri,
    version: i32,
    text: String,
}

fn file_of(diagnostic: &Diagnostic) -> Option<&Path> {
    Some(&diagnostic.span()?.visible_file().path)
}

impl Server {
    pub fn new(folders: Folders, client: Client) -> Self {
        let (documents, edited, published, outbox) = Default::default();
        Self { folders, client, documents, edited, is_whole_check_due: true, published, outbox }
    }

    /// A notification has no answer, so one that cannot be read is dropped.
    pub fn take_in(&mut self, notice: Notification) {
        match LspNotificationMethod::from(notice.method.as_str()) {
            LspNotificationMethod::TextDocumentDidOpen => self.handle(notice, Self::open),
            LspNotificationMethod::TextDocumentDidChange => self.handle(notice, Self::change),
            LspNotificationMethod::TextDocumentDidClose => self.handle(notice, Self::close),
            LspNotificationMethod::WorkspaceDidChangeWorkspaceFolders => {
                self.handle(notice, Self::change_folders)
            }
            LspNotificationMethod::Initialized => {
                self.outbox.extend(self.client.request_to_watch().map(Message::from))
            }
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

    fn change_folders(&mut self, parameters: DidChangeWorkspaceFoldersParams) {
        parameters.event.removed.iter().for_each(|folder| self.folders.remove(&folder.uri));
        parameters.event.added.into_iter().for_each(|folder| self.folders.add(folder.uri));
        for (path, document) in &self.documents {
            self.folders.set_buffer(path, Some(&document.text));
        }
        self.is_whole_check_due = true;
    }

    fn set_document(&mut self, mut document: Document) {
        let Some(path) = path_of(&document.uri) else { return };
        // In the protocol's positions, a bare carriage return ends a line too.
        if document.text.contains('\r') {
            document.text = document.text.replace("\r\n", "\n").replace('\r', "\n");
        }
        self.folders.set_buffer(&path, Some(&document.text));
        // YAML may be an override policy, and the source may have changed on disk.
        self.is_whole_check_due = true;
        self.documents.insert(path.clone(), document);
        self.edited.insert(path);
    }

    fn close(&mut self, parameters: DidCloseTextDocumentParams) {
        let Some(path) = path_of(&parameters.text_document.uri) else { return };
        self.folders.set_buffer(&path, None);
        self.is_whole_check_due = true;
        self.documents.remove(&path);
        self.edited.remove(&path);
    }

    pub fn check_edits(&mut self) {
        for path in std::mem::take(&mut self.edited) {
            let found = match self.documents.get(&path) {
                _ if self.folders.is_any_unread() => return self.check_whole(),
                Some(document) if may_hold_objects(&path) => {
                    Some(self.folders.validate(&path, &document.text))
                }
                _ => self.folders.lint_kinds_of(&path),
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
        let mut found = self.folders.lint();
        for (path, document) in self.documents.iter().filter(|(path, _)| may_hold_objects(path)) {
            found.extend(self.folders.validate(path, &document.text));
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
            .map_or_else(|| self.folders.uri_of(path), |document| document.uri.clone())
    }

    fn publish(&mut self, path: &Path, found: Vec<Diagnostic>) {
        let (uri, uri_of) = (self.uri_of(path), |path: &Path| self.uri_of(path));
        let parameters = PublishDiagnosticsParams {
            uri: uri.clone(),
            version: self.documents.get(path).map(|document| document.version),
            diagnostics: found.iter().map(|it| diagnostics::as_protocol(it, &uri_of)).collect(),
        };
        // A file has another URI once it is opened through a link.
        if let Some((old, _)) = self.published.remove(path).filter(|(old, _)| *old != uri) {
            let none =
                PublishDiagnosticsParams { uri: old, version: None, diagnostics: Vec::new() };
            self.notify(LspNotificationMethod::TextDocumentPublishDiagnostics, none);
        }
        self.notify(LspNotificationMethod::TextDocumentPublishDiagnostics, parameters);
        if !found.is_empty() {
            self.published.insert(path.to_owned(), (uri, found));
        }
    }

    pub fn answer(&mut self, request: Request) -> Response {
        match LspRequestMethod::from(request.method.as_str()) {
            LspRequestMethod::TextDocumentCompletion => self.respond(request, Self::complete),
            LspRequestMethod::TextDocumentHover => self.respond(request, Self::hover),
            LspRequestMethod::TextDocumentCodeAction => self.respond(request, Self::quick_fixes),
            _ => {
                let message = format!("crdgen has no `{}`", request.method);
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, message)
            }
        }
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
        let path = path_of(document).filter(|path| is_rust_file(path))?;
        self.check_edits();
        if self.folders.is_any_unread() {
            self.check_whole();
        }
        Some(path)
    }

    fn complete(&mut self, at: TextDocumentPositionParams) -> Option<CompletionList> {
        let path = self.current_source(&at.text_document.uri)?;
        let cursor = Cursor::new(&self.documents.get(&path)?.text, at.position);
        let subject = || {
            let declaration = Declaration::below(cursor.text, cursor.offset)?;
            Some(self.folders.part(&path, &declaration)?.schema)
        };
        completion::complete(&cursor, subject)
    }

    fn hover(&mut self, at: TextDocumentPositionParams) -> Option<Hover> {
        let path = self.current_source(&at.text_document.uri)?;
        let cursor = Cursor::new(&self.documents.get(&path)?.text, at.position);
        let part = |declaration: Option<Declaration<'_>>| self.folders.part(&path, &declaration?);
        let value = match hover::marker(&cursor) {
            Some(help) if cursor.line.contains("XValidation") => {
                let costs = part(Declaration::below(cursor.text, cursor.offset))
                    .map(|part| hover::costs(&part));
                help + &costs.unwrap_or_default()
            }
            Some(help) => help,
            None => hover::schema(&part(Declaration::at(cursor.text, cursor.offset))?)?,
        };
        let kind = self.client.hover_format.clone();
        let value = if kind == MarkupKind::Markdown { value } else { hover::as_plain(&value) };
        Some(Hover { contents: MarkupContent { kind, value }.into(), range: None })
    }

    fn quick_fixes(&mut self, asked: CodeActionParams) -> Option<Vec<CodeAction>> {
        let path = self.current_source(&asked.text_document.uri)?;
        let text = &self.documents.get(&path)?.text;
        let fix = |diagnostic| {
            diagnostics::quick_fix(diagnostic, text, asked.range, &|path| self.uri_of(path))
        };
        Some(self.published.get(&path)?.1.iter().filter_map(fix).collect())
    }
}
