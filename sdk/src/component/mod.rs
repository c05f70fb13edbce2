//! The generated bindings, and the translation to and from them. Only `export!` uses this.
//!
//! Each capability has a world of its own, so that a component exports only those that it names.

#![allow(missing_docs, reason = "generated code")]

mod exports;
mod handles;

pub use exports::Component;

pub mod imports {
    wit_bindgen::generate!({ path: "wit", world: "host" });
}

pub mod binding {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hive:sdk-binding; world only-binding { export hive:agent/binding@1.0.0; }",
        with: {
            "hive:agent/broker@1.0.0": crate::component::imports::hive::agent::broker,
            "hive:agent/events@1.0.0": crate::component::imports::hive::agent::events,
        },
        pub_export_macro: true,
    });
}

pub mod journal {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hive:sdk-journal; world only-journal { export hive:agent/journal@1.0.0; }",
        with: {
            "hive:agent/broker@1.0.0": crate::component::imports::hive::agent::broker,
            "hive:agent/events@1.0.0": crate::component::imports::hive::agent::events,
        },
        pub_export_macro: true,
    });
}

pub mod counting {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hive:sdk-counting; world only-counting { export hive:agent/counting@1.0.0; }",
        with: {
            "hive:agent/broker@1.0.0": crate::component::imports::hive::agent::broker,
            "hive:agent/events@1.0.0": crate::component::imports::hive::agent::events,
        },
        pub_export_macro: true,
    });
}

pub mod history {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hive:sdk-history; world only-history { export hive:agent/history@1.0.0; }",
        with: {
            "hive:agent/broker@1.0.0": crate::component::imports::hive::agent::broker,
        },
        pub_export_macro: true,
    });
}

pub mod hooks {
    wit_bindgen::generate!({
        path: "wit",
        inline: "package hive:sdk-hooks; world only-hooks { export hive:agent/hooks@1.0.0; }",
        with: {
            "hive:agent/events@1.0.0": crate::component::imports::hive::agent::events,
        },
        pub_export_macro: true,
    });
}
