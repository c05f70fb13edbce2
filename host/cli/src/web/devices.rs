//! `hive web pair`, `devices` and `revoke`.

use std::io::{self, Write};

use clap::Subcommand;
use hive_protocol::condition::{now_ms, time_in_words};
use hive_protocol::plain;
use hive_web::{Device, Devices, Terms};
use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::host;
use crate::output::{Outcome, Output, table};

const LONGEST_NAME: usize = 64;

#[derive(Subcommand)]
pub enum Verb {
    /// Draw a QR code that lets one device in; it works once, for five minutes
    Pair {
        /// What the list and the approvals log call the device [default: its browser and system]
        #[arg(long, value_parser = device_name)]
        name: Option<String>,
        /// The device can look, and get notifications, but change nothing
        #[arg(long, visible_alias = "watch")]
        watch_only: bool,
    },
    /// List the paired devices
    Devices,
    /// Cut a device off, with its open connections and its notifications
    Revoke {
        /// The device's id, or its name
        id: String,
    },
}

impl Verb {
    pub fn run(self, output: Output) -> Outcome {
        let devices = Devices::of(&host::places()?);
        match self {
            Verb::Pair { name, watch_only } => pair(&devices, Terms { name, watch_only }, output),
            Verb::Devices => list(&devices.list()?, output),
            Verb::Revoke { id } => revoke(&devices, &id, output),
        }
    }
}

fn device_name(typed: &str) -> Result<String, String> {
    let name = typed.trim();
    match (1..=LONGEST_NAME).contains(&name.chars().count()) && plain::one_line(name) == name {
        true => Ok(name.to_owned()),
        false => Err(format!("a name is one line of 1 to {LONGEST_NAME} visible characters")),
    }
}

fn pair(devices: &Devices, terms: Terms, output: Output) -> Outcome {
    let origin = hive_web::served_origin(devices).ok_or_else(|| {
        Failure::new("UNAVAILABLE", "the page is not served; start `hive web --origin https://NAME` first")
    })?;
    let may = if terms.watch_only { "watch your agents" } else { "act as you" };
    let (url, expires_at) = hive_web::invite(devices, &origin, terms)?;
    if !output.json {
        draw(&url)?;
    }
    let printed = output.data(json!({"url": url, "expiresAt": expires_at}), || url.clone());
    let until = time_in_words(expires_at, now_ms());
    output.remark(&format!("The first to open it before {until} can {may}, until `hive web revoke`."));
    if !origin.is_secure() {
        output.remark("Only this machine can reach that address. For a phone, give `hive web` an --origin.");
    }
    printed
}

/// Blocks are the light parts, as suits a dark terminal. Fixed colours make that right in a light one too.
fn draw(url: &str) -> io::Result<()> {
    let code = QrCode::with_error_correction_level(url, EcLevel::L).map_err(io::Error::other)?;
    let picture = code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    let (on, off) = if crate::output::is_styled() { ("\x1b[38;5;231;48;5;16m", "\x1b[m") } else { ("", "") };
    picture.lines().try_for_each(|line| writeln!(io::stdout(), "{on}{line}{off}"))
}

fn list(devices: &[Device], output: Output) -> Outcome {
    let entry = |device: &Device| {
        json!({
            "id": device.id, "name": device.name, "lastSeen": device.last_seen_ms, "pairedAt": device.paired_ms,
            "watchOnly": device.watch_only, "push": device.gets_push(),
        })
    };
    output.data(Value::from_iter(devices.iter().map(entry)), || {
        if devices.is_empty() {
            return "no device is paired; `hive web pair` lets one in".into();
        }
        let rows = devices.iter().map(|device| {
            let may = if device.watch_only { "watch" } else { "act" };
            let push = if device.gets_push() { "on" } else { "off" };
            [&device.id, &device.name, may, push, &time_in_words(device.last_seen_ms, now_ms())]
                .map(String::from)
        });
        table(std::iter::once(["ID", "NAME", "MAY", "PUSH", "LAST SEEN"].map(String::from)).chain(rows))
    })
}

fn revoke(devices: &Devices, wanted: &str, output: Output) -> Outcome {
    let all = devices.list()?;
    let with_id = all.iter().find(|device| device.id.eq_ignore_ascii_case(wanted));
    let named = Vec::from_iter(all.iter().filter(|device| device.name == wanted));
    let device = match (with_id, &named[..]) {
        (Some(device), _) | (None, &[device]) => device,
        (None, []) => {
            let why = format!("there is no device {wanted:?}; `hive web devices` lists them");
            return Err(Failure::new("NOT_FOUND", why));
        }
        (None, _) => {
            return Err(Failure::new("USAGE", format!("several devices are called {wanted:?}; give the id")));
        }
    };
    devices.revoke(&device.id)?;
    output.data(json!({"id": device.id}), || format!("revoked {}", device.name))
}
