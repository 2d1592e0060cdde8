//! Random expressions of a wanted type. Each compiles, and few of them panic.

use fastrand::Rng;

pub const INTEGERS: &[&str] = &["u8", "i8", "u16", "i32", "u32", "i64", "u64", "usize"];

#[derive(Clone, PartialEq)]
pub enum Type {
    Integer(&'static str),
    Float(&'static str),
    Bool,
    Text,
    Option(Box<Type>),
    List(Box<Type>),
    Map(Box<Type>),
    /// The module's struct, which has an `n: u32` and a `label: String`.
    Settings,
    /// The module's enum.
    Mode,
    /// The module's generic struct, around this integer.
    Wrapped(&'static str),
}

pub struct Expressions {
    pub rng: Rng,
    variables: Vec<(String, Type)>,
}

impl Type {
    pub fn name(&self) -> String {
        match self {
            Self::Integer(name) | Self::Float(name) => (*name).to_owned(),
            Self::Bool => "bool".into(),
            Self::Text => "String".into(),
            Self::Option(inner) => format!("Option<{}>", inner.name()),
            Self::List(inner) => format!("Vec<{}>", inner.name()),
            Self::Map(inner) => format!("BTreeMap<String, {}>", inner.name()),
            Self::Settings => "Settings".into(),
            Self::Mode => "Mode".into(),
            Self::Wrapped(inner) => format!("Wrapped<{inner}>"),
        }
    }
}

impl Expressions {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), variables: Vec::new() }
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn integer_type(&mut self) -> Type {
        Type::Integer(self.pick(INTEGERS))
    }

    /// A type that is no collection, no enum and no `Option`, since kube and the server differ on some of those in others.
    fn plain_type(&mut self) -> Type {
        match self.rng.u8(..8) {
            0 => Type::Float(self.pick(&["f32", "f64"])),
            1 => Type::Bool,
            2 | 3 => Type::Text,
            4 => Type::Settings,
            5 => Type::Wrapped(self.pick(&["u8", "u32"])),
            _ => self.integer_type(),
        }
    }

    pub fn any_type(&mut self) -> Type {
        match self.rng.u8(..8) {
            0 => Type::Option(self.plain_type().into()),
            1 => Type::List(self.plain_type().into()),
            2 => Type::Map(self.plain_type().into()),
            3 => Type::Mode,
            _ => self.plain_type(),
        }
    }

    /// An expression whose type is fixed by itself, so that a method can be called on it.
    fn typed(&mut self, ty: &Type, depth: u8) -> String {
        format!("identity::<{}>({})", ty.name(), self.of(ty, depth))
    }

    pub fn of(&mut self, ty: &Type, depth: u8) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.rng.u8(..14) {
            0 => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.of(&Type::Bool, depth),
                self.of(ty, depth),
                self.of(ty, depth)
            ),
            1 => self.with_variable(ty, depth),
            2 => format!(
                "(match {} {{ Mode::Low => {}, _ => {} }})",
                self.typed(&Type::Mode, depth),
                self.of(ty, depth),
                self.of(ty, depth)
            ),
            3 => format!(
                "{}.unwrap_or_else(|| {})",
                self.typed(&Type::Option(ty.clone().into()), depth.min(1)),
                self.of(ty, depth)
            ),
            4 => {
                let feature = self.pick(&["one", "two", "three"]);
                format!(
                    "({{ let mut value: {} = {}; #[cfg(feature = \"{feature}\")] {{ value = {}; }} value }})",
                    ty.name(),
                    self.of(ty, depth),
                    self.of(ty, depth)
                )
            }
            5 => format!("fallback::<{}>({})", ty.name(), self.of(&Type::Bool, depth)),
            _ => self.particular(ty, depth),
        }
    }

    /// An example of `proven.tsv`, with a `u32` for each `#n`, a `bool` for `#b` and a `String` for `#s`.
    pub fn filled(&mut self, example: &str) -> String {
        let mut parts = example.split('#');
        let mut code = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            code += &match part.split_at_checked(1) {
                Some(("n", rest)) => self.typed(&Type::Integer("u32"), 1) + rest,
                Some(("b", rest)) => self.typed(&Type::Bool, 1) + rest,
                Some(("s", rest)) => self.typed(&Type::Text, 1) + rest,
                _ => format!("#{part}"),
            };
        }
        code
    }

    /// Its few names shadow each other.
    fn with_variable(&mut self, ty: &Type, depth: u8) -> String {
        let (name, bound) = (self.pick(&["a", "b", "base"]).to_owned(), self.any_type());
        let value = self.of(&bound, depth);
        self.variables.push((name.clone(), bound.clone()));
        let body = self.of(ty, depth);
        self.variables.pop();
        format!("({{ let {name}: {} = {value}; {body} }})", bound.name())
    }

    fn leaf(&mut self, ty: &Type) -> String {
        let is_visible = |(index, (name, bound)): &(usize, &(String, Type))| {
            bound == ty && self.variables[index + 1..].iter().all(|(later, _)| later != name)
        };
        if let Some((_, (name, _))) = self.variables.iter().enumerate().find(is_visible) {
            return format!("{name}.clone()");
        }
        match ty {
            _ if self.rng.u8(..6) == 0 => format!("<{} as Default>::default()", ty.name()),
            Type::Integer(name) => match self.rng.u8(..6) {
                0 => format!("{name}::MAX.min(i32::MAX as {name}).max(7)"),
                1 => format!("(LIMIT as {name})"),
                2 => format!("(base::SIZE as {name})"),
                _ => self.rng.u8(..100).to_string(),
            },
            Type::Float(_) => format!("{}.{}", self.rng.u8(..20), self.rng.u8(..100)),
            Type::Bool => self.pick(&["true", "false", "cfg!(feature = \"two\")"]).into(),
            Type::Text => self
                .pick(&[
                    "\"a\".into()",
                    "String::from(\"Ü b\")",
                    "NAME.to_owned()",
                    "base::name()",
                    "String::new()",
                ])
                .into(),
            Type::Option(_) => "None".into(),
            Type::List(_) => "vec![]".into(),
            Type::Map(_) => "BTreeMap::new()".into(),
            Type::Settings => "Settings::default()".into(),
            Type::Mode => self.pick(&["Mode::Low", "Mode::VeryHigh", "Mode::default()"]).into(),
            Type::Wrapped(inner) => format!("Wrapped::<{inner}>::default()"),
        }
    }

    fn particular(&mut self, ty: &Type, depth: u8) -> String {
        let (other, choice) = (self.integer_type(), self.rng.u8(..6));
        match (ty, choice) {
            (Type::Integer(_), 0) => {
                let method = self.pick(&[
                    "wrapping_add",
                    "wrapping_mul",
                    "saturating_sub",
                    "saturating_mul",
                    "min",
                ]);
                format!("{}.{method}({})", self.typed(ty, depth), self.of(ty, depth))
            }
            (Type::Integer(name), 1) => format!("({} as {name})", self.typed(&other, depth)),
            (Type::Integer(name), 2) => {
                format!("{name}::try_from({}).unwrap_or(1)", self.typed(&other, depth))
            }
            (Type::Integer(_), 3) => format!(
                "({} {} {})",
                self.typed(ty, depth),
                self.pick(&["<<", ">>", "/", "%", "&", "^"]),
                self.rng.u8(1..8)
            ),
            (Type::Integer(name), 4) => {
                format!("({} as {name})", self.typed(&Type::Float("f32"), depth))
            }
            (Type::Integer(name), _) => {
                format!("({}.size() as {name})", self.typed(&Type::Settings, depth))
            }
            (Type::Float(name), 0) => format!("({} as {name})", self.typed(&other, depth)),
            (Type::Float(_), _) => format!(
                "({} {} {})",
                self.typed(ty, depth),
                self.pick(&["+", "-", "*"]),
                self.leaf(ty)
            ),
            (Type::Bool, 0) => format!("({} && !{})", self.of(ty, depth), self.typed(ty, depth)),
            (Type::Bool, _) => {
                let compared = self.any_type();
                let operator = if matches!(compared, Type::Map(_)) {
                    "=="
                } else {
                    self.pick(&["==", "!=", "<", ">="])
                };
                format!(
                    "({} {operator} {})",
                    self.typed(&compared, depth),
                    self.typed(&compared, depth)
                )
            }
            (Type::Text, 0) => format!(
                "format!(\"{{:{}}}\", {})",
                self.pick(&["", "05", "#x", ">6", "+"]),
                self.typed(&other, depth)
            ),
            (Type::Text, 1) => format!(
                "format!(\"{{:{}}}\", {})",
                self.pick(&["", ".1", "?", "8.2"]),
                self.typed(&Type::Float("f32"), depth)
            ),
            (Type::Text, 2) => format!("({} + &{})", self.typed(ty, depth), self.typed(ty, depth)),
            (Type::Text, 3) => format!("format!(\"{{:?}}\", {})", self.typed(&Type::Mode, depth)),
            (Type::Text, _) => format!(
                "{}.{}",
                self.typed(ty, depth),
                self.pick(&[
                    "to_uppercase()",
                    "replace('a', \"bb\")",
                    "trim().to_string()",
                    "repeat(2)"
                ])
            ),
            (Type::Option(inner), 0) => {
                format!("{}.then(|| {})", self.typed(&Type::Bool, depth), self.of(inner, depth))
            }
            (Type::Option(inner), 1) => {
                format!("{}.into_iter().last()", self.typed(&Type::List(inner.clone()), depth))
            }
            (Type::Option(inner), _) => format!("Some({})", self.of(inner, depth)),
            (Type::List(inner), 0) => {
                format!("(0..{}).map(|_| {}).collect()", self.rng.u8(..4), self.of(inner, depth))
            }
            (Type::List(inner), 1) => format!(
                "({{ let mut list = {}; list.push({}); list.reverse(); list }})",
                self.typed(ty, depth),
                self.of(inner, depth)
            ),
            (Type::List(inner), 2) => {
                format!("{}.into_values().collect()", self.typed(&Type::Map(inner.clone()), depth))
            }
            (Type::List(inner), _) => {
                format!("vec![{}, {}]", self.of(inner, depth), self.of(inner, depth))
            }
            (Type::Map(inner), _) => {
                let mut entry =
                    || format!("({}, {})", self.typed(&Type::Text, depth), self.of(inner, depth));
                format!("BTreeMap::from([{}, {}])", entry(), entry())
            }
            (Type::Settings, 0) => format!("{}.into()", self.pick(&["3u8", "3u32"])),
            (Type::Settings, 1) => {
                format!("{}.with({})", self.typed(ty, depth), self.of(&Type::Integer("u32"), depth))
            }
            (Type::Settings, _) => format!(
                "(Settings {{ label: {}, ..{} }})",
                self.of(&Type::Text, depth),
                self.typed(ty, depth)
            ),
            (Type::Wrapped(inner), 0..3) => {
                format!("(Wrapped {{ value: {} }})", self.of(&Type::Integer(inner), depth))
            }
            (Type::Mode | Type::Wrapped(_), _) => self.leaf(ty),
        }
    }
}
