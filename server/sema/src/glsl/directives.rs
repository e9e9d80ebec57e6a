//! `#version`, `#extension` and `#pragma`.

use syntax::preprocess::{Directive, Preprocessed};
use syntax::{Code, Severity, TokenKind};
use workspace::glsl::{self, Version};
use workspace::{Diagnostic, Settings};

use crate::check::suggestion;
use crate::codes;
use crate::dialect::Features;

pub(super) const NO_VULKAN_MEMORY_MODEL: &str = "the Vulkan memory model is not supported yet";

struct Reader {
    features: Features,
    diagnostics: Vec<Diagnostic>,
}

pub(super) fn features(settings: Settings, program: &Preprocessed) -> (Features, Vec<Diagnostic>) {
    let features = Features::new(settings);
    let mut reader = Reader { features, diagnostics: Vec::new() };
    for (index, directive) in program.directives.iter().enumerate() {
        let words: Vec<&str> = directive.arguments.iter().map(|(token, _)| token.spelling()).collect();
        match (directive.name.as_str(), words.as_slice()) {
            ("version", _) => reader.version(directive, &words.join(" "), index == 0 && directive.tokens_before == 0),
            ("extension", [name, ":", behaviour @ ("require" | "enable" | "warn" | "disable")]) => {
                reader.extension(directive, name, behaviour)
            }
            ("extension", _) => {
                reader.report(
                    syntax::codes::INVALID_DIRECTIVE,
                    directive,
                    "expected `#extension NAME : require`, `enable`, `warn` or `disable`",
                );
            }
            ("pragma", ["STDGL", "invariant", "(", "all", ")"]) => reader.features.is_all_invariant = true,
            ("pragma", ["use_vulkan_memory_model"]) => {
                reader.report(codes::NOT_SUPPORTED, directive, NO_VULKAN_MEMORY_MODEL);
            }
            ("pragma", _) => {}
            (name, _) => {
                reader.report(syntax::codes::INVALID_DIRECTIVE, directive, &format!("`#{name}` is not a directive"));
            }
        }
    }
    if settings.version.is_legacy() {
        let at = program.directives.first().map_or(program.start, |first| first.at);
        let message = format!("{} is not supported yet, and this shader needs it or has errors", settings.version);
        reader.diagnostics.push(Diagnostic::new(codes::UNSUPPORTED_DIALECT, at, message));
    }
    reader.features.extensions.sort_unstable();
    reader.features.extensions.dedup();
    (reader.features, reader.diagnostics)
}

impl Reader {
    fn report(&mut self, code: &'static Code, directive: &Directive, message: &str) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::new(code, directive.at, message.to_owned()))
    }

    fn version(&mut self, directive: &Directive, text: &str, is_first: bool) {
        if !is_first {
            self.report(syntax::codes::INVALID_DIRECTIVE, directive, "`#version` must come first, and only once");
        } else if let Err(message) = text.parse::<Version>() {
            self.report(syntax::codes::INVALID_DIRECTIVE, directive, &message);
        }
    }

    fn extension(&mut self, directive: &Directive, name: &str, behaviour: &str) {
        if behaviour == "disable" || (name, behaviour) == ("all", "warn") {
            return;
        }
        if let Some((known, implied)) = glsl::extensions().find(|(known, _)| *known == name) {
            return self.features.extensions.extend(implied.chain([known]));
        }
        let (token, at) = directive.arguments[0];
        let diagnostic = if name == "all" || token.kind != TokenKind::Word {
            self.report(
                syntax::codes::INVALID_DIRECTIVE,
                directive,
                "expected an extension's name; `all` takes only `warn` or `disable`",
            )
        } else if glsl::is_unsupported_extension(name) {
            self.report(
                codes::UNSUPPORTED_DIALECT,
                directive,
                &format!("`{name}` is not supported yet, and this shader needs it or has errors"),
            )
        } else {
            let diagnostic =
                self.report(codes::UNKNOWN_EXTENSION, directive, &format!("there is no extension `{name}`"));
            diagnostic.severity = if behaviour == "require" { Severity::Error } else { Severity::Warning };
            diagnostic.help = suggestion(name, glsl::extensions().map(|(known, _)| known));
            diagnostic
        };
        diagnostic.at = at;
    }
}
