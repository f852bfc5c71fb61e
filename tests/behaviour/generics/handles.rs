//! Dispatch on `&Shared<C>` and on `Key<C>`, which holds no borrow of the instance.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fixed_class::prelude::*;
use fixed_class::{ErrorKind, Key, Pool};

#[class(local)]
pub struct Node {
    #[slot(default)]
    pub log: Vec<&'static str>,
}

#[class(extends(Node))]
pub struct Button {}

#[class(extends(Button))]
pub struct Toggle {}

fn record(node: &Shared<impl IsA<Node> + ?Sized>, event: &'static str) {
    node.write().upcast_mut::<Node>().log_mut().push(event);
}

#[methods]
impl Node {
    #[generic]
    pub fn handle_click(self: &Shared<Self>, count: u32) -> u32 {
        record(self, "node");
        count
    }

    #[generic]
    fn create_sibling(self: &Shared<Self>) -> Shared<Self> {
        make!(shared Self { log: self.read().log().clone() })
    }

    #[generic]
    pub fn count_events(&self) -> usize {
        self.log().len()
    }
}

#[methods]
impl Button {
    #[method(Node::handle_click)]
    fn handle_click(self: &Shared<Self>, count: u32, next: Next) -> u32 {
        record(self, "button");
        next.call(self, count + 1)
    }

    #[before(Node::handle_click)]
    fn record_before(self: &Shared<Self>, _: u32) {
        record(self, "before");
    }

    #[method(Node::create_sibling)]
    fn create_sibling(self: &Shared<Self>) -> Shared<Node> {
        Shared::from(Self::inline()).upcast()
    }
}

#[after(Node::handle_click)]
fn record_after(toggle: &Shared<Toggle>, _: u32) {
    record(toggle, "after");
}

#[around(Node::handle_click)]
fn click_again(toggle: &Shared<Toggle>, count: u32, next: Next) -> u32 {
    record(toggle, "around");
    match count {
        0 => toggle.handle_click(10),
        _ => next.call(toggle, count),
    }
}

#[test]
fn handle_receiver_runs_every_qualifier_and_allows_reentry() {
    let toggle: Shared<Node> = Shared::new(Toggle::new()).upcast();
    assert_eq!(toggle.handle_click(0), 11);
    assert_eq!(
        toggle.read().log(),
        &["around", "around", "before", "button", "node", "after"]
    );
    assert_eq!(toggle.read().count_events(), 6);
}

#[test]
fn self_type_in_handle_method_is_the_class() {
    let node = Shared::new(make!(Node { log: vec!["first"] }));
    assert_eq!(node.create_sibling().read().log(), &["first"]);
    assert_eq!(
        Shared::new(Toggle::new()).create_sibling().class().name(),
        "Button"
    );
}

#[generic(combination = list)]
fn list_kinds(_: &Shared<Node>) -> Vec<&'static str> {
    "node"
}

#[method(list_kinds)]
fn get_button_kind(_: &Shared<Button>) -> &'static str {
    "button"
}

#[test]
fn handle_dispatch_works_under_a_write_guard() {
    let toggle = Shared::new(Toggle::new());
    let _guard = toggle.write();
    assert_eq!(list_kinds(&toggle), ["button", "node"]);
}

#[test]
fn handle_dispatch_follows_closures_redefinition_and_migration() {
    #[generic]
    fn describe(_: &Shared<Node>) -> &'static str {
        "node"
    }

    let class = Class::define("RunTimeNode")
        .parents([Class::of::<Node>()])
        .commit()
        .unwrap();
    let mixin = Class::define("NodeMixin")
        .parents([Class::of::<Node>()])
        .slot("size", 3_u64)
        .commit()
        .unwrap();
    let node = Shared::new(class.instantiate().finish_as::<Node>().unwrap());
    assert_eq!(describe(&node), "node");

    let method = describe::add_primary([mixin], |_, _| "mixin").unwrap();
    assert_eq!(describe(&node), "node");
    class.redefine().parents([mixin]).commit().unwrap();
    assert_eq!(describe(&node), "mixin");
    Shared::migrate(&node).unwrap();
    assert_eq!(
        (describe(&node), *node.read().slot::<u64>("size").unwrap()),
        ("mixin", 3)
    );
    describe::remove_method(method).unwrap();
    assert_eq!(describe(&node), "node");
}

#[generic(dispatch(handle, key in pool, reference))]
fn rank(pool: &mut Pool<Node>, handle: &Shared<Node>, key: Key<Node>, reference: &Node) -> u32 {
    let _ = (pool, handle, key, reference);
    0
}

#[method(rank)]
fn rank_handle(
    pool: &mut Pool<Node>,
    handle: &Shared<Button>,
    key: Key<Node>,
    reference: &Node,
    next: Next,
) -> u32 {
    100 + next.call(pool, handle, key, reference)
}

#[method(rank)]
fn rank_key(
    pool: &mut Pool<Node>,
    handle: &Shared<Node>,
    key: Key<Button>,
    reference: &Node,
    next: Next,
) -> u32 {
    // Moves the instances of the key's class.
    pool.reserve(Class::of::<Button>(), 1000);
    10 + next.call(pool, handle, key, reference)
}

#[around(rank)]
fn rank_reference(
    pool: &mut Pool<Node>,
    handle: &Shared<Node>,
    key: Key<Node>,
    reference: &Button,
    next: Next,
) -> u32 {
    1 + next.call(pool, handle, key, reference)
}

#[test]
fn multiple_dispatch_mixes_handles_keys_and_references() {
    let mut pool = Pool::<Node>::new();
    let create_nodes = || [Node::new(), Button::new().upcast()];
    let (handles, references) = (create_nodes().map(Shared::new), create_nodes());
    let keys = create_nodes().map(|node| pool.insert(node));
    for expected in [0, 1, 10, 11, 100, 101, 110, 111] {
        let [handle, key, reference] = [expected / 100, expected / 10 % 10, expected % 10];
        assert_eq!(
            rank(
                &mut pool,
                &handles[handle],
                keys[key],
                &references[reference]
            ) as usize,
            expected
        );
    }
}

#[class(local)]
pub struct Scene {
    pub nodes: Pool<Node>,
}

#[methods]
impl Scene {
    #[generic(dispatch(self, key in self.nodes()))]
    fn remove_node(&mut self, key: Key<Node>) -> bool {
        self.nodes_mut().delete(key)
    }

    #[before(Scene::remove_node)]
    fn add_replacement(&mut self, _: Key<Button>) {
        self.nodes_mut().insert(Node::inline());
    }

    #[around(Scene::remove_node)]
    fn remove_early(&mut self, key: Key<Toggle>, next: Next) -> bool {
        self.nodes_mut().delete(key);
        next.call(self, key)
    }
}

#[test]
fn stale_key_is_an_error_or_a_panic_that_names_it() {
    let mut scene = Scene::new(Pool::new());
    let button = scene.nodes_mut().insert(Button::inline());
    assert!(scene.remove_node(button));
    assert_eq!(scene.nodes().len(), 1);

    let error = Scene::REMOVE_NODE.try_call(&mut scene, button).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::StaleKey);
    assert!(
        error.to_string().contains(&format!("{button:?}")),
        "{error}"
    );

    let toggle = scene.nodes_mut().insert(Toggle::inline());
    let panic = catch_unwind(AssertUnwindSafe(|| scene.remove_node(toggle))).unwrap_err();
    assert!(
        panic
            .downcast_ref::<String>()
            .unwrap()
            .contains(&format!("{toggle:?}"))
    );
}

sealed! {
    #[generic]
    fn get_depth(_: &Shared<Node>) -> u32 { 0 }

    #[method(get_depth)]
    fn get_button_depth(button: &Shared<Button>, next: Next) -> u32 { 1 + next.call(button) }
}

#[test]
fn sealed_function_dispatches_on_handles() {
    assert_eq!(
        (
            get_depth(&Shared::new(Node::new())),
            get_depth(&Shared::new(Toggle::new()))
        ),
        (0, 1)
    );
}

#[test]
fn inlined_default_body_follows_added_and_removed_methods() {
    #[generic]
    fn get_cost(_: &Node) -> u32 {
        1
    }

    let (node, button) = (Node::new(), Button::new());
    let get_costs = || (get_cost(&node), get_cost(&button));
    assert_eq!([get_costs(), get_costs()], [(1, 1); 2]);
    let method =
        get_cost::add_around([Class::of::<Button>()], |node, next| 2 * next.call(node)).unwrap();
    assert_eq!(get_costs(), (1, 2));
    get_cost::remove_method(method).unwrap();
    assert_eq!(get_costs(), (1, 1));
}

#[methods(trait = SceneVisits)]
impl Scene {
    fn get_pool(&self) -> &Pool<Node> {
        self.nodes()
    }

    #[generic(dispatch(self, key in Self::get_pool(&self.read())))]
    fn visit_node(self: &Shared<Self>, key: Key<Node>) -> bool {
        self.write().nodes_mut().delete(key)
    }
}

#[test]
fn pool_expression_can_lock_a_dispatched_handle() {
    let scene = Shared::new(Scene::new(Pool::new()));
    let key = scene.write().nodes_mut().insert(Node::inline());
    assert!(scene.visit_node(key));
    assert!(Scene::VISIT_NODE.try_call(&scene, key).is_err());
}
