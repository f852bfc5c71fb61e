//! Rust as people write it.

use super::*;

#[test]
fn raw_names_work_and_print_without_their_prefix() {
    #[generic(dispatch(r#in))]
    fn r#match(r#type: u8, r#in: &Body) -> u8;
    #[method(r#match)]
    fn r#loop(r#type: u8, _: &Ship) -> u8 {
        r#type
    }
    #[class]
    struct Keyword {}
    #[methods]
    impl Keyword {
        #[generic]
        fn r#type(&self) -> u8 {
            1
        }
        #[around(Self::r#type)]
        fn r#type(&self, next: Next) -> u8 {
            next.call(self) + 1
        }
    }
    assert_eq!(
        (
            r#match(3, &Ship::new()),
            Keyword::TYPE.try_call(&Keyword::new()).unwrap(),
            Keyword::new().r#type()
        ),
        (3, 2, 2)
    );
    let message = panic_message(|| r#match(3, &Rock::new()));
    assert!(
        message.contains("`match(Rock)`") && message.contains(" loop(Ship)"),
        "{message}"
    );
}

#[test]
fn names_that_generated_code_might_use_are_free() {
    #[generic]
    fn print(instances: &Body, link: u8, method: u8, classes: u8, next: u8, result: u8) -> u8 {
        instances.name().len() as u8 + link + method + classes + next + result
    }
    #[after(print)]
    fn home(_: &Body, _: u8, _: u8, _: u8, _: u8, _: u8) {}
    #[class]
    struct Wordy {}
    #[methods]
    impl Wordy {
        #[generic(combination = sum)]
        fn combine(&self) -> u8 {
            1
        }
        #[generic]
        fn call(&self) -> u8 {
            2
        }
    }
    assert_eq!(print(&Rock::new(), 1, 2, 3, 4, 5), 15);
    assert_eq!((Wordy::new().combine(), Wordy::new().call()), (1, 2));
}

#[test]
fn cfg_chooses_among_functions_and_methods() {
    #[class]
    struct Port {}
    #[methods]
    impl Port {
        #[cfg(any())]
        #[generic]
        fn depth(&self) -> NoSuchType;
        #[generic]
        #[cfg(test)]
        fn depth(&self) -> u8;
        #[method(Self::depth)]
        #[cfg(any())]
        fn depth(&self) -> NoSuchType {}
        #[cfg(test)]
        #[method(Self::depth)]
        fn depth(&self) -> u8 {
            4
        }
    }
    #[around(Port::depth)]
    #[cfg(any())]
    fn disabled(_: &NoSuchClass) {}
    #[cfg_attr(all(), around(Port::depth))]
    fn tide(port: &Port, next: Next) -> u8 {
        next.call(port) + 1
    }
    assert_eq!(Port::new().depth(), 5);
}

#[test]
fn macro_rules_may_write_functions_methods_and_blocks() {
    macro_rules! function {
        ($vis:vis $name:ident($body:ty, $log:ty) -> $output:ty) => {
            #[generic]
            $vis fn $name(body: $body, log: $log) -> $output;
        };
    }
    macro_rules! methods {
        ($function:path: $($class:ty = $value:expr),*) => {$(
            #[methods]
            impl $class {
                #[method($function)]
                fn price(&self, _: &mut Log) -> u32 { $value * 2 }
                #[before($function)]
                fn note(&self, log: &mut Log) { log.push(stringify!($class)) }
            }
        )*};
    }
    function!(pub price(&Body, &mut Log) -> u32);
    methods!(price: Ship = 1 + 2, Rock = 5);
    let mut log = Log::new();
    assert_eq!(
        [price(&Ship::new(), &mut log), price(&Rock::new(), &mut log)],
        [6, 10]
    );
    assert_eq!(log, ["Ship", "Rock"]);
}

#[test]
fn functions_of_one_name_keep_their_own_methods() {
    macro_rules! twins {
        ($($module:ident = $value:literal),*) => {$(
            mod $module {
                use super::*;
                #[generic]
                pub fn value(_: &Body) -> u8;
                #[method(self::value)]
                fn only(_: &Body) -> u8 { $value }
            }
        )*};
    }
    twins!(left = 1, right = 2);
    use right::value as renamed;
    #[around(renamed)]
    fn more(body: &Body, next: Next) -> u8 {
        10 + next.call(body)
    }
    assert_eq!(
        [left::value(&Rock::new()), right::value(&Rock::new())],
        [1, 12]
    );
}

#[allow(dead_code, unused_macros, non_camel_case_types)]
mod shadowed {
    #![no_implicit_prelude]

    struct Result;
    struct Option;
    struct Vec;
    struct Box;
    struct Some;
    struct None;
    struct Ok;
    struct u64;
    struct usize;
    trait Fn {}
    trait Send {}
    trait Sync {}
    trait Sized {}
    mod core {}
    mod std {}
    macro_rules! panic {
        () => {};
    }
    macro_rules! unreachable {
        () => {};
    }
    macro_rules! line {
        () => {};
    }

    #[::fixed_class::class]
    pub struct Lamp {
        #[slot(reader = watts, writer = set_watts)]
        pub watts: u8,
    }

    #[::fixed_class::methods]
    impl Lamp {
        #[generic(combination = sum)]
        pub fn light(&self, _: u8) -> u8 {
            *watts(self)
        }
    }

    #[::fixed_class::around(Lamp::light)]
    fn brighter(lamp: &Lamp, more: u8, next: ::fixed_class::Next) -> u8 {
        more + next.call(lamp, 0)
    }

    ::fixed_class::sealed! {
        #[generic]
        pub fn dim(lamp: &mut Lamp) { lamp.set_watts(1) }
        #[after(dim)]
        fn flicker(lamp: &mut Lamp) { *lamp.watts_mut() += 1 }
    }
}

#[test]
fn the_prelude_may_be_missing_or_shadowed() {
    let mut lamp = shadowed::Lamp::new(60);
    shadowed::dim(&mut lamp);
    assert_eq!(lamp.light(5), 7);
}
