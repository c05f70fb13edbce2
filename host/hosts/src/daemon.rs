//! Reaching a daemon without blocking.

use std::path::PathBuf;

use hive_protocol::client::REQUEST_ID;
use hive_protocol::{Code, Error, Method, frame};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

#[derive(Clone, Debug, PartialEq)]
pub struct Daemon {
    pub socket: PathBuf,
    pub token: Option<String>,
}

/// A connection after its reply.
pub struct Stream {
    pub frames: Lines<BufReader<OwnedReadHalf>>,
    pub writer: OwnedWriteHalf,
}

impl Daemon {
    pub async fn call<M: Method>(&self, params: &M) -> Result<M::Reply, Error> {
        let (result, _) = self.open(M::CONTRACT.method, json!(params)).await?;
        serde_json::from_value(result).map_err(unreadable)
    }

    pub async fn open(&self, method: &str, params: Value) -> Result<(Value, Stream), Error> {
        #[derive(Deserialize)]
        struct Reply {
            #[serde(default)]
            result: Value,
            error: Option<Error>,
        }
        let mut request = json!({"id": REQUEST_ID, "method": method, "params": params});
        if let Some(token) = &self.token {
            request["auth"] = token.as_str().into();
        }
        let request = frame::encode(&request);
        if request.len() > frame::MAX_BYTES {
            return Err(Code::FrameTooLarge.error("the request is over 1 MiB"));
        }
        let socket = UnixStream::connect(&self.socket).await;
        let socket =
            socket.map_err(|error| Code::Unavailable.error(format!("no daemon answers: {error}")))?;
        let (reader, mut writer) = socket.into_split();
        // A refusal can arrive before the whole request is written, and says more than the broken pipe.
        let _ = writer.write_all(&request).await;
        let mut frames = BufReader::new(reader).lines();
        let Ok(Some(line)) = frames.next_line().await else {
            return Err(Code::Unavailable.error("the connection to the daemon was lost"));
        };
        match serde_json::from_str(&line) {
            Ok(Reply { error: Some(error), .. }) => Err(error),
            Ok(Reply { result, .. }) => Ok((result, Stream { frames, writer })),
            Err(error) => Err(unreadable(error)),
        }
    }
}

fn unreadable(error: serde_json::Error) -> Error {
    Code::Internal.error(format!("the daemon's reply cannot be read: {error}"))
}
