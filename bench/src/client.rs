//! Just enough of an editor to time a language server.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Client {
    server: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
    /// The request that was posted, until its answer has been read.
    posted: Option<u64>,
    /// Whether the server takes changes to ranges, and not only whole texts.
    pub takes_ranges: bool,
}

pub fn uri(path: &Path) -> String {
    format!("file:///{}", path.display().to_string().replace('\\', "/").trim_start_matches('/'))
}

impl Client {
    pub fn start(program: &Path, root: &Path) -> Client {
        Client::run(Command::new(program), root)
    }

    pub fn run(mut command: Command, root: &Path) -> Client {
        let mut server = command
            .current_dir(root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (input, output) = server.stdin.take().zip(server.stdout.take()).expect("the pipes that were asked for");
        let mut client =
            Client { server, input, output: BufReader::new(output), last_id: 0, posted: None, takes_ranges: false };
        // As VS Code's.
        let completion = json!({
            "completionItem": { "snippetSupport": true, "resolveSupport": { "properties": ["documentation", "detail"] } },
            "completionList": { "itemDefaults": ["editRange", "insertTextFormat", "data"] },
        });
        let capabilities =
            json!({ "textDocument": { "publishDiagnostics": { "versionSupport": true }, "completion": completion } });
        let answer = client.request("initialize", json!({ "rootUri": uri(root), "capabilities": capabilities }));
        let sync = &answer["capabilities"]["textDocumentSync"];
        client.takes_ranges = *sync == 2 || sync["change"] == 2;
        client.notify("initialized", json!({}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.input.write_all(framed.as_bytes()).expect("a running server");
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// Does not wait for the answer. As in our editors, only one is in flight, which serves the later edits too.
    pub fn post(&mut self, method: &str, params: Value) {
        if self.posted.is_none() {
            self.posted = Some(self.send_request(method, params));
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        self.wait(|message| message["id"] == id)["result"].take()
    }

    /// The first answer or notification that is wanted. The server's own requests get an empty answer.
    pub fn wait(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.receive();
            if message.get("method").is_some() && message.get("id").is_some() {
                let settings = message["params"]["items"].as_array().map(|items| vec![json!({}); items.len()]);
                self.send(json!({ "id": message["id"], "result": settings }));
            } else if self.posted.is_some_and(|id| message["id"] == id) {
                self.posted = None;
            } else if is_wanted(&message) {
                return message;
            }
        }
    }

    fn receive(&mut self) -> Value {
        let headers = (&mut self.output).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let lengths = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
        let mut body = vec![0; lengths.last().expect("a running server")];
        self.output.read_exact(&mut body).expect("a whole message");
        serde_json::from_slice(&body).expect("a message in JSON")
    }

    /// Lets the server end by itself. Dropping the client kills it.
    pub fn exit(mut self) {
        self.notify("exit", Value::Null);
        self.server.wait().expect("a server that was started");
    }

    pub fn process(&self) -> u32 {
        self.server.id()
    }

    /// Resident memory. Only Linux tells it: elsewhere it is not a number.
    pub fn megabytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process())).unwrap_or_default();
        let kilobytes = status.split_once("VmRSS:").and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok());
        kilobytes.unwrap_or(f64::NAN) / 1024.0
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
