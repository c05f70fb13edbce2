//! The user's price list, `prices.toml`. hive ships no prices, since they would go stale.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use hive_catalog::Problems;
use hive_catalog::manifest::{MAX_FILE_BYTES, decode};
use hive_config::Paths;
use hive_runtime::event::Tokens;
use serde::Deserialize;

const VERSION: i64 = 1;

/// By model, in lower case.
#[derive(Clone, Debug, Default)]
pub struct Prices(BTreeMap<String, Price>);

#[derive(Debug, thiserror::Error)]
pub enum PricesError {
    #[error("{}: {reason}", file.display())]
    Refused { file: PathBuf, reason: String },
    #[error(transparent)]
    Invalid(#[from] Problems),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: Option<i64>,
    #[serde(default)]
    models: BTreeMap<String, Price>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Price {
    input: Rate,
    output: Rate,
    cached: Option<Rate>,
    #[serde(alias = "cache_write")]
    cache_write: Option<Rate>,
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "f64")]
struct Rate(f64);

impl TryFrom<f64> for Rate {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Rate, &'static str> {
        (dollars.is_finite() && dollars >= 0.0)
            .then_some(Rate(dollars))
            .ok_or("a price is a number, zero or more")
    }
}

impl Prices {
    pub fn file(paths: &Paths) -> PathBuf {
        paths.config.join("prices.toml")
    }

    /// A missing file holds no prices.
    pub fn load(file: &Path) -> Result<Prices, PricesError> {
        let refused = |reason: String| PricesError::Refused { file: file.to_owned(), reason };
        let bytes = match read(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Prices::default()),
            bytes => bytes.map_err(|error| refused(error.to_string()))?,
        };
        let text = decode(&bytes, file)?;
        let document: Document = toml_edit::de::from_str(&text)
            .map_err(|error| Problems::single(file, &text, error.span(), error.message()))?;
        if let Some(found) = document.version.filter(|version| *version != VERSION) {
            return Err(refused(format!("has version {found}, but this hive reads version {VERSION}")));
        }
        let mut prices = Prices::default();
        for (model, price) in document.models {
            if prices.0.insert(model.trim().to_lowercase(), price).is_some() {
                return Err(refused(format!("{model:?} has two prices; letter case plays no part")));
            }
        }
        Ok(prices)
    }

    /// None unless there is a rate for every kind of token that was used.
    pub(super) fn cost(&self, model: &str, tokens: Tokens) -> Option<f64> {
        let model = model.to_lowercase();
        let covers = |name: &str| name.strip_suffix('*').is_some_and(|start| model.starts_with(start));
        let family = || self.0.iter().filter(|(name, _)| covers(name)).max_by_key(|(name, _)| name.len());
        let price = self.0.get(&model).or_else(|| Some(family()?.1))?;
        let parts = [
            (tokens.input, Some(price.input)),
            (tokens.output, Some(price.output)),
            (tokens.cached, price.cached),
            (tokens.cache_write, price.cache_write),
        ];
        let used = parts.into_iter().filter(|(count, _)| *count > 0);
        used.map(|(count, rate)| Some(count as f64 * rate?.0 / 1e6))
            .try_fold(0.0, |sum, part| Some(sum + part?))
    }
}

/// One byte past the limit, so that decoding refuses it.
fn read(file: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(file)?.is_file() {
        return Err(io::Error::other("is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
