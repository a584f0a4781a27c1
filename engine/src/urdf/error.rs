//! Why a robot's files give no robot.

use leeway_shared::core::message::{Explain, Skin};
use leeway_shared::plan::robot::MAX_ARM_JOINTS;

/// Why a robot's files give no arm with these options.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum UrdfError {
    /// Its macros haven't been expanded.
    Xacro,
    /// It holds this expression of xacro's in place of a value.
    Unexpanded { expression: String },
    /// The parser can't read it.
    NotUrdf { why: String },
    /// It has no link.
    NoLinks,
    /// It has more links or joints than this.
    TooManyLinks { most: usize },
    /// A joint names a link of which there are `count`, and not one.
    UnknownLink { joint: String, link: String, count: usize },
    /// Two joints have one name.
    RepeatedJoint { joint: String },
    /// Several joints have this child.
    SeveralParents { link: String },
    /// Other than one link has no parent.
    NotOneTree { roots: Vec<String> },
    /// Some joints form a loop.
    Loop,
    /// A joint's origin is too far to be in metres, or is not a number.
    FarJoint { joint: String },
    /// A joint's axis is zero.
    NoAxis { joint: String },
    /// A joint mimics one that is missing, or in the end itself.
    BadMimic { joint: String, leader: String },
    /// A joint of the arm is planar, floating or spherical.
    SeveralAxes { joint: String },
    /// A joint of the arm has no range, or none that suits the joints which mimic it.
    NoRange { joint: String },
    /// The link that was named as the tip is none of its `links`.
    UnknownTip { name: String, links: String },
    /// No joint, or too many, lie between the root and the tip.
    WrongJointCount { count: usize, tip: String },
    /// It has several arms, and none was named, or `given` names none of them alone. Each choice has its tip.
    WhichArm { given: Option<String>, choices: Vec<(String, String)> },
    /// It has no limb, or only legs.
    NoArm,
    /// It stands on legs, so the height of its root is unknown.
    Legs,
    /// The file doesn't settle what it stands on.
    WhichBase(BaseDoubt),
    /// The closed fingers are this far apart, in metres.
    FingersStayOpen { gap: f32 },
    /// The user's tool point isn't between the fingers, which meet at `found` in the tip link.
    ToolOutsideFingers { tip: String, found: [f32; 6] },
    /// The user's gripper opens wider than the file's fingers do.
    OpeningOverstated { given: f64, measured: f64 },
    /// The link that was named as the tip is part of a finger on `hand`.
    TipIsFinger { name: String, hand: String },
    /// A joint of the working hand's fingers should be held.
    HeldFinger { joint: String },
    /// Where it is held, a link of an idle arm is in this other link, or else under the floor.
    HeldInCollision { link: String, other: Option<String> },
    /// What should be held is neither a joint with a motor of its own nor a named posture.
    UnknownHold { name: String, choices: Vec<String> },
    /// A joint should be held outside its limits.
    HoldOutOfRange { joint: String, limits: [f32; 2] },
    /// A gripper was described for a hand whose tool point is unknown.
    GripperNeedsTool { tip: String },
    /// A link of the arm has no shape.
    NoShape { link: String },
    /// A shape is too large to be in metres, or has a size that is negative or not a number.
    BadShape { link: String, most: f32 },
    /// No folder that was searched holds a mesh of this package.
    MissingMesh { name: String, package: String },
    /// A mesh can't be parsed.
    BadMesh { path: String, why: String },
    /// A mesh has no triangle.
    EmptyMesh { path: String },
    /// The SRDF can't be parsed.
    NotSrdf { why: String },
    /// The SRDF names none of the robot's links and joints.
    OtherSrdf,
    /// This option is for reading a URDF, and the robot is a prepared one.
    AlreadyPrepared { option: &'static str },
}

/// Why a file doesn't settle what its robot stands on.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs, reason = "the sentences show what each field is")]
pub enum BaseDoubt {
    /// A link is named as a wheel or a track is, and no wheels were found.
    RunningGear { link: String },
    /// The root body is too large to be an arm's foot.
    Bulky { size: f32 },
    /// The arm hangs under its foot.
    Hanging,
    /// A joint that moves or steers the base has too little range for it to go everywhere.
    Limited { joint: String, limits: [f32; 2] },
    /// All of its wheels trail behind their swivels.
    OnlyCasters,
}

impl BaseDoubt {
    fn cause(&self) -> String {
        match self {
            Self::RunningGear { link } => format!("link `{link}` suggests that it drives, but no wheels were found"),
            Self::Bulky { size } => format!("its root body is {size:.2} m in size, too large for an arm's foot"),
            Self::Hanging => "its arm hangs upside down".into(),
            Self::Limited { joint, limits: [lower, upper] } => {
                format!("joint `{joint}` goes only from {lower} to {upper}, so the base can't move freely")
            }
            Self::OnlyCasters => "all of its wheels are trailing casters, which may have no motors".into(),
        }
    }
}

impl Explain for UrdfError {
    fn code(&self) -> &'static str {
        match self {
            Self::Xacro | Self::Unexpanded { .. } => "xacro",
            Self::NotUrdf { .. } => "not_a_urdf",
            Self::NoLinks => "no_links",
            Self::TooManyLinks { .. } => "too_many_links",
            Self::UnknownLink { .. } => "unknown_link",
            Self::RepeatedJoint { .. } => "repeated_joint",
            Self::SeveralParents { .. } | Self::NotOneTree { .. } | Self::Loop => "not_a_tree",
            Self::FarJoint { .. } => "far_joint",
            Self::NoAxis { .. } => "no_axis",
            Self::BadMimic { .. } => "bad_mimic",
            Self::SeveralAxes { .. } => "several_axes",
            Self::NoRange { .. } => "no_range",
            Self::UnknownTip { .. } => "unknown_tip",
            Self::WrongJointCount { .. } => "wrong_joint_count",
            Self::WhichArm { .. } => "which_arm",
            Self::NoArm => "no_arm",
            Self::Legs => "stands_on_legs",
            Self::WhichBase(_) => "which_base",
            Self::FingersStayOpen { .. } => "fingers_stay_open",
            Self::ToolOutsideFingers { .. } => "tool_outside_fingers",
            Self::OpeningOverstated { .. } => "opening_overstated",
            Self::TipIsFinger { .. } => "tip_is_finger",
            Self::HeldFinger { .. } => "held_finger",
            Self::HeldInCollision { .. } => "held_in_collision",
            Self::UnknownHold { .. } => "unknown_hold",
            Self::HoldOutOfRange { .. } => "hold_out_of_range",
            Self::GripperNeedsTool { .. } => "gripper_needs_tool",
            Self::NoShape { .. } => "no_shape",
            Self::BadShape { .. } => "bad_shape",
            Self::MissingMesh { .. } => "missing_mesh",
            Self::BadMesh { .. } => "bad_mesh",
            Self::EmptyMesh { .. } => "empty_mesh",
            Self::NotSrdf { .. } => "not_an_srdf",
            Self::OtherSrdf => "other_srdf",
            Self::AlreadyPrepared { .. } => "already_prepared",
        }
    }

    fn sentence(&self, skin: Skin) -> String {
        match self {
            Self::Xacro => "this is a xacro file; `xacro FILE > robot.urdf` makes the URDF".into(),
            Self::Unexpanded { expression } => {
                format!("it holds `{expression}`, which xacro must expand; `xacro FILE > robot.urdf` makes the URDF")
            }
            Self::WhichBase(doubt) => format!(
                "the file doesn't settle what this robot stands on: {}; say where its root link is bolted with {}, how \
                 high it parks and then stays with {} (as in {} for a root link on the floor), or how it drives with {}",
                doubt.cause(),
                skin.option("mount"),
                skin.option("column"),
                skin.setting("column", "0.3,0,0"),
                skin.option("drive")
            ),
            Self::FingersStayOpen { gap } => format!(
                "its closed fingers are {:.0} mm apart, so they can't hold a handle's 12 mm bar; correct their joints' \
                 <limit>, or add their pads to the URDF",
                gap * 1e3
            ),
            Self::ToolOutsideFingers { tip, found } => format!(
                "the tool isn't between this robot's fingers, with z out of the hand and y along their travel; leave \
                 out {}, or start from {}, which is where they meet in `{tip}`",
                skin.option("tool"),
                skin.setting("tool", found.map(|number| number.to_string()).join(","))
            ),
            Self::OpeningOverstated { given, measured } => format!(
                "{} gives an opening of {given} m, and the file's fingers open {measured}; the opening is each \
                 finger's distance from the tool's axis, which is half of the gap",
                skin.option("gripper")
            ),
            Self::TipIsFinger { name, hand } => {
                format!(
                    "`{name}` is part of a finger; name the hand that carries it, with {}",
                    skin.setting("tip", hand)
                )
            }
            Self::HeldFinger { joint } => format!(
                "joint `{joint}` moves a finger of the working hand, which a plan opens and closes; take it out of {}",
                skin.option("hold")
            ),
            Self::HeldInCollision { link, other } => format!(
                "{} puts link `{link}` {}; give other values, or leave the idle arm out so that Leeway folds it",
                skin.option("hold"),
                other.as_ref().map_or("under the floor".into(), |other| format!("inside `{other}`"))
            ),
            Self::NotUrdf { why } => format!("not a URDF: {why}"),
            Self::NoLinks => "it has no links; give the robot's whole URDF, with a <link> for each body".into(),
            Self::TooManyLinks { most } => format!("a robot may have at most {most} links"),
            Self::UnknownLink { joint, link, count } => {
                format!("joint `{joint}` needs one link called `{link}`, and there are {count}")
            }
            Self::RepeatedJoint { joint } => format!("two joints are called `{joint}`"),
            Self::SeveralParents { link } => {
                format!("link `{link}` is the child of several joints, and a URDF is a tree")
            }
            Self::NotOneTree { roots } => {
                format!("its joints must join all links into one tree, and these have no parent: {}", roots.join(", "))
            }
            Self::Loop => "some of its joints form a loop, and a URDF is a tree".into(),
            Self::FarJoint { joint } => {
                format!("the origin of joint `{joint}` is far from its parent or not a number; lengths are in metres")
            }
            Self::NoAxis { joint } => format!("joint `{joint}` has an axis of no length"),
            Self::BadMimic { joint, leader } => {
                format!("joint `{joint}` mimics `{leader}`, which is missing or follows it in turn")
            }
            Self::SeveralAxes { joint } => {
                format!("joint `{joint}` has several axes, and must be revolute, continuous, prismatic or fixed")
            }
            Self::NoRange { joint } => format!(
                "joint `{joint}` can't move: give it, and any that mimic it, a <limit> with lower under upper, or hold \
                 it with {}",
                skin.setting("hold", format!("{joint}=0"))
            ),
            Self::UnknownTip { name, links } => {
                format!("{} is not one of its links: {links}", skin.setting("tip", name))
            }
            Self::WrongJointCount { count, tip } => format!(
                "{count} joints drive the link `{tip}`, and an arm has 1 to {MAX_ARM_JOINTS}; name the hand's link with \
                 {}, or stop some joints with {}",
                skin.option("tip"),
                skin.option("hold")
            ),
            Self::WhichArm { given, choices } => {
                let choice = |(name, tip): &(String, String)| {
                    let setting = skin.setting("arm", name);
                    if name == tip { setting } else { format!("{setting} (which ends at `{tip}`)") }
                };
                let fault = match given {
                    Some(given) => format!("`{given}` names no one arm of this robot"),
                    None => format!("this robot has {} arms", choices.len()),
                };
                format!("{fault}; say which to use: {}", Vec::from_iter(choices.iter().map(choice)).join(" or "))
            }
            Self::NoArm => {
                format!("it seems to have no arm; if it has one, name its hand's link with {}", skin.option("tip"))
            }
            Self::Legs => format!(
                "this robot stands on legs, which Leeway doesn't plan for; say where its root link is with {}, or how \
                 high it can stand with {}, and set its legs with {}",
                skin.option("mount"),
                skin.option("column"),
                skin.option("hold")
            ),
            Self::UnknownHold { name, choices } if choices.is_empty() => format!(
                "`{name}` is no named posture; give a joint its value, as in {}, or give the {} that names it",
                skin.setting("hold", format!("{name}=0")),
                skin.option("srdf")
            ),
            Self::UnknownHold { name, choices } => {
                format!("{} can't hold `{name}`; it takes {}", skin.option("hold"), choices.join(", "))
            }
            Self::HoldOutOfRange { joint, limits: [lower, upper] } => {
                format!("joint `{joint}` can be held only from {lower} to {upper}, in metres or radians")
            }
            Self::GripperNeedsTool { tip } => {
                format!(
                    "the file shows no fingers, so give {} too: the point between them in `{tip}`",
                    skin.option("tool")
                )
            }
            Self::NoShape { link } => format!("link `{link}` has no collision shapes; add a <collision> to it"),
            Self::BadShape { link, most } => format!(
                "a shape of link `{link}` has no proper size or reaches past {most} m; lengths are in metres, so a mesh \
                 in millimetres needs scale=\"0.001 0.001 0.001\""
            ),
            Self::MissingMesh { name, package } => format!(
                "the mesh {name} is missing; give {} the folder that holds `{package}`",
                skin.option("package-path")
            ),
            Self::BadMesh { path, why } => {
                format!("can't read the mesh {path}, which must be an STL, OBJ or COLLADA file: {why}")
            }
            Self::EmptyMesh { path } => format!("the mesh {path} has no triangles"),
            Self::NotSrdf { why } => format!("not an SRDF: {why}"),
            Self::OtherSrdf => "the SRDF names none of this robot's links and joints".into(),
            Self::AlreadyPrepared { option } => format!(
                "this robot is prepared already, so {} can't change it; prepare its URDF again with that option",
                skin.option(option)
            ),
        }
    }

    fn is_wrong_call(&self) -> bool {
        matches!(self, Self::AlreadyPrepared { .. })
    }
}
