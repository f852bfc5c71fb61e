//! Vectors, linear motions and the grid of voxels.

use std::array;

/// Two aircraft collide if their distance is at most this value.
const COLLISION_DISTANCE: f64 = 1.0;
const VOXEL_SIZE: f64 = 2.0 * COLLISION_DISTANCE;

pub type Vector = [f64; 3];

/// The horizontal coordinates of a grid cell of unbounded height.
pub type Voxel = [i32; 2];

fn subtract_vectors(left: Vector, right: Vector) -> Vector {
    array::from_fn(|axis| left[axis] - right[axis])
}

fn compute_dot_product(left: Vector, right: Vector) -> f64 {
    left[0] * right[0] + left[1] * right[1] + left[2] * right[2]
}

/// An aircraft's motion during one frame, from time 0 to time 1.
pub struct Motion {
    pub start: Vector,
    pub end: Vector,
}

impl Motion {
    pub fn get_start_voxel(&self) -> Voxel {
        array::from_fn(|axis| (self.start[axis] / VOXEL_SIZE).floor() as i32)
    }

    /// Returns whether the aircraft comes within half the collision distance of `voxel`, on both axes.
    pub fn intersects_voxel(&self, voxel: Voxel) -> bool {
        let (mut entry_time, mut exit_time) = (0.0_f64, 1.0_f64);
        for (axis, coordinate) in voxel.into_iter().enumerate() {
            let lower_bound =
                f64::from(coordinate) * VOXEL_SIZE - COLLISION_DISTANCE / 2.0 - self.start[axis];
            let upper_bound = lower_bound + VOXEL_SIZE + COLLISION_DISTANCE;
            let velocity = self.end[axis] - self.start[axis];
            if velocity != 0.0 {
                let times = [lower_bound / velocity, upper_bound / velocity];
                entry_time = entry_time.max(times[0].min(times[1]));
                exit_time = exit_time.min(times[0].max(times[1]));
            } else if lower_bound > 0.0 || upper_bound < 0.0 {
                return false;
            }
        }
        entry_time <= exit_time
    }

    /// Returns the earliest time in the frame at which the two aircraft collide, if they do.
    pub fn find_collision_time(&self, other: &Self) -> Option<f64> {
        let offset = subtract_vectors(other.start, self.start);
        let velocity = subtract_vectors(subtract_vectors(other.end, self.end), offset);
        // Solves `a * t^2 + 2 * b * t + c = 0` for the time `t`.
        let a = compute_dot_product(velocity, velocity);
        let b = compute_dot_product(offset, velocity);
        let c = compute_dot_product(offset, offset) - COLLISION_DISTANCE * COLLISION_DISTANCE;
        if c <= 0.0 {
            return Some(0.0);
        }
        let discriminant = b * b - a * c;
        if b >= 0.0 || discriminant < 0.0 {
            return None;
        }
        Some((-b - discriminant.sqrt()) / a).filter(|&time| time <= 1.0)
    }
}
