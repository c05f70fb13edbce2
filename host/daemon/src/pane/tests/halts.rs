//! The queue after a turn that failed or was interrupted.

use std::time::Duration;

use hive_agents::observe::Moment;
use hive_core::event::{EventKind, Failure};
use hive_core::{Cause, Millis, Outcome};
use hive_protocol::methods::{AgentStatus, Delivery, TurnOutcome};

use super::agent::events;
use super::rig::{Printer, Rig, closing, ended, opening};
use crate::base::{after_millis, clock, now};
use crate::pane::{Offer, Wait};

const HOUR: f64 = 3600.0;

fn failing(failure: Failure) -> Vec<EventKind> {
    vec![
        EventKind::TurnEnded { outcome: Outcome::Failed, detail: Some("its words".into()) },
        EventKind::Failure(failure),
    ]
}

fn of(cause: Cause) -> Failure {
    Failure { cause, ..Failure::default() }
}

fn limit(seconds: u64, goes_on: bool) -> Failure {
    Failure { cause: Cause::UsageLimit, resets_at: Some(now() + Duration::from_secs(seconds)), goes_on }
}

impl Rig {
    /// In the turn of "one", with "two" and "three" behind it.
    async fn with_queue() -> Rig {
        let rig = Rig::with_provider().await;
        rig.start_turn("one").await;
        rig.send("two").await;
        rig.send("three").await;
        rig.pass(1.0).await;
        rig
    }

    async fn end_turn(&self, kinds: Vec<EventKind>) {
        self.agent().record(events(kinds));
        self.show(|agent| agent.is_busy = false);
        self.pass(0.05).await;
    }

    /// Has the journal show the turn of the next prompt that is entered, and gives that prompt.
    async fn next_turn(&self) -> String {
        self.until(|rig| rig.agent().is_busy).await;
        let text = self.agent().entered.last().unwrap().clone();
        self.agent().record(events(opening(&text)));
        self.pass(2.0).await;
        text
    }

    async fn finish_all(&self, expected: &[&str]) {
        for start in expected {
            let text = self.next_turn().await;
            assert!(text.starts_with(start), "{text:?} came in place of {start:?}");
            self.end_turn(closing(&format!("done: {start}"))).await;
        }
        let count = self.agent().entered.len();
        self.pass(HOUR).await;
        assert_eq!((self.agent().entered.len(), self.queue().len()), (count, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_holds_the_queue_across_a_crash_until_a_persons_prompt_has_finished() {
    for cause in [Cause::Auth, Cause::ContextFull, Cause::Other, Cause::UsageLimit] {
        let mut rig = Rig::with_queue().await;
        rig.end_turn(failing(of(cause))).await;
        rig.run(rig.pane.submit(Offer::queued("a reply".into(), None))).await.unwrap();
        rig.crash().await;
        rig.pass(HOUR).await;
        let trouble = rig.pane.state().summary().trouble;
        assert_eq!((trouble.cause, trouble.detail.as_deref()), (Some(cause.into()), Some("its words")));
        assert_eq!((trouble.held, trouble.resumes_at_ms, rig.agent().entered.len()), (true, None, 1));

        rig.send("mine").await;
        rig.crash().await;
        rig.finish_all(&["mine", "two", "three", "a reply"]).await;
        assert_eq!(rig.above.notices.borrow()[0], "failed");
    }
}

#[tokio::test(start_paused = true)]
async fn a_failure_that_the_journal_tells_late_or_to_no_daemon_lets_no_prompt_through() {
    let rig = Rig::with_queue().await;
    let record = events(failing(of(Cause::Auth)));
    rig.hook(Moment::Other, vec![ended()], Printer::default());
    rig.show(|agent| agent.is_busy = false);
    rig.pass(2.5).await;
    rig.agent().record(record);
    rig.pass(HOUR).await;
    assert_eq!((rig.agent().entered.len(), &rig.above.notices.borrow()[..]), (1, &["failed"][..]));

    let mut rig = Rig::with_queue().await;
    rig.agent().journal.as_mut().unwrap().extend(events(failing(of(Cause::Auth))));
    rig.agent().is_busy = false;
    rig.crash().await;
    rig.pass(HOUR).await;
    assert_eq!(rig.agent().entered, ["one"]);
}

#[tokio::test(start_paused = true)]
async fn the_stop_hook_of_a_failed_turn_is_handed_nothing() {
    let (rig, printer) = (Rig::with_queue().await, Printer::default());
    rig.run(rig.hook(Moment::Stopping, failing(of(Cause::Auth)), printer.clone())).await.unwrap();
    rig.show(|agent| agent.is_busy = false);
    rig.pass(HOUR).await;
    assert_eq!((printer.printed.borrow().len(), rig.agent().entered.len()), (0, 1));
    assert_eq!(rig.pane.state().trouble().cause, Some(Cause::Auth.into()));
}

#[tokio::test(start_paused = true)]
async fn a_stop_holds_the_queue_of_any_agent_and_waits_end_at_once_with_the_reason() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    rig.pass(0.01).await;
    rig.run(rig.pane.interrupt()).await.unwrap();
    let (statuses, deadline, began) = (&[AgentStatus::Idle], after_millis(3_600_000), now());
    let wait = Wait { statuses, deadline, takes_done_for_idle: &|| true, through_reset: false, turn: None };
    assert_eq!((rig.run(rig.pane.await_status(wait)).await, now()), (Ok(false), began));
    assert!(rig.pane.state().situation().contains("held, since the last turn was interrupted"));
    rig.pass(HOUR).await;
    assert_eq!(rig.agent().entered, ["one"]);

    rig.run(rig.pane.resume_queue()).await.unwrap();
    rig.until(|rig| rig.agent().entered == ["one", "two"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_follows_escape_before_the_turn_is_seen_to_end_goes_first() {
    let rig = Rig::with_queue().await;
    rig.agent().is_frozen = true;
    rig.run(rig.pane.type_in(b"\x1b".to_vec())).await.unwrap();
    rig.pass(0.1).await;
    rig.send("mine").await;
    rig.pass(0.5).await;
    rig.agent().is_frozen = false;
    rig.end_turn(vec![EventKind::TurnEnded { outcome: Outcome::Interrupted, detail: None }]).await;
    rig.finish_all(&["mine", "two", "three"]).await;
}

#[tokio::test(start_paused = true)]
async fn at_a_reset_the_turn_is_continued_once_wherever_the_daemon_dies() {
    for crash_after in [0.0, 30.0, 61.9, 62.0, 62.1, 62.3] {
        let mut rig = Rig::with_queue().await;
        let (failure, first) = (limit(60, false), rig.pane.state().prompts.all()[0].id());
        rig.end_turn(failing(failure)).await;
        let ticket = rig.send("four").await;
        assert_eq!(rig.run(ticket.delivery(&rig.pane)).await, Ok(Delivery::Queued));
        let held = rig.run(rig.pane.await_reply(None, after_millis(600_000), false)).await.unwrap();
        assert_eq!((held.outcome, held.trouble.held), (None, true));
        assert!(held.trouble.resumes_at_ms >= failure.resets_at.map(|at| at.0));

        rig.pass(crash_after).await;
        rig.crash().await;
        let reply =
            rig.begin(async move |pane| pane.await_reply(Some(&first), after_millis(600_000), true).await);
        rig.finish_all(&["[hive] Your last turn was cut off", "two", "three", "four"]).await;
        assert!(rig.agent().entered[1].ends_with("\n\none") && rig.agent().entered.len() == 5);
        let reply = rig.run(reply).await.unwrap().unwrap();
        assert_eq!(reply.outcome, Some(TurnOutcome::Finished));
        assert!(reply.text.unwrap().starts_with("done: [hive]"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_reset_that_passes_in_a_suspend_is_noticed_soon_after() {
    let rig = Rig::with_queue().await;
    rig.end_turn(failing(limit(5 * 3600, false))).await;
    rig.pass(60.0).await;
    clock::set(Millis(now().0 + 6 * 3_600_000));
    rig.pass(20.0).await;
    assert_eq!(rig.agent().entered.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_continues_by_itself_is_told_to_only_if_it_does_not() {
    let rig = Rig::with_queue().await;
    rig.end_turn(failing(limit(60, true))).await;
    rig.pass(180.0).await;
    rig.agent().record(events([EventKind::TurnStarted { id: "its own".into() }]));
    rig.show(|agent| agent.is_busy = true);
    rig.pass(HOUR).await;
    assert_eq!(rig.agent().entered, ["one"]);
    rig.end_turn(closing("done")).await;
    rig.finish_all(&["two", "three"]).await;

    let rig = Rig::with_queue().await;
    rig.end_turn(failing(limit(60, true))).await;
    rig.pass(400.0).await;
    assert_eq!(rig.agent().entered, ["one"]);
    rig.finish_all(&["[hive]", "two", "three"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_fails_before_its_enter_is_confirmed_shows_when_it_goes_on() {
    let rig = Rig::with_provider().await;
    rig.send("one").await;
    rig.run(rig.pane.submit(Offer::queued("two".into(), None))).await.unwrap();
    rig.until_pasted("one").await;
    rig.agent().late_receipts = Some(Vec::new());
    rig.until(|rig| rig.agent().is_busy).await;
    rig.agent().record(events(opening("one")));
    rig.end_turn(failing(limit(60, false))).await;
    let (early, pending) = (rig.pane.state().trouble(), rig.pane.state().prompts().pending().count());
    assert_eq!((early.resumes_at_ms.is_some(), pending), (true, 2));
    assert!(!rig.pane.state().has_held_prompts(), "a wait for that turn would end without it");
    assert_eq!(rig.pane.state().at_limit_since(), None, "a handoff would be refused, and not tried again");

    rig.agent().send_late_receipts();
    rig.pass(1.0).await;
    assert_eq!(rig.pane.state().trouble(), early);
    assert!(rig.pane.state().at_limit_since().is_some());
    rig.pass(60.0).await;
    rig.finish_all(&["[hive]", "two"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_passing_trouble_is_retried_ever_more_slowly_and_then_left_to_a_person() {
    let (rig, mut pauses) = (Rig::with_queue().await, Vec::new());
    for _ in 0..4 {
        rig.end_turn(failing(of(Cause::Overloaded))).await;
        let pause = rig.pane.state().resumes_at().unwrap().since(now()).as_secs_f64();
        pauses.push(pause.round());
        rig.pass(pause).await;
        rig.until(|rig| rig.agent().is_busy).await;
        let text = rig.agent().entered.last().unwrap().clone();
        assert!(text.ends_with("was:\n\none") && text.matches("[hive]").count() == 1, "{text}");
        let mut start = opening(&text);
        start[0] = EventKind::TurnStarted { id: pauses.len().to_string() };
        rig.agent().record(events(start));
        rig.pass(2.0).await;
    }
    rig.end_turn(failing(of(Cause::Network))).await;
    rig.pass(24.0 * HOUR).await;
    assert_eq!((pauses, rig.agent().entered.len()), (vec![10.0, 40.0, 160.0, 640.0], 5));
    assert_eq!((rig.pane.state().trouble().held, rig.pane.state().resumes_at()), (true, None));
}

#[tokio::test(start_paused = true)]
async fn a_stop_calls_off_the_going_on_at_a_reset() {
    let rig = Rig::with_queue().await;
    rig.end_turn(failing(limit(60, false))).await;
    rig.send("four").await;
    rig.pass(1.0).await;
    rig.run(rig.pane.interrupt()).await.unwrap();
    rig.pass(HOUR).await;
    assert_eq!((rig.agent().typed.len(), rig.queue().len()), (2, 3));
}
