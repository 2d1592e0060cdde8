//! The kinds that a few objects need. Most of a run on them would go to parsing the other CRDs.

use std::path::PathBuf;

use crdgen_base::input;
use crdgen_check::json::text;
use crdgen_krm::manifest::LocatedObject;

use super::documents;
use crate::output::GroupKind;

/// These objects are parsed twice, which must cost less than it can save.
const MOST_BYTES: usize = 128 << 10;

/// `None` unless the files are small, and each document is an object that says what it is.
pub(in crate::commands) fn kinds_in<'a>(
    paths: impl Iterator<Item = &'a PathBuf>,
) -> Option<Vec<GroupKind>> {
    let (mut kinds, mut room, mut is_plain) = (Vec::new(), MOST_BYTES, true);
    for path in paths {
        // A pipe can be read only once.
        let file = path.metadata().ok().filter(|it| it.is_file() && !input::is_standard(path))?;
        room = room.checked_sub(file.len().try_into().ok()?)?;
        documents::read(path, MOST_BYTES, &mut |document| {
            let parsed = document.and_then(|document| document.parse(&document.excerpt()));
            is_plain &= parsed.is_ok();
            let objects = parsed.into_iter().flatten().filter(|object| !object.value.is_null());
            kinds.extend(objects.map(|object| kind_of(&object)));
        });
    }
    kinds.into_iter().collect::<Option<_>>().filter(|_| is_plain)
}

fn kind_of(LocatedObject { value, .. }: &LocatedObject) -> Option<GroupKind> {
    let group = text(&value["apiVersion"]).split('/').next().filter(|group| !group.is_empty())?;
    let kind = value["kind"].as_str().filter(|kind| !kind.is_empty() && !kind.ends_with("List"))?;
    Some(GroupKind { group: group.to_owned(), kind: kind.to_owned() })
}
