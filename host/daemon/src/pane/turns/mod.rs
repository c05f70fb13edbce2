//! A checkpoint before and after each turn of an agent that works in a repository.
//!
//! The first is taken before the agent has its prompt, wherever hive sees that go in. Waits end only once the second is
//! taken, so that what a script does next is no part of the turn.

mod closing;
mod fate;
mod reading;
mod record;
mod span;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use hive_core::Millis;
use hive_protocol::{Code, Error, PaneId};
use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_local;
use tokio::time::{Instant, timeout};

use self::fate::{Fate, Pulse};
pub use self::reading::Comparison;
pub use self::record::{Occasion, Span, Turn, Underway};
use super::{Context, Pane, PaneState};
use crate::base::{Environment, Locks, Store, StoreError, Table, now};
use crate::git::location::Location;
use crate::git::snapshot::{Reach, Taken};
use crate::git::worktree::real;
use crate::git::{Git, shown};

const DEFAULT_DAYS: u32 = 14;
/// Timing of prompts and turns: how long a person's Enter, a hook or a wait is held for a checkpoint.
pub const LONGEST_HOLD: Duration = Duration::from_secs(3);
const LONGEST_PROMPT: usize = 16 * 1024;

/// What the panes share of it.
pub struct Checkpoints {
    underway: Table<Underway>,
    locks: Locks<PaneId>,
    pruned: RefCell<HashMap<PathBuf, Millis>>,
}

impl Checkpoints {
    pub(super) fn load(store: &Rc<Store>) -> Result<Checkpoints, StoreError> {
        Ok(Checkpoints { underway: Table::load(store)?, locks: Locks::default(), pruned: RefCell::default() })
    }

    fn of(&self, pane: PaneId) -> Option<Underway> {
        self.underway.get(&pane.to_string()).ok()
    }
}

/// At the top of the worktree around `folder`.
fn git_around(folder: &str, env: Environment) -> Result<Git, Error> {
    let refuse =
        |why: &str| Code::GitError.error(format!("{folder} {why}, so there are no checkpoints or branches"));
    let root =
        Location::around(&real(folder.as_ref())).ok_or_else(|| refuse("is not in a Git repository"))?.root;
    // A checkpoint would copy its keys, and an undo would rewind the agents' own journals.
    if env.get("HOME").is_some_and(|home| real(home.as_ref()) == root) {
        return Err(refuse("is in no Git repository but that of your whole home"));
    }
    Ok(Git::in_folder(root, Code::GitError, env))
}

impl Context {
    /// For a pane that is about to start with its prompt on the command line.
    pub async fn before_launch(
        &self,
        pane: PaneId,
        cwd: &str,
        env: &Environment,
        occasion: Occasion,
        prompt: &str,
    ) {
        if let Ok(git) = git_around(cwd, env.clone()) {
            let _alone = self.checkpoints.locks.of(pane).lock_owned().await;
            self.open_turn(pane, &git, occasion, Some(prompt), 0).await;
        }
    }

    pub fn forget_turns(&self, pane: PaneId) {
        self.checkpoints.underway.remove(|it| it.pane == pane);
        Turn::all(&self.store, pane).iter().for_each(|turn| self.store.forget(turn));
    }

    async fn open_turn(
        &self,
        pane: PaneId,
        git: &Git,
        occasion: Occasion,
        prompt: Option<&str>,
        turns_before: u64,
    ) {
        let began = now();
        let kept = async {
            let Taken { snapshot, ignored, .. } = git.snapshot(Reach::All).await?;
            Ok::<_, Error>((git.keep(&snapshot).await?, snapshot, ignored))
        };
        let (kept_as, before, ignored) = match kept.await {
            Ok((name, snapshot, ignored)) => (Some(name), Ok(snapshot), ignored),
            Err(error) => (None, Err(error.message), Vec::new()),
        };
        let (root, prompt, shared) = (shown(&git.folder), prompt.map(shortened), BTreeSet::new());
        let underway = Underway {
            pane,
            root,
            occasion,
            prompt,
            began,
            turns_before,
            number: None,
            before,
            kept_as,
            ignored,
            shared,
        };
        self.checkpoints.underway.note(&underway);
    }

    /// The time before which nothing is kept.
    fn horizon(&self) -> Millis {
        let days = self.agents.common().settings().checkpoint_days.unwrap_or(DEFAULT_DAYS).max(1);
        Millis(now().0.saturating_sub(u64::from(days) * 86_400_000))
    }
}

impl Pane {
    pub fn git(&self) -> Result<Git, Error> {
        let state = self.state();
        // A confined agent could move into a repository of its own making, whose config names a program.
        let folder = state.record.confined.as_ref().map_or(&state.cwd, |confined| &confined.folder);
        git_around(folder, self.context.vault.known_of(&state.record.surroundings))
    }

    /// Whether its agent may be changing files.
    pub fn is_at_work(&self) -> bool {
        let underway = self.context.checkpoints.of(self.id);
        self.state().is_busy() || underway.is_some_and(|it| it.occasion != Occasion::Enter)
    }

    /// Brings its turns up to date. No other begins or ends until what this gives is dropped.
    pub async fn hold_turns(&self) -> OwnedMutexGuard<()> {
        let noticed = now();
        let alone = self.context.checkpoints.locks.of(self.id).lock_owned().await;
        self.catch_up(noticed).await;
        alone
    }

    /// Comes before the agent is given a prompt. The work goes on if this is dropped.
    pub(super) async fn before_turn(self: &Rc<Self>, occasion: Occasion, prompt: Option<String>) {
        if self.git().is_ok() {
            let pane = self.clone();
            let _ = spawn_local(async move { pane.begin_turn(occasion, prompt).await }).await;
        }
    }

    /// For the end of a wait.
    pub(super) async fn after_turn(&self) {
        let is_recorded = async {
            let mut changes = self.changed.subscribe();
            let has_news = || !matches!(self.fate_of_turn(&self.state()), None | Some(Fate::GoesOn(_)));
            while has_news() && changes.changed().await.is_ok() {}
        };
        let _ = timeout(LONGEST_HOLD, is_recorded).await;
    }

    fn fate_of_turn(&self, state: &PaneState) -> Option<Fate> {
        self.context
            .checkpoints
            .underway
            .rows()
            .iter()
            .find(|it| it.pane == self.id)
            .map(|it| it.fate(state, now()))
    }

    async fn begin_turn(self: Rc<Self>, mut occasion: Occasion, mut prompt: Option<String>) {
        let _alone = self.hold_turns().await;
        match self.context.checkpoints.of(self.id) {
            Some(earlier) if occasion == Occasion::Enter && earlier.is_about_to_start() => {
                if earlier.occasion != Occasion::Launch {
                    return;
                }
                // This Enter answers a first-run dialog, which may have been open for long.
                (occasion, prompt) = (Occasion::Launch, earlier.prompt.clone());
                self.drop_turn(earlier).await;
            }
            Some(earlier) if occasion == Occasion::Enter && earlier.number.is_some() => return,
            Some(earlier) if earlier.occasion == occasion && earlier.is_about_to_start() => return,
            // That Enter started nothing, so what has changed since is not the agent's.
            Some(earlier) if !earlier.has_begun() && fate::shows_turns(&self.state()) => {
                self.drop_turn(earlier).await
            }
            Some(earlier) => self.close_turn(earlier, now()).await,
            None => {}
        }
        if let Ok(git) = self.git() {
            let turns_before = Pulse::of(&self.state()).turns;
            self.context.open_turn(self.id, &git, occasion, prompt.as_deref(), turns_before).await;
        }
        self.touch();
    }

    async fn catch_up(&self, noticed: Millis) {
        while self.state().greeted && !self.state().closed {
            let Some(underway) = self.context.checkpoints.of(self.id) else {
                let pulse = Pulse::of(&self.state());
                match self.git() {
                    Ok(git) if pulse.is_in_turn => {
                        let before = pulse.turns.saturating_sub(1);
                        self.context.open_turn(self.id, &git, Occasion::Unseen, None, before).await;
                        continue;
                    }
                    Ok(_) => return self.complete_last_turn(),
                    Err(_) => return,
                }
            };
            let fate = underway.fate(&self.state(), noticed);
            match fate {
                Fate::GoesOn(_) => return,
                Fate::Started(number) => {
                    self.context.checkpoints.underway.note(&Underway { number: Some(number), ..underway })
                }
                Fate::Ended(at) => self.close_turn(underway, at).await,
                Fate::Void => self.drop_turn(underway).await,
            }
        }
    }
}

/// Runs for as long as the pane is open.
pub(super) async fn follow(pane: Rc<Pane>) {
    let (mut known, mut due) = (None, None);
    loop {
        let news = |state: &PaneState| {
            let fate = pane.fate_of_turn(state);
            let pulse = Pulse::of(state);
            (known != Some(pulse) || fate.is_some_and(|fate| fate != Fate::GoesOn(due))).then_some(pulse)
        };
        let deadline = due.map(|at: Millis| Instant::now() + at.since(now()));
        let Ok(pulse) = pane.until(deadline, news).await else { return };
        known = pulse.or(known);
        drop(pane.hold_turns().await);
        let fate = pane.fate_of_turn(&pane.state());
        due = if let Some(Fate::GoesOn(at)) = fate { at } else { None };
        pane.changed.send_replace(());
    }
}

fn shortened(prompt: &str) -> String {
    prompt[..prompt.floor_char_boundary(LONGEST_PROMPT)].to_owned()
}
