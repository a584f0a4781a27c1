"""Real robots from pip packages, with what only a person who knows each could say of it."""

from dataclasses import dataclass, replace
from importlib.metadata import distribution
from pathlib import Path


@dataclass(frozen=True)
class Robot:
    package: str
    file: str
    # Patterns for the links on each side of the grasp.
    fingers: tuple[str, str]
    # The links that stand on the floor. A differential base has two, on its axle.
    wheels: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    # Shapes that are no part of the real robot, and enclose its hand. They may touch the bar, and nothing else.
    guards: tuple[str, ...] = ()
    # False if its file fixes the fingers open.
    closes: bool = True

    @property
    def urdf(self) -> Path:
        return Path(str(distribution(self.package).locate_file(self.file)))

    @property
    def is_differential(self) -> bool:
        return len(self.wheels) == 2


def stretch(model: str, tool: str) -> Robot:
    file = f"stretch_urdf/{model}/stretch_description_{model}_{tool}.urdf"
    fingers = ("link_gripper_finger(tip)?_left", "link_gripper_finger(tip)?_right")
    return Robot("hello-robot-stretch-urdf", file, fingers, ("link_left_wheel", "link_right_wheel"))


def example(file: str, fingers: tuple[str, str]) -> Robot:
    return Robot("example-robot-data", f"cmeel.prefix/share/example-robot-data/robots/{file}", fingers)


ROBOTS = {
    "Stretch 3": stretch("SE3", "eoa_wrist_dw3_tool_sg3"),
    "Stretch 2, dex wrist": stretch("RE2V0", "tool_stretch_dex_wrist"),
    "Stretch 2, plain gripper": stretch("RE2V0", "tool_stretch_gripper"),
    "TIAGo": replace(
        example("tiago_description/robots/tiago.urdf", ("hand_thumb_flex_._link", "hand_(?!thumb).*_flex_._link")),
        wheels=("wheel_left_link", "wheel_right_link"),
        guards=("hand_safety_box",),
    ),
    "PR2": replace(
        example("pr2_description/urdf/pr2.urdf", ("r_gripper_l_finger(_tip)?_link", "r_gripper_r_finger(_tip)?_link")),
        wheels=tuple(f"{corner}_caster_l_wheel_link" for corner in ("fl", "fr", "bl", "br")),
        flags=("--arm", "right"),
    ),
    "Panda, from its URDF": example("panda_description/urdf/panda.urdf", ("panda_leftfinger", "panda_rightfinger")),
    "Kinova Jaco 2": replace(
        example(
            "kinova_description/robots/kinova.urdf", ("j2s6s200_link_finger(_tip)?_1", "j2s6s200_link_finger(_tip)?_2")
        ),
        closes=False,
    ),
    "xArm 6": Robot("pybullet", "pybullet_data/xarm/xarm6_with_gripper.urdf", ("left_finger", "right_finger")),
}
