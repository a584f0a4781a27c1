//! Takes connections, times out slow ones, and drains them at the end.

use std::pin::pin;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, ensure};
use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::{App, Limits};

/// Further connections wait in the system's backlog.
const MAX_CONNECTIONS: usize = 4096;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// At the end, an open connection gets this long to begin a request that may already be on its way.
const LAST_CALL: Duration = Duration::from_secs(1);
/// How long the rest of a refused body is read and thrown away.
const LINGER: Duration = Duration::from_secs(5);

/// Serves until SIGTERM or Ctrl-C, and then until the requests that were taken are answered. A second signal ends it at once.
pub async fn serve(listener: std::net::TcpListener, router: Router, app: &App, limits: Limits) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let (ending, has_ended) = watch::channel(());
    let mut open = JoinSet::new();
    let mut signals = StopSignals::new()?;
    let talk = |stream: TcpStream| serve_connection(stream, router.clone(), limits.patience(), has_ended.clone());
    loop {
        tokio::select! {
            () = signals.next() => break,
            Some(_) = open.join_next() => {}
            accepted = listener.accept(), if open.len() < MAX_CONNECTIONS => match accepted {
                Ok((stream, _)) => drop(open.spawn(talk(stream))),
                Err(why) => {
                    tracing::warn!("can't take a connection: {why}");
                    sleep(Duration::from_millis(100)).await;
                }
            },
        }
    }
    app.is_draining.store(true, Ordering::Relaxed);
    // Closing the listener would reset the connections in its backlog, whose callers have sent their requests.
    let listener = listener.into_std()?;
    let backlog: Vec<_> = std::iter::from_fn(|| listener.accept().ok()).take(MAX_CONNECTIONS).collect();
    drop(listener);
    for (stream, _) in backlog {
        stream.set_nonblocking(true)?;
        open.spawn(talk(TcpStream::from_std(stream)?));
    }
    tracing::info!(connections = open.len(), "draining");
    ending.send_replace(());
    tokio::select! {
        () = async { while open.join_next().await.is_some() {} } => {}
        () = signals.next() => {}
        () = sleep(Duration::from_secs(limits.drain_timeout.into())) => {}
    }
    ensure!(open.is_empty(), "stopped with {} connections still open", open.len());
    Ok(())
}

async fn serve_connection(stream: TcpStream, router: Router, patience: Duration, mut has_ended: watch::Receiver<()>) {
    drop(stream.set_nodelay(true));
    let mut stream = TimeoutStream::new(stream);
    stream.set_write_timeout(Some(patience));
    let mut stream = pin!(stream);
    let was_idle = {
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEAD_BYTES);
        let mut connection =
            pin!(builder.serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router)));
        tokio::select! {
            outcome = &mut connection => outcome.is_err_and(|why| why.is_timeout()),
            () = async { drop(has_ended.changed().await); sleep(LAST_CALL).await } => {
                connection.as_mut().graceful_shutdown();
                drop(connection.await);
                true
            }
        }
    };
    // To close on a caller who is still sending would reset the connection, and they would never read the refusal.
    if !was_idle {
        drop(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await);
    }
}

/// The signals that ask the process to end. None is lost between two waits.
#[cfg(unix)]
struct StopSignals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl StopSignals {
    fn new() -> std::io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(windows)]
struct StopSignals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl StopSignals {
    fn new() -> std::io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
