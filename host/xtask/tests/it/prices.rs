//! The bundled table of prices, and how it is derived.

use std::fs;

use serde_json::{Value, json};
use xtask::prices::{FOLDER, NOTICE, sources, table};
use xtask::workspace;

fn model(names: &[&str], prices: Value) -> Value {
    json!({"names": names, "periods": [{"constraint": null, "prices": prices}]})
}

#[test]
fn a_table_keeps_tiers_changes_and_names_and_leaves_out_what_it_cannot_state() {
    let flat = |input: u32| json!({"input_mtok": input, "output_mtok": 9, "cache_read_mtok": 0.5});
    let with_period = |name: &str, constraint: Value| {
        let later = json!({"constraint": constraint, "prices": flat(4)});
        json!({"names": [name], "periods": [{"constraint": null, "prices": flat(2)}, later]})
    };
    let tiered = json!({"input_mtok": {"base": 1, "tiers": [{"start": 200, "price": 2}]}, "output_mtok": 9});
    let exported = json!({"vendors": {
        "anthropic": [model(&["claude-a-1", "claude-a.1", "claude-a-1-20260101", "claude-1-a"], flat(1))],
        "openai": [model(&["gpt-5-long"], tiered), model(&["gpt-5-tts"], flat(1)), model(&["gpt-5-free"], flat(0))],
        "google": [with_period("gemini-rises", json!({"start_date": "2027-01-01"}))],
        "x-ai": [with_period("grok-by-the-hour", json!({"start_time": "01:00:00"}))],
        "moonshotai": [], "zai": [], "minimax": [],
        "github-copilot": [model(&["claude-a.1"], flat(7)), model(&["gpt-5-none"], json!({}))],
    }});
    let tier = |start: u32, input: f64| json!({"range": [start, 0], "input_cost_per_token": input, "output_cost_per_token": 5e-6});
    let litellm =
        json!({"dashscope/qwen-x": {"mode": "chat", "tiered_pricing": [tier(0, 1e-7), tier(32, 1.8e-6)]}});
    let mut models = sources::from_genai_prices(&exported).unwrap();
    models.extend(sources::from_litellm(&litellm).unwrap());
    let text = table::render(models, "2026-03-01", &[]).unwrap();
    assert_eq!(
        text.split_once("[models]\n").unwrap().1.lines().collect::<Vec<_>>(),
        [
            r#""claude-a-1" = { input = 1, cached = 0.5, cache-write = 1, output = 9, aliases = ["claude-1-a"] }"#,
            r#""gemini-rises" = { input = 2, cached = 0.5, cache-write = 2, output = 9, tiers = [{ from = 2027-01-01, input = 4, cached = 0.5, cache-write = 4, output = 9 }] }"#,
            r#""gpt-5-long" = { input = 1, cached = 1, cache-write = 1, output = 9, tiers = [{ above = 200, input = 2, cached = 2, cache-write = 2, output = 9 }] }"#,
            r#""qwen-x" = { input = 0.1, output = 5, tiers = [{ above = 32, input = 1.8, output = 5 }] }"#,
        ]
    );
    assert!(sources::from_genai_prices(&json!({})).is_err() && sources::from_litellm(&json!({})).is_err());
}

#[test]
fn the_notice_has_the_date_and_the_credits_of_the_bundled_table() {
    let read = |name| fs::read_to_string(workspace().join(FOLDER).join(name)).unwrap();
    let (table, notice): (toml_edit::DocumentMut, _) = (read("prices.toml").parse().unwrap(), read(NOTICE));
    let credits = table["credits"].as_array().unwrap();
    assert!(!credits.is_empty() && credits.iter().all(|credit| notice.contains(credit.as_str().unwrap())));
    assert!(notice.contains(&table["date"].as_datetime().unwrap().to_string()));
}
