#[path = "../../../../fixtures/hooks/recorded.rs"]
mod payloads;

use hive_plugin_claude::Claude;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Moment, WaitKind};
use payloads::{printed, recorded};
use serde_json::json;

fn hook(name: &str) -> Hook {
    recorded(include_str!("../../../../fixtures/hooks/claude.json"), name)
}

fn moment(transcript: &mut Transcript, name: &str) -> Moment {
    transcript.hear::<Claude>(&hook(name)).unwrap().moment
}

#[test]
fn a_turn_takes_context_and_a_late_hook_changes_nothing() {
    let mut transcript = Transcript::default();
    assert_eq!(moment(&mut transcript, "SessionStart-compact"), Moment::FreshContext);
    assert_eq!(moment(&mut transcript, "UserPromptSubmit"), Moment::Prompt);
    assert_eq!(moment(&mut transcript, "Stop"), Moment::Other);
    assert_eq!(transcript.hear::<Claude>(&hook("SubagentStop")).unwrap(), Default::default());
    assert_eq!(transcript.outcomes(), [None]);
    let context = printed::<Claude>(&hook("SessionStart-compact"), Answer::Context("map".into()));
    assert_eq!(
        context,
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "map"}})
    );
    let context = printed::<Claude>(&hook("UserPromptSubmit"), Answer::Context("map".into()));
    assert_eq!(
        context,
        json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "map"}})
    );
}

#[test]
fn a_permission_is_structured_and_takes_a_decision() {
    let mut transcript = Transcript::default();
    let asked = moment(&mut transcript, "PermissionRequest-Bash");
    let (wait, tool) = (&transcript.waits[0], transcript.tools()[0]);
    assert_eq!(asked, Moment::Asking { wait: wait.id.clone(), holds_dialog: false });
    assert_eq!((wait.kind, wait.text.as_str()), (WaitKind::Permission, "Bash: sleep 6; touch built.txt"));
    assert!(tool.id == wait.id && tool.input.contains("\"command\""));
    assert_ne!(moment(&mut transcript, "PermissionRequest-Bash"), asked);

    let decision = |answer| {
        printed::<Claude>(&hook("PermissionRequest-Bash"), answer)["hookSpecificOutput"]["decision"].take()
    };
    assert_eq!(decision(Answer::Allow), json!({"behavior": "allow"}));
    assert_eq!(decision(Answer::Deny("no".into())), json!({"behavior": "deny", "message": "no"}));
    assert!(decision(Answer::Choose(vec!["x".into()])).is_null());
}

#[test]
fn a_question_takes_a_choice_and_no_bare_approval() {
    let (mut transcript, asked) = (Transcript::default(), hook("PermissionRequest-AskUserQuestion"));
    transcript.hear::<Claude>(&asked).unwrap();
    assert_eq!(transcript.waits[0].choices, ["First", "Second"]);
    assert!(printed::<Claude>(&asked, Answer::Allow).is_null());
    let output = printed::<Claude>(&asked, Answer::Choose(vec!["Second".into()]));
    let input = &output["hookSpecificOutput"]["decision"]["updatedInput"];
    assert_eq!(input["answers"], json!({"Which colour do you prefer?": "Second"}));
    assert!(input["questions"].is_array());
}

#[test]
fn a_plan_is_shown_and_is_allowed_into_the_mode_that_asks() {
    let input = json!({"plan": "Round the prices"});
    let payload = json!({"tool_name": "ExitPlanMode", "tool_input": input}).to_string().into();
    let (mut transcript, asked) = (Transcript::default(), Hook { payload, ..hook("PermissionRequest-Bash") });
    transcript.hear::<Claude>(&asked).unwrap();
    assert_eq!(transcript.waits[0].text, "Round the prices\nWould you like to proceed?");
    let decision = printed::<Claude>(&asked, Answer::Allow)["hookSpecificOutput"]["decision"].take();
    assert_eq!(
        (&decision["updatedInput"], &decision["updatedPermissions"][0]["mode"]),
        (&input, &json!("default"))
    );
}
