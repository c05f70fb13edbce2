//! The hosts in the settings. Each is followed by a task of its own, so none waits for another.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use hive_config::{Paths, RemoteHost, Settings};
use hive_os::watch::{Interest, Watcher};
use hive_protocol::condition::{now_ms, time_in_words};
use hive_protocol::methods::{AgentStatus, PaneSummary, Trouble};
use hive_protocol::{Code, Error};
use tokio::runtime::Handle;
use tokio::sync::{Notify, broadcast, oneshot, watch};
use tokio::task::AbortHandle;

use crate::link::{self, Dial};
use crate::{Daemon, Listing, News};

const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// Timing of other devices and machines: the longest pause between two tries at a stale host.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const NEWS_IN_FLIGHT: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct SavedHost {
    pub name: String,
    /// Its daemon, at a socket on this machine.
    pub daemon: Daemon,
    /// While it is stale, these are the panes that it last had, without their statuses.
    pub listing: Listing,
    pub stale: Option<Stale>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stale {
    /// None if it has not been reached yet.
    pub last_seen_ms: Option<u64>,
    /// None while the first try is under way.
    pub reason: Option<String>,
}

impl Stale {
    pub fn in_words(&self, now_ms: u64) -> String {
        match (self.last_seen_ms, &self.reason) {
            (Some(time), _) => format!("stale, last seen {}", time_in_words(time, now_ms)),
            (None, Some(_)) => "not reached".to_owned(),
            (None, None) => "connecting…".to_owned(),
        }
    }
}

/// With the name of its host.
pub type HostNews = (String, News);

/// Follows the saved hosts on a thread of its own, until it is dropped.
pub struct Hosts {
    board: Board,
    runtime: Handle,
    thread: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

#[derive(Clone)]
struct Board {
    /// Sorted by name.
    hosts: watch::Sender<Vec<SavedHost>>,
    news: broadcast::Sender<HostNews>,
}

impl Hosts {
    pub fn follow(paths: Paths, dial: Dial) -> io::Result<Hosts> {
        let board = Board { hosts: watch::Sender::default(), news: broadcast::Sender::new(NEWS_IN_FLIGHT) };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        paths.create_runtime()?;
        let sockets = tempfile::Builder::new().prefix("hosts-").tempdir_in(&paths.runtime)?;
        let (stop, stopped) = oneshot::channel();
        let keeper = Keeper { paths, dial, board: board.clone(), sockets, tasks: BTreeMap::new(), begun: 0 };
        let handle = runtime.handle().clone();
        let thread = std::thread::spawn(move || {
            runtime.block_on(async {
                tokio::select! {
                    () = keeper.follow_settings() => {}
                    _ = stopped => {}
                }
            });
        });
        Ok(Hosts { board, runtime: handle, thread: Some((stop, thread)) })
    }

    pub fn watch(&self) -> watch::Receiver<Vec<SavedHost>> {
        self.board.hosts.subscribe()
    }

    pub fn news(&self) -> broadcast::Receiver<HostNews> {
        self.board.news.subscribe()
    }

    /// For a client without a runtime. Both run on the thread of the hosts.
    pub fn tell(
        &self,
        list: impl Fn(Vec<SavedHost>) + Send + 'static,
        hear: impl Fn(HostNews) + Send + 'static,
    ) {
        let (mut hosts, mut news) = (self.watch(), self.news());
        hosts.mark_changed();
        self.runtime.spawn(async move {
            loop {
                tokio::select! {
                    changed = hosts.changed() => match changed {
                        Ok(()) => list(hosts.borrow_and_update().clone()),
                        Err(_) => return,
                    },
                    heard = news.recv() => heard.into_iter().for_each(&hear),
                }
            }
        });
    }

    pub fn daemon(&self, name: &str) -> Result<Daemon, Error> {
        match self.board.hosts.borrow().iter().find(|host| host.name == name) {
            Some(SavedHost { stale: None, daemon, .. }) => Ok(daemon.clone()),
            Some(_) => Err(Code::Unavailable.error(format!("nothing was sent: {name} cannot be reached"))),
            None => Err(Code::NotFound.error(format!("there is no saved host {name:?}"))),
        }
    }
}

impl Drop for Hosts {
    /// Waits until each ssh has been ended and the sockets are gone.
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

struct Keeper {
    paths: Paths,
    dial: Dial,
    board: Board,
    sockets: tempfile::TempDir,
    tasks: BTreeMap<String, (RemoteHost, AbortHandle)>,
    begun: usize,
}

impl Keeper {
    async fn follow_settings(mut self) {
        let changed = Arc::new(Notify::new());
        let bell = changed.clone();
        // Without a watch, the hosts stay those of the start.
        let _watcher =
            Watcher::new(Interest::Contents, move |_| bell.notify_one()).and_then(|mut watcher| {
                std::fs::create_dir_all(&self.paths.config)?;
                watcher.watch(&self.paths.config).map(|()| watcher)
            });
        loop {
            // The daemon reports settings that cannot be read.
            if let Ok(settings) = Settings::load(&self.paths) {
                self.adopt(settings.hosts);
            }
            changed.notified().await;
        }
    }

    fn adopt(&mut self, wanted: BTreeMap<String, RemoteHost>) {
        for (name, (_, task)) in self.tasks.extract_if(.., |name, (host, _)| wanted.get(name) != Some(host)) {
            task.abort();
            self.board.hosts.send_modify(|hosts| hosts.retain(|host| host.name != name));
        }
        for (name, settings) in wanted {
            if self.tasks.contains_key(&name) {
                continue;
            }
            self.begun += 1;
            let host = SavedHost {
                name: name.clone(),
                daemon: Daemon { socket: self.sockets.path().join(self.begun.to_string()), token: None },
                listing: Listing::default(),
                stale: Some(Stale { last_seen_ms: None, reason: None }),
            };
            self.board.hosts.send_modify(|hosts| {
                hosts.insert(hosts.partition_point(|other| other.name < name), host.clone());
            });
            let task =
                tokio::spawn(stay_connected(host, settings.clone(), self.dial.clone(), self.board.clone()));
            self.tasks.insert(name, (settings, task.abort_handle()));
        }
    }
}

async fn stay_connected(
    SavedHost { name, daemon, .. }: SavedHost,
    settings: RemoteHost,
    dial: Dial,
    board: Board,
) {
    let (mut pause, heard_ms) = (Duration::ZERO, AtomicU64::new(0));
    let last_seen_ms = || Some(heard_ms.load(Relaxed)).filter(|time| *time > 0);
    let hear = |news: Option<News>| {
        heard_ms.store(now_ms(), Relaxed);
        if let Some(News::Began(listing) | News::Changed(listing)) = &news {
            board.change(&name, |host| (host.listing, host.stale) = (listing.clone(), None));
        }
        news.into_iter().for_each(|news| drop(board.news.send((name.clone(), news))));
    };
    loop {
        let began = Instant::now();
        let reason = match dial(&name, settings.clone(), last_seen_ms().is_none()) {
            Ok(dialled) => link::keep(dialled, &daemon, hear).await,
            Err(reason) => reason,
        };
        board.change(&name, |host| {
            host.stale = Some(Stale { last_seen_ms: last_seen_ms(), reason: Some(reason) });
            host.listing.requests.clear();
            host.listing.panes.iter_mut().for_each(forget_status);
        });
        let has_lasted = began.elapsed() > LONGEST_PAUSE;
        pause = if has_lasted { SHORTEST_PAUSE } else { (2 * pause).clamp(SHORTEST_PAUSE, LONGEST_PAUSE) };
        tokio::time::sleep(pause).await;
    }
}

fn forget_status(pane: &mut PaneSummary) {
    pane.status = pane.status.map(|_| AgentStatus::Unknown);
    (pane.since_ms, pane.question, pane.tool, pane.trouble) = (None, None, None, Trouble::default());
    pane.subagents.clear();
}

impl Board {
    fn change(&self, name: &str, change: impl FnOnce(&mut SavedHost)) {
        self.hosts.send_if_modified(|hosts| {
            hosts.iter_mut().find(|host| host.name == name).is_some_and(|host| {
                let before = host.clone();
                change(host);
                *host != before
            })
        });
    }
}
