//! Ages as users write them, and times as the wire has them: milliseconds since 1970.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub fn now() -> u64 {
    ago(Duration::ZERO)
}

pub fn ago(age: Duration) -> u64 {
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    since_1970.saturating_sub(age).as_millis() as u64
}

pub fn parse_age(text: &str) -> Result<Duration, String> {
    let text = text.to_lowercase();
    // Whoever means six months by `6m` would lose all but the last six minutes.
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "m") {
        return Err("`m` could be minutes or months; write `min` or `months`".into());
    }
    humantime::parse_duration(&text)
        .map_err(|_| "give a number and a unit, such as 12h, 14d or 6months".into())
}
