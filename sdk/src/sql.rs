//! The rows of a query.

use crate::broker::present;
use crate::{Denial, Files, Place, Value};

/// One row, read from its first column to its last. `NULL` and values of another type read as empty.
pub struct Row(std::vec::IntoIter<Value>);

impl Row {
    /// The next column, as text.
    pub fn text(&mut self) -> String {
        if let Some(Value::Text(text)) = self.0.next() { text } else { String::new() }
    }

    /// The next column, as text that is not empty.
    pub fn filled(&mut self) -> Option<String> {
        Some(self.text()).filter(|text| !text.is_empty())
    }

    /// The next column, as a whole number that is not negative.
    pub fn count(&mut self) -> u64 {
        match self.0.next() {
            Some(Value::Integer(number)) => number.max(0).unsigned_abs(),
            Some(Value::Real(number)) => number as u64,
            _ => 0,
        }
    }

    /// The next column, as a number above zero, such as a cost.
    pub fn amount(&mut self) -> Option<f64> {
        if let Some(Value::Real(amount)) = self.0.next() { (amount > 0.0).then_some(amount) } else { None }
    }
}

impl dyn Files + '_ {
    /// As [`Files::query`], but a database that does not exist yet is empty.
    pub fn rows(&self, place: &Place, sql: &str, parameters: &[Value]) -> Result<Vec<Row>, Denial> {
        let rows = present(self.query(place, sql, parameters))?.unwrap_or_default();
        Ok(rows.into_iter().map(|row| Row(row.into_iter())).collect())
    }

    /// The first of [`rows`](#method.rows).
    pub fn row(&self, place: &Place, sql: &str, parameters: &[Value]) -> Result<Option<Row>, Denial> {
        Ok(self.rows(place, sql, parameters)?.into_iter().next())
    }
}

impl Denial {
    /// Whether a query names a table or a column that the database lacks. A new one is there before its tables.
    pub fn is_other_schema(&self) -> bool {
        matches!(self, Self::Failed(why) if why.contains("no such table") || why.contains("no such column"))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Integer(number.try_into().unwrap_or(i64::MAX))
    }
}
