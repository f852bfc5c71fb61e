//! Prints a labelled backtrace from each kind of method.

use std::backtrace::Backtrace;
use std::hint::black_box;

use fixed_class::Pool;
use fixed_class::prelude::*;

#[inline(never)]
fn print_backtrace(label: &str) -> u32 {
    println!("=== {label}\n{}", Backtrace::force_capture());
    black_box(1)
}

/// Runs code inside a slot's writer, which drops the old value.
pub struct Label(Option<&'static str>);

impl Drop for Label {
    fn drop(&mut self) {
        self.0.map(print_backtrace);
    }
}

#[class]
pub struct Shape {
    #[slot(default = Label(None), reader = read_label, writer = write_label)]
    label: Label,
}

#[class(extends(Shape))]
pub struct Circle {}

// Each body uses the result of `print_backtrace`, because a tail call would remove its frame.

#[generic]
fn area(_: &Shape) -> u32 {
    print_backtrace("free default") + 1
}

#[method(area)]
fn circle_area(_: &Circle) -> u32 {
    print_backtrace("free method") + 1
}

#[generic(call_all)]
fn weight(_: &Shape) -> u32;

#[method(weight)]
fn pooled_weight(_: &Shape) -> u32 {
    print_backtrace("pool loop") + 1
}

#[around(read_label)]
fn trace_read(circle: &Circle, next: Next) -> &Label {
    print_backtrace("reader method");
    next.call(circle)
}

#[methods]
impl Shape {
    #[generic]
    fn draw(&self) -> u32 {
        print_backtrace("block default") + 1
    }
}

#[methods]
impl Circle {
    #[method(Shape::draw)]
    fn draw(&self, next: Next) -> u32 {
        black_box(next);
        print_backtrace("block method") + 1
    }

    #[before(Shape::draw)]
    fn prepare(&self) {
        print_backtrace("block before");
    }

    #[after(Shape::draw)]
    fn flush(&self) {
        print_backtrace("block after");
    }
}

sealed! {
    #[generic]
    fn corners(_: &Shape) -> u32 {
        print_backtrace("sealed default") + 1
    }

    #[method(corners)]
    fn circle_corners(_: &Circle) -> u32 {
        print_backtrace("sealed method") + 1
    }
}

fn main() {
    let (mut shape, circle) = (Shape::new(), Circle::new());
    black_box([area(&shape), area(&circle)]);
    black_box([shape.draw(), circle.draw()]);
    black_box([corners(&shape), corners(&circle)]);
    black_box(read_label(&circle));
    shape.set_label(Label(Some("writer")));
    write_label(&mut shape, Label(None)).unwrap();

    // The first call fills the dispatch table, so that `call_all` enters the method's loop.
    weight(&shape);
    let pool = Pool::<Shape>::from_iter([shape]);
    black_box(weight::call_all(pool.values()));
}
