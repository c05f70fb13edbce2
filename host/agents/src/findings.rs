//! Whether a one-shot run failed or was denied a tool. An exit code says neither why nor always that, so its journal
//! has to tell.

use std::path::Path;
use std::time::Duration;

use hive_catalog::Entry;
use hive_runtime::Outcome;
use hive_runtime::event::Failure;

use crate::history::{Body, History, Item, Millis, Role, Transcript};

/// How the kernel's refusal reads, in any agent's output.
const CONFINED: [&str; 2] = ["read-only file system", "erofs"];
/// Other runs in the same folder may have ended since.
const SESSIONS_SEARCHED: usize = 8;
const LONGEST_QUOTE: usize = 200;
/// Some journals keep whole seconds.
const ROUNDING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Findings {
    pub failed: Option<FailedTurn>,
    /// The first call that was refused, for a person.
    pub denied: Option<String>,
}

pub struct FailedTurn {
    pub failure: Failure,
    /// The agent's own words.
    pub detail: Option<String>,
    pub at: Millis,
}

/// Of the session that `prompt` began in `folder` after `since`.
pub fn read(history: &History, agent: &Entry, folder: &Path, prompt: &str, since: Millis) -> Findings {
    let Some(run) = find(history, agent, folder, prompt, since) else { return Findings::default() };
    let failed = run.last_turn.filter(|turn| turn.outcome == Some(Outcome::Failed)).map(|turn| FailedTurn {
        failure: turn.failure.unwrap_or_default(),
        detail: turn.detail,
        at: run.session.updated,
    });
    Findings { failed, denied: denial(agent, run.items) }
}

fn find(history: &History, agent: &Entry, folder: &Path, prompt: &str, since: Millis) -> Option<Transcript> {
    let sessions = history.list(&[agent], Some(folder), SESSIONS_SEARCHED).items;
    let is_the_prompt = |item: &Item| {
        // Some agents put it in quotes, and escape those that it has.
        let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
        item.at + ROUNDING >= since
            && matches!(&item.body, Body::Message { role: Role::User, text, .. } if letters(text).contains(&letters(prompt)))
    };
    let mut transcripts =
        sessions.iter().filter(|it| it.updated >= since).filter_map(|it| history.show(agent, &it.id).ok());
    transcripts.find(|transcript| transcript.items.iter().any(is_the_prompt))
}

fn denial(agent: &Entry, items: Vec<Item>) -> Option<String> {
    let own = agent.agent.confinement.refusals.iter().map(|words| words.to_lowercase());
    let refusals: Vec<String> = own.chain(CONFINED.map(str::to_owned)).collect();
    let exits_badly = |output: &str| {
        let code = agent.agent.confinement.exit_code.as_ref().and_then(|before| output.rsplit_once(before));
        code.is_some_and(|(_, code)| code.trim_start().starts_with(|digit| ('1'..='9').contains(&digit)))
    };
    items.into_iter().find_map(|item| {
        let Body::Tool { name, outcome, output, .. } = item.body else { return None };
        let says_so = |line: &&str| refusals.iter().any(|words| line.to_lowercase().contains(words));
        let line = output
            .lines()
            .find(says_so)
            .filter(|_| outcome != Some(Outcome::Finished) || exits_badly(&output))?;
        Some(format!("it was denied {name}: {}", line.trim().chars().take(LONGEST_QUOTE).collect::<String>()))
    })
}
