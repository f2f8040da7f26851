//! Classes count from 0 in memory, where they index lists, and from 1 wherever people read them.

use serde::{Serialize, Serializer};

/// Class indices, alone or in lists.
pub trait FromOne {
    /// The same classes, counted from 1.
    fn counted_from_one(&self) -> Self;
}

impl FromOne for usize {
    fn counted_from_one(&self) -> Self {
        self + 1
    }
}

impl<T: FromOne> FromOne for Vec<T> {
    fn counted_from_one(&self) -> Self {
        self.iter().map(T::counted_from_one).collect()
    }
}

impl<T: FromOne> FromOne for Option<T> {
    fn counted_from_one(&self) -> Self {
        self.as_ref().map(T::counted_from_one)
    }
}

/// For `#[serde(serialize_with)]`: writes class indices as class numbers.
pub fn from_one<T: FromOne + Serialize, S: Serializer>(
    classes: &T,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    classes.counted_from_one().serialize(serializer)
}
