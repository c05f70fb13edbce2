//! The options that were changed inside a session, in the launch that continues it.

use hive_catalog::Chosen;
use hive_catalog::manifest::{Bearing, LaunchOption};
use hive_protocol::{Code, Error};

use crate::base::is_withheld;
use crate::pane::{OptionChange, Revival};

#[derive(Clone, Copy, PartialEq)]
pub enum Sequel {
    /// The agent resumes the session in a terminal, and so finds what it has stored there.
    SameSession,
    /// A fork, an adapter or a new session, which start from the agent's settings.
    Elsewhere,
}

/// The command line that would have started the agent as it is now. Fails where it might then be allowed more.
pub fn present_argv(chosen: &Chosen<'_>, revival: &Revival, sequel: Sequel) -> Result<Vec<String>, Error> {
    let (agent, mut argv) = (&chosen.entry.agent, revival.argv.clone().unwrap_or_default());
    let (mut lost, mut stored) = (Vec::new(), Vec::new());
    for option in agent.changeable_options() {
        let doubtful = Some(option.id.as_str()).filter(|_| !option.is_neutral());
        match (revival.options.get(&option.id), sequel) {
            (None, _) | (Some(OptionChange::Undone(_)), Sequel::Elsewhere) => {}
            (Some(OptionChange::Shown(value) | OptionChange::Undone(value)), _) => {
                set(chosen, &mut argv, option, Some(value));
            }
            (Some(OptionChange::Stored), Sequel::SameSession) => {
                set(chosen, &mut argv, option, None);
                stored.extend(doubtful);
            }
            (Some(OptionChange::Stored | OptionChange::Unknown), _) => lost.extend(doubtful),
        }
    }
    // A flag of which nothing is known may outrank what the session has stored.
    if agent.bearings(chosen.own_args(&argv)).any(|(_, bearing)| bearing == Bearing::Unknown) {
        lost.extend(stored);
    }
    if lost.is_empty() {
        return Ok(argv);
    }
    let why = format!(
        "its {} may have been narrowed in the session, which hive cannot repeat; once it has ended, \
         `hive ctl restart {} -- ARGUMENTS` sets that anew",
        lost.join(" and "),
        revival.pane
    );
    Err(Code::Conflict.error(why).with("options", lost))
}

/// For a restart that someone asks for: `args` decide, and the first flags stand for what is not known.
pub fn make_way_for(args: &[String], chosen: &Chosen<'_>, revival: &mut Revival) {
    let agent = &chosen.entry.agent;
    for option in agent.options.iter().filter(|option| agent.sets(args, option)) {
        revival.options.remove(&option.id);
        let Some(argv) = &mut revival.argv else { continue };
        let mut rest = argv.clone();
        set(chosen, &mut rest, option, None);
        // A value that may hold a key stays, to be compared with the one that is brought.
        if argv.iter().all(|word| !is_withheld(word) || rest.contains(word)) {
            *argv = rest;
        }
    }
    revival.options.retain(|_, change| *change != OptionChange::Unknown);
    if present_argv(chosen, revival, Sequel::SameSession).is_err() {
        revival.options.retain(|_, change| *change != OptionChange::Stored);
    }
}

fn set(chosen: &Chosen<'_>, argv: &mut Vec<String>, option: &LaunchOption, value: Option<&str>) {
    let own = argv.split_off(argv.len() - chosen.own_args(argv).len());
    argv.extend(chosen.entry.agent.with_option(&own, option, value));
}
