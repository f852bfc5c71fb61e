//! Slots are borrowed as the fields of a struct are.

use std::fmt::Write;

use fixed_class::prelude::*;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Vector(f32, f32);

impl std::ops::AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = Self(self.0 + other.0, self.1 + other.1);
    }
}

#[repr(align(64))]
#[derive(Default)]
struct Aligned(u64);

#[class]
struct Inventory {
    #[slot(default = vec![1, 2, 3])]
    items: Vec<u32>,
    #[fixed_index(0)]
    #[slot(default)]
    log: String,
}

#[class]
struct Movable {
    #[slot(default = Vector(1.0, 2.0))]
    position: Vector,
    #[slot(default)]
    aligned: Aligned,
}

#[class(extends(Inventory, Movable))]
struct Player {
    #[slot(default)]
    total: u32,
    #[slot(default = [2, 0, 1])]
    order: [usize; 3],
}

#[methods]
impl Inventory {
    fn add_item(&mut self, item: u32) {
        self.items.push(item);
    }
}

fn count_items(player: &Player, extra_items: &[u32]) -> usize {
    player.items().len() + extra_items.len()
}

#[methods]
impl Player {
    fn sum_items(&mut self) {
        for item in &self.items {
            self.total += item;
            write!(self.log, "{item};").unwrap();
        }
    }

    fn split(&mut self) -> (&mut Vec<u32>, &mut u32, &mut Vector, &mut Aligned) {
        (
            &mut self.items,
            &mut self.total,
            &mut self.position,
            &mut self.aligned,
        )
    }

    fn iter_scaled(&self) -> impl Iterator<Item = u32> {
        self.items.iter().map(|item| item * self.total)
    }

    fn iter_powers(&self) -> impl Iterator<Item = u32> {
        (0..3).map(|exponent| {
            let mut power = 1;
            for _ in 0..exponent {
                power *= self.total;
            }
            power
        })
    }

    fn run_closures(&mut self) {
        let mut add = |amount| self.total += amount;
        let mut remove = || self.items.pop().unwrap();
        add(remove());
        add(remove());
    }

    fn run_threads(&mut self) {
        std::thread::scope(|scope| {
            scope.spawn(|| self.total += 1);
            scope.spawn(|| self.items.clear());
        });
    }

    fn use_two_phase_borrows(&mut self) {
        self.items.push(self.items.len() as u32);
        self.add_item(self.total + 9);
        self.position += self.position;
        self.order[self.order[0]] = self.order.len();
        self.order[self.order[1]] += self.order[2];
    }

    fn pass_self_while_borrowed(&mut self) -> usize {
        let items = &self.items;
        count_items(self, items)
    }

    fn write_through_pattern(&mut self) {
        let Vector(ref mut x, y) = self.position;
        *x += y;
    }
}

#[test]
fn disjoint_slots_are_borrowed_together() {
    let mut player = Player::new();
    player.sum_items();
    assert_eq!((player.total(), &**player.log()), (&6, "1;2;3;"));

    let (items, total, position, aligned) = player.split();
    (*total, position.0, aligned.0) = (items.pop().unwrap(), 8.0, 5);
    let movable: &Movable = player.upcast_ref();
    assert_eq!(
        (player.total(), movable.position().0, movable.aligned().0),
        (&3, 8.0, 5)
    );
}

#[test]
fn returned_closures_borrow_from_the_instance() {
    let player = make!(Player { total: 10 });
    assert_eq!(Vec::from_iter(player.iter_scaled()), [10, 20, 30]);
    assert_eq!(Vec::from_iter(player.iter_powers()), [1, 10, 100]);
}

#[test]
fn closures_capture_slots_separately() {
    let mut player = Player::new();
    player.run_closures();
    assert_eq!((player.total(), &player.items()[..]), (&5, &[1][..]));
    player.run_threads();
    assert_eq!((player.total(), player.items().len()), (&6, 0));
}

#[test]
fn arguments_and_indices_can_read_the_borrowed_slot() {
    let mut player = Player::new();
    player.use_two_phase_borrows();
    assert_eq!(player.items(), &[1, 2, 3, 3, 9]);
    assert_eq!(player.upcast_ref::<Movable>().position(), &Vector(2.0, 4.0));
    assert_eq!(player.order(), &[5, 0, 3]);
}

#[test]
fn exclusive_self_is_passed_as_shared_while_a_slot_is_borrowed() {
    assert_eq!(Player::new().pass_self_while_borrowed(), 6);
}

#[test]
fn pattern_borrows_part_of_a_slot() {
    let mut player = Player::new();
    player.write_through_pattern();
    assert_eq!(player.upcast_ref::<Movable>().position(), &Vector(3.0, 2.0));
}

#[methods]
impl Inventory {
    #[generic]
    async fn restock(&mut self) -> usize {
        for item in &mut self.items {
            *item += std::future::ready(1).await;
            self.log.push('+');
        }
        self.items.len()
    }
}

#[test]
fn slot_is_borrowed_across_await_in_a_send_future() {
    fn require_send<T: Send>(value: T) -> T {
        value
    }
    let mut inventory = Inventory::new();
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let state = std::pin::pin!(require_send(inventory.restock())).poll(&mut context);
    assert_eq!(state, std::task::Poll::Ready(3));
    assert_eq!(
        (&inventory.items()[..], &**inventory.log()),
        (&[2, 3, 4][..], "+++")
    );
}

#[test]
fn slot_is_returned_from_one_branch_and_instance_is_changed_in_another() {
    #[fields]
    fn get_first(inventory: &mut Inventory, is_filled: bool) -> &mut u32 {
        if is_filled {
            return &mut inventory.items[0];
        }
        inventory.set_items(vec![7]);
        &mut inventory.items[0]
    }
    let mut inventory = Inventory::new();
    assert_eq!(*get_first(&mut inventory, true), 1);
    assert_eq!(*get_first(&mut inventory, false), 7);
}
