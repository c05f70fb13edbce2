//! Bringing a worktree's branch into its base: commit what is left, merge the base in, run the gate, advance the base.
//!
//! All but the last happens in the worktree, and the last is a fast-forward. Each step that writes is a job and can be
//! repeated, so the next daemon lands an order by being given it again.

mod advancing;
mod hooks;
mod preparing;
mod proposal;

use std::path::{Path, PathBuf};
use std::time::Duration;

use hive_protocol::methods::Landed;
use hive_protocol::{Code, Error, PaneId};
use serde::{Deserialize, Serialize};

pub use self::proposal::gh;
use super::Fleet;
use super::worker::gate::{self, Gate};
use super::worktrees::confinement;
use crate::base::{Environment, Job, random, record, subprocess};
use crate::git::location::Location;
use crate::git::{Git, Repository, job_name, named, shown};
use crate::pane::Confined;

/// Limit on Git: the time of a landing's Git command, with its hooks. Then it is ended.
///
/// Hooks run whole test suites.
const PATIENCE: Duration = Duration::from_secs(30 * 60);
/// Limit on Git: rounds of a landing, which starts over when the base or the files change under it. Then it
/// fails.
const ROUNDS: usize = 3;
const GATE_SETTING: &str = "hive.gate";

#[derive(Clone, Serialize, Deserialize)]
pub struct Order {
    /// The same each time that it is given.
    pub key: String,
    /// The top of the worktree.
    pub folder: String,
    /// A folder in the checkout that its work was asked for in.
    pub project: Option<String>,
    /// The one that it must be on.
    pub branch: Option<String>,
    pub into: Option<String>,
    /// For what is left, and for a squash.
    pub message: String,
    pub gate: Option<String>,
    /// A commit on which the gate has passed.
    pub passed: Option<String>,
    pub manner: Manner,
    pub is_proposal: bool,
    pub confined: Option<Confined>,
    /// An agent that lands its own work is in a turn.
    pub asker: Option<PaneId>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    /// A merge commit only if the base has moved.
    Plain,
    /// Always one, and a branch with nothing new counts as landed.
    MergeCommit,
    Squash,
}

pub enum Step {
    Merging,
    Gating,
    /// With the gate's exit status, if it failed and has one.
    Judged(Result<(), Option<i32>>),
}

/// A branch that has its base merged in. It is stored before its gate starts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    key: String,
    folder: String,
    base: String,
    head: String,
    /// What the base is to become. It has the tree of `head`.
    result: String,
    gate: String,
}

record!(Candidate, "candidate", |it| it.key);

struct Landing<'a> {
    fleet: &'a Fleet,
    order: &'a Order,
    git: Git,
    branch: String,
    into: String,
    /// What is merged in: the base, or for a proposal the remote's.
    source: String,
    confined: Option<Confined>,
    /// The name of the repository's job, and how the names of its gates begin.
    name: String,
}

/// Afterwards the caller stores the result, and then calls [`forget`].
pub async fn land(
    fleet: &Fleet,
    order: &Order,
    env: Environment,
    tell: impl Fn(Step),
) -> Result<Landed, Error> {
    let root = PathBuf::from(&order.folder);
    // It joins the queue before it waits for anything else, so that landings go in the order in which they came.
    let queue =
        fleet.landings.of(Location::around(&root).map_or_else(|| root.join(".git"), |it| it.shared_data()));
    let still = async {
        for pane in fleet.panes_in(&root) {
            drop(pane.hold_turns().await);
        }
        fleet.hold_still(&root, order.asker)
    };
    let (_alone, _still) = tokio::try_join!(async { Ok(queue.lock_owned().await) }, still)?;
    let git = Git::in_folder(&root, Code::GitError, env).with_patience(PATIENCE);
    let shared = git.shared().await?;
    let name = job_name("land-", &shared.folder);
    for left_running in [name.clone(), format!("{}{name}", gate::JOB_PREFIX)] {
        for job in Job::all(&fleet.places, &left_running) {
            job.ending().await;
        }
    }
    let (branch, into) = branches(&git, order).await?;
    let confined = order.confined.clone().or_else(|| confinement::of_pane_in(fleet, &root));
    let mut landing = Landing { fleet, order, git, branch, source: into.clone(), into, confined, name };
    if order.is_proposal {
        landing.source = landing.published_base().await?;
    }
    let landed = landing.see_through(gate_of(fleet, &shared, order).await?, tell).await?;
    if !order.is_proposal {
        fleet.attendants().for_each(|attendant| attendant.landed(&root, &landed));
    }
    Ok(landed)
}

/// Whether it has come as far as its gate.
pub fn has_candidate(fleet: &Fleet, key: &str) -> bool {
    fleet.store.get::<Candidate>(key).is_some()
}

pub fn forget(fleet: &Fleet, key: &str) {
    if let Some(candidate) = fleet.store.get::<Candidate>(key) {
        fleet.store.forget(&candidate);
        Gate::named(&fleet.places, &candidate.gate).forget();
    }
}

/// Whether a landing of the worktree whose top is `root` was at its gate.
pub fn stop_gate(fleet: &Fleet, root: &Path) -> bool {
    let keys = fleet.store.keys::<Candidate>("").unwrap_or_default();
    let mut candidates = keys.iter().filter_map(|key| fleet.store.get::<Candidate>(key));
    candidates.any(|it| Path::new(&it.folder) == root && Gate::named(&fleet.places, &it.gate).stop())
}

/// For work that has none of its own.
pub async fn usual_gate(git: &Git) -> Result<Option<String>, Error> {
    git.shared().await?.setting(GATE_SETTING).await
}

async fn branches(git: &Git, order: &Order) -> Result<(String, String), Error> {
    let folder = &order.folder;
    let branch =
        git.current_branch().await?.ok_or_else(|| unavailable(&format!("{folder} is on no branch")))?;
    if let Some(wanted) = order.branch.as_ref().filter(|wanted| **wanted != branch) {
        return Err(unavailable(&format!("{folder} is no longer on {wanted}")));
    }
    let into = match &order.into {
        Some(into) => git.check_branch_name(into).await.map(|()| Some(into.clone()))?,
        None => git.base_of(Some(&branch)).await?,
    };
    let why = format!(
        "{folder} is on {branch}, which has no base to land on; an agent gets its own branch by --worktree"
    );
    into.filter(|into| *into != branch).map(|into| (branch, into)).ok_or_else(|| unavailable(&why))
}

/// A gate that the worktree has anyway runs first.
async fn gate_of(fleet: &Fleet, shared: &Git, order: &Order) -> Result<Option<String>, Error> {
    let own = fleet.attendants().filter_map(|attendant| attendant.gate_of(order.folder.as_ref()));
    let mut gates: Vec<_> = own.chain(order.gate.clone()).collect();
    gates.dedup();
    match gates.into_iter().reduce(|first, second| format!("({first}\n) && ({second}\n)")) {
        None => usual_gate(shared).await,
        gate => Ok(gate),
    }
}

fn unavailable(why: &str) -> Error {
    Code::MergeUnavailable.error(format!("nothing was landed: {why}"))
}

impl Landing<'_> {
    async fn see_through(&self, gate: Option<String>, tell: impl Fn(Step)) -> Result<Landed, Error> {
        let (store, key) = (&self.fleet.store, &self.order.key);
        let mut change = String::new();
        for round in 0..ROUNDS {
            tell(Step::Merging);
            let candidate = match store.get::<Candidate>(key) {
                Some(found) if found.result != found.base && self.is_landed(&found).await? => {
                    return Ok(self.landed(found.result, None));
                }
                Some(found) => found,
                None => {
                    self.fleet.check_at_rest(&self.git.folder, self.order.asker)?;
                    let candidate = self.prepare(round == 0).await?;
                    store.put(&candidate).map(|()| candidate)?
                }
            };
            if let Some(gate) = gate.as_deref() {
                self.judge(gate, &candidate, &tell).await?;
            }
            match self.change_since(&candidate).await? {
                Some(found) => change = found,
                None if self.order.is_proposal => return self.propose(candidate).await,
                None => return self.advance(candidate).await,
            }
            forget(self.fleet, key);
        }
        Err(unavailable(&format!("in each of {ROUNDS} tries, {change} while the gate or a hook ran")))
    }

    fn job(&self) -> Job {
        Job::named(&self.fleet.places, &self.name)
    }

    async fn base(&self) -> Result<String, Error> {
        let kind = if self.source == self.into { "heads" } else { "remotes" };
        let Some(tip) = self.git.commit(&format!("refs/{kind}/{}", self.source)).await? else {
            let hint = self.git.branch_hint(&self.into).await;
            return Err(unavailable(&format!("there is no branch {}{hint}", self.source)));
        };
        Ok(tip)
    }

    async fn is_landed(&self, candidate: &Candidate) -> Result<bool, Error> {
        Ok(!self.order.is_proposal && self.git.is_ancestor(&candidate.result, &self.base().await?).await?)
    }

    fn candidate(&self, base: String, head: String, result: String) -> Candidate {
        Candidate {
            key: self.order.key.clone(),
            folder: self.order.folder.clone(),
            base,
            head,
            result,
            gate: format!("{}-{:.8}", self.name, random::hex()),
        }
    }

    async fn judge(&self, command: &str, candidate: &Candidate, tell: &impl Fn(Step)) -> Result<(), Error> {
        if let Some(passed) = &self.order.passed
            && self.git.tree_of(passed).await.ok() == Some(self.git.tree_of(&candidate.head).await?)
        {
            return Ok(());
        }
        tell(Step::Gating);
        let (gate, folder) = (Gate::named(&self.fleet.places, &candidate.gate), &self.order.folder);
        let mut env = self.git.environment().clone();
        let argv =
            gate::prepare(self.fleet, self.confined.as_ref(), subprocess::script(command), folder, &mut env)
                .await?;
        let verdict = gate.run(argv, folder, env).await;
        gate.note_litter(self.fleet, &self.git).await;
        tell(Step::Judged(verdict.as_ref().map(drop).map_err(|failure| failure.code)));
        verdict.map_err(|failure| {
            let task = format!(
                "It runs `{command}` in your folder, with {} merged in. Make that pass.",
                self.source
            );
            self.for_the_agent(Code::GateFailed, &failure.message, &task).with("output", failure.message)
        })
    }

    /// The first line of `what` says what happened, and the others are a program's output.
    fn for_the_agent(&self, code: Code, what: &str, task: &str) -> Error {
        let (headline, output) = what.split_once('\n').unwrap_or((what, ""));
        let output = if output.is_empty() {
            String::new()
        } else {
            format!(" The end of its output is below.\n\n{output}")
        };
        let prompt =
            format!("[hive] Your work has not landed on {}, because {headline}. {task}{output}", self.into);
        code.error(format!("nothing was landed: {what}"))
            .with(Error::FOLLOW_UP, hive_core::plain::lines(&prompt))
    }

    /// What makes the candidate stale. New files do not, since gates leave some.
    async fn change_since(&self, candidate: &Candidate) -> Result<Option<String>, Error> {
        let (base, head, left) =
            tokio::try_join!(self.base(), self.git.commit("HEAD"), self.left_over(false))?;
        Ok(match () {
            () if !left.is_empty() => {
                Some(format!("{} changed", named(left.iter().map(|it| shown(&it.path)))))
            }
            () if head.as_ref() != Some(&candidate.head) => Some(format!("{} moved", self.branch)),
            () => (base != candidate.base && !self.order.is_proposal).then(|| format!("{} moved", self.into)),
        })
    }

    fn landed(&self, commit: String, url: Option<String>) -> Landed {
        let is_linked = Repository::around(Path::new(&self.order.folder)).is_some_and(|it| it.is_linked);
        let worktree = is_linked.then(|| self.order.folder.clone());
        Landed { commit, url, branch: self.branch.clone(), into: self.into.clone(), worktree }
    }
}
