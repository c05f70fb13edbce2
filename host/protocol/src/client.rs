//! A blocking client: one connection for each call.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::methods::Ping;
use crate::{Code, Error, Method, frame, paging};

/// A connection carries one request, so all have the same id.
pub const REQUEST_ID: &str = "1";

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    /// Nothing ran.
    #[error("no daemon answers at {}: {source}", socket.display())]
    NotRunning { socket: PathBuf, source: io::Error },
    /// The request may or may not have run.
    #[error("the connection to the daemon was lost: {0}")]
    Lost(#[from] io::Error),
    #[error("the daemon's reply cannot be read: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error(
        "the running daemon is hive {daemon} and lacks `{method}`, which this hive {client} needs; \
         `hive server stop` replaces it, and every pane keeps running"
    )]
    OlderDaemon { method: &'static str, daemon: String, client: &'static str },
    #[error(transparent)]
    Refused(#[from] Error),
}

#[derive(Clone)]
pub struct Client {
    socket: PathBuf,
    token: Option<String>,
}

/// A connection after its reply, for the methods that go on as a stream.
pub struct Stream {
    reader: BufReader<UnixStream>,
}

impl Client {
    pub fn new(socket: impl Into<PathBuf>) -> Client {
        Client { socket: socket.into(), token: None }
    }

    /// Sends `token` with every request.
    #[must_use]
    pub fn with_token(self, token: Option<String>) -> Client {
        Client { token, ..self }
    }

    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// Gives all of a list, however many pages that takes.
    pub fn call<M: Method>(&self, params: &M) -> Result<M::Reply, ClientError> {
        self.open(params).map(|(reply, _)| reply)
    }

    pub fn open<M: Method>(&self, params: &M) -> Result<(M::Reply, Stream), ClientError> {
        let reply = match M::CONTRACT.list() {
            Some(list) => self.request_all(M::CONTRACT.method, list, serde_json::to_value(params)?),
            None => self.request(M::CONTRACT.method, params),
        };
        match reply {
            Err(ClientError::Refused(error)) if error.details.contains_key("unknown_method") => {
                let (pong, _) = self.request::<<Ping as Method>::Reply>(Ping::CONTRACT.method, &Ping {})?;
                let client = env!("CARGO_PKG_VERSION");
                Err(ClientError::OlderDaemon { method: M::CONTRACT.method, daemon: pong.version, client })
            }
            other => other,
        }
    }

    /// Starts again if the daemon has dropped the list between two pages.
    fn request_all<R: DeserializeOwned>(
        &self,
        method: &str,
        list: &str,
        params: Value,
    ) -> Result<(R, Stream), ClientError> {
        let mut last = None;
        let mut read = || {
            paging::join(list, |offset| {
                let mut params = params.clone();
                offset.into_iter().for_each(|offset| params[paging::OFFSET] = offset.into());
                let (page, stream) = self.request(method, &params)?;
                last = Some(stream);
                Ok(page)
            })
        };
        let whole = match read() {
            Err(ClientError::Refused(error)) if error.code == crate::Code::ResyncRequired => read(),
            other => other,
        };
        Ok((serde_json::from_value(whole?)?, last.expect("a list has a page")))
    }

    /// Calls a method by its name.
    pub fn request<R: DeserializeOwned>(
        &self,
        method: &str,
        params: &impl Serialize,
    ) -> Result<(R, Stream), ClientError> {
        #[derive(Deserialize)]
        struct Reply<R> {
            result: Option<R>,
            error: Option<Error>,
        }
        let mut request = serde_json::json!({"id": REQUEST_ID, "method": method, "params": params});
        if let Some(token) = self.token() {
            request["auth"] = token.into();
        }
        let request = frame::encode(&request);
        if request.len() > frame::MAX_BYTES {
            return Err(Code::FrameTooLarge.error("the request is over 1 MiB").into());
        }
        let mut stream = self.connect()?;
        // A refusal can arrive before the whole request is written, and says more than the broken pipe.
        let written = stream.send_frame(&request);
        let source = match stream.receive::<Reply<R>>() {
            Ok(Some(Reply { result: Some(result), .. })) => return Ok((result, stream)),
            Ok(Some(Reply { error: Some(error), .. })) => return Err(error.into()),
            Ok(_) => written.err().unwrap_or_else(|| io::ErrorKind::UnexpectedEof.into()),
            Err(ClientError::Lost(source)) => source,
            Err(other) => return Err(other),
        };
        Err(match source.kind() {
            // The daemon died with the request unread, so it is as if none had been there.
            io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe => {
                ClientError::NotRunning { socket: self.socket.clone(), source }
            }
            _ => ClientError::Lost(source),
        })
    }

    /// A connection on which nothing has been sent yet.
    pub fn connect(&self) -> Result<Stream, ClientError> {
        match UnixStream::connect(&self.socket) {
            Ok(socket) => Ok(Stream { reader: BufReader::new(socket) }),
            Err(source) => Err(ClientError::NotRunning { socket: self.socket.clone(), source }),
        }
    }
}

impl Stream {
    /// The next whole frame with its line feed, or None at the end of the stream.
    pub fn receive_frame(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        self.reader.by_ref().take(frame::MAX_BYTES as u64).read_until(b'\n', &mut line)?;
        Ok(line.ends_with(b"\n").then_some(line))
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<Option<T>, ClientError> {
        Ok(self.receive_frame()?.map(|line| serde_json::from_slice(&line)).transpose()?)
    }

    pub fn send_frame(&mut self, frame: &[u8]) -> io::Result<()> {
        self.reader.get_mut().write_all(frame)
    }

    pub fn send(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.send_frame(&frame::encode(value))
    }

    /// Whether bytes were read ahead, which polling the socket would not show.
    pub fn has_buffered(&self) -> bool {
        !self.reader.buffer().is_empty()
    }

    pub fn socket(&self) -> &UnixStream {
        self.reader.get_ref()
    }
}
