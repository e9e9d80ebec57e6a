//! The keys that say how a source is read. They may stand at the top, in `[[files]]` and in a variant.

use toml::Spanned;
use toml::de::DeValue;

use super::read::{Key, Reader, Value, entries};
use crate::{Level, SourceOptions};
use crate::{parse_define, parse_standard};

pub(super) const SOURCE_KEYS: [&str; 18] = [
    "language",
    "stage",
    "profile",
    "entry",
    "std",
    "target-env",
    "layout",
    "enable-16bit-types",
    "shifts",
    "rt-flip",
    "declare-clockwise",
    "defines",
    "include-dirs",
    "include-prefixes",
    "preludes",
    "host",
    "variant",
    "lints",
];

impl Reader {
    /// Returns whether the key is one of these.
    pub fn source_option(&mut self, options: &mut SourceOptions, key: &Key<'_>, value: &Value<'_>) -> bool {
        match key.get_ref().as_ref() {
            "language" => options.language = self.parsed(value),
            "stage" => _ = self.string(value).and_then(|name| self.accepted(value.span(), options.set_stage(name))),
            "profile" => options.profile = self.parsed(value),
            "entry" => options.entry_point = self.parsed(value),
            "std" => {
                options.std = self.scalar(value).and_then(|text| self.accepted(value.span(), parse_standard(&text)))
            }
            "target-env" => options.target_env = self.parsed(value),
            "layout" => options.layout = self.parsed(value),
            "enable-16bit-types" => options.has_16_bit_types = self.switch(value),
            "rt-flip" => options.has_rt_flip = self.switch(value),
            "declare-clockwise" => options.declares_clockwise = self.switch(value),
            "shifts" => {
                let shifts = self.strings(value).into_iter();
                options.shifts = shifts.filter_map(|it| self.accepted(it.span(), it.get_ref().parse())).collect();
            }
            "defines" => options.defines = self.defines(value),
            "include-dirs" => options.include_dirs = self.paths(value),
            "include-prefixes" => {
                for (prefix, folder) in self.table(value).map(entries).unwrap_or_default() {
                    let prefix = prefix.get_ref().replace('\\', "/");
                    options.include_prefixes.extend(self.string(folder).map(|folder| (prefix, self.path(folder))));
                }
            }
            "preludes" => options.preludes = self.paths(value),
            "host" => options.host = self.parsed(value),
            "variant" => {
                options.variant = self.parsed(value);
                self.chosen_variants.extend(options.variant.clone().map(|name| Spanned::new(value.span(), name)));
            }
            "lints" => options.levels = self.levels(value),
            _ => return false,
        }
        true
    }

    fn switch(&mut self, value: &Value<'_>) -> Option<bool> {
        self.expected(value.get_ref().as_bool(), "`true` or `false`", value)
    }

    fn scalar(&mut self, value: &Value<'_>) -> Option<String> {
        let text = match value.get_ref() {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(number) => {
                i64::from_str_radix(number.as_str(), number.radix()).ok().map(|it| it.to_string())
            }
            DeValue::Float(number) => Some(number.as_str().to_owned()),
            DeValue::Boolean(is_on) => Some(u8::from(*is_on).to_string()),
            _ => None,
        };
        self.expected(text, "a string or a number", value)
    }

    /// A list of `NAME[=VALUE]`, or a table.
    fn defines(&mut self, value: &Value<'_>) -> Vec<(String, String)> {
        let written: Vec<_> = match value.get_ref().as_table() {
            Some(table) => {
                let joined = |(name, value): (&Key<'_>, _)| {
                    Some((name.span(), format!("{}={}", name.get_ref(), self.scalar(value)?)))
                };
                entries(table).into_iter().filter_map(joined).collect()
            }
            None => self.strings(value).iter().map(|it| (it.span(), it.get_ref().to_string())).collect(),
        };
        written.into_iter().filter_map(|(span, text)| self.accepted(span, parse_define(&text))).collect()
    }

    fn levels(&mut self, value: &Value<'_>) -> Vec<(String, Level)> {
        let mut levels = Vec::new();
        for (code, level) in self.table(value).map(entries).unwrap_or_default() {
            self.result.named_codes.push((code.get_ref().to_string(), self.place(code.span())));
            levels.extend(self.parsed(level).map(|level| (code.get_ref().to_string(), level)));
        }
        levels
    }
}
