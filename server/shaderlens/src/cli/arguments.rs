//! What the command line accepts. The doc comments are its help text.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use ide::BufferLayout;
use ide::format::Indent;
use ide::hlsl::{Profile, Shift};
use ide::{Effect, Emit, HostPreset, Language, Optimisation, Stage, TargetEnv};

/// A language server and SPIR-V compiler for shaders. With no command, it is the language server.
#[derive(Parser)]
#[command(name = "shaderlens", version, args_conflicts_with_subcommands = true, args_override_self = true)]
#[command(after_help = "Exit status: 0 no errors, 1 errors in a shader, 2 a wrong call or an unreadable file, \
                        70 an internal error.")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    lsp: Lsp,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Serve the Language Server Protocol on standard input and output
    Lsp(Lsp),
    /// Report what is wrong with shaders
    Check(Check),
    /// Compile a shader to SPIR-V, or to another language
    Compile(Compile),
    /// Describe a shader's interface as JSON
    Reflect(Reflect),
    /// Format shaders in place
    Fmt(Fmt),
    /// List the optimiser's passes, for `compile --passes`
    Passes,
    /// Print a script that makes a shell complete these commands and options
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct Lsp {
    /// Has no effect: there is no other transport. Some editors pass it
    #[arg(long)]
    stdio: bool,
}

#[derive(Args)]
pub struct Check {
    /// Files, folders to search, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t = Format::Human)]
    pub format: Format,
    /// Check each file once for each variant that shaderlens.toml gives it
    #[arg(long, conflicts_with = "variant")]
    pub all_variants: bool,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Sarif,
}

#[derive(Args)]
pub struct Compile {
    /// The shader, or - for standard input
    pub file: PathBuf,
    /// Write to this file, not to standard output
    #[arg(short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// -O0 keeps every operation, -O (the default) optimises, -Os optimises for size
    #[arg(short = 'O', value_name = "0|s", value_parser = level)]
    pub level: Option<Optimisation>,
    /// Run only these passes, in this order; `shaderlens passes` lists them
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', conflicts_with = "level")]
    pub passes: Option<Vec<String>>,
    /// Keep resources and specialisation constants that nothing uses
    #[arg(long)]
    pub preserve_bindings: bool,
    /// Put the source text and line numbers in the module
    #[arg(short = 'g')]
    pub debug: bool,
    /// What to write: the binary, its listing, its words for C, or another language. AGAL is bytecode in an .agalbin
    #[arg(long, value_name = "KIND", default_value = "spv", value_parser = one_of(Emit::all().map(|(name, _)| name)).try_map(|name| name.parse::<Emit>()))]
    pub emit: Emit,
    /// The version of AGAL to write, which sets its limits [default: 2]
    #[arg(long, value_name = "1|2|3", value_parser = clap::value_parser!(u8).range(1..=3))]
    pub agal_version: Option<u8>,
    /// Also write a rule for Make or Ninja that lists the files that were read
    #[arg(long, value_name = "FILE", requires = "output")]
    pub depfile: Option<PathBuf>,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Reflect {
    /// The shader or module, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub source: Source,
}

#[derive(Args)]
pub struct Fmt {
    /// Files, folders to search, or - to format standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and exit with 1 if there are any
    #[arg(long)]
    pub check: bool,
    /// One level of indentation, instead of what each file mostly has
    #[arg(long, value_name = "SPACES|tab", value_parser = indent)]
    pub indent: Option<Indent>,
    /// The language, instead of what the file's name says
    #[arg(long, value_parser = language())]
    pub language: Option<Language>,
}

#[derive(Args)]
#[command(next_help_heading = "Source options")]
pub struct Source {
    /// The language, instead of what the file's name and contents say
    #[arg(long, value_parser = language())]
    pub language: Option<Language>,
    /// The stage, instead of what the file's name and contents say
    #[arg(long, value_parser = one_of(Stage::ALL.iter().map(|stage| stage.name()).chain(Effect::ALL.iter().map(|effect| effect.name()))))]
    pub stage: Option<String>,
    /// Only the entry point of this name
    #[arg(long, value_name = "NAME")]
    pub entry: Option<String>,
    /// The language's version, for a file that states none: 450, 310es, ...
    #[arg(long, value_name = "VERSION", value_parser = ide::parse_standard)]
    pub std: Option<String>,
    /// The client API or SPIR-V version to compile for [default: vulkan1.3]
    #[arg(long, value_name = "TARGET", value_parser = one_of(TargetEnv::ALL.iter().map(|target| target.name())).try_map(|name| name.parse::<TargetEnv>()))]
    pub target_env: Option<TargetEnv>,
    /// Define a macro, or give a WGSL override its value
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = ide::parse_define)]
    pub defines: Vec<(String, String)>,
    /// Look for included files in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    pub include_dirs: Vec<PathBuf>,
    /// The variant in shaderlens.toml to use
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// GLSL only: the program that adds declarations to the shader, instead of what its contents suggest
    #[arg(long, value_parser = one_of(HostPreset::ALL.iter().map(|host| host.name())).try_map(|name| name.parse::<HostPreset>()))]
    pub host: Option<HostPreset>,
    /// HLSL only: the stage and shader model, such as ps_6_0
    #[arg(long)]
    pub profile: Option<Profile>,
    /// HLSL only: the layout of buffers
    #[arg(long, value_parser = one_of(BufferLayout::ALL.iter().map(|layout| layout.name())).try_map(|name| name.parse::<BufferLayout>()))]
    pub layout: Option<BufferLayout>,
    /// HLSL only: make half and min16float 16 bits wide
    #[arg(long = "enable-16bit-types")]
    pub enable_16bit_types: bool,
    /// HLSL only: add N to the bindings of one kind of register (b, s, t or u), in one space or in all
    #[arg(long = "shift", value_name = "KIND=N[,SPACE]")]
    pub shifts: Vec<Shift>,
    /// SkSL only: adjust sk_FragCoord, sk_Clockwise and dFdy by the uniform u_skRTFlip
    #[arg(long)]
    pub rt_flip: bool,
    /// SkSL only: declare sk_Clockwise only where a fragment program uses it
    #[arg(long)]
    pub no_clockwise: bool,
}

/// Exits on a wrong call, and after printing help.
pub fn parse() -> Command {
    // If clap took the level as optional, `-O a.frag` would lose its file.
    let mut options_ended = false;
    let spelled_out = std::env::args_os().map(|argument| {
        options_ended |= argument == "--";
        if argument == "-O" && !options_ended { OsString::from("-O2") } else { argument }
    });
    let arguments = Arguments::parse_from(spelled_out);
    arguments.command.unwrap_or(Command::Lsp(arguments.lsp))
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "shaderlens", &mut script);
    script
}

fn one_of(names: impl Iterator<Item = &'static str>) -> PossibleValuesParser {
    PossibleValuesParser::new(names)
}

fn language() -> impl TypedValueParser<Value = Language> {
    one_of(Language::ALL.iter().map(|language| language.name())).try_map(|name| name.parse::<Language>())
}

fn indent(text: &str) -> Result<Indent, &'static str> {
    match text.parse() {
        Ok(width @ 1..=Indent::MAX_WIDTH) => Ok(Indent::new(width, false)),
        _ if text == "tab" => Ok(Indent::TAB),
        _ => Err("expected `tab`, or a number of spaces from 1 to 16"),
    }
}

fn level(text: &str) -> Result<Optimisation, &'static str> {
    match text {
        "0" => Ok(Optimisation::None),
        "1" | "2" | "3" => Ok(Optimisation::Speed),
        "s" => Ok(Optimisation::Size),
        _ => Err("expected -O0, -O or -Os"),
    }
}
