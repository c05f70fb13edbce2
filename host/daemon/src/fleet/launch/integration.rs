//! Giving a new pane the hooks of its agent.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use hive_agents::hooks::{LAUNCHED_WITH, pinned_file};
use hive_catalog::manifest::{Agent, Filling, Integration};
use hive_catalog::{Entry, sha256};
use hive_protocol::{Code, Error};

use crate::fleet::Fleet;
use crate::pane::PaneRecord;
use crate::pane::setup::{self, Site};

/// Adds to `env`, and gives the command line to run. The record's own stays free of hooks, so that a resume
/// carries none over.
pub fn hook_up(
    fleet: &Fleet,
    record: &mut PaneRecord,
    mut argv: Vec<String>,
    env: &mut BTreeMap<String, String>,
) -> Result<Vec<String>, Error> {
    let registry = fleet.agents.at(&record.cwd);
    let (mut hooked, site) = (Vec::new(), Site::planned(record.cwd.as_ref(), env.clone(), argv.clone()));
    for entry in registry.entries().iter().filter(|entry| !entry.disabled) {
        let Some(integration) = entry.agent.integration.as_ref().filter(|it| it.is_per_launch()) else {
            continue;
        };
        let is_launched = record.agent.as_deref() == Some(entry.id());
        if !record.agent.as_ref().map_or(integration.shells, |_| is_launched) {
            continue;
        }
        let program = fleet.program.path.to_string_lossy();
        let folder =
            fleet.places.paths.state.join("integrations").join(folder_name(entry, integration, &program));
        let filling = Filling { program: &program, folder: &folder.to_string_lossy() };
        let prepared = write_files(entry, integration, filling);
        if let (true, Err(error)) = (is_launched, &prepared) {
            return Err(Code::SpawnFailed.error(format!("the hooks of {}: {error}", entry.id())));
        }
        let applied = prepared
            .and_then(|()| check_nothing_hidden(integration))
            .and_then(|()| check_takes_hooks(&entry.agent, &site))
            .and_then(|()| integration.set_variables(filling, env).map_err(io::Error::other));
        if let Err(error) = applied {
            record.unhooked.insert(entry.id().to_owned(), error.to_string());
            continue;
        }
        hooked.push(entry.id());
        if is_launched {
            let args = integration.args_for(&argv);
            entry.agent.add_args(&mut argv, args.iter().map(|arg| filling.fill(arg)));
        }
    }
    if let Some(entry) = record.confined.as_ref().and(record.agent.as_ref()).and_then(|id| registry.get(id)) {
        entry.agent.add_args(&mut argv, entry.agent.confinement.args.iter().cloned());
    }
    // Always set, since the caller may be in a pane that has other hooks.
    env.insert(LAUNCHED_WITH.to_owned(), hooked.join(","));
    Ok(argv)
}

fn check_nothing_hidden(integration: &Integration) -> io::Result<()> {
    match integration.unless_exists.iter().find(|path| Path::new(path).exists()) {
        Some(path) => Err(io::Error::other(format!("they would hide {path}; `hive hooks install` does not"))),
        None => Ok(()),
    }
}

fn check_takes_hooks(agent: &Agent, site: &Site) -> io::Result<()> {
    let forbidding = setup::find(&agent.settings.without_hooks, &site.settings_of(agent)).pop();
    forbidding.map_or(Ok(()), |setting| Err(io::Error::other(setting.to_string())))
}

/// Named by its contents, so that an upgrade changes no file under a running agent.
fn folder_name(entry: &Entry, integration: &Integration, program: &str) -> String {
    let contents = format!("{program}{:?}", (&integration.files, &integration.writes, &integration.table));
    format!("{}-{}", entry.id(), &sha256(contents.as_bytes())[..16])
}

fn write_files(entry: &Entry, integration: &Integration, filling: Filling<'_>) -> io::Result<()> {
    let folder = Path::new(filling.folder);
    for (name, _) in &integration.files {
        let mut bytes = pinned_file(entry, name).map_err(io::Error::other)?;
        if name.ends_with(".json") {
            bytes = filling.fill(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')).into_bytes();
        }
        write_file(&folder.join(name), &bytes)?;
    }
    integration.written(filling).try_for_each(|(path, text)| write_file(&folder.join(path), text.as_bytes()))
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|found| found == bytes) {
        return Ok(());
    }
    let draft = path.with_file_name(format!(".{}", std::process::id()));
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(path.with_file_name(""))
        .and_then(|()| fs::write(&draft, bytes))
        .and_then(|()| fs::rename(&draft, path))
        .map_err(|error| io::Error::other(format!("writing {}: {error}", path.display())))
}
