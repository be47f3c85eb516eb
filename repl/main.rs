//! The `mindfield` command.

use std::alloc::System;

use mindfield::memory::Explained;

#[global_allocator]
static ALLOCATOR: Explained<System> = Explained(System);

fn main() -> std::process::ExitCode {
    mindfield::cli::main()
}
