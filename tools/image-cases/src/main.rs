//! Writes each case to `FOLDER/portable` or `FOLDER/own`: `spv2ir-image-cases FOLDER [SEED]`

use std::error::Error;
use std::fs;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let root = PathBuf::from(arguments.next().ok_or("usage: spv2ir-image-cases FOLDER [SEED]")?);
    let seed = arguments.next().map_or(Ok(0), |text| text.parse())?;
    for case in spv2ir_image_cases::cases(seed) {
        let folder = root.join(if case.is_portable { "portable" } else { "own" });
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("{}.ir", case.name)), case.module)?;
        fs::write(folder.join(format!("{}.json", case.name)), case.job)?;
    }
    Ok(())
}
