//! Digests of a submission's compiled kernels, which agree if the kernels differ only in their names.

use std::collections::{BTreeSet, HashMap};

/// One for each kernel and device function in a library that was built for the interpreter, but CUB's and Thrust's.
pub fn kernel_digests(library: &[u8]) -> BTreeSet<u64> {
    let texts = library
        .split(|&byte| byte == 0)
        .filter(|part| part.len() > 100)
        .map(String::from_utf8_lossy);
    texts.filter(|text| text.contains(".address_size")).flat_map(|ptx| of_ptx(&ptx)).collect()
}

fn of_ptx(ptx: &str) -> Vec<u64> {
    let lines = ptx.lines().map(|line| line.split("//").next().unwrap_or_default().trim());
    let (mut digests, mut function, mut depth) = (Vec::new(), None::<Vec<&str>>, 0);
    for line in lines.filter(|line| {
        !line.is_empty() && !line.starts_with(".loc\t") && !line.starts_with(".loc ")
    }) {
        if depth == 0 && line.split_whitespace().any(|word| [".entry", ".func"].contains(&word)) {
            function = Some(Vec::new());
        }
        function.iter_mut().for_each(|lines| lines.push(line));
        depth += line.matches('{').count() as i64 - line.matches('}').count() as i64;
        if let Some(lines) = function.take_if(|_| depth == 0 && line.ends_with('}')) {
            let is_library = ["3cub", "6thrust"].iter().any(|name| lines[0].contains(name));
            digests.extend((!is_library).then(|| crate::digest(without_names(&lines[1..]))));
        }
    }
    digests
}

/// Each name is replaced by the number of names that came before it first did.
fn without_names(lines: &[&str]) -> String {
    let (mut names, mut text) = (HashMap::new(), String::new());
    for line in lines {
        let words = line
            .split(|c: char| !c.is_alphanumeric() && !"_$%.:".contains(c))
            .filter(|word| !word.is_empty());
        for word in words.map(|word| word.trim_end_matches(':')) {
            // Mangled names and labels start so, and a C kernel's parameters hold its name.
            if word.starts_with(['_', '$']) || word.contains("_param_") {
                let next = names.len();
                text += &format!("#{} ", names.entry(word).or_insert(next));
            } else {
                text.extend([word, " "]);
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_lines_do_not_count_but_instructions_do() {
        let kernel = |name: &str, line: u32, opcode: &str| {
            of_ptx(&format!(
                ".visible .entry _Z{name}(\n.param .u64 _Z{name}_param_0\n)\n{{\n.loc 1 {line} 1\nld.param.u64 %rd1, [_Z{name}_param_0];\n\
                 $L__BB{line}_1:\n{opcode} %r1, %r2, 1; // {name}\nbra $L__BB{line}_1;\n}}\n"
            ))
        };
        assert_eq!(kernel("4step", 3, "add.s32").len(), 1);
        assert_eq!(kernel("4step", 3, "add.s32"), kernel("5phase", 9, "add.s32"));
        assert_ne!(kernel("4step", 3, "add.s32"), kernel("4step", 3, "sub.s32"));
    }
}
