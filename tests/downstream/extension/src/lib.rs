//! Exports nothing: linking it is what adds its methods.
#![forbid(unsafe_code)]

mod hidden {
    use fixed_class::Error;
    use fixed_class::prelude::*;
    use upstream::{Body, Entity};

    #[methods]
    impl Body {
        #[method(Entity::tags)]
        fn tags(&self) -> &'static str {
            "body"
        }
    }

    #[before(upstream::meet)]
    fn watch_out(_: &mut Entity, _: &Entity, log: &mut Vec<&'static str>) {
        log.push("extension before");
    }

    #[around(upstream::accelerate)]
    fn speed_limit(body: &mut Body, speed: u64, next: Next) -> Result<(), Error> {
        next.call(body, speed.min(50))
    }
}
