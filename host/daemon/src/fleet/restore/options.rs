//! The options that were changed inside a session, in the launch that continues it.

use hive_catalog::Chosen;
use hive_protocol::{Code, Error};

use crate::pane::{ChangedOptions, OptionChange};

#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    /// The agent resumes the session in a terminal, and so finds what it has stored there.
    SameSession,
    /// A fork, an adapter or a new session, which start from the agent's settings.
    Elsewhere,
}

/// The command line that would have started the agent as it is now. Fails where it might then be allowed more.
pub fn present_argv(
    chosen: &Chosen<'_>,
    argv: &[String],
    changes: &ChangedOptions,
    sequel: Sequel,
) -> Result<Vec<String>, Error> {
    let (agent, mut argv) = (&chosen.entry.agent, argv.to_vec());
    for option in agent.changeable_options() {
        let value = match changes.get(&option.id) {
            None => continue,
            Some(OptionChange::Shown(value)) => Some(value.as_str()),
            Some(OptionChange::Stored) if sequel == Sequel::SameSession => None,
            Some(_) if option.is_neutral() => continue,
            Some(_) => {
                let id = option.id.as_str();
                let why = format!("its {id} may have been narrowed in the session, which hive cannot repeat");
                return Err(Code::Conflict.error(why).with("option", id));
            }
        };
        let own = argv.split_off(argv.len() - chosen.own_args(&argv).len());
        argv.extend(agent.with_option(&own, option, value));
    }
    Ok(argv)
}

/// For a restart that someone asks for: `args` decide, and the first flags stand for what is not known.
pub fn keep_uncontested(changes: &mut ChangedOptions, chosen: &Chosen<'_>, args: &[String]) {
    let agent = &chosen.entry.agent;
    let is_given = |id: &str| agent.option(id).is_ok_and(|option| agent.sets(args, option));
    changes.retain(|id, change| *change != OptionChange::Unknown && !is_given(id));
}
