//! From a rule's text to a checked expression, and on to a program.

use std::collections::HashMap;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::ast::{self, Expr};
use super::checker::{self, Checked};
use super::decl::Decl;
use super::run::{Program, Stop};
use super::types::Type;
use super::{Fault, literals};
use crate::cursor::JsonCursor;
use crate::object::Compiler;
use crate::paths;
use crate::schema::Keyword;

/// Rules by their text. Many fields share a type, and with it its rules.
#[derive(Default)]
pub(crate) struct Parsed(HashMap<String, Result<Rc<Expr>, Fault>>);

/// A rule that is ready to run.
pub(crate) struct Rule {
    pub text: String,
    pub program: Result<Program, Diagnostic>,
    pub is_old_optional: bool,
    pub message: String,
    pub message_program: Option<Program>,
    pub field_path: Vec<String>,
}

impl Compiler {
    pub(super) fn expression<'a>(
        &mut self,
        text: &str,
        decl: &Decl<'a>,
        is_old_optional: bool,
        wanted: &Type<'a>,
    ) -> Result<Checked<'a>, Fault> {
        let parsed =
            self.parsed.0.entry(text.to_owned()).or_insert_with(|| ast::parse(text).map(Rc::new));
        let checked = checker::check(parsed.clone()?, decl, is_old_optional, self.version)?;
        literals::check(&checked, self.version)?;
        let given = checked.type_of(&checked.expr);
        if given == wanted {
            return Ok(checked);
        }
        let help = match given {
            Type::Dyn => format!("convert it, as in `{wanted}(...)`"),
            _ => format!("make it give a {wanted}"),
        };
        let message = format!("this gives {given}, where the server wants {wanted}");
        Err(Fault::new(Code::CelType, &(0..text.len()), message, help))
    }

    pub fn rules(&mut self, schema: &JsonCursor<'_>, is_resource: bool) -> Vec<Rule> {
        let compile = |rule: JsonCursor<'_>| {
            let (decl, is_old_optional) =
                (Decl::of(schema, is_resource), rule.sets("optionalOldSelf"));
            let mut program = |key, wanted| {
                self.program(rule.text_of(key), decl.as_ref(), is_old_optional, &wanted)
            };
            Rule {
                text: Vec::from_iter(rule.text_of("rule").split_whitespace()).join(" "),
                program: program("rule", Type::Bool),
                is_old_optional,
                message: rule.text_of("message").trim().to_owned(),
                message_program: match rule.sets("messageExpression") {
                    true => program("messageExpression", Type::String).ok(),
                    false => None,
                },
                field_path: paths::names(rule.text_of("fieldPath")),
            }
        };
        schema.list(Keyword::Validations).into_iter().map(compile).collect()
    }

    fn program<'a>(
        &mut self,
        text: &str,
        decl: Option<&Decl<'a>>,
        is_old_optional: bool,
        wanted: &Type<'a>,
    ) -> Result<Program, Diagnostic> {
        let fault = |cause: &str| {
            Diagnostic::new(Code::CelType, cause).with_help("run `crdgen lint` on the API")
        };
        let decl = decl.ok_or_else(|| fault("its value has no type"))?;
        let checked =
            self.expression(text, decl, is_old_optional, wanted).map_err(|fault| fault.finding)?;
        Program::new(&checked).map_err(|stop| match stop {
            Stop::Error(cause) => fault(&cause),
            Stop::Unsupported(cause) => fault(cause),
            Stop::OverCost => fault("it costs too much"),
        })
    }
}
