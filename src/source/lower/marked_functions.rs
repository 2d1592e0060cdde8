//! Finds the function that a marker of RBAC stands on or in.

use std::path::PathBuf;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_check::json::{list, text};
use crdgen_markers::Role;
use rustc_hash::FxHashMap;

use super::Sources;
use crate::model::{Condition, SpannedMarker};
use crate::source::names::{Item, ModId};
use crate::source::syntax::lex::has_word;
use crate::source::syntax::skim::ItemKind;

/// What the markers on one function say. The call of a macro stands for the functions that it makes.
#[derive(Default)]
pub(super) struct Marks {
    pub when: Condition,
    pub is_ignored: bool,
    /// Those of its rules.
    pub verbs: Vec<String>,
}

pub(super) struct MarkedFunction {
    /// With the comments above it.
    pub extent: Span,
    /// Whether it does any work, unlike one that is only there to hold markers.
    pub awaits: bool,
    pub marks: Marks,
}

/// By file, in the order of the text.
#[derive(Default)]
pub(super) struct MarkedFunctions(FxHashMap<PathBuf, Vec<MarkedFunction>>);

impl MarkedFunctions {
    pub fn around(&self, place: &Span) -> Option<&MarkedFunction> {
        let all = self.0.get(&place.visible_file().path)?;
        let start = place.visible().range.start;
        all.get(all.partition_point(|it| it.extent.range.end <= start))
            .filter(|it| it.extent.range.contains(&start))
    }
}

impl MarkedFunction {
    pub fn id(&self) -> (PathBuf, usize) {
        (self.extent.file.path.clone(), self.extent.range.start)
    }
}

impl Sources {
    /// `markers` are those of `modules`, in the order of each file's text.
    pub(super) fn marked_functions(
        &self,
        modules: &[ModId],
        markers: &[SpannedMarker],
        faults: &mut Vec<Diagnostic>,
    ) -> MarkedFunctions {
        let mut by_file: FxHashMap<&PathBuf, Vec<Rc<Item>>> = FxHashMap::default();
        let of_rbac = markers.iter().filter(|it| it.marker.role().is_of_rbac());
        let placed = Vec::from_iter(of_rbac.filter_map(|it| Some((it, it.span.as_ref()?))));
        by_file.extend(placed.iter().map(|(_, span)| (&span.file.path, Vec::new())));
        for function in
            modules.iter().filter(|_| !placed.is_empty()).flat_map(|it| self.functions_in(*it))
        {
            by_file
                .get_mut(&function.file.path)
                .into_iter()
                .for_each(|all| all.push(Rc::clone(&function)));
        }
        by_file.values_mut().for_each(|all| all.sort_by_key(|function| function.raw.range.start));

        let mut found = MarkedFunctions::default();
        for (spanned, span) in placed {
            let (all, start) = (&by_file[&span.file.path], span.range.start);
            let next = all.get(all.partition_point(|function| function.raw.range.end <= start));
            let function = next.filter(|function| function.raw.lead <= start);
            let is_above = function.is_some_and(|function| start < function.raw.attributes_end);
            match function {
                Some(function) if is_above || spanned.marker.role() == Role::Rbac => {
                    found.add(function, spanned)
                }
                _ if spanned.marker.role() == Role::Rbac => {}
                _ => faults.push(
                    spanned
                        .diagnose(Code::MisplacedMarker, "this marker stands on no function")
                        .with_help(
                            "put it above a function or a method that is not inside another",
                        ),
                ),
            }
        }
        found
    }

    fn functions_in(&self, module: ModId) -> Vec<Rc<Item>> {
        let mut found = Vec::new();
        for item in
            self.names().items_of(module).iter().filter(|item| item.file.expanded_from.is_none())
        {
            match item.raw.kind {
                ItemKind::Impl | ItemKind::Trait => {
                    found.extend(self.names().members(item).iter().cloned())
                }
                _ => found.push(Rc::clone(item)),
            }
        }
        // A macro such as `cfg_if!` leaves its functions where they stand.
        let holds_functions = |call: &Item, all: &[Rc<Item>]| {
            all.iter().any(|it| {
                it.raw.kind == ItemKind::Fn
                    && it.position == call.position
                    && it.id != call.id
                    && it.owner.is_none()
            })
        };
        let is_function = |item: &&Rc<Item>| match item.raw.kind {
            ItemKind::MacroCall => item.owner.is_some() || !holds_functions(item, &found),
            kind => kind == ItemKind::Fn,
        };
        found.iter().filter(is_function).cloned().collect()
    }
}

impl MarkedFunctions {
    fn add(&mut self, function: &Item, spanned: &SpannedMarker) {
        let extent = Span::new(&function.file, function.raw.lead..function.raw.range.end);
        let all = self.0.entry(function.file.path.clone()).or_default();
        if all.last().is_none_or(|last| last.extent != extent) {
            all.push(MarkedFunction {
                extent,
                awaits: has_word(function.code(), "await"),
                marks: Marks::default(),
            });
        }
        let Some(MarkedFunction { marks, .. }) = all.last_mut() else { return };
        match spanned.marker.role() {
            Role::RbacWhen => marks.when.extend(spanned.marker.value().as_str().map(str::to_owned)),
            Role::RbacIgnore => marks.is_ignored = true,
            _ => marks.verbs.extend(
                list(&spanned.marker.value()["verbs"]).iter().map(|it| text(it).to_owned()),
            ),
        }
    }
}
