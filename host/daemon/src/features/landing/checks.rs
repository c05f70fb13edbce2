//! Following a pull request's checks until they have ended.

use std::time::Duration;

use hive_protocol::Code;
use hive_protocol::methods::LandingStage;
use serde::Deserialize;
use tokio::time::{Instant, sleep};

use super::{Landings, Request};
use crate::base::Environment;
use crate::fleet::landing::gh;
use crate::git::Git;

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A service takes a while to announce a check, and may be out of reach for as long.
const PATIENCE_WITHOUT_NEWS: Duration = Duration::from_secs(5 * 60);
/// Limit on Git: how long the checks of a pull request are followed.
const PATIENCE: Duration = Duration::from_secs(24 * 3600);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct View {
    state: Option<String>,
    status_check_rollup: Option<Vec<Check>>,
}

/// A check run has a `conclusion` once it has ended. A commit status has a `state`.
#[derive(Deserialize)]
struct Check {
    conclusion: Option<String>,
    state: Option<String>,
}

impl View {
    /// None while it has no checks.
    fn verdict(&self) -> Option<(LandingStage, String)> {
        match self.state.as_deref() {
            Some("MERGED") => return Some((LandingStage::Succeeded, "pull request merged".to_owned())),
            Some("CLOSED") => return Some((LandingStage::Failed, "pull request closed".to_owned())),
            _ => {}
        }
        let (mut failed, mut pending, mut passed) = (0, 0, 0);
        for check in self.status_check_rollup.iter().flatten() {
            *match check.state.as_deref().or(check.conclusion.as_deref()).unwrap_or_default() {
                "" | "PENDING" | "EXPECTED" => &mut pending,
                "SUCCESS" | "NEUTRAL" | "SKIPPED" => &mut passed,
                _ => &mut failed,
            } += 1;
        }
        let counts =
            [(failed, "failed"), (pending, "pending"), (passed, "passed")].into_iter().filter(|it| it.0 > 0);
        let words = counts
            .map(|(count, word)| format!("{count} {word}"))
            .reduce(|all, next| format!("{all}, {next}"))?;
        let stage = match (pending, failed) {
            (1.., _) => LandingStage::UnderWay,
            (_, 1..) => LandingStage::Failed,
            _ => LandingStage::Succeeded,
        };
        Some((stage, format!("checks: {words}")))
    }
}

pub async fn follow(landings: &Landings, request: &Request, url: &str, env: Environment) {
    let git = Git::in_folder(&request.order.folder, Code::GitError, env);
    let (began, mut heard, mut pause) = (Instant::now(), Instant::now(), SHORTEST_PAUSE);
    landings.show(request, LandingStage::UnderWay, "pull request open");
    while landings.current(request).is_some() {
        let printed = gh(&git, &["pr", "view", url, "--json", "state,statusCheckRollup"])
            .await
            .map_err(|it| it.message);
        let view =
            printed.and_then(|it| serde_json::from_str::<View>(&it).map_err(|error| error.to_string()));
        let is_late = heard.elapsed() > PATIENCE_WITHOUT_NEWS;
        match view.map(|view| view.verdict()) {
            Ok(Some((LandingStage::UnderWay, words))) if began.elapsed() > PATIENCE => {
                return landings.show(request, LandingStage::Failed, &format!("{words}, after a day"));
            }
            Ok(Some((LandingStage::UnderWay, words))) => {
                landings.show(request, LandingStage::UnderWay, &words);
                heard = Instant::now();
            }
            Ok(Some((stage, words))) => return landings.show(request, stage, &words),
            Ok(None) if is_late => {
                return landings.show(request, LandingStage::Succeeded, "pull request open, no checks");
            }
            Err(why) if is_late => {
                return landings.show(request, LandingStage::Failed, &format!("checks unknown: {why}"));
            }
            Ok(None) | Err(_) => {}
        }
        sleep(pause).await;
        pause = (pause * 3 / 2).min(LONGEST_PAUSE);
    }
}
