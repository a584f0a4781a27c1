//! A few threads that run a network, each taking the requests of one size that are waiting as a batch.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use tract_onnx::prelude::Tensor;

use super::Network;
use crate::panic_guard::catch_panic;

/// Threads that feed a GPU, each on a stream of its own, so that one's copies and launches hide behind another's
/// arithmetic.
pub const STREAMS: usize = 3;
/// The most pictures in a batch. Each stream keeps memory on the GPU for as many.
pub const MAX_BATCHED: usize = 4;

struct BatchJob {
    inputs: Vec<Tensor>,
    reply: mpsc::Sender<Result<Vec<Tensor>>>,
}

#[derive(Default)]
struct Pending {
    jobs: VecDeque<BatchJob>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Pending>,
    changed: Condvar,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Pending> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The oldest job and those of its shapes, `max_batch` in all. It never waits for a batch to fill.
    fn next_batch(&self, max_batch: usize) -> Option<Vec<BatchJob>> {
        let waited = self.changed.wait_while(self.queue(), |queue| queue.jobs.is_empty() && !queue.is_closed);
        let jobs = &mut waited.unwrap_or_else(PoisonError::into_inner).jobs;
        let mut batch = vec![jobs.pop_front()?];
        let alike =
            |a: &BatchJob, b: &BatchJob| a.inputs.iter().map(Tensor::shape).eq(b.inputs.iter().map(Tensor::shape));
        while batch.len() < max_batch
            && let Some(place) = jobs.iter().position(|job| alike(job, &batch[0]))
        {
            batch.extend(jobs.remove(place));
        }
        Some(batch)
    }
}

pub struct Batcher {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl Batcher {
    /// Starts `count` threads, each with its own `runner()`. With `max_batch` above 1, the first axis of every input and
    /// output must count the pictures.
    pub fn start<R>(count: usize, max_batch: usize, runner: impl Fn() -> Result<R>) -> Result<Self>
    where
        R: FnMut(Vec<Tensor>) -> Result<Vec<Tensor>> + Send + 'static,
    {
        let mut batcher = Self { shared: Arc::default(), threads: Vec::new() };
        for _ in 0..count {
            let shared = batcher.shared.clone();
            let mut run = runner()?;
            batcher.threads.push(std::thread::Builder::new().spawn(move || {
                while let Some(batch) = shared.next_batch(max_batch) {
                    let (inputs, replies): (Vec<_>, Vec<_>) =
                        batch.into_iter().map(|job| (job.inputs, job.reply)).unzip();
                    match catch_panic(|| run_batch(inputs, &mut run)) {
                        Ok(outputs) => replies.iter().zip(outputs).for_each(|(reply, own)| drop(reply.send(Ok(own)))),
                        Err(why) => replies.iter().for_each(|reply| drop(reply.send(Err(anyhow!("{why:#}"))))),
                    }
                }
            })?);
        }
        Ok(batcher)
    }

    fn submit(&self, jobs: Vec<Vec<Tensor>>) -> Vec<mpsc::Receiver<Result<Vec<Tensor>>>> {
        let mut queue = self.shared.queue();
        let submit = |inputs| {
            let (reply, answer) = mpsc::channel();
            queue.jobs.push_back(BatchJob { inputs, reply });
            self.shared.changed.notify_one();
            answer
        };
        jobs.into_iter().map(submit).collect()
    }
}

impl Network for Batcher {
    fn run(&self, inputs: Vec<Tensor>) -> Result<Vec<Tensor>> {
        Ok(self.run_all(vec![inputs])?.remove(0))
    }

    fn run_all(&self, jobs: Vec<Vec<Tensor>>) -> Result<Vec<Vec<Tensor>>> {
        self.submit(jobs).iter().map(|answer| answer.recv()?).collect()
    }
}

impl Drop for Batcher {
    /// Waits for the threads, which must let go of the GPU before the process's exit unloads its libraries.
    fn drop(&mut self) {
        self.shared.queue().is_closed = true;
        self.shared.changed.notify_all();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Each job's outputs, from one run on their stacked inputs.
fn run_batch(
    mut jobs: Vec<Vec<Tensor>>,
    mut run: impl FnMut(Vec<Tensor>) -> Result<Vec<Tensor>>,
) -> Result<Vec<Vec<Tensor>>> {
    if jobs.len() == 1 {
        return Ok(vec![run(jobs.remove(0))?]);
    }
    let stack = |place: usize| Tensor::stack_tensors(0, &jobs.iter().map(|job| &job[place]).collect::<Vec<_>>());
    let outputs = run((0..jobs[0].len()).map(stack).collect::<Result<_>>()?)?;
    (0..jobs.len()).map(|job| outputs.iter().map(|output| output.slice(0, job, job + 1)).collect()).collect()
}

#[cfg(test)]
mod tests {
    use leeway_vision::plans::typed;
    use safetensors::SafeTensors;
    use tract_onnx::prelude::{IntoRunnable, IntoTensor, TValue};

    use super::*;
    use crate::model::runtime::{GraphSource, Runtime, floats};
    use crate::model::{detr_graph, seeded};

    #[test]
    fn each_picture_of_a_batch_gets_what_detr_gives_it_alone() {
        let weights = seeded::detr(0).unwrap();
        let graph = detr_graph::graph(&SafeTensors::deserialize(&weights).unwrap(), 2).unwrap();
        let job = |wave: f32| {
            let pixels: Vec<f32> = (0..3 * 40 * 70).map(|place| (wave * place as f32).sin() + wave).collect();
            let positions = Tensor::from_shape(&[1, 2, 3, 256], &detr_graph::positions(2, 3)).unwrap();
            vec![Tensor::from_shape(&[1, 3, 40, 70], &pixels).unwrap(), positions]
        };
        let jobs = [0.01, 0.7, -2.0].map(job);
        let batched = typed(&graph).unwrap().into_optimized().unwrap().into_runnable().unwrap();
        let run = |inputs: Vec<Tensor>| {
            Ok(batched
                .run(inputs.into_iter().map(TValue::from).collect())?
                .into_iter()
                .map(IntoTensor::into_tensor)
                .collect())
        };
        let found = run_batch(jobs.to_vec(), run).unwrap();
        let alone = Runtime::Tract.compile(&graph, GraphSource::BuiltIn).unwrap();
        for (own, job) in jobs.into_iter().enumerate() {
            let expected = floats(&alone.run(job).unwrap()).unwrap();
            for (place, found) in found.iter().map(|found| floats(found).unwrap()).enumerate() {
                let near =
                    found.len() == expected.len() && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-3);
                assert_eq!(near, place == own);
            }
        }
    }

    fn row(value: f32, width: usize) -> Vec<Tensor> {
        vec![Tensor::from_shape(&[1, width], &vec![value; width]).unwrap()]
    }

    #[test]
    fn waiting_jobs_of_one_size_run_together_and_a_panic_costs_one_batch() {
        let ((started, seen), (release, gate)) = (mpsc::channel(), mpsc::channel());
        let gate = Arc::new(Mutex::new(gate));
        let runner = || {
            let (started, gate) = (started.clone(), gate.clone());
            move |inputs: Vec<Tensor>| {
                started.send(inputs[0].shape().to_vec()).unwrap();
                gate.lock().unwrap().recv().unwrap();
                assert_ne!(inputs[0].shape()[1], 9, "on purpose");
                Ok(inputs)
            }
        };
        let batcher = Batcher::start(1, 3, || Ok(runner())).unwrap();
        let broken = batcher.submit(vec![row(0.0, 9)]).remove(0);
        assert_eq!(seen.recv().unwrap(), [1, 9]);
        let jobs = [(1.0, 2), (2.0, 5), (3.0, 2), (4.0, 2), (5.0, 2), (6.0, 5)];
        let answers = batcher.submit(jobs.map(|(value, width)| row(value, width)).into());
        (0..4).for_each(|_| release.send(()).unwrap());
        assert!(broken.recv().unwrap().unwrap_err().to_string().contains("on purpose"));
        for (answer, (value, width)) in answers.iter().zip(jobs) {
            assert_eq!(answer.recv().unwrap().unwrap(), row(value, width));
        }
        assert_eq!(seen.try_iter().collect::<Vec<_>>(), [[3, 2], [2, 5], [1, 2]]);
    }
}
