//! NumPy's `.npz`: a zip archive of `.npy` files.

use crate::source::Source;
use crate::{Format, KeyFile, Parsed, cause, npy, quoted};
use std::io::Cursor;

pub const MAGIC: &[u8] = b"PK\x03\x04";

/// The array called `wanted`, or the only one.
pub fn parse(mut source: Source, wanted: Option<&str>) -> Parsed<KeyFile> {
    let bytes = Cursor::new(source.next_bytes(u64::MAX)?);
    let mut archive = zip::ZipArchive::new(bytes)
        .map_err(|error| format!("it is not a whole zip archive ({error})"))?;
    let names = archive
        .file_names()
        .flatten()
        .filter_map(|name| name.strip_suffix(".npy").map(String::from));
    let names = Vec::from_iter(names);
    let mut found = Vec::from_iter(
        names.iter().filter(|name| wanted.is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))),
    );
    if let Some(&exact) = found.iter().find(|name| wanted == Some(name)) {
        found = vec![exact];
    }
    let [name] = found[..] else {
        let listed = Vec::from_iter(names.iter().take(30).map(quoted)).join(", ");
        return Err(match names.is_empty() {
            true => "it is a zip archive with no NumPy array, such as .xlsx; save the sheet as CSV"
                .into(),
            false => format!("it has the arrays {listed}; choose one with --column"),
        });
    };
    let other_data = (archive.len() > 1).then_some("its other arrays");
    let member = archive.by_name(&format!("{name}.npy")).map_err(cause)?;
    let mut file = npy::parse(Source::new(member, None))?;
    file.columns[0].name = Some(name.clone());
    Ok(KeyFile { format: Format::Npz, other_data, ..file })
}
