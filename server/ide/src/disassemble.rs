//! A binary module as text.

/// It need not be valid: a broken module is the one that most needs reading.
pub fn disassemble(bytes: &[u8]) -> Result<String, String> {
    let module = ir::read(bytes).map_err(|error| error.to_string())?;
    Ok(ir::print(&module, ir::DebugInfo::Emit).text)
}
