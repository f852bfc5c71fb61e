//! Simulates aircraft that fly in straight lines and reflect off the boundaries of the airspace.

use std::array;

use super::geometry::Vector;
use crate::random::Random;

const AIRSPACE_HEIGHT: f64 = 4.0;

pub struct Aircraft {
    pub call_sign: u64,
    pub position: Vector,
    velocity: Vector,
}

pub struct Airspace {
    pub aircraft: Vec<Aircraft>,
    extent: Vector,
}

impl Airspace {
    /// Creates an airspace whose area is proportional to `aircraft_count`.
    pub fn new(aircraft_count: usize) -> Self {
        let width = 4.0 * (aircraft_count as f64).sqrt();
        let extent = [width, width, AIRSPACE_HEIGHT];
        let mut random = Random::new(2);
        let mut generate_fraction = || f64::from(random.generate_below(1 << 16)) / 65_536.0;
        let aircraft = (0..aircraft_count as u64)
            .map(|index| Aircraft {
                // Multiplication by an odd number keeps the call signs distinct.
                call_sign: index.wrapping_mul(0x9e37_79b9_7f4a_7c15),
                position: extent.map(|length| length * generate_fraction()),
                velocity: array::from_fn(|_| 2.0 * generate_fraction() - 1.0),
            })
            .collect();
        Self { aircraft, extent }
    }

    pub fn advance_frame(&mut self) {
        for aircraft in &mut self.aircraft {
            for (axis, length) in self.extent.into_iter().enumerate() {
                aircraft.position[axis] += aircraft.velocity[axis];
                if !(0.0..=length).contains(&aircraft.position[axis]) {
                    aircraft.velocity[axis] = -aircraft.velocity[axis];
                }
            }
        }
    }
}
