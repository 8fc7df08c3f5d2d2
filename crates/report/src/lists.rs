//! Gathering items by a key, and listing them in a sentence.

use std::collections::HashMap;

/// Sorts `items` into lists that share a key, in the order of their first items.
pub fn grouped<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut lists) = (HashMap::new(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(lists.len());
        lists.resize_with(lists.len().max(place + 1), Vec::new);
        lists[place].push(item);
    }
    lists
}

/// Such as `a, b and c`.
pub fn in_words<T: std::borrow::Borrow<str>>(items: &[T]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => {
            format!("{} and {}", most.join(", "), last.borrow())
        }
        _ => items.join(""),
    }
}
