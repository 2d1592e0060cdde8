//! From a rule's text to a checked expression, and on to a program.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};

use super::checker::{self, Checked};
use super::decl::Decl;
use super::run::{Program, Stop};
use super::types::Type;
use super::{Fault, ast, literals};
use crate::cursor::JsonCursor;
use crate::schema::{Keyword, StructuralSchema};
use crate::{KubernetesVersion, paths};

/// A rule that is ready to run.
pub(crate) struct Rule {
    pub text: String,
    pub program: Result<Program, Diagnostic>,
    pub is_old_optional: bool,
    pub message: String,
    pub message_program: Option<Program>,
    pub field_path: Vec<String>,
}

/// `text` is one of the expressions of `rule`.
pub(super) fn expression<'a>(
    text: &str,
    rule: &JsonCursor<'a>,
    decl: &Decl<'a>,
    wanted: &Type<'a>,
    version: KubernetesVersion,
) -> Result<Checked<'a>, Fault> {
    let checked = checker::check(ast::parse(text)?, decl, rule.sets("optionalOldSelf"), version)?;
    literals::check(&checked, version)?;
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

impl Rule {
    pub fn all_of(
        schema: StructuralSchema<'_>,
        is_resource: bool,
        version: KubernetesVersion,
    ) -> Vec<Self> {
        let schema = JsonCursor::root(schema.0);
        let decl = Decl::of(&schema, is_resource);
        let compile = |rule: JsonCursor<'_>| {
            let program =
                |key, wanted| program(rule.text_of(key), &rule, decl.as_ref(), &wanted, version);
            Self {
                text: Vec::from_iter(rule.text_of("rule").split_whitespace()).join(" "),
                program: program("rule", Type::Bool),
                is_old_optional: rule.sets("optionalOldSelf"),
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
}

fn program<'a>(
    text: &str,
    rule: &JsonCursor<'a>,
    decl: Option<&Decl<'a>>,
    wanted: &Type<'a>,
    version: KubernetesVersion,
) -> Result<Program, Diagnostic> {
    let fault = |cause: &str| {
        Diagnostic::new(Code::CelType, cause).with_help("run `crdgen lint` on the API")
    };
    let decl = decl.ok_or_else(|| fault("its value has no type"))?;
    let checked = expression(text, rule, decl, wanted, version).map_err(|fault| fault.finding)?;
    Program::new(&checked).map_err(|stop| match stop {
        Stop::Error(cause) => fault(&cause),
        Stop::Unsupported(cause) => fault(cause),
        Stop::OverCost => fault("it costs too much"),
    })
}
