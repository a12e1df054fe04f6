//! TypeScript's types.

use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::classes::Signature;
use super::expressions::unquoted;
use super::reader::Reader;
use crate::names::constructs::Mark;
use crate::names::model::{ANY, DeclarationId, Expr, ExprId, NOTHING, PRIMITIVE, Role, Shape, Space, Traits, UNKNOWN};

impl Reader<'_> {
    pub fn annotation(&mut self, it: Option<&TSTypeAnnotation>) -> Option<ExprId> {
        it.map(|it| self.written_type(&it.type_annotation))
    }

    pub fn type_arguments(&mut self, list: Option<&TSTypeParameterInstantiation>) -> Vec<ExprId> {
        list.iter().flat_map(|list| &list.params).map(|argument| self.written_type(argument)).collect()
    }

    pub fn type_name(&mut self, name: &TSTypeName, space: Space) -> ExprId {
        match name {
            TSTypeName::IdentifierReference(it) => self.name(&it.span, space),
            TSTypeName::QualifiedName(it) => {
                let owner = self.type_name(&it.left, Space::NAMESPACE | (space & Space::DATA));
                if it.right.name == "prototype" {
                    self.instance(owner, vec![])
                } else {
                    self.member(owner, &it.right.span, space)
                }
            }
            TSTypeName::ThisExpression(_) => self.this.value,
        }
    }

    pub fn named_type(&mut self, name: &TSTypeName, list: Option<&TSTypeParameterInstantiation>) -> ExprId {
        let (of, arguments) = (self.type_name(name, Space::TYPE), self.type_arguments(list));
        match (self.text(&name.span()), list.map(|list| &list.params[..])) {
            ("Pick" | "Omit", Some([_, keys])) => _ = self.keys(arguments[0], keys),
            ("Partial", Some([whole])) => self.mark(Mark::MadeOptional, &whole.span()),
            ("Record", _) => return self.builtin(Shape::Map, arguments),
            // A component's type is that of a function of its props.
            ("FC" | "React.FC" | "FunctionComponent" | "React.FunctionComponent", Some([_])) => {
                let id = self.anonymous(&name.span(), Role::Function);
                return self.inside(id, |reader| {
                    let props = reader.anonymous(&name.span(), Role::Parameter);
                    reader[props].written_type = Some(arguments[0]);
                });
            }
            _ => {}
        }
        self.instance(of, arguments)
    }

    /// The strings in `Pick<A, 'b' | 'c'>` and `A['b']` name members.
    fn keys(&mut self, owner: ExprId, keys: &TSType) -> ExprId {
        match keys {
            TSType::TSLiteralType(it) if let TSLiteral::StringLiteral(key) = &it.literal => {
                self.member(owner, &unquoted(key.span), Space::DATA)
            }
            TSType::TSUnionType(it) => {
                let members = it.types.iter().map(|key| self.keys(owner, key)).collect();
                self.union(members)
            }
            TSType::TSNumberKeyword(_) => self.add(Expr::Element(owner)),
            _ => UNKNOWN,
        }
    }

    pub fn written_type(&mut self, written: &TSType) -> ExprId {
        match written {
            TSType::TSTypeReference(it) => self.named_type(&it.type_name, it.type_arguments.as_deref()),
            TSType::TSNullKeyword(_)
            | TSType::TSUndefinedKeyword(_)
            | TSType::TSVoidKeyword(_)
            | TSType::TSNeverKeyword(_) => NOTHING,
            TSType::TSStringKeyword(_)
            | TSType::TSNumberKeyword(_)
            | TSType::TSBooleanKeyword(_)
            | TSType::TSLiteralType(_) => PRIMITIVE,
            TSType::TSThisType(_) => self.of_enclosing_type(Expr::This),
            TSType::TSParenthesizedType(it) => self.written_type(&it.type_annotation),
            TSType::TSTypeOperatorType(it) => {
                let inner = self.written_type(&it.type_annotation);
                if it.operator == TSTypeOperatorOperator::Keyof {
                    self.mark(Mark::KeysOf, &it.type_annotation.span());
                }
                if it.operator == TSTypeOperatorOperator::Readonly { inner } else { PRIMITIVE }
            }
            TSType::TSArrayType(it) => {
                let element = self.written_type(&it.element_type);
                self.builtin(Shape::Sequence, vec![element])
            }
            TSType::TSTupleType(it) => {
                let parts = it.element_types.iter().map(|element| self.tuple_part(element)).collect();
                self.builtin(Shape::Tuple, parts)
            }
            TSType::TSUnionType(it) => {
                let parts = it.types.iter().map(|part| self.written_type(part)).collect();
                self.union(parts)
            }
            TSType::TSIntersectionType(it) => {
                let parts: Vec<_> = it.types.iter().map(|part| self.written_type(part)).collect();
                let id = self.anonymous(&it.span, Role::Type);
                self.inside(id, |reader| parts.into_iter().for_each(|part| reader.base(part)));
                self.instance_of(id)
            }
            TSType::TSTypeLiteral(it) => {
                let id = self.anonymous(&it.span, Role::Type);
                self[id].traits = Traits::INTERFACE;
                self.inside(id, |reader| it.members.iter().for_each(|member| reader.type_member(member)));
                self.instance_of(id)
            }
            TSType::TSFunctionType(it) => {
                let id = self.anonymous(&it.span, Role::Function);
                it.this_param.iter().for_each(|this| _ = self.annotation(this.type_annotation.as_deref()));
                self.bodiless(id, it.type_parameters.as_deref(), &it.params, Some(&it.return_type))
            }
            TSType::TSConstructorType(it) => {
                let id = self.anonymous(&it.span, Role::Function);
                self.bodiless(id, it.type_parameters.as_deref(), &it.params, Some(&it.return_type));
                UNKNOWN
            }
            TSType::TSIndexedAccessType(it) => {
                let owner = self.written_type(&it.object_type);
                self.visit_ts_type(&it.index_type);
                self.keys(owner, &it.index_type)
            }
            TSType::TSTypeQuery(it) => {
                self.type_arguments(it.type_arguments.as_deref());
                match &it.expr_name {
                    TSTypeQueryExprName::TSImportType(import) => self.imported_type(import),
                    other => other.as_ts_type_name().map_or(UNKNOWN, |name| self.type_name(name, Space::DATA)),
                }
            }
            TSType::TSImportType(it) => {
                let of = self.imported_type(it);
                self.instance(of, vec![])
            }
            TSType::TSTypePredicate(it) => {
                self.name(&it.parameter_name.span(), Space::DATA);
                self.annotation(it.type_annotation.as_deref());
                PRIMITIVE
            }
            _ => {
                walk::walk_ts_type(self, written);
                UNKNOWN
            }
        }
    }

    fn tuple_part(&mut self, element: &TSTupleElement) -> ExprId {
        match element {
            TSTupleElement::TSNamedTupleMember(it) => {
                self.label(&it.label.span);
                self.tuple_part(&it.element_type)
            }
            _ if let Some(written) = element.as_ts_type() => self.written_type(written),
            _ => {
                self.visit_ts_tuple_element(element);
                UNKNOWN
            }
        }
    }

    fn imported_type(&mut self, it: &TSImportType) -> ExprId {
        self.type_arguments(it.type_arguments.as_deref());
        let module = self.specified_module(&unquoted(it.source.span));
        it.qualifier.as_ref().map_or(module, |qualifier| self.qualified(module, qualifier))
    }

    fn qualified(&mut self, module: ExprId, qualifier: &TSImportTypeQualifier) -> ExprId {
        let (owner, name) = match qualifier {
            TSImportTypeQualifier::Identifier(name) => (module, name.span),
            TSImportTypeQualifier::QualifiedName(it) => (self.qualified(module, &it.left), it.right.span),
        };
        self.member(owner, &name, ANY)
    }

    fn bodiless(
        &mut self,
        id: DeclarationId,
        type_parameters: Option<&TSTypeParameterDeclaration>,
        parameters: &FormalParameters,
        result: Option<&TSTypeAnnotation>,
    ) -> ExprId {
        self.inside(id, |reader| reader.signature(id, Signature { type_parameters, parameters, result }, UNKNOWN))
    }

    fn type_member(&mut self, member: &TSSignature) {
        match member {
            TSSignature::TSPropertySignature(it) => {
                let id = self.declare_key(&it.key, Role::Field);
                self[id].written_type = self.annotation(it.type_annotation.as_deref());
                self[id].traits.set(Traits::OPTIONAL, it.optional);
            }
            TSSignature::TSMethodSignature(it) => {
                let id = self.declare_key(&it.key, Role::Function);
                self[id].traits.set(Traits::OPTIONAL, it.optional);
                self[id].traits.set(Traits::PROPERTY, it.kind != TSMethodSignatureKind::Method);
                self.bodiless(id, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref());
            }
            // What can be called or indexed is taken for a subtype of a function or a map.
            TSSignature::TSCallSignatureDeclaration(it) => {
                let id = self.anonymous(&it.span, Role::Function);
                let function = self.bodiless(id, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref());
                self.base(function);
            }
            TSSignature::TSIndexSignature(it) => {
                self.label(&it.parameter.span);
                let value = self.written_type(&it.type_annotation.type_annotation);
                let map = self.builtin(Shape::Map, vec![PRIMITIVE, value]);
                self.base(map);
            }
            TSSignature::TSConstructSignatureDeclaration(it) => {
                let id = self.anonymous(&it.span, Role::Function);
                self[id].traits = Traits::CONSTRUCTOR;
                self.bodiless(id, it.type_parameters.as_deref(), &it.params, it.return_type.as_deref());
            }
        }
    }

    pub fn interface(&mut self, it: &TSInterfaceDeclaration) -> ExprId {
        let id = self.declare(&it.id.span, Role::Type, Space::TYPE);
        self[id].traits = Traits::INTERFACE | Traits::PARTIAL;
        self.inside(id, |reader| {
            it.type_parameters.iter().for_each(|list| reader.visit_ts_type_parameter_declaration(list));
            for heritage in &it.extends {
                let base = reader.named_type(&heritage.type_name, heritage.type_arguments.as_deref());
                reader.base(base);
            }
            it.body.body.iter().for_each(|member| reader.type_member(member));
        })
    }

    pub fn type_alias(&mut self, it: &TSTypeAliasDeclaration) {
        let id = self.declare(&it.id.span, Role::TypeAlias, Space::TYPE);
        self.inside(id, |reader| {
            it.type_parameters.iter().for_each(|list| reader.visit_ts_type_parameter_declaration(list));
            reader[id].written_type = Some(reader.written_type(&it.type_annotation));
        });
    }

    pub fn enumeration(&mut self, it: &TSEnumDeclaration) {
        let id = self.declare(&it.id.span, Role::Module, ANY);
        self.inside(id, |reader| {
            for member in &it.body.members {
                let span = member.id.span();
                let is_quoted = !matches!(member.id, TSEnumMemberName::Identifier(_));
                reader.variable(
                    &if is_quoted { unquoted(span) } else { span.start as usize..span.end as usize },
                    ANY,
                    PRIMITIVE,
                    0,
                );
                member.initializer.iter().for_each(|value| reader.visit_expression(value));
            }
        });
    }
}
