//! Draws the headlines as ratios to plain Rust.

use anyhow::Result;
use plotters::prelude::*;

use crate::headline::Headline;

const COLOR: RGBColor = RGBColor(0, 114, 178);
const FONT: (&str, u32) = ("sans-serif", 16);

/// Returns an SVG plot with a dot for each ratio and a line for its spread, on a base-2 log axis.
pub fn render_chart(headlines: &[Headline]) -> Result<String> {
    let headlines: Vec<_> = headlines.iter().rev().collect();
    let exponents: Vec<_> = (headlines.iter())
        .map(|headline| headline.compute_ratio().map_values(f64::log2))
        .collect();
    let axis_start = exponents.iter().map(|value| value.low).fold(-1.0, f64::min);
    let axis_end = exponents.iter().map(|value| value.high).fold(1.0, f64::max);
    let (axis_start, axis_end) = (axis_start.floor(), axis_end.ceil());
    let line_count = i32::try_from(headlines.len())?;

    let mut svg = String::new();
    let size = (960, 110 + 24 * line_count.unsigned_abs());
    let area = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(20)
        .x_label_area_size(44)
        .y_label_area_size(360)
        .build_cartesian_2d(axis_start - 0.1..axis_end + 0.1, -1..line_count)?;
    let format_title = |&line: &i32| {
        let headline = usize::try_from(line)
            .ok()
            .and_then(|line| headlines.get(line));
        headline.map_or_else(String::new, |headline| headline.title.replace('`', ""))
    };
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .label_style(FONT)
        .x_desc("Time as a multiple of plain Rust's (lower is faster)")
        // One label for each integer exponent.
        .x_labels((axis_end - axis_start) as usize + 1)
        .x_label_formatter(&|exponent| format!("{}x", exponent.round().exp2()))
        .y_labels(headlines.len() + 2)
        .y_label_formatter(&format_title)
        .draw()?;
    chart.draw_series([PathElement::new([(0.0, -1), (0.0, line_count)], BLACK)])?;
    for (exponent, line) in exponents.iter().zip(0..) {
        let spread = [(exponent.low, line), (exponent.high, line)];
        chart.draw_series([PathElement::new(spread, COLOR.stroke_width(2))])?;
        chart.draw_series([Circle::new((exponent.median, line), 5, COLOR.filled())])?;
    }
    area.present()?;
    drop(chart);
    drop(area);
    Ok(svg)
}
