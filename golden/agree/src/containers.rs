//! Option, Vec, maps, Box and arrays, alone and nested.
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap, VecDeque};

#[derive(CustomResource, Serialize, Deserialize, Clone, Debug, JsonSchema)]
#[kube(group = "agree.example.com", version = "v1", kind = "Box", root = "BoxRoot")]
pub struct BoxSpec {
    pub maybe: Option<String>,
    pub maybe_twice: Option<Option<i32>>,
    pub maybe_item: Option<Item>,
    pub list: Vec<String>,
    pub bytes: Vec<u8>,
    pub queue: VecDeque<i64>,
    pub matrix: Vec<Vec<f64>>,
    pub holes: Vec<Option<String>>,
    pub maybe_list: Option<Vec<Item>>,
    pub labels: BTreeMap<String, String>,
    pub by_name: HashMap<String, Item>,
    pub groups: Option<BTreeMap<String, Vec<String>>>,
    pub boxed: Box<Item>,
    pub maybe_boxed: Option<Box<Item>>,
    pub rgb: [u8; 3],
    pub empty: Empty,
}

/// One item.
#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Item {
    pub name: String,
    pub weight: Option<u32>,
}

#[derive(Serialize, Deserialize, Clone, Debug, JsonSchema)]
pub struct Empty {}
