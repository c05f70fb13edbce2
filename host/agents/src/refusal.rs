//! Whether a one-shot run was denied a tool. Agents exit with 0 all the same, so their journals have to tell.

use std::path::Path;

use hive_catalog::Entry;
use hive_runtime::Outcome;

use crate::history::{Body, History, Item, Millis, Role};

/// How the kernel's refusal reads, in any agent's output.
const CONFINED: [&str; 2] = ["read-only file system", "erofs"];
/// Other runs in the same folder may have ended since.
const SESSIONS_SEARCHED: usize = 8;
const LONGEST_QUOTE: usize = 200;

/// The first call that was refused, for a person, in the session that `prompt` began in `folder` after `since`.
pub fn find(history: &History, agent: &Entry, folder: &Path, prompt: &str, since: Millis) -> Option<String> {
    let sessions = history.list(&[agent], Some(folder), SESSIONS_SEARCHED).items;
    let is_the_prompt = |item: &Item| {
        // Some agents put it in quotes, and escape those that it has.
        let letters = |text: &str| text.chars().filter(|it| it.is_alphanumeric()).collect::<String>();
        matches!(&item.body, Body::Message { role: Role::User, text, .. } if letters(text).contains(&letters(prompt)))
    };
    let transcripts =
        sessions.iter().filter(|it| it.updated >= since).filter_map(|it| history.show(agent, &it.id).ok());
    let items =
        transcripts.map(|transcript| transcript.items).find(|items| items.iter().any(is_the_prompt))?;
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
