//! Which arguments of one launch belong in the next.

use std::sync::LazyLock;

use crate::launch::flag_of;
use crate::{Agent, LaunchOption};

/// The options that say nothing of what an agent may do.
const NEUTRAL_OPTIONS: [&str; 2] = ["model", "effort"];

/// What a flag does to an agent's permissions, as far as its manifest says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bearing {
    Neutral,
    /// It lifts the permission prompts.
    Lifting,
    /// It takes nothing away, and may give something.
    Lenient,
    /// Another value of the option that can lift the prompts, such as a mode that only plans.
    Mode,
    Unknown,
}

impl LaunchOption {
    /// One of which only the id is known.
    pub(crate) fn usual(id: &str) -> LaunchOption {
        let changed_by = [format!("/{id}")].into_iter().chain((id == "mode").then(|| "shift+tab".to_owned()));
        LaunchOption { id: id.to_owned(), changed_by: changed_by.collect(), ..LaunchOption::default() }
    }

    pub fn is_neutral(&self) -> bool {
        NEUTRAL_OPTIONS.contains(&self.id.as_str())
    }

    /// The value that a flag gives it, if the flag is its own.
    fn value_in<'a>(&'a self, flag: &'a [String]) -> Option<&'a str> {
        let named = self.values.iter().find(|(_, args)| args == flag).map(|(value, _)| value.as_str());
        named.or_else(|| value_of(flag).filter(|_| self.flag.as_deref() == Some(flag_of(&flag[0]))))
    }
}

fn value_of(flag: &[String]) -> Option<&str> {
    flag[0].split_once('=').map(|(_, value)| value).or(flag.get(1).map(String::as_str))
}

impl Agent {
    /// The arguments that come back on a resume: known flags with their values, and never a prompt.
    pub fn carried_args(&self, earlier: &[String]) -> Vec<String> {
        self.carried_flags(earlier).flatten().cloned().collect()
    }

    /// The same, each flag with its values.
    pub fn carried_flags<'a>(&'a self, earlier: &'a [String]) -> impl Iterator<Item = &'a [String]> {
        self.pieces(earlier).filter(|(_, is_carried)| *is_carried).map(|(piece, _)| piece)
    }

    /// Its options, and a model and a mode even if its manifest says nothing of them.
    pub fn changeable_options(&self) -> impl Iterator<Item = &LaunchOption> {
        static USUAL: LazyLock<[LaunchOption; 2]> =
            LazyLock::new(|| ["model", "mode"].map(LaunchOption::usual));
        self.options
            .iter()
            .chain(USUAL.iter().filter(|usual| self.options.iter().all(|it| it.id != usual.id)))
    }

    pub fn sets(&self, args: &[String], option: &LaunchOption) -> bool {
        self.pieces(args).any(|(flag, _)| self.is_set_by(flag, option))
    }

    /// The arguments up to any `--`, without those that set `option`, and with `value` for it.
    pub fn with_option(&self, args: &[String], option: &LaunchOption, value: Option<&str>) -> Vec<String> {
        let others = self.pieces(args).map(|(flag, _)| flag).filter(|flag| !self.is_set_by(flag, option));
        others.flatten().cloned().chain(value.into_iter().flat_map(|value| option.args_for(value))).collect()
    }

    /// The flags that do not come back, though they may restrict the agent.
    pub fn lost_flags(&self, earlier: &[String]) -> Vec<String> {
        let commands = &self.commands;
        let templates = [&commands.resume, &commands.fork].into_iter().flatten().flat_map(|it| &it.args);
        let given_anew: Vec<&String> = templates
            .chain(commands.start.iter().flat_map(|start| start.args.iter().chain(&start.unless)))
            .chain(&self.spawn.args)
            .chain(self.integration.iter().flat_map(|it| &it.args))
            .collect();
        let lost =
            self.pieces(earlier).filter(|(_, is_carried)| !is_carried).map(|(piece, _)| flag_of(&piece[0]));
        lost.filter(|flag| self.may_restrict(flag) && !given_anew.iter().any(|known| known == flag))
            .map(str::to_owned)
            .collect()
    }

    /// Those of the flags that come back which a launch must not leave out.
    pub fn essential_flags(&self, earlier: &[String]) -> Vec<String> {
        let carried = self.carried_flags(earlier).map(|piece| flag_of(&piece[0]));
        carried.filter(|flag| self.may_restrict(flag)).map(str::to_owned).collect()
    }

    /// Each flag with the values that it is known to take, less those that hive itself gives.
    pub fn bearings<'a>(&'a self, args: &'a [String]) -> impl Iterator<Item = (&'a [String], Bearing)> {
        let is_users =
            |(flag, is_carried): &(&[String], bool)| *is_carried || !self.lost_flags(flag).is_empty();
        self.pieces(args).filter(is_users).map(|(flag, _)| (flag, self.bearing(flag)))
    }

    /// A flag that lifts the prompts belongs to the option that can.
    fn is_set_by(&self, flag: &[String], option: &LaunchOption) -> bool {
        option.value_in(flag).is_some()
            || option.aliases.iter().any(|alias| alias == flag_of(&flag[0]))
            || (option.unattended.is_some() && self.bearing(flag) == Bearing::Lifting)
    }

    fn bearing(&self, flag: &[String]) -> Bearing {
        let (carry, name) = (&self.commands.carry, flag_of(&flag[0]));
        let is_among = |settings: &[String]| {
            let with_value = format!("{name}={}", value_of(flag).unwrap_or_default());
            settings.iter().any(|it| it == name || *it == with_value)
        };
        match self.options.iter().find_map(|option| Some((option, option.value_in(flag)?))) {
            _ if is_among(&carry.lifting) => Bearing::Lifting,
            Some((option, value)) if option.unattended.as_deref() == Some(value) => Bearing::Lifting,
            _ if is_among(&carry.lenient) => Bearing::Lenient,
            Some((option, _)) if option.unattended.is_some() => Bearing::Mode,
            Some((option, _)) if option.is_neutral() => Bearing::Neutral,
            _ if self.may_restrict(name) => Bearing::Unknown,
            _ => Bearing::Neutral,
        }
    }

    fn may_restrict(&self, word: &str) -> bool {
        let is_flag = word.starts_with('-') && word.len() > 1 && !word.contains(char::is_whitespace);
        is_flag && !self.commands.carry.optional.iter().any(|flag| flag == word)
    }

    /// Each flag that comes back, with its values, and each other word alone.
    fn pieces<'a>(&'a self, mut rest: &'a [String]) -> impl Iterator<Item = (&'a [String], bool)> {
        let carry = &self.commands.carry;
        let replacements = self.options.iter().flat_map(|option| &option.values).map(|(_, args)| args);
        std::iter::from_fn(move || {
            let (arg, after) = rest.split_first().filter(|(arg, _)| *arg != "--")?;
            let among = |flags: &[String]| flags.iter().any(|flag| flag == flag_of(arg));
            let is_list = among(&carry.lists);
            let has_value =
                among(&carry.values) || self.options.iter().any(|option| among(option.flag.as_slice()));
            let replacement = replacements.clone().filter(|args| rest.starts_with(args)).map(Vec::len).max();
            let length = match replacement {
                Some(length @ 1..) => length,
                _ if among(&carry.switches) || ((has_value || is_list) && arg.contains('=')) => 1,
                _ if is_list => 1 + after.iter().take_while(|value| !value.starts_with('-')).count(),
                _ if has_value && !after.is_empty() => 2,
                _ => 0,
            };
            Some((rest.split_off(..length.max(1))?, length > 0))
        })
    }
}
