//! From an agent in the registry to a sandbox with its provider in it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use hive_broker::Files;
use hive_catalog::catalogs::{ProviderHost, Version};
use hive_catalog::{Component, Entry, Provider};
use hive_runtime::{LoadError, Runtime, Sandbox};

/// Costs nothing until the first provider is needed.
#[derive(Clone)]
pub struct Providers(Arc<Runtime>);

#[derive(Debug, thiserror::Error)]
pub enum ProviderError {
    #[error("{0} has no provider")]
    None(String),
    #[error("the provider does not load: {0}")]
    Load(LoadError),
}

/// Not a source, or a printed chain would give the reason twice.
impl From<LoadError> for ProviderError {
    fn from(error: LoadError) -> ProviderError {
        ProviderError::Load(error)
    }
}

impl ProviderHost for Providers {
    fn interface(&self) -> Version {
        hive_runtime::INTERFACE_VERSION
    }

    fn check(&self, provider: &Provider, component: &Component) -> Result<(), String> {
        Providers::check(self, provider, component)
    }
}

impl Providers {
    pub fn new(cache_folder: PathBuf) -> Providers {
        Providers(Arc::new(Runtime::new(cache_folder)))
    }

    /// Whether a component loads, and exports what its manifest claims.
    pub fn check(&self, provider: &Provider, component: &Component) -> Result<(), String> {
        self.load(provider, component).map(drop).map_err(|error| error.to_string())
    }

    /// `env` is the agent's environment, from which its roots are resolved. The first call for a component
    /// may compile it, which takes a while.
    pub(crate) fn sandbox(
        &self,
        entry: &Entry,
        env: &BTreeMap<String, String>,
    ) -> Result<(Sandbox, Files), ProviderError> {
        let (provider, files) = self.open(entry, env)?;
        Ok((Sandbox::new(provider, files.clone()), files))
    }

    /// As [`Providers::sandbox`], for work that makes several.
    pub(crate) fn open(
        &self,
        entry: &Entry,
        env: &BTreeMap<String, String>,
    ) -> Result<(hive_runtime::Provider, Files), ProviderError> {
        let parts = entry.agent.provider.as_ref().zip(entry.component.as_ref());
        let (provider, component) = parts.ok_or_else(|| ProviderError::None(entry.id().to_owned()))?;
        Ok((self.load(provider, component)?, Files::new(&provider.grants, env)))
    }

    /// Compiles the component, unless that was done before. None of its code runs.
    pub fn load(
        &self,
        provider: &Provider,
        component: &Component,
    ) -> Result<hive_runtime::Provider, LoadError> {
        self.0.load(component.bytes(), component.digest(), &provider.capabilities)
    }
}
