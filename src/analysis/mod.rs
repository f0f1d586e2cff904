//! What a code object's kernels are, and what they need.

mod addresses;
pub(crate) mod agreement;
pub(crate) mod allocation;
pub mod check;
mod code;
mod destinations;
mod extent;
mod flow;
mod kernel;
mod mix;
mod notes;
mod occupancy;
pub(crate) mod preload;
mod resources;
mod target;
pub(crate) mod usage;
pub(crate) mod wave_sizes;

pub(crate) use addresses::FOLDED_INDEX;
pub use addresses::{Reference, Term, Unresolved};
pub use allocation::{Allocation, enabled_user_sgprs, initial_registers};
pub use code::{Code, Step};
pub use destinations::{Destination, Destinations, POINTER_BYTES};
pub use extent::{Extent, without_padding};
pub use flow::{Block, Caveat, Flow, Leap, Liveness, Loop, Pressure, RegisterSet};
pub(crate) use flow::{Indirection, is_return};
pub use kernel::{Kernel, Program};
pub use mix::{Class, Mix};
pub use notes::{MetadataNote, metadata_notes};
pub use occupancy::{Capacity, Demand, Limit, Occupancy};
pub use resources::Resources;
pub use target::{Fit, Target};

/// The hardware is given an entry point without its low eight bits.
pub(crate) const ENTRY_ALIGNMENT: u64 = 256;
