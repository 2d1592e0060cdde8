//! CEL expressions, with the macros that Kubernetes adds expanded as the server expands them.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use cel::common::ast::{self as parsed, EntryExpr, IdedExpr, LiteralValue, SourceInfo};
use crdgen_base::diagnostic::Code;

use super::Fault;

/// The variable in which a comprehension gathers its result.
pub(super) const RESULT: &str = "@result";

#[derive(Clone)]
pub(super) struct Expr {
    /// Unique in its tree, but for the copies that a macro makes.
    pub id: usize,
    /// The bytes of its name, operator or literal.
    pub part: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone)]
pub(super) enum Kind {
    Literal(Literal),
    Name(String),
    Select {
        operand: Box<Expr>,
        field: String,
        is_test: bool,
    },
    /// A method's target is its first argument.
    Call {
        function: String,
        is_method: bool,
        args: Vec<Expr>,
    },
    /// Each item, and whether it is marked `?`.
    List(Vec<(Expr, bool)>),
    Map(Vec<(Expr, Expr, bool)>),
    Fold(Box<Fold>),
}

#[derive(Clone, PartialEq)]
pub(super) enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(String),
    Bytes(Vec<u8>),
}

#[derive(Clone)]
pub(super) struct Fold {
    pub range: Expr,
    pub variable: String,
    /// With a second variable, the first is the index or the key.
    pub second: Option<String>,
    pub result_name: String,
    pub initial: Expr,
    pub condition: Expr,
    pub step: Expr,
    pub result: Expr,
}

impl Expr {
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Literal(_) | Kind::Name(_) => Vec::new(),
            Kind::Select { operand, .. } => vec![operand],
            Kind::Call { args, .. } => args.iter().collect(),
            Kind::List(items) => items.iter().map(|(item, _)| item).collect(),
            Kind::Map(entries) => entries.iter().flat_map(|(key, value, _)| [key, value]).collect(),
            Kind::Fold(fold) => {
                vec![&fold.range, &fold.initial, &fold.condition, &fold.step, &fold.result]
            }
        }
    }

    pub fn string(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(Literal::String(text)) => Some(text),
            _ => None,
        }
    }
}

/// Many fields share a type, and with it its rules. So do the versions of a kind, and the two sides
/// of a diff.
pub(super) fn parse(text: &str) -> Result<Arc<Expr>, Fault> {
    /// An editor's rules change without end.
    const MOST_KEPT: usize = 4096;
    static PARSED: Mutex<BTreeMap<String, Arc<Expr>>> = Mutex::new(BTreeMap::new());

    let parsed = || PARSED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = parsed().get(text) {
        return Ok(Arc::clone(known));
    }
    let expr = Arc::new(parse_anew(text)?);
    let mut kept = parsed();
    if kept.len() >= MOST_KEPT {
        kept.clear();
    }
    kept.insert(text.to_owned(), Arc::clone(&expr));
    Ok(expr)
}

/// The parser builds its tables as it meets each form, which takes a fifth of a small run. An idle
/// thread can do that ahead.
pub fn warm_up_parser() {
    parse("!has(self.a) || self.b.all(c, c.d() <= 1 && c == 'e')").ok();
}

fn parse_anew(text: &str) -> Result<Expr, Fault> {
    // The server's own parser stops at as many characters.
    if text.chars().count() > crdgen_base::limits::RULE_CHARACTERS {
        let message =
            format!("this is longer than {} characters", crdgen_base::limits::RULE_CHARACTERS);
        return Err(Fault::new(Code::CelSyntax, &(0..0), message, "split it into several rules"));
    }
    let parser = cel::parser::Parser::new().enable_optional_syntax(true).max_recursion_depth(250);
    let (tree, source) = parser.parse_with_source_info(text).map_err(|errors| {
        let (line, column) = errors.errors.first().map_or((1, 1), |error| error.pos);
        let start: usize = text
            .split_inclusive('\n')
            .take(usize::try_from(line - 1).unwrap_or(0))
            .map(str::len)
            .sum();
        let at = text[start..]
            .char_indices()
            .nth(usize::try_from(column - 1).unwrap_or(0))
            .map_or(text.len(), |(at, _)| start + at);
        let cause = errors
            .errors
            .first()
            .map_or("", |error| error.msg.trim_start_matches("Syntax error: "));
        let cause = cause.split(" expecting").next().unwrap_or(cause);
        let cause = if cause.contains("Recursion limit") { "it nests too deep" } else { cause };
        let help =
            "fix the syntax; a field named `in` is spelt `__in__`, and `has()` takes only `a.b`";
        Fault::new(
            Code::CelSyntax,
            &(at..text.ceil_char_boundary(at + 1)),
            format!("this is not CEL: {cause}"),
            help,
        )
    })?;
    Lowering { text, source, next_id: Cell::new(0) }.lower(&tree)
}

struct Lowering<'a> {
    text: &'a str,
    source: SourceInfo,
    next_id: Cell<usize>,
}

impl Lowering<'_> {
    /// The parser gives a call its `(`, and a selection its `.`. The name beside it says more.
    fn part(&self, id: u64) -> Range<usize> {
        let (start, last) = self.source.offset_for(id).unwrap_or_default();
        let (start, end) = (
            self.text.floor_char_boundary(start as usize),
            self.text.ceil_char_boundary(last as usize + 1),
        );
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        match self.text.get(start..end) {
            Some("(") => self.text[..start].trim_end().trim_end_matches(is_word).len()..start,
            Some(".") => {
                let name = self.text[end..].trim_start_matches([' ', '?']);
                self.text.len() - name.len()
                    ..self.text.len() - name.trim_start_matches(is_word).len()
            }
            _ => start..end,
        }
    }

    fn node(&self, part: &Range<usize>, kind: Kind) -> Expr {
        Expr { id: self.next_id.replace(self.next_id.get() + 1), part: part.clone(), kind }
    }

    fn call(&self, part: &Range<usize>, function: &str, is_method: bool, args: Vec<Expr>) -> Expr {
        self.node(part, Kind::Call { function: function.to_owned(), is_method, args })
    }

    fn lower(&self, tree: &IdedExpr) -> Result<Expr, Fault> {
        let part = &self.part(tree.id);
        let unsupported = |what: &str, help| {
            Err(Fault::new(Code::CelSyntax, part, format!("the server's CEL has no {what}"), help))
        };
        let kind = match &tree.expr {
            parsed::Expr::Literal(literal) => Kind::Literal(match literal {
                LiteralValue::Null => Literal::Null,
                LiteralValue::Boolean(flag) => Literal::Bool(*flag.inner()),
                LiteralValue::Int(number) => Literal::Int(*number.inner()),
                LiteralValue::UInt(number) => Literal::Uint(*number.inner()),
                LiteralValue::Double(number) => Literal::Double(*number.inner()),
                LiteralValue::String(text) => Literal::String(text.inner().to_owned()),
                LiteralValue::Bytes(bytes) => Literal::Bytes(bytes.inner().to_vec()),
            }),
            parsed::Expr::Ident(name) => Kind::Name(name.trim_start_matches('.').to_owned()),
            parsed::Expr::Select(select) => {
                // `has(a.b)` stands at its `has`, and the field is the next word of its name.
                let at = self.text[part.end..]
                    .find(&format!(".{}", select.field))
                    .filter(|_| select.test)
                    .map(|at| part.end + at + 1);
                let kind = Kind::Select {
                    operand: Box::new(self.lower(&select.operand)?),
                    field: select.field.clone(),
                    is_test: select.test,
                };
                return Ok(
                    self.node(&at.map_or(part.clone(), |at| at..at + select.field.len()), kind)
                );
            }
            parsed::Expr::List(list) => {
                let item =
                    |(index, item)| Ok((self.lower(item)?, list.optional_indices.contains(&index)));
                Kind::List(
                    list.elements.iter().enumerate().map(item).collect::<Result<_, Fault>>()?,
                )
            }
            parsed::Expr::Map(map) => {
                let entries = map.entries.iter().filter_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => Some(
                        self.lower(&entry.key)
                            .and_then(|key| Ok((key, self.lower(&entry.value)?, entry.optional))),
                    ),
                    EntryExpr::StructField(_) => None,
                });
                Kind::Map(entries.collect::<Result<_, _>>()?)
            }
            parsed::Expr::Comprehension(_) if &self.text[part.clone()] == "existsOne" => {
                return unsupported("`existsOne` with one variable", "write `exists_one`");
            }
            parsed::Expr::Comprehension(fold) => Kind::Fold(Box::new(Fold {
                range: self.lower(&fold.iter_range)?,
                variable: fold.iter_var.clone(),
                second: None,
                result_name: fold.accu_var.clone(),
                initial: self.lower(&fold.accu_init)?,
                condition: self.lower(&fold.loop_cond)?,
                step: self.lower(&fold.loop_step)?,
                result: self.lower(&fold.result)?,
            })),
            parsed::Expr::Call(call) => return self.lower_call(call, part),
            // The server has protobuf's wrappers, such as `google.protobuf.Int32Value{value: 1}`.
            parsed::Expr::Struct(literal) if literal.type_name.contains("google.protobuf.") => {
                let message = "crdgen does not know protobuf's literals";
                return Err(Fault::new(Code::Unchecked, part, message, "write the plain value"));
            }
            _ => return unsupported("object literals", "compare the fields one by one"),
        };
        Ok(self.node(part, kind))
    }

    fn lower_call(&self, call: &parsed::CallExpr, part: &Range<usize>) -> Result<Expr, Fault> {
        let function = call.func_name.as_str();
        let all = call.target.as_deref().into_iter().chain(&call.args);
        let args: Vec<Expr> = all.map(|arg| self.lower(arg)).collect::<Result<_, _>>()?;
        let variables = match (function, call.target.as_ref().map(|_| call.args.len())) {
            ("all" | "exists" | "existsOne" | "exists_one", Some(3)) => 2,
            ("transformList" | "transformMap" | "transformMapEntry", Some(3 | 4)) => 2,
            ("optMap" | "optFlatMap" | "sortBy", Some(2)) => 1,
            _ => return Ok(self.call(part, function, call.target.is_some(), args)),
        };
        let mut names: Vec<String> = Vec::new();
        for arg in &args[1..=variables] {
            match &arg.kind {
                Kind::Name(name) if !names.contains(name) => names.push(name.clone()),
                _ => {
                    return Err(Fault::new(
                        Code::CelSyntax,
                        &arg.part,
                        "expected a new variable's name",
                        "name one, such as `x`",
                    ));
                }
            }
        }
        Ok(if variables == 2 {
            self.two_variables(function, names, args, part)
        } else {
            self.one_variable(function, names.remove(0), args, part)
        })
    }

    fn two_variables(
        &self,
        function: &str,
        mut names: Vec<String>,
        mut args: Vec<Expr>,
        part: &Range<usize>,
    ) -> Expr {
        let literal = |literal| self.node(part, Kind::Literal(literal));
        let result = || self.node(part, Kind::Name(RESULT.to_owned()));
        let call = |function, args| self.call(part, function, false, args);
        let (body, filter) = (args.remove(args.len() - 1), args.drain(3..).next());
        let (mut condition, mut last) = (literal(Literal::Bool(true)), result());
        let (initial, step) = match function {
            "all" => {
                condition = call("@not_strictly_false", vec![result()]);
                (literal(Literal::Bool(true)), call("_&&_", vec![result(), body]))
            }
            "exists" => {
                condition = call("@not_strictly_false", vec![call("!_", vec![result()])]);
                (literal(Literal::Bool(false)), call("_||_", vec![result(), body]))
            }
            "transformList" => (
                self.node(part, Kind::List(Vec::new())),
                call("_+_", vec![result(), self.node(part, Kind::List(vec![(body, false)]))]),
            ),
            "transformMap" | "transformMapEntry" => {
                let key = (function == "transformMap")
                    .then(|| self.node(part, Kind::Name(names[0].clone())));
                (
                    self.node(part, Kind::Map(Vec::new())),
                    call("@mapInsert", [result()].into_iter().chain(key).chain([body]).collect()),
                )
            }
            _ => {
                last = call("_==_", vec![result(), literal(Literal::Int(1))]);
                (
                    literal(Literal::Int(0)),
                    call(
                        "_?_:_",
                        vec![body, call("_+_", vec![result(), literal(Literal::Int(1))]), result()],
                    ),
                )
            }
        };
        let step = filter
            .into_iter()
            .fold(step, |step, filter| call("_?_:_", vec![filter, step, result()]));
        let (range, second, variable) = (args.remove(0), names.pop(), names.remove(0));
        self.node(
            part,
            Kind::Fold(Box::new(Fold {
                range,
                variable,
                second,
                result_name: RESULT.to_owned(),
                initial,
                condition,
                step,
                result: last,
            })),
        )
    }

    fn one_variable(
        &self,
        function: &str,
        name: String,
        mut args: Vec<Expr>,
        part: &Range<usize>,
    ) -> Expr {
        let (body, target) = (args.remove(2), args.remove(0));
        let (empty, name_of) = (
            || self.node(part, Kind::List(Vec::new())),
            |name: &str| self.node(part, Kind::Name(name.to_owned())),
        );
        // A fold over nothing binds its result's name to its initial value.
        let bind = |name: &str, initial, result| {
            let (condition, step) =
                (self.node(part, Kind::Literal(Literal::Bool(false))), name_of(name));
            let fold = Fold {
                range: empty(),
                variable: "#unused".into(),
                second: None,
                result_name: name.to_owned(),
                initial,
                condition,
                step,
                result,
            };
            self.node(part, Kind::Fold(Box::new(fold)))
        };
        if function == "sortBy" {
            let keys = self.two_variables(
                "transformList",
                vec!["#unused".into(), name],
                vec![name_of("@list"), empty(), empty(), body],
                part,
            );
            return bind(
                "@list",
                target,
                self.call(part, "sortBy", true, vec![name_of("@list"), keys]),
            );
        }
        let mut mapped = bind(&name, self.call(part, "value", true, vec![target.clone()]), body);
        if function == "optMap" {
            mapped = self.call(part, "optional.of", false, vec![mapped]);
        }
        let choices = vec![
            self.call(part, "hasValue", true, vec![target]),
            mapped,
            self.call(part, "optional.none", false, Vec::new()),
        ];
        self.call(part, "_?_:_", false, choices)
    }
}
