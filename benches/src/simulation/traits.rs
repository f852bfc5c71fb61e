//! The simulation on a vector of trait objects.

use super::{FULL_SHIELD, Grid, MISSILE_FUEL, Motion, RELOAD_TICKS, Spawn, TICKS, first_spawns};

struct Body {
    motion: Motion,
    health: i32,
}

struct Rock {
    body: Body,
    size: i32,
}

struct Missile {
    body: Body,
    fuel: i32,
}

struct Ship {
    body: Body,
    reload: i32,
    score: i32,
}

struct Drone {
    ship: Ship,
    shield: i32,
}

/// What a victim needs to know of whatever hit it.
enum Impact {
    Rock { size: i32 },
    Missile,
    Ship,
}

trait Entity {
    fn body(&self) -> &Body;
    fn impact(&self) -> Impact;
    fn act(&mut self, spawns: &mut Vec<Spawn>);
    fn hit(&mut self, by: Impact);

    fn survives(&mut self, _spawns: &mut Vec<Spawn>) -> bool {
        self.body().health > 0
    }

    fn digest(&self) -> i64 {
        self.body().motion.digest(self.body().health)
    }
}

impl Entity for Rock {
    fn body(&self) -> &Body {
        &self.body
    }

    fn impact(&self) -> Impact {
        Impact::Rock { size: self.size }
    }

    fn act(&mut self, _: &mut Vec<Spawn>) {
        self.body.motion.advance();
    }

    fn hit(&mut self, by: Impact) {
        self.body.health -= match by {
            Impact::Rock { .. } => 0,
            Impact::Missile => 5,
            Impact::Ship => 1,
        };
    }

    fn survives(&mut self, spawns: &mut Vec<Spawn>) -> bool {
        if self.body.health <= 0 && self.size > 1 {
            let halves = [self.body.motion, self.body.motion.turned()];
            spawns.extend(halves.map(|motion| Spawn::Rock(motion.launched(), self.size - 1)));
        }
        self.body.health > 0
    }
}

impl Entity for Missile {
    fn body(&self) -> &Body {
        &self.body
    }

    fn impact(&self) -> Impact {
        Impact::Missile
    }

    fn act(&mut self, _: &mut Vec<Spawn>) {
        self.body.motion.advance();
        self.fuel -= 1;
    }

    fn hit(&mut self, _: Impact) {
        self.body.health -= 1;
    }

    fn survives(&mut self, _: &mut Vec<Spawn>) -> bool {
        self.fuel > 0 && self.body.health > 0
    }
}

impl Entity for Ship {
    fn body(&self) -> &Body {
        &self.body
    }

    fn impact(&self) -> Impact {
        Impact::Ship
    }

    fn act(&mut self, spawns: &mut Vec<Spawn>) {
        self.body.motion.advance();
        self.reload += 1;
        if self.reload == RELOAD_TICKS {
            self.reload = 0;
            spawns.push(Spawn::Missile(self.body.motion.launched()));
        }
    }

    fn hit(&mut self, by: Impact) {
        match by {
            Impact::Rock { size } => self.body.health -= size,
            Impact::Missile => self.body.health -= 1,
            Impact::Ship => self.score += 1,
        }
    }

    fn digest(&self) -> i64 {
        self.body.motion.digest(self.body.health) + i64::from(self.score * 5 + self.reload)
    }
}

impl Entity for Drone {
    fn body(&self) -> &Body {
        &self.ship.body
    }

    fn impact(&self) -> Impact {
        Impact::Ship
    }

    fn act(&mut self, spawns: &mut Vec<Spawn>) {
        if self.shield < 0 {
            let body = &mut self.ship.body;
            body.health += self.shield;
            body.motion = body.motion.turned();
        }
        self.shield = (self.shield + 1).clamp(0, FULL_SHIELD);
        self.ship.act(spawns);
    }

    fn hit(&mut self, by: Impact) {
        match by {
            Impact::Missile => self.shield -= 4,
            other => self.ship.hit(other),
        }
    }

    fn digest(&self) -> i64 {
        self.ship.digest() + i64::from(self.shield * 3)
    }
}

fn entity(spawn: Spawn) -> Box<dyn Entity> {
    let ship = |motion, health| Ship {
        body: Body { motion, health },
        reload: 0,
        score: 0,
    };
    match spawn {
        Spawn::Rock(motion, size) => Box::new(Rock {
            body: Body {
                motion,
                health: 2 * size,
            },
            size,
        }),
        Spawn::Ship(motion) => Box::new(ship(motion, 30)),
        Spawn::Drone(motion) => Box::new(Drone {
            ship: ship(motion, 20),
            shield: FULL_SHIELD,
        }),
        Spawn::Missile(motion) => Box::new(Missile {
            body: Body { motion, health: 1 },
            fuel: MISSILE_FUEL,
        }),
    }
}

pub fn run() -> i64 {
    let (mut world, mut grid) = (Vec::new(), Grid::new());
    let (mut spawns, mut digest) = (Vec::from_iter(first_spawns()), 0);
    for _ in 0..TICKS {
        world.extend(spawns.drain(..).map(entity));
        for entity in &mut world {
            entity.act(&mut spawns);
        }
        for indices in grid.contacts(world.iter().map(|entity| entity.body().motion).enumerate()) {
            let [first, second] = world.get_disjoint_mut(indices).unwrap();
            first.hit(second.impact());
            second.hit(first.impact());
        }
        world.retain_mut(|entity| entity.survives(&mut spawns));
        digest += world.iter().map(|entity| entity.digest()).sum::<i64>();
    }
    digest
}
