<?xml version="1.0"?>
<!-- It has one of each input that earlier revisions of the harness did not record. -->
<robot name="hand">
  <link name="world"/>
  <link name="mount"/>
  <link name="palm">
    <inertial>
      <origin xyz="0.01 0 0.04"/>
      <mass value="0.6"/>
      <inertia ixx="0.0012" ixy="0" ixz="0.0001" iyy="0.0009" iyz="0" izz="0.0011"/>
    </inertial>
    <collision><geometry><sphere radius="0.03"/></geometry></collision>
  </link>
  <link name="knuckle"/>
  <link name="finger">
    <inertial>
      <origin xyz="0 0.005 0.03"/>
      <mass value="0.08"/>
      <inertia ixx="0.00004" ixy="0" ixz="0" iyy="0.00004" iyz="0" izz="0.00001"/>
    </inertial>
  </link>
  <joint name="bolts" type="fixed">
    <parent link="world"/>
    <child link="mount"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="mount"/>
    <child link="palm"/>
    <axis xyz="0 1 0"/>
    <limit lower="-inf" upper="9" effort="0" velocity="100"/>
    <dynamics damping="0.01"/>
  </joint>
  <joint name="turn" type="fixed">
    <parent link="palm"/>
    <child link="knuckle"/>
    <origin rpy="0 0 0.4"/>
  </joint>
  <joint name="grip" type="revolute">
    <parent link="knuckle"/>
    <child link="finger"/>
    <origin xyz="0 0.03 0.08"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="0" effort="5" velocity="0"/>
    <dynamics damping="0.002"/>
    <mimic joint="wrist" multiplier="-1.5" offset="0.2"/>
  </joint>
  <gazebo reference="grip"><springStiffness>0.1</springStiffness></gazebo>
  <gazebo reference="finger"><mu1>0.9</mu1></gazebo>
</robot>
