fn main() {
    // Node unloads an addon when the last worker that uses it ends, and the fingerprint key would go with it.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
