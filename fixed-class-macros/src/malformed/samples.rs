// Well-formed input for every macro and option. It is read as text, and never compiled.

#[class(abstract, fixed = append(from = 2), init = |this| Ok::<_, Error>(()), crate = facade::classes)]
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
/// A root.
pub struct Base {
    /// A "slot".
    #[doc = concat!("More", ".")]
    #[fixed_index(0)]
    pub id: u64,
    #[slot(default = 1 + 2, readonly)]
    pub r#type: i32,
    #[slot(reflect, accessor = secret, default)]
    hidden: Vec<Obj<Self>>,
}

#[class(new = create, inline = by_value, constructors = pub(crate), was = "old::Mixin")]
pub struct Mixin {
    #[fixed_index(4..7)]
    #[slot(write = pub(crate), reader = read_at, writer = write_at)]
    pub at: [f64; 3],
    #[slot(hot, was = "hp", migrate = |old| Ok(0))]
    pub health: u8,
}

#[class(extends(Base, self::Mixin), defaults(id = 7), fixed = fill)]
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Middle<T: Copy = u8, const N: usize = 4> where T: Into<u64> {
    #[fixed_index(FIRST + 1..=LAST)]
    pub items: [T; N],
}

#[class(extends = Middle<u16, 2>, final)]
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Leaf {}

#[class(local, constructors = private)]
pub(crate) struct Cached {
    #[cfg(unix)]
    #[cfg_attr(test, fixed_index(1))]
    #[slot(reset, cold, default)]
    pub cache: Rc<dyn for<'a> Fn(&'a str) -> &'a str>,
}

#[generic]
pub fn area(shape: &Shape, scale: f64) -> f64;

/// With a default body.
#[generic(dispatch(a, r#in), combination = sum, crate = facade::classes)]
#[inline]
fn collide<'a>(a: &'a mut Body, mut count: u32, r#in: &Body, (x, _): (u8, &str)) -> u32 { count + 1 }

#[generic(combination = list)]
fn names(_: &Body, visit: &mut dyn FnMut(&str)) -> Vec<&'static str>;

#[method(area)]
fn circle(circle: &Circle, scale: f64, next: Next) -> f64 { next.call(circle, scale) }

#[method(Stack::<u8>::peek)]
fn top(stack: &Stack<u8>) -> Option<&u8> { None }

#[before(self::collide)]
fn warn(ship: &mut Ship, _: u32, rock: &Rock, _: (u8, &str)) {}

#[after(area)]
#[cfg(test)]
fn note(_: &Shape, _: f64) {}

#[around(Shape::grow)]
fn twice<'a>(shape: &'a mut Shape, next: Next) -> &'a str { next.call(shape) }

#[methods(group = Naming, trait = ShapeNames, crate = facade::classes)]
impl Shape {
    const SIDES: u8 = 0;

    #[generic]
    pub fn noun(&self, plural: bool) -> &str;

    #[generic(dispatch(self, other))]
    pub fn r#match(&mut self, other: &Self) -> Obj<Self> { Self::new() }

    #[around(Self::noun)]
    fn noun(&self, plural: bool, next: Next) -> &str { next.call(self, plural) }

    fn plain(&self) {}
}

#[methods]
impl Stack<u8> {
    #[method(Shape::noun)]
    fn noun(&self, _: bool) -> &str { "stack" }

    #[cfg(any())]
    #[after(area)]
    fn log(&self, _: f64) {}
}

sealed! {
    #[generic]
    pub fn launch(_: &Body, log: &mut Log) -> u32 { 1 }

    #[method(launch)]
    fn ship(ship: &Ship, log: &mut Log, next: Next) -> u32 { next.call(ship, log) }

    const BONUS: u32 = 10;

    #[methods]
    impl Body {
        #[generic(combination = sum)]
        fn mass(&self) -> u32 { 100 }

        #[before(launch)]
        fn check(&self, _: &mut Log) {}
    }
}

make!(Middle::<u8, 2> { id: 1 + 2, r#type, items: [0; 2], ..parent });
make!(inline shapes::Circle { radius: 1.0 });
make!(Self { ..Default::default() });

match_class!(&mut shape { Circle(mut circle) if circle.is_round() => 1, shapes::Square | Middle::<u8, 2>(_) => { 2 } other => 3 });

#[class(implements(fmt::Display, Error, speech::Speak))]
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Speaker {
    #[slot(clone = |min| min + 1)]
    pub min: u8,
    #[slot(default = format!("{min:>min$}", min * 2))]
    label: String,
}

#[class(extends(Speaker), implements(Walk))]
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parrot { #[slot(default = *min)] volume: u8 }

#[methods(crate = facade::runtime)]
pub trait Speak: Debug + Send {
    fn speak(&mut self, volume: u8) -> &str;
    /// Provided.
    fn repeat<'a>(self: &'a Self, (count, _): (u8, u8)) -> &'a str { "" }
    fn finish(self) where Self: Sized {}
}

#[methods]
impl speech::Speak for Parrot {
    fn speak(&mut self, volume: u8, next: Next) -> &str { next.call(self, volume) }
}

#[methods(mixin = Speaking, crate = facade::runtime)]
impl Speaker {
    pub async fn compare<T: From<Self>, const N: usize>(&mut self, mut other: &Self) -> T { todo!() }
    fn is_quiet(&self) -> bool { true }
}

#[derive(SlotType)]
#[slot(crate = facade::runtime)]
#[repr(C, align(8))]
pub struct Stats<T: Copy = u8, const N: usize = 2> where T: Send {
    #[slot(default = 1 + 2, was = "pace", was = "rate")]
    pub r#type: u32,
    #[slot(default)]
    rest: (Vec<Self>, [Option<T>; N], &'static str),
}

#[derive(SlotType)]
#[repr(u8)]
enum Order {
    Wait = 1,
    #[slot(was = "Walk")]
    Move { to: [f32; 2], #[slot(default = 1.0)] speed: f32 },
    Say(String, #[slot(default)] Box<[u8]>),
}

#[export(crate = facade::runtime)]
pub fn r#score((kills, _): (u32, u8), mut name: &mut Vec<&'_ str>) -> Option<&'static str> { None }

#[methods]
impl Ship {
    #[generic(combination = and)]
    #[tracing::instrument(skip_all)]
    async fn load<'a, 'b: 'a>(self: &'a Self, cargo: &'b str) -> bool where &'b str: 'a;

    #[around(Ship::scrap)]
    #[track_caller]
    fn scrap(mut self: Obj<Self>, next: Next) -> ! { next.call(self) }
}

#[generic]
async fn unload(ship: Obj<Ship>, log: &mut Vec<&str>) {}

#[generic]
#[track_caller]
fn launch(ship: &Ship, #[cfg(test)] speed: u8) {}
