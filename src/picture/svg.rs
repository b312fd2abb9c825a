//! A render list as SVG: an element for each item, in order.

use std::fmt::{self, Display, Formatter};

use glam::{DVec2, Vec3Swizzles, Vec4};
use smallvec::SmallVec;

use super::lettering::Layout;
use super::{Picture, bytes};
use crate::sort::{Item, Label};

impl Picture {
    pub fn svg(&self) -> String {
        fmt::from_fn(|out| self.write(out)).to_string()
    }

    fn write(&self, out: &mut Formatter) -> fmt::Result {
        let (list, DVec2 { x: width, y: height }) = (&self.list, self.list.lens.size);
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(
            out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" stroke-linejoin="round" stroke-linecap="round">"#
        )?;
        if let Some([top, bottom]) = self.background.map(|ends| ends.map(|end| hex(end.extend(1.0)))) {
            writeln!(
                out,
                r#"<linearGradient id="sky" x2="0" y2="1"><stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/></linearGradient>"#
            )?;
            writeln!(out, r#"<rect width="{width}" height="{height}" fill="url(#sky)"/>"#)?;
        }
        let mut open = SmallVec::<[u32; 2]>::new();
        for item in &list.items {
            let wanted: SmallVec<[u32; 2]> = list.tree.veils(item.look()).collect();
            let kept = open
                .iter()
                .rev()
                .zip(wanted.iter().rev())
                .take_while(|(open, wanted)| open == wanted)
                .count();
            (kept..open.len()).try_for_each(|_| writeln!(out, "</g>"))?;
            for &group in wanted.iter().rev().skip(kept) {
                writeln!(out, r#"<g opacity="{:.3}">"#, list.tree.groups[group as usize].opacity)?;
            }
            open = wanted;
            element(item, out)?;
        }
        open.iter().try_for_each(|_| writeln!(out, "</g>"))?;
        writeln!(out, "</svg>")
    }
}

fn element(item: &Item, out: &mut Formatter) -> fmt::Result {
    let color = item.look().color;
    match item {
        Item::Polygon(polygon) => {
            let points = points(polygon.outline.iter().map(|corner| corner.at.xy()));
            // A viewer shows a seam where two smoothed edges meet. A hairline hides it, but would show on glass.
            match color.w >= 1.0 {
                true => writeln!(
                    out,
                    r#"<polygon points="{points}"{}{}/>"#,
                    paint("fill", color),
                    paint("stroke", color)
                ),
                false => writeln!(
                    out,
                    r#"<polygon points="{points}"{} shape-rendering="crispEdges"/>"#,
                    paint("fill", color)
                ),
            }
        }
        Item::Line(line) => {
            let points = points(line.points.iter().map(|point| point.xy()));
            writeln!(
                out,
                r#"<polyline points="{points}" fill="none"{} stroke-width="{:.2}"/>"#,
                paint("stroke", color),
                line.width
            )
        }
        Item::Label(label, at) => text(label, *at, out),
    }
}

fn text(label: &Label, at: DVec2, out: &mut Formatter) -> fmt::Result {
    let Layout { text, base, halo, rim, pin } = Layout::new(label, at);
    let (fill, stroke) = (paint("fill", label.look.color), paint("stroke", halo));
    let look = format!(r#"{fill}{stroke} stroke-width="{:.2}" paint-order="stroke""#, 2.0 * rim);
    if let Some(radius) = pin {
        writeln!(out, r#"<circle cx="{:.1}" cy="{:.1}" r="{radius:.1}" {look}/>"#, at.x, at.y)?;
    }
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(
        out,
        r#"<text x="{:.1}" y="{:.1}" font-family="Ubuntu, sans-serif" font-size="{:.1}" text-anchor="middle" xml:space="preserve"{look}>{text}</text>"#,
        base.x, base.y, label.size
    )
}

fn hex(color: Vec4) -> impl Display {
    fmt::from_fn(move |out| write!(out, "#{:06x}", u32::from_be_bytes(bytes(color)) >> 8))
}

fn paint(name: &str, color: Vec4) -> impl Display {
    fmt::from_fn(move |out| {
        write!(out, r#" {name}="{}""#, hex(color))?;
        if color.w < 1.0 { write!(out, r#" {name}-opacity="{:.3}""#, color.w) } else { Ok(()) }
    })
}

/// To a tenth of a pixel.
fn points(all: impl Iterator<Item = DVec2> + Clone) -> impl Display {
    fmt::from_fn(move |out| {
        all.clone().map(|point| (point * 10.0).round() / 10.0 + 0.0).enumerate().try_for_each(
            |(index, point)| {
                write!(out, "{}{},{}", if index == 0 { "" } else { " " }, point.x as f32, point.y as f32)
            },
        )
    })
}
