//! `#version`, `#extension` and `#pragma`.

use rustc_hash::FxHashMap;
use syntax::preprocess::{Directive, Preprocessed};
use syntax::{Code, Severity, TokenKind};
use workspace::glsl::{self, Version};
use workspace::{Diagnostic, Settings, Stage};

use crate::builtins::Gate;
use crate::codes;
use crate::dialect::{ExtensionSwitch, Features};
use crate::suggestion::suggestion;

struct Reader {
    features: Features,
    switches: FxHashMap<&'static str, Vec<ExtensionSwitch>>,
    diagnostics: Vec<Diagnostic>,
}

pub(super) fn features(settings: Settings, program: &Preprocessed) -> (Features, Vec<Diagnostic>) {
    let features = Features::new(settings);
    let mut reader = Reader { features, switches: FxHashMap::default(), diagnostics: Vec::new() };
    let mut asks_for_model = false;
    for (index, directive) in program.directives.iter().enumerate() {
        let words: Vec<&str> = directive.arguments.iter().map(|(token, _)| token.spelling()).collect();
        match (directive.name.as_str(), words.as_slice()) {
            ("version", _) => reader.version(directive, &words.join(" "), index == 0 && directive.tokens_before == 0),
            ("extension", [name, ":", behaviour @ ("require" | "enable" | "warn" | "disable")]) => {
                reader.extension(program, directive, name, behaviour)
            }
            ("extension", _) => {
                reader.report(
                    syntax::codes::INVALID_DIRECTIVE,
                    directive,
                    "expected `#extension NAME : require`, `enable`, `warn` or `disable`",
                );
            }
            ("pragma", ["STDGL", "invariant", "(", "all", ")"]) => reader.features.is_all_invariant = true,
            ("pragma", ["use_vulkan_memory_model"]) => asks_for_model = true,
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

    reader.features.coherence = super::memory_semantics::coherence(program, &reader.features, asks_for_model);
    if reader.switches.values().flatten().any(|switch| !switch.is_on || switch.after.is_some()) {
        reader.features.switches = reader.switches.into();
    }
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

    fn extension(&mut self, program: &Preprocessed, directive: &Directive, name: &str, behaviour: &str) {
        let (version, is_on) = (self.features.settings.version, behaviour != "disable");
        let is_all = name == "all" && matches!(behaviour, "warn" | "disable");
        let is_meant = |known: &str| known == name || (is_all && (!is_on || glsl::is_offered(known, version)));
        let meant = glsl::extensions().filter(|(known, _)| is_meant(known));
        // What it turned on along with itself may be wanted for other reasons.
        let names: Vec<_> = meant.flat_map(|(known, implied)| implied.filter(|_| is_on).chain([known])).collect();
        // A line inside a declaration is taken in that declaration's favour.
        let [ended, started] = program.items_before(directive);
        for name in &names {
            let switches = self.switches.entry(name).or_default();
            // This line overrules an earlier one that was to take effect later.
            while switches.pop_if(|earlier| earlier.after == started).is_some() {}
            switches.push(ExtensionSwitch { is_on, after: if is_on { ended } else { started } });
        }
        self.features.extensions.extend(names.iter().filter(|_| is_on));
        if !names.is_empty() || !is_on {
            return;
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
