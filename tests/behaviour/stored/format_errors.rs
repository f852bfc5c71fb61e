//! The format's own errors reach the caller, as they do for a plain struct.

use std::collections::BTreeMap;
use std::io::{self, Read};

use fixed_class::prelude::*;
use fixed_class::{Graph, Pool};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::error::Category;

#[derive(Serialize, Deserialize)]
pub enum Payload {
    Empty,
    Items(Vec<Option<(u8, String)>>),
    Table { rows: BTreeMap<char, Obj<Parcel>> },
}

#[class]
#[derive(Serialize, Deserialize)]
pub struct Parcel {
    pub payloads: Vec<Payload>,
}

fn create_parcel() -> Obj<Parcel> {
    let items = Payload::Items(vec![None, Some((1, "text".to_owned()))]);
    let rows = BTreeMap::from([('a', Parcel::new(vec![items]))]);
    Parcel::new(vec![Payload::Empty, Payload::Table { rows }])
}

struct BrokenPipe;

impl Read for BrokenPipe {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::ErrorKind::BrokenPipe.into())
    }
}

fn check_errors_at_every_offset<T: Serialize + DeserializeOwned>(value: &T) {
    let json = serde_json::to_vec(value).unwrap();
    for length in 0..json.len() {
        let truncated = serde_json::from_slice::<T>(&json[..length]).err().unwrap();
        assert!(truncated.is_eof(), "{truncated}");

        let reader = json[..length].chain(BrokenPipe);
        let unread = serde_json::from_reader::<_, T>(reader).err().unwrap();
        assert_eq!(unread.io_error_kind(), Some(io::ErrorKind::BrokenPipe));

        let unwritten = serde_json::to_writer(&mut vec![0; length][..], value).unwrap_err();
        assert_eq!(unwritten.io_error_kind(), Some(io::ErrorKind::WriteZero));
    }
    let bytes = postcard::to_stdvec(value).unwrap();
    for length in 0..bytes.len() {
        let truncated = postcard::from_bytes::<T>(&bytes[..length]).err();
        assert_eq!(truncated, Some(postcard::Error::DeserializeUnexpectedEnd));

        let unwritten = postcard::to_slice(value, &mut vec![0; length]).err();
        assert_eq!(unwritten, Some(postcard::Error::SerializeBufferFull));
    }
}

#[test]
fn end_of_input_and_io_errors_keep_their_category() {
    check_errors_at_every_offset(&create_parcel());
    check_errors_at_every_offset(&Pool::<Parcel>::from_iter([create_parcel()]));
    check_errors_at_every_offset(&Graph(Shared::new(create_parcel())));
}

#[test]
fn syntax_error_is_unchanged_and_data_error_names_slot() {
    let load = |payloads: &str| {
        let json = format!(r#"{{"Parcel": {{"payloads": {payloads}}}}}"#);
        serde_json::from_str::<Obj<Parcel>>(&json).err().unwrap()
    };
    assert_eq!(load("[,]").classify(), Category::Syntax);
    for mistyped in ["1", r#"["Unknown"]"#, r#"[{"Items": [[300, ""]]}]"#] {
        let error = load(mistyped);
        assert_eq!(error.classify(), Category::Data);
        assert!(error.to_string().contains("slot `payloads`"), "{error}");
    }
}
