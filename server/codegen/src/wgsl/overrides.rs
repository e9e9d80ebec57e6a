//! Gives `override` declarations their values. naga writes no specialisation constants.

use std::borrow::Cow;

use naga::Module;
use naga::back::PipelineConstants;
use naga::back::pipeline_constants::{PipelineConstantError, process_overrides};
use naga::valid::ModuleInfo;
use syntax::Severity;
use workspace::Diagnostic;

use super::{Shader, codes};

pub(super) fn resolve<'a>(
    shader: &Shader,
    module: &'a Module,
    info: &'a ModuleInfo,
) -> Result<(Cow<'a, Module>, Cow<'a, ModuleInfo>), Box<Diagnostic>> {
    let declarations = || {
        module.overrides.iter().filter_map(|(handle, declared)| {
            let name = declared.name.as_deref()?;
            let key = declared.id.map_or_else(|| name.to_owned(), |id| id.to_string());
            Some((name, key, shader.at_span(module.overrides.get_span(handle))))
        })
    };
    let mut values = PipelineConstants::default();
    for (name, key, at) in declarations() {
        let Some((_, text)) = shader.defines.iter().rfind(|(defined, _)| defined == name) else { continue };
        let value = text.parse().ok().or_else(|| text.parse::<bool>().ok().map(f64::from));
        let complaint = || format!("`{name}` is defined as `{text}`, which is not a number, `true` or `false`");
        values.insert(key, value.ok_or_else(|| Diagnostic::new(codes::INVALID_WGSL, at, complaint()))?);
    }
    process_overrides(module, info, None, &values).map_err(|error| {
        if let PipelineConstantError::MissingValue(missing) = &error
            && let Some((name, _, at)) = declarations().find(|(_, key, _)| key == missing)
        {
            return Box::new(Diagnostic {
                help: Some(format!("give it a default, or define it: `-D {name}=VALUE`")),
                ..Diagnostic::new(
                    codes::UNSET_OVERRIDE,
                    at,
                    format!("`{name}` needs a value before it can be compiled"),
                )
            });
        }
        // A pipeline may supply other values, so the source is not at fault.
        let at = declarations().next().map_or(shader.at(Default::default()), |(_, _, at)| at);
        let message = format!("the values of the overrides do not work: {error}");
        Box::new(Diagnostic { severity: Severity::Note, ..Diagnostic::new(codes::INVALID_WGSL, at, message) })
    })
}
