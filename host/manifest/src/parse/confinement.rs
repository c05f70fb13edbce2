//! Reads the `confinement` block.

use super::caps::{is_root_path, stays_beneath};
use super::launch;
use crate::keys::Shape::{Dictionary, List, Map, Text};
use crate::keys::{TEXTS, blocks};
use crate::tree::Item;
use crate::{Confinement, Home, Provider, Trust};

/// Among a home's sessions, it stands for all of that home.
const WHOLE: &str = "./";

blocks! {
    CONFINEMENT "confinement" Refused {
        "homes"? List(&Map(&HOME)), "The agent's own folders. What it changes there lasts only for the run, but for what is listed.";
        "copies"? TEXTS, "Files of its own outside those folders, as ~/name. It gets a copy for the run.";
        "settings"? TEXTS, "Paths in a project from which it takes settings or code. No confined agent can change them.";
        "standIns"? Dictionary(&Text), "More such files, each with the text that holds its name while it is missing. For the others an empty folder does. One in a folder of settings exists only for the confined agent.";
        "args"? TEXTS, "Added to a confined launch in a terminal, for example to turn off a sandbox that cannot run inside another.";
        "env"? Dictionary(&Text), "Variables set for a confined launch.";
        "refusals"? TEXTS, "Words in a failed tool call's output which show that the agent was not allowed to make it.";
        "exitCode"? Text, "The text before a command's exit code in a tool's output, where a command that fails does not fail the call.";
    }
    HOME "confinedHome" Refused {
        "paths"! TEXTS, "$VARIABLE, $VARIABLE/folder or ~/folder. The first whose variable is set counts.";
        "sessions"? TEXTS, "What it really writes. A folder ends with /, and ./ is the whole home. {folder} is the working folder, with a dash for all but letters and digits. Past 200 characters, the folder above counts.";
        "logins"? TEXTS, "Files directly in the home that are kept the same inside and outside, however they are replaced.";
        "except"? TEXTS, "Paths among the sessions that hold settings or code, and stay as they are.";
    }
}

pub(super) fn confinement(item: Item<'_>, trust: Trust) -> Option<Confinement> {
    if trust == Trust::Plain {
        item.warn(
            "`confinement` does nothing in a plain manifest; install the folder with --trust".to_owned(),
        );
        return None;
    }
    let fields = item.fields(&CONFINEMENT)?;
    Some(Confinement {
        homes: fields.list("homes", home),
        copies: fields.list("copies", rooted),
        settings: fields.list("settings", relative),
        stand_ins: fields.read("standIns", |item| item.entries(stand_in)).unwrap_or_default(),
        exit_code: fields.read("exitCode", Item::label),
        args: fields.list("args", Item::any_text),
        env: fields.read("env", launch::env).unwrap_or_default(),
        refusals: fields.list("refusals", Item::label),
    })
}

/// Without the block, an agent's sessions are the folders in which its provider reads.
pub(super) fn implied_by(provider: Option<&Provider>) -> Confinement {
    let roots = provider.iter().flat_map(|provider| &provider.grants.roots);
    let homes = roots.map(|root| {
        let patterns = root.files.iter().chain(root.databases.iter().map(|database| &database.file));
        let folder = |pattern: &String| match pattern.split_once('/') {
            Some((first, _)) if !first.contains(['*', '?', '[', '{']) => format!("{first}/"),
            _ => WHOLE.to_owned(),
        };
        Home { paths: root.paths.clone(), sessions: patterns.map(folder).collect(), ..Home::default() }
    });
    Confinement { homes: homes.collect(), ..Confinement::default() }
}

fn home(item: Item<'_>) -> Option<Home> {
    let fields = item.fields(&HOME)?;
    let is_session = |path: &str| path == WHOLE || stays_beneath(path.strip_suffix('/').unwrap_or(path));
    let is_name = |name: &str| stays_beneath(name) && !name.contains('/');
    Some(Home {
        sessions: fields
            .list("sessions", |item| item.label_that("a relative path, without `..`", is_session)),
        logins: fields.list("logins", |item| item.label_that("a file's name", is_name)),
        except: fields.list("except", relative),
        paths: fields.read("paths", |item| item.filled_list(8, rooted))?,
    })
}

fn stand_in(item: Item<'_>) -> Option<(String, String)> {
    item.require(stays_beneath(item.name), || {
        format!("{:?} is not a relative path without `..`", item.name)
    })?;
    Some((item.name.to_owned(), item.any_text()?))
}

fn rooted(item: Item<'_>) -> Option<String> {
    item.label_that("$VARIABLE, $VARIABLE/path or ~/path, without `..`", is_root_path)
}

fn relative(item: Item<'_>) -> Option<String> {
    item.label_that("a relative path, without `..`", stays_beneath)
}
