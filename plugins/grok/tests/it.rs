use hive_plugin_grok::Grok;
use hive_sdk::testing::Home;

#[test]
fn a_time_too_large_for_milliseconds_is_no_time() {
    let update = r#"{"sessionUpdate":"user_message_chunk","content":{"type":"text","text":"hi"}}"#;
    let record = format!("{{\"timestamp\":{},\"update\":{update}}}\n", u64::MAX);
    let mut home = Home::from_manifest(include_str!("../agent.yaml"));
    home.write("grok", "sessions/a/s/summary.json", "{}").write("grok", "sessions/a/s/updates.jsonl", record);
    assert_eq!(home.session::<Grok>("s").unwrap().turns[0].at, None);
}
