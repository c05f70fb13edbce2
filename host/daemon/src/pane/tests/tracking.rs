//! Waits, reports, the clock and panics.

use std::time::Duration;

use hive_core::Millis;
use hive_protocol::methods::{AcceptedReport, AgentStatus};

use super::rig::Rig;
use crate::base::{after_millis, clock, now};
use crate::pane::{Hold, Offer, Wait};

#[tokio::test(start_paused = true)]
async fn a_wait_for_idle_does_not_end_between_two_prompts() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    let wait = rig.begin(async |pane| {
        let (statuses, deadline) = (&[AgentStatus::Idle], after_millis(600_000));
        pane.await_status(Wait {
            statuses,
            deadline,
            takes_done_for_idle: &|| true,
            through_reset: false,
            turn: None,
        })
        .await
    });
    rig.show(|agent| agent.is_busy = false);
    rig.pass(30.0).await;
    assert_eq!((wait.is_finished(), rig.agent().entered.len()), (false, 2));
    rig.show(|agent| agent.is_busy = false);
    assert_eq!(rig.run(wait).await.unwrap(), Ok(true));
}

#[tokio::test(start_paused = true)]
async fn a_flicker_ends_no_turn_though_the_holder_keeps_the_next_frame_back() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.show(|agent| agent.is_busy = false);
    rig.pass(0.15).await;
    rig.agent().is_busy = true;
    rig.agent().holds_screen_back = true;
    rig.pass(0.8).await;
    assert_eq!(rig.pane.state().status(), Some(AgentStatus::Working));
}

#[tokio::test(start_paused = true)]
async fn a_report_holds_a_prompt_back_across_a_crash_until_it_expires() {
    let mut rig = Rig::new().await;
    let (source, agent, status) = (String::from("script"), String::from("wren"), AgentStatus::Working);
    let accepted = AcceptedReport {
        pane: rig.pane.id,
        agent: agent.clone(),
        status,
        source: source.clone(),
        sequence: 1,
        ttl_s: 60,
    };
    let expires = now() + Duration::from_secs(60);
    let hold = Hold { source, agent, status, message: None, session: None, sequence: 0, expires };
    rig.run(async { rig.pane.report(hold, None, |_| accepted) }).await.unwrap();
    rig.send("one").await;
    rig.crash().await;
    rig.pass(59.0).await;
    assert!(rig.agent().typed.is_empty());
    rig.pass(5.0).await;
    assert_eq!(rig.agent().entered, ["one"]);
}

#[tokio::test(start_paused = true)]
async fn a_clock_that_is_set_back_as_a_turn_ends_holds_no_prompt_up() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    rig.show(|agent| agent.is_busy = false);
    rig.pass(0.1).await;
    clock::set(Millis(now().0 - 3_600_000));
    rig.pass(10.0).await;
    assert_eq!(rig.agent().entered, ["one", "two"]);
}

#[tokio::test(start_paused = true)]
async fn a_panic_costs_the_pane_its_tracking_for_a_while_and_no_prompt() {
    let rig = Rig::new().await;
    rig.above.has_bug.set(true);
    rig.send("one").await;
    rig.run(rig.pane.submit(Offer::queued("two".into(), None))).await.unwrap();
    rig.until(|rig| rig.pane.state().summary().note.is_some_and(|note| note.contains("met a bug"))).await;
    assert_eq!(rig.pane.state().status(), None);

    rig.until_status(AgentStatus::Working).await;
    assert_eq!(rig.pane.state().summary().note, None);
    rig.pass(2.0).await;
    rig.show(|agent| agent.is_busy = false);
    rig.pass(30.0).await;
    assert_eq!(rig.agent().typed, ["one", "\r", "two", "\r"]);
}
