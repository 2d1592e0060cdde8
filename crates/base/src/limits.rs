//! Bounds on input, far above real use. Past one comes a refusal, not a long wait or a crash.
//! `docs/files.md` lists them.

pub const SOURCE_BYTES: usize = 16 << 20;
/// A dump of a large cluster's CRDs has some 30 MB.
pub const MANIFEST_BYTES: usize = 256 << 20;
/// A dump of stored objects, whose items are parsed one by one.
pub const DUMP_BYTES: usize = 2 << 30;
/// One item that is parsed, its doc comments aside.
pub const ITEM_BYTES: usize = 1 << 20;
/// In one project and the dependencies that it reaches, with those that macros make.
pub const ITEMS: usize = 500_000;
/// Brackets and prefix operators within an item. syn recurses once for each.
pub const RUST_DEPTH: usize = 1000;
/// Aliases, imports, modules and calls that lead to one another.
pub const CHAIN: usize = 200;
/// Expressions and calls within each other, while code is checked or run.
pub const EVALUATION_DEPTH: usize = 2500;
/// The steps that one default or one schema function may take.
pub const EVALUATION_STEPS: usize = 2_000_000;
/// The aliases that one type may lead to in all.
pub const LOOKUPS: usize = 100_000;
/// The functions that `permissions` walks. A generic one counts once for each set of its arguments.
pub const FUNCTIONS: usize = 200_000;
/// The names in one type, once its aliases and generic arguments are filled in.
pub const TYPE_NAMES: usize = 2000;
/// What all the macro calls and `include!`s of a run read and make. Each call counts for some bytes more.
pub const EXPANDED_BYTES: usize = 8 << 20;
/// Tokens with no `,` or `;` between them. A chain of operators is as deep as it is long.
pub const RUST_RUN: usize = 30_000;
/// etcd stores 1.5 MB, which is some 50,000 nodes at the very most.
pub const SCHEMA_NODES: usize = 50_000;
/// Types within types.
pub const SCHEMA_DEPTH: usize = 100;
pub const RULE_CHARACTERS: usize = 100_000;
pub const YAML_DEPTH: usize = 255;
/// Keys and values in one text.
pub const YAML_NODES: usize = 12_000_000;
/// How many nodes aliases may add. Without a bound, a few lines can fill any memory.
pub const ALIASED_NODES: usize = 300_000;
/// Against that bound, a long string weighs as much as the nodes that would fill its room.
pub const BYTES_PER_NODE: usize = 256;

/// syn and the schema passes recurse once for each level of nesting, within the limits above.
pub const STACK_BYTES: usize = 256 << 20;
