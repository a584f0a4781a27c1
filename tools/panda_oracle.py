"""Prints Pinocchio's poses and Jacobians of the Panda's hand, from the URDF that PyBullet ships.

    python tools/panda_oracle.py > tests/fixtures/oracles/panda_fk.json

It needs numpy, pin and pybullet. A Jacobian's rows are the velocity of the hand's origin and then its angular velocity,
both along the base's axes.
"""

import json
from pathlib import Path

import numpy as np
import pinocchio as pin
import pybullet_data

RANDOM_CASES = 14
DECIMALS = 7
# Franka's limits in radians, which are tighter than the URDF's.
LOWER = np.array([-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973])
UPPER = np.array([2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973])


def case(model: pin.Model, arm: list[float]) -> dict[str, object]:
    data = model.createData()
    hand = model.getFrameId("panda_hand")
    joints = np.array([*arm, 0, 0])
    pin.framesForwardKinematics(model, data, joints)
    pose = pin.SE3ToXYZQUAT(data.oMf[hand]).round(DECIMALS).tolist()
    jacobian = pin.computeFrameJacobian(model, data, joints, hand, pin.LOCAL_WORLD_ALIGNED)
    return {
        "q": arm,
        "panda_hand": {"position": pose[:3], "quaternion_xyzw": pose[3:]},
        "jacobian_panda_hand": jacobian[:, : len(arm)].round(DECIMALS).tolist(),
    }


def main() -> None:
    model = pin.buildModelFromUrdf(str(Path(pybullet_data.getDataPath(), "franka_panda", "panda.urdf")))
    drawn = np.random.default_rng(0).uniform(LOWER, UPPER, (RANDOM_CASES, len(LOWER))).round(4)
    cases = [case(model, arm.tolist()) for arm in [LOWER, UPPER, *drawn]]
    print(json.dumps({"made_with": f"Pinocchio {pin.__version__}", "cases": cases}, separators=(",", ":")))


if __name__ == "__main__":
    main()
