<?xml version="1.0"?>
<!-- A cart of 2 kg on a level rail. Its pole is a solid cylinder of 0.5 kg, 1 m long and 0.02 m in radius, upright at zero. -->
<robot name="cart_pole">
  <link name="world"/>
  <link name="cart">
    <inertial>
      <mass value="2"/>
      <inertia ixx="0.008333333333333333" ixy="0" ixz="0" iyy="0.016666666666666666" iyz="0" izz="0.021666666666666667"/>
    </inertial>
    <visual>
      <geometry><box size="0.3 0.2 0.1"/></geometry>
    </visual>
  </link>
  <link name="pole">
    <inertial>
      <origin xyz="0 0 0.5"/>
      <mass value="0.5"/>
      <inertia ixx="0.04171666666666667" ixy="0" ixz="0" iyy="0.04171666666666667" iyz="0" izz="0.0001"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.5"/>
      <geometry><cylinder length="1" radius="0.02"/></geometry>
    </visual>
  </link>
  <joint name="rail" type="prismatic">
    <parent link="world"/>
    <child link="cart"/>
    <origin xyz="0 0 1.5"/>
    <axis xyz="1 0 0"/>
    <limit lower="-10" upper="10" effort="1000" velocity="100"/>
  </joint>
  <joint name="pivot" type="continuous">
    <parent link="cart"/>
    <child link="pole"/>
    <axis xyz="0 1 0"/>
  </joint>
</robot>
