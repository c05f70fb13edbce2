//! Hooks against the journal and the queue.

use std::time::Duration;

use hive_agents::observe::Moment;
use hive_protocol::methods::{AgentStatus, Delivery, QueueState};

use super::agent::events;
use super::rig::{Printer, Rig, closing, ended, opening};
use crate::base::after_millis;

#[tokio::test(start_paused = true)]
async fn a_stop_hook_before_its_journal_record_ends_one_turn_whose_reply_is_waited_for() {
    let rig = Rig::with_provider().await;
    rig.start_turn("one").await;
    let reply = rig.begin(async |pane| pane.await_reply(None, after_millis(60_000), false).await);
    let record = events(closing("the reply"));
    rig.hook(Moment::Stopping, vec![ended()], Printer::default());
    rig.show(|agent| agent.is_busy = false);
    rig.until_status(AgentStatus::Done).await;
    rig.pass(5.0).await;
    assert!(!reply.is_finished());

    rig.agent().record(record);
    assert_eq!(rig.run(reply).await.unwrap().unwrap().text.as_deref(), Some("the reply"));
    assert_eq!(*rig.above.notices.borrow(), ["finished"]);
}

#[tokio::test(start_paused = true)]
async fn a_journal_that_tells_of_a_start_after_the_hook_told_of_the_end_opens_no_turn() {
    let rig = Rig::with_provider().await;
    rig.send("one").await;
    rig.until_status(AgentStatus::Working).await;
    let start = events(opening("one"));
    rig.pass(1.0).await;
    rig.hook(Moment::Stopping, vec![ended()], Printer::default());
    rig.show(|agent| agent.is_busy = false);
    rig.until_status(AgentStatus::Done).await;
    rig.agent().record(start);
    rig.pass(10.0).await;
    let statuses: Vec<_> = rig.pane.state().timeline().changes.iter().filter_map(|it| it.status).collect();
    assert_eq!(statuses, [AgentStatus::Idle, AgentStatus::Working, AgentStatus::Done]);
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_a_stop_hook_took_is_not_typed_by_the_next_daemon() {
    let (mut rig, printer) = (Rig::with_provider().await, Printer::default());
    rig.start_turn("one").await;
    let ticket = rig.send("two").await;
    rig.run(rig.hook(Moment::Stopping, vec![ended()], printer.clone())).await.unwrap();
    rig.crash().await;
    rig.pass(1.0).await;
    rig.agent().record(events(opening("two")));
    assert_eq!(rig.run(rig.pane.await_start(&ticket.key)).await, Ok(Delivery::Started));
    assert_eq!(*printer.printed.borrow(), [r#"ContinueWith("two")"#]);
    assert_eq!(rig.agent().typed, ["one", "\r"]);
}

#[tokio::test(start_paused = true)]
async fn a_handed_prompt_that_the_journal_never_shows_is_in_doubt_until_it_does() {
    let rig = Rig::with_provider().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    rig.run(rig.hook(Moment::Stopping, vec![ended()], Printer::default())).await.unwrap();
    rig.pass(1.0).await;
    rig.show(|agent| agent.is_busy = false);
    rig.pass(60.0).await;
    assert_eq!(rig.queue(), [("two".into(), QueueState::InDoubt)]);
    rig.agent().record(events(opening("two")));
    rig.until(|rig| rig.queue().is_empty()).await;
    assert_eq!(rig.agent().entered, ["one"]);
}

#[tokio::test(start_paused = true)]
async fn a_prompt_whose_stop_hook_has_left_is_typed() {
    let rig = Rig::with_provider().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    let printer = Printer { leaves_before_its_answer: true, ..Printer::default() };
    rig.run(rig.hook(Moment::Stopping, vec![ended()], printer)).await.unwrap();
    rig.show(|agent| agent.is_busy = false);
    rig.pass(30.0).await;
    assert_eq!(rig.agent().entered, ["one", "two"]);
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_is_cancelled_while_the_stop_hook_waits_is_not_handed_over() {
    let rig = Rig::with_provider().await;
    rig.start_turn("one").await;
    let ticket = rig.send("two").await;
    let printer = Printer { lag: Duration::from_secs(1), ..Printer::default() };
    rig.hook(Moment::Stopping, vec![ended()], printer.clone());
    rig.pass(0.5).await;
    rig.run(async { rig.pane.cancel_prompt(&ticket.key) }).await.unwrap();
    rig.until_status(AgentStatus::Done).await;
    assert!(printer.printed.borrow().is_empty());
}
