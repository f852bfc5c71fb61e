//! A whole program, written twice: ships, drones, missiles and rocks that move and collide.
//!
//! This file has the rules that both share. No result depends on the order in which entities are
//! visited, since the two programs keep them in different orders.

mod classes;
mod traits;

use crate::workload::Workload;

const ENTITIES: u32 = 4096;
const TICKS: usize = 40;
/// The world wraps around, and is this many cells across.
const CELLS: i32 = 64;
const CELL_WIDTH: i32 = 64;

const RELOAD_TICKS: i32 = 12;
const MISSILE_FUEL: i32 = 8;
const FULL_SHIELD: i32 = 6;

/// A position and a velocity.
#[derive(Clone, Copy)]
pub struct Motion {
    at: [i32; 2],
    speed: [i32; 2],
}

/// An entity that joins the world at the end of a tick.
#[derive(Clone, Copy)]
pub enum Spawn {
    Rock(Motion, i32),
    Ship(Motion),
    Drone(Motion),
    Missile(Motion),
}

impl Motion {
    fn advance(&mut self) {
        self.at =
            [0, 1].map(|axis| (self.at[axis] + self.speed[axis]).rem_euclid(CELLS * CELL_WIDTH));
    }

    fn turned(self) -> Self {
        Self {
            speed: [-self.speed[1], self.speed[0]],
            ..self
        }
    }

    /// Far enough ahead not to hit what it came from.
    fn launched(self) -> Self {
        let mut motion = Self {
            speed: self.speed.map(|speed| 3 * speed),
            ..self
        };
        motion.advance();
        motion
    }

    fn touches(self, other: Self) -> bool {
        (0..2)
            .map(|axis| (self.at[axis] - other.at[axis]).pow(2))
            .sum::<i32>()
            < 24 * 24
    }

    fn digest(self, health: i32) -> i64 {
        let [x, y] = self.at.map(i64::from);
        (x * 31 + y) * 17 + i64::from(health)
    }
}

fn first_spawns() -> impl Iterator<Item = Spawn> {
    (0..ENTITIES).map(|number| {
        let mixed = u64::from(number + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let field = |shift: u32, limit: i32| (bits >> shift & 0xFFF) as i32 % limit;
        let motion = Motion {
            at: [16, 28].map(|shift| field(shift, CELLS * CELL_WIDTH)),
            speed: [40, 45].map(|shift| field(shift, 16) * 2 - 15),
        };
        match field(52, 4) {
            0 => Spawn::Ship(motion),
            1 => Spawn::Drone(motion),
            size => Spawn::Rock(motion, size),
        }
    })
}

/// Finds the entities that touch within one cell. `H` is what a program knows an entity by.
struct Grid<H>(Vec<Vec<(H, Motion)>>);

impl<H: Copy> Grid<H> {
    fn new() -> Self {
        Self(vec![Vec::new(); (CELLS * CELLS) as usize])
    }

    fn contacts(&mut self, entities: impl Iterator<Item = (H, Motion)>) -> Vec<[H; 2]> {
        let mut contacts = Vec::new();
        self.0.iter_mut().for_each(Vec::clear);
        for (handle, motion) in entities {
            let [column, row] = motion.at.map(|at| at / CELL_WIDTH);
            let cell = &mut self.0[(row * CELLS + column) as usize];
            let touching = cell.iter().filter(|(_, other)| motion.touches(*other));
            contacts.extend(touching.map(|&(other, _)| [handle, other]));
            cell.push((handle, motion));
        }
        contacts
    }
}

/// The checksum covers the state of every entity after every tick.
pub fn with_classes() -> Workload {
    Workload::repeat(TICKS, (), |()| classes::run())
}

pub fn with_trait_objects() -> Workload {
    Workload::repeat(TICKS, (), |()| traits::run())
}
