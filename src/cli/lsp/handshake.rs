//! What the editor and the server tell each other at the start.

use gen_lsp_types::{MarkupKind, Uri};
use lsp_server::Request;
use serde_json::{Value, json};

/// All that is needed of `initialize`. Its client may be of any version, so it is not read whole.
pub struct Client {
    pub roots: Vec<Uri>,
    pub hover_format: MarkupKind,
    can_watch_files: bool,
}

impl Client {
    pub fn of(parameters: &Value) -> Self {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten();
        let mut roots = Vec::from_iter(folders.filter_map(|folder| folder["uri"].as_str()));
        if roots.is_empty() {
            roots.extend(parameters["rootUri"].as_str());
        }
        let capabilities = &parameters["capabilities"];
        let formats = capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        let shows_markdown = formats.is_some_and(|formats| formats.contains(&json!("markdown")));
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];
        Self {
            roots: roots.into_iter().map(|root| root.to_owned().into()).collect(),
            hover_format: if shows_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText },
            can_watch_files: watching["dynamicRegistration"] == true,
        }
    }

    /// Asks to be told of what other programs change.
    pub fn request_to_watch(&self) -> Option<Request> {
        let watchers =
            ["**/*.{rs,yaml,yml}", "**/Cargo.{toml,lock}"].map(|it| json!({ "globPattern": it }));
        let registration = json!({
            "id": "source",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": watchers },
        });
        let parameters = json!({ "registrations": [registration] });
        self.can_watch_files
            .then(|| Request::new(0.into(), "client/registerCapability".into(), parameters))
    }
}

/// The answer to `initialize`.
pub fn introduction() -> Value {
    const WHOLE_TEXTS: u8 = 1;
    json!({
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": WHOLE_TEXTS, "save": true },
            "completionProvider": { "triggerCharacters": ["+", ":", ",", "=", "."] },
            "hoverProvider": true,
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
        "serverInfo": { "name": "crdgen", "version": env!("CARGO_PKG_VERSION") },
    })
}
