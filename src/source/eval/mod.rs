//! Runs checked bodies: constants, defaults and hand-written schemas.
//!
//! It knows a small, pure part of Rust. On anything else it stops and says where, so a result
//! is either exact or absent. Most of std is not here but in `builtin_crates/`, as Rust that this runs.

mod deserialize;
mod expr;
mod format;
mod native;
mod number;
mod pattern;
mod samples;
mod serialize;
mod structural;
mod text;
mod value;

use std::cell::Cell;
use std::sync::Arc;

use crdgen_base::limits::EVALUATION_STEPS;
use serde_json::Value as Json;
pub(super) use value::{Slot, Value};

use super::lookup::Cause;
use super::types::body::{Body, Callee, Function, LabelId};
use super::types::{Instance, Program, Ty};

/// What `subschema_for` asks of the schema builder.
pub(super) type SchemaOf<'a> = &'a dyn Fn(&Ty, &Ty) -> Json;

pub(super) struct Interpreter<'a> {
    program: &'a Program,
    schema_of: Option<SchemaOf<'a>>,
    steps: Cell<usize>,
    key_order: Cell<KeyOrder>,
}

/// How code walks a `serde_json::Map` in a build that may keep the order of insertion, which is not known here.
#[derive(Clone, Copy, PartialEq)]
enum KeyOrder {
    /// It stops.
    Refused,
    /// It has walked none yet.
    Unused,
    Sorted,
    Reversed,
}

/// What ends the evaluation of an expression early.
enum Exit {
    Break(LabelId, Value),
    Stop(Box<Cause>),
}

type Outcome<T = Value> = Result<T, Cause>;

/// The variables of one call.
struct Frame<'a> {
    body: &'a Arc<Body>,
    locals: Vec<Option<Slot>>,
}

impl From<Cause> for Exit {
    fn from(cause: Cause) -> Self {
        Self::Stop(Box::new(cause))
    }
}

fn order_matters() -> Cause {
    Cause::new(
        "it depends on the order of a JSON object's keys, and the build may turn on serde_json's `preserve_order`",
    )
}

pub(super) fn evaluate_const(program: &Program, body: Body) -> Outcome<i128> {
    match Interpreter::new(program).run(&Arc::new(body), Vec::new())? {
        Value::Bool(flag) => Ok(flag.into()),
        Value::Char(character) => Ok(u32::from(character).into()),
        value => value.int(),
    }
}

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self {
            program,
            schema_of: None,
            steps: Cell::new(0),
            key_order: Cell::new(KeyOrder::Refused),
        }
    }

    pub fn with_schemas(self, schema_of: SchemaOf<'a>) -> Self {
        Self { schema_of: Some(schema_of), ..self }
    }

    /// What `run` gives, if `is_same` finds that the order of a map's keys has no bearing on it.
    pub fn in_any_key_order(
        &self,
        run: impl Fn() -> Outcome<Json>,
        is_same: fn(&Json, &Json) -> bool,
    ) -> Outcome<Json> {
        self.key_order.set(KeyOrder::Unused);
        let result = run()?;
        let has_walked = self.key_order.replace(KeyOrder::Reversed) == KeyOrder::Sorted;
        if has_walked && !is_same(&result, &run()?) { Err(order_matters()) } else { Ok(result) }
    }

    fn walks_keys_backwards(&self) -> Outcome<bool> {
        match self.key_order.get() {
            _ if !self.program.names.packages.may_preserve_json_order() => Ok(false),
            KeyOrder::Refused => Err(order_matters()),
            KeyOrder::Reversed => Ok(true),
            KeyOrder::Unused | KeyOrder::Sorted => {
                self.key_order.set(KeyOrder::Sorted);
                Ok(false)
            }
        }
    }

    /// Work on many items or on long text counts for as many steps, which bounds memory too.
    fn spend(&self, steps: usize) -> Outcome<()> {
        self.steps.set(self.steps.get().saturating_add(steps));
        match self.steps.get() > EVALUATION_STEPS {
            true => Err(Cause::new(format!("it takes more than {EVALUATION_STEPS} steps"))),
            false => Ok(()),
        }
    }

    fn nested<T, E: From<Cause>>(&self, step: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        self.spend(1)?;
        self.program.nested(step)
    }

    pub fn run(&self, body: &Arc<Body>, arguments: Vec<Value>) -> Outcome {
        self.enter(&body.function, arguments, Frame { body, locals: vec![None; body.locals] })
    }

    /// Runs a body, and serializes its result.
    pub fn run_to_json(&self, body: &Arc<Body>, arguments: Vec<Value>) -> Outcome<Json> {
        self.to_json(&Slot::new(self.run(body, arguments)?), &body.result)
    }

    fn enter(&self, function: &Function, arguments: Vec<Value>, mut frame: Frame<'_>) -> Outcome {
        self.spend(frame.locals.len() / 16)?;
        let bind_and_run = || -> Result<Value, Exit> {
            for (pattern, argument) in function.parameters.iter().zip(arguments) {
                self.matches(pattern, &Slot::new(argument), &mut frame)?;
            }
            self.value(&function.value, &mut frame)
        };
        match bind_and_run() {
            Ok(value) => Ok(value),
            Err(Exit::Break(label, value)) if label == function.label => Ok(value),
            Err(Exit::Break(..)) => Err(Cause::new("it jumps out of the function")),
            Err(Exit::Stop(cause)) => Err(*cause),
        }
    }

    fn call(&self, callee: &Callee, arguments: Vec<Value>) -> Outcome {
        match self.program.instance(callee)? {
            Instance::Body(body) => self.run(&body, arguments),
            Instance::Native { name, parameters, result } => self.native(&native::Call {
                name: &name,
                generics: &callee.args,
                parameters: &parameters,
                result: &result,
                arguments,
            }),
        }
    }

    /// Calls a method of one of std's traits. `args` are the trait's generic arguments.
    fn call_trait(
        &self,
        of_trait: &'static str,
        method: &str,
        args: &[&Ty],
        arguments: Vec<Value>,
    ) -> Outcome {
        let args = args.iter().map(|ty| (*ty).clone()).collect();
        self.call(&self.program.method(self.program.std(of_trait), method, args), arguments)
    }

    pub fn default_of(&self, ty: &Ty) -> Outcome {
        self.call_trait("Default", "default", &[ty], Vec::new())
    }
}
