//! The `mindfield` command.

use mimalloc::MiMalloc;
use mindfield::cli::ExitWhenExhausted;

#[global_allocator]
static ALLOCATOR: ExitWhenExhausted<MiMalloc> = ExitWhenExhausted(MiMalloc);

fn main() -> std::process::ExitCode {
    mindfield::cli::main()
}
