use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

impl Size {
    /// Limit on terminals: the smallest size, in columns and rows. A smaller one is raised to it.
    pub const MIN: Self = Self::new(10, 2);
    /// Limit on terminals: the largest size. A larger one is lowered to it.
    pub const MAX: Self = Self::new(1000, 300);

    pub const fn new(columns: u16, rows: u16) -> Self {
        Self { columns, rows }
    }

    /// The nearest usable size. Clients with no real window report 0 or 1; they get `fallback`.
    pub fn clamped_or(self, fallback: Self) -> Self {
        if self.columns <= 1 || self.rows <= 1 {
            return fallback;
        }
        Self::new(
            self.columns.clamp(Self::MIN.columns, Self::MAX.columns),
            self.rows.clamp(Self::MIN.rows, Self::MAX.rows),
        )
    }
}

impl Default for Size {
    fn default() -> Self {
        Self::new(80, 24)
    }
}
