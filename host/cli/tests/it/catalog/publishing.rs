use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;

use super::{Shop, flip_last_byte, stand_in_folder};
use crate::support::skip;

#[test]
fn a_key_is_private_and_never_overwritten_or_served() {
    let shop = Shop::new();
    let key = fs::read(shop.file("key")).unwrap();
    assert_eq!(fs::metadata(shop.file("key")).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(shop.fails("catalog keygen key", "install_failed").contains("never overwritten"));
    assert_eq!(fs::read(shop.file("key")).unwrap(), key);
    assert!(shop.fails("catalog publish . --key key", "bad_key").contains("would be served"));
}

#[test]
fn the_minisign_program_verifies_an_index_and_its_own_keys_sign_one() {
    let shop = Shop::new();
    if shop.program("minisign").arg("-v").output().is_err() {
        return skip("the minisign program is not installed");
    }
    let minisign = |args: &[&str]| shop.program("minisign").args(args).output().unwrap().status.success();
    shop.release("wren", "");
    assert!(minisign(&["-Vm", "out/index.json", "-P", &shop.key]));
    flip_last_byte(&shop.file("out/index.json"));
    assert!(!minisign(&["-Vm", "out/index.json", "-P", &shop.key]));

    assert!(minisign(&["-G", "-W", "-s", "theirs", "-p", "theirs.pub"]));
    shop.data("catalog publish other --key theirs sources/wren");
    let public = fs::read_to_string(shop.file("theirs.pub")).unwrap();
    shop.write("project/saved.pub", &format!("\u{feff}{}\r\n", public.replace('\n', "\r\n")));
    assert_eq!(shop.data("catalog add other --key saved.pub")["name"], "other");
}

#[test]
fn an_encrypted_key_takes_its_password_from_a_variable_and_never_hangs() {
    let mut shop = Shop::new();
    // The cheapest settings of scrypt: minisign's own take 1 GiB.
    let mut bytes = minisign::KeyPair::generate_unencrypted_keypair().unwrap().sk.to_bytes();
    bytes[2..4].copy_from_slice(b"Sc");
    bytes[38..46].copy_from_slice(&32_768u64.to_le_bytes());
    bytes[46..54].copy_from_slice(&(1u64 << 20).to_le_bytes());
    let (public, length) = (minisign::SecretKey::from_bytes(&bytes).unwrap(), bytes.len());
    let public = minisign::PublicKey::from_secret_key(&public).unwrap().to_base64();
    let mut stream = vec![0; length - 54];
    scrypt::scrypt(b"sesame", &bytes[6..38], &scrypt::Params::new(10, 8, 1, 32).unwrap(), &mut stream)
        .unwrap();
    bytes[54..].iter_mut().zip(stream).for_each(|(byte, mask)| *byte ^= mask);
    let locked = minisign::SecretKey::from_bytes(&bytes).unwrap().to_box(None).unwrap();
    shop.write("project/locked", &locked.into_string());

    let publish = "catalog publish out --key locked";
    assert!(shop.fails(publish, "bad_key").contains("HIVE_KEY_PASSWORD"));
    shop.hive.set("HIVE_KEY_PASSWORD", "barley");
    assert!(shop.fails(publish, "bad_key").contains("Wrong password"));
    shop.hive.set("HIVE_KEY_PASSWORD", "sesame");
    assert_eq!(shop.data(publish)["public_key"], public);
}

#[test]
fn changed_bytes_take_the_next_patch_number_unless_the_version_is_stated() {
    let shop = Shop::new();
    let published = |more| {
        let data = shop.release("wren", more);
        json!([data["sequence"], data["plugins"][0]["version"]])
    };
    assert_eq!(published(""), json!([1, "0.1.0"]));
    assert_eq!(published(""), json!([2, "0.1.0"]));
    assert_eq!(published("note: new"), json!([3, "0.1.1"]));
    assert_eq!(published("version: 2.0.0"), json!([4, "2.0.0"]));
    shop.plugin("wren", "version: 2.0.0\nnote: newer");
    assert!(
        shop.fails("catalog publish out --key key sources/wren", "bad_request").contains("raise `version`")
    );
    assert_eq!(shop.add("out")["sequence"], 4);
    assert_eq!(shop.data("catalog search wren")[0]["versions"], json!(["0.1.0", "0.1.1", "2.0.0"]));
}

#[test]
fn a_plugin_is_checked_as_an_install_would_and_only_what_it_needs_is_published() {
    let shop = Shop::new();
    shop.plugin("wren", "version: soon");
    assert!(
        shop.fails("catalog publish out --key key sources/wren", "invalid_plugin").contains("such as 1.2.0")
    );
    shop.plugin("wren", "provider: {component: provider.wasm, capabilities: [history]}");
    shop.write("project/sources/wren/provider.wasm", "not a component");
    shop.fails("catalog publish out --key key sources/wren", "install_failed");
    assert!(!shop.file("out").exists());

    shop.publish(stand_in_folder().to_str().unwrap());
    let published = fs::read_dir(shop.file("out/plugins/acme/0.1.0")).unwrap().flatten();
    let modes: Vec<u32> =
        published.map(|file| file.metadata().unwrap().permissions().mode() & 0o777).collect();
    assert_eq!(modes, [0o644, 0o644]);
}

#[test]
fn only_the_root_key_hands_over_and_a_retired_key_signs_nothing() {
    let shop = Shop::with_wren();
    let (second, third) = (shop.keygen("second"), shop.keygen("third"));
    assert!(shop.fails("catalog publish out --key second", "bad_key").contains("--handover"));
    shop.data("catalog publish out --key second --handover key");
    shop.data("catalog publish out --key second");
    shop.data("catalog sync");
    assert_eq!(shop.data("catalog list")[1]["signer"], second);
    shop.fails("catalog publish out --key third --handover second", "bad_key");

    assert!(
        shop.program("cp").args(["-r", "out", "stale"]).stdout(Stdio::null()).status().unwrap().success()
    );
    shop.data("catalog publish out --key third --handover key");
    shop.data("catalog sync");
    assert_eq!(shop.data("catalog list")[1]["signer"], third);
    (0..3).for_each(|_| drop(shop.data("catalog publish stale --key second")));
    fs::remove_dir_all(shop.file("out")).unwrap();
    fs::rename(shop.file("stale"), shop.file("out")).unwrap();
    shop.refuses("catalog sync", "retired_key", "catalog:shop", "since been replaced");
}

#[test]
fn a_publish_that_stops_at_any_step_leaves_a_catalog_that_verifies() {
    let shop = Shop::with_wren();
    let read = |name| fs::read_to_string(shop.file(name)).unwrap();
    let (old_index, old_signature) = (read("out/index.json"), read("out/index.json.minisig"));
    shop.release("wren", "note: new");
    let new_index = read("out/index.json");
    shop.write("project/out/index.json.minisig", &(old_signature + &read("out/index.json.minisig")));
    for (index, sequence) in [(old_index, 1), (new_index, 2)] {
        shop.write("project/out/index.json", &index);
        shop.data("catalog sync");
        assert_eq!(shop.data("catalog list")[1]["sequence"], sequence);
    }
    assert_eq!(shop.publish("")["sequence"], 3);
}

#[test]
fn a_catalog_ships_newer_rules_for_a_built_in_agent() {
    let shop = Shop::new();
    shop.write(
        "project/spin.cast",
        "{\"version\":2,\"width\":80,\"height\":10}\n[0.1,\"o\",\"zorbling along\"]\n[5,\"o\",\"\"]\n",
    );
    let status = || {
        shop.data("agents replay claude spin.cast")["changes"].as_array().unwrap().last().unwrap()["status"]
            .clone()
    };
    assert_eq!(status(), "idle");
    let rules = "\u{feff}agent = 'claude'\r\n[[rule]]\r\nstate = 'working'\r\npriority = 200\r\nall = ['zorbling']\r\n";
    shop.write("project/spinner.toml", rules);
    shop.publish("--rules spinner.toml");
    shop.add("out");
    assert_eq!(status(), "working");

    shop.write("project/spinner.toml", &rules.replace("zorbling", "other"));
    shop.publish("--rules spinner.toml");
    for folder in fs::read_dir(shop.file("out/rules")).unwrap().flatten() {
        flip_last_byte(&folder.path().join("spinner.toml"));
    }
    shop.fails("catalog sync", "checksum_mismatch");
    assert_eq!(status(), "working");
    shop.publish("--drop-rules spinner.toml");
    shop.data("catalog sync");
    assert_eq!((status(), shop.errors("catalog:shop")), (json!("idle"), String::new()));
}

#[test]
fn an_author_is_told_each_mistake_once_and_in_plain_words() {
    let shop = Shop::new();
    shop.data("agents new wren");
    assert!(shop.fails("agents new wren", "new_failed").contains("./wren exists already"));
    shop.write("project/wren/agent.yaml", "id: [1");
    let message = shop.fails("agents validate wren", "invalid_manifest");
    assert_eq!(message.matches("did not find expected").count(), 1, "{message}");
    assert!(message.contains("wren/agent.yaml:"), "{message}");
}
