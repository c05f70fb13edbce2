use hive_plugin_continue::Continue;
use hive_sdk::testing::Home;

#[test]
fn a_sum_of_tokens_stops_at_the_largest_number() {
    let item = format!(
        r#"{{"message":{{"role":"assistant","content":"a","usage":{{"prompt_tokens":{}}}}}}}"#,
        u64::MAX
    );
    let mut home = Home::from_manifest(include_str!("../agent.yaml"));
    home.write("continue", "sessions/s.json", format!(r#"{{"history":[{item},{item}]}}"#));
    assert_eq!(home.session::<Continue>("s").unwrap().requests["session"].input, u64::MAX);
}
