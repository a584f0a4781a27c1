//! The floor from above, coloured by the odds of success from each place. The part's face is at the top.

use glam::{DVec3, Vec3};
use leeway_core::pose::Pose;
use leeway_plan::MapCell;
use leeway_plan::grid::SPACING;
use leeway_scene::{Part, Scene};
use wasm_bindgen::prelude::*;

use super::actor::Actor;
use crate::dom;
use crate::dom::Page;

/// The map's side, and how much of that lies behind the handle, in metres.
const SIDE: f64 = 2.6;
const BEHIND: f64 = 0.75;
/// Points are drawn on a grid with this many cells a side.
const DOTS: usize = 128;
/// Viridis, which reads in grey and to every kind of colour vision. The legend in the style sheet has the same stops.
const RAMP: [[f32; 3]; 5] = [[68., 1., 84.], [59., 82., 139.], [33., 145., 140.], [94., 201., 98.], [253., 231., 37.]];

pub fn draw(page: &Page, scene: &Scene, part: &Part, cells: &[MapCell], best: Option<&Actor>) {
    let canvas = page.canvas("map");
    let pen = dom::context(&canvas);
    let side = f64::from(canvas.width());
    let scale = side / SIDE;
    let part_from_scene = part.closed().inverse().affine();
    let place = |point: DVec3| {
        let local = part_from_scene.transform_point3(point);
        (side / 2.0 + local.y * scale, (BEHIND + local.x) * scale)
    };
    let square = |(x, y): (f64, f64), metres: f64| {
        pen.fill_rect(x - metres * scale / 2.0, y - metres * scale / 2.0, metres * scale, metres * scale)
    };

    pen.set_fill_style_str("#dfe3e6");
    pen.fill_rect(0.0, 0.0, side, side);
    pen.set_fill_style_str("#fff");
    if let Some(free) = &scene.floor.free {
        let middle = |&[i, j]: &[i32; 2]| DVec3::new(f64::from(i) + 0.5, f64::from(j) + 0.5, 0.0) * free.cell;
        free.cells.iter().for_each(|cell| square(place(middle(cell)), 1.4 * free.cell));
    }
    pen.set_fill_style_str("#8b959c");
    let mut is_drawn = vec![false; DOTS * DOTS];
    for (x, y) in scene.points.iter().map(|&point| place(Vec3::from(point).into())) {
        let [column, row] = [x, y].map(|at| (at / side * DOTS as f64).floor());
        let is_within = [column, row].iter().all(|at| (0.0..DOTS as f64).contains(at));
        if is_within && !std::mem::replace(&mut is_drawn[row as usize * DOTS + column as usize], true) {
            let dot = side / DOTS as f64;
            pen.fill_rect(column * dot, row * dot, dot, dot);
        }
    }
    for solid in &scene.boxes {
        let frame = Pose { position: solid.center, yaw: solid.yaw }.affine();
        let half = DVec3::from(solid.size) / 2.0;
        pen.begin_path();
        for [x, y] in [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]] {
            let (x, y) = place(frame.transform_point3(half * DVec3::new(x, y, 0.0)));
            pen.line_to(x, y);
        }
        pen.fill();
    }
    for cell in cells {
        let along = cell.success as f32 * (RAMP.len() - 1) as f32;
        let stop = (along as usize).min(RAMP.len() - 2);
        let color = Vec3::from(RAMP[stop]).lerp(RAMP[stop + 1].into(), along - stop as f32).as_uvec3();
        pen.set_fill_style_str(&format!("rgb({} {} {})", color.x, color.y, color.z));
        square(place(cell.position.into()), 0.92 * SPACING);
    }

    let line = |points: &mut dyn Iterator<Item = DVec3>, color: &str, width: f64| {
        pen.begin_path();
        points.map(place).for_each(|(x, y)| pen.line_to(x, y));
        pen.set_stroke_style_str(color);
        pen.set_line_width(width);
        pen.stroke();
    };
    for (opened, color) in [(0.0, "#c2410c"), (1.0, "#f0a070")] {
        let rim = part.corners().into_iter().cycle().take(5);
        line(&mut rim.map(|corner| part.frame(opened).transform_point3(corner)), color, 7.0);
    }
    line(&mut (0..=20).map(|step| part.frame(f64::from(step) / 20.0).translation), "#c2410c", 2.0);
    if let Some(actor) = best {
        // Where the base ends lies under where it parks, and shows only if it has moved.
        for (opened, color) in [(1.0, "#7b858c"), (0.0, "#111")] {
            let outline = actor.outline(opened);
            let ring = || outline.iter().chain(&outline[..1]).map(|corner| corner.as_dvec3());
            line(&mut ring(), "#fff", 8.0);
            line(&mut ring(), color, 4.0);
        }
    }
    pen.set_fill_style_str("#1b2227");
    pen.fill_rect(20.0, side - 20.0, 0.5 * scale, 3.0);
    pen.set_font("20px system-ui, sans-serif");
    pen.fill_text("0.5 m", 20.0, side - 28.0).unwrap_throw();
}
