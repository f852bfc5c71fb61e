//! JSON values as instances in `Shared`.

use fixed_class::prelude::*;

use super::ownership::define_root_class;
use crate::checksum::mix_values;
use crate::json::driver::JsonDocument;
use crate::json::parser::ValueFactory;

define_root_class! {
    #[class(abstract)]
    pub struct Value {}
}

#[methods]
impl Value {
    #[generic]
    pub fn scale_numbers(&mut self, _factor: f64) {}

    #[generic]
    pub fn hash_value(&self, checksum: u64) -> u64;
}

#[class(extends(Value))]
pub struct NullValue {}

#[methods]
impl NullValue {
    #[method(Value::hash_value)]
    fn hash_value(&self, checksum: u64) -> u64 {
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
    fn hash_value(&self, checksum: u64) -> u64 {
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
    fn hash_value(&self, checksum: u64) -> u64 {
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
    fn hash_value(&self, checksum: u64) -> u64 {
        mix_values(checksum, [3, self.text().len() as u32])
    }
}

#[class(extends(Value))]
pub struct ArrayValue {
    pub elements: Vec<Shared<Value>>,
}

#[methods]
impl ArrayValue {
    #[method(Value::scale_numbers)]
    fn scale_numbers(&mut self, factor: f64) {
        for element in self.elements() {
            element.write().scale_numbers(factor);
        }
    }

    #[method(Value::hash_value)]
    fn hash_value(&self, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [4, self.elements().len() as u32]);
        for element in self.elements() {
            checksum = element.read().hash_value(checksum);
        }
        checksum
    }
}

#[class(extends(Value))]
pub struct ObjectValue {
    pub members: Vec<(String, Shared<Value>)>,
}

#[methods]
impl ObjectValue {
    #[method(Value::scale_numbers)]
    fn scale_numbers(&mut self, factor: f64) {
        for (_, value) in self.members() {
            value.write().scale_numbers(factor);
        }
    }

    #[method(Value::hash_value)]
    fn hash_value(&self, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [5, self.members().len() as u32]);
        for (name, value) in self.members() {
            checksum = mix_values(checksum, [name.len() as u32]);
            checksum = value.read().hash_value(checksum);
        }
        checksum
    }
}

#[derive(Default)]
pub struct Document;

impl ValueFactory for Document {
    type Value = Shared<Value>;

    fn create_null(&mut self) -> Self::Value {
        Shared::from(NullValue::inline()).upcast()
    }

    fn create_boolean(&mut self, value: bool) -> Self::Value {
        Shared::from(BooleanValue::inline(value)).upcast()
    }

    fn create_number(&mut self, value: f64) -> Self::Value {
        Shared::from(NumberValue::inline(value)).upcast()
    }

    fn create_string(&mut self, text: String) -> Self::Value {
        Shared::from(StringValue::inline(text)).upcast()
    }

    fn create_array(&mut self, elements: Vec<Self::Value>) -> Self::Value {
        Shared::from(ArrayValue::inline(elements)).upcast()
    }

    fn create_object(&mut self, members: Vec<(String, Self::Value)>) -> Self::Value {
        Shared::from(ObjectValue::inline(members)).upcast()
    }
}

impl JsonDocument for Document {
    fn scale_numbers(&mut self, root: &Self::Value, factor: f64) {
        root.write().scale_numbers(factor);
    }

    fn hash_values(&self, root: &Self::Value, checksum: u64) -> u64 {
        root.read().hash_value(checksum)
    }
}
