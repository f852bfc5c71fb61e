//! Constant chains, which the compiler can inline.
//!
//! All methods of a sealed function are known at compile time, so it builds a constant chain for each
//! method's specializers. Calling the first link of a constant chain lets the optimiser inline every
//! `next` call. The resulting *fused* code is used only if it has exactly the methods that are selected
//! at run time; any other class gets an ordinary chain.
#![allow(missing_docs)]

use std::sync::Arc;

use super::compiled::RawMethodDescriptor;
use super::method::{Method, Pointer};
use super::{Link, MAX_ARITY, MethodDescriptor, Qualifier};

/// `LINKS` is the number of methods, plus two for a combiner and the end.
pub struct StaticChain<const LINKS: usize> {
    links: [Link; LINKS],
    /// The methods' indices in `Signature::methods`.
    methods: [usize; LINKS],
    len: usize,
}

impl<const LINKS: usize> StaticChain<LINKS> {
    /// The chain for instances of exactly the specializers of `exemplar`.
    pub const fn new<G>(
        methods: &[MethodDescriptor<G>],
        exemplar: MethodDescriptor<G>,
        combiner: Option<Pointer>,
    ) -> Self {
        let mut fused = Self {
            links: [Link::END; LINKS],
            methods: [0; LINKS],
            len: 0,
        };
        let (mut ranks, mut method_index) = ([0; LINKS], 0);
        while method_index < methods.len() {
            if let Some(rank) = compute_rank(&methods[method_index].0, &exemplar.0) {
                let mut index = fused.len;
                while index > 0 && ranks[index - 1] > rank {
                    (ranks[index], fused.methods[index]) =
                        (ranks[index - 1], fused.methods[index - 1]);
                    index -= 1;
                }
                (ranks[index], fused.methods[index]) = (rank, method_index);
                fused.len += 1;
            }
            method_index += 1;
        }
        let (mut combiner, mut link_index, mut index) = (combiner, 0, 0);
        while index < fused.len {
            let method = &methods[fused.methods[index]].0;
            if matches!(method.qualifier, Qualifier::Primary)
                && let Some(code) = combiner.take()
            {
                fused.links[link_index] = Link::new(code, Pointer(std::ptr::null()));
                link_index += 1;
            }
            fused.links[link_index] = Link::new(method.code, method.body);
            (link_index, index) = (link_index + 1, index + 1);
        }
        fused
    }

    #[inline(always)]
    pub const fn first(&self) -> *const Link {
        self.links.as_ptr()
    }

    /// `code` calls this chain's first link, and ignores its own.
    pub fn with_code(&'static self, code: *const ()) -> RawStaticChain {
        RawStaticChain {
            methods: &self.methods[..self.len],
            code: Pointer(code),
        }
    }
}

/// Returns the sort key of `method` for the specializers of `exemplar`, or `None` if it does not apply.
/// It reproduces the run-time order from the compile-time precedence lists.
const fn compute_rank(method: &RawMethodDescriptor, exemplar: &RawMethodDescriptor) -> Option<u64> {
    let (mut rank, mut argument) = (method.qualifier as u64, 0);
    while argument < MAX_ARITY
        && let (Some(expected), Some(class)) = (
            method.specializers[argument],
            exemplar.specializers[argument],
        )
    {
        let mut position = 0;
        while position < class.precedence.len() && class.precedence[position] != expected.key {
            position += 1;
        }
        if position == class.precedence.len() {
            return None;
        }
        rank = rank << 8 | position as u64;
        argument += 1;
    }
    Some(rank)
}

pub struct RawStaticChain {
    methods: &'static [usize],
    code: Pointer,
}

impl RawStaticChain {
    pub(super) fn find_code_for(&self, selected: &[&Arc<Method>]) -> Option<Pointer> {
        selected
            .iter()
            .map(|method| &method.position)
            .eq(self.methods)
            .then_some(self.code)
    }
}
