<?xml version="1.0"?>
<!-- Two solid cylinders of 0.02 m radius, end to end: 1.5 kg and 0.6 m, then 1 kg and 0.4 m. Upright at zero. -->
<robot name="double_pendulum">
  <link name="world"/>
  <link name="upper">
    <inertial>
      <origin xyz="0 0 0.3"/>
      <mass value="1.5"/>
      <inertia ixx="0.04515" ixy="0" ixz="0" iyy="0.04515" iyz="0" izz="0.0003"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.3"/>
      <geometry><cylinder length="0.6" radius="0.02"/></geometry>
    </visual>
  </link>
  <link name="lower">
    <inertial>
      <origin xyz="0 0 0.2"/>
      <mass value="1"/>
      <inertia ixx="0.013433333333333334" ixy="0" ixz="0" iyy="0.013433333333333334" iyz="0" izz="0.0002"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.2"/>
      <geometry><cylinder length="0.4" radius="0.02"/></geometry>
    </visual>
  </link>
  <joint name="shoulder" type="continuous">
    <parent link="world"/>
    <child link="upper"/>
    <origin xyz="0 0 1.5"/>
    <axis xyz="1 0 0"/>
  </joint>
  <joint name="elbow" type="continuous">
    <parent link="upper"/>
    <child link="lower"/>
    <origin xyz="0 0 0.6"/>
    <axis xyz="1 0 0"/>
  </joint>
</robot>
