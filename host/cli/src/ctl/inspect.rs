//! The verbs that look at one pane.

use hive_protocol::PaneRef;
use hive_protocol::condition::{Condition, now_ms};
use hive_protocol::methods::{AgentExplain, Explanation, PaneRead};
use serde_json::json;

use crate::host::Host;
use crate::output::{Outcome, Output, table};
use crate::trouble;

pub fn screen(host: &Host, pane: PaneRef, output: Output) -> Outcome {
    let screen = host
        .call_across_crashes(|| PaneRead { pane: Some(pane.clone()), lines: Some(usize::from(u16::MAX)) })?;
    output.result(json!({"text": screen.text}), || screen.text.clone())
}

pub fn explain(host: &Host, pane: PaneRef, output: Output) -> Outcome {
    let explanation = host.call_across_crashes(|| AgentExplain { target: Some(pane.clone()), pane: None })?;
    let mut result = json!(explanation);
    let fields = result.as_object_mut().expect("it is a struct");
    fields.shift_remove("pane");
    fields.shift_remove("available");
    fields.shift_remove("resumes_at_ms");
    fields.insert("tileId".into(), json!(explanation.pane));
    fields.insert("session".into(), json!(explanation.session.as_ref().map(|session| &session.id)));
    output.result(trouble::added_to(result, &explanation.trouble), || describe(&explanation))
}

fn describe(explanation: &Explanation) -> String {
    let Explanation { pane, agent, status, pid, exit, trouble, .. } = explanation;
    let process = pid.map(|pid| format!(" (process {pid})")).unwrap_or_default();
    let headline = match (agent, status, exit) {
        (_, _, Some(exit)) => format!("pane {pane}: {} {exit}", agent.as_deref().unwrap_or("its command")),
        (Some(agent), Some(status), _) => {
            let guess = if explanation.guess { ", as a guess" } else { "" };
            match Condition::of(*status, trouble).or_asleep(explanation.asleep) {
                Condition::Failed => format!("pane {pane}: the turn of {agent}{process} failed"),
                other => format!("pane {pane}: {agent}{process} is {}{guess}", other.as_str()),
            }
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
        ("why", trouble.in_words(now_ms())),
        ("says", trouble.detail.clone()),
        ("asks", question.map(|question| question.text.clone())),
        ("choices", question.map(|question| question.choices.join(" / "))),
        ("identity", explanation.identity.as_ref().map(|identity| identity.why.clone())),
        ("session", session),
        ("note", explanation.note.clone()),
        ("provider", explanation.provider_fault.clone()),
        ("release", explanation.mismatch.as_ref().map(|it| it.what.clone())),
        ("to report", explanation.mismatch.as_ref().map(|it| it.command.clone())),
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
