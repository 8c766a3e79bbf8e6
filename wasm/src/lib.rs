//! The `flowlock` crate for JavaScript. It only converts values: `json.d.ts` has their types.

mod convert;
mod project;
mod session;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as Json from "./json.js";"#;
