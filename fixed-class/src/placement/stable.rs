//! A placement that leaves slots at the offsets that their accessors were compiled for.

use std::cmp::Reverse;

use super::{AccessFrequency, CELL_SIZE, SlotSpec};

/// The cells that a layout may waste to keep those offsets, in addition to a quarter of its size.
const MAX_WASTED_CELLS: usize = 2;

/// Moves the unfixed slots of the compact placement `specs`, which has `cell_count` cells, so that as
/// many as possible are at their `static_offsets`. Returns the new number of cells, or `None` if the
/// compact placement should stay.
pub(crate) fn restore_static_offsets(
    specs: &mut [SlotSpec<'_>],
    static_offsets: &[Option<usize>],
    cell_count: usize,
) -> Option<usize> {
    let is_displaced = |(spec, offset): (&SlotSpec<'_>, &Option<usize>)| {
        offset.is_some_and(|offset| offset != spec.location.offset())
    };
    // The order of hot and cold slots has precedence.
    if !specs.iter().zip(static_offsets).any(is_displaced)
        || specs
            .iter()
            .any(|spec| spec.frequency != AccessFrequency::Normal)
    {
        return None;
    }
    let fixed_ranges = specs
        .iter()
        .filter(|spec| spec.location.is_fixed())
        .map(SlotSpec::get_fixed_range);
    let mut occupied =
        Vec::from_iter(fixed_ranges.map(|(start, end)| (start * CELL_SIZE, end * CELL_SIZE)));
    occupied.sort_unstable();
    let is_movable = |&index: &usize| !specs[index].location.is_fixed() && specs[index].size != 0;
    let mut order = Vec::from_iter((0..specs.len()).filter(is_movable));
    order.retain(|&index| {
        let (size, _) = specs[index].get_stored_layout();
        let offset =
            static_offsets[index].filter(|&offset| try_occupy(&mut occupied, offset, size));
        offset
            .inspect(|&offset| specs[index].location.offset = offset as u32)
            .is_none()
    });
    order.sort_by_key(|&index| Reverse(specs[index].get_stored_layout().1));
    for index in order {
        let (size, align) = specs[index].get_stored_layout();
        let mut offset = 0;
        for &(start, end) in &occupied {
            if offset + size <= start {
                break;
            }
            offset = end.next_multiple_of(align);
        }
        try_occupy(&mut occupied, offset, size);
        specs[index].location.offset = u32::try_from(offset).ok()?;
    }
    let new_count = occupied
        .last()
        .map_or(0, |&(_, end)| end.div_ceil(CELL_SIZE));
    let limit =
        (cell_count + cell_count / 4 + MAX_WASTED_CELLS).min(super::slots::MAX_BYTES / CELL_SIZE);
    (new_count <= limit).then_some(new_count)
}

/// Adds a range to `occupied`, which is sorted and disjoint, unless it overlaps one.
fn try_occupy(occupied: &mut Vec<(usize, usize)>, offset: usize, size: usize) -> bool {
    let index = occupied.partition_point(|&(_, end)| end <= offset);
    let is_free = occupied
        .get(index)
        .is_none_or(|&(start, _)| offset + size <= start);
    if is_free {
        occupied.insert(index, (offset, offset + size));
    }
    is_free
}
