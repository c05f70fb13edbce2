//! What differs by platform. It knows no agent, no repository and none of hive's folders.

pub mod confine;
