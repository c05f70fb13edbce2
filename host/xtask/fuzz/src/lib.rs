//! What the fuzz targets in `examples` share. `run.py` builds and runs them.

pub mod rules;

#[cfg(feature = "libfuzzer")]
pub use libfuzzer_sys::fuzz_target;

/// Without libFuzzer a target is checked and linted, but no code is made for it.
#[cfg(not(feature = "libfuzzer"))]
#[macro_export]
macro_rules! fuzz_target {
    ($(init: $init:expr,)? |$input:ident: $kind:ty| $body:block) => {
        const _: fn($kind) = |$input| {
            $($init;)?
            $body
        };

        fn main() {
            panic!("run this target with host/xtask/fuzz/run.py");
        }
    };
}
