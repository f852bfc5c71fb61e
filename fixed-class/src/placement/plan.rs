//! The slot placement of a compiled class, computed during constant evaluation.

use std::marker::PhantomData;

use super::slots::{
    AccessFrequency, IndexConstraint, PlacementError, Scratch, SlotLocation, SlotSpec,
};
use super::{Message, slots};

/// How a class fixes the slots that have no `#[fixed_index]`, with the lowest index to use.
#[derive(Clone, Copy)]
pub enum AutoFix {
    /// They stay unfixed.
    No,
    /// After the highest fixed cell.
    Append(usize),
    /// In the lowest free cells.
    Fill(usize),
}

struct DefaultSpec<T>(PhantomData<T>);

impl<T> DefaultSpec<T> {
    /// The compiler evaluates a constant once for each type, but a function once for each slot.
    const SPEC: SlotSpec<'static> = SlotSpec {
        group: 0,
        class: "",
        name: "",
        size: size_of::<T>(),
        align: align_of::<T>(),
        index_constraint: IndexConstraint::Unfixed,
        frequency: AccessFrequency::Normal,
        location: SlotLocation::UNPLACED,
    };
}

impl SlotSpec<'static> {
    /// An unfixed slot of type `T` that is neither hot nor cold.
    pub const fn plain<T>(name: &'static str) -> Self {
        let mut spec = DefaultSpec::<T>::SPEC;
        spec.name = name;
        spec
    }

    /// A slot of type `T`. [`Plan::new`] fills in its class.
    pub const fn of<T>(
        name: &'static str,
        index_constraint: IndexConstraint,
        frequency: AccessFrequency,
    ) -> Self {
        let mut spec = Self::plain::<T>(name);
        (spec.index_constraint, spec.frequency) = (index_constraint, frequency);
        spec
    }
}

/// The `N` slots of a compiled class, inherited ones first.
#[allow(missing_docs)]
pub struct Plan<const N: usize> {
    pub specs: [SlotSpec<'static>; N],
    pub locations: [SlotLocation; N],
    pub cells: usize,
    error: Option<PlacementError>,
}

impl<const N: usize> Plan<N> {
    /// Places the slots of each ancestor, then the class's own.
    pub const fn new(
        (key, class): (u64, &'static str),
        inherited: &[&[SlotSpec<'static>]],
        own: &[SlotSpec<'static>],
        auto: AutoFix,
    ) -> Self {
        let mut specs = [DefaultSpec::<()>::SPEC; N];
        let (mut filled, mut ancestor) = (0, 0);
        while ancestor < inherited.len() {
            let slots = inherited[ancestor];
            specs
                .split_at_mut(filled)
                .1
                .split_at_mut(slots.len())
                .0
                .copy_from_slice(slots);
            filled += slots.len();
            ancestor += 1;
        }
        assert!(filled + own.len() == N);
        let mut slot = filled;
        while slot < N {
            let spec = &mut specs[slot];
            *spec = own[slot - filled];
            spec.group = key;
            spec.class = class;
            slot += 1;
        }
        fix_automatically(&mut specs, filled, auto);

        let (cells, error) = match slots::place(&mut specs, &mut [Scratch::EMPTY; N]) {
            Ok(cells) => (cells, None),
            Err(error) => (0, Some(error)),
        };
        let mut locations = [SlotLocation::UNPLACED; N];
        slot = 0;
        while slot < N {
            locations[slot] = specs[slot].location;
            slot += 1;
        }
        Self {
            specs,
            locations,
            cells,
            error,
        }
    }

    /// The slot that could not be placed, so that the error can point at its token.
    pub const fn failed_slot_index(&self) -> Option<usize> {
        match self.error {
            Some(error) => Some(error.slot),
            None => None,
        }
    }

    /// The error message for the slot that could not be placed.
    pub const fn message(&self) -> Message {
        self.error
            .expect("placement failed at a slot")
            .message(&self.specs)
    }
}

const fn fix_automatically(specs: &mut [SlotSpec<'_>], first_own: usize, auto: AutoFix) {
    // No cell from the given index up to `lowest` can be used.
    let mut lowest = match auto {
        AutoFix::No => return,
        AutoFix::Append(from) | AutoFix::Fill(from) => from,
    };
    let mut highest = lowest;
    let mut slot = 0;
    while slot < specs.len() {
        if specs[slot].get_fixed_range().1 > highest {
            highest = specs[slot].get_fixed_range().1;
        }
        slot += 1;
    }
    if matches!(auto, AutoFix::Append(_)) {
        lowest = highest;
    }
    slot = first_own;
    while slot < specs.len() {
        if matches!(specs[slot].index_constraint, IndexConstraint::Unfixed) {
            let cells = specs[slot].count_required_cells();
            let mut start = lowest;
            if lowest < highest {
                lowest = find_free_cells(specs, lowest, 1);
                start = find_free_cells(specs, lowest, cells);
            }
            let end = start.saturating_add(cells);
            specs[slot].index_constraint = if cells == 1 {
                IndexConstraint::Cell(start)
            } else {
                IndexConstraint::Range(start, end)
            };
            lowest = if start == lowest { end } else { lowest };
            highest = if end > highest { end } else { highest };
        }
        slot += 1;
    }
}

/// The lowest index, from `start` on, of `cells` consecutive free cells.
const fn find_free_cells(specs: &[SlotSpec<'_>], mut start: usize, cells: usize) -> usize {
    loop {
        let (previous_start, mut slot) = (start, 0);
        while slot < specs.len() {
            let (taken, taken_end) = specs[slot].get_fixed_range();
            if taken < start.saturating_add(cells) && start < taken_end {
                start = taken_end;
            }
            slot += 1;
        }
        if start == previous_start {
            return start;
        }
    }
}
