//! Where tables of prices come from: the user's file, added catalogs, and the binary.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use hive_config::{Paths, files};
use hive_manifest::MAX_FILE_BYTES;
use hive_manifest::prices::PriceTable;

use crate::LoadError;
use crate::catalogs::Catalog;

pub(crate) const NAME: &str = "prices.toml";
const BUNDLED: &[u8] = include_bytes!("../prices/prices.toml");

pub fn own_file(paths: &Paths) -> PathBuf {
    paths.config.join(NAME)
}

/// The user's table. A missing file holds no prices.
pub fn own(paths: &Paths) -> Result<PriceTable, LoadError> {
    let file = own_file(paths);
    let bytes = files::optional(files::read(&file, MAX_FILE_BYTES))?;
    Ok(PriceTable::parse(&bytes.unwrap_or_default(), &file)?)
}

pub fn bundled() -> PriceTable {
    PriceTable::parse(BUNDLED, Path::new(NAME)).expect("a test has read it")
}

/// The catalogs' tables and the bundled one, newest first. The registry lists those that cannot be used.
pub fn published(paths: &Paths) -> Vec<PriceTable> {
    let catalogs = Catalog::all(paths).0;
    let mut tables: Vec<_> = catalogs.iter().filter_map(|catalog| catalog.price_table()?.ok()).collect();
    tables.push(bundled());
    tables.sort_by_key(|table| Reverse(table.date));
    tables
}
