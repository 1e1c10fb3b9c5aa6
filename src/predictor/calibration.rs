//! From the members' outputs to one prediction, with probabilities and intervals that hold on alloys left out.

use ndarray::Array3;
use serde::{Deserialize, Serialize};

use crate::data::Target;
use crate::model::stats::{Scaler, mean, quantile};

/// Maps, the process on the composition, the process on physical statistics, and trees.
pub const MEMBERS: usize = 4;

/// No class is ruled out entirely: measurements are sometimes wrong.
const LEAST_PROBABILITY: f64 = 0.005;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Calibration {
    /// Each class gets the members' median, which one member's wild guess cannot move. That is
    /// raised to `power` and normalised.
    Classes { power: f64 },
    /// The half-width is `factor` × √(`floor`² + the members' variance), in standard deviations of the target.
    Numbers { weights: [f64; MEMBERS], scaler: Scaler, floor: f64, factor: f64 },
}

impl Calibration {
    /// `left_out` is examples × members × outputs, by members that never saw the example; `groups` gives its rows.
    pub fn fit(left_out: &Array3<f64>, groups: &[Vec<usize>], target: &Target, scaler: Option<Scaler>) -> Self {
        let examples = left_out.as_slice().unwrap_or_default().chunks(left_out.len() / groups.len()).zip(groups);
        // A job that was stopped early leaves some examples that every tree has seen.
        let examples: Vec<_> = examples.filter(|example| example.0.iter().all(|value| value.is_finite())).collect();
        let rows = || examples.iter().flat_map(|&(members, rows)| rows.iter().map(move |&row| (members, row)));
        match (target, scaler) {
            (Target::Numbers(values), Some(scaler)) => {
                // A member counts for more the better it predicts what it left out.
                let merits: [f64; MEMBERS] = std::array::from_fn(|member| {
                    rows()
                        .map(|(members, row)| {
                            (members[2 * member] - scaler.scale(0, values[row])).clamp(-5.0, 5.0).powi(2)
                        })
                        .fold(1e-6, |sum, square| sum + square)
                        .powi(-2)
                });
                let weights = merits.map(|merit| merit / merits.iter().sum::<f64>());
                let misses: Vec<(f64, f64)> = rows()
                    .map(|(members, row)| (moments(weights, members), row))
                    .map(|((value, variance), row)| ((value - scaler.scale(0, values[row])).abs(), variance))
                    .collect();
                let floor = (0.5 * mean(&Vec::from_iter(misses.iter().map(|miss| miss.0)))).max(1e-3);
                let ratios: Vec<f64> =
                    misses.iter().map(|(miss, variance)| miss / (floor * floor + variance).sqrt()).collect();
                // Split conformal prediction: the rank allows for the new alloy being one more.
                let factor = quantile(&ratios, 0.9 * (1.0 + 1.0 / ratios.len() as f64));
                Self::Numbers { weights, scaler, floor, factor: if factor.is_finite() { factor } else { 2.0 } }
            }
            _ => {
                let labels = target.labels().unwrap_or_default();
                let loss = |power: f64| {
                    let (trial, mut p) = (Self::Classes { power }, vec![0.0; target.width()]);
                    let row_loss = |(members, row): (&[f64], usize)| {
                        trial.combine(members, &mut p);
                        -p[labels[row]].ln()
                    };
                    // The prior keeps a small table from making the model certain.
                    rows().map(row_loss).sum::<f64>() + 5.0 * power.ln().powi(2)
                };
                let powers = (-6..=12).map(|step| 1.1f64.powi(step)).map(|power| (loss(power), power));
                Self::Classes { power: powers.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |best| best.1) }
            }
        }
    }

    /// `members` is one row's members × (outputs + 1).
    pub fn combine(&self, members: &[f64], out: &mut [f64]) {
        match self {
            Self::Classes { power } => {
                let stride = out.len() + 1;
                for (class, p) in out.iter_mut().enumerate() {
                    let [a, b, c, d] = std::array::from_fn(|member| members[member * stride + class]);
                    let median = a.min(b).max(c.min(d)).midpoint(a.max(b).min(c.max(d)));
                    // Smoothly floored, so that candidates near zero keep their order.
                    *p = (0.5 * (median + (median * median + 4.0 * LEAST_PROBABILITY.powi(2)).sqrt())).powf(*power);
                }
                let sum: f64 = out.iter().sum();
                out.iter_mut().for_each(|p| *p /= sum);
            }
            Self::Numbers { weights, scaler, floor, factor } => {
                let (value, variance) = moments(*weights, members);
                out[0] = scaler.centres[0] + scaler.width(0) * value;
                out[1] = scaler.width(0) * factor * (floor * floor + variance).sqrt();
            }
        }
    }
}

/// The blend's value, and the variance between its members and within the maps and the trees.
fn moments(weights: [f64; MEMBERS], members: &[f64]) -> (f64, f64) {
    let value: f64 = weights.iter().zip(members.chunks(2)).map(|(weight, member)| weight * member[0]).sum();
    let variance = |member: &[f64]| (member[0] - value).powi(2) + (member[1] - member[0] * member[0]).max(0.0);
    (value, members.chunks(2).map(variance).sum::<f64>() / MEMBERS as f64)
}
