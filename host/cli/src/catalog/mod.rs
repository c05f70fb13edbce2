//! `hive catalog`: publish a catalog, and use other people's. None of it needs a daemon.

mod publish;

use std::ffi::OsString;

use clap::Subcommand;
use hive_agents::Providers;
use hive_agents::auto_add::{self, Synced};
use hive_catalog::catalogs::{BUNDLED, Catalog, CatalogError, Catalogs, Offer, Progress};
use hive_catalog::manifest::prices::Date;
use hive_catalog::{Registry, find_on_path};
use hive_config::Paths;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output, table};
use crate::rescan::rescan;

#[derive(Subcommand)]
pub enum Verb {
    /// Trust a catalog, and add its agents whose programs are on this machine
    Add {
        /// The catalog's address or folder
        #[arg(value_name = "URL_OR_DIR")]
        location: String,
        /// The catalog's public key, in base64 or as a .pub file
        #[arg(long, value_name = "PUBLIC_KEY")]
        key: String,
        /// What to call it; by default the name of its server or folder
        #[arg(long)]
        name: Option<String>,
    },
    /// List the catalogs, with their keys
    List,
    /// Stop using a catalog; its agents stay installed
    Remove {
        /// A catalog's name, as `hive catalog list` shows it
        name: String,
    },
    /// Fetch every index, and add the agents whose programs are on this machine
    Sync,
    /// List what the catalogs offer, without using the network
    Search {
        /// Each must be in the agent's id, label or program
        words: Vec<String>,
    },
    /// Make a signing key, and print its public key
    Keygen(publish::Keygen),
    /// Add plugins to a catalog's folder, and sign its index
    Publish(publish::Arguments),
}

pub fn run(verb: Verb, output: Output) -> Outcome {
    with_catalogs(&host::paths()?, output, |catalogs| match verb {
        Verb::Add { location, key, name } => {
            let catalog = catalogs.add(&location, &key, name.as_deref())?;
            output.remark(&format!(
                "added the catalog {}, signed by {}",
                catalog.name,
                catalog.index.signer()
            ));
            report(catalogs, auto_add::add_found(catalogs, &path()), described(&catalog), output)
        }
        Verb::List => list(catalogs, output),
        Verb::Remove { name } => {
            let name = catalogs.remove(&name)?;
            let data = json!({"name": name, "rescanned": rescan(catalogs.paths)});
            output.data(data, || format!("removed the catalog {name}"))
        }
        Verb::Sync => report(catalogs, auto_add::sync(catalogs, &path()), json!({}), output),
        Verb::Search { words } => search(catalogs, &words, output),
        Verb::Keygen(arguments) => arguments.run(output),
        Verb::Publish(arguments) => arguments.run(catalogs.host, output),
    })
}

/// Downloads draw a bar if standard error is a terminal.
pub fn with_catalogs(paths: &Paths, output: Output, work: impl FnOnce(&Catalogs<'_>) -> Outcome) -> Outcome {
    let target = if output.json { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
    let style =
        ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}").expect("it is well formed");
    let bar = ProgressBar::with_draw_target(None, target).with_style(style);
    let progress = |Progress { id, done, total }: Progress<'_>| {
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(id.to_owned());
        if done >= total {
            bar.finish_and_clear();
        }
    };
    let outcome = work(&Catalogs { paths, host: &Providers::new(paths.cache.clone()), progress: &progress });
    bar.finish_and_clear();
    outcome
}

impl From<CatalogError> for Failure {
    fn from(error: CatalogError) -> Failure {
        Failure::new(error.code(), error)
    }
}

pub fn path() -> OsString {
    std::env::var_os("PATH").unwrap_or_default()
}

/// For a command that needs no daemon, and so cannot count on one having added the agents of this machine.
pub fn add_bundled(paths: &Paths) {
    auto_add::add_bundled(paths, &path());
}

pub fn added(id: &str) -> String {
    format!("added {id}, whose program is on PATH; `hive agents remove {id}` undoes that")
}

/// A refused index fails the command, after the other catalogs have been served.
fn report(catalogs: &Catalogs<'_>, synced: Synced, mut data: Value, output: Output) -> Outcome {
    let rescanned = rescan(catalogs.paths);
    if let Some(first) = synced.refused.first() {
        let refused =
            synced.refused.iter().map(|it| format!("the catalog {} is refused: {}", it.catalog, it.reason));
        let lines: Vec<String> = refused.chain(synced.added.iter().map(|id| added(id))).collect();
        return Err(Failure::new(first.code.clone(), lines.join("\n")));
    }
    let pending = catalogs.pending(&Registry::load(catalogs.paths, None), &path());
    let updates = catalogs.updates();
    let mut lines: Vec<String> = synced.added.iter().map(|id| added(id)).collect();
    lines.extend(synced.skipped.iter().map(|it| format!("{} is not added: {}", it.id, it.reason)));
    lines.extend(pending.iter().map(|it| format!("{} waits: {}; run `{}`", it.id, it.reason, it.command)));
    let ready = updates.iter().filter(|update| update.widens.is_empty());
    lines.extend(ready.map(|it| format!("{} {} is available; run `hive agents update`", it.id, it.to)));
    for (key, value) in [
        ("added", json!(synced.added)),
        ("skipped", json!(synced.skipped)),
        ("pending", json!(pending)),
        ("updates", json!(updates)),
        ("rescanned", json!(rescanned)),
    ] {
        data[key] = value;
    }
    output.data(data, || if lines.is_empty() { "nothing to add".to_owned() } else { lines.join("\n") })
}

fn described(catalog: &Catalog) -> Value {
    let Catalog { name, location, index, .. } = catalog;
    json!({
        "name": name,
        "location": location,
        "key": index.root,
        "signer": index.signer(),
        "sequence": index.sequence,
        "expires": index.expires,
        "plugins": index.plugins.len(),
        "prices": catalog.prices_date().map(|date| date.to_string()),
    })
}

fn holdings(agents: usize, prices: Option<Date>) -> String {
    format!("{agents} agents{}", prices.map(|date| format!(", prices of {date}")).unwrap_or_default())
}

fn list(catalogs: &Catalogs<'_>, output: Output) -> Outcome {
    let (count, refusals) = (hive_catalog::bundled().count(), catalogs.refusals());
    let date = hive_catalog::prices::bundled().date;
    let mut rows = vec![json!({"name": BUNDLED, "plugins": count, "prices": date.map(|it| it.to_string())})];
    let mut cells = vec![[BUNDLED.to_owned(), holdings(count, date), "in the binary".into(), String::new()]];
    for catalog in catalogs.list() {
        let Catalog { name, location, index, .. } = &catalog;
        let error = refusals.iter().find(|it| it.catalog == *name && it.id.is_none()).map(|it| &it.reason);
        let state = match error {
            Some(error) => format!("REFUSED: {error}"),
            None => format!("signed by {}, expires {}", index.signer(), index.expires),
        };
        cells.push([
            name.clone(),
            holdings(index.plugins.len(), catalog.prices_date()),
            location.clone(),
            state,
        ]);
        let mut row = described(&catalog);
        row["error"] = json!(error);
        rows.push(row);
    }
    output.data(json!(rows), || table(cells))
}

fn search(catalogs: &Catalogs<'_>, words: &[String], output: Output) -> Outcome {
    let (mut offers, installed, path) = (catalogs.offers(), catalogs.installed(), path());
    offers.retain(|Offer { id, release, .. }| {
        let text = format!("{id} {} {}", release.label, release.bin).to_lowercase();
        words.iter().all(|word| text.contains(&word.to_lowercase()))
    });
    let is_installed =
        |offer: &Offer| installed.iter().any(|(id, it)| *id == offer.id && it.catalog == offer.catalog);
    let found = |offer: &Offer| find_on_path(&offer.release.bin, &path).map(|it| it.display().to_string());
    let row = |offer: &Offer| {
        let mut row = json!(offer);
        (row["installed"], row["found"]) = (json!(is_installed(offer)), json!(found(offer)));
        row
    };
    let cells = |offer: &Offer| {
        let state = match found(offer) {
            _ if is_installed(offer) => "installed".to_owned(),
            found => offer.unavailable.clone().or(found.map(|it| format!("found {it}"))).unwrap_or_default(),
        };
        let Offer { id, catalog, release, .. } = offer;
        [id.clone(), release.version.to_string(), catalog.clone(), release.label.clone(), state]
    };
    if offers.is_empty() {
        output.remark("no catalog offers such an agent; `hive agents list` has the built-in ones");
    }
    output.data(offers.iter().map(row).collect(), || table(offers.iter().map(cells)))
}
