//! The command that must pass before work counts as done.

use std::rc::Rc;
use std::time::Duration;

use hive_config::Places;
use hive_protocol::Error;
use hive_protocol::methods::AccessLevel;

use super::end_of;
use crate::base::{Ending, Environment, Invocation, Job, off_the_loop};
use crate::fleet::Fleet;
use crate::fleet::worktrees::{confinement, ports};
use crate::git::{Git, leave_repository};
use crate::pane::{Confined, Pane};

/// Limit on tasks and schedules: a gate's time. Then it is ended.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
pub const JOB_PREFIX: &str = "gate-";

/// One run of a gate. It outlives the daemon, and the next one finds it by its name.
pub struct Gate(Job);

pub struct GateFailure {
    pub code: Option<i32>,
    pub message: String,
}

impl Gate {
    pub fn named(places: &Places, name: &str) -> Gate {
        Gate(Job::named(places, &format!("{JOB_PREFIX}{name}")))
    }

    pub fn has_begun(&self) -> bool {
        self.0.has_begun()
    }

    /// Starts it unless it has begun, and waits for its end. `argv` comes from [`subprocess::script`], and
    /// `env` is its whole environment.
    pub async fn run(&self, argv: Vec<String>, cwd: &str, mut env: Environment) -> Result<(), GateFailure> {
        leave_repository(&mut env);
        env.insert("PWD".to_owned(), cwd.to_owned());
        let argv = argv.into_iter().map(Into::into).collect();
        verdict(self.0.run(Invocation { argv, cwd: cwd.into(), env, patience: PATIENCE }).await)
    }

    /// Waits for the end of one that has begun.
    pub async fn follow(&self) -> Result<(), GateFailure> {
        verdict(self.0.ending().await)
    }

    /// Whether it was running.
    pub fn stop(&self) -> bool {
        let is_running = self.0.is_running();
        self.0.stop();
        is_running
    }

    /// Keeps the files that it made from being landed, unless an agent was there too and could have made them.
    pub async fn note_litter(&self, fleet: &Fleet, git: &Git) {
        let Some(began) = self.0.began() else { return };
        let has_worked = |pane: &Rc<Pane>| {
            pane.is_at_work() || pane.ended_turns().last().is_some_and(|it| it.ended > Some(began.into()))
        };
        if !fleet.panes_in(&git.folder).iter().any(has_worked)
            && let Err(error) = git.note_litter(began).await
        {
            tracing::warn!("noting what a gate left in {}: {error}", git.folder.display());
        }
    }

    /// For once its result is stored.
    pub fn forget(&self) {
        self.0.forget();
    }
}

fn verdict(ending: Ending) -> Result<(), GateFailure> {
    let Some(failure) = ending.failure else { return Ok(()) };
    let message = format!("the gate {failure}\n{}", end_of(&ending.last_words));
    Err(GateFailure { code: ending.code, message: message.trim_end().to_owned() })
}

/// For a command that runs what is in `cwd`. It gets that worktree's ports, and is as confined as any agent that could
/// have written there.
pub async fn prepare(
    fleet: &Fleet,
    worker: Option<&Confined>,
    argv: Vec<String>,
    cwd: &str,
    env: &mut Environment,
) -> Result<Vec<String>, Error> {
    ports::add_to(env, fleet, cwd.as_ref());
    let worker = worker.filter(|it| it.level == AccessLevel::Workspace).cloned();
    let Some(worker) = worker.or_else(|| confinement::of(fleet, cwd.as_ref())) else { return Ok(argv) };
    let confined = Confined { folder: cwd.to_owned(), ..worker };
    let fence = confined.fence(&fleet.agents.at(cwd), &fleet.places, env, false)?;
    off_the_loop(move || fence.around(argv)).await?
}
