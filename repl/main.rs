//! The `mindfield` command.

use std::alloc::System;

use mindfield::cli::ExitWhenExhausted;

#[global_allocator]
static ALLOCATOR: ExitWhenExhausted<System> = ExitWhenExhausted(System);

fn main() -> std::process::ExitCode {
    mindfield::cli::main()
}
