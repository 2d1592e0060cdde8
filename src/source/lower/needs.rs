//! What some binaries need: their calls, under the markers of the functions that lead there.

use std::path::PathBuf;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sources;
use super::marked_functions::{MarkedFunctions, Marks};
use crate::model::{Condition, Doubt, Need, Needs, ScopedMarker, SpannedMarker, UnknownCall};
use crate::source::Target;
use crate::source::api_calls::{Demand, Reach, Root, Scopes, Walk};
use crate::source::cargo::Binary;
use crate::source::cfg::Cfg;

/// A function that is reached in more ways than this is taken to be reached under what they share.
const MOST_WAYS: usize = 16;

/// Where the walk of a target starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Start<'a> {
    Binaries,
    Binary(&'a str),
    PublicFunctions,
}

/// The conditions under any of which a function is reached. With none, only ignored code reaches it.
#[derive(Clone, Default)]
struct Ways(Vec<Condition>);

impl Ways {
    /// Gives whether it is new.
    fn add(&mut self, mut way: Condition) -> bool {
        if self.0.iter().any(|known| known.is_subset(&way)) {
            return false;
        }
        if self.0.len() == MOST_WAYS {
            way.retain(|name| self.0.iter().all(|known| known.contains(name)));
        }
        self.0.retain(|known| !way.is_subset(known));
        self.0.push(way);
        true
    }

    /// On into a function with these marks.
    fn through(&self, marks: Option<&Marks>) -> Self {
        match marks {
            None => self.clone(),
            Some(marks) if marks.is_ignored => Self::default(),
            Some(marks) => Self(self.0.iter().map(|way| way | &marks.when).collect()),
        }
    }

    fn always() -> Self {
        Self(vec![Condition::new()])
    }
}

impl Sources {
    /// The names of a target's binaries.
    pub fn binaries(&self, target: &Target) -> Vec<String> {
        self.binaries_of(target).into_iter().map(|binary| binary.name).collect()
    }

    fn binaries_of(&self, target: &Target) -> Vec<Binary> {
        let package =
            target.package.as_ref().and_then(|it| self.names().packages.load(&it.dir, true).ok());
        package.map(|package| package.named_binaries(&self.names().files)).unwrap_or_default()
    }

    pub fn needs(&self, targets: &[&Target], start: Start<'_>) -> Needs {
        let mut faults = Vec::new();
        let roots = Vec::from_iter(
            targets.iter().flat_map(|target| self.roots(target, start, &mut faults)),
        );
        let walk = Walk::new(&roots, self.names());

        let mut markers = Vec::new();
        let mut modules = Vec::new();
        for root in walk.own_crates() {
            let of_crate = self.names().all_modules(root);
            markers.extend(self.markers_in(&of_crate, &mut faults));
            modules.extend_from_slice(&of_crate);
        }
        // Two crates may share a file.
        let mut seen = FxHashSet::default();
        let place = |it: &SpannedMarker| {
            it.span.as_ref().map(|span| (span.file.path.clone(), span.range.start))
        };
        markers.retain(|it| it.marker.role().is_of_rbac() && seen.insert(place(it)));
        let marked = self.marked_functions(&modules, &markers, &mut faults);

        let has_role = markers.iter().any(|it| it.marker.value()["namespace"].is_string());
        let reach = walk.reach(if has_role { Scopes::Wanted } else { Scopes::NotWanted });
        let ways = ways_to_functions(&reach, &marked);
        let mut needs = needs_of_calls(&reach, &marked, &ways);
        needs.markers = scoped(markers, &reach, &marked, &ways, start);
        needs.faults = faults.into_iter().chain(reach.faults).collect();
        needs
    }

    pub(super) fn roots(
        &self,
        target: &Target,
        start: Start<'_>,
        faults: &mut Vec<Diagnostic>,
    ) -> Vec<Root> {
        let names = self.names();
        let package =
            target.package.as_ref().map(|it| names.packages.load(&it.dir, true)).transpose();
        let package = match package.map_err(|fault| faults.push(fault)) {
            Ok(Some(package)) if start != Start::PublicFunctions => package,
            _ => return self.library_root(target).into_iter().collect(),
        };
        let mut roots = Vec::new();
        for Binary { name, root, required_features } in package.named_binaries(&names.files) {
            if matches!(start, Start::Binary(wanted) if wanted != name) {
                continue;
            }
            let is_off = |feature: &&String| {
                !feature.contains('/')
                    && matches!(names.packages.feature(&package, feature), Cfg::Off)
            };
            match required_features.iter().find(is_off) {
                Some(feature) => faults.push(not_built(&name, feature, start)),
                None => roots.push(Root::Binary(names.load_crate(
                    &package.crate_name(),
                    Some(package.clone()),
                    &root,
                ))),
            }
        }
        roots
    }

    /// Loose source may have a `main` too.
    fn library_root(&self, target: &Target) -> Option<Root> {
        let root = self.names().crate_of(*self.target_modules(target).ok()?.first()?).root;
        let has_main = !self.names().items_named(root, "main").is_empty();
        Some(if has_main { Root::Binary(root) } else { Root::Library(root) })
    }
}

fn not_built(binary: &str, feature: &str, start: Start<'_>) -> Diagnostic {
    let message = format!("the binary `{binary}` is left out, for its feature `{feature}` is off");
    let fault = Diagnostic::new(Code::UnknownPermission, message);
    match start {
        Start::Binary(_) => fault.with_help("turn that feature on"),
        _ => fault
            .with_severity(Severity::Warning)
            .with_help("turn that feature on, or name the binary that is meant"),
    }
}

/// By the numbers of the functions.
fn ways_to_functions(reach: &Reach, marked: &MarkedFunctions) -> Vec<Ways> {
    let marks =
        Vec::from_iter(reach.functions.iter().map(|it| Some(&marked.around(&it.name)?.marks)));
    let mut ways = vec![Ways::default(); reach.functions.len()];
    let mut waiting = Vec::from_iter(reach.roots.iter().map(|root| (*root, Ways::always())));
    while let Some((function, from)) = waiting.pop() {
        let new = from.through(marks[function]).0.into_iter();
        if new.filter(|way| ways[function].add(way.clone())).count() > 0 {
            waiting.extend(
                reach.functions[function].callees.iter().map(|it| (*it, ways[function].clone())),
            );
        }
    }
    ways
}

fn needs_of_calls(reach: &Reach, marked: &MarkedFunctions, ways: &[Ways]) -> Needs {
    let mut needs = Needs::default();
    let marks = |function: &usize| Some(&marked.around(&reach.functions[*function].name)?.marks);
    for call in &reach.calls {
        let outermost = call.functions.last().map_or_else(Ways::default, |it| ways[*it].clone());
        let Ways(when) =
            call.functions.iter().fold(outermost, |ways, function| ways.through(marks(function)));
        let (permission, is_certain) = match &call.demand {
            Demand::Certain(permission) => (permission, true),
            Demand::Uncertain(permission) => (permission, false),
            Demand::DerivedCrd(_) => continue,
            Demand::Unknown(verbs, doubt) => {
                let stated = call.functions.first().and_then(marks).map(|it| &it.verbs);
                // Else a call that is added later would hide behind the marker of another.
                let answers = |stated: &String| {
                    let has_verbs =
                        matches!(doubt, Doubt::Resource | Doubt::Receiver) && verbs[..] != ["*"];
                    !has_verbs || stated == "*" || verbs.contains(&stated.as_str())
                };
                let is_answered = stated.is_some_and(|all| all.iter().any(answers));
                if !is_answered && !when.is_empty() {
                    needs.unknown.push(UnknownCall {
                        verbs: verbs.clone(),
                        span: call.span.clone(),
                        doubt: doubt.clone(),
                        request: Some(call.request.clone()).filter(|it| *it != call.span),
                    });
                }
                continue;
            }
        };
        let need = |when| Need {
            permission: permission.clone(),
            is_certain,
            reaches: call.reaches,
            span: call.span.clone(),
            when,
        };
        needs.calls.extend(when.into_iter().map(need));
    }

    // A generic function has its calls once for each of its uses.
    let place = |call: &UnknownCall| {
        (call.span.visible_file().path.clone(), call.span.visible().range.start)
    };
    needs.unknown.sort_by_cached_key(place);
    needs.unknown.dedup_by(|later, earlier| {
        let is_same = later.span == earlier.span;
        if is_same {
            let new =
                Vec::from_iter(later.verbs.iter().filter(|verb| !earlier.verbs.contains(verb)));
            earlier.verbs.extend(new);
        }
        is_same
    });
    needs
}

/// A marker on a function counts whenever that function is reached.
fn scoped(
    markers: Vec<SpannedMarker>,
    reach: &Reach,
    marked: &MarkedFunctions,
    ways: &[Ways],
    start: Start<'_>,
) -> Vec<ScopedMarker> {
    let mut reached: FxHashMap<(PathBuf, usize), Ways> = FxHashMap::default();
    for (function, ways) in reach.functions.iter().zip(ways) {
        if let Some(marked) = marked.around(&function.name) {
            let all = reached.entry(marked.id()).or_default();
            for way in &ways.0 {
                all.add(way.clone());
            }
        }
    }
    let scope = |spanned: SpannedMarker| {
        let function = spanned.span.as_ref().and_then(|span| marked.around(span));
        let Ways(when) = match function {
            Some(function) if let Some(ways) = reached.get(&function.id()) => ways.clone(),
            // It is another binary's.
            Some(function) if function.awaits && matches!(start, Start::Binary(_)) => return None,
            function => Ways::always().through(function.map(|it| &it.marks)),
        };
        let is_reached = function.is_some_and(|it| reached.contains_key(&it.id()));
        Some(ScopedMarker {
            spanned,
            when,
            function: function.map(|it| it.extent.clone()),
            is_reached,
        })
    };
    markers.into_iter().filter_map(scope).collect()
}

/// With no walk, only the function that a marker stands on says when it counts.
pub(super) fn scoped_by_function(
    markers: Vec<SpannedMarker>,
    marked: &MarkedFunctions,
) -> Vec<ScopedMarker> {
    let scope = |spanned: SpannedMarker| {
        let function = spanned.span.as_ref().and_then(|span| marked.around(span));
        let Ways(when) = Ways::always().through(function.map(|it| &it.marks));
        ScopedMarker {
            spanned,
            when,
            function: function.map(|it| it.extent.clone()),
            is_reached: false,
        }
    };
    markers.into_iter().map(scope).collect()
}
