//! Values, errors and callbacks, on their way between Rust and JavaScript.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = JSON)]
    fn parse(text: &str) -> JsValue;

    #[wasm_bindgen(js_namespace = JSON, catch)]
    fn stringify(value: &JsValue) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(js_name = Error)]
    type Exception;

    #[wasm_bindgen(constructor, js_class = Error)]
    fn new(message: &str, options: &JsValue) -> Exception;

    pub type Progress;

    #[wasm_bindgen(method)]
    fn call(this: &Progress, receiver: &JsValue, ended: f64, runs: f64);

    pub type KeepGoing;

    #[wasm_bindgen(method)]
    fn call(this: &KeepGoing, receiver: &JsValue, states: f64) -> JsValue;
}

/// `undefined` stands for the default.
pub fn from_js<T: DeserializeOwned + Default>(value: &JsValue) -> Result<T, JsValue> {
    let Some(text) = stringify(value)? else {
        return Ok(T::default());
    };
    // By way of a `Value`, so that the message has no place in a text that the caller never saw.
    let parsed = serde_json::from_str(&text).and_then(serde_json::from_value);
    parsed.map_err(|error| JsError::new(&format!("an argument is wrong: {error}")).into())
}

pub fn to_js(value: &Value) -> JsValue {
    parse(&value.to_string())
}

/// Errors in the files are its `cause`, as `check` reports them.
pub fn exception(error: flowlock::Error) -> JsValue {
    let options = match &error {
        flowlock::Error::Input { report, .. } => json!({ "cause": report }),
        _ => json!({}),
    };
    Exception::new(&error.to_string(), &to_js(&options)).into()
}

pub fn answer(result: Result<Value, flowlock::Error>) -> Result<JsValue, JsValue> {
    result.map(|value| to_js(&value)).map_err(exception)
}

pub fn telling(progress: Option<Progress>) -> impl Fn(u64, u64) + Sync {
    move |ended, runs| {
        if let Some(progress) = &progress {
            progress.call(&JsValue::UNDEFINED, ended as f64, runs as f64);
        }
    }
}

pub fn asking(keep_going: Option<KeepGoing>) -> impl Fn(u64) -> bool {
    move |states| {
        let ask = |callback: &KeepGoing| callback.call(&JsValue::UNDEFINED, states as f64);
        keep_going.as_ref().map(ask) != Some(JsValue::FALSE)
    }
}
