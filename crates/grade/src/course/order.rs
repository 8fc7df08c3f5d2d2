//! Putting one student's hand-ins in order of time. An older one never replaces a newer, in whatever order they come.

use super::record::{HandIn, System};

/// Whether `new`, which the record got after `old`, is known to have been handed in before it. `is_first_export` is
/// whether no other hand-in of the student's came with a class before it.
fn is_older(new: &HandIn, old: &HandIn, is_first_export: bool) -> bool {
    let old_days = old.days_late.unwrap_or(old.is_marked_late.into());
    match (new.is_by_hand, old.is_by_hand) {
        _ if new.is_only_a_row() || is_only_named_alike(new) => true,
        _ if is_only_named_alike(old) || is_what_is_left(new, old) => false,
        // The instructor means a file that is graded alone to count, unless it is said to be less late.
        (true, _) => {
            old.is_by_hand && new.days_late.is_some_and(|days| days > 0 && days < old_days)
        }
        // These are the very files whose lateness the instructor gave.
        (false, true) if old.days_late.is_some() && new.files.values().eq(old.files.values()) => {
            true
        }
        // Version 1 of the record kept the names of the export that such a file replaced.
        (false, true)
            if !new.exported_names.is_empty()
                && (new.exported_names == old.exported_names
                    || new.file_id.is_some() && new.file_id < old.file_id) =>
        {
            true
        }
        (false, false)
            if new.file_id.is_some() && old.file_id.is_some() && new.file_id != old.file_id =>
        {
            new.file_id < old.file_id
        }
        (false, false)
            if new.author.system == old.author.system
                && date(new).is_some()
                && date(old).is_some() =>
        {
            date(new) < date(old)
        }
        _ => {
            let is_known = new.days_late.is_some()
                || (!new.is_marked_late
                    && (is_first_export || new.author.system == System::Canvas));
            is_known && new.days_late.unwrap_or(0) < old_days
        }
    }
}

/// The last time at which it is known to have been the student's work.
fn date(it: &HandIn) -> Option<i64> {
    it.modified.max(it.renewed)
}

/// Whether it is no work, and only lay among the class's files with a student's name on it.
fn is_only_named_alike(it: &HandIn) -> bool {
    let is_empty = it.files.is_empty() && it.unread.is_empty() && !it.is_only_a_row();
    is_empty && it.author.system == System::None && !it.is_by_hand
}

/// Whether `new` is `old` after the instructor has deleted some of its files, which may have been the newest.
fn is_what_is_left(new: &HandIn, old: &HandIn) -> bool {
    new.source == old.source
        && new.files.len() < old.files.len()
        && new.files.iter().all(|(path, text)| old.files.get(path) == Some(text))
        && new.exported_names.iter().all(|name| old.exported_names.contains(name))
}

/// The oldest first. Where nothing tells which of two is older, it is the one that the record got first.
pub fn in_order(mut hand_ins: Vec<&HandIn>) -> Vec<&HandIn> {
    hand_ins.sort_by_key(|hand_in| hand_in.number);
    let mut ordered: Vec<&HandIn> = Vec::new();
    for new in hand_ins {
        let is_first_export = ordered.iter().all(|old| old.is_by_hand);
        let place = ordered.iter().position(|old| is_older(new, old, is_first_export));
        ordered.insert(place.unwrap_or(ordered.len()), new);
    }
    ordered
}

/// The number of a hand-in that may be newer than the last, which came with a class. One that was graded alone has no time
/// to go by, nor have some in a record of version 1. And files that came again with a later date may or may not be a copy.
pub fn rival(ordered: &[&HandIn]) -> Option<u32> {
    let [.., before, last] = ordered else { return None };
    let has_no_time = before.file_id.is_none() && before.modified.is_none();
    let is_untimed = before.is_by_hand || has_no_time && !before.files.is_empty();
    let is_back = |it: &&&HandIn| {
        it.file_id.is_none() && !it.is_by_hand && it.copied > date(last).max(last.copied)
    };
    let mut rivals =
        Some(before).filter(|_| is_untimed).into_iter().chain(ordered.iter().filter(is_back));
    let differs = |it: &&&HandIn| !last.is_by_hand && !last.files.values().eq(it.files.values());
    rivals.find(differs).map(|it| it.number)
}
