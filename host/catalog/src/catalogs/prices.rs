//! The table of prices that a catalog may ship.

use std::path::Path;

use hive_manifest::prices::{Date, PriceTable};

use super::fetch::Fetcher;
use super::index::check_listed;
use super::stored::ShippedFile;
use super::{Catalog, CatalogError, Listed};
use crate::LoadError;
use crate::prices::NAME;

impl Catalog {
    /// Its table, checked against its digest again.
    pub fn price_table(&self) -> Option<Result<PriceTable, LoadError>> {
        let read = |text: &str| Ok(PriceTable::parse(text.as_bytes(), Path::new(NAME))?);
        self.prices.as_ref().map(|file| read(file.checked_text(NAME)?))
    }

    pub fn prices_date(&self) -> Option<Date> {
        self.price_table()?.ok()?.date
    }
}

/// A table must be dated, and no earlier than the one that it replaces.
pub(super) fn check_follows(bytes: &[u8], file: &Path, seen: Option<Date>) -> Result<(), CatalogError> {
    let table = PriceTable::parse(bytes, file).map_err(LoadError::from)?;
    match (table.date, seen) {
        (None, _) => Err(CatalogError::UndatedPrices),
        (Some(found), Some(seen)) if found < seen => Err(CatalogError::OlderPrices { found, seen }),
        _ => Ok(()),
    }
}

pub(super) fn fetch(
    fetcher: &Fetcher<'_>,
    listed: &Listed,
    earlier: &Catalog,
) -> Result<ShippedFile, CatalogError> {
    if let Some(kept) = earlier.prices.as_ref().filter(|kept| kept.is_copy_of(listed)) {
        return Ok(kept.clone());
    }
    check_listed(std::slice::from_ref(listed))?;
    let (bytes, name) = (fetcher.get(&listed.in_prices(), listed.size, &|_| {})?, Path::new(NAME));
    listed.check(&bytes)?;
    check_follows(&bytes, name, earlier.prices_date())?;
    Ok(ShippedFile::new(listed, hive_manifest::decode(&bytes, name).map_err(LoadError::from)?))
}
