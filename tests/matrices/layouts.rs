//! The vendors' tiles, against the formulas that their manuals give.

use spv2ir::ir::{Scalar, Tile};
use spv2ir::passes::lower::{MatrixInstruction, MatrixUnit};

fn check(tile: Tile, formula: impl Fn(u32, u32) -> [u32; 2]) {
    for (lane, index) in (0..32).flat_map(|lane| (0..tile.length()).map(move |it| (lane, it))) {
        assert_eq!(tile.coordinate(lane, index), formula(lane, index), "{tile}");
        assert_eq!(tile.place(formula(lane, index)), (lane & tile.lane_mask(), index), "{tile}");
    }
}

#[test]
fn nvidias_tiles_are_those_of_ptx() {
    let instructions = [MatrixUnit::Sm75, MatrixUnit::Sm80].map(MatrixUnit::instructions);
    assert_eq!(instructions.each_ref().map(Vec::len), [2, 8]);
    for [a, b, c] in instructions.concat().into_iter().map(MatrixInstruction::tiles) {
        // The components in a register. Four lanes' registers make a line of a block.
        let n = if a.component() == Scalar::I8 { 4 } else { 2 };
        check(a, |lane, i| [lane / 4 + i / n % 2 * 8, lane % 4 * n + i % n + i / (2 * n) * 4 * n]);
        check(b, |lane, i| [lane % 4 * n + i % n + i / n * 4 * n, lane / 4]);
        check(c, |lane, i| [lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2]);
    }
}

#[test]
fn amds_tiles_are_those_of_rdna_3() {
    assert_eq!(MatrixUnit::Gfx11.instructions().len(), 4);
    for [a, b, c] in MatrixUnit::Gfx11.instructions().into_iter().map(MatrixInstruction::tiles) {
        check(a, |lane, i| [lane % 16, i]);
        check(b, |lane, i| [i, lane % 16]);
        check(c, |lane, i| [2 * i + lane / 16, lane % 16]);
    }
}

#[test]
fn a_malformed_tile_is_refused() {
    let long = "i8_l0l1l2l3l4l5l6_i0i1i2i3i4i5i6i7l0l1l2";
    for text in [
        "",
        "f32",
        "f32_l0_l0",
        "f32_l7_i0",
        "f32_l0_i1",
        "f16_l0_l1",
        "f32_l_0",
        "bool_l0_i0",
        long,
    ] {
        assert!(text.parse::<Tile>().is_err(), "{text}");
    }
}
