//! Single steps.

use wasm_bindgen::prelude::*;

use crate::convert::{exception, from_js, to_js};

/// A list of steps, and a position in it.
#[wasm_bindgen]
pub struct Session(flowlock::Session);

impl From<flowlock::Session> for Session {
    fn from(session: flowlock::Session) -> Self {
        Self(session)
    }
}

#[wasm_bindgen]
impl Session {
    /// Takes a step at the position, in place of all the steps after it.
    pub fn step(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "Json.Deed")] step: JsValue,
    ) -> Result<(), JsValue> {
        self.0.step(&from_js(&step)?).map_err(exception)
    }

    /// Removes the step before the position, and all the steps after it.
    pub fn undo(&mut self) {
        self.0.undo();
    }

    /// Replaces the steps with those of the simulated run with this seed, and goes to the start.
    pub fn follow(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "number")] seed: JsValue,
    ) -> Result<(), JsValue> {
        self.0.follow(from_js(&seed)?);
        Ok(())
    }

    /// Goes to just after this many steps, or to the end if there are fewer.
    pub fn seek(&mut self, position: f64) {
        self.0.seek(position as usize);
    }

    /// The store, what each agent believes, and the steps that can come next.
    #[wasm_bindgen(unchecked_return_type = "Json.Moment")]
    pub fn moment(&self) -> JsValue {
        to_js(&self.0.moment())
    }

    /// All the steps in words, and who believes that it holds what, from when to when.
    #[wasm_bindgen(unchecked_return_type = "Json.Timeline")]
    pub fn timeline(&self) -> JsValue {
        to_js(&self.0.timeline())
    }
}
