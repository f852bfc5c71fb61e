//! The classes, and the change that the checkbox makes to them.

use fixed_class::prelude::*;
use fixed_class::{Error, MethodId, NewSlot, Pool};

const SIZE: [f32; 2] = [720.0, 400.0];

static HEAT: SlotKey<f32> = SlotKey::new("heat");

#[class]
#[derive(Debug)]
pub struct Body {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
}

#[class(extends(Body))]
#[derive(Debug)]
pub struct FallingBody {
    pub gravity: f32,
}

/// Returns whether the body bounced off a wall.
#[generic]
fn advance(body: &mut Body, seconds: f32) -> bool {
    let mut has_bounced = false;
    for (axis, size) in SIZE.into_iter().enumerate() {
        let position = body.position[axis] + body.velocity[axis] * seconds;
        if (body.radius..size - body.radius).contains(&position) {
            body.position[axis] = position;
        } else {
            body.velocity[axis] *= -1.0;
            has_bounced = true;
        }
    }
    has_bounced
}

#[method(advance)]
fn fall(body: &mut FallingBody, seconds: f32, next: Next) -> bool {
    body.velocity[1] += body.gravity * seconds;
    next.call(body, seconds)
}

#[generic]
pub fn get_hue(_: &Body) -> f32 {
    210.0
}

#[method(get_hue)]
fn get_falling_hue(_: &FallingBody) -> f32 {
    160.0
}

pub struct World {
    pub bodies: Pool<Body>,
    heat_methods: Option<[MethodId; 2]>,
}

impl World {
    pub fn new() -> Self {
        let mut bodies = Pool::new();
        for index in 0..60_u8 {
            let (sine, cosine) = f32::from(index + 1).sin_cos();
            let position = [
                360.0 + 5.0 * f32::from(index) * sine,
                200.0 + 150.0 * cosine,
            ];
            let (velocity, radius) = ([150.0 * cosine, 150.0 * sine], f32::from(8 + index % 7));
            if index % 3 == 2 {
                bodies.insert(FallingBody::inline(position, velocity, radius, 200.0));
            } else {
                bodies.insert(Body::inline(position, velocity, radius));
            }
        }
        Self {
            bodies,
            heat_methods: None,
        }
    }

    pub fn advance(&mut self, seconds: f32) {
        advance::call_all(self.bodies.values_mut(), seconds);
    }

    /// Adds or removes the slot `heat`, which a bounce raises, and the methods that use it.
    pub fn toggle_heat(&mut self) -> Result<(), Error> {
        let class = Class::of::<Body>();
        if let Some([advance_method, hue_method]) = self.heat_methods.take() {
            advance::remove_method(advance_method)?;
            get_hue::remove_method(hue_method)?;
            class.redefine().remove("heat").commit()?;
            return Ok(());
        }

        let slot = NewSlot::new("heat").default(0.0_f32).with_debug();
        class.redefine().add(slot).commit()?;
        let advance_method = advance::add_around([class], |body, seconds, next| {
            let has_bounced = next.call(body, seconds);
            let heat = HEAT.get_mut(body).unwrap();
            *heat = if has_bounced {
                100.0
            } else {
                (*heat - 30.0 * seconds).max(0.0)
            };
            has_bounced
        })?;
        let hue_method = get_hue::add_around([class], |body, next| {
            next.call(body) * (1.0 - HEAT.get(body).unwrap() / 100.0)
        })?;
        self.heat_methods = Some([advance_method, hue_method]);
        Ok(())
    }
}
