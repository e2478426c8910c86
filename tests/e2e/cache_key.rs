//! The key of a cache.

use std::collections::HashSet;

use spv2ir::ir::{Op, Stage};
use spv2ir::passes::Profile;
use spv2ir::passes::profile::{Binding, Layout};
use spv2ir::{CacheKey, Options};

#[test]
fn each_input_changes_the_key() {
    let (plain, gpu) = (Options::default, Profile::default);
    let mut keys = Vec::new();
    for options in [
        plain(),
        plain().entry_point("main"),
        plain().stage(Stage::Vertex),
        plain().specialize(0, 1),
        plain().specialize(1, 1),
        plain().specialize(0, true),
        plain().specialize(0, 0.0),
        plain().specialize(0, -0.0),
        plain().specialize_bytes(0, &[1]),
        plain().scalar_block_layout(true),
        plain().capabilities([1]),
    ] {
        keys.push(CacheKey::module(&[1, 2], &options, &gpu()));
    }
    for change in [
        |it: &mut Profile| it.arithmetic.composite_ops.insert(Op::Dot),
        |it: &mut Profile| it.descriptors.layout = Some(Layout::new([Binding::new(0, 0, 0)])),
        |it: &mut Profile| it.descriptors.layout = Some(Layout::new([Binding::new(0, 0, 8)])),
    ] {
        let mut profile = gpu();
        change(&mut profile);
        keys.push(CacheKey::module(&[1, 2], &plain(), &profile));
    }
    let (options, long) = (plain(), [[0; 1000].as_slice(), &[1]].concat());
    for stages in [&[&[1, 2][..]][..], &[&[1], &[2]], &[&[2], &[1]], &[&long], &[&[0; 1001]]] {
        keys.push(CacheKey::pipeline(stages.iter().map(|&words| (words, &options)), &gpu()));
    }
    keys.extend([keys[0].with(""), keys[0].with("ab"), keys[0].with("a").with("b")]);
    assert_eq!(keys.iter().map(ToString::to_string).collect::<HashSet<_>>().len(), keys.len());
}

#[test]
fn the_order_in_which_options_are_set_does_not_matter() {
    let key = |options| CacheKey::module(&[1], &options, &Profile::default());
    assert_eq!(
        key(Options::default().specialize(0, 1).specialize(7, 2).capabilities([1, 9])),
        key(Options::default().capabilities([9, 1]).specialize(7, 2).specialize(0, 1)),
    );
}
