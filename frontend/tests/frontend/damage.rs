//! A quick sample of what the fuzz targets do at length.

use spv2ir_frontend::{DiagnosticKind, Options, disassemble, translate};

const BOUND: usize = 3;
const FIRST_INSTRUCTION: usize = 5;

#[test]
fn a_module_with_one_id_changed_is_refused_or_verifies() {
    let options = Options::default().fix_storage_class(true);
    for (name, words) in crate::translation::inputs() {
        let could_be_id = |&at: &usize| words[at] < words[BOUND];
        for at in (FIRST_INSTRUCTION..words.len()).filter(could_be_id).step_by(5) {
            let mut changed = words.clone();
            changed[at] = (at as u32 * 31 + words[at]) % words[BOUND];
            let fault = match translate(&changed, &options) {
                Ok(translation) => translation.module.verify().err().map(|it| it.to_string()),
                Err(error) => {
                    (error.diagnostic().kind == DiagnosticKind::Internal).then(|| error.to_string())
                }
            };
            assert_eq!(fault, None, "{name}:\n{}", disassemble(&changed));
        }
    }
}
