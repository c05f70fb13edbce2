//! How the new agent must start, so that it may do no more than the old one.
//!
//! It goes by command lines, and by the settings and rules that manifests name.

use std::path::Path;

use hive_catalog::manifest::{Agent, Bearing, Choices, Supervise, flag_of};
use hive_catalog::{Chosen, Invocation, Launch};
use hive_protocol::methods::AccessLevel;
use hive_protocol::{Code, Error};

use crate::base::{Environment, invalid};
use crate::pane::setup::{Limits, Reach, Site};

/// An agent as it runs.
pub struct Giver<'a> {
    pub chosen: &'a Chosen<'a>,
    pub argv: &'a [String],
    pub access: Option<AccessLevel>,
    pub site: Site,
}

#[derive(Default)]
pub struct Terms {
    pub options: Choices,
    /// Some may be withheld.
    pub args: Vec<String>,
    pub access: Option<AccessLevel>,
    /// Why it is confined more than the old one.
    pub narrowed: Option<String>,
}

type Flags<'a> = Vec<(&'a [String], Bearing)>;

/// `env` is what the new agent would get.
pub fn terms(old: &Giver<'_>, new: &Chosen<'_>, env: &Environment) -> Result<Terms, Error> {
    let (giver, heir) = (&*old.chosen.entry.agent, &*new.entry.agent);
    let flags: Flags<'_> = giver.bearings(old.chosen.own_args(old.argv)).collect();
    let first = |wanted| flags.iter().find(|(_, it)| *it == wanted).map(|(flag, _)| *flag);
    let (is_same, command) = (giver.id == heir.id, command_of(old.chosen));
    if command.len() > 1 && command != command_of(new) {
        return Err(refuse(format!("{} runs inside {}, which may restrict it", giver.id, command[0])));
    }
    let lost = match is_same {
        true => old.chosen.lost_flags(old.argv).pop(),
        false => first(Bearing::Unknown).map(|flag| flag_of(&flag[0]).to_owned()),
    };
    if let Some(flag) = lost {
        return Err(refuse(format!(
            "{} runs with {flag}, which may restrict it and cannot carry over",
            giver.id
        )));
    }
    let site = site_of(new, &old.site.folder, env, if is_same { old.argv } else { &[] })?;
    let (limits, heirs_limits) = (Limits::of(giver, &old.site), Limits::of(heir, &site));
    let unshared = |reach| limits.beyond(&heirs_limits, reach).map(|limit| limit.why.clone());
    if let Some(why) = unshared(Reach::Tools) {
        return Err(refuse(format!(
            "{why}, which restricts {} and would not hold for {}",
            giver.id, heir.id
        )));
    }
    let is_unasking = (giver.caps.supervise == Supervise::None || first(Bearing::Lifting).is_some())
        && unshared(Reach::Asks).is_none();
    // An argument of the new profile's could undo a restriction that carries over.
    let is_free =
        is_unasking && first(Bearing::Mode).or(first(Bearing::Unknown)).is_none() && limits.is_empty();
    let mut terms = Terms { access: old.access, ..Terms::default() };
    if is_same {
        terms.args = carried(&flags, new);
    }
    // For the same agent, the flags that carry over have these options already.
    if is_same || !is_free {
        let unchosen = heir.options.iter().filter(|option| !option.is_neutral());
        terms.options = unchosen.map(|option| (option.id.clone(), "default".to_owned())).collect();
    }
    if !is_free {
        check_adds_nothing(&terms, if is_same { &flags } else { &[] }, old, new)?;
    }
    let narrowed = match first(Bearing::Mode) {
        _ if is_same => None,
        Some(mode) => Some(format!("{} runs with {}", giver.id, mode.join(" "))),
        None if is_unasking || (heir.caps.supervise != Supervise::None && !heir.dialog.opt_in) => None,
        None => Some(format!("{} may ask before it acts, and {} does not by default", giver.id, heir.id)),
    };
    let is_as_lifted = is_unasking || (limits.lifted.is_some() && unshared(Reach::Asks).is_none());
    let lifted = heirs_limits.lifted.as_ref().filter(|_| !is_as_lifted);
    let narrowed = narrowed
        .or(unshared(Reach::Changes))
        .or_else(|| lifted.map(|setting| format!("{} may ask before it acts, and {setting}", giver.id)));
    if let Some(why) = narrowed.filter(|_| old.access != Some(AccessLevel::ReadOnly)) {
        terms.access = Some(AccessLevel::ReadOnly);
        terms.narrowed = Some(format!("it has the access level read_only, since {why}"));
    }
    Ok(terms)
}

/// For an agent that does not run, with what its profile adds.
pub fn site_of(
    chosen: &Chosen<'_>,
    folder: impl AsRef<Path>,
    env: &Environment,
    args: &[String],
) -> Result<Site, Error> {
    let launch = chosen.complete(Launch::default()).map_err(|error| invalid(error.to_string()))?;
    let Invocation { argv, env: added, .. } =
        chosen.invocation(&launch).map_err(|error| invalid(error.to_string()))?;
    Ok(Site::planned(folder.as_ref(), env.clone().into_iter().chain(added).collect(), [&argv, args].concat()))
}

fn command_of<'a>(chosen: &'a Chosen<'_>) -> &'a [String] {
    chosen.profile().map_or(&[], |profile| &profile.command)
}

/// The old flags, less those that the new profile repeats, and its own choice of a model or the like.
fn carried(flags: &Flags<'_>, new: &Chosen<'_>) -> Vec<String> {
    let agent: &Agent = &new.entry.agent;
    let (args, choices) = new.profile().map(|it| (it.args.clone(), it.options.clone())).unwrap_or_default();
    let chosen = agent.option_args(&Launch { choices, ..Launch::default() });
    let is_given = |(flag, bearing): &(&[String], Bearing)| match bearing {
        Bearing::Neutral => args.iter().chain(&chosen).any(|arg| flag_of(arg) == flag_of(&flag[0])),
        _ => agent.bearings(&args).any(|(own, _)| own == *flag),
    };
    flags.iter().filter(|it| !is_given(it)).flat_map(|(flag, _)| flag.to_vec()).collect()
}

/// Refuses a launch with a flag that bears on permissions, unless it is among those `had`.
fn check_adds_nothing(
    terms: &Terms,
    had: &[(&[String], Bearing)],
    old: &Giver<'_>,
    new: &Chosen<'_>,
) -> Result<(), Error> {
    let heir = &new.entry.agent;
    let launch = Launch { choices: terms.options.clone(), args: terms.args.clone(), ..Launch::default() };
    let launch = new.complete(launch).map_err(|error| invalid(error.to_string()))?;
    let (args, command) = ([heir.option_args(&launch), launch.args].concat(), command_of(new));
    // The other flags in a profile's command may be its wrapper's own.
    let in_command =
        heir.bearings(command).filter(|(_, it)| *it != Bearing::Unknown && command != command_of(old.chosen));
    let is_new = |flag: &(&[String], Bearing)| flag.1 != Bearing::Neutral && !had.contains(flag);
    let added = heir.bearings(&args).chain(in_command).find(is_new);
    added.map_or(Ok(()), |(flag, _)| {
        let (flag, giver) = (flag_of(&flag[0]), old.chosen.entry.id());
        Err(refuse(format!("{} would start with {flag}, which may let it do more than {giver} may", heir.id)))
    })
}

fn refuse(why: String) -> Error {
    Code::UnsupportedCapability.error(format!("a handoff never widens permissions: {why}"))
}
