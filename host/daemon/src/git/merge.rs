//! Merging commits with no worktree.

use hive_protocol::Error;

use super::{Git, text};

pub enum Merged {
    Tree(String),
    Conflicts(Vec<String>),
}

impl Git {
    pub async fn merge(&self, ours: &str, theirs: &str) -> Result<Merged, Error> {
        // Asked this way, a conflict is a result and no failure.
        let args = ["merge-tree", "--stdin", "--name-only", "--no-messages", "-z"];
        let printed = self.feed(&args, format!("{ours} {theirs}\n").as_bytes()).await?;
        let mut fields = printed.fields().map(text).filter(|it| !it.is_empty());
        match (fields.next().as_deref(), fields.next()) {
            (Some("1"), Some(tree)) => Ok(Merged::Tree(tree)),
            _ => Ok(Merged::Conflicts(fields.collect())),
        }
    }

    /// With the user's identity and signature.
    pub async fn commit_tree(&self, tree: &str, parents: [&str; 2], message: &str) -> Result<String, Error> {
        // Unlike `git commit`, this command does not read the setting.
        let signs =
            self.word(["config", "--type=bool", "--default=false", "commit.gpgSign"]).await? == "true";
        let (signing, [first, second]) = (if signs { "--gpg-sign" } else { "--no-gpg-sign" }, parents);
        self.word(["commit-tree", signing, "-p", first, "-p", second, "-m", message, tree]).await
    }

    pub async fn tree_of(&self, commit: &str) -> Result<String, Error> {
        self.word(["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).await
    }
}
