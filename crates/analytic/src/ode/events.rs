//! Finds where in a step a guard first goes negative.

use super::Result;

/// Guards are sampled at the ends of this many equal parts of a step.
const PARTS: usize = 6;

/// Each round narrows the search for a dip's bottom to 0.618 of what it was.
const DIP_ROUNDS: usize = 32;

/// Writes the guards at a fraction of the step.
pub(super) trait Probe: FnMut(f64, &mut Vec<f64>) -> Result<()> {}
impl<F: FnMut(f64, &mut Vec<f64>) -> Result<()>> Probe for F {}

#[derive(Default)]
pub(super) struct EventSearch {
    samples: [Vec<f64>; PARTS + 1],
    values: Vec<f64>,
}

fn any_negative(values: &[f64]) -> bool {
    values.iter().any(|&value| value < 0.0)
}

fn fraction_at(sample: usize) -> f64 {
    sample as f64 / PARTS as f64
}

impl EventSearch {
    /// The guards at the start of the next step, which a new piece must fill in.
    pub(super) fn at_start(&mut self) -> &mut Vec<f64> {
        &mut self.samples[0]
    }

    /// The fraction of the step just past its first event, to within `resolution`.
    pub(super) fn first_event(
        &mut self,
        resolution: f64,
        probe: &mut impl Probe,
    ) -> Result<Option<f64>> {
        for sample in 1..=PARTS {
            probe(fraction_at(sample), &mut self.samples[sample])?;
        }
        let mut after = (1..=PARTS).find(|&i| any_negative(&self.samples[i])).map(fraction_at);
        for middle in 1..PARTS {
            for guard in 0..self.samples[0].len() {
                let (from, to) = (fraction_at(middle - 1), fraction_at(middle + 1));
                if after.is_none_or(|after| from < after) && self.may_dip(guard, middle) {
                    let dip = self.search_dip(guard, from, to, probe)?;
                    after = after.into_iter().chain(dip).reduce(f64::min);
                }
            }
        }
        let Some(mut after) = after else {
            self.samples.swap(0, PARTS);
            return Ok(None);
        };
        let mut before = (0..PARTS).map(fraction_at).rfind(|&at| at < after).unwrap_or(0.0);
        while after - before > resolution.max(f64::EPSILON) {
            let middle = before.midpoint(after);
            probe(middle, &mut self.values)?;
            *if any_negative(&self.values) { &mut after } else { &mut before } = middle;
        }
        Ok(Some(after))
    }

    /// Whether the parabola through three samples bottoms out among them, near zero or below.
    fn may_dip(&self, guard: usize, middle: usize) -> bool {
        let [early, mid, late] = [middle - 1, middle, middle + 1].map(|i| self.samples[i][guard]);
        let curvature = early + late - 2.0 * mid;
        let vertex = (early - late) / (2.0 * curvature);
        let lowest = mid - 0.5 * curvature * vertex * vertex;
        curvature > 0.0 && vertex.abs() <= 1.25 && lowest < 0.5 * curvature
    }

    /// A fraction at which a guard is negative, by golden-section search for its lowest value.
    fn search_dip(
        &mut self,
        guard: usize,
        mut near: f64,
        mut far: f64,
        probe: &mut impl Probe,
    ) -> Result<Option<f64>> {
        let section =
            |from: f64, to: f64| from + (2.0 - std::f64::consts::GOLDEN_RATIO) * (to - from);
        let mut trial = section(near, far);
        let mut best: Option<(f64, f64)> = None;
        for _ in 0..DIP_ROUNDS {
            probe(trial, &mut self.values)?;
            let value = self.values[guard];
            if value < 0.0 {
                return Ok(Some(trial));
            }
            // The best point stays closer to `near`, and the next trial goes on its other side.
            let lowest_at = match best {
                Some((at, lowest)) if lowest <= value => {
                    (near, far) = (trial, near);
                    at
                }
                _ => {
                    near = best.map_or(near, |best| best.0);
                    best = Some((trial, value));
                    trial
                }
            };
            trial = section(lowest_at, far);
        }
        Ok(None)
    }
}
