//! Installs from catalogs. Each is bound, by a digest, to the terms that a person was shown.

use std::rc::Rc;

use hive_catalog::catalogs::{CatalogError, Offer};
use hive_catalog::{Entry, find_on_path};
use hive_protocol::methods::*;
use hive_protocol::{Code, Error};

use super::{grant_lines, search_path, with_catalogs};
use crate::base::invalid;
use crate::features::Handle;
use crate::fleet::{Caller, Fleet};

impl Handle<Fleet> for RegistryOffers {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<CatalogOffers, Error> {
        let path = search_path(self.path);
        with_catalogs(fleet, None, move |catalogs, _| {
            let refused = if self.refresh { catalogs.refresh_all() } else { Vec::new() };
            let warnings: Vec<String> = refused
                .iter()
                .map(|it| format!("the catalog {} is refused: {}", it.catalog, it.reason))
                .collect();
            let installed = catalogs.installed();
            let describe = |Offer { id, catalog, signer, release, unavailable, .. }| {
                let own = installed.iter().find(|(it, receipt)| *it == id && receipt.catalog == catalog);
                let own =
                    own.map(|(_, it)| it.signed.as_ref().map_or(&release.version, |it| &it.release.version));
                CatalogOffer {
                    installed: own.map(ToString::to_string),
                    found: find_on_path(&release.bin, &path).is_some(),
                    version: release.version.to_string(),
                    label: release.label,
                    command: release.bin,
                    id,
                    catalog,
                    signer,
                    unavailable,
                }
            };
            Ok(CatalogOffers { offers: catalogs.offers().into_iter().map(describe).collect(), warnings })
        })
        .await
    }
}

impl Handle<Fleet> for RegistryReview {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<InstallTerms, Error> {
        with_catalogs(fleet, None, move |catalogs, registry| {
            let mut warnings = catalogs.refresh_for(&self.id, self.catalog.as_deref()).map_err(refusal)?;
            let prepared = catalogs.prepare(&self.id, self.catalog.as_deref()).map_err(refusal)?;
            warnings.extend(prepared.plugin.warnings.list.iter().map(ToString::to_string));
            Ok(InstallTerms {
                id: prepared.plugin.agent.id.clone(),
                label: prepared.plugin.agent.label.clone(),
                version: prepared.version().map(ToString::to_string),
                catalog: prepared.receipt.catalog.clone(),
                signer: prepared.receipt.signed.as_ref().map(|signed| signed.signer.clone()),
                grants: grant_lines(prepared.powers()),
                replaces: prepared.displaced(registry).map(Entry::origin),
                digest: prepared.digest(registry),
                widens: prepared.widens,
                warnings,
            })
        })
        .await
    }
}

impl Handle<Fleet> for RegistryInstall {
    async fn handle(self, fleet: &Rc<Fleet>, _: &impl Caller) -> Result<Done, Error> {
        let installed = with_catalogs(fleet, None, move |catalogs, registry| {
            let prepared = catalogs.prepare(&self.id, self.catalog.as_deref()).map_err(refusal)?;
            if prepared.digest(registry) != self.digest {
                let reason = format!(
                    "{} is not what was reviewed, so nothing was installed; review it again",
                    self.id
                );
                return Err(Code::Conflict.error(reason));
            }
            catalogs.install(&prepared).map(|_| Done {}).map_err(refusal)
        })
        .await;
        fleet.reload_registries();
        installed
    }
}

impl Handle<Fleet> for RegistryConsent {
    async fn handle(self, fleet: &Rc<Fleet>, call: &impl Caller) -> Result<Done, Error> {
        let RegistryConsent { id, catalog, digest, decline } = self;
        match (digest, decline) {
            (Some(digest), false) => RegistryInstall { id, catalog, digest }.handle(fleet, call).await,
            (None, true) => {
                with_catalogs(fleet, None, move |catalogs, _| {
                    match catalogs.offers().iter().any(|offer| offer.id == id) {
                        true => catalogs.turn_down(&id).map_err(refusal),
                        false => Err(refusal(CatalogError::NotOffered(format!("{id:?}")))),
                    }
                })
                .await?;
                fleet.reload_registries();
                Ok(Done {})
            }
            _ => Err(invalid("give either the `digest` of `registry.review`, or `decline`")),
        }
    }
}

/// `reason` has the code that `hive agents install` would give.
fn refusal(error: CatalogError) -> Error {
    let code = match &error {
        CatalogError::NotOffered(_) => Code::NotFound,
        CatalogError::Ambiguous { .. } => Code::AmbiguousTarget,
        CatalogError::Request(_) => Code::InvalidRequest,
        CatalogError::File(_) => Code::PersistenceFailed,
        _ => Code::Unavailable,
    };
    code.error(error.to_string()).with("reason", error.code())
}
