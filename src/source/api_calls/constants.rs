//! Works out the text that a term may stand for, into the functions that it calls and back
//! through those that call its own.
//!
//! One trial makes each choice once: of a branch, of an item, of a caller. So a group and a plural
//! that travel together stay together.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::reach::{CallEdge, Graph, InstanceId};
use super::term::{Term, TermId};
use crate::model::plural;

/// What is not told after so many steps is unknown.
const MOST_STEPS: usize = 200_000;
/// Terms within each other, through all calls.
const DEEPEST: usize = 200;

/// One way in which a function may be reached, and the texts that it then has.
pub(super) struct Outcome {
    /// One for each that was asked for. `None` if any cannot be told.
    pub texts: Option<Vec<Rc<str>>>,
    /// The calls that lead there, from the nearest outwards, as far as they mattered.
    pub callers: Vec<CallEdge>,
}

/// Each term comes with the field that is wanted of it, if any.
pub(super) fn outcomes(
    graph: &Graph,
    start: InstanceId,
    wanted: &[(TermId, Option<&'static str>)],
) -> Vec<Outcome> {
    let frames = vec![Frame { instance: start, caller: None }];
    let mut trial =
        Trial { graph, frames, entered: FxHashMap::default(), choices: Vec::new(), steps: 0 };
    let (mut found, mut waiting) = (Vec::new(), vec![Vec::new()]);
    while let Some(choices) = waiting.pop() {
        trial.choices = choices;
        let text = |(term, field): &(TermId, Option<&'static str>)| {
            trial.text(*term, 0, field.as_slice(), 0)
        };
        match wanted.iter().map(text).collect() {
            Ok(texts) => found.push(Outcome { texts: Some(texts), callers: trial.callers() }),
            Err(Stop::Unknown) => found.push(Outcome { texts: None, callers: trial.callers() }),
            Err(Stop::Never) => {}
            Err(Stop::Choose(choice, count)) => {
                let with = |taken| [&trial.choices[..], &[(choice, taken)]].concat();
                waiting.extend((0..count).rev().map(with));
            }
        }
    }
    found
}

type FrameId = usize;

struct Frame {
    instance: InstanceId,
    /// For one that was entered from a call, that call's frame and site. The others have a choice.
    caller: Option<(FrameId, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Choice {
    Branch(FrameId, TermId),
    Callee(FrameId, usize),
    Caller(FrameId),
}

enum Stop {
    Unknown,
    Never,
    /// Among so many.
    Choose(Choice, usize),
}

struct Trial<'a> {
    graph: &'a Graph,
    frames: Vec<Frame>,
    /// The frame that each choice leads to. Frames keep their numbers from trial to trial.
    entered: FxHashMap<(Choice, usize), FrameId>,
    choices: Vec<(Choice, usize)>,
    steps: usize,
}

impl<'a> Trial<'a> {
    /// `fields` lead from the term to the text, the last one first.
    fn text(
        &mut self,
        term: TermId,
        frame: FrameId,
        fields: &[&'a str],
        depth: usize,
    ) -> Result<Rc<str>, Stop> {
        self.steps += 1;
        if self.steps > MOST_STEPS || depth > DEEPEST {
            return Err(Stop::Unknown);
        }
        let (graph, depth) = (self.graph, depth + 1);
        match (graph.body(self.frames[frame].instance).terms.get(term), fields) {
            (Term::Never, _) => Err(Stop::Never),
            (Term::Text(text), []) => Ok(Rc::clone(text)),
            (Term::Field(of, name), _) => self.text(*of, frame, &[fields, &[name]].concat(), depth),
            (Term::Record(known, rest), [inner @ .., name]) => {
                match known.iter().find(|(known, _)| **known == **name) {
                    Some((_, value)) => self.text(*value, frame, inner, depth),
                    None => self.text(*rest, frame, fields, depth),
                }
            }
            (Term::OneOf(all), _) => {
                let taken = self.choose(Choice::Branch(frame, term), all.len())?;
                self.text(all[taken], frame, fields, depth)
            }
            (Term::Joined(pieces), []) => {
                let texts = pieces.iter().map(|piece| self.text(*piece, frame, &[], depth));
                Ok(texts.collect::<Result<Vec<_>, _>>()?.concat().into())
            }
            (Term::PluralOf(kind), []) => {
                Ok(plural::as_api_resource(&self.text(*kind, frame, &[], depth)?).into())
            }
            (Term::Result(site), _) => {
                let callee = self.callee(frame, *site)?;
                self.text(graph.body(self.frames[callee].instance).result, callee, fields, depth)
            }
            (Term::Parameter(index), _) => {
                let (caller, site) = self.caller(frame)?;
                let arguments = &graph.body(self.frames[caller].instance).sites[site].arguments;
                self.text(*arguments.get(*index).ok_or(Stop::Unknown)?, caller, fields, depth)
            }
            _ => Err(Stop::Unknown),
        }
    }

    fn choose(&self, choice: Choice, count: usize) -> Result<usize, Stop> {
        match (count, self.choices.iter().find(|(made, _)| *made == choice)) {
            (0, _) => Err(Stop::Unknown),
            (1, _) => Ok(0),
            (_, Some((_, taken))) => Ok(*taken),
            (_, None) => Err(Stop::Choose(choice, count)),
        }
    }

    fn enter(&mut self, choice: Choice, taken: usize, frame: Frame) -> FrameId {
        *self.entered.entry((choice, taken)).or_insert_with(|| {
            self.frames.push(frame);
            self.frames.len() - 1
        })
    }

    fn callee(&mut self, frame: FrameId, site: usize) -> Result<FrameId, Stop> {
        let (all, choice) =
            (self.graph.callees(self.frames[frame].instance, site), Choice::Callee(frame, site));
        let taken = self.choose(choice, all.len())?;
        Ok(self.enter(choice, taken, Frame { instance: all[taken], caller: Some((frame, site)) }))
    }

    fn caller(&mut self, frame: FrameId) -> Result<(FrameId, usize), Stop> {
        if let Some(known) = self.frames[frame].caller {
            return Ok(known);
        }
        let (all, choice) =
            (self.graph.callers(self.frames[frame].instance), Choice::Caller(frame));
        let taken = self.choose(choice, all.len())?;
        let edge = all[taken];
        // A function that calls itself passes on what some other call has given it.
        if self.callers().iter().filter(|known| **known == edge).count() > 1 {
            return Err(Stop::Never);
        }
        Ok((self.enter(choice, taken, Frame { instance: edge.caller, caller: None }), edge.site))
    }

    /// Those that this trial has chosen, or has had no choice of.
    fn callers(&self) -> Vec<CallEdge> {
        let (mut found, mut frame) = (Vec::new(), 0);
        loop {
            let (all, choice) =
                (self.graph.callers(self.frames[frame].instance), Choice::Caller(frame));
            let Ok(taken) = self.choose(choice, all.len()) else { return found };
            let Some(next) = self.entered.get(&(choice, taken)) else { return found };
            found.push(all[taken]);
            frame = *next;
        }
    }
}
