//! The `alias` option of a bundler's config, read without running it.

use oxc_ast::ast::{
    ArrayExpressionElement, Expression, ObjectExpression, ObjectProperty, StringLiteral, TemplateElement,
};
use oxc_ast_visit::{Visit, walk};

use super::{Dialect, with_program};

/// The strings in an expression such as `path.resolve(__dirname, 'src', 'lib')`.
#[derive(Default)]
struct PathParts(Vec<String>);

impl<'a> Visit<'a> for PathParts {
    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        self.0.push(it.value.to_string());
    }

    fn visit_template_element(&mut self, it: &TemplateElement<'a>) {
        self.0.push(it.value.raw.to_string());
    }
}

fn path_in(expression: &Expression) -> String {
    let mut parts = PathParts::default();
    parts.visit_expression(expression);
    parts.0.join("/").trim_start_matches('/').to_owned()
}

fn properties<'o, 'a>(object: &'o ObjectExpression<'a>) -> impl Iterator<Item = (String, &'o Expression<'a>)> {
    let all = object.properties.iter().filter_map(|property| property.as_property());
    all.filter_map(|property| Some((property.key.static_name()?.into_owned(), &property.value)))
}

#[derive(Default)]
struct Aliases(Vec<(String, String)>);

impl<'a> Visit<'a> for Aliases {
    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        match &it.value {
            _ if !it.key.is_specific_static_name("alias") => walk::walk_object_property(self, it),
            Expression::ObjectExpression(map) => self.0.extend(properties(map).map(|(name, to)| (name, path_in(to)))),
            Expression::ArrayExpression(list) => {
                for element in &list.elements {
                    let ArrayExpressionElement::ObjectExpression(entry) = element else { continue };
                    let option = |name: &str| properties(entry).find(|(key, _)| key == name).map(|(_, value)| value);
                    if let (Some(Expression::StringLiteral(name)), Some(to)) = (option("find"), option("replacement")) {
                        self.0.push((name.value.to_string(), path_in(to)));
                    }
                }
            }
            _ => {}
        }
    }
}

/// Each alias, with its path from the config's folder.
pub fn import_aliases(config: &str) -> Vec<(String, String)> {
    let mut aliases = Aliases::default();
    let _ = with_program(Dialect::TypeScript, config, |program| aliases.visit_program(program));
    aliases.0
}
