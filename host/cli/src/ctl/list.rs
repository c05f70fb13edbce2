//! `hive ctl list`.

use std::path::Path;

use hive_protocol::methods::{Exit, PaneOverview, PaneSummary, WorkspaceOverview};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten, table};

const QUESTION_COLUMNS: usize = 60;

type Row = [String; 7];

pub fn run(host: &Host, frame: Option<&str>, output: Output) -> Outcome {
    if output.json {
        return output.result(json!({"frames": frames(host, frame)?, "loose": []}), String::new);
    }
    let workspaces = workspaces(host, frame)?;
    let rows = workspaces.iter().flat_map(|it| it.panes.iter().map(|pane| row_of_pane(&it.name, pane)));
    output.result(Value::Null, || match workspaces.is_empty() {
        true => "no panes; start one with `hive ctl spawn --agent ID`".into(),
        false => with_header(rows),
    })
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
    found.ok_or_else(|| Failure::new("NOT_FOUND", format!("no workspace matches {wanted:?}")))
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

fn status_word(pane: &PaneSummary) -> Option<&'static str> {
    pane.exit.map(|_| "exited").or(pane.status.map(|status| status.as_str()))
}

fn tile(pane: &PaneSummary) -> Value {
    json!({
        "tileId": pane.pane,
        "kind": pane.agent.as_deref().unwrap_or("shell"),
        "label": pane.label,
        "status": status_word(pane),
        "name": pane.name,
        "agent": pane.agent,
        "pid": pane.pid,
        "cwd": pane.cwd,
        "session": pane.session,
        "question": pane.question,
        "exit": pane.exit,
        "note": pane.note,
        "access": pane.access,
    })
}

/// Drawn from the JSON, which is all that another machine sends.
pub fn table_of_frames(frames: &[Value]) -> String {
    with_header(frames.iter().flat_map(|frame| {
        frame["tiles"].as_array().into_iter().flatten().map(move |tile| row_of_tile(frame, tile))
    }))
}

fn with_header(rows: impl Iterator<Item = Row>) -> String {
    let header = ["ID", "NAME", "AGENT", "STATUS", "PID", "WORKSPACE", ""].map(String::from);
    table(std::iter::once(header).chain(rows))
}

fn row_of_pane(workspace: &str, pane: &PaneSummary) -> Row {
    [
        pane.pane.to_string(),
        pane.label.clone(),
        pane.agent.as_deref().unwrap_or("-").to_owned(),
        status_word(pane).unwrap_or("-").to_owned(),
        pane.pid.map_or_else(|| "-".to_owned(), |pid| pid.to_string()),
        workspace.to_owned(),
        remark(pane.question.as_deref(), pane.note.as_deref(), pane.exit),
    ]
}

fn row_of_tile(frame: &Value, tile: &Value) -> Row {
    let cell = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let [id, label, agent, status, pid] =
        ["tileId", "label", "agent", "status", "pid"].map(|key| cell(&tile[key]));
    let remark =
        remark(tile["question"].as_str(), tile["note"].as_str(), Exit::deserialize(&tile["exit"]).ok());
    [id, label, agent, status, pid, cell(&frame["title"]), remark]
}

fn remark(question: Option<&str>, note: Option<&str>, exit: Option<Exit>) -> String {
    let question = question.map(|question| shorten(question, QUESTION_COLUMNS));
    question.or(note.map(String::from)).or(exit.map(|exit| exit.to_string())).unwrap_or_default()
}
