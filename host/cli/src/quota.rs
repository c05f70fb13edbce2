//! `hive quota`: what the agents last recorded of their accounts' limits.

use std::time::Duration;

use hive_protocol::condition::{now_ms, time_in_words};
use hive_protocol::methods::{AccountQuota, QuotaList, QuotaWindow};
use indicatif::HumanDuration;
use serde_json::{Value, json};

use crate::host::Host;
use crate::output::{Outcome, Output, table};
use crate::work::when::span;

const BAR_CELLS: usize = 20;

pub fn run(output: Output) -> Outcome {
    let accounts = Host::find()?.call_across_crashes(|| QuotaList {})?.accounts;
    output.data(accounts.iter().map(to_json).collect(), || match accounts.is_empty() {
        true => "no agent has recorded a quota; those that do record it with each turn".to_owned(),
        false => Vec::from_iter(accounts.iter().map(|account| describe(account, now_ms()))).join("\n"),
    })
}

fn to_json(account: &AccountQuota) -> Value {
    let window = |it: &QuotaWindow| json!({"minutes": it.minutes, "usedPercent": it.used_percent, "resetsAt": it.resets_at_ms});
    let windows: Value = account.windows.iter().map(window).collect();
    json!({"agent": account.agent, "profile": account.profile, "seenAt": account.seen_at_ms, "windows": windows})
}

fn describe(account: &AccountQuota, now_ms: u64) -> String {
    let profile = account.profile.as_ref().map(|name| format!(" as {name}")).unwrap_or_default();
    let age = HumanDuration(Duration::from_millis(now_ms.saturating_sub(account.seen_at_ms)));
    let windows = table(account.windows.iter().map(|window| cells(window, now_ms)));
    format!("{}{profile}, read {age} ago\n  {}", account.agent, windows.replace('\n', "\n  "))
}

fn cells(window: &QuotaWindow, now_ms: u64) -> [String; 4] {
    let (length, used) = (span(window.minutes.saturating_mul(60)), window.used_percent);
    // What has been used since the reset is unknown, so there is no bar.
    if let Some(at) = window.resets_at_ms.filter(|at| *at <= now_ms) {
        let past = format!("was reset at {}; {used:.0}% was used before that", time_in_words(at, now_ms));
        return [length, String::new(), String::new(), past];
    }
    let filled = ((used / 100.0 * BAR_CELLS as f64).round() as usize).min(BAR_CELLS);
    let reset = window.resets_at_ms.map(|at| format!("resets at {}", time_in_words(at, now_ms)));
    let bar = "█".repeat(filled) + &"░".repeat(BAR_CELLS - filled);
    [length, bar, format!("{used:>3.0}% used"), reset.unwrap_or_default()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_has_a_bar_until_its_reset_has_passed() {
        let (now, hour) = (1_800_000_000_000, 3_600_000);
        let window =
            |minutes, used_percent, resets_at_ms| QuotaWindow { minutes, used_percent, resets_at_ms };
        let windows = vec![
            window(90, 130.0, None),
            window(300, 97.0, Some(now - hour)),
            window(10080, 42.0, Some(now + hour)),
        ];
        let account = AccountQuota {
            agent: "acme".into(),
            profile: Some("work".into()),
            seen_at_ms: now - 3 * hour,
            windows,
        };
        let (past, ahead) = (time_in_words(now - hour, now), time_in_words(now + hour, now));
        assert_eq!(
            Vec::from_iter(describe(&account, now).lines().map(crate::output::join_words)),
            [
                "acme as work, read 3 hours ago".to_owned(),
                "90m ████████████████████ 130% used".to_owned(),
                format!("5h was reset at {past}; 97% was used before that"),
                format!("7d ████████░░░░░░░░░░░░ 42% used resets at {ahead}"),
            ]
        );
    }
}
