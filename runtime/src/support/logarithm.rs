//! Logarithms, exponentials and powers as single floats, which every draw of noise, base level and blend needs.
//!
//! Invariant: the result is `libm`'s double-precision one rounded to a single float, as ACT-R's is. A short
//! series comes close enough to decide that rounding nearly always, and `libm` decides the rest.

use std::f64::consts::{LN_2, LOG2_E};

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
    let estimate = series(m, exponent.into());
    let (low, high) = ((estimate - DOUBT) as f32, (estimate + DOUBT) as f32);
    (low, (low == high) & (bits.wrapping_sub(f32::MIN_POSITIVE.to_bits()) < NORMAL_FLOATS))
}

/// The logarithm of `m · 2^exponent`, to within 2e-14.
#[inline(always)]
fn series(m: f64, exponent: f64) -> f64 {
    // ln m = 2 (z + z³/3 + z⁵/5 + ...). The terms are paired so that few of them wait for another.
    let z = (m - 1.0) / (m + 1.0);
    let (square, fourth) = (z * z, z * z * (z * z));
    let pair = |power: f64| 2.0 / power + square * (2.0 / (power + 2.0));
    exponent * LN_2 + z * (pair(1.0) + fourth * pair(5.0) + fourth * fourth * (pair(9.0) + fourth * pair(13.0)))
}

/// The exponential, and whether that is sure.
#[inline(always)]
fn estimate_exp(number: f64) -> (f32, bool) {
    // Adding this leaves no room for a fraction, and the whole number in the sum's last bits.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted = number * LOG2_E + SHIFT;
    let rest = number - (shifted - SHIFT) * LN_2;
    let (square, fourth) = (rest * rest, rest * rest * (rest * rest));
    let four = |[a, b, c, d]: [f64; 4]| (1.0 / a + rest * (1.0 / b)) + square * (1.0 / c + rest * (1.0 / d));
    let later = four([24.0, 120.0, 720.0, 5040.0]) + fourth * four([40320.0, 362_880.0, 3_628_800.0, 39_916_800.0]);
    let scale = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    let estimate = (four([1.0, 1.0, 2.0, 6.0]) + fourth * later) * scale;
    let (low, high) = ((estimate * (1.0 - DOUBT)) as f32, (estimate * (1.0 + DOUBT)) as f32);
    (low, (low == high) & (number.abs() < 700.0))
}

/// A power, and whether that is sure.
#[inline(always)]
fn estimate_power(base: f64, exponent: f32) -> (f32, bool) {
    let bits = base.to_bits();
    let twos = (bits.wrapping_sub(std::f64::consts::FRAC_1_SQRT_2.to_bits()) >> 32) as i32 >> 20;
    let logarithm = series(f64::from_bits(bits.wrapping_sub((twos as u64) << 52)), twos.into());
    let (power, is_sure) = estimate_exp(logarithm * f64::from(exponent));
    (power, is_sure & (base > 1e-20) & (base < 1e20) & (exponent.abs() <= 4.0))
}

#[inline]
pub(crate) fn exp(number: f32) -> f32 {
    let (exponential, is_sure) = estimate_exp(number.into());
    if is_sure { exponential } else { libm::exp(number.into()) as f32 }
}

#[inline]
pub(crate) fn power(base: f64, exponent: f32) -> f32 {
    if exponent == -0.5 {
        return (1.0 / base.sqrt()) as f32;
    }
    let (power, is_sure) = estimate_power(base, exponent);
    if is_sure { power } else { libm::pow(base, exponent.into()) as f32 }
}

/// How many numbers vector instructions work on at once.
const LANES: usize = 8;

/// The estimates for a block, with no branch between them, if all are sure.
#[inline(always)]
fn estimate_each<T: Copy>(numbers: &[T; LANES], estimate: impl Fn(T) -> (f32, bool)) -> Option<[f32; LANES]> {
    let (mut results, mut all_sure) = ([0.0; LANES], true);
    for at in 0..LANES {
        let (result, is_sure) = estimate(numbers[at]);
        (results[at], all_sure) = (result, all_sure & is_sure);
    }
    all_sure.then_some(results)
}

/// Replaces each number by its exponential.
#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(crate) fn exp_all(numbers: &mut [f32]) {
    let (blocks, rest) = numbers.as_chunks_mut::<LANES>();
    for block in blocks {
        let estimates = estimate_each(
            block,
            #[inline(always)]
            |number| estimate_exp(number.into()),
        );
        *block = estimates.unwrap_or_else(|| block.map(exp));
    }
    rest.iter_mut().for_each(|number| *number = exp(*number));
}

/// The sum of a power of each time's age, which is at least `least`, from the last time to the first.
#[inline]
pub(crate) fn sum_of_powers(times: &[f64], now: f64, least: f64, exponent: f32) -> f32 {
    let (rest, blocks) = times.as_rchunks::<LANES>();
    let sum = if blocks.is_empty() { 0.0 } else { sum_of_blocks(blocks, now, least, exponent) };
    rest.iter().rev().fold(sum, |sum, time| sum + power((now - time).max(least), exponent))
}

#[multiversion::multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn sum_of_blocks(blocks: &[[f64; LANES]], now: f64, least: f64, exponent: f32) -> f32 {
    let mut sum = 0.0;
    for block in blocks.iter().rev() {
        let mut ages = *block;
        ages.iter_mut().for_each(|time| *time = (now - *time).max(least));
        let powers = match exponent {
            -0.5 => estimate_each(
                &ages,
                #[inline(always)]
                |age| (power(age, -0.5), true),
            ),
            _ => estimate_each(
                &ages,
                #[inline(always)]
                |age| estimate_power(age, exponent),
            ),
        };
        let powers = powers.unwrap_or_else(|| ages.map(|age| power(age, exponent)));
        sum = powers.iter().rev().fold(sum, |sum, power| sum + power);
    }
    sum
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

    #[test]
    fn exponentials_have_the_bits_that_libm_gives() {
        let numbers: Vec<_> = (0..=u32::MAX).step_by(4099).map(f32::from_bits).filter(|it| !it.is_nan()).collect();
        let mut exponentials = numbers.clone();
        exp_all(&mut exponentials);
        for (number, exponential) in numbers.into_iter().zip(exponentials) {
            assert_eq!([exp(number), exponential], [libm::exp(number.into()) as f32; 2], "{number}");
        }
    }

    #[test]
    fn powers_and_their_sums_have_the_bits_that_libm_gives() {
        let times: Vec<_> = (0..60_003).map(|at| f64::from(at) * f64::from(at) * 0.37).collect();
        let now = times[60_000];
        for exponent in [-0.1, -0.3, -0.75, -1.0, -3.9, -7.0, 0.0, 0.6] {
            let exact = |base: f64| libm::pow(base, f64::from(exponent)) as f32;
            assert!(times.iter().all(|&base| power(base, exponent) == exact(base)), "{exponent}");
            for some in times.chunks(29) {
                let sum = some.iter().rev().fold(0.0, |sum, time| sum + exact((now - time).max(50.0)));
                assert_eq!(sum_of_powers(some, now, 50.0, exponent), sum, "{exponent}");
            }
        }
    }
}
