//! Keys and signatures, in minisign's formats.

use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use hive_config::files::{self, FileError};
use minisign::{KeyPair, PublicKey, SecretKey, SignatureBox};

use super::CatalogError;

/// Limit on catalogs: bytes of a key file. A larger one is refused.
const MAX_KEY_BYTES: usize = 4 << 10;
const SIGNATURE_LINES: usize = 4;

pub struct SigningKey {
    secret: SecretKey,
    /// In base64.
    pub public: String,
}

impl SigningKey {
    /// Writes a new, unencrypted key that only its owner can read. It never overwrites a file.
    pub fn generate(file: &Path) -> Result<SigningKey, CatalogError> {
        let KeyPair { pk, sk } = KeyPair::generate_unencrypted_keypair().map_err(fault)?;
        let text = sk.to_box(Some("hive catalog secret key")).map_err(fault)?.into_string();
        let write = || {
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = File::options().write(true).create_new(true).mode(0o600).open(file)?;
            file.write_all(text.as_bytes())?;
            file.sync_all()
        };
        write().map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => {
                FileError::refused(file, "exists, and a key is never overwritten")
            }
            _ => FileError::at(file)(error),
        })?;
        Ok(SigningKey { secret: sk, public: pk.to_base64() })
    }

    /// `password` is asked only if the key is encrypted.
    pub fn read(
        file: &Path,
        password: impl FnOnce() -> Result<String, String>,
    ) -> Result<SigningKey, CatalogError> {
        let named = |cause: String| CatalogError::Key(format!("{}: {cause}", file.display()));
        let line = key_line(file)?;
        let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, &line).unwrap_or_default();
        let stored =
            SecretKey::from_bytes(&bytes).map_err(|_| named("is not a minisign secret key".into()))?;
        let secret = match stored.is_encrypted() {
            true => SecretKey::from_box(format!("\n{line}").into(), Some(password().map_err(named)?)),
            // `minisign -G -W` leaves the checksum empty, so the test below stands in for it.
            false => Ok(stored),
        };
        let secret = secret.map_err(|error| named(error.to_string()))?;
        let key =
            SigningKey { public: PublicKey::from_secret_key(&secret).map_err(fault)?.to_base64(), secret };
        if !verifies(&key.public, b"", &key.sign(b"", "test")?) {
            return Err(named("is damaged".into()));
        }
        Ok(key)
    }

    /// The text of a `.minisig` file.
    pub fn sign(&self, bytes: &[u8], comment: &str) -> Result<String, CatalogError> {
        let signature = minisign::sign(None, &self.secret, bytes, Some(comment), Some("hive catalog"));
        Ok(signature.map_err(fault)?.into_string())
    }
}

/// A public key in base64, from that or from the path of a `.pub` file.
pub fn public_key(given: &str) -> Result<String, CatalogError> {
    let is_file = Path::new(given).is_file();
    let text = if is_file { key_line(Path::new(given))? } else { given.trim().to_owned() };
    PublicKey::from_base64(&text).map(|key| key.to_base64()).map_err(|_| {
        // What was given may be a secret key, so it is not repeated.
        CatalogError::Key("the key is neither a minisign public key in base64 nor a .pub file".into())
    })
}

/// A file holds two signatures while a publisher replaces the index, and either will do.
pub(super) fn verifies(key: &str, bytes: &[u8], signatures: &str) -> bool {
    let Ok(key) = PublicKey::from_base64(key) else { return false };
    signatures_in(signatures).iter().take(2).any(|text| {
        SignatureBox::from_string(text)
            .is_ok_and(|it| minisign::verify(&key, &it, Cursor::new(bytes), true, false, false).is_ok())
    })
}

pub(super) fn signatures_in(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines.chunks(SIGNATURE_LINES).map(|lines| lines.join("\n") + "\n").collect()
}

fn key_line(file: &Path) -> Result<String, CatalogError> {
    let bytes = files::read(file, MAX_KEY_BYTES)?;
    let text = hive_manifest::decode(&bytes, file).map_err(crate::LoadError::from)?;
    Ok(text.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default().to_owned())
}

fn fault(error: minisign::PError) -> CatalogError {
    CatalogError::Key(error.to_string())
}
