//! Prints, as JSON, what the compiled code says: kube's CRDs, and what serde writes.

mod derived;
mod objects;

fn main() {
    println!("{}", serde_json::json!({ "crds": derived::crds(), "objects": objects::all() }));
}
