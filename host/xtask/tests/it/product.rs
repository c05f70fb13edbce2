//! The lines of the product's own code under `host/`, without its tests.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use xtask::{files_beneath, workspace};

/// It displays as its place.
pub struct Line {
    /// Within the workspace.
    pub path: PathBuf,
    number: usize,
    pub text: String,
}

impl fmt::Display for Line {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.path.display(), self.number)
    }
}

fn is_product(path: &Path) -> bool {
    let for_tests = ["tests", "tests.rs", "testing.rs", "benches", "examples", "snapshots", "node_modules"];
    !path.starts_with("host/xtask")
        // Generated, and full of other people's names and of digests. The page's sources are checked.
        && !path.starts_with(xtask::web::ASSETS)
        && !path.starts_with(xtask::prices::FOLDER)
        && !path.ends_with("package-lock.json")
        && !path.iter().any(|part| for_tests.iter().any(|name| part == *name))
}

pub fn product_lines() -> Vec<Line> {
    let mut lines = Vec::new();
    for file in files_beneath(&workspace().join("host")).unwrap() {
        let path = file.strip_prefix(workspace()).unwrap();
        let Some(text) = is_product(path).then(|| fs::read_to_string(&file).ok()).flatten() else { continue };
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let line =
            |(number, text): (usize, &str)| Line { path: path.to_owned(), number, text: text.to_owned() };
        lines.extend((1..).zip(product.lines()).map(line));
    }
    lines
}
