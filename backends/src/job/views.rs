//! The members of a block that several stages or aliases declare, each in its own way.

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};

use super::content::Room;
use super::element::ElementType;
use super::members::{Layout, Part, VALUE_COST, key};
use crate::reflect::Member;

/// One declaration of a block.
#[derive(Clone, Copy)]
pub struct View<'r> {
    pub part: Part<'r>,
    pub is_used: bool,
}

impl<'r> View<'r> {
    pub fn used(part: Part<'r>) -> Self {
        Self { part, is_used: true }
    }

    pub fn members(self) -> &'r [Member] {
        if let Layout::Members(members) = self.part.layout() { members } else { &[] }
    }
}

/// A member, as the first view that has its name declares it.
pub struct Merged<'r> {
    pub name: String,
    pub member: &'r Member,
    pub view: View<'r>,
    /// How another view that counts as much contradicts it.
    pub conflict: Option<String>,
}

impl<'r> Merged<'r> {
    pub fn part(&self) -> Part<'r> {
        self.view.part.member(self.member)
    }
}

/// The members of all `views`, of which the used ones come first.
pub fn merge<'r>(views: &[View<'r>], steps: &mut Room) -> Result<Vec<Merged<'r>>, String> {
    let (mut all, mut known) = (Vec::<Merged<'r>>::new(), HashMap::new());
    for &view in views {
        for (position, member) in view.members().iter().enumerate() {
            steps.take(member.name.len() as u128 + VALUE_COST)?;
            let first: &mut Merged<'r> = match known.entry(key(position, member)) {
                Entry::Occupied(entry) => &mut all[*entry.get()],
                Entry::Vacant(entry) => {
                    let name = entry.key().clone();
                    entry.insert(all.len());
                    all.push(Merged { name, member, view, conflict: None });
                    continue;
                }
            };
            if first.view.is_used && !view.is_used {
                continue;
            }
            let [here, there] = [first.member.offset, member.offset];
            if here != there {
                first.conflict = Some(format!("it is declared at {here} and at {there}"));
            } else if !are_alike(first.part(), view.part.member(member), steps)? {
                first.conflict = Some("it is declared with two different types".into());
            }
        }
    }
    Ok(all)
}

/// Whether a value has the same bytes in both. An integer's sign makes no difference to them.
fn are_alike<'r>(a: Part<'r>, b: Part<'r>, steps: &mut Room) -> Result<bool, String> {
    let mut pairs = vec![(a, b)];
    while let Some((a, b)) = pairs.pop() {
        steps.take(VALUE_COST)?;
        match (a.layout(), b.layout()) {
            (Layout::Number(x, _), Layout::Number(y, _)) if x.scalar() == y.scalar() => {}
            (
                Layout::List { element: x, length, stride, .. },
                Layout::List { element: y, length: other_length, stride: other_stride, .. },
            ) if (length, stride) == (other_length, other_stride) => pairs.push((x, y)),
            (Layout::Members(xs), Layout::Members(ys))
                if xs.iter().map(|it| it.offset).eq(ys.iter().map(|it| it.offset)) =>
            {
                pairs.extend(xs.iter().zip(ys).map(|(x, y)| (a.member(x), b.member(y))));
            }
            (Layout::Opaque, Layout::Opaque) => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// The type of every number in the `views`, if they have just one.
pub fn element_type(views: &[View<'_>]) -> Option<ElementType> {
    let mut parts: Vec<_> = views.iter().map(|view| view.part).collect();
    let (mut found, mut seen) = (None, HashSet::new());
    while let Some(part) = parts.pop() {
        match part.layout() {
            Layout::Number(ty, _) if *found.get_or_insert(ty) == ty => {}
            Layout::Number(..) | Layout::Opaque => return None,
            Layout::List { element, .. } => parts.push(element),
            Layout::Members(members) if seen.insert(members.as_ptr()) => {
                parts.extend(members.iter().map(|member| part.member(member)));
            }
            Layout::Members(_) => {}
        }
    }
    found
}
