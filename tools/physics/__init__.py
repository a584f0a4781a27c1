"""Judges Leeway's plans in physics: a torque-controlled Franka Panda in MuJoCo runs them on the true kitchen.

It shares no code with Leeway, and reads only the JSON that the `leeway` command prints. See docs/physics.md.

| Module       | Does                                                           |
|--------------|----------------------------------------------------------------|
| `part`       | The geometry of a scene's part, and what a scene doesn't say   |
| `kitchens`   | Random kitchens, and noisy looks at them                       |
| `episode`    | One kitchen from the first look to the outcome                 |
| `panda`      | The robot's model and limits                                   |
| `world`      | The robot and a scene as one MuJoCo model                      |
| `commands`   | An answer's trajectory and execution, at the controller's rate |
| `controller` | Joint and Cartesian impedance control                          |
| `simulation` | Runs the commands, and says what went wrong                    |
| `report`     | The figures of many episodes                                   |
"""
