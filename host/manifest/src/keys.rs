//! How a block of a file declares its keys. The parser checks files against these tables, and the schema is made
//! from them.

pub(crate) struct Block {
    pub name: &'static str,
    pub unknown: Unknown,
    pub keys: &'static [Key],
}

/// What becomes of a key that a block does not have.
#[derive(PartialEq)]
pub(crate) enum Unknown {
    Ignored,
    Refused,
}

pub(crate) struct Key {
    pub name: &'static str,
    pub required: bool,
    pub shape: Shape,
    pub about: &'static str,
}

pub(crate) enum Shape {
    Text,
    Boolean,
    Integer,
    TextOrNumber,
    TextOrTexts,
    Anything,
    Words(fn() -> Vec<&'static str>),
    List(&'static Shape),
    /// A map whose keys are the author's own.
    Dictionary(&'static Shape),
    Map(&'static Block),
    /// Or the name under which one is defined elsewhere in the file.
    MapOrName(&'static Block),
}

pub(crate) const TEXTS: Shape = Shape::List(&Shape::Text);

/// Declares blocks. `!` after a key makes it required.
macro_rules! blocks {
    ($($block:ident $name:literal $unknown:ident { $($key:literal $required:tt $shape:expr, $about:literal;)* })*) => {
        $(pub(crate) static $block: $crate::keys::Block = $crate::keys::Block {
            name: $name,
            unknown: $crate::keys::Unknown::$unknown,
            keys: &[$($crate::keys::Key { name: $key, required: blocks!($required), shape: $shape, about: $about }),*],
        };)*
    };
    (!) => { true };
    (?) => { false };
}
pub(crate) use blocks;

macro_rules! words {
    ($table:expr) => {
        $crate::keys::Shape::Words(|| $table.iter().map(|(word, _)| *word).collect())
    };
}
pub(crate) use words;
