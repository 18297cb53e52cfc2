//! Jacobi's elliptic functions, from the complementary modulus k′ = √(1 − k²).
//!
//! Near the separatrix k rounds to 1 while k′ still sets the period, so k is never formed.

/// sn, cn and dn of one argument.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Jacobi {
    pub sn: f64,
    pub cn: f64,
    pub dn: f64,
}

impl Jacobi {
    /// By the descending Landen transformation (DLMF 22.7.1–3), for 0 < `complement` ≤ 1.
    pub(super) fn new(argument: f64, complement: f64) -> Self {
        let lower_modulus = (1.0 - complement) / (1.0 + complement);
        let lower_argument = argument * 0.5 * (1.0 + complement);
        if lower_modulus <= f64::EPSILON || lower_modulus.is_nan() {
            let (sn, cn) = lower_argument.sin_cos();
            return Self { sn, cn, dn: 1.0 };
        }
        let lower = Self::new(lower_argument, 2.0 * complement.sqrt() / (1.0 + complement));
        let shift = lower_modulus * lower.sn * lower.sn;
        let one_less_shift = if shift < 0.5 {
            1.0 - shift
        } else {
            lower.cn * lower.cn + 2.0 * complement / (1.0 + complement) * lower.sn * lower.sn
        };
        Self {
            sn: (1.0 + lower_modulus) * lower.sn / (1.0 + shift),
            cn: lower.cn * lower.dn / (1.0 + shift),
            dn: one_less_shift / (1.0 + shift),
        }
    }

    /// The argument in [−K, K] that has this sn, dn and |cn|: sn R_F(cn², dn², 1).
    pub(super) fn argument(self) -> f64 {
        // One duplication (DLMF 19.26.18) by hand, since the squares alone may underflow.
        let (cn, dn) = (self.cn.abs(), self.dn);
        let lambda = cn * dn + cn + dn;
        let integral = ellip::elliprf(cn * cn + lambda, dn * dn + lambda, 1.0 + lambda);
        2.0 * self.sn * integral.unwrap_or(f64::NAN)
    }
}

/// The complete integral K.
pub(super) fn quarter_period(complement: f64) -> f64 {
    Jacobi { sn: 1.0, cn: 0.0, dn: complement }.argument()
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    const EPSILON: f64 = f64::EPSILON;

    #[test]
    fn the_quarter_period_has_its_known_values() {
        assert_relative_eq!(
            quarter_period(1.0),
            std::f64::consts::FRAC_PI_2,
            max_relative = 2.0 * EPSILON
        );
        // Γ(1/4)² / (4 √π)
        assert_relative_eq!(
            quarter_period(0.5_f64.sqrt()),
            1.854_074_677_301_372,
            max_relative = 2.0 * EPSILON
        );
        for complement in [1e-9, 1e-15, 1e-17, 1e-100, 1e-300_f64] {
            assert_relative_eq!(
                quarter_period(complement),
                (4.0 / complement).ln(),
                max_relative = 4.0 * EPSILON
            );
        }
    }

    #[test]
    fn the_functions_keep_their_relative_accuracy_at_half_a_quarter_period() {
        for complement in [1.0, 0.999_999, 0.6, 1e-3, 1e-8, 1e-20, 1e-200_f64] {
            let half = 0.5 * quarter_period(complement);
            let got = Jacobi::new(half, complement);
            let max_relative = 8.0 * EPSILON * (1.0 + half);
            let sn = (1.0 + complement).sqrt().recip();
            assert_relative_eq!(got.sn, sn, epsilon = 0.0, max_relative = max_relative);
            assert_relative_eq!(
                got.cn,
                sn * complement.sqrt(),
                epsilon = 0.0,
                max_relative = max_relative
            );
            assert_relative_eq!(
                got.dn,
                complement.sqrt(),
                epsilon = 0.0,
                max_relative = max_relative
            );
            assert_relative_eq!(got.argument(), half, max_relative = max_relative);
        }
    }
}
