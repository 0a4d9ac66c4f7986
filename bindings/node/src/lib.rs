//! The Node addon: one function from request JSON to a promise of reply JSON.

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Result, Task};
use napi_derive::napi;

pub struct Call {
    request: String,
}

impl Task for Call {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        // The process may have a host's database open through `node:sqlite`.
        Ok(session_delete::call_beside_other_sqlite(&self.request))
    }

    fn resolve(&mut self, _: Env, reply: String) -> Result<String> {
        Ok(reply)
    }
}

/// Runs a request on Node's thread pool.
#[napi]
pub fn call(request: String) -> AsyncTask<Call> {
    AsyncTask::new(Call { request })
}
