//! The agent that takes over, and the environment that it gets.

use hive_catalog::{Chosen, Registry, Wish, find_on_path};
use hive_protocol::{Code, Error};
use serde::{Deserialize, Serialize};

use crate::base::{Environment, Surroundings};
use crate::fleet::Fleet;
use crate::fleet::launch::{install_advice, refusal};

#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub agent: String,
    pub profile: Option<String>,
    pub surroundings: Surroundings,
}

impl Target {
    /// Fails unless it could start there.
    pub fn new(
        fleet: &Fleet,
        cwd: &str,
        agent: Option<&str>,
        profile: Option<String>,
        env: &Environment,
    ) -> Result<Target, Error> {
        let (registry, path) =
            (fleet.fresh_registry_in(cwd), env.get("PATH").map_or("", String::as_str).as_ref());
        let chosen = registry.choose(&Wish { agent, profile: profile.as_deref(), path }).map_err(refusal)?;
        let agent = &*chosen.entry.agent;
        if chosen.profile().is_none_or(|it| it.command.is_empty()) && find_on_path(&agent.bin, path).is_none()
        {
            let why = format!("{:?} was not found{}", agent.bin, install_advice(agent));
            return Err(Code::UnsupportedCapability.error(why));
        }
        let set_anew = chosen.profile().into_iter().flat_map(|it| it.env.keys());
        let surroundings = fleet.vault.seal(env, &[agent]).doing_without(set_anew);
        Ok(Target { agent: agent.id.clone(), profile, surroundings })
    }

    pub fn chosen<'a>(&self, registry: &'a Registry) -> Result<Chosen<'a>, Error> {
        let wish = Wish { agent: Some(&self.agent), profile: self.profile.as_deref(), ..Wish::default() };
        registry.choose(&wish).map_err(refusal)
    }

    pub fn is_account(&self, agent: Option<&str>, profile: Option<&str>) -> bool {
        agent == Some(&self.agent) && profile == self.profile.as_deref()
    }
}
