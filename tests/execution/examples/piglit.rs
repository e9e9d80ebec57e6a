//! Runs the tests in the headers of piglit's `tests/cl/program/execute/*.cl`, and says why each failure is one.
//!
//! `cargo run -p execution --example piglit -- FILE...`

use std::collections::BTreeMap;

use execution::{Argument, Channels, Image, Launch, Level, Module, Shader};
use half::f16;
use ide::SourceOptions;

/// The `key: value` lines of one section.
type Section = Vec<(String, String)>;

#[derive(Clone, Copy)]
struct Element {
    bytes: usize,
    is_float: bool,
    lanes: usize,
}

/// What an argument must hold afterwards.
struct Expected {
    element: Element,
    /// `None` for padding.
    values: Vec<Option<u64>>,
    tolerance: f64,
    is_in_ulps: bool,
}

fn sections(text: &str) -> Vec<Section> {
    let header = text.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/")).map_or("", |(header, _)| header);
    let uncommented: Vec<&str> = header.lines().map(|line| line.split('#').next().unwrap_or("").trim()).collect();
    let mut sections = Vec::new();
    for line in uncommented.join("\n").replace("\\\n", " ").lines() {
        match (line.split_once(':'), sections.last_mut()) {
            _ if line == "[config]" || line == "[test]" => sections.push(Section::new()),
            (Some((key, value)), Some(section)) => section.push((key.trim().to_owned(), value.trim().to_owned())),
            _ => {}
        }
    }
    sections
}

impl Element {
    fn named(name: &str) -> Option<Element> {
        let scalar = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let (bytes, is_float) = match scalar.trim_start_matches('u') {
            "char" => (1, false),
            "short" => (2, false),
            "int" => (4, false),
            "long" => (8, false),
            "half" => (2, true),
            "float" => (4, true),
            "double" => (8, true),
            _ => return None,
        };
        Some(Element { bytes, is_float, lanes: name[scalar.len()..].parse().unwrap_or(1) })
    }

    fn parse(self, word: &str) -> Option<u64> {
        let word = word.to_lowercase();
        let (sign, digits) = word.strip_prefix('-').map_or((1, word.trim_start_matches('+')), |digits| (-1, digits));
        if !self.is_float {
            let value = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i128::from_str_radix(hex, 16));
            return Some((sign * value.ok()?) as u64 & (u64::MAX >> (64 - 8 * self.bytes)));
        }
        let size: f64 = match digits.strip_prefix("0x") {
            Some(hex) => {
                let (digits, exponent) = hex.split_once('p').unwrap_or((hex, "0"));
                let fraction = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len()) as i32;
                let whole = u128::from_str_radix(&digits.replace('.', ""), 16).ok()? as f64;
                whole * 2f64.powi(-4 * fraction) * 2f64.powi(exponent.parse().ok()?)
            }
            None => digits.parse().ok()?,
        };
        let value = if sign < 0 { -size } else { size };
        Some(match self.bytes {
            2 => f16::from_f64(value).to_bits().into(),
            4 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        })
    }

    fn number(self, bits: u64) -> f64 {
        match (self.is_float, self.bytes) {
            (true, 2) => f16::from_bits(bits as u16).to_f64(),
            (true, 4) => f32::from_bits(bits as u32).into(),
            (true, _) => f64::from_bits(bits),
            (false, _) => bits as f64,
        }
    }

    /// The components of `count` elements, with a vector of three padded to four.
    fn values(self, words: &[&str], count: usize) -> Vec<Option<u64>> {
        let listed: Vec<u64> =
            words.iter().skip_while(|it| **it == "repeat").map_while(|word| self.parse(word)).collect();
        let (room, mut next) = (self.lanes.next_power_of_two(), listed.iter().copied().cycle());
        (0..count * room).map(|at| if at % room < self.lanes { next.next() } else { None }).collect()
    }

    fn bytes_of(self, values: &[Option<u64>]) -> Vec<u8> {
        values.iter().flat_map(|value| value.unwrap_or(0).to_le_bytes().into_iter().take(self.bytes)).collect()
    }
}

fn after<'a>(words: &[&'a str], key: &str) -> Option<&'a str> {
    words.iter().skip_while(|word| **word != key).nth(1).copied()
}

fn argument(words: &[&str]) -> Option<(Argument, Expected)> {
    let number = |key| after(words, key)?.parse::<u32>().ok();
    let mut image = None;
    let (element, count, listed) = match words {
        ["sampler", ..] => {
            let edges = ["NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"];
            let edges = edges.iter().position(|&name| Some(name) == after(words, "addressing_mode"))? as u32;
            let filter = if after(words, "filter_mode")? == "LINEAR" { 0x20 } else { 0x10 };
            let nothing =
                Expected { element: Element::named("char")?, values: Vec::new(), tolerance: 0.0, is_in_ulps: false };
            return Some((Argument::Sampler(number("normalized_coords")? | edges << 1 | filter), nothing));
        }
        ["image", ty, listed @ ..] if after(words, "image_channel_order") == Some("RGBA") => {
            let channels = match after(words, "image_channel_data_type")? {
                "FLOAT" => Channels::Float,
                "UNORM_INT8" => Channels::Normalised8,
                "SIGNED_INT8" => Channels::Signed8,
                "UNSIGNED_INT8" => Channels::Unsigned8,
                _ => return None,
            };
            let size = vec![number("image_width")?, number("image_height")?];
            let count = (size[0] * size[1]) as usize;
            image = Some(Image { channels, size, layers: None, bytes: Vec::new() });
            (Element::named(ty)?, count, listed)
        }
        ["buffer", ty, listed @ ..] => {
            let (name, count) = ty.trim_end_matches(']').split_once('[')?;
            (Element::named(name)?, count.parse().ok()?, listed)
        }
        [ty, listed @ ..] => (Element::named(ty)?, 1, listed),
        [] => return None,
    };
    let values = element.values(listed, count);
    let bytes = element.bytes_of(&values);
    let argument = match (image, words[0]) {
        (Some(image), _) => Argument::Image(Image { bytes, ..image }),
        (_, "buffer") if listed.first() == Some(&"NULL") => Argument::Local(bytes.len() as u32),
        (_, "buffer") => Argument::Buffer(bytes),
        _ => Argument::Data(bytes),
    };
    let tolerance = after(words, "tolerance").and_then(|word| word.parse().ok()).unwrap_or(0.0);
    Some((argument, Expected { element, values, tolerance, is_in_ulps: words.last() == Some(&"ulp") }))
}

impl Expected {
    fn check(&self, bytes: &[u8]) -> Result<(), String> {
        for (index, (wanted, bytes)) in self.values.iter().zip(bytes.chunks(self.element.bytes)).enumerate() {
            let found = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let Some(wanted) = *wanted else { continue };
            let (a, b) = (self.element.number(wanted), self.element.number(found));
            let error =
                if self.is_in_ulps || !self.element.is_float { wanted.abs_diff(found) as f64 } else { (a - b).abs() };
            let is_same = self.element.is_float && (a == b || (a.is_nan() && b.is_nan()));
            if !(is_same || error <= self.tolerance) {
                return Err(format!("component {index} is {b:?} ({found:#x}), not {a:?} ({wanted:#x})"));
            }
        }
        Ok(())
    }
}

fn run(module: &Module, config: &Section, test: &Section) -> Result<(), String> {
    let value =
        |wanted: &str| test.iter().chain(config).find(|(key, _)| key == wanted).map(|(_, value)| value.as_str());
    let dimensions = value("dimensions").and_then(|count| count.parse().ok()).unwrap_or(1);
    let sizes = |text: &str| text.split_whitespace().map_while(|word| word.parse().ok()).take(dimensions).collect();
    let (mut arguments, mut outputs) = (BTreeMap::new(), Vec::new());
    for (key, text) in config.iter().chain(test).filter(|(key, _)| key.starts_with("arg_")) {
        let words: Vec<&str> = text.split_whitespace().collect();
        let read = || Some((words.first()?.parse::<usize>().ok()?, argument(&words[1..])?));
        let (index, (mut argument, expected)) = read().ok_or_else(|| format!("cannot read `{text}`"))?;
        if key == "arg_in" {
            arguments.insert(index, argument);
            continue;
        }
        if let Argument::Buffer(bytes) | Argument::Image(Image { bytes, .. }) = &mut argument {
            // What the kernel fails to write must not look right.
            bytes.iter_mut().for_each(|byte| *byte = !*byte);
        }
        arguments.entry(index).or_insert(argument);
        outputs.push((index, expected));
    }
    let launch = Launch {
        kernel: value("kernel_name").ok_or("it names no kernel")?.to_owned(),
        arguments: arguments.into_values().collect(),
        global_size: sizes(value("global_size").unwrap_or("1")),
        local_size: sizes(value("local_size").unwrap_or("")),
        offset: sizes(value("global_offset").unwrap_or("")),
    };
    let results = launch.run(module)?;
    outputs
        .iter()
        .try_for_each(|(index, expected)| expected.check(results.get(*index).ok_or("an argument is missing")?))
}

fn options(config: &Section) -> SourceOptions {
    let mut options = SourceOptions::default();
    let flags = config.iter().filter(|(key, _)| key == "build_options").map(|(_, value)| value.replace("-D ", "-D"));
    for flag in flags.collect::<Vec<_>>().join(" ").split_whitespace() {
        if let Some(define) = flag.strip_prefix("-D") {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            options.defines.push((name.to_owned(), value.to_owned()));
        }
        options.std = flag.strip_prefix("-cl-std=").map(str::to_owned).or(options.std);
    }
    options
}

fn main() {
    let (mut passed, mut total, mut uncompiled) = (0, 0, 0);
    for path in std::env::args().skip(1) {
        let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
        let sections = sections(&text);
        let Some((config, tests)) = sections.split_first() else { continue };
        let shader = Shader::new("cl", text).with(options(config));
        let compiled = [Level::None, Level::Speed].map(|level| shader.try_compile(level).map(|module| (level, module)));
        let modules = match compiled.into_iter().collect::<Result<Vec<_>, _>>() {
            Ok(modules) => modules,
            Err(reason) => {
                println!("{path}: does not compile: {}", reason.trim());
                uncompiled += 1;
                continue;
            }
        };
        for test in tests {
            let at_level = |(level, module): &(Level, Module)| {
                run(module, config, test).map_err(|why| format!("at {level}, {why}"))
            };
            let name = test.iter().find(|(key, _)| key == "name").map_or("", |(_, name)| name);
            match modules.iter().try_for_each(at_level) {
                Ok(()) => passed += 1,
                Err(reason) => println!("{path}: {name}: {reason}"),
            }
            total += 1;
        }
    }
    println!("{passed} of {total} tests pass at both -O0 and -O; {uncompiled} files do not compile");
}
