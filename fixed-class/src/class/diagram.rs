//! Formats a layout as a text table.

use std::fmt::{self, Display, Formatter};

use super::{HEADER_SIZE, Layout, LayoutSlot};
use crate::placement::{AccessFrequency, CELL_SIZE};

const CACHE_LINE: usize = 64;

pub(crate) struct Diagram(pub(crate) &'static Layout);

/// A byte range of the slot vector: one slot, or unused bytes.
struct Row<'a> {
    start: usize,
    end: usize,
    slot: Option<&'a LayoutSlot>,
}

impl Diagram {
    fn list_rows(&self) -> Vec<Row<'_>> {
        let mut slots: Vec<_> = self
            .0
            .slots
            .iter()
            .filter(|slot| get_reserved_size(slot) != 0)
            .collect();
        slots.sort_by_key(|slot| slot.location.offset);
        let (mut rows, mut end) = (Vec::new(), 0);
        for slot in slots {
            let start = slot.location.offset();
            push_unused(&mut rows, end, start);
            end = start + get_reserved_size(slot);
            rows.push(Row {
                start,
                end,
                slot: Some(slot),
            });
        }
        push_unused(&mut rows, end, self.0.cell_count as usize * CELL_SIZE);
        rows
    }

    fn describe_slot(&self, slot: &LayoutSlot) -> String {
        let notes = [
            slot.location.is_fixed().then(|| "fixed".to_owned()),
            slot.location.boxed.then(|| "boxed".to_owned()),
            (slot.location.frequency == AccessFrequency::Hot).then(|| "hot".to_owned()),
            (slot.location.frequency == AccessFrequency::Cold).then(|| "cold".to_owned()),
            (!slot.def.is_public()).then(|| "private".to_owned()),
            (slot.owner != self.0.class).then(|| format!("from {}", slot.owner.name())),
        ];
        let notes = Vec::from_iter(notes.into_iter().flatten()).join(", ");
        let notes = if notes.is_empty() {
            notes
        } else {
            format!("  ({notes})")
        };
        format!(
            "{}: {}{notes}",
            slot.name(),
            crate::value::short_name(slot.ty.name())
        )
    }
}

impl Display for Diagram {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let cell_count = self.0.cell_count as usize;
        let used_bytes: usize = self.0.slots.iter().map(get_stored_size).sum();
        writeln!(
            f,
            "{}: {cell_count} cells, {} bytes with the header, {} wasted",
            self.0.class.name(),
            HEADER_SIZE + cell_count * CELL_SIZE,
            cell_count * CELL_SIZE - used_bytes
        )?;
        write!(f, "  {:<9} {:<11} slot", "cell", "bytes")?;
        let mut line = 0;
        for Row { start, end, slot } in self.list_rows() {
            if (HEADER_SIZE + start) / CACHE_LINE != line {
                line = (HEADER_SIZE + start) / CACHE_LINE;
                write!(f, "\n  -- cache line {line} --")?;
            }
            let (first_cell, end_cell) = (start / CELL_SIZE, end.div_ceil(CELL_SIZE));
            let cell = if end_cell == first_cell + 1 {
                first_cell.to_string()
            } else {
                format!("{first_cell}..{end_cell}")
            };
            let description = match slot {
                Some(slot) => self.describe_slot(slot),
                None if end - start < CELL_SIZE => "(padding)".to_owned(),
                None => "(hole)".to_owned(),
            };
            write!(
                f,
                "\n  {cell:<9} {:<11} {description}",
                format!("{start}..{end}")
            )?;
        }
        for slot in self
            .0
            .slots
            .iter()
            .filter(|slot| get_reserved_size(slot) == 0)
        {
            write!(
                f,
                "\n  {:<9} {:<11} {}",
                "-",
                "none",
                self.describe_slot(slot)
            )?;
        }
        Ok(())
    }
}

/// Adds the unused bytes `start..end`: padding up to the next cell boundary, then a hole.
fn push_unused(rows: &mut Vec<Row<'_>>, start: usize, end: usize) {
    let boundary = start.next_multiple_of(CELL_SIZE).min(end);
    let parts = [(start, boundary), (boundary, end)].into_iter();
    rows.extend(
        parts
            .filter(|(start, end)| start < end)
            .map(|(start, end)| Row {
                start,
                end,
                slot: None,
            }),
    );
}

fn get_stored_size(slot: &LayoutSlot) -> usize {
    if slot.location.boxed {
        CELL_SIZE
    } else {
        slot.ty.size()
    }
}

fn get_reserved_size(slot: &LayoutSlot) -> usize {
    get_stored_size(slot).max(usize::from(slot.location.fixed_cell_count) * CELL_SIZE)
}
