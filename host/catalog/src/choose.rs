//! From what a user asks for, and their settings, to one agent and its command line.

use std::ffi::OsStr;

use hive_config::Profile;
use hive_manifest::{ChoiceError, Choices, Invocation, Launch, LaunchError};

use crate::{Entry, LookupError, Registry, Source, find_on_path};

/// What a spawn asks for.
#[derive(Clone, Debug, Default)]
pub struct Wish<'a> {
    pub agent: Option<&'a str>,
    pub profile: Option<&'a str>,
    /// The caller's `PATH`.
    pub path: &'a OsStr,
}

pub struct Chosen<'a> {
    pub entry: &'a Entry,
    profile: Option<&'a Profile>,
    stored: Option<&'a Choices>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ChooseError {
    #[error(transparent)]
    Lookup(#[from] LookupError),
    #[error("the default agent cannot start: {0}")]
    Default(LookupError),
    #[error("no profile is named {0:?}; `hive agents profile list` shows them")]
    UnknownProfile(String),
    #[error("the profile {profile:?} is for {its}, not for {asked}")]
    OtherAgent { profile: String, its: String, asked: String },
    #[error("no agent's program is on PATH; `hive agents list` shows those that hive knows")]
    NoneFound,
}

impl Registry {
    /// The agent named, else the profile's, else the default, else the first one on `PATH`.
    pub fn choose(&self, wish: &Wish<'_>) -> Result<Chosen<'_>, ChooseError> {
        let settings = self.settings();
        let profile_named = |name: &str| {
            settings.profiles.get(name).ok_or_else(|| ChooseError::UnknownProfile(name.to_owned()))
        };
        let profile = wish.profile.map(profile_named).transpose()?;
        let named = wish.agent.or(profile.map(|profile| profile.agent.as_str()));
        let entry = match (named, &settings.default_agent) {
            (Some(name), _) => self.spawnable(name)?,
            (None, Some(name)) => self.spawnable(name).map_err(ChooseError::Default)?,
            (None, None) => self.first_found(wish.path).ok_or(ChooseError::NoneFound)?,
        };
        if let Some(other) = profile.filter(|it| self.get(&it.agent).map(Entry::id) != Some(entry.id())) {
            return Err(ChooseError::OtherAgent {
                profile: wish.profile.unwrap_or_default().to_owned(),
                its: other.agent.clone(),
                asked: entry.id().to_owned(),
            });
        }
        Ok(Chosen { entry, profile, stored: self.stored_choices(entry) })
    }

    /// Never a repository's agent, which runs only when someone names it.
    pub fn first_found(&self, path: &OsStr) -> Option<&Entry> {
        self.entries().iter().find(|entry| {
            let may_start = entry.source != Source::Repository && entry.is_spawnable();
            may_start && find_on_path(&entry.agent.bin, path).is_some()
        })
    }

    pub fn stored_choices(&self, entry: &Entry) -> Option<&Choices> {
        let options = &self.settings().options;
        let by_alias =
            || options.iter().find(|(name, _)| self.get(name).is_some_and(|it| it.id() == entry.id()));
        options.get(entry.id()).or_else(|| by_alias().map(|(_, choices)| choices))
    }
}

impl Chosen<'_> {
    pub fn profile(&self) -> Option<&Profile> {
        self.profile
    }

    /// Puts the profile's choices and the stored ones beneath those of `launch`, and the profile's
    /// arguments before its own.
    pub fn complete(&self, mut launch: Launch) -> Result<Launch, ChoiceError> {
        let agent = &self.entry.agent;
        let saved = self.profile.map(|profile| &profile.options).into_iter().chain(self.stored).flatten();
        for (id, value) in saved {
            // A choice for an option that an update took away must not stop every launch.
            if agent.option(id).is_ok_and(|option| !(launch.unattended && option.unattended.is_some())) {
                launch.choices.entry(id.clone()).or_insert_with(|| value.clone());
            }
        }
        launch.choices.iter().try_for_each(|(id, value)| agent.check_choice(id, value))?;
        launch.args.splice(..0, self.profile.into_iter().flat_map(|profile| profile.args.clone()));
        Ok(launch)
    }

    pub fn invocation(&self, launch: &Launch) -> Result<Invocation, LaunchError> {
        Ok(self.wrapped(self.entry.agent.launch(launch)?))
    }

    /// Continues a session with exactly these further arguments.
    pub fn resume_with(&self, session: &str, args: &[String]) -> Result<Invocation, LaunchError> {
        Ok(self.extended(self.entry.agent.resume(session, &[])?, args))
    }

    /// Likewise, for a session that is loaded over ACP, which needs no resume command.
    pub fn load_with(&self, session: &str, args: &[String]) -> Result<Invocation, LaunchError> {
        if self.entry.agent.commands.resume.is_some() {
            return self.resume_with(session, args);
        }
        let invocation = self.invocation(&Launch { args: args.to_vec(), ..Launch::default() })?;
        Ok(Invocation { session: Some(session.to_owned()), ..invocation })
    }

    pub fn fork_with(&self, session: &str, args: &[String]) -> Result<Invocation, LaunchError> {
        Ok(self.extended(self.entry.agent.fork(session, &[])?, args))
    }

    pub fn acp(&self) -> Result<Invocation, LaunchError> {
        Ok(self.wrapped(self.entry.agent.acp()?))
    }

    /// The flags of the whole command line `earlier` that belong in another launch.
    pub fn carried_args(&self, earlier: &[String]) -> Vec<String> {
        self.entry.agent.carried_args(self.own_args(earlier))
    }

    /// Those of its flags that do not, though they may restrict the agent.
    pub fn lost_flags(&self, earlier: &[String]) -> Vec<String> {
        self.entry.agent.lost_flags(self.own_args(earlier))
    }

    /// The arguments of a whole command line that are the agent's own, and not those of a profile's command.
    pub fn own_args<'a>(&self, argv: &'a [String]) -> &'a [String] {
        let wrapper = self.profile.map(|profile| profile.command.as_slice()).filter(|it| !it.is_empty());
        let own =
            wrapper.and_then(|wrapper| argv.strip_prefix(wrapper)).or(argv.get(1..)).unwrap_or_default();
        own.strip_prefix(self.entry.agent.spawn.args.as_slice()).unwrap_or(own)
    }

    fn extended(&self, mut invocation: Invocation, args: &[String]) -> Invocation {
        invocation.argv.extend_from_slice(args);
        self.wrapped(invocation)
    }

    fn wrapped(&self, mut invocation: Invocation) -> Invocation {
        if let Some(profile) = self.profile {
            apply_profile(profile, &mut invocation);
        }
        invocation
    }
}

/// Gives any of an agent's command lines the profile's command and environment.
pub fn apply_profile(profile: &Profile, invocation: &mut Invocation) {
    if !profile.command.is_empty() {
        invocation.argv.splice(..1, profile.command.iter().cloned());
    }
    invocation.env.extend(profile.env.clone());
}
