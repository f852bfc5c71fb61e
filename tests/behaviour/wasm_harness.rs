//! Runs one test for `tests/targets/run-wasm.js`. A panic aborts a WebAssembly instance, so the runner
//! creates one for each test.

extern crate test;

use std::panic;

use test::{ShouldPanic, TestDescAndFn, TestFn};

// SAFETY: `run-wasm.js` defines these with the same signatures, and they only read memory.
#[link(wasm_import_module = "harness")]
unsafe extern "C" {
    safe fn get_test_index() -> usize;
    safe fn report_name(text: *const u8, len: usize);
    safe fn report_ignored();
    safe fn report_panic(text: *const u8, len: usize, is_expected: bool);
}

pub fn run_selected_test(tests: &[&TestDescAndFn]) {
    let Some(TestDescAndFn { desc, testfn }) = tests.get(get_test_index()) else {
        return;
    };
    let name = desc.name.as_slice();
    report_name(name.as_ptr(), name.len());
    if desc.ignore {
        return report_ignored();
    }
    let expected_text = match desc.should_panic {
        ShouldPanic::No => None,
        ShouldPanic::Yes => Some(""),
        ShouldPanic::YesWithMessage(text) => Some(text),
    };
    panic::set_hook(Box::new(move |info| {
        let message = info.to_string();
        let is_expected = expected_text.is_some_and(|text| message.contains(text));
        report_panic(message.as_ptr(), message.len(), is_expected);
    }));
    let TestFn::StaticTestFn(run_test) = testfn else {
        unreachable!("`#[test]` generates a function pointer");
    };
    let result = run_test();
    if expected_text.is_some() {
        // Without the hook, the runner sees a trap and reports a failure.
        drop(panic::take_hook());
        panic!("the test did not panic");
    }
    result.unwrap();
}
