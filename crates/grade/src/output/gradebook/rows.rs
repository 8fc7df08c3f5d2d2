//! Which rows of a gradebook are a student's.

use super::{Gradebook, System};
use crate::class::Student;

/// In lower case, with `Last, First` turned round.
fn words(name: &str) -> Vec<String> {
    let (last, first) = name.split_once(',').unwrap_or((name, ""));
    let all = [first, last].into_iter().flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
    all.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

impl Gradebook {
    /// Several only for a group, or for namesakes.
    pub(super) fn rows_of(&self, student: &Student) -> Vec<usize> {
        let is_group = self.is_group(student);
        let is_own = |row: &[String]| {
            if is_group { self.is_in_group(row, student) } else { self.is_row_of(row, student) }
        };
        (1..self.rows.len()).filter(|&index| is_own(&self.rows[index])).collect()
    }

    /// The number in the name of a group's folder is the group's, and may well be some participant's too.
    pub(super) fn is_group(&self, student: &Student) -> bool {
        matches!(self.system, System::Moodle)
            && self.rows[1..].iter().any(|row| self.is_in_group(row, student))
    }

    fn is_in_group(&self, row: &[String], group: &Student) -> bool {
        // A folder's name has lost the marks that a file's name cannot have.
        let own = words(&group.plain_name().replace(',', " ")).concat();
        self.cell(row, "Group")
            .is_some_and(|name| !own.is_empty() && words(&name.replace(',', " ")).concat() == own)
    }

    fn full_name(&self, row: &[String]) -> Option<String> {
        let in_parts =
            || Some(format!("{}, {}", self.cell(row, "LastName")?, self.cell(row, "FirstName")?));
        self.cell(row, "Student").or(self.cell(row, "Full name")).map(Into::into).or_else(in_parts)
    }

    /// By id if the submission has one. If not, by a name or a login.
    fn is_row_of(&self, row: &[String], student: &Student) -> bool {
        let (own, full_name) = (words(student.plain_name()), self.full_name(row));
        match self.system {
            _ if student.id.is_empty() => {
                let logins =
                    ["SIS Login ID", "SIS User ID", "ID", "Email address", "Username", "ID number"];
                let logins = logins.iter().filter_map(|heading| self.cell(row, heading));
                let mut logins =
                    logins.flat_map(|cell| [cell, cell.split('@').next().unwrap_or(cell)]);
                let is_named = |name: String| {
                    words(&name) == own
                        || (name.contains(',')
                            && !student.name.contains(',')
                            && words(&name.replace(',', " ")).concat() == own.concat())
                };
                logins.any(|login| login.to_lowercase() == student.name.to_lowercase())
                    || (!own.is_empty() && full_name.is_some_and(is_named))
            }
            System::Canvas(_) => self.cell(row, "ID") == Some(&student.id),
            // The name must agree too, in case the number is that of a group which the worksheet does not show.
            System::Moodle => {
                let id = self.cell(row, "Identifier").and_then(|cell| cell.rsplit(' ').next());
                let is_in_own =
                    |name: String| words(&name).iter().all(|word| own.concat().contains(word));
                id == Some(&student.id) && full_name.is_none_or(is_in_own)
            }
        }
    }

    /// From Moodle's status, such as "Submitted for grading - 2 days 3 hours late". A day that has begun counts.
    pub(crate) fn days_late(&self, student: &Student) -> Option<u32> {
        let status = words(self.cell(&self.rows[*self.rows_of(student).first()?], "Status")?);
        let before = &status[..status.iter().position(|word| word == "late")?];
        let amounts = before
            .windows(2)
            .filter_map(|pair| Some((pair[0].parse::<u32>().ok()?, pair[1].starts_with("day"))));
        let (days, rest): (Vec<_>, Vec<_>) = amounts.partition(|amount| amount.1);
        Some((days.first().map_or(0, |days| days.0) + u32::from(!rest.is_empty())).max(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(book: &str, name: &str, id: &str) -> Vec<usize> {
        Gradebook::parse(book, None)
            .unwrap()
            .rows_of(&Student { id: id.into(), ..Student::named(name) })
    }

    #[test]
    fn a_groups_number_is_never_taken_for_a_participants() {
        let sheet = "Identifier,Full name,Group,Grade,Maximum Grade,Status\nParticipant 7,Ann Lee,Red: 1,,10,Submitted - 2 days 3 hours late\n\
            Participant 8,Bo Kim,Blue,,10,Submitted - 5 mins late\nParticipant 9,Cy Roe,Blue,,10,Submitted - 1 day early\n";
        assert_eq!(
            [rows(sheet, "Blue", "7"), rows(sheet, "Red 1", "8"), rows(sheet, "Green", "9")],
            [vec![2, 3], vec![1], vec![]]
        );
        assert_eq!(rows(&sheet.replace("Group", "Other"), "Blue", "7").len(), 0);
        assert_eq!(rows(sheet, "Lee Ann", "7"), [1]);
        let book = Gradebook::parse(sheet, None).unwrap();
        assert_eq!(
            ["Ann Lee", "Bo Kim", "Cy Roe"].map(|name| book.days_late(&Student::named(name))),
            [Some(3), Some(1), None]
        );
    }

    #[test]
    fn a_name_is_found_in_either_order_and_in_either_of_canvass_layouts() {
        for book in [
            "Student,ID,Sort (8)\n  Points Possible,,10\n\"Lee, Ann\",1,\n\"Ann, Lee\",2,\n",
            "LastName,FirstName,ID,Sort (8)\n  Points Possible,,,10\nLee,Ann,1,\nAnn,Lee,2,\n",
        ] {
            assert_eq!(
                ["Lee, Ann", "lee, ann"].map(|name| rows(book, name, "")),
                [[2], [2]].map(Vec::from)
            );
            assert_eq!([rows(book, "leeann", ""), rows(book, "other", "2")], [[2], [3]]);
        }
        assert_eq!(
            rows("Student,ID,Sort (8)\nPoints Possible,,10\n\"Lee, Ann\",1,\n", "Ann_Lee", ""),
            [2]
        );
        assert_eq!(
            rows(
                "Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Ann Lee,,10\n",
                "Lee, Ann",
                ""
            ),
            [1]
        );
    }
}
