//! `install NAME`, `update` and `rollback`.

use std::path::Path;

use clap::Args;
use hive_catalog::Registry;
use hive_catalog::catalogs::{Catalogs, Prepared};
use hive_catalog::manifest::{MANIFEST_NAME, is_agent_id};
use hive_config::Paths;
use serde_json::json;

use super::replaced::Replaced;
use super::validate;
use crate::ask;
use crate::catalog::with_catalogs;
use crate::failure::Failure;
use crate::output::{Outcome, Output, table};
use crate::rescan::rescan;

pub struct Wish<'a> {
    pub name: &'a str,
    pub catalog: Option<&'a str>,
    pub replace: bool,
    pub yes: bool,
}

#[derive(Args)]
pub struct Updating {
    /// Without any, all of them
    #[arg(value_name = "AGENT")]
    ids: Vec<String>,
    /// Consent to whatever more the new versions ask for
    #[arg(long, short)]
    yes: bool,
}

#[derive(Args)]
pub struct Rollback {
    /// The id of an agent that came from a catalog
    #[arg(value_name = "AGENT")]
    id: String,
    /// Consent, if the earlier version asks for more
    #[arg(long, short)]
    yes: bool,
}

/// The argument of `install`, if it is a catalog's name for an agent. A folder with a manifest comes first.
pub fn name_in(argument: &Path, is_catalog_given: bool) -> Option<&str> {
    let text = argument.to_str()?;
    let is_name = is_agent_id(&text.split('@').next()?.to_lowercase());
    let is_manifest = |name: String| name == MANIFEST_NAME || name == "agent.yml";
    let mut files = argument.read_dir().into_iter().flatten().flatten();
    let is_agent = files.any(|file| is_manifest(file.file_name().to_string_lossy().to_lowercase()));
    (is_catalog_given || (is_name && !is_agent)).then_some(text)
}

impl Wish<'_> {
    pub fn install(self, paths: &Paths, output: Output) -> Outcome {
        with_catalogs(paths, output, |catalogs| {
            let warnings = catalogs.refresh_for(self.name, self.catalog)?;
            warnings.iter().for_each(|warning| output.remark(&format!("warning: {warning}")));
            let prepared = catalogs.prepare(self.name, self.catalog)?;
            self.check_replacement(&prepared, paths)?;
            // What is bundled is as trusted as the binary.
            let is_given = self.yes || prepared.receipt.signed.is_none();
            if !consents(&prepared, is_given, output)? {
                catalogs.await_consent(&prepared);
                return Err(needs_consent(&prepared, &prepared.consent_command()));
            }
            finish(catalogs, &prepared, output)
        })
    }

    fn check_replacement(&self, prepared: &Prepared, paths: &Paths) -> Result<(), Failure> {
        if self.replace || self.yes || prepared.displaced(&Registry::load(paths, None)).is_none() {
            return Ok(());
        }
        let id = &prepared.plugin.agent.id;
        Err(Failure::new(
            "INSTALL_REFUSED",
            format!("{id} exists; give --replace to use this one in its place"),
        ))
    }
}

impl Updating {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        with_catalogs(paths, output, |catalogs| {
            let refused = catalogs.refresh_all();
            let mut failures: Vec<Failure> = Vec::new();
            let (installed, mut ids) = (catalogs.installed(), self.ids.clone());
            ids.iter_mut().for_each(|id| id.make_ascii_lowercase());
            if self.ids.is_empty() {
                ids.extend(installed.iter().map(|(id, _)| id.clone()));
            }
            for refusal in refused {
                let is_its = |id: &String| {
                    installed.iter().any(|(it, from)| it == id && from.catalog == refusal.catalog)
                };
                if ids.extract_if(.., |id| is_its(id)).count() > 0 || self.ids.is_empty() {
                    let message = format!("the catalog {} is refused: {}", refusal.catalog, refusal.reason);
                    failures.push(Failure::new(refusal.code, message));
                }
            }
            let (mut updated, mut pending, mut lines) = (Vec::new(), Vec::new(), Vec::new());
            for id in &ids {
                match self.update(catalogs, id, output) {
                    Ok(None) => {}
                    Ok(Some((prepared, true))) => {
                        lines.push(format!("updated {}", named(&prepared)));
                        updated.push(json!({"id": id, "version": prepared.version()}));
                    }
                    Ok(Some((prepared, false))) => {
                        let command = prepared.consent_command();
                        lines.push(needs_consent(&prepared, &command).message);
                        pending.push(json!({"id": id, "widens": prepared.widens, "command": command}));
                    }
                    Err(failure) => {
                        failures.push(Failure { message: format!("{id}: {}", failure.message), ..failure })
                    }
                }
            }
            let data = json!({"updated": updated, "pending": pending, "rescanned": rescan(paths)});
            if let Some(first) = failures.first() {
                lines.splice(..0, failures.iter().map(|failure| failure.message.clone()));
                return Err(Failure::new(first.code.clone(), lines.join("\n")));
            }
            output.data(data, || if lines.is_empty() { "nothing to update".into() } else { lines.join("\n") })
        })
    }

    /// The new release, and whether it is now installed.
    fn update(
        &self,
        catalogs: &Catalogs<'_>,
        id: &str,
        output: Output,
    ) -> Result<Option<(Prepared, bool)>, Failure> {
        let Some(prepared) = catalogs.prepare_update(id)? else { return Ok(None) };
        let may_install = prepared.widens.is_empty() || consents(&prepared, self.yes, output)?;
        if may_install {
            catalogs.install(&prepared)?;
        }
        Ok(Some((prepared, may_install)))
    }
}

impl Rollback {
    pub fn run(self, paths: &Paths, output: Output) -> Outcome {
        with_catalogs(paths, output, |catalogs| {
            let prepared = catalogs.prepare_rollback(&self.id.to_lowercase())?;
            if !prepared.widens.is_empty() && !consents(&prepared, self.yes, output)? {
                return Err(needs_consent(&prepared, &format!("hive agents rollback {} --yes", self.id)));
            }
            finish(catalogs, &prepared, output)
        })
    }
}

/// Shows who signed it and what it may do. False if there is nobody to ask.
fn consents(prepared: &Prepared, is_given: bool, output: Output) -> Result<bool, Failure> {
    let Prepared { receipt, widens, .. } = prepared;
    let signer = receipt.signed.as_ref().map(|signed| format!(", signed by {}", signed.signer));
    let mut rows = prepared.powers();
    rows.extend(widens.iter().map(|power| ["NEW".to_owned(), power.clone()]));
    let (name, signer) = (named(prepared), signer.unwrap_or_default());
    let summary = format!("{name} is from the catalog {}{signer}:\n{}", receipt.catalog, table(rows));
    if is_given || !ask::is_attended() {
        output.remark(&summary);
        return Ok(is_given);
    }
    match ask::agrees(&format!("{summary}\nInstall it?"))? {
        true => Ok(true),
        false => Err(Failure::new("INSTALL_REFUSED", format!("{name} was not installed"))),
    }
}

fn needs_consent(prepared: &Prepared, command: &str) -> Failure {
    let more: String = prepared.widens.iter().map(|power| format!(" to {power},")).collect();
    let more = more.trim_end_matches(',');
    Failure::new("CONSENT_NEEDED", format!("{} waits for consent{more}; run `{command}`", named(prepared)))
}

fn named(prepared: &Prepared) -> String {
    let id = &prepared.plugin.agent.id;
    prepared.version().map_or_else(|| id.clone(), |version| format!("{id} {version}"))
}

fn finish(catalogs: &Catalogs<'_>, prepared: &Prepared, output: Output) -> Outcome {
    let origin = prepared.displaced(&Registry::load(catalogs.paths, None)).map(hive_catalog::Entry::origin);
    let installed = catalogs.install(prepared)?;
    let replaced = Replaced::new(origin, installed.kept.as_deref());
    replaced.tell(&installed.id, output);
    validate::warn(&prepared.plugin.warnings, output);
    let data = json!({
        "id": installed.id,
        "dir": installed.folder.display().to_string(),
        "replaced": replaced.origin,
        "kept": replaced.kept,
        "version": prepared.version(),
        "catalog": prepared.receipt.catalog,
        "signedBy": prepared.receipt.signed.as_ref().map(|signed| &signed.signer),
        "rescanned": rescan(catalogs.paths),
        "warnings": validate::lines(&prepared.plugin.warnings),
    });
    output
        .data(data, || format!("installed {} from the catalog {}", named(prepared), prepared.receipt.catalog))
}
