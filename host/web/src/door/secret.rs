//! A secret is an id, which says what it is for and so whose guesses to count, and then 128 random bits.

use std::io;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

const ID_DIGITS: usize = 8;

/// What a browser holds. It sends a cookie to every port of a host, so any server there that the user visits
/// learns it. Everything under `/api/` also needs the key, which the page keeps where only its origin reads.
#[derive(Clone)]
pub struct Credential {
    pub cookie: String,
    pub key: String,
}

/// All that is stored of a secret. With so many random bits, a slow hash would add nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hashed(String);

impl Credential {
    pub fn new() -> io::Result<Credential> {
        let id = new_id()?;
        Ok(Credential { cookie: new(&id)?, key: new(&id)? })
    }
}

impl Hashed {
    pub fn of(secret: &str) -> Hashed {
        Hashed(Sha256::digest(secret).iter().map(|byte| format!("{byte:02x}")).collect())
    }

    pub fn matches(&self, given: &str) -> bool {
        Hashed::of(given).0.as_bytes().ct_eq(self.0.as_bytes()).into()
    }
}

pub fn new(id: &str) -> io::Result<String> {
    Ok(format!("{id}{}", random_word()?))
}

pub fn new_id() -> io::Result<String> {
    Ok(id_of(&random_word()?).to_owned())
}

pub fn id_of(secret: &str) -> &str {
    secret.get(..ID_DIGITS).unwrap_or_default()
}

/// 128 random bits in hexadecimal.
pub fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}
