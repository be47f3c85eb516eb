//! The natural logarithm of a single float, which every draw of noise and every base level needs.
//!
//! Invariant: the result is `libm`'s double-precision logarithm rounded to a single float, as ACT-R's is. A table
//! and a short series come close enough to decide that rounding nearly always, and `libm` decides the rest.

const BITS: u32 = 7;
const STEPS: usize = 1 << BITS;

/// More than the error of the estimate.
const DOUBT: f64 = 1e-12;

/// How many positive floats are neither subnormal nor infinite.
const NORMAL_FLOATS: u32 = f32::INFINITY.to_bits() - f32::MIN_POSITIVE.to_bits();

/// For the middle `c` of each step between 1 and 2: `1 / c` and `ln c`.
static TABLE: [(f64, f64); STEPS] = {
    let (mut table, mut step) = ([(0.0, 0.0); STEPS], 0);
    while step < STEPS {
        let middle = 1.0 + (step as f64 + 0.5) / STEPS as f64;
        // ln c = 2 (z + z³/3 + z⁵/5 + ...), with z = (c - 1) / (c + 1).
        let (z, mut sum, mut power) = ((middle - 1.0) / (middle + 1.0), 0.0, 41);
        while power > 0 {
            sum = sum * z * z + 1.0 / power as f64;
            power -= 2;
        }
        table[step] = (1.0 / middle, 2.0 * z * sum);
        step += 1;
    }
    table
};

#[inline(always)]
fn row(number: f32) -> (f64, f64) {
    TABLE[(number.to_bits() >> (23 - BITS)) as usize % STEPS]
}

/// The logarithm, and whether that is sure.
#[inline(always)]
fn estimate(number: f32, (inverse, logarithm): (f64, f64)) -> (f32, bool) {
    let bits = number.to_bits();
    let r = f64::from(f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000)) * inverse - 1.0;
    let series = r + r * r * (-0.5 + r * (1.0 / 3.0) + r * r * -0.25);
    let estimate = f64::from((bits >> 23) as i32 - 127) * std::f64::consts::LN_2 + logarithm + series;
    let (low, high) = ((estimate - DOUBT) as f32, (estimate + DOUBT) as f32);
    (low, (low == high) & (bits.wrapping_sub(f32::MIN_POSITIVE.to_bits()) < NORMAL_FLOATS))
}

#[inline(always)]
pub(crate) fn ln(number: f32) -> f32 {
    let (logarithm, is_sure) = estimate(number, row(number));
    if is_sure { logarithm } else { exact(number) }
}

/// The same for several numbers, with no branch between them, so that vector instructions do the work.
#[inline(always)]
pub(crate) fn ln_each<const N: usize>(numbers: [f32; N]) -> [f32; N] {
    let (mut logarithms, mut all_sure) = ([0.0; N], true);
    let (inverses, known) = (numbers.map(|number| row(number).0), numbers.map(|number| row(number).1));
    for at in 0..N {
        let (logarithm, is_sure) = estimate(numbers[at], (inverses[at], known[at]));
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
