//! Catalogs, from `keygen` to a running agent. Every key is made at run time.

mod auto_add;
mod consent;
mod installing;
mod methods;
mod prices;
mod publishing;
mod refusals;
mod screens;
mod server;

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};

use hive_catalog::catalogs::SigningKey;
use serde_json::Value;

use crate::support::{Hive, in_workspace};

const CAPS: &str = "caps: {promptDelivery: typed, turnSignal: false, resume: none, supervise: human, blockedDetection: false}";

/// A publisher and a user in one home. The catalog's folder is `out`, within the project.
struct Shop {
    hive: Hive,
    key: String,
}

impl Deref for Shop {
    type Target = Hive;

    fn deref(&self) -> &Hive {
        &self.hive
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').filter(|word| !word.is_empty()).collect()
}

fn stand_in_folder() -> PathBuf {
    in_workspace("plugins/acme")
}

fn flip_last_byte(file: &Path) {
    let mut bytes = fs::read(file).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(file, bytes).unwrap();
}

impl Shop {
    fn new() -> Shop {
        let mut shop = Shop { hive: Hive::empty(), key: String::new() };
        shop.key = shop.keygen("key");
        shop
    }

    /// With wren 0.1.0 installed from the catalog.
    fn with_wren() -> Shop {
        let shop = Shop::new();
        shop.release("wren", "");
        shop.add("out");
        shop.data("agents install wren --yes");
        shop
    }

    fn keygen(&self, file: &str) -> String {
        self.data(&format!("catalog keygen {file}"))["public_key"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn data(&self, line: &str) -> Value {
        self.ok(&words(line))["data"].take()
    }

    /// The message of a command that must fail with this code.
    #[track_caller]
    fn fails(&self, line: &str, code: &str) -> String {
        let answer = self.run(&words(line));
        assert_eq!((answer.code, answer.json["code"].as_str()), (1, Some(code)), "{line}: {}", answer.json);
        answer.json["error"].as_str().unwrap().to_owned()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path("project").join(name)
    }

    /// Writes `sources/ID`, an agent without a provider.
    fn plugin(&self, id: &str, more: &str) {
        let bin = if more.contains("bin:") { String::new() } else { format!("bin: {id}\n") };
        let manifest =
            format!("manifestVersion: 1\nid: {id}\nlabel: Bird\n{bin}enabled: true\n{CAPS}\n{more}\n");
        self.write(&format!("project/sources/{id}/agent.yaml"), &manifest);
    }

    #[track_caller]
    fn release(&self, id: &str, more: &str) -> Value {
        self.plugin(id, more);
        self.publish(&format!("sources/{id}"))
    }

    /// Publishes the stand-in with its provider, after an edit to its manifest.
    fn release_stand_in(&self, from: &str, to: &str) {
        let manifest = fs::read_to_string(stand_in_folder().join("agent.yaml")).unwrap();
        assert!(manifest.contains(from));
        let copy = self.write("project/sources/acme/agent.yaml", &manifest.replace(from, to));
        fs::copy(stand_in_folder().join("provider.wasm"), copy.with_file_name("provider.wasm")).unwrap();
        self.publish("sources/acme");
    }

    #[track_caller]
    fn publish(&self, more: &str) -> Value {
        self.data(&format!("catalog publish out --key key {more}"))
    }

    #[track_caller]
    fn add(&self, location: &str) -> Value {
        self.data(&format!("catalog add {location} --key {} --name shop", self.key))
    }

    /// Signs an index that `publish` would not write.
    fn sign_edited(&self, edit: impl FnOnce(&mut Value)) {
        let mut index: Value =
            serde_json::from_slice(&fs::read(self.file("out/index.json")).unwrap()).unwrap();
        index["sequence"] = (index["sequence"].as_u64().unwrap() + 1).into();
        edit(&mut index);
        let key = SigningKey::read(&self.file("key"), || unreachable!()).unwrap();
        self.write("project/out/index.json", &index.to_string());
        self.write(
            "project/out/index.json.minisig",
            &key.sign(index.to_string().as_bytes(), "test").unwrap(),
        );
    }

    fn cli(&self, name: &str) {
        self.script(name, "echo 1.2.3");
    }

    fn rows(&self, id: &str) -> Vec<Value> {
        self.data("agents list").as_array().unwrap().iter().filter(|row| row["id"] == id).cloned().collect()
    }

    /// The version that loads.
    fn version(&self, id: &str) -> Option<String> {
        self.rows(id).iter().find_map(|row| row["pluginVersion"].as_str().map(str::to_owned))
    }

    /// The reasons that `agents list` gives for this id.
    fn errors(&self, id: &str) -> String {
        self.rows(id).iter().filter_map(|row| row["error"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// The command is refused, the refusal is listed, and wren 0.1.0 still loads.
    #[track_caller]
    fn refuses(&self, line: &str, code: &str, listed_as: &str, reason: &str) {
        let message = self.fails(line, code);
        assert!(message.contains(reason), "{message}");
        assert!(self.errors(listed_as).contains(reason), "{:?}", self.rows(listed_as));
        assert_eq!(self.version("wren").as_deref(), Some("0.1.0"));
    }
}
