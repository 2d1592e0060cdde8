use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "MacroRepeat", namespaced)]
pub struct MacroRepeatSpec {
    a: Cipher,
    #[serde(default = "port")]
    b: u16,
}

macro_rules! names { ($n:ident { $($v:ident => $s:literal),* $(,)? }) => { #[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)] pub enum $n { $(#[serde(rename = $s)] $v),* } }; }
names!(Cipher { Aes => "aes-256", Cha => "chacha20", });
macro_rules! defaults { ($($f:ident: $t:ty = $e:expr;)*) => { $(fn $f() -> $t { $e })* }; }
defaults! { port: u16 = 8000 + 80; }
