//! Who the class is: from a gradebook, a table with headings, or a plain list.

use super::names::{Fit, Names, Spelling, best_fits, squeezed, words};
use super::record::{Author, System};
use super::sheet::{self, Sheet};
use std::collections::{BTreeMap, BTreeSet};

const FULL_NAMES: [&str; 5] = ["student", "fullname", "studentname", "name", "displayname"];
const LAST_NAMES: [&str; 4] = ["lastname", "surname", "familyname", "last"];
const FIRST_NAMES: [&str; 4] = ["firstname", "givenname", "forename", "first"];
const IDS: [&str; 8] =
    ["id", "identifier", "studentid", "studentnumber", "userid", "idnumber", "sid", "sisuserid"];
const LOGINS: [&str; 7] =
    ["sisloginid", "login", "loginid", "username", "netid", "email", "emailaddress"];

/// The headings that tell who a row is about.
pub fn headings() -> Vec<&'static str> {
    [&FULL_NAMES[..], &LAST_NAMES, &FIRST_NAMES, &IDS, &LOGINS].concat()
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Person {
    pub name: String,
    pub id: String,
    /// Whose number the id is.
    pub system: System,
    pub names: Names,
    /// In Moodle.
    pub group: String,
    /// In the gradebook.
    pub row: Option<usize>,
}

impl Person {
    fn new(name: String, id: &str, logins: Vec<&str>) -> Option<Self> {
        let exact = Vec::from_iter(
            [id].into_iter().chain(logins).filter(|it| !it.is_empty()).map(String::from),
        );
        let name = Some(name).filter(|name| !name.is_empty()).or(exact.first().cloned())?;
        Some(Self {
            names: Names { full: vec![Spelling::of(&name)], exact },
            name,
            id: id.into(),
            ..Self::default()
        })
    }
}

/// Empty if the instructor has given none.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Roster(pub Vec<Person>);

impl Roster {
    /// A list with no headings has a line for each person, with any of a name, an id, a login and an address.
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut roster = Self::default();
        roster.add(match Sheet::parse(text, &headings()) {
            Some(sheet) => {
                Self::of_sheet(&sheet).0.into_iter().map(|it| Person { row: None, ..it }).collect()
            }
            None => {
                let rows = sheet::rows(&text.replace([';', '\t', '|'], ","), b',');
                let people = Vec::from_iter(rows.iter().filter_map(|it| of_line(it)));
                refuse_a_title(&people)?;
                without_shared_codes(people)
            }
        });
        if roster.0.is_empty() { Err("it names nobody".into()) } else { Ok(roster) }
    }

    pub fn of_sheet(sheet: &Sheet) -> Self {
        let is_canvas = sheet.rows.iter().flatten().any(|cell| is_points_label(cell))
            || sheet.column(&["sisloginid"]).is_some();
        let system = match sheet.column(&["identifier"]) {
            Some(_) => System::Moodle,
            None if is_canvas => System::Canvas,
            None => System::None,
        };
        let person = |row: usize| {
            let parts = [&LAST_NAMES, &FIRST_NAMES].map(|headings| sheet.cell(row, headings));
            let name = match (sheet.cell(row, &FULL_NAMES), parts) {
                (_, [last, first]) if !last.is_empty() && !first.is_empty() => {
                    format!("{last}, {first}")
                }
                // Beside a family name, a column called Name holds the given one.
                (full, [last, _])
                    if !last.is_empty() && !full.is_empty() && !full.contains(last) =>
                {
                    format!("{last}, {full}")
                }
                ("", parts) => parts.concat(),
                (full, _) => full.into(),
            };
            // Moodle writes "Participant 21", and a spreadsheet may have made 21.0 of a number.
            let id = sheet.cell(row, &IDS).rsplit(' ').next().unwrap_or_default();
            let logins = IDS[1..]
                .iter()
                .chain(&LOGINS)
                .map(|&heading| sheet.cell(row, &[heading]))
                .collect();
            let person = Person::new(name, id.strip_suffix(".0").unwrap_or(id), logins)?;
            let is_person = !sheet.rows[row].iter().any(|cell| is_points_label(cell))
                && (system == System::None || !id.is_empty());
            is_person.then(|| Person {
                system,
                group: sheet.cell(row, &["group"]).into(),
                row: Some(row),
                ..person
            })
        };
        Self(without_shared_codes((0..sheet.rows.len()).filter_map(person).collect()))
    }

    /// Someone who is there already only gains names.
    pub fn add(&mut self, people: Vec<Person>) {
        for person in people {
            let name = &person.names.full[0];
            let is_same = |own: &&mut Person| {
                let is_told_apart = own.system == person.system
                    && !own.names.exact.is_empty()
                    && !person.names.exact.is_empty();
                // Two lists may number people in different ways, so a number alone shows nothing.
                let fit = own.names.fit(name);
                let names_fit = fit.or(person.names.fit(&own.names.full[0]));
                let is_proof = |code: &String| names_fit.is_some() || code.parse::<u64>().is_err();
                person.names.exact.iter().any(|it| own.names.exact.contains(it) && is_proof(it))
                    || (!is_told_apart && fit >= Some(Fit::SameWords))
            };
            match self.0.iter_mut().find(is_same) {
                Some(own) => own.names.add(&person.names),
                None => self.0.push(person),
            }
        }
    }

    /// The members of the Moodle group whose folder has this name. That has lost the marks that a file's name cannot have.
    pub fn group(&self, author: &Author) -> Vec<usize> {
        let is_in = |person: &Person| {
            !person.group.is_empty() && squeezed(&person.group) == squeezed(&author.name)
        };
        (0..self.0.len())
            .filter(|&at| author.system == System::Moodle && is_in(&self.0[at]))
            .collect()
    }

    /// Those whom a name and a number from a course system's export may mean.
    pub fn find(&self, author: &Author) -> Vec<usize> {
        let is_own = |person: &Person| {
            // In Moodle the name must agree too, in case the number is that of a group which the worksheet does not show.
            let agrees =
                || words(&person.name).iter().all(|word| squeezed(&author.name).contains(word));
            person.id == author.id && (person.system == System::Canvas || agrees())
        };
        // A grade that was taken from a table has an id, and no system to go with it.
        let system = if author.system == System::None {
            self.0.first().map_or(System::None, |it| it.system)
        } else {
            author.system
        };
        if system != System::None && self.0.iter().any(|person| person.system == system) {
            return (0..self.0.len())
                .filter(|&at| self.0[at].system == system && is_own(&self.0[at]))
                .collect();
        }
        let named = best_fits(self.0.iter().map(|person| &person.names), &author.name);
        let by_id = Vec::from_iter(named.iter().copied().filter(|&at| self.0[at].id == author.id));
        if by_id.is_empty() { named } else { by_id }
    }
}

/// A first line that is unlike all the others may be a title, or a student of whom less is known.
fn refuse_a_title(people: &[Person]) -> Result<(), String> {
    let form = |it: &Person| {
        let is_like_no_name = it.name.contains(|c: char| c.is_ascii_digit() || c == ':');
        (it.names.exact.is_empty(), is_like_no_name)
    };
    match people {
        [first, others @ ..]
            if others.len() > 1 && others.iter().all(|it| form(it) != form(first)) =>
        {
            Err(format!(
                "its first line, {:?}, is unlike the others; start it with # if it is a title, or move it down if it is a student",
                first.name
            ))
        }
        _ => Ok(()),
    }
}

/// What several people of a list have, such as a section or `N/A` for an address, is nobody's id or login.
fn without_shared_codes(people: Vec<Person>) -> Vec<Person> {
    let mut owners: BTreeMap<&String, BTreeSet<(Vec<String>, &String)>> = BTreeMap::new();
    for person in &people {
        for code in &person.names.exact {
            owners.entry(code).or_default().insert((words(&person.name), &person.id));
        }
    }
    let own = |person: &Person| {
        let mut person = person.clone();
        person.names.exact.retain(|code| owners[code].len() == 1);
        if !person.names.exact.contains(&person.id) {
            person.id.clear();
        }
        person
    };
    people.iter().map(own).collect()
}

/// Of the row in which Canvas gives each assignment's points.
pub fn is_points_label(cell: &str) -> bool {
    squeezed(cell) == "pointspossible"
}

fn of_line(cells: &[String]) -> Option<Person> {
    let (mut name, mut exact) = (Vec::<&str>::new(), Vec::new());
    for cell in cells
        .iter()
        .flat_map(|cell| cell.split(['<', '>']))
        .map(str::trim)
        .filter(|it| !it.is_empty())
    {
        let is_code = cell.contains(|c: char| c.is_ascii_digit() || c == '@');
        let follows_name = name.len() > 1
            || (name.first().is_some_and(|it| it.contains(' ')) && cell == cell.to_lowercase());
        if !cell.contains(' ') && (is_code || follows_name) {
            exact.push(cell)
        } else {
            name.push(cell)
        }
    }
    let id = exact.iter().copied().find(|cell| cell.chars().all(|c| c.is_ascii_digit()));
    Person::new(name.join(", "), id.unwrap_or_default(), exact)
        .filter(|_| !cells[0].starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_roster_reads_alike_however_it_was_saved() {
        for text in [
            "Ann Lee,17,alee\nLi Wu,18,lwu\n",
            "Ann Lee|17|alee\nLi Wu | 18 | lwu\n",
            "# CS 101\n\nLee, Ann; 17; alee\r\n\r\nWu, Li; 18; lwu\r\nWu, Li; 18; lwu",
            "17\tAnn Lee <alee@uni.edu>\n18\tLi Wu <lwu@uni.edu>",
            "Class list, autumn\n\nNAME;E-mail;Student ID\nAnn Lee;alee@uni.edu;17\n;;\nLi Wu ;lwu@uni.edu;18.0\n",
            "sep=,\nFirst name,Surname,ID number,Username\nAnn,Lee,17,alee\nLi,Wu,18,lwu\n",
            "Student,ID,SIS Login ID,Quiz (1)\n,,,Manual Posting\n    Points Possible,,,5\n\"Lee, Ann\",17,alee,\n\"Wu, Li\",18,lwu,3\n",
        ] {
            let roster = Roster::parse(text).unwrap();
            let read = roster.0.iter().map(|it| (words(&it.name).join(" "), &*it.id));
            assert_eq!(
                Vec::from_iter(read),
                [("ann lee".into(), "17"), ("li wu".into(), "18")],
                "{text}"
            );
            assert_eq!(roster.0[1].names.fit(&Spelling::of("LWU")), Some(Fit::Exact), "{text}");
        }
        assert_eq!(Roster::parse("alee\nlwu\n").unwrap().0.len(), 2);
        assert_eq!(Roster::parse("Name,ID\n,\n").unwrap_err(), "it names nobody");
    }

    #[test]
    fn a_plain_lists_title_is_asked_about() {
        for (title, list) in [
            ("Parallel computing", "Ann Lee,17\nLi Wu,18"),
            ("CS 101 autumn\n", "Ann Lee\nLi Wu"),
            ("Students:", "alee\nlwu"),
        ] {
            let error = Roster::parse(&format!("{title}\n{list}")).unwrap_err();
            assert!(error.contains(title.trim()) && error.contains("start it with #"), "{error}");
            assert_eq!(Roster::parse(&format!("#{title}\n{list}")), Roster::parse(list));
        }
        assert_eq!(Roster::parse("Ann Lee,17\nBo Kim\nLi Wu,18").unwrap().0.len(), 3);
    }

    #[test]
    fn a_cell_that_people_share_does_not_make_them_one() {
        for text in [
            "Ann Lee,11,L01\nBo Kim,12,L01",
            "Ann Lee,2026\nBo Kim,2026",
            "Name,ID,Email\nAnn Lee,11,N/A\nBo Kim,12,N/A",
            "Name,ID,Email\nLi Wu,11,N/A\nLi Wu,12,N/A",
        ] {
            assert_eq!(Roster::parse(text).unwrap().0.len(), 2, "{text}");
        }
        let mut roster =
            Roster::parse("Identifier,Full name,Email\nParticipant 7,Ann Lee,al@x").unwrap();
        roster.add(Roster::parse("Bo Kim,7\nAnnie Lee,al@x").unwrap().0);
        assert_eq!(Vec::from_iter(roster.0.iter().map(|it| &*it.name)), ["Ann Lee", "Bo Kim"]);
    }

    #[test]
    fn a_groups_number_is_never_taken_for_a_participants() {
        let sheet = "Identifier,Full name,Group\nParticipant 7,Ann Lee,Red: 1\nParticipant 8,Bo Kim,Blue\nParticipant 9,Cy Roe,Blue\n";
        let roster = Roster::parse(sheet).unwrap();
        let author =
            |name: &str| Author { name: name.into(), id: "7".into(), system: System::Moodle };
        assert_eq!(
            ["Blue", "Red 1"].map(|name| roster.group(&author(name))),
            [vec![1, 2], vec![0]]
        );
        assert_eq!(["Green", "Lee Ann"].map(|name| roster.find(&author(name))), [vec![], vec![0]]);
    }
}
