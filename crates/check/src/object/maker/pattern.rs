//! Strings that match a pattern.

use fastrand::Rng;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// No example needs to be longer.
pub(super) const LONGEST: usize = 4096;

/// Matches of growing length, from about `least` characters on.
pub(super) fn matches(pattern: &str, least: usize) -> Vec<String> {
    let Ok(hir) = ParserBuilder::new().build().parse(pattern) else { return Vec::new() };
    let make = |mut spare: usize, branch: usize| {
        let mut out = String::new();
        write(&hir, &mut spare, &mut Choice::Branch(branch), &mut out);
        out
    };
    let missing = least.saturating_sub(make(0, 0).chars().count());
    let spares = [missing, missing + 1, missing + 2, least];
    let found = (0..3).flat_map(|branch| spares.map(|spare| make(spare, branch)));
    // A pattern that is open at its end takes any tail.
    found.flat_map(|text| [format!("{text:x<least$}"), text]).collect()
}

pub(super) fn a_match(pattern: &str, rng: &mut Rng) -> Option<String> {
    let hir = ParserBuilder::new().build().parse(pattern).ok()?;
    let (mut spare, mut out) = (rng.usize(..12), String::new());
    write(&hir, &mut spare, &mut Choice::Random(rng), &mut out);
    Some(out)
}

enum Choice<'r> {
    /// This alternative, and the plainest character of a class.
    Branch(usize),
    Random(&'r mut Rng),
}

/// `spare` is how many characters repetitions should add.
fn write(hir: &Hir, spare: &mut usize, choice: &mut Choice<'_>, out: &mut String) {
    match hir.kind() {
        HirKind::Literal(literal) => out.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let has = |c: &char| {
                class.ranges().iter().any(|range| (range.start()..=range.end()).contains(c))
            };
            let liked = "a1A".chars().chain('b'..='z').chain('0'..='9').chain('!'..='~');
            let chosen = match choice {
                Choice::Branch(_) => liked.into_iter().find(has),
                Choice::Random(rng) => rng.choice(Vec::from_iter(liked.filter(has))),
            };
            out.extend(chosen.or(class.ranges().first().map(|range| range.start())));
        }
        HirKind::Repetition(repetition) => {
            let mut count = 0;
            while out.len() < LONGEST
                && (count < repetition.min
                    || (*spare > 0 && repetition.max.is_none_or(|most| count < most)))
            {
                let (before, room) = (out.len(), *spare);
                *spare -= usize::from(count >= repetition.min);
                write(&repetition.sub, spare, choice, out);
                if count >= repetition.min {
                    *spare = room.saturating_sub(out[before..].chars().count());
                }
                if out.len() == before {
                    break;
                }
                count += 1;
            }
        }
        HirKind::Capture(group) => write(&group.sub, spare, choice, out),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, spare, choice, out)),
        HirKind::Alternation(choices) => {
            let branch = match choice {
                Choice::Branch(branch) => *branch,
                Choice::Random(rng) => rng.usize(..),
            };
            write(&choices[branch % choices.len()], spare, choice, out)
        }
        _ => {}
    }
}
