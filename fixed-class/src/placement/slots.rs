//! Assigns each slot its location in the slot vector.
//!
//! All of it is `const fn`: the compiler runs it for a `#[class]`, and the program runs the same
//! code for a class that is defined or redefined later. The compiler interprets it without inlining,
//! so the loops over all slots avoid calls, even of `len`.

use super::Message;

/// The size of a cell of the slot vector, in bytes.
pub const CELL_SIZE: usize = 8;
/// Fixed indices are below this.
pub(crate) const MAX_FIXED_CELLS: usize = 65_535;
/// No slot vector is larger, in bytes.
pub(crate) const MAX_BYTES: usize = 1 << 30;

/// The cells that a slot must occupy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexConstraint {
    /// Any free bytes.
    Unfixed,
    /// One cell. The value is boxed if it does not fit.
    Cell(usize),
    /// The cells `start..end`, with the value inline.
    Range(usize, usize),
}

/// Unfixed slots are placed hot ones first and cold ones last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum AccessFrequency {
    Hot,
    Normal,
    Cold,
}

/// A slot's location in the slot vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotLocation {
    /// Bytes from the start of the slot vector.
    pub(crate) offset: u32,
    /// The number of fixed cells; zero for an unfixed slot.
    pub(crate) fixed_cell_count: u16,
    /// The vector holds a pointer to the value.
    pub(crate) boxed: bool,
    pub(crate) frequency: AccessFrequency,
}

#[allow(missing_docs)]
impl SlotLocation {
    pub(crate) const UNPLACED: Self = Self {
        offset: 0,
        fixed_cell_count: 0,
        boxed: false,
        frequency: AccessFrequency::Normal,
    };

    pub const fn offset(self) -> usize {
        self.offset as usize
    }

    pub const fn index(self) -> usize {
        self.offset() / CELL_SIZE
    }

    pub(crate) const fn is_fixed(self) -> bool {
        self.fixed_cell_count != 0
    }

    /// The constraint that places a slot at this location again.
    pub(crate) const fn to_index_constraint(self) -> IndexConstraint {
        match self.fixed_cell_count {
            0 => IndexConstraint::Unfixed,
            1 => IndexConstraint::Cell(self.index()),
            cells => IndexConstraint::Range(self.index(), self.index() + cells as usize),
        }
    }
}

/// The input of placement for one slot. The slots of one class are adjacent, ancestors' first.
#[derive(Clone, Copy)]
pub struct SlotSpec<'a> {
    /// Equal for the slots that one class declares.
    pub(crate) group: u64,
    pub(crate) class: &'a str,
    pub(crate) name: &'a str,
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) index_constraint: IndexConstraint,
    pub(crate) frequency: AccessFrequency,
    pub(crate) location: SlotLocation,
}

impl SlotSpec<'_> {
    /// Size and alignment of what an unfixed slot keeps in the vector: its value, or a pointer.
    pub(super) const fn get_stored_layout(&self) -> (usize, usize) {
        if self.align > CELL_SIZE {
            (CELL_SIZE, CELL_SIZE)
        } else {
            (self.size, self.align)
        }
    }

    pub(crate) const fn count_required_cells(&self) -> usize {
        let cells = self.get_stored_layout().0.div_ceil(CELL_SIZE);
        if cells == 0 { 1 } else { cells }
    }

    /// The fixed cells, as a start and an end; empty for an unfixed slot.
    pub(crate) const fn get_fixed_range(&self) -> (usize, usize) {
        match self.index_constraint {
            IndexConstraint::Unfixed => (0, 0),
            IndexConstraint::Cell(index) => (index, index.saturating_add(1)),
            IndexConstraint::Range(start, end) => (start, end),
        }
    }

    const fn append_name(&self, message: Message) -> Message {
        message
            .text("`")
            .text(self.class)
            .text("::")
            .text(self.name)
            .text("`")
    }
}

/// Why a slot cannot be placed.
#[derive(Clone, Copy)]
pub(crate) struct PlacementError {
    pub(crate) slot: usize,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Overlaps(usize),
    RangeTooSmall,
    RangeMisaligned,
    IndexTooLarge,
    TooManyBytes,
}

impl PlacementError {
    pub(crate) const fn message(self, specs: &[SlotSpec<'_>]) -> Message {
        let spec = &specs[self.slot];
        let message = spec.append_name(Message::new("slot "));
        let (start, end) = spec.get_fixed_range();
        match self.cause {
            Cause::Overlaps(other) => {
                let other_start = specs[other].get_fixed_range().0;
                specs[other]
                    .append_name(message.text(" and slot "))
                    .text(" are both fixed at index ")
                    .number(if start > other_start { start } else { other_start })
                    .text("; give one of them a free index")
            }
            Cause::RangeTooSmall => message
                .text(" needs ").number(spec.count_required_cells())
                .text(" cells, but its range has ").number(end.saturating_sub(start))
                .text("; write `").number(start).text("..").number(start + spec.count_required_cells())
                .text("`, or a single index to box the value"),
            Cause::RangeMisaligned => message
                .text(" is aligned to ").number(spec.align)
                .text(" bytes, so it cannot be stored inline in 8-byte cells; write a single index to box the value"),
            Cause::IndexTooLarge => message
                .text(" exceeds the highest fixed index; choose cells below ")
                .number(MAX_FIXED_CELLS),
            Cause::TooManyBytes => message.text(" makes the instance larger than 1 GiB; put its value in a `Box`"),
        }
    }
}

/// Working memory for [`place`], one for each slot.
#[derive(Clone, Copy)]
pub(crate) struct Scratch {
    /// The index of a fixed slot. These are sorted by cell.
    fixed: usize,
    /// A range of free bytes. These are sorted by offset.
    gap: (usize, usize),
    /// The alignment of this slot in the vector, or zero if the current pass does not place it.
    align: usize,
}

impl Scratch {
    pub(crate) const EMPTY: Self = Self {
        fixed: 0,
        gap: (0, 0),
        align: 0,
    };
}

/// Sets every slot's location, and returns the number of cells.
pub(crate) const fn place(
    specs: &mut [SlotSpec<'_>],
    scratch: &mut [Scratch],
) -> Result<usize, PlacementError> {
    let fixed_count = match place_fixed(specs, scratch) {
        Ok(count) => count,
        Err(error) => return Err(error),
    };
    // Placed class by class, an inherited slot usually keeps its static offset, which is the fast
    // path of its accessor. That order is abandoned only if it would need an extra cell.
    let (by_class, padded) = match place_unfixed(specs, scratch, fixed_count, true) {
        Ok(result) => result,
        Err(error) => return Err(error),
    };
    if !padded {
        return Ok(by_class);
    }
    if let Ok((packed, _)) = place_unfixed(specs, scratch, fixed_count, false)
        && packed < by_class
    {
        return Ok(packed);
    }
    let _ = place_unfixed(specs, scratch, fixed_count, true);
    Ok(by_class)
}

/// Checks and sorts the fixed slots, and counts them.
const fn place_fixed(
    specs: &mut [SlotSpec<'_>],
    scratch: &mut [Scratch],
) -> Result<usize, PlacementError> {
    let (mut count, mut slot, slot_count) = (0, 0, specs.len());
    while slot < slot_count {
        if !matches!(specs[slot].index_constraint, IndexConstraint::Unfixed) {
            if let Err(cause) = set_fixed_location(&mut specs[slot]) {
                return Err(PlacementError { slot, cause });
            }
            let (start, end) = specs[slot].get_fixed_range();
            let mut position = count;
            while position > 0 && specs[scratch[position - 1].fixed].get_fixed_range().1 > start {
                let other = scratch[position - 1].fixed;
                if specs[other].location.index() < end {
                    return Err(PlacementError {
                        slot,
                        cause: Cause::Overlaps(other),
                    });
                }
                scratch[position].fixed = other;
                position -= 1;
            }
            scratch[position].fixed = slot;
            count += 1;
        }
        slot += 1;
    }
    Ok(count)
}

const fn set_fixed_location(spec: &mut SlotSpec<'_>) -> Result<(), Cause> {
    let (start, end) = spec.get_fixed_range();
    if start >= MAX_FIXED_CELLS || end > MAX_FIXED_CELLS {
        return Err(Cause::IndexTooLarge);
    }
    let misaligned = spec.align > CELL_SIZE;
    let too_wide = end < start + spec.count_required_cells();
    match spec.index_constraint {
        IndexConstraint::Range(..) if misaligned => return Err(Cause::RangeMisaligned),
        IndexConstraint::Range(..) if too_wide => return Err(Cause::RangeTooSmall),
        _ => {}
    }
    spec.location = SlotLocation {
        offset: (start * CELL_SIZE) as u32,
        fixed_cell_count: (end - start) as u16,
        boxed: misaligned || too_wide,
        frequency: spec.frequency,
    };
    Ok(())
}

/// Places the unfixed slots by access frequency, then by class if `by_class`, then by descending
/// alignment.
/// Returns the number of cells, and whether alignment left any padding.
const fn place_unfixed(
    specs: &mut [SlotSpec<'_>],
    scratch: &mut [Scratch],
    fixed_count: usize,
    by_class: bool,
) -> Result<(usize, bool), PlacementError> {
    let mut space = FreeSpace::from_fixed_slots(specs, scratch, fixed_count);
    let slot_count = specs.len();
    let (mut slot, mut used_frequencies) = (0, 0_u8);
    while slot < slot_count {
        used_frequencies |= 1 << specs[slot].frequency as u8;
        slot += 1;
    }
    while used_frequencies != 0 {
        let frequency = used_frequencies.trailing_zeros() as u8;
        used_frequencies ^= 1 << frequency;
        let mut first = 0;
        while first < slot_count {
            let (group, mut end, mut alignments) = (specs[first].group, first, 0);
            while end < slot_count && (!by_class || specs[end].group == group) {
                let spec = &specs[end];
                let align = match spec.index_constraint {
                    IndexConstraint::Unfixed if spec.frequency as u8 == frequency => spec.align,
                    _ => 0,
                };
                let align = if align > CELL_SIZE { CELL_SIZE } else { align };
                space.scratch[end].align = align;
                alignments |= align;
                end += 1;
            }
            let mut align = CELL_SIZE;
            while alignments != 0 {
                let mut slot = if alignments & align == 0 { end } else { first };
                while slot < end {
                    if space.scratch[slot].align == align {
                        let spec = &mut specs[slot];
                        let Some(offset) = space.allocate(spec.get_stored_layout().0, align) else {
                            return Err(PlacementError {
                                slot,
                                cause: Cause::TooManyBytes,
                            });
                        };
                        spec.location = SlotLocation {
                            offset: offset as u32,
                            fixed_cell_count: 0,
                            boxed: spec.align > CELL_SIZE,
                            frequency: spec.frequency,
                        };
                    }
                    slot += 1;
                }
                alignments &= !align;
                align >>= 1;
            }
            first = end;
        }
    }
    Ok((space.end.div_ceil(CELL_SIZE), space.padded))
}

/// The free bytes: the gaps `first..count`, and everything from `end` on. Each slot makes at most
/// one gap, in front of itself, so `scratch` has capacity for all.
struct FreeSpace<'a> {
    scratch: &'a mut [Scratch],
    first: usize,
    count: usize,
    end: usize,
    padded: bool,
}

impl<'a> FreeSpace<'a> {
    const fn from_fixed_slots(
        specs: &[SlotSpec<'_>],
        scratch: &'a mut [Scratch],
        fixed_count: usize,
    ) -> Self {
        let mut space = Self {
            scratch,
            first: 0,
            count: 0,
            end: 0,
            padded: false,
        };
        let mut next = 0;
        while next < fixed_count {
            let (start, end) = specs[space.scratch[next].fixed].get_fixed_range();
            space.insert_gap(space.count, space.end, start * CELL_SIZE);
            space.end = end * CELL_SIZE;
            next += 1;
        }
        space.padded = false;
        space
    }

    const fn insert_gap(&mut self, gap_index: usize, start: usize, end: usize) {
        if start == end {
            return;
        }
        let mut target_index = self.count;
        while target_index > gap_index {
            self.scratch[target_index].gap = self.scratch[target_index - 1].gap;
            target_index -= 1;
        }
        self.scratch[gap_index].gap = (start, end);
        self.count += 1;
        self.padded = true;
    }

    /// Reserves `size` bytes at the lowest free offset that is a multiple of `align`.
    const fn allocate(&mut self, size: usize, align: usize) -> Option<usize> {
        if size == 0 {
            return Some(0);
        }
        let mut gap_index = self.first;
        while gap_index < self.count {
            let (start, end) = self.scratch[gap_index].gap;
            let offset = start.next_multiple_of(align);
            if offset + size <= end {
                self.scratch[gap_index].gap.0 = offset + size;
                self.insert_gap(gap_index, start, offset);
                return Some(offset);
            }
            if start == end && gap_index == self.first {
                self.first += 1;
            }
            gap_index += 1;
        }
        let offset = (self.end + align - 1) & !(align - 1);
        if size > MAX_BYTES - offset {
            return None;
        }
        if offset != self.end {
            self.insert_gap(self.count, self.end, offset);
        }
        self.end = offset + size;
        Some(offset)
    }
}
