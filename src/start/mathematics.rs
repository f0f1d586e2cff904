//! All that we and our dependencies call in C's mathematics library. Loading it is a tenth of a short run.

// SAFETY: each function has the signature and the meaning of C's of the same name.

#[unsafe(no_mangle)]
extern "C" fn exp2(x: f64) -> f64 {
    libm::exp2(x)
}

#[unsafe(no_mangle)]
extern "C" fn hypot(x: f64, y: f64) -> f64 {
    libm::hypot(x, y)
}

#[unsafe(no_mangle)]
extern "C" fn log2(x: f64) -> f64 {
    libm::log2(x)
}
