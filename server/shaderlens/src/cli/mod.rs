//! The command line.

mod arguments;
mod check;
mod compile;
mod depfile;
mod fmt;
mod folders;
mod output;
mod progress;
mod reflect;
mod report;
mod sarif;
mod session;

use arguments::Command;

/// Ordered by gravity: of several files, the worst decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success = 0,
    /// A shader has errors or is not formatted, or the server's client left without a `shutdown`.
    Failure = 1,
    BadCall = 2,
    InternalError = 70,
}

/// A complaint that has no place in a source file.
pub struct Fault {
    status: Status,
    message: String,
}

impl Fault {
    fn bad_call(message: impl Into<String>) -> Fault {
        Fault { status: Status::BadCall, message: message.into() }
    }

    pub fn internal(message: impl std::fmt::Display) -> Fault {
        Fault { status: Status::InternalError, message: format!("internal error: {message}") }
    }

    fn of_failure(file_name: &str, failure: ide::Failure) -> Fault {
        match failure {
            ide::Failure::BadRequest(reason) => Fault::bad_call(format!("{file_name}: {reason}")),
            ide::Failure::Uncompilable(reason) => {
                Fault { status: Status::Failure, message: format!("{file_name}: {reason}") }
            }
            ide::Failure::Internal(reason) => Fault::internal(format!("{file_name}: {reason}")),
            ide::Failure::Cancelled => Fault::internal("cancelled"),
        }
    }

    pub fn report(self) -> Status {
        output::to_stderr(&report::headline(&self.message));
        self.status
    }
}

pub fn run() -> Status {
    let outcome = match arguments::parse() {
        Command::Lsp(_) => match crate::lsp::serve() {
            Ok(true) => Ok(Status::Success),
            Ok(false) => Ok(Status::Failure),
            Err(error) => Err(Fault::internal(format!("cannot start the server: {error}"))),
        },
        Command::Check(arguments) => check::run(&arguments),
        Command::Compile(arguments) => compile::run(&arguments),
        Command::Reflect(arguments) => reflect::run(&arguments),
        Command::Fmt(arguments) => fmt::run(&arguments),
        Command::Passes => compile::list_passes(),
        Command::Completions { shell } => output::to_stdout(&arguments::completions(shell)).map(|()| Status::Success),
    };
    outcome.unwrap_or_else(Fault::report)
}
