//! The functions that `main.js` calls. The module needs no initialising call and no bindings.

mod world;

use std::cell::RefCell;

use world::{World, get_hue};

thread_local! {
    static WORLD: RefCell<World> = RefCell::new(World::new());
    static FRAME: RefCell<String> = RefCell::default();
}

/// Advances the world, and returns the address of a frame in JSON that ends with a zero byte. The
/// frame is valid until the next call.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn render_frame(seconds: f32) -> *const u8 {
    let frame = WORLD.with_borrow_mut(|world| {
        world.advance(seconds);
        let circles = world.bodies.values().map(|body| {
            let [x, y] = *body.position();
            [x, y, *body.radius(), get_hue(body)]
        });
        let circles = Vec::from_iter(circles);
        let description = format!("{:.0?}", world.bodies.values().next().unwrap());
        format!("{{\"circles\": {circles:?}, \"description\": {description:?}}}\0")
    });
    FRAME.set(frame);
    FRAME.with_borrow(|frame| frame.as_ptr())
}

/// Adds the slot `heat` and its methods, or removes them.
// SAFETY: no other symbol has this name.
#[unsafe(no_mangle)]
pub extern "C" fn toggle_heat() {
    WORLD.with_borrow_mut(World::toggle_heat).unwrap();
}
