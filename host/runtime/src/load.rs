//! From a component's bytes to a provider that is ready to instantiate.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use semver::Version;
use sha2::{Digest, Sha256};
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Config, Engine};

use crate::cache::CacheEntry;
use crate::host::Host;
use crate::ticker::Ticker;
use crate::wit::{binding, broker, counting, events, history, hooks, journal};
use crate::{Capability, Limits};

/// The version of `wit/agent.wit` that this host implements.
pub const INTERFACE_VERSION: Version = Version::new(1, 0, 0);

const INTERFACE_PREFIX: &str = "hive:agent/";

/// The broker, SQLite included, runs on the provider's stack, beyond what the provider may use.
const HOST_STACK: usize = 2 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("the provider's SHA-256 is {actual}, but {expected} was expected")]
    WrongDigest { expected: String, actual: String },
    #[error("the provider is not a WebAssembly file")]
    NotWasm,
    #[error("the provider is a core WebAssembly module, not a component; build it for wasm32-wasip2")]
    CoreModule,
    #[error("the provider is cut short or is not a valid component: {0}")]
    Invalid(String),
    #[error(
        "the provider is built for hive:agent {built_for}, but this hive has {INTERFACE_VERSION}; update hive"
    )]
    NewerInterface { built_for: Version },
    #[error(
        "the provider is built for hive:agent {built_for}, but this hive has {INTERFACE_VERSION}; rebuild it"
    )]
    RetiredInterface { built_for: Version },
    #[error("the provider does not fit hive:agent {INTERFACE_VERSION}: {0}")]
    Mismatch(String),
    #[error("the manifest claims the {} capability, but the provider does not export it", .0.as_str())]
    MissingCapability(Capability),
    #[error("the WebAssembly engine cannot start: {0}")]
    Engine(String),
}

/// Loads providers. It costs nothing until the first one.
pub struct Runtime {
    cache_folder: PathBuf,
    machine: OnceLock<Result<Machine, LoadError>>,
    by_digest: Mutex<HashMap<String, Arc<Slot>>>,
}

type Slot = OnceLock<Result<Provider, LoadError>>;

struct Machine {
    linker: Linker<Host>,
    ticker: Arc<Ticker>,
}

/// A compiled and linked component. Clones share it.
#[derive(Clone)]
pub struct Provider(pub(crate) Arc<Linked>);

pub(crate) struct Linked {
    pub pre: InstancePre<Host>,
    pub ticker: Arc<Ticker>,
    pub binding: Option<binding::GuestIndices>,
    pub journal: Option<journal::GuestIndices>,
    pub counting: Option<counting::GuestIndices>,
    pub history: Option<history::GuestIndices>,
    pub hooks: Option<hooks::GuestIndices>,
    exports: Vec<Capability>,
}

impl Runtime {
    pub fn new(cache_folder: PathBuf) -> Runtime {
        Runtime { cache_folder, machine: OnceLock::new(), by_digest: Mutex::default() }
    }

    /// Blocks while the component is compiled, by this thread or another. None of its code runs.
    pub fn load(
        &self,
        bytes: &[u8],
        sha256_hex: &str,
        claimed: &[Capability],
    ) -> Result<Provider, LoadError> {
        let digest: String = Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        if !digest.eq_ignore_ascii_case(sha256_hex) {
            return Err(LoadError::WrongDigest { expected: sha256_hex.to_owned(), actual: digest });
        }
        let slot = {
            let mut by_digest = self.by_digest.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(by_digest.entry(digest.clone()).or_default())
        };
        let provider = slot.get_or_init(|| self.compile(bytes, &digest)).clone()?;
        match claimed.iter().find(|capability| !provider.exports().contains(capability)) {
            Some(&missing) => Err(LoadError::MissingCapability(missing)),
            None => Ok(provider),
        }
    }

    fn compile(&self, bytes: &[u8], digest: &str) -> Result<Provider, LoadError> {
        match bytes {
            [0, b'a', b's', b'm', _, _, 0, 0, ..] => return Err(LoadError::CoreModule),
            [0, b'a', b's', b'm', ..] => {}
            _ => return Err(LoadError::NotWasm),
        }
        let start = || Machine::start().map_err(|error| LoadError::Engine(format!("{error:#}")));
        let machine = self.machine.get_or_init(start).as_ref().map_err(LoadError::clone)?;
        let engine = machine.linker.engine();
        let entry = CacheEntry::new(engine, &self.cache_folder, digest);
        let component = match entry.read() {
            Some(component) => component,
            None => {
                let invalid = |error| LoadError::Invalid(format!("{error:#}"));
                let component = Component::from_binary(engine, bytes).map_err(invalid)?;
                // Without a cache the next start is slower, and that is all.
                let _ = entry.write(&component);
                component
            }
        };
        let exports = capabilities(&component)?;
        machine.link(&component, exports).map_err(|error| LoadError::Mismatch(format!("{error:#}")))
    }
}

impl Machine {
    fn start() -> wasmtime::Result<Machine> {
        let mut config = Config::new();
        config
            .epoch_interruption(true)
            .max_wasm_stack(Limits::STACK)
            .async_stack_size(Limits::STACK + HOST_STACK);
        let engine = Engine::new(&config)?;
        let mut linker = Linker::new(&engine);
        // The blocking form of WASI starts a thread pool, and its sleeps cannot be cut short.
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        broker::add_to_linker::<_, HasSelf<_>>(&mut linker, |host: &mut Host| &mut host.call)?;
        events::add_to_linker::<_, HasSelf<_>>(&mut linker, |host: &mut Host| &mut host.call.sink)?;
        Ok(Machine { linker, ticker: Arc::new(Ticker::new(engine)) })
    }

    fn link(&self, component: &Component, exports: Vec<Capability>) -> wasmtime::Result<Provider> {
        let pre = self.linker.instantiate_pre(component)?;
        exports.iter().try_for_each(|capability| crate::signatures::check(&pre, *capability))?;
        let has = |capability| exports.contains(&capability);
        Ok(Provider(Arc::new(Linked {
            binding: has(Capability::Binding).then(|| binding::GuestIndices::new(&pre)).transpose()?,
            journal: has(Capability::Journal).then(|| journal::GuestIndices::new(&pre)).transpose()?,
            counting: has(Capability::Counting).then(|| counting::GuestIndices::new(&pre)).transpose()?,
            history: has(Capability::History).then(|| history::GuestIndices::new(&pre)).transpose()?,
            hooks: has(Capability::Hooks).then(|| hooks::GuestIndices::new(&pre)).transpose()?,
            ticker: Arc::clone(&self.ticker),
            pre,
            exports,
        })))
    }
}

/// What the component exports, provided that this host has the version of every interface it names.
fn capabilities(component: &Component) -> Result<Vec<Capability>, LoadError> {
    let (engine, shape) = (component.engine(), component.component_type());
    let exported: Vec<_> = shape.exports(engine).filter_map(|(name, _)| interface(name)).collect();
    let imported: Vec<_> = shape.imports(engine).filter_map(|(name, _)| interface(name)).collect();
    for (_, version) in exported.iter().chain(&imported) {
        if *version > INTERFACE_VERSION {
            return Err(LoadError::NewerInterface { built_for: version.clone() });
        }
        if version.major != INTERFACE_VERSION.major {
            return Err(LoadError::RetiredInterface { built_for: version.clone() });
        }
    }
    let is_exported = |capability: &Capability| exported.iter().any(|(name, _)| *name == capability.as_str());
    Ok(Capability::ALL.iter().copied().filter(is_exported).collect())
}

fn interface(full_name: &str) -> Option<(&str, Version)> {
    let (name, version) = full_name.strip_prefix(INTERFACE_PREFIX)?.split_once('@')?;
    Some((name, version.parse().ok()?))
}

impl Provider {
    pub fn exports(&self) -> &[Capability] {
        &self.0.exports
    }

    /// The newest version of the contract that it names.
    pub fn built_for(&self) -> Option<Version> {
        let (engine, shape) = (self.0.pre.engine(), self.0.pre.component().component_type());
        let names = shape.exports(engine).chain(shape.imports(engine));
        names.filter_map(|(name, _)| Some(interface(name)?.1)).max()
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Provider").field(&self.exports()).finish()
    }
}
