//! The 48 ways in which one set can cover a part of a tile.

/// A hex digit each for the top, bottom, left and right of a texture. Its bits are the quarters of
/// that side which are covered, high bit first, reading rightwards or downwards.
pub const TRANSITIONS: [u16; 48] = [
    0x0f77, 0x7f7f, 0x0707, 0xeef0, 0xeff7, 0x0e70, 0x0f11, 0x0810, 0xf8f8, 0x88f0, 0x8080, 0xf18f, 0x0f71,
    0x0f17, 0x7f1f, 0xe8f0, 0x8ef0, 0xf1ef, 0x80e0, 0x0701, 0xf8fe, 0x7008, 0x0870, 0xf78f, 0xf0ee, 0xfefe,
    0xe0e0, 0x770f, 0xf7ef, 0x700e, 0xf088, 0x1008, 0x1f1f, 0x110f, 0x0101, 0x8ff1, 0xf08e, 0xf0e8, 0x8ff7,
    0x170f, 0x710f, 0xfef8, 0x0107, 0xe080, 0x1f7f, 0x0e10, 0x100e, 0xeff1,
];

/// What a transition covers. Corners and sides are numbered like a patch's, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cover {
    /// A bit for each corner.
    pub corners: u8,
    /// A bit for each side of which it covers three quarters.
    pub far: u8,
}

const BY_COVER: [u8; 256] = {
    let (mut table, mut index) = ([u8::MAX; 256], 0);
    while index < 48 {
        table[Cover::of(index).key()] = index;
        index += 1;
    }
    table
};

impl Cover {
    pub const fn of(transition: u8) -> Self {
        const fn is_far(code: u16) -> u16 {
            ((code & 15).count_ones() == 3) as u16
        }
        let code = TRANSITIONS[transition as usize];
        let (top, bottom, left, right) = (code >> 12, code >> 8 & 15, code >> 4, code);
        Self {
            corners: (top >> 3 | bottom >> 3 << 1 | (bottom & 1) << 2 | (top & 1) << 3) as u8,
            far: (is_far(left) | is_far(bottom) << 1 | is_far(right) << 2 | is_far(top) << 3) as u8,
        }
    }

    /// On a tile whose layer has this rotation.
    pub fn turned(self, rotation: u8) -> Self {
        let turn = |bits: u8| (bits * 17).rotate_left(rotation.into()) & 15;
        Self { corners: turn(self.corners), far: turn(self.far) }
    }

    /// There is none for all corners, none, or two diagonal ones. Bits of `far` count only on sides
    /// with one end covered.
    pub fn transition(self) -> Option<u8> {
        let crossed = self.corners ^ self.turned(3).corners;
        Some(BY_COVER[Self { far: self.far & crossed, ..self }.key()]).filter(|&index| index != u8::MAX)
    }

    const fn key(self) -> usize {
        (self.corners << 4 | self.far) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covers_follow_the_table_and_turn_with_their_layer() {
        // The bottom, and three quarters of the way up the left.
        assert_eq!(Cover::of(12), Cover { corners: 0b0110, far: 0b0001 });
        assert_eq!(Cover::of(12).turned(2).transition(), Some(36));
        assert!((0..48).all(|index| Cover::of(index).transition() == Some(index)));
        assert_eq!([0, 5, 10, 15].map(|corners| Cover { corners, far: 0 }.transition()), [None; 4]);
    }
}
