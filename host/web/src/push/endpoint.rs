//! Where a push message may go. A device names the address, so it must not lead into the owner's own network.

use std::io;
use std::net::IpAddr;

use ipnet::IpNet;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::{Host, Url};

const LONGEST: usize = 4096;
/// IANA's special-purpose ranges. Of IPv6 only `2000::/3` is handed out at all.
const NOT_PUBLIC: &str = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 \
    192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
    ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
const LOCAL_NAMES: [&str; 4] = [".localhost", ".local", ".internal", ".home.arpa"];

#[derive(Debug)]
pub struct Endpoint {
    pub url: Url,
    /// The owner's settings name its origin, so it may be anywhere.
    pub is_named: bool,
}

impl Endpoint {
    /// Looks nothing up. What a name stands for is checked at each connection, by [`PublicOnly`].
    pub fn check(text: &str, named: &[String]) -> Result<Endpoint, String> {
        let url = Url::parse(text).ok().filter(|url| {
            let has_login = !url.username().is_empty() || url.password().is_some();
            text.len() <= LONGEST && matches!(url.scheme(), "https" | "http") && !has_login
        });
        let url = url.ok_or("The push endpoint is no https address.")?;
        let is_named =
            named.iter().any(|it| Url::parse(it.trim()).is_ok_and(|it| it.origin() == url.origin()));
        let may_be_public = match url.host() {
            Some(Host::Domain(name)) => {
                let name = name.trim_end_matches('.');
                name.contains('.') && !LOCAL_NAMES.iter().any(|ending| name.ends_with(ending))
            }
            Some(Host::Ipv4(address)) => is_public(address.into()),
            Some(Host::Ipv6(address)) => is_public(address.into()),
            None => false,
        };
        let endpoint = Endpoint { url, is_named };
        if is_named || (endpoint.url.scheme() == "https" && may_be_public) {
            return Ok(endpoint);
        }
        let origin = endpoint.origin();
        Err(format!(
            "Push goes only to public https endpoints, unless the setting `push-endpoints` names {origin}."
        ))
    }

    /// The rest of the address is a secret.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

fn is_public(address: IpAddr) -> bool {
    let address = match address {
        // NAT64, on a network without IPv4.
        IpAddr::V6(it) if matches!(it.segments(), [0x64, 0xff9b, 0, 0, 0, 0, _, _]) => {
            IpAddr::V4((it.to_bits() as u32).into())
        }
        other => other.to_canonical(),
    };
    let mut ranges =
        NOT_PUBLIC.split_whitespace().map(|range| range.parse::<IpNet>().expect("it is a range"));
    !ranges.any(|range| range.contains(&address))
}

/// The client connects to the very addresses that pass here, so a name cannot be rebound in between.
#[derive(Debug)]
pub struct PublicOnly<R>(pub R);

impl<R: Resolver> Resolver for PublicOnly<R> {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let found = self.0.resolve(uri, config, timeout)?;
        match found.iter().map(|address| address.ip()).find(|address| !is_public(*address)) {
            Some(address) => {
                let why =
                    format!("it stands for {address}, which is not public; see the setting `push-endpoints`");
                Err(io::Error::new(io::ErrorKind::PermissionDenied, why).into())
            }
            None => Ok(found),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::{SocketAddr, TcpListener};

    use ureq::unversioned::transport::DefaultConnector;

    use super::*;

    #[test]
    fn only_a_public_https_address_passes() {
        let passes = |text: &str| Endpoint::check(text, &[]).is_ok();
        for host in
            ["push.example.org", "push.example.org:8443", "1.2.3.4", "[2600::1]", "[64:ff9b::1.2.3.4]"]
        {
            assert!(passes(&format!("https://{host}/a")) && !passes(&format!("http://{host}/a")), "{host}");
        }
        let hosts = "localhost LOCALHOST. a.localhost printer nas.local a.internal 127.0.0.1 127.1 2130706433 0x7f.1 \
            0.0.0.0 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 100.64.0.1 224.0.0.1 255.255.255.255 [::] [::1] \
            [::ffff:10.0.0.1] [64:ff9b::10.0.0.1] [2002:a00:1::] [fd00::1] [fe80::1] me@push.example.org";
        for host in hosts.split_whitespace() {
            assert!(!passes(&format!("https://{host}/a")), "{host}");
        }
        assert!(
            !passes("") && !passes("file:///a") && !passes(&format!("https://a.b/{}", "c".repeat(LONGEST)))
        );
    }

    #[test]
    fn the_settings_name_one_origin_and_no_other() {
        let named = ["HTTP://127.0.0.1:8099/".to_owned(), "no address".to_owned()];
        assert!(Endpoint::check("http://127.0.0.1:8099/a", &named).unwrap().is_named);
        for other in ["http://127.0.0.1:8098/a", "https://127.0.0.1:8099/a", "http://localhost:8099/a"] {
            assert!(Endpoint::check(other, &named).unwrap_err().contains("push-endpoints"), "{other}");
        }
    }

    #[derive(Debug)]
    struct Always(SocketAddr);

    impl Resolver for Always {
        fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
            let mut found = self.empty();
            found.push(self.0);
            Ok(found)
        }
    }

    #[test]
    fn a_name_that_stands_for_a_private_address_is_refused_before_any_connection() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (config, resolver) =
            (Config::builder().proxy(None).build(), Always(listener.local_addr().unwrap()));
        let client = ureq::Agent::with_parts(config, DefaultConnector::new(), PublicOnly(resolver));
        let refusal = client.post("http://push.example.org/a").send_empty().unwrap_err();
        assert!(refusal.to_string().contains("not public"), "{refusal}");
        assert_eq!(listener.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    }
}
