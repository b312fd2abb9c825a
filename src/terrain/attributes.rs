//! Named data that ops keep on elements. It is saved, undone, and inherited by copies.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::check::check_name;
use super::{Element, Id, Level, PatchId, Refusal, Sheet, Terrain};
use crate::column::Column;
use crate::refuse;

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Toggle(bool),
    Number(f64),
    Vector(DVec3),
    Text(Arc<str>),
    /// A number at each lattice point of a patch.
    Sheet(Arc<Sheet<f64>>),
}

impl Attribute {
    pub(super) fn is_finite(&self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Vector(vector) => vector.is_finite(),
            Self::Sheet(sheet) => sheet.values().iter().all(|value| value.is_finite()),
            Self::Toggle(_) | Self::Text(_) => true,
        }
    }
}

/// Names at one level. Every copy and removal of an element looks at each of them.
const MAX_NAMES: usize = 1024;

impl Terrain {
    /// `None` removes the value.
    pub fn set_attribute(
        &mut self,
        element: Element,
        name: &str,
        value: Option<Attribute>,
    ) -> Result<(), Refusal> {
        let columns = &self.attributes.by_level[element.level as usize];
        if !columns.contains_key(name) {
            check_name("attribute", name)?;
            if columns.len() >= MAX_NAMES {
                refuse!("one level holds at most {MAX_NAMES} named attributes");
            }
        }
        if !value.as_ref().is_none_or(Attribute::is_finite) {
            refuse!("attribute '{name}' of {element} cannot hold a number that is not finite");
        }
        self.attributes.set(element, name, value);
        Ok(())
    }

    /// A lattice attribute, resampled if the patch's tile orders have changed since it was set.
    pub fn sheet(&self, patch: PatchId, name: &str) -> Option<Cow<'_, Sheet<f64>>> {
        let Attribute::Sheet(sheet) = self.attributes.get(patch.element(), name)? else { return None };
        let orders = self.patches[patch].style.orders;
        Some(if sheet.orders() == orders {
            Cow::Borrowed(sheet)
        } else {
            Cow::Owned(sheet.part(orders, [None; 2]))
        })
    }
}

type Columns = BTreeMap<Arc<str>, Column<Option<Attribute>>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    by_level: Arc<[Columns; 4]>,
}

impl Attributes {
    pub fn get(&self, element: Element, name: &str) -> Option<&Attribute> {
        self.by_level[element.level as usize].get(name)?.get(element.number as usize)?.as_ref()
    }

    fn set(&mut self, element: Element, name: &str, value: Option<Attribute>) {
        if self.get(element, name) == value.as_ref() {
            return;
        }
        let columns = &mut Arc::make_mut(&mut self.by_level)[element.level as usize];
        match columns.get_mut(name) {
            Some(column) => column.set(element.number as usize, value),
            None => columns.entry(name.into()).or_default().set(element.number as usize, value),
        }
    }

    pub(super) fn column(&self, level: Level, name: &str) -> Option<&Column<Option<Attribute>>> {
        self.by_level[level as usize].get(name)
    }

    /// The names that some element of this level has a value for, in order.
    pub fn names(&self, level: Level) -> impl Iterator<Item = &str> {
        let columns = self.by_level[level as usize].iter();
        columns.filter(|(_, column)| column.iter().next().is_some()).map(|(name, _)| &**name)
    }

    /// The elements that have a value under `name`, by number.
    pub fn values(&self, level: Level, name: &str) -> impl Iterator<Item = (u32, &Attribute)> {
        let column = self.by_level[level as usize].get(name);
        column
            .into_iter()
            .flat_map(Column::iter)
            .filter_map(|(index, value)| Some((index as u32, value.as_ref()?)))
    }

    /// Gives `heir` all that `source`, an element of the same level, has in `from`.
    pub fn inherit(&mut self, heir: Element, from: &Self, source: Element) {
        for (name, column) in &from.by_level[source.level as usize] {
            self.set(heir, name, column.value(source.number as usize));
        }
    }

    /// Gives `heir` a changed form of each lattice attribute that `source` has in `from`.
    pub fn inherit_sheets(
        &mut self,
        heir: PatchId,
        from: &Self,
        source: PatchId,
        change: impl Fn(&Sheet<f64>) -> Sheet<f64>,
    ) {
        for (name, column) in &from.by_level[Level::Patch as usize] {
            if let Some(Some(Attribute::Sheet(sheet))) = column.get(source.index()) {
                self.set(heir.element(), name, Some(Attribute::Sheet(Arc::new(change(sheet)))));
            }
        }
    }

    /// Gives `heir` the values on which all of `sources` agree.
    pub fn inherit_common<const N: usize>(&mut self, heir: Element, sources: [Element; N]) {
        if self.is_empty(heir.level) {
            return;
        }
        for (name, column) in &self.clone().by_level[heir.level as usize] {
            let values = sources.map(|source| column.value(source.number as usize));
            if values.iter().all(|value| *value == values[0]) {
                self.set(heir, name, values[0].clone());
            }
        }
    }

    /// The elements of a level that differ in some value.
    pub(super) fn diff(&self, other: &Self, level: Level) -> Vec<usize> {
        let (both, nothing) =
            ([self, other].map(|either| &either.by_level[level as usize]), Column::default());
        let names = super::sorted(both.into_iter().flat_map(BTreeMap::keys));
        names
            .into_iter()
            .flat_map(|name| {
                both[0].get(name).unwrap_or(&nothing).diff(both[1].get(name).unwrap_or(&nothing))
            })
            .collect()
    }

    pub(super) fn is_empty(&self, level: Level) -> bool {
        self.by_level[level as usize].is_empty()
    }

    pub(super) fn forget(&mut self, element: Element) {
        let columns = &self.by_level[element.level as usize];
        if columns.values().any(|column| column.value(element.number as usize).is_some()) {
            for column in Arc::make_mut(&mut self.by_level)[element.level as usize].values_mut() {
                column.set(element.number as usize, None);
            }
        }
    }

    /// Drops columns that hold nothing, which would make equal terrains compare unequal.
    pub fn drop_empty(&mut self) {
        let is_empty = |column: &Column<Option<Attribute>>| column.iter().next().is_none();
        if self.by_level.iter().flat_map(BTreeMap::values).any(is_empty) {
            for columns in Arc::make_mut(&mut self.by_level) {
                columns.retain(|_, column| !is_empty(column));
            }
        }
    }

    pub(super) fn unshared_bytes(&self, other: &Self) -> usize {
        let levels = self.by_level.iter().zip(other.by_level.iter());
        let columns =
            levels.flat_map(|(ours, theirs)| ours.iter().map(|(name, column)| (column, theirs.get(name))));
        let bytes = |(ours, theirs): (&Column<Option<Attribute>>, Option<&Column<_>>)| {
            let theirs = theirs.cloned().unwrap_or_default();
            let sheets = ours.diff(&theirs).map(|index| match ours.get(index) {
                Some(Some(Attribute::Sheet(sheet))) => sheet.bytes(),
                _ => 0,
            });
            sheets.sum::<usize>() + ours.unshared_bytes(&theirs)
        };
        columns.map(bytes).sum()
    }
}
