//! Talking to the daemon without ever waiting for it.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};

use hive_os::wait::{PollFd, PollFlags};
use hive_protocol::client::{Client, REQUEST_ID};
use hive_protocol::{Error, Method, frame};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Read at one go, so that a flood leaves room for keys.
const READ_BYTES: usize = 32 * 1024;
const MAX_UNSENT_BYTES: usize = 8 * 1024 * 1024;

/// The connection of a method that goes on as a stream.
pub struct Stream {
    socket: UnixStream,
    received: Vec<u8>,
    unsent: VecDeque<u8>,
    pub is_accepted: bool,
}

pub enum Ended {
    Refused(Error),
    Lost,
}

impl Stream {
    pub fn open<M: Method>(client: &Client, params: &M) -> io::Result<Stream> {
        let socket = UnixStream::connect(client.socket())?;
        socket.set_nonblocking(true)?;
        let mut stream = Stream { socket, received: Vec::new(), unsent: VecDeque::new(), is_accepted: false };
        let mut request =
            serde_json::json!({"id": REQUEST_ID, "method": M::CONTRACT.method, "params": params});
        if let Some(token) = client.token() {
            request["auth"] = token.into();
        }
        stream.send(&request);
        Ok(stream)
    }

    /// False if the daemon has left too much unread.
    pub fn send(&mut self, value: &impl Serialize) -> bool {
        let has_room = self.unsent.len() < MAX_UNSENT_BYTES;
        if has_room {
            self.unsent.extend(frame::encode(value));
            self.flush();
        }
        has_room
    }

    fn flush(&mut self) {
        // If the daemon is gone, the next read says so.
        while !self.unsent.is_empty()
            && let Ok(length) = self.socket.write(self.unsent.as_slices().0)
        {
            self.unsent.drain(..length);
        }
    }

    pub fn interest(&self) -> PollFd<'_> {
        let writing = if self.unsent.is_empty() { PollFlags::empty() } else { PollFlags::OUT };
        PollFd::new(&self.socket, PollFlags::IN | writing)
    }

    /// The frames that have arrived, without those that only a newer client can read.
    pub fn receive<T: DeserializeOwned>(&mut self) -> Result<Vec<T>, Ended> {
        #[derive(Deserialize)]
        struct Reply {
            error: Option<Error>,
        }
        self.flush();
        self.received.reserve(READ_BYTES);
        match rustix::io::read(&self.socket, rustix::buffer::spare_capacity(&mut self.received)) {
            Ok(1..) => {}
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => return Err(Ended::Lost),
        }
        let whole = self.received.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1);
        let mut frames = Vec::new();
        for line in self.received[..whole].split_inclusive(|byte| *byte == b'\n') {
            if self.is_accepted {
                frames.extend(serde_json::from_slice(line).ok());
            } else if let Ok(Reply { error: Some(error) }) = serde_json::from_slice(line) {
                return Err(Ended::Refused(error));
            }
            self.is_accepted = true;
        }
        self.received.drain(..whole);
        Ok(frames)
    }
}

/// Runs each job on a thread of its own, and wakes the loop for its result.
pub struct Jobs<T> {
    pub finished: UnixStream,
    bell: Arc<UnixStream>,
    sender: mpsc::Sender<T>,
    results: mpsc::Receiver<T>,
}

impl<T: Send + 'static> Jobs<T> {
    pub fn new() -> io::Result<Jobs<T>> {
        let ((finished, bell), (sender, results)) = (UnixStream::pair()?, mpsc::channel());
        // While the loop is away, a bell that is full has rung enough.
        bell.set_nonblocking(true)?;
        Ok(Jobs { finished, bell: Arc::new(bell), sender, results })
    }

    pub fn start(&self, job: impl FnOnce() -> T + Send + 'static) {
        let tell = self.messenger();
        std::thread::spawn(move || tell(job()));
    }

    /// Hands in results from another thread.
    pub fn messenger(&self) -> impl Fn(T) + Send + use<T> {
        let (sender, bell) = (self.sender.clone(), self.bell.clone());
        move |result| {
            let _ = sender.send(result);
            let _ = (&*bell).write(&[0]);
        }
    }

    /// To be called when `finished` is readable.
    pub fn take(&mut self) -> Vec<T> {
        let _ = self.finished.read(&mut [0; 256]);
        self.results.try_iter().collect()
    }
}
