//! Values whose type is known only at run time, and the identity and names of types.

mod erased_box;
mod ops;
mod supplier;
mod type_key;
mod type_name;
mod value_type;

pub(crate) use erased_box::ErasedBox;
pub(crate) use ops::{CloneFunction, CompareFunction, Operation, OperationHooks};
pub use ops::{Derives, Ops, OpsOf};
pub(crate) use supplier::Supplier;
pub(crate) use type_key::TypeKey;
pub(crate) use type_name::{
    TokenKind, Tokens, TypePath, normalize_type_name, short_name, strip_lifetimes,
};
pub(crate) use value_type::{DropGlue, ValueType};
