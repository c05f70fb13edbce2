//! Binding an agent whose files name no process.

use crate::{Agent, Bond, Millis, Process, Prompt, Result, now};

/// Fewer letters than this could be a part of any prompt.
const TELLING: usize = 8;
/// A session that holds the words of a prompt only after this long has them from somebody else.
const TIME_TO_STORE: Millis = 120_000;

/// A prompt that an agent has stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredPrompt {
    /// The session that holds it.
    pub session: String,
    /// What was typed.
    pub text: String,
}

impl Prompt {
    /// Whether the agent would have stored it so. An input box wraps a long text, and shows only a part of it.
    pub fn is_stored_as(&self, stored: &str) -> bool {
        let [sent, stored] = [&*self.text, stored].map(|text| text.split_whitespace().collect::<String>());
        sent == stored || (sent.len() >= TELLING && stored.contains(&sent))
    }
}

impl Bond {
    /// Binds to the session that a hook has named, or else to the one that holds the pane's latest prompt. Until
    /// another does, the pane stays in that session, or in the one that it was launched with.
    ///
    /// It needs the grant `prompts`. `stored_since` gives the prompts that were stored in the process's folder at or
    /// after a time, and watches for more. `resume` are the flags that name a session on the command line.
    pub fn by_prompt(
        agent: &dyn Agent,
        resume: &[&str],
        stored_since: impl Fn(&Process, Millis) -> Result<Vec<StoredPrompt>>,
    ) -> Result<Self> {
        if let Some(session) = agent.announced_session() {
            return Ok(Self::checked(session, "a hook"));
        }
        let process = agent.processes().into_iter().next().ok_or("the agent has exited")?;
        let (sent, bound) = (agent.last_prompt(), agent.bound_session());
        let mut holders = Vec::new();
        if let Some(sent) = sent.as_ref().filter(|it| now() < it.at + TIME_TO_STORE) {
            let stored = stored_since(&process, sent.at)?.into_iter();
            holders = sessions(
                stored.filter(|it| sent.is_stored_as(&it.text) && !sent.taken.contains(&it.session)),
            );
        }
        let launched = || agent.launch_session().or(process.flag(resume).map(str::to_owned));
        Ok(match (&holders[..], bound.filter(|it| holders.is_empty() || holders.contains(it))) {
            ([session], _) => {
                Self::checked(session.clone(), "its pane's latest prompt, which that session holds")
            }
            (_, Some(session)) => Self::checked(session, "its pane's earlier prompts or its command line"),
            ([_, _, ..], None) => {
                Self::NotBound("several sessions in its folder hold its pane's latest prompt".into())
            }
            ([], None) => match (launched(), sent) {
                (Some(session), _) => Self::checked(session, "its command line"),
                (None, Some(_)) => Self::NotBound("no session holds its pane's latest prompt".into()),
                (None, None) => guess(sessions(stored_since(&process, process.started)?.into_iter())),
            },
        })
    }
}

fn guess(mut used: Vec<String>) -> Bond {
    match used.pop().filter(|_| used.is_empty()) {
        Some(session) => {
            Bond::Guess { session, evidence: "the only session used in its folder since it started".into() }
        }
        None => Bond::NotBound("its session is found by the next prompt that it is sent in a pane".into()),
    }
}

fn sessions(prompts: impl Iterator<Item = StoredPrompt>) -> Vec<String> {
    let mut sessions = Vec::new();
    for StoredPrompt { session, .. } in prompts {
        if !sessions.contains(&session) {
            sessions.push(session);
        }
    }
    sessions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{FakeAgent, Home};
    use crate::{Binding, Files, Sink};

    static START: std::sync::LazyLock<Millis> = std::sync::LazyLock::new(now);

    struct Wren;

    impl Binding for Wren {
        fn bind(agent: &dyn Agent, _: &dyn Files, _: &mut dyn Sink) -> Result<Bond> {
            let stored = [
                ("old", 1, "go on"),
                ("a", 5, "fix the\ntests, please"),
                ("b", 6, "go on"),
                ("c", 7, "go on"),
            ];
            Bond::by_prompt(agent, &["--id"], |_, since| {
                let since = stored.iter().filter(|(_, at, _)| *START + at >= since);
                Ok(since
                    .map(|&(session, _, text)| StoredPrompt { session: session.into(), text: text.into() })
                    .collect())
            })
        }
    }

    fn bound(agent: &FakeAgent) -> Option<String> {
        let home = Home::from_manifest("provider: {grants: {prompts: true}}");
        match home.bind::<Wren>(agent).unwrap().0 {
            Bond::Exact { session, .. } => Some(session),
            _ => None,
        }
    }

    fn sent(text: &str, at: Millis) -> FakeAgent {
        FakeAgent::new(7, &["wren"]).prompted(text, *START + at)
    }

    #[test]
    fn only_one_session_that_has_held_the_words_since_they_were_sent_is_exact() {
        assert_eq!(bound(&sent("fix the tests, please", 4)).as_deref(), Some("a"));
        assert_eq!(bound(&sent("tests, please", 4)).as_deref(), Some("a"));
        assert_eq!(bound(&sent("go on", 7)).as_deref(), Some("c"));
        for agent in
            [sent("fix the tests, please", 6), sent("fix", 4), sent("go on", 4), FakeAgent::new(7, &["wren"])]
        {
            assert_eq!(bound(&agent), None, "{agent:?}");
        }
    }

    #[test]
    fn another_panes_session_is_left_to_it() {
        let mut agent = sent("go on", 4);
        agent.last_prompt.as_mut().unwrap().taken.push("b".into());
        assert_eq!(bound(&agent).as_deref(), Some("c"));
    }

    #[test]
    fn a_pane_stays_in_its_session_until_a_prompt_shows_in_another() {
        let after = |text| bound(&FakeAgent { bound_session: Some("b".into()), ..sent(text, 4) });
        assert_eq!(
            [after("go on"), after("/help"), after("fix the tests")].map(Option::unwrap),
            ["b", "b", "a"]
        );
        assert_eq!(bound(&FakeAgent::new(7, &["wren", "--id=old"])).as_deref(), Some("old"));
    }
}
