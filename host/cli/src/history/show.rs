use clap::Args;
use hive_agents::history::{Body, Item, Role, Transcript, role_of};
use hive_agents::usage::Prices;
use serde_json::{Value, json};

use super::stored::{Stored, local_time, or_dash, print_partial, session_json};
use crate::figures;
use crate::output::{Outcome, Output, table};

#[derive(Args)]
pub struct Arguments {
    /// The id of the agent that stored the session
    agent: String,
    /// A session's or a sub-agent's id, or enough of its start to be unique
    #[arg(allow_hyphen_values = true)]
    id: String,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let stored = Stored::open()?;
        let (prices, fault) = Prices::load(&stored.paths);
        let mut transcript =
            stored.history().show_with_cost(stored.agent(&self.agent)?, &self.id, &prices)?;
        transcript.items.retain(|item| !matches!(&item.body, Body::Message { role, text, .. } if *role != Role::User && text.trim().is_empty()));
        let cut = transcript.is_cut.then(|| "this is the last 32 MiB of a longer conversation".to_owned());
        let data = if output.json { to_json(&transcript) } else { Value::Null };
        let warnings: Vec<_> =
            transcript.gap.clone().into_iter().chain(fault.map(|it| it.to_string())).collect();
        print_partial(output, data, cut, &warnings, || to_text(&transcript))
    }
}

fn to_json(transcript: &Transcript) -> Value {
    let messages = |inherited: bool| -> Value {
        transcript.items.iter().filter(|item| item.inherited == inherited).map(message_json).collect()
    };
    let mut data = session_json(&transcript.session);
    data["model"] = json!(transcript.model);
    data["parent"] = json!(transcript.session.parent);
    data["forked_from"] = json!(transcript.forked_from);
    data["subagents"] = json!(transcript.subagents);
    data["inherited"] = messages(true);
    data["messages"] = messages(false);
    data["usage"] = figures::to_json(&transcript.usage, transcript.missing_usage().is_some());
    data["usage"]["missing"] = json!(transcript.missing_usage());
    data
}

fn message_json(item: &Item) -> Value {
    let (role, at) = (role_of(&item.body), item.at);
    match &item.body {
        Body::Message { text, .. } => json!({"role": role, "text": text, "at": at}),
        Body::Tool { name, summary, input, outcome, output, .. } => json!({
            "role": role, "text": summary, "at": at, "name": name, "input": input, "outcome": outcome, "output": output,
        }),
    }
}

fn to_text(transcript: &Transcript) -> String {
    let session = &transcript.session;
    let [input, cached, cache_write, output, _] = figures::cells(&transcript.usage, false);
    let tokens = match transcript.missing_usage() {
        Some(reason) if transcript.usage.requests == 0 => format!("missing: {reason}"),
        _ => format!("{input} input, {cached} cached, {cache_write} written to cache, {output} output"),
    };
    let facts = [
        ("session", Some(format!("{} {}", session.agent, session.id))),
        ("title", session.title.clone()),
        ("folder", Some(or_dash(session.cwd.as_deref()))),
        ("updated", Some(local_time(session.updated))),
        ("model", transcript.model.clone()),
        ("started by", session.parent.clone()),
        ("forked from", transcript.forked_from.clone()),
        ("sub-agents", Some(transcript.subagents.join(" ")).filter(|ids| !ids.is_empty())),
        ("tokens", Some(tokens)),
    ];
    let head = table(facts.into_iter().filter_map(|(name, value)| Some([name.to_owned(), value?])));
    std::iter::once(head).chain(transcript.items.iter().map(paragraph)).collect::<Vec<_>>().join("\n\n")
}

/// The text is indented, so that it cannot pass for another speaker's heading.
fn paragraph(item: &Item) -> String {
    let text = match &item.body {
        Body::Message { text, .. } => text.clone(),
        Body::Tool { name, summary, outcome, .. } => {
            format!("{name}: {summary} ({})", outcome.map_or("no result", |outcome| outcome.as_str()))
        }
    };
    let lines: String = text.lines().map(|line| format!("\n  {line}")).collect();
    format!("{}{}:{lines}", role_of(&item.body), if item.inherited { " (inherited)" } else { "" })
}
