//! Which values are futures. Only that tells an `Api`'s `get` from a map's, and an async method
//! from its namesakes, where the receiver's type is not known.

use super::method::Call;
use super::{Inference, Usage, Value};
use crate::source::api_calls::ty::{Head, Ty};

/// The receiver of each is a future if its result is one.
const ADAPTERS: [&str; 24] = [
    "map",
    "map_ok",
    "map_err",
    "and_then",
    "or_else",
    "then",
    "inspect",
    "inspect_ok",
    "inspect_err",
    "err_into",
    "unwrap_or_else",
    "boxed",
    "fuse",
    "instrument",
    "in_current_span",
    "boxed_local",
    "shared",
    "catch_unwind",
    "into_stream",
    "timeout",
    "with_current_subscriber",
    "with_cancellation_token",
    "context",
    "with_context",
];

/// These make a future of a builder or a stream, as in `list(prefix).send().await`.
const ENDINGS: [&str; 7] =
    ["send", "execute", "call", "next", "try_next", "collect", "try_collect"];

/// What becomes of a method's receiver, given what becomes of its result.
pub(super) fn usage_of_receiver(method: &str, of_result: Usage) -> Usage {
    match method {
        "remote_handle" | "now_or_never" => Usage::Awaited,
        _ if ADAPTERS.contains(&method) => of_result,
        _ if of_result == Usage::Awaited && !ENDINGS.contains(&method) => Usage::Adapted,
        _ => Usage::Consumed,
    }
}

pub(super) fn usage_of_arguments(function: &str) -> Usage {
    match function {
        "timeout" | "join" | "try_join" | "block_on" => Usage::Awaited,
        _ => Usage::Passed,
    }
}

/// Futures that are awaited away from where they are made.
#[derive(Default)]
pub(super) struct Deferred {
    /// The types of awaited variables, and of what is given to the functions that run futures.
    pub awaited: Vec<Ty>,
    /// Calls on unknown values that are requests only if their results are futures.
    pub suspects: Vec<Call>,
}

impl Inference<'_> {
    /// Notes the futures that a call runs. A method's receiver is the first of `arguments`.
    pub(super) fn note_futures(&mut self, function: &str, arguments: &[Value]) {
        let runs_futures = matches!(
            function,
            "join_all" | "try_join_all" | "buffered" | "buffer_unordered" | "retry"
        );
        let holder = arguments.first().filter(|_| runs_futures);
        self.deferred.awaited.extend(holder.map(|it| it.ty.clone()));
    }

    /// For when all types are settled.
    pub(super) fn suspect_deferred(&mut self) {
        let Deferred { awaited, suspects } = std::mem::take(&mut self.deferred);
        let futures = Vec::from_iter(awaited.iter().map(|ty| self.future_in(ty)));
        for call in suspects {
            let result = self.table.shallow(&call.result.ty);
            if result.head().is_none() && futures.contains(&result) {
                self.suspect_request(&Call { usage: Usage::Awaited, ..call });
            }
        }
    }

    /// The item of a list or the result of a closure, and any other type itself.
    fn future_in(&self, ty: &Ty) -> Ty {
        match self.table.shallow(ty) {
            Ty::Of(Head::Many | Head::Function, args) => self.table.shallow(&args[args.len() - 1]),
            future => future,
        }
    }
}
