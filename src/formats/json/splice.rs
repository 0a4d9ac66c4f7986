//! Finds the byte ranges whose removal drops members from a JSON document.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::{Child, Container, Malformed, Value};
use crate::formats::lines;

/// In the place of a container: the file has one object to a line.
pub(crate) const LINES: &[&str] = &["\n"];

/// Names members to drop. It is applied to freshly read bytes, so it cannot go stale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Selector {
    /// The names that lead to their container. `*` is every member. Or else [`LINES`].
    pub within: &'static [&'static str],
    pub by: By,
    pub value: String,
    /// Spare a member in which this field has another value: its name has been reused.
    pub holding: Option<(&'static str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum By {
    /// The member's name is the value.
    Name,
    /// The item is the value.
    Item,
    /// The member is an object, and this field of it is the value.
    Field(&'static str),
}

impl Selector {
    pub(crate) fn new(within: &'static [&'static str], by: By, value: &str) -> Self {
        Self { within, by, value: value.into(), holding: None }
    }
}

/// Where a container's children lie.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub(super) inside: Range<usize>,
    pub(super) children: Vec<Range<usize>>,
}

impl Layout {
    /// Each dropped child goes with the comma after it or, at the end, the comma before it.
    pub(crate) fn cuts(&self, is_dropped: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let children = &self.children;
        let Some(last) = children.last() else { return Vec::new() };
        let Some(last_kept) = (0..children.len()).rfind(|&at| !is_dropped(at)) else {
            return vec![self.inside.clone()];
        };
        let inner =
            (0..last_kept).filter(|&at| is_dropped(at)).map(|at| children[at].start..children[at + 1].start);
        inner.chain(Some(children[last_kept].end..last.end).filter(|tail| !tail.is_empty())).collect()
    }
}

impl<'a> Container<'a> {
    pub(super) fn layout(&self) -> Layout {
        let children = self.children.iter().map(|child| child.start..child.value.end).collect();
        Layout { inside: self.inside.clone(), children }
    }

    /// Every value that a selector with this `within` and `by` could match.
    pub(crate) fn values(&self, within: &[&str], by: By) -> Vec<String> {
        let mut values = Vec::new();
        self.for_each_in(within, |member| values.extend(member.text(by).map(Cow::into_owned)));
        values
    }

    /// Calls `each` with every member or item of the containers that `within` leads to.
    pub(crate) fn for_each_in(&self, within: &[&str], mut each: impl FnMut(&Member<'a>)) {
        self.visit(within, &mut |container| {
            container.children.iter().for_each(|child| each(&container.member(child)))
        });
    }

    fn visit(&self, path: &[&str], each: &mut impl FnMut(&Container<'a>)) {
        let Some((&step, rest)) = path.split_first() else { return each(self) };
        let steps = self.members().filter(|&(name, _)| step == "*" || step == name);
        steps.filter_map(|(_, value)| value.container().ok()).for_each(|inner| inner.visit(rest, each));
    }

    fn member(&self, child: &Child<'a>) -> Member<'a> {
        let value = Value { bytes: self.bytes, start: child.value.start };
        Member { name: child.name.clone(), value, fields: OnceCell::new() }
    }
}

/// A member of an object, or an item of an array.
pub(crate) struct Member<'a> {
    name: Cow<'a, str>,
    value: Value<'a>,
    fields: OnceCell<Container<'a>>,
}

impl<'a> Member<'a> {
    pub(crate) fn text(&self, part: By) -> Option<Cow<'a, str>> {
        match part {
            By::Name => Some(self.name.clone()),
            By::Item => self.value.text(),
            By::Field(field) => self.fields().get(field)?.text(),
        }
    }

    pub(crate) fn number(&self, part: By) -> u64 {
        if let By::Field(field) = part { self.fields().number(field).unwrap_or(0) } else { 0 }
    }

    fn fields(&self) -> &Container<'a> {
        self.fields.get_or_init(|| self.value.container().unwrap_or_default())
    }

    fn is_wanted(&self, wanted: &Wanted) -> bool {
        let holds =
            |(field, value): &(&'static str, String)| self.text(By::Field(field)).as_deref() == Some(value);
        let mut selectors = wanted.iter().filter_map(|(&by, values)| values.get(&*self.text(by)?)).flatten();
        selectors.any(|selector| selector.holding.as_ref().is_none_or(holds))
    }
}

type Wanted<'s> = BTreeMap<By, HashMap<&'s str, Vec<&'s Selector>>>;

/// The ranges to leave out of `bytes`, in order and without overlap.
pub(crate) fn cuts(bytes: &[u8], selectors: &[&Selector]) -> Result<Vec<Range<usize>>, Malformed> {
    let mut by_path = BTreeMap::<&[&str], Wanted>::new();
    for &selector in selectors {
        let wanted = by_path.entry(selector.within).or_default();
        wanted.entry(selector.by).or_default().entry(&selector.value).or_default().push(selector);
    }
    if let Some(wanted) = by_path.get(LINES) {
        return Ok(line_cuts(bytes, wanted));
    }
    let document = Container::document(bytes)?;
    let mut cuts = Vec::new();
    for (path, wanted) in &by_path {
        document.visit(path, &mut |container| {
            cuts.extend(
                container.layout().cuts(|at| container.member(&container.children[at]).is_wanted(wanted)),
            );
        });
    }
    Ok(crate::formats::merged(cuts))
}

/// The object on a line, as far as it can be read. `None` if a cut left one with `field` running into another.
pub(crate) fn line<'a>(text: &'a [u8], field: &str) -> Option<Container<'a>> {
    let is_single = || memchr::memmem::find_iter(text, &format!("\"{field}\"")).count() == 1;
    Container::document(text).ok().or_else(|| is_single().then(|| Container::head(text)))
}

fn line_cuts(bytes: &[u8], wanted: &Wanted) -> Vec<Range<usize>> {
    let is_wanted = |span: &Range<usize>| {
        wanted.iter().any(|(by, values)| {
            let By::Field(field) = by else { return false };
            let value = line(&bytes[span.clone()], field).and_then(|line| line.text(field));
            value.is_some_and(|value| values.contains_key(&*value))
        })
    };
    let with_ending = |span: Range<usize>| {
        span.start..memchr::memchr(b'\n', &bytes[span.end..]).map_or(bytes.len(), |at| span.end + at + 1)
    };
    lines::spans(bytes).filter(is_wanted).map(with_ending).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without(document: &str, selectors: &[Selector]) -> String {
        let mut text = document.to_owned();
        for cut in cuts(document.as_bytes(), &selectors.iter().collect::<Vec<_>>()).unwrap().into_iter().rev()
        {
            text.replace_range(cut, "");
        }
        text
    }

    #[test]
    fn any_subset_of_members_leaves_the_document_that_lacks_them() {
        let names = ["a", "b", "c", "d"];
        let document = |names: Vec<&str>| {
            let members = names.into_iter().map(|name| (name.to_owned(), serde_json::json!({"x": [name]})));
            format!("{:#}\n", serde_json::Value::Object(members.collect()))
        };
        for mask in 0..16 {
            let subset = |bit| (0..4).filter(move |at| mask >> at & 1 == bit).map(|at| names[at]);
            let selectors: Vec<_> = subset(1).map(|name| Selector::new(&[], By::Name, name)).collect();
            assert_eq!(without(&document(names.to_vec()), &selectors), document(subset(0).collect()));
        }
    }

    #[test]
    fn drops_items_and_objects_at_depth() {
        let selectors =
            [Selector::new(&["w", "*"], By::Item, "a"), Selector::new(&["t"], By::Field("id"), "a")];
        let before = r#"{"w":{"1":["a","ab"],"2":["b","a"]},"t":[{"id":"a"},{"id":"b","x":"a"}]}"#;
        assert_eq!(without(before, &selectors), r#"{"w":{"1":["ab"],"2":["b"]},"t":[{"id":"b","x":"a"}]}"#);
    }

    #[test]
    fn drops_lines_but_none_that_another_runs_into() {
        let kept = "\u{feff}{\"id\":\"b\",\"x\":\"a\"}\r\n\n{\"id\":\"a\",\"x{\"id\":\"b\"}\n";
        let before = kept.replace("\r\n", "\r\n{ \"id\": \"a\" }\r\n") + "{\"id\":\"a\",\"x\":\"cut sho";
        assert_eq!(without(&before, &[Selector::new(LINES, By::Field("id"), "a")]), kept);
    }

    #[test]
    fn spares_a_name_that_was_reused() {
        let selector = Selector { holding: Some(("id", "old".into())), ..Selector::new(&[], By::Name, "k") };
        let both = r#"{"k":{"id":"new","was":"old"},"k":{"id":"old"}}"#;
        assert_eq!(without(both, &[selector]), r#"{"k":{"id":"new","was":"old"}}"#);
    }
}
