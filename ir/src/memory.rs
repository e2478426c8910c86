//! The vocabulary of memory: address spaces, access qualifiers, scopes and ordering.

use crate::Op;

named_enum! {
    /// An address space.
    Space {
        /// The locals of one call.
        Function => "function",
        /// The globals of one invocation.
        Private => "private",
        /// Stage inputs and built-in inputs.
        Input => "input",
        /// Stage outputs.
        Output => "output",
        /// Uniform buffers.
        Uniform => "uniform",
        /// Storage buffers.
        Storage => "storage",
        /// Descriptors that hold handles, descriptor heaps, and OpenGL's loose uniforms.
        Resource => "resource",
        /// Push constants.
        PushConstant => "push_constant",
        /// Memory that a workgroup shares.
        Workgroup => "workgroup",
        /// Device memory by address: buffer device addresses and OpenCL's global memory.
        Global => "global",
        /// OpenCL's read-only device memory.
        Constant => "constant",
        /// Any of function, workgroup and global, told apart at run time.
        Generic => "generic",
        /// One texel of a storage image, for atomics.
        Texel => "texel",
        /// OpenGL's atomic counters.
        AtomicCounter => "atomic_counter",
        /// Colour attachments read in place.
        TileImage => "tile_image",
        /// What a task shader hands to its mesh shaders.
        TaskPayload => "task_payload",
        /// The payload of rays that this shader traces.
        RayPayload => "ray_payload",
        /// The payload of the ray that invoked this shader.
        IncomingRayPayload => "incoming_ray_payload",
        /// The data of callable shaders that this shader runs.
        CallableData => "callable_data",
        /// The data that this callable shader was given.
        IncomingCallableData => "incoming_callable_data",
        /// The attributes of a ray's intersection.
        HitAttribute => "hit_attribute",
        /// The shader's record in the shader binding table.
        ShaderRecord => "shader_record",
        /// The attributes held by a hit object.
        HitObjectAttribute => "hit_object_attribute",
    }
}

impl Space {
    /// Whether a program can never write to it.
    pub const fn is_read_only(self) -> bool {
        use Space::*;
        matches!(self, Input | Uniform | Resource | PushConstant | Constant | ShaderRecord)
    }
}

named_flags! {
    /// How memory may be accessed, on a declaration or on one access.
    Access: u32 {
        /// The access is never removed, repeated or merged.
        VOLATILE = 0,
        /// Writes are visible to other invocations without an availability operation.
        COHERENT = 1,
        /// Nothing else points to this memory.
        RESTRICT = 2,
        /// Other declarations may name the same memory.
        ALIASED = 3,
        /// It is never written.
        READ_ONLY = 4,
        /// It is never read.
        WRITE_ONLY = 5,
        /// The address is unlikely to be used again soon.
        NONTEMPORAL = 6,
        /// The access takes part in ordering between invocations.
        NON_PRIVATE = 7,
        /// The write is made available at the instruction's memory scope.
        MAKE_AVAILABLE = 8,
        /// Available writes at the instruction's memory scope are made visible to the read.
        MAKE_VISIBLE = 9,
        /// It takes a whole word for some of its bytes; the others may be past the end, and do not change.
        WIDENED = 10,
        /// The texel is known to lie inside its image.
        CHECKED = 11,
    }
}

registry_enum! {
    /// A set of invocations.
    Scope {
        CrossDevice = 0 => "cross_device",
        Device = 1 => "device",
        Workgroup = 2 => "workgroup",
        Subgroup = 3 => "subgroup",
        Invocation = 4 => "invocation",
        QueueFamily = 5 => "queue_family",
        ShaderCall = 6 => "shader_call",
    }
}

named_flags! {
    /// What an atomic or a barrier orders, and in which memory.
    Semantics: u32 {
        /// Later accesses stay after it.
        ACQUIRE = 0,
        /// Earlier accesses stay before it.
        RELEASE = 1,
        /// All such operations have one order. It comes with both flags above.
        SEQUENTIAL = 2,
        /// It orders uniform buffers, storage buffers and buffer device addresses.
        BUFFER = 3,
        /// It orders subgroup memory.
        SUBGROUP = 4,
        /// It orders workgroup memory.
        WORKGROUP = 5,
        /// It orders OpenCL's global memory.
        GLOBAL = 6,
        /// It orders atomic counters.
        ATOMIC_COUNTER = 7,
        /// It orders images.
        IMAGE = 8,
        /// It orders stage outputs.
        OUTPUT = 9,
        /// Earlier writes are made available.
        MAKE_AVAILABLE = 10,
        /// Available writes are made visible.
        MAKE_VISIBLE = 11,
        /// The atomic is never removed, repeated or merged.
        VOLATILE = 12,
    }
}

named_enum! {
    /// How an atomic combines the old value with its operand.
    AtomicOp {
        Exchange => "exchange",
        IAdd => "iadd",
        ISub => "isub",
        UMin => "umin",
        UMax => "umax",
        SMin => "smin",
        SMax => "smax",
        And => "and",
        Or => "or",
        Xor => "xor",
        FAdd => "fadd",
        FMin => "fmin",
        FMax => "fmax",
    }
}

impl AtomicOp {
    /// Whether it works on floats only.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FMin | Self::FMax)
    }

    /// The ALU op that gives the new value from the old one and the operand. An exchange has none.
    pub const fn alu_op(self) -> Option<Op> {
        Some(match self {
            Self::Exchange => return None,
            Self::IAdd => Op::IAdd,
            Self::ISub => Op::ISub,
            Self::UMin => Op::UMin,
            Self::UMax => Op::UMax,
            Self::SMin => Op::SMin,
            Self::SMax => Op::SMax,
            Self::And => Op::And,
            Self::Or => Op::Or,
            Self::Xor => Op::Xor,
            Self::FAdd => Op::FAdd,
            Self::FMin => Op::NMin,
            Self::FMax => Op::NMax,
        })
    }
}
