//! End-to-end tests of the `mindfield` command, in one binary so that they link once.

mod architecture;
mod check;
mod command_line;
mod comparisons;
mod conformance;
mod debugger;
mod escaping;
mod fitting;
mod formats_maps;
mod formats_runs;
mod formats_scenarios;
mod formats_styles;
mod formats_sweeps;
mod generated;
mod limits;
mod lisp_files;
mod manual;
mod map;
mod memory;
mod reference;
mod running;
mod scenarios;
mod seeds;
mod sessions;
mod strangers;
mod style;
mod support;
mod survey;
mod sweeps;
mod tidy;
mod tutorial;
#[cfg(unix)]
mod writing;
