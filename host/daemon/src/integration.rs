//! Giving a new pane the hooks of its agent.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use hive_catalog::Entry;
use hive_catalog::manifest::{Filling, Integration};
use hive_protocol::{Code, Error};
use sha2::{Digest, Sha256};

use crate::daemon::Daemon;
use crate::pane::PaneRecord;

/// Adds to `env`, and gives the command line to run. The record's own stays free of hooks, so that a resume
/// carries none over.
pub fn hook_up(
    daemon: &Daemon,
    record: &mut PaneRecord,
    env: &mut BTreeMap<String, String>,
) -> Result<Vec<String>, Error> {
    let registry = daemon.registry_in(&record.cwd);
    let mut argv = record.argv.clone();
    for entry in registry.entries().iter().filter(|entry| !entry.disabled) {
        let Some(integration) = &entry.agent.integration else { continue };
        let is_launched = record.agent.as_deref() == Some(entry.id());
        if !record.agent.as_ref().map_or(integration.shells, |_| is_launched) {
            continue;
        }
        let program = daemon.program.path.to_string_lossy();
        let folder =
            daemon.places.paths.state.join("integrations").join(folder_name(entry, integration, &program));
        let filling = Filling { program: &program, folder: &folder.to_string_lossy() };
        let prepared = write_files(entry, integration, filling);
        if let (true, Err(error)) = (is_launched, &prepared) {
            return Err(Code::SpawnFailed.error(format!("the hooks of {}: {error}", entry.id())));
        }
        match prepared.and_then(|()| integration.set_variables(filling, env).map_err(io::Error::other)) {
            Ok(()) if is_launched => {
                // The fixed arguments may name the script that an interpreter runs.
                let fixed = &entry.agent.spawn.args;
                let at = 1 + if argv[1..].starts_with(fixed) { fixed.len() } else { 0 };
                argv.splice(at..at, integration.args.iter().map(|arg| filling.fill(arg)));
            }
            Ok(()) => {}
            Err(error) => drop(record.unhooked.insert(entry.id().to_owned(), error.to_string())),
        }
    }
    Ok(argv)
}

/// Named by its contents, so that an upgrade changes no file under a running agent.
fn folder_name(entry: &Entry, integration: &Integration, program: &str) -> String {
    let pins: String = integration.files.iter().map(|(name, pin)| format!("\0{name}\0{pin}")).collect();
    format!("{}-{}", entry.id(), &sha256(format!("{program}{pins}").as_bytes())[..16])
}

fn write_files(entry: &Entry, integration: &Integration, filling: Filling<'_>) -> io::Result<()> {
    let folder = Path::new(filling.folder);
    for (name, pin) in &integration.files {
        let mut bytes = entry.file_beside(name).map_err(io::Error::other)?;
        let digest = sha256(&bytes);
        if digest != *pin {
            return Err(io::Error::other(format!(
                "{name} has the SHA-256 {digest}, but its manifest pins {pin}"
            )));
        }
        if name.ends_with(".json") {
            bytes = filling.fill(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}')).into_bytes();
        }
        let (path, draft) = (folder.join(name), folder.join(format!(".{}", std::process::id())));
        if !fs::read(&path).is_ok_and(|found| found == bytes) {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(folder)
                .and_then(|()| fs::write(&draft, bytes))
                .and_then(|()| fs::rename(&draft, &path))
                .map_err(|error| io::Error::other(format!("writing {}: {error}", path.display())))?;
        }
    }
    Ok(())
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
