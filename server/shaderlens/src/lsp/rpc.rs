//! JSON-RPC messages.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::transport::Client;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Id {
    Number(i64),
    Text(String),
}

/// A request has an id and a method, a notification only a method, and a response only an id.
#[derive(Deserialize)]
pub struct Incoming {
    pub id: Option<Id>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    pub result: Value,
}

#[derive(Clone, Copy, Debug)]
pub enum ErrorCode {
    Parse = -32700,
    InvalidRequest = -32600,
    MethodNotFound = -32601,
    InvalidParams = -32602,
    Internal = -32603,
    NotInitialized = -32002,
    Cancelled = -32800,
    ContentModified = -32801,
    RequestFailed = -32803,
}

#[derive(Debug, Serialize)]
pub struct Error {
    code: i32,
    pub message: String,
}

impl ErrorCode {
    pub fn with(self, message: impl ToString) -> Error {
        Error { code: self as i32, message: message.to_string() }
    }
}

/// A result is serialised where it is computed, so it need not be built as a tree first.
pub type Reply = Result<Json, Error>;

/// Unlike serde's `RawValue`, it is not parsed again, which for a long listing is felt.
pub struct Json(Vec<u8>);

pub fn reply(result: impl Serialize) -> Reply {
    serde_json::to_vec(&result).map(Json).map_err(|error| ErrorCode::Internal.with(error))
}

pub fn params<T: DeserializeOwned>(params: Value) -> Result<T, Error> {
    serde_json::from_value(params).map_err(|error| ErrorCode::InvalidParams.with(error))
}

pub fn parse(body: &[u8]) -> Result<Incoming, Error> {
    let well_formed = body.starts_with(b"{").then(|| serde_json::from_slice(body).ok()).flatten();
    well_formed.map_or_else(|| parse_with_care(body), Ok)
}

/// Mends what can be mended, and tells faulty JSON from a faulty message.
fn parse_with_care(body: &[u8]) -> Result<Incoming, Error> {
    let repaired = |_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body)));
    let value: Value = serde_json::from_slice(body).or_else(repaired).map_err(|error| ErrorCode::Parse.with(error))?;
    if !value.is_object() {
        return Err(ErrorCode::InvalidRequest.with("a message must be a JSON object"));
    }
    serde_json::from_value(value).map_err(|error| ErrorCode::InvalidRequest.with(error))
}

/// An editor's text may hold half of a surrogate pair, which Rust's cannot. U+FFFD is as wide in
/// UTF-16, so the positions of later edits still agree.
fn without_lone_surrogates(json: &str) -> String {
    let code_unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut repaired, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        let (plain, escape) = rest.split_at(at);
        let (length, is_lone) = match (code_unit(escape), escape.get(6..).and_then(code_unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (escape.ceil_char_boundary(2), false),
        };
        repaired.extend([plain, if is_lone { "\\ufffd" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    repaired + rest
}

/// The id is `None` for a message that could not be read.
pub fn response(id: Option<&Id>, reply: Reply) -> Vec<u8> {
    match reply {
        Ok(Json(result)) => {
            [format!(r#"{{"jsonrpc":"2.0","id":{},"result":"#, json!(id)).as_bytes(), &result, b"}"].concat()
        }
        Err(error) => json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string().into_bytes(),
    }
}

impl Client {
    pub fn respond(&self, id: Option<&Id>, reply: Reply) {
        self.send(response(id, reply));
    }

    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.call(None, method, Some(params));
    }

    pub fn request(&self, id: &Id, method: &str, params: Option<Value>) {
        self.call(Some(id), method, params);
    }

    /// For the client's log: a notification has no response to carry its error.
    pub fn log_error(&self, message: &str) {
        self.notify("window/logMessage", json!({ "type": 1, "message": message }));
    }

    pub fn show_warning(&self, message: &str) {
        self.notify("window/showMessage", json!({ "type": 2, "message": message }));
    }

    fn call(&self, id: Option<&Id>, method: &str, params: Option<impl Serialize>) {
        match serde_json::to_vec(&Call { jsonrpc: "2.0", id, method, params }) {
            Ok(body) => self.send(body),
            Err(error) => eprintln!("shaderlens: cannot encode a message: {error}"),
        }
    }
}

#[derive(Serialize)]
struct Call<'a, T> {
    jsonrpc: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Id>,
    method: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<T>,
}
