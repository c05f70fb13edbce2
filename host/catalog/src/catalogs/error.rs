use hive_config::files::FileError;
use hive_manifest::prices::Date;
use hive_manifest::printable;
use semver::Version;

use crate::{InstallError, LoadError};

/// Why a catalog, or something in it, is refused.
#[derive(Debug, thiserror::Error)]
pub enum CatalogError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Install(#[from] InstallError),
    /// What was asked cannot be done as it stands.
    #[error("{0}")]
    Request(String),
    #[error("{0}")]
    Key(String),
    #[error("{place} cannot be fetched: {cause}")]
    Unreachable { place: String, cause: String },
    #[error("{0} is missing")]
    Missing(String),
    #[error("the download of {place} is larger than the {limit} bytes allowed")]
    TooLarge { place: String, limit: u64 },
    #[error("the download of {0} stalled or took too long")]
    Stalled(String),
    #[error("the index has no signature")]
    Unsigned,
    #[error("the index's signature is not that of the key {0}, or the index changed after it was signed")]
    WrongSignature(String),
    #[error("the index is signed by a key that has since been replaced")]
    RetiredKey,
    #[error("the index cannot be used: {}", printable(.0))]
    BadIndex(String),
    #[error("the index has sequence {found}, which is older than {seen}, seen before")]
    Older { found: u64, seen: u64 },
    #[error("the table of prices is of {found}, which is older than {seen}, seen before")]
    OlderPrices { found: Date, seen: Date },
    #[error("the table of prices has no date; begin it with a line such as `date = 2026-03-01`")]
    UndatedPrices,
    #[error("the index expired at {0}; installed agents keep working")]
    Expired(String),
    #[error("the path {0:?} is outside the plugin, or is not a plain name")]
    Outside(String),
    #[error("{0} does not match its signed checksum")]
    Checksum(String),
    #[error("the manifest and the index disagree about its {0}")]
    Disagrees(&'static str),
    #[error("{id} {version} needs a newer hive: {needs}")]
    NeedsNewerHive { id: String, version: Version, needs: String },
    #[error("{id} {version} is revoked: {}", printable(reason))]
    Revoked { id: String, version: Version, reason: String },
    #[error("no catalog offers {0}; `hive catalog search` lists what they have")]
    NotOffered(String),
    #[error("{id} is offered by {}; choose with `hive agents install {id} --catalog NAME`", catalogs.join(" and "))]
    Ambiguous { id: String, catalogs: Vec<String> },
}

impl CatalogError {
    /// A stable name, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::File(_) | Self::Install(_) => "install_failed",
            Self::Load(_) | Self::Disagrees(_) => "invalid_plugin",
            Self::Request(_) => "bad_request",
            Self::Key(_) => "bad_key",
            Self::Unreachable { .. } | Self::Missing(_) => "unreachable",
            Self::TooLarge { .. } => "too_large",
            Self::Stalled(_) => "stalled",
            Self::Unsigned => "missing_signature",
            Self::WrongSignature(_) => "wrong_signature",
            Self::RetiredKey => "retired_key",
            Self::BadIndex(_) => "bad_index",
            Self::Older { .. } => "older_index",
            Self::OlderPrices { .. } => "older_prices",
            Self::UndatedPrices => "undated_prices",
            Self::Expired(_) => "expired_index",
            Self::Outside(_) => "path_outside",
            Self::Checksum(_) => "checksum_mismatch",
            Self::NeedsNewerHive { .. } => "needs_newer_hive",
            Self::Revoked { .. } => "revoked",
            Self::NotOffered(_) => "not_found",
            Self::Ambiguous { .. } => "ambiguous",
        }
    }
}
