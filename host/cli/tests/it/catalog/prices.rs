//! A catalog's table of prices.

use std::fs;

use hive_catalog::sha256;
use serde_json::{Value, json};

use super::{Shop, flip_last_byte};
use crate::history::store;

/// A model of the bundled table.
const LISTED: &str = "gpt-5";

impl Shop {
    /// With one stored request of a million input tokens to each of these models.
    fn having_used(models: &[&str]) -> Shop {
        let shop = Shop::new();
        shop.install_stand_in();
        for model in models {
            let header = json!({"type": "session", "id": model, "cwd": "/", "model": model});
            let reply = json!({"type": "reply", "id": "r", "text": "", "input_tokens": 1_000_000, "output_tokens": 0});
            store(&shop, model, "/", 1, &[header, reply]);
        }
        shop
    }

    /// Writes `table.toml`, and gives its text.
    fn table(&self, date: &str, model: &str, input: u32) -> String {
        let text = format!("date = {date}\n[models.{model}]\ninput = {input}\noutput = 1\n");
        self.write("project/table.toml", &text);
        text
    }

    fn cost(&self, model: &str) -> Option<f64> {
        let rows = self.data("usage --by model")["rows"].take();
        rows.as_array().unwrap().iter().find(|row| row["model"] == model).unwrap()["cost"].as_f64()
    }
}

#[test]
fn the_newest_table_that_has_a_model_prices_it_unless_the_users_does() {
    let shop = Shop::having_used(&[LISTED, "own"]);
    let bundled = shop.cost(LISTED);
    assert!(bundled.is_some() && shop.cost("own").is_none());
    shop.table("2001-01-01", LISTED, 700);
    shop.publish("--prices table.toml");
    assert_eq!(shop.add("out")["prices"], "2001-01-01");
    assert_eq!(shop.cost(LISTED), bundled);

    shop.table("2998-01-01", "own", 800);
    shop.publish("--prices table.toml");
    shop.data("catalog sync");
    assert_eq!([shop.cost(LISTED), shop.cost("own")], [bundled, Some(800.0)]);

    shop.table("2999-01-01", LISTED, 900);
    shop.publish("--prices table.toml");
    shop.publish("");
    shop.data("catalog sync");
    assert_eq!([shop.cost(LISTED), shop.cost("own")], [Some(900.0), None]);
    let own = shop.write("hive/config/prices.toml", &format!("models.{LISTED} = {{input = 5, output = 5}}"));
    assert_eq!(shop.cost(LISTED), Some(5.0));
    fs::remove_file(own).unwrap();

    shop.publish("--drop-prices");
    shop.data("catalog sync");
    assert_eq!(shop.cost(LISTED), bundled);
    shop.fails("catalog publish out --key key --drop-prices", "bad_request");
}

#[test]
fn an_older_altered_or_undated_table_is_refused_and_the_last_one_stays() {
    let shop = Shop::having_used(&["own"]);
    shop.table("2026-03-02", "own", 2);
    shop.publish("--prices table.toml");
    shop.add("out");
    let older = shop.table("2026-03-01", "own", 1);
    shop.fails("catalog publish out --key key --prices table.toml", "older_prices");
    shop.write("project/table.toml", "[models]");
    shop.fails("catalog publish out --key key --prices table.toml", "undated_prices");

    let digest = sha256(older.as_bytes());
    shop.write(&format!("project/out/prices/{digest}/prices.toml"), &older);
    shop.sign_edited(|index| {
        index["prices"] = json!({"path": "prices.toml", "size": older.len(), "sha256": digest})
    });
    shop.fails("catalog sync", "older_prices");
    assert_eq!(shop.cost("own"), Some(2.0));

    let newer = sha256(shop.table("2026-03-03", "own", 3).as_bytes());
    shop.publish("--prices table.toml");
    let served = shop.file(&format!("out/prices/{newer}/prices.toml"));
    flip_last_byte(&served);
    shop.fails("catalog sync", "checksum_mismatch");
    assert_eq!(shop.cost("own"), Some(2.0));
    flip_last_byte(&served);
    shop.data("catalog sync");
    assert_eq!(shop.cost("own"), Some(3.0));

    let kept = shop.path("hive/config/catalogs/shop.json");
    fs::write(&kept, fs::read_to_string(&kept).unwrap().replace("input = 3", "input = 4")).unwrap();
    assert_eq!(shop.cost("own"), None);
    assert!(shop.errors("catalog:shop").contains("prices.toml"));
    shop.data("catalog sync");
    assert_eq!(shop.cost("own"), Some(3.0));
}

#[test]
fn an_index_that_was_stored_without_its_table_is_taken_again_with_it() {
    let shop = Shop::having_used(&["own"]);
    shop.table("2026-03-02", "own", 2);
    shop.publish("--prices table.toml");
    shop.add("out");
    let file = shop.path("hive/config/catalogs/shop.json");
    let mut kept: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    kept.as_object_mut().unwrap().remove("prices").unwrap();
    kept["index"].as_object_mut().unwrap().remove("prices").unwrap();
    fs::write(&file, kept.to_string()).unwrap();
    assert_eq!(shop.cost("own"), None);
    shop.data("catalog sync");
    assert_eq!(shop.cost("own"), Some(2.0));
}
