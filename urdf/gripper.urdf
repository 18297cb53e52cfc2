<?xml version="1.0"?>
<!-- A finger on a wrist, and a thumb that is geared to the finger. -->
<robot name="gripper">
  <link name="mount"/>
  <link name="palm">
    <inertial>
      <origin xyz="0.01 0 0.04"/>
      <mass value="0.6"/>
      <inertia ixx="0.0012" ixy="0" ixz="0.0001" iyy="0.0009" iyz="0" izz="0.0011"/>
    </inertial>
  </link>
  <link name="finger">
    <inertial>
      <origin xyz="0 0.005 0.03"/>
      <mass value="0.08"/>
      <inertia ixx="0.00004" ixy="0" ixz="0" iyy="0.00004" iyz="0" izz="0.00001"/>
    </inertial>
  </link>
  <link name="thumb">
    <inertial>
      <origin xyz="0 -0.004 0.025"/>
      <mass value="0.11"/>
      <inertia ixx="0.00005" ixy="0" ixz="0" iyy="0.00006" iyz="0" izz="0.00002"/>
    </inertial>
  </link>
  <joint name="wrist" type="continuous">
    <parent link="mount"/>
    <child link="palm"/>
    <axis xyz="0 1 0"/>
    <dynamics damping="0.01"/>
  </joint>
  <joint name="grip" type="revolute">
    <parent link="palm"/>
    <child link="finger"/>
    <origin xyz="0 0.03 0.08" rpy="0 0 0.4"/>
    <axis xyz="1 0 0"/>
    <limit lower="-10" upper="10" effort="5" velocity="100"/>
    <dynamics damping="0.002"/>
  </joint>
  <joint name="oppose" type="revolute">
    <parent link="palm"/>
    <child link="thumb"/>
    <origin xyz="0 -0.03 0.08"/>
    <axis xyz="1 0 0"/>
    <limit lower="-10" upper="10" effort="5" velocity="100"/>
    <dynamics damping="0.001"/>
    <mimic joint="grip" multiplier="-1.5" offset="0.2"/>
  </joint>
</robot>
