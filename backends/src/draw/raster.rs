//! Which pixels a triangle covers, and with what weights, by Vulkan's rules.
//!
//! It works in homogeneous coordinates (Olano and Greer, 1997), so no triangle is ever cut up: a
//! vertex may lie behind the eye, and each clip plane is one more test at a pixel's centre. Two
//! triangles compute opposite values on an edge that they share, so they leave no gap or overlap.

use std::ops::Range;

/// The steps of a pixel to which a vertex is snapped.
const SUBPIXELS: f64 = 256.0;

/// A vertex, as the last stage before the rasterizer leaves it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Corner {
    pub position: [f32; 4],
    pub clip_distances: Vec<f32>,
    pub cull_distances: Vec<f32>,
}

/// A quantity's value at each of the three vertices.
type Triple = [f64; 3];

#[derive(Clone, Debug, Default)]
pub(crate) struct Triangle {
    /// For the edge opposite each vertex, `[a, b, c]` such that `ax + by + c` is positive inside.
    edges: [[f64; 3]; 3],
    /// What turns an edge's value into its vertex's weight divided by w.
    scales: Triple,
    z: Triple,
    w: Triple,
    /// The distances to the planes that clip it, apart from the sides of the viewport.
    planes: Vec<Triple>,
    /// The columns and rows outside which it covers nothing.
    pub bounds: [Range<u32>; 2],
    pub is_front: bool,
}

/// A point of a triangle's plane, which may lie outside the triangle.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Point {
    /// The vertices' weights, with perspective.
    pub smooth: Triple,
    /// Their weights on the screen.
    pub linear: Triple,
    pub depth: f64,
    pub inverse_w: f64,
}

pub(crate) fn dot(a: Triple, b: Triple) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Triple, b: Triple) -> Triple {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// A vertex's x, y and w in the framebuffer, and the positive factor that was taken out of them.
fn project(position: [f32; 4], size: [u32; 2]) -> (Triple, f64) {
    let [x, y, _, w] = position.map(f64::from);
    let [x, y] = [(x, size[0]), (y, size[1])].map(|(at, size)| (at + w) * f64::from(size) / 2.0);
    let snap = |at: f64| (at / w * SUBPIXELS).round_ties_even() / SUBPIXELS;
    if w > 0.0 { ([snap(x), snap(y), 1.0], w) } else { ([x, y, w], 1.0) }
}

/// Each distance that the corners have, at all three. One that a corner lacks is 0.
fn distances(corners: &[Corner; 3], of: fn(&Corner) -> &[f32]) -> impl Iterator<Item = Triple> {
    let count = corners.iter().map(|corner| of(corner).len()).max().unwrap_or(0);
    (0..count).map(move |n| corners.each_ref().map(|it| of(it).get(n).map_or(0.0, |&it| it.into())))
}

fn is_outside(distances: &Triple) -> bool {
    distances.iter().all(|&distance| distance < 0.0)
}

impl Triangle {
    /// None if it is culled, has no area, or lies wholly outside a plane.
    pub fn new(corners: &[Corner; 3], size: [u32; 2]) -> Option<Self> {
        let projected = corners.each_ref().map(|corner| project(corner.position, size));
        let points = projected.map(|(point, _)| point);
        let edges = [0, 1, 2].map(|n| cross(points[(n + 1) % 3], points[(n + 2) % 3]));
        let area = dot(edges[0], points[0]);
        let [z, w] = [2, 3].map(|axis| corners.each_ref().map(|it| f64::from(it.position[axis])));
        let mut planes = vec![z, [0, 1, 2].map(|n| w[n] - z[n])];
        planes.extend(distances(corners, |corner| &corner.clip_distances));
        let is_culled = distances(corners, |it| &it.cull_distances).any(|it| is_outside(&it));
        if !area.is_normal() || is_culled || planes.iter().any(is_outside) {
            return None;
        }
        let bounds = [0, 1].map(|axis| {
            if w.iter().any(|&w| w <= 0.0) {
                return 0..size[axis];
            }
            let [a, b, c] = points.map(|point| point[axis]);
            a.min(b).min(c) as u32..(a.max(b).max(c).ceil() as u32).min(size[axis])
        });
        Some(Self {
            edges: edges.map(|edge| edge.map(|factor| factor * area.signum())),
            scales: projected.map(|(_, factor)| 1.0 / (factor * area.abs())),
            z,
            w,
            planes,
            bounds,
            // Counter-clockwise, with y running down.
            is_front: area < 0.0,
        })
    }

    fn weights_over_w(&self, [x, y]: [f64; 2]) -> Triple {
        [0, 1, 2].map(|n| dot(self.edges[n], [x, y, 1.0]) * self.scales[n])
    }

    /// A centre that lies on an edge is covered if that is a top or a left edge.
    pub fn covers(&self, pixel: [u32; 2]) -> bool {
        let weights = self.weights_over_w(centre(pixel));
        let is_within = |(&weight, &[a, b, _]): (&f64, &[f64; 3])| {
            weight > 0.0 || weight == 0.0 && (a > 0.0 || a == 0.0 && b > 0.0)
        };
        self.bounds.iter().zip(pixel).all(|(bounds, at)| bounds.contains(&at))
            && weights.iter().zip(&self.edges).all(is_within)
            && self.planes.iter().all(|&plane| dot(plane, weights) >= 0.0)
    }

    pub fn at(&self, position: [f64; 2]) -> Point {
        let weights = self.weights_over_w(position);
        let inverse_w: f64 = weights.iter().sum();
        Point {
            smooth: weights.map(|weight| weight / inverse_w),
            linear: [0, 1, 2].map(|n| weights[n] * self.w[n]),
            depth: dot(weights, self.z),
            inverse_w,
        }
    }

    /// The pixels of each quad within its bounds: top left, top right, bottom left, bottom right.
    pub fn quads(&self) -> impl Iterator<Item = [[u32; 2]; 4]> + use<> {
        let [xs, ys] = self.bounds.clone().map(|range| (range.start & !1..range.end).step_by(2));
        ys.flat_map(move |y| {
            xs.clone().map(move |x| [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]])
        })
    }
}

pub(crate) fn centre(pixel: [u32; 2]) -> [f64; 2] {
    pixel.map(|at| f64::from(at) + 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangle(positions: [[f32; 4]; 3]) -> Option<Triangle> {
        Triangle::new(&positions.map(|position| Corner { position, ..Corner::default() }), [4, 4])
    }

    /// From positions in pixels.
    fn flat(points: [[f32; 2]; 3]) -> Triangle {
        triangle(points.map(|[x, y]| [x / 2.0 - 1.0, y / 2.0 - 1.0, 0.0, 1.0])).unwrap()
    }

    fn picture(triangle: &Triangle) -> String {
        let pixel = |x, y| if triangle.covers([x, y]) { '#' } else { '.' };
        [0, 1, 2, 3].map(|y| (0..4).map(|x| pixel(x, y)).collect::<String>()).join(" ")
    }

    #[test]
    fn a_centre_on_an_edge_belongs_to_a_top_or_left_edge() {
        assert_eq!(picture(&flat([[0.5, 0.5], [3.5, 0.5], [0.5, 3.5]])), "###. ##.. #... ....");
        assert_eq!(picture(&flat([[3.5, 3.5], [3.5, 0.5], [0.5, 3.5]])), ".... ..#. .##. ....");
    }

    #[test]
    fn counter_clockwise_is_front() {
        assert!(flat([[0.0, 0.0], [0.0, 4.0], [4.0, 0.0]]).is_front);
        assert!(!flat([[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]).is_front);
    }

    #[test]
    fn a_vertex_behind_the_eye_sends_the_triangle_away_from_its_projection() {
        let floor = [[-4.0, 0.0, 0.5, 1.0], [4.0, 0.0, 0.5, 1.0], [0.0, 8.0, 0.5, -1.0]];
        assert_eq!(picture(&triangle(floor).unwrap()), ".... .... #### ####");
    }

    #[test]
    fn depth_clips_outside_its_range_and_not_at_its_ends() {
        let with_depths = |[a, b, c]: [f32; 3]| {
            triangle([[-1.0, -1.0, a, 1.0], [9.0, -3.0, 3.0 * b, 3.0], [-1.0, 3.0, c, 1.0]])
        };
        assert_eq!(picture(&with_depths([1.0; 3]).unwrap()), "#### #### #### ####");
        assert_eq!(picture(&with_depths([-0.5, 3.5, -0.5]).unwrap()), ".##. .##. .##. .##.");
        assert!(with_depths([1.5; 3]).is_none());
    }

    #[test]
    fn a_position_that_is_not_finite_draws_nothing() {
        for bad in [f32::NAN, f32::INFINITY] {
            let others = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]];
            assert!(triangle([[bad, 0.0, 0.0, 1.0], others[0], others[1]]).is_none());
        }
    }
}
