//! Reads `precedence.txt`, for the build script and the tests.

/// A class of a scenario. Others are named by their position in it.
pub struct Expected {
    pub parents: Vec<usize>,
    /// None if the parents have no consistent order.
    pub precedence: Option<Vec<usize>>,
}

pub fn scenarios() -> Vec<Vec<Expected>> {
    let lines = include_str!("../precedence.txt").lines();
    let scenarios = lines.filter(|line| !line.starts_with('#'));
    scenarios
        .map(|line| line.split(' ').map(class).collect())
        .collect()
}

fn class(text: &str) -> Expected {
    let positions = |letters: &str| {
        letters
            .bytes()
            .map(|letter| usize::from(letter - b'A'))
            .collect()
    };
    let (parents, precedence) = text[2..].split_once('=').unwrap();
    Expected {
        parents: positions(parents),
        precedence: (precedence != "!").then(|| positions(precedence)),
    }
}
