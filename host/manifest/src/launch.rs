//! The command lines of an agent. Nothing here passes through a shell.

use std::collections::BTreeMap;

use crate::prompt::PLACEHOLDER as PROMPT;
use crate::{Access, Agent, LaunchOption, PromptDelivery, Template};

pub(crate) const ID: &str = "{id}";

/// The chosen value of each option, by its id.
pub type Choices = BTreeMap<String, String>;

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub choices: Choices,
    /// Options with no choice take their `unattended` value.
    pub unattended: bool,
    /// The user's own arguments.
    pub args: Vec<String>,
    /// A fresh id, for an agent that accepts one.
    pub new_session: Option<String>,
    /// Used only by an agent that takes its prompt as an argument.
    pub prompt: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// Starts with the agent's `bin`.
    pub argv: Vec<String>,
    /// Added to the caller's environment.
    pub env: Vec<(String, String)>,
    /// The session that the process will have, where its arguments decide that.
    pub session: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    #[error("{agent} has no {what}")]
    Unsupported { agent: String, what: &'static str },
    #[error("{0:?} cannot be a session id: it is empty, starts with a dash or holds a control character")]
    BadSessionId(String),
    #[error("{0} would read a prompt that starts with a dash as an option")]
    PromptLikeFlag(String),
}

impl Agent {
    /// `spawn.args`, the options in the manifest's order, the session's id, the user's arguments, the prompt.
    pub fn launch(&self, launch: &Launch) -> Result<Invocation, LaunchError> {
        let mut args = self.option_args(launch);
        let start = self.commands.start.as_ref().filter(|start| {
            !args.iter().chain(&launch.args).any(|arg| start.unless.iter().any(|flag| flag == flag_of(arg)))
        });
        let mut session = None;
        if let (Some(start), Some(id)) = (start, &launch.new_session) {
            args.extend(fill(&start.args, ID, checked_id(id)?));
            session = Some(id.clone());
        }
        args.extend(launch.args.iter().cloned());
        if let Some(prompt) =
            launch.prompt.as_ref().filter(|_| self.caps.prompt_delivery == PromptDelivery::Argv)
        {
            let (template, mut prompt) = (&self.prompt.first_args, self.prompt.first_argument(prompt));
            let before = template.iter().position(|arg| arg == PROMPT).unwrap_or(0);
            self.check_prompt(&prompt, &[&args, &template[..before]].concat())?;
            // A single word could name a subcommand, such as `logout`.
            if template.first().is_some_and(|it| it == PROMPT) && !prompt.contains(char::is_whitespace) {
                prompt.push(' ');
            }
            args.extend(if template.is_empty() { vec![prompt] } else { fill(template, PROMPT, &prompt) });
        }
        Ok(Invocation { session, ..self.interactive(args, &[]) })
    }

    pub fn option_args(&self, launch: &Launch) -> Vec<String> {
        self.options.iter().flat_map(|option| option.args(launch)).collect()
    }

    /// Continues a session. `earlier` are the arguments of its last launch, without the program.
    pub fn resume(&self, session: &str, earlier: &[String]) -> Result<Invocation, LaunchError> {
        let invocation =
            self.reopen(self.offered(&self.commands.resume, "resume command")?, session, earlier)?;
        Ok(Invocation { session: Some(session.to_owned()), ..invocation })
    }

    /// Starts a new session from a copy of another. `earlier` is as in [`Agent::resume`].
    pub fn fork(&self, session: &str, earlier: &[String]) -> Result<Invocation, LaunchError> {
        self.reopen(self.offered(&self.commands.fork, "fork command")?, session, earlier)
    }

    /// `new_session` is a fresh id, for a template that takes one.
    pub fn one_shot(
        &self,
        access: Access,
        prompt: &str,
        new_session: &str,
    ) -> Result<Invocation, LaunchError> {
        let found = self.commands.one_shot.iter().find(|(level, _)| *level == access);
        let (_, template) =
            found.ok_or_else(|| self.unsupported("one-shot command for that access level"))?;
        let before = template.args.iter().position(|arg| arg == PROMPT).unwrap_or(0);
        let prompt = self.prompt.argument(prompt);
        self.check_prompt(&prompt, &template.args[..before])?;
        let args = fill(&fill(&template.args, ID, checked_id(new_session)?), PROMPT, &prompt);
        let session = template.args.iter().any(|arg| arg == ID).then(|| new_session.to_owned());
        Ok(Invocation { session, ..self.invocation(args, &template.env) })
    }

    /// Puts arguments of hive's own first, but after the fixed ones, which may name an interpreter's script.
    pub fn add_args(&self, argv: &mut Vec<String>, args: impl IntoIterator<Item = String>) {
        let fixed = &self.spawn.args;
        let at = 1 + if argv[1..].starts_with(fixed) { fixed.len() } else { 0 };
        argv.splice(at..at, args);
    }

    pub fn speaks_acp(&self) -> bool {
        self.commands.acp.is_some() || self.acp_program().is_some()
    }

    /// The program that speaks ACP for the agent, if that is not its own.
    pub fn acp_program(&self) -> Option<&str> {
        let adapter = self.commands.acp_adapter.as_ref().map(|adapter| adapter.bin.as_str());
        adapter.or(self.commands.acp_bin.as_deref())
    }

    /// [`Agent::acp_program`] has yet to take the place of its own.
    pub fn acp(&self) -> Result<Invocation, LaunchError> {
        if self.commands.acp.is_none() && self.speaks_acp() {
            return Ok(self.invocation(Vec::new(), &[]));
        }
        let template = self.offered(&self.commands.acp, "ACP command")?;
        Ok(self.invocation(template.args.clone(), &template.env))
    }

    fn reopen(
        &self,
        template: &Template,
        session: &str,
        earlier: &[String],
    ) -> Result<Invocation, LaunchError> {
        let mut args = fill(&template.args, ID, checked_id(session)?);
        args.extend(self.carried_args(earlier.strip_prefix(self.spawn.args.as_slice()).unwrap_or(earlier)));
        Ok(self.interactive(args, &template.env))
    }

    fn interactive(&self, mut args: Vec<String>, env: &[(String, String)]) -> Invocation {
        let fixed = &self.spawn.args;
        // Many CLIs refuse a flag that is given twice.
        let is_repeated = fixed.first().is_some_and(|first| first.starts_with('-'))
            && args.windows(fixed.len()).any(|window| window == fixed);
        if !is_repeated {
            args.splice(..0, fixed.iter().cloned());
        }
        self.invocation(args, env)
    }

    fn invocation(&self, mut argv: Vec<String>, env: &[(String, String)]) -> Invocation {
        argv.insert(0, self.bin.clone());
        Invocation { argv, env: [&self.env, env].concat(), session: None }
    }

    fn check_prompt(&self, prompt: &str, before: &[String]) -> Result<(), LaunchError> {
        if prompt.starts_with('-') && !before.iter().any(|arg| arg == "--") {
            return Err(LaunchError::PromptLikeFlag(self.id.clone()));
        }
        Ok(())
    }

    fn offered<'a>(
        &self,
        template: &'a Option<Template>,
        what: &'static str,
    ) -> Result<&'a Template, LaunchError> {
        template.as_ref().ok_or_else(|| self.unsupported(what))
    }

    fn unsupported(&self, what: &'static str) -> LaunchError {
        LaunchError::Unsupported { agent: self.id.clone(), what }
    }
}

impl LaunchOption {
    /// The value in force, if any.
    pub fn value<'a>(&'a self, launch: &'a Launch) -> Option<&'a str> {
        let chosen = launch.choices.get(&self.id).filter(|value| !value.is_empty());
        let chosen = chosen.or(self.unattended.as_ref().filter(|_| launch.unattended));
        let value = chosen.filter(|value| *value != "default").or(self.default.as_ref())?;
        (!value.starts_with('-')).then_some(value)
    }

    fn args(&self, launch: &Launch) -> Vec<String> {
        // The user's own flag wins over a stored or default choice.
        let is_overridden = launch.args.iter().any(|arg| Some(flag_of(arg)) == self.flag.as_deref());
        self.value(launch).filter(|_| !is_overridden).map(|value| self.args_for(value)).unwrap_or_default()
    }

    pub(crate) fn args_for(&self, value: &str) -> Vec<String> {
        match (self.values.iter().find(|(known, _)| known == value), &self.flag) {
            (Some((_, args)), _) => args.clone(),
            (None, Some(flag)) => vec![flag.clone(), value.to_owned()],
            (None, None) => Vec::new(),
        }
    }
}

/// An argument without its `=value`.
pub fn flag_of(arg: &str) -> &str {
    arg.split_once('=').map_or(arg, |(flag, _)| flag)
}

fn checked_id(id: &str) -> Result<&str, LaunchError> {
    if id.is_empty() || id.starts_with('-') || id.contains(crate::plain::steers) {
        return Err(LaunchError::BadSessionId(id.to_owned()));
    }
    Ok(id)
}

fn fill(template: &[String], placeholder: &str, value: &str) -> Vec<String> {
    template.iter().map(|arg| if arg == placeholder { value } else { arg }.to_owned()).collect()
}
