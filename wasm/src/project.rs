//! The commands.

use serde_json::json;
use wasm_bindgen::prelude::*;

use crate::convert::{KeepGoing, Progress, answer, asking, exception, from_js, telling, to_js};
use crate::session::Session;

/// Files in memory, on which the commands run. The standard library is always there too.
///
/// A request that gives no result throws an `Error`. If the files are at fault, its `cause` is the
/// report of `check`.
#[wasm_bindgen]
#[derive(Default)]
pub struct Project(flowlock::Project);

#[wasm_bindgen]
impl Project {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds or replaces a file. Its name says what it is read as.
    pub fn insert(&mut self, path: &str, text: String) {
        self.0.insert(path, text);
    }

    /// A copy of the project whose commands also get these flags, such as `max_memory`.
    #[wasm_bindgen(js_name = withFlags)]
    pub fn with_flags(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Json.Flags")] flags: JsValue,
    ) -> Result<Project, JsValue> {
        self.0
            .with_flags(&from_js(&flags)?)
            .map(Self)
            .map_err(exception)
    }

    /// The report of `flowlock check`.
    #[wasm_bindgen(unchecked_return_type = "Json.Check")]
    pub fn check(
        &self,
        targets: Vec<String>,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Combine")] combine: JsValue,
    ) -> Result<JsValue, JsValue> {
        answer(self.0.check(&targets, &from_js(&combine)?))
    }

    /// The machine that `flowlock compile` prints.
    #[wasm_bindgen(unchecked_return_type = "Json.Machine")]
    pub fn compile(
        &self,
        workflow: &str,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Combine")] combine: JsValue,
    ) -> Result<JsValue, JsValue> {
        answer(self.0.compile(workflow, &from_js(&combine)?))
    }

    /// The report of `flowlock simulate`.
    #[wasm_bindgen(unchecked_return_type = "Json.Simulation")]
    pub fn simulate(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Json.Request")] request: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Sampling")] sampling: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Progress")] progress: Option<Progress>,
    ) -> Result<JsValue, JsValue> {
        let (request, sampling) = (from_js(&request)?, from_js(&sampling)?);
        answer(self.0.simulate(&request, sampling, telling(progress)))
    }

    /// The report of `flowlock verify`. The search ends early if `keep_going` gives `false`.
    #[wasm_bindgen(unchecked_return_type = "Json.Verification")]
    pub fn verify(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Json.Request")] request: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Search")] search: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.KeepGoing")] keep_going: Option<
            KeepGoing,
        >,
    ) -> Result<JsValue, JsValue> {
        let (request, search) = (from_js(&request)?, from_js(&search)?);
        answer(self.0.verify(&request, &search, asking(keep_going)))
    }

    /// The reports of `flowlock compare`, on these workflows or else on the standard ones.
    #[wasm_bindgen(unchecked_return_type = "{ json: Json.Comparison; html: string }")]
    pub fn compare(
        &self,
        workflows: Vec<String>,
        #[wasm_bindgen(unchecked_param_type = "Json.Request")] request: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Sampling")] sampling: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Progress")] progress: Option<Progress>,
    ) -> Result<JsValue, JsValue> {
        let (request, sampling) = (from_js(&request)?, from_js(&sampling)?);
        let compared = (self.0).compare(&workflows, &request, sampling, telling(progress));
        answer(compared.map(|it| json!({ "json": it.json, "html": it.html })))
    }

    /// The definitions in these files and in the standard library.
    #[wasm_bindgen(unchecked_return_type = "Json.Outline")]
    pub fn outline(&self, paths: Vec<String>) -> JsValue {
        to_js(&self.0.outline(&paths))
    }

    /// The request's machine, with what a drawing of it needs.
    #[wasm_bindgen(unchecked_return_type = "Json.Diagram")]
    pub fn diagram(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Json.Request")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        answer(self.0.diagram(&from_js(&request)?))
    }

    /// The request's tasks, with their edges and where each stands.
    #[wasm_bindgen(js_name = taskGraph, unchecked_return_type = "Json.TaskGraph")]
    pub fn task_graph(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Json.Request")] request: JsValue,
    ) -> Result<JsValue, JsValue> {
        answer(self.0.task_graph(&from_js(&request)?))
    }

    /// The report of `flowlock audit`. With a request, the log is held against its workflow.
    #[wasm_bindgen(unchecked_return_type = "Json.Audit")]
    pub fn audit(
        &self,
        logs: Vec<String>,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.LogOptions")] options: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.Request")] against: JsValue,
    ) -> Result<JsValue, JsValue> {
        let against: Option<_> = from_js(&against)?;
        answer(self.0.audit(&logs, &from_js(&options)?, against.as_ref()))
    }

    /// The workflow that `flowlock audit --emit wf` learns from a log, as `.wf` text.
    pub fn learn(
        &self,
        logs: Vec<String>,
        #[wasm_bindgen(unchecked_optional_param_type = "Json.LogOptions")] options: JsValue,
    ) -> Result<String, JsValue> {
        self.0.learn(&logs, &from_js(&options)?).map_err(exception)
    }

    /// The words that fit at a place. Lines and columns count from 1, and columns count code points.
    #[wasm_bindgen(unchecked_return_type = "Json.Completion | null")]
    pub fn complete(&self, path: &str, line: usize, column: usize) -> JsValue {
        to_js(&self.0.complete(path, line, column))
    }

    /// What there is to say about the name or the keyword at a place.
    #[wasm_bindgen(unchecked_return_type = "Json.Hover | null")]
    pub fn hover(&self, path: &str, line: usize, column: usize) -> JsValue {
        to_js(&self.0.hover(path, line, column))
    }

    /// A run of the request's scenario, before its first step.
    pub fn session(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Json.Request")] request: JsValue,
    ) -> Result<Session, JsValue> {
        let session = self.0.session(&from_js(&request)?);
        session.map(Session::from).map_err(exception)
    }
}
