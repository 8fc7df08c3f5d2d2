//! Segments and comparators: `cargo run -p gpusort --example orders`.

use gpusort::{Comparator, Options, PerSegment, Segments, Sorter};

#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

/// Uses the emulator if there is no GPU.
pub fn main() -> gpusort::Result<()> {
    let mut sorter = Sorter::new().or_else(|_| Sorter::emulated())?;

    let mut matrix = [3u32, 1, 2, 9, 7, 8];
    let rows = Segments::rows(matrix.len(), 3)?;
    sorter.sort(&mut matrix, PerSegment::new(&rows, Options::DESCENDING))?;
    println!("each row, descending: {matrix:?}");

    let mut points = [Point { x: 3.0, y: 4.0 }, Point { x: -1.0, y: 1.0 }];
    let nearest_first = Comparator::of_struct(
        "Point",
        "struct Point { float x, y; };",
        "hypotf(a.x, a.y) < hypotf(b.x, b.y)",
    );
    sorter.sort(&mut points, &nearest_first)?;
    println!("nearest first: {points:?}");
    Ok(())
}
