//! The plural of a kind. It is part of every object's URL, so each convention keeps its reference's.

pub(crate) fn as_kube(singular: &str) -> String {
    let after_consonant = |stem: &&str| stem.ends_with(|c| !"aeiou".contains(c));
    if ["s", "x", "z", "ch", "sh"].iter().any(|ending| singular.ends_with(ending)) {
        format!("{singular}es")
    } else if let Some(stem) = singular.strip_suffix('y').filter(after_consonant) {
        format!("{stem}ies")
    } else {
        format!("{singular}s")
    }
}

/// What `ApiResource::from_gvk` guesses.
pub(crate) fn as_api_resource(kind: &str) -> String {
    let singular = kind.to_ascii_lowercase();
    match singular.as_str() {
        "endpoints" | "endpointslices" => singular,
        "nodemetrics" => "nodes".to_owned(),
        "podmetrics" => "pods".to_owned(),
        _ => as_kube(&singular),
    }
}

/// Nouns that controller-gen treats as irregular, also at the end of a longer word.
/// A noun with no plural after it does not change.
const NOUNS: &str = "aircraft beef bison blues chassis deer fish graffiti media moose police salmon series \
    sheep shrimp species swine trout tuna you abuse/abuses ache/aches adieu/adieux agenda/agendas alumna/alumnae \
    alumnus/alumni apex/apices appendix/appendices aquarium/aquaria auditorium/auditoria bacillus/bacilli \
    base/bases basis/bases buffalo/buffaloes bureau/bureaus cactus/cacti child/children chive/chives coccus/cocci \
    codex/codices corpus/corpora crisis/crises criterion/criteria curriculum/curriculums differentia/differentiae \
    dwarf/dwarfs ellipsis/ellipses fabliau/fabliaux focus/foci foot/feet formula/formulas ganglion/ganglia \
    genesis/geneses genus/genera goose/geese helix/helices hoof/hoofs human/humans index/indices larva/larvae \
    latex/latices lexicon/lexica locus/loci man/men medium/media minutia/minutiae mitochondrion/mitochondria \
    mouse/mice noumenon/noumena nucleus/nuclei oasis/oases octopus/octupuses person/people phenomenon/phenomena \
    postcava/postcavae potato/potatoes praecava/praecavae pretorium/pretoriums quota/quotas radius/radii \
    radix/radices stadium/stadiums syllabus/syllabi symposium/symposia taxon/taxa testis/testes thesis/theses \
    thief/thieves tomato/tomatoes tooth/teeth topaz/topazes uva/uvae vertebra/vertebrae vertex/vertices \
    vita/vitae vortex/vortices woman/women";

/// Those that are irregular only as a whole word.
const WHOLE_NOUNS: &str = "alias/aliases axis/axes die/dice louse/lice ox/oxen";

/// Endings and what they become. The longest that fits counts.
const ENDINGS: &str = "y/ies ay/ays ey/eys oy/oys uy/uys quy/quies fe/ves lf/lves rf/rves eaf/eaves oaf/oaves \
    o/oes io/ios lo/los oo/oos to/tos ano/anos x/xes trix/trices ch/ches sh/shes ss/sses us/uses S/Ses \
    ez/ezzes iz/izzes tz/tzes zz/zzes eau/eaux hedron/hedra bula/bulae dula/bulae lula/bulae nula/bulae vula/bulae \
    iasis/iases mesis/meses kinesis/kineses resis/reses gnosis/gnoses opsis/opses ysis/yses seum/seums";

/// Endings whose `um` becomes `a`.
const LATIN: &str = "ium eum oum dum elum ilum olum ulum llum ylum imum ernum gnum brum crum terum serum trum \
    antum atum entum etum itum otum utum ctum ovum stracum";

fn pairs(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.split_whitespace().map(|entry| entry.split_once('/').unwrap_or((entry, entry)))
}

pub(crate) fn as_controller_gen(kind: &str) -> String {
    let word = last_word(kind);
    let lower = word.to_lowercase();
    let nouns = || pairs(NOUNS).chain(pairs(WHOLE_NOUNS));
    let replace_ending = |list| {
        let (ending, plural) = pairs(list)
            .filter(|(ending, _)| word.ends_with(ending))
            .max_by_key(|(ending, _)| ending.len())?;
        Some(format!("{}{plural}", &word[..word.len() - ending.len()]))
    };
    let latin = || {
        word.strip_suffix("um").filter(|_| pairs(LATIN).any(|(ending, _)| word.ends_with(ending)))
    };
    let plural = (nouns()
        .find(|(_, plural)| *plural == lower)
        .or_else(|| nouns().find(|(singular, _)| *singular == lower)))
    .map(|(_, plural)| plural.to_owned())
    .or_else(|| replace_ending(NOUNS))
    .or_else(|| replace_ending(ENDINGS))
    .or_else(|| latin().map(|stem| format!("{stem}a")))
    .unwrap_or_else(|| if lower.ends_with('s') { lower.clone() } else { format!("{word}s") });
    format!("{}{plural}", &kind[..kind.len() - word.len()]).to_lowercase()
}

/// The last word of a name in camel case. A run of capitals stays with what follows it.
fn last_word(name: &str) -> &str {
    let mut starts = name.char_indices().zip(name.chars().skip(1));
    let boundary = |((at, before), after): ((usize, char), char)| {
        (after.is_uppercase() && !before.is_uppercase()).then_some(at + before.len_utf8())
    };
    &name[starts.by_ref().filter_map(boundary).last().unwrap_or(0)..]
}
