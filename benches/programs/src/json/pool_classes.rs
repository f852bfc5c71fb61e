//! JSON values as instances in a pool.

use fixed_class::{Key, Pool, prelude::*};

use super::driver::JsonDocument;
use super::parser::ValueFactory;
use crate::checksum::mix_values;

#[class(abstract)]
pub struct Value {}

#[methods]
impl Value {
    #[generic(call_all)]
    pub fn scale_numbers(&mut self, _factor: f64) {}

    #[generic]
    pub fn hash_value(&self, values: &Pool<Value>, checksum: u64) -> u64;
}

#[class(extends(Value))]
pub struct NullValue {}

#[methods]
impl NullValue {
    #[method(Value::hash_value)]
    fn hash_value(&self, _values: &Pool<Value>, checksum: u64) -> u64 {
        mix_values(checksum, [0])
    }
}

#[class(extends(Value))]
pub struct BooleanValue {
    pub value: bool,
}

#[methods]
impl BooleanValue {
    #[method(Value::hash_value)]
    fn hash_value(&self, _values: &Pool<Value>, checksum: u64) -> u64 {
        mix_values(checksum, [1, u32::from(*self.value())])
    }
}

#[class(extends(Value))]
pub struct NumberValue {
    pub value: f64,
}

#[methods]
impl NumberValue {
    #[method(Value::scale_numbers)]
    fn scale_numbers(&mut self, factor: f64) {
        *self.value_mut() *= factor;
    }

    #[method(Value::hash_value)]
    fn hash_value(&self, _values: &Pool<Value>, checksum: u64) -> u64 {
        mix_values(checksum, [2, *self.value() as i32 as u32])
    }
}

#[class(extends(Value))]
pub struct StringValue {
    pub text: String,
}

#[methods]
impl StringValue {
    #[method(Value::hash_value)]
    fn hash_value(&self, _values: &Pool<Value>, checksum: u64) -> u64 {
        mix_values(checksum, [3, self.text().len() as u32])
    }
}

#[class(extends(Value))]
pub struct ArrayValue {
    pub elements: Vec<Key<Value>>,
}

#[methods]
impl ArrayValue {
    #[method(Value::hash_value)]
    fn hash_value(&self, values: &Pool<Value>, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [4, self.elements().len() as u32]);
        for element in self.elements() {
            checksum = values[*element].hash_value(values, checksum);
        }
        checksum
    }
}

#[class(extends(Value))]
pub struct ObjectValue {
    pub members: Vec<(String, Key<Value>)>,
}

#[methods]
impl ObjectValue {
    #[method(Value::hash_value)]
    fn hash_value(&self, values: &Pool<Value>, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [5, self.members().len() as u32]);
        for (name, value) in self.members() {
            checksum = mix_values(checksum, [name.len() as u32]);
            checksum = values[*value].hash_value(values, checksum);
        }
        checksum
    }
}

#[derive(Default)]
pub struct Document {
    values: Pool<Value>,
}

impl ValueFactory for Document {
    type Value = Key<Value>;

    fn create_null(&mut self) -> Self::Value {
        self.values.insert(NullValue::inline()).upcast()
    }

    fn create_boolean(&mut self, value: bool) -> Self::Value {
        self.values.insert(BooleanValue::inline(value)).upcast()
    }

    fn create_number(&mut self, value: f64) -> Self::Value {
        self.values.insert(NumberValue::inline(value)).upcast()
    }

    fn create_string(&mut self, text: String) -> Self::Value {
        self.values.insert(StringValue::inline(text)).upcast()
    }

    fn create_array(&mut self, elements: Vec<Self::Value>) -> Self::Value {
        self.values.insert(ArrayValue::inline(elements)).upcast()
    }

    fn create_object(&mut self, members: Vec<(String, Self::Value)>) -> Self::Value {
        self.values.insert(ObjectValue::inline(members)).upcast()
    }
}

impl JsonDocument for Document {
    fn scale_numbers(&mut self, _root: &Self::Value, factor: f64) {
        Value::SCALE_NUMBERS.call_all(self.values.values_mut(), factor);
    }

    fn hash_values(&self, root: &Self::Value, checksum: u64) -> u64 {
        self.values[*root].hash_value(&self.values, checksum)
    }
}
