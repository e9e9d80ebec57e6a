//! The versions and extensions that make a part of a language available.

use workspace::glsl::{self, Profile, Version};

use crate::dialect::{Extensions, Features};

/// In place of a version, for what a profile never gets or never loses.
pub(crate) const NEVER: u32 = u32::MAX;

/// It opens at a desktop version, at an ES version, or with any one of some extensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gate {
    pub desktop: u32,
    pub es: u32,
    pub extensions: Extensions,
}

impl Gate {
    pub const OPEN: Gate = Gate::since(0, 0);

    pub const fn since(desktop: u32, es: u32) -> Gate {
        Gate { desktop, es, extensions: "" }
    }

    pub const fn or(self, extensions: Extensions) -> Gate {
        Gate { extensions, ..self }
    }

    /// Reads `130 300es`. Either may be left out.
    pub fn parse(versions: &str) -> Option<Gate> {
        let mut gate = Gate::since(NEVER, NEVER);
        for version in versions.split(' ') {
            match version.strip_suffix("es") {
                Some(number) => gate.es = number.parse().ok()?,
                None => gate.desktop = version.parse().ok()?,
            }
        }
        Some(gate)
    }

    fn first_version(self, features: &Features) -> u32 {
        if features.settings.version.is_es() { self.es } else { self.desktop }
    }

    fn is_extended(self, features: &Features) -> bool {
        !self.extensions.is_empty() && features.has(self.extensions)
    }

    /// A program of no stated version may use what any version has.
    pub fn is_open(self, features: &Features) -> bool {
        let is_in_some_version = self.desktop.min(self.es) != NEVER;
        (features.settings.is_version_inferred && is_in_some_version)
            || features.settings.version.number >= self.first_version(features)
            || self.is_extended(features)
    }

    /// For what forbids. A program of no stated version is held only to what every version forbids.
    pub fn binds(self, features: &Features) -> bool {
        const OLDEST: u32 = 110;
        let settings = &features.settings;
        let number = if settings.is_version_inferred { OLDEST } else { settings.version.number };
        number >= self.first_version(features) || (self.is_extended(features) && !settings.is_header)
    }

    /// For the versions that remove something, which the compatibility profile keeps.
    pub fn has_removed(self, features: &Features) -> bool {
        self.binds(features) && features.settings.version.profile != Profile::Compatibility
    }

    /// The first of the extensions that suits the program's profile.
    pub fn extension_for(self, features: &Features) -> Option<&'static str> {
        self.extensions.split_whitespace().find(|name| glsl::is_offered(name, features.settings.version))
    }

    /// What would open it.
    pub fn remedy(self, features: &Features) -> Option<String> {
        let number = self.first_version(features);
        let profile = if features.settings.version.is_es() { Profile::Es } else { Profile::Core };
        let version = (number != NEVER).then(|| Version { number, profile }.to_string());
        let extension = self.extension_for(features).map(|name| format!("`#extension {name} : require`"));
        let ways: Vec<String> = version.into_iter().chain(extension).collect();
        (!ways.is_empty()).then(|| format!("it needs {}", ways.join(" or ")))
    }
}
