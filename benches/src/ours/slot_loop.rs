//! A loop in a method that reads and writes unfixed slots, as `Point::integrate` does with fields.

use fixed_class::prelude::*;

use crate::workload::{Workload, objects};

#[class]
pub struct Integrator {
    pub a: i64,
    pub b: i64,
    pub c: i64,
}

#[methods]
impl Integrator {
    #[inline(never)]
    fn integrate_with_fields(&mut self, inputs: &[i64]) -> i64 {
        (self.a, self.c) = (0, 0);
        for input in inputs {
            self.a += input * self.b;
            self.c += self.a.abs();
        }
        self.c
    }

    #[inline(never)]
    fn integrate_with_view(&mut self, inputs: &[i64]) -> i64 {
        let slots = self.slots_mut();
        (*slots.a, *slots.c) = (0, 0);
        for input in inputs {
            *slots.a += input * *slots.b;
            *slots.c += slots.a.abs();
        }
        *slots.c
    }

    #[inline(never)]
    fn integrate_with_accessors(&mut self, inputs: &[i64]) -> i64 {
        self.set_a(0);
        self.set_c(0);
        for input in inputs {
            *self.a_mut() += input * self.b();
            *self.c_mut() += self.a().abs();
        }
        *self.c()
    }
}

fn create_integrators() -> Vec<Obj<Integrator>> {
    objects(|b| Integrator::new(0, b, 0))
}

pub fn loop_over_fields() -> Workload {
    Workload::sum_loops(create_integrators(), |object, inputs| {
        object.integrate_with_fields(inputs)
    })
}

pub fn loop_over_view() -> Workload {
    Workload::sum_loops(create_integrators(), |object, inputs| {
        object.integrate_with_view(inputs)
    })
}

pub fn loop_over_accessors() -> Workload {
    Workload::sum_loops(create_integrators(), |object, inputs| {
        object.integrate_with_accessors(inputs)
    })
}
