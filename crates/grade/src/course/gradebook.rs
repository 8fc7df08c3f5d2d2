//! The file to import into Canvas's gradebook or Moodle's assignment.
//!
//! Canvas takes every cell that differs from its present score for a change, a blank too. So the file has only the
//! columns of identity and of this assignment, and only the rows for which there is a mark to give.

use super::names::squeezed;
use super::record::{KeptGradebook, Said};
use super::roster::{self, Roster, is_points_label};
use super::sheet::{self, Sheet};
use super::student::Student;
use super::words::{listed, number};
use gpusort_page::html_text;
use std::path::Path;

pub const FILE: &str = "gradebook-filled.csv";
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
const CANVAS_IDENTITY: [&str; 9] = [
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
];
/// Canvas's mark for one who is excused.
const EXCUSED: &str = "EX";

pub struct Gradebook {
    sheet: Sheet,
    /// That of the grades.
    column: usize,
    /// The assignment's in Canvas. None for Moodle, where each row has them.
    points: Option<f64>,
}

fn read_number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok().filter(|points: &f64| points.is_finite())
}

/// Whether a comment starts as those that we write do, so that it must follow the mark.
fn is_verdict(comment: &str) -> bool {
    let words = Vec::from_iter(comment.split([' ', ',']).take(3));
    matches!(words[..], [score, "of", most] if read_number(score).and(read_number(most)).is_some())
        && [", passed", ", failed", ", marked"].iter().any(|status| comment.contains(status))
}

/// An assignment's heading in Canvas is its name and then its number in brackets.
fn assignment_name(heading: &str) -> Option<&str> {
    let (name, id) = heading.trim().strip_suffix(')')?.rsplit_once(" (")?;
    id.parse::<u64>().ok().map(|_| name)
}

impl KeptGradebook {
    /// `column` is the assignment's name in Canvas. It may be left out if the gradebook has only one, or has the one
    /// that was filled in `earlier`.
    pub fn read(
        path: &Path,
        column: Option<&str>,
        replaces_marks: bool,
        earlier: Option<Self>,
    ) -> Result<Self, String> {
        let (text, earlier) = (sheet::read_text(path)?, earlier.unwrap_or_default());
        let same_column =
            Gradebook::parse(&earlier.text, None).map(|it| it.sheet.headings[it.column].clone());
        let book = Gradebook::parse(&text, column).or_else(|cause| {
            same_column
                .ok()
                .filter(|_| column.is_none())
                .and_then(|it| Gradebook::parse(&text, Some(&it)).ok())
                .ok_or(cause)
        })?;
        let text = book.sheet.text();
        Ok(Self {
            has_byte_order_mark: std::fs::read(path)
                .is_ok_and(|it| it.starts_with(BYTE_ORDER_MARK.as_bytes())),
            first_written: if text == earlier.text {
                earlier.first_written
            } else {
                Default::default()
            },
            ever_written: earlier.ever_written,
            text,
            replaces_marks,
        })
    }
}

impl Gradebook {
    pub fn parse(text: &str, wanted: Option<&str>) -> Result<Self, String> {
        let neither = "it is neither Canvas's gradebook (Student, ID) nor Moodle's worksheet (Identifier, Grade), with English headings";
        let sheet = Sheet::parse(text, &roster::headings()).ok_or(neither)?;
        if let (Some(_), Some(column)) = (sheet.column(&["identifier"]), sheet.column(&["grade"])) {
            let has_points = |row| read_number(sheet.cell(row, &["maximumgrade"])).is_some();
            if !sheet.rows.is_empty() && !(0..sheet.rows.len()).any(has_points) {
                return Err("it has no Maximum Grade; grade the Moodle assignment by points, and not on a scale".into());
            }
            return Ok(Self { sheet, column, points: None });
        }
        sheet.column(&["id"]).ok_or(neither)?;

        let all = Vec::from_iter(
            (0..sheet.headings.len()).filter(|&at| assignment_name(&sheet.headings[at]).is_some()),
        );
        let is_wanted = |&&at: &&usize| {
            let names = [Some(sheet.headings[at].trim()), assignment_name(&sheet.headings[at])];
            wanted.is_none_or(|wanted| {
                names.into_iter().flatten().any(|it| it.eq_ignore_ascii_case(wanted.trim()))
            })
        };
        let [&chosen] = Vec::from_iter(all.iter().filter(is_wanted))[..] else {
            let headings =
                Vec::from_iter(all.iter().map(|&at| format!("{:?}", sheet.headings[at])))
                    .join(", ");
            return Err(format!(
                "give --column one of its assignments: {}",
                if all.is_empty() { "it has none" } else { &headings }
            ));
        };
        let row = sheet.rows.iter().find(|row| row.iter().any(|cell| is_points_label(cell)));
        let points = row.and_then(|row| read_number(&row[chosen])).filter(|&points| points > 0.0);
        let points = points.ok_or_else(|| {
            format!("it gives no Points Possible for {:?}", sheet.headings[chosen])
        })?;
        let is_kept =
            |at: usize| at == chosen || CANVAS_IDENTITY.contains(&&*squeezed(&sheet.headings[at]));
        Ok(Self {
            column: (0..chosen).filter(|&at| is_kept(at)).count(),
            sheet: sheet.narrowed(is_kept),
            points: Some(points),
        })
    }

    pub fn roster(&self) -> Roster {
        Roster::of_sheet(&self.sheet)
    }

    pub fn said(&self, row: usize) -> Said {
        let cell = |heading| self.sheet.cell(row, &[heading]).into();
        Said { status: cell("status"), time: cell("lastmodifiedsubmission") }
    }

    /// The file to import, and warnings. Scores are scaled to the assignment's points. `kept` notes what is written.
    pub fn fill(
        &self,
        students: &[Student],
        roster: &Roster,
        kept: &mut KeptGradebook,
    ) -> (String, Vec<String>) {
        let mut rows = Vec::from_iter(
            self.sheet
                .rows
                .iter()
                .map(|row| row.iter().any(|it| is_points_label(it)).then(|| row.clone())),
        );
        let (mut warnings, mut changed, mut provisional, mut unmarked) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for student in students {
            let people = Vec::from_iter(
                student.people.iter().filter_map(|&at| Some((roster.0[at].row?, &roster.0[at].id))),
            );
            let mut leave_out = |cause: &str| {
                warnings
                    .push(format!("the gradebook is unchanged for {}, who {cause}", student.name))
            };
            match people.is_empty() {
                _ if student.score().is_none() && !student.is_excused => {
                    unmarked.push(&*student.name);
                    continue;
                }
                true if student.id.starts_with("anon_") => {
                    leave_out("is anonymous, and so cannot be found in it")
                }
                true => leave_out("is not in it"),
                false => {
                    provisional.extend((student.provisional() > 0.0).then_some(&*student.name))
                }
            }
            for (row, id) in people {
                match self.filled(row, student, id, kept) {
                    Ok(cells) => {
                        let mark = &cells[self.column];
                        kept.ever_written.entry(id.clone()).or_default().insert(mark.clone());
                        let is_changed =
                            kept.first_written.entry(id.clone()).or_insert(mark.clone()) != mark;
                        changed.extend(
                            (is_changed && self.points.is_none()).then_some(&*student.name),
                        );
                        rows[row] = Some(cells);
                    }
                    Err(cause) => leave_out(&cause),
                }
            }
        }
        changed.dedup();
        warnings.extend(listed(unmarked).map(|names| {
            format!("the gradebook is unchanged for those who have no score: {names}")
        }));
        warnings.extend(listed(provisional).map(|names| {
            format!("these marks in the gradebook are provisional until a run on a GPU: {names}")
        }));
        warnings.extend(listed(changed).map(|names| format!(
            "Moodle skips a row that was graded after the worksheet was downloaded. If you have imported this worksheet before, it will skip the changed marks of {names}. Download the worksheet again, or tick \"Allow updating records that have been modified more recently\" when you import it"
        )));
        let filled = Sheet { rows: rows.into_iter().flatten().collect(), ..self.sheet.clone() };
        (
            format!(
                "{}{}",
                if kept.has_byte_order_mark { BYTE_ORDER_MARK } else { "" },
                filled.text()
            ),
            warnings,
        )
    }

    /// The row with the student's mark, or why it is left out.
    fn filled(
        &self,
        row: usize,
        student: &Student,
        id: &str,
        kept: &KeptGradebook,
    ) -> Result<Vec<String>, String> {
        let (mut cells, most) =
            (self.sheet.rows[row].clone(), self.sheet.cell(row, &["maximumgrade"]));
        if self.sheet.cell(row, &["gradecanbechanged"]).eq_ignore_ascii_case("No") {
            return Err("has a locked grade, which Moodle skips".into());
        }
        let points = self.points.or(read_number(most)).ok_or("has no Maximum Grade")?;
        let has_point = self.sheet.rows.iter().any(|row| row[self.column].contains('.'));
        let has_decimal_comma =
            self.points.map_or(most.contains(','), |_| self.sheet.delimiter == b';' && !has_point);
        let mark = match student.score().map(|score| score / student.max_score * points) {
            Some(scaled) if self.points.is_none() && scaled > points => {
                return Err("has more than the full marks, which Moodle skips".into());
            }
            Some(scaled) => {
                number(Some(scaled)).replace('.', if has_decimal_comma { "," } else { "." })
            }
            None if self.points.is_some() => EXCUSED.into(),
            None => return Err("is excused, which Moodle's worksheet cannot say".into()),
        };
        let earlier = cells[self.column].trim();
        let is_same = |other: &String| {
            other == earlier
                || read_number(other).is_some_and(|it| Some(it) == read_number(earlier))
        };
        let is_ours = kept.ever_written.get(id).into_iter().flatten().chain([&mark]).any(is_same);
        if !kept.replaces_marks && !is_ours && !["", "-"].contains(&earlier) {
            return Err(format!(
                "has {earlier} there, and would get {mark}; --replace-marks replaces it"
            ));
        }
        cells[self.column] = mark;
        // Moodle shows this cell as HTML. The instructor's own comment is kept.
        let comment = self.sheet.column(&["feedbackcomments"]).map(|column| &mut cells[column]);
        if let Some(comment) = comment.filter(|comment| comment.is_empty() || is_verdict(comment)) {
            *comment =
                html_text(&[&[student.verdict()], &student.sentences[..]].concat().join(" "));
        }
        Ok(cells)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_are_found_wherever_they_are_and_never_guessed() {
        let points = |cell: &str| {
            let text = format!("ID;Notes; Sort (8) ;Student\n;;{cell};    Points Possible\n");
            Gradebook::parse(&text, None).map(|book| (book.points, book.column))
        };
        assert_eq!(points("12,50"), Ok((Some(12.5), 1)));
        for cell in ["", "NaN", "0", "n/a"] {
            assert!(points(cell).unwrap_err().contains("no Points Possible"), "{cell}");
        }
    }
}
