// Slots of a compiled class, by name.
let peasant = Unit.make(#{ name: "Wat" });
peasant.health -= 70;
print(`${peasant.name} has ${peasant.health} health`);

// A subclass. Each slot takes its type from its default.
let Knight = Unit.subclass("Knight", #{ armour: 3, blocks: 0 });
let knight = Knight.make(#{ name: "Bors", armour: 4 });
print(`without a method: ${knight.hit(10)}`);

// An around method. It runs for calls from Rust too.
let armour = Knight.around_hit(|unit, damage| {
    unit.blocks += 1;
    unit.call_next(max(damage - unit.armour, 0))
});
print(`with one: ${knight.hit(10)}, but a peasant: ${peasant.hit(10)}`);

// Both units live through two redefinitions. A migration sees the slots as they were.
Unit.redefine(#{
    add: #{ wounded: false },
    migrate: #{ wounded: |old| old.health < 50 },
});
print(Knight.redefine(#{
    add: #{ armour: 0.0 },
    migrate: #{ armour: |old| old.armour / 8.0 },
}));
print(peasant);
print(knight);

// Armour is now a share of the damage, which takes another method.
armour.remove();
Knight.around_hit(|unit, damage| unit.call_next(to_int(damage * (1.0 - unit.armour))));

[peasant, knight]
