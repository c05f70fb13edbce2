#[path = "../../../../fixtures/hooks/recorded.rs"]
mod payloads;

use hive_plugin_codex::Codex;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Moment, WaitKind};
use payloads::{printed, recorded};
use serde_json::json;

fn hook(name: &str) -> Hook {
    recorded(include_str!("../../../../fixtures/hooks/codex.json"), name)
}

fn moment(transcript: &mut Transcript, name: &str) -> Moment {
    transcript.hear::<Codex>(&hook(name)).unwrap().moment
}

#[test]
fn a_turn_takes_context_and_a_late_hook_changes_nothing() {
    let mut transcript = Transcript::default();
    assert_eq!(moment(&mut transcript, "SessionStart-compact"), Moment::FreshContext);
    assert_eq!(moment(&mut transcript, "UserPromptSubmit"), Moment::Prompt);
    assert_eq!(moment(&mut transcript, "Stop"), Moment::Stopping);
    assert_eq!(transcript.hear::<Codex>(&hook("SubagentStop")).unwrap(), Default::default());
    assert_eq!(transcript.outcomes(), [None]);
    let context = printed::<Codex>(&hook("SessionStart-compact"), Answer::Context("map".into()));
    assert_eq!(
        context,
        json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "map"}})
    );
    let context = printed::<Codex>(&hook("UserPromptSubmit"), Answer::Context("map".into()));
    assert_eq!(
        context,
        json!({"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "map"}})
    );
    let stop = printed::<Codex>(&hook("Stop"), Answer::ContinueWith("next".into()));
    assert!(stop["decision"] == "block" && stop["reason"].as_str().unwrap().ends_with("\nnext"));
}

#[test]
fn a_permission_is_structured_and_takes_a_decision() {
    let mut transcript = Transcript::default();
    let asked = moment(&mut transcript, "PermissionRequest-Bash");
    let (wait, tool) = (&transcript.waits[0], transcript.tools()[0]);
    assert_eq!(asked, Moment::Asking { wait: wait.id.clone(), holds_dialog: true });
    assert_eq!((wait.kind, wait.text.as_str()), (WaitKind::Permission, "Bash: sleep 6; touch built.txt"));
    assert!(tool.id == wait.id && tool.input.contains("\"command\""));
    assert_ne!(moment(&mut transcript, "PermissionRequest-Bash"), asked);

    let decision = |answer| {
        printed::<Codex>(&hook("PermissionRequest-Bash"), answer)["hookSpecificOutput"]["decision"].take()
    };
    assert_eq!(decision(Answer::Allow), json!({"behavior": "allow"}));
    assert_eq!(decision(Answer::Deny("no".into())), json!({"behavior": "deny", "message": "no"}));
    assert!(decision(Answer::Choose(vec!["x".into()])).is_null());
}

#[test]
fn a_patch_is_named_by_its_files() {
    let mut transcript = Transcript::default();
    moment(&mut transcript, "PermissionRequest-apply_patch");
    assert_eq!(transcript.waits[0].text, "apply_patch: Add File: notes.txt");
}
