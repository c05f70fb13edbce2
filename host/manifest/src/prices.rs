//! A table of models' prices: the user's, a catalog's or the bundled one.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
pub use toml_edit::Date;

use crate::{Problems, decode};

const VERSION: i64 = 1;
/// A name comes from a journal, and may be of any length.
const MOST_SPELLINGS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct PriceTable {
    /// When its prices were taken from their source.
    pub date: Option<Date>,
    pub affixes: Affixes,
    /// By name, in lower case.
    models: BTreeMap<String, Vec<Price>>,
}

/// What gateways and agents put around a model's name, without meaning another model.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Affixes {
    /// Such as a gateway's `corp/`.
    pub prefixes: Vec<String>,
    /// Such as `[1m]`.
    pub suffixes: Vec<String>,
}

/// `prices.toml` in hive's config folder, or a catalog's table. Rates are US dollars for a million tokens. A
/// user's entry replaces the whole of a table's entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    /// 1.
    version: Option<i64>,
    /// When its prices were taken. A catalog's table needs one. Of the tables that have a model the newest
    /// prices it, and one that is older than its catalog's last is refused.
    date: Option<Date>,
    /// Whom its prices come from.
    #[serde(default, rename = "credits")]
    _credits: Vec<String>,
    /// A name that no table has is tried again without these, and without a date such as `-20251101`. Nothing
    /// else is cut off, so a new version never gets an old one's price.
    #[serde(default)]
    ignored: Affixes,
    /// By name. One that ends in `*` covers every model that begins so; an exact name wins, then the longest.
    /// Letter case plays no part, and `4.5` is `4-5`.
    #[serde(default)]
    models: BTreeMap<String, Model>,
}

// Serde cannot refuse unknown keys beside a flattened struct, so the rates are spelled out twice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Model {
    /// For tokens that are neither read from a cache nor written to one. A free model has rates of 0.
    input: Rate,
    /// For tokens that the model writes.
    output: Rate,
    /// For tokens read from a cache. Without it, a request that had some has no cost.
    cached: Option<Rate>,
    /// For tokens written to a cache. Without it, a request that had some has no cost.
    #[serde(alias = "cache_write")]
    cache_write: Option<Rate>,
    /// For what is kept for an hour. Without it, `cache-write` holds for that too.
    #[serde(alias = "cache_write_1h")]
    cache_write_1h: Option<Rate>,
    /// More names of the model.
    #[serde(default)]
    aliases: Vec<String>,
    /// Other prices. Of those that apply, the latest `from` wins, then the highest `above`.
    #[serde(default)]
    tiers: Vec<Price>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Price {
    /// The first day on which it holds, in UTC.
    pub from: Option<Date>,
    /// It holds for the whole of a request whose prompt, cache included, has more tokens than this.
    pub above: Option<u64>,
    /// As a model's.
    pub input: Rate,
    /// As a model's.
    pub output: Rate,
    /// As a model's.
    pub cached: Option<Rate>,
    /// As a model's.
    #[serde(alias = "cache_write")]
    pub cache_write: Option<Rate>,
    /// For what is kept for an hour. Without it, `cache-write` holds for that too.
    #[serde(alias = "cache_write_1h")]
    pub cache_write_1h: Option<Rate>,
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Rate(pub f64);

impl TryFrom<f64> for Rate {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Rate, &'static str> {
        (dollars.is_finite() && dollars >= 0.0)
            .then_some(Rate(dollars))
            .ok_or("a price is a number, zero or more")
    }
}

impl PriceTable {
    pub fn parse(bytes: &[u8], file: &Path) -> Result<PriceTable, Problems> {
        let text = decode(bytes, file)?;
        let refused = |reason: String| Problems::single(file, &text, None, &reason);
        let document: Document = toml_edit::de::from_str(&text)
            .map_err(|error| Problems::single(file, &text, error.span(), error.message()))?;
        if let Some(found) = document.version.filter(|version| *version != VERSION) {
            return Err(refused(format!("has version {found}, but this hive reads version {VERSION}")));
        }
        let mut models = BTreeMap::new();
        for (name, Model { input, output, cached, cache_write, cache_write_1h, aliases, tiers }) in
            document.models
        {
            let mut prices = tiers;
            prices.push(Price {
                from: None,
                above: None,
                input,
                output,
                cached,
                cache_write,
                cache_write_1h,
            });
            prices.sort_by_key(|price| (price.from, price.above));
            if prices.windows(2).any(|pair| (pair[0].from, pair[0].above) == (pair[1].from, pair[1].above)) {
                return Err(refused(format!(
                    "each tier of {name:?} needs a `from` or an `above` of its own"
                )));
            }
            for name in aliases.iter().chain([&name]) {
                if models.insert(name.trim().to_lowercase(), prices.clone()).is_some() {
                    return Err(refused(format!("{name:?} has two prices; letter case plays no part")));
                }
            }
        }
        Ok(PriceTable { date: document.date, affixes: document.ignored, models })
    }

    /// The prices of a model's tiers, by rising `from` and then `above`. `name` is in lower case.
    pub fn prices_of(&self, name: &str) -> Option<&[Price]> {
        let covers = |known: &str| known.strip_suffix('*').is_some_and(|start| name.starts_with(start));
        let family = || self.models.iter().filter(|(known, _)| covers(known)).max_by_key(|it| it.0.len());
        let respelled = || self.models.iter().find(|(known, _)| is_respelling(known, name));
        self.models.get(name).or_else(|| Some(family().or_else(respelled)?.1)).map(Vec::as_slice)
    }
}

impl Price {
    /// Of a model's `prices`, the one for a request on `day` whose prompt has so many tokens.
    pub fn choose(prices: &[Price], day: Date, prompt: u64) -> Option<&Price> {
        let holds = |it: &&Price| it.from <= Some(day) && it.above.is_none_or(|above| prompt > above);
        prices.iter().rfind(holds)
    }
}

/// Whether the two differ only in the dot or dash between the digits of a version.
fn is_respelling(one: &str, other: &str) -> bool {
    let (one, other) = (one.as_bytes(), other.as_bytes());
    let is_digit = |at: usize| one.get(at).is_some_and(u8::is_ascii_digit);
    let agrees = |at: usize| match (one[at], other[at]) {
        (b'.', b'-') | (b'-', b'.') => at > 0 && is_digit(at - 1) && is_digit(at + 1),
        (left, right) => left == right,
    };
    one.len() == other.len() && (0..one.len()).all(agrees)
}

impl Affixes {
    /// `model` in lower case, and then ever shorter: without a suffix, a prefix or the date of a snapshot.
    pub fn spellings(&self, model: &str) -> Vec<String> {
        let shorter = |name: &String| {
            let unsuffixed = self.suffixes.iter().filter_map(|suffix| name.strip_suffix(suffix.as_str()));
            let unprefixed = self.prefixes.iter().filter_map(|prefix| name.strip_prefix(prefix.as_str()));
            let mut rests = unsuffixed.chain(unprefixed).chain(undated(name));
            rests.find(|rest| rest.len() < name.len()).map(str::to_owned)
        };
        std::iter::successors(Some(model.trim().to_lowercase()), shorter).take(MOST_SPELLINGS).collect()
    }
}

fn undated(name: &str) -> Option<&str> {
    ["-20######", "@20######", "-20##-##-##"].into_iter().find_map(|shape| {
        let (rest, end) = name.split_at_checked(name.len().checked_sub(shape.len())?)?;
        let fits =
            |(wanted, byte): (u8, u8)| if wanted == b'#' { byte.is_ascii_digit() } else { wanted == byte };
        shape.bytes().zip(end.bytes()).all(fits).then_some(rest)
    })
}
