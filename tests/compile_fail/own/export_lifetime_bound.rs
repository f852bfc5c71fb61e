use fixed_class_macros::export;

#[export]
fn select<'a, 'b: 'a>(_: &'a str, second: &'b str) -> &'a str {
    second
}

fn main() {}
