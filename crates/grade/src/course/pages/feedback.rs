//! What a student reads.

use crate::course::record::{HandIn, Mark, Note};
use crate::course::student::Student;
use crate::course::words::number;
use crate::machine::files::is_cuda;
use gpusort_page::{Block, Page, Table};

/// The words of the command that grades a hand-in again, and the sentence that leads to it.
pub struct Command {
    pub words: Vec<String>,
    pub lead: &'static str,
}

impl Command {
    /// For a student who has the files that were handed in, and the assignment's.
    pub fn for_student(hand_in: &HandIn) -> Self {
        let own_files = match &hand_in.own_names[..] {
            [only] if is_cuda(only) => {
                vec![if only.starts_with('-') { format!("./{only}") } else { only.clone() }]
            }
            _ => vec![".".into(), "--one-student".into()],
        };
        let assignment = hand_in
            .grading
            .iter()
            .flat_map(|it| ["--assignment".into(), it.assignment_argument.clone()]);
        let words = [crate::command_name().into(), "grade".into()]
            .into_iter()
            .chain(own_files)
            .chain(assignment);
        Self {
            words: words.collect(),
            lead: "To repeat it, in the folder with your files and the assignment's:",
        }
    }
}

/// `title` is the assignment's name. Without a `command`, the student's own is shown.
pub fn page(title: &str, student: &Student, command: Option<&Command>) -> Page<'static> {
    let mut page = Page::new(format!("{title}: {}", student.full_name()));
    page.paragraph(student.verdict());
    let Some((hand_in, grading)) = student.counted.zip(student.grading()) else {
        add_instructors(&mut page, student);
        return page;
    };
    add_notes(&mut page, &grading.causes);
    add_instructors(&mut page, student);
    if !grading.is_refused && grading.tests.iter().any(|mark| mark.score.is_some()) {
        page.heading(format!("Tests, on {}", grading.device));
        let row = |mark: &Mark| {
            let star = if mark.is_provisional { "*" } else { "" };
            let marks = mark
                .score
                .map_or("-".into(), |_| format!("{}{star} of {}", number(mark.score), mark.weight));
            vec![mark.name.clone(), marks, mark.result.clone()]
        };
        page.table(Table::new(&["test", "marks", "result"], 3, grading.marks().map(row)));
    }
    add_notes(&mut page, &grading.failure);
    if let Some([option, value]) = &grading.repeat {
        let own = Command::for_student(hand_in);
        let Command { words, lead } = command.unwrap_or(&own);
        let quoted = |word: &String| shlex::try_quote(word).unwrap_or_default().into_owned();
        page.paragraph(*lead);
        page.code(&format!(
            "{} {option}={}",
            Vec::from_iter(words.iter().map(quoted)).join(" "),
            quoted(value)
        ));
    }
    add_notes(&mut page, &grading.advice);
    page
}

fn add_instructors(page: &mut Page, student: &Student) {
    if !student.sentences.is_empty() {
        page.heading("From your instructor");
        page.blocks.push(Block::List(student.sentences.clone()));
    }
}

fn add_notes(page: &mut Page, notes: &[Note]) {
    for note in notes {
        match note {
            Note::Heading(text) => page.heading(text),
            Note::Text(text) => page.paragraph(text),
            Note::Code(text) => page.code(text),
        }
    }
}
