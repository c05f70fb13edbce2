//! The hooks of one process. The first byte picks the provider. Each line is an event, a tab and a payload.
#![cfg_attr(feature = "libfuzzer", no_main)]

use hive_sdk::testing::Transcript;
use hive_sdk::{Answer, Hook, Hooks, Moment};
use serde_json::Value;

/// It would end a string of JSON that was put together without escapes.
const WORDS: &str = "a \"b\" \\\n";

fn check<P: Hooks>(lines: &[u8]) {
    let (mut memory, mut session) = (P::Memory::default(), None);
    for line in lines.split(|&byte| byte == b'\n') {
        let Some(tab) = line.iter().position(|&byte| byte == b'\t') else { continue };
        let (event, payload) = (String::from_utf8_lossy(&line[..tab]).into(), line[tab + 1..].into());
        let (hook, mut told) = (Hook { event, payload, session: session.clone() }, Transcript::default());
        let Ok(heard) = P::hear(&mut memory, &hook, &mut told) else { continue };
        memory = serde_json::from_slice(&serde_json::to_vec(&memory).unwrap()).unwrap();
        session = heard.session.or(session);
        if let Moment::Asking { wait, .. } = heard.moment {
            let mut waits = told.children.values().chain([&told.own]).flat_map(|it| &it.waits);
            assert!(waits.any(|it| it.id == wait && !it.ended), "{wait:?} is asked, but does not wait");
        }

        let printed = |answer| P::encode(&hook, &answer).ok().flatten();
        let (allowed, denied) = (printed(Answer::Allow), printed(Answer::Deny(WORDS.into())));
        assert!(denied.is_none() || denied != allowed, "a refusal allows");
        let others = [Answer::Context, Answer::ContinueWith, |it| Answer::Choose(vec![it])];
        for text in others.map(|it| printed(it(WORDS.into()))).into_iter().chain([allowed, denied]).flatten()
        {
            assert!(text == WORDS || serde_json::from_str::<Value>(&text).is_ok(), "{text:?}");
        }
    }
}

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let providers = [
        check::<hive_plugin_claude::Claude>,
        check::<hive_plugin_codex::Codex>,
        check::<hive_plugin_copilot::Copilot>,
        check::<hive_plugin_gemini::Gemini>,
        check::<hive_plugin_pi::Pi>,
        check::<hive_plugin_qwen::Qwen>,
        check::<hive_plugin_opencode::OpenCode>,
        check::<hive_plugin_grok::Grok>,
        check::<hive_plugin_hermes::Hermes>,
        check::<hive_plugin_kimi::Kimi>,
        check::<hive_plugin_mistral_vibe::Vibe>,
    ];
    let Some((&provider, lines)) = data.split_first() else { return };
    providers[usize::from(provider) % providers.len()](lines);
});
