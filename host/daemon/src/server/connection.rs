//! One client's connection: a request, its reply, and for some methods a stream.

use std::cell::RefCell;
use std::future::Future;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::rc::Rc;
use std::time::{Duration, Instant};

use hive_protocol::frame::{self, Request};
use hive_protocol::methods::AgentHook;
use hive_protocol::{Code, Error, Method};
use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Interest};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::time::timeout;

use super::daemon::Daemon;
use super::dispatch;
use super::listener::Door;
use super::tokens::Token;
use crate::base::Seat;
use crate::base::events::{Published, Subscriber};
use crate::fleet::{Fleet, restore};

/// Limit on UHP: the time to send a request. Then the connection is closed.
const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(5);
/// Limit on UHP: the time to read a reply. Then the connection is closed.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
/// A client that has its answer may finish writing, or it would see a broken pipe in place of that answer.
const LINGER: Duration = Duration::from_secs(2);

pub struct Connection {
    pub reader: FrameReader,
    pub writer: OwnedWriteHalf,
}

pub struct FrameReader {
    socket: BufReader<OwnedReadHalf>,
    partial: Vec<u8>,
    token: Option<Rc<Token>>,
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
    pub fleet: &'a Rc<Fleet>,
    /// None for the owner.
    pub token: Option<Rc<Token>>,
    pub door: Door,
    pub connection: &'a Connection,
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

    /// Subscribes to the events that are `wanted` and that the caller may see.
    pub fn subscribe(
        &self,
        after: Option<u64>,
        wanted: impl Fn(&Published) -> bool + 'static,
    ) -> Result<Subscriber, Error> {
        let token = self.token.clone();
        let full = || Code::Unavailable.error("the token socket has its share of subscribers already");
        let seat = match self.door {
            Door::Owner | Door::Hook => None,
            Door::Token => Some(self.daemon.seats.token_subscriptions.take().ok_or_else(full)?),
        };
        self.fleet.events.subscribe_to(after, seat, move |published| {
            wanted(published) && token.as_ref().is_none_or(|token| token.sees(&published.event))
        })
    }

    /// The process that connected, as the kernel names it.
    pub fn peer(&self) -> Option<u32> {
        hive_os::peer::Peer::of(self.connection.writer.as_ref()).ok()?.pid
    }

    /// When those seats are all taken, it stays where it is.
    pub fn move_among_waits(&self) {
        if let Some(seat) = self.daemon.seats.behind(self.door).waits.take() {
            self.seat.replace(seat);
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
    /// Waits for one more byte. False if the client has stopped writing.
    pub async fn has_more(&mut self) -> bool {
        self.socket.fill_buf().await.is_ok_and(|bytes| !bytes.is_empty())
    }

    /// Can be cancelled without losing bytes.
    pub async fn next(&mut self) -> Incoming {
        let room = (frame::MAX_BYTES - self.partial.len()) as u64;
        let read = (&mut self.socket).take(room).read_until(b'\n', &mut self.partial).await;
        let line = std::mem::take(&mut self.partial);
        match read {
            // Frames that were sent ahead do not outlive their token.
            _ if self.token.as_ref().is_some_and(|token| !token.is_live()) => Incoming::End,
            Ok(_) if line.ends_with(b"\n") => Incoming::Frame(line),
            Ok(_) if line.len() == frame::MAX_BYTES => Incoming::TooLarge,
            _ => Incoming::End,
        }
    }
}

pub async fn serve(daemon: Rc<Daemon>, socket: UnixStream, door: Door, seat: Seat) {
    daemon.traffic.count(|counts| counts.accepted += 1);
    let seat = RefCell::new(seat);
    let (reader, writer) = socket.into_split();
    let reader = FrameReader { socket: BufReader::new(reader), partial: Vec::new(), token: None };
    let mut connection = Connection { reader, writer };
    let line = match timeout(FIRST_FRAME_TIMEOUT, connection.reader.next()).await {
        Ok(Incoming::Frame(line)) => line,
        Ok(Incoming::TooLarge) => {
            let error = Code::FrameTooLarge.error("a frame is 1 MiB at most");
            return refuse_unread(
                connection.reader.socket,
                connection.writer,
                &error,
                Some(seat.into_inner()),
            )
            .await;
        }
        Ok(Incoming::End) => return,
        Err(_) => return daemon.traffic.count(|counts| counts.initial_frame_timeouts += 1),
    };
    let began = Instant::now();
    let admit = |request: Request| match authenticate(&daemon, door, &request) {
        Ok(token) => Ok((request, token)),
        Err(error) => Err((request.id, error)),
    };
    let (request, bytes_in) = (Request::parse(&line), line.len());
    // A wait can last an hour, and a thousand can wait.
    drop(line);
    let (reply, sequel) = match request.and_then(admit) {
        Ok((request, token)) => {
            connection.reader.token.clone_from(&token);
            let call = Call {
                daemon: &daemon,
                fleet: &daemon.fleet,
                token,
                door,
                connection: &connection,
                seat: &seat,
                sequel: None.into(),
            };
            (answer(&call, request).await, call.sequel.take())
        }
        Err((id, error)) => (frame::encode_error(&id, &error), None),
    };
    daemon.traffic.completed(bytes_in, reply.len(), began.elapsed());
    // The sequel runs even if the client has left: a stop must still stop, and a stream finds out by itself.
    let _ = timeout(REPLY_TIMEOUT, connection.writer.write_all(&reply)).await;
    drop(reply);
    let Some(sequel) = sequel else {
        drop(seat);
        let lingering = daemon.seats.behind(door).lingering.take();
        return part(connection.reader.socket, connection.writer, lingering).await;
    };
    let Some(token) = connection.reader.token.clone() else { return sequel(connection).await };
    // A stream that could not be cut must not begin.
    let socket = connection
        .writer
        .as_ref()
        .as_fd()
        .try_clone_to_owned()
        .inspect_err(|_| cut(connection.writer.as_ref()));
    despite_end_of(&token, sequel(connection), || socket.iter().for_each(cut)).await;
}

fn authenticate(daemon: &Daemon, door: Door, request: &Request) -> Result<Option<Rc<Token>>, Error> {
    let token = match (request.auth.as_deref(), door) {
        (_, Door::Hook) if request.method == AgentHook::CONTRACT.method => return Ok(None),
        (_, Door::Hook) => Err("this runs under an access level, which keeps it from hive"),
        (None, Door::Owner) => return Ok(None),
        (None, Door::Token) => Err("this socket demands a token in `auth`; `hive` sends HIVE_TOKEN"),
        (Some(secret), _) => daemon.tokens.find(secret).ok_or("the token is unknown, expired or revoked"),
    };
    token.map(Some).map_err(|reason| Code::Forbidden.error(reason))
}

async fn answer(call: &Call<'_>, request: Request) -> Vec<u8> {
    let id = request.id.clone();
    let reply = async {
        // It comes first, so that the request finds what has gone on.
        if let Some(env) = call.fleet.vault.lacks_anything().then(|| call.own_environment()).flatten() {
            restore::take_what_is_brought(call.fleet, env).await;
        }
        dispatch::dispatch(call, request).await
    };
    let Some(token) = &call.token else { return reply.await };
    let refuse = || {
        let error = Code::Forbidden.error("the token expired or was revoked before the answer");
        let _ = call.connection.writer.try_write(&frame::encode_error(&id, &error));
        cut(call.connection.writer.as_ref());
    };
    despite_end_of(token, reply, refuse).await
}

/// Runs `work` to its end even if the token's comes first. It is never dropped halfway through a change:
/// `disconnect` makes it see a client that has left.
async fn despite_end_of<T>(token: &Token, work: impl Future<Output = T>, disconnect: impl FnOnce()) -> T {
    let mut work = std::pin::pin!(work);
    tokio::select! {
        biased;
        () = token.ended() => disconnect(),
        result = &mut work => return result,
    }
    work.await
}

fn cut(socket: impl AsFd) {
    let _ = rustix::net::shutdown(socket, rustix::net::Shutdown::Both);
}

pub async fn refuse_as_busy(socket: UnixStream, seat: Option<Seat>) {
    let error = Code::ServerBusy.error("the daemon has too many connections").with("retryable", true);
    let (reader, writer) = socket.into_split();
    refuse_unread(BufReader::new(reader), writer, &error, seat).await;
}

async fn refuse_unread(
    reader: BufReader<OwnedReadHalf>,
    mut writer: OwnedWriteHalf,
    error: &Error,
    seat: Option<Seat>,
) {
    let _ = writer.write_all(&frame::encode_error(frame::NO_ID, error)).await;
    part(reader, writer, seat).await;
}

/// Closes with nothing unread, which the client would see as a reset. Lingers only if it has a `seat`.
async fn part(mut reader: BufReader<OwnedReadHalf>, writer: OwnedWriteHalf, seat: Option<Seat>) {
    drop(writer);
    let mut sink = tokio::io::sink();
    if seat.is_none() || timeout(LINGER, tokio::io::copy_buf(&mut reader, &mut sink)).await.is_err() {
        cut(reader.get_ref().as_ref());
        let _ = timeout(LINGER, tokio::io::copy_buf(&mut reader, &mut sink)).await;
    }
}
