//! The verbs that only look.

use std::path::Path;

use hive_protocol::PaneRef;
use hive_protocol::methods::{
    AgentExplain, Exit, Explanation, PaneOverview, PaneRead, PaneSummary, WorkspaceOverview,
};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host::Host;
use crate::output::{Outcome, Output, shorten, table};

const QUESTION_COLUMNS: usize = 60;

pub fn screen(host: &Host, pane: PaneRef, output: Output) -> Outcome {
    let screen = host
        .call_across_crashes(|| PaneRead { pane: Some(pane.clone()), lines: Some(usize::from(u16::MAX)) })?;
    output.result(json!({"text": screen.text}), || screen.text.clone())
}

pub fn list(host: &Host, frame: Option<&str>, output: Output) -> Outcome {
    let frames = frames(host, frame)?;
    output.result(json!({"frames": frames, "loose": []}), || match frames.is_empty() {
        true => "no panes; start one with `hive ctl spawn --agent ID`".into(),
        false => pane_table(&frames),
    })
}

pub fn frames(host: &Host, frame: Option<&str>) -> Result<Vec<Value>, Failure> {
    let mut workspaces = host.call_across_crashes(|| PaneOverview {})?.workspaces;
    if let Some(wanted) = frame {
        workspaces = vec![workspaces.swap_remove(find_workspace(&workspaces, wanted)?)];
    }
    workspaces.retain(|workspace| !workspace.panes.is_empty());
    let frames = workspaces.iter().map(|workspace| {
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

/// Drawn from the JSON, which is all that another machine sends.
pub fn pane_table(frames: &[Value]) -> String {
    let header = ["ID", "NAME", "AGENT", "STATUS", "PID", "WORKSPACE", ""].map(String::from);
    let rows = frames
        .iter()
        .flat_map(|frame| frame["tiles"].as_array().into_iter().flatten().map(move |tile| row(frame, tile)));
    table(std::iter::once(header).chain(rows))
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
    })
}

fn row(frame: &Value, tile: &Value) -> [String; 7] {
    let cell = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let question = tile["question"].as_str().map(|question| shorten(question, QUESTION_COLUMNS));
    let exit = Exit::deserialize(&tile["exit"]).ok().map(|exit| exit.to_string());
    let remark = question.or(tile["note"].as_str().map(String::from)).or(exit).unwrap_or_default();
    let [id, label, agent, status, pid] =
        ["tileId", "label", "agent", "status", "pid"].map(|key| cell(&tile[key]));
    [id, label, agent, status, pid, cell(&frame["title"]), remark]
}

pub fn explain(host: &Host, pane: PaneRef, output: Output) -> Outcome {
    let explanation = host.call_across_crashes(|| AgentExplain { target: Some(pane.clone()), pane: None })?;
    let mut result = json!(explanation);
    let fields = result.as_object_mut().expect("it is a struct");
    fields.shift_remove("pane");
    fields.shift_remove("available");
    fields.insert("tileId".into(), json!(explanation.pane));
    fields.insert("session".into(), json!(explanation.session.as_ref().map(|session| &session.id)));
    output.result(result, || describe(&explanation))
}

fn describe(explanation: &Explanation) -> String {
    let Explanation { pane, agent, status, pid, exit, .. } = explanation;
    let process = pid.map(|pid| format!(" (process {pid})")).unwrap_or_default();
    let headline = match (agent, status, exit) {
        (_, _, Some(exit)) => format!("pane {pane}: {} {exit}", agent.as_deref().unwrap_or("its command")),
        (Some(agent), Some(status), _) => {
            let guess = if explanation.guess { ", as a guess" } else { "" };
            format!("pane {pane}: {agent}{process} is {}{guess}", status.as_str())
        }
        _ => format!("pane {pane}{process} runs no agent"),
    };
    let session = match (&explanation.session, &explanation.binding) {
        (Some(session), Some(how)) => Some(format!("{}, {how}", session.id)),
        (session, how) => session.as_ref().map(|session| session.id.clone()).or(how.clone()),
    };
    let count = |count: usize| (count > 0).then(|| count.to_string());
    let question = explanation.question.as_ref();
    let facts = [
        ("asks", question.map(|question| question.text.clone())),
        ("choices", question.map(|question| question.choices.join(" / "))),
        ("identity", explanation.identity.as_ref().map(|identity| identity.why.clone())),
        ("session", session),
        ("note", explanation.note.clone()),
        ("provider", explanation.provider_fault.clone()),
        ("last turn", explanation.outcome.map(|outcome| outcome.as_str().into())),
        ("background", count(explanation.background as usize)),
        ("queued", count(explanation.queued)),
    ];
    let facts = facts
        .into_iter()
        .filter_map(|(name, fact)| Some([name.into(), fact.filter(|fact| !fact.is_empty())?]));
    let evidence = explanation.evidence.iter().map(|evidence| {
        [if evidence.won { "won" } else { "lost" }.into(), format!("{}: {}", evidence.source, evidence.says)]
    });
    let lines = table(facts.chain(evidence));
    lines.lines().fold(headline, |text, line| format!("{text}\n  {line}"))
}
