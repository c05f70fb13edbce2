//! Whether a one-shot run failed or was denied a tool. An exit code says neither why nor always that, so its journal
//! has to tell.

use std::path::PathBuf;
use std::time::Duration;

use hive_catalog::Entry;
use hive_runtime::Outcome;
use hive_runtime::event::Failure;

use crate::history::{Body, History, Item, Millis, Role, Transcript};

/// How the kernel's refusal reads, in any agent's output.
const CONFINED: [&str; 2] = ["read-only file system", "erofs"];
/// Other runs in the same folder may have ended since.
const SESSIONS_SEARCHED: usize = 64;
const LONGEST_QUOTE: usize = 200;
/// Some journals keep whole seconds.
const ROUNDING: Duration = Duration::from_secs(1);

/// A run that has ended.
pub struct Run {
    pub folder: PathBuf,
    pub prompt: String,
    /// The id that hive gave its session, if the agent takes one.
    pub session: Option<String>,
    pub began: Millis,
    pub exited_well: bool,
}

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

impl FailedTurn {
    pub fn short_detail(&self) -> Option<String> {
        self.detail.as_deref().map(Failure::detail)
    }
}

/// Where several sessions could be the run's, only what holds for all of them is told.
pub fn read(history: &History, agent: &Entry, run: &Run) -> Findings {
    let sessions = match &run.session {
        Some(id) => history.show(agent, id).into_iter().collect(),
        None => candidates(history, agent, run),
    };
    let all = sessions.into_iter().map(|session| Findings::of(agent, session));
    all.reduce(Findings::shared_with).unwrap_or_default()
}

impl Findings {
    fn of(agent: &Entry, session: Transcript) -> Findings {
        let failed = session.last_turn.filter(|turn| turn.outcome == Some(Outcome::Failed));
        let failed = failed.map(|turn| FailedTurn {
            failure: turn.failure.unwrap_or_default(),
            detail: turn.detail,
            at: session.session.updated,
        });
        Findings { failed, denied: denial(agent, session.items) }
    }

    fn shared_with(self, other: Findings) -> Findings {
        let cause = other.failed.map(|it| it.failure.cause);
        Findings {
            failed: self.failed.filter(|it| Some(it.failure.cause) == cause),
            denied: self.denied.filter(|_| other.denied.is_some()),
        }
    }
}

/// The sessions that began with its prompt in its folder while it ran, less those that fit it worse than another.
fn candidates(history: &History, agent: &Entry, run: &Run) -> Vec<Transcript> {
    // Some agents put a prompt in quotes, and escape those that it has.
    let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
    let prompt = letters(&run.prompt);
    let fit = |session: &Transcript| {
        let asked = session.items.iter().find_map(|item| match &item.body {
            Body::Message { role: Role::User, text, .. } if item.at + ROUNDING >= run.began => {
                Some(letters(text)).filter(|asked| asked.contains(&prompt))
            }
            _ => None,
        })?;
        let outcome = session.last_turn.as_ref().and_then(|turn| turn.outcome);
        Some((asked == prompt, outcome.is_some(), (outcome == Some(Outcome::Failed)) != run.exited_well))
    };
    let listed = history.list(&[agent], Some(&run.folder), SESSIONS_SEARCHED).items;
    let recent = listed.iter().filter(|it| it.updated >= run.began);
    let mut sessions: Vec<_> = recent.filter_map(|it| history.show(agent, &it.id).ok()).collect();
    let best = sessions.iter().filter_map(fit).max();
    sessions.retain(|session| best.is_some() && fit(session) == best);
    sessions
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_twin_run_lends_neither_its_failure_nor_its_denial() {
        let troubled = || Findings {
            failed: Some(FailedTurn { failure: Failure::default(), detail: None, at: Millis(1) }),
            denied: Some("it was denied sh".into()),
        };
        let told = |findings: Findings| (findings.failed.is_some(), findings.denied.is_some());
        assert_eq!(told(troubled().shared_with(Findings::default())), (false, false));
        assert_eq!(told(Findings::default().shared_with(troubled())), (false, false));
        assert_eq!(told(troubled().shared_with(troubled())), (true, true));
    }
}
