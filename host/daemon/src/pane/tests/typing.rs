//! A prompt on its way through the terminal.

use hive_protocol::methods::{AgentStatus, Delivery, QueueState};

use super::rig::Rig;

#[tokio::test(start_paused = true)]
async fn a_crash_between_paste_and_enter_repeats_neither() {
    let mut rig = Rig::new().await;
    let ticket = rig.send("one").await;
    rig.until_pasted("one").await;
    rig.crash().await;
    assert_eq!(rig.agent().typed, ["one"]);
    assert_eq!(rig.run(rig.pane.await_start(&ticket.key)).await, Ok(Delivery::Started));
    assert_eq!(rig.agent().typed, ["one", "\r"]);
}

#[tokio::test(start_paused = true)]
async fn a_paste_that_was_stored_as_begun_but_never_arrived_is_made_by_the_next_daemon() {
    let mut rig = Rig::new().await;
    rig.agent().loses_input = true;
    rig.send("one").await;
    rig.until(|rig| rig.queue() == [("one".into(), QueueState::Sending)]).await;
    rig.crash().await;
    rig.until_status(AgentStatus::Working).await;
    assert_eq!(rig.agent().typed, ["one", "\r"]);
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_lags_gets_no_second_enter_even_from_the_next_daemon() {
    let mut rig = Rig::new().await;
    let ticket = rig.send("one").await;
    rig.until_pasted("one").await;
    rig.agent().is_frozen = true;
    rig.pass(10.0).await;
    rig.crash().await;
    rig.pass(10.0).await;
    rig.show(|agent| (agent.input_box, agent.is_busy) = (String::new(), true));
    assert_eq!(rig.run(rig.pane.await_start(&ticket.key)).await, Ok(Delivery::Started));
    assert_eq!(rig.agent().typed, ["one", "\r"]);
}

#[tokio::test(start_paused = true)]
async fn an_enter_that_was_visibly_swallowed_is_pressed_again_but_not_for_ever() {
    let rig = Rig::new().await;
    rig.agent().folds_enters = 1;
    rig.start_turn("one").await;
    assert_eq!(rig.agent().typed, ["one", "\r", "\r"]);

    rig.show(|agent| (agent.is_busy, agent.folds_enters) = (false, 9));
    let ticket = rig.send("two").await;
    let error = rig.run(rig.pane.await_start(&ticket.key)).await.unwrap_err();
    assert!(error.message.contains("Enter had no effect"), "{error}");
    assert_eq!(rig.agent().folds_enters, 6);
    assert_eq!(rig.agent().input_box, "", "its text holds no other prompt up");
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_ends_while_a_prompt_is_stored_does_not_strand_it() {
    for lead in [0.0, 0.005, 0.12, 0.24, 0.245] {
        let rig = Rig::new().await;
        rig.start_turn("one").await;
        rig.show(|agent| agent.is_busy = false);
        rig.pass(lead).await;
        rig.send("two").await;
        rig.pass(30.0).await;
        assert_eq!(rig.agent().entered, ["one", "two"], "{lead} s after the turn's last screen");
    }
}

#[tokio::test(start_paused = true)]
async fn keys_pressed_after_the_paste_come_after_its_enter() {
    let rig = Rig::new().await;
    rig.send("one").await;
    rig.until_pasted("one").await;
    rig.run(rig.pane.type_in(b"x".to_vec())).await.unwrap();
    assert_eq!(rig.agent().typed, ["one", "\r", "x"]);
}

#[tokio::test(start_paused = true)]
async fn a_draft_that_has_yet_to_show_keeps_a_queued_prompt_out() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    rig.show(|agent| (agent.is_busy, agent.is_frozen) = (false, true));
    rig.pass(0.15).await;
    rig.run(rig.pane.type_in(b"mine".to_vec())).await.unwrap();
    rig.pass(2.0).await;
    rig.show(|agent| (agent.input_box, agent.is_frozen) = ("mine".into(), false));
    rig.pass(30.0).await;
    assert_eq!(rig.agent().typed, ["one", "\r", "mine"]);
    assert_eq!(rig.queue(), [("two".into(), QueueState::Waiting)]);
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_is_edited_as_the_turn_ends_goes_with_its_new_text() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    let ticket = rig.send("two").await;
    rig.show(|agent| agent.is_busy = false);
    rig.pass(0.23).await;
    rig.run(async { rig.pane.edit_prompt(&ticket.key, "three".into()) }).await.unwrap();
    rig.until_pasted("three").await;
    assert!(rig.run(async { rig.pane.cancel_prompt(&ticket.key) }).await.is_err());
    rig.pass(30.0).await;
    assert_eq!(rig.agent().entered, ["one", "three"]);
}

#[tokio::test(start_paused = true)]
async fn an_agent_that_dies_under_a_paste_leaves_each_prompt_listed() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    rig.send("three").await;
    rig.show(|agent| agent.is_busy = false);
    rig.until_pasted("two").await;
    rig.agent().exit();
    rig.pass(30.0).await;
    assert_eq!(rig.queue(), [("two".into(), QueueState::InDoubt), ("three".into(), QueueState::Failed)]);
    assert_eq!(rig.agent().entered, ["one"]);
}
