//! The natural logarithm of a single float, which every draw of noise and every base level needs.
//!
//! Invariant: the result is `libm`'s double-precision logarithm rounded to a single float, as ACT-R's is. A short
//! series comes close enough to decide that rounding nearly always, and `libm` decides the rest.

/// More than the error of the estimate.
const DOUBT: f64 = 1e-12;

/// How many positive floats are neither subnormal nor infinite.
const NORMAL_FLOATS: u32 = f32::INFINITY.to_bits() - f32::MIN_POSITIVE.to_bits();

/// The logarithm, and whether that is sure.
#[inline(always)]
fn estimate(number: f32) -> (f32, bool) {
    // The number is m · 2^exponent, with m between √½ and √2.
    let bits = number.to_bits();
    let exponent = bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32 >> 23;
    let m = f64::from(f32::from_bits(bits.wrapping_sub((exponent << 23) as u32)));
    // ln m = 2 (z + z³/3 + z⁵/5 + ...). The terms are paired so that few of them wait for another.
    let z = (m - 1.0) / (m + 1.0);
    let (square, fourth) = (z * z, z * z * (z * z));
    let pair = |power: f64| 2.0 / power + square * (2.0 / (power + 2.0));
    let series = pair(1.0) + fourth * pair(5.0) + fourth * fourth * (pair(9.0) + fourth * pair(13.0));
    let estimate = f64::from(exponent) * std::f64::consts::LN_2 + z * series;
    let (low, high) = ((estimate - DOUBT) as f32, (estimate + DOUBT) as f32);
    (low, (low == high) & (bits.wrapping_sub(f32::MIN_POSITIVE.to_bits()) < NORMAL_FLOATS))
}

#[inline(always)]
pub(crate) fn ln(number: f32) -> f32 {
    let (logarithm, is_sure) = estimate(number);
    if is_sure { logarithm } else { exact(number) }
}

/// The same for several numbers, with no branch between them, so that vector instructions do the work.
#[inline(always)]
pub(crate) fn ln_each<const N: usize>(numbers: [f32; N]) -> [f32; N] {
    let (mut logarithms, mut all_sure) = ([0.0; N], true);
    for at in 0..N {
        let (logarithm, is_sure) = estimate(numbers[at]);
        (logarithms[at], all_sure) = (logarithm, all_sure & is_sure);
    }
    if all_sure { logarithms } else { numbers.map(exact) }
}

#[cold]
fn exact(number: f32) -> f32 {
    libm::log(number.into()) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_bits_that_libm_gives() {
        for number in (0..=u32::MAX).step_by(1021).chain(0x3f7f_0000..0x3f81_0000).map(f32::from_bits) {
            assert!(ln(number).to_bits() == exact(number).to_bits() || number.is_nan(), "{number}");
        }
    }
}
