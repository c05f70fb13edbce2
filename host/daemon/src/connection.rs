//! One client's connection: a request, its reply, and for some methods a stream.

use std::cell::RefCell;
use std::future::Future;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::rc::Rc;
use std::time::Duration;

use hive_protocol::Code;
use hive_protocol::frame::{self, Request};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Interest};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::time::timeout;

use crate::daemon::Daemon;
use crate::methods;
use crate::seats::Seat;

const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(5);
/// A client that does not read its reply gives up its place after this long.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Connection {
    pub reader: FrameReader,
    pub writer: OwnedWriteHalf,
}

pub struct FrameReader {
    socket: BufReader<OwnedReadHalf>,
    partial: Vec<u8>,
}

pub enum Incoming {
    Frame(Vec<u8>),
    TooLarge,
    End,
}

type Sequel = Box<dyn FnOnce(Connection) -> Pin<Box<dyn Future<Output = ()>>>>;

/// What a method has besides its parameters.
pub struct Call<'a> {
    pub daemon: &'a Rc<Daemon>,
    connection: &'a Connection,
    seat: &'a RefCell<Seat>,
    sequel: RefCell<Option<Sequel>>,
}

impl Call<'_> {
    /// Gives the connection to `sequel` once the reply is written.
    pub fn after_reply<F: Future<Output = ()> + 'static>(
        &self,
        sequel: impl FnOnce(Connection) -> F + 'static,
    ) {
        self.move_among_waits();
        self.sequel.replace(Some(Box::new(|connection| Box::pin(sequel(connection)))));
    }

    /// When those seats are all taken, it stays where it is.
    fn move_among_waits(&self) {
        if let Some(seat) = self.daemon.seats.waits.take() {
            self.seat.replace(seat);
        }
    }

    /// Waits for something that may be given up when the client disconnects.
    pub async fn while_connected<T>(
        &self,
        wait: impl Future<Output = Result<T, hive_protocol::Error>>,
    ) -> Result<T, hive_protocol::Error> {
        self.move_among_waits();
        tokio::select! {
            biased;
            result = wait => result,
            () = self.connection.hung_up() => Err(Code::Unavailable.error("the client disconnected")),
        }
    }
}

impl Connection {
    /// Ends when the client is gone. One that only closed its writing side, as `nc` does, is still there.
    pub fn hung_up(&self) -> impl Future<Output = ()> + use<> {
        let socket = self.writer.as_ref().as_fd().try_clone_to_owned();
        async move {
            // Without a descriptor to watch, the wait runs to its own deadline.
            if wait_for_hangup(socket).await.is_err() {
                std::future::pending().await
            }
        }
    }
}

async fn wait_for_hangup(socket: io::Result<OwnedFd>) -> io::Result<()> {
    // SAFETY: an `OwnedFd` stays open and the same for as long as the `AsyncFd` owns it.
    let socket = unsafe { AsyncFd::register_with_interest(socket?, Interest::WRITABLE) }?;
    loop {
        let mut guard = socket.writable().await?;
        if guard.ready().is_write_closed() {
            return Ok(());
        }
        guard.clear_ready();
    }
}

impl FrameReader {
    /// Can be cancelled without losing bytes.
    pub async fn next(&mut self) -> Incoming {
        let room = (frame::MAX_BYTES - self.partial.len()) as u64;
        let read = (&mut self.socket).take(room).read_until(b'\n', &mut self.partial).await;
        let line = std::mem::take(&mut self.partial);
        match read {
            Ok(_) if line.ends_with(b"\n") => Incoming::Frame(line),
            Ok(_) if line.len() == frame::MAX_BYTES => Incoming::TooLarge,
            _ => Incoming::End,
        }
    }
}

pub async fn serve(daemon: &Rc<Daemon>, socket: UnixStream, seat: Seat) {
    let seat = &RefCell::new(seat);
    let (reader, writer) = socket.into_split();
    let reader = FrameReader { socket: BufReader::new(reader), partial: Vec::new() };
    let mut connection = Connection { reader, writer };
    let (reply, sequel) = match timeout(FIRST_FRAME_TIMEOUT, connection.reader.next()).await {
        Ok(Incoming::Frame(line)) => match Request::parse(&line) {
            Ok(request) => {
                let call = Call { daemon, connection: &connection, seat, sequel: RefCell::default() };
                (methods::dispatch(&call, request).await, call.sequel.take())
            }
            Err((id, error)) => (frame::encode_error(&id, &error), None),
        },
        Ok(Incoming::TooLarge) => {
            (frame::encode_error(frame::NO_ID, &Code::FrameTooLarge.error("a frame is 1 MiB at most")), None)
        }
        Ok(Incoming::End) | Err(_) => return,
    };
    // The sequel runs even if the client has left: a stop must still stop, and a stream finds out by itself.
    let _ = timeout(REPLY_TIMEOUT, connection.writer.write_all(&reply)).await;
    if let Some(sequel) = sequel {
        sequel(connection).await;
    }
}

pub async fn refuse_as_busy(mut socket: UnixStream) {
    let error = Code::ServerBusy.error("the daemon has too many connections").with("retryable", true);
    let _ = socket.write_all(&frame::encode_error(frame::NO_ID, &error)).await;
}
