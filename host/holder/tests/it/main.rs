mod clients;
mod lifetime;
mod support;
mod wire;

/// Lets this test binary stand in for `hive` as a holder, before the test harness starts a thread.
#[used]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(not(target_os = "macos"), unsafe(link_section = ".init_array"))]
static RUN_AS_HOLDER: extern "C" fn() = {
    extern "C" fn run_as_holder() {
        if std::env::var_os(support::HOLDER_VARIABLE).is_some() {
            std::process::exit(i32::from(hive_holder::run() != std::process::ExitCode::SUCCESS));
        }
    }
    run_as_holder
};
