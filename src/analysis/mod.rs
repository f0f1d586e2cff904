//! What a code object's kernels are, and what they need.

mod addresses;
mod code;
mod destinations;
mod extent;
mod kernel;
mod notes;
mod occupancy;
mod resources;
mod target;

pub use addresses::{Reference, Term, Unresolved};
pub use code::{Code, Step};
pub use destinations::{Destination, Destinations};
pub use extent::{Extent, without_padding};
pub use kernel::{Kernel, Program};
pub use notes::{MetadataNote, metadata_notes};
pub use occupancy::{Capacity, Demand, Limit, Occupancy};
pub use resources::Resources;
pub use target::{Fit, Target};
