//! Indices into the lists of one file's `Names`.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($id:ident)*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub(super) u32);
    )*};
}

ids!(WordId ScopeId DeclarationId ExprId);
