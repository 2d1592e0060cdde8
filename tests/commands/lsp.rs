//! `crdgen lsp`, through the protocol. Conformance has Neovim as the client.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::*;

const RULE: &str = "/// +kubebuilder:validation:XValidation:rule=\"self.engine.power > 0\"\n";
const PARTS: &str =
    "pub struct Engine {\n    /// +kubebuilder:validation:Maximum=9\n    pub power: i32,\n}\n";

struct Editor {
    project: Project,
    server: Child,
    inbox: Receiver<Value>,
    source: String,
}

fn listen(output: ChildStdout) -> Receiver<Value> {
    let (sender, inbox) = channel();
    let mut output = BufReader::new(output);
    std::thread::spawn(move || {
        let mut head = String::new();
        while output.read_line(&mut head).is_ok_and(|length| length > 0) {
            let length: usize = head.trim().rsplit(' ').next().unwrap().parse().unwrap();
            // A blank line comes first.
            let mut body = vec![0; length + 2];
            output.read_exact(&mut body).unwrap();
            sender.send(serde_json::from_slice(&body).unwrap()).ok();
            head.clear();
        }
    });
    inbox
}

impl Editor {
    fn new() -> Self {
        let source = marked("engine: parts::Engine,\nr#type: Option<String>,")
            .replace("pub struct Spec", &format!("{RULE}pub struct Spec"))
            + "mod parts;\n";
        let project = Project::with_settings("", &source);
        project.write("src/parts.rs", PARTS);
        Self::on(project, source)
    }

    fn on(project: Project, source: String) -> Self {
        let mut editor = Self::uninitialized(project, source);
        editor.request("initialize", json!({}));
        editor.notify("initialized", json!({}));
        editor
    }

    fn uninitialized(project: Project, source: String) -> Self {
        let mut server =
            project.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let inbox = listen(server.stdout.take().unwrap());
        Self { project, server, inbox, source }
    }

    /// With each of these folders open.
    fn in_folders(project: Project, folders: &[&str]) -> Self {
        let mut editor = Self::uninitialized(project, String::new());
        let folders =
            Value::from_iter(folders.iter().map(|it| json!({ "uri": editor.uri(it), "name": it })));
        editor.request("initialize", json!({ "workspaceFolders": folders }));
        editor
    }

    fn uri(&self, file: &str) -> String {
        let root = crdgen_base::paths::canonical(&self.project.path(""));
        let root = root.to_str().unwrap().replace('\\', "/");
        format!("file:///{}/{file}", root.trim_matches('/'))
    }

    fn send(&mut self, body: &str) {
        let input = self.server.stdin.as_mut().unwrap();
        write!(input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn error_of(&mut self, method: &str) -> Value {
        self.send(&json!({ "jsonrpc": "2.0", "id": 2, "method": method }).to_string());
        self.wait(|message| message["id"] == 2)["error"]["code"].clone()
    }

    fn notify(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn wait(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.inbox.recv_timeout(Duration::from_secs(60)).unwrap())
            .find(is_wanted)
            .unwrap()
    }

    fn request(&mut self, method: &str, parameters: Value) -> Value {
        Message::from(Request::new(1.into(), method.into(), parameters))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        self.wait(|message| message["id"] == 1)["result"].clone()
    }

    fn edit(&mut self, file: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(file), "languageId": "rust", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn diagnostics(&self, file: &str, count: usize) -> Value {
        let is_it = |message: &Value| {
            message["params"]["uri"] == self.uri(file)
                && message["params"]["diagnostics"].as_array().unwrap().len() == count
        };
        self.wait(is_it)["params"]["diagnostics"].clone()
    }

    /// Asks at the `§` of a text.
    fn ask(&mut self, method: &str, file: &str, text: &str) -> Value {
        let before = text.split('§').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        self.edit(file, &text.replace('§', ""));
        let range = json!({ "start": position, "end": position });
        self.request(&format!("textDocument/{method}"), json!({ "textDocument": { "uri": self.uri(file) }, "position": position, "range": range, "context": { "diagnostics": [] } }))
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

#[test]
fn an_unsaved_edit_is_reported_where_it_breaks_another_file() {
    let mut editor = Editor::new();
    editor.edit("src/parts.rs", &PARTS.replace("power", "might"));
    let fault = &editor.diagnostics("src/lib.rs", 1)[0];
    assert_eq!((&fault["code"], &fault["range"]["start"]["line"]), (&json!("cel-type"), &json!(4)));
    let document = json!({ "uri": editor.uri("src/parts.rs") });
    editor.notify("textDocument/didClose", json!({ "textDocument": document }));
    editor.diagnostics("src/lib.rs", 0);
    assert_eq!(editor.project.read("src/parts.rs"), PARTS);
}

#[test]
fn markers_arguments_and_fields_are_completed_in_broken_code() {
    let mut editor = Editor::new();
    let source = editor.source.clone();
    editor.ask("hover", "src/lib.rs", &format!("§{source}"));
    let mut labels = |line: &str| {
        let items = editor.ask(
            "completion",
            "src/lib.rs",
            &(source.replace(RULE, &format!("{line}\n")) + "fn half( {"),
        );
        Vec::from_iter(
            items["items"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| item["label"].as_str().unwrap().to_owned()),
        )
    };
    assert!(labels("/// +list§").contains(&"listType".to_owned()));
    assert_eq!(labels("/// +listType=§"), ["atomic", "set", "map"]);
    assert_eq!(labels("/// +kubebuilder:metadata:labels=\"a,b\",§"), ["annotations"]);
    assert_eq!(
        labels("/// +kubebuilder:validation:XValidation:rule=\"'🌊' != self.§"),
        ["engine", "type"]
    );
    assert_eq!(
        labels("/// +kubebuilder:validation:XValidation:rule=\"has(oldSelf.engine.p§"),
        ["power"]
    );
    assert_eq!(
        labels("/// +crdgen:at=engine +kubebuilder:validation:XValidation:rule=\"self.§"),
        ["power"]
    );
    assert_eq!(labels("fn a(self) { self.§"), [""; 0]);
}

#[test]
fn hover_gives_help_a_schema_and_a_cost() {
    let mut editor = Editor::new();
    let source = editor.source.clone();
    let mut shown =
        |file, text: String| editor.ask("hover", file, &text)["contents"]["value"].to_string();
    assert!(
        shown("src/parts.rs", PARTS.replace("Max", "M§ax")).contains("The largest number allowed.")
    );
    let field = shown("src/parts.rs", PARTS.replace("power", "po§wer").replace('9', "8"));
    assert!(field.contains("spec.engine.power") && field.contains("maximum: 8"), "{field}");
    assert!(
        shown("src/lib.rs", source.replace("struct Spec", "struct S§pec"))
            .contains("cost is 4 of 10000000")
    );
    assert!(shown("src/lib.rs", source.replace("r#type", "r#ty§pe")).contains("spec.type"));
}

#[test]
fn a_quick_fix_changes_just_the_name() {
    let mut editor = Editor::new();
    let actions = editor.ask("codeAction", "src/parts.rs", &PARTS.replace("Maximum", "Max§imun"));
    let edit = &actions[0]["edit"]["changes"][editor.uri("src/parts.rs")][0];
    let range =
        json!({ "start": { "line": 1, "character": 9 }, "end": { "line": 1, "character": 39 } });
    assert_eq!(*edit, json!({ "range": range, "newText": "kubebuilder:validation:Maximum" }));
}

#[test]
fn an_object_is_judged_by_the_unsaved_api() {
    let mut editor = Editor::new();
    editor.project.write("a.yaml", "");
    editor.edit("a.yaml", "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: {engine: {power: 10}}\n");
    assert_eq!(editor.diagnostics("a.yaml", 1)[0]["range"]["start"]["line"], 3);
    editor.edit("src/parts.rs", &PARTS.replace('9', "10"));
    editor.diagnostics("a.yaml", 0);
}

#[test]
fn a_call_that_the_written_role_forbids_is_shown() {
    let settings = "infer-rbac = true\ngenerators = [\"rbac\"]\nrbac-output = \"rbac\"";
    let project =
        crate::source::api_calls::operator(settings, "", "Api::<Pod>::all(client).get(n).await;");
    project.run("generate").quiet();
    let source = project.read("src/main.rs");
    let mut editor = Editor::on(project, source.clone());
    editor.edit("src/main.rs", &source.replace("<Pod>", "<Secret>"));
    let fault = &editor.diagnostics("src/main.rs", 1)[0];
    assert_eq!(
        (&fault["code"], &fault["range"]["start"]["line"]),
        (&json!("missing-permission"), &json!(7))
    );
}

#[test]
fn requests_count_only_between_initialize_and_shutdown() {
    let mut editor = Editor::uninitialized(Project::new(&[]), String::new());
    assert_eq!(editor.error_of("textDocument/hover"), -32002);
    assert_eq!(editor.error_of("initialize"), Value::Null);
    assert_eq!(editor.error_of("shutdown"), Value::Null);
    assert_eq!(editor.error_of("textDocument/hover"), -32600);
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn no_message_ends_the_server() {
    let mut editor = Editor::new();
    editor.send("{ half");
    assert_eq!(editor.wait(|message| message["error"].is_object())["error"]["code"], -32700);

    let document = json!({ "uri": editor.uri("src/parts.rs"), "version": 2 });
    let change = |changes: Value| {
        let parameters = json!({ "textDocument": document, "contentChanges": changes });
        json!({ "jsonrpc": "2.0", "method": "textDocument/didChange", "params": parameters })
            .to_string()
    };
    // Its lines end in bare carriage returns, and it holds half of a surrogate pair.
    let text = format!("// HALF\n{PARTS}").replace("Maximum", "Maximun").replace('\n', "\r");
    editor.send(&change(json!([{ "text": text }])).replace("HALF", "\\ud83d"));
    editor.send(&change(json!([])));
    assert_eq!(editor.diagnostics("src/parts.rs", 1)[0]["range"]["start"]["line"], 2);
}

#[test]
fn hover_is_markdown_only_for_an_editor_that_shows_it() {
    for (formats, fences) in [(json!(["markdown"]), 2), (json!(["plaintext"]), 0)] {
        let mut editor = Editor::uninitialized(Project::with_settings("", ""), String::new());
        let hover = json!({ "hover": { "contentFormat": formats } });
        editor.request("initialize", json!({ "capabilities": { "textDocument": hover } }));
        let shown = &editor.ask("hover", "src/lib.rs", "/// +opti§onal")["contents"];
        assert_eq!(shown["kind"], formats[0]);
        assert_eq!(shown["value"].as_str().unwrap().matches("```").count(), fences);
    }
}

#[test]
fn a_broken_folder_silences_no_other() {
    let faulty = marked("/// +optinal\na: u8,");
    let project = Project::new(&[("broken/Cargo.toml", "[")]);
    for name in ["first", "later"] {
        project.write(&format!("{name}/Cargo.toml"), &manifest(name, ""));
        project.write(&format!("{name}/src/lib.rs"), &faulty);
    }
    let mut editor = Editor::in_folders(project, &["broken", "gone", "first"]);
    editor.diagnostics("first/src/lib.rs", 1);
    // The one's API does not judge the other's objects.
    let object = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nb: 1\n";
    editor.edit("first/src/lib.rs", &marked(""));
    editor.edit("first/a.yaml", object);
    editor.wait(|message| message["params"]["diagnostics"][0]["code"] == "unknown-field");
    editor.edit("broken/a.yaml", object);
    editor.diagnostics("broken/a.yaml", 0);
    editor.edit("first/src/lib.rs", &faulty);
    editor.diagnostics("first/src/lib.rs", 1);

    let [first, later] =
        ["first", "later"].map(|it| json!([{ "uri": editor.uri(it), "name": it }]));
    let event = json!({ "event": { "added": later, "removed": first } });
    editor.notify("workspace/didChangeWorkspaceFolders", event);
    editor.diagnostics("first/src/lib.rs", 0);
    editor.diagnostics("later/src/lib.rs", 1);
}

#[cfg(unix)]
#[test]
fn diagnostics_move_to_the_link_by_which_a_file_is_opened() {
    let faulty = marked("/// +optinal\na: u8,");
    let project = Project::with_settings("", &faulty);
    std::os::unix::fs::symlink("src", project.path("link")).unwrap();
    let mut editor = Editor::on(project, String::new());
    editor.diagnostics("src/lib.rs", 1);
    editor.edit("link/lib.rs", &faulty);
    editor.diagnostics("src/lib.rs", 0);
    editor.diagnostics("link/lib.rs", 1);
}

#[test]
fn an_object_follows_source_that_changed_on_disk() {
    let mut editor = Editor::new();
    let page = "```yaml\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: {engine: {power: 10}}\n```";
    editor.edit("a.mdx", page);
    editor.diagnostics("a.mdx", 1);
    editor.project.replace("src/parts.rs", "9", "10");
    editor.edit("a.mdx", page);
    editor.diagnostics("a.mdx", 0);
}
