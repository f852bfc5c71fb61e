//! The functions that a script can call.

use std::sync::{Arc, Weak};

use fixed_class::prelude::*;
use fixed_class::{Error, MethodId, Old, Redefine, SlotValue};
use rhai::{AST, Array, Dynamic, Engine, EvalAltResult, FnPtr, FuncArgs, Map, Scope};

use crate::handle::Handle;
use crate::values::{Kind, new_slot, to_script, to_slot};
use crate::{Unit, hit};

/// Methods and migrations run after their script has ended, so each of them keeps this alive.
struct Script {
    engine: Engine,
    ast: AST,
}

/// Runs a script, and gives the units in the array that it ends with, if any.
pub fn run(
    source: &str,
    print: impl Fn(&str) + Send + Sync + 'static,
) -> Result<Vec<Shared<Unit>>, Box<EvalAltResult>> {
    let ast = Engine::new().compile(source)?;
    let script = Arc::new_cyclic(|script| {
        let mut engine = Engine::new();
        engine
            .on_print(print)
            .set_fail_on_invalid_map_property(true);
        register_units(&mut engine);
        register_classes(&mut engine, script);
        Script { engine, ast }
    });
    let mut scope = Scope::new();
    scope.push("Unit", Class::of::<Unit>());
    let result: Dynamic = script.engine.eval_ast_with_scope(&mut scope, &script.ast)?;
    let values = result.into_array().unwrap_or_default().into_iter();
    let units = values.filter_map(|value| match value.try_cast()? {
        Handle::Owned(unit) => Some(unit),
        Handle::Lent { .. } => None,
    });
    Ok(units.collect())
}

/// Makes an error one that the script can catch.
fn throw<T>(result: Result<T, Error>) -> Result<T, Box<EvalAltResult>> {
    result.map_err(|error| error.to_string().into())
}

fn register_units(engine: &mut Engine) {
    let describe = |unit: &mut Handle| throw(unit.with(|unit| Ok(format!("{unit:?}"))));
    engine
        .register_type_with_name::<Handle>("Unit")
        // Rhai takes `unit.health` for `unit["health"]`.
        .register_indexer_get(|unit: &mut Handle, name: &str| {
            throw(unit.with(|unit| to_script(unit.slot_value(name)?)))
        })
        .register_indexer_set(|unit: &mut Handle, name: &str, value: Dynamic| {
            throw(unit.with(|unit| {
                let value = to_slot(unit.class().slot(name)?, value)?;
                unit.set_slot_any(name, value)
            }))
        })
        .register_fn("hit", |unit: Handle, damage: i64| {
            throw(unit.with(|unit| hit(unit, damage)))
        })
        .register_fn("call_next", |unit: Handle, damage: i64| {
            throw(unit.call_next(damage))
        })
        .register_fn("print", describe)
        .register_fn("to_string", describe);
}

fn register_classes(engine: &mut Engine, script: &Weak<Script>) {
    let script = script.clone();
    let running = move || script.upgrade().expect("its engine is the caller");
    let also_running = running.clone();
    engine
        .register_type_with_name::<Class>("Class")
        .register_fn("make", |class, values| throw(make(class, values)))
        .register_fn("subclass", |parent, name: &str, slots| {
            throw(subclass(parent, name, slots))
        })
        .register_fn("redefine", move |class, edits| {
            throw(running().redefine(class, edits))
        })
        .register_fn("around_hit", move |class, body| {
            throw(also_running().around_hit(class, body))
        })
        .register_fn("remove", |method: MethodId| {
            throw(hit::remove_method(method))
        });
}

fn make(class: Class, values: Map) -> Result<Handle, Error> {
    let mut unit = class.instantiate();
    for (name, value) in values {
        unit = unit.set_any(&name, to_slot(class.slot(&name)?, value)?);
    }
    Ok(Handle::Owned(Shared::new(unit.finish_as()?)))
}

fn subclass(parent: Class, name: &str, slots: Map) -> Result<Class, Error> {
    let mut class = Class::define(name).parents([parent]);
    for (name, default) in slots {
        class = class.add(new_slot(&name, default)?);
    }
    class.commit()
}

fn cast<T: Clone + Send + Sync + 'static>(value: Dynamic, usage: &str) -> Result<T, Error> {
    let wrong = |value| Error::custom(format!("expected {usage}, and not {value:?}"));
    value.try_cast_result().map_err(wrong)
}

impl Script {
    fn call(&self, function: &FnPtr, arguments: impl FuncArgs) -> Result<Dynamic, Error> {
        function
            .call(&self.engine, &self.ast, arguments)
            .map_err(Error::custom)
    }

    fn around_hit(self: Arc<Self>, class: Class, body: FnPtr) -> Result<MethodId, Error> {
        hit::add_around([class], move |unit, damage, next| {
            let next = |unit: &mut Unit, damage| next.call(unit, damage);
            let health = Handle::lend(unit, &next, |unit| self.call(&body, (unit, damage)))?;
            cast(health, "an integer from a method of `hit`")
        })
    }

    /// `edits` may have `remove`, `add` and `migrate`. They commit as one; the result is the report.
    fn redefine(self: Arc<Self>, class: Class, mut edits: Map) -> Result<String, Error> {
        let mut take = |key| edits.remove(key);
        let remove: Array =
            take("remove").map_or(Ok(Array::new()), |it| cast(it, "an array of names"))?;
        let [add, migrate] = ["add", "migrate"]
            .map(|key| take(key).map_or(Ok(Map::new()), |it| cast(it, "a map of slots")));
        let (add, migrate) = (add?, migrate?);
        if let Some(key) = edits.keys().next() {
            let message = format!("unknown edit `{key}`; expected `remove`, `add` or `migrate`");
            return Err(Error::custom(message));
        }

        let mut edit = class.redefine();
        for name in remove {
            edit = edit.remove(cast::<String>(name, "a slot's name")?);
        }
        for (name, default) in &add {
            edit = edit.add(new_slot(name, default.clone())?);
        }
        for (name, body) in migrate {
            let kind = match add.get(&name) {
                Some(default) => <dyn Kind>::of_value(&name, default)?,
                None => <dyn Kind>::of(class.slot(&name)?)?,
            };
            edit = self
                .clone()
                .migrate(edit, kind, &name, cast(body, "a function")?);
        }
        Ok(edit.commit()?.to_string())
    }

    fn migrate(
        self: Arc<Self>,
        edit: Redefine,
        kind: &'static dyn Kind,
        name: &str,
        body: FnPtr,
    ) -> Redefine {
        kind.migrate(
            edit,
            name,
            Box::new(move |old| self.call(&body, (snapshot(old),))),
        )
    }
}

/// The slots that a script can read. One that it cannot is an error only if it tries.
fn snapshot(old: &Old<'_>) -> Map {
    let entry = |value: SlotValue<'_>| Some((value.slot().name().into(), to_script(value).ok()?));
    old.slot_values().flatten().filter_map(entry).collect()
}
