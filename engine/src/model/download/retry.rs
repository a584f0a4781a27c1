//! Which failures of a download are worth another try, and after how long.

use std::io::ErrorKind;
use std::time::{Duration, SystemTime};

use anyhow::anyhow;
use ureq::http::{HeaderMap, StatusCode, header};

/// A download fails after this many tries in a row that bring nothing new.
pub(super) const MAX_FRUITLESS_TRIES: u32 = 6;
/// A hub that asks for a longer pause fails the download. Hugging Face counts requests over five minutes.
pub(super) const MAX_PAUSE: Duration = Duration::from_secs(600);
const MAX_SILENCE: Duration = Duration::from_secs(60);

/// How long a download waits. Each time doubles with every try in a row that brings nothing new.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// Between tries, unless the hub asks for longer.
    pub pause: Duration,
    /// For a connection or for the next byte, up to a minute.
    pub silence: Duration,
}

impl Default for Patience {
    fn default() -> Self {
        Self { pause: Duration::from_millis(500), silence: Duration::from_secs(10) }
    }
}

impl Patience {
    pub(super) fn doubled(self) -> Self {
        Self { pause: 2 * self.pause, silence: MAX_SILENCE.min(2 * self.silence) }
    }
}

/// Why one try ended without the whole file.
pub(super) enum Failure {
    /// Another may do better, after at least this pause.
    Transient(anyhow::Error, Duration),
    Permanent(anyhow::Error),
}

impl Failure {
    pub fn transient(cause: anyhow::Error) -> Self {
        Self::Transient(cause, Duration::ZERO)
    }

    /// Of a request that got no answer. A certificate that isn't trusted comes as invalid data.
    pub fn of_request(why: ureq::Error) -> Self {
        use ureq::Error::{ConnectProxyFailed, ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
        match why {
            Timeout(_) => Self::transient(anyhow!("the download stalled")),
            Io(why) if why.kind() != ErrorKind::InvalidData => Self::transient(why.into()),
            ConnectProxyFailed(_) | ConnectionFailed | HostNotFound | Protocol(_) => Self::transient(why.into()),
            _ => Self::Permanent(why.into()),
        }
    }

    /// Of an answer that broke off.
    pub fn of_body(why: std::io::Error) -> Self {
        Self::transient(match why.into() {
            ureq::Error::Timeout(_) => anyhow!("the download stalled"),
            other => anyhow!("the download was cut off ({other})"),
        })
    }

    /// Of an answer that isn't the file.
    pub fn of_status(status: StatusCode, headers: &HeaderMap) -> Self {
        let cause = anyhow!("the hub answered {status}");
        let may_pass = matches!(status, StatusCode::REQUEST_TIMEOUT | StatusCode::TOO_MANY_REQUESTS);
        if may_pass || status.is_server_error() {
            Self::Transient(cause, asked_pause(headers, SystemTime::now()).unwrap_or_default())
        } else {
            Self::Permanent(cause)
        }
    }
}

/// By `Retry-After`, in seconds or as a date; or by Hugging Face's `RateLimit: "resolvers";r=0;t=SECONDS`.
fn asked_pause(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let seconds = |text: &str| text.parse().ok().map(Duration::from_secs);
    let date = |text: &str| httpdate::parse_http_date(text).ok();
    if let Some(after) = text(header::RETRY_AFTER.as_str()) {
        // The hub's own clock, since this machine's may be wrong.
        let now = text(header::DATE.as_str()).and_then(date).unwrap_or(now);
        return seconds(after).or_else(|| date(after)?.duration_since(now).ok());
    }
    let limit: Vec<&str> = text("ratelimit")?.split(';').map(str::trim).collect();
    limit.iter().find_map(|field| seconds(field.strip_prefix("t=")?)).filter(|_| limit.contains(&"r=0"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hub_asks_for_a_pause_in_seconds_by_a_date_or_by_its_rate_limit() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:30 GMT").unwrap();
        let later = ("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT");
        for (sent, seconds) in [
            (&[("retry-after", "120")][..], Some(120)),
            (&[later], Some(7)),
            (&[later, ("date", "Sun, 06 Nov 1994 08:49:00 GMT")], Some(37)),
            (&[("retry-after", "Sun, 06 Nov 1994 08:00:00 GMT")], None),
            (&[("retry-after", "-1")], None),
            (&[("ratelimit", r#""resolvers";r=0;t=55"#)], Some(55)),
            (&[("ratelimit", r#""resolvers";r=2999;t=55"#)], None),
        ] {
            let headers = sent.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
            assert_eq!(asked_pause(&headers, now), seconds.map(Duration::from_secs), "{sent:?}");
        }
    }
}
