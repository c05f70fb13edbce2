//! The environment that a pane, a task or a schedule was asked for in, stored without its secrets.
//!
//! Harmless values are stored. Of any other variable only a salted digest is, and its value comes back when a
//! command brings the same one. So nothing ever runs with a value that its own command did not have.

mod arguments;
mod names;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use hive_catalog::manifest::Agent;
use hive_catalog::sha256;
use hive_protocol::{Code, Error};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

pub use self::arguments::is_withheld;
use super::{Environment, random};

const DIGEST_DIGITS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Surroundings {
    values: Environment,
    salt: String,
    digests: BTreeMap<String, String>,
    /// These choose an account or an endpoint, so nothing starts without them.
    essential: Vec<String>,
}

/// The values behind digests, as far as this daemon has met them. They are never written anywhere.
pub struct Vault {
    salt: String,
    known: RefCell<HashMap<String, String>>,
    /// The salts and digests of what is not known yet, by the variable's name.
    wanted: RefCell<HashMap<String, BTreeSet<(String, String)>>>,
    /// What belongs to the present login.
    login: RefCell<Environment>,
    news: Notify,
}

/// This process's variables, less any that is not UTF-8.
pub fn own_environment() -> Environment {
    std::env::vars_os()
        .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
        .collect()
}

impl Default for Vault {
    fn default() -> Vault {
        let (known, wanted, login, news) = Default::default();
        let vault = Vault { salt: random::hex(), known, wanted, login, news };
        vault.take_login(&own_environment());
        vault
    }
}

impl Vault {
    pub fn seal(&self, env: &Environment, agents: &[&Agent]) -> Surroundings {
        let mut sealed = Surroundings { salt: self.salt.clone(), ..Surroundings::default() };
        for (name, value) in env.iter().filter(|(name, _)| !names::is_passing(name)) {
            if names::is_harmless(name) || agents.iter().any(|agent| names::locates_files_of(agent, name)) {
                sealed.values.insert(name.clone(), value.clone());
                continue;
            }
            sealed.digests.insert(name.clone(), self.keep(name, value));
            if !value.is_empty() && agents.iter().any(|agent| names::chooses_account_of(agent, name)) {
                sealed.essential.push(name.clone());
            }
        }
        sealed
    }

    /// Has later commands looked at for the values that it lacks.
    pub fn expect(&self, sealed: &Surroundings) {
        for (name, digest) in sealed.digests.iter().filter(|(_, it)| !self.known.borrow().contains_key(*it)) {
            let mut wanted = self.wanted.borrow_mut();
            wanted.entry(name.clone()).or_default().insert((sealed.salt.clone(), digest.clone()));
        }
    }

    pub fn lacks_anything(&self) -> bool {
        !self.wanted.borrow().is_empty()
    }

    /// Takes those values that are expected. True if there were any.
    pub fn offer(&self, env: &Environment) -> bool {
        let (mut wanted, mut known) = (self.wanted.borrow_mut(), self.known.borrow_mut());
        let before = known.len();
        for (name, value) in env {
            let Some(digests) = wanted.get_mut(name) else { continue };
            let matches = digests.extract_if(.., |(salt, it)| *it == digest(salt, name, value));
            known.extend(matches.map(|(_, digest)| (digest, value.clone())));
        }
        wanted.retain(|_, digests| !digests.is_empty());
        self.news.notify_waiters();
        known.len() > before
    }

    pub fn take_login(&self, env: &Environment) {
        let of_login = env.iter().filter(|(name, _)| names::is_login(name));
        self.login.borrow_mut().extend(of_login.map(|(name, value)| (name.clone(), value.clone())));
    }

    /// The environment as it was, less what is not known. The error names the essential variables among those.
    pub fn open(&self, sealed: &Surroundings) -> Result<Environment, Missing> {
        let env = self.known_of(sealed);
        let missing: Vec<String> =
            sealed.essential.iter().filter(|it| !env.contains_key(*it)).cloned().collect();
        if missing.is_empty() { Ok(env) } else { Err(Missing(missing)) }
    }

    pub async fn until_open(&self, sealed: &Surroundings) -> Environment {
        while self.open(sealed).is_err() {
            self.news.notified().await;
        }
        self.known_of(sealed)
    }

    /// Enough to find an agent's files with, but not to run anything.
    pub fn known_of(&self, sealed: &Surroundings) -> Environment {
        let (mut env, known) = (self.login.borrow().clone(), self.known.borrow());
        env.extend(
            sealed.digests.iter().filter_map(|(name, it)| Some((name.clone(), known.get(it)?.clone()))),
        );
        env.extend(sealed.values.clone());
        env
    }

    fn keep(&self, name: &str, value: &str) -> String {
        let digest = digest(&self.salt, name, value);
        self.known.borrow_mut().insert(digest.clone(), value.to_owned());
        digest
    }
}

impl Surroundings {
    /// False in a record of the first release.
    pub fn is_sealed(&self) -> bool {
        !self.salt.is_empty()
    }

    pub fn has_same_account_as(&self, env: &Environment) -> bool {
        let digest_of = |name: &String| env.get(name).map(|value| digest(&self.salt, name, value));
        self.essential.iter().all(|name| digest_of(name).as_ref() == self.digests.get(name))
    }

    /// For variables that every launch sets anew.
    pub fn doing_without<'a>(mut self, names: impl IntoIterator<Item = &'a String>) -> Surroundings {
        names.into_iter().for_each(|name| self.essential.retain(|essential| essential != name));
        self
    }
}

fn digest(salt: &str, name: &str, value: &str) -> String {
    sha256(format!("{salt}\0{name}\0{value}").as_bytes())[..DIGEST_DIGITS].to_owned()
}

/// The names of the variables that something waits for.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "it waits for {}, which hive does not store; any hive command from a shell with the same values lets it go on",
    .0.join(", ")
)]
pub struct Missing(pub Vec<String>);

impl From<Missing> for Error {
    fn from(missing: Missing) -> Error {
        Code::Conflict.error(missing.to_string()).with("variables", missing.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env(pairs: &[(&str, &str)]) -> Environment {
        pairs.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect()
    }

    #[test]
    fn a_later_daemon_takes_only_the_same_values_and_the_new_login() {
        let agent = Agent { account_env: vec!["WREN_*".into()], ..Agent::recognised_only("wren") };
        let first = [("HOME", "/h"), ("WREN_KEY", "hush"), ("OTHER", "mine"), ("SSH_AUTH_SOCK", "/old")];
        let sealed = Vault::default().seal(&env(&first), &[&agent]);
        let stored = serde_json::to_string(&sealed).unwrap();
        assert!(!stored.contains("hush") && !stored.contains("mine"), "{stored}");

        let later = Vault::default();
        later.login.replace(env(&[("SSH_AUTH_SOCK", "/new")]));
        later.expect(&sealed);
        assert!(!later.offer(&env(&[("WREN_KEY", "theirs"), ("WREN_URL", "theirs"), ("OTHER", "theirs")])));
        assert_eq!(later.open(&sealed), Err(Missing(vec!["WREN_KEY".into()])));
        assert!(later.offer(&env(&[("HOME", "/theirs"), ("WREN_KEY", "hush"), ("WREN_URL", "theirs")])));
        assert_eq!(
            later.open(&sealed),
            Ok(env(&[("HOME", "/h"), ("WREN_KEY", "hush"), ("SSH_AUTH_SOCK", "/new")]))
        );
    }
}
