//! All that a pane has of the world around it. A test replaces the host and the outside.

use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::rc::Rc;

use hive_agents::Providers;
use hive_agents::history::History;
use hive_agents::log::ProviderLog;
use hive_agents::observe::{Errand, Followed, Observation, Observer, SentPrompt};
use hive_catalog::Entry;
use hive_config::Places;
use hive_protocol::PaneId;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio::sync::mpsc;

use super::announce::OutputTurns;
use super::resumptions::Resumptions;
use super::sent::Prompted;
use super::turns::Checkpoints;
use super::{News, Offer, Pane};
use crate::base::{Environment, Events, Store, StoreError, Vault, random};
use crate::registry::Registries;

pub type Later<T> = Pin<Box<dyn Future<Output = T>>>;

/// What all panes share.
pub struct Context {
    pub places: Places,
    /// New at each start of the daemon.
    pub generation: String,
    pub store: Rc<Store>,
    pub events: Events,
    pub vault: Vault,
    pub agents: Registries,
    pub providers: Providers,
    pub(super) outside: Rc<dyn Outside>,
    pub(super) output_turns: OutputTurns,
    pub(super) resumptions: Resumptions,
    pub(super) prompted: Prompted,
    pub(super) checkpoints: Checkpoints,
}

impl Context {
    pub fn new(places: Places, store: Store, outside: Rc<dyn Outside>) -> Result<Context, StoreError> {
        let (events, vault, output_turns, resumptions, prompted) = Default::default();
        let (agents, providers) =
            (Registries::new(&places.paths), Providers::new(places.paths.cache.clone()));
        let (generation, store) = (random::hex(), Rc::new(store));
        Ok(Context {
            checkpoints: Checkpoints::load(&store)?,
            places,
            generation,
            store,
            events,
            vault,
            agents,
            providers,
            outside,
            output_turns,
            resumptions,
            prompted,
        })
    }

    /// The sessions that agents have stored where `env` says.
    pub fn history(&self, env: Environment) -> History {
        History::new(self.providers.clone(), &self.places.paths, env).giving_way()
    }
}

/// The floor above. It is called in the middle of a change, so it must not look at the pane that calls.
pub trait Host {
    /// The numbers of the pane's workspace and tab, from 1.
    fn position(&self, pane: PaneId) -> Option<(usize, usize)>;
    /// The name and the branch of its workspace.
    fn project(&self, pane: PaneId) -> Option<(String, Option<String>)>;
    fn folder_changed(&self);
    fn notice(&self, news: &News);
    /// The pane is done changing, and may be looked at in this call and those below.
    fn closed(&self, pane: PaneId);
    /// Whether each of its replies is passed on.
    fn is_relayed(&self, pane: PaneId) -> bool;
    /// What its agent has yet to hear of its surroundings. `is_fresh` means that it has lost all that it was told.
    fn briefing(&self, pane: &Pane, is_fresh: bool) -> Option<Briefing>;
    fn runs_agent(&self, pane: PaneId) -> bool;
    /// Asks the agent of another pane. It ends when that is not going to answer, and is taken back when dropped.
    fn consult(&self, supervisor: PaneId, question: Offer) -> Later<()>;
}

pub struct Briefing {
    pub text: String,
    /// Called once the agent has it, since not every hook can carry it.
    pub told: Box<dyn FnOnce()>,
}

/// Holders and providers.
pub trait Outside {
    fn connect(&self, socket: PathBuf) -> Later<io::Result<Box<dyn Wire>>>;
    /// Has the agent's provider `tell` what it sees. None if the agent has none.
    fn observe(
        &self,
        pane: &Pane,
        entry: &Entry,
        followed: Followed,
        tell: mpsc::Sender<Observation>,
    ) -> Option<io::Result<Box<dyn Provider>>>;
}

pub trait Wire: AsyncRead + AsyncWrite + Unpin {}

impl<T: AsyncRead + AsyncWrite + Unpin> Wire for T {}

/// As [`Observer`].
pub trait Provider {
    fn nudge(&self);
    fn hear(&self, hook: Errand);
    fn prompted(&self, prompt: SentPrompt);
    fn finish(&self);
}

/// The real outside.
pub struct Machine;

impl Outside for Machine {
    fn connect(&self, socket: PathBuf) -> Later<io::Result<Box<dyn Wire>>> {
        Box::pin(async { Ok(Box::new(UnixStream::connect(socket).await?) as _) })
    }

    fn observe(
        &self,
        pane: &Pane,
        entry: &Entry,
        followed: Followed,
        tell: mpsc::Sender<Observation>,
    ) -> Option<io::Result<Box<dyn Provider>>> {
        entry.component.as_ref()?;
        let (log, id) = (ProviderLog::of(&pane.context.places.paths, entry.id()), pane.id.to_string());
        let tell = move |observation| {
            log.keep(&id, &observation);
            if !matches!(observation, Observation::Log(_)) {
                drop(tell.blocking_send(observation));
            }
        };
        Some(Observer::start(&pane.context.providers, entry, followed, tell).map(|it| Box::new(it) as _))
    }
}

impl Provider for Observer {
    fn nudge(&self) {
        Observer::nudge(self);
    }

    fn hear(&self, hook: Errand) {
        Observer::hear(self, hook);
    }

    fn prompted(&self, prompt: SentPrompt) {
        Observer::prompted(self, prompt);
    }

    fn finish(&self) {
        Observer::finish(self);
    }
}
