//! Sorting vectors: `cargo run -p gpusort --example host`.

use gpusort::{Options, Sorter};

/// Needs a GPU.
pub fn main() -> gpusort::Result<()> {
    let mut keys = vec![30u32, 10, 20];
    println!("the order of {keys:?} is {:?}", gpusort::argsort(&keys)?);
    gpusort::sort(&mut keys)?;
    println!("sorted: {keys:?}");

    let (mut ages, mut ids) = (vec![41u32, 23, 41], vec![7u32, 8, 9]);
    gpusort::sort_pairs(&mut ages, &mut ids)?;
    println!("ids by age: {ids:?}");

    // A sorter takes other orders, and keeps its memory for the next sort.
    Sorter::new()?.sort(&mut keys, Options::DESCENDING)?;
    println!("descending: {keys:?}");
    Ok(())
}
