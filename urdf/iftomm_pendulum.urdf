<?xml version="1.0"?>
<!-- The IFToMM benchmark's simple pendulum: a point mass of 1 kg on a massless rod of 1 m. Level at zero.

     A point has no inertia, which engines refuse or replace. This small ball has the same moment
     (m l = 1 kg m) and the same inertia about the pivot (1 kg m^2), and so exactly the same motion and energy. -->
<robot name="iftomm_pendulum">
  <link name="world"/>
  <link name="bob">
    <inertial>
      <origin xyz="-0.999 0 0"/>
      <mass value="1.001001001001001"/>
      <inertia ixx="0.001" ixy="0" ixz="0" iyy="0.001" iyz="0" izz="0.001"/>
    </inertial>
    <visual>
      <origin xyz="-0.999 0 0"/>
      <geometry><sphere radius="0.05"/></geometry>
    </visual>
  </link>
  <joint name="pivot" type="continuous">
    <parent link="world"/>
    <child link="bob"/>
    <origin xyz="0 0 1.5"/>
    <axis xyz="0 1 0"/>
  </joint>
</robot>
