//! `Shared` and `Weak`, stored as indices in a list of instances.
//!
//! The list comes before the value, and each instance after those that it holds strongly. So a
//! strong handle always refers to a loaded instance, and only a weak one can refer forward.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Formatter};
use std::marker::PhantomData;

use serde::de::{self, SeqAccess, Visitor};
use serde::ser::{self, SerializeSeq};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::DeserializeClass;
use super::forward_reference::ForwardReference;
use super::load::{read_element, to_deserialize_error};
use super::null_serializer::NullSerializer;
use super::scope::{RestoreGuard, measure_depth, record_depth, report_error, with_scope};
use crate::class::Instance;
use crate::typed::{ClassType, Obj, Shared, Weak};
use crate::{Error, ErrorKind};

/// A value whose [`Shared`] handles are saved and loaded with their identity: each instance is
/// stored once, however many handles refer to it. Outside a `Graph`, a handle is an error.
///
/// A [`Weak`] handle keeps its instance if the value also holds that strongly, and otherwise loads
/// as `Weak::new()`. Saving visits the value twice, and takes each instance's read lock in turn.
///
/// ```
/// use fixed_class::{Graph, prelude::*};
///
/// #[class]
/// #[derive(serde::Serialize, serde::Deserialize)]
/// pub struct Purse { pub gold: u32 }
///
/// let purse = Shared::new(Purse::new(5));
/// let json = serde_json::to_string(&Graph([&purse, &purse]))?;
/// let Graph::<[Shared<Purse>; 2]>([a, b]) = serde_json::from_str(&json)?;
/// assert!(Shared::ptr_eq(&a, &b));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Graph<T>(pub T);

type Handle = Shared<Instance>;

/// The graph that this thread is working on.
pub(crate) enum Table {
    /// The strong handles that have been visited.
    Collecting(Vec<Handle>),
    Saving {
        positions: HashMap<Handle, usize>,
        /// For each instance written so far, how many levels of instances it reaches.
        heights: Vec<u32>,
    },
    Loading(Loading),
}

#[derive(Default)]
pub(crate) struct Loading {
    instances: Vec<(Handle, u32)>,
    /// By index, the later instances that weak handles refer to.
    forward_references: HashMap<usize, ForwardReference>,
}

fn create_graph_error(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Serde, message.into())
}

fn convert_to_serde_error<E: ser::Error>(error: Error) -> E {
    E::custom(report_error(error))
}

/// Makes `table` this thread's, until the result is dropped.
fn install_table(table: Table) -> impl Drop {
    let mut outer = with_scope(|scope| scope.table.replace(Some(table)));
    RestoreGuard(move |scope| {
        // Last to first, so that dropping a long chain does not recurse.
        if let Some(Table::Loading(mut loading)) = scope.table.replace(outer.take()) {
            while loading.instances.pop().is_some() {}
        }
    })
}

/// No user code may run in `work`, so it drops no last handle.
fn with_table<R>(work: impl FnOnce(&mut Table) -> Option<Result<R, Error>>) -> Result<R, Error> {
    let result = with_scope(|scope| work(scope.table.borrow_mut().as_mut()?));
    result.unwrap_or_else(|| {
        Err(create_graph_error(
            "a `Shared` or `Weak` is stored only within a `Graph`, which keeps its identity",
        ))
    })
}

/// The strong handles in a value, not counting those behind them.
fn collect_handles(
    value: &(impl Serialize + ?Sized),
    null_serializer: NullSerializer,
) -> Result<Vec<Handle>, de::value::Error> {
    let _table = install_table(Table::Collecting(Vec::new()));
    value.serialize(null_serializer)?;
    match with_scope(|scope| scope.table.take()) {
        Some(Table::Collecting(handles)) => Ok(handles),
        _ => unreachable!("the table was installed above"),
    }
}

/// Every instance that `root` holds strongly, each after those that it holds.
#[allow(clippy::mutable_key_type, reason = "a handle hashes by its address")]
fn list_instances(
    root: &impl Serialize,
    null_serializer: NullSerializer,
) -> Result<Vec<Handle>, de::value::Error> {
    let (mut listed, mut entered, mut finished) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut path = vec![(None, collect_handles(root, null_serializer)?.into_iter())];
    while let Some((holder, held)) = path.last_mut() {
        match held.next() {
            None => {
                finished.extend(holder.clone());
                listed.extend(path.pop().and_then(|(holder, _)| holder));
            }
            Some(next) if entered.insert(next.clone()) => {
                let held = collect_handles(&next.read(), null_serializer)?;
                path.push((Some(next), held.into_iter()));
            }
            Some(next) if !finished.contains(&next) => {
                let message = format!(
                    "a `{}` owns itself through `Shared` handles; make one of them `Weak`",
                    next.class()
                );
                return Err(convert_to_serde_error(create_graph_error(message)));
            }
            Some(_) => {}
        }
    }
    Ok(listed)
}

impl<T: Serialize> Serialize for Graph<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if with_scope(|scope| {
            matches!(
                *scope.table.borrow(),
                Some(Table::Collecting(_) | Table::Saving { .. })
            )
        }) {
            return Err(convert_to_serde_error(create_graph_error(
                "a `Graph` within another would store their instances twice; keep the outer one",
            )));
        }
        let null_serializer = NullSerializer {
            is_human_readable: serializer.is_human_readable(),
        };
        let listed = list_instances(&self.0, null_serializer).map_err(ser::Error::custom)?;
        let _table = install_table(Table::Saving {
            positions: listed.iter().cloned().zip(0..).collect(),
            heights: Vec::new(),
        });
        (InstanceList(&listed), &self.0).serialize(serializer)
    }
}

struct InstanceList<'a>(&'a [Handle]);

impl Serialize for InstanceList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.len()))?;
        for handle in self.0 {
            let (written, height) = measure_depth(|| list.serialize_element(&handle.read()));
            written?;
            with_scope(|scope| {
                if let Some(Table::Saving { heights, .. }) = &mut *scope.table.borrow_mut() {
                    heights.push(height);
                }
            });
        }
        list.end()
    }
}

/// Only within a [`Graph`].
impl<C: ClassType + Serialize + ?Sized> Serialize for Shared<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let position = with_table(|table| match table {
            Table::Collecting(handles) => {
                handles.push(self.clone().upcast_to_root());
                Some(Ok(0))
            }
            Table::Saving { positions, heights } => {
                Some(match positions.get(&self.clone().upcast_to_root()) {
                    Some(&index) if index < heights.len() => {
                        record_depth(heights[index]).map(|()| index)
                    }
                    _ => Err(create_graph_error(
                        "the handles in a `Graph` changed while it was being saved",
                    )),
                })
            }
            Table::Loading(_) => None,
        });
        position
            .map_err(convert_to_serde_error)?
            .serialize(serializer)
    }
}

/// Only within a [`Graph`].
impl<C: ClassType + Serialize + ?Sized> Serialize for Weak<C> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let target = self.upgrade().map(|target| target.upcast_to_root());
        let position = with_table(|table| match table {
            Table::Collecting(_) => Some(Ok(None)),
            Table::Saving { positions, .. } => Some(Ok(target
                .as_ref()
                .and_then(|target| positions.get(target).copied()))),
            Table::Loading(_) => None,
        });
        position
            .map_err(convert_to_serde_error)?
            .serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Graph<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let _table = install_table(Table::Loading(Loading::default()));
        deserializer.deserialize_tuple(2, Pair(PhantomData))
    }
}

struct Pair<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Pair<T> {
    type Value = Graph<T>;

    fn expecting(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("a `Graph`: a list of shared instances, then a value")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Graph<T>, A::Error> {
        let _: Vec<TableEntry> = read_element(&mut pair, 0, &self)?;
        let value = read_element(&mut pair, 1, &self)?;
        let unresolved =
            with_loading_table(|loading| Ok(loading.forward_references.keys().min().copied()))
                .map_err(to_deserialize_error)?;
        match unresolved {
            Some(index) => Err(to_deserialize_error(create_graph_error(format!(
                "a `Weak` refers to shared instance {index}, which is not in the list"
            )))),
            None => Ok(Graph(value)),
        }
    }
}

fn with_loading_table<R>(work: impl FnOnce(&mut Loading) -> Result<R, Error>) -> Result<R, Error> {
    with_table(|table| match table {
        Table::Loading(loading) => Some(work(loading)),
        _ => None,
    })
}

/// Whether a `Weak` that has been loaded points at an instance that has not.
pub(super) fn has_forward_references() -> bool {
    with_scope(
        |scope| matches!(&*scope.table.borrow(), Some(Table::Loading(loading)) if !loading.forward_references.is_empty()),
    )
}

/// An instance that has gone into the table.
struct TableEntry;

impl<'de> Deserialize<'de> for TableEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (object, height) = measure_depth(|| Obj::<Instance>::deserialize(deserializer));
        let object = object?;
        let reference = with_loading_table(|loading| {
            Ok(loading.forward_references.remove(&loading.instances.len()))
        })
        .map_err(to_deserialize_error)?;
        let handle = match reference {
            Some(reference) => reference.resolve(object).map_err(to_deserialize_error)?,
            None => Shared::new(object),
        };
        with_loading_table(|loading| {
            loading.instances.push((handle, height));
            Ok(Self)
        })
        .map_err(to_deserialize_error)
    }
}

fn cast<C: ClassType + ?Sized>(handle: &Handle) -> Result<Shared<C>, Error> {
    handle.class().check_subclass_of::<C>()?;
    Ok(handle.clone().downcast().expect("just checked"))
}

/// Only within a [`Graph`].
impl<'de, C: DeserializeClass + ?Sized> Deserialize<'de> for Shared<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        with_loading_table(|_| Ok(())).map_err(to_deserialize_error)?;
        let index = usize::deserialize(deserializer)?;
        let handle = with_loading_table(|loading| {
            let ahead = || {
                create_graph_error(format!(
                    "a `Shared` refers to shared instance {index}, which does not precede it in the list"
                ))
            };
            let (handle, height) = loading.instances.get(index).ok_or_else(ahead)?;
            record_depth(*height)?;
            cast(handle)
        });
        handle.map_err(to_deserialize_error)
    }
}

/// Only within a [`Graph`].
impl<'de, C: DeserializeClass + ?Sized> Deserialize<'de> for Weak<C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Some(index) = Option::<usize>::deserialize(deserializer)? else {
            return Ok(Self::new());
        };
        let handle = with_loading_table(|loading| match loading.instances.get(index) {
            Some((handle, _)) => Ok(Shared::downgrade(&cast(handle)?)),
            None => Ok(loading
                .forward_references
                .entry(index)
                .or_insert_with(ForwardReference::new)
                .create_handle()),
        });
        handle.map_err(to_deserialize_error)
    }
}
