//! What a request cost. It is worked out at each reading and never stored, so a new table applies at once.

use std::cell::RefCell;
use std::collections::HashMap;

use hive_catalog::manifest::prices::{Affixes, Date, Price, PriceTable};
use hive_catalog::{LoadError, prices};
use hive_config::Paths;
use hive_runtime::Millis;
use hive_runtime::conversation::Request;
use hive_runtime::event::Tokens;
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// The default has no table, and knows only the costs that agents stored.
#[derive(Default)]
pub struct Prices {
    /// The first that has a model gives all of its prices.
    tables: Vec<PriceTable>,
    affixes: Affixes,
    /// By the name in the records. A long history has millions of requests to a few models.
    found: RefCell<HashMap<String, Option<Entry>>>,
}

struct Entry {
    prices: Vec<Price>,
    date: Option<Date>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cost {
    pub dollars: f64,
    /// That of the table which gave it.
    pub date: Option<Date>,
}

impl Prices {
    /// With the reason, if the user's own table cannot be used and is left out.
    pub fn load(paths: &Paths) -> (Prices, Option<LoadError>) {
        let (mut tables, own) = (prices::published(paths), prices::own(paths));
        let fault = own.map(|own| tables.insert(0, own)).err();
        (Prices::of(tables), fault)
    }

    fn of(tables: Vec<PriceTable>) -> Prices {
        let affixes = Affixes {
            prefixes: tables.iter().flat_map(|it| &it.affixes.prefixes).map(|it| it.to_lowercase()).collect(),
            suffixes: tables.iter().flat_map(|it| &it.affixes.suffixes).map(|it| it.to_lowercase()).collect(),
        };
        Prices { tables, affixes, found: RefCell::default() }
    }

    pub(crate) fn cost(&self, request: &Request) -> Option<Cost> {
        // Agents store a zero for a model whose price they do not know, and under a subscription.
        let stored = request.cost.filter(|dollars| dollars.is_finite() && *dollars > 0.0);
        stored.map(|dollars| Cost { dollars, date: None }).or_else(|| self.listed_cost(request))
    }

    /// None unless tokens were used, and there is a rate for every kind of them.
    fn listed_cost(&self, request: &Request) -> Option<Cost> {
        let (model, mut found) = (request.model.as_ref()?, self.found.borrow_mut());
        if !found.contains_key(model) {
            found.insert(model.clone(), self.find(model));
        }
        let (entry, Tokens { input, cached, cache_write, output }) = (found[model].as_ref()?, request.tokens);
        let prompt = input.saturating_add(cached).saturating_add(cache_write);
        let price = Price::choose(&entry.prices, day(request.at)?, prompt)?;
        let parts = [
            (input, Some(price.input)),
            (output, Some(price.output)),
            (cached, price.cached),
            (cache_write.saturating_sub(request.cached_for_an_hour), price.cache_write),
            (request.cached_for_an_hour, price.cache_write_1h.or(price.cache_write)),
        ];
        let used = parts.into_iter().filter(|(count, _)| *count > 0);
        let costs = used.map(|(count, rate)| Some(count as f64 * rate?.0 / 1e6));
        let dollars = costs.reduce(|sum, part| Some(sum? + part?))??;
        dollars.is_finite().then_some(Cost { dollars, date: entry.date })
    }

    /// The fullest spelling comes first, since a snapshot may have a price of its own.
    fn find(&self, model: &str) -> Option<Entry> {
        self.affixes.spellings(model).iter().find_map(|name| {
            let entry = |it: &PriceTable| Some(Entry { prices: it.prices_of(name)?.to_vec(), date: it.date });
            self.tables.iter().find_map(entry)
        })
    }
}

fn day(time: Millis) -> Option<Date> {
    let day = TimeZone::UTC.to_datetime(Timestamp::from_millisecond(time.0.try_into().ok()?).ok()?);
    let (month, year) = (day.month().cast_unsigned(), day.year().cast_unsigned());
    Some(Date { year, month, day: day.day().cast_unsigned() })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    const DAY_MS: u64 = 86_400_000;
    const PUBLISHED: &str = r#"
        date = 2026-03-01
        ignored = { prefixes = ["gate/", "acme/", "eu.", "acme.", ""], suffixes = ["[1m]", "-v1:0"] }
        [models]
        big-4 = { input = 1, output = 0 }
        big-4-5 = { input = 2, output = 0, aliases = ["big-next"] }
        big-4-5-2025-01-31 = { input = 3, output = 0 }
        "small-1.5" = { input = 4, output = 0, cached = 1 }
        [models.long]
        input = 1
        output = 10
        cached = 0.5
        cache-write = 2
        tiers = [
            { from = 1970-01-03, input = 7, output = 70 },
            { above = 1000, input = 2, output = 20, cached = 1, cache-write = 4 },
        ]
    "#;

    fn tables(own: &str) -> Prices {
        let table = |text: &str| PriceTable::parse(text.as_bytes(), Path::new("prices.toml")).unwrap();
        Prices::of(vec![table(own), table(PUBLISHED)])
    }

    fn request(model: &str, [input, cached, cache_write, output]: [u64; 4]) -> Request {
        let tokens = Tokens { input, cached, cache_write, output };
        Request { model: Some(model.to_owned()), tokens, ..Request::default() }
    }

    /// In millionths of a dollar.
    fn cost(prices: &Prices, request: &Request) -> Option<u64> {
        prices.cost(request).map(|cost| (cost.dollars * 1e6).round() as u64)
    }

    fn rate(prices: &Prices, model: &str) -> Option<u64> {
        cost(prices, &request(model, [1, 0, 0, 0]))
    }

    #[test]
    fn a_model_is_found_under_its_other_spellings_and_never_as_another_model() {
        let prices = tables("");
        for (expected, names) in [
            (Some(1), "big-4 big-4-20250514 BIG-4@20250514"),
            (Some(2), "big-4.5 big-next big-4-5[1m] gate/acme/Big-4.5 eu.acme.big-4-5-20251101-v1:0"),
            (Some(3), "big-4-5-2025-01-31 acme/big-4-5-2025-01-31"),
            (Some(4), "small-1-5 small-1.5-2026-01-01"),
            (None, "big big-4-6 big-45 big.4 big-4-mini big-4-0125 big-4-5-fast big-4:free"),
            (None, "local/big-4 my-big-4 big-4-20250514-mini big-4-é0250514 acme/ -20250514"),
        ] {
            names.split(' ').for_each(|name| assert_eq!(rate(&prices, name), expected, "{name}"));
        }
    }

    #[test]
    fn a_request_pays_the_tier_of_its_whole_prompt_and_of_its_day() {
        let prices = tables("");
        assert_eq!(cost(&prices, &request("long", [100, 800, 100, 5000])), Some(100 + 400 + 200 + 50_000));
        assert_eq!(cost(&prices, &request("long", [101, 800, 100, 1])), Some(202 + 800 + 400 + 20));
        let at = |time| cost(&prices, &Request { at: Millis(time), ..request("long", [2000, 0, 0, 0]) });
        assert_eq!([at(2 * DAY_MS - 1), at(2 * DAY_MS)], [Some(4000), Some(14_000)]);
    }

    #[test]
    fn what_is_cached_for_an_hour_has_its_own_rate() {
        let of = |model| Request { cached_for_an_hour: 60, ..request(model, [0, 0, 100, 0]) };
        let prices = tables("models.own = {input = 1, output = 1, cache-write = 2, cache-write-1h = 5}");
        assert_eq!([cost(&prices, &of("own")), cost(&prices, &of("long"))], [Some(80 + 300), Some(200)]);
        let bundled = Prices::of(vec![prices::bundled()]);
        assert_eq!(cost(&bundled, &of("claude-haiku-4-5")), Some(50 + 120));
    }

    #[test]
    fn the_users_entry_replaces_the_whole_of_a_published_one_and_no_other() {
        let prices = tables("[models]\n'big-4.5' = {input = 9, output = 0}\n'lo*' = {input = 8, output = 0}");
        let rates = ["acme/big-4-5-20251101", "big-4", "big-4-5-2025-01-31"].map(|name| rate(&prices, name));
        assert_eq!(rates, [Some(9), Some(1), Some(3)]);
        assert_eq!(cost(&prices, &request("long", [2000, 0, 0, 0])), Some(16_000));
        assert_eq!(cost(&prices, &request("long", [1, 1, 0, 0])), None);
        let is_dated = |name| prices.cost(&request(name, [1, 0, 0, 0])).unwrap().date.is_some();
        assert_eq!([is_dated("long"), is_dated("big-4")], [false, true]);
    }

    #[test]
    fn a_stored_cost_wins_but_a_stored_zero_is_no_price() {
        let prices = tables("models.free = {input = 0, output = 0}");
        let stored =
            |name, dollars| cost(&prices, &Request { cost: Some(dollars), ..request(name, [1, 0, 0, 0]) });
        assert_eq!([stored("big-4", 1.0), stored("unknown", 1.0)], [Some(1_000_000); 2]);
        assert_eq!(
            [stored("big-4", 0.0), stored("free", 0.0), stored("unknown", 0.0)],
            [Some(1), Some(0), None]
        );
    }

    #[test]
    fn the_bundled_table_knows_the_names_that_agents_record() {
        let prices = Prices::of(vec![prices::bundled()]);
        let is_priced = |name| prices.cost(&request(name, [1, 1, 0, 1])).is_some_and(|it| it.dollars > 0.0);
        for name in [
            "claude-haiku-4-5-20251001",
            "claude-sonnet-4-20250514",
            "claude-sonnet-4.5",
            "claude-opus-4-6[1m]",
            "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "claude-opus-4-5@20251101",
            "openai/gpt-5-codex",
            "models/gemini-2.5-pro",
            "qwen3-coder-plus",
        ] {
            assert!(is_priced(name), "{name}");
        }
        for name in ["claude-opus-4-99", "gpt-5-unheard-of", "ollama/gpt-5", "opus", "auto", "<synthetic>"] {
            assert!(!is_priced(name), "{name}");
        }
    }
}
