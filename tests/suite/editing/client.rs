//! Plays the editor. It counts places by itself, so that it shares no mistake with the server.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::support::Folder;

/// Marks the cursor in a piece of a file's text.
pub const CURSOR: char = '¦';
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Folder,
    server: Child,
    messages: Receiver<Message>,
    open: BTreeMap<Url, String>,
    published: BTreeMap<Url, Vec<Value>>,
    pub logs: Vec<String>,
    pub requests: Vec<String>,
}

impl Editor {
    pub fn unstarted(folder: Folder) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flowlock"));
        command
            .args(["lsp", "--stdio"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Some(message) = Message::read(&mut output).unwrap() {
                sender.send(message).ok();
            }
        });
        let (open, published, logs, requests) = Default::default();
        Self {
            folder,
            server,
            messages,
            open,
            published,
            logs,
            requests,
        }
    }

    pub fn new(folder: Folder) -> Self {
        let mut editor = Self::unstarted(folder);
        let capabilities = json!({
            "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } },
            "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
        });
        let params = json!({ "rootUri": editor.uri(""), "capabilities": capabilities });
        editor.request("initialize", params).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    /// An editor with one file open, which has never been saved.
    pub fn with(name: &str, text: &str) -> Self {
        let mut editor = Self::new(Folder::new());
        editor.set(name, text);
        editor
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> Url {
        let path = || Url::from_file_path(self.folder.path().join(name)).unwrap();
        name.parse().unwrap_or_else(|_| path())
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(bytes)
            .unwrap();
    }

    fn send(&mut self, message: impl Into<Message>) {
        message
            .into()
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.send(Request::new(1.into(), method.to_owned(), params));
        loop {
            if let Some(result) = self.receive() {
                return result;
            }
        }
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.messages.recv_timeout(PATIENCE).unwrap() {
            Message::Response(response) => return Some(response.response_result),
            Message::Request(request) => self.requests.push(request.method),
            Message::Notification(Notification { params, .. }) => match params["uri"].as_str() {
                Some(uri) => drop(
                    self.published
                        .insert(uri.parse().unwrap(), list(&params["diagnostics"])),
                ),
                None => self.logs.push(params["message"].to_string()),
            },
        }
        None
    }

    /// Opens a file with this text, or changes it to this text. The disk stays as it is.
    pub fn set(&mut self, name: &str, text: &str) {
        let uri = self.uri(name);
        let document = json!({ "uri": uri, "version": 1, "languageId": "", "text": text });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        match self.open.insert(uri, text.to_owned()) {
            Some(_) => self.notify("textDocument/didChange", params),
            None => self.notify("textDocument/didOpen", params),
        }
    }

    pub fn open(&mut self, name: &str) {
        self.set(name, &self.text(name));
    }

    pub fn close(&mut self, name: &str) {
        self.open.remove(&self.uri(name));
        self.notify("textDocument/didClose", self.document(name));
    }

    pub fn text(&self, name: &str) -> String {
        let uri = self.uri(name);
        let saved = || std::fs::read_to_string(uri.to_file_path().unwrap()).unwrap();
        let unmarked = || saved().trim_start_matches('\u{feff}').to_owned();
        self.open.get(&uri).cloned().unwrap_or_else(unmarked)
    }

    pub fn document(&self, name: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    /// The parameters for the first place where a piece of text with a cursor in it occurs.
    pub fn place(&self, name: &str, piece: &str) -> Value {
        let text = self.text(name);
        let start = text.find(&piece.replace(CURSOR, "")).expect(piece);
        let before = &text[..start + piece.find(CURSOR).unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        let mut params = self.document(name);
        params["range"] = json!({ "start": position, "end": position });
        params["position"] = position;
        params["context"] =
            json!({ "includeDeclaration": true, "diagnostics": [], "triggerKind": 1 });
        params
    }

    pub fn ask(&mut self, method: &str, name: &str, piece: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.place(name, piece))
            .unwrap()
    }

    /// Waits, without asking anything, until the server tells of a file for the first time.
    pub fn await_diagnostics(&mut self, name: &str) -> Vec<Value> {
        while !self.published.contains_key(&self.uri(name)) {
            self.receive();
        }
        self.published[&self.uri(name)].clone()
    }

    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        // The server checks what has changed before it answers this.
        self.request("textDocument/hover", json!({})).unwrap_err();
        self.published
            .get(&self.uri(name))
            .cloned()
            .unwrap_or_default()
    }

    /// Each finding as its rule and the text that it marks.
    pub fn findings(&mut self, name: &str) -> Vec<String> {
        let found = self.diagnostics(name).into_iter();
        found
            .map(|it| format!("{} {}", string(&it["code"]), self.under(name, &it["range"])))
            .collect()
    }

    pub fn under(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// Each location as `FILE:LINE TEXT`.
    pub fn locations(&self, locations: &Value) -> Vec<String> {
        let describe = |location: &Value| {
            let (uri, range) = (string(&location["uri"]), &location["range"]);
            let path = self.uri(uri).to_file_path().unwrap();
            let line = range["start"]["line"].as_u64().unwrap() + 1;
            format!(
                "{}:{line} {}",
                path.file_name().unwrap().display(),
                self.under(uri, range)
            )
        };
        let mut all: Vec<_> = list(locations).iter().map(describe).collect();
        all.sort();
        all
    }

    pub fn edit(&mut self, name: &str, edits: &Value) {
        let mut text = self.text(name);
        let mut edits = list(edits);
        edits.sort_by_key(|edit| offset(&text, &edit["range"]["start"]));
        for edit in edits.iter().rev() {
            let range =
                offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
            text.replace_range(range, string(&edit["newText"]));
        }
        self.set(name, &text);
    }

    pub fn apply(&mut self, workspace_edit: &Value) {
        for (uri, edits) in workspace_edit["changes"].as_object().unwrap() {
            self.edit(uri, edits);
        }
    }

    /// Closes the server's input, and gives its exit status.
    pub fn leave(&mut self) -> Option<i32> {
        drop(self.server.stdin.take());
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.server.kill().ok();
        }
        self.leave();
    }
}

fn offset(text: &str, position: &Value) -> usize {
    let number = |field| position[field].as_u64().unwrap() as usize;
    let start: usize = text
        .split_inclusive('\n')
        .take(number("line"))
        .map(str::len)
        .sum();
    let units: Vec<_> = text[start..]
        .encode_utf16()
        .take(number("character"))
        .collect();
    start + String::from_utf16(&units).unwrap().len()
}

pub fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

pub fn string(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not text"))
}

/// One field of each item in a list.
pub fn each(items: &Value, field: &str) -> Vec<String> {
    list(items)
        .iter()
        .map(|item| string(&item[field]).to_owned())
        .collect()
}
