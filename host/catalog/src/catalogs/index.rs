//! The signed list of what a catalog holds.

use std::collections::{BTreeMap, BTreeSet};

use hive_manifest::{Agent, Grants, MANIFEST_NAME, is_agent_id};
use jiff::Timestamp;
use semver::{Version, VersionReq};
use serde::{Deserialize, Serialize};

use super::{CatalogError, Reach, keys};
use crate::component::sha256;

pub(super) const INDEX: &str = "index.json";
pub(super) const SIGNATURE: &str = "index.json.minisig";
pub(super) const FORMAT: u32 = 1;
/// Limit on catalogs: bytes of an index. A larger one is refused.
pub(super) const MAX_INDEX_BYTES: u64 = 4 << 20;
/// Limit on catalogs: bytes of an index's signature. A larger one is refused.
pub(super) const MAX_SIGNATURE_BYTES: u64 = 8 << 10;
/// Limit on catalogs: files of a release. More are refused.
const MAX_FILES: usize = 200;
/// Limit on catalogs: bytes of a release's file. A larger one is refused.
const MAX_FILE_BYTES: u64 = 20 << 20;
/// Limit on catalogs: bytes of a release. More are refused.
const MAX_TOTAL_BYTES: u64 = 50 << 20;

/// `index.json` of a catalog, signed by `index.json.minisig`, which `minisign -Vm index.json -P KEY` checks
/// too. Beside it lie `plugins/ID/VERSION/`, `rules/SHA256/NAME` and `prices/SHA256/prices.toml`. While
/// `publish` runs, the signature file covers both the old index and the new.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Index {
    /// Of this format: 1.
    pub version: u32,
    /// Rises with each publication. A lower one than was seen before is refused.
    pub sequence: u64,
    /// In RFC 3339. After it the index is refused.
    pub expires: String,
    /// The root key, for the publisher's own checks. A reader trusts only the key that it pinned.
    pub root: String,
    /// Present if another key than the root signs the index.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handover: Option<Handover>,
    /// The releases of each id.
    pub plugins: BTreeMap<String, Vec<Release>>,
    /// Versions that no longer load.
    #[serde(default)]
    pub revoked: Vec<Revocation>,
    /// Detection files.
    #[serde(default)]
    pub rules: Vec<Listed>,
    /// A table of prices.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prices: Option<Listed>,
}

/// The root key's word that another key signs the index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handover {
    /// A higher one retires the keys before it.
    pub serial: u64,
    /// The public key that signs the index.
    pub key: String,
    /// By the root key.
    pub signature: String,
}

/// One version of an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    /// As in its manifest, or counted up from 0.1.0.
    pub version: Version,
    /// As in its manifest.
    pub label: String,
    /// As in its manifest.
    pub bin: String,
    /// Whether it is added when its program is found.
    pub auto_add: bool,
    /// The versions of hive that it works with.
    pub requires: VersionReq,
    /// The provider contract that it needs.
    pub wit: Option<Version>,
    /// What its provider may read, as in its manifest.
    pub grants: Grants,
    /// It passes hooks to the agent.
    pub hooks: bool,
    /// What it changes beyond its own launch. An agent that has any of this waits for consent.
    #[serde(default, skip_serializing_if = "Reach::is_empty")]
    pub reach: Reach,
    /// Its manifest, its component and the scripts that the manifest pins.
    pub files: Vec<Listed>,
}

/// A file of a catalog.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    /// A plain name.
    pub path: String,
    /// In bytes.
    pub size: u64,
    /// Its digest.
    pub sha256: String,
}

/// A release that must not load.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revocation {
    /// The agent's id.
    pub id: String,
    /// Without it, every version is revoked.
    pub version: Option<Version>,
    /// Shown to those who have it.
    pub reason: String,
}

impl Index {
    /// Checks the signature against `root`, or against the key that `root` has handed over to.
    pub(super) fn verified(bytes: &[u8], signatures: &str, root: &str) -> Result<Index, CatalogError> {
        #[derive(Default, Deserialize)]
        struct Head {
            version: u32,
            handover: Option<Handover>,
        }
        let head: Head = serde_json::from_slice(bytes).unwrap_or_default();
        let handover = head.handover.filter(|it| {
            keys::verifies(root, Handover::statement(it.serial, &it.key).as_bytes(), &it.signature)
        });
        let signer = handover.as_ref().map_or(root, |handover| &handover.key);
        if !keys::verifies(signer, bytes, signatures) {
            return Err(CatalogError::WrongSignature(signer.to_owned()));
        }
        if head.version > FORMAT {
            return Err(CatalogError::BadIndex(format!("its format, {}, needs a newer hive", head.version)));
        }
        let index: Index =
            serde_json::from_slice(bytes).map_err(|error| CatalogError::BadIndex(error.to_string()))?;
        if let Some(id) = index.plugins.keys().find(|id| !is_agent_id(id)) {
            return Err(CatalogError::Outside(id.clone()));
        }
        Ok(Index { root: root.to_owned(), handover, ..index })
    }

    /// The key that signs it.
    pub fn signer(&self) -> &str {
        self.handover.as_ref().map_or(&self.root, |handover| &handover.key)
    }

    pub(super) fn serial(&self) -> u64 {
        self.handover.as_ref().map_or(0, |handover| handover.serial)
    }

    pub(super) fn check_fresh(&self) -> Result<(), CatalogError> {
        match self.expires.parse::<Timestamp>() {
            Ok(expires) if expires > Timestamp::now() => Ok(()),
            Ok(expires) => Err(CatalogError::Expired(expires.to_string())),
            Err(error) => Err(CatalogError::BadIndex(format!("expires: {error}"))),
        }
    }

    /// A new handover may start the sequence again, since a stolen key could have run it up.
    pub(super) fn check_follows(&self, seen: &Index) -> Result<(), CatalogError> {
        if self.serial() < seen.serial() {
            return Err(CatalogError::RetiredKey);
        }
        // A hive that knows of no prices stores an index without them.
        let is_same = || self == seen || Index { prices: None, ..self.clone() } == *seen;
        if self.serial() > seen.serial() || self.sequence > seen.sequence || is_same() {
            return Ok(());
        }
        Err(match self.sequence == seen.sequence {
            true => CatalogError::BadIndex(format!(
                "it differs from an earlier one of sequence {}",
                seen.sequence
            )),
            false => CatalogError::Older { found: self.sequence, seen: seen.sequence },
        })
    }

    pub(super) fn check_not_revoked(&self, id: &str, version: &Version) -> Result<(), CatalogError> {
        let applies = |it: &&Revocation| it.id == id && it.version.as_ref().is_none_or(|it| it == version);
        self.revoked.iter().find(applies).map_or(Ok(()), |it| {
            Err(CatalogError::Revoked { id: id.into(), version: version.clone(), reason: it.reason.clone() })
        })
    }
}

impl Handover {
    pub(super) fn statement(serial: u64, key: &str) -> String {
        format!("hive catalog handover {serial} {key}\n")
    }
}

impl Release {
    /// What a manifest says of itself, without its files.
    pub(super) fn of(agent: &Agent) -> Release {
        Release {
            version: agent.listing.version.clone().unwrap_or(Version::new(0, 1, 0)),
            label: agent.label.clone(),
            bin: agent.bin.clone(),
            auto_add: agent.enabled && !agent.listing.manual,
            requires: agent.listing.requires.clone().unwrap_or_default(),
            wit: None,
            grants: agent.provider.as_ref().map(|provider| provider.grants.clone()).unwrap_or_default(),
            hooks: agent.integration.is_some(),
            reach: Reach::of(agent),
            files: Vec::new(),
        }
    }

    /// The index is what users are shown and what auto-add decides by, so it must tell the truth.
    pub(super) fn check_describes(&self, id: &str, agent: &Agent) -> Result<(), CatalogError> {
        let own = Release::of(agent);
        let facts = [
            ("id", agent.id == id),
            ("program", own.bin == self.bin),
            ("grants", own.grants == self.grants),
            ("hooks", own.hooks == self.hooks),
            ("scripts or variables", own.reach == self.reach),
            ("autoAdd", own.auto_add == self.auto_add),
            ("required hive", own.requires == self.requires),
            ("version", agent.listing.version.as_ref().is_none_or(|stated| *stated == self.version)),
        ];
        facts
            .iter()
            .find(|(_, agrees)| !agrees)
            .map_or(Ok(()), |(fact, _)| Err(CatalogError::Disagrees(fact)))
    }

    pub(super) fn check_files(&self) -> Result<(), CatalogError> {
        check_listed(&self.files)?;
        self.manifest().map(drop)
    }

    pub(super) fn manifest(&self) -> Result<&Listed, CatalogError> {
        let found = self.files.iter().find(|file| file.path == MANIFEST_NAME);
        found.ok_or_else(|| CatalogError::BadIndex(format!("a release lists no {MANIFEST_NAME}")))
    }

    pub(super) fn check_fits(&self, id: &str, wit: &Version) -> Result<(), CatalogError> {
        let hive = Version::parse(env!("CARGO_PKG_VERSION")).expect("Cargo has checked it");
        let needs = match &self.wit {
            _ if !self.requires.matches(&Version::new(hive.major, hive.minor, hive.patch)) => {
                format!("it requires {}, and this is {hive}", self.requires)
            }
            Some(needed) if needed > wit => format!("it requires hive:agent {needed}, and this has {wit}"),
            _ => return Ok(()),
        };
        Err(CatalogError::NeedsNewerHive { id: id.to_owned(), version: self.version.clone(), needs })
    }

    /// What it may do that `granted` may not, as far as the index tells.
    pub fn beyond(&self, granted: &Release) -> Vec<String> {
        self.powers()
            .difference(&granted.powers())
            .cloned()
            .chain(self.reach.beyond(&granted.reach))
            .collect()
    }

    fn powers(&self) -> BTreeSet<String> {
        let mut powers = BTreeSet::from([format!("run {}", self.bin)]);
        powers.extend(self.hooks.then(|| "pass hooks to the agent".to_owned()));
        // A provider is sandboxed, but with hooks it words what the agent is told, a denial too.
        let providers = self.files.iter().filter(|file| self.hooks && file.path.ends_with(".wasm"));
        powers.extend(providers.map(|it| format!("answer hooks with {} (sha256 {})", it.path, it.sha256)));
        powers.extend(self.reach.edits.iter().map(|file| format!("edit {file}")));
        powers.extend(self.grants.variables.iter().map(|name| format!("read the variable {name}")));
        powers.extend(self.grants.prompts.then(|| "read the prompts of its panes".to_owned()));
        for (root, place) in
            self.grants.roots.iter().flat_map(|it| it.paths.iter().map(move |path| (it, path)))
        {
            // Without a `confinement` block, a root is also what a confined agent may write.
            powers.insert(format!("keep sessions in {place}"));
            powers.extend(root.files.iter().map(|pattern| format!("read {pattern} in {place}")));
            for database in &root.databases {
                let query = |table| format!("query {table} of {} in {place}", database.file);
                powers.extend(database.tables.iter().map(query));
            }
        }
        powers
    }
}

impl Listed {
    pub(super) fn of(path: &str, bytes: &[u8]) -> Listed {
        Listed { path: path.to_owned(), size: bytes.len() as u64, sha256: sha256(bytes) }
    }

    pub(super) fn check(&self, bytes: &[u8]) -> Result<(), CatalogError> {
        match Listed::of(&self.path, bytes) == *self {
            true => Ok(()),
            false => Err(CatalogError::Checksum(self.path.clone())),
        }
    }

    /// Where a file of a release is, within the catalog.
    pub(super) fn in_release(&self, id: &str, version: &Version) -> String {
        format!("plugins/{id}/{version}/{}", self.path)
    }

    /// Named by its digest, so that a new copy never overwrites one that an older index lists.
    pub(super) fn in_rules(&self) -> String {
        format!("rules/{}/{}", self.sha256, self.path)
    }

    pub(super) fn in_prices(&self) -> String {
        format!("prices/{}/{}", self.sha256, self.path)
    }
}

pub(super) fn check_listed(files: &[Listed]) -> Result<(), CatalogError> {
    let is_plain = |name: &str| {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        (1..=100).contains(&name.len()) && !name.starts_with('.') && name.bytes().all(is_allowed)
    };
    if let Some(file) = files.iter().find(|file| !is_plain(&file.path)) {
        return Err(CatalogError::Outside(file.path.clone()));
    }
    let names: BTreeSet<String> = files.iter().map(|file| file.path.to_lowercase()).collect();
    let is_digest = |text: &str| text.len() == 64 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    if names.len() < files.len() || !files.iter().all(|file| is_digest(&file.sha256)) {
        return Err(CatalogError::BadIndex("a file is listed twice, or has no SHA-256".into()));
    }
    if files.len() > MAX_FILES
        || files.iter().any(|file| file.size > MAX_FILE_BYTES)
        || files.iter().map(|file| file.size).sum::<u64>() > MAX_TOTAL_BYTES
    {
        let (each, all) = (MAX_FILE_BYTES >> 20, MAX_TOTAL_BYTES >> 20);
        return Err(CatalogError::BadIndex(format!(
            "it lists more than {MAX_FILES} files, {each} MiB in one or {all} MiB in all"
        )));
    }
    Ok(())
}
