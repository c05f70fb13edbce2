use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use hive_agents::history::{Found, Hit, LONGEST_QUERY, Search, role_name};
use serde_json::{Value, json};

use super::stored::{Stored, local_time, or_dash, print_partial, session_json};
use crate::failure::Failure;
use crate::output::{Outcome, Output};

/// A first search stores what it has read this often, and lets another command have the index.
const STINT: Duration = Duration::from_secs(3);

#[derive(Args)]
pub struct Arguments {
    /// Plain text, in any letter case
    #[arg(required = true)]
    text: Vec<String>,
    /// Only this agent's sessions
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// Only this folder's sessions
    #[arg(long)]
    here: bool,
    /// Those of every folder, which is the default
    #[arg(long, conflicts_with = "here")]
    all: bool,
    /// At most this many sessions
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
    limit: u32,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let text = self.text.join(" ");
        if text.trim().is_empty() || text.len() > LONGEST_QUERY {
            return Err(Failure::new(
                "USAGE",
                format!("give a text of 1 to {LONGEST_QUERY} bytes to search for"),
            ));
        }
        let stored = Stored::open()?;
        let folder = self.here.then(std::env::current_dir).transpose()?;
        let agents = stored.agents(self.agent.as_deref())?;
        let (history, folder, limit) = (stored.history(), folder.as_deref(), self.limit as usize);
        let found = loop {
            let search = Search {
                text: &text,
                folder,
                has_subagents: true,
                limit,
                reads_until: Instant::now() + STINT,
            };
            if let Found { listing, unread: 0 } = history.search(&agents, &search) {
                break listing;
            }
        };
        drop(history);
        if found.items.is_empty() {
            output.remark("no prompt or reply holds this text");
        }
        let cut = found.is_cut.then(|| format!("these are the newest {}; --limit shows more", self.limit));
        print_partial(output, found.items.iter().map(hit_json).collect(), cut, &found.warnings, || {
            found.items.iter().map(lines).collect::<Vec<_>>().join("\n")
        })
    }
}

fn hit_json(hit: &Hit) -> Value {
    let mut row = session_json(&hit.session);
    row["parent"] = json!(hit.session.parent);
    row["role"] = json!(role_name(hit.role));
    row["snippet"] = json!(hit.snippet);
    row
}

fn lines(Hit { session, role, snippet }: &Hit) -> String {
    let (time, cwd) = (local_time(session.updated), or_dash(session.cwd.as_deref()));
    format!("{time}  {}  {}  {cwd}\n    {}: {snippet}", session.agent, session.id, role_name(*role))
}
