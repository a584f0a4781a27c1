//! The log, on standard error.

use std::io::{IsTerminal, Write};

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt;
use tracing_subscriber::fmt::FormatFields;

const MAX_WAITING_LINES: usize = 8192;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    /// For reading
    Text,
    /// One object a line
    Json,
}

/// The text without the characters by which a file's or class's name could command the terminal or start a line.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}'), " ")
}

/// Prints one line for the user on standard error. If that is closed, the line is lost and the work goes on.
pub fn say(line: &str) {
    writeln!(std::io::stderr(), "{}", printable(line)).ok();
}

/// Writes a message and its fields as [`printable`] text.
fn printable_fields() -> impl for<'a> FormatFields<'a> {
    let fields = fmt::format::debug_fn(|writer, field, value| match (field.name(), printable(&format!("{value:?}"))) {
        ("message", text) => writer.write_str(&text),
        (name, text) => write!(writer, "{name}={text}"),
    });
    fields.delimited(" ")
}

/// Starts a command's log, which has no times. A line that can't be written is lost: reporting that would panic.
pub fn start() {
    let log = fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    log.fmt_fields(printable_fields()).without_time().init();
}

/// Starts the server's log, which is written out when the guard is dropped. If nobody reads it, lines are lost and requests go on.
pub fn start_serving(format: Option<LogFormat>) -> WorkerGuard {
    let (writer, guard) =
        NonBlockingBuilder::default().buffered_lines_limit(MAX_WAITING_LINES).finish(std::io::stderr());
    let log = fmt().with_writer(writer).with_target(false).log_internal_errors(false);
    match format.unwrap_or(if std::io::stderr().is_terminal() { LogFormat::Text } else { LogFormat::Json }) {
        LogFormat::Text => log.fmt_fields(printable_fields()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    guard
}
