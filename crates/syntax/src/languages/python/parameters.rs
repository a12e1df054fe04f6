//! A Python function's list of parameters.

use tree_sitter::Node;

use crate::names::constructs::ParameterKind;
use crate::names::model::{DeclarationId, Expr, ExprId};
use crate::names::reader::{Reader, field};
use crate::tree::children;

/// `receiver` is what the first parameter is given, if the function is a method.
pub fn note(r: &mut Reader, function: Node, id: DeclarationId, receiver: Option<ExprId>) {
    let Some(list) = field(function, "parameters") else { return };
    let describe = |(index, parameter): (usize, Node)| {
        let mut inner = std::iter::successors(Some(parameter), |outer| outer.named_child(0));
        let (name, written) = (inner.find(|name| name.kind() == "identifier"), r.text(&parameter));
        let kind = match name {
            None => ParameterKind::Separator,
            _ if written.starts_with("**") => ParameterKind::KeywordRest,
            _ if written.starts_with('*') => ParameterKind::Rest,
            _ if index == 0 && receiver.is_some() => ParameterKind::Receiver,
            _ => ParameterKind::Plain,
        };
        r.describe_parameter(parameter, &name.unwrap_or(parameter), kind)
    };
    let parameters = children(list).enumerate().map(describe).collect();
    let takes_instance = receiver.is_some_and(|given| matches!(r.names[given], Expr::This(_)));
    r.note_parameters(id, list, parameters, takes_instance);
}
