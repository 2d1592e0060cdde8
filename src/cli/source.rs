//! The flags that say how Rust source is read.

use crate::Generator;
use clap::Args;

#[derive(Args)]
pub struct Source {
    /// Take only this kind; faults in others then do not matter
    #[arg(long, value_name = "KIND[.GROUP]")]
    kind: Vec<String>,
    /// The version that objects are stored in
    #[arg(long, value_name = "[KIND=]VERSION")]
    storage_version: Vec<String>,
    #[command(flatten)]
    build: Build,
    /// Keep the name and labels of nested metadata [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    embedded_metadata: Option<bool>,
    /// Cut descriptions to this length; 0 leaves them out
    #[arg(long, value_name = "BYTES")]
    max_desc_len: Option<usize>,
}

// Those that say what is built, and for which clusters.
#[derive(Args)]
pub struct Build {
    /// Cargo features to turn on, parted by commas or spaces
    #[arg(long, short = 'F')]
    features: Vec<String>,
    /// Turn on every cargo feature
    #[arg(long)]
    all_features: bool,
    /// Turn off the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// Never have cargo download a dependency's source
    #[arg(long)]
    offline: bool,
    /// The oldest cluster that must accept the CRDs [default: 1.34]
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<String>,
}

/// Chains builder calls that depend on a flag.
pub trait With: Sized {
    fn with<T>(
        self,
        values: impl IntoIterator<Item = T>,
        call: impl FnMut(Self, T) -> Self,
    ) -> Self {
        values.into_iter().fold(self, call)
    }
}

impl With for Generator {}

impl Source {
    pub fn configure(self, generator: Generator) -> Generator {
        (self.build.configure(generator))
            .with(self.kind, Generator::kind)
            .with(self.storage_version.iter().map(String::as_str), Generator::storage_version)
            .with(self.embedded_metadata, Generator::embedded_metadata)
            .with(self.max_desc_len, Generator::max_desc_len)
    }
}

impl Build {
    pub fn configure(self, generator: Generator) -> Generator {
        let features = self
            .features
            .iter()
            .flat_map(|list| list.split([',', ' ']))
            .filter(|name| !name.is_empty());
        generator
            .features(features)
            .with(self.all_features.then_some(true), Generator::all_features)
            .with(self.no_default_features.then_some(true), Generator::no_default_features)
            .with(self.offline.then_some(true), Generator::offline)
            .with(self.kubernetes_version.as_deref(), Generator::kubernetes_version)
    }
}
