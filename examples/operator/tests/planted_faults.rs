//! What `round_trip` says of conversions that are wrong.

use crdgen::{Code, Validator};
use greeting_operator::v1alpha1::{self, Volume};
use greeting_operator::{Greeting, Language};

enum Fault {
    Up(fn(&mut Greeting)),
    Down(fn(&mut v1alpha1::Greeting)),
}

use Fault::{Down, Up};

#[rustfmt::skip]
const FAULTS: [(Fault, Code, Option<&str>); 12] = [
    (Up(|it| it.status = None), Code::RoundTrip, Some("status")),
    (Up(|it| it.spec.shout = false), Code::RoundTrip, Some("spec.volume")),
    (Up(|it| it.spec.names.sort()), Code::RoundTrip, Some("spec.to[*]")),
    (Up(|it| it.spec.names.truncate(19)), Code::RoundTrip, Some("spec.to")),
    (Up(|it| it.spec.names[0].make_ascii_lowercase()), Code::RoundTrip, Some("spec.to[*]")),
    (Up(|it| it.spec.names[0].push('!')), Code::InvalidValue, Some("spec.names[*]")),
    (Up(|it| if let Language::No = it.spec.language { it.spec.language = Language::En }), Code::RoundTrip, Some("spec.language")),
    (Up(|it| it.metadata.labels = None), Code::RoundTrip, Some("metadata.labels.example.com/label")),
    (Down(|it| it.metadata.name = Some("renamed".to_owned())), Code::RoundTrip, Some("metadata.name")),
    (Down(|it| if it.spec.to.len() > 1 { it.spec.volume = Volume::Loud }), Code::InvalidValue, Some("spec")),
    (Down(|it| if let Some(status) = &mut it.status { status.generation = status.generation.map(|it| (it as i32).into()) }), Code::RoundTrip, Some("status.generation")),
    (Down(|it| assert!(it.spec.to[0].len() < 63)), Code::RoundTrip, None),
];

#[test]
fn each_fault_is_caught_at_its_field() {
    let validator = Validator::new(env!("CARGO_MANIFEST_DIR")).unwrap();
    for (number, (fault, code, field)) in FAULTS.iter().enumerate() {
        let up = |old: v1alpha1::Greeting| {
            let mut new = Greeting::from(old);
            if let Up(spoil) = fault {
                spoil(&mut new);
            }
            new
        };
        let down = |new: Greeting| {
            let mut old = v1alpha1::Greeting::from(new);
            if let Down(spoil) = fault {
                spoil(&mut old);
            }
            old
        };
        let outcome = validator.round_trip("Greeting", ("v1alpha1", up), ("v1", down));
        let error = outcome.expect_err(&format!("fault {number} passes"));
        let is_expected =
            |found: &crdgen::Diagnostic| (found.code(), found.field()) == (*code, *field);
        assert!(error.diagnostics().iter().any(is_expected), "fault {number}: {error}");
    }
}
