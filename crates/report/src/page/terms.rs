//! Defining each term of the trade where a page first uses it.

use gpusort_page::Block;

/// How a word starts, and its definition. A definition uses only the terms before it.
const TERMS: [(&str, &str); 13] = [
    ("cub-", "CUB is NVIDIA's own library of GPU algorithms."),
    ("average", "An average of speeds is their geometric mean."),
    ("inputs", "An input is one size and one distribution of keys."),
    ("transfer", "Transfers copy the keys to the GPU and back."),
    ("kernel", "A kernel is a function that runs on a GPU."),
    (
        "launch",
        "A launch starts a kernel. It takes a few microseconds, or longer for many thousands of blocks.",
    ),
    ("warp", "A warp is 32 threads that run each instruction together."),
    ("global memory", "Global memory is the GPU's main memory, large and slow."),
    ("block", "A block is a group of threads that can wait for each other."),
    ("shared memory", "Shared memory is a block's own small, fast memory on the chip."),
    ("tile", "A tile is one block's share of the keys."),
    ("the host", "The host is the CPU, which allocates, waits and copies for the GPU."),
    ("latency", "Latency is waiting for a result, with too few other warps to run meanwhile."),
];

/// Adds a note below each paragraph, list or note that brings a new term.
pub fn defined(blocks: Vec<Block>) -> Vec<Block> {
    with_notes(blocks, [false; TERMS.len()])
}

/// A submission's file name, such as `warp-scan.cu`, is no use of a term.
fn prose(text: &str) -> String {
    Vec::from_iter(text.to_lowercase().split(' ').filter(|word| !word.contains(".cu"))).join(" ")
}

fn with_notes(blocks: Vec<Block>, mut is_known: [bool; TERMS.len()]) -> Vec<Block> {
    let mut page = Vec::new();
    for block in blocks {
        let mut text = match &block {
            Block::Paragraph(text) | Block::Note(text) => prose(text),
            Block::List(items) => prose(&items.join(" ")),
            _ => String::new(),
        };
        let mut new = Vec::new();
        for ((term, meaning), is_known) in TERMS.into_iter().zip(&mut is_known).rev() {
            let starts_word = |(at, _): (usize, &str)| !text[..at].ends_with(char::is_alphanumeric);
            if !*is_known && text.match_indices(term).any(starts_word) {
                *is_known = true;
                text.extend([" ", meaning]);
                new.insert(0, meaning);
            }
        }
        page.push(match block {
            // A reader may never open it, so what it defines is not known afterwards.
            Block::Folded(summary, inner) => Block::Folded(summary, with_notes(inner, is_known)),
            other => other,
        });
        page.extend((!new.is_empty()).then(|| Block::Note(new.join(" "))));
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_brings_no_term() {
        let blocks = ["warp-tiles.cu is fastest.", "Warps wait in tile.cu."];
        let page = defined(blocks.map(|text| Block::Paragraph(text.into())).into());
        let [Block::Paragraph(_), Block::Paragraph(_), Block::Note(note)] = &page[..] else {
            panic!("only the second paragraph should get a note");
        };
        assert_eq!(note, "A warp is 32 threads that run each instruction together.");
    }
}
