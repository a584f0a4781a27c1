//! The log, on standard error.

use std::io::{IsTerminal, Write};

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::fmt;

const MOST_WAITING_LINES: usize = 8192;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    /// For reading
    Text,
    /// One object a line
    Json,
}

/// Prints a line for the user on standard error. If that is closed, the line is lost and the work goes on.
pub fn say(line: &str) {
    writeln!(std::io::stderr(), "{line}").ok();
}

/// A command's, which has no times.
pub fn start() {
    fmt().with_writer(std::io::stderr).with_target(false).without_time().init();
}

/// The server's, which is written out when the guard is dropped. If nobody reads it, lines are lost and requests go on.
pub fn start_serving(format: Option<LogFormat>) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MOST_WAITING_LINES).finish(std::io::stderr());
    let log = fmt().with_writer(writer).with_target(false).log_internal_errors(false);
    match format.unwrap_or(if std::io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json }) {
        LogFormat::Text => log.init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    guard
}
