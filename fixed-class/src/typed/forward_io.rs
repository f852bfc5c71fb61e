//! The I/O, polling and iteration traits that owners forward to the instance, as `Box` does.
//!
//! Each method that `Box` forwards is forwarded, so that a class's override of it takes effect.

use std::fmt::Arguments;
use std::hash::Hasher;
use std::io::{self, BufRead, IoSlice, IoSliceMut, Read, Seek, SeekFrom, Write};
use std::iter::FusedIterator;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::{ClassType, Inline, InlineClass, Obj};

/// Implements each trait for `Obj` and `Inline`. A method lists the type of `self` first.
macro_rules! forward_traits {
    ($($(#[$attr:meta])* $trait:path { $($items:tt)* })*) => {$(
        $(#[$attr])*
        impl<C: ClassType + $trait + ?Sized> $trait for Obj<C> {
            forward_traits!(@items $trait: $($items)*);
        }

        $(#[$attr])*
        impl<C: InlineClass + $trait + ?Sized> $trait for Inline<C> {
            forward_traits!(@items $trait: $($items)*);
        }
    )*};
    (@items $trait:path: $(type $name:ident;)? $(fn $method:ident($receiver:ty $(, $param:ident: $ty:ty)*) -> $output:ty;)*) => {
        $(type $name = C::$name;)?
        $(
            #[inline]
            fn $method(self: $receiver $(, $param: $ty)*) -> $output {
                <C as $trait>::$method(self $(, $param)*)
            }
        )*
    };
}

forward_traits! {
    Read {
        fn read(&mut Self, buffer: &mut [u8]) -> io::Result<usize>;
        fn read_vectored(&mut Self, buffers: &mut [IoSliceMut<'_>]) -> io::Result<usize>;
        fn read_to_end(&mut Self, buffer: &mut Vec<u8>) -> io::Result<usize>;
        fn read_to_string(&mut Self, buffer: &mut String) -> io::Result<usize>;
        fn read_exact(&mut Self, buffer: &mut [u8]) -> io::Result<()>;
    }
    BufRead {
        fn fill_buf(&mut Self) -> io::Result<&[u8]>;
        fn consume(&mut Self, byte_count: usize) -> ();
        fn read_until(&mut Self, delimiter: u8, buffer: &mut Vec<u8>) -> io::Result<usize>;
        fn skip_until(&mut Self, delimiter: u8) -> io::Result<usize>;
        fn read_line(&mut Self, buffer: &mut String) -> io::Result<usize>;
    }
    Write {
        fn write(&mut Self, buffer: &[u8]) -> io::Result<usize>;
        fn write_vectored(&mut Self, buffers: &[IoSlice<'_>]) -> io::Result<usize>;
        fn flush(&mut Self) -> io::Result<()>;
        fn write_all(&mut Self, buffer: &[u8]) -> io::Result<()>;
        fn write_fmt(&mut Self, arguments: Arguments<'_>) -> io::Result<()>;
    }
    Seek {
        fn seek(&mut Self, position: SeekFrom) -> io::Result<u64>;
        fn rewind(&mut Self) -> io::Result<()>;
        fn stream_position(&mut Self) -> io::Result<u64>;
        fn seek_relative(&mut Self, offset: i64) -> io::Result<()>;
    }
    Iterator {
        type Item;
        fn next(&mut Self) -> Option<C::Item>;
        fn size_hint(&Self) -> (usize, Option<usize>);
        fn nth(&mut Self, index: usize) -> Option<C::Item>;
    }
    DoubleEndedIterator {
        fn next_back(&mut Self) -> Option<C::Item>;
        fn nth_back(&mut Self, index: usize) -> Option<C::Item>;
    }
    ExactSizeIterator {
        fn len(&Self) -> usize;
    }
    FusedIterator {}
    Hasher {
        fn finish(&Self) -> u64;
        fn write(&mut Self, bytes: &[u8]) -> ();
        fn write_u8(&mut Self, value: u8) -> ();
        fn write_u16(&mut Self, value: u16) -> ();
        fn write_u32(&mut Self, value: u32) -> ();
        fn write_u64(&mut Self, value: u64) -> ();
        fn write_u128(&mut Self, value: u128) -> ();
        fn write_usize(&mut Self, value: usize) -> ();
        fn write_i8(&mut Self, value: i8) -> ();
        fn write_i16(&mut Self, value: i16) -> ();
        fn write_i32(&mut Self, value: i32) -> ();
        fn write_i64(&mut Self, value: i64) -> ();
        fn write_i128(&mut Self, value: i128) -> ();
        fn write_isize(&mut Self, value: isize) -> ();
    }
    #[cfg(unix)]
    std::os::fd::AsFd {
        fn as_fd(&Self) -> std::os::fd::BorrowedFd<'_>;
    }
    #[cfg(unix)]
    std::os::fd::AsRawFd {
        fn as_raw_fd(&Self) -> std::os::fd::RawFd;
    }
    #[cfg(windows)]
    std::os::windows::io::AsHandle {
        fn as_handle(&Self) -> std::os::windows::io::BorrowedHandle<'_>;
    }
    #[cfg(windows)]
    std::os::windows::io::AsSocket {
        fn as_socket(&Self) -> std::os::windows::io::BorrowedSocket<'_>;
    }
}

// Every class is `Unpin`, since no slot is structurally pinned.
macro_rules! forward_future {
    ($($owner:ident: $bound:ident),*) => {$(
        impl<C: $bound + Future + Unpin + ?Sized> Future for $owner<C>
        where
            Self: Unpin,
        {
            type Output = C::Output;

            #[inline]
            fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<C::Output> {
                C::poll(Pin::new(&mut **self.get_mut()), context)
            }
        }
    )*};
}

forward_future!(Obj: ClassType, Inline: InlineClass);
