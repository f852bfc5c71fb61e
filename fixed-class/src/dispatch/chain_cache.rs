//! Interns one chain for each selection of methods, shared by all table entries with that selection.
//!
//! The `unsafe` code relies on the invariants in `chain_guard.rs`.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ptr;
use std::sync::Arc;

use super::GenericStatics;
use super::chain::Chain;
use super::chain_guard::{ChainCell, ChainGuard};
use super::method::Method;

/// The IDs of the selected methods, in order.
pub(super) type Selection = Arc<[u64]>;

/// The chains for the calls of one image.
pub(super) struct ChainCache {
    statics: &'static GenericStatics,
    /// The chains without closures. Calls do not reference-count these, so they are never freed.
    compiled: BTreeMap<Selection, &'static Chain>,
    with_closures: BTreeMap<Selection, ClosureChain>,
    /// A call may still read a cell after its release, so cells are reused and never freed.
    free_cells: Vec<&'static ChainCell>,
}

struct ClosureChain {
    selection: Selection,
    chain: Arc<Chain>,
    cell: &'static ChainCell,
    entry_count: usize,
}

/// What a table entry needs to run one selection.
pub(super) struct EffectiveMethod {
    pub(super) code: *const (),
    pub(super) target: *const (),
    pub(super) guard: ChainGuard,
    /// For [`ChainCache::release`], if the chain has a closure.
    pub(super) counted_selection: Option<Selection>,
}

impl ChainCache {
    pub(super) fn new(statics: &'static GenericStatics) -> Self {
        Self {
            statics,
            compiled: BTreeMap::new(),
            with_closures: BTreeMap::new(),
            free_cells: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.compiled.len() + self.with_closures.len()
    }

    /// Returns the effective method of `selected`. If it has a closure, increments its `entry_count`.
    ///
    /// # Safety
    /// `self.statics` must belong to the current image.
    pub(super) unsafe fn acquire(&mut self, selected: &[&Arc<Method>]) -> EffectiveMethod {
        let (statics, enter) = (self.statics, self.statics.get_enter_code());
        let selection: Selection = selected.iter().map(|method| method.id).collect();
        if !selected.iter().any(|method| method.is_closure()) {
            let chain = self.compiled.entry(selection);
            let chain = chain.or_insert_with(|| Box::leak(Box::new(Chain::new(statics, selected))));
            let first_link = chain.links.as_ptr();
            return EffectiveMethod {
                code: find_direct_code(statics, selected).unwrap_or(enter),
                target: first_link.cast(),
                guard: ChainGuard::Compiled(first_link),
                counted_selection: None,
            };
        }
        let shared = self
            .with_closures
            .entry(selection)
            .or_insert_with_key(|selection| {
                let chain = Arc::new(Chain::new(statics, selected));
                let cell = self.free_cells.pop();
                let cell = cell.unwrap_or_else(|| Box::leak(Box::new(ChainCell::new())));
                // SAFETY: only this function creates cells, and the caller guarantees that it runs in the
                // image of `statics`. The cell is new, or its entries were reset before `release` freed it.
                // `chain` was just created.
                unsafe { cell.fill(Arc::clone(&chain)) };
                ClosureChain {
                    selection: Arc::clone(selection),
                    chain,
                    cell,
                    entry_count: 0,
                }
            });
        shared.entry_count += 1;
        EffectiveMethod {
            code: enter,
            target: shared.cell.as_target(),
            guard: ChainGuard::from_chain(Arc::clone(&shared.chain)),
            counted_selection: Some(Arc::clone(&shared.selection)),
        }
    }

    /// Undoes one `acquire`, after its entry was reset. It drops no closure: each is still a method
    /// of the function, or is held by the caller that removes it.
    pub(super) fn release(&mut self, selection: Selection) {
        let Entry::Occupied(mut shared) = self.with_closures.entry(selection) else {
            unreachable!("a selection is released once for each acquisition");
        };
        shared.get_mut().entry_count -= 1;
        if shared.get().entry_count == 0 {
            let cell = shared.remove().cell;
            cell.clear();
            self.free_cells.push(cell);
        }
    }
}

/// Returns code that runs all of `selected` and ignores its link, if the image of `statics` has any.
fn find_direct_code(
    statics: &'static GenericStatics,
    selected: &[&Arc<Method>],
) -> Option<*const ()> {
    let signature = statics.get_signature();
    if !selected
        .iter()
        .all(|method| ptr::eq(method.statics, statics))
    {
        return None;
    }
    if selected[0].is_leaf && signature.combiner.is_none() {
        return Some(selected[0].code.0);
    }
    let mut fused_chains = signature.fused.iter();
    Some(
        fused_chains
            .find_map(|fused| fused.find_code_for(selected))?
            .0,
    )
}
