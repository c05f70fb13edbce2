//! Which C library a Linux binary needs.

/// That of Debian 10 and RHEL 8, from 2019.
pub const OLDEST: &str = "2.28";

/// The newest version of a symbol that the binary asks for, if [`OLDEST`] lacks it. The loader looks for these
/// names, each of which stands between two zeros in a table of strings.
pub fn too_new(binary: &[u8]) -> Option<&str> {
    let names = binary.split(|byte| *byte == 0).filter(|word| word.starts_with(b"GLIBC_"));
    let names = names.filter_map(|name| str::from_utf8(name).ok());
    names.max_by_key(|name| order(name)).filter(|name| order(name) > order(OLDEST))
}

/// A name without numbers, such as `GLIBC_ABI_DT_RELR`, marks a late feature of the loader.
fn order(name: &str) -> Vec<u32> {
    name.trim_start_matches("GLIBC_").split('.').map(|part| part.parse().unwrap_or(u32::MAX)).collect()
}

#[cfg(test)]
mod tests {
    use super::too_new;

    #[test]
    fn versions_are_compared_as_numbers_and_the_newest_is_named() {
        assert_eq!(too_new(b"\0GLIBC_2.2.5\0GLIBC_2.9\0GLIBC_2.28\0GCC_3.0\0no GLIBC_2.99\0"), None);
        assert_eq!(too_new(b"\0GLIBC_2.29\0GLIBC_2.34\0GLIBC_2.4\0"), Some("GLIBC_2.34"));
        assert_eq!(too_new(b"\0GLIBC_2.17\0GLIBC_ABI_DT_RELR\0"), Some("GLIBC_ABI_DT_RELR"));
    }
}
