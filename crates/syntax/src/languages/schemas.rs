//! Schema languages: GraphQL, Prisma and Protobuf.

use crate::outline::Kind;
use crate::recovery::layout::Layout;
use crate::spec::{Family, Spec};
use crate::tree::{Rules, Site, child, children};

pub static GRAPHQL: Spec =
    Spec { line_comment: "#", ..Spec::tree("GraphQL", Family::GraphQl, ".graphql .gql .graphqls", &GRAPHQL_RULES) };
pub static PRISMA: Spec = Spec::tree("Prisma", Family::Prisma, ".prisma", &PRISMA_RULES);
pub static PROTOBUF: Spec = Spec::tree("Protobuf", Family::Protobuf, ".proto", &PROTOBUF_RULES);

static GRAPHQL_RULES: Rules = Rules {
    specials: "object_type_definition input_object_type_definition interface_type_definition enum_type_definition
        union_type_definition scalar_type_definition directive_definition object_type_extension input_object_type_extension
        interface_type_extension enum_type_extension union_type_extension operation_definition fragment_definition
        field_definition input_value_definition enum_value_definition comment",
    special: graphql,
    comments: "comment description",
    literals: "string_value",
    layout: Some(Layout { line_comment: "#", stand_in: "", ..Layout::LINES }),
    ..Rules::new(|| tree_sitter_graphql::LANGUAGE.into())
};

fn graphql(site: &mut Site) {
    let kind = match site.node.kind() {
        "comment" if site.text(site.node).starts_with("#import ") => return site.import(site.node),
        "input_value_definition" if site.parent().kind() == "arguments_definition" => return,
        "field_definition" | "input_value_definition" | "enum_value_definition" => Kind::Field,
        "operation_definition" | "fragment_definition" | "directive_definition" => Kind::Function,
        "interface_type_definition" => Kind::Interface,
        "enum_type_definition" => Kind::Enum,
        extension if extension.ends_with("extension") => Kind::Impl,
        _ => Kind::Type,
    };
    let is_body =
        |kind: &str| kind.ends_with("fields_definition") || matches!(kind, "enum_values_definition" | "selection_set");
    let body = children(site.node).find(|part| is_body(part.kind())).map(|body| body.byte_range());
    if let Some(name) = children(site.node).find(|part| matches!(part.kind(), "name" | "fragment_name" | "enum_value"))
    {
        site.define(kind, name).body(body);
    }
}

static PRISMA_RULES: Rules = Rules {
    definitions: &[
        ("model_declaration view_declaration type_declaration", Kind::Struct),
        ("enum_declaration", Kind::Enum),
        ("datasource_declaration generator_declaration", Kind::Variable),
        ("column_declaration enumeral", Kind::Field),
    ],
    comments: "comment developer_comment",
    literals: "string",
    layout: Some(Layout::LINES),
    ..Rules::new(|| tree_sitter_prisma_io::LANGUAGE.into())
};

static PROTOBUF_RULES: Rules = Rules {
    definitions: &[("field map_field oneof_field enum_field", Kind::Field)],
    specials: "message enum service rpc oneof",
    special: protobuf,
    imports: "import",
    literals: "string",
    layout: Some(Layout::SEMICOLONS),
    ..Rules::new(|| tree_sitter_proto::LANGUAGE.into())
};

fn protobuf(site: &mut Site) {
    let (kind, name) = match site.node.kind() {
        "message" => (Kind::Struct, "message_name"),
        "enum" => (Kind::Enum, "enum_name"),
        "service" => (Kind::Interface, "service_name"),
        "rpc" => (Kind::Method, "rpc_name"),
        _ => (Kind::Field, "identifier"),
    };
    let node = site.node;
    let body = node.children(&mut node.walk()).find(|part| part.kind() == "{" || part.kind().ends_with("_body"));
    if let Some(name) = child(node, name) {
        site.define(kind, name).body(body.map(|open| open.start_byte()..node.end_byte()));
    }
}
