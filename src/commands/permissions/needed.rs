//! The permissions of a program, each with the places that need it.

use std::collections::BTreeMap;
use std::rc::Rc;

use crdgen_base::diagnostic::{Diagnostic, Span};
use crdgen_base::{Error, Location};
use crdgen_markers::Role;

use crate::manifest::Grant;
use crate::model::{self, Needs, UnknownCall};
use crate::pipeline::Readings;
use crate::pipeline::{Reader, Report, Request, configure, needs};
use crate::settings::Settings;
use crate::source::Files;

/// What a program needs of the API server. [`Generator::permissions`](crate::Generator::permissions) gives it.
///
/// It displays as `crdgen permissions` prints it.
pub struct Permissions {
    pub(super) needed: Vec<Permission>,
    pub(super) unknown: Vec<UnknownCall>,
    warnings: Vec<Diagnostic>,
    pub(super) settings: Settings,
}

/// One verb on one resource, with the calls and the markers that need it.
pub struct Permission {
    pub(super) what: model::Permission,
    /// In the order of the source.
    pub(super) places: Vec<Place>,
}

pub(super) struct Place {
    pub(super) span: Span,
    pub(super) is_certain: bool,
}

pub(in crate::commands) fn permissions(
    request: &Request,
    files: &Rc<Files>,
) -> Result<Permissions, Error> {
    let config = configure(request, files)?;
    let binary = request.settings.inference().and_then(|inference| inference.binary());
    let readings = Readings::for_one_run(Rc::clone(files));
    let found = needs(&Reader::new(&config, &readings), &Vec::from_iter(&config.packages), binary)?;
    Permissions::new(found, config.settings())
}

impl Permissions {
    pub(in crate::commands) fn new(found: Needs, settings: &Settings) -> Result<Self, Error> {
        let report = Report::default();
        report.extend_under(found.faults, settings);

        let mut places: BTreeMap<model::Permission, Vec<Place>> = BTreeMap::new();
        for need in found.calls {
            places
                .entry(need.permission)
                .or_default()
                .push(Place { span: need.span, is_certain: need.is_certain });
        }
        for marker in found
            .markers
            .iter()
            .filter(|it| it.spanned.marker.role() == Role::Rbac && !it.when.is_empty())
        {
            let grant = Grant::of_marker(&marker.spanned, model::Condition::new());
            // A role of another name may be another account's.
            let is_certain = marker.is_reached || grant.is_in_role(settings.role_name());
            for permission in grant.permissions() {
                let place = marker.spanned.span.clone().map(|span| Place { span, is_certain });
                places.entry(permission).or_default().extend(place);
            }
        }
        let needed = places.into_iter().map(|(what, mut places)| {
            places.sort_by_cached_key(|it| {
                (it.span.visible_file().path.clone(), it.span.visible().range.start, !it.is_certain)
            });
            places.dedup_by(|a, b| a.span == b.span);
            Permission { what, places }
        });
        let warnings = report.into_warnings()?;
        Ok(Self {
            needed: needed.collect(),
            unknown: found.unknown,
            warnings,
            settings: settings.clone(),
        })
    }

    /// By group, resource and verb. It lacks what the calls need that [`check`](Self::check) reports.
    pub fn needed(&self) -> &[Permission] {
        &self.needed
    }

    /// Fails at each call whose needs cannot be told, and else gives the warnings.
    pub fn check(&self) -> Result<Vec<Diagnostic>, Error> {
        self.report().into_warnings()
    }

    pub(super) fn report(&self) -> Report {
        let report = Report::from(self.warnings.clone());
        report.extend_under(self.unknown.iter().map(UnknownCall::diagnostic), &self.settings);
        report
    }
}

impl Permission {
    /// The API group. That of pods and the like is empty.
    pub fn group(&self) -> &str {
        &self.what.group
    }

    /// The plural, with its subresource, as in `pods/log`.
    pub fn resource(&self) -> &str {
        &self.what.resource
    }

    /// Such as `get`.
    pub fn verb(&self) -> &str {
        &self.what.verb
    }

    /// `false` if only some runs or some clusters ask for it, as for the `create` of an apply.
    pub fn is_certain(&self) -> bool {
        self.places.iter().any(|place| place.is_certain)
    }

    /// The calls and the markers that need it.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        self.places.iter().map(|place| place.span.locate())
    }
}
