//! The kinds of finding. Their names are stable: scripts and `--deny` use them.

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Fails the check.
    Error,
    /// Is reported, and fails the check only on request.
    Warning,
}

impl Severity {
    /// As messages show it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

macro_rules! rules {
    ($($rule:ident, $name:literal, $severity:ident, $meaning:literal;)*) => {
        /// A kind of finding.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Rule {
            $(#[doc = $meaning] $rule,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// As `--deny` takes it.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// How much it matters by default.
            pub fn severity(self) -> Severity {
                [$(Severity::$severity),*][self as usize]
            }

            /// What it finds, in a few words.
            pub fn meaning(self) -> &'static str {
                [$($meaning),*][self as usize]
            }
        }
    };
}

rules! {
    RegisterBeyondAllocation, "register-beyond-allocation", Error, "the code names a register that the descriptor does not allocate";
    TooFewUserSgprs, "too-few-user-sgprs", Error, "the user SGPR count is less than what is enabled";
    BadEntryPoint, "bad-entry-point", Error, "the entry point is missing, misaligned or not the start of code";
    BranchIntoInstruction, "branch-into-instruction", Error, "a branch lands in the middle of an instruction";
    BranchOutOfCode, "branch-out-of-code", Error, "a branch leaves its function for a place where none starts";
    Undecodable, "undecodable", Error, "reachable bytes are no instruction";
    RunsOffEnd, "runs-off-end", Error, "execution goes on past the last instruction";
    AddressOutsideSegments, "address-outside-segments", Error, "a PC-relative address is outside every segment";
    LdsBeyondHardware, "lds-beyond-hardware", Error, "a workgroup needs more LDS than the processor has";
    MaxVgprs, "max-vgprs", Error, "more VGPRs than the budget";
    MaxScratch, "max-scratch", Error, "more scratch than the budget";
    NoSpills, "no-spills", Error, "registers are spilled";
    MinOccupancy, "min-occupancy", Error, "lower occupancy than the budget";
    ReservedBits, "reserved-bits", Warning, "reserved bits of the descriptor are set";
    KernargSizeDiffers, "kernarg-size-differs", Warning, "descriptor and metadata give different kernarg sizes";
    LdsSizeDiffers, "lds-size-differs", Warning, "descriptor and metadata give different LDS sizes";
    ScratchSizeDiffers, "scratch-size-differs", Warning, "descriptor and metadata give different scratch sizes";
    WaveSizeDiffers, "wave-size-differs", Warning, "descriptor and metadata give different wave sizes";
    RegisterCountDiffers, "register-count-differs", Warning, "the metadata counts more registers than the descriptor allocates";
    VgprOverlapsAgprs, "vgpr-overlaps-agprs", Warning, "a VGPR past the accumulator offset is also an AGPR";
    MissesPreloadEntry, "misses-preload-entry", Warning, "arguments are preloaded, but the body does not start 256 bytes in";
    UnfollowedJump, "unfollowed-jump", Warning, "code that only an indirect jump may reach is not checked";
    UnknownProcessor, "unknown-processor", Warning, "the processor is unknown, so code and descriptor are not checked";
}
