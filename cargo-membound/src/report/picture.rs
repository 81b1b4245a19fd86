//! An allocation drawn as a row of bytes in SVG, with the faulty ones marked.

use std::collections::BTreeSet;

use super::Extent;

const CELL: i128 = 24;

/// A longer stretch of like bytes is one box.
const MOST_CELLS: i128 = 10;
const STRETCH: i128 = 6 * CELL;

const MARGIN: i128 = 80;

pub fn draw(extent: Extent) -> String {
    let (start, len) = (i128::from(extent.offset), i128::from(extent.len));
    let end = start + len;
    // Of a dead allocation, only the part up to the access is known.
    let size = extent.size.map_or(end.max(1), i128::from);
    let edges = Vec::from_iter(BTreeSet::from([0, size, start, end]));
    let mut shapes = String::new();
    let mut positions = vec![MARGIN];
    for pair in edges.windows(2) {
        let (from, count, x) = (pair[0], pair[1] - pair[0], positions[positions.len() - 1]);
        let owner = match extent.size {
            _ if !(0..size).contains(&from) => "outside",
            Some(_) => "inside",
            None => "dead",
        };
        let fault = if (start..end).contains(&from) { " fault" } else { "" };
        let cell = |x, width| {
            format!(
                "<rect class=\"{owner}{fault}\" x=\"{x}\" y=\"30\" width=\"{width}\" height=\"28\"/>"
            )
        };
        if count <= MOST_CELLS {
            shapes.extend((0..count).map(|index| cell(x + index * CELL, CELL)));
            positions.push(x + count * CELL);
        } else {
            shapes += &(cell(x, STRETCH) + &text(x + STRETCH / 2, 48, "", &bytes(count)));
            positions.push(x + STRETCH);
        }
    }
    let x_of = |offset| positions[edges.partition_point(|&edge| edge < offset)];
    for (index, &edge) in edges.iter().enumerate() {
        // Neighbouring offsets may be long and one byte apart.
        let is_crowded = index > 0 && edge.abs() > 99 && edge - edges[index - 1] <= MOST_CELLS;
        let y = if is_crowded && index % 2 == 1 { 85 } else { 73 };
        shapes += &text(x_of(edge), y, "faint", &edge.to_string());
    }
    let (left, right) = (x_of(0), x_of(size));
    let allocation = match extent.size {
        Some(_) => format!("the allocation: {}", bytes(size)),
        None => "an allocation that is gone".to_owned(),
    };
    shapes += &format!("<path d=\"M{left} 88v5H{right}v-5\"/>");
    shapes += &text((left + right) / 2, 108, "", &allocation);

    let (left, right) = (x_of(start), x_of(end));
    let fault = if len == 0 {
        shapes += &format!("<path class=\"fault\" d=\"M{left} 19V58M{} 23l5 7l5 -7\"/>", left - 5);
        "the pointer".to_owned()
    } else {
        shapes += &format!("<path class=\"fault\" d=\"M{left} 26v-5H{right}v5\"/>");
        format!("the access: {}", bytes(len))
    };
    shapes += &text((left + right) / 2, 14, "fault", &fault);
    let width = positions[positions.len() - 1] + MARGIN;
    format!(
        "<svg viewBox=\"0 0 {width} 114\" width=\"{width}\" role=\"img\" \
         aria-label=\"{fault} at offset {start}; {allocation}\">{shapes}</svg>"
    )
}

fn text(x: i128, y: i128, class: &str, text: &str) -> String {
    format!("<text class=\"{class}\" x=\"{x}\" y=\"{y}\">{text}</text>")
}

fn bytes(count: i128) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(size: Option<u64>, offset: i64, len: u64) -> Vec<String> {
        let picture = draw(Extent { size, offset, len });
        let classes = picture.split("<rect class=\"").skip(1);
        classes.map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
    }

    #[test]
    fn marks_exactly_the_faulty_bytes() {
        assert_eq!(cells(Some(2), 1, 2), ["inside", "inside fault", "outside fault"]);
        assert_eq!(cells(Some(1), -2, 1), ["outside fault", "outside", "inside"]);
        assert_eq!(cells(None, 1, 1), ["dead", "dead fault"]);
        assert_eq!(cells(Some(0), 1, 0), ["outside"]);
    }

    #[test]
    fn huge_ranges_are_a_few_boxes() {
        assert_eq!(cells(Some(u64::MAX), i64::MIN, u64::MAX).len(), 3);
    }
}
