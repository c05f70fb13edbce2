//! Times, without a calendar library in every component.

/// Milliseconds since the Unix epoch.
pub type Millis = u64;

/// The time by the host's clock.
pub fn now() -> Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Millis)
}

/// Reads a time such as `2026-12-25T08:41:57.228Z`. `None` if it is malformed or before 1970.
pub fn rfc3339(text: &str) -> Option<Millis> {
    let (stamp, rest) = text.as_bytes().split_at_checked(19)?;
    let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, b'T' | b't' | b' ', h1, h2, b':', n1, n2, b':', s1, s2] =
        *stamp
    else {
        return None;
    };
    let days =
        days_since_epoch(number(&[y1, y2, y3, y4], 9999)?, number(&[m1, m2], 12)?, number(&[d1, d2], 31)?)?;
    let minutes = (days * 24 + number(&[h1, h2], 23)?) * 60 + number(&[n1, n2], 59)?;
    let (fraction, zone) = match rest {
        [b'.', rest @ ..] => rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?),
        _ => (&[][..], rest),
    };
    let millis = number(&[0, 1, 2].map(|place| fraction.get(place).copied().unwrap_or(b'0')), 999)?;
    let offset = match *zone {
        [b'Z' | b'z'] => 0,
        [sign @ (b'+' | b'-'), h1, h2, b':', n1, n2] => {
            (number(&[h1, h2], 23)? * 60 + number(&[n1, n2], 59)?) * if sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    (((minutes - offset) * 60 + number(&[s1, s2], 60)?) * 1000 + millis).try_into().ok()
}

fn number(digits: &[u8], most: i64) -> Option<i64> {
    let add = |sum, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + i64::from(digit - b'0'));
    digits.iter().try_fold(0, add).filter(|&value| value <= most)
}

fn days_since_epoch(year: i64, month: i64, day: i64) -> Option<i64> {
    let leap_days_through = |year: i64| year / 4 - year / 100 + year / 400;
    let february = 28 + leap_days_through(year) - leap_days_through(year - 1);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (length, earlier) = lengths[..month as usize].split_last()?;
    let years = (year - 1970) * 365 + leap_days_through(year - 1) - leap_days_through(1969);
    (1..=*length).contains(&day).then(|| years + earlier.iter().sum::<i64>() + day - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_offsets_and_leap_days_are_read() {
        assert_eq!(rfc3339("1970-01-01T00:00:00Z"), Some(0));
        assert_eq!(rfc3339("2026-12-25T08:45:53.703Z"), Some(1_798_188_353_703));
        assert_eq!(rfc3339("2026-12-25t10:15:53.703999999+01:30"), Some(1_798_188_353_703));
        assert_eq!(rfc3339("2024-02-29 19:00:00.5-05:00"), Some(1_709_251_200_500));
    }

    #[test]
    fn what_is_no_time_is_refused() {
        let texts = [
            "",
            "2026-12-25T08:45:53",
            "2025-02-29T00:00:00Z",
            "2026-00-01T00:00:00Z",
            "1969-12-31T23:59:59Z",
        ];
        assert_eq!(texts.map(rfc3339), [None; 5]);
    }
}
