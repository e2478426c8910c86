//! The faces of a cube.

/// For each face, the axis and the sign of the direction's component that becomes s, t and the
/// distance to the face.
const FACES: [[(usize, f64); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The face that a direction points at. In a tie, z wins over y, and y over x.
fn face_of(direction: [f64; 3]) -> usize {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x.max(y) { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn seen_from(face: usize, vector: [f64; 3]) -> [f64; 3] {
    FACES[face].map(|(axis, sign)| sign * vector[axis])
}

/// The face that a direction points at, and the place on it, from 0 to 1.
pub fn project(direction: [f64; 3]) -> (usize, [f64; 2]) {
    let face = face_of(direction);
    let [s, t, distance] = seen_from(face, direction);
    (face, [s, t].map(|along| 0.5 * along / distance + 0.5))
}

/// How fast the place on the face moves, when the direction changes by `step`.
pub fn project_gradient(direction: [f64; 3], step: [f64; 3]) -> [f64; 3] {
    let face = face_of(direction);
    let ([s, t, r], [ds, dt, dr]) = (seen_from(face, direction), seen_from(face, step));
    [r * ds - s * dr, r * dt - t * dr, 0.0].map(|slope| 0.5 * slope / (r * r))
}

/// The face and the position of a texel that may lie just past one edge of `face`.
pub fn across_edge(face: usize, texel: [i64; 2], side: i64) -> (usize, [i64; 2]) {
    let is_inside = |at: &i64| (0..side).contains(at);
    if texel.iter().all(is_inside) {
        return (face, texel);
    }
    // In half texels from the cube's centre, the texel's centre is folded around the edge.
    let [s, t] = texel.map(|at| (2 * at + 1 - side).clamp(-side, side));
    let mut centre = [0.0; 3];
    for ((axis, sign), along) in FACES[face].into_iter().zip([s, t, side - 1]) {
        centre[axis] = sign * along as f64;
    }
    let face = face_of(centre);
    let [s, t, _] = seen_from(face, centre);
    (face, [s, t].map(|along| (along as i64 + side - 1) / 2))
}
