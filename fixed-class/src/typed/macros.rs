//! The declarative macros.

/// Constructs an instance from named slot values, like a struct literal.
///
/// Slots with a default may be omitted. `..parent` takes the remaining values from an instance of an
/// ancestor or of the class itself, which lets a subclass reuse a parent's constructor. With the
/// prefix `inline`, the result is an [`Inline`](crate::Inline) instead of an [`Obj`](crate::Obj).
/// With `shared`, it is a [`Shared`](crate::Shared), which is created with one allocation.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class]
/// pub struct Widget { pub width: u32, #[slot(default = true)] pub visible: bool }
///
/// #[class(extends(Widget))]
/// pub struct Button { pub text: &'static str }
///
/// let widget = make!(inline Widget { width: 80 });
/// let button = make!(Button { text: "OK", ..widget });
/// assert_eq!((button.width(), button.visible()), (&80, &true));
/// ```
///
/// # Panics
/// If an initialiser hook returns an error. [`try_make!`](crate::try_make) returns the error instead.
#[macro_export]
macro_rules! make {
    ($($literal:tt)*) => { $crate::__private::make!($crate, true, $($literal)*) };
}

/// Like [`make!`], but returns an error instead of panicking.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class(init = |this| if *this.width() > 0 { Ok(()) } else { Err("a widget needs a width") })]
/// pub struct Widget { pub width: u32 }
///
/// assert!(try_make!(Widget { width: 0 }).is_err());
/// ```
#[macro_export]
macro_rules! try_make {
    ($($literal:tt)*) => { $crate::__private::make!($crate, false, $($literal)*) };
}

/// Selects an arm by the run-time class of an instance, like a `match`.
///
/// The first arm whose class is the instance's class or an ancestor of it runs, so list a subclass
/// before its parent. A subclass can be added anywhere, so the last arm must be `_` or a variable.
///
/// | Matched value | Type of `circle` in `Circle(circle)` |
/// |---|---|
/// | A `&` to a class, an owner or a guard | `&Circle` |
/// | A `&mut` to one of these | `&mut Circle` |
/// | An [`Obj`](crate::Obj) | `Obj<Circle>` |
///
/// An arm can have an `if` guard, in which the variable is always a `&Circle`. Classes without a
/// variable can be joined with `|`.
///
/// ```
/// use fixed_class::prelude::*;
///
/// #[class] pub struct Shape {}
/// #[class(extends(Shape))] pub struct Circle { pub radius: u32 }
/// #[class(extends(Shape))] pub struct Square {}
///
/// let shape: Obj<Shape> = Circle::new(2).upcast();
/// let width = match_class!(&shape {
///     Circle(circle) if *circle.radius() > 0 => 2 * circle.radius(),
///     Circle | Square => 1,
///     _ => 0,
/// });
/// assert_eq!(width, 4);
/// ```
#[macro_export]
macro_rules! match_class {
    ($($input:tt)*) => { $crate::__private::match_class!($crate, $($input)*) };
}

/// Emits `fn new`. If the user also defines `new`, the compile error shows this macro's name.
#[doc(hidden)]
#[macro_export]
macro_rules! to_write_your_own_new_rename_this_one_with_class_option_new {
    ($(#[$attr:meta])* $vis:vis, [$($generics:tt)*] ($($params:tt)*) [$($result:tt)*] $($body:tt)*) => {
        $(#[$attr])* $vis fn new $($generics)* ($($params)*) -> $($result)* { $($body)* }
    };
}

/// The lineage of `Object`, which is empty, so that `extends(Object)` works.
#[doc(hidden)]
#[macro_export]
macro_rules! Object {
    ({$($callback:tt)*} $($state:tt)*) => { $($callback)*! { $($state)* "" } };
}

/// Takes the place of a class's macro, for a type that has none.
#[doc(hidden)]
#[macro_export]
macro_rules! __fixed_class_not_a_class {
    ({$($callback:tt)*} $($state:tt)*) => { $($callback)*! { $($state)* _ } };
}

/// `dbg!`, for an expression whose source text is passed separately.
#[doc(hidden)]
#[macro_export]
macro_rules! __fixed_class_debug_expression {
    ($source:expr, $value:expr) => {
        match $value {
            value => {
                let location = ::core::concat!(
                    ::core::file!(),
                    ":",
                    ::core::line!(),
                    ":",
                    ::core::column!()
                );
                ::std::eprintln!("[{location}] {} = {:#?}", $source, &value);
                value
            }
        }
    };
}
