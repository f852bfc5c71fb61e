//! Reads `dispatch.txt`, for the build script and the tests. A class is its position in its scenario.

pub struct Scenario {
    pub combination: &'static str,
    /// Each class's parents.
    pub classes: Vec<Vec<usize>>,
    pub roots: Vec<usize>,
    pub methods: Vec<Method>,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub struct Method {
    pub name: char,
    pub qualifier: &'static str,
    pub specializers: Vec<usize>,
    pub value: i64,
    pub calls_next: bool,
}

pub enum Step {
    /// The arguments' classes, and `trace=result`.
    Call(Vec<usize>, &'static str),
    Add(Method),
    Remove(char),
}

impl Scenario {
    /// Whether its methods never change, so that they can be compiled.
    pub fn is_static(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Call(..)))
    }
}

pub fn scenarios() -> Vec<Scenario> {
    let lines = include_str!("../../dispatch.txt").lines();
    let lines = lines.filter(|line| !line.starts_with('#'));
    lines.map(scenario).collect()
}

fn scenario(line: &'static str) -> Scenario {
    let fields = Vec::from_iter(line.split('|').map(str::trim));
    let words = |field: usize| fields[field].split_whitespace();
    Scenario {
        combination: fields[0],
        classes: words(1).map(|class| classes(&class[2..])).collect(),
        roots: classes(fields[2]),
        methods: words(3).map(method).collect(),
        steps: words(4).map(step).collect(),
    }
}

fn classes(letters: &str) -> Vec<usize> {
    Vec::from_iter(letters.bytes().map(|letter| usize::from(letter - b'A')))
}

fn method(text: &'static str) -> Method {
    let parts = Vec::from_iter(text.split(':'));
    Method {
        name: parts[0].parse().unwrap(),
        qualifier: parts[1],
        specializers: classes(parts[2]),
        value: parts[3].parse().unwrap(),
        calls_next: parts.get(4) == Some(&"next"),
    }
}

fn step(text: &'static str) -> Step {
    match text.split_at(1) {
        ("+", added) => Step::Add(method(added)),
        ("-", name) => Step::Remove(name.parse().unwrap()),
        _ => {
            let (arguments, outcome) = text.split_once(':').unwrap();
            Step::Call(classes(arguments), outcome)
        }
    }
}
