//! Rewriting the forms of CUDA that are not C++, for `kernels/emulator/runtime.h`. Every line
//! keeps its number.

use gpusort_foreign::source::{Token, closing, opening, tokens};
use std::ops::Range;

/// Bytes of the source, and what takes their place.
type Edit = (Range<usize>, String);

pub fn rewrite(text: &str) -> String {
    let tokens = tokens(text);
    let found = (0..tokens.len()).filter_map(|at| {
        launch(&tokens, at)
            .or_else(|| dynamic_shared(&tokens[at..]))
            .or_else(|| alignment(&tokens[at..]))
    });
    let mut edits: Vec<Edit> = found.flatten().collect();
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut rewritten, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        if range.start >= copied {
            rewritten.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    rewritten + &text[copied..]
}

fn replace(token: &Token, text: impl Into<String>) -> Edit {
    (token.start..token.end(), text.into())
}

/// The edits for a `<<<` at `at`.
fn launch(tokens: &[Token], at: usize) -> Option<Vec<Edit>> {
    let row = |at: usize, marks: &str| {
        tokens.get(at..at + marks.len()).is_some_and(|row| {
            row.iter().map(|token| token.text).eq(marks.split_inclusive(|_| true))
        })
    };
    if !row(at, "<<<") {
        return None;
    }
    let first = kernel_start(tokens, at.checked_sub(1)?)?;
    let close = (at..tokens.len())
        .take_while(|&index| tokens[index].text != ";")
        .find(|&index| row(index, ">>>("))?;
    let mut edits = vec![
        (
            tokens[first].start..tokens[first].start,
            "emulator::Launch([&](auto... gpusort_arguments) { ".into(),
        ),
        replace(&tokens[at], "(gpusort_arguments...); })("),
        replace(&tokens[close], ")"),
    ];
    edits.extend([at + 1, at + 2, close + 1, close + 2].map(|index| replace(&tokens[index], "")));
    // Passed on through `auto`, NULL would be a number.
    let arguments = &tokens[close + 3..closing(tokens, close + 3, ["(", ")"])?];
    edits.extend(
        arguments
            .iter()
            .filter(|token| token.text == "NULL")
            .map(|token| replace(token, "nullptr")),
    );
    Some(edits)
}

/// The first token of the expression that ends at `last` and names a kernel.
fn kernel_start(tokens: &[Token], last: usize) -> Option<usize> {
    let before =
        |index: usize, back: usize| index.checked_sub(back).map_or("", |index| tokens[index].text);
    match tokens[last].text {
        "operator" => None,
        ")" => opening(tokens, last, ["(", ")"]),
        ">" => kernel_start(tokens, opening(tokens, last, ["<", ">"])?.checked_sub(1)?),
        "]" => kernel_start(tokens, opening(tokens, last, ["[", "]"])?.checked_sub(1)?),
        _ => {
            let mut first = last;
            while matches!([before(first, 1), before(first, 2)], [":", ":"] | ["#", "#"]) {
                let has_scope =
                    first >= 3 && tokens[first - 3].is_word() && tokens[first - 3].text != "else";
                first -= if has_scope { 3 } else { 2 };
            }
            Some(first)
        }
    }
}

/// Makes `extern __shared__ T name[];` a pointer to the emulator's array.
fn dynamic_shared(tokens: &[Token]) -> Option<Vec<Edit>> {
    if !["extern", "__shared__"].contains(&tokens[0].text) {
        return None;
    }
    let declaration = &tokens[..tokens.iter().position(|token| matches!(token.text, ";" | "{"))?];
    let find = |word| declaration.iter().find(|token| token.text == word);
    let mut edits = vec![replace(find("extern")?, ""), replace(find("__shared__")?, "")];
    let is_array = |&at: &usize| declaration[at + 1].text == "[" && declaration[at + 2].text == "]";
    for at in (0..declaration.len().saturating_sub(2)).filter(is_array) {
        let name = declaration[at].text;
        edits.extend([
            replace(&declaration[at], format!("(*const {name})")),
            replace(&declaration[at + 1], ""),
            replace(&declaration[at + 2], ""),
        ]);
        // Further dimensions may follow.
        let end = declaration[at..].iter().take_while(|token| token.text != ",").last()?.end();
        edits.push((end..end, format!(" = (decltype({name}))emulator::dynamic_shared")));
    }
    (edits.len() > 2).then_some(edits)
}

/// C++ takes `alignas` only at the start of a declaration.
fn alignment(tokens: &[Token]) -> Option<Vec<Edit>> {
    let [shared, word, ..] = tokens else { return None };
    ([shared.text, word.text] == ["__shared__", "alignas"])
        .then(|| vec![replace(word, "__align__")])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn launches_keep_their_parts_and_lines() {
        let call = |kernel| {
            format!(
                "emulator::Launch([&](auto... gpusort_arguments) {{ {kernel}(gpusort_arguments...); }})("
            )
        };
        assert_eq!(
            rewrite("a::k<T, 2><<<n >> 1,\n64>>>(p, NULL);"),
            call("a::k<T, 2>") + "n >> 1,\n64)(p, nullptr);"
        );
        assert_eq!(
            rewrite("if (x) k << <1, 2 >> > ();"),
            format!("if (x) {} 1, 2 )  ();", call("k "))
        );
        assert_eq!(
            rewrite("#define GO(k) k##_go<<<1, 1>>>()"),
            format!("#define GO(k) {}1, 1)()", call("k##_go"))
        );
    }

    #[test]
    fn other_text_is_left_alone() {
        for text in [
            "// k<<<1, 1>>>()",
            "puts(\"k<<<1, 1>>>()\");",
            "operator<< <T>(a<b<c<d>>>());",
            "extern int x[];",
            "<<<",
        ] {
            assert_eq!(rewrite(text), text);
        }
    }
}
