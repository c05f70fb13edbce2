//! One connection to a saved host, from its dialling to its end.

use std::convert::Infallible;
use std::io;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use hive_config::RemoteHost;
use hive_protocol::methods::Ping;
use hive_protocol::{Error, plain};
use tokio::io::{AsyncReadExt, BufReader};
use tokio::net::UnixListener;
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use crate::relay::{self, End};
use crate::{Daemon, Follower, News};

const TIME_TO_GREET: Duration = Duration::from_secs(30);
/// Timing of other devices and machines: how often a saved host is pinged.
///
/// Silence alone does not tell a quiet host from one that is gone.
const BETWEEN_PINGS: Duration = Duration::from_secs(5);
/// Timing of other devices and machines: how long it has to answer. Then it is stale.
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const TIME_TO_EXIT: Duration = Duration::from_secs(1);
const LONGEST_REMARKS: u64 = 4096;
const LONGEST_REASON: usize = 400;

/// Given a host's name, its settings, and whether to start even a daemon that was stopped on purpose.
pub type Dial = Arc<dyn Fn(&str, RemoteHost, bool) -> Result<Dialled, String> + Send + Sync>;

pub struct Dialled {
    /// Runs [`relay::serve`] on the host.
    pub command: std::process::Command,
    /// Why the command ended, if it was not the host's hive that ended it.
    pub explain: Box<dyn FnOnce(ExitStatus) -> Option<String> + Send>,
}

/// Serves the host's daemon at the socket of `daemon` until the connection ends, and says why it did.
/// `hear` gets None for a mere sign of life.
pub(crate) async fn keep(dialled: Dialled, daemon: &Daemon, hear: impl Fn(Option<News>)) -> String {
    let mut command = Command::from(dialled.command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = match command.spawn() {
        Ok(child) => child,
        Err(error) => {
            return format!("{} cannot be started: {error}", command.as_std().get_program().display());
        }
    };
    let Err(failure) = converse(&mut child, daemon, hear).await;
    let _ = std::fs::remove_file(&daemon.socket);
    let last_words = async {
        let status = child.wait().await.ok().filter(|status| !status.success())?;
        let mut remarks = Vec::new();
        child.stderr.take()?.take(LONGEST_REMARKS).read_to_end(&mut remarks).await.ok()?;
        (dialled.explain)(status).or_else(|| Some(String::from_utf8_lossy(&remarks).trim().to_owned()))
    };
    let reason = timeout(TIME_TO_EXIT, last_words).await.ok().flatten().filter(|words| !words.is_empty());
    plain::line(&reason.unwrap_or_else(|| failure.to_string()), LONGEST_REASON)
}

async fn converse(child: &mut Child, daemon: &Daemon, hear: impl Fn(Option<News>)) -> io::Result<Infallible> {
    let (output, input) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
    let mut input = BufReader::new(input);
    timeout(TIME_TO_GREET, relay::await_greeting(&mut input)).await.map_err(|_| silence(TIME_TO_GREET))??;
    let listener = UnixListener::bind(&daemon.socket)?;
    tokio::select! {
        ended = relay::carry(input, output, End::Near(&listener)) => {
            Err(ended.err().unwrap_or_else(|| io::Error::other("the connection ended")))
        }
        Err(error) = follow(daemon, &hear) => Err(io::Error::other(error)),
        failed = ping(daemon, &hear) => failed,
    }
}

async fn follow(daemon: &Daemon, hear: &impl Fn(Option<News>)) -> Result<Infallible, Error> {
    let mut follower = Follower::begin(daemon).await?;
    loop {
        hear(Some(follower.next().await?));
    }
}

async fn ping(daemon: &Daemon, hear: &impl Fn(Option<News>)) -> io::Result<Infallible> {
    loop {
        sleep(BETWEEN_PINGS).await;
        let answer = timeout(TIME_TO_ANSWER, daemon.call(&Ping {})).await;
        // A refusal, as from a daemon that is busy, is an answer too.
        if answer.map_err(|_| silence(TIME_TO_ANSWER))?.is_ok() {
            hear(None);
        }
    }
}

fn silence(time: Duration) -> io::Error {
    io::Error::other(format!("no answer within {} s", time.as_secs()))
}
