//! One kind in each module, each hard for a reader that compiles nothing. This prints their CRDs.
// The cases are odd Rust on purpose.
#![allow(warnings, clippy::all)]

use kube::CustomResourceExt;

mod alias_types;
mod applied_attributes;
mod assoc_default;
mod attr_limits;
mod attr_macro_glob;
mod attr_renames;
mod attr_transparent;
mod base64_alphabets;
mod builder_owned;
mod byte_sizes;
mod cfg_assoc_type;
mod cfg_fields;
mod cfg_list_item;
mod cfg_statement;
mod cfg_target;
mod checked_names;
mod cloned_iterator;
mod collected_paths;
mod concat_float;
mod const_array;
mod const_bool_flag;
mod const_generic_fn;
mod constant_repeated;
mod contains_hash;
mod copied_closure;
mod copy_receiver;
mod count_runs_map;
mod custom_serialize;
mod debug_assertion_acts;
mod debug_of_text;
mod default_variant;
mod deref_number;
mod deref_text;
mod derivative_defaults;
mod derive_alias;
mod derive_by_prelude;
mod derive_named_default;
mod dispatched_enum;
mod display_user;
mod double_format;
mod drop_writes;
mod early_return;
mod enum_map_keys;
mod env_option;
mod env_version;
mod equal_keys_kept;
mod example_forms;
mod extend_enum;
mod extend_sets_type;
mod field_taken_by_closure;
mod file_paths;
mod flatten_map_only;
mod flatten_option_enum;
mod float_arith;
mod float_single;
mod float_to_integer;
mod format_padded;
mod format_plain;
mod forwarded_path;
mod forwarded_type;
mod from_json;
mod from_two_numbers;
mod from_two_widths;
mod from_user;
mod function_reads_set;
mod generic_default;
mod generic_param_bounded;
mod glob_explicit;
mod glob_of_downloaded_crate;
mod glob_over_prelude;
mod hand_name_clash;
mod hand_schema;
mod human_time;
mod import_over_variable;
mod index_maps;
mod index_set_repeat;
mod inherent_by_bound;
mod inherent_const;
mod inherent_default;
mod ip_const;
mod items_in_fn;
mod iter_set;
mod json_from_text;
mod json_into_list;
mod k8s_keywords;
mod k8s_resources;
mod kube_attr_doc;
mod kube_rule_fn;
mod kube_span_type;
mod lazy_lock;
mod lifetime_tree;
mod limits_by_validators;
mod limits_inside_twice;
mod limits_on_maps;
mod limits_taken_away;
mod listed_variants;
mod lower_case_constant;
mod macro_dollar_crate;
mod macro_from_dep;
mod macro_hygiene;
mod macro_if_operand;
mod macro_imported;
mod macro_redefined;
mod macro_repeat;
mod macro_stringify;
mod made_type_over_glob;
mod map_key_forms;
mod map_number_keys;
mod methods;
mod more_from;
mod mut_helper;
mod mutable_static;
mod narrow_into_option;
mod narrow_try_from;
mod negated_least;
mod option_into;
mod option_is_ordered;
mod optional_wrappers;
mod order_by_discriminant;
mod order_of_fields;
mod order_of_operands;
mod own_clone;
mod own_clone_in_slice;
mod own_equality;
mod own_generator;
mod padded_own_display;
mod paste_names;
mod path_attr;
mod path_join;
mod path_push;
mod raw_idents;
mod remote_default;
mod repr_enum;
mod required_wrappers;
mod returned_in_closure_loop;
mod root_schema_read;
mod rule_message_twice;
mod rule_on_odd_fields;
mod schema_by_dep_macro;
mod schema_per_collection;
mod schema_trait_renamed;
mod schema_type_renamed;
mod selected_items;
mod semver_new;
mod separated_lists;
mod serde_into;
mod serialize_renamed;
mod serialize_with;
mod set_length;
mod set_own_order;
mod shadow_duration;
mod shift_mask;
mod shifted_literal_cast;
mod shifts;
mod single_product;
mod skip_custom;
mod skip_default_span;
mod skip_none_late;
mod spaced_signs;
mod span_secs;
mod split_backwards;
mod split_join;
mod strum_names;
mod text_iter_mut;
mod text_keeps_key_order;
mod times_of_day;
mod trait_provided_fn;
mod trait_under_std_constant;
mod trait_under_std_name;
mod transform_of_deprecated_type;
mod transform_of_read_only;
mod transform_reads_const;
mod transform_reads_type;
mod transform_retain;
mod transform_sets_type;
mod try_from_user;
mod two_traits_const;
mod two_traits_type;
mod type_value_ns;
mod typed_builders;
mod underscore_fragment;
mod url_parse;
mod while_loop;
mod wide_literal_cast;
mod with_skip_none;
mod wrapper_default;
mod zip_takes_first;

fn main() {
    let crds = [
        alias_types::AliasTypes::crd(),
        applied_attributes::AppliedAttributes::crd(),
        assoc_default::AssocDefault::crd(),
        attr_limits::AttrLimits::crd(),
        attr_macro_glob::AttrMacroGlob::crd(),
        attr_renames::AttrRenames::crd(),
        attr_transparent::AttrTransparent::crd(),
        base64_alphabets::Base64Alphabets::crd(),
        builder_owned::BuilderOwned::crd(),
        byte_sizes::ByteSizes::crd(),
        cfg_assoc_type::CfgAssocType::crd(),
        cfg_fields::CfgFields::crd(),
        cfg_list_item::CfgListItem::crd(),
        cfg_statement::CfgStatement::crd(),
        cfg_target::CfgTarget::crd(),
        checked_names::CheckedNames::crd(),
        cloned_iterator::ClonedIterator::crd(),
        collected_paths::CollectedPaths::crd(),
        concat_float::ConcatFloat::crd(),
        const_array::ConstArray::crd(),
        const_bool_flag::ConstBoolFlag::crd(),
        const_generic_fn::ConstGenericFn::crd(),
        constant_repeated::ConstantRepeated::crd(),
        contains_hash::ContainsHash::crd(),
        copied_closure::CopiedClosure::crd(),
        copy_receiver::CopyReceiver::crd(),
        count_runs_map::CountRunsMap::crd(),
        custom_serialize::CustomSerialize::crd(),
        debug_assertion_acts::DebugAssertionActs::crd(),
        debug_of_text::DebugOfText::crd(),
        default_variant::DefaultVariant::crd(),
        deref_number::DerefNumber::crd(),
        deref_text::DerefText::crd(),
        derivative_defaults::DerivativeDefaults::crd(),
        derive_alias::DeriveAlias::crd(),
        derive_by_prelude::DeriveByPrelude::crd(),
        derive_named_default::DeriveNamedDefault::crd(),
        dispatched_enum::DispatchedEnum::crd(),
        display_user::DisplayUser::crd(),
        double_format::DoubleFormat::crd(),
        drop_writes::DropWrites::crd(),
        early_return::EarlyReturn::crd(),
        enum_map_keys::EnumMapKeys::crd(),
        env_option::EnvOption::crd(),
        env_version::EnvVersion::crd(),
        equal_keys_kept::EqualKeysKept::crd(),
        example_forms::ExampleForms::crd(),
        extend_enum::ExtendEnum::crd(),
        extend_sets_type::ExtendSetsType::crd(),
        field_taken_by_closure::FieldTakenByClosure::crd(),
        file_paths::FilePaths::crd(),
        flatten_map_only::FlattenMapOnly::crd(),
        flatten_option_enum::FlattenOptionEnum::crd(),
        float_arith::FloatArith::crd(),
        float_single::FloatSingle::crd(),
        float_to_integer::FloatToInteger::crd(),
        format_padded::FormatPadded::crd(),
        format_plain::FormatPlain::crd(),
        forwarded_path::ForwardedPath::crd(),
        forwarded_type::ForwardedType::crd(),
        from_json::FromJson::crd(),
        from_two_numbers::FromTwoNumbers::crd(),
        from_two_widths::FromTwoWidths::crd(),
        from_user::FromUser::crd(),
        function_reads_set::FunctionReadsSet::crd(),
        generic_default::GenericDefault::crd(),
        generic_param_bounded::GenericParamBounded::crd(),
        glob_explicit::GlobExplicit::crd(),
        glob_of_downloaded_crate::GlobOfDownloadedCrate::crd(),
        glob_over_prelude::GlobOverPrelude::crd(),
        hand_name_clash::HandNameClash::crd(),
        hand_schema::HandSchema::crd(),
        human_time::HumanTime::crd(),
        import_over_variable::ImportOverVariable::crd(),
        index_maps::IndexMaps::crd(),
        index_set_repeat::IndexSetRepeat::crd(),
        inherent_by_bound::InherentByBound::crd(),
        inherent_const::InherentConst::crd(),
        inherent_default::InherentDefault::crd(),
        ip_const::IpConst::crd(),
        items_in_fn::ItemsInFn::crd(),
        iter_set::IterSet::crd(),
        json_from_text::JsonFromText::crd(),
        json_into_list::JsonIntoList::crd(),
        k8s_keywords::K8sKeywords::crd(),
        k8s_resources::K8sResources::crd(),
        kube_attr_doc::KubeAttrDoc::crd(),
        kube_rule_fn::KubeRuleFn::crd(),
        kube_span_type::KubeSpanType::crd(),
        lazy_lock::LazyLock::crd(),
        lifetime_tree::LifetimeTree::crd(),
        limits_by_validators::LimitsByValidators::crd(),
        limits_inside_twice::LimitsInsideTwice::crd(),
        limits_on_maps::LimitsOnMaps::crd(),
        limits_taken_away::LimitsTakenAway::crd(),
        listed_variants::ListedVariants::crd(),
        lower_case_constant::LowerCaseConstant::crd(),
        macro_dollar_crate::MacroDollarCrate::crd(),
        macro_from_dep::MacroFromDep::crd(),
        macro_hygiene::MacroHygiene::crd(),
        macro_if_operand::MacroIfOperand::crd(),
        macro_imported::MacroImported::crd(),
        macro_redefined::MacroRedefined::crd(),
        macro_repeat::MacroRepeat::crd(),
        macro_stringify::MacroStringify::crd(),
        made_type_over_glob::MadeTypeOverGlob::crd(),
        map_key_forms::MapKeyForms::crd(),
        map_number_keys::MapNumberKeys::crd(),
        methods::Methods::crd(),
        more_from::MoreFrom::crd(),
        mut_helper::MutHelper::crd(),
        mutable_static::MutableStatic::crd(),
        narrow_into_option::NarrowIntoOption::crd(),
        narrow_try_from::NarrowTryFrom::crd(),
        negated_least::NegatedLeast::crd(),
        option_into::OptionInto::crd(),
        option_is_ordered::OptionIsOrdered::crd(),
        optional_wrappers::OptionalWrappers::crd(),
        order_by_discriminant::OrderByDiscriminant::crd(),
        order_of_fields::OrderOfFields::crd(),
        order_of_operands::OrderOfOperands::crd(),
        own_clone::OwnClone::crd(),
        own_clone_in_slice::OwnCloneInSlice::crd(),
        own_equality::OwnEquality::crd(),
        own_generator::OwnGenerator::crd(),
        padded_own_display::PaddedOwnDisplay::crd(),
        paste_names::PasteNames::crd(),
        path_attr::PathAttr::crd(),
        path_join::PathJoin::crd(),
        path_push::PathPush::crd(),
        raw_idents::RawIdents::crd(),
        remote_default::RemoteDefault::crd(),
        repr_enum::ReprEnum::crd(),
        required_wrappers::RequiredWrappers::crd(),
        returned_in_closure_loop::ReturnedInClosureLoop::crd(),
        root_schema_read::RootSchemaRead::crd(),
        rule_message_twice::RuleMessageTwice::crd(),
        rule_on_odd_fields::RuleOnOddFields::crd(),
        schema_by_dep_macro::SchemaByDepMacro::crd(),
        schema_per_collection::SchemaPerCollection::crd(),
        schema_trait_renamed::SchemaTraitRenamed::crd(),
        schema_type_renamed::SchemaTypeRenamed::crd(),
        selected_items::SelectedItems::crd(),
        semver_new::SemverNew::crd(),
        separated_lists::SeparatedLists::crd(),
        serde_into::SerdeInto::crd(),
        serialize_renamed::SerializeRenamed::crd(),
        serialize_with::SerializeWith::crd(),
        set_length::SetLength::crd(),
        set_own_order::SetOwnOrder::crd(),
        shadow_duration::ShadowDuration::crd(),
        shift_mask::ShiftMask::crd(),
        shifted_literal_cast::ShiftedLiteralCast::crd(),
        shifts::Shifts::crd(),
        single_product::SingleProduct::crd(),
        skip_custom::SkipCustom::crd(),
        skip_default_span::SkipDefaultSpan::crd(),
        skip_none_late::SkipNoneLate::crd(),
        spaced_signs::SpacedSigns::crd(),
        span_secs::SpanSecs::crd(),
        split_backwards::SplitBackwards::crd(),
        split_join::SplitJoin::crd(),
        strum_names::StrumNames::crd(),
        text_iter_mut::TextIterMut::crd(),
        text_keeps_key_order::TextKeepsKeyOrder::crd(),
        times_of_day::TimesOfDay::crd(),
        trait_provided_fn::TraitProvidedFn::crd(),
        trait_under_std_constant::TraitUnderStdConstant::crd(),
        trait_under_std_name::TraitUnderStdName::crd(),
        transform_of_deprecated_type::TransformOfDeprecatedType::crd(),
        transform_of_read_only::TransformOfReadOnly::crd(),
        transform_reads_const::TransformReadsConst::crd(),
        transform_reads_type::TransformReadsType::crd(),
        transform_retain::TransformRetain::crd(),
        transform_sets_type::TransformSetsType::crd(),
        try_from_user::TryFromUser::crd(),
        two_traits_const::TwoTraitsConst::crd(),
        two_traits_type::TwoTraitsType::crd(),
        type_value_ns::TypeValueNs::crd(),
        typed_builders::TypedBuilders::crd(),
        underscore_fragment::UnderscoreFragment::crd(),
        url_parse::UrlParse::crd(),
        while_loop::WhileLoop::crd(),
        wide_literal_cast::WideLiteralCast::crd(),
        with_skip_none::WithSkipNone::crd(),
        wrapper_default::WrapperDefault::crd(),
        zip_takes_first::ZipTakesFirst::crd(),
    ];
    println!("{}", serde_json::json!(&crds[..]));
}
