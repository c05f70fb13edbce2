//! The small parsers. The first byte picks one.
//!
//! Most are private to crates that would bring Tokio along, so their files are included.
#![cfg_attr(feature = "libfuzzer", no_main)]
#![allow(dead_code, reason = "the included files serve whole crates")]

#[path = "../../../cli/src/work/checklist.rs"]
mod checklist;
#[path = "../../../cli/src/work/checklist_fields.rs"]
mod checklist_fields;
#[path = "../../../web/src/push/endpoint.rs"]
mod endpoint;
#[path = "../../../hosts/src/line.rs"]
mod line;
#[path = "../../../web/src/door/origin.rs"]
mod origin;

use std::net::{IpAddr, SocketAddr};

use endpoint::Endpoint;
use hive_manifest::prices::{Date, Price, PriceTable};
use line::Message;
use origin::Origin;
use ureq::http::Uri;

fn checklist(text: &str) {
    let Ok(items) = checklist::parse(text) else { return };
    let text = text.replace("\r\n", "\n");
    let lines: Vec<_> = text.split(['\r', '\n']).collect();
    for (place, item) in items.iter().enumerate() {
        assert!(item.after.iter().all(|&other| other < place), "{item:?}");
        assert!(!item.title.is_empty() && lines[item.line - 1].contains(&item.title), "{item:?}");
    }
}

/// The names that are looked up are those that the table quotes.
fn prices(bytes: &[u8]) {
    let table = match PriceTable::parse(bytes, "prices.toml".as_ref()) {
        Ok(table) => table,
        Err(problems) => return hive_fuzz::rules::show(&problems),
    };
    let (day, prompt) = (Date { year: 2026, month: 6, day: 1 }, 250_000);
    let holds = |it: &&Price| it.from <= Some(day) && it.above < Some(prompt);
    for name in String::from_utf8_lossy(bytes).split('"').flat_map(|it| table.affixes.spellings(it)) {
        let Some(prices) = table.prices_of(&name) else { continue };
        let chosen = Price::choose(prices, day, prompt).expect("a model has a price for any request");
        assert_eq!(Some(chosen), prices.iter().filter(holds).max_by_key(|it| (it.from, it.above)));
        assert!([chosen.input.0, chosen.output.0].iter().all(|rate| (0.0..f64::INFINITY).contains(rate)));
    }
}

/// As the standard library reads it, which knows none of the odd spellings.
fn address(uri: &Uri) -> Option<IpAddr> {
    Some(format!("{}:1", uri.host()?).parse::<SocketAddr>().ok()?.ip().to_canonical())
}

fn origin(text: &str) {
    let allowed = ["https://a.example:8443".parse().unwrap()];
    let named = Origin::of_host(text, &allowed);
    assert!(named.as_ref().is_none_or(|it| !it.is_secure() || allowed.contains(it)), "{named:?}");
    for origin in named.into_iter().chain(text.parse().ok()) {
        assert_eq!(origin.to_string().parse().as_ref(), Ok(&origin));
        if !origin.is_secure() {
            let uri: Uri = origin.to_string().parse().unwrap();
            assert!(uri.host() == Some("localhost") || address(&uri).unwrap().is_loopback(), "{uri}");
        }
    }
}

fn endpoint(text: &str) {
    let Ok(Endpoint { url, is_named }) = Endpoint::check(text, &[]) else { return };
    let Ok(sent_to) = url.as_str().parse::<Uri>() else { return };
    assert_eq!((sent_to.scheme_str(), sent_to.host(), is_named), (Some("https"), url.host_str(), false));
    let is_private = address(&sent_to).is_some_and(|address| match address {
        IpAddr::V4(it) => it.is_loopback() || it.is_private() || it.is_link_local() || it.is_unspecified(),
        IpAddr::V6(it) => it.is_loopback() || it.is_unique_local() || it.is_unicast_link_local(),
    });
    assert!(!is_private, "{url}");
}

/// Each line is tried as one from the other end, and as one from a client.
fn relay(bytes: &[u8]) {
    for line in bytes.split(|&byte| byte == b'\n').map(|line| [line, b"\n"].concat()) {
        if let Some((number, message)) = line::decode(&line) {
            assert_eq!(line::decode(&line::encode(number, message)), Some((number, message)));
        }
        if let Some(carried) = line::carrying(7, &line) {
            assert_eq!(line::decode(&carried), Some((7, Message::Frame(&line))));
        }
    }
}

hive_fuzz::fuzz_target!(|data: &[u8]| {
    let Some((&parser, bytes)) = data.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    match parser % 5 {
        0 => checklist(&text),
        1 => prices(bytes),
        2 => origin(&text),
        3 => endpoint(&text),
        _ => relay(bytes),
    }
});
