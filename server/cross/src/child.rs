//! The child's side: one module in, one text out.

use std::io::{self, Read, Write};
use std::process::ExitCode;

use codegen::targets::Target;

use crate::{CHILD_COMMAND, REFUSED, compile};

/// `None` if this process is no such child.
pub fn serve_if_child() -> Option<ExitCode> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == CHILD_COMMAND)?;
    let target = Target::named(arguments.next()?.to_str()?)?;
    let (text, status) = match read_module().and_then(|words| compile::compile(&words, target)) {
        Ok(text) => (text, ExitCode::SUCCESS),
        Err(reason) => (reason, ExitCode::from(REFUSED)),
    };
    let mut output = io::stdout().lock();
    Some(
        output
            .write_all(text.as_bytes())
            .and_then(|()| output.flush())
            .map_or(ExitCode::from(REFUSED + 1), |()| status),
    )
}

fn read_module() -> Result<Vec<u32>, String> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|error| format!("cannot read the module: {error}"))?;
    Ok(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}
