//! `#[slot(reader = .., writer = ..)]`.

use super::*;

#[class]
pub struct Valve {
    #[fixed_index(0)]
    #[slot(default, reader = flow_of, writer = set_flow_of)]
    pub flow: i64,
    #[slot(default, reader = label_of, writer = set_label_of)]
    pub label: String,
}

#[around(set_flow_of)]
fn limit(valve: &mut Valve, flow: i64, next: Next) -> Result<(), Error> {
    match flow {
        ..0 => Err(Error::custom("backwards")),
        13 => Ok(()),
        _ => next.call(valve, flow.min(100)),
    }
}

#[class(extends(Valve))]
pub struct Stuck {}

#[method(flow_of)]
fn reads_zero(_: &Stuck) -> &i64 {
    &0
}

static FLOW: SlotKey<i64> = SlotKey::new("flow");

#[test]
fn every_write_from_outside_goes_through_the_writer() {
    type Write = fn(&mut Valve, i64) -> Result<(), Error>;
    let ways: [Write; 8] = [
        |valve, flow| set_flow_of(valve, flow),
        |valve, flow| valve.set_slot("flow", flow),
        |valve, flow| valve.set_slot_at(0, flow),
        |valve, flow| valve.set_slot_any("flow", Box::new(flow)),
        |valve, flow| valve.replace_slot("flow", flow).map(drop),
        |valve, flow| valve.replace_slot_any("flow", Box::new(flow)).map(drop),
        |valve, flow| FLOW.set(valve, flow),
        |valve, flow| FLOW.replace(valve, flow).map(drop),
    ];
    for write in ways {
        let mut valve = Valve::new();
        write(&mut valve, 500).unwrap();
        assert_eq!(
            refusal(write(&mut valve, -1), ErrorKind::Custom),
            "backwards"
        );
        assert_eq!(valve.flow(), &100);
    }
}

#[test]
fn every_read_from_outside_goes_through_the_reader() {
    let stuck = make!(Stuck { flow: 5 });
    let reads = [
        flow_of(&stuck),
        stuck.slot("flow").unwrap(),
        stuck.slot_at(0).unwrap(),
        stuck.slot_any("flow").unwrap().downcast_ref().unwrap(),
        stuck
            .slot_values()
            .next()
            .unwrap()
            .unwrap()
            .downcast_ref()
            .unwrap(),
        FLOW.get(&stuck).unwrap(),
        FLOW.get(&stuck).unwrap(),
    ];
    assert_eq!((reads, stuck.flow()), ([&0; 7], &5));
}

#[test]
fn a_slot_with_a_writer_cannot_be_borrowed_mutably() {
    let mut valve = Valve::new();
    let message = refusal(valve.slot_mut::<i64>("flow"), ErrorKind::GuardedSlot);
    assert!(
        message.contains("`flow`") && message.contains("`set_slot`"),
        "{message}"
    );
    refusal(valve.slot_at_mut::<i64>(0), ErrorKind::GuardedSlot);
    refusal(valve.slot_any_mut("flow"), ErrorKind::GuardedSlot);
    refusal(FLOW.get_mut(&mut valve), ErrorKind::GuardedSlot);
}

#[test]
fn replacing_gives_the_old_value_unless_a_method_skips_the_write() {
    let mut valve = make!(Valve {
        flow: 5,
        label: "old".into()
    });
    assert_eq!(
        valve.replace_slot("label", "new".to_owned()).unwrap(),
        "old"
    );
    refusal(valve.replace_slot("flow", 13_i64), ErrorKind::GuardedSlot);
    assert_eq!(
        (
            valve.replace_slot("flow", 6_i64).unwrap(),
            &**label_of(&valve)
        ),
        (5, "new")
    );
}

#[test]
fn a_writer_stays_with_its_slot_through_redefinitions() {
    #[class]
    struct Tank {
        #[slot(writer = fill)]
        pub level: u8,
    }
    #[around(fill)]
    fn overflow(tank: &mut Tank, level: u8, next: Next) -> Result<(), Error> {
        next.call(tank, level.min(9))
    }
    let (class, mut tank) = (Class::of::<Tank>(), Tank::new(0));
    let mut assert_limited = |name| {
        tank.set_slot(name, 200_u8).unwrap();
        assert_eq!(tank.replace_slot(name, 0_u8).unwrap(), 9);
    };
    class.redefine().rename("level", "depth").commit().unwrap();
    assert_limited("depth");
    class.redefine().remove("depth").commit().unwrap();
    assert!(panic_message(|| fill(&mut Tank::new(0), 1)).contains("was removed"));
    class.redefine().slot("level", 0_u8).commit().unwrap();
    assert_limited("level");
}

#[test]
fn a_failed_migration_is_an_error_by_name() {
    #[class]
    struct Gauge {
        #[slot(reader = reading, writer = set_reading)]
        pub value: u8,
    }
    let mut gauge = Gauge::new(1);
    let edit = Class::of::<Gauge>().redefine();
    edit.migrate("value", |_| Err::<u8, _>(Error::custom("stuck")))
        .commit()
        .unwrap();
    refusal(gauge.slot::<u8>("value"), ErrorKind::MigrationFailed);
    refusal(gauge.set_slot("value", 2_u8), ErrorKind::MigrationFailed);
}

#[test]
fn wrappers_take_any_slot_under_any_name() {
    #[derive(Debug, Default, PartialEq)]
    #[repr(align(64))]
    pub struct Aligned(u8);

    #[class(local)]
    pub struct Node {
        #[slot(default, reader = r#ref, writer = r#mut)]
        pub r#type: Aligned,
        #[slot(default, reader = object, writer = value)]
        pub next: Vec<Obj<Self>>,
        #[slot(default)]
        #[cfg_attr(all(), slot(writer = touch))]
        pub value: (),
        #[cfg(any())]
        #[slot(reader = object)]
        pub disabled: NoSuchType,
    }
    #[around(r#mut)]
    fn one_more(node: &mut Node, aligned: Aligned, next: Next) -> Result<(), Error> {
        next.call(node, Aligned(aligned.0 + 1))
    }
    #[around(touch)]
    fn refuse(_: &mut Node, (): ()) -> Result<(), Error> {
        Err(Error::custom("untouchable"))
    }

    let mut node = Node::new();
    node.set_slot("type", Aligned(1)).unwrap();
    value(&mut node, vec![Node::new()]).unwrap();
    assert_eq!((r#ref(&node), object(&node).len()), (&Aligned(2), 1));
    refusal(node.set_slot("value", ()), ErrorKind::Custom);
}
