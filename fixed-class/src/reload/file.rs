//! Validates a plugin's file and opens it as a dynamic library.
//!
//! The system's loader crashes on a file that is truncated or modified while in use, and returns the
//! old library for a path that it has already loaded. So it is given a validated, private copy under
//! a new name.
//!
//! Invariant: a library is opened only if its `BuildInfo` equals the host's, and is never closed.
#![allow(unsafe_code)]

use std::fmt::Display;
use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::time::SystemTime;

use libloading::Library;
use object::elf::{FileHeader32, FileHeader64, SHT_DYNSYM};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, Sym};
use object::{
    Endianness, ExportTarget, FileKind, Object, ObjectSection, ObjectSegment, ReadCache, ReadRef,
};

use super::entry::{BuildInfo, Entry, SYMBOL, check_build};
use super::private_copy::PrivateCopy;
use crate::{Error, ErrorKind};

/// Distinguishes the versions of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileVersion {
    len: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl FileVersion {
    /// It is also true on a file system that records no creation times.
    pub(super) fn may_be_same_file(self, other: Self) -> bool {
        self.created == other.created
    }
}

impl From<Metadata> for FileVersion {
    fn from(metadata: Metadata) -> Self {
        Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
        }
    }
}

/// Opens the plugin permanently, since values and layouts will point into it.
///
/// # Safety
/// As for [`load`](super::load()).
pub(super) unsafe fn open_plugin(
    path: &Path,
    serial: u32,
) -> Result<(&'static Entry, FileVersion), Error> {
    let mut file = File::open(path).map_err(create_file_error)?;
    let file_version = FileVersion::from(file.metadata().map_err(create_file_error)?);
    let load_size = validate_library(&file, file_version.len)?;

    let create_copy_error = |error: io::Error| {
        let message = "cannot write a private copy to the temporary directory";
        Error::new(ErrorKind::Io, message).caused_by(Error::custom(error))
    };
    file.rewind().map_err(create_file_error)?;
    let mut copied_size = 0;
    let copy = PrivateCopy::create(serial, |copy| {
        copied_size = io::copy(&mut (&file).take(load_size), copy)?;
        Ok(())
    })
    .map_err(create_copy_error)?;
    if copied_size != load_size
        || file_version != file.metadata().map_err(create_file_error)?.into()
    {
        return Err(create_file_error("it changed while it was being read"));
    }

    let create_open_error = |error: libloading::Error| {
        let cause = std::error::Error::source(&error).map(ToString::to_string);
        let message = format!(
            "the system cannot open it: {}",
            cause.unwrap_or(error.to_string())
        );
        Error::new(ErrorKind::IncompatiblePlugin, message)
    };
    // SAFETY: the caller guarantees that the library's code is sound. `validate_library` checked that
    // it has this crate's source and compiler, so `SYMBOL` is an `Entry` with the same layout. The
    // library is never closed, so the reference is `'static`.
    unsafe {
        let library =
            std::mem::ManuallyDrop::new(Library::new(copy.get_path()).map_err(create_open_error)?);
        let entry = library
            .get::<*const Entry>(SYMBOL)
            .map_err(create_open_error)?;
        Ok((&**entry, file_version))
    }
}

/// Checks that `file` is a complete plugin for this host, and returns the number of bytes to load.
fn validate_library(file: &File, len: u64) -> Result<u64, Error> {
    if len == 0 {
        return Err(create_file_error("the file is empty"));
    }
    let create_parse_error = |error| {
        create_file_error(format!(
            "it is truncated, or is not a dynamic library ({error})"
        ))
    };
    let data = ReadCache::new(file);
    let headers = match FileKind::parse(&data).map_err(create_parse_error)? {
        FileKind::Elf32 => LibraryHeaders::parse_elf::<FileHeader32<Endianness>>(&data),
        FileKind::Elf64 => LibraryHeaders::parse_elf::<FileHeader64<Endianness>>(&data),
        _ => LibraryHeaders::parse_other(&data, len),
    };
    let headers = headers.map_err(create_parse_error)?;

    let ends = headers
        .sections
        .iter()
        .map(|&(_, range)| get_extent_end(range));
    let expected_len = ends.fold(headers.load_size, u64::max);
    if expected_len > len {
        return Err(create_file_error(format!(
            "it is truncated at byte {len} of {expected_len}"
        )));
    }

    let build = headers
        .sections
        .iter()
        .find_map(|&(address, (start, size))| {
            let offset = headers
                .entry?
                .checked_sub(address)
                .filter(|&offset| offset < size)?;
            data.read_bytes_at(start + offset, size_of::<BuildInfo>() as u64)
                .ok()
        });
    check_build(build.ok_or_else(|| {
        let message =
            "it is not a plugin; build a `cdylib` that invokes `fixed_class::export_plugin!();`";
        Error::new(ErrorKind::IncompatiblePlugin, message)
    })?)?;
    Ok(headers.load_size)
}

/// A start and a size, in bytes of the file.
type Extent = (u64, u64);

fn get_extent_end((start, size): Extent) -> u64 {
    start.saturating_add(size)
}

/// The information needed from a library's headers.
struct LibraryHeaders {
    /// How many bytes the system's loader needs.
    load_size: u64,
    /// The virtual address and file extent of each section.
    sections: Vec<(u64, Extent)>,
    /// The address of [`SYMBOL`].
    entry: Option<u64>,
}

impl LibraryHeaders {
    /// `object::File` would read the whole table of private symbols, which takes as long as the copy.
    fn parse_elf<Elf: FileHeader>(data: &ReadCache<&File>) -> object::Result<Self> {
        let header = Elf::parse(data)?;
        let endian = header.endian()?;
        let segments = header.program_headers(endian, data)?.iter();
        let sections = header.sections(endian, data)?;
        let symbols = sections.symbols(endian, data, SHT_DYNSYM)?;
        let entry = symbols.iter().find(|symbol| {
            !symbol.is_undefined(endian)
                && symbols.symbol_name(endian, symbol) == Ok(SYMBOL.as_bytes())
        });
        let sections = sections.iter().filter_map(|section| {
            Some((section.sh_addr(endian).into(), section.file_range(endian)?))
        });
        Ok(Self {
            // The copy stays on disk while the process runs, and the rest is mostly debug information.
            load_size: segments
                .map(|segment| get_extent_end(segment.file_range(endian)))
                .fold(0, u64::max),
            sections: sections.collect(),
            entry: entry.map(|symbol| symbol.st_value(endian).into()),
        })
    }

    fn parse_other(data: &ReadCache<&File>, len: u64) -> object::Result<Self> {
        let library = object::File::parse(data)?;
        let entry = library.exports()?.flatten().find_map(|export| {
            match (export.name().into_name(), export.target()) {
                // Mach-O puts an underscore in front.
                (Some(name), ExportTarget::Address { address })
                    if name.ends_with(SYMBOL.as_bytes()) =>
                {
                    Some(address)
                }
                _ => None,
            }
        });
        let sections = library
            .sections()
            .filter_map(|section| Some((section.address(), section.file_range()?)));
        Ok(Self {
            load_size: library
                .segments()
                .map(|segment| get_extent_end(segment.file_range()))
                .fold(len, u64::max),
            sections: sections.collect(),
            entry,
        })
    }
}

fn create_file_error(problem: impl Display) -> Error {
    Error::new(ErrorKind::BadPluginFile, problem.to_string())
}
