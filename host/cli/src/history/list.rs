use clap::{Args, value_parser};
use hive_agents::history::Session;

use super::stored::{Stored, local_time, or_dash, print_partial, session_json};
use crate::output::{Outcome, Output, shorten, table};

/// Limit on history: sessions that `history list` prints without `--limit`.
const FOR_PEOPLE: u32 = 50;
/// Limit on history: sessions that `history list --json` prints without `--limit`.
const FOR_SCRIPTS: u32 = 100_000;

#[derive(Args)]
pub struct Arguments {
    /// Only this agent's sessions
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    /// Ask that agent itself, over ACP, as is done for one that has no provider
    #[arg(long, requires = "agent")]
    acp: bool,
    /// Those of every folder
    #[arg(long)]
    all: bool,
    /// At most this many [default: 50, or 100000 with --json]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
}

impl Arguments {
    pub fn run(self, output: Output) -> Outcome {
        let stored = Stored::open()?;
        let folder = (!self.all).then(std::env::current_dir).transpose()?;
        let limit = self.limit.unwrap_or(if output.json { FOR_SCRIPTS } else { FOR_PEOPLE });
        let (agent, folder) = (self.agent.as_deref(), folder.as_deref());
        let listing = match agent.map(|name| stored.to_ask(name, self.acp)).transpose()?.flatten() {
            Some(entry) => stored.list_over_acp(entry, None, folder, limit as usize)?,
            None => stored.history().list(&stored.agents(agent)?, folder, limit as usize),
        };
        if listing.items.is_empty() {
            output.remark(if self.all {
                "no stored sessions"
            } else {
                "no sessions in this folder; try --all"
            });
        }
        let cut = listing.is_cut.then(|| format!("these are the newest {limit}; --limit shows more"));
        print_partial(
            output,
            listing.items.iter().map(session_json).collect(),
            cut,
            &listing.warnings,
            || table(listing.items.iter().map(|session| self.cells(session))),
        )
    }

    fn cells(&self, session: &Session) -> [String; 5] {
        let title = shorten(session.title.as_deref().unwrap_or_default(), 60);
        let [fourth, fifth] =
            if self.all { [or_dash(session.cwd.as_deref()), title] } else { [title, String::new()] };
        [local_time(session.updated), session.agent.clone(), session.id.clone(), fourth, fifth]
    }
}
