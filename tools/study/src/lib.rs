//! Tables in and out, the runner, statistics, sweeps, comparisons and fits.
