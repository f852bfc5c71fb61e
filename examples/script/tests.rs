use std::sync::mpsc::channel;

use crate::{SKIRMISH, play};

fn printed(source: &str) -> Result<Vec<String>, String> {
    let (sender, lines) = channel();
    play(source, move |line| sender.send(line.to_owned()).unwrap()).map_err(|e| e.to_string())?;
    Ok(lines.try_iter().collect())
}

#[test]
fn the_skirmish_goes_as_its_comments_say() {
    assert_eq!(
        printed(SKIRMISH).unwrap(),
        [
            "Wat has 30 health",
            "without a method: 90",
            "with one: 84, but a peasant: 20",
            "Knight: kept name, health, wounded, blocks; converted armour",
            r#"Unit { name: "Wat", health: 20, wounded: true }"#,
            r#"Knight { name: "Bors", health: 84, wounded: false, armour: 0.5, blocks: 1 }"#,
            r#"after a hit from Rust: Unit { name: "Wat", health: 10, wounded: true }"#,
            r#"after a hit from Rust: Knight { name: "Bors", health: 79, wounded: false, armour: 0.5, blocks: 1 }"#,
        ]
    );
}

const IMP: &str =
    r#"let Imp = Unit.subclass("Imp", #{ gold: 1 }); let imp = Imp.make(#{ name: "Ix" });"#;

#[test]
fn around_methods_nest_and_may_hit_other_units() {
    let script = r#"
        let pet = Unit.make(#{ name: "Rat" });
        Imp.around_hit(|unit, damage| { unit.gold *= 10; unit.call_next(damage + 1) });
        Imp.around_hit(|unit, damage| {
            pet.hit(damage);
            let health = unit.call_next(damage * 2);
            unit.gold += 5;
            health
        });
        print([imp.hit(3), imp.gold, pet.health]);
    "#;
    assert_eq!(printed(&[IMP, script].concat()).unwrap(), ["[93, 15, 97]"]);
}

#[test]
fn a_script_can_catch_a_failed_migration_and_mend_it() {
    let script = r#"
        Imp.redefine(#{ migrate: #{ gold: |old| old.silver } });
        try { imp.gold; } catch (error) { print(error.contains("silver")); }
        Imp.redefine(#{ migrate: #{ gold: |old| old.name.len } });
        print(imp.gold);
    "#;
    assert_eq!(printed(&[IMP, script].concat()).unwrap(), ["true", "2"]);
}

#[test]
fn a_mistake_in_a_script_is_an_error_that_names_it() {
    for (script, expected) in [
        ("imp.helth", "the nearest name is `health`"),
        (
            "imp.gold = 1.5",
            "slot `gold` takes an integer, and not 1.5",
        ),
        ("Imp.make(#{})", "`name`"),
        (
            r#"Imp.subclass("Pack", #{ imps: [] })"#,
            "slot `imps` has the type `array`",
        ),
        (r#"Imp.subclass("Twin", #{ health: 1 })"#, "`Unit::health`"),
        (r#"Unit.redefine(#{ remove: ["health"] })"#, "fixed"),
        (
            r#"Imp.redefine(#{ remove: ["gold"] }); imp.gold"#,
            "no slot `gold`",
        ),
        ("Imp.redefine(#{ add: #{ gold: 0.5 } })", "migrat"),
        ("Imp.redefine(#{ ad: #{} })", "unknown edit `ad`"),
        (
            r#"Imp.around_hit(|unit, damage| throw "parried"); imp.hit(1)"#,
            "parried",
        ),
        (
            "Imp.around_hit(|unit, damage| ()); imp.hit(1)",
            "expected an integer",
        ),
        (
            "Imp.around_hit(|unit, damage| imp.gold); hit(imp, 1)",
            "in use",
        ),
        ("imp.call_next(1)", "not the parameter"),
        (
            "let kept; Imp.around_hit(|unit, damage| { kept = unit; 0 }); imp.hit(1); kept.gold",
            "not the parameter",
        ),
        (
            "let kept = []; Imp.around_hit(|unit, damage| { kept += unit; kept[0].gold }); imp.hit(1); imp.hit(1)",
            "not the parameter",
        ),
    ] {
        let error = printed(&[IMP, script].concat()).expect_err(script);
        assert!(error.contains(expected), "{script}: {error}");
    }
}
