//! Putting an agent's command under an access level, for panes and for `hive exec` alike.

use std::path::Path;

use hive_agents::confine::{Plan, Terms};
use hive_catalog::manifest::Agent;
use hive_catalog::{Registry, find_on_path};
use hive_config::Places;
use hive_holder::LaunchError;
use hive_os::own::own_program;
use hive_protocol::methods::AccessLevel;
use hive_protocol::{Code, Error};
use serde::{Deserialize, Serialize};

use crate::base::Environment;

/// Settled at the first launch. Nothing that the agent writes later, such as its journal, can move it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confined {
    pub level: AccessLevel,
    pub agent: String,
    pub folder: String,
}

/// A confinement that has yet to be tried.
pub struct Fence {
    level: AccessLevel,
    plan: Plan,
    env: Environment,
}

impl Confined {
    /// None for the level that limits nothing.
    pub fn at(level: Option<AccessLevel>, agent: &str, folder: &str) -> Option<Confined> {
        let level = level.filter(|level| *level != AccessLevel::FullAccess)?;
        Some(Confined { level, agent: agent.to_owned(), folder: folder.to_owned() })
    }

    /// Adds to `env` what the agent needs when confined. It can reach a daemon only if it `has_hooks`.
    pub fn fence(
        &self,
        registry: &Registry,
        places: &Places,
        env: &mut Environment,
        has_hooks: bool,
    ) -> Result<Fence, Error> {
        let agent = self.agent_in(registry)?;
        env.extend(agent.confinement.env.iter().cloned());
        env.remove("HIVE_TOKEN");
        if has_hooks {
            env.insert("HIVE_SOCKET_PATH".to_owned(), places.hook_socket().display().to_string());
        }
        let daemons = Places::all(&places.unnamed_paths).into_iter().chain([places.clone()]);
        let plan = Plan::new(Terms {
            agent,
            registry,
            folder: Path::new(&self.folder),
            may_change_folder: self.level == AccessLevel::Workspace,
            env,
            paths: &places.paths,
            sockets: daemons.map(|it| it.paths.runtime).collect(),
            hook_folder: places.hook_socket().parent().filter(|_| has_hooks).map(Path::to_owned),
        });
        Ok(Fence { level: self.level, plan, env: env.clone() })
    }

    fn agent_in<'a>(&self, registry: &'a Registry) -> Result<&'a Agent, Error> {
        let found =
            registry.find(&self.agent).map_err(|error| Code::UnsupportedAgent.error(error.to_string()))?;
        Ok(&found.agent)
    }
}

impl Fence {
    /// `argv` behind the confinement, once that is known to hold here. It blocks.
    pub fn around(self, argv: Vec<String>) -> Result<Vec<String>, Error> {
        let (program, path) = (&argv[0], self.env.get("PATH").map_or("", String::as_str));
        if !program.contains('/') && find_on_path(program, path.as_ref()).is_none() {
            return Err(
                Code::UnsupportedCapability.error(LaunchError::MissingCommand(program.clone()).to_string())
            );
        }
        let refuse = |why: String| {
            let why = format!("{} cannot be enforced: {why}", self.level.as_str());
            Code::UnsupportedCapability.error(why).with("access", self.level.as_str())
        };
        let hive = own_program().map_err(|error| refuse(error.to_string()))?;
        self.plan.rehearse(&hive, &self.env).map_err(refuse)?;
        Ok([self.plan.prefix(&hive).map_err(|error| refuse(error.to_string()))?, argv].concat())
    }
}
