//! The keys that a CRD's schema can have: the fields of Kubernetes' `JSONSchemaProps`.

use std::fmt;

macro_rules! keywords {
    ($($variant:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword {
            $($variant,)*
        }

        impl Keyword {
            /// As a CRD spells it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

keywords! {
    Ref "$ref"
    Schema "$schema"
    AdditionalItems "additionalItems"
    AdditionalProperties "additionalProperties"
    AllOf "allOf"
    AnyOf "anyOf"
    Default "default"
    Definitions "definitions"
    Dependencies "dependencies"
    Description "description"
    Enum "enum"
    Example "example"
    ExclusiveMaximum "exclusiveMaximum"
    ExclusiveMinimum "exclusiveMinimum"
    ExternalDocs "externalDocs"
    Format "format"
    Id "id"
    Items "items"
    MaxItems "maxItems"
    MaxLength "maxLength"
    MaxProperties "maxProperties"
    Maximum "maximum"
    MinItems "minItems"
    MinLength "minLength"
    MinProperties "minProperties"
    Minimum "minimum"
    MultipleOf "multipleOf"
    Not "not"
    Nullable "nullable"
    OneOf "oneOf"
    Pattern "pattern"
    PatternProperties "patternProperties"
    Properties "properties"
    Required "required"
    Title "title"
    Type "type"
    UniqueItems "uniqueItems"
    EmbeddedResource "x-kubernetes-embedded-resource"
    IntOrString "x-kubernetes-int-or-string"
    ListMapKeys "x-kubernetes-list-map-keys"
    ListType "x-kubernetes-list-type"
    MapType "x-kubernetes-map-type"
    PreserveUnknownFields "x-kubernetes-preserve-unknown-fields"
    Validations "x-kubernetes-validations"
}

impl fmt::Display for Keyword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The two keywords that bound one measure of a value.
#[derive(Clone, Copy, PartialEq)]
pub struct Bounds {
    pub lower: Keyword,
    pub upper: Keyword,
}

impl Bounds {
    pub const VALUE: Self = Self { lower: Keyword::Minimum, upper: Keyword::Maximum };
    pub const LENGTH: Self = Self { lower: Keyword::MinLength, upper: Keyword::MaxLength };
    pub const ITEMS: Self = Self { lower: Keyword::MinItems, upper: Keyword::MaxItems };
    pub const PROPERTIES: Self =
        Self { lower: Keyword::MinProperties, upper: Keyword::MaxProperties };
}
