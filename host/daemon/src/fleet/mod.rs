pub mod launch;
pub mod layout;
pub mod limits;
pub mod one_shot;
pub mod restore;
pub mod worker;
pub mod worktrees;
