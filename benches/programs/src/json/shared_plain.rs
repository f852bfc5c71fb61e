//! JSON values as reference-counted trait objects.

use super::ownership::{Handle, ThreadBound, create_handle};
use crate::checksum::mix_values;
use crate::json::driver::JsonDocument;
use crate::json::parser::ValueFactory;

pub trait Value: ThreadBound {
    fn scale_numbers(&mut self, _factor: f64) {}

    fn hash_value(&self, checksum: u64) -> u64;
}

struct NullValue;

impl Value for NullValue {
    fn hash_value(&self, checksum: u64) -> u64 {
        mix_values(checksum, [0])
    }
}

struct BooleanValue {
    value: bool,
}

impl Value for BooleanValue {
    fn hash_value(&self, checksum: u64) -> u64 {
        mix_values(checksum, [1, u32::from(self.value)])
    }
}

struct NumberValue {
    value: f64,
}

impl Value for NumberValue {
    fn scale_numbers(&mut self, factor: f64) {
        self.value *= factor;
    }

    fn hash_value(&self, checksum: u64) -> u64 {
        mix_values(checksum, [2, self.value as i32 as u32])
    }
}

struct StringValue {
    text: String,
}

impl Value for StringValue {
    fn hash_value(&self, checksum: u64) -> u64 {
        mix_values(checksum, [3, self.text.len() as u32])
    }
}

struct ArrayValue {
    elements: Vec<Handle<dyn Value>>,
}

impl Value for ArrayValue {
    fn scale_numbers(&mut self, factor: f64) {
        for element in &self.elements {
            element.borrow_mut().scale_numbers(factor);
        }
    }

    fn hash_value(&self, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [4, self.elements.len() as u32]);
        for element in &self.elements {
            checksum = element.borrow().hash_value(checksum);
        }
        checksum
    }
}

struct ObjectValue {
    members: Vec<(String, Handle<dyn Value>)>,
}

impl Value for ObjectValue {
    fn scale_numbers(&mut self, factor: f64) {
        for (_, value) in &self.members {
            value.borrow_mut().scale_numbers(factor);
        }
    }

    fn hash_value(&self, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [5, self.members.len() as u32]);
        for (name, value) in &self.members {
            checksum = mix_values(checksum, [name.len() as u32]);
            checksum = value.borrow().hash_value(checksum);
        }
        checksum
    }
}

#[derive(Default)]
pub struct Document;

impl ValueFactory for Document {
    type Value = Handle<dyn Value>;

    fn create_null(&mut self) -> Self::Value {
        create_handle(NullValue)
    }

    fn create_boolean(&mut self, value: bool) -> Self::Value {
        create_handle(BooleanValue { value })
    }

    fn create_number(&mut self, value: f64) -> Self::Value {
        create_handle(NumberValue { value })
    }

    fn create_string(&mut self, text: String) -> Self::Value {
        create_handle(StringValue { text })
    }

    fn create_array(&mut self, elements: Vec<Self::Value>) -> Self::Value {
        create_handle(ArrayValue { elements })
    }

    fn create_object(&mut self, members: Vec<(String, Self::Value)>) -> Self::Value {
        create_handle(ObjectValue { members })
    }
}

impl JsonDocument for Document {
    fn scale_numbers(&mut self, root: &Self::Value, factor: f64) {
        root.borrow_mut().scale_numbers(factor);
    }

    fn hash_values(&self, root: &Self::Value, checksum: u64) -> u64 {
        root.borrow().hash_value(checksum)
    }
}
