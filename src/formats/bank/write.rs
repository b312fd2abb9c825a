//! Writes a bank file of version 4.

use super::{BORDERS, Listing, TAG};
use crate::bank::Set;

const FREE: u32 = 1 << 31;

pub fn write(listing: &Listing) -> Vec<u8> {
    let mut out = Writer([TAG, &[4]].concat());
    out.list(&listing.maps, |out, file| out.version(0).text(file));
    // With no base path, names are relative to wherever the bank is.
    out.text("");
    // NeL's painter offers sets by land, so one land has them all.
    out.u32(1).version(0).text("all").list(&listing.sets, |out, (set, _)| out.text(&set.name));
    out.list(&listing.sets, |out, (set, maps)| out.set(set, maps));
    out.list(&listing.tiles, |out, tile| match tile {
        Some(tile) => {
            let flags = u32::from(tile.mask_rotation & 3) | u32::from(tile.groups & 0xfff) << 4;
            out.version(4).u32(flags).text(&tile.diffuse).text("").text(&tile.mask)
        }
        None => out.version(4).u32(FREE).text("").text("").text(""),
    });
    out.0
}

struct Writer(Vec<u8>);

impl Writer {
    fn set(&mut self, set: &Set, maps: &[u32; 16]) -> &mut Self {
        // No surface number, up direction or vegetation.
        self.version(5).u32(0).bytes(&[0]).text("");
        for &map in maps {
            self.u32(map);
        }
        self.text(&set.name);
        for tiles in [&set.small, &set.big] {
            self.list(tiles, |out, &tile| out.u32(tile.into()));
        }
        for tile in set.transitions {
            self.version(1).u32(tile.map_or(u32::MAX, u32::from));
        }
        // No children, and borders that are not set, with no size and four empty lists.
        self.u32(0);
        (0..BORDERS).fold(self, |out, _| out.version(0).bytes(&[0; 25]))
    }

    fn list<T>(
        &mut self,
        items: &[T],
        write: impl for<'a> Fn(&'a mut Self, &T) -> &'a mut Self,
    ) -> &mut Self {
        items.iter().fold(self.u32(items.len() as u32), write)
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.u32(text.len() as u32).bytes(text.as_bytes())
    }

    fn version(&mut self, version: u8) -> &mut Self {
        self.bytes(&[version])
    }

    fn u32(&mut self, number: u32) -> &mut Self {
        self.bytes(&number.to_le_bytes())
    }

    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }
}
