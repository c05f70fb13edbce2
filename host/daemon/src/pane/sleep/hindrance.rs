//! What keeps an agent from sleeping: anything that would be lost with its processes.

use std::time::Duration;

use hive_broker::process::{self, Process};
use hive_core::conversation::{Body, Item};
use hive_core::{Millis, Outcome, plain};
use hive_os::process::{Session, descendants, restraints};
use hive_protocol::{Code, Error};
use tokio::time::{Instant, sleep};

use crate::base::{now, off_the_loop};
use crate::pane::inspect::is_shell_at_its_prompt;
use crate::pane::{Obstacle, OptionChange, Pane, PaneState, Resident};

/// For what follows a turn's end: its journal, its hooks, a status line.
const AFTERMATH: Duration = Duration::from_secs(4);
const BETWEEN_LOOKS: Duration = Duration::from_millis(200);
const LONGEST_COMMAND: usize = 80;

/// Differs from an earlier one if the agent was used in between.
#[derive(Clone, PartialEq)]
pub struct Rest {
    pid: Option<u32>,
    session: String,
    turns: u64,
    last_request: Millis,
}

/// The processes of a pane, and how to tell the agent's own from its work.
#[derive(Clone, Copy)]
struct Household {
    root: u32,
    /// Of an agent that runs in a shell.
    group: Option<u32>,
    /// When it first used a tool. What it started before, such as the servers of its tools, it starts again.
    tools_since: Option<Millis>,
}

pub(super) fn refusal(why: impl std::fmt::Display) -> Error {
    Code::AgentNotReady.error(format!("it stays awake: {why}"))
}

impl PaneState {
    /// Fails with the reason why it cannot sleep now.
    pub fn rest(&self) -> Result<Rest, Error> {
        let resident = self.running().ok_or_else(|| match self.exit {
            Some(_) => self.not_running(),
            None => refusal("no agent runs in this pane"),
        })?;
        if self.hello.as_ref().is_none_or(|hello| hello.version < 4) {
            return Err(Code::UnsupportedCapability.error("it stays awake: an earlier hive opened this pane"));
        }
        let verdict = resident.verdict();
        let hindrance = match self.obstacle() {
            _ if self.hold().is_some() => Some("a client reports its status".to_owned()),
            Some(obstacle) => Some(obstacle.to_string()),
            None if verdict.background > 0 || self.subagents().iter().any(|it| it.running) => {
                Some("it has work in the background".to_owned())
            }
            None if self.approvals.list().next().is_some() => {
                Some("a request waits for an answer".to_owned())
            }
            None if self.prompts.due().is_some() => Some("a prompt has yet to start".to_owned()),
            None if self.is_waking() => Some(Obstacle::Starting.to_string()),
            None => None,
        };
        hindrance.map_or(Ok(()), |why| Err(refusal(why)))?;
        let session = resident.observed.exact_session().map(str::to_owned).ok_or_else(|| {
            Code::SessionUnknown.error(format!("it stays awake: its session is {}", resident.binding()))
        })?;
        resident.check_keeps_options()?;
        Ok(Rest { pid: resident.pid, session, turns: verdict.turns_started, last_request: self.last_request })
    }

    /// As [`PaneState::rest`], for one that nobody looks at. A person's shell, with its variables, is not ended unasked.
    pub fn unwatched_rest(&self) -> Option<Rest> {
        (self.watchers == 0 && !self.record.is_shell && !self.is_busy()).then(|| self.rest().ok())?
    }

    fn household(&self) -> Option<Household> {
        let resident = self.running()?;
        let (thread, started) = (&resident.observed.conversation.main, resident.started);
        let is_unknown =
            thread.is_trimmed() || (thread.turns().next().is_none() && resident.is_between_turns());
        let tools_since =
            is_unknown.then_some(started + AFTERMATH).into_iter().chain(resident.tools_since).min();
        Some(Household { root: self.root.as_ref()?.pid, group: resident.group, tools_since })
    }
}

impl Resident {
    /// Staying awake costs little, so only what is certain counts.
    fn check_keeps_options(&self) -> Result<(), Error> {
        let changes = self.changes_given(&self.detector.shown_options());
        let lost = changes.iter().find(|(_, change)| match change {
            OptionChange::Shown(_) | OptionChange::Undone(_) => false,
            // A turn that failed or was cut short may have stored nothing.
            OptionChange::Stored => self.verdict().outcome != Some(Outcome::Finished),
            OptionChange::Unknown => true,
        });
        match lost {
            Some((id, _)) => {
                Err(refusal(format!("its {id} may have been changed in the session, and would be lost")))
            }
            None => Ok(()),
        }
    }

    /// It is noted as it happens, since a new session's conversation no longer tells.
    pub(in crate::pane) fn note_use_of_tools(&mut self) {
        let (thread, started) = (&self.observed.conversation.main, self.started);
        // A notice may stand for a command that a person had it run.
        let has_run = |item: &&Item| matches!(item.body, Body::Tool { .. }) || item.is_notice();
        let first_use = || {
            let item = thread.items().rev().take_while(|item| item.at >= started).filter(has_run).last()?;
            let turn = thread.turns().rfind(|turn| (started..=item.at).contains(&turn.started));
            Some(turn.map_or(item.at, |turn| turn.started))
        };
        self.tools_since = self.tools_since.filter(|at| *at >= started).or_else(first_use);
    }
}

impl Household {
    /// A process that is at work for the agent or for its shell.
    fn job(self) -> Option<Process> {
        let all: Vec<Process> =
            Session::of(self.root, false).members().into_iter().filter_map(process::facts).collect();
        let agents = descendants(&[self.group.unwrap_or(self.root)]);
        let is_new = |it: &Process| self.tools_since.is_some_and(|at| it.started >= at);
        let is_job = |it: &&Process| {
            let is_the_shells = self.group.is_some() && !agents.contains(&it.pid);
            let is_waiting = is_shell_at_its_prompt(it) && all.iter().all(|other| other.parent != it.pid);
            it.pid != self.root
                && !is_waiting
                && !all
                    .iter()
                    .any(|parent| parent.pid == it.parent && !is_new(parent) && is_part_of(it, parent))
                && (is_the_shells || is_new(it))
        };
        all.iter().rfind(is_job).cloned()
    }
}

/// A program that ships beside another and bears its name, as `NAME-runner` beside `NAME`, is started again with it.
fn is_part_of(child: &Process, parent: &Process) -> bool {
    let program = |process: &Process| Some(process.executable.as_ref()?.to_str()?.to_owned());
    program(child).zip(program(parent)).is_some_and(|(child, parent)| {
        child.strip_prefix(&parent).is_some_and(|rest| rest.starts_with('-') && !rest.contains('/'))
    })
}

impl Pane {
    /// As [`PaneState::rest`], once what it has just done has settled.
    pub async fn come_to_rest(&self) -> Result<Rest, Error> {
        let has_settled = |state: &PaneState| {
            !state.is_catching_up()
                && !matches!(state.obstacle(), Some(Obstacle::Settling | Obstacle::Starting))
        };
        self.within(AFTERMATH, has_settled).await?;
        // Keys that have yet to show may be a draft.
        let unechoed = self.state().typing.echoed_by().since(now());
        self.within(unechoed, |state| state.rest().is_err()).await?;
        self.refresh_screen().await;
        self.state().rest()
    }

    /// It is the holder that starts the agent again, without whatever a person's shell put around it.
    pub(super) fn check_wakes_alike(&self) -> Result<(), Error> {
        let state = self.state();
        if !state.record.is_shell {
            return Ok(());
        }
        let pids = [state.running().and_then(|it| it.pid), state.hello.as_ref().map(|it| it.holder_pid)];
        let [Some(agents), Some(holders)] = pids.map(|pid| restraints(pid?)) else {
            return Err(refusal("hive cannot tell which restrictions its shell gave it"));
        };
        let lost = agents.iter().find(|(name, value)| holders.get(*name) != Some(value));
        lost.map_or(Ok(()), |(name, _)| Err(refusal(format!("it would wake without its {name}"))))
    }

    pub(super) async fn check_has_no_job(&self) -> Result<(), Error> {
        let deadline = Instant::now() + AFTERMATH / 2;
        loop {
            let household = self.state().household();
            let Some(job) = off_the_loop(move || household?.job()).await? else { return Ok(()) };
            if Instant::now() > deadline {
                let command = plain::line(&self.context.vault.withhold(&job.argv).join(" "), LONGEST_COMMAND);
                return Err(refusal(format!(
                    "it has work in the background: {command} (process {})",
                    job.pid
                )));
            }
            sleep(BETWEEN_LOOKS).await;
        }
    }
}
