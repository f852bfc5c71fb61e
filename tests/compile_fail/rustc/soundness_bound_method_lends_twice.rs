use fixed_class::prelude::*;

#[class]
struct Note {
    text: String,
}

#[generic]
fn edit(note: &mut Note) -> &mut String {
    note.text_mut()
}

fn main() {
    let mut note = Note::new(String::new());
    let mut bound = edit::bind(&mut note);
    let (first, second) = (bound.call(), bound.call());
    first.push_str(second);
}
