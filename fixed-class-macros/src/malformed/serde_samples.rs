// As `samples.rs`, for the `serde` feature.

#[class]
#[derive(Serialize, serde::Deserialize)]
#[serde(rename = "saved", rename_all = "camelCase", deny_unknown_fields, default, crate = "serde")]
pub struct Saved<T> {
    #[serde(rename(serialize = "a", deserialize = "b"), alias = "c", default = "T::new")]
    pub value: T,
    #[serde(with = "codec::hex", skip_serializing_if = "Vec::is_empty")]
    #[slot(was = "old_bytes")]
    raw_bytes: Vec<u8>,
    #[serde(skip)]
    cache: u8,
    #[serde(rename = "w", skip_serializing, deserialize_with = "read")]
    written: u8,
    #[serde(skip_deserializing, serialize_with = "write", default)]
    derived: u8,
    #[serde(flatten, bound(serialize = "T: Serialize", deserialize = "T: Deserialize<'de>"))]
    extra: Extra<T>,
}
