//! The implementations of each program compute the same result.

use programs::PROGRAMS;

#[test]
fn variants_agree_and_checksum_depends_on_size() {
    for program in PROGRAMS {
        let checksums = [3, 10].map(|size| {
            let expected = (program.variants[0].run_plain)(size);
            for variant in program.variants {
                let context = format!("{} {:?} at size {size}", program.name, variant.style);
                assert_eq!((variant.run_plain)(size), expected, "plain {context}");
                assert_eq!((variant.run_classes)(size), expected, "classes {context}");
            }
            expected
        });
        assert_ne!(checksums[0], checksums[1], "{}", program.name);
    }
}
