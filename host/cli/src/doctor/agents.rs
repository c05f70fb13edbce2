//! Settings, agents, their providers and hooks, and catalogs.

use std::ffi::OsStr;

use hive_agents::Providers;
use hive_agents::hooks::{self, Site};
use hive_catalog::catalogs::{BUNDLED, Catalogs};
use hive_catalog::{Entry, Failure, LoadError, Registry, Source, find_on_path};
use hive_config::Paths;
use jiff::Timestamp;

use super::{Report, counted, quoted, releases};

/// `scratch` takes whatever loading would write.
pub fn check(report: &mut Report, paths: &Paths, scratch: &Paths) {
    let (cwd, path) = (std::env::current_dir().unwrap_or_default(), crate::catalog::path());
    let registry = Registry::load(scratch, Registry::repository_of(&cwd));
    let providers = Providers::new(scratch.cache.clone());
    let catalogs = Catalogs::new(scratch, &providers);
    let is_found = |entry: &&Entry| entry.agent.enabled && find_on_path(&entry.agent.bin, &path).is_some();
    let found: Vec<&Entry> = registry.entries().iter().filter(is_found).filter(|it| !it.disabled).collect();
    // Compiling takes a while, so what ships in the binary is checked only if it can be started here.
    let is_shipped = |entry: &Entry| matches!(entry.source, Source::Builtin | Source::Bundled);
    let in_use = registry.entries().iter().filter(|it| !it.disabled && (!is_shipped(it) || is_found(it)));

    let offers = catalogs.found(&registry, &path).into_iter().flatten();
    let addable = offers.filter(|it| it.catalog == BUNDLED && it.release.auto_add);
    let names = found.iter().map(|entry| entry.id().to_owned());
    let names: Vec<String> = names.chain(addable.map(|it| format!("{} (not added)", it.id))).collect();

    report.check("agents", |report| check_agents(report, &registry, &names, &path));
    report.check("providers", |report| check_providers(report, in_use, &providers));
    report.check("hooks", |report| check_hooks(report, paths, &registry));
    report.check("catalogs", |report| check_catalogs(report, paths, &catalogs, &registry, &path));
    report.check("releases", |report| releases::check_programs(report, &found, &path, &scratch.cache));
}

fn check_agents(report: &mut Report, registry: &Registry, found: &[String], path: &OsStr) {
    match found.join(", ") {
        ids if ids.is_empty() => report.warning(
            "no agent's program is on PATH",
            "install one of those that `hive agents list` names; `hive demo` needs none",
        ),
        ids => report.ok(format!("found {ids}")),
    }
    for failure in registry.failures().iter().filter(|failure| !is_of_a_catalog(failure)) {
        let (id, file) = (&failure.id, quoted(&failure.file));
        let mend = match (&failure.error, failure.source) {
            (LoadError::Settings(_), _) => format!("correct {file}, or move it away to get the defaults"),
            (LoadError::ChangedSinceTrusted, _) => {
                format!("run `hive agents install FOLDER --trust`, or `hive agents remove {id}`")
            }
            (_, Source::Builtin | Source::Bundled) => "install hive again".to_owned(),
            (_, Source::Catalog) => format!("run `hive agents install {id}`, or `hive agents remove {id}`"),
            _ => format!("correct or delete {file}; `hive agents validate {file}` shows every problem"),
        };
        report.fault(described(failure), mend);
    }
    let settings = registry.settings();
    if let Some(name) = settings.default_agent.as_ref().filter(|it| !settings.profiles.contains_key(*it)) {
        let mend = "choose another with `hive agents default ID`";
        match registry.spawnable(name).map(|entry| &entry.agent.bin) {
            Err(error) => report.fault(format!("the default agent cannot start: {error}"), mend),
            Ok(bin) if find_on_path(bin, path).is_none() => report.warning(
                format!("the default agent's program, {bin}, is not on PATH"),
                format!("install it, or {mend}"),
            ),
            Ok(_) => {}
        }
    }
    for (name, profile) in &settings.profiles {
        if let Err(error) = registry.find(&profile.agent) {
            let mend = format!("install its agent, or run `hive agents profile remove {name}`");
            report.fault(format!("the profile {name} cannot start: {error}"), mend);
        }
    }
}

fn check_providers<'a>(report: &mut Report, entries: impl Iterator<Item = &'a Entry>, providers: &Providers) {
    for entry in entries {
        let (id, Some(provider), Some(component)) = (entry.id(), &entry.agent.provider, &entry.component)
        else {
            continue;
        };
        match providers.check(provider, component) {
            Ok(()) => report.ok(format!("that of {id} loads")),
            Err(reason) => report.fault(
                format!("that of {id} does not load: {reason}"),
                format!("install a release of {id} that fits this hive, or run `hive agents remove {id}`"),
            ),
        }
    }
    report.ok_otherwise("none is in use");
}

fn check_hooks(report: &mut Report, paths: &Paths, registry: &Registry) {
    let (environment, program) =
        (hive_daemon::own_environment(), std::env::current_exe().unwrap_or_default());
    for entry in registry.entries() {
        let Ok(site) = Site::of(paths, entry, &environment) else { continue };
        let (id, file) = (entry.id(), site.file.display());
        let unreadable = |error: hooks::Error| match error {
            hooks::Error::File { path, cause } => {
                (format!("{id}: {}: {cause}", path.display()), format!("correct {}", quoted(&path)))
            }
            other => (format!("{id}: {other}"), format!("run `hive hooks remove {id}`")),
        };
        match site.status().map_err(unreadable) {
            Err((what, mend)) => report.warning(what, mend),
            Ok(status) if !status.installed => {}
            Ok(_) if entry.disabled => report.warning(
                format!("{id} is switched off, but its hook is still in {file}"),
                format!("run `hive hooks remove {id}`"),
            ),
            Ok(status) => {
                let plan = site.plan_removal().and_then(|_| site.plan_install(&program.to_string_lossy()));
                match plan.map_err(unreadable) {
                    Err((what, mend)) => report.fault(what, mend),
                    Ok(change) if !change.is_empty() => report.warning(
                        format!("the hook in {file} was written by another hive, or has been edited"),
                        format!("run `hive hooks install {id}`"),
                    ),
                    Ok(_) if !status.heard => report.warning(
                        format!("{id} has never run the hook in {file}"),
                        format!("start {id} in a pane, and trust the hook if it asks you to review it"),
                    ),
                    Ok(_) => report.ok(format!("{id} runs the hook in {file}")),
                }
            }
        }
    }
    report.ok_otherwise("none is installed; they are optional");
}

fn check_catalogs(
    report: &mut Report,
    paths: &Paths,
    catalogs: &Catalogs<'_>,
    registry: &Registry,
    path: &OsStr,
) {
    let refusals = catalogs.refusals();
    for failure in registry.failures().iter().filter(|failure| is_of_a_catalog(failure)) {
        if refusals.iter().any(|refusal| failure.file.as_os_str() == &*refusal.location) {
            continue;
        }
        // The notes were read through a link in the scratch folder.
        let real = failure.file.strip_prefix(&catalogs.paths.state).map(|name| paths.state.join(name));
        match (real, failure.id.strip_prefix("catalog:")) {
            (Ok(notes), _) => report.fault(format!("{} cannot be read", notes.display()), "delete it"),
            (_, name) => report.fault(
                described(failure),
                format!("run `hive catalog remove {}`, and add it again", name.unwrap_or("NAME")),
            ),
        }
    }
    for refusal in &refusals {
        let (name, reason) = (&refusal.catalog, &refusal.reason);
        let what = format!("{name}: {} was refused: {reason}", refusal.id.as_deref().unwrap_or("its index"));
        let mend = format!(
            "run `hive catalog sync`; if that fails too, tell its publisher or run `hive catalog remove {name}`"
        );
        // What is installed goes on working while a server is down.
        if matches!(&*refusal.code, "unreachable" | "stalled") {
            report.warning(what, mend)
        } else {
            report.fault(what, mend)
        }
    }
    for catalog in
        catalogs.list().iter().filter(|it| !refusals.iter().any(|refusal| refusal.catalog == it.name))
    {
        let (name, index) = (&catalog.name, &catalog.index);
        match index.expires.parse().is_ok_and(|expires: Timestamp| expires > Timestamp::now()) {
            true => report.ok(format!(
                "{name} offers {} until {}",
                counted(index.plugins.len(), "agent"),
                index.expires
            )),
            false => report.warning(
                format!("{name}: its index expired at {}", index.expires),
                "run `hive catalog sync`",
            ),
        }
    }
    for pending in catalogs.pending(registry, path) {
        let what = format!("{} waits for your consent: {}", pending.id, pending.reason);
        report.warning(what, format!("run `{}`", pending.command));
    }
    report.ok_otherwise("only the bundled one is in use");
}

/// As opposed to an agent that is installed from one.
fn is_of_a_catalog(failure: &Failure) -> bool {
    failure.source == Source::Catalog
        && !failure.file.ancestors().any(|it| it.ends_with(format!("agents/{}", failure.id)))
}

fn described(failure: &Failure) -> String {
    let (file, error) = (failure.file.display().to_string(), failure.error.to_string());
    if error.contains(&file) { error } else { format!("{file}: {error}") }
}
