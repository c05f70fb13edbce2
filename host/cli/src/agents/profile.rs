//! `hive agents profile`.

use clap::{Args, Subcommand};
use hive_catalog::powers::command_line;
use hive_config::{Paths, Profile};
use serde_json::{Value, json};

use super::choices::{Choices, parse_pair, unique};
use super::lookup;
use super::settings::{check_choices, update};
use crate::failure::Failure;
use crate::output::{Outcome, Output, table};

/// Limit on manifests: characters of a profile's name. A longer one is refused.
const LONGEST_NAME: usize = 40;

#[derive(Subcommand)]
pub enum Verb {
    /// Add a profile, for `hive new --profile`
    Add(Addition),
    /// List the profiles, without the values of their variables
    List,
    /// Remove a profile
    Remove {
        /// The profile's name
        #[arg(value_name = "PROFILE")]
        name: String,
    },
}

#[derive(Args)]
pub struct Addition {
    /// The profile's name
    name: String,
    /// The agent that it launches
    #[arg(long, value_name = "AGENT")]
    agent: String,
    /// Runs in place of the agent's program; repeat it for each word
    #[arg(long, value_name = "WORD", allow_hyphen_values = true)]
    command: Vec<String>,
    /// A variable to set
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_pair)]
    env: Vec<(String, String)>,
    #[command(flatten)]
    choices: Choices,
    /// Replace a profile of the same name
    #[arg(long)]
    replace: bool,
    /// More arguments for the agent
    #[arg(last = true)]
    args: Vec<String>,
}

pub fn run(verb: Verb, paths: &Paths, output: Output) -> Outcome {
    match verb {
        Verb::Add(addition) => addition.run(paths, output),
        Verb::List => {
            let registry = lookup::registry(paths);
            let profiles = &registry.settings().profiles;
            let data = profiles.iter().map(|(name, profile)| describe(name, profile)).collect();
            output.data(data, || table(profiles.iter().map(cells)))
        }
        Verb::Remove { name } => {
            let mut removed = None;
            update(paths, |settings| removed = settings.profiles.remove(&name))?;
            let missing =
                || format!("no profile is named {name:?}{}", crate::mistyped::profile_hint(paths, &name));
            removed.ok_or_else(|| Failure::new("NOT_FOUND", missing()))?;
            output.data(json!({"name": name}), || format!("removed the profile {name}"))
        }
    }
}

impl Addition {
    fn run(mut self, paths: &Paths, output: Output) -> Outcome {
        let refuse = |message: String| Failure::new("BAD_REQUEST", message);
        let name = self.name;
        let is_allowed = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        if !name.starts_with(char::is_alphanumeric)
            || name.chars().count() > LONGEST_NAME
            || !name.chars().all(is_allowed)
        {
            return Err(refuse(format!(
                "{name:?} cannot name a profile: use up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`"
            )));
        }
        if let Some(program) = self.command.first_mut() {
            if program.contains('/') {
                // A pane starts in any folder.
                *program = std::path::absolute(&*program)?.display().to_string();
            }
            if program.is_empty() || (program.contains(' ') && !std::path::Path::new(program).is_file()) {
                return Err(refuse(format!(
                    "{program:?} is not a program; give each word its own --command"
                )));
            }
        }
        let registry = lookup::registry(paths);
        let entry = lookup::find(&registry, &self.agent)?;
        let profile = Profile {
            agent: entry.id().to_owned(),
            command: self.command,
            args: self.args,
            env: unique(self.env)?,
            options: self.choices.by_id()?,
        };
        check_choices(entry, &profile.options)?;
        let mut is_taken = false;
        update(paths, |settings| {
            is_taken = !self.replace && settings.profiles.get(&name).is_some_and(|known| *known != profile);
            if !is_taken {
                settings.profiles.insert(name.clone(), profile.clone());
            }
        })?;
        if is_taken {
            return Err(refuse(format!("the profile {name} exists; give --replace to change it")));
        }
        output.data(describe(&name, &profile), || format!("start it with: hive new --profile {name}"))
    }
}

/// The values of variables are left out, because they are often keys.
fn describe(name: &str, profile: &Profile) -> Value {
    json!({
        "name": name,
        "agent": profile.agent,
        "command": profile.command,
        "args": profile.args,
        "env": profile.env.keys().collect::<Vec<_>>(),
        "options": profile.options,
    })
}

fn cells((name, profile): (&String, &Profile)) -> [String; 4] {
    let env = profile.env.keys().map(|name| format!("{name}=…"));
    let options = profile.options.iter().map(|(id, value)| format!("{id}={value}"));
    let launch = env.chain(profile.command.clone()).chain(profile.args.clone());
    [name.clone(), profile.agent.clone(), command_line(launch), command_line(options)]
}
