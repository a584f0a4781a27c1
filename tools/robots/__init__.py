"""Judges and measures Leeway's plans for real robots, with Pinocchio on their makers' meshes.

It shares no code with Leeway, and reads only the JSON that the `leeway` command prints. See docs/results/robots.md.

| Module      | Does                                                               |
|-------------|--------------------------------------------------------------------|
| `catalogue` | The robots: their files, and which links are fingers and wheels    |
| `body`      | One robot's meshes in any posture                                  |
| `front`     | A scene's part at any share of its motion                          |
| `judge`     | Follows a trajectory, and measures the grasp, contacts and wheels  |
| `figures`   | The share of the referee's kitchens that each opens, and the time  |
"""
