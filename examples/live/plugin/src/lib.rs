//! Start `cargo run -p live`, then edit this file and save it. The digit in a fish counts its
//! turns, so you can see that it is still the same fish.
//!
//! 1. Change code: in `look`, make the fish longer, with `><(({turns}°>`.
//! 2. Add a slot: uncomment the lines marked `2:`. The fish that are swimming get one too.
//! 3. Add a class: uncomment the lines marked `3:`.
//! 4. Make an edit that could lose data: change `pub turns: u32` to `pub turns: u16`. It is rejected,
//!    and the old code keeps running.
//! 5. Say how to convert it: uncomment the line marked `5:`.

use fixed_class::{export, prelude::*};
use shared::{Creature, DEPTH, WIDTH};

fixed_class::export_plugin!();

#[class(extends(Creature))]
#[derive(Debug)]
struct Fish {
    #[slot(default = 4.0 + random(10.0))]
    pub speed: f32,
    // 5: #[slot(migrate = |old| Ok(u16::try_from(*old.slot::<u32>("turns")?).unwrap_or(0)))]
    #[slot(default)]
    pub turns: u32,
    // 2: #[slot(default = fastrand::u8(196..=231))]
    // 2: pub colour: u8,
}

#[methods]
impl Fish {
    #[method(Creature::live)]
    fn live(&mut self, seconds: f32) {
        let x = self.x + self.speed * seconds;
        if (0.0..WIDTH - 4.0).contains(&x) {
            self.x = x;
        } else {
            self.speed *= -1.0;
            self.turns += 1;
        }
    }

    #[method(Creature::look)]
    fn look(&self) -> (String, u8) {
        let turns = self.turns % 10;
        let text = format!("><{turns}>");
        let colour = 214;
        // 2: let colour = self.colour;
        (facing(self.speed, text), colour)
    }
}

// 3: #[class(extends(Fish))]
// 3: #[derive(Debug)]
// 3: struct Shark {}
// 3:
// 3: #[method(Creature::look)]
// 3: fn shark_look(shark: &Shark) -> (String, u8) {
// 3:     (facing(shark.speed, ">==^==°>".to_owned()), 250)
// 3: }

#[class(extends(Creature))]
#[derive(Debug)]
struct Bubble {}

#[methods]
impl Bubble {
    #[method(Creature::live)]
    fn live(&mut self, seconds: f32) {
        self.y = (self.y - 2.0 * seconds).rem_euclid(DEPTH);
    }

    #[method(Creature::look)]
    fn look(&self) -> (String, u8) {
        let sizes = ["O", "o", "."];
        (sizes[(3.0 * self.y / DEPTH) as usize % 3].to_owned(), 45)
    }
}

/// The host calls this after each load.
#[export]
fn stock(tank: &mut Vec<Obj<Creature>>) {
    top_up(tank, 10, Bubble::new);
    top_up(tank, 8, Fish::new);
    // 3: top_up(tank, 1, Shark::new);
}

fn top_up<C: IsA<Creature> + ?Sized>(
    tank: &mut Vec<Obj<Creature>>,
    wanted: usize,
    new: fn(f32, f32) -> Obj<C>,
) {
    let present = tank.iter().filter(|it| it.class() == Class::of::<C>());
    for _ in present.count()..wanted {
        tank.push(new(random(WIDTH - 4.0), random(DEPTH)).upcast());
    }
}

/// Mirrors the text of whatever swims to the left.
fn facing(speed: f32, text: String) -> String {
    let mirror = |c| match c {
        '<' => '>',
        '>' => '<',
        '(' => ')',
        ')' => '(',
        _ => c,
    };
    if speed < 0.0 {
        text.chars().rev().map(mirror).collect()
    } else {
        text
    }
}

fn random(limit: f32) -> f32 {
    fastrand::f32() * limit
}
