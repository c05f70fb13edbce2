//! Dialogs that come and go at a bad moment.

use hive_protocol::Code;
use hive_protocol::methods::{AgentStatus, ApprovalAnswer, ApprovalDecision, QueueState};

use super::rig::Rig;
use crate::pane::approvals::Answerer;

/// Shows a dialog, and gives the answer that allows it.
async fn ask(rig: &Rig, question: &str) -> ApprovalAnswer {
    rig.show(|agent| agent.dialog = Some(question.to_owned()));
    rig.until(|rig| rig.pane.state().approvals.list().next().is_some()).await;
    let id = rig.pane.state().approvals.list().next().unwrap().id.clone();
    ApprovalAnswer { id, decision: Some(ApprovalDecision::Allow), ..ApprovalAnswer::default() }
}

#[tokio::test(start_paused = true)]
async fn a_dialog_during_a_paste_gets_no_enter_and_the_text_is_not_sent_with_the_next_prompt() {
    let rig = Rig::new().await;
    rig.send("one").await;
    rig.until_pasted("one").await;
    rig.show(|agent| agent.dialog = Some("Delete it all?".into()));
    rig.pass(30.0).await;
    assert_eq!(rig.agent().typed, ["one"]);
    assert_eq!(rig.queue(), [("one".into(), QueueState::InDoubt)]);

    rig.show(|agent| agent.dialog = None);
    rig.start_turn("two").await;
    assert_eq!(rig.agent().entered, ["two"]);
}

#[tokio::test(start_paused = true)]
async fn a_dialog_in_the_last_frame_of_a_turn_keeps_the_queue_waiting() {
    let rig = Rig::new().await;
    rig.start_turn("one").await;
    rig.send("two").await;
    rig.show(|agent| agent.is_busy = false);
    rig.pass(0.1).await;
    ask(&rig, "Delete it all?").await;
    rig.pass(300.0).await;
    assert_eq!(rig.agent().typed, ["one", "\r"]);
    rig.show(|agent| agent.dialog = None);
    rig.until(|rig| rig.agent().entered == ["one", "two"]).await;
}

#[tokio::test(start_paused = true)]
async fn of_two_answers_at_once_one_is_given() {
    let rig = Rig::new().await;
    let answer = ask(&rig, "Delete it all?").await;
    let give = |pid| rig.pane.answer(answer.clone(), Box::leak(Box::new(Answerer::Process(pid))));
    let (first, second) = rig.run(async { tokio::join!(biased; give(1), give(2)) }).await;
    assert_eq!((first.unwrap().by.unwrap(), second.unwrap_err().code), ("process 1".into(), Code::Conflict));
    assert_eq!(rig.agent().typed, ["\r"]);
}

#[tokio::test(start_paused = true)]
async fn an_answer_never_meets_the_dialog_that_has_taken_its_own_ones_place() {
    let rig = Rig::new().await;
    let answer = ask(&rig, "Read one file?").await;
    let answering = rig.begin(async |pane| pane.answer(answer, &Answerer::Process(1)).await);
    rig.pass(0.1).await;
    rig.show(|agent| agent.dialog = Some("Delete it all?".into()));
    assert_eq!(rig.run(answering).await.unwrap().unwrap_err().code, Code::Conflict);
    assert_eq!((rig.agent().typed.len(), rig.pane.state().status()), (0, Some(AgentStatus::Blocked)));
}

#[tokio::test(start_paused = true)]
async fn a_block_is_news_once_across_a_crash() {
    let mut rig = Rig::new().await;
    ask(&rig, "Delete it all?").await;
    rig.crash().await;
    rig.until(|rig| rig.pane.state().approvals.list().count() == 1).await;
    assert_eq!(*rig.above.notices.borrow(), ["needs you"]);
}
