//! The keys that identify a pool's instances.

use std::cmp::Ordering;
use std::fmt::{self, Debug, Formatter};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::num::NonZeroU32;

use crate::typed::{ClassType, IsA};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RawKey {
    pub(crate) index: u32,
    pub(crate) generation: NonZeroU32,
}

impl RawKey {
    /// No pool allocates this index.
    const NULL: Self = Self {
        index: u32::MAX,
        generation: NonZeroU32::MIN,
    };

    #[inline(always)]
    pub(crate) const fn into_typed<C: ?Sized>(self) -> Key<C> {
        Key {
            raw: self,
            class: PhantomData,
        }
    }
}

impl Debug for RawKey {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if *self == Self::NULL {
            f.write_str("Key(null)")
        } else {
            write!(f, "Key({}v{})", self.index, self.generation)
        }
    }
}

/// Identifies an instance of `C`, or of a subclass, in a [`Pool`](crate::Pool). It takes eight bytes,
/// and so does an `Option` of it.
///
/// Once its instance is removed, a key is permanently stale in that pool. A key does not record its
/// pool: in another pool it finds nothing or an unrelated instance, but never one that is not a `C`.
///
/// ```
/// use fixed_class::{Key, Pool, prelude::*};
///
/// #[class]
/// pub struct Node { pub next: Option<Key<Node>> }
///
/// let mut nodes = Pool::<Node>::new();
/// let last = nodes.insert(Node::inline(None));
/// let first = nodes.insert(Node::inline(Some(last)));
/// assert_eq!(nodes[first].next(), &Some(last));
/// ```
pub struct Key<C: ?Sized> {
    pub(crate) raw: RawKey,
    /// Invariant like the owners, and `Send + Sync` whatever the class.
    class: PhantomData<fn(&C) -> &C>,
}

impl<C: ?Sized> Key<C> {
    /// A key that finds nothing in any pool. It is the default.
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// assert!(Pool::<Object>::new().get(Key::<Object>::null()).is_none());
    /// ```
    pub const fn null() -> Self {
        RawKey::NULL.into_typed()
    }

    /// Whether this is the [`null`](Self::null) key.
    ///
    /// ```
    /// # use fixed_class::{Key, prelude::*};
    /// assert!(Key::<Object>::default().is_null());
    /// ```
    pub fn is_null(self) -> bool {
        self.raw == RawKey::NULL
    }

    /// The key for the same instance as one of its ancestors.
    /// [`Pool::downcast_key`](crate::Pool::downcast_key) is the inverse.
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Dog {}
    /// let mut pool = Pool::<Object>::new();
    /// let key: Key<Object> = pool.insert(Dog::inline()).upcast();
    /// assert!(pool[key].is::<Dog>());
    /// ```
    #[inline]
    pub fn upcast<A: ClassType + ?Sized>(self) -> Key<A>
    where
        C: IsA<A>,
    {
        self.raw.into_typed()
    }

    /// The key as an integer, for foreign code. It is never zero.
    ///
    /// ```
    /// # use fixed_class::{Key, Pool, prelude::*};
    /// # #[class] pub struct Dog {}
    /// let key = Pool::<Dog>::new().insert(Dog::inline());
    /// assert_eq!(Key::from_bits(key.to_bits()), key);
    /// ```
    pub const fn to_bits(self) -> u64 {
        (self.raw.generation.get() as u64) << 32 | self.raw.index as u64
    }

    /// The inverse of [`to_bits`](Self::to_bits). Any other `bits` give a key that is safe to use.
    ///
    /// ```
    /// # use fixed_class::{Key, prelude::*};
    /// assert!(Key::<Object>::from_bits(0).is_null());
    /// ```
    pub const fn from_bits(bits: u64) -> Self {
        let index = bits as u32;
        match NonZeroU32::new((bits >> 32) as u32) {
            Some(generation) => RawKey { index, generation }.into_typed(),
            None => Self::null(),
        }
    }
}

impl<C: ?Sized> Clone for Key<C> {
    #[inline]
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: ?Sized> Copy for Key<C> {}

impl<C: ?Sized> Default for Key<C> {
    fn default() -> Self {
        Self::null()
    }
}

impl<C: ?Sized> PartialEq for Key<C> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<C: ?Sized> Eq for Key<C> {}

impl<C: ?Sized> PartialOrd for Key<C> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: ?Sized> Ord for Key<C> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.raw.cmp(&other.raw)
    }
}

impl<C: ?Sized> Hash for Key<C> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.to_bits());
    }
}

impl<C: ?Sized> Debug for Key<C> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.raw.fmt(f)
    }
}
