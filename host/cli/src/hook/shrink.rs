//! Making a large payload fit a frame while it stays JSON.

/// Ids and paths fit within even the last of these.
const LONGEST_STRINGS: [usize; 3] = [64 << 10, 4 << 10, 512];
/// The most that a byte grows when it is put in a JSON string.
const WORST_ESCAPE: usize = 6;

/// `most` counts the payload's bytes as a JSON string. What has too few long strings loses its end.
pub fn to_fit(mut payload: String, most: usize) -> String {
    let fits = |text: &str| {
        text.len() * WORST_ESCAPE < most
            || (text.len() < most && serde_json::to_string(text).is_ok_and(|sent| sent.len() <= most))
    };
    for longest in LONGEST_STRINGS {
        if fits(&payload) {
            return payload;
        }
        payload = cut_strings(&payload, longest);
    }
    if !fits(&payload) {
        payload.truncate(payload.floor_char_boundary(most / WORST_ESCAPE - 1));
    }
    payload
}

/// It scans and does not parse, since agents write half characters that a parser refuses.
fn cut_strings(mut rest: &str, longest: usize) -> String {
    let mut kept = String::new();
    while let Some((before, string)) = rest.split_once('"') {
        let Some(end) = closing_quote(string) else { break };
        let cut = if end > longest { whole_characters(string, longest).min(end) } else { end };
        kept.extend([before, "\"", &string[..cut], if cut < end { "…\"" } else { "\"" }]);
        rest = &string[end + 1..];
    }
    kept + rest
}

fn closing_quote(string: &str) -> Option<usize> {
    let is_bare = |at: &usize| string[..*at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
    string.match_indices('"').map(|(at, _)| at).find(is_bare)
}

/// The first place from `least` on that splits no character, escape or surrogate pair.
fn whole_characters(string: &str, least: usize) -> usize {
    let mut at = 0;
    while at < least {
        at += match string.as_bytes()[at..] {
            [b'\\', b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _, b'\\', b'u', ..] => 12,
            [b'\\', b'u', ..] => 6,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    string.ceil_char_boundary(at)
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn long_strings_are_cut_between_characters_and_the_rest_is_kept() {
        for unit in ["x", "é", r"\\", r#"\""#, r"\n", r"\u00e9", r"\ud83d\ude00"] {
            for padding in 0..12 {
                let long = "p".repeat(padding) + &unit.repeat(20_000);
                let whole = format!(r#"{{"output":["{long}"],"session":"s1"}}"#);
                let sent = to_fit(whole, 16_000);
                assert!(serde_json::to_string(&sent).unwrap().len() <= 16_000);
                let json: Value = serde_json::from_str(&sent).unwrap();
                assert_eq!(json["session"], "s1");
                assert!(json["output"][0].as_str().unwrap().ends_with('…'));
            }
        }
    }

    #[test]
    fn what_fits_is_unchanged_and_what_is_no_json_loses_its_end() {
        let fitting = format!("\"{}\"", "x".repeat(100_000));
        assert_eq!(to_fit(fitting.clone(), 101_000), fitting);
        assert_eq!(to_fit("\0".repeat(1000), 600), "\0".repeat(99));
    }
}
