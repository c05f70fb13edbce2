//! Writes a catalog: static files that any web server can serve.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use hive_config::files::{self, FileError};
use hive_manifest::prices::PriceTable;
use hive_manifest::{MANIFEST_NAME, MAX_FILE_BYTES, Trust};
use jiff::Timestamp;
use semver::Version;

use super::index::{self, FORMAT, Handover, INDEX, Index, Listed, MAX_INDEX_BYTES, Release, SIGNATURE};
use super::{CatalogError, ProviderHost, Revocation, SigningKey, keys, prices};
use crate::{DetectionFile, InstallError, Plugin, Problems};

/// What to add to the catalog in a folder. All that it held before stays.
pub struct Publication<'a> {
    pub key: &'a SigningKey,
    /// The root key, to make `key` the one that signs from now on.
    pub handover: Option<&'a SigningKey>,
    pub plugins: &'a [PathBuf],
    /// Detection files. Each replaces the one of its name.
    pub rules: &'a [PathBuf],
    /// Names of detection files to withdraw.
    pub dropped_rules: &'a [String],
    /// A table of prices, in place of the catalog's.
    pub prices: Option<&'a Path>,
    pub drops_prices: bool,
    pub revoked: Vec<Revocation>,
    pub expires: Timestamp,
}

#[derive(Debug)]
pub struct Published {
    pub index: Index,
    pub plugins: Vec<(String, Version)>,
    pub warnings: Vec<Problems>,
}

/// Paths within the catalog, with their contents.
type Contents = Vec<(String, Vec<u8>)>;

impl Publication<'_> {
    /// Checks everything before it writes anything.
    pub fn publish(&self, out: &Path, host: &dyn ProviderHost) -> Result<Published, CatalogError> {
        let plugins: Vec<Plugin> =
            self.plugins.iter().map(|it| checked(it, host)).collect::<Result<_, _>>()?;
        let lock = fs::create_dir_all(out).and_then(|()| File::open(out)).map_err(FileError::at(out))?;
        lock.lock().map_err(FileError::at(out))?;
        let (mut index, old_signature) = self.earlier(out)?;
        self.settle_key(&mut index)?;
        (index.sequence, index.expires) = (index.sequence + 1, format!("{:.0}", self.expires));

        let (mut contents, mut listed) = (Contents::new(), Vec::<(String, Version)>::new());
        for plugin in &plugins {
            let version = add_release(&mut index, plugin, host, &mut contents)?;
            listed.push((plugin.agent.id.clone(), version));
        }
        self.add_rules(&mut index, &mut contents)?;
        self.add_prices(out, &mut index, &mut contents)?;
        self.add_revocations(&mut index)?;
        let text = serde_json::to_vec_pretty(&index).expect("an index is plain data");
        if text.len() as u64 > MAX_INDEX_BYTES {
            return Err(CatalogError::BadIndex(format!("it would pass {} MiB", MAX_INDEX_BYTES >> 20)));
        }
        let signature =
            self.key.sign(&text, &format!("sequence:{} expires:{}", index.sequence, index.expires))?;

        // The signature file covers both indexes for a moment, so that every step leaves a valid catalog.
        contents.push((SIGNATURE.into(), (old_signature + &signature).into()));
        contents.extend([(INDEX.into(), text), (SIGNATURE.into(), signature.into())]);
        for (name, bytes) in &contents {
            let path = out.join(name);
            files::replace(&path, bytes)?;
            fs::set_permissions(&path, Permissions::from_mode(0o644)).map_err(FileError::at(&path))?;
        }
        Ok(Published {
            index,
            plugins: listed,
            warnings: plugins.into_iter().map(|it| it.warnings).collect(),
        })
    }

    /// The index to build on, and its signature. One that was tampered with must not be signed again.
    fn earlier(&self, out: &Path) -> Result<(Index, String), CatalogError> {
        let read = |name| files::optional(files::read(&out.join(name), MAX_INDEX_BYTES as usize));
        let root = &self.handover.unwrap_or(self.key).public;
        let Some(bytes) = read(INDEX)? else {
            return Ok((Index { version: FORMAT, root: root.clone(), ..Index::default() }, String::new()));
        };
        let signatures =
            String::from_utf8_lossy(&read(SIGNATURE)?.ok_or(CatalogError::Unsigned)?).into_owned();
        let stated: Index =
            serde_json::from_slice(&bytes).map_err(|error| CatalogError::BadIndex(error.to_string()))?;
        let index = Index::verified(&bytes, &signatures, &stated.root)?;
        let mut signatures = keys::signatures_in(&signatures).into_iter();
        let signature = signatures.find(|it| keys::verifies(index.signer(), &bytes, it));
        Ok((index, signature.unwrap_or_default()))
    }

    fn settle_key(&self, index: &mut Index) -> Result<(), CatalogError> {
        let key = &self.key.public;
        match self.handover {
            Some(root) if root.public != index.root => {
                Err(CatalogError::Key(format!("only the root key, {}, can hand over", index.root)))
            }
            _ if index.signer() == key => Ok(()),
            Some(root) => {
                let serial = index.serial() + 1;
                let signature = root.sign(Handover::statement(serial, key).as_bytes(), "handover")?;
                index.handover = Some(Handover { serial, key: key.clone(), signature });
                Ok(())
            }
            None => Err(CatalogError::Key(format!(
                "this catalog is signed by another key, {}; to change keys, give --handover with the root key",
                index.signer()
            ))),
        }
    }

    fn add_rules(&self, index: &mut Index, contents: &mut Contents) -> Result<(), CatalogError> {
        for name in self.dropped_rules {
            if index.rules.extract_if(.., |known| known.path == *name).count() == 0 {
                return Err(CatalogError::Request(format!("the catalog has no rules named {name:?}")));
            }
        }
        for path in self.rules {
            let file = DetectionFile::read(path)?;
            let listed = Listed::of(&file.name, &file.bytes);
            contents.push((listed.in_rules(), file.bytes));
            index.rules.retain(|known| known.path != listed.path);
            index.rules.push(listed);
        }
        index::check_listed(&index.rules)
    }

    fn add_prices(&self, out: &Path, index: &mut Index, contents: &mut Contents) -> Result<(), CatalogError> {
        if self.drops_prices && index.prices.take().is_none() {
            return Err(CatalogError::Request("the catalog has no table of prices".into()));
        }
        let Some(file) = self.prices else { return Ok(()) };
        let date_of = |listed: &Listed| {
            let earlier = out.join(listed.in_prices());
            PriceTable::parse(&files::read(&earlier, MAX_FILE_BYTES).ok()?, &earlier).ok()?.date
        };
        let bytes = files::read(file, MAX_FILE_BYTES)?;
        prices::check_follows(&bytes, file, index.prices.as_ref().and_then(date_of))?;
        let listed = index.prices.insert(Listed::of(crate::prices::NAME, &bytes));
        contents.push((listed.in_prices(), bytes));
        Ok(())
    }

    fn add_revocations(&self, index: &mut Index) -> Result<(), CatalogError> {
        for revocation in &self.revoked {
            let Revocation { id, version, .. } = revocation;
            let mut releases = index.plugins.get(id).into_iter().flatten();
            if !releases.any(|release| version.as_ref().is_none_or(|it| *it == release.version)) {
                let version = version.as_ref().map(|it| format!("@{it}")).unwrap_or_default();
                return Err(CatalogError::Request(format!("the catalog has no {id}{version} to revoke")));
            }
            index.revoked.retain(|known| (&known.id, &known.version) != (id, version));
            index.revoked.push(revocation.clone());
        }
        Ok(())
    }
}

fn checked(folder: &Path, host: &dyn ProviderHost) -> Result<Plugin, CatalogError> {
    let plugin = Plugin::read(folder, Trust::Trusted)?;
    if let (Some(provider), Some(component)) = (&plugin.agent.provider, &plugin.component) {
        let refused = |reason| InstallError::Provider { id: plugin.agent.id.clone(), reason };
        host.check(provider, component).map_err(refused)?;
    }
    Ok(plugin)
}

/// The manifest, the component and the files that the manifest pins. Sources and recordings stay private.
fn shipped(plugin: &Plugin) -> Vec<(Listed, &[u8])> {
    let manifest = plugin.files.iter().find(|(name, _)| name == Path::new(MANIFEST_NAME));
    let manifest =
        manifest.map(|(_, bytes)| String::from_utf8_lossy(bytes).to_lowercase()).unwrap_or_default();
    let component = plugin.agent.provider.as_ref().map(|provider| provider.component.as_path());
    let is_shipped = |file: &Listed| {
        let is_pinned = !file.path.contains('/') && manifest.contains(&file.sha256);
        file.path == MANIFEST_NAME || Some(Path::new(&file.path)) == component || is_pinned
    };
    let all =
        plugin.files.iter().map(|(name, bytes)| (Listed::of(&name.to_string_lossy(), bytes), &bytes[..]));
    let mut files: Vec<_> = all.filter(|(file, _)| is_shipped(file)).collect();
    files.sort_by(|(left, _), (right, _)| left.path.cmp(&right.path));
    files
}

fn add_release(
    index: &mut Index,
    plugin: &Plugin,
    host: &dyn ProviderHost,
    contents: &mut Contents,
) -> Result<Version, CatalogError> {
    let (id, files) = (&plugin.agent.id, shipped(plugin));
    let mut release = Release {
        wit: plugin.component.as_ref().map(|_| host.interface()),
        files: files.iter().map(|(listed, _)| listed.clone()).collect(),
        ..Release::of(&plugin.agent)
    };
    release.check_files()?;
    let releases = index.plugins.entry(id.clone()).or_default();
    let is_stated = plugin.agent.listing.version.is_some();
    let rival =
        if is_stated { releases.iter().find(|it| it.version == release.version) } else { releases.last() };
    match rival {
        Some(known) if known.files == release.files => release = known.clone(),
        Some(known) if is_stated => {
            return Err(CatalogError::Request(format!(
                "{id} {} is published already, with other contents; raise `version` in its manifest",
                known.version
            )));
        }
        Some(Release { version, .. }) => {
            release.version = Version::new(version.major, version.minor, version.patch + 1)
        }
        None => {}
    }
    let version = release.version.clone();
    contents.extend(files.iter().map(|(file, bytes)| (file.in_release(id, &version), bytes.to_vec())));
    if !releases.contains(&release) {
        releases.push(release);
        releases.sort_by(|left, right| left.version.cmp(&right.version));
    }
    Ok(version)
}
