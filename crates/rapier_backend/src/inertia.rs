//! Inertia tensors in the form that Rapier can hold.

use model::PrincipalInertia;

/// What to add to every moment so that a multibody link keeps this tensor, if it needs any.
///
/// Rapier stores the inverse tensor and inverts it by cofactors at each step. For moments
/// a ≤ b ≤ c that magnifies round-off by bc/a², and with a = 0 it loses the tensor altogether.
pub(crate) fn padding(inertia: &PrincipalInertia, epsilon: f64) -> Option<f64> {
    /// The share of its digits that a tensor may lose before it is worth an extra link.
    const DIGITS_LOST: f64 = 0.4;
    let mut sizes: [f64; 3] = inertia.moments.abs().into();
    sizes.sort_by(f64::total_cmp);
    let [a, b, c] = sizes;
    let fragile = c > 0.0 && b * c * epsilon.powf(DIGITS_LOST) >= a * a;
    fragile.then_some(2.0 * c)
}
