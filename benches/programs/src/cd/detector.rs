//! Groups the motions of each frame by voxel, and tests the pairs in each voxel for collisions.

use std::mem;

use super::geometry::{Motion, Vector, Voxel};
use super::input::Airspace;
use crate::checksum::mix_values;

const FRAME_COUNT: usize = 40;
const NEIGHBOR_OFFSETS: [Voxel; 8] = [
    [-1, -1],
    [-1, 0],
    [-1, 1],
    [0, -1],
    [0, 1],
    [1, -1],
    [1, 0],
    [1, 1],
];

/// The index of a tree node's left child. The opposite of `side` is `1 - side`.
pub const LEFT: usize = 0;
/// The index of a tree node's right child.
pub const RIGHT: usize = 1;

/// A red-black tree.
pub trait OrderedMap: Default {
    /// Returns the value of `key` if it is present. Otherwise inserts `value`, and returns `None`.
    fn insert_if_absent(&mut self, key: u64, value: usize) -> Option<usize>;

    /// Calls `visit` on every value, in the order of the keys.
    fn visit_values(&self, visit: &mut impl FnMut(usize));

    fn clear(&mut self);
}

#[derive(Default)]
struct Detector<M> {
    /// Maps a call sign to an index in `last_positions`.
    position_indices: M,
    last_positions: Vec<Vector>,
    motions: Vec<Motion>,
    /// Maps a voxel to an index in `buckets`.
    bucket_indices: M,
    /// For each occupied voxel, the indices in `motions` of the motions that intersect it.
    buckets: Vec<Vec<usize>>,
    visited_voxels: M,
}

pub fn run_program<M: OrderedMap>(aircraft_count: usize) -> u64 {
    let mut airspace = Airspace::new(aircraft_count);
    let mut detector = Detector::<M>::default();
    (0..FRAME_COUNT).fold(0, |checksum, _| {
        airspace.advance_frame();
        detector.record_frame(&airspace);
        detector.hash_collisions(checksum)
    })
}

impl<M: OrderedMap> Detector<M> {
    fn record_frame(&mut self, airspace: &Airspace) {
        self.motions.clear();
        self.bucket_indices.clear();
        self.buckets.clear();
        for aircraft in &airspace.aircraft {
            let end = aircraft.position;
            let start = match self
                .position_indices
                .insert_if_absent(aircraft.call_sign, self.last_positions.len())
            {
                Some(index) => mem::replace(&mut self.last_positions[index], end),
                None => {
                    self.last_positions.push(end);
                    end
                }
            };
            let motion = Motion { start, end };
            self.visited_voxels.clear();
            self.fill_voxels(&motion, self.motions.len(), motion.get_start_voxel());
            self.motions.push(motion);
        }
    }

    /// Adds `motion_index` to the bucket of each voxel that `motion` intersects, by a flood fill.
    fn fill_voxels(&mut self, motion: &Motion, motion_index: usize, voxel: Voxel) {
        let key = (u64::from(voxel[0] as u32) << 32) | u64::from(voxel[1] as u32);
        if !motion.intersects_voxel(voxel) || self.visited_voxels.insert_if_absent(key, 0).is_some()
        {
            return;
        }
        match self
            .bucket_indices
            .insert_if_absent(key, self.buckets.len())
        {
            Some(index) => self.buckets[index].push(motion_index),
            None => self.buckets.push(vec![motion_index]),
        }
        for offset in NEIGHBOR_OFFSETS {
            self.fill_voxels(
                motion,
                motion_index,
                [voxel[0] + offset[0], voxel[1] + offset[1]],
            );
        }
    }

    fn hash_collisions(&self, checksum: u64) -> u64 {
        let mut checksum = mix_values(checksum, [self.buckets.len() as u32]);
        self.bucket_indices.visit_values(&mut |bucket_index| {
            let mut remaining = self.buckets[bucket_index].as_slice();
            while let [first, others @ ..] = remaining {
                for &second in others {
                    if let Some(time) =
                        self.motions[*first].find_collision_time(&self.motions[second])
                    {
                        checksum = mix_values(
                            checksum,
                            [*first as u32, second as u32, (time * 1000.0) as u32],
                        );
                    }
                }
                remaining = others;
            }
        });
        checksum
    }
}
