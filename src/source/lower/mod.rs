//! Makes the model of what the other layers find. A type is lowered when a schema needs it.

mod calls;
mod code;
mod comments;
mod dead_code;
mod defaults;
mod definition;
mod edits;
mod field;
mod hand_written;
mod installs;
mod kinds;
mod known;
mod locked;
mod manifest_markers;
mod marked_functions;
mod needs;
mod outside;
mod serde_use;
mod targets;
mod types;

use std::cell::RefCell;
use std::rc::Rc;

pub(crate) use calls::{Callee, CrdCall};
use crdgen_base::diagnostic::Diagnostic;
pub(crate) use kinds::Found;
pub(crate) use needs::Start;
pub(crate) use outside::{Home, Outside};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::names::{Arena, ModId, Names};
use super::types::Program;
use super::{CargoToml, Files, Options, eval};
use crate::model::{
    CodeId, Computed, Conventions, Definitions, ExternId, Linked, Named, Schemas, TypeDef,
};

/// The source of one project and of what it depends on.
pub(crate) struct Sources {
    program: Program,
    instances: types::Interner<types::Instance>,
    kubernetes_types: types::Interner<types::KubernetesUse>,
    code: Arena<code::SchemaCode>,
    definitions: RefCell<FxHashMap<(Named, Conventions), Rc<TypeDef>>>,
    module_markers: RefCell<FxHashMap<ModId, Rc<kinds::ModuleMarkers>>>,
}

impl Sources {
    pub fn new(files: &Rc<Files>, workspace: Option<Rc<CargoToml>>, options: Options) -> Self {
        Self {
            program: Program::new(Names::new(files, workspace, options), eval::evaluate_const),
            instances: types::Interner::default(),
            kubernetes_types: types::Interner::default(),
            code: Arena::default(),
            definitions: RefCell::default(),
            module_markers: RefCell::default(),
        }
    }

    fn names(&self) -> &Names {
        &self.program.names
    }

    /// What happened on the way to the dependencies' source.
    pub fn take_notes(&self) -> Vec<Diagnostic> {
        self.names().packages.notes.take()
    }
}

impl Definitions for Sources {
    fn definition(&self, ty: &Named, conventions: Conventions) -> Rc<TypeDef> {
        if let Some(known) = self.definitions.borrow().get(&(*ty, conventions)) {
            return Rc::clone(known);
        }
        let definition = Rc::new(self.lower(&self.instances.get(ty.instance), conventions));
        self.definitions.borrow_mut().insert((*ty, conventions), Rc::clone(&definition));
        definition
    }

    fn linked(&self, ty: ExternId) -> Linked {
        self.linked_kubernetes_type(&self.kubernetes_types.get(ty.0))
    }

    fn run(&self, code: CodeId, input: Option<Value>, schemas: &dyn Schemas) -> Computed {
        self.run_code(&self.code.get(code.0), input, schemas)
    }
}
