//! The small helpers of RUN lines, each a drop-in for LLVM's tool of the same name.

mod count;
mod not;
mod split_file;

pub use count::COUNT;
pub use not::NOT;
pub use split_file::SPLIT_FILE;
