//! What the demo shows. Every outcome on the screen is a real command's.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hive_protocol::PaneRef;
use hive_protocol::methods::{AgentStatus, AgentUntil, ApprovalList, PaneOverview};

use super::stage::Stage;

const PANE: &str = "rev";
const FILE: &str = "hello.txt";
/// Long enough for a busy machine to send a prompt into it.
const LIMIT: Duration = Duration::from_secs(6);
const PATIENCE_MS: u64 = 50_000;

pub fn tell(stage: &Stage, is_attended: bool) -> Result<()> {
    let has_git = stage.make_repository()?;
    start(stage, has_git)?;
    survive_a_crash(stage)?;
    if !answer_the_dialog(stage, is_attended)? {
        return stage.say("You did not allow it, so nothing was written. Run the demo again for the rest.");
    }
    wait_out_a_limit(stage)?;
    if has_git {
        undo_a_turn(stage)?;
        land(stage)?;
    } else {
        stage.say("Undoing a turn and landing the work need git, which does not run here.")?;
    }
    stage.say("For real work, run `hive` or `hive new` in a project of yours.")
}

fn start(stage: &Stage, has_git: bool) -> Result<()> {
    let (agent, prompt) = (hive_stand_in::NAME, format!("run: echo hello > {FILE}"));
    stage.say(&format!("{agent} is a stand-in agent that ships with hive. Its project is temporary."))?;
    let worktree: &[&str] = if has_git { &["--worktree", "hello"] } else { &[] };
    stage.show(&[&["new", "--agent", agent, "--name", PANE], worktree, &["--prompt", &prompt]].concat())?;
    open_request(stage)?;
    stage.say("It needs permission. hive knows that it is blocked, and can say why.")?;
    stage.show(&["ctl", "explain", PANE])
}

fn survive_a_crash(stage: &Stage) -> Result<()> {
    stage.say("The daemon crashes. The agent is the same process afterwards, and still asks.")?;
    stage.kill_daemon()?;
    open_request(stage)?;
    stage.show(&["ls"])
}

/// False if the person did not allow the command.
fn answer_the_dialog(stage: &Stage, is_attended: bool) -> Result<bool> {
    if is_attended {
        stage.say("Your turn: type yes.")?;
        if !stage.attempt(&["approve", PANE])? {
            return Ok(false);
        }
    } else {
        stage.say(&format!("In a terminal, `hive approve {PANE}` asks you. A script names the request."))?;
        stage.show(&["approve", &open_request(stage)?, "allow"])?;
    }
    Ok(stage.attempt(&["read", PANE])? && fs::exists(format!("{}/{FILE}", folder(stage)?))?)
}

fn wait_out_a_limit(stage: &Stage) -> Result<()> {
    stage.say(&format!("The agent meets a usage limit, which resets in {} seconds.", LIMIT.as_secs()))?;
    stage.limit_usage(LIMIT)?;
    stage.attempt(&["send", PANE, "Check your work", "--wait"])?;
    stage.show(&["send", PANE, "say: I am back, and all is well."])?;
    stage.say("After the reset, hive has it go on, and then sends what waits.")?;
    wait_until(stage, AgentStatus::Idle)?;
    stage.show(&["read", PANE])
}

fn undo_a_turn(stage: &Stage) -> Result<()> {
    stage.say("The next turn spoils the file.")?;
    stage.show(&["send", PANE, &format!("run: echo oops > {FILE}")])?;
    stage.show(&["approve", &open_request(stage)?, "allow"])?;
    wait_until(stage, AgentStatus::Idle)?;
    stage.show(&["turns", PANE])?;
    stage.say("hive keeps what each turn changed, so it can take that one back.")?;
    stage.show(&["undo", PANE])?;
    stage.show(&["changes", PANE])
}

fn land(stage: &Stage) -> Result<()> {
    stage.say("The work lands on main, once it has passed a gate.")?;
    stage.show(&["land", PANE, "-m", "Say hello", "--gate", &format!("grep hello {FILE}"), "--remove"])?;
    stage.show_other("git", &["--no-pager", "log", "--oneline"])?;
    stage.show_other("cat", &[FILE])
}

fn wait_until(stage: &Stage, status: AgentStatus) -> Result<()> {
    let pane = PaneRef(PANE.into());
    let until = AgentUntil { pane, statuses: vec![status], timeout_ms: PATIENCE_MS, through_reset: true };
    ensure!(stage.call(until)?.matched, "the agent did not become {}", status.as_str());
    Ok(())
}

/// Its id, once there is one.
fn open_request(stage: &Stage) -> Result<String> {
    wait_until(stage, AgentStatus::Blocked)?;
    stage.until("the agent's request", || {
        Ok(stage.call(ApprovalList { pane: None })?.requests.pop().map(|request| request.id))
    })
}

fn folder(stage: &Stage) -> Result<String> {
    let mut panes = stage.call(PaneOverview {})?.workspaces.into_iter().flat_map(|workspace| workspace.panes);
    Ok(panes.next().context("the agent's pane is gone")?.cwd)
}
