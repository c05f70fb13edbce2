use std::collections::HashMap;
use std::ffi::OsStr;
use std::rc::Rc;

use hive_agents::probe::Probe;
use hive_catalog::catalogs::Catalogs;
use hive_catalog::manifest::LaunchOption;
use hive_catalog::powers::powers;
use hive_catalog::{Entry, Registry, Source, find_on_path};
use hive_protocol::Error;
use hive_protocol::methods::*;

use super::{find, grant_lines, search_path, with_catalogs};
use crate::base::Room;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};

/// The fault of each agent's provider in some pane, by agent id.
type Faults = HashMap<String, String>;

impl Handle<Fleet> for RegistryList {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<KnownAgents, Error> {
        // In turn, or a client could get an older list after a newer one.
        static LISTING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _in_turn = LISTING.lock().await;
        let (path, faults) = (search_path(self.path), faults(fleet));
        with_catalogs(fleet, self.cwd, move |catalogs, registry| {
            let (settings, mut room) = (registry.settings(), Room::of_frame());
            let id_of = |name: &str| registry.get(name).map_or(name, |entry| entry.id()).to_owned();
            let chosen = settings.default_agent.as_deref().map(id_of);
            let profiles = settings.profiles.iter().map(|(name, profile)| LaunchProfile {
                name: name.clone(),
                agent: id_of(&profile.agent),
                options: profile.options.clone(),
            });
            let failures = registry.failures().iter().map(|failure| LoadFailure {
                id: failure.id.clone(),
                path: failure.file.display().to_string(),
                reason: failure.error.in_full(),
            });
            Ok(KnownAgents {
                default_is_chosen: chosen.is_some(),
                default: chosen.or_else(|| registry.first_found(&path).map(|entry| entry.id().to_owned())),
                auto_add: settings.auto_add != Some(false),
                agents: room.keep(registry.entries().iter().map(|it| describe(it, registry, &path, &faults))),
                pending: room.keep(pending(catalogs, registry, &path)),
                profiles: room.keep(profiles),
                failures: room.keep(failures),
            })
        })
        .await
    }
}

impl Handle<Fleet> for RegistryProbe {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<ProbedAgent, Error> {
        let (path, mut faults) = (search_path(self.path), faults(fleet));
        with_catalogs(fleet, self.cwd, move |catalogs, registry| {
            let entry = find(registry, &self.agent)?;
            let mut probe = Probe::start(entry, &path, &catalogs.paths.cache);
            let found =
                |option: &LaunchOption| probe.as_mut().map(|it| it.values(option)).unwrap_or_default();
            let options = options(entry, registry, found);
            let parts = entry.agent.provider.as_ref().zip(entry.component.as_ref());
            if let Some(Err(reason)) = parts.map(|(provider, bytes)| catalogs.host.check(provider, bytes)) {
                faults.insert(entry.id().to_owned(), format!("it does not load: {reason}"));
            }
            Ok(ProbedAgent {
                agent: entry.id().to_owned(),
                note: probe.as_ref().map_or_else(Some, |it| it.faults.first()).map(ToString::to_string),
                version: probe.ok().map(|probe| probe.version),
                provider: health(entry, &faults),
                options,
            })
        })
        .await
    }
}

/// An agent that several catalogs offer is there once for each.
fn pending(catalogs: &Catalogs<'_>, registry: &Registry, path: &OsStr) -> Vec<PendingConsent> {
    let mut rows: Vec<PendingConsent> = Vec::new();
    for waiting in catalogs.pending(registry, path) {
        let rivals =
            || catalogs.offers().into_iter().filter(|it| it.id == waiting.id).map(|it| it.catalog).collect();
        for catalog in waiting.catalog.clone().map_or_else(rivals, |catalog| vec![catalog]) {
            if !rows.iter().any(|row| row.id == waiting.id && row.catalog == catalog) {
                rows.push(PendingConsent { id: waiting.id.clone(), catalog, what: waiting.reason.clone() });
            }
        }
    }
    rows
}

fn describe(entry: &Entry, registry: &Registry, path: &OsStr, faults: &Faults) -> KnownAgent {
    let agent = &entry.agent;
    let found = agent.enabled.then(|| find_on_path(&agent.bin, path)).flatten();
    let signed = entry.receipt.as_ref().and_then(|receipt| receipt.signed.as_ref());
    KnownAgent {
        id: agent.id.clone(),
        label: agent.label.clone(),
        icon: agent.icon_svg(),
        state: match &found {
            _ if entry.disabled => Presence::Off,
            Some(_) => Presence::Found,
            None => Presence::NotFound,
        },
        command: agent.bin.clone(),
        found: found.map(|program| program.display().to_string()),
        install: agent.install.clone().map(|hint| InstallAdvice { url: hint.url, command: hint.command }),
        note: agent.note.clone(),
        source: entry.origin(),
        signer: signed.map(|signed| signed.signer.clone()),
        grants: if agent.enabled { grant_lines(powers(agent, entry.component.as_ref())) } else { Vec::new() },
        provider: health(entry, faults),
        options: options(entry, registry, |_| Vec::new()),
        open_in: match registry.open_in(entry) {
            hive_config::OpenIn::Terminal => OpenIn::Terminal,
            hive_config::OpenIn::Chat => OpenIn::Chat,
        },
        can: AgentAbilities {
            spawn: agent.enabled && entry.runs_here(),
            resume: agent.commands.resume.is_some(),
            fork: agent.commands.fork.is_some(),
            acp: agent.speaks_acp(),
            chat: entry.check_view(hive_config::OpenIn::Chat).is_ok(),
            remove: !matches!(entry.source, Source::Builtin | Source::Repository | Source::Detection),
        },
        warnings: entry.warnings.list.iter().map(ToString::to_string).collect(),
    }
}

fn options(
    entry: &Entry,
    registry: &Registry,
    mut found: impl FnMut(&LaunchOption) -> Vec<String>,
) -> Vec<AgentOption> {
    let stored = registry.stored_choices(entry);
    let describe = |option: &LaunchOption| AgentOption {
        id: option.id.clone(),
        label: option.label.clone(),
        choices: option.offered(found(option)),
        free_text: option.flag.is_some(),
        value: stored.and_then(|stored| stored.get(&option.id)).cloned(),
        default: option.default.clone(),
    };
    entry.agent.options.iter().map(describe).collect()
}

fn health(entry: &Entry, faults: &Faults) -> Option<ProviderHealth> {
    let capabilities: Vec<&str> =
        entry.agent.provider.as_ref()?.capabilities.iter().map(|it| it.as_str()).collect();
    let missing = entry.component.is_none().then(|| "its component is missing".to_owned());
    let fault = missing.or_else(|| faults.get(entry.id()).cloned());
    Some(ProviderHealth {
        healthy: fault.is_none(),
        detail: fault.unwrap_or_else(|| capabilities.join(", ")),
    })
}

fn faults(fleet: &Fleet) -> Faults {
    let faults = fleet.panes().into_iter().filter_map(|pane| {
        let state = pane.state();
        let resident = state.running()?;
        Some((
            resident.entry.id().to_owned(),
            format!("in pane {}: {}", pane.id, resident.observed.fault.as_ref()?),
        ))
    });
    faults.collect()
}
