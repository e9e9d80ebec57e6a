//! A language client, over the server's standard input and output.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use super::Project;

/// Only so that a test fails rather than hangs.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    pub project: Project,
    server: Child,
    inbox: Receiver<Value>,
    /// Received, and not yet asked for.
    pub unread: Vec<Value>,
    documents: HashMap<String, (String, i32)>,
    last_id: i64,
}

impl Client {
    pub fn spawn(project: Project) -> Client {
        let mut server = project.command("lsp --stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).is_ok_and(|count| count > 0) {
                if let Some(length) = header.strip_suffix("\r\n\r\n") {
                    let mut body = vec![0; length.strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
                    output.read_exact(&mut body).unwrap();
                    let _ = sender.send(serde_json::from_slice(&body).unwrap());
                    header.clear();
                }
            }
        });
        Client { project, server, inbox, unread: Vec::new(), documents: HashMap::new(), last_id: 0 }
    }

    /// A client that is initialised, with no capabilities, in a project that has these files on disk.
    pub fn new(files: &[(&str, &str)]) -> Client {
        let mut client = Client::spawn(Project::new(files));
        client.initialize(json!({}), Value::Null);
        client
    }

    /// Returns the server's capabilities.
    pub fn initialize(&mut self, capabilities: Value, options: Value) -> Value {
        let params = json!({ "rootUri": self.uri(""), "capabilities": capabilities, "initializationOptions": options });
        let result = self.request("initialize", params);
        self.notify("initialized", json!({}));
        result["capabilities"].clone()
    }

    /// A name with a scheme is a URI already. Nothing is escaped, as some editors have it.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') { name.to_owned() } else { self.project.uri(name) }
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send_body(&mut self, body: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_body(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    pub fn start_request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send_body(
            &json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string(),
        );
        self.last_id
    }

    #[track_caller]
    pub fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index);
            }
            match self.inbox.recv_timeout(PATIENCE) {
                Ok(message) => self.unread.push(message),
                Err(error) => panic!("{error}; unread: {:#}", json!(self.unread)),
            }
        }
    }

    #[track_caller]
    pub fn response(&mut self, id: i64) -> Value {
        self.wait(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.start_request(method, params);
        let response = self.response(id);
        response.get("result").unwrap_or_else(|| panic!("{method}: {response}")).clone()
    }

    /// The code of the error that a request must get.
    #[track_caller]
    pub fn refusal(&mut self, method: &str, params: Value) -> i64 {
        let id = self.start_request(method, params);
        let response = self.response(id);
        response["error"]["code"].as_i64().unwrap_or_else(|| panic!("{method}: {response}"))
    }

    /// `params`, with the document named.
    pub fn about(&self, name: &str, mut params: Value) -> Value {
        params["textDocument"]["uri"] = self.uri(name).into();
        params
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, params: Value) -> Value {
        self.request(method, self.about(name, params))
    }

    /// Asks about the position just after the first `needle`.
    #[track_caller]
    pub fn ask_after(&mut self, method: &str, name: &str, needle: &str) -> Value {
        self.ask(method, name, json!({ "position": self.range_of(name, needle)["end"] }))
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.open_as(name, if name.ends_with(".wgsl") { "wgsl" } else { "glsl" }, text);
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        self.documents.insert(name.to_owned(), (text.to_owned(), 1));
        let params = json!({ "textDocument": { "languageId": language, "version": 1, "text": text } });
        self.notify("textDocument/didOpen", self.about(name, params));
    }

    pub fn close(&mut self, name: &str) {
        self.notify("textDocument/didClose", self.about(name, json!({})));
    }

    /// Where `needle` first stands in an open document, in UTF-16.
    #[track_caller]
    pub fn range_of(&self, name: &str, needle: &str) -> Value {
        let text = &self.documents[name].0;
        let start = text.find(needle).unwrap_or_else(|| panic!("no `{needle}` in {text}"));
        let [start, end] = [&text[..start], &text[..start + needle.len()]].map(|before| {
            let line = before.rsplit('\n').next().unwrap();
            json!({ "line": before.matches('\n').count(), "character": line.encode_utf16().count() })
        });
        json!({ "start": start, "end": end })
    }

    /// Types `new` over the first `old`.
    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let changes = json!([{ "range": self.range_of(name, old), "text": new }]);
        self.change(name, changes, &self.documents[name].0.replacen(old, new, 1));
    }

    /// `result` is the text that the changes lead to.
    pub fn change(&mut self, name: &str, changes: Value, result: &str) {
        let version = self.version(name) + 1;
        self.documents.insert(name.to_owned(), (result.to_owned(), version));
        let params = json!({ "textDocument": { "version": version }, "contentChanges": changes });
        self.notify("textDocument/didChange", self.about(name, params));
    }

    pub fn version(&self, name: &str) -> i32 {
        self.documents[name].1
    }

    /// The next push for the document's newest version.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(name), self.version(name));
        let push = self.wait(|message| message["params"]["uri"] == uri && message["params"]["version"] == version);
        push["params"]["diagnostics"].as_array().unwrap().clone()
    }

    /// Reads pushes until one has this many diagnostics. It is for changes that leave the version as it is.
    #[track_caller]
    pub fn await_diagnostics(&mut self, name: &str, count: usize) -> Vec<Value> {
        loop {
            let diagnostics = self.diagnostics(name);
            if diagnostics.len() == count {
                return diagnostics;
            }
        }
    }

    /// Closes the server's input, reads all that it has left to say, and returns its exit status.
    pub fn hang_up(&mut self) -> i32 {
        drop(self.server.stdin.take());
        self.await_exit()
    }

    pub fn await_exit(&mut self) -> i32 {
        self.unread.extend(std::iter::from_fn(|| self.inbox.recv_timeout(PATIENCE).ok()));
        assert_eq!(self.inbox.try_recv(), Err(mpsc::TryRecvError::Disconnected), "the server still runs");
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
