use fixed_class::prelude::*;

#[class]
struct Note {
    text: String,
}

// The code that calls a method has a type parameter of this name, for the method's class.
type __Class0 = u8;

sealed! {
    #[generic]
    fn compare(note: &Note, other: &__Class0) -> usize;

    #[method(compare)]
    fn compare_notes(_: &Note, other: &Note) -> usize {
        other.text().len()
    }
}

fn main() {
    println!("{}", compare(&Note::new(String::new()), &0));
}
