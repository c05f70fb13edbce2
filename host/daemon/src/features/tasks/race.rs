//! Comparing several tries at one job.

use hive_agents::usage::{By, Prices, Query, Tally};
use hive_protocol::methods::{RaceTry, Task, TaskStatus};
use hive_protocol::{Code, Error};
use jiff::tz::TimeZone;

use super::{Board, Errand, Run, change};
use crate::base::{now, off_the_loop};
use crate::git::Git;

/// The other tries are over then. Their worktrees and branches stay.
pub fn note_winner(board: &Board, winner: &Task) {
    let is_beaten =
        |task: &Task| winner.race.is_some() && task.race == winner.race && task.status != TaskStatus::Merged;
    for task in board.tasks.select(|task| is_beaten(task) && board.at_rest(&task.id).is_ok()) {
        let _ = change(board, &task.id, |task| {
            task.status = TaskStatus::Failed;
            task.notes.push(format!("task {} won the race", winner.id));
        });
    }
}

pub async fn describe(board: &Board, run: &Run, errand: Errand) -> Result<RaceTry, Error> {
    let (task, env) = (board.tasks.get(&errand.task)?, board.fleet.vault.known_of(&run.surroundings));
    let counted = async {
        let git = Git::in_folder(
            task.worktree.as_ref().filter(|_| task.status != TaskStatus::Merged)?,
            Code::GitError,
            env.clone(),
        );
        let work = git.work(None).await.ok()?;
        git.tally(&work.from, &work.now.commit).await.ok()
    };
    let (changes, spent) = tokio::join!(counted, spending(board, run, &errand, &task));
    let is_judged = task.gate.is_some() && errand.is_over() && errand.ended.is_some();
    let ended = errand.ended.or_else(|| (!errand.is_over()).then(now));
    Ok(RaceTry {
        gate_passed: is_judged.then_some(task.status.is_finished() || errand.has_passed),
        pane: errand.pane.filter(|pane| board.fleet.pane(*pane).is_some()),
        duration_ms: ended.map(|at| at.since(errand.began).as_millis() as u64),
        cost_usd: spent.and_then(|spent| spent.cost.filter(|_| spent.unpriced == 0)),
        tokens: spent.map(|spent| spent.size()),
        note: task.waits_for.or(task.notes.last().filter(|_| task.status == TaskStatus::Failed).cloned()),
        agent: errand.agent,
        status: task.status,
        task: task.id,
        changes,
    })
}

/// Of the sessions in its worktree, since a one-shot run is bound to none.
async fn spending(board: &Board, run: &Run, errand: &Errand, task: &Task) -> Option<Tally> {
    let (fleet, folder) = (&board.fleet, task.worktree.clone()?);
    let entry = fleet.agents.at(&folder).find(&errand.agent).ok()?.clone();
    let (history, paths) =
        (fleet.history(fleet.vault.known_of(&run.surroundings)), fleet.places.paths.clone());
    let since = Some(errand.began);
    let add_up = move || {
        let query = Query { by: By::Session, since, zone: TimeZone::UTC, prices: Prices::load(&paths).0 };
        let mut sum = Tally::default();
        for row in history.usage(&[&entry], &query).rows {
            if row.session.as_ref().is_some_and(|session| session.cwd.as_ref() == Some(&folder)) {
                sum.add(row.tally);
            }
        }
        sum
    };
    off_the_loop(add_up).await.ok().filter(|sum| sum.requests > 0)
}
