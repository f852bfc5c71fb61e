//! JSON values as trait objects in a vector.

use super::driver::JsonDocument;
use super::parser::ValueFactory;
use crate::checksum::mix_values;

trait Value {
    fn scale_numbers(&mut self, _factor: f64) {}

    fn hash_value(&self, values: &[Box<dyn Value>], checksum: u64) -> u64;
}

struct NullValue;

impl Value for NullValue {
    fn hash_value(&self, _values: &[Box<dyn Value>], checksum: u64) -> u64 {
        mix_values(checksum, [0])
    }
}

struct BooleanValue {
    value: bool,
}

impl Value for BooleanValue {
    fn hash_value(&self, _values: &[Box<dyn Value>], checksum: u64) -> u64 {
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

    fn hash_value(&self, _values: &[Box<dyn Value>], checksum: u64) -> u64 {
        mix_values(checksum, [2, self.value as i32 as u32])
    }
}

struct StringValue {
    text: String,
}

impl Value for StringValue {
    fn hash_value(&self, _values: &[Box<dyn Value>], checksum: u64) -> u64 {
        mix_values(checksum, [3, self.text.len() as u32])
    }
}

struct ArrayValue {
    elements: Vec<u32>,
}

impl Value for ArrayValue {
    fn hash_value(&self, values: &[Box<dyn Value>], checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [4, self.elements.len() as u32]);
        for element in &self.elements {
            checksum = values[*element as usize].hash_value(values, checksum);
        }
        checksum
    }
}

struct ObjectValue {
    members: Vec<(String, u32)>,
}

impl Value for ObjectValue {
    fn hash_value(&self, values: &[Box<dyn Value>], checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [5, self.members.len() as u32]);
        for (name, value) in &self.members {
            checksum = mix_values(checksum, [name.len() as u32]);
            checksum = values[*value as usize].hash_value(values, checksum);
        }
        checksum
    }
}

#[derive(Default)]
pub struct Document {
    values: Vec<Box<dyn Value>>,
}

impl Document {
    fn insert_value(&mut self, value: impl Value + 'static) -> u32 {
        self.values.push(Box::new(value));
        self.values.len() as u32 - 1
    }
}

impl ValueFactory for Document {
    type Value = u32;

    fn create_null(&mut self) -> Self::Value {
        self.insert_value(NullValue)
    }

    fn create_boolean(&mut self, value: bool) -> Self::Value {
        self.insert_value(BooleanValue { value })
    }

    fn create_number(&mut self, value: f64) -> Self::Value {
        self.insert_value(NumberValue { value })
    }

    fn create_string(&mut self, text: String) -> Self::Value {
        self.insert_value(StringValue { text })
    }

    fn create_array(&mut self, elements: Vec<Self::Value>) -> Self::Value {
        self.insert_value(ArrayValue { elements })
    }

    fn create_object(&mut self, members: Vec<(String, Self::Value)>) -> Self::Value {
        self.insert_value(ObjectValue { members })
    }
}

impl JsonDocument for Document {
    fn scale_numbers(&mut self, _root: &Self::Value, factor: f64) {
        for value in &mut self.values {
            value.scale_numbers(factor);
        }
    }

    fn hash_values(&self, root: &Self::Value, checksum: u64) -> u64 {
        self.values[*root as usize].hash_value(&self.values, checksum)
    }
}
