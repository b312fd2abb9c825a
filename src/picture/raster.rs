//! Paints a render list into pixels, far to near, in bands.
//!
//! A pixel has 4 x 4 samples, each of which belongs to exactly one of two polygons that meet. So edges
//! are smooth and no seam shows, even between translucent polygons.

use std::ops::Range;

use glam::{DVec2, IVec2, UVec2, Vec3Swizzles, Vec4};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::lettering::Layout;
use super::{Picture, bytes};
use crate::sort::{Item, Label, Polygon, scan};

const BAND: usize = 8;
const SAMPLES: usize = 4;

impl Picture {
    pub fn pixels(&self) -> image::RgbaImage {
        let UVec2 { x: width, y: height } = self.list.lens.size.as_uvec2();
        let mut bands = vec![Vec::new(); (height as usize).div_ceil(BAND)];
        for item in &self.list.items {
            let rows = rows_of(item).map(|row| (row / BAND as f64) as usize);
            bands.iter_mut().take(rows[1] + 1).skip(rows[0]).for_each(|band| band.push(item));
        }
        let mut image = image::RgbaImage::new(width, height);
        let work = image.par_chunks_mut(4 * BAND * width as usize).zip(bands).enumerate();
        work.for_each_init(
            || Band::new(self),
            |band, (number, (out, items))| band.paint(number * BAND, &items, out),
        );
        image
    }
}

/// The least and the greatest y that it may touch.
fn rows_of(item: &Item) -> [f64; 2] {
    let around = |all: &mut dyn Iterator<Item = f64>, margin: f32| {
        all.fold([f64::MAX, f64::MIN], |[low, high], y| {
            [low.min(y - f64::from(margin)), high.max(y + f64::from(margin))]
        })
    };
    match item {
        Item::Polygon(polygon) => around(&mut polygon.outline.iter().map(|corner| corner.at.y), 0.0),
        Item::Line(line) => around(&mut line.points.iter().map(|point| point.y), line.width + 1.0),
        Item::Label(label, at) => around(&mut [at.y].into_iter(), 2.0 * label.size),
    }
}

struct Band<'a> {
    picture: &'a Picture,
    width: usize,
    /// Along each side of a pixel.
    samples: usize,
    rows: Range<usize>,
    /// Premultiplied, pixel by pixel. What a veil is drawn over waits in `under`.
    colors: Vec<Vec4>,
    under: Vec<(u32, Vec<Vec4>)>,
    /// How much of each pixel the line or the text at hand covers, and which pixels those are.
    ink: Vec<f32>,
    inked: Vec<usize>,
}

fn premultiplied(color: Vec4) -> Vec4 {
    color.clamp(Vec4::ZERO, Vec4::ONE).with_w(1.0) * color.w
}

impl<'a> Band<'a> {
    fn new(picture: &'a Picture) -> Self {
        let (width, samples) =
            (picture.list.lens.size.x as usize, if picture.is_smooth { SAMPLES } else { 1 });
        let (colors, ink) = (vec![Vec4::ZERO; width * BAND * samples * samples], vec![0.0; width * BAND]);
        Self { picture, width, samples, rows: 0..0, colors, under: Vec::new(), ink, inked: Vec::new() }
    }

    fn paint(&mut self, top: usize, items: &[&Item], out: &mut [u8]) {
        let (list, each) = (&self.picture.list, self.samples * self.samples);
        self.rows = top..top + out.len() / 4 / self.width;
        self.colors.fill(Vec4::ZERO);
        for item in items {
            self.veil(list.tree.veils(item.look()).collect());
            match item {
                Item::Polygon(polygon) => self.polygon(polygon),
                Item::Line(line) => {
                    line.points
                        .windows(2)
                        .for_each(|ends| self.stroke([ends[0].xy(), ends[1].xy()], line.width));
                    self.lay_ink(line.look.color);
                }
                Item::Label(label, at) => self.label(label, *at),
            }
        }
        self.veil(SmallVec::new());
        for (row, (out, colors)) in
            self.rows.clone().zip(out.chunks_mut(4 * self.width).zip(self.colors.chunks(each * self.width)))
        {
            let share = ((row as f64 + 0.5) / list.lens.size.y) as f32;
            let behind = self
                .picture
                .background
                .map_or(Vec4::ZERO, |[top, bottom]| top.lerp(bottom, share).extend(1.0));
            for (out, samples) in out.chunks_mut(4).zip(colors.chunks(each)) {
                let own = samples.iter().sum::<Vec4>() / each as f32;
                let color = own + behind * (1.0 - own.w);
                out.copy_from_slice(&bytes((color / color.w.max(1e-6)).with_w(color.w)));
            }
        }
    }

    /// Closes and opens layers until they are these, innermost first.
    fn veil(&mut self, wanted: SmallVec<[u32; 2]>) {
        let kept = self
            .under
            .iter()
            .zip(wanted.iter().rev())
            .take_while(|(open, wanted)| open.0 == **wanted)
            .count();
        for (group, under) in self.under.split_off(kept).into_iter().rev() {
            let opacity = self.picture.list.tree.groups[group as usize].opacity;
            for (own, under) in self.colors.iter_mut().zip(under) {
                *own = *own * opacity + under * (1.0 - own.w * opacity);
            }
        }
        for &group in wanted.iter().rev().skip(kept) {
            let clear = vec![Vec4::ZERO; self.colors.len()];
            self.under.push((group, std::mem::replace(&mut self.colors, clear)));
        }
    }

    fn polygon(&mut self, polygon: &Polygon) {
        let (list, samples, top) = (&self.picture.list, self.samples, self.rows.start);
        let points: SmallVec<[DVec2; 4]> =
            polygon.outline.iter().map(|corner| corner.at.xy() * samples as f64).collect();
        let mut spans: [[Range<usize>; SAMPLES]; BAND] = Default::default();
        scan(&points, top * samples..self.rows.end * samples, self.width * samples, |row, columns| {
            spans[row / samples - top][row % samples] = columns
        });
        let shader = self.picture.surfaces.shader(polygon, &list.tree, &list.lens);
        for (row, spans) in spans.iter().enumerate() {
            let covered = || spans.iter().filter(|span| !span.is_empty());
            let Some((first, end)) =
                covered().map(|span| span.start).min().zip(covered().map(|span| span.end).max())
            else {
                continue;
            };
            for column in first / samples..end.div_ceil(samples) {
                let start = column * samples;
                let parts = spans
                    .each_ref()
                    .map(|span| [span.start, span.end].map(|at| at.clamp(start, start + samples) - start));
                let Some(part) = parts.iter().position(|part| part[0] < part[1]) else { continue };
                // At an edge the pixel's centre may lie off the polygon, where it has no colour.
                let inside = match parts[..samples].iter().all(|part| *part == [0, samples]) {
                    true => DVec2::splat(0.5),
                    false => {
                        DVec2::new((parts[part][0] + parts[part][1]) as f64, (2 * part + 1) as f64)
                            / (2 * samples) as f64
                    }
                };
                let varied = shader
                    .as_ref()
                    .map(|shader| shader.at(DVec2::new(column as f64, (top + row) as f64) + inside));
                let color =
                    premultiplied(varied.map_or(polygon.look.color, |own| own.extend(polygon.look.color.w)));
                let pixel = &mut self.colors[(row * self.width + column) * samples * samples..];
                for (colors, [from, to]) in pixel.chunks_mut(samples).zip(parts).take(samples) {
                    colors[from..to].iter_mut().for_each(|old| *old = color + *old * (1.0 - color.w));
                }
            }
        }
    }

    fn add_ink(&mut self, pixel: IVec2, share: f32) {
        if share > 0.0 && self.rows.contains(&(pixel.y as usize)) && (pixel.x as usize) < self.width {
            let at = (pixel.y as usize - self.rows.start) * self.width + pixel.x as usize;
            self.inked.extend((self.ink[at] == 0.0).then_some(at));
            self.ink[at] = self.ink[at].max(share);
        }
    }

    fn lay_ink(&mut self, color: Vec4) {
        let each = self.samples * self.samples;
        for at in self.inked.drain(..) {
            let color = premultiplied(color) * std::mem::take(&mut self.ink[at]);
            self.colors[at * each..][..each].iter_mut().for_each(|old| *old = color + *old * (1.0 - color.w));
        }
    }

    /// With round ends. One that is thinner than a pixel is fainter instead.
    fn stroke(&mut self, [from, to]: [DVec2; 2], width: f32) {
        let (reach, along) = (f64::from(width.max(1.0)) / 2.0 + 0.5, to - from);
        let (low, high) = (from.min(to) - reach, from.max(to) + reach);
        for row in (low.y as usize).max(self.rows.start)..(high.y as usize + 1).min(self.rows.end) {
            let x_at = |y: f64| from.x + along.x * ((y - from.y) / along.y).clamp(0.0, 1.0);
            let ends = [-reach, reach].map(|offset| x_at(row as f64 + 0.5 + offset));
            let (left, right) = if along.y == 0.0 { (from.x, to.x) } else { (ends[0], ends[1]) };
            for column in (left.min(right) - reach) as i32..=(left.max(right) + reach) as i32 {
                let offset = DVec2::new(column.into(), row as f64) + 0.5 - from;
                let nearest = along * (offset.dot(along) / along.length_squared().max(1e-12)).clamp(0.0, 1.0);
                self.add_ink(
                    IVec2::new(column, row as i32),
                    (reach - offset.distance(nearest)).min(1.0) as f32 * width.min(1.0),
                );
            }
        }
    }

    fn label(&mut self, label: &Label, at: DVec2) {
        let layout = Layout::new(label, at);
        let letters = layout.coverage(label.size, self.width as f64);
        for &(pixel, _) in letters.iter().filter(|(_, share)| *share > 0.4) {
            self.stroke([pixel.as_dvec2() + 0.5; 2], 2.0 * layout.rim + 0.7);
        }
        layout.pin.into_iter().for_each(|radius| self.stroke([at; 2], 2.0 * (radius + layout.rim)));
        self.lay_ink(layout.halo);
        letters.into_iter().for_each(|(pixel, share)| self.add_ink(pixel, share));
        layout.pin.into_iter().for_each(|radius| self.stroke([at; 2], 2.0 * radius));
        self.lay_ink(label.look.color);
    }
}
