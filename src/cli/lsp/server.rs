//! The open documents, the diagnostics that the editor has of them, and the answers to its requests.
//!
//! After an edit, the kinds that use the file are checked at once, and only that file's diagnostics
//! are renewed. The whole project follows at the next pause, and has the last word.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::commands::editor::{Declaration, Workspace};
use crate::{Diagnostic, Severity};
use crdgen_base::diagnostic::{DiagnosticExt, Span};
use crdgen_base::paths::canonical;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::position::{self, Cursor};
use super::{completion, hover};
use crate::cli::{formats, uri};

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
    uri: String,
    version: Value,
    text: String,
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|one| extension == *one))
}

fn holds_objects(path: &Path) -> bool {
    has_extension(path, &["yaml", "yml", "json", "md"])
}

fn file_of(diagnostic: &Diagnostic) -> Option<&Path> {
    Some(&diagnostic.span()?.visible().file.path)
}

fn document_path(parameters: &Value) -> Option<PathBuf> {
    Some(canonical(&uri::path(parameters["textDocument"]["uri"].as_str()?)?))
}

impl Server {
    pub fn new(workspace: Workspace) -> Self {
        let (documents, edited, published, outbox) = Default::default();
        Self { workspace, documents, edited, is_whole_check_due: true, published, outbox }
    }

    pub fn take_in(&mut self, notice: &Notification) {
        let (parameters, about) = (&notice.params, &notice.params["textDocument"]);
        let text = match notice.method.as_str() {
            "textDocument/didOpen" => about["text"].as_str(),
            "textDocument/didChange" => parameters["contentChanges"]
                .as_array()
                .and_then(|changes| changes.last()?["text"].as_str()),
            "textDocument/didClose" => None,
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                return self.is_whole_check_due = true;
            }
            _ => return,
        };
        let Some(path) = document_path(parameters) else { return };
        // A YAML file may be one of the project's override policies.
        self.workspace.set_buffer(&path, text.map(str::to_owned));
        self.is_whole_check_due |= !holds_objects(&path);
        if let Some(text) = text {
            let uri = about["uri"].as_str().unwrap_or_default().to_owned();
            let document =
                Document { uri, version: about["version"].clone(), text: text.to_owned() };
            self.documents.insert(path.clone(), document);
            self.edited.insert(path);
        } else {
            if holds_objects(&path) {
                self.publish(&path, Vec::new());
            }
            self.documents.remove(&path);
            self.edited.remove(&path);
        }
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
                    "window/logMessage",
                    json!({ "type": level(&diagnostic), "message": diagnostic.to_string() }),
                ),
            }
        }
        by_file.into_iter().for_each(|(path, found)| self.publish(&path, found));
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        self.outbox.push(Notification::new(method.to_owned(), parameters).into());
    }

    fn uri_of(&self, path: &Path) -> String {
        self.documents.get(path).map_or_else(|| uri::of(path), |document| document.uri.clone())
    }

    fn publish(&mut self, path: &Path, found: Vec<Diagnostic>) {
        let diagnostics =
            Value::from_iter(found.iter().map(|diagnostic| self.as_protocol(diagnostic)));
        let mut parameters = json!({ "uri": self.uri_of(path), "diagnostics": diagnostics });
        if let Some(document) = self.documents.get(path) {
            parameters["version"] = document.version.clone();
        }
        self.notify("textDocument/publishDiagnostics", parameters);
        match found.is_empty() {
            true => self.published.remove(path),
            false => self.published.insert(path.to_owned(), found),
        };
    }

    fn as_protocol(&self, diagnostic: &Diagnostic) -> Value {
        let related = |(span, label): &(Span, String)| {
            let location = json!({ "uri": self.uri_of(&span.visible().file.path), "range": position::of_span(span) });
            json!({ "location": location, "message": label })
        };
        json!({
            "range": diagnostic.span().map(position::of_span),
            "severity": level(diagnostic),
            "code": diagnostic.code().name(),
            "source": "crdgen",
            "message": formats::whole_text(diagnostic),
            "relatedInformation": Value::from_iter(diagnostic.related_spans().iter().map(related)),
        })
    }

    pub fn answer(&mut self, request: Request) {
        let answer = match request.method.as_str() {
            "textDocument/completion" => Self::complete,
            "textDocument/hover" => Self::hover,
            "textDocument/codeAction" => Self::quick_fixes,
            other => {
                let (code, message) =
                    (ErrorCode::MethodNotFound as i32, format!("crdgen has no `{other}`"));
                return self.outbox.push(Response::new_err(request.id, code, message).into());
            }
        };
        let path = document_path(&request.params).filter(|path| has_extension(path, &["rs"]));
        if path.is_some() {
            self.check_edits();
            if self.workspace.is_unread() {
                self.check_whole();
            }
        }
        let result = path.and_then(|path| answer(self, &path, &request.params));
        self.outbox.push(Response::new_ok(request.id, result).into());
    }

    fn cursor(&self, path: &Path, parameters: &Value) -> Option<Cursor<'_>> {
        Cursor::new(&self.documents.get(path)?.text, &parameters["position"])
    }

    fn complete(&self, path: &Path, parameters: &Value) -> Option<Value> {
        let cursor = self.cursor(path, parameters)?;
        let subject = || {
            Some(
                self.workspace.part(path, &Declaration::below(cursor.text, cursor.offset)?)?.schema,
            )
        };
        Some(completion::complete(&cursor, subject))
    }

    fn hover(&self, path: &Path, parameters: &Value) -> Option<Value> {
        let cursor = self.cursor(path, parameters)?;
        let part = |declaration: Option<Declaration<'_>>| self.workspace.part(path, &declaration?);
        let text = match hover::marker(&cursor) {
            Some(help) if cursor.line.contains("XValidation") => {
                let costs = part(Declaration::below(cursor.text, cursor.offset))
                    .map(|part| hover::costs(&part));
                help + &costs.unwrap_or_default()
            }
            Some(help) => help,
            None => hover::schema(&part(Declaration::at(cursor.text, cursor.offset))?)?,
        };
        Some(json!({ "contents": { "kind": "markdown", "value": text } }))
    }

    fn quick_fixes(&self, path: &Path, parameters: &Value) -> Option<Value> {
        let [first, last] = ["start", "end"].map(|end| parameters["range"][end]["line"].as_u64());
        let document = self.documents.get(path)?;
        let action = |diagnostic: &Diagnostic| {
            let fix = diagnostic.fix()?;
            let range = position::of_span(&fix.span);
            // The diagnostic may be of an older text.
            let cursor = Cursor::new(&document.text, &range["start"])?;
            let is_current = cursor.line[cursor.column..].starts_with(fix.span.text());
            let is_asked_for = (first..=last).contains(&range["start"]["line"].as_u64());
            (is_current && is_asked_for).then(|| {
                json!({
                    "title": format!("Change to `{}`", fix.text),
                    "kind": "quickfix",
                    "isPreferred": true,
                    "diagnostics": [self.as_protocol(diagnostic)],
                    "edit": { "changes": { &document.uri: [{ "range": range, "newText": fix.text }] } },
                })
            })
        };
        Some(self.published.get(path)?.iter().filter_map(action).collect())
    }
}

fn is_of_policy(diagnostic: &Diagnostic) -> bool {
    matches!(diagnostic.code(), crate::Code::Policy | crate::Code::UnusedPolicy)
}

/// The protocol has these numbers for both diagnostics and messages.
fn level(diagnostic: &Diagnostic) -> u8 {
    match diagnostic.severity() {
        Severity::Error => 1,
        Severity::Warning => 2,
        _ => 3,
    }
}
