//! Generated programs give their known results after being written back.

use spv2ir::{Options, passes, translate};

use super::{run, written_back};

#[test]
fn generated_programs_keep_their_results_with_and_without_optimization() {
    for program in (0..40).map(spv2ir_generator::structured) {
        let plain = translate(program.words(), &Options::default()).unwrap().module;
        let mut optimized = plain.clone();
        passes::optimize(&mut optimized).unwrap();
        for module in [plain, optimized] {
            let buffers = run(&written_back(&module), &[program.input(), program.initial_output()]);
            assert_eq!(buffers[1], program.expected_output(), "{}", program.name());
        }
    }
}
