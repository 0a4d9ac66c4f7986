//! Ages and dates as users write them, and times as the wire has them: milliseconds since 1970.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

pub fn now() -> u64 {
    ago(Duration::ZERO)
}

pub fn ago(age: Duration) -> u64 {
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    since_1970.saturating_sub(age).as_millis() as u64
}

/// The last moment that is older than an age or a date.
pub fn parse_cutoff(text: &str) -> Result<u64, String> {
    let Some(time) = parse_date(text.trim()) else { return parse_age(text).map(ago) };
    match u64::try_from(time.as_millisecond() - 1).unwrap_or(0) {
        // A slip in the year would select every conversation.
        cutoff if cutoff > now() => Err("that date is in the future".into()),
        cutoff => Ok(cutoff),
    }
}

/// Without an offset it is in the user's time zone, and without a time it is the start of that day.
fn parse_date(text: &str) -> Option<Timestamp> {
    let local = || TimeZone::system().to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse().ok().or_else(local)
}

fn parse_age(text: &str) -> Result<Duration, String> {
    let text = text.to_lowercase();
    // Whoever means six months by `6m` would lose all but the last six minutes.
    if text.split(|letter: char| !letter.is_alphabetic()).any(|unit| unit == "m") {
        return Err("`m` could be minutes or months; write `min` or `months`".into());
    }
    humantime::parse_duration(&text).map_err(|_| {
        "give a number and a unit, such as 12h, 14d or 6months, or a date, such as 2026-01-31".into()
    })
}
