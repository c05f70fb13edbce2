//! A regular expression. It is checked when its manifest is read, and compiled when its agent is first met.

use std::sync::{Arc, OnceLock};

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

/// For the automaton that a search builds as it goes.
const CACHE_BYTES: usize = 256 << 10;

/// Its copies share one compiled form.
#[derive(Clone, Debug)]
pub struct Pattern {
    source: Arc<str>,
    size: usize,
    compiled: Arc<OnceLock<Option<Regex>>>,
}

impl Pattern {
    /// Limit on manifests: the size of one `regex`, in bytes and ranges of characters with repeats written
    /// out. A larger one is refused.
    ///
    /// The bound on [`Pattern::size`], and so on the time and the memory that compiling takes.
    pub const MAX_SIZE: usize = 10_000;

    /// The error says what is wrong, and where in the pattern.
    pub fn new(source: &str) -> Result<Pattern, String> {
        let size = size_of(&regex_syntax::parse(source).map_err(|error| describe(source, &error))?);
        if size > Pattern::MAX_SIZE {
            return Err(format!("with its repeats written out, it has over {} parts", Pattern::MAX_SIZE));
        }
        Ok(Pattern { source: source.into(), size, compiled: Arc::default() })
    }

    /// Its bytes of text and ranges of characters, with every counted repeat written out.
    pub fn size(&self) -> usize {
        self.size
    }

    pub(super) fn matches_any(&self, lines: &[&str]) -> bool {
        let compile = || RegexBuilder::new(&self.source).dfa_size_limit(CACHE_BYTES).build().ok();
        let regex = self.compiled.get_or_init(compile);
        regex.as_ref().is_some_and(|regex| lines.iter().any(|line| regex.is_match(line)))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.source == other.source
    }
}

impl Eq for Pattern {}

fn size_of(part: &Hir) -> usize {
    let size = match part.kind() {
        HirKind::Empty | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Class(Class::Bytes(class)) => class.ranges().len(),
        HirKind::Capture(group) => size_of(&group.sub).saturating_add(1),
        HirKind::Repetition(repeat) => {
            size_of(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(size_of).fold(0, usize::saturating_add)
        }
    };
    size.max(1)
}

/// The library's own message spans several lines.
fn describe(source: &str, error: &regex_syntax::Error) -> String {
    let (fault, span) = match error {
        regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span()),
        regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span()),
        other => return other.to_string(),
    };
    format!("{fault}, at its character {}", source[..span.start.offset].chars().count() + 1)
}
