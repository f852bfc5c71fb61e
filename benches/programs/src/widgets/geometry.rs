//! Points, sizes, and the dimensions of the leaf widgets.

pub const SLIDER_SIZE: Size = Size {
    width: 100,
    height: 20,
};
pub const BUTTON_PADDING: Size = Size {
    width: 12,
    height: 8,
};
pub const TOGGLE_PADDING: Size = Size {
    width: 20,
    height: 4,
};

#[derive(Clone, Copy, Default)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// Returns the point relative to `origin`, if it is in the rectangle of `size` at `origin`.
    #[inline]
    pub fn locate_in(self, origin: Point, size: Size) -> Option<Point> {
        let (x, y) = (self.x - origin.x, self.y - origin.y);
        (x >= 0 && x < size.width && y >= 0 && y < size.height).then_some(Point { x, y })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

impl Size {
    #[inline]
    pub fn from_text_length(text_length: i32) -> Self {
        Self {
            width: 8 * text_length,
            height: 16,
        }
    }

    #[inline]
    pub fn add_padding(self, padding: Size) -> Self {
        Self {
            width: self.width + padding.width,
            height: self.height + padding.height,
        }
    }

    /// Extends a row by a child of `child_size` and by `spacing`, and returns the child's origin.
    #[inline]
    pub fn append_right(&mut self, child_size: Size, spacing: i32) -> Point {
        let origin = Point {
            x: self.width,
            y: 0,
        };
        self.width += child_size.width + spacing;
        self.height = self.height.max(child_size.height);
        origin
    }

    /// Extends a column by a child of `child_size` and by `spacing`, and returns the child's origin.
    #[inline]
    pub fn append_below(&mut self, child_size: Size, spacing: i32) -> Point {
        let origin = Point {
            x: 0,
            y: self.height,
        };
        self.height += child_size.height + spacing;
        self.width = self.width.max(child_size.width);
        origin
    }
}
