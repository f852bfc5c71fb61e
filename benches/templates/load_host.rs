//! Times opening a plugin and getting the address of each of its functions.
//!
//! `copy` is `dlsym` on a private copy, without which a plugin cannot be rebuilt and loaded again.

use std::ffi::CString;
use std::time::Instant;
use std::{env, fs, process};

use libloading::Library;

type Function = fn(i64) -> i64;
type Table = &'static [(&'static str, Function)];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, method, count, path] = &arguments[..] else {
        return Err("usage: load_host table|dlsym|copy COUNT PLUGIN".into());
    };
    // A real host has the names as literals, so making them is not timed.
    let names = (0..count.parse()?).map(|number: usize| CString::new(format!("function{number}")));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    let mut functions: Vec<Function> = Vec::with_capacity(names.len());
    let mut table: Table = &[];
    let copy = env::temp_dir().join(format!("load-host-{}", process::id()));

    let start = Instant::now();
    // SAFETY: the plugin was generated for this host, by the same compiler. It exports these
    // symbols with these types, and stays loaded until after the last call.
    let _library = unsafe {
        let library = if method == "copy" {
            fs::copy(path, &copy)?;
            let library = Library::new(&copy)?;
            fs::remove_file(&copy)?;
            library
        } else {
            Library::new(path)?
        };
        if method == "table" {
            table = library.get::<fn() -> Table>(b"table\0")?();
        } else {
            for name in &names {
                functions.push(*library.get::<Function>(name.as_bytes_with_nul())?);
            }
        }
        library
    };
    let elapsed = start.elapsed();

    functions.extend(table.iter().map(|entry| entry.1));
    let checksum: i64 = functions.iter().map(|function| function(1)).sum();
    println!("plugin\t{}\t{checksum}", elapsed.as_nanos());
    Ok(())
}
