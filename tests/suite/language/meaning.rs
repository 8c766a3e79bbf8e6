//! Makes machines comparable. The unit tests of the exports use it too.

use serde_json::Value;

/// The output of `--emit json` without its places, and with its lists in a fixed order.
pub fn comparable(mut machine: Value) -> Value {
    forget_origins(&mut machine);
    let lists = machine.as_object_mut().unwrap().values_mut();
    for list in lists.filter_map(Value::as_array_mut) {
        list.sort_by_cached_key(Value::to_string);
    }
    machine
}

fn forget_origins(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(forget_origins),
        Value::Object(fields) => {
            fields.shift_remove("origin");
            fields.values_mut().for_each(forget_origins);
        }
        _ => {}
    }
}
