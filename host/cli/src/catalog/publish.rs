//! `keygen` and `publish`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use hive_catalog::catalogs::{ProviderHost, Publication, Revocation, SigningKey};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, civil};
use serde_json::json;

use crate::failure::Failure;
use crate::output::{Outcome, Output};

const PASSWORD: &str = "HIVE_KEY_PASSWORD";
const ROOT_PASSWORD: &str = "HIVE_ROOT_KEY_PASSWORD";

#[derive(Args)]
pub struct Keygen {
    /// Where to write the secret key; it must not exist
    keyfile: PathBuf,
}

#[derive(Args)]
pub struct Arguments {
    /// The catalog's folder; what it holds already is kept
    out: PathBuf,
    /// The plugins' folders
    #[arg(value_name = "DIR")]
    plugins: Vec<PathBuf>,
    /// The secret key; an encrypted one takes its password from HIVE_KEY_PASSWORD, or asks
    #[arg(long, value_name = "KEYFILE")]
    key: PathBuf,
    /// When the index stops being accepted: a span such as 30d, a date, or a time in RFC 3339
    #[arg(long, value_name = "WHEN", default_value = "90d", value_parser = moment)]
    expires: Timestamp,
    /// Stop a version, or every version, from loading
    #[arg(long, value_name = "ID[@VERSION]")]
    revoke: Vec<String>,
    /// Why, for those who have it installed
    #[arg(long, requires = "revoke")]
    reason: Option<String>,
    /// The root key, which makes --key the one that signs from now on
    #[arg(long, value_name = "ROOT_KEYFILE")]
    handover: Option<PathBuf>,
    /// A detection file to ship, in place of any of its name
    #[arg(long, value_name = "FILE.toml")]
    rules: Vec<PathBuf>,
    /// Withdraw a detection file
    #[arg(long, value_name = "NAME.toml")]
    drop_rules: Vec<String>,
    /// A dated table of models' prices to ship, in place of an earlier one
    #[arg(long, value_name = "FILE.toml")]
    prices: Option<PathBuf>,
    /// Withdraw the table of prices
    #[arg(long, conflicts_with = "prices")]
    drop_prices: bool,
}

impl Keygen {
    pub fn run(self, output: Output) -> Outcome {
        let key = SigningKey::generate(&self.keyfile)?;
        output.remark(&format!("keep {} secret, and give users this public key:", self.keyfile.display()));
        output.data(json!({"public_key": key.public}), || key.public.clone())
    }
}

impl Arguments {
    pub fn run(self, host: &dyn ProviderHost, output: Output) -> Outcome {
        let key = read_key(&self.key, PASSWORD)?;
        let root = self.handover.as_deref().map(|file| read_key(file, ROOT_PASSWORD)).transpose()?;
        self.check_keys_stay_private()?;
        let publication = Publication {
            key: &key,
            handover: root.as_ref(),
            plugins: &self.plugins,
            rules: &self.rules,
            dropped_rules: &self.drop_rules,
            prices: self.prices.as_deref(),
            drops_prices: self.drop_prices,
            revoked: self.revoke.iter().map(|it| self.revocation(it)).collect::<Result<_, _>>()?,
            expires: self.expires,
        };
        let published = publication.publish(&self.out, host)?;
        for warnings in published.warnings.iter().filter(|warnings| !warnings.is_empty()) {
            output.remark(&warnings.render(false));
        }
        if self.expires <= Timestamp::now() {
            output.remark("warning: this index has expired already, so hive will refuse it");
        }
        let (index, plugins) = (&published.index, &published.plugins);
        let listed: Vec<_> =
            plugins.iter().map(|(id, version)| json!({"id": id, "version": version})).collect();
        let data = json!({"sequence": index.sequence, "expires": index.expires, "public_key": index.root, "plugins": listed});
        output.data(data, || {
            let lines: String =
                plugins.iter().map(|(id, version)| format!("published {id} {version}\n")).collect();
            format!("{lines}signed index {}; publish again before {}", index.sequence, index.expires)
        })
    }

    fn check_keys_stay_private(&self) -> Result<(), Failure> {
        let Ok(out) = self.out.canonicalize() else { return Ok(()) };
        let mut keys = self.handover.iter().chain([&self.key]);
        keys.find(|key| key.canonicalize().is_ok_and(|key| key.starts_with(&out))).map_or(Ok(()), |key| {
            Err(Failure::new(
                "BAD_KEY",
                format!("{} would be served with the catalog; move it out", key.display()),
            ))
        })
    }

    fn revocation(&self, given: &str) -> Result<Revocation, Failure> {
        let (id, version) = given.split_once('@').map_or((given, None), |(id, it)| (id, Some(it.parse())));
        Ok(Revocation {
            id: id.to_lowercase(),
            version: version
                .transpose()
                .map_err(|error| Failure::new("USAGE", format!("{given}: {error}")))?,
            reason: self.reason.clone().unwrap_or_else(|| "its publisher withdrew it".to_owned()),
        })
    }
}

fn read_key(file: &Path, variable: &str) -> Result<SigningKey, Failure> {
    let password = || match std::env::var(variable) {
        Ok(password) => Ok(password),
        Err(_) if io::stdin().is_terminal() => {
            rpassword::prompt_password(format!("Password for {}: ", file.display()))
                .map_err(|it| it.to_string())
        }
        Err(_) => Err(format!("is encrypted; set {variable}, or run this on a terminal")),
    };
    Ok(SigningKey::read(file, password)?)
}

fn moment(text: &str) -> Result<Timestamp, &'static str> {
    let from_now = |span: Span| Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_add(span);
    let zoned = || {
        text.parse::<civil::DateTime>()
            .and_then(|it| it.to_zoned_datetime(TimeZone::UTC))
            .or_else(|_| from_now(text.parse()?))
    };
    text.parse()
        .or_else(|_| zoned().map(|it| it.timestamp()))
        .map_err(|_| "give a span such as 30d, or a date such as 2030-01-31")
}
