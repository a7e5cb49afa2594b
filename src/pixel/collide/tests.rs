//! Each fast test against its plain definition.

use proptest::prelude::*;
use proptest::sample::select;

use super::boxes::{Pose, Sprite};
use super::footprint::{Body, Footprint};
use super::*;
use crate::base::geometry::Rect;
use crate::game::testing::{any_colour, cases};
use crate::pixel::image::Image;
use crate::pixel::{PixelFormat, Rgba};
use crate::tools::diff::watch::swept;

/// A few rectangles and stray pixels, so that near misses are as common as hits.
fn any_shape() -> impl Strategy<Value = Mask> {
    let rect = (0..32, 0..32, prop_oneof![Just(1), 1..14], prop_oneof![Just(1), 1..14])
        .prop_map(|(x, y, w, h)| Rect::new(x, y, w, h));
    prop::collection::vec(rect, 0..6).prop_map(|rects| Mask::from_fn(|at| rects.iter().any(|rect| rect.contains(at))))
}

fn any_cell() -> impl Strategy<Value = Vec<Rgba>> {
    (any_shape(), prop::collection::vec(any_colour(), 7)).prop_map(|(shape, colours)| {
        Mask::AREA
            .points()
            .map(|at| if shape.contains(at) { colours[(at.x * 3 + at.y) as usize % 7] } else { Rgba::default() })
            .collect()
    })
}

fn any_offset() -> impl Strategy<Value = Point> {
    let axis = || prop_oneof![4 => -12..=12, 2 => -40..=40, 1 => select(&[-32, -31, 31, 32][..])];
    (axis(), axis()).prop_map(|(x, y)| Point::new(x, y))
}

/// The player in cell 0 and an enemy in cell 1.
fn collider(rule: &str, player: &[Rgba], enemy: &[Rgba]) -> Collider {
    let image = Image { width: 32, height: 64, pixels: [player, enemy].concat() };
    Collider::new(
        rule.parse().unwrap(),
        Arc::new(Sheet { name: "cells".into(), image }),
        Cut::Whole,
        Rounding::default(),
    )
    .unwrap()
}

fn opaque(shape: &Mask) -> Vec<Rgba> {
    Mask::AREA.points().map(|at| if shape.contains(at) { Rgba::hex(0xffffff) } else { Rgba::default() }).collect()
}

fn share_a_pixel(a: impl Fn(Point) -> bool, b: impl Fn(Point) -> bool, offset: Point) -> bool {
    Mask::AREA.grown(32, 32).points().any(|at| a(at) && b(at - offset))
}

proptest! {
    #![proptest_config(cases(512))]

    #[test]
    fn packed_rows_equal_a_loop_over_surfaces_in_any_format(
        (a, b, offset) in (any_cell(), any_cell(), any_offset()),
        format in select(PixelFormat::all().collect::<Vec<_>>()),
        rule in select(&PixelRule::ALL[..]),
    ) {
        let surfaces = [&a, &b].map(|cell| format.encode(&cell.iter().map(|&colour| rule.loaded(colour, Rounding::Sdl2)).collect::<Vec<_>>()));
        let is_solid = |surface: usize, at: Point| {
            Mask::AREA.contains(at) && rule.accepts(format.read(&surfaces[surface][(at.y * 32 + at.x) as usize * format.bytes_per_pixel()..]), format)
        };
        let expected = share_a_pixel(|at| is_solid(0, at), |at| is_solid(1, at), offset);
        let [first, second] = [0, 1].map(|surface| Mask::from_fn(|at| is_solid(surface, at)));
        prop_assert_eq!(first.overlaps(&second, offset), expected);
        if format.bytes_per_pixel() == 4 {
            prop_assert_eq!(collider(rule.name(), &b, &a).hits(0, 1, offset), expected);
        }
    }

    #[test]
    fn overlap_is_symmetric(a: [u32; 32], b in any_shape(), offset in any_offset()) {
        let a = Mask::from_rows(a.map(|row| row & row >> 7 & row >> 13 & row << 5 & row << 11));
        prop_assert_eq!(a.overlaps(&b, offset), b.overlaps(&a, Point::default() - offset));
        prop_assert_eq!(a.overlaps(&b, offset), share_a_pixel(|at| a.contains(at), |at| b.contains(at), offset));
    }

    #[test]
    fn red_never_hits_where_another_rule_misses((a, b, offset) in (any_cell(), any_cell(), any_offset())) {
        let [red, any_rgb, amask] = ["red", "any-rgb", "amask"].map(|rule| collider(rule, &a, &b).hits(0, 1, offset));
        prop_assert!(!red || (any_rgb && amask));
    }

    #[test]
    fn a_grid_is_its_marked_squares_and_never_misses((a, b, offset) in (any_shape(), any_shape(), any_offset()), side in 1..=32) {
        let marked = |shape: &Mask| {
            let squares: Vec<Point> = shape.points().map(|at| Point::new(at.x / side, at.y / side)).collect();
            let squares: std::collections::BTreeSet<Point> = squares.into_iter().collect();
            move |at: Point| squares.contains(&Point::new(at.x.div_euclid(side), at.y.div_euclid(side)))
        };
        let hits = collider(&format!("grid{side}"), &opaque(&b), &opaque(&a)).hits(0, 1, offset);
        prop_assert_eq!(hits, share_a_pixel(marked(&a), marked(&b), offset));
        prop_assert!(hits || !a.overlaps(&b, offset));
    }

    #[test]
    fn a_probe_counts_its_samples((enemy, offset) in (any_shape(), any_offset()), (w, h, step, threshold) in (1..=24, 1..=24, 1..=2, 1..6usize)) {
        let corner = offset + Point::new(6 + (12 - w) / 2, 2 + (21 - h) / 2);
        let samples = Rect::new(0, 0, w, h).points().filter(|at| at.x % step == 0 && at.y % step == 0 && enemy.contains(corner + *at));
        let probe = collider(&format!("probe={w}x{h}/{step}/{threshold}"), &opaque(&Mask::EMPTY), &opaque(&enemy));
        prop_assert_eq!(probe.hits(0, 1, offset), samples.count() >= threshold);
    }

    #[test]
    fn fitted_boxes_cover_the_mask_and_touch_as_their_pixels_do((a, b, offset) in (any_shape(), any_shape(), any_offset()), count in 1..6usize) {
        let boxes = BoxSet::fitted([(0, b.clone()), (1, a.clone())], count);
        prop_assert!(boxes.of(1).len() <= count && a.without(&boxes.covered(1)).is_empty());
        prop_assert_eq!(boxes.hits(0, 1, offset), boxes.covered(1).overlaps(&boxes.covered(0), offset));
        prop_assert_eq!(BoxSet::parse(&boxes.to_string()).unwrap(), boxes);
    }

    #[test]
    fn a_posed_box_is_the_box_of_the_posed_cell(shape in any_shape(), (mirror_x, mirror_y, quarter_turns) in (any::<bool>(), any::<bool>(), 0..4u8)) {
        let posed = |at: Point| {
            let mirrored = Point::new(if mirror_x { 31 - at.x } else { at.x }, if mirror_y { 31 - at.y } else { at.y });
            (0..quarter_turns).fold(mirrored, |at, _| Point::new(31 - at.y, at.x))
        };
        let pixels: Vec<Point> = shape.points().map(posed).collect();
        let pose = Pose { mirror_x, mirror_y, quarter_turns };
        prop_assert_eq!(shape.bounds().map(|bounds| pose.apply(bounds)), Mask::from_fn(|at| pixels.contains(&at)).bounds());
    }

    #[test]
    fn a_sweep_leaves_no_gap(from in any_offset(), to in any_offset()) {
        let path: Vec<Point> = [from].into_iter().chain(swept(from, to)).chain([to]).collect();
        prop_assert!(path.windows(2).all(|pair| (pair[1] - pair[0]).length_squared() <= 2));
        prop_assert!(swept(from, to).all(|at| at != from && at != to));
    }
}

proptest! {
    #![proptest_config(cases(96))]

    #[test]
    fn the_clearing_move_clears_and_no_shorter_one_does(
        (player, enemy, pick) in (any_shape(), any_shape(), any::<prop::sample::Index>()),
        rule in select(&["amask", "grid4", "box", "probe"][..]),
    ) {
        let (collider, body) = (collider(rule, &opaque(&player), &opaque(&enemy)), Body { cell: 1, hitbox: Rect::new(2, 3, 24, 20), box_only: false });
        let hits: Vec<Point> = body.reach().points().filter(|&offset| body.kills(&collider, 0, offset)).collect();
        let footprint = Footprint::new(&collider, &[0], body);
        let outside = Point::new(-40, 7);
        prop_assert_eq!(footprint.nearest_hit(outside).map(Point::length_squared), hits.iter().map(|&hit| (hit - outside).length_squared()).min());
        if !hits.is_empty() {
            let offset = *pick.get(&hits);
            let contact = footprint.contact(offset);
            let mut shorter = Rect::new(-30, -30, 61, 61).points().filter(|step| step.length_squared() < contact.clearing_move.length_squared());
            prop_assert!(!body.kills(&collider, 0, offset + contact.clearing_move));
            prop_assert!(shorter.all(|step| body.kills(&collider, 0, offset + step)));
            prop_assert!((contact.normal[0].hypot(contact.normal[1]) - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn the_normal_points_out_of_the_face_that_was_hit() {
    let footprint = Footprint { spans: vec![Rect::new(0, 0, 40, 40)] };
    let contact = footprint.contact(Point::new(1, 20));
    assert_eq!((contact.clearing_move, contact.normal), (Point::new(-2, 0), [-1.0, 0.0]));
}

#[test]
fn a_query_names_its_boxes_and_a_missing_number_is_no_hit() {
    let boxes =
        BoxSet::parse("v6hit boxes 1\ncell 1\nbox 2 0,0 4x4\nbox 2 28,0 4x2\nbox 3 0,0 9x9\ncell 2\nbox 1 0,0 2x2")
            .unwrap();
    let touches = |a: &str, n, b: &str, m| boxes.touches((a.parse::<Sprite>().unwrap(), n), (b.parse().unwrap(), m));
    assert!(touches("1", 2, "2@29,0", 1) && touches("1@5,5", 3, "2@13,13", 1));
    assert!(!touches("1", 2, "2@6,6", 1) && !touches("1", 7, "2", 1) && !touches("9", 2, "2", 1));
    assert!(
        touches("1+mirror-y", 2, "2@0,30", 1)
            && touches("1+turn-90", 3, "2@30,0", 1)
            && !touches("1+turn-90", 3, "2", 1)
    );
}

#[test]
fn a_malformed_box_file_names_its_line() {
    let mistakes = [
        ("box 1 0,0 4x4", "`cell` line must come first"),
        ("cell 1\nbox 1 0,0 0x4", "at least 1x1"),
        ("cell 1\ncopy 5", "cell 5 has no boxes"),
    ];
    for (body, cause) in mistakes {
        let error = BoxSet::parse(&format!("v6hit boxes 1\n{body}")).unwrap_err().to_string();
        assert!(error.starts_with(&format!("line {}: ", 1 + body.lines().count())) && error.contains(cause), "{error}");
    }
}
