//! The library as it has been released. A program that was written against that must still compile.
//!
//! The compiler holds this listing: each function is called through its released signature. A
//! tool that reads rustdoc's output could not, for it does not follow re-exports into other crates.
//! Add to it with each release, and never change a line.

#![allow(
    dead_code,
    clippy::needless_lifetimes,
    clippy::wrong_self_convention,
    clippy::new_ret_no_self
)]

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crdgen::krm::{Comment, Document, Editor, Node, Overrides, ResourceList, Stream};
use crdgen::{
    Artifact, Change, Changes, Code, Diagnostic, Error, Format, Generator, Location, Output,
    Severity, Verdict,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

macro_rules! implements {
    ($($ty:ty: $($bound:path),+;)+) => {$(
        const _: fn() = || {
            fn holds<T: Debug + Send + Sync + Unpin $(+ $bound)+>() {}
            holds::<$ty>();
        };
    )+};
}

implements! {
    Artifact: Copy, Ord, DeserializeOwned;
    Change: Clone, UnwindSafe, RefUnwindSafe;
    Changes: Clone, Display, UnwindSafe, RefUnwindSafe;
    Code: Copy, Eq, Ord, Hash, Display, FromStr;
    Comment: Copy, Eq;
    Diagnostic: Clone, Display, UnwindSafe, RefUnwindSafe;
    Document: Clone, Display, UnwindSafe, RefUnwindSafe;
    Editor<'static>: RefUnwindSafe;
    Error: Clone, std::error::Error, From<Diagnostic>, UnwindSafe, RefUnwindSafe;
    Format: Copy, Default, Eq, DeserializeOwned;
    Generator: Clone, Default, UnwindSafe, RefUnwindSafe;
    Location: Clone, Eq, Display;
    Node<'static>: Clone, UnwindSafe, RefUnwindSafe;
    Output: UnwindSafe, RefUnwindSafe;
    Overrides: Clone, Default, UnwindSafe, RefUnwindSafe;
    ResourceList: Clone, Display, UnwindSafe, RefUnwindSafe;
    Severity: Copy, Ord, Display;
    Stream: Clone, Display, UnwindSafe, RefUnwindSafe;
    Verdict: Copy, Ord;
}

fn location_fields(at: Location) -> (PathBuf, usize, usize, usize, String) {
    (at.path, at.line, at.column, at.length, at.source_line)
}

#[test]
fn variants_keep_their_order() {
    assert!([Artifact::Crd, Artifact::Rbac, Artifact::Webhook, Artifact::Docs].is_sorted());
    assert!([Severity::Note, Severity::Warning, Severity::Error].is_sorted());
    assert!([Verdict::Breaking, Verdict::Allowed, Verdict::Safe].is_sorted());
    assert_eq!([Comment::Head, Comment::Line, Comment::Foot].map(|it| it as u8), [0, 1, 2]);
    assert_eq!([Format::Yaml, Format::Json].map(|it| it as u8), [0, 1]);
}

#[test]
fn codes_keep_their_names_and_places() {
    use Code::*;
    #[rustfmt::skip]
    let released = [
        (Usage, "usage"), (Io, "io"),
        (Settings, "settings"), (Parse, "parse"),
        (MissingModule, "missing-module"), (Attribute, "attribute"),
        (UnresolvedType, "unresolved-type"), (UnknownSchema, "unknown-schema"),
        (RecursiveType, "recursive-type"), (TooLarge, "too-large"),
        (DuplicateField, "duplicate-field"), (DuplicateKind, "duplicate-kind"),
        (KindConflict, "kind-conflict"), (IncompleteKind, "incomplete-kind"),
        (StorageVersion, "storage-version"), (NoKinds, "no-kinds"),
        (BadMarker, "bad-marker"), (Drift, "drift"),
        (Edit, "edit"), (Policy, "policy"),
        (UnknownMarker, "unknown-marker"), (MisplacedMarker, "misplaced-marker"),
        (MacroKind, "macro-kind"), (CustomSerialization, "custom-serialization"),
        (InvalidCrd, "invalid-crd"), (InvalidName, "invalid-name"),
        (InvalidSchema, "invalid-schema"), (InvalidListType, "invalid-list-type"),
        (InvalidPattern, "invalid-pattern"), (InvalidDefault, "invalid-default"),
        (InvalidRule, "invalid-rule"), (CelSyntax, "cel-syntax"),
        (CelType, "cel-type"), (CelFunction, "cel-function"),
        (CelCost, "cel-cost"), (RemovedKind, "removed-kind"),
        (RemovedVersion, "removed-version"), (RemovedField, "removed-field"),
        (ChangedScope, "changed-scope"), (ChangedName, "changed-name"),
        (ChangedEndpoint, "changed-endpoint"), (ChangedType, "changed-type"),
        (ChangedDefault, "changed-default"), (ChangedListType, "changed-list-type"),
        (NewRequired, "new-required"), (TighterBound, "tighter-bound"),
        (ChangedEnum, "changed-enum"), (ChangedPattern, "changed-pattern"),
        (NewRule, "new-rule"), (ChangedNullable, "changed-nullable"),
        (LostUnknownFields, "lost-unknown-fields"), (OtherChange, "other-change"),
        (UnknownPath, "unknown-path"), (LargeCrd, "large-crd"),
        (UnknownFormat, "unknown-format"), (LossyVersions, "lossy-versions"),
        (NoEffect, "no-effect"), (MisreadScalar, "misread-scalar"),
        (NullRefused, "null-refused"), (SerdeRequires, "serde-requires"),
        (DefaultMismatch, "default-mismatch"), (MarkerConflict, "marker-conflict"),
        (UnknownDefault, "unknown-default"), (Widened, "widened"),
        (ShadowedField, "shadowed-field"), (PrunedName, "pruned-name"),
        (CutDescription, "cut-description"), (ForeignKinds, "foreign-kinds"),
        (UnknownCfg, "unknown-cfg"), (UnknownMacro, "unknown-macro"),
        (MissingSource, "missing-source"), (UnusedPolicy, "unused-policy"),
        (UnknownVerb, "unknown-verb"), (NothingFound, "nothing-found"),
        (Unchecked, "unchecked"), (GoOnly, "go-only"),
        (Downloaded, "downloaded"), (MistypedMarker, "mistyped-marker"),
        (InvalidLabel, "invalid-label"), (VersionByPosition, "version-by-position"),
        (DroppedCrd, "dropped-crd"), (SkippedFile, "skipped-file"),
        (Kept, "kept"), (NewPath, "new-path"),
        (Custom, "custom"), (OldRelease, "old-release"),
        (SkippedKind, "skipped-kind"), (Unmanaged, "unmanaged"),
        (Mismatch, "mismatch"), (UnknownKind, "unknown-kind"),
        (UnknownField, "unknown-field"), (InvalidValue, "invalid-value"),
        (FailedRule, "failed-rule"), (UnrunRule, "unrun-rule"),
        (NoObjects, "no-objects"), (DeprecatedVersion, "deprecated-version"),
        (Validated, "validated"), (NewerRelease, "newer-release"),
        (UnknownRelease, "unknown-release"), (UnusableBound, "unusable-bound"),
        (UnusableSet, "unusable-set"), (PlaceholderBundle, "placeholder-bundle"),
        (RemovableImmutable, "removable-immutable"), (IntegerRange, "integer-range"),
        (AlwaysWritten, "always-written"), (UnknownResource, "unknown-resource"),
        (Conventions, "conventions"), (Fixed, "fixed"),
        (UnusedSetting, "unused-setting"), (Repaired, "repaired"),
        (AllowedLoss, "allowed-loss"), (Overwrite, "overwrite"),
        (Outside, "outside"),
    ];
    for (place, (code, name)) in released.into_iter().enumerate() {
        assert_eq!((code.name(), name.parse(), Code::ALL[place]), (name, Ok(code), code));
    }
}

struct CodeApi;

impl CodeApi {
    fn name(this: Code) -> &'static str {
        Code::name(this)
    }
    fn summary(this: Code) -> &'static str {
        Code::summary(this)
    }
    fn can_be_allowed(this: Code) -> bool {
        Code::can_be_allowed(this)
    }
    fn severity(this: Code) -> Severity {
        Code::severity(this)
    }
}

struct DiagnosticApi;

impl DiagnosticApi {
    fn code(this: &Diagnostic) -> Code {
        Diagnostic::code(this)
    }
    fn severity(this: &Diagnostic) -> Severity {
        Diagnostic::severity(this)
    }
    fn message<'s>(this: &'s Diagnostic) -> &'s str {
        Diagnostic::message(this)
    }
    fn help<'s>(this: &'s Diagnostic) -> Option<&'s str> {
        Diagnostic::help(this)
    }
    fn notes<'s>(this: &'s Diagnostic) -> impl Iterator<Item = &'s str> {
        Diagnostic::notes(this)
    }
    fn location(this: &Diagnostic) -> Option<Location> {
        Diagnostic::location(this)
    }
    fn related<'s>(this: &'s Diagnostic) -> impl Iterator<Item = (Location, &'s str)> {
        Diagnostic::related(this)
    }
    fn field<'s>(this: &'s Diagnostic) -> Option<&'s str> {
        Diagnostic::field(this)
    }
    fn crd_path<'s>(this: &'s Diagnostic) -> Option<&'s str> {
        Diagnostic::crd_path(this)
    }
}

struct ChangeApi;

impl ChangeApi {
    fn verdict(this: &Change) -> Verdict {
        Change::verdict(this)
    }
    fn code(this: &Change) -> Code {
        Change::code(this)
    }
    fn crd<'s>(this: &'s Change) -> &'s str {
        Change::crd(this)
    }
    fn version<'s>(this: &'s Change) -> Option<&'s str> {
        Change::version(this)
    }
    fn field<'s>(this: &'s Change) -> Option<&'s str> {
        Change::field(this)
    }
    fn message<'s>(this: &'s Change) -> &'s str {
        Change::message(this)
    }
    fn location(this: &Change) -> Option<Location> {
        Change::location(this)
    }
}

struct ChangesApi;

impl ChangesApi {
    fn all<'s>(this: &'s Changes) -> &'s [Change] {
        Changes::all(this)
    }
    fn is_breaking(this: &Changes) -> bool {
        Changes::is_breaking(this)
    }
    fn warnings<'s>(this: &'s Changes) -> &'s [Diagnostic] {
        Changes::warnings(this)
    }
    fn to_markdown(this: &Changes) -> String {
        Changes::to_markdown(this)
    }
    fn to_json(this: &Changes) -> String {
        Changes::to_json(this)
    }
}

struct ErrorApi;

impl ErrorApi {
    fn diagnostics<'s>(this: &'s Error) -> &'s [Diagnostic] {
        Error::diagnostics(this)
    }
    fn diff<'s>(this: &'s Error) -> Option<&'s str> {
        Error::diff(this)
    }
    fn exit_code(this: &Error) -> u8 {
        Error::exit_code(this)
    }
}

struct GeneratorApi;

impl GeneratorApi {
    fn new() -> Generator {
        Generator::new()
    }
    fn from_build_script() -> Result<Generator, Error> {
        Generator::from_build_script()
    }
    fn path(this: Generator, path: impl Into<PathBuf>) -> Generator {
        Generator::path(this, path)
    }
    fn output(this: Generator, path: impl Into<PathBuf>) -> Generator {
        Generator::output(this, path)
    }
    fn output_of(this: Generator, artifact: Artifact, path: impl Into<PathBuf>) -> Generator {
        Generator::output_of(this, artifact, path)
    }
    fn generators(this: Generator, artifacts: impl IntoIterator<Item = Artifact>) -> Generator {
        Generator::generators(this, artifacts)
    }
    fn role_name(this: Generator, name: impl Into<String>) -> Generator {
        Generator::role_name(this, name)
    }
    fn helm(this: Generator, header: impl Into<String>, footer: impl Into<String>) -> Generator {
        Generator::helm(this, header, footer)
    }
    fn header_year(this: Generator, year: impl Into<String>) -> Generator {
        Generator::header_year(this, year)
    }
    fn explicit_pruning(this: Generator, explicit: bool) -> Generator {
        Generator::explicit_pruning(this, explicit)
    }
    fn format(this: Generator, format: Format) -> Generator {
        Generator::format(this, format)
    }
    fn file_name(this: Generator, template: &str) -> Generator {
        Generator::file_name(this, template)
    }
    fn header_file(this: Generator, path: impl Into<PathBuf>) -> Generator {
        Generator::header_file(this, path)
    }
    fn prune(this: Generator, prune: bool) -> Generator {
        Generator::prune(this, prune)
    }
    fn in_place(this: Generator, in_place: bool) -> Generator {
        Generator::in_place(this, in_place)
    }
    fn patch_from(this: Generator, dir: impl Into<PathBuf>) -> Generator {
        Generator::patch_from(this, dir)
    }
    fn overrides(this: Generator, path: impl Into<PathBuf>) -> Generator {
        Generator::overrides(this, path)
    }
    fn depfile(this: Generator, path: impl Into<PathBuf>) -> Generator {
        Generator::depfile(this, path)
    }
    fn kind(this: Generator, kind: impl Into<String>) -> Generator {
        Generator::kind(this, kind)
    }
    fn storage_version(this: Generator, choice: &str) -> Generator {
        Generator::storage_version(this, choice)
    }
    fn features(
        this: Generator,
        features: impl IntoIterator<Item = impl Into<String>>,
    ) -> Generator {
        Generator::features(this, features)
    }
    fn all_features(this: Generator, all: bool) -> Generator {
        Generator::all_features(this, all)
    }
    fn no_default_features(this: Generator, off: bool) -> Generator {
        Generator::no_default_features(this, off)
    }
    fn offline(this: Generator, offline: bool) -> Generator {
        Generator::offline(this, offline)
    }
    fn trust(this: Generator, dir: PathBuf) -> Generator {
        Generator::trust(this, dir)
    }
    fn embedded_metadata(this: Generator, keep: bool) -> Generator {
        Generator::embedded_metadata(this, keep)
    }
    fn max_desc_len(this: Generator, bytes: usize) -> Generator {
        Generator::max_desc_len(this, bytes)
    }
    fn keep_separators(this: Generator, keep: bool) -> Generator {
        Generator::keep_separators(this, keep)
    }
    fn kubernetes_version(this: Generator, version: &str) -> Generator {
        Generator::kubernetes_version(this, version)
    }
    fn allow(this: Generator, code: &str) -> Generator {
        Generator::allow(this, code)
    }
    fn deny_warnings(this: Generator, deny: bool) -> Generator {
        Generator::deny_warnings(this, deny)
    }
    fn schema(this: Generator, path: impl Into<String>, schema: impl Serialize) -> Generator {
        Generator::schema(this, path, schema)
    }
    #[cfg(feature = "schemars")]
    fn schema_for<T: schemars::JsonSchema + ?Sized>(this: Generator) -> Generator {
        Generator::schema_for::<T>(this)
    }
    fn add_crd(this: Generator, crd: impl Serialize) -> Generator {
        Generator::add_crd(this, crd)
    }
    fn generate(this: &Generator) -> Result<Output, Error> {
        Generator::generate(this)
    }
    fn lint(this: &Generator) -> Result<Vec<Diagnostic>, Error> {
        Generator::lint(this)
    }
    fn diff(this: &Generator, old: &Generator) -> Result<Changes, Error> {
        Generator::diff(this, old)
    }
    fn diff_from(this: &Generator, revision: &str) -> Result<Changes, Error> {
        Generator::diff_from(this, revision)
    }
    fn strict_diff(this: Generator, strict: bool) -> Generator {
        Generator::strict_diff(this, strict)
    }
    fn docs(this: &Generator) -> Result<Output, Error> {
        Generator::docs(this)
    }
}

struct DocumentApi;

impl DocumentApi {
    fn root<'s>(this: &'s Document) -> Node<'s> {
        Document::root(this)
    }
    fn edit<T>(
        this: &mut Document,
        change: impl FnOnce(&mut Editor<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Document::edit(this, change)
    }
}

struct EditorApi;

impl EditorApi {
    fn at<'s, 'a>(this: &'s mut Editor<'a>, path: &str) -> Result<Editor<'s>, Error> {
        Editor::at(this, path)
    }
    fn identify_by<'s, 'a>(
        this: &'s mut Editor<'a>,
        keys: impl IntoIterator<Item = impl Into<String>>,
    ) -> &'s mut Editor<'a> {
        Editor::identify_by(this, keys)
    }
    fn node<'s, 'a>(this: &'s Editor<'a>, path: &str) -> Result<Node<'s>, Error> {
        Editor::node(this, path)
    }
    fn set<'a>(
        this: &mut Editor<'a>,
        path: &str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), Error> {
        Editor::set(this, path, value)
    }
    fn insert<'a>(
        this: &mut Editor<'a>,
        path: &str,
        value: &(impl Serialize + ?Sized),
    ) -> Result<(), Error> {
        Editor::insert(this, path, value)
    }
    fn remove<'a>(this: &mut Editor<'a>, path: &str) -> Result<(), Error> {
        Editor::remove(this, path)
    }
    fn update<'a, T: Serialize + DeserializeOwned, R>(
        this: &mut Editor<'a>,
        path: &str,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Error> {
        Editor::update(this, path, change)
    }
    fn write<'a, T: Serialize + DeserializeOwned>(
        this: &mut Editor<'a>,
        path: &str,
        value: &T,
    ) -> Result<(), Error> {
        Editor::write(this, path, value)
    }
    fn set_comment<'a>(
        this: &mut Editor<'a>,
        path: &str,
        which: Comment,
        text: Option<&str>,
    ) -> Result<(), Error> {
        Editor::set_comment(this, path, which, text)
    }
}

struct ResourceListApi;

impl ResourceListApi {
    fn new(stream: Stream) -> Result<ResourceList, Error> {
        ResourceList::new(stream)
    }
    fn config<'s>(this: &'s ResourceList) -> Option<Node<'s>> {
        ResourceList::config(this)
    }
    fn items<'s>(this: &'s ResourceList) -> Vec<Node<'s>> {
        ResourceList::items(this)
    }
    fn edit_items(
        this: &mut ResourceList,
        change: impl FnMut(&mut Editor<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        ResourceList::edit_items(this, change)
    }
    fn document_mut<'s>(this: &'s mut ResourceList) -> &'s mut Document {
        ResourceList::document_mut(this)
    }
    fn report(
        this: &mut ResourceList,
        severity: Severity,
        message: &str,
        item: Option<usize>,
    ) -> Result<(), Error> {
        ResourceList::report(this, severity, message, item)
    }
}

struct NodeApi;

impl NodeApi {
    fn at<'a>(this: &Node<'a>, pointer: &str) -> Option<Node<'a>> {
        Node::at(this, pointer)
    }
    fn pointer<'s, 'a>(this: &'s Node<'a>) -> &'s str {
        Node::pointer(this)
    }
    fn read<'a, T: DeserializeOwned>(this: &Node<'a>) -> Result<T, Error> {
        Node::read(this)
    }
    fn as_str<'a>(this: &Node<'a>) -> Option<&'a str> {
        Node::as_str(this)
    }
    fn str_at<'a>(this: &Node<'a>, pointer: &str) -> Option<&'a str> {
        Node::str_at(this, pointer)
    }
    fn fields<'a>(this: &Node<'a>) -> Vec<(&'a str, Node<'a>)> {
        Node::fields(this)
    }
    fn items<'a>(this: &Node<'a>) -> Vec<Node<'a>> {
        Node::items(this)
    }
    fn walk<'a>(this: &Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'a> {
        Node::walk(this)
    }
    fn comment<'a>(this: &Node<'a>, which: Comment) -> Option<String> {
        Node::comment(this, which)
    }
    fn location<'a>(this: &Node<'a>) -> Location {
        Node::location(this)
    }
}

struct OverridesApi;

impl OverridesApi {
    fn new() -> Overrides {
        Overrides::new()
    }
    fn add_policy(this: Overrides, policy: &Node<'_>) -> Result<Overrides, Error> {
        Overrides::add_policy(this, policy)
    }
    fn add_all(this: Overrides, policies: &Stream) -> Result<Overrides, Error> {
        Overrides::add_all(this, policies)
    }
    fn cluster(this: Overrides, name: impl Into<String>) -> Overrides {
        Overrides::cluster(this, name)
    }
    fn apply(this: &Overrides, streams: &mut [Stream]) -> Result<Vec<Diagnostic>, Error> {
        Overrides::apply(this, streams)
    }
    fn apply_to<'a>(
        this: &Overrides,
        documents: impl IntoIterator<Item = &'a mut Document>,
    ) -> Result<Vec<Diagnostic>, Error> {
        Overrides::apply_to(this, documents)
    }
}

struct StreamApi;

impl StreamApi {
    fn parse(text: &str) -> Result<Stream, Error> {
        Stream::parse(text)
    }
    fn open(path: impl AsRef<Path>) -> Result<Stream, Error> {
        Stream::open(path)
    }
    fn documents<'s>(this: &'s Stream) -> &'s [Document] {
        Stream::documents(this)
    }
    fn documents_mut<'s>(this: &'s mut Stream) -> &'s mut [Document] {
        Stream::documents_mut(this)
    }
    fn push(this: &mut Stream, value: &(impl Serialize + ?Sized)) -> Result<(), Error> {
        Stream::push(this, value)
    }
    fn retain(this: &mut Stream, keep: impl FnMut(&Document) -> bool) {
        Stream::retain(this, keep)
    }
    fn save_all<'a>(streams: impl IntoIterator<Item = &'a Stream>) -> Result<(), Error> {
        Stream::save_all(streams)
    }
}

struct OutputApi;

impl OutputApi {
    fn files<'s>(this: &'s Output) -> impl Iterator<Item = (&'s Path, &'s str)> {
        Output::files(this)
    }
    fn text<'s>(this: &'s Output) -> Option<&'s str> {
        Output::text(this)
    }
    fn warnings<'s>(this: &'s Output) -> &'s [Diagnostic] {
        Output::warnings(this)
    }
    fn inputs<'s>(this: &'s Output) -> impl Iterator<Item = &'s Path> {
        Output::inputs(this)
    }
    fn write(this: &Output) -> Result<(), Error> {
        Output::write(this)
    }
    fn check(this: &Output) -> Result<(), Error> {
        Output::check(this)
    }
}

/// What came after 870e604.
mod validation {
    use crdgen::{Stored, Validator};

    use super::*;

    implements! {
        Stored: Clone;
        Validator: Sized;
    }

    const SCHEMA: Artifact = Artifact::Schema;

    fn generator(this: Generator, on: bool, advice: &str) -> Result<(Output, Validator), Error> {
        let this = this.locked_conventions(on).exact_types(on).warn(advice);
        Ok((this.json_schemas()?, this.validator()?))
    }
    fn write_changes(this: &Output) -> Result<Vec<PathBuf>, Error> {
        Output::write_changes(this)
    }
    fn custom(cause: impl Display) -> Error {
        Error::custom(cause)
    }
    fn new(api: impl Into<PathBuf>) -> Result<Validator, Error> {
        Validator::new(api)
    }
    fn writes(this: &Validator, object: &(impl Serialize + ?Sized)) -> [Result<Stored, Error>; 3] {
        [this.create(object), this.update(object, object), this.update_status(object, object)]
    }
    fn files<P: AsRef<Path>>(this: &Validator, paths: &[P]) -> Result<Vec<Diagnostic>, Error> {
        Validator::files(this, paths, paths)
    }
    fn warnings(this: &Stored) -> &[Diagnostic] {
        Stored::warnings(this)
    }
}
