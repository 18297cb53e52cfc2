<mujoco model="arm">
  <!-- The same machine as arm.sdf, with servos. -->
  <compiler angle="degree"/>
  <default>
    <joint damping="0.2"/>
    <default class="servo">
      <position kp="20" kv="1" forcerange="-15 15"/>
    </default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 0.1"/>
    <body name="upper" pos="0 0 1" euler="0 0 30">
      <joint name="shoulder" type="hinge" axis="0 1 0" range="-90 90"/>
      <inertial pos="0.2 0 0" mass="2" diaginertia="0.01 0.03 0.03"/>
      <body name="lower" pos="0.45 0 0">
        <joint name="elbow" type="hinge" pos="-0.05 0 0" axis="0 0.6 0.8" ref="20" range="-70 110"/>
        <inertial pos="0.1 0.02 0" mass="1.2" diaginertia="0.004 0.012 0.01"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="shoulder" class="servo" joint="shoulder"/>
    <position name="elbow" class="servo" joint="elbow"/>
  </actuator>
</mujoco>
