<?xml version="1.0"?>
<!-- The page's mobile robot, which is made up: mecanum wheels, a lift on a mast, a telescope and a wrist. -->
<robot name="leeway_rover">
  <link name="base">
    <collision><origin xyz="0 0 0.11"/><geometry><cylinder radius="0.192" length="0.16"/></geometry></collision>
    <collision><origin xyz="0 0 0.045"/><geometry><box size="0.31 0.22 0.09"/></geometry></collision>
  </link>
  <link name="mast">
    <collision><origin xyz="-0.11 0 0.865"/><geometry><box size="0.05 0.06 1.35"/></geometry></collision>
  </link>
  <link name="head">
    <collision><origin xyz="-0.09 0 1.57"/><geometry><box size="0.1 0.16 0.06"/></geometry></collision>
  </link>
  <joint name="mast" type="fixed"><parent link="base"/><child link="mast"/></joint>
  <joint name="head" type="fixed"><parent link="base"/><child link="head"/></joint>

  <link name="carriage">
    <collision><geometry><box size="0.11 0.12 0.12"/></geometry></collision>
    <collision><origin xyz="0.175 0 0"/><geometry><box size="0.27 0.072 0.072"/></geometry></collision>
  </link>
  <joint name="lift" type="prismatic">
    <parent link="base"/><child link="carriage"/><origin xyz="-0.11 0 0.36"/><axis xyz="0 0 1"/>
    <limit lower="-0.1" upper="1.1" effort="100" velocity="0.25"/>
  </joint>

  <link name="stage_1"><collision><origin xyz="0.205 0 0"/><geometry><box size="0.24 0.06 0.06"/></geometry></collision></link>
  <link name="stage_2"><collision><origin xyz="0.22 0 0"/><geometry><box size="0.24 0.05 0.05"/></geometry></collision></link>
  <link name="stage_3"><collision><origin xyz="0.275 0 0"/><geometry><box size="0.27 0.04 0.04"/></geometry></collision></link>
  <joint name="extend_1" type="prismatic">
    <parent link="carriage"/><child link="stage_1"/><axis xyz="1 0 0"/><limit lower="0" upper="0.19" effort="100" velocity="0.12"/>
  </joint>
  <joint name="extend_2" type="prismatic">
    <parent link="stage_1"/><child link="stage_2"/><axis xyz="1 0 0"/><limit lower="0" upper="0.19" effort="100" velocity="0.12"/>
  </joint>
  <joint name="extend_3" type="prismatic">
    <parent link="stage_2"/><child link="stage_3"/><axis xyz="1 0 0"/><limit lower="0" upper="0.19" effort="100" velocity="0.12"/>
  </joint>

  <link name="wrist"><collision><origin xyz="0 0 -0.028"/><geometry><cylinder radius="0.022" length="0.056"/></geometry></collision></link>
  <link name="knuckle">
    <collision><origin rpy="1.5707963 0 0"/><geometry><cylinder radius="0.028" length="0.056"/></geometry></collision>
    <collision><origin xyz="0.035 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.02" length="0.07"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><origin xyz="0.035 0 0" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.024" length="0.02"/></geometry></collision>
    <collision><origin xyz="0.06 0 0"/><geometry><box size="0.04 0.11 0.044"/></geometry></collision>
  </link>
  <joint name="wrist_yaw" type="revolute">
    <parent link="stage_3"/><child link="wrist"/><origin xyz="0.385 0 -0.02"/><axis xyz="0 0 1"/>
    <limit lower="-2.2" upper="2.2" effort="20" velocity="1.5"/>
  </joint>
  <joint name="wrist_pitch" type="revolute">
    <parent link="wrist"/><child link="knuckle"/><origin xyz="0 0 -0.085"/><axis xyz="0 1 0"/>
    <limit lower="-0.3" upper="1.7" effort="20" velocity="1.5"/>
  </joint>
  <joint name="wrist_roll" type="revolute">
    <parent link="knuckle"/><child link="hand"/><origin xyz="0.045 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-3.1" upper="3.1" effort="20" velocity="2"/>
  </joint>

  <link name="left_finger"><collision><origin xyz="0.115 0.005 0"/><geometry><box size="0.07 0.01 0.018"/></geometry></collision></link>
  <link name="right_finger"><collision><origin xyz="0.115 -0.005 0"/><geometry><box size="0.07 0.01 0.018"/></geometry></collision></link>
  <joint name="left_finger" type="prismatic">
    <parent link="hand"/><child link="left_finger"/><axis xyz="0 1 0"/><limit lower="0" upper="0.045" effort="40" velocity="0.1"/>
  </joint>
  <joint name="right_finger" type="prismatic">
    <parent link="hand"/><child link="right_finger"/><axis xyz="0 -1 0"/><limit lower="0" upper="0.045" effort="40" velocity="0.1"/>
    <mimic joint="left_finger"/>
  </joint>
</robot>
