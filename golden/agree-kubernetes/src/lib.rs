//! As `agree`, for kinds that embed Kubernetes' own types.

pub mod defaults_fns;
pub mod imports;
pub mod k8s_types;
pub mod pod_template;

use agree::{containers, generics};
