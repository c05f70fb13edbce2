//! The addresses under which the page answers.

use std::fmt;
use std::str::FromStr;

use url::{Host, Url};

/// A scheme, a host and a port, in the spelling of a browser's `Origin` header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(Url);

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Origin, String> {
        let shape =
            || "an origin is a scheme and a name, with a port at most, such as https://hive.example.org";
        let url = Url::parse(text.trim()).map_err(|_| shape())?;
        let is_bare = url.as_str() == format!("{}/", url.origin().ascii_serialization());
        let origin = Origin(url);
        match origin.0.scheme() {
            _ if !is_bare || text.contains('*') => Err(shape().to_owned()),
            "https" => Ok(origin),
            "http" if origin.is_loopback() => Ok(origin),
            _ => Err("it must be https, since anyone on the way could read and drive your agents; \
                      plain http is for 127.0.0.1 and localhost only"
                .to_owned()),
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.origin().ascii_serialization())
    }
}

impl Origin {
    pub(crate) fn loopback(port: u16) -> Origin {
        format!("http://127.0.0.1:{port}").parse().expect("it is an origin")
    }

    /// The one that a `Host` header names. On loopback any port will do, since ssh may forward another. Any other
    /// name could be one that was rebound to loopback.
    pub(crate) fn of_host(host: &str, allowed: &[Origin]) -> Option<Origin> {
        let under = |scheme: &str| format!("{scheme}://{host}").parse::<Origin>().ok();
        under("https").filter(|origin| allowed.contains(origin)).or_else(|| under("http"))
    }

    pub fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Named after the port that the browser sees, so that two servers of one host keep a cookie each.
    pub(crate) fn cookie_name(&self) -> String {
        // With the prefix, a browser lets no other subdomain set it.
        let prefix = if self.is_secure() { "__Host-" } else { "" };
        format!("{prefix}hive-web-{}", self.0.port_or_known_default().unwrap_or_default())
    }

    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelt_as_a_browser_does() {
        for (typed, spelt) in [
            (" HTTPS://Box.Example:443/ ", "https://box.example"),
            ("https://box.example:8443", "https://box.example:8443"),
            ("https://bücher.example", "https://xn--bcher-kva.example"),
            ("http://localhost:80", "http://localhost"),
            ("http://[::1]:9000", "http://[::1]:9000"),
        ] {
            assert_eq!(typed.parse::<Origin>().unwrap().to_string(), spelt);
        }
    }

    #[test]
    fn plain_http_and_whatever_is_more_than_an_origin_are_refused() {
        for plain in
            ["http://box.example", "http://192.168.1.5", "http://localhost.example", "ws://localhost"]
        {
            assert!(plain.parse::<Origin>().unwrap_err().contains("must be https"), "{plain}");
        }
        for odd in
            ["", "box.example", "box:80", "https://a/hive", "https://a?b", "https://me@a", "https://*.a"]
        {
            assert!(odd.parse::<Origin>().unwrap_err().contains("such as"), "{odd}");
        }
    }

    #[test]
    fn a_host_is_a_named_origin_or_loopback() {
        let allowed = ["https://box.example".parse().unwrap()];
        let found = |host| Origin::of_host(host, &allowed).map(|origin| origin.to_string());
        assert_eq!(found("Box.example:443").unwrap(), "https://box.example");
        assert_eq!(found("localhost:9").unwrap(), "http://localhost:9");
        for other in
            ["", "box.example:8443", "a.box.example", "box.example.org", "a@box.example", "localhost:1@a"]
        {
            assert_eq!(found(other), None, "{other}");
        }
    }
}
