//! `hive ls`. Its JSON calls a pane a tile, and a workspace a frame.

use std::path::Path;

use clap::Args;
use hive_protocol::condition::{Condition, Urgency, memory_in_words};
use hive_protocol::methods::{
    AgentStatus, ContextFill, Exit, PaneOverview, PaneSummary, WorkTally, WorkspaceOverview,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten, table};
use crate::{mistyped, time, trouble};

const QUESTION_COLUMNS: usize = 60;

/// List the panes, and what their agents do
///
/// An agent is idle, working, blocked (it waits for an answer), done (idle after a turn that nobody has seen), failed,
/// held (its queue waits after an interruption), asleep or unknown. Blocked and failed ones come first.
///
/// A pane whose program has exited stays, with its screen, until you close it. A shell that you leave closes itself.
#[derive(Args)]
pub struct List {
    /// Only this workspace: its id, its name or a part of its name
    #[arg(long, alias = "frame")]
    workspace: Option<String>,
    /// Also the panes of every machine in `hive hosts list`
    #[arg(long, conflicts_with = "workspace")]
    all_hosts: bool,
    /// How long a host may take before it counts as unreachable; a bare number is milliseconds
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = time::milliseconds, requires = "all_hosts")]
    timeout: u64,
}

impl List {
    pub fn run(self, host: &Host, output: Output) -> Outcome {
        if self.all_hosts {
            return crate::remote::survey::list(self.timeout.try_into().unwrap_or(u32::MAX), output);
        }
        let frames = frames(host, self.workspace.as_deref())?;
        output.result(json!({"frames": frames, "loose": []}), || match frames.is_empty() {
            true => "no panes; start an agent with `hive new`".into(),
            false => table_of_frames(&frames),
        })
    }
}

/// Those that have panes.
fn workspaces(host: &Host, frame: Option<&str>) -> Result<Vec<WorkspaceOverview>, Failure> {
    let mut workspaces = host.call_across_crashes(|| PaneOverview {})?.workspaces;
    if let Some(wanted) = frame {
        workspaces = vec![workspaces.swap_remove(find_workspace(&workspaces, wanted)?)];
    }
    workspaces.retain(|workspace| !workspace.panes.is_empty());
    Ok(workspaces)
}

pub fn find_workspace(workspaces: &[WorkspaceOverview], wanted: &str) -> Result<usize, Failure> {
    let lowercase = wanted.to_lowercase();
    let tests: [&dyn Fn(&WorkspaceOverview) -> bool; 4] = [
        &|workspace| workspace.workspace_id == wanted,
        &|workspace| workspace.name.to_lowercase() == lowercase,
        &|workspace| Path::new(&workspace.cwd).ends_with(wanted),
        &|workspace| workspace.name.to_lowercase().contains(&lowercase),
    ];
    let found = tests.into_iter().find_map(|test| workspaces.iter().position(test));
    let hint = || mistyped::hint(wanted, workspaces.iter().map(|workspace| workspace.name.as_str()));
    found.ok_or_else(|| Failure::new("NOT_FOUND", format!("no workspace matches {wanted:?}{}", hint())))
}

pub fn frames(host: &Host, frame: Option<&str>) -> Result<Vec<Value>, Failure> {
    let frames = workspaces(host, frame)?.into_iter().map(|workspace| {
        json!({
            "frameId": workspace.workspace_id,
            "title": workspace.name,
            "repo": workspace.repo,
            "branch": workspace.branch,
            "cwd": workspace.cwd,
            "tiles": workspace.panes.iter().map(tile).collect::<Value>(),
        })
    });
    Ok(frames.collect())
}

fn tile(pane: &PaneSummary) -> Value {
    let tile = json!({
        "tileId": pane.pane,
        "kind": pane.agent.as_deref().unwrap_or("shell"),
        "label": pane.label,
        "status": pane.exit.map(|_| "exited").or(pane.status.map(|status| status.as_str())),
        "name": pane.name,
        "agent": pane.agent,
        "pid": pane.pid,
        "cwd": pane.cwd,
        "session": pane.session,
        "question": pane.question,
        "exit": pane.exit,
        "note": pane.note,
        "access": pane.access,
        "outcome": pane.outcome,
        "context": pane.context,
        "changes": pane.changes,
        "landing": pane.landing,
        "asleep": pane.asleep,
        "memory": pane.memory,
    });
    trouble::added_to(tile, &pane.trouble)
}

/// Drawn from the JSON, which is all that another machine sends. Agents that are stuck come first.
pub fn table_of_frames(frames: &[Value]) -> String {
    let header = ["ID", "NAME", "AGENT", "STATUS", "CONTEXT", "LINES", "MEMORY", "PID", "WORKSPACE", ""]
        .map(String::from);
    let mut tiles: Vec<_> = frames
        .iter()
        .flat_map(|frame| frame["tiles"].as_array().into_iter().flatten().map(move |tile| (frame, tile)))
        .collect();
    tiles.sort_by_key(|(_, tile)| Urgency::of(status_of(tile), &trouble::found_in(tile)) != Urgency::Stuck);
    table(std::iter::once(header).chain(tiles.into_iter().map(|(frame, tile)| row(frame, tile))))
}

fn changes_of(tile: &Value) -> WorkTally {
    WorkTally::deserialize(&tile["changes"]).unwrap_or_default()
}

fn status_of(tile: &Value) -> Option<AgentStatus> {
    AgentStatus::deserialize(&tile["status"]).ok()
}

fn row(frame: &Value, tile: &Value) -> [String; 10] {
    let cell = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let [id, label, agent, status, pid] =
        ["tileId", "label", "agent", "status", "pid"].map(|key| cell(&tile[key]));
    // Only a name can be given to a command.
    let label = if tile["name"].is_string() { label } else { format!("({label})") };
    let is_asleep = tile["asleep"] == true;
    let condition =
        status_of(tile).map(|status| Condition::of(status, &trouble::found_in(tile)).or_asleep(is_asleep));
    let memory = memory_in_words(tile["memory"].as_u64(), is_asleep).unwrap_or_else(|| "-".to_owned());
    let status = condition.map_or(status, |condition| condition.as_str().to_owned());
    let context = trouble::fill(ContextFill::deserialize(&tile["context"]).ok());
    let lines = changes_of(tile).lines().unwrap_or_else(|| "-".to_owned());
    [
        id,
        label,
        agent,
        status,
        context,
        lines,
        memory,
        pid,
        cell(&frame["title"]),
        remark(tile).unwrap_or_default(),
    ]
}

fn remark(tile: &Value) -> Option<String> {
    let question = tile["question"].as_str().map(|question| shorten(question, QUESTION_COLUMNS));
    let trouble = status_of(tile).and_then(|_| trouble::remark(&trouble::found_in(tile)));
    let exit = Exit::deserialize(&tile["exit"]).ok().map(|exit| exit.to_string());
    let others = changes_of(tile)
        .conflicts
        .into_iter()
        .map(|it| format!("pane {} in {}", it.pane, it.files.join(", ")));
    let conflicts = others
        .reduce(|all, next| format!("{all} and {next}"))
        .map(|it| format!("conflicts with {}", shorten(&it, QUESTION_COLUMNS)));
    let notes =
        [tile["note"].as_str(), trouble.as_deref(), tile["landing"]["words"].as_str(), conflicts.as_deref()];
    let notes: Vec<&str> = notes.into_iter().flatten().collect();
    question.or((!notes.is_empty()).then(|| notes.join("; "))).or(exit)
}
