use std::collections::BTreeMap;

use fixed_class::ErrorKind::*;
use fixed_class::prelude::*;
use fixed_class::{Graph, Key, Pool, explain};
use serde::{Deserialize, Serialize};

use super::{assert_refused, assert_round_trip, load, reloaded};

#[class(init = |this| if *this.health() < 0 { Err("it is dead") } else { Ok(()) })]
#[derive(Debug, Serialize, Deserialize)]
pub struct Trooper {
    pub health: i64,
}

#[class(extends(Trooper))]
#[derive(Debug, Serialize, Deserialize)]
pub struct Sniper {
    pub target: Key<Trooper>,
}

#[test]
fn keys_come_back_with_their_real_classes_and_run_time_slots() {
    let medic = Class::define("Medic").parents([Class::of::<Trooper>()]);
    let medic = medic.slot("kits", 2_u8).commit().unwrap();
    let mut pool = Pool::<Trooper>::new();
    let victim = pool.insert(Trooper::inline(10));
    let sniper = pool.insert(Sniper::inline(5, victim));
    let helper = medic.instantiate().set("health", 7_i64);
    let helper = pool.insert(helper.finish_as::<Trooper>().unwrap());
    medic.redefine().slot("rank", 0_u8).commit().unwrap();
    pool[helper].set_slot("rank", 3_u8).unwrap();

    for (pool, sniper, helper) in reloaded(&(pool, sniper, helper)) {
        assert_eq!(pool[*pool[sniper].target()].health(), &10);
        assert_eq!(
            format!("{:?}", &pool[helper]),
            "Medic { health: 7, kits: 2, rank: 3 }"
        );
    }
}

#[test]
fn stale_keys_stay_stale_and_the_same_keys_come_next() {
    let mut random = fastrand::Rng::with_seed(8);
    let (mut pool, mut keys) = (Pool::<Trooper>::new(), Vec::new());
    for health in 0..300 {
        keys.push(match random.bool() {
            true => pool.insert(Trooper::inline(health)),
            false => pool.insert(Sniper::inline(health, Key::null())).upcast(),
        });
        pool.delete(*random.choice(&keys).unwrap());
    }
    pool.retain(|_, trooper| trooper.health() % 3 != 0);
    assert_round_trip(&pool);

    let refill = |pool: &mut Pool<Trooper>| {
        Vec::from_iter((0..300).map(|_| pool.insert(Trooper::inline(1000))))
    };
    let (copies, next) = (reloaded(&pool), refill(&mut pool));
    assert!(keys.iter().any(|&key| !pool.contains_key(key)));
    for mut copy in copies {
        assert_eq!(refill(&mut copy), next);
        for &key in &keys {
            assert_eq!(
                copy.get(key).map(Trooper::health),
                pool.get(key).map(Trooper::health)
            );
        }
    }
}

#[test]
fn a_place_that_has_run_out_of_keys_stays_unused() {
    let mut pool: Pool<Trooper> = load("[[], [[0, 4294967295]]]");
    let last = pool.insert(Trooper::inline(1));
    pool.delete(last);
    for mut copy in reloaded(&pool) {
        assert_eq!(format!("{:?}", copy.insert(Trooper::inline(2))), "Key(1v1)");
        assert!(!copy.contains_key(last));
    }
}

#[test]
fn keys_can_be_null_optional_or_the_keys_of_a_map() {
    let key = Key::<Trooper>::from_bits(u64::MAX - 1);
    assert_round_trip(&BTreeMap::from([
        (key, None),
        (Key::null(), Some(Key::<Sniper>::null())),
    ]));
    assert_round_trip(&Pool::<Object>::new());
}

#[test]
fn a_pool_may_be_a_slot_and_hold_shared_handles() {
    #[class]
    #[derive(Serialize, Deserialize)]
    pub struct Follower {
        pub leader: Shared<Trooper>,
    }
    #[class]
    #[derive(Serialize, Deserialize)]
    pub struct Squad {
        pub followers: Pool<Follower>,
    }

    let leader = Shared::new(Trooper::new(9));
    let followers = [(); 2].map(|()| Follower::inline(leader.clone()));
    let squad = Squad::new(followers.into_iter().collect());
    assert!(serde_json::to_string(&squad).is_err());
    for Graph((squad, leader)) in reloaded(&Graph((squad, leader))) {
        let leaders = Vec::from_iter(squad.followers().values().map(Follower::leader));
        assert_eq!(leaders, [&leader; 2]);
    }
}

#[test]
fn a_bad_key_or_instance_is_named() {
    let refused = |entries: &[(&str, &str)], vacant: &str, kind, words: &[&str]| {
        let entries = Vec::from_iter(
            entries
                .iter()
                .map(|(key, it)| format!(r#"["{key}", {it}]"#)),
        );
        assert_refused::<Pool<Trooper>>(
            &format!("[[{}], {vacant}]", entries.join(",")),
            kind,
            words,
        );
    };
    let fine = r#"{"Trooper": {"health": 1}}"#;
    for key in ["", "0", "0v0", "v1", "-1v1", "4294967296v1", "0v1v1"] {
        refused(
            &[(key, fine)],
            "[]",
            Serde,
            &[&format!("\"{key}\""), "a pool's key"],
        );
    }
    refused(
        &[("0v1", fine), ("0v2", fine)],
        "[]",
        Serde,
        &["index 0 occurs twice"],
    );
    refused(
        &[("0v1", fine)],
        "[[0, 2]]",
        Serde,
        &["index 0 occurs twice"],
    );
    refused(
        &[("4000000000v1", fine)],
        "[]",
        Serde,
        &["4000000000 is out of range"],
    );
    refused(&[("null", fine)], "[]", Serde, &["out of range"]);
    refused(
        &[("0v7", r#"{"Trooper": {}}"#)],
        "[]",
        MissingValue,
        &["0v7", "`health`"],
    );
    refused(
        &[("0v7", r#"{"Object": {}}"#)],
        "[]",
        UnrelatedClass,
        &["0v7", "`Object`"],
    );
    refused(
        &[("0v7", r#"{"Trooper": {"health": -1}}"#)],
        "[]",
        Custom,
        &["0v7", "it is dead"],
    );
    assert_refused::<Pool<Trooper>>("[[]]", Serde, &["vacant entries"]);
}

#[test]
fn a_pool_that_is_cut_off_or_damaged_never_panics() {
    let mut pool = Pool::<Trooper>::new();
    let keys = [1, 2, 3].map(|health| pool.insert(Trooper::inline(health)));
    pool.insert(Sniper::inline(4, keys[0]));
    pool.delete(keys[1]);
    let bytes = postcard::to_stdvec(&pool).unwrap();
    let open = |bytes: &[u8]| explain(|| postcard::from_bytes::<Pool<Trooper>>(bytes));
    for at in 0..bytes.len() {
        let error = open(&bytes[..at]).unwrap_err().to_string();
        assert!(error.contains("end of buffer"), "{error}");
        for byte in [0, 1, 2, b'0', b'1', b'9', 0x7f, 0xff] {
            let mut damaged = bytes.clone();
            damaged[at] = byte;
            if let Ok(mut pool) = open(&damaged) {
                let before = Vec::from_iter(pool.keys());
                assert!(!before.contains(&pool.insert(Trooper::inline(0))));
                assert!(before.iter().all(|&key| pool.delete(key)));
            }
        }
    }
}
