//! What lies on the floor: its grid, the odds from each place, and the way from the handle to where the robot parks.

use glam::{Affine3A, UVec2, Vec2, Vec3, Vec4};
use leeway_plan::MapCell;
use leeway_plan::grid::SPACING;
use leeway_raster::{Grid, Mesh, Texture, smoothstep};
use leeway_scene::Part;

use super::room::Surfaces;
use super::shapes::{add_polygon, disc};

/// The side of the square of floor that is drawn, and of its grid's cells, in metres.
pub const SIDE: f32 = 6.0;
const GRID: f32 = 0.5;
const TEXELS: u32 = 384;
const GROUND: Vec3 = Vec3::new(0.27, 0.31, 0.35);
/// Viridis, which reads in grey and to every kind of colour vision. The legend in `plan.css` has the same stops.
const RAMP: [[f32; 3]; 5] = [[68., 1., 84.], [59., 82., 139.], [33., 145., 140.], [94., 201., 98.], [253., 231., 37.]];
/// A place's dot covers this share of the way to the next, and is this opaque where the floor was seen and where not.
const DOT_SHARE: f32 = 0.4;
const OPACITIES: [f32; 2] = [0.92, 0.45];
/// The width of a line, a dash's length, and the gap between the base and the ring about it.
const LINE: f32 = 0.012;
const DASH: f32 = 0.04;
const RING_GAP: f32 = 0.03;
const MARKING: Vec4 = Vec4::new(1.0, 1.0, 1.0, 0.9);

/// A grid that fades towards its rim.
pub fn ground() -> Texture {
    Grid::from_fn(UVec2::splat(TEXELS), |place| {
        let metres = (place - 0.5) * SIDE;
        let to_line = (metres - (metres / GRID).round() * GRID).abs().min_element();
        let line = smoothstep([1.5 * SIDE / TEXELS as f32, 0.0], to_line);
        Texture::pixel((GROUND + 0.14 * line).extend(smoothstep([SIDE / 2.0, SIDE / 8.0], metres.length())))
    })
}

/// Takes the unit square to one of this side on the floor, at this height, along the part's axes.
pub fn square(part: &Part, middle: Vec3, side: f32) -> Affine3A {
    let turned = Affine3A::from_translation(middle) * Affine3A::from_rotation_z(part.yaw as f32);
    turned * Affine3A::from_scale(Vec3::new(side, side, 1.0)) * Affine3A::from_translation(Vec3::new(-0.5, -0.5, 0.0))
}

/// A dot for each place, coloured by its odds. A place that something hides may be inside that thing, and gets none.
pub fn odds(cells: &[MapCell], surfaces: Option<&Surfaces>) -> Mesh {
    let mut mesh = Mesh::default();
    for cell in cells {
        let place = glam::DVec3::from(cell.position).as_vec3().with_z(0.0);
        let opacity = match surfaces.map(|surfaces| (surfaces.behind(place), surfaces.veil.margin)) {
            Some((Some(behind), margin)) if behind > margin => continue,
            Some((None, _)) => OPACITIES[1],
            _ => OPACITIES[0],
        };
        add_polygon(
            &mut mesh,
            &disc::<10>(place, DOT_SHARE * SPACING as f32),
            ramp(cell.success as f32).extend(opacity),
        );
    }
    mesh
}

fn ramp(chance: f32) -> Vec3 {
    let along = chance * (RAMP.len() - 1) as f32;
    let stop = (along as usize).min(RAMP.len() - 2);
    Vec3::from(RAMP[stop]).lerp(RAMP[stop + 1].into(), along - stop as f32) / 255.0
}

/// A ring about the `outline` of a base that parks at `root`, and dashes that lead there: out from the front, then along it.
pub fn parking(part: &Part, root: Affine3A, outline: &[[f32; 2]]) -> Mesh {
    let mut mesh = Mesh::default();
    let around = |corner: usize, gap: f32| {
        let corner = Vec2::from(outline[corner % outline.len()]);
        root.transform_point3((corner + corner.normalize_or_zero() * gap).extend(0.0)).with_z(0.0)
    };
    for corner in 0..outline.len() {
        let [inner, outer] = [RING_GAP, RING_GAP + LINE].map(|gap| [corner, corner + 1].map(|it| around(it, gap)));
        add_polygon(&mut mesh, &[inner[0], outer[0], outer[1], inner[1]], MARKING);
    }
    let scene_from_part = part.closed().affine().as_affine3a();
    let base = scene_from_part.inverse().transform_point3(root.translation.into());
    let turns = [Vec3::NEG_X * part.standoff as f32, base.with_y(0.0), base];
    let [start, corner, end] = turns.map(|it| scene_from_part.transform_point3(it).with_z(0.0));
    for (from, to) in [(start, corner), (corner, end)] {
        let along = (to - from).normalize_or_zero() * DASH;
        let across = Vec3::Z.cross(along) * (LINE / DASH / 2.0);
        for dash in (0..(from.distance(to) / DASH) as u32).step_by(2) {
            let at = from + along * dash as f32;
            add_polygon(&mut mesh, &[at - across, at + along - across, at + along + across, at + across], MARKING);
        }
    }
    mesh
}
