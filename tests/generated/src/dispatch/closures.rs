//! A generic function for each combination and arity, whose methods are all closures.

use super::*;

type Add = fn(Method, &[Class]) -> Result<MethodId, Error>;

/// The closure for a method, with or without a `Next`.
macro_rules! closure {
    ($method:ident, $($argument:ident),* $(; $next:ident)?) => {
        move |$(#[allow(unused_variables)] $argument,)* trace $(, $next)?| {
            trace.push($method.name);
            Value::of($method.value, closure!(@rest $method, ($($argument,)* trace) $(, $next)?))
        }
    };
    (@rest $method:ident, $arguments:tt) => { None };
    (@rest $method:ident, $arguments:tt, $next:ident) => {
        ($method.calls_next && $next.exists()).then(|| $next.call $arguments)
    };
}

/// Adds any method but an around one.
macro_rules! add_inner {
    (standard, $classes:ident, $method:ident, $($argument:ident),*) => {
        match $method.qualifier {
            "before" => run::add_before($classes, closure!($method, $($argument),*)),
            "after" => run::add_after($classes, closure!($method, $($argument),*)),
            _ => run::add_primary($classes, closure!($method, $($argument),*; next)),
        }
    };
    ($other:ident, $classes:ident, $method:ident, $($argument:ident),*) => {
        run::add_primary($classes, closure!($method, $($argument),*))
    };
}

macro_rules! function {
    ($combination:ident -> $output:ty: $($argument:ident $at:literal),*) => {{
        #[generic(combination = $combination, dispatch($($argument),*))]
        fn run($($argument: &Object,)* trace: &mut String) -> $output;

        let add: Add = |method, classes| {
            let classes = [$(classes[method.specializers[$at]]),*];
            match method.qualifier {
                "around" => run::add_around(classes, closure!(method, $($argument),*; next)),
                _ => add_inner!($combination, classes, method, $($argument),*),
            }
        };
        let call: Call = |given, is_plain, trace| match is_plain {
            true => Ok(printed(run($(given[$at],)* trace))),
            false => run::try_call($(given[$at],)* trace).map(printed),
        };
        (add, call)
    }};
}

pub fn function_for(scenario: &Scenario) -> (Add, Call) {
    macro_rules! choose {
        ($($combination:ident -> $output:ty),*) => {
            match (scenario.combination, scenario.roots.len()) {
                $(
                    (stringify!($combination), 1) => function!($combination -> $output: a 0),
                    (stringify!($combination), 2) => function!($combination -> $output: a 0, b 1),
                    (stringify!($combination), 3) => function!($combination -> $output: a 0, b 1, c 2),
                )*
                other => panic!("there is no function for {other:?}"),
            }
        };
    }
    choose!(
        standard -> i64, sum -> i64, min -> i64, max -> i64, progn -> i64,
        and -> bool, or -> bool, list -> Vec<i64>
    )
}
