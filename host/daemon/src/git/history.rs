//! Branches, commits and stashes. Each list comes with whether it was cut.

use hive_catalog::manifest::did_you_mean;
use hive_protocol::Error;
use hive_protocol::methods::{BranchRow, CommitRow};

use super::{Git, Printed, text};

const LONGEST_FIELD: usize = 4096;

impl Git {
    /// The end of a message about a name that is no branch.
    pub async fn branch_hint(&self, typed: &str) -> String {
        let (branches, _) = self.branches().await.unwrap_or_default();
        did_you_mean(typed, branches.iter().map(|branch| branch.name.as_str()))
    }

    pub async fn branches(&self) -> Result<(Vec<BranchRow>, bool), Error> {
        let format = "--format=%(refname:lstrip=2)%00%(HEAD)%00%(upstream:track,nobracket)%00%(subject)%00";
        let printed = self.run(["for-each-ref", "--sort=-committerdate", format, "refs/heads"]).await?;
        let branch = |[name, head, track, subject]: [String; 4]| {
            let count =
                |word| track.split(", ").find_map(|it| it.strip_prefix(word)?.parse().ok()).unwrap_or(0);
            let name = name.trim_start_matches('\n').to_owned();
            BranchRow { name, head: head == "*", ahead: count("ahead "), behind: count("behind "), subject }
        };
        Ok((records(&printed).map(branch).collect(), printed.is_cut))
    }

    pub async fn commits(&self, count: u32) -> Result<(Vec<CommitRow>, bool), Error> {
        if self.commit("HEAD").await?.is_none() {
            return Ok((Vec::new(), false));
        }
        let count = format!("--max-count={}", count.min(i32::MAX.cast_unsigned()));
        let format = "--format=%H%x00%s%x00%an%x00%ar%x00%D";
        let printed = self.run(["log", "-z", "--decorate=short", &count, format, "HEAD", "--"]).await?;
        let commit =
            |[sha, subject, author, when, refs]: [String; 5]| CommitRow { sha, subject, author, when, refs };
        Ok((records(&printed).map(commit).collect(), printed.is_cut))
    }

    pub async fn stashes(&self) -> Result<(Vec<String>, bool), Error> {
        let printed = self.run(["stash", "list", "-z", "--format=%gd: %gs"]).await?;
        Ok((records(&printed).map(|[stash]| stash).collect(), printed.is_cut))
    }
}

fn records<const N: usize>(printed: &Printed) -> impl Iterator<Item = [String; N]> {
    let mut fields = printed.fields().map(|field| {
        let field = text(field);
        let kept = &field[..field.floor_char_boundary(LONGEST_FIELD)];
        if kept == field { field } else { format!("{kept}…") }
    });
    std::iter::from_fn(move || fields.by_ref().take(N).collect::<Vec<_>>().try_into().ok())
}
