use hive_plugin_claude::Claude;
use hive_sdk::testing::Transcript;
use hive_sdk::{Cause, Failure, Hook, Outcome};

use crate::{ROOT, home};

fn read(journal: &str, lines: usize) -> Transcript {
    home().write(ROOT, "projects/p/s.jsonl", journal).session_in_batches::<Claude>("s", lines).unwrap()
}

fn hear(transcript: &mut Transcript, event: &str, payload: &str) {
    transcript.hear::<Claude>(&Hook { event: event.into(), payload: payload.into(), session: None }).unwrap();
}

#[test]
fn each_recorded_failure_has_its_cause_and_a_keys_limit_is_one_of_rate() {
    let read = read(
        &include_str!("../../../../fixtures/failures/claude.jsonl")
            .replace("5a02dd45-7b55-4154-9878-afd89da90c9a", "s"),
        1,
    );
    let (causes, words): (Vec<_>, Vec<_>) = read.failures().into_iter().unzip();
    assert_eq!(
        causes,
        [Cause::Overloaded, Cause::Auth, Cause::ContextFull, Cause::Network, Cause::Overloaded]
    );
    assert_eq!(words[1], "Invalid API key · Fix external API key");
}

#[test]
fn a_subscribers_limit_goes_on_only_if_it_says_so_and_then_in_a_new_turn() {
    let journal = include_str!("../../../../fixtures/failures/claude-subscriber.jsonl")
        .replace("ef4e901b-f482-42c2-b3ed-0e4f82a0412e", "s");
    let limit = Failure { cause: Cause::UsageLimit, resets_at: Some(1_798_748_497_000), goes_on: true };
    for lines in [1, usize::MAX] {
        let read = read(&journal, lines);
        assert_eq!(read.outcomes(), [Outcome::Finished, Outcome::Failed, Outcome::Finished].map(Some));
        assert_eq!((read.turns[1].failure, read.prompts().len(), read.stray_ends), (Some(limit), 2, 0));
        assert_eq!(read.queued, read.dequeued);
    }
    let unannounced: String =
        journal.split_inclusive('\n').filter(|it| !it.contains("informational")).collect();
    assert_eq!(read(&unannounced, 1).turns[1].failure, Some(Failure { goes_on: false, ..limit }));
}

#[test]
fn the_status_line_tells_quota_and_context_once_it_has_them() {
    let mut heard = Transcript::default();
    hear(&mut heard, "StatusLine", r#"{"context_window":{"context_window_size":9,"current_usage":null}}"#);
    assert_eq!((heard.context, heard.quota.len()), (None, 0));
    hear(&mut heard, "StatusLine", include_str!("../../../../fixtures/failures/claude-status-line.json"));
    assert_eq!(
        (heard.context, heard.quota[&300]),
        (Some((1000, 1_000_000)), (42.0, Some(1_798_754_400_000)))
    );
}
