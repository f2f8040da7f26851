//! Run-time choice of instructions. A kernel is written once, against [`Isa`], and compiled for each.

mod elementary;
mod vectors;

use std::sync::LazyLock;

use pulp::Simd;

pub(crate) use vectors::{Doubles, TILE, Tile, Tiled};

/// The vector instructions that kernels run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// No special instructions.
    Plain,
    /// Arm's 128-bit vectors.
    Neon,
    /// 256-bit vectors with fused multiply-add.
    Avx2,
    /// 512-bit vectors.
    Avx512,
}

impl InstructionSet {
    /// The sets that this processor has, slowest first.
    pub fn available() -> Vec<Self> {
        let mut sets = vec![Self::Plain];
        #[cfg(target_arch = "x86_64")]
        {
            sets.extend(pulp::x86::V3::is_available().then_some(Self::Avx2));
            sets.extend(pulp::x86::V4::is_available().then_some(Self::Avx512));
        }
        #[cfg(target_arch = "aarch64")]
        sets.extend(pulp::aarch64::Neon::try_new().map(|_| Self::Neon));
        sets
    }

    /// The set in use: the fastest, unless the variable `GALSORT_SIMD` names another that is available.
    pub fn active() -> Self {
        static ACTIVE: LazyLock<InstructionSet> = LazyLock::new(|| {
            let (sets, wanted) = (InstructionSet::available(), std::env::var("GALSORT_SIMD"));
            let named = sets.iter().find(|set| wanted.as_deref() == Ok(set.name()));
            named.or(sets.last()).copied().unwrap_or(InstructionSet::Plain)
        });
        #[cfg(test)]
        if let Some(set) = UNDER_TEST.get() {
            return set;
        }
        *ACTIVE
    }

    /// `plain`, `neon`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }
}

/// What kernels need beyond pulp's own operations.
pub(crate) trait Isa: Simd {
    /// Whether multiply-add is one instruction; without it, pulp would call a slow exact routine.
    const FUSED: bool = true;

    /// One bit per lane of a mask.
    #[inline(always)]
    fn bits(self, mask: Self::m32s) -> u32 {
        let lanes = [self.select_u32s(mask, self.splat_u32s(1), self.splat_u32s(0))];
        let lanes: &[u32] = bytemuck::cast_slice(&lanes);
        lanes.iter().enumerate().fold(0, |bits, (i, lane)| bits | lane << i)
    }
}

impl Isa for pulp::Scalar128b {
    const FUSED: bool = false;
}

#[cfg(target_arch = "aarch64")]
impl Isa for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
impl Isa for pulp::x86::V3 {
    #[inline(always)]
    fn bits(self, mask: Self::m32s) -> u32 {
        self.avx._mm256_movemask_ps(pulp::cast(mask)) as u32
    }
}

#[cfg(target_arch = "x86_64")]
impl Isa for pulp::x86::V4 {
    #[inline(always)]
    fn bits(self, mask: Self::m32s) -> u32 {
        mask.0.into()
    }
}

/// Asks for the cache line at an address, which need not be valid, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// A computation that can run on any instruction set. `run` and all that it calls on vectors must
/// be `#[inline(always)]`, and not in closures: only inlined code is compiled for the chosen set.
pub(crate) trait Kernel: Sized {
    type Output;

    fn run<S: Isa>(self, simd: S) -> Self::Output;

    /// Runs on the active instruction set.
    fn dispatch(self) -> Self::Output {
        let active = InstructionSet::active();
        #[cfg(target_arch = "x86_64")]
        if let (InstructionSet::Avx512, Some(simd)) = (active, pulp::x86::V4::try_new()) {
            return simd.vectorize(Bound(self, simd));
        } else if let (InstructionSet::Avx2, Some(simd)) = (active, pulp::x86::V3::try_new()) {
            return simd.vectorize(Bound(self, simd));
        }
        #[cfg(target_arch = "aarch64")]
        if let (InstructionSet::Neon, Some(simd)) = (active, pulp::aarch64::Neon::try_new()) {
            return simd.vectorize(Bound(self, simd));
        }
        pulp::NullaryFnOnce::call(Bound(self, pulp::Scalar128b))
    }
}

struct Bound<K, S>(K, S);

impl<K: Kernel, S: Isa> pulp::NullaryFnOnce for Bound<K, S> {
    type Output = K::Output;

    #[inline(always)]
    fn call(self) -> K::Output {
        self.0.run(self.1)
    }
}

#[cfg(test)]
thread_local! {
    static UNDER_TEST: std::cell::Cell<Option<InstructionSet>> = const { std::cell::Cell::new(None) };
}

/// Runs `check` once per available instruction set, which holds for the calling thread only.
#[cfg(test)]
pub(crate) fn on_every_set(mut check: impl FnMut()) {
    for set in InstructionSet::available() {
        UNDER_TEST.set(Some(set));
        check();
    }
    UNDER_TEST.set(None);
}
