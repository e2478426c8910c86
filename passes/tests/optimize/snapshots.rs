//! `cases/PASS.ir` goes through that pass. Each of its functions is named after what it shows.

use spv2ir_passes::{Pass, Runner};

use crate::parse;

/// The text after a pass, which must have nothing left to do.
fn after(pass: &str, text: &str) -> String {
    let (mut module, pass) = (parse(text), Pass::named(pass).unwrap());
    assert_eq!(Runner::new().run(&mut module, pass), Ok(true));
    module.verify().unwrap();
    let text = module.to_string();
    assert_eq!(Runner::new().run(&mut module, pass), Ok(false));
    assert_eq!(module.to_string(), text);
    text
}

macro_rules! cases {
    ($($test:ident: $pass:literal,)*) => {$(
        #[test]
        fn $test() {
            insta::assert_snapshot!(after($pass, include_str!(concat!("cases/", $pass, ".ir"))));
        }
    )*};
}

cases! {
    algebra: "algebra",
    control_flow: "control-flow",
    cse: "cse",
    dead_code: "dead-code",
    fold_constants: "fold-constants",
    inline: "inline",
    localize_variables: "localize-variables",
    lower_exits: "lower-exits",
    optimize: "optimize",
    promote_variables: "promote-variables",
    propagate_copies: "propagate-copies",
    split_variables: "split-variables",
    unroll_loops: "unroll-loops",
}
