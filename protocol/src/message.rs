//! Requests, replies and notifications as JSON text.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Command;

pub type RequestId = i64;

#[derive(Debug)]
pub struct Request {
    pub id: RequestId,
    pub command: Command,
}

/// Why a message is no request, to be passed to [`error_reply`].
#[derive(Debug)]
pub struct Rejection {
    pub id: Option<RequestId>,
    pub error: Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Error {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,
}

impl Error {
    /// A well-formed command that cannot be carried out.
    pub fn server(message: impl Into<String>) -> Self {
        Error { code: -32000, message: message.into(), data: None }
    }

    /// `detail` names the parameter.
    pub fn invalid_params(detail: impl Into<String>) -> Self {
        Error { code: -32602, message: "Invalid parameters".into(), data: Some(detail.into()) }
    }

    pub(crate) fn method_not_found(method: &str) -> Self {
        Error { code: -32601, message: format!("'{method}' wasn't found"), data: None }
    }

    fn invalid_request(message: &str) -> Self {
        Error { code: -32600, message: message.into(), data: None }
    }

    fn parse(cause: &serde_json::Error) -> Self {
        let message = "Message must be valid JSON".into();
        Error { code: -32700, message, data: Some(cause.to_string()) }
    }
}

/// The fields stay raw so that each can be refused with its own error.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
}

impl Request {
    pub fn parse(text: &str) -> Result<Request, Rejection> {
        let envelope = parse_envelope(text).map_err(|error| Rejection { id: None, error })?;
        let id = read(envelope.id).ok_or_else(|| Rejection {
            id: None,
            error: Error::invalid_request("Message must have integer 'id' property"),
        })?;
        let params = envelope.params.map_or("{}", RawValue::get);
        read::<String>(envelope.method)
            .ok_or_else(|| Error::invalid_request("Message must have string 'method' property"))
            .and_then(|method| Command::parse(&method, params))
            .map(|command| Request { id, command })
            .map_err(|error| Rejection { id: Some(id), error })
    }
}

fn parse_envelope(text: &str) -> Result<Envelope<'_>, Error> {
    // serde would also read a struct from an array.
    let is_object = text.trim_ascii_start().starts_with('{');
    serde_json::from_str(text).ok().filter(|_| is_object).ok_or_else(
        || match serde_json::from_str::<&RawValue>(text) {
            Ok(_) => Error::invalid_request("Message must be an object with distinct keys"),
            Err(cause) => Error::parse(&cause),
        },
    )
}

fn read<T: DeserializeOwned>(field: Option<&RawValue>) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}

pub(crate) fn parse_params<T: DeserializeOwned>(params: &str) -> Result<T, Error> {
    if !params.starts_with('{') {
        return Err(Error::invalid_params("params: expected an object"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(params))
        .map_err(|error| Error::invalid_params(error.to_string()))
}

pub trait Event: Serialize {
    const METHOD: &str;
}

pub fn reply(id: RequestId, result: &impl Serialize) -> String {
    #[derive(Serialize)]
    struct Reply<T> {
        id: RequestId,
        result: T,
    }
    encode(&Reply { id, result })
}

pub fn error_reply(id: Option<RequestId>, error: &Error) -> String {
    #[derive(Serialize)]
    struct ErrorReply<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<RequestId>,
        error: &'a Error,
    }
    encode(&ErrorReply { id, error })
}

pub fn notification<E: Event>(params: &E) -> String {
    #[derive(Serialize)]
    struct Notification<T> {
        method: &'static str,
        params: T,
    }
    encode(&Notification { method: E::METHOD, params })
}

fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("wire types have only string keys")
}
