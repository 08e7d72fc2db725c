//! Values as JSON, for `returnByValue`. Unlike `JSON.stringify`, this ignores `toJSON`.

use isocov_protocol::{Error, Json};
use isocov_vm::{Failure, JsResult, Object, Throw, Unpacked, Value, Vm, number_to_text};

use crate::domains::wire_string;

const DEEPEST: usize = 1000;
/// As for messages that come in.
const MOST_BYTES: usize = 256 << 20;

struct Writer {
    json: Vec<u8>,
    refusal: Option<&'static str>,
}

pub fn to_json(vm: &mut Vm, value: Value) -> Result<Json, Error> {
    let mut writer = Writer { json: Vec::new(), refusal: None };
    writer.value(vm, value, 0).map_err(|throw| match vm.take_failure(throw) {
        Failure::Terminated(reason) => super::evaluation::terminated(reason),
        Failure::Exception { .. } => {
            Error::server(writer.refusal.unwrap_or("Object couldn't be returned by value"))
        }
    })?;
    let text = String::from_utf8(writer.json).expect("JSON is UTF-8");
    Ok(serde_json::value::RawValue::from_string(text).expect("this is JSON"))
}

impl Writer {
    fn refuse(&mut self, vm: &Vm, reason: &'static str) -> Throw {
        self.refusal = Some(reason);
        vm.throw(Value::UNDEFINED)
    }

    fn write(&mut self, text: &str) {
        self.json.extend_from_slice(text.as_bytes());
    }

    fn value(&mut self, vm: &mut Vm, value: Value, depth: usize) -> JsResult<()> {
        match value.unpack() {
            _ if depth > DEEPEST => {
                return Err(self.refuse(vm, "Object reference chain is too long"));
            }
            _ if self.json.len() > MOST_BYTES => {
                return Err(self.refuse(vm, "Object is too large to be returned by value"));
            }
            Unpacked::Number(number) if number.is_finite() => self.write(&number_to_text(number)),
            Unpacked::Undefined | Unpacked::Null | Unpacked::Number(_) => self.write("null"),
            Unpacked::Boolean(boolean) => self.write(if boolean { "true" } else { "false" }),
            Unpacked::String(string) => {
                serde_json::to_writer(&mut self.json, &wire_string(string.chars(vm)))
                    .expect("a string can be written");
            }
            Unpacked::Symbol(_) | Unpacked::BigInt(_) => return Err(vm.throw(Value::UNDEFINED)),
            Unpacked::Object(object) => self.object(vm, object, depth + 1)?,
        }
        Ok(())
    }

    fn object(&mut self, vm: &mut Vm, object: Object, depth: usize) -> JsResult<()> {
        vm.check_stack()?;
        vm.poll()?;
        let mut separator = "";
        if let Some(array) = object.as_array() {
            self.write("[");
            for index in 0..array.length() {
                self.write(std::mem::replace(&mut separator, ","));
                let element = object.get(vm, index)?;
                self.value(vm, element, depth)?;
            }
            self.write("]");
            return Ok(());
        }
        self.write("{");
        object.for_each_enumerable(
            vm,
            |key| !key.is_symbol(),
            |vm, key, value| {
                let Some(value) = value.defined() else { return Ok(()) };
                self.write(std::mem::replace(&mut separator, ","));
                self.value(vm, key.to_value(vm), depth)?;
                self.write(":");
                self.value(vm, value, depth)
            },
        )?;
        self.write("}");
        Ok(())
    }
}
