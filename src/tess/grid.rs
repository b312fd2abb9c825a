//! How a chunk's vertices are laid out and joined. It depends on the level of detail alone, so
//! every chunk at one level shares its indices.

/// Patches are evaluated this many at a time, and their vertices are interleaved.
pub const LANES: usize = 8;
pub const MAX_SEGMENTS: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    /// Along each side of a patch; a power of two.
    pub segments: usize,
}

impl Grid {
    pub fn samples(self) -> usize {
        (self.segments + 1) * (self.segments + 1)
    }

    pub fn vertex_count(self, patches: usize) -> usize {
        patches.next_multiple_of(LANES) * self.samples()
    }

    /// The sample that is `s` steps along s and `t` along t.
    #[inline]
    pub fn sample(self, s: usize, t: usize) -> usize {
        s * (self.segments + 1) + t
    }

    #[inline]
    pub fn side_sample(self, side: usize, step: usize) -> usize {
        let last = self.segments;
        match side {
            0 => self.sample(0, step),
            1 => self.sample(step, last),
            2 => self.sample(last, last - step),
            _ => self.sample(last - step, 0),
        }
    }

    /// The vertex of a sample of the chunk's patch number `slot`.
    pub fn vertex(self, slot: usize, sample: usize) -> u32 {
        ((slot / LANES * self.samples() + sample) * LANES + slot % LANES) as u32
    }

    /// Anticlockwise, as steps along s and t. Beside a coarser neighbour some have no area.
    pub fn cells(self) -> impl Iterator<Item = [[usize; 2]; 3]> {
        let half = self.segments / 2;
        (0..self.segments * self.segments).flat_map(move |cell| {
            let (s, t) = (cell / self.segments, cell % self.segments);
            let [a, b, c, d] = [[s, t], [s, t + 1], [s + 1, t + 1], [s + 1, t]];
            // Diagonals aim at the patch's corners, so no triangle has a side on two seams.
            if (s < half) == (t < half) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        })
    }

    pub fn triangles(self, slot: usize) -> impl Iterator<Item = [u32; 3]> {
        self.cells().map(move |corners| corners.map(|[s, t]| self.vertex(slot, self.sample(s, t))))
    }

    pub fn side_lines(self, slot: usize, side: usize) -> impl Iterator<Item = [u32; 2]> {
        (0..self.segments)
            .map(move |step| [step, step + 1].map(|step| self.vertex(slot, self.side_sample(side, step))))
    }
}

/// The step of a side on which a point lies, where the seam has only every `stride`th.
#[inline]
pub fn folded(step: usize, stride: usize) -> usize {
    (step + stride / 2) / stride * stride
}
