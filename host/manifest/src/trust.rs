/// What a manifest may declare, which depends on where it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// A launch and screen rules.
    Plain,
    /// A provider too, and what rests on one.
    Trusted,
}
