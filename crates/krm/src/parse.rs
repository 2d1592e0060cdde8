//! Builds a tree for each document. The parser gives the structure and the scalars; the
//! indicators between them are found by a cursor that follows it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crdgen_base::diagnostic::Code;
use crdgen_base::limits;
use granit_parser::{Event, ScalarStyle, Span, StructureStyle, Tag};

use super::events::{Events, with_events};
use super::fault::{Fault, syntax_help};
use super::json_stream::JsonStream;
use super::lines::{BOM, Lines};
use super::tree::{Id, Kind, Node, Place, Properties, ROOT, SMALL_MAP, Style, Tree, hash};

type Next<'a> = (Event<'a>, Span);

struct Reader<'e, 'a> {
    events: Events<'e, 'a>,
    whole: &'a str,
    /// The text from the start of this document on. The cursor and all places count from there.
    text: &'a str,
    at: usize,
    tree: Tree,
    anchors: HashMap<usize, Id>,
    /// The nodes of the documents before this one, each of which counts as a few more.
    earlier: usize,
}

/// Where a node's entry starts, and what it stands in.
#[derive(Clone, Copy)]
struct Slot {
    parent: Id,
    entry: usize,
    depth: usize,
    in_flow: bool,
    lacks_colon: bool,
}

/// There is at least one document, and their texts add up to all of `whole`.
pub(super) fn documents(whole: &str) -> Result<Vec<Tree>, Fault> {
    if whole.len() > limits::MANIFEST_BYTES {
        let message = format!("this text is larger than {} MiB", limits::MANIFEST_BYTES >> 20);
        return Err(Fault { code: Code::TooLarge, ..Fault::new(message, "split it") });
    }
    // To YAML it is a line break, but to editors and to git it is none.
    if let Some((at, _)) =
        whole.match_indices('\r').find(|(at, _)| !whole[at + 1..].starts_with('\n'))
    {
        let fault = Fault::new(
            "this line has a carriage return with no line feed after it",
            "end lines in LF or CRLF",
        );
        return Err(Fault { code: Code::Parse, range: Some(at..at), ..fault });
    }
    match JsonStream::of(whole) {
        Some(json) => {
            json.values.iter().map(|part| json_document(whole, &json, part.clone())).collect()
        }
        None => yaml_documents(whole),
    }
}

fn json_document(whole: &str, json: &JsonStream<'_>, part: Range<usize>) -> Result<Tree, Fault> {
    let in_whole = |fault: Fault| Fault {
        range: fault.range.clone().map(|at| part.start + at.start..part.start + at.end),
        ..fault
    };
    let mut tree = yaml_documents(&json.masked[part.clone()]).map_err(in_whole)?.swap_remove(0);
    if json.is_masked() {
        tree.text = whole[part].to_owned();
        for node in &mut tree.nodes {
            if let Some(place) = node.place.filter(|place| place.style == Style::Double) {
                node.kind =
                    Kind::Scalar(serde_json::from_str(&tree.text[place.body()..place.end()]).ok());
            }
        }
        for (map, hashes) in &mut tree.key_hashes {
            let key = |child: &Id| tree.nodes[tree.nodes[*child].key as Id].characters(&tree.text);
            *hashes = tree.nodes[*map].children().iter().map(|child| hash(key(child))).collect();
        }
    }
    Ok(tree)
}

fn yaml_documents(whole: &str) -> Result<Vec<Tree>, Fault> {
    with_events(whole, |events| trees_of(whole, events))
}

fn trees_of<'a>(whole: &'a str, events: Events<'_, 'a>) -> Result<Vec<Tree>, Fault> {
    let mut reader = Reader {
        events,
        whole,
        text: whole,
        at: 0,
        tree: Tree::default(),
        anchors: HashMap::new(),
        earlier: 0,
    };
    // Most texts are one document. Room that stays unused costs nothing, and each move of it does.
    reader.tree.nodes.reserve((whole.len() / 8).min(1 << 16));
    let (mut trees, mut starts, mut ended) = (Vec::new(), Vec::new(), Some(0));
    loop {
        match reader.next()? {
            (Event::DocumentStart { explicit, .. }, span) => {
                let range = span.byte_range().unwrap_or_default();
                let start = ended
                    .take()
                    .unwrap_or_else(|| whole[..range.start].trim_end_matches(BOM).len());
                starts.push(start);
                reader.text = &whole[start..];
                // A byte order mark may stand between the comments before a document.
                let mut opening = reader.text.next_token(0);
                while reader.text[opening..].starts_with(BOM) {
                    opening = reader.text.next_token(opening + BOM.len());
                }
                reader.at = if explicit { range.end - start } else { opening };
                let first = reader.next()?;
                reader.node(
                    first,
                    Slot {
                        parent: ROOT,
                        entry: reader.at,
                        depth: 0,
                        in_flow: false,
                        lacks_colon: false,
                    },
                )?;
                reader.earlier += reader.tree.nodes.len() + 8;
                trees.push(std::mem::take(&mut reader.tree));
                reader.anchors.clear();
            }
            (Event::DocumentEnd { explicit: true, .. }, span) => {
                ended = Some(whole.next_line(span.end.byte_offset().unwrap_or_default()))
            }
            (Event::StreamEnd { .. }, _) => break,
            _ => {}
        }
    }
    if trees.is_empty() {
        let place = Place::new([whole.len(); 5], Style::Plain, false);
        trees.push(Tree {
            nodes: vec![Node { place: Some(place), ..Node::new(Kind::Scalar(None), ROOT) }],
            ..Tree::default()
        });
        starts.push(0);
    }
    starts.push(whole.len());
    for (tree, bounds) in trees.iter_mut().zip(starts.windows(2)) {
        tree.text = whole[bounds[0]..bounds[1]].to_owned();
    }
    Ok(trees)
}

impl<'a> Reader<'_, 'a> {
    fn fault(&self, cause: &str, at: usize) -> Fault {
        let at = self.whole.floor_char_boundary(at);
        let help = syntax_help(
            &self.whole[self.whole.line_start(at)..self.whole.line_end(at)],
            self.whole,
        );
        Fault {
            code: Code::Parse,
            range: Some(at..at),
            ..Fault::new(format!("cannot read this as YAML: {cause}"), help)
        }
    }

    fn next(&mut self) -> Result<Next<'a>, Fault> {
        match self.events.next() {
            Some(Ok(next)) => Ok(next),
            Some(Err(error)) => {
                Err(self.fault(&error.info(), error.marker().byte_offset().unwrap_or(0)))
            }
            None => Err(self.fault("it ends too soon", self.whole.len())),
        }
    }

    fn offset(&self) -> usize {
        self.whole.len() - self.text.len()
    }

    /// Moves past the next token if it is `indicator`.
    fn take(&mut self, indicator: u8) -> bool {
        let at = self.text.next_token(self.at);
        let is_next = self.text.as_bytes().get(at) == Some(&indicator);
        if is_next {
            self.at = at + 1;
        }
        is_next
    }

    fn properties(
        &mut self,
        anchor: usize,
        tag: Option<Cow<'_, Tag>>,
        id: Id,
    ) -> Option<Box<Properties>> {
        let count = usize::from(anchor != 0) + usize::from(tag.is_some());
        if count == 0 {
            return None;
        }
        let standard =
            tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:").map(Cow::into_owned));
        let mut properties = Properties { standard, ..Properties::default() };
        self.anchors.insert(anchor, id);
        for _ in 0..count {
            let start = self.text.next_token(self.at);
            let rest = &self.text[start..];
            let ends: &[char] = if rest.starts_with("!<") {
                &[' ', '\t', '\r', '\n']
            } else {
                &[' ', '\t', '\r', '\n', ',', '[', ']', '{', '}']
            };
            let token = &rest[..rest.find(ends).unwrap_or(rest.len())];
            let token = token
                .find('>')
                .filter(|_| token.starts_with("!<"))
                .map_or(token, |end| &token[..=end]);
            match token.strip_prefix('&') {
                Some(name) => properties.anchor = Some(name.to_owned()),
                None => properties.tag = Some(token.to_owned()),
            }
            self.at = start + token.len();
        }
        Some(Box::new(properties))
    }

    fn node(&mut self, (event, span): Next<'a>, slot: Slot) -> Result<Id, Fault> {
        let (id, mark) = (self.tree.nodes.len(), self.at);
        let range = span.byte_range().unwrap_or_default();
        if slot.depth > limits::YAML_DEPTH || self.earlier + id >= limits::YAML_NODES {
            return Err(Fault {
                code: Code::TooLarge,
                help: "split it".into(),
                ..self.fault("it is too deep, or has too many values", range.start)
            });
        }
        let (start, end) =
            (range.start.saturating_sub(self.offset()), range.end.saturating_sub(self.offset()));
        let mut node = Node::new(Kind::Scalar(None), slot.parent);
        let (lead, body, style);
        match event {
            Event::Scalar { value, style: written, anchor_id, tag, .. } => {
                node.properties = self.properties(anchor_id, tag, id);
                lead = self.at;
                (body, style) = self.scalar(written, start, end);
                if matches!(written, ScalarStyle::Plain { implicit: true, .. }) {
                    node.kind = Kind::Scalar(None);
                } else if *value != self.text[body..self.at] {
                    node.kind = Kind::Scalar(Some(value.into()));
                }
            }
            Event::Alias { anchor_id, .. } => {
                let target = self
                    .anchors
                    .get(&anchor_id)
                    .ok_or_else(|| self.fault("no anchor has this name", range.start))?;
                node.kind = Kind::Alias(*target);
                self.tree.aliases.entry(*target).or_default().push(id);
                (lead, body, style, self.at) = (mark, start, Style::Plain, end);
            }
            Event::SequenceStart { style: written, anchor_id, ref tag, .. }
            | Event::MappingStart { style: written, anchor_id, ref tag, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                node.properties = self.properties(anchor_id, tag.clone(), id);
                (lead, body) = (self.at, self.text.next_token(self.at));
                style = match written {
                    StructureStyle::Block => Style::Block,
                    _ if is_map
                        && self
                            .text
                            .get(start..end)
                            .is_none_or(|token| !token.starts_with('{')) =>
                    {
                        Style::Pair
                    }
                    _ => Style::Flow,
                };
                self.tree.nodes.push(Node::new(Kind::Scalar(None), slot.parent));
                let inner = Slot {
                    parent: id,
                    depth: slot.depth + 1,
                    in_flow: style != Style::Block,
                    lacks_colon: false,
                    ..slot
                };
                node.kind = self.collection(is_map, style, inner)?;
            }
            _ => return Err(self.fault("a value is missing", range.start)),
        }
        let offsets = [slot.entry, mark, lead, body, self.at];
        // Should the cursor ever lose step with the parser, no edit may rely on it.
        if !offsets.is_sorted() || (body < self.at && self.text.next_token(lead) != body) {
            return Err(Fault {
                help: "write it in a plainer style".into(),
                ..self.fault("its layout is too unusual to edit", range.start)
            });
        }
        node.place = Some(Place::new(offsets, style, slot.lacks_colon));
        match self.tree.nodes.get_mut(id) {
            Some(reserved) => *reserved = node,
            None => self.tree.nodes.push(node),
        }
        Ok(id)
    }

    /// Moves to the scalar's end, and gives its start.
    fn scalar(&mut self, written: ScalarStyle, start: usize, end: usize) -> (usize, Style) {
        let style = match written {
            ScalarStyle::Plain { implicit: true, .. } => return (self.at, Style::Plain),
            ScalarStyle::SingleQuoted { .. } => Style::Single,
            ScalarStyle::DoubleQuoted { .. } => Style::Double,
            ScalarStyle::Literal { syntax, .. } => {
                Style::Literal { indent: syntax.map_or(0, |syntax| syntax.content_indent as u16) }
            }
            ScalarStyle::Folded { syntax, .. } => {
                Style::Folded { indent: syntax.map_or(0, |syntax| syntax.content_indent as u16) }
            }
            _ => Style::Plain,
        };
        let Some(indent) = style.block_indent() else {
            self.at = end;
            return (start, style);
        };
        // The parser's span starts below the header, and runs over the blank lines that follow.
        let header = self.text.next_token(self.at);
        let keeps = self.text[header..]
            .bytes()
            .take(3)
            .take_while(|byte| !byte.is_ascii_whitespace())
            .any(|byte| byte == b'+');
        let (mut last, first) = (end, self.text.line_end(header));
        while last > first {
            let line = &self.text[self.text.line_start(last)..last];
            let is_blank = line.len() <= indent && line.trim_ascii().is_empty();
            if !is_blank || (keeps && last < end) {
                break;
            }
            last = self.text[..last - line.len()]
                .strip_suffix('\n')
                .map_or(first, |above| above.trim_end_matches('\r').len());
        }
        self.at = last.max(first);
        (header, style)
    }

    fn collection(&mut self, is_map: bool, style: Style, slot: Slot) -> Result<Kind, Fault> {
        if style == Style::Flow {
            self.take(if is_map { b'{' } else { b'[' });
            self.tree.template = self
                .tree
                .template
                .or((is_map && self.text[self.at..].starts_with('{')).then_some(slot.parent));
        }
        let mut children = Vec::new();
        loop {
            let next = self.next()?;
            if style == Style::Flow {
                self.take(b',');
            }
            if matches!(next.0, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
                break;
            }
            let entry = self.text.next_token(self.at);
            let slot = Slot { entry, ..slot };
            self.at = entry;
            children.push(if is_map {
                self.entry(next, slot)?
            } else {
                if !slot.in_flow {
                    self.take(b'-');
                }
                self.node(next, slot)?
            });
        }
        if style == Style::Flow {
            self.take(if is_map { b'}' } else { b']' });
        }
        if !is_map {
            return Ok(Kind::List(children));
        }
        self.index_keys(slot.parent, &children);
        Ok(Kind::Map(children))
    }

    fn entry(&mut self, first: Next<'a>, slot: Slot) -> Result<Id, Fault> {
        let is_plain_key = !first.1.is_empty()
            && first.1.start.byte_offset() == Some(self.offset() + self.at)
            && matches!(first.0, Event::Scalar { .. });
        if !is_plain_key {
            self.take(b'?');
        }
        let start = first.1.byte_range().unwrap_or_default().start;
        let key = self.node(first, slot)?;
        if let Kind::Alias(target) = self.tree[key].kind {
            // A collection that is still open has no place yet.
            let target = &self.tree[target];
            if target.place.is_none() || target.is_map() || target.is_list() {
                return Err(self.fault("a key cannot stand for a list or a map", start));
            }
        }
        // After `? key` with no value, a colon further left belongs to another entry.
        let colon = self.text.next_token(self.at);
        let is_own = slot.in_flow
            || is_plain_key
            || !self.text.starts_line(colon)
            || self.text.column(colon) == self.text.column(slot.entry);
        let next = self.next()?;
        let starts_key = matches!(
            next.0,
            Event::Scalar { style: ScalarStyle::Plain { implicit: true, .. }, .. }
        ) && self
            .text
            .as_bytes()
            .get(colon + 1)
            .is_some_and(|byte| !b" \t\r\n,]}&!".contains(byte));
        let lacks_colon = !(is_own && !starts_key && self.take(b':'));
        let value = self.node(next, Slot { lacks_colon, ..slot })?;
        self.tree[value].key = key as u32;
        Ok(value)
    }

    fn index_keys(&mut self, map: Id, children: &[Id]) {
        let tree = &self.tree;
        let key = |child: &Id| tree[tree.resolve(tree[*child].key as Id)].characters(self.text);
        let has_merges = children.iter().any(|child| key(child) == "<<");
        let mut hashes = None;
        let duplicate = if children.len() <= SMALL_MAP {
            (1..children.len()).find(|index| {
                children[..*index]
                    .iter()
                    .any(|other| key(other) == key(&children[*index]) && key(other) != "<<")
            })
        } else {
            hashes = Some(children.iter().map(|child| hash(key(child))).collect());
            let mut seen = HashSet::with_capacity(children.len());
            children.iter().position(|child| !seen.insert(key(child)) && key(child) != "<<")
        };
        self.tree.has_merges |= has_merges;
        self.tree.key_hashes.extend(hashes.map(|hashes| (map, hashes)));
        self.tree.duplicate = self.tree.duplicate.or(duplicate.map(|index| children[index]));
    }
}
