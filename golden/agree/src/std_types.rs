//! Standard library types that schemars knows by name.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Address", namespaced)]
pub struct AddressSpec {
    pub any: IpAddr,
    pub v4: Ipv4Addr,
    pub v6: Option<Ipv6Addr>,
    pub socket: SocketAddr,
    pub path: PathBuf,
    pub timeout: Duration,
    pub note: Cow<'static, str>,
    pub boxed: Box<str>,
}
