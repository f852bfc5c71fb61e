//! The simulation on classes in a pool.

use fixed_class::Pool;
use fixed_class::prelude::*;

use super::{FULL_SHIELD, Grid, MISSILE_FUEL, Motion, RELOAD_TICKS, Spawn, TICKS, first_spawns};

#[class(abstract)]
struct Entity {
    pub motion: Motion,
    pub health: i32,
}

#[class(extends(Entity))]
struct Rock {
    size: i32,
}

#[class(extends(Entity))]
struct Missile {
    #[slot(default = MISSILE_FUEL)]
    fuel: i32,
}

#[class(extends(Entity))]
struct Ship {
    #[slot(default)]
    reload: i32,
    #[slot(default)]
    score: i32,
}

#[class(extends(Ship))]
struct Drone {
    #[slot(default = FULL_SHIELD)]
    shield: i32,
}

#[methods]
impl Entity {
    #[generic]
    fn act(&mut self, _spawns: &mut Vec<Spawn>) {
        self.motion_mut().advance();
    }

    /// Whether it is still there, once the tick's collisions are over.
    #[generic]
    fn survives(&mut self, _spawns: &mut Vec<Spawn>) -> bool {
        *self.health() > 0
    }

    #[generic]
    fn digest(&self) -> i64 {
        self.motion().digest(*self.health())
    }
}

#[methods]
impl Rock {
    #[method(Entity::survives)]
    fn survives(&mut self, spawns: &mut Vec<Spawn>, next: Next) -> bool {
        let survives = next.call(self, spawns);
        if !survives && *self.size() > 1 {
            let halves = [*self.motion(), self.motion().turned()];
            spawns.extend(halves.map(|motion| Spawn::Rock(motion.launched(), self.size() - 1)));
        }
        survives
    }
}

#[methods]
impl Missile {
    #[after(Entity::act)]
    fn burn(&mut self, _: &mut Vec<Spawn>) {
        *self.fuel_mut() -= 1;
    }

    #[method(Entity::survives)]
    fn survives(&mut self, spawns: &mut Vec<Spawn>, next: Next) -> bool {
        *self.fuel() > 0 && next.call(self, spawns)
    }
}

#[methods]
impl Ship {
    #[after(Entity::act)]
    fn fire(&mut self, spawns: &mut Vec<Spawn>) {
        *self.reload_mut() += 1;
        if *self.reload() == RELOAD_TICKS {
            self.set_reload(0);
            spawns.push(Spawn::Missile(self.motion().launched()));
        }
    }

    #[method(Entity::digest)]
    fn digest(&self, next: Next) -> i64 {
        next.call(self) + i64::from(self.score() * 5 + self.reload())
    }
}

#[methods]
impl Drone {
    #[before(Entity::act)]
    fn recover(&mut self, _: &mut Vec<Spawn>) {
        if *self.shield() < 0 {
            *self.health_mut() += *self.shield();
            *self.motion_mut() = self.motion().turned();
        }
        self.set_shield((self.shield() + 1).clamp(0, FULL_SHIELD));
    }

    #[method(Entity::digest)]
    fn digest(&self, next: Next) -> i64 {
        next.call(self) + i64::from(self.shield() * 3)
    }
}

#[generic(dispatch(victim, other))]
fn hit(victim: &mut Entity, other: &Entity) {
    let _ = other;
    *victim.health_mut() -= 1;
}

#[method(hit)]
fn rocks_pass(_: &mut Rock, _: &Rock) {}

#[method(hit)]
fn missile_cracks_rock(rock: &mut Rock, _: &Missile) {
    *rock.health_mut() -= 5;
}

#[method(hit)]
fn rock_dents_ship(ship: &mut Ship, rock: &Rock) {
    *ship.health_mut() -= rock.size();
}

#[method(hit)]
fn ships_meet(ship: &mut Ship, _: &Ship) {
    *ship.score_mut() += 1;
}

#[method(hit)]
fn shield_takes_missile(drone: &mut Drone, _: &Missile) {
    *drone.shield_mut() -= 4;
}

fn add(world: &mut Pool<Entity>, spawn: Spawn) {
    match spawn {
        Spawn::Rock(motion, size) => _ = world.insert(Rock::inline(motion, 2 * size, size)),
        Spawn::Ship(motion) => _ = world.insert(Ship::inline(motion, 30)),
        Spawn::Drone(motion) => _ = world.insert(Drone::inline(motion, 20)),
        Spawn::Missile(motion) => _ = world.insert(Missile::inline(motion, 1)),
    }
}

pub fn run() -> i64 {
    let (mut world, mut grid) = (Pool::<Entity>::new(), Grid::new());
    let (mut spawns, mut digest) = (Vec::from_iter(first_spawns()), 0);
    for _ in 0..TICKS {
        spawns.drain(..).for_each(|spawn| add(&mut world, spawn));
        for entity in world.values_mut() {
            entity.act(&mut spawns);
        }
        for keys in grid.contacts(world.iter().map(|(key, entity)| (key, *entity.motion()))) {
            let [first, second] = world.get_disjoint_mut(keys).unwrap();
            hit(first, second);
            hit(second, first);
        }
        world.retain(|_, entity| entity.survives(&mut spawns));
        digest += world.values().map(|entity| entity.digest()).sum::<i64>();
    }
    digest
}
