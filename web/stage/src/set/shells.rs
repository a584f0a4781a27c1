//! How the two robots that the page offers look. A test holds each within the spheres that are checked for collision.

use glam::{Affine3A, Vec4};
use leeway_plan::robot::Figure;

use super::shapes::Shape::{self, Barrel, Block, Limb};

pub const WHITE: Vec4 = Vec4::new(0.97, 0.97, 0.96, 1.0);
pub const DARK: Vec4 = Vec4::new(0.17, 0.19, 0.22, 1.0);
pub const METAL: Vec4 = Vec4::new(0.7, 0.73, 0.77, 1.0);
pub const TEAL: Vec4 = Vec4::new(0.1, 0.78, 0.68, 1.0);

/// What `static/leeway/rover.urdf` calls its robot, and how many links its figure has.
const ROVER_NAME: &str = "leeway_rover";
const ROVER_LINKS: usize = 8;

/// A link, a shape that it carries, and that shape's colour.
pub type Piece = (usize, Shape<'static>, Vec4);

/// Each in its link's frame.
const PANDA: &[Piece] = &[
    (0, Block([-0.045, 0.0, 0.028], [0.19, 0.14, 0.056], 0.02), WHITE),
    (0, Barrel([0.0, 0.0, 0.0], [0.0, 0.0, 0.138], 0.06, 0.01), WHITE),
    (0, Barrel([0.0, 0.0, 0.134], [0.0, 0.0, 0.146], 0.056, 0.002), DARK),
    (0, Barrel([0.0, 0.0, 0.066], [0.0, 0.0, 0.074], 0.061, 0.002), TEAL),
    (1, Barrel([0.0, 0.0, -0.188], [0.0, 0.0, -0.13], 0.056, 0.006), WHITE),
    (1, Limb([0.0, 0.0, -0.135, 0.056], [0.0, -0.06, -0.02, 0.056]), WHITE),
    (1, Barrel([0.0, -0.004, 0.0], [0.0, -0.115, 0.0], 0.057, 0.022), WHITE),
    (1, Barrel([0.0, 0.02, 0.0], [0.0, -0.02, 0.0], 0.052, 0.002), DARK),
    (1, Barrel([0.0, -0.1, 0.0], [0.0, -0.119, 0.0], 0.034, 0.004), DARK),
    (2, Barrel([0.0, 0.0, 0.004], [0.0, 0.0, 0.115], 0.057, 0.022), WHITE),
    (2, Barrel([0.0, 0.0, 0.1], [0.0, 0.0, 0.119], 0.034, 0.004), DARK),
    (2, Limb([0.0, -0.02, 0.06, 0.056], [0.0, -0.135, 0.0, 0.056]), WHITE),
    (2, Barrel([0.0, -0.13, 0.0], [0.0, -0.19, 0.0], 0.056, 0.006), WHITE),
    (2, Barrel([0.0, -0.185, 0.0], [0.0, -0.203, 0.0], 0.052, 0.002), DARK),
    (3, Barrel([0.0, 0.0, -0.118], [0.0, 0.0, -0.065], 0.054, 0.006), WHITE),
    (3, Limb([0.0, 0.0, -0.068, 0.054], [0.072, 0.048, -0.008, 0.051]), WHITE),
    (3, Barrel([0.0825, 0.004, 0.0], [0.0825, 0.103, 0.0], 0.052, 0.02), WHITE),
    (3, Barrel([0.0825, -0.02, 0.0], [0.0825, 0.02, 0.0], 0.047, 0.002), DARK),
    (3, Barrel([0.0825, 0.09, 0.0], [0.0825, 0.107, 0.0], 0.031, 0.004), DARK),
    (4, Barrel([0.0, 0.0, 0.004], [0.0, 0.0, 0.103], 0.052, 0.02), WHITE),
    (4, Barrel([0.0, 0.0, 0.09], [0.0, 0.0, 0.107], 0.031, 0.004), DARK),
    (4, Limb([-0.01, 0.008, 0.048, 0.051], [-0.0825, 0.07, 0.0, 0.054]), WHITE),
    (4, Barrel([-0.0825, 0.066, 0.0], [-0.0825, 0.12, 0.0], 0.054, 0.006), WHITE),
    (4, Barrel([-0.0825, 0.115, 0.0], [-0.0825, 0.133, 0.0], 0.05, 0.002), DARK),
    (5, Barrel([0.0, 0.0, -0.257], [0.0, 0.0, -0.2], 0.054, 0.006), WHITE),
    (5, Limb([0.0, 0.0, -0.203, 0.054], [0.0, 0.066, -0.1, 0.034]), WHITE),
    (5, Limb([0.0, 0.066, -0.1, 0.034], [0.0, 0.076, -0.01, 0.04]), WHITE),
    (5, Barrel([0.0, 0.036, 0.0], [0.0, 0.117, 0.0], 0.046, 0.018), WHITE),
    (5, Barrel([0.0, 0.1, 0.0], [0.0, 0.121, 0.0], 0.027, 0.004), DARK),
    (5, Barrel([0.0, 0.02, 0.0], [0.0, 0.05, 0.0], 0.041, 0.002), DARK),
    (6, Barrel([0.0, 0.0, -0.028], [0.0, 0.0, 0.048], 0.043, 0.014), WHITE),
    (6, Limb([0.0, 0.0, 0.01, 0.037], [0.088, 0.012, 0.0, 0.042]), WHITE),
    (6, Barrel([0.088, -0.05, 0.0], [0.088, 0.078, 0.0], 0.043, 0.014), WHITE),
    (7, Barrel([0.0, 0.0, 0.045], [0.0, 0.0, 0.066], 0.04, 0.002), DARK),
    (7, Barrel([0.0, 0.0, 0.062], [0.0, 0.0, 0.098], 0.043, 0.005), METAL),
    (7, Barrel([0.0, 0.0, 0.094], [0.0, 0.0, 0.11], 0.032, 0.002), DARK),
];

/// The Panda's hand, in a frame with z out of it and y along the fingers' travel.
const PANDA_HAND: &[Piece] = &[
    (7, Block([0.0, 0.0, 0.03], [0.05, 0.196, 0.064], 0.02), WHITE),
    (7, Block([0.0, 0.0, 0.06], [0.028, 0.15, 0.012], 0.004), DARK),
    (7, Block([0.0, 0.02, 0.086], [0.018, 0.016, 0.052], 0.004), DARK),
    (7, Block([0.0, -0.02, 0.086], [0.018, 0.016, 0.052], 0.004), DARK),
];
/// That frame in the last link: its turn about z, and its place along z.
const PANDA_FLANGE: (f32, f32) = (-std::f32::consts::FRAC_PI_4, 0.107);

/// Each in the root's frame, with every joint at zero.
const ROVER: &[Piece] = &[
    (0, Barrel([0.0, 0.0, 0.05], [0.0, 0.0, 0.19], 0.19, 0.04), WHITE),
    (0, Barrel([0.0, 0.0, 0.03], [0.0, 0.0, 0.085], 0.192, 0.012), DARK),
    (0, Barrel([0.0, 0.0, 0.1], [0.0, 0.0, 0.11], 0.192, 0.002), TEAL),
    (0, Barrel([0.11, 0.07, 0.045], [0.11, 0.11, 0.045], 0.045, 0.01), DARK),
    (0, Barrel([0.11, -0.07, 0.045], [0.11, -0.11, 0.045], 0.045, 0.01), DARK),
    (0, Barrel([-0.11, 0.07, 0.045], [-0.11, 0.11, 0.045], 0.045, 0.01), DARK),
    (0, Barrel([-0.11, -0.07, 0.045], [-0.11, -0.11, 0.045], 0.045, 0.01), DARK),
    (0, Block([-0.11, 0.0, 0.86], [0.05, 0.06, 1.36], 0.012), METAL),
    (0, Block([-0.09, 0.0, 1.57], [0.1, 0.16, 0.06], 0.022), WHITE),
    (0, Block([-0.046, 0.0, 1.57], [0.018, 0.11, 0.026], 0.008), DARK),
    (1, Block([-0.11, 0.0, 0.36], [0.11, 0.12, 0.12], 0.025), WHITE),
    (1, Block([0.065, 0.0, 0.36], [0.27, 0.07, 0.07], 0.014), WHITE),
    (1, Block([0.192, 0.0, 0.36], [0.018, 0.074, 0.074], 0.008), TEAL),
    (2, Block([0.095, 0.0, 0.36], [0.24, 0.06, 0.06], 0.01), DARK),
    (3, Block([0.11, 0.0, 0.36], [0.24, 0.05, 0.05], 0.009), METAL),
    (4, Block([0.165, 0.0, 0.36], [0.27, 0.04, 0.04], 0.008), DARK),
    (5, Barrel([0.275, 0.0, 0.28], [0.275, 0.0, 0.34], 0.022, 0.006), WHITE),
    (6, Barrel([0.275, -0.028, 0.255], [0.275, 0.028, 0.255], 0.028, 0.008), DARK),
    (6, Barrel([0.28, 0.0, 0.255], [0.346, 0.0, 0.255], 0.02, 0.002), METAL),
    (7, Barrel([0.345, 0.0, 0.255], [0.365, 0.0, 0.255], 0.024, 0.005), DARK),
    (7, Block([0.38, 0.0, 0.255], [0.04, 0.11, 0.044], 0.012), WHITE),
    (7, Block([0.432, 0.016, 0.255], [0.072, 0.01, 0.018], 0.004), DARK),
    (7, Block([0.432, -0.016, 0.255], [0.072, 0.01, 0.018], 0.004), DARK),
];

/// The pieces of a robot that is one of the two, each with the place of its frame in its link's.
pub fn shell(figure: &Figure) -> Option<Vec<(Piece, Affine3A)>> {
    match figure.name.as_deref() {
        None => {
            let (turn, along) = PANDA_FLANGE;
            let flange = Affine3A::from_translation(glam::Vec3::Z * along) * Affine3A::from_rotation_z(turn);
            let arm = PANDA.iter().map(|&piece| (piece, Affine3A::IDENTITY));
            Some(arm.chain(PANDA_HAND.iter().map(|&piece| (piece, flange))).collect())
        }
        Some(ROVER_NAME) if figure.rest.len() == ROVER_LINKS => Some(
            ROVER.iter().map(|&piece| (piece, Affine3A::from_cols_array(&figure.rest[piece.0]).inverse())).collect(),
        ),
        Some(_) => None,
    }
}
