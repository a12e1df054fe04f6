//! How a command ended.

#[derive(Clone, Debug)]
pub struct Exit {
    /// 128 plus the signal's number, if a signal ended it, as shells report.
    pub code: i32,
    pub signal: Option<String>,
}
