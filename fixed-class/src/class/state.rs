//! The second word of an instance's header: its layout, and the values added to it since.
//!
//! Invariants:
//! - Without the `ADDED` tag the word points at the layout. With it, it points at the newest of
//!   a list of boxed nodes, which this state owns, and each of which names the same layout.
//! - Under `&` the list only grows, at its head, by compare-and-swap. A published node keeps its
//!   address and its value until `pop_added`, which needs `&mut`.
//! - No two nodes have the same value ID.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ptr;

use super::ValueId;
use crate::support::sync::Ordering::{AcqRel, Acquire, Relaxed, Release};
use crate::support::sync::{AtomicPtr, AtomicU32};

const ADDED: usize = 1;
/// There is nothing to drop. Never set together with `ADDED`.
const TRIVIAL_DROP: usize = 2;
/// The instance's `Drop` has started.
const DROPPING: usize = 4;
const TAGS: usize = ADDED | TRIVIAL_DROP | DROPPING;

/// It has no drop glue: its owner calls `pop_added`.
pub(crate) struct State<L: 'static, T> {
    word: AtomicPtr<L>,
    values: PhantomData<*mut T>,
}

#[repr(align(8))]
struct Node<L: 'static, T> {
    layout: &'static L,
    next: *mut Self,
    value_id: ValueId,
    migrated_end: AtomicU32,
    span: Span<Self>,
    value: T,
}

/// A run of nodes that starts at the node that holds it, and that a search can skip.
///
/// Two adjacent spans of equal length are joined by the next node, as in a skew binary number.
/// Value IDs are published almost in order, so a search visits O(log n) of n nodes.
struct Span<N> {
    /// The first node after the run, or null.
    end: *mut N,
    node_count: u32,
    min_value_id: ValueId,
    max_value_id: ValueId,
}

impl<L, T> Span<Node<L, T>> {
    /// The span of a new node in front of `next`.
    ///
    /// # Safety
    /// `next` is null, or a published node that was loaded with `Acquire`.
    unsafe fn new(value_id: ValueId, next: *mut Node<L, T>) -> Self {
        // SAFETY: the caller guarantees that `next` is null or a published node, and a span ends at
        // null or at an older published node.
        let get_span = |node: *mut Node<L, T>| unsafe { node.as_ref() }.map(|node| &node.span);
        if let Some(first) = get_span(next)
            && let Some(second) = get_span(first.end)
            && first.node_count == second.node_count
        {
            return Self {
                end: second.end,
                node_count: 2 * first.node_count + 1,
                min_value_id: value_id.min(first.min_value_id).min(second.min_value_id),
                max_value_id: value_id.max(first.max_value_id).max(second.max_value_id),
            };
        }
        Self {
            end: next,
            node_count: 1,
            min_value_id: value_id,
            max_value_id: value_id,
        }
    }
}

impl<L, T> State<L, T> {
    #[inline(always)]
    pub(crate) fn new(layout: &'static L, is_trivially_droppable: bool) -> Self {
        const { assert!(align_of::<L>() > TAGS) };
        let word = ptr::from_ref(layout)
            .cast_mut()
            .map_addr(|address| address | (usize::from(is_trivially_droppable) * TRIVIAL_DROP));
        Self {
            word: AtomicPtr::new(word),
            values: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        self.word.load(Relaxed).addr() & TRIVIAL_DROP != 0
    }

    #[inline(always)]
    pub(crate) fn has_added(&self) -> bool {
        self.word.load(Relaxed).addr() & ADDED != 0
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> &'static L {
        let word = self.word.load(Acquire);
        // SAFETY: `word` was loaded from `self` with `Acquire`. `decode_layout` returns `None` only
        // if it has the `ADDED` tag, and then it points at a published node.
        unsafe { Self::decode_layout(word).unwrap_or_else(|| (*Self::decode_head(word)).layout) }
    }

    /// The layout, unless a value has been added or the instance's `Drop` has started.
    #[inline(always)]
    pub(crate) fn get_layout_if_unmodified(&self) -> Option<&'static L> {
        let word = self.word.load(Acquire);
        // SAFETY: without the `ADDED` tag, the word is the `&'static L` that `new` was given.
        (word.addr() & (ADDED | DROPPING) == 0)
            .then(|| unsafe { &*word.map_addr(|address| address & !TAGS) })
    }

    /// # Safety
    /// `word` was loaded from a `State`.
    #[inline(always)]
    unsafe fn decode_layout(word: *mut L) -> Option<&'static L> {
        // SAFETY: the caller guarantees a state's word. Without the `ADDED` tag, that is the
        // `&'static L` that `new` was given.
        (word.addr() & ADDED == 0).then(|| unsafe { &*word.map_addr(|address| address & !TAGS) })
    }

    #[inline(always)]
    fn decode_head(word: *mut L) -> *mut Node<L, T> {
        if word.addr() & ADDED == 0 {
            ptr::null_mut()
        } else {
            word.map_addr(|address| address & !TAGS).cast()
        }
    }

    /// # Safety
    /// `word` was loaded from `self` with `Acquire`.
    #[inline(always)]
    unsafe fn list_nodes(&self, word: *mut L) -> impl Iterator<Item = &Node<L, T>> {
        // SAFETY: the caller guarantees that `word` is from `self`, whose published nodes live as
        // long as it is borrowed. Each swap of the head both acquires and releases, so a thread that
        // sees a node sees all its successors.
        let get_node = |node: *mut Node<L, T>| unsafe { node.as_ref() };
        let mut next = Self::decode_head(word);
        std::iter::from_fn(move || get_node(next).inspect(|node| next = node.next))
    }

    /// The nodes that a search for `value_id` visits.
    ///
    /// # Safety
    /// `word` was loaded from `self` with `Acquire`.
    #[inline(always)]
    unsafe fn search_nodes(
        &self,
        word: *mut L,
        value_id: ValueId,
    ) -> impl Iterator<Item = &Node<L, T>> {
        // SAFETY: the caller guarantees that `word` is from `self`, whose published nodes live as
        // long as it is borrowed. `next` and `span.end` are null or older published nodes.
        let get_node = |node: *mut Node<L, T>| unsafe { node.as_ref() };
        let mut next = Self::decode_head(word);
        std::iter::from_fn(move || {
            let node = get_node(next)?;
            let span = &node.span;
            let may_contain = span.min_value_id <= value_id && value_id <= span.max_value_id;
            next = if may_contain { node.next } else { span.end };
            Some(node)
        })
    }

    /// # Safety
    /// `word` was loaded from `self` with `Acquire`.
    #[inline]
    unsafe fn find_from(&self, word: *mut L, value_id: ValueId) -> Option<&T> {
        // SAFETY: the caller guarantees that `word` was loaded from `self` with `Acquire`.
        unsafe { self.search_nodes(word, value_id) }
            .find(|node| node.value_id == value_id)
            .map(|node| &node.value)
    }

    #[inline]
    pub(crate) fn find(&self, value_id: ValueId) -> Option<&T> {
        // SAFETY: the word is loaded from `self` with `Acquire`.
        unsafe { self.find_from(self.word.load(Acquire), value_id) }
    }

    /// Newest first.
    pub(crate) fn list_added_values(&self) -> impl Iterator<Item = (ValueId, &T)> {
        // SAFETY: the word is loaded from `self` with `Acquire`.
        unsafe { self.list_nodes(self.word.load(Acquire)) }.map(|node| (node.value_id, &node.value))
    }

    /// Adds `value`, or returns it if another thread has already added one for `value_id`.
    pub(crate) fn publish(&self, value_id: ValueId, value: T) -> Result<(), T> {
        let (layout, migrated_end) = (self.layout(), AtomicU32::new(self.get_migrated_end().0));
        let node = Node {
            layout,
            next: ptr::null_mut(),
            value_id,
            // SAFETY: `Span::new` accepts a null successor.
            span: unsafe { Span::new(value_id, ptr::null_mut()) },
            migrated_end,
            value,
        };
        let node = Box::into_raw(Box::new(node));

        let mut word = self.word.load(Acquire);
        // SAFETY: the load above and a failed exchange both read `word` from `self` with `Acquire`.
        while unsafe { self.find_from(word, value_id) }.is_none() {
            let head = Self::decode_head(word);
            // SAFETY: `node` is not yet published, and `head` was loaded with `Acquire`.
            unsafe { ((*node).next, (*node).span) = (head, Span::new(value_id, head)) };
            let tags = ADDED | word.addr() & DROPPING;
            let tagged = node.map_addr(|address| address | tags).cast();
            match self.word.compare_exchange(word, tagged, AcqRel, Acquire) {
                Ok(_) => return Ok(()),
                Err(newer) => word = newer,
            }
        }
        // SAFETY: `node` came from `Box::into_raw` and was never published.
        Err(unsafe { Box::from_raw(node) }.value)
    }

    /// Every value that is still needed and has a value ID below the result is present.
    #[inline]
    pub(crate) fn get_migrated_end(&self) -> ValueId {
        // SAFETY: the word is loaded from `self` with `Acquire`.
        let head = unsafe { self.list_nodes(self.word.load(Acquire)) }.next();
        ValueId(head.map_or(0, |head| head.migrated_end.load(Acquire)))
    }

    /// If another thread publishes a newer head, the mark is lost, which only costs another search.
    pub(crate) fn mark_migrated(&self, value_id_end: ValueId) {
        // SAFETY: the word is loaded from `self` with `Acquire`.
        if let Some(head) = unsafe { self.list_nodes(self.word.load(Acquire)) }.next() {
            head.migrated_end.fetch_max(value_id_end.0, Release);
        }
    }

    pub(crate) fn mark_dropping(&mut self) {
        let word = self.word.load(Relaxed);
        self.word
            .store(word.map_addr(|address| address | DROPPING), Relaxed);
    }

    pub(crate) fn is_dropping(&self) -> bool {
        self.word.load(Relaxed).addr() & DROPPING != 0
    }

    /// Removes the newest value, and returns it with its value ID.
    pub(crate) fn pop_added(&mut self) -> Option<(ValueId, T)> {
        let head = Self::decode_head(self.word.load(Acquire));
        // SAFETY: the node came from `Box::into_raw`, and is unlinked below. Only newer nodes
        // could point at it, and there are none.
        let node = (!head.is_null()).then(|| unsafe { Box::from_raw(head) })?;
        let word = if node.next.is_null() {
            ptr::from_ref(node.layout).cast_mut()
        } else {
            node.next.map_addr(|address| address | ADDED).cast()
        };
        self.word.store(word, Relaxed);
        Some((node.value_id, node.value))
    }

    /// How many nodes a search for `value_id` visits.
    #[cfg(test)]
    pub(crate) fn count_search_steps(&self, value_id: ValueId) -> usize {
        // SAFETY: the word is loaded from `self` with `Acquire`.
        let nodes = unsafe { self.search_nodes(self.word.load(Acquire), value_id) };
        1 + nodes.take_while(|node| node.value_id != value_id).count()
    }
}
