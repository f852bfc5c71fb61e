use fixed_class::prelude::*;
use fixed_class::{CELL_SIZE, HEADER_SIZE};

use super::slot_names;

fn indices(class: Class) -> Vec<usize> {
    class
        .slots()
        .iter()
        .map(|slot| slot.index().unwrap())
        .collect()
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Lanes(u8);

#[class]
pub struct Packet {
    #[fixed_index(1)]
    pub length: u64,
    #[fixed_index(2)]
    pub boxed: [u64; 2],
    #[fixed_index(4..7)]
    pub inline_words: [u64; 3],
    #[fixed_index(7..=8)]
    pub roomy: u8,
    pub small: u16,
    pub tiny: u8,
}

fn packet() -> Obj<Packet> {
    Packet::new(1, [2, 3], [4, 5, 6], 7, 8, 9)
}

#[test]
fn the_diagram_marks_holes_padding_and_boxes() {
    let expected = "\
Packet: 9 cells, 88 bytes with the header, 28 wasted
  cell      bytes       slot
  0         0..2        small: u16
  0         2..3        tiny: u8
  0         3..8        (padding)
  1         8..16       length: u64  (fixed)
  2         16..24      boxed: [u64; 2]  (fixed, boxed)
  3         24..32      (hole)
  4..7      32..56      inline_words: [u64; 3]  (fixed)
  -- cache line 1 --
  7..9      56..72      roomy: u8  (fixed)";
    assert_eq!(Class::of::<Packet>().diagram().to_string(), expected);
}

#[test]
fn constants_lead_through_the_raw_slot_vector() {
    const PLACES: [usize; 3] = [
        Packet::LENGTH_INDEX,
        Packet::LENGTH_OFFSET,
        Packet::INLINE_WORDS_OFFSET,
    ];
    assert_eq!(PLACES, [1, CELL_SIZE, 4 * CELL_SIZE]);

    let mut packet = packet();
    let vector = packet.slot_vector_mut();
    // SAFETY: each offset is that of a slot of the type used, and cell 2 holds a box.
    unsafe {
        vector.add(Packet::LENGTH_OFFSET).cast::<u64>().write(10);
        assert_eq!(
            *vector.add(Packet::INLINE_WORDS_OFFSET).cast::<[u64; 3]>(),
            [4, 5, 6]
        );
        assert_eq!(
            **vector.add(Packet::BOXED_OFFSET).cast::<*const [u64; 2]>(),
            [2, 3]
        );
    }
    assert_eq!(packet.length(), &10);
    assert_eq!(
        packet.slot_vector().addr() - (&raw const *packet).addr(),
        HEADER_SIZE
    );
}

#[test]
fn unchecked_reads_follow_boxes_and_ranges() {
    let mut packet = packet();
    // SAFETY: these are the types at those indices.
    unsafe {
        packet.slot_at_unchecked_mut::<[u64; 2]>(2)[1] = 30;
        assert_eq!(packet.slot_at_unchecked::<u64>(1), &1);
        assert_eq!(packet.slot_at_unchecked::<[u64; 3]>(4), &[4, 5, 6]);
    }
    assert_eq!(packet.boxed(), &[2, 30]);
}

#[test]
fn a_subclass_may_fix_a_slot_where_its_parent_has_an_unfixed_one() {
    #[class]
    struct Loose {
        pub value: u64,
    }
    #[class(extends(Loose))]
    struct First {
        #[fixed_index(0)]
        pub first: u64,
    }
    #[class(extends(First))]
    struct Second {
        #[fixed_index(1)]
        pub second: u64,
    }

    let mut all: [Obj<Loose>; 3] = [
        Loose::new(1),
        First::new(2, 20).upcast(),
        Second::new(3, 30, 31).upcast(),
    ];
    for _ in 0..3 {
        all.iter_mut().for_each(|one| *one.value_mut() *= 2);
    }
    assert_eq!(all.each_ref().map(|one| indices(one.class())[0]), [0, 1, 2]);
    assert_eq!(all.each_ref().map(|one| *one.value()), [8, 16, 24]);
    let second = all[2].downcast_ref::<Second>().unwrap();
    assert_eq!((second.first(), second.second()), (&30, &31));
}

#[test]
fn mixins_combine_when_they_start_from_different_indices() {
    #[class(fixed = append)]
    struct Named {
        pub name: [u64; 3],
        pub rank: u8,
    }
    #[class(fixed = fill(from = 6))]
    struct Placed {
        pub at: [f64; 2],
        #[fixed_index(7)]
        pub layer: u8,
        pub depth: u8,
    }
    #[class(extends(Named, Placed), fixed = append(from = 12))]
    struct Sprite {
        pub frame: u8,
    }

    let class = Class::of::<Sprite>();
    assert_eq!(
        slot_names(class),
        ["name", "rank", "at", "layer", "depth", "frame"]
    );
    assert_eq!(indices(class), [0, 3, 8, 7, 6, 12]);
    assert!(
        class
            .slots()
            .iter()
            .all(|slot| slot.is_fixed() && !slot.is_boxed())
    );
    assert_eq!((Placed::AT_INDEX, Sprite::FRAME_OFFSET), (8, 96));
    let sprite = Sprite::new([1; 3], 2, [3.0; 2], 4, 5, 6);
    assert_eq!((sprite.at(), sprite.depth()), (&[3.0; 2], &5));
}

#[test]
fn an_instance_is_its_struct_and_a_header() {
    #[class]
    struct Mixed {
        a: u8,
        b: u64,
        c: u16,
        d: u32,
        e: u8,
    }
    assert_eq!(size_of_val(&*Mixed::new(1, 2, 3, 4, 5)), HEADER_SIZE + 16);
    assert_eq!(size_of::<Inline<Mixed>>(), HEADER_SIZE + 16);
}

#[test]
fn hot_slots_come_first_and_cold_ones_last() {
    #[class]
    struct Particle {
        #[slot(cold)]
        pub born: u64,
        pub mass: u64,
        #[slot(hot)]
        pub speed: u64,
    }
    assert_eq!(indices(Class::of::<Particle>()), [2, 1, 0]);
}

#[test]
#[cfg_attr(
    target_arch = "x86",
    ignore = "the diagram assumes that `u64` has an alignment of 8"
)]
fn a_subclass_hot_slot_goes_before_inherited_ones_but_moves_no_fixed_slot() {
    #[class]
    struct Body {
        #[fixed_index(0)]
        pub id: u64,
        #[slot(cold)]
        pub history: [u64; 7],
        pub mass: u32,
    }
    #[class(extends(Body))]
    struct Comet {
        #[slot(hot)]
        pub speed: u64,
        #[slot(cold)]
        pub seen: bool,
        #[slot(cold)]
        pub name: u64,
    }
    let comet = Comet::new(1, [2; 7], 3, 4, true, 5);
    assert_eq!(
        (comet.history(), comet.mass(), comet.speed()),
        (&[2; 7], &3, &4)
    );
    assert_eq!(
        comet.class().diagram().to_string(),
        "\
Comet: 11 cells, 104 bytes with the header, 3 wasted
  cell      bytes       slot
  0         0..8        id: u64  (fixed, from Body)
  1         8..16       speed: u64  (hot)
  2         16..20      mass: u32  (from Body)
  2         20..21      seen: bool  (cold)
  2         21..24      (padding)
  3..10     24..80      history: [u64; 7]  (cold, from Body)
  -- cache line 1 --
  10        80..88      name: u64  (cold)"
    );
}

#[test]
fn zero_sized_and_over_aligned_slots_work_in_every_owner() {
    #[class]
    #[derive(Clone, Debug, PartialEq)]
    struct Odd {
        pub nothing: (),
        #[fixed_index(0)]
        pub fixed_nothing: (),
        pub aligned_nothing: [Lanes; 0],
        pub lanes: Lanes,
        #[fixed_index(2)]
        pub fixed_lanes: Lanes,
    }
    fn check(odd: &Odd) {
        assert!(
            (&raw const *odd.lanes()).is_aligned() && (&raw const *odd.fixed_lanes()).is_aligned()
        );
        assert!(odd.aligned_nothing().as_ptr().is_aligned());
        assert_eq!(odd.slot::<Lanes>("lanes").unwrap(), &Lanes(1));
        assert_eq!(odd.slot_at::<Lanes>(2).unwrap(), &Lanes(2));
        assert!(odd.slot::<()>("nothing").is_ok() && odd.slot_at::<()>(0).is_ok());
    }

    let inline = Odd::inline((), (), [], Lanes(1), Lanes(2));
    check(&inline);
    check(&inline.clone());
    let obj = Obj::from(inline);
    check(&Shared::new(obj.clone()).read());
    assert_eq!(Odd::into_slots(obj).fixed_lanes, Lanes(2));
}

#[test]
fn a_class_may_have_no_slots() {
    #[class]
    #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
    struct Unit;

    assert_eq!(Unit::new().clone(), Unit::default());
    assert_eq!(format!("{:?}", make!(inline Unit {})), "Unit");
    assert_eq!(Class::of::<Unit>().slot_vector_len(), 0);
    assert_eq!(Unit::new().slot_values().count(), 0);
    assert!(Unit::new().slot_at::<u8>(0).is_err());
}

#[test]
fn slots_may_lie_thousands_of_cells_apart() {
    #[class]
    struct Wide {
        #[fixed_index(0..4095)]
        pub words: [u64; 4095],
        #[fixed_index(4095)]
        pub last: u64,
    }
    #[class(extends(Wide))]
    struct Widest {
        #[fixed_index(65_534)]
        pub highest: u64,
    }

    assert_eq!(Class::of::<Wide>().slot_vector_len(), 4096);
    let wide = Widest::new([1; 4095], 2, 3);
    assert_eq!(
        (wide.words()[4094], *wide.last(), *wide.highest()),
        (1, 2, 3)
    );
    assert_eq!(wide.slot_at::<u64>(65_534).unwrap(), &3);
}
