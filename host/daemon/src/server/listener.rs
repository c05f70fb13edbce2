//! One socket, and who gets in through it.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, bail};
use hive_config::Places;
use tokio::net::UnixListener;
use tokio::task::spawn_local;

use super::connection;
use super::daemon::Daemon;
use crate::base::random;

/// Limit on panes: bytes of a socket's path that you give. A longer one is refused.
///
/// What fits in a socket address on every Unix.
const LONGEST_PATH: usize = 103;
/// Accepting fails when descriptors run out, and would fail again at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(100);

/// Which socket a client came through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Door {
    /// Only the daemon's own user gets in, and needs no token.
    Owner,
    /// Any user gets in, and needs one.
    Token,
    /// For confined agents, which may only deliver their hooks.
    Hook,
}

/// Removes its socket when dropped, which tells clients that the daemon stopped on purpose.
pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
    inode: u64,
    door: Door,
}

impl Listener {
    /// The socket listens and has its mode before it gets its name, so a client that sees it can connect.
    pub fn bind(path: &Path, door: Door, places: &Places) -> anyhow::Result<Listener> {
        let name = path.display();
        if path.as_os_str().len() > LONGEST_PATH {
            bail!("the socket path {name} is over the limit of {LONGEST_PATH} bytes");
        }
        if let Ok(found) = fs::symlink_metadata(path) {
            if !found.file_type().is_socket() {
                bail!("{name} exists and is not a socket");
            }
            if UnixStream::connect(path).is_ok() {
                bail!("another program listens at {name}");
            }
        }
        let bind = || -> io::Result<Listener> {
            let mut listener = Listener::beside(path, door)?;
            // Clients tell a restart by the inode, and a file system hands out the one that was just freed.
            let note = places.lock_file().with_extension(match door {
                Door::Owner => "socket-inode",
                Door::Token => "token-socket-inode",
                Door::Hook => "hook-socket-inode",
            });
            if fs::read_to_string(&note).ok().and_then(|it| it.trim().parse().ok()) == Some(listener.inode) {
                listener = Listener::beside(path, door)?;
            }
            // Written over, since ext4 sends a file that was emptied first straight to the disk.
            let note = File::options().create(true).truncate(false).write(true).open(note);
            let _ = note.and_then(|mut note| note.write_all(format!("{:20}", listener.inode).as_bytes()));
            fs::rename(&listener.path, path)?;
            path.clone_into(&mut listener.path);
            Ok(listener)
        };
        bind().with_context(|| format!("listening at {name}"))
    }

    /// Listens in the folder of `path`, under a random name that fits in an address.
    fn beside(path: &Path, door: Door) -> io::Result<Listener> {
        let mut name = random::hex();
        name.truncate(LONGEST_PATH.saturating_sub(path.with_file_name("").as_os_str().len()));
        let path = path.with_file_name(name);
        let socket = UnixListener::bind(&path)?;
        let listener = Listener { socket, inode: fs::symlink_metadata(&path)?.ino(), path, door };
        let mode = if door == Door::Token { 0o666 } else { 0o600 };
        fs::set_permissions(&listener.path, Permissions::from_mode(mode))?;
        Ok(listener)
    }

    /// Whether its path still leads to it.
    pub fn is_in_place(&self) -> bool {
        fs::symlink_metadata(&self.path).is_ok_and(|found| found.ino() == self.inode)
    }

    pub async fn accept_forever(&self, daemon: &Rc<Daemon>) {
        let owner = rustix::process::geteuid().as_raw();
        let mut is_failing = false;
        loop {
            let socket = match self.socket.accept().await {
                Ok((socket, _)) => socket,
                Err(error) => {
                    if !std::mem::replace(&mut is_failing, true) {
                        tracing::warn!("accepting a client: {error}");
                    }
                    tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                    continue;
                }
            };
            is_failing = false;
            if self.door != Door::Token
                && !hive_os::peer::Peer::of(&socket).is_ok_and(|peer| peer.user == owner)
            {
                continue;
            }
            let (daemon, door) = (daemon.clone(), self.door);
            let hall = daemon.seats.behind(door);
            match hall.requests.take() {
                Some(seat) => spawn_local(connection::serve(daemon, socket, door, seat)),
                None => {
                    daemon.traffic.count(|counts| counts.rejected += 1);
                    spawn_local(connection::refuse_as_busy(socket, hall.lingering.take()))
                }
            };
            // A flood of connections must leave time for the ones that are in.
            tokio::task::yield_now().await;
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
