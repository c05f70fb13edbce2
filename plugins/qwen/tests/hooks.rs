#[path = "../../../fixtures/hooks/recorded.rs"]
mod payloads;

use hive_plugin_qwen::Qwen;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Moment, WaitKind};
use payloads::{printed, recorded};
use serde_json::json;

fn hook(name: &str) -> Hook {
    recorded(include_str!("../../../fixtures/hooks/qwen.json"), name)
}

fn moment(transcript: &mut Transcript, name: &str) -> Moment {
    transcript.hear::<Qwen>(&hook(name)).unwrap().moment
}

#[test]
fn a_turn_takes_context_and_a_late_hook_changes_nothing() {
    let mut transcript = Transcript::default();
    assert_eq!(moment(&mut transcript, "SessionStart-clear"), Moment::FreshContext);
    assert_eq!(moment(&mut transcript, "UserPromptSubmit"), Moment::Prompt);
    assert_eq!(moment(&mut transcript, "Stop"), Moment::Other);
    assert_eq!(transcript.hear::<Qwen>(&hook("SubagentStop")).unwrap(), Default::default());
    assert!(transcript.outcomes().is_empty());
    let context = printed::<Qwen>(&hook("SessionStart-clear"), Answer::Context("map".into()));
    assert_eq!(
        context,
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "map"}})
    );
    let context = printed::<Qwen>(&hook("UserPromptSubmit"), Answer::Context("map".into()));
    assert_eq!(
        context,
        json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "map"}})
    );
}

#[test]
fn a_permission_is_structured_and_takes_a_decision() {
    let mut transcript = Transcript::default();
    let asked = moment(&mut transcript, "PermissionRequest-run_shell_command");
    let (wait, tool) = (&transcript.waits[0], transcript.tools()[0]);
    assert_eq!(asked, Moment::Asking { wait: wait.id.clone(), holds_dialog: true });
    assert_eq!(
        (wait.kind, wait.text.as_str()),
        (WaitKind::Permission, "run_shell_command: touch hooked.txt")
    );
    assert!(tool.id == wait.id && tool.input.contains("\"command\""));
    assert_ne!(moment(&mut transcript, "PermissionRequest-run_shell_command"), asked);

    let decision = |answer| {
        printed::<Qwen>(&hook("PermissionRequest-run_shell_command"), answer)["hookSpecificOutput"]["decision"].take()
    };
    assert_eq!(decision(Answer::Allow), json!({"behavior": "allow"}));
    assert_eq!(decision(Answer::Deny("no".into())), json!({"behavior": "deny", "message": "no"}));
    assert!(decision(Answer::Choose(vec!["x".into()])).is_null());
}

#[test]
fn a_question_is_structured_and_left_to_its_dialog() {
    let (mut transcript, asked) = (Transcript::default(), hook("PermissionRequest-ask_user_question"));
    transcript.hear::<Qwen>(&asked).unwrap();
    assert_eq!(transcript.waits[0].choices, ["Red", "Blue"]);
    assert!(printed::<Qwen>(&asked, Answer::Allow).is_null());
    assert!(printed::<Qwen>(&asked, Answer::Choose(vec!["Red".into()])).is_null());
}

#[test]
fn a_plan_is_allowed_only_in_its_dialog() {
    let payload = json!({"tool_name": "exit_plan_mode", "tool_input": {"plan": "Round the prices"}});
    let asked =
        Hook { event: "PermissionRequest".into(), payload: payload.to_string().into(), session: None };
    assert!(printed::<Qwen>(&asked, Answer::Allow).is_null());
}

#[test]
fn hooks_tell_the_context_and_that_the_retries_are_spent() {
    let mut heard = Transcript::default();
    hive_sdk::Sink::turn_started(&mut heard, "t");
    for (event, payload) in [
        ("Stop", r#"{"context_limit":200000,"input_tokens":1000}"#),
        ("StopFailure", r#"{"error_details":"503 The server is overloaded."}"#),
    ] {
        let hook = Hook { event: event.into(), payload: payload.into(), session: None };
        assert_eq!(heard.hear::<Qwen>(&hook).unwrap().moment, Moment::Other);
    }
    assert_eq!(heard.context, Some((1000, 200_000)));
    assert_eq!(heard.failures(), [(hive_sdk::Cause::Overloaded, "503 The server is overloaded.")]);
}
