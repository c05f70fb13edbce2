//! Making a message that only its browser can read (RFC 8291), and that its push service knows for ours (RFC 8292).

use std::io;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hive_config::files::{self, FileError};
use hive_protocol::condition::now_ms;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as ES256, EcdsaKeyPair, KeyPair};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::primitives::Ring;
use crate::{Devices, Origin};

const TOKEN_SECONDS: u64 = 12 * 60 * 60;
/// Push services demand a contact, and a page on loopback has no address to give.
const NO_CONTACT: &str = "mailto:hive@example.org";

/// As a browser's `PushSubscription` writes itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subscription {
    pub endpoint: String,
    keys: Keys,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Keys {
    p256dh: String,
    auth: String,
}

impl Subscription {
    pub(super) fn encrypt(&self, message: &[u8]) -> Result<Vec<u8>, String> {
        // It is refused only if it is set already.
        let _ = ece::crypto::set_cryptographer(&Ring);
        let decode = |key: &str| URL_SAFE_NO_PAD.decode(key.trim_end_matches('=')).ok();
        let keys = decode(&self.keys.p256dh).zip(decode(&self.keys.auth));
        let sealed = keys.and_then(|(public, auth)| ece::encrypt(&public, &auth, message).ok());
        sealed.ok_or_else(|| "A subscription's keys are a P-256 point and 16 bytes, in base64url.".to_owned())
    }
}

pub struct Vapid {
    key: EncodingKey,
    pub public_key: String,
    contact: String,
}

impl Vapid {
    /// Subscriptions are tied to the key, so it is made once and kept.
    pub fn load(devices: &Devices, origin: Option<&Origin>) -> io::Result<Vapid> {
        let (_lock, file, random) =
            (devices.lock()?, devices.folder().join("push-key.der"), SystemRandom::new());
        let der = match files::optional(files::read(&file, 4096)).map_err(io::Error::other)? {
            Some(der) => der,
            None => {
                let der = EcdsaKeyPair::generate_pkcs8(&ES256, &random).map_err(io::Error::other)?;
                files::replace(&file, der.as_ref()).map_err(io::Error::other)?;
                der.as_ref().to_vec()
            }
        };
        let pair = EcdsaKeyPair::from_pkcs8(&ES256, &der, &random).map_err(|_| {
            io::Error::other(FileError::refused(
                &file,
                "holds no P-256 key; move it away, and hive makes another",
            ))
        })?;
        Ok(Vapid {
            key: EncodingKey::from_ec_der(&der),
            public_key: URL_SAFE_NO_PAD.encode(pair.public_key()),
            contact: origin.map_or(NO_CONTACT.to_owned(), Origin::to_string),
        })
    }

    /// The `Authorization` header for the push service at that origin.
    pub fn authorization(&self, audience: &str) -> Result<String, String> {
        let claims = json!({"aud": audience, "exp": now_ms() / 1000 + TOKEN_SECONDS, "sub": self.contact});
        let token = jsonwebtoken::encode(&Header::new(Algorithm::ES256), &claims, &self.key);
        Ok(format!("vapid t={}, k={}", token.map_err(|error| error.to_string())?, self.public_key))
    }
}
