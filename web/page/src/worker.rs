//! Jobs for a worker, by way of `static/leeway/line.js`.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, AbortSignal};

use crate::status::Task;

#[wasm_bindgen(raw_module = "../line.js")]
extern "C" {
    pub type Line;

    /// `script` lies beside `line.js`.
    #[wasm_bindgen(constructor)]
    pub fn new(script: &str) -> Line;

    #[wasm_bindgen(method, js_name = ask)]
    fn post(this: &Line, job: &str, arguments: &Array, signal: &AbortSignal, on_progress: &Function) -> Promise;

    #[wasm_bindgen(method)]
    pub fn close(this: &Line, why: &str);
}

impl Line {
    /// The answer to a job. If its task ends first, so does the worker. `describe` words the job's progress.
    pub async fn ask(
        &self,
        task: Option<&Task>,
        job: &str,
        arguments: &[JsValue],
        describe: fn(String) -> String,
    ) -> Result<JsValue, String> {
        let signal = task.map_or_else(|| AbortController::new().unwrap_throw().signal(), |task| task.signal.clone());
        let shown = task.cloned();
        let on_progress = Closure::<dyn Fn(String, u32, u32)>::new(move |what, done, all| {
            shown.as_ref().into_iter().zip([describe(what)]).for_each(|(task, what)| task.progress(&what, done, all));
        });
        let answer = self.post(job, &arguments.iter().collect(), &signal, on_progress.as_ref().unchecked_ref());
        JsFuture::from(answer).await.map_err(|why| {
            let refused = || "The browser didn't let the work start.".into();
            why.as_string().unwrap_or_else(refused)
        })
    }

    /// As [`Self::ask`], for a job that answers with text.
    pub async fn ask_text(&self, task: Option<&Task>, job: &str, arguments: &[JsValue]) -> Result<String, String> {
        Ok(self.ask(task, job, arguments, |what| what).await?.as_string().unwrap_or_default())
    }
}

/// One job of `static/leeway/chore-worker.js`, in a worker of its own.
pub async fn chore(job: &str, arguments: &[JsValue]) -> Result<JsValue, String> {
    let line = Line::new("chore-worker.js");
    let answer = line.ask(None, job, arguments, |what| what).await;
    line.close("");
    answer
}
