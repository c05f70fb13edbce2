//! Writes models as a table, one to a line, without the names that hive would find anyway.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow};
use hive_manifest::prices::{Affixes, Price, PriceTable};

use super::sources::Model;

/// The vendors and the gateways that resell them. A local model of the same name has no such price.
const PREFIXES: &str = "anthropic/ openai/ google/ gemini/ models/ x-ai/ xai/ moonshotai/ z-ai/ zai/ minimax/ \
    qwen/ dashscope/ github-copilot/ openrouter/ azure/ bedrock/ vertex_ai/ anthropic. global. us. eu. apac. au. jp.";
const SUFFIXES: &str = "[1m] -v1:0 -v2:0 -v1";

pub fn render(models: Vec<Model>, date: &str, credits: &[String]) -> Result<String> {
    let words = |text: &str| text.split(' ').map(str::to_owned).collect();
    let affixes = Affixes { prefixes: words(PREFIXES), suffixes: words(SUFFIXES) };
    // Names that differ only in dots and dashes are one name to hive.
    let key = |name: &str| name.replace('.', "-");
    let mut kept: BTreeMap<String, (&String, usize)> = BTreeMap::new();
    for (index, model) in models.iter().enumerate().filter(|(_, model)| is_usable(model)) {
        for name in &model.names {
            kept.entry(key(name)).or_insert((name, index));
        }
    }
    let is_needed = |name: &str, index: usize| {
        let shorter = affixes.spellings(name).into_iter().skip(1).find_map(|it| kept.get(&key(&it)));
        let is_first = kept.get(&key(name)).is_some_and(|first| (first.0.as_str(), first.1) == (name, index));
        is_first && shorter.is_none_or(|(_, other)| models[*other].prices != models[index].prices)
    };
    let line = |(index, model): (usize, &Model)| {
        let mut names: Vec<_> = model.names.iter().filter(|name| is_needed(name, index)).collect();
        let name = *names.first()?;
        names.retain(|alias| *alias != name);
        names.sort();
        names.dedup();
        let tiers: Vec<_> = model.prices[1..].iter().map(|tier| format!("{{ {} }}", fields(tier))).collect();
        let mut parts = vec![fields(&model.prices[0])];
        parts.extend((!names.is_empty()).then(|| format!("aliases = {names:?}")));
        parts.extend((!tiers.is_empty()).then(|| format!("tiers = [{}]", tiers.join(", "))));
        Some(format!("{name:?} = {{ {} }}\n", parts.join(", ")))
    };
    let mut lines: Vec<_> = models.iter().enumerate().filter_map(line).collect();
    lines.sort();
    let Affixes { prefixes, suffixes } = &affixes;
    let text = format!(
        "# Made by `cargo xtask prices`. US dollars for a million tokens.\n\
         version = 1\ndate = {date}\ncredits = {credits:#?}\n\n\
         [ignored]\nprefixes = {prefixes:?}\nsuffixes = {suffixes:?}\n\n[models]\n{}",
        lines.concat()
    );
    PriceTable::parse(text.as_bytes(), Path::new("prices.toml")).map_err(|problems| anyhow!("{problems}"))?;
    Ok(text)
}

/// A source's zero often means that it does not know.
fn is_usable(model: &Model) -> bool {
    let is_plain = model.prices.first().is_some_and(|first| first.from.is_none() && first.above.is_none());
    is_plain && model.prices.iter().all(|price| price.input.0 > 0.0 && price.output.0 > 0.0)
}

fn fields(price: &Price) -> String {
    let fields = [
        price.from.map(|day| format!("from = {day}")),
        price.above.map(|tokens| format!("above = {tokens}")),
        Some(format!("input = {}", price.input.0)),
        price.cached.map(|rate| format!("cached = {}", rate.0)),
        price.cache_write.map(|rate| format!("cache-write = {}", rate.0)),
        price.cache_write_1h.map(|rate| format!("cache-write-1h = {}", rate.0)),
        Some(format!("output = {}", price.output.0)),
    ];
    fields.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
