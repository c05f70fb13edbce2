#[path = "../../../fixtures/hooks/recorded.rs"]
mod payloads;

use hive_plugin_gemini::Gemini;
use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Moment, WaitKind};
use payloads::{printed, recorded};
use serde_json::json;

fn hook(name: &str) -> Hook {
    recorded(include_str!("../../../fixtures/hooks/gemini.json"), name)
}

fn moment(transcript: &mut Transcript, name: &str) -> Moment {
    transcript.hear::<Gemini>(&hook(name)).unwrap().moment
}

#[test]
fn context_is_fresh_at_the_start_and_after_a_compression() {
    let mut transcript = Transcript::default();
    assert!(
        transcript
            .hear::<Gemini>(&hook("SessionStart-clear"))
            .unwrap()
            .session
            .unwrap()
            .starts_with("5197bbe0")
    );
    for (before, expected) in [
        ("PreCompress-auto", Moment::Prompt),
        ("PreCompress-manual", Moment::FreshContext),
        ("AfterAgent", Moment::Prompt),
    ] {
        assert_eq!(moment(&mut transcript, before), Moment::Other);
        assert_eq!(moment(&mut transcript, "BeforeAgent"), expected);
    }
    let context = printed::<Gemini>(&hook("BeforeAgent"), Answer::Context("map".into()));
    assert_eq!(
        context["hookSpecificOutput"],
        json!({"hookEventName": "BeforeAgent", "additionalContext": "map"})
    );
}

#[test]
fn dialogs_are_structured_but_take_no_answer() {
    let mut transcript = Transcript::default();
    for name in ["Notification", "BeforeTool-ask_user"] {
        assert!(matches!(moment(&mut transcript, name), Moment::Asking { .. }));
        assert!(printed::<Gemini>(&hook(name), Answer::Allow).is_null());
    }
    let [permission, question] = &transcript.waits[..] else { panic!("{:?}", transcript.waits) };
    assert_eq!((permission.kind, permission.text.as_str()), (WaitKind::Permission, "exec: touch hooked.txt"));
    assert_eq!((question.text.as_str(), question.choices.join("/")), ("Go on?", "Yes/No".into()));
}

#[test]
fn a_call_whose_arguments_are_not_told_has_no_input() {
    let details = json!({"type": "mcp", "title": "Confirm", "serverName": "shop", "toolName": "refund"});
    let payload = json!({"notification_type": "ToolPermission", "timestamp": "1", "details": details});
    let mut transcript = Transcript::default();
    transcript.hear::<Gemini>(&Hook { payload: payload.to_string().into(), ..hook("Notification") }).unwrap();
    assert_eq!((&*transcript.tools()[0].name, &*transcript.tools()[0].input), ("refund", "null"));
}
