//! Bounded queues in front of worker threads, which keep heavy work off the async threads.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use leeway_engine::batch::Cores;
use leeway_shared::core::runner::Runner;
use rayon::ThreadPoolBuilder;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use super::error::ApiError;

/// The kinds of work, which wait apart so that a plan never sits behind a photo, nor a frame behind a calibration.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    Networks,
    Plans,
    Filters,
    Fits,
}

pub struct Queues([Queue; 4]);

struct Queue {
    places: Arc<Semaphore>,
    /// How many places there are in all.
    size: usize,
    pending: Arc<PendingJobs>,
}

#[derive(Default)]
struct PendingJobs {
    jobs: Mutex<VecDeque<(Caller, Job)>>,
    arrival: Condvar,
}

type Job = Box<dyn FnOnce() + Send>;

/// A place in a queue, taken before the request's body is read.
pub struct QueueSlot {
    permit: OwnedSemaphorePermit,
    pending: Arc<PendingJobs>,
}

/// Whoever waits for a job. As a [`Runner`], it ends long work soon after they have gone.
#[derive(Clone, Default)]
pub struct Caller(Arc<AtomicBool>);

/// Dropped with the request, and then frees its job's place and body if that is still waiting.
struct Waiting(Caller, Arc<PendingJobs>);

impl Queues {
    /// `callers` run networks at once.
    pub fn start(callers: usize, max_waiting: usize) -> std::io::Result<Self> {
        let networks = Queue::new(callers, max_waiting);
        for _ in 0..callers {
            std::thread::Builder::new().spawn(networks.worker())?;
        }
        let pooled = || Queue::with_own_pool(max_waiting);
        Ok(Self([networks, pooled()?, pooled()?, pooled()?]))
    }

    pub fn join(&self, lane: Lane) -> Result<QueueSlot, ApiError> {
        let Queue { places, pending, .. } = &self.0[lane as usize];
        let full =
            |_| ApiError::new(StatusCode::TOO_MANY_REQUESTS, "queue_full", "the queue is full; try again shortly");
        Ok(QueueSlot { permit: places.clone().try_acquire_owned().map_err(full)?, pending: pending.clone() })
    }

    /// Each lane's name, and how many requests are being read, are waiting or are running there.
    pub fn lengths(&self) -> impl Iterator<Item = (&'static str, usize)> {
        ["networks", "plans", "filters", "fits"]
            .into_iter()
            .zip(self.0.iter().map(|it| it.size - it.places.available_permits()))
    }
}

impl Queue {
    fn new(workers: usize, max_waiting: usize) -> Self {
        let size = max_waiting + workers;
        Self { places: Arc::new(Semaphore::new(size)), size, pending: Arc::default() }
    }

    /// With one worker, in a thread pool of its own. A pool finishes each job before it takes another, and a calibration's
    /// last for seconds, whereas the system shares the cores among pools within milliseconds.
    fn with_own_pool(max_waiting: usize) -> std::io::Result<Self> {
        let queue = Self::new(1, max_waiting);
        let pool = ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
        // The pool's threads last as long as what it has spawned.
        pool.map_err(std::io::Error::other)?.spawn(queue.worker());
        Ok(queue)
    }

    /// Takes jobs for ever.
    fn worker(&self) -> impl FnOnce() + Send + 'static {
        let pending = self.pending.clone();
        let jobs = std::iter::from_fn(move || {
            pending.arrival.wait_while(pending.jobs(), |it| it.is_empty()).ok()?.pop_front()
        });
        // A job that panics drops its reply, so only its own caller hears of it.
        || jobs.for_each(|(_, job)| drop(catch_unwind(AssertUnwindSafe(job))))
    }
}

impl PendingJobs {
    fn jobs(&self) -> MutexGuard<'_, VecDeque<(Caller, Job)>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl QueueSlot {
    /// Runs `work` in its turn, unless the caller has gone by then.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(&Caller) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let Self { permit, pending } = self;
        let (reply, answer) = oneshot::channel();
        let waiting = Waiting(Caller::default(), pending);
        let span = tracing::Span::current();
        let caller = waiting.0.clone();
        let job = move || {
            let result = span.in_scope(|| work(&caller));
            drop(permit);
            drop(reply.send(result));
        };
        waiting.1.jobs().push_back((waiting.0.clone(), Box::new(job)));
        waiting.1.arrival.notify_one();
        answer.await.map_err(|_| ApiError::panicked())?
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.0.store(true, Ordering::Relaxed);
        self.1.jobs().retain(|(caller, _)| !caller.has_gone());
    }
}

impl Caller {
    fn has_gone(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Runner for Caller {
    fn run<T: Send>(&self, what: &str, jobs: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        // This unwinds to the worker's loop, and unlike a panic prints nothing.
        Cores.run(what, jobs, |index| if self.has_gone() { resume_unwind(Box::new(())) } else { job(index) })
    }

    fn inner(&self) -> impl Runner + Sync + use<> {
        Cores.inner()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use axum::response::IntoResponse;

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_and_a_panic_costs_one_request() {
        let queues = Queues::start(1, 2).unwrap();
        let mut places: Vec<QueueSlot> = (0..3).map(|_| queues.join(Lane::Plans).unwrap()).collect();
        assert_eq!(queues.join(Lane::Plans).err().unwrap().into_response().status(), StatusCode::TOO_MANY_REQUESTS);
        assert!(queues.join(Lane::Fits).is_ok());
        assert!(places.pop().unwrap().run::<()>(|_| panic!("on purpose")).await.is_err());
        assert_eq!(places.pop().unwrap().run(|_| Ok(7)).await.unwrap(), 7);
        assert!(queues.join(Lane::Plans).is_ok());
    }

    #[tokio::test]
    async fn a_fit_that_holds_all_its_threads_holds_up_no_other_lane() {
        let queues = Queues::start(1, 2).unwrap();
        let threads = rayon::current_num_threads();
        let barrier = Arc::new(std::sync::Barrier::new(threads + 1));
        let held = barrier.clone();
        let hold = move |caller: &Caller| Ok(caller.run("fits", threads, |_| [held.wait(), held.wait()].len()));
        let fit = tokio::spawn(queues.join(Lane::Fits).unwrap().run(hold));
        let meet = || {
            tokio::task::spawn_blocking({
                let barrier = barrier.clone();
                move || barrier.wait()
            })
        };
        meet().await.unwrap();
        for lane in [Lane::Networks, Lane::Plans, Lane::Filters] {
            let squares = queues.join(lane).unwrap().run(|caller| Ok(caller.run("squares", 4, |side| side * side)));
            assert_eq!(squares.await.unwrap(), [0, 1, 4, 9]);
        }
        meet().await.unwrap();
        assert_eq!(fit.await.unwrap().unwrap().len(), threads);
    }

    #[tokio::test]
    async fn work_for_a_caller_who_has_gone_is_dropped_whether_it_waits_or_runs() {
        let queues = Queues::start(1, 2).unwrap();
        let (done, steps) = mpsc::channel();
        let (begun, has_begun) = oneshot::channel();
        let (release, released) = mpsc::channel::<()>();
        let also_done = done.clone();
        let place = || queues.join(Lane::Fits).unwrap();
        let running = tokio::spawn(place().run(move |caller| {
            caller.run("steps", 1, |_| done.send("first").unwrap());
            begun.send(()).unwrap();
            released.recv().unwrap();
            Ok(caller.run("steps", 1, |_| done.send("second").unwrap()))
        }));
        let waiting = tokio::spawn(place().run(move |_| Ok(also_done.send("waiting"))));
        has_begun.await.unwrap();
        for task in [waiting.abort_handle(), running.abort_handle()] {
            task.abort();
        }
        assert!(waiting.await.is_err() && running.await.is_err());
        assert_eq!(queues.lengths().last(), Some(("fits", 1)));
        release.send(()).unwrap();
        assert_eq!(steps.iter().collect::<Vec<_>>(), ["first"]);
    }
}
