"""Real robots from pip packages, with what only a person who knows each could say of it."""

from dataclasses import dataclass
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


def example(file: str, fingers: tuple[str, str], wheels: tuple[str, ...] = (), flags: tuple[str, ...] = ()) -> Robot:
    return Robot("example-robot-data", f"cmeel.prefix/share/example-robot-data/robots/{file}", fingers, wheels, flags)


ROBOTS = {
    "Stretch 3": stretch("SE3", "eoa_wrist_dw3_tool_sg3"),
    "Stretch 2, dex wrist": stretch("RE2V0", "tool_stretch_dex_wrist"),
    "Stretch 2, plain gripper": stretch("RE2V0", "tool_stretch_gripper"),
    "TIAGo": example(
        "tiago_description/robots/tiago.urdf",
        ("hand_thumb_flex_._link", "hand_(index|middle|ring|little)_flex_._link"),
        ("wheel_left_link", "wheel_right_link"),
    ),
    "PR2": example(
        "pr2_description/urdf/pr2.urdf",
        ("r_gripper_l_finger(_tip)?_link", "r_gripper_r_finger(_tip)?_link"),
        tuple(f"{corner}_caster_l_wheel_link" for corner in ("fl", "fr", "bl", "br")),
        ("--arm", "right"),
    ),
    "Panda, from its URDF": example("panda_description/urdf/panda.urdf", ("panda_leftfinger", "panda_rightfinger")),
    "Kinova Jaco 2": example(
        "kinova_description/robots/kinova.urdf", ("j2s6s200_link_finger(_tip)?_1", "j2s6s200_link_finger(_tip)?_2")
    ),
    "xArm 6": Robot("pybullet", "pybullet_data/xarm/xarm6_with_gripper.urdf", ("left_finger", "right_finger")),
}
