//! Links the program so that it starts sooner: many of its runs take less time than loading it.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(own_start)");
    let has = |key, value: &str| env::var(key).is_ok_and(|all| all.split(',').any(|one| one == value));
    if has("CARGO_CFG_TARGET_OS", "linux")
        && has("CARGO_CFG_TARGET_ENV", "gnu")
        && !has("CARGO_CFG_TARGET_FEATURE", "crt-static")
    {
        println!("cargo::rustc-cfg=own_start");
        // At a fixed address, twenty thousand pointers in tables need no patching.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder inside, there is one library less to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-lgcc_eh,--pop-state");
    }
}
