//! The command line of a run that answers one prompt and exits, for `hive exec` and for workers.

use hive_catalog::manifest::Access;
use hive_catalog::{Invocation, Registry, Wish};
use hive_protocol::methods::AccessLevel;
use hive_protocol::{Code, Error};

use super::launch::{install_advice, refusal};
use crate::base::{invalid, random};

/// Limit on tasks and schedules: bytes of a one-shot run's prompt. A longer one is refused.
///
/// Linux refuses an argument of 128 KiB.
pub const MAX_PROMPT_BYTES: usize = 100 * 1024;

const LEVELS: [(AccessLevel, Access); 3] = [
    (AccessLevel::ReadOnly, Access::ReadOnly),
    (AccessLevel::Workspace, Access::Workspace),
    (AccessLevel::FullAccess, Access::Full),
];

pub struct OneShot {
    pub agent: String,
    pub level: AccessLevel,
    pub prompt: String,
    pub invocation: Invocation,
    /// To follow the message that its program was not found.
    pub advice: String,
}

impl OneShot {
    /// Stored options and a profile's arguments are left out, since any of them may lift the level's limits.
    pub fn plan(
        registry: &Registry,
        wish: &Wish<'_>,
        level: AccessLevel,
        prompt: &str,
    ) -> Result<OneShot, Error> {
        let chosen = registry.choose(wish).map_err(refusal)?;
        let agent = &chosen.entry.agent;
        let offered = LEVELS.into_iter().filter_map(|(level, access)| {
            let (_, template) = agent.commands.one_shot.iter().find(|(known, _)| *known == access)?;
            Some((level, access, template))
        });
        let Some((_, access, template)) = offered.clone().find(|(known, ..)| *known == level) else {
            let names: Vec<_> = offered.map(|(level, ..)| level.as_str()).collect();
            return Err(Code::UnsupportedCapability.error(match names[..] {
                [] => format!("{} has no one-shot mode", agent.id),
                _ => {
                    format!(
                        "{} has no one-shot command for {}; it offers {}",
                        agent.id,
                        level.as_str(),
                        names.join(", ")
                    )
                }
            }));
        };
        check_prompt(prompt)?;
        let mut invocation =
            agent.one_shot(access, prompt, &random::uuid()).map_err(|error| invalid(error.to_string()))?;
        if let Some(profile) = wish.profile.and_then(|name| registry.settings().profiles.get(name)) {
            hive_catalog::apply_profile(profile, &mut invocation);
            // Some agents take the level from a variable, which no profile may replace.
            invocation.env.extend(template.env.iter().cloned());
        }
        Ok(OneShot {
            agent: agent.id.clone(),
            level,
            prompt: prompt.to_owned(),
            invocation,
            advice: install_advice(agent),
        })
    }
}

fn check_prompt(prompt: &str) -> Result<(), Error> {
    if prompt.len() > MAX_PROMPT_BYTES {
        let limit = MAX_PROMPT_BYTES / 1024;
        return Err(Code::InputTooLarge.error(format!("a one-shot prompt is {limit} KiB at most")));
    }
    if prompt.trim().is_empty() || prompt.contains('\0') {
        return Err(invalid("the prompt is empty or holds a NUL"));
    }
    Ok(())
}
