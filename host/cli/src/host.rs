//! Reaching the daemon, and starting it when a command needs it.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use hive_config::Paths;
use hive_config::Places;
use hive_protocol::client::{Client, ClientError, Stream};
use hive_protocol::{Code, Method, PaneId};

use crate::failure::Failure;
use crate::mistyped;

/// How long a daemon that another command started may take to listen, or a busy one to make room.
const PATIENCE: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// The value of `--session`.
pub static SESSION_FLAG: OnceLock<String> = OnceLock::new();

pub struct Host {
    pub client: Client,
    pub places: Places,
}

pub fn paths() -> Result<Paths, Failure> {
    Paths::from_env().map_err(|error| Failure::new("USAGE", error))
}

/// A `HIVE_TOKEN` that is set but unusable is sent all the same, so that it is refused and never ignored.
pub fn client(socket: PathBuf) -> Client {
    let token = std::env::var_os("HIVE_TOKEN");
    Client::new(socket).with_token(token.map(|token| token.to_string_lossy().trim().to_owned()))
}

/// Of the session that this command is meant for.
pub fn places() -> Result<Places, Failure> {
    let inherited = || variable("HIVE_SESSION").or_else(|| variable("HIVE_PANE_SESSION"));
    Ok(match SESSION_FLAG.get().cloned().or_else(inherited) {
        Some(name) => Places::named(paths()?, &name)?,
        None => Places::new(paths()?),
    })
}

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

impl Host {
    pub fn find() -> Result<Host, Failure> {
        let places = places()?;
        // Inside a pane, whoever sets another home or session means another daemon than the pane's own.
        let differs = |wanted, own| variable(wanted).zip(std::env::var_os(own)).is_some_and(|(a, b)| *a != b);
        let has_moved = SESSION_FLAG.get().is_some()
            || differs("HIVE_HOME", "HIVE_PANE_HOME")
            || differs("HIVE_SESSION", "HIVE_PANE_SESSION");
        let named = std::env::var_os("HIVE_SOCKET_PATH").filter(|path| !path.is_empty() && !has_moved);
        let named = named.map(PathBuf::from);
        Ok(Host { client: client(named.unwrap_or_else(|| places.socket.clone())), places })
    }

    /// That session's daemon, whatever the environment names.
    pub fn of(places: Places) -> Host {
        Host { client: client(places.socket.clone()), places }
    }

    /// The pane that this command runs in, if it belongs to the same daemon.
    pub fn own_pane(&self) -> Option<PaneId> {
        std::env::var_os("HIVE_SOCKET_PATH").filter(|socket| socket == self.client.socket())?;
        PaneId::parse(&std::env::var("HIVE_PANE_ID").ok()?)
    }

    pub fn call<M: Method>(&self, params: &M) -> Result<M::Reply, Failure> {
        Ok(self.open(params)?.0)
    }

    /// For a request that is safe to repeat: it outlasts a crash of the daemon.
    pub fn call_across_crashes<M: Method>(&self, params: impl Fn() -> M) -> Result<M::Reply, Failure> {
        Ok(self.request_across_crashes(params)?)
    }

    /// The same, with all that the daemon says of an error.
    pub fn request_across_crashes<M: Method>(&self, params: impl Fn() -> M) -> Result<M::Reply, ClientError> {
        let mut losses = 0;
        loop {
            let began = Instant::now();
            match self.open(&params()) {
                Err(ClientError::Lost(_)) if losses < 5 && self.crashed() => {
                    losses = if began.elapsed() > Duration::from_secs(1) { 0 } else { losses + 1 };
                }
                result => return Ok(result?.0),
            }
        }
    }

    /// After a lost connection: a daemon that was told to stop takes its socket with it.
    pub fn crashed(&self) -> bool {
        self.client.socket().exists()
    }

    pub fn open<M: Method>(&self, params: &M) -> Result<(M::Reply, Stream), ClientError> {
        self.reach(|client| client.open(params))
    }

    /// Repeats `attempt` while nothing can have run: the daemon has yet to start, or is busy.
    pub fn reach<T>(&self, attempt: impl Fn(&Client) -> Result<T, ClientError>) -> Result<T, ClientError> {
        let deadline = Instant::now() + PATIENCE;
        let is_ours = self.client.socket() == self.places.socket;
        let mut pause = Duration::ZERO;
        loop {
            std::thread::sleep(pause);
            match attempt(&self.client) {
                Err(ClientError::NotRunning { socket, .. }) if is_ours && Instant::now() < deadline => {
                    if start_daemon(&self.places)
                        .map_err(|source| ClientError::NotRunning { socket, source })?
                    {
                        continue;
                    }
                }
                Err(ClientError::Refused(error))
                    if error.code == Code::ServerBusy && Instant::now() < deadline => {}
                Err(ClientError::Refused(error)) => {
                    return Err(ClientError::Refused(mistyped::with_pane_hint(error, &self.client)));
                }
                result => return result,
            }
            pause = (2 * pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
    }
}

/// True once the new daemon listens; false if it found another one ahead of it.
fn start_daemon(places: &Places) -> io::Result<bool> {
    if !places.exists() {
        let hint = mistyped::session_hint(&places.paths, &places.session);
        if !hint.is_empty() {
            eprintln!("warning: the session {} is new{hint}", places.session);
        }
    }
    let mut daemon = Command::new(hive_os::own::installed_program()?)
        .args(["server", "--detached", &format!("--session={}", places.session)])
        .env_remove("HIVE_TOKEN")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let mut said = String::new();
    daemon.stderr.take().expect("it is piped").read_to_string(&mut said)?;
    let mut refusal = Vec::new();
    for line in said.lines() {
        match line.starts_with("warning: ") {
            true => eprintln!("{line}"),
            false => refusal.push(line.split_once("] ").map_or(line, |(_, message)| message)),
        }
    }
    if !refusal.is_empty() {
        daemon.wait()?;
        return Err(io::Error::other(refusal.join(" ")));
    }
    let is_running = daemon.try_wait()?.is_none();
    // A long-lived client must not keep a zombie of a daemon that dies before it.
    std::thread::spawn(move || daemon.wait());
    Ok(is_running)
}
