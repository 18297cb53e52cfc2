//! The general actuators' forces, and whether each of their clamps holds.

use model::{Mechanism, State, Targets};

/// A force that a range may hold.
#[derive(Debug, Clone, Copy, Default)]
struct Clamp {
    range: Option<[f64; 2]>,
    demand: f64,
    /// 1 where it is held at the upper end, −1 at the lower, and otherwise 0.
    saturation: f64,
}

impl Clamp {
    /// Unless `saturate`, it stays in or out of its range as it was.
    fn force(&mut self, demand: f64, saturate: bool) -> f64 {
        self.demand = demand;
        let Some([lower, upper]) = self.range else { return demand };
        if saturate {
            self.saturation = f64::from(demand > upper) - f64::from(demand < lower);
        }
        match self.saturation {
            0.0 => demand,
            ..0.0 => lower,
            _ => upper,
        }
    }
}

/// Each actuator has a clamp, and each joint another on their sum. It is empty without any.
#[derive(Debug, Clone, Default)]
pub(super) struct GeneralActuators {
    forces: Vec<Clamp>,
    sums: Vec<Clamp>,
    efforts: Vec<f64>,
}

impl GeneralActuators {
    pub(super) fn of(mechanism: &Mechanism) -> Self {
        let mut all = Self::default();
        for (_, actuator) in mechanism.general_actuators() {
            all.forces.push(Clamp { range: actuator.force_range, ..Clamp::default() });
            all.sums.resize(mechanism.joints().len(), Clamp::default());
            for &(joint, _) in &actuator.gears {
                all.sums[joint].range = mechanism.joints()[joint].actuator_range;
            }
        }
        all.efforts = vec![0.0; all.sums.len()];
        all
    }

    #[inline]
    pub(super) fn load(
        &mut self,
        mechanism: &Mechanism,
        state: &State,
        targets: &Targets,
        saturate: bool,
    ) {
        self.efforts.fill(0.0);
        for (clamp, (index, actuator)) in self.forces.iter_mut().zip(mechanism.general_actuators())
        {
            let force = clamp.force(actuator.demand(targets.control(index), state), saturate);
            actuator.gears.iter().for_each(|&(joint, gear)| self.efforts[joint] += gear * force);
        }
        for (clamp, effort) in self.sums.iter_mut().zip(&mut self.efforts) {
            *effort = clamp.force(*effort, saturate);
        }
    }

    /// What they gave a joint in the last load.
    #[inline]
    pub(super) fn effort(&self, joint: usize) -> f64 {
        self.efforts.get(joint).copied().unwrap_or(0.0)
    }

    /// For each clamp: half its width, the demand from its middle, and the saturation.
    pub(super) fn clamps(&self) -> impl Iterator<Item = [f64; 3]> {
        self.forces.iter().chain(&self.sums).filter_map(|Clamp { range, demand, saturation }| {
            range.map(|[lower, upper]| {
                [(upper - lower) / 2.0, demand - (upper + lower) / 2.0, *saturation]
            })
        })
    }

    /// For a step that takes their feedback at its end, while no clamp held it at its start: a joint,
    /// bounds on its `[kp, kd]`, and the rate at which motion changes its effort.
    pub(super) fn feedback<'a>(
        &'a self,
        mechanism: &'a Mechanism,
        state: &'a State,
    ) -> impl Iterator<Item = (usize, [f64; 2], f64)> + 'a {
        let free = self.forces.iter().zip(mechanism.general_actuators());
        let free = free.filter(|(clamp, _)| clamp.saturation == 0.0);
        let terms = free.flat_map(|(_, (_, actuator))| {
            let rate = actuator.bias[1].min(0.0) * actuator.geared(|joint| state.velocities[joint]);
            let gains = actuator.bounding_gains().zip(&actuator.gears);
            gains.map(move |((joint, gains), (_, gear))| (joint, gains, gear * rate))
        });
        terms.filter(|(joint, ..)| self.sums[*joint].saturation == 0.0)
    }
}
