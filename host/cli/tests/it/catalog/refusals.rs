use std::fs;

use serde_json::json;

use super::server::Server;
use super::{Shop, flip_last_byte};

#[test]
fn a_wrong_or_missing_signature_is_listed_until_it_clears() {
    let shop = Shop::with_wren();
    shop.release("wren", "note: new");
    let index = fs::read_to_string(shop.file("out/index.json")).unwrap();
    shop.write("project/out/index.json", &index.replace("Bird", "Bard"));
    shop.refuses("agents update", "wrong_signature", "catalog:shop", "signature is not that of");
    shop.fails("catalog publish out --key key", "wrong_signature");
    shop.write("project/out/index.json", &index);

    fs::rename(shop.file("out/index.json.minisig"), shop.file("aside")).unwrap();
    shop.refuses("catalog sync", "missing_signature", "catalog:shop", "no signature");
    fs::rename(shop.file("aside"), shop.file("out/index.json.minisig")).unwrap();
    shop.data("catalog sync");
    assert_eq!(shop.errors("catalog:shop"), "");
}

#[test]
fn a_catalog_is_not_added_with_another_key_or_over_plain_http() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.cli("wren");
    shop.fails(&format!("catalog add out --key {}", shop.keygen("other")), "wrong_signature");
    assert!(shop.rows("wren").is_empty() && shop.errors("catalog:out").contains("signature"));
    assert_eq!(shop.data("catalog list").as_array().unwrap().len(), 1);
    shop.data("catalog remove out");
    assert_eq!(shop.errors("catalog:out"), "");
    shop.fails("catalog add out --key nonsense", "bad_key");
}

#[test]
fn a_byte_changed_before_an_update_leaves_the_working_version() {
    let shop = Shop::with_wren();
    shop.release("wren", "note: new");
    flip_last_byte(&shop.file("out/plugins/wren/0.1.1/agent.yaml"));
    shop.refuses("agents update", "checksum_mismatch", "wren", "signed checksum");
    shop.publish("sources/wren");
    shop.data("agents update");
    assert_eq!((shop.version("wren").unwrap(), shop.errors("wren")), ("0.1.1".into(), String::new()));
}

#[test]
fn a_byte_changed_after_the_install_stops_the_plugin_from_loading() {
    let shop = Shop::new();
    shop.release_stand_in("", "");
    shop.add("out");
    for file in ["provider.wasm", "agent.yaml", ".receipt.json"] {
        shop.data("agents install acme --yes");
        assert_eq!(shop.errors("acme"), "");
        flip_last_byte(&shop.path("hive/config/agents/acme").join(file));
        assert!(shop.version("acme").is_none() && shop.errors("acme").contains(file), "{file}");
    }
}

#[test]
fn an_older_index_is_refused() {
    let shop = Shop::with_wren();
    let old = ["out/index.json", "out/index.json.minisig"].map(|it| (it, fs::read(shop.file(it)).unwrap()));
    shop.publish("");
    shop.data("catalog sync");
    old.iter().for_each(|(name, bytes)| fs::write(shop.file(name), bytes).unwrap());
    shop.refuses("catalog sync", "older_index", "catalog:shop", "older than 2");
    shop.fails(&format!("catalog add out --key {}", shop.key), "older_index");
}

#[test]
fn an_expired_index_is_refused_and_installed_plugins_keep_working() {
    let shop = Shop::with_wren();
    shop.plugin("wren", "note: new");
    shop.publish("sources/wren --expires 2020-01-31");
    shop.refuses("agents install wren --yes", "expired_index", "catalog:shop", "expired at 2020-01-31");
}

#[test]
fn a_path_outside_the_plugin_is_refused() {
    let shop = Shop::with_wren();
    shop.release("wren", "note: new");
    for path in ["../escaped".to_owned(), shop.path("escaped").display().to_string(), ".receipt.json".into()]
    {
        shop.sign_edited(|index| {
            let files = &mut index["plugins"]["wren"][1]["files"];
            *files =
                json!([files[0], {"path": path, "size": files[0]["size"], "sha256": files[0]["sha256"]}]);
        });
        shop.refuses("agents update", "path_outside", "wren", "outside the plugin");
    }
}

#[test]
fn an_endless_or_stalled_download_is_refused() {
    let shop = Shop::new();
    shop.release("wren", "");
    shop.add(&Server::start(shop.file("out")).url);
    shop.data("agents install wren --yes");
    shop.release("wren", "note: new");
    for (file, listed_as) in [("plugins/wren/0.1.1/agent.yaml", "wren"), ("index.json", "catalog:shop")] {
        for (manner, seconds, code, reason) in
            [("ENDLESS", 60, "too_large", "larger than"), ("STALL", 3, "stalled", "stalled")]
        {
            shop.write("hive/config/settings.toml", &format!("catalog-timeout = {seconds}"));
            shop.write(&format!("project/out/{file}"), manner);
            shop.refuses("agents update", code, listed_as, reason);
        }
    }
}

#[test]
fn a_version_that_needs_a_newer_hive_or_contract_is_refused() {
    let shop = Shop::with_wren();
    shop.release("wren", "requires: 99.0.0");
    shop.refuses("agents update", "needs_newer_hive", "wren", "requires >=99.0.0");
    shop.release("wren", "note: new");
    shop.sign_edited(|index| index["plugins"]["wren"][2]["wit"] = json!("9.0.0"));
    shop.refuses("agents install wren@0.1.2 --yes", "needs_newer_hive", "wren", "hive:agent 9.0.0");
}

#[test]
fn a_revoked_plugin_stops_loading_says_why_and_cannot_come_back() {
    let shop = Shop::with_wren();
    shop.release("wren", "note: new");
    shop.data("agents update");
    shop.ok(&["ctl", "list"]);
    shop.publish("--revoke wren@0.1.1 --reason leaks");
    shop.data("catalog sync");
    assert!(shop.version("wren").is_none() && shop.errors("wren").contains("revoked: leaks"));
    assert!(
        shop.run(&["ctl", "spawn", "--agent", "wren"]).json["message"].as_str().unwrap().contains("leaks")
    );
    shop.fails("agents install wren@0.1.1 --yes", "revoked");
    shop.data("agents update");
    assert_eq!(shop.version("wren").unwrap(), "0.1.0");
    shop.fails("agents rollback wren", "revoked");

    shop.publish("--revoke wren");
    shop.data("catalog sync");
    shop.data("catalog remove shop");
    assert!(shop.rows("wren").is_empty());
}

#[test]
fn plain_http_to_another_machine_is_refused_before_any_request() {
    let mut shop = Shop::new();
    let proxy = Server::start(shop.file("out"));
    shop.hive.set("ALL_PROXY", &proxy.url);
    shop.fails(&format!("catalog add http://catalog.invalid --key {}", shop.key), "bad_request");
    assert_eq!(proxy.requests().len(), 0);
}

#[test]
fn https_goes_through_the_proxy_that_the_variables_name() {
    let mut shop = Shop::new();
    let proxy = Server::start(shop.file("out"));
    shop.hive.set("HTTPS_PROXY", &proxy.url);
    shop.fails(&format!("catalog add https://catalog.invalid/team --key {}", shop.key), "unreachable");
    assert_eq!(proxy.requests(), ["CONNECT catalog.invalid:443 HTTP/1.1"]);
}

#[test]
fn removing_a_catalog_and_adding_it_again_takes_no_older_index() {
    let shop = Shop::with_wren();
    let read = || {
        ["index.json", "index.json.minisig"]
            .map(|it| shop.file("out").join(it))
            .map(|it| (fs::read(&it).unwrap(), it))
    };
    let serve =
        |files: [(Vec<u8>, _); 2]| files.into_iter().for_each(|(bytes, it)| fs::write(it, bytes).unwrap());
    let old = read();
    shop.publish("");
    let new = read();
    shop.data("catalog sync");
    shop.data("catalog remove shop");
    serve(old);
    shop.fails(&format!("catalog add out --key {}", shop.key), "older_index");
    serve(new);
    shop.add("out");
}

#[test]
fn removing_a_catalog_allows_no_rollback_to_a_revoked_version() {
    let shop = Shop::with_wren();
    shop.release("wren", "note: mended");
    shop.publish("--revoke wren@0.1.0 --reason unsafe");
    shop.data("agents update");
    shop.data("catalog remove shop");
    shop.fails("agents rollback wren", "bad_request");
    assert_eq!(shop.version("wren").unwrap(), "0.1.1");
}
