//! What each function adds to the estimate, and how large its result may be.

use super::ast::{Expr, Kind, Literal};
use super::cost::{Contents, Estimator, Size, UNKNOWN, sum};
use super::functions::Overload;
use super::types::Type;
use crate::Feature;

/// Passing over a string costs a tenth for each byte.
pub(super) const PASS: f64 = 0.1;

/// What a function that makes a list adds: one for the call, and ten for the list.
pub(super) const NEW_LIST: u64 = 11;

pub(super) fn scale(size: u64, factor: f64) -> u64 {
    (size as f64 * factor).ceil() as u64
}

/// By the lengths of the text and of the regular expression.
pub(super) fn search(text: u64, regex: u64) -> u64 {
    scale(text.saturating_add(1), PASS).saturating_mul(scale(regex, 0.25))
}

/// The size of `text` with each `old` replaced by `new`.
fn replaced(text: Size, old: Size, new: Size) -> Size {
    let most = match old.least {
        0 => text.most.saturating_add(1).saturating_mul(new.most).saturating_add(text.most),
        least if new.most <= least => text.most,
        least => text.most.div_ceil(least).saturating_mul(new.most),
    };
    Size::up_to(most)
}

/// What a list extension goes through, and the cost of each step. The server takes the first for
/// the size of the result too, even where it is a square.
fn new_list(overload: &Overload, args: &[Expr], sizes: &[Size]) -> (u64, f64) {
    let literal = |index: usize, otherwise: u64| match args.get(index).map(|arg| &arg.kind) {
        Some(Kind::Literal(Literal::Int(number))) => u64::try_from(*number).unwrap_or(0),
        _ => otherwise,
    };
    let (length, last) = (sizes[0].most, args.len() - 1);
    match overload.function {
        "lists.range" => (literal(0, u64::MAX), 1.0),
        "slice" => (literal(2, length).wrapping_sub(literal(1, 0)), 1.0),
        "flatten" if last == 1 => (length, literal(1, u64::MAX) as f64),
        "flatten" | "reverse" => (length, 1.0),
        _ => {
            let keys = overload.argument(last);
            let has_text = matches!(&keys, Some(Type::List(key)) if matches!(**key, Type::String | Type::Bytes));
            (sizes[last].most.saturating_pow(2), if has_text { 2.0 + PASS } else { 2.0 })
        }
    }
}

impl<'e> Estimator<'e, '_> {
    pub(super) fn call(&mut self, expr: &Expr, written: &'e [Expr]) -> u64 {
        let overloads = self.checked.overloads.get(&expr.id).map_or(&[][..], Vec::as_slice);
        // In `sets.contains(a, b)`, `sets` is no argument.
        let args = overloads
            .first()
            .map_or(written, |overload| &written[written.len() - overload.arity()..]);
        let is_method = overloads.first().is_some_and(Overload::is_method);
        let (mut costs, mut sizes) = (vec![0; args.len()], vec![UNKNOWN; args.len()]);
        // The order decides which of two paths that share a step counts.
        for index in (usize::from(is_method)..args.len()).chain(is_method.then_some(0)) {
            costs[index] = self.cost(&args[index]);
            sizes[index] = self.size(&args[index]);
        }
        if !self.tracks_sizes() {
            // The sizes were then read only once all the paths were laid.
            sizes = args.iter().map(|arg| self.size(arg)).collect();
        }
        let inner = match (overloads.first().map(|overload| overload.function), &costs[..]) {
            (Some("_?_:_"), [test, yes, no]) => test.saturating_add(*yes.max(no)),
            _ => sum(costs),
        };
        let (mut of_call, mut result): (u64, Option<Size>) =
            (u64::from(overloads.is_empty()), None);
        for overload in overloads {
            let (cost, size) = self.overload(expr, overload, args, &sizes);
            of_call = of_call.max(cost);
            result = size.into_iter().chain(result).reduce(Size::or);
            if let ("_[_]", Some(container @ (Type::List(_) | Type::Map(..)))) =
                (overload.function, overload.argument(0))
            {
                result = self.contents(&args[0]).map(|contents| contents.values);
                self.known(expr).path = self
                    .known(&args[0])
                    .path
                    .then(if matches!(container, Type::List(_)) { "@items" } else { "@values" });
            }
            if self.tracks_sizes() {
                result = result.or_else(|| self.size_if_known(expr));
            }
        }
        self.known(expr).size = result;
        inner.saturating_add(of_call)
    }

    fn size_pieces(&mut self, list: &Expr, text: Size) {
        if self.release.has(Feature::SizedParts) {
            self.known(list).contents = Some(Contents::of_list(Size::up_to(text.most)));
        }
    }

    /// The size of a list's items, as far as the schema gives it.
    fn item_size(&mut self, list: &Expr) -> Size {
        let mut steps = self.known(list).path.steps();
        if !steps.is_empty() {
            steps.push("@items".to_owned());
        }
        self.size_at(&steps).unwrap_or(UNKNOWN)
    }

    fn overload(
        &mut self,
        expr: &Expr,
        overload: &Overload,
        args: &[Expr],
        sizes: &[Size],
    ) -> (u64, Option<Size>) {
        let size = |index: usize| sizes.get(index).copied().unwrap_or(UNKNOWN);
        let pass = |index: usize| scale(size(index).most, PASS);
        let takes = |index: usize, ty: Type<'_>| overload.argument(index) == Some(ty);
        let takes_text = takes(0, Type::String) || takes(0, Type::Bytes);
        let first = args.first().map_or(&Type::Dyn, |arg| self.checked.type_of(arg));
        let cost = match overload.function {
            "_&&_" | "_||_" => 0,
            "_?_:_" => {
                self.known(expr).contents =
                    Contents::either(self.contents(&args[1]), self.contents(&args[2]));
                return (0, Some(size(1).or(size(2))));
            }
            "dyn" if self.tracks_sizes() => {
                self.known(expr).contents = self.contents(&args[0]);
                return (1, self.size_if_known(&args[0]));
            }
            "_+_" if takes_text || matches!(overload.argument(0), Some(Type::List(_))) => {
                let contents = Contents::either(self.contents(&args[0]), self.contents(&args[1]));
                self.known(expr).contents = contents.or(self.known(expr).contents);
                let both = Size {
                    least: size(0).least.saturating_add(size(1).least),
                    most: size(0).most.saturating_add(size(1).most),
                };
                return (if takes_text { scale(both.most, PASS) } else { 1 }, Some(both));
            }
            "_==_"
                if let Type::Opaque(name) = first
                    && first == self.checked.type_of(&args[1])
                    && self.release.has(Feature::CheapLibraryEquality) =>
            {
                match *name {
                    "Format" => scale(64, PASS),
                    "URL" => self.size_if_known(&args[1]).map_or(1, |size| scale(size.most, PASS)),
                    _ => 1,
                }
            }
            "_==_" | "_!=_" => pass(0).min(pass(1)),
            "_<_" | "_<=_" | "_>_" | "_>=_" if takes_text => pass(0).min(pass(1)),
            "@in" if matches!(overload.argument(1), Some(Type::List(_))) => {
                scale(size(1).most, 1.0)
            }
            "startsWith" | "endsWith" => pass(1),
            "contains" => pass(0).saturating_mul(pass(1)),
            "matches"
                if overload.is_method() || self.release.enforces(Feature::CostedGlobalMatches) =>
            {
                search(size(0).most, size(1).most)
            }
            "find" | "findAll" => {
                if overload.function == "findAll" {
                    self.size_pieces(expr, size(0));
                }
                return (search(size(0).most, size(1).most), Some(Size::up_to(size(0).most)));
            }
            "bytes" if takes(0, Type::String) => {
                return (pass(0), Some(Size::up_to(size(0).most.wrapping_mul(4))));
            }
            "string" if takes(0, Type::Bytes) => return (pass(0), Some(Size::up_to(size(0).most))),
            "strings.quote" => {
                return (pass(0), Some(Size::up_to(size(0).most.wrapping_mul(2).wrapping_add(2))));
            }
            "url" if !self.release.has(Feature::CheapLibraryEquality) => pass(0),
            name @ ("getScheme" | "getHost" | "getHostname" | "getPort" | "getEscapedPath"
            | "getQuery")
                if self.release.has(Feature::SizedParts) =>
            {
                // An escape is three bytes for one.
                let growth = if name == "getEscapedPath" { 3 } else { 1 };
                return (1, Some(Size::up_to(size(0).most.saturating_mul(growth))));
            }
            "distinct" | "flatten" | "lists.range" | "reverse" | "slice" | "sort" | "sortBy" => {
                let (length, factor) = new_list(overload, args, sizes);
                return (sum([scale(length, factor), NEW_LIST]), Some(Size::up_to(length)));
            }
            "includes" if first.parameters().is_empty() => size(0).most,
            "url" | "lowerAscii" | "upperAscii" | "substring" | "trim" => {
                return (pass(0), Some(size(0)));
            }
            "replace" => {
                return (
                    scale(size(0).most, 2.0 * PASS),
                    Some(replaced(size(0), size(1), size(2))),
                );
            }
            "split" => {
                let pieces = match args.get(2).map(|arg| &arg.kind) {
                    Some(Kind::Literal(Literal::Int(most))) => *most as u64,
                    _ => size(0).most,
                };
                self.size_pieces(expr, size(0));
                return (scale(size(0).most, 2.0 * PASS), Some(Size::up_to(pieces)));
            }
            "join" => {
                let items = if first.parameters().is_empty() {
                    0
                } else {
                    size(0).most.saturating_mul(self.item_size(&args[0]).most)
                };
                let joints = sizes
                    .get(1)
                    .map_or(0, |joint| joint.most.saturating_mul(size(0).most.saturating_sub(1)));
                return (
                    scale(items.saturating_add(joints), PASS),
                    Some(Size::up_to(items.saturating_add(joints))),
                );
            }
            "isSorted" | "sum" | "max" | "min" | "indexOf" | "lastIndexOf" | "includes" => {
                match first.parameters().first() {
                    Some(Type::String | Type::Bytes) => size(0).most.saturating_mul(
                        scale(self.item_size(&args[0]).most, PASS).saturating_add(1),
                    ),
                    Some(_) => size(0).most,
                    None => pass(0),
                }
            }
            "sets.contains" | "sets.intersects" => {
                scale(size(0).most.saturating_mul(size(1).most), 1.0).saturating_add(1)
            }
            "sets.equivalent" => {
                scale(size(0).most.saturating_mul(size(1).most), 2.0).saturating_add(1)
            }
            "format" | "cidr" | "isIP" | "isCIDR" | "quantity" | "isQuantity" | "semver"
            | "isSemver" => pass(0),
            "ip" if !overload.is_method() => pass(0),
            "ip.isCanonical" => scale(size(0).most, 2.0 * PASS),
            name @ ("containsIP" | "containsCIDR") => sum([
                if name == "containsIP" { 4 } else { 7 },
                if takes(1, Type::String) { pass(1) } else { 0 },
            ]),
            "validate" => scale(pass(1), 32.0),
            _ => 1,
        };
        (cost, None)
    }
}
