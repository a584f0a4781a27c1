//! The log, on standard error.

use std::io::IsTerminal;

use tracing_subscriber::fmt;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    /// For reading
    Text,
    /// One object a line
    Json,
}

/// A command's, which has no times.
pub fn start() {
    fmt().with_writer(std::io::stderr).with_target(false).without_time().init();
}

/// The server's.
pub fn start_serving(format: Option<LogFormat>) {
    let log = fmt().with_writer(std::io::stderr).with_target(false);
    match format.unwrap_or(if std::io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json }) {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
}
