//! `#version`, `#extension` and `#pragma`.

use syntax::preprocess::{Directive, Preprocessed};
use syntax::{Anchor, Code, Severity, TokenKind, TokenRange};
use workspace::glsl::{self, Version};
use workspace::{Diagnostic, Settings, Stage, TargetEnv};

use crate::builtins::{Gate, NEVER};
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
    let oldest = match settings.stage {
        None | Some(Stage::Vertex | Stage::Fragment) => Gate::OPEN,
        Some(Stage::Geometry | Stage::TessControl | Stage::TessEval) => Gate::since(150, 310),
        Some(Stage::Compute) => Gate::since(420, 310).or("GL_ARB_compute_shader"),
        Some(_) => Gate::since(450, 320),
    };
    reader.features.extensions.sort_unstable();
    reader.features.extensions.dedup();
    if let Some(stage) = settings.stage.filter(|_| !oldest.is_open(&reader.features)) {
        let at = program.directives.first().map_or(program.start, |first| first.at);
        let message = format!("{} has no {stage} stage", settings.version);
        reader.diagnostics.push(Diagnostic::new(codes::WRONG_TARGET, at, message));
    }

    reader.subroutines(program);
    (reader.features, reader.diagnostics)
}

impl Reader {
    fn report(&mut self, code: &'static Code, directive: &Directive, message: &str) -> &mut Diagnostic {
        self.diagnostics.push_mut(Diagnostic::new(code, directive.at, message.to_owned()))
    }

    /// The parser does not read them, so its errors would be false.
    fn subroutines(&mut self, program: &Preprocessed) {
        let first =
            program.items.iter().find(|(_, item)| item.tokens.first().is_some_and(|token| token.is_word("subroutine")));
        let located = first.and_then(|&(item, _)| program.locate(Anchor { item, tokens: TokenRange::single(0) }));
        let is_vulkan = self.features.settings.target_env.is_some_and(TargetEnv::is_vulkan);
        if let Some(located) = located.filter(|_| !is_vulkan && Gate::since(400, NEVER).is_open(&self.features)) {
            let message = "subroutines, which Vulkan lacks, are not supported".to_owned();
            self.diagnostics.push(Diagnostic::new(codes::UNSUPPORTED_DIALECT, located.at, message));
        }
    }

    fn version(&mut self, directive: &Directive, text: &str, is_first: bool) {
        if !is_first {
            self.report(syntax::codes::INVALID_DIRECTIVE, directive, "`#version` must come first, and only once");
        } else if let Err(message) = text.parse::<Version>() {
            self.report(syntax::codes::INVALID_DIRECTIVE, directive, &message);
        }
    }

    fn extension(&mut self, directive: &Directive, name: &str, behaviour: &str) {
        if behaviour == "disable" {
            return;
        }
        if (name, behaviour) == ("all", "warn") {
            let version = self.features.settings.version;
            let offered = glsl::extensions().filter(|(name, _)| glsl::is_offered(name, version));
            return self.features.extensions.extend(offered.flat_map(|(name, implied)| implied.chain([name])));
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
