//! A figure as PNG or PDF, for programs that take no SVG.

use resvg::{tiny_skia, usvg};
use std::sync::{Arc, LazyLock};

/// A PNG has this many pixels for each of the figure's, so that it prints sharply.
const PNG_SCALE: f32 = 2.0;

/// The one font comes with the program, so a picture is the same on every machine.
static FONTS: LazyLock<Arc<usvg::fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(dejavu::sans::regular().into());
    fonts.set_sans_serif_family("DejaVu Sans");
    fonts.into()
});

/// A kind of file that figures are written as, beside their SVG.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Picture {
    Png,
    Pdf,
}

impl Picture {
    pub(crate) const ALL: [Self; 2] = [Self::Png, Self::Pdf];

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }

    pub(crate) fn of(self, svg: &str) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let options = usvg::Options { fontdb: FONTS.clone(), ..Default::default() };
        let tree = usvg::Tree::from_str(svg, &options)?;
        if self == Self::Pdf {
            let pdf = svg2pdf::to_pdf(&tree, Default::default(), Default::default());
            return Ok(pdf.map_err(|error| error.to_string())?);
        }
        let size = tree.size().to_int_size().scale_by(PNG_SCALE);
        let pixels = size.and_then(|size| tiny_skia::Pixmap::new(size.width(), size.height()));
        let mut pixels = pixels.ok_or("it is too large")?;
        let scale = tiny_skia::Transform::from_scale(PNG_SCALE, PNG_SCALE);
        resvg::render(&tree, scale, &mut pixels.as_mut());
        Ok(pixels.encode_png()?)
    }
}
