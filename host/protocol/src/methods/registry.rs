use std::collections::BTreeMap;

wire! {
    /// Lists every agent, what failed to load and what waits for consent. It runs no program.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct RegistryList {
        /// Adds the agents of the repository around this folder.
        pub cwd: Option<String>,
        /// The caller's `PATH`. Without it, the daemon's.
        pub path: Option<String>,
    }

    pub struct KnownAgents {
        /// The agent that starts when none is named: the chosen one, or else the first that is found.
        pub default: Option<String>,
        pub default_is_chosen: bool,
        pub auto_add: bool,
        pub agents: Vec<KnownAgent>,
        pub failures: Vec<LoadFailure>,
        pub pending: Vec<PendingConsent>,
        pub profiles: Vec<LaunchProfile>,
    }

    pub struct KnownAgent {
        pub id: String,
        pub label: String,
        /// SVG, built from checked shapes.
        pub icon: String,
        pub state: Presence,
        /// The program that it needs on `PATH`.
        pub command: String,
        /// Where that is.
        pub found: Option<String>,
        /// How to get the program. It is shown, and never run.
        pub install: Option<InstallAdvice>,
        pub note: Option<String>,
        pub source: String,
        pub signer: Option<String>,
        /// What it runs and what its provider may read, each as `kind: text`.
        pub grants: Vec<String>,
        pub provider: Option<ProviderHealth>,
        pub options: Vec<AgentOption>,
        pub open_in: OpenIn,
        pub can: AgentAbilities,
        pub warnings: Vec<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Presence {
        Found,
        /// Its program is not on `PATH`, or hive only recognises it and cannot start it.
        NotFound,
        Off,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "lowercase")]
    pub enum OpenIn {
        Terminal,
        Chat,
    }

    pub struct InstallAdvice {
        pub url: String,
        pub command: Option<String>,
    }

    pub struct ProviderHealth {
        pub healthy: bool,
        pub detail: String,
    }

    pub struct AgentOption {
        pub id: String,
        pub label: String,
        /// Those of the manifest. `registry.probe` adds those that the program names.
        pub choices: Vec<String>,
        /// Whether it takes other values too.
        pub free_text: bool,
        /// The stored choice.
        pub value: Option<String>,
        /// What applies without a choice. Null leaves it to the agent.
        pub default: Option<String>,
    }

    #[derive(Copy, Default)]
    pub struct AgentAbilities {
        pub spawn: bool,
        pub resume: bool,
        pub fork: bool,
        pub acp: bool,
        pub chat: bool,
        pub remove: bool,
    }

    pub struct LoadFailure {
        pub id: String,
        pub path: String,
        /// In full. It may have several lines, and quote the file.
        pub reason: String,
    }

    /// `registry.review` with this `id` and `catalog` gives its terms.
    pub struct PendingConsent {
        pub id: String,
        pub catalog: String,
        pub what: String,
    }

    pub struct LaunchProfile {
        pub name: String,
        pub agent: String,
        pub options: BTreeMap<String, String>,
    }

    /// Asks an agent's program for its version and its options' values, and loads its provider. It can take seconds.
    #[serde(deny_unknown_fields)]
    pub struct RegistryProbe {
        pub agent: String,
        pub cwd: Option<String>,
        pub path: Option<String>,
    }

    pub struct ProbedAgent {
        pub agent: String,
        pub version: Option<String>,
        pub options: Vec<AgentOption>,
        pub provider: Option<ProviderHealth>,
        /// Why the version or some values are missing.
        pub note: Option<String>,
    }

    /// Changes the settings: all that is given, or none of it. Only `auto_add` needs no `agent`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct RegistryConfigure {
        pub agent: Option<String>,
        /// Switching the default agent off also ends its being the default.
        pub enabled: Option<bool>,
        /// Whether this agent is the default.
        pub default: Option<bool>,
        /// An empty value removes a choice.
        #[serde(default)]
        pub options: BTreeMap<String, String>,
        pub open_in: Option<OpenIn>,
        pub auto_add: Option<bool>,
        pub cwd: Option<String>,
    }

    /// Lists what the catalogs offer.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct RegistryOffers {
        pub path: Option<String>,
        /// Fetches every catalog's index first.
        #[serde(default)]
        pub refresh: bool,
    }

    pub struct CatalogOffers {
        pub offers: Vec<CatalogOffer>,
        pub warnings: Vec<String>,
    }

    pub struct CatalogOffer {
        pub id: String,
        pub label: String,
        pub version: String,
        pub catalog: String,
        pub signer: Option<String>,
        pub command: String,
        /// Whether that program is on `PATH`.
        pub found: bool,
        /// The version that is installed from this catalog.
        pub installed: Option<String>,
        /// Why it cannot be installed.
        pub unavailable: Option<String>,
    }

    /// Fetches and checks an agent of a catalog, and gives the terms to show to a person. It installs nothing.
    #[serde(deny_unknown_fields)]
    pub struct RegistryReview {
        /// `ID` or `ID@VERSION`.
        pub id: String,
        pub catalog: Option<String>,
    }

    pub struct InstallTerms {
        pub id: String,
        pub label: String,
        pub version: Option<String>,
        pub catalog: String,
        pub signer: Option<String>,
        /// What it runs and what its provider may read, each as `kind: text`.
        pub grants: Vec<String>,
        /// What it asks for beyond what its installed version was granted.
        pub widens: Vec<String>,
        /// The source of the agent that it would put out of use.
        pub replaces: Option<String>,
        pub warnings: Vec<String>,
        /// Stands for all of this and for the files.
        pub digest: String,
    }

    /// Installs what `registry.review` showed. It fails with `conflict` if the terms have changed since.
    #[serde(deny_unknown_fields)]
    pub struct RegistryInstall {
        pub id: String,
        pub catalog: Option<String>,
        pub digest: String,
    }

    /// Answers what is pending: with the `digest` of `registry.review` to install it, or with `decline`.
    #[serde(deny_unknown_fields)]
    pub struct RegistryConsent {
        pub id: String,
        pub catalog: Option<String>,
        pub digest: Option<String>,
        #[serde(default)]
        pub decline: bool,
    }

    /// Removes an installed agent, whether or not it loads. It is not added again by itself.
    #[serde(deny_unknown_fields)]
    pub struct RegistryRemove {
        pub agent: String,
    }

    pub struct RemovedAgent {
        /// The paths in its folder that hive did not install, or that were edited since. They are not deleted.
        #[serde(default)]
        pub kept: Vec<String>,
    }
}
