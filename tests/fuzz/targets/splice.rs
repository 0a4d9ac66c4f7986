//! A spliced document is the parsed one less the chosen members, and every reader of JSON sees the same in it.
//! The input is a byte that chooses selectors, and the document.

use std::io::Read;

use serde::de::IgnoredAny;

use super::tree::Tree;
use super::{BOM, shown, whole_lines, without};
use crate::formats::json::{self, By, Container, LINES, Repeats, Selector};

pub(super) fn check(input: &[u8]) -> bool {
    let Some((&choice, bytes)) = input.split_first() else { return false };
    let body = bytes.strip_prefix(BOM).unwrap_or(bytes);
    let is_valid = serde_json::from_slice::<IgnoredAny>(body).is_ok()
        && matches!(body.trim_ascii_start(), [b'{' | b'[', ..]);
    let selectors = selectors(choice);
    let cuts = json::cuts(bytes, &Vec::from_iter(&selectors));
    assert_eq!(cuts.is_ok(), is_valid);
    check_readers(bytes, is_valid, choice);
    check_lines(bytes, body);

    let Ok(cuts) = cuts else { return false };
    let left = without(bytes, &cuts);
    assert_eq!(left.starts_with(BOM), bytes.starts_with(BOM));
    assert_eq!(json::cuts(&left, &Vec::from_iter(&selectors)).ok(), Some(Vec::new()), "{}", shown(&left));
    let Some(tree) = Tree::parse(body) else { return false };
    let left = left.strip_prefix(BOM).unwrap_or(&left);
    assert_eq!(Tree::parse(left), Some(pruned(&tree, &[], &selectors)), "{}", shown(left));
    true
}

fn selectors(choice: u8) -> Vec<Selector> {
    let all = [
        Selector::new(&[], By::Name, "a"),
        Selector::new(&[], By::Field("id"), "a"),
        Selector::new(&["w"], By::Name, "b"),
        Selector::new(&["w", "*"], By::Item, "a"),
        Selector::new(&["*"], By::Field("id"), "b"),
        Selector { holding: Some(("id", "old".into())), ..Selector::new(&[], By::Name, "k") },
        Selector::new(&["w"], By::Item, "a"),
    ];
    all.into_iter().enumerate().filter(|(at, _)| choice >> at & 1 == 1).map(|(_, it)| it).collect()
}

fn pruned(tree: &Tree, path: &[&str], selectors: &[Selector]) -> Tree {
    let drops = |selector: &Selector, name: &str, value: &Tree| {
        let mut steps = selector.within.iter().zip(path);
        let chosen_by = match selector.by {
            By::Name => Some(name.into()),
            By::Item => value.text(),
            By::Field(field) => value.text_at(&[field]),
        };
        selector.within.len() == path.len()
            && steps.all(|(step, name)| *step == "*" || step == name)
            && chosen_by.as_ref() == Some(&selector.value)
            && selector
                .holding
                .as_ref()
                .is_none_or(|(field, it)| value.text_at(&[field]).as_ref() == Some(it))
    };
    let kept =
        tree.members().iter().filter(|(name, value)| !selectors.iter().any(|it| drops(it, name, value)));
    let kept = kept.map(|(name, value)| (name.clone(), pruned(value, &[path, &[name]].concat(), selectors)));
    match tree {
        Tree::Scalar(_) => tree.clone(),
        Tree::Array(_) => Tree::Array(kept.collect()),
        Tree::Object(_) => Tree::Object(kept.collect()),
    }
}

/// Whole, as a stream, with repeats skipped, and cut short.
fn check_readers(bytes: &[u8], is_valid: bool, choice: u8) {
    let texts = |container: &Container| {
        Vec::from_iter(container.members().map(|(name, it)| (name.to_owned(), it.text().map(String::from))))
    };
    let mut repeats = Repeats::default();
    let streamed = json::read_members(bytes.take(bytes.len() as u64), |_, value| {
        let end = if value.is_object() { repeats.container(value)?.end() } else { value.end()? };
        Ok((value.text().map(String::from), end))
    });
    let (streamed, whole) = (streamed.unwrap(), Container::document(bytes));
    assert_eq!((streamed.is_ok(), whole.is_ok()), (is_valid, is_valid));
    let head = Container::head(&bytes[..bytes.len() * usize::from(choice) / 255]);
    let (Ok(streamed), Ok(whole)) = (streamed, whole) else { return };

    assert_eq!(Vec::from_iter(streamed.names.into_iter().zip(streamed.values)), texts(&whole));
    assert!(texts(&whole).starts_with(&texts(&head)));
    if let Some(tree) = Tree::parse(bytes) {
        assert_eq!(
            texts(&whole),
            Vec::from_iter(tree.members().iter().map(|it| (it.0.clone(), it.1.text())))
        );
        if let Some(start) = head.start_of("text").filter(|_| !tree.has_doubled_name()) {
            let text = tree.get("text").and_then(Tree::text).unwrap();
            assert!(text.starts_with(start.trim_end_matches('\u{fffd}')), "{start:?}");
        }
    }
}

/// A sound line goes exactly if it has the id. A damaged one goes whole or not at all.
fn check_lines(bytes: &[u8], body: &[u8]) {
    let cuts = json::cuts(bytes, &[&Selector::new(LINES, By::Field("id"), "a")]).unwrap();
    let (mut start, mut whole_cuts) = (bytes.len() - body.len(), 0);
    for line in whole_lines(body) {
        let is_cut = cuts.contains(&(start..start + line.len()));
        if let Some(tree) = Tree::parse(line) {
            assert_eq!(is_cut, tree.text_at(&["id"]).as_deref() == Some("a"), "{}", shown(line));
        }
        (start, whole_cuts) = (start + line.len(), whole_cuts + usize::from(is_cut));
    }
    assert_eq!(whole_cuts, cuts.len());
}
