//! Telling whom a name means, as people and course systems spell it.

use unicode_normalization::UnicodeNormalization;

/// In lower case, and with each accent joined to its letter, since a Mac's file names keep the two apart.
fn folded(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
}

/// In lower case, with `Last, First` turned round.
pub fn words(name: &str) -> Vec<String> {
    let name = folded(name);
    let (last, first) = name.split_once(',').unwrap_or((&name, ""));
    let all = [first, last].into_iter().flat_map(|part| part.split(|c: char| !c.is_alphanumeric()));
    all.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// Its letters and digits in lower case, as Canvas puts a name into a file's.
pub fn squeezed(name: &str) -> String {
    folded(name).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// How well a name fits a person, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// The same letters, with the family name at the other end.
    TurnedRound,
    SameLetters,
    SameWords,
    /// An id or a login.
    Exact,
}

/// A name in the forms in which it is compared. They are made once, since each name meets every other in a class.
#[derive(Debug, Clone, PartialEq)]
pub struct Spelling {
    pub text: String,
    lower: String,
    words: Vec<String>,
    letters: String,
}

impl Spelling {
    pub fn of(text: &str) -> Self {
        let lower = text.trim().to_lowercase();
        Self { text: text.into(), lower, words: words(text), letters: squeezed(text) }
    }

    /// Whether it has the letters of `other`, if it starts at one of its later words and goes round.
    fn turns_into(&self, other: &Self) -> bool {
        let turned = |at| [&self.words[at..], &self.words[..at]].concat().concat();
        (0..self.words.len()).any(|at| turned(at) == other.letters)
    }

    fn fit(&self, given: &Self) -> Option<Fit> {
        match () {
            () if self.letters.len() != given.letters.len() => None,
            () if given.letters.is_empty() => (self.text == given.text).then_some(Fit::SameWords),
            () if self.words == given.words
                && (self.words.len() > 1 || self.text.eq_ignore_ascii_case(&given.text)) =>
            {
                Some(Fit::SameWords)
            }
            () if self.letters == given.letters => Some(Fit::SameLetters),
            () => (self.turns_into(given) || given.turns_into(self)).then_some(Fit::TurnedRound),
        }
    }
}

/// All that one person goes by.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Names {
    pub full: Vec<Spelling>,
    /// Ids, logins and e-mail addresses.
    pub exact: Vec<String>,
}

impl Names {
    pub fn fit(&self, given: &Spelling) -> Option<Fit> {
        let is_exact = |own: &String| {
            let own = own.to_lowercase();
            own == given.lower || own.split_once('@').is_some_and(|(login, _)| login == given.lower)
        };
        let exact = !given.lower.is_empty() && self.exact.iter().any(is_exact);
        exact.then_some(Fit::Exact).or(self.full.iter().filter_map(|own| own.fit(given)).max())
    }

    pub fn add(&mut self, other: &Self) {
        self.full.extend(other.full.iter().cloned());
        self.exact.extend(other.exact.iter().cloned());
    }
}

/// The places of those whom `given` fits best.
pub fn best_fits<'a>(all: impl Iterator<Item = &'a Names>, given: &str) -> Vec<usize> {
    let given = Spelling::of(given);
    let fits = Vec::from_iter(all.map(|names| names.fit(&given)));
    let best = fits.iter().flatten().max();
    (0..fits.len()).filter(|&at| best.is_some() && fits[at].as_ref() == best).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_fit_wins_and_namesakes_tie() {
        let person = |name: &str, exact: &str| Names {
            full: vec![Spelling::of(name)],
            exact: vec![exact.into()],
        };
        let all = [
            person("Lee, Ann", "AL1@uni.edu"),
            person("Ann, Lee", "7"),
            person("Wu, Li", "8"),
            person("Li Wu", "9"),
            person("Ren\u{e9} Roe", "10"),
        ];
        for (given, fits) in [
            ("lee, ann", &[0][..]),
            ("Ann_Lee", &[0]),
            ("leeann", &[0]),
            ("al1", &[0]),
            ("7", &[1]),
            ("li-wu", &[2, 3]),
            ("RENE\u{301}_ROE", &[4]),
            ("lee", &[]),
            ("", &[]),
        ] {
            assert_eq!(best_fits(all.iter(), given), fits, "{given}");
        }
    }
}
