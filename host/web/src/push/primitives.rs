//! Lends `ring`, which TLS brings anyway, to the `ece` crate, whose own backend needs OpenSSL. It only encrypts.

use std::any::Any;
use std::sync::Mutex;

use ece::Error::CryptoError;
use ece::{Cryptographer, EcKeyComponents, LocalKeyPair, RemotePublicKey, Result};
use ring::agreement::{self, ECDH_P256, EphemeralPrivateKey, UnparsedPublicKey};
use ring::rand::{SecureRandom, SystemRandom};
use ring::{aead, hkdf};

pub struct Ring;

struct Browsers(Vec<u8>);

struct Ephemeral {
    /// An agreement uses it up.
    private: Mutex<Option<EphemeralPrivateKey>>,
    public: Vec<u8>,
}

struct Length(usize);

impl hkdf::KeyType for Length {
    fn len(&self) -> usize {
        self.0
    }
}

impl RemotePublicKey for Browsers {
    fn as_raw(&self) -> Result<Vec<u8>> {
        Ok(self.0.clone())
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

impl LocalKeyPair for Ephemeral {
    fn pub_as_raw(&self) -> Result<Vec<u8>> {
        Ok(self.public.clone())
    }

    fn raw_components(&self) -> Result<EcKeyComponents> {
        Err(CryptoError)
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

impl Cryptographer for Ring {
    fn generate_ephemeral_keypair(&self) -> Result<Box<dyn LocalKeyPair>> {
        let private = EphemeralPrivateKey::generate(&ECDH_P256, &SystemRandom::new()).or(Err(CryptoError))?;
        let public = private.compute_public_key().or(Err(CryptoError))?.as_ref().to_vec();
        Ok(Box::new(Ephemeral { private: Mutex::new(Some(private)), public }))
    }

    fn import_key_pair(&self, _: &EcKeyComponents) -> Result<Box<dyn LocalKeyPair>> {
        Err(CryptoError)
    }

    fn import_public_key(&self, raw: &[u8]) -> Result<Box<dyn RemotePublicKey>> {
        Ok(Box::new(Browsers(raw.to_vec())))
    }

    fn compute_ecdh_secret(&self, remote: &dyn RemotePublicKey, local: &dyn LocalKeyPair) -> Result<Vec<u8>> {
        let private =
            local.as_any().downcast_ref::<Ephemeral>().and_then(|it| it.private.lock().ok()?.take());
        let remote = UnparsedPublicKey::new(&ECDH_P256, remote.as_raw()?);
        agreement::agree_ephemeral(private.ok_or(CryptoError)?, &remote, <[u8]>::to_vec).or(Err(CryptoError))
    }

    fn hkdf_sha256(&self, salt: &[u8], secret: &[u8], info: &[u8], length: usize) -> Result<Vec<u8>> {
        let (key, mut derived) = (hkdf::Salt::new(hkdf::HKDF_SHA256, salt).extract(secret), vec![0; length]);
        key.expand(&[info], Length(length)).and_then(|it| it.fill(&mut derived)).or(Err(CryptoError))?;
        Ok(derived)
    }

    fn aes_gcm_128_encrypt(&self, key: &[u8], iv: &[u8], data: &[u8]) -> Result<Vec<u8>> {
        let key =
            aead::LessSafeKey::new(aead::UnboundKey::new(&aead::AES_128_GCM, key).or(Err(CryptoError))?);
        let (nonce, mut sealed) =
            (aead::Nonce::try_assume_unique_for_key(iv).or(Err(CryptoError))?, data.to_vec());
        key.seal_in_place_append_tag(nonce, aead::Aad::empty(), &mut sealed).or(Err(CryptoError))?;
        Ok(sealed)
    }

    fn aes_gcm_128_decrypt(&self, _: &[u8], _: &[u8], _: &[u8]) -> Result<Vec<u8>> {
        Err(CryptoError)
    }

    fn random_bytes(&self, bytes: &mut [u8]) -> Result<()> {
        SystemRandom::new().fill(bytes).or(Err(CryptoError))
    }
}
