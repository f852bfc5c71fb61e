//! `async` methods in a `#[methods]` trait.

use std::future::ready;
use std::pin::Pin;
use std::rc::Rc;

use fixed_class::prelude::*;

use super::asynchronous::{block_on, block_on_threads};

#[methods]
trait Store: Send + Sync {
    async fn load(&self, key: &str) -> String;

    async fn load_all(&mut self, keys: &mut Vec<&str>, (open, close): (char, char)) -> String {
        let mut text = String::new();
        for key in std::mem::take(keys) {
            text += &format!("{open}{}{close}", self.load(key).await);
        }
        text
    }

    async fn get_name(&self, _locale: &str) -> &str {
        "store"
    }
}

#[class(abstract, implements(Store))]
struct Backend {
    name: String,
}

#[class(extends(Backend))]
struct Disk {}

#[class(extends(Disk))]
struct CachedDisk {
    #[slot(default)]
    batch_count: u32,
}

#[methods]
impl Store for Disk {
    async fn load(&self, key: &str) -> String {
        format!("{}/{}", self.name, ready(key).await)
    }

    async fn get_name(&self, _: &str) -> &str {
        &self.name
    }
}

#[methods]
impl Store for CachedDisk {
    async fn load(&self, key: &str, next: Next) -> String {
        next.call(self, key).await.to_uppercase()
    }

    async fn load_all(
        &mut self,
        keys: &mut Vec<&str>,
        brackets: (char, char),
        next: Next,
    ) -> String {
        self.batch_count += 1;
        next.call(self, keys, brackets).await
    }
}

struct Echo;

impl Store for Echo {
    fn load<'a>(&'a self, key: &'a str) -> Pin<Box<dyn Future<Output = String> + Send + 'a>> {
        Box::pin(async move { key.to_owned() })
    }
}

#[test]
fn async_method_dispatches_after_upcast_and_is_send() {
    let mut backend: Obj<Backend> = CachedDisk::new("disk".to_owned()).upcast();
    let mut keys = vec!["a", "b"];
    let text = block_on_threads(backend.load_all(&mut keys, ('<', '>')));
    assert_eq!((&*text, keys.len()), ("<DISK/A><DISK/B>", 0));
    let cached_disk = backend.downcast_ref::<CachedDisk>().unwrap();
    assert_eq!(cached_disk.batch_count(), &1);
}

#[test]
fn trait_object_holds_classes_and_plain_types() {
    let stores: [Box<dyn Store>; 2] = [Box::new(Disk::new("disk".to_owned())), Box::new(Echo)];
    let texts = stores.map(|mut store| block_on(store.load_all(&mut vec!["a"], ('[', ']'))));
    assert_eq!(texts, ["[disk/a]", "[a]"]);
}

#[test]
fn result_borrows_only_from_the_receiver() {
    let disk = Disk::new("disk".to_owned());
    let name = block_on(disk.get_name(&String::from("en")));
    assert_eq!((name, block_on(Echo.get_name("en"))), ("disk", "store"));
}

#[test]
fn future_of_local_trait_need_not_be_send() {
    #[methods]
    trait Count {
        async fn count(&self) -> u32;

        async fn add_count<'a>(&'a self, other: &'a u32) -> u32 {
            let other = Rc::new(other);
            self.count().await + **other
        }
    }
    #[class(local, implements(Count))]
    struct Counter {
        count: Rc<u32>,
    }
    #[methods]
    impl Count for Counter {
        async fn count(&self) -> u32 {
            let count = self.count.clone();
            ready(()).await;
            *count
        }
    }
    assert_eq!(block_on(Counter::new(Rc::new(2)).add_count(&3)), 5);
}
