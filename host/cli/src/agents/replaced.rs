//! What an install took the place of.

use std::path::Path;

use crate::output::Output;

pub struct Replaced {
    /// Where that came from, in words.
    pub origin: Option<String>,
    /// Where its files are now.
    pub kept: Option<String>,
}

impl Replaced {
    pub fn new(origin: Option<String>, kept: Option<&Path>) -> Replaced {
        Replaced { origin, kept: kept.map(|path| path.display().to_string()) }
    }

    pub fn tell(&self, id: &str, output: Output) {
        if let Some(origin) = &self.origin {
            output.remark(&format!("replaced the earlier {id} ({origin})"));
        }
        if let Some(kept) = &self.kept {
            output.remark(&format!("the earlier copy is kept as {kept}"));
        }
    }
}
