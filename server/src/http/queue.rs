//! A bounded queue in front of worker threads, which keeps heavy work off the async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::error::ApiError;

/// Requests that may wait behind those that are running.
const MOST_WAITING: usize = 32;

type Job = Box<dyn FnOnce() + Send>;

pub struct Queue {
    places: Arc<Semaphore>,
    jobs: mpsc::Sender<Job>,
}

/// A place in the queue, taken before the request's body is read.
pub struct Place {
    permit: OwnedSemaphorePermit,
    jobs: mpsc::Sender<Job>,
}

impl Queue {
    pub fn start(workers: usize) -> std::io::Result<Self> {
        let (jobs, waiting) = mpsc::channel::<Job>();
        let waiting = Arc::new(Mutex::new(waiting));
        for waiting in vec![waiting; workers] {
            let jobs = std::iter::from_fn(move || waiting.lock().ok()?.recv().ok());
            // A job that panics drops its reply, so only its own caller hears of it.
            std::thread::Builder::new().spawn(|| jobs.for_each(|job| drop(catch_unwind(AssertUnwindSafe(job)))))?;
        }
        Ok(Self { places: Arc::new(Semaphore::new(MOST_WAITING + workers)), jobs })
    }

    pub fn join(&self) -> Result<Place, ApiError> {
        let full = |_| {
            ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                format!("{MOST_WAITING} requests are waiting; try again shortly"),
            )
        };
        Ok(Place { permit: self.places.clone().try_acquire_owned().map_err(full)?, jobs: self.jobs.clone() })
    }
}

impl Place {
    /// Runs `work` in its turn, unless the caller has gone by then.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let (Self { permit, jobs }, (reply, answer)) = (self, oneshot::channel());
        let job = move || {
            if !reply.is_closed() {
                let result = work();
                drop((permit, reply.send(result)));
            }
        };
        // If the worker is gone, the job is dropped with its reply, which the next line reports.
        drop(jobs.send(Box::new(job)));
        answer.await.map_err(|_| anyhow::anyhow!("the request failed inside Leeway; the server's log has the cause"))?
    }
}

#[cfg(test)]
mod tests {
    use axum::response::IntoResponse;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_and_a_panic_costs_one_request() {
        let queue = Queue::start(1).unwrap();
        let mut places: Vec<Place> = (0..=MOST_WAITING).map(|_| queue.join().unwrap()).collect();
        assert_eq!(queue.join().err().unwrap().into_response().status(), StatusCode::TOO_MANY_REQUESTS);
        assert!(places.pop().unwrap().run::<()>(|| panic!("on purpose")).await.is_err());
        assert_eq!(places.pop().unwrap().run(|| Ok(7)).await.unwrap(), 7);
        assert!(queue.join().is_ok());
    }
}
