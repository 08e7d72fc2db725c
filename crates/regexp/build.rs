//! Writes the emoji sequences, which ICU4X lacks, one per line.
//!
//! Linking `emojis` itself would add its tables of pointers to the relocations of every start-up.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let sequences: Vec<&str> = emojis::iter()
        .flat_map(|emoji| emoji.skin_tones().map_or_else(|| vec![emoji], Iterator::collect))
        .map(emojis::Emoji::as_str)
        .collect();
    let directory = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&directory).join("emoji.txt"), sequences.join("\n"))
}
