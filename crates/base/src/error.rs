//! The one error type. Its message is written for the caller's next attempt; its code is stable API.

use std::{fmt, io};

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    NotFound,
    SymbolNotFound,
    Unsupported,
    TooLarge,
    OutsideRoots,
    PermissionDenied,
    AlreadyExists,
    NoMatch,
    Ambiguous,
    Conflict,
    Blocked,
    Unavailable,
    Cancelled,
    TimedOut,
    Io,
    Internal,
}

/// It becomes words, through `Display`, only on its way to the client.
#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    pub cause: Cause,
    /// Advice, and what was left out. Each becomes a line of its own.
    pub remarks: Vec<String>,
}

/// A cause that other code acts on has a variant of its own.
#[derive(Clone, Debug)]
pub enum Cause {
    /// The path as the user sees it.
    MissingFile(String),
    Described(String),
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingFile(path) => write!(formatter, "File not found: {path}"),
            Self::Described(message) => formatter.write_str(message),
        }
    }
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, cause: Cause::Described(message.into()), remarks: vec![] }
    }

    pub fn missing_file(path: impl fmt::Display) -> Self {
        Self { code: Code::NotFound, cause: Cause::MissingFile(path.to_string()), remarks: vec![] }
    }

    /// The same error, after words that say what it is about.
    pub fn prefixed(self, prefix: impl fmt::Display) -> Self {
        Self { cause: Cause::Described(format!("{prefix}{}", self.cause)), ..self }
    }

    pub fn cancelled() -> Self {
        Self::new(Code::Cancelled, "The call was cancelled.")
    }

    pub fn changed_meanwhile(path: impl fmt::Display) -> Self {
        Self::new(Code::Conflict, format!("{path} was changed by another program during this call."))
    }

    /// A system error, for an `action` such as "read" on the path as the user sees it.
    pub fn io(action: &str, path: impl fmt::Display, error: &io::Error) -> Self {
        if let Some(own) = Self::carried_by(error) {
            return own;
        }
        match error.kind() {
            io::ErrorKind::NotFound => Self::missing_file(path),
            io::ErrorKind::PermissionDenied => {
                Self::new(Code::PermissionDenied, format!("Cannot {action} {path}: permission denied"))
            }
            _ => Self::new(Code::Io, format!("Cannot {action} {path}: {error}")),
        }
    }

    /// Our own error inside a system one, as when a copy is cancelled.
    pub fn carried_by(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().cloned()
    }

    /// The same error with a remark line under it.
    pub fn remark(mut self, remark: impl fmt::Display) -> Self {
        self.remarks.push(remark.to_string());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let cause = self.cause.to_string();
        formatter.write_str(if self.remarks.is_empty() { &cause } else { cause.trim_end() })?;
        self.remarks.iter().try_for_each(|remark| write!(formatter, "\n--- {}", remark.trim_end()))
    }
}

impl std::error::Error for Error {}

/// Returns early with an [`Error`]: `fail!(NotFound, "No such {thing}")`.
#[macro_export]
macro_rules! fail {
    ($code:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::Code::$code, format!($($message)+)))
    };
}
pub use fail;
