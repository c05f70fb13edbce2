//! Reads the models that hive's agents use out of each source's own shape.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use hive_manifest::prices::{Date, Price, Rate};
use serde_json::Value;

/// Each vendor of genai-prices, with the starts of the names that are taken from it. The first to list a name wins.
const VENDORS: &[(&str, &[&str])] = &[
    ("anthropic", &["claude-"]),
    ("openai", &["gpt-4.1", "gpt-4o", "gpt-5", "gpt-6", "gpt-7", "o1", "o3", "o4", "codex-"]),
    ("google", &["gemini-"]),
    ("x-ai", &["grok-"]),
    ("moonshotai", &["kimi-"]),
    ("zai", &["glm-"]),
    ("minimax", &["minimax-"]),
    ("github-copilot", &["claude-", "gpt-", "mai-"]),
];
/// Words in the names of models that no coding agent talks to.
const OTHER_WORK: &str = "audio computer decision embedding healthcare image law live nano-banana omni realtime \
    research robotics rosalind search transcribe tts vision vl";

pub struct Model {
    /// In lower case.
    pub names: Vec<String>,
    /// The first has no condition.
    pub prices: Vec<Price>,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_wanted(name: &str) -> bool {
    let is_for_other_work =
        OTHER_WORK.split(' ').any(|word| format!("{name}-").contains(&format!("-{word}-")));
    // Without a version, such a name stands for one model after another.
    let moves = name.ends_with("-latest") && !name.contains(|it: char| it.is_ascii_digit());
    !is_for_other_work && !moves && !name.ends_with(['-', '@', ':', '.'])
}

/// From what `export.py` prints.
pub fn from_genai_prices(exported: &Value) -> Result<Vec<Model>> {
    let mut models = Vec::new();
    for (vendor, starts) in VENDORS {
        let listed = exported["vendors"][vendor].as_array();
        for model in listed.with_context(|| format!("genai-prices has no vendor {vendor}"))? {
            let is_taken = |name: &&str| starts.iter().any(|it| name.starts_with(it)) && is_wanted(name);
            let names = items(&model["names"]).filter_map(Value::as_str).filter(is_taken).map(str::to_owned);
            let periods: Option<Vec<_>> = items(&model["periods"]).map(tiers_of_period).collect();
            models.extend(periods.map(|periods| Model { names: names.collect(), prices: periods.concat() }));
        }
    }
    Ok(models)
}

/// None if it has no price for text, or one that a table cannot state, such as one by the hour.
fn tiers_of_period(period: &Value) -> Option<Vec<Price>> {
    let from: Option<Date> = match &period["constraint"] {
        Value::Null => None,
        constraint => Some(constraint["start_date"].as_str()?.parse::<toml_edit::Datetime>().ok()?.date?),
    };
    let rates = ["input", "output", "cache_read", "cache_write", "cache_write_1h"]
        .map(|it| &period["prices"][format!("{it}_mtok")]);
    let starts = rates.iter().flat_map(|rate| items(&rate["tiers"])).map(|tier| tier["start"].as_u64());
    let price = |above: Option<u64>| {
        let [input, output, cached, cache_write, cache_write_1h] = rates.map(|rate| {
            let reached = items(&rate["tiers"]).filter(|tier| tier["start"].as_u64() <= above).last();
            reached.map_or(rate.get("base").unwrap_or(rate), |tier| &tier["price"]).as_f64().map(Rate)
        });
        // The source charges as input what has no rate of its own.
        let (cached, cache_write) = (cached.or(input), cache_write.or(input));
        Some(Price { from, above, input: input?, output: output?, cached, cache_write, cache_write_1h })
    };
    starts.chain([None]).collect::<BTreeSet<_>>().into_iter().map(price).collect()
}

/// Alibaba's own prices, which genai-prices lacks.
pub fn from_litellm(table: &Value) -> Result<Vec<Model>> {
    let price = |tier: &Value| {
        let rate = |key: &str| tier[key].as_f64().map(|dollars| Rate((dollars * 1e12).round() / 1e6));
        Some(Price {
            from: None,
            above: tier["range"][0].as_f64().map(|start| start as u64).filter(|start| *start > 0),
            input: rate("input_cost_per_token")?,
            output: rate("output_cost_per_token")?,
            cached: rate("cache_read_input_token_cost"),
            cache_write: rate("cache_creation_input_token_cost"),
            cache_write_1h: rate("cache_creation_input_token_cost_above_1hr"),
        })
    };
    let model = |(name, entry): (&String, &Value)| {
        let name = name.strip_prefix("dashscope/").filter(|it| it.starts_with("qwen") && is_wanted(it))?;
        let tiers = entry["tiered_pricing"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
        let prices = tiers.iter().map(price).collect::<Option<_>>().filter(|_| entry["mode"] == "chat")?;
        Some(Model { names: vec![name.to_lowercase()], prices })
    };
    let models: Vec<_> = table.as_object().into_iter().flatten().filter_map(model).collect();
    ensure!(!models.is_empty(), "LiteLLM has no model of Alibaba's");
    Ok(models)
}
