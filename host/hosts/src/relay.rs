//! Many UHP connections over one pair of pipes, so that a host needs one ssh and no forwarding.
//!
//! The far end greets. Then each line opens or closes a connection, or carries one frame of it.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::line::{self, Message};

const GREETING: &str = "hive relay 1\n";
const LONGEST_LINE: u64 = line::LONGEST as u64;
/// A login script may print these before the greeting.
const MOST_STRAY_LINES: usize = 1000;
const LINES_IN_FLIGHT: usize = 32;
/// A connection that takes no frame for this long is closed, since it holds up the others.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(crate) enum End<'a> {
    /// Clients connect here.
    Near(&'a UnixListener),
    /// The daemon listens here.
    Far(&'a Path),
}

/// Is the far end, on standard input and output, until the near end leaves.
pub fn serve(daemon: &Path) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let mut output = tokio::io::stdout();
        output.write_all(GREETING.as_bytes()).await?;
        output.flush().await?;
        carry(BufReader::new(tokio::io::stdin()), output, End::Far(daemon)).await
    });
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    served
}

pub(crate) async fn await_greeting(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<()> {
    for _ in 0..MOST_STRAY_LINES {
        if read_line(input).await?.ok_or(io::ErrorKind::UnexpectedEof)?.ends_with(GREETING.as_bytes()) {
            return Ok(());
        }
    }
    Err(io::Error::other("what answers there is not hive"))
}

/// Returns when the pipes have closed, and closes every connection.
pub(crate) async fn carry(
    mut input: impl AsyncBufRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
    end: End<'_>,
) -> io::Result<()> {
    let (outgoing, mut to_write) = mpsc::channel::<Vec<u8>>(LINES_IN_FLIGHT);
    let (incoming, lines) = mpsc::channel(1);
    let write = async {
        while let Some(line) = to_write.recv().await {
            output.write_all(&line).await?;
            output.flush().await?;
        }
        Ok(())
    };
    let read = async {
        while let Some(line) = read_line(&mut input).await? {
            let _ = incoming.send(line).await;
        }
        Ok(())
    };
    let switchboard = Switchboard { outgoing, inboxes: HashMap::new(), connections: JoinSet::new() };
    tokio::select! {
        ended = write => ended,
        ended = read => ended,
        ended = switchboard.run(lines, end) => ended,
    }
}

struct Switchboard {
    outgoing: mpsc::Sender<Vec<u8>>,
    inboxes: HashMap<u64, mpsc::Sender<Vec<u8>>>,
    /// Each ends with its number.
    connections: JoinSet<u64>,
}

impl Switchboard {
    async fn run(mut self, mut lines: mpsc::Receiver<Vec<u8>>, end: End<'_>) -> io::Result<()> {
        let mut opened = 0;
        loop {
            let accept = async {
                match end {
                    End::Near(listener) => listener.accept().await,
                    End::Far(_) => std::future::pending().await,
                }
            };
            tokio::select! {
                Some(line) = lines.recv() => self.take(&line, end).await?,
                Some(Ok(number)) = self.connections.join_next() => drop(self.inboxes.remove(&number)),
                client = accept => {
                    let (client, _) = client?;
                    opened += 1;
                    let (outgoing, open) = (self.outgoing.clone(), line::encode(opened, Message::Open));
                    self.add(opened, async move { outgoing.send(open).await.ok().map(|()| client) });
                }
            }
        }
    }

    async fn take(&mut self, line: &[u8], end: End<'_>) -> io::Result<()> {
        let parts = line::decode(line);
        match (parts.ok_or_else(|| io::Error::other("it sent a line that is not of hive's relay"))?, end) {
            ((number, Message::Open), End::Far(daemon)) => {
                let daemon = daemon.to_owned();
                self.add(number, async move { UnixStream::connect(daemon).await.ok() });
            }
            ((number, Message::Open | Message::Close), _) => drop(self.inboxes.remove(&number)),
            ((number, Message::Frame(frame)), _) => {
                if let Some(inbox) = self.inboxes.get(&number)
                    && inbox.send_timeout(frame.into(), PATIENCE).await.is_err()
                {
                    self.inboxes.remove(&number);
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, number: u64, socket: impl Future<Output = Option<UnixStream>> + Send + 'static) {
        let ((inbox, frames), outgoing) = (mpsc::channel(LINES_IN_FLIGHT), self.outgoing.clone());
        self.inboxes.insert(number, inbox);
        self.connections.spawn(async move {
            if let Some(socket) = socket.await {
                pump(number, socket, frames, &outgoing).await;
            }
            let _ = outgoing.send(line::encode(number, Message::Close)).await;
            number
        });
    }
}

/// Until either side closes the connection.
async fn pump(
    number: u64,
    mut socket: UnixStream,
    mut frames: mpsc::Receiver<Vec<u8>>,
    outgoing: &mpsc::Sender<Vec<u8>>,
) {
    let (reader, mut writer) = socket.split();
    let mut reader = BufReader::new(reader);
    let outwards = async {
        while let Ok(Some(frame)) = read_line(&mut reader).await {
            let Some(line) = line::carrying(number, &frame) else { break };
            let _ = outgoing.send(line).await;
        }
    };
    let inwards = async {
        while let Some(frame) = frames.recv().await {
            // A peer that takes no more may still have its last words to be read.
            let _ = writer.write_all(&frame).await;
        }
    };
    tokio::select! {
        () = outwards => {}
        () = inwards => {}
    }
}

/// With its line feed. None at the end.
async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    match input.take(LONGEST_LINE).read_until(b'\n', &mut line).await? as u64 {
        _ if line.ends_with(b"\n") => Ok(Some(line)),
        LONGEST_LINE => Err(io::Error::other("it sent a line of over 1 MiB")),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `talk` gets the socket that clients connect to, and the daemon's listener.
    async fn relayed(talk: impl AsyncFnOnce(&Path, &UnixListener)) {
        let folder = tempfile::tempdir().unwrap();
        let [near, far] = ["near", "far"].map(|name| folder.path().join(name));
        let [entrance, daemon] = [&near, &far].map(|path| UnixListener::bind(path).unwrap());
        let [(near_in, near_out), (far_in, far_out)] =
            <[_; 2]>::from(tokio::io::duplex(64)).map(tokio::io::split);
        tokio::select! {
            ended = carry(BufReader::new(near_in), near_out, End::Near(&entrance)) => panic!("{ended:?}"),
            ended = carry(BufReader::new(far_in), far_out, End::Far(&far)) => panic!("{ended:?}"),
            () = talk(&near, &daemon) => {}
        }
    }

    #[tokio::test]
    async fn connections_are_kept_apart_and_a_close_follows_the_last_frame() {
        relayed(async |near, daemon| {
            let mut pairs = Vec::new();
            for name in ["one\n", "two\n"] {
                let mut client = UnixStream::connect(near).await.unwrap();
                client.write_all(name.as_bytes()).await.unwrap();
                pairs.push((name, client, BufReader::new(daemon.accept().await.unwrap().0)));
            }
            for (name, mut client, mut served) in pairs.into_iter().rev() {
                let (asked, mut answer) = (read_line(&mut served).await.unwrap().unwrap(), String::new());
                served.write_all(&asked.repeat(100)).await.unwrap();
                drop(served);
                client.read_to_string(&mut answer).await.unwrap();
                assert_eq!(answer, name.repeat(100));
            }
        })
        .await;
    }

    #[tokio::test]
    async fn what_one_client_sends_costs_at_most_its_own_connection() {
        let longest = [vec![b'a'; line::LONGEST - 1], vec![b'\n']].concat();
        relayed(async |near, daemon| {
            for (sent, arrives) in [
                (&b"open\n"[..], false),
                (b"close\n", false),
                (&longest, false),
                (b"\xff\n", true),
                (b"{}\n", true),
            ] {
                let mut client = UnixStream::connect(near).await.unwrap();
                client.write_all(sent).await.unwrap();
                let mut served = BufReader::new(daemon.accept().await.unwrap().0);
                assert_eq!(read_line(&mut served).await.unwrap().as_deref(), arrives.then_some(sent));
            }
        })
        .await;
    }

    #[tokio::test]
    async fn a_login_script_may_print_before_the_greeting_but_not_for_ever() {
        await_greeting(&mut format!("Welcome\nno line feed{GREETING}").as_bytes()).await.unwrap();
        for (printed, why) in [("y\n".repeat(2000), "not hive"), ("y".repeat(2 << 20), "over 1 MiB")] {
            assert!(await_greeting(&mut printed.as_bytes()).await.unwrap_err().to_string().contains(why));
        }
    }
}
