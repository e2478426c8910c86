//! Generated programs give their known results after being written back.

use spv2ir::{Options, passes, translate};

use super::written_back;
use crate::generated::assert_result;

#[test]
fn generated_programs_keep_their_results_with_and_without_optimization() {
    for program in (0..40).map(spv2ir_generator::structured) {
        let plain = translate(program.words(), &Options::default()).unwrap().module;
        let mut optimized = plain.clone();
        passes::optimize(&mut optimized).unwrap();
        for module in [plain, optimized] {
            assert_result(&program, &written_back(&module), 32, &program.name());
        }
    }
}
