//! The editor's settings.

use std::path::{Path, PathBuf};

use ide::{HintKind, SourceOptions};
use serde::Deserialize;
use serde_json::Value;

pub const SECTION: &str = "shaderlens";

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    include_dirs: Option<Vec<PathBuf>>,
    /// Each is `NAME` or `NAME=VALUE`.
    defines: Option<Vec<String>>,
    target_env: Option<String>,
    inlay_hints: InlayHints,
    cost_lens: Option<bool>,
    rt_flip: Option<bool>,
    declare_clockwise: Option<bool>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct InlayHints {
    parameter_names: Option<bool>,
    types: Option<bool>,
    bindings: Option<bool>,
    offsets: Option<bool>,
}

impl Settings {
    /// Takes our section, or an object that holds it.
    pub fn parse(value: &Value) -> Result<Settings, String> {
        match value.get(SECTION).unwrap_or(value) {
            Value::Null => Ok(Settings::default()),
            section => Settings::deserialize(section).map_err(|error| error.to_string()),
        }
    }

    pub fn or(self, fallback: Settings) -> Settings {
        Settings {
            include_dirs: self.include_dirs.or(fallback.include_dirs),
            defines: self.defines.or(fallback.defines),
            target_env: self.target_env.or(fallback.target_env),
            rt_flip: self.rt_flip.or(fallback.rt_flip),
            declare_clockwise: self.declare_clockwise.or(fallback.declare_clockwise),
            cost_lens: self.cost_lens.or(fallback.cost_lens),
            inlay_hints: InlayHints {
                parameter_names: self.inlay_hints.parameter_names.or(fallback.inlay_hints.parameter_names),
                types: self.inlay_hints.types.or(fallback.inlay_hints.types),
                bindings: self.inlay_hints.bindings.or(fallback.inlay_hints.bindings),
                offsets: self.inlay_hints.offsets.or(fallback.inlay_hints.offsets),
            },
        }
    }

    pub fn shows_costs(&self) -> bool {
        self.cost_lens != Some(false)
    }

    /// The kinds that are not turned off.
    pub fn hints(&self) -> Vec<HintKind> {
        let InlayHints { parameter_names, types, bindings, offsets } = self.inlay_hints;
        let all = [
            (parameter_names, HintKind::ParameterName),
            (types, HintKind::Type),
            (bindings, HintKind::Binding),
            (offsets, HintKind::Offset),
        ];
        all.into_iter().filter(|(is_on, _)| *is_on != Some(false)).map(|(_, kind)| kind).collect()
    }

    /// Folders are relative to `root`.
    pub fn to_options(&self, root: &Path) -> Result<SourceOptions, String> {
        Ok(SourceOptions {
            include_dirs: self.include_dirs.iter().flatten().map(|dir| ide::normalise(&root.join(dir))).collect(),
            defines: self.defines.iter().flatten().map(|text| ide::parse_define(text)).collect::<Result<_, _>>()?,
            target_env: self.target_env.as_deref().filter(|name| !name.is_empty()).map(str::parse).transpose()?,
            has_rt_flip: self.rt_flip,
            declares_clockwise: self.declare_clockwise,
            ..SourceOptions::default()
        })
    }
}
