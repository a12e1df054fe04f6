//! Rust's scopes and types.

mod attributes;
mod doc_tests;
mod expressions;
mod items;
mod macro_calls;
mod paths;
mod patterns;

use tree_sitter::Node;

use crate::names::model::{ExprId, UNKNOWN};
use crate::names::reader::Reader;
use crate::names::rules::{Conformance, Containers, NameRules, Reach, Sharing};

pub const RULES: NameRules = NameRules {
    sharing: Sharing::Imports,
    conformance: Conformance::Implementations,
    extensions: Reach::Workspace,
    checks_arity: true,
    has_transparent_generics: true,
    soft_keywords: "union default raw bool char str",
    containers: Containers {
        top_types: "",
        sequences: "Vec VecDeque HashSet BTreeSet BinaryHeap LinkedList SmallVec IndexSet Iterator IntoIterator
            DoubleEndedIterator ExactSizeIterator Iter IterMut IntoIter",
        maps: "HashMap BTreeMap IndexMap FxHashMap",
        pointers:
            "Box Rc Arc Cow Pin Ref RefMut RefCell MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop LazyLock
            Lazy",
        pending: "Option Result Some Ok Future",
        element_methods: "unwrap expect unwrap_or unwrap_or_else unwrap_or_default",
        view_methods: "iter iter_mut into_iter as_ref as_mut as_deref as_slice clone cloned copied to_vec to_owned rev
            filter skip take peekable chain drain borrow borrow_mut ok ok_or ok_or_else map_err or or_else by_ref
            skip_while take_while context with_context",
        values_methods: "values values_mut into_values get get_mut first last first_mut last_mut pop pop_front pop_back
            next peek find nth max_by_key min_by_key",
        adding_methods: "",
        callback_methods:
            "map map_or filter filter_map flat_map for_each any all find find_map position retain and_then
            is_some_and is_none_or is_ok_and sort_by_key max_by_key min_by_key take_while skip_while inspect",
    },
    ..NameRules::NONE
};

pub(super) fn visit(r: &mut Reader, node: Node) -> Option<ExprId> {
    if node.kind() == "source_file" && r.shift == 0 {
        r.all(node);
        doc_tests::read(r, node);
        return Some(UNKNOWN);
    }
    expressions::visit(r, node).or_else(|| items::visit(r, node)).or_else(|| paths::visit_type(r, node))
}
