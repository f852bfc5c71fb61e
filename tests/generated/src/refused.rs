use std::process::Command;

const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/refused.rs"));

/// Compiles the classes that must be refused. Each has a line, which ends in what its error says.
#[test]
fn the_macro_refuses_each_bad_class_with_one_error() {
    let output = Command::new(env!("CARGO"))
        .args(
            "rustc --lib --profile check --color never --message-format short -- --cfg refused"
                .split(' '),
        )
        .output()
        .unwrap();
    let output = String::from_utf8(output.stderr).unwrap();
    let mut errors: Vec<(usize, &str)> = output
        .lines()
        .filter_map(|line| line.split_once("refused.rs:")?.1.split_once(':'))
        .map(|(line, message)| (line.parse().unwrap(), message))
        .collect();
    errors.sort();

    let expected = (1..).zip(SOURCE.lines());
    let expected = Vec::from_iter(
        expected.filter_map(|(number, line)| Some((number, line.split_once("// refused: ")?.1))),
    );
    assert_eq!((expected.len(), errors.len()), (96 + 1, 96 + 1), "{output}");
    for ((line, message), (expected_line, cause)) in errors.into_iter().zip(expected) {
        assert!(
            line == expected_line && message.contains(cause),
            "line {line}: {message}"
        );
    }
}
