//! Bounded reads from a catalog's folder or server.

use std::env;
use std::fs::{self, File};
use std::io::{self, Read};
use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use hive_config::files::{self, FileError};
use ureq::Proxy;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::CatalogError;

/// Limit on catalogs: how many times `catalog-timeout` a whole download may take. Then it fails.
const PATIENCES_PER_FILE: u32 = 15;

/// A URL without its final slash, or the absolute path of a folder.
pub(super) fn location(given: &str) -> Result<String, CatalogError> {
    let given = given.trim();
    let given = given.strip_prefix("file://").unwrap_or(given);
    let given = given.strip_suffix("/index.json").unwrap_or(given);
    if !given.contains("://") {
        let folder = fs::canonicalize(given).map_err(FileError::at(Path::new(given)))?;
        return Ok(folder.to_string_lossy().into_owned());
    }
    let is_allowed = |uri: &Uri| match uri.scheme_str() {
        Some("https") => true,
        scheme => scheme == Some("http") && is_loopback(uri),
    };
    match given.parse::<Uri>().ok().filter(|uri| is_allowed(uri) && uri.query().is_none()) {
        Some(uri) => Ok(uri.to_string().trim_end_matches('/').to_owned()),
        None => Err(CatalogError::Request(format!(
            "{given:?} is neither a folder nor an https:// address without a query; http:// is for this machine only"
        ))),
    }
}

/// The server's name, or the folder's.
pub(super) fn short_name(location: &str) -> String {
    let host = location.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_owned));
    host.unwrap_or_else(|| files::name_of(Path::new(location)))
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
}

pub(super) struct Fetcher<'a> {
    location: &'a str,
    /// None for a folder.
    client: Option<ureq::Agent>,
}

impl Fetcher<'_> {
    /// `patience` is the longest silence.
    pub fn new(location: &str, patience: Duration) -> Fetcher<'_> {
        let uri = location.parse::<Uri>().ok().filter(|uri| uri.scheme().is_some());
        Fetcher { location, client: uri.map(|uri| client(&uri, patience)) }
    }

    /// `progress` is told how many bytes have come.
    pub fn get(&self, name: &str, limit: u64, progress: &dyn Fn(u64)) -> Result<Vec<u8>, CatalogError> {
        let place = format!("{}/{name}", self.location);
        let mut source = self.open(&place).map_err(|error| refusal(&place, error))?.take(limit + 1);
        let (mut bytes, mut buffer) = (Vec::new(), [0; 16 << 10]);
        loop {
            match source.read(&mut buffer) {
                Ok(0) if bytes.len() as u64 > limit => return Err(CatalogError::TooLarge { place, limit }),
                Ok(0) => return Ok(bytes),
                Ok(length) => bytes.extend_from_slice(&buffer[..length]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(refusal(&place, error.into())),
            }
            progress(bytes.len() as u64);
        }
    }

    fn open(&self, place: &str) -> Result<Box<dyn Read>, ureq::Error> {
        match &self.client {
            Some(client) => {
                let response = client.get(place).header("Cache-Control", "no-cache").call()?;
                Ok(Box::new(response.into_body().into_reader()))
            }
            // Opening a FIFO would wait for ever.
            None if fs::metadata(place)?.is_file() => Ok(Box::new(File::open(place)?)),
            None => Err(io::Error::other("it is not a regular file").into()),
        }
    }
}

fn refusal(place: &str, error: ureq::Error) -> CatalogError {
    let place = place.to_owned();
    match error {
        ureq::Error::Timeout(_) => CatalogError::Stalled(place),
        ureq::Error::StatusCode(404 | 410) => CatalogError::Missing(place),
        ureq::Error::Io(error) if error.kind() == io::ErrorKind::NotFound => CatalogError::Missing(place),
        other => CatalogError::Unreachable { place, cause: other.to_string() },
    }
}

/// For every HTTPS request that hive makes.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but catalogs are signed and push messages sealed"
)]
pub fn tls_config() -> TlsConfig {
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(authorities())
        .build()
}

fn client(uri: &Uri, patience: Duration) -> ureq::Agent {
    let is_secure = uri.scheme_str() == Some("https");
    let config = ureq::Agent::config_builder()
        .tls_config(tls_config())
        .https_only(is_secure)
        .max_redirects(if is_secure { 5 } else { 0 })
        .proxy(proxy(|name| env::var(name).ok()).filter(|_| !is_loopback(uri)))
        .user_agent(concat!("hive/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(patience))
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
        .timeout_global(Some(patience * PATIENCES_PER_FILE));
    config.build().new_agent()
}

/// The system's, which include a company's own, or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`. A system that has
/// none gets the public ones.
fn authorities() -> RootCerts {
    let found = rustls_native_certs::load_native_certs().certs;
    let certificates: Vec<_> = found.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
    if certificates.is_empty() { RootCerts::WebPki } else { RootCerts::new_with_certs(&certificates) }
}

/// The library's own reading of the variables differs from curl's, which people write them for: it puts `ALL_PROXY`
/// first, and in `NO_PROXY` it takes no spaces and no domain for the hosts beneath it.
fn proxy(variable: impl Fn(&str) -> Option<String>) -> Option<Proxy> {
    let variable =
        |name: &str| [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|it| !it.is_empty());
    let named =
        Proxy::new(&["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"].into_iter().find_map(variable)?).ok()?;
    let mut proxy = Proxy::builder(named.protocol()).host(named.host()).port(named.port());
    if let Some(name) = named.username() {
        proxy = proxy.username(name).password(named.password().unwrap_or_default());
    }
    let exempt = variable("NO_PROXY").unwrap_or_default();
    for host in exempt.split([',', ' ']).map(|it| it.trim_start_matches('.')).filter(|it| !it.is_empty()) {
        proxy = proxy.no_proxy(host).no_proxy(&format!(".{host}"));
    }
    proxy.build().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variables_are_read_as_people_write_them() {
        let variables = [
            ("ALL_PROXY", "http://other.test:1"),
            ("https_proxy", "http://ann:p%40ss@proxy.test:3128"),
            ("NO_PROXY", "localhost, corp.test,.lab.test"),
        ];
        let proxy = proxy(|name| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned())).unwrap();
        assert_eq!((proxy.host(), proxy.port(), proxy.password()), ("proxy.test", 3128, Some("p@ss")));
        let is_exempt = |host| proxy.is_no_proxy(&format!("https://{host}/").parse().unwrap());
        assert_eq!(
            ["corp.test", "a.corp.test", "a.lab.test", "mycorp.test"].map(is_exempt),
            [true, true, true, false]
        );
    }
}
