import { DEFAULT_TOOLSETS } from '../../js/catalog'
import { isReadOnly, parameters, type Schema, type ToolInfo, toolsetsOf } from '../../js/tool'

const escape = (text: string): string => text.replace(/[|*<_]/g, '\\$&')

/** Such as `{path, line?}`. */
function shapeOf({ properties = {}, required = [] }: Schema): string {
  const fields = Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`))
  return `\`{${fields.join(', ')}}\``
}

const typeOf = ({ enum: values, items, type }: Schema): string =>
  values?.map((value) => `\`${value}\``).join(', ') ??
  (items ? `list of ${items.properties ? shapeOf(items) : `${items.type}s`}` : type)

function section(tool: ToolInfo): string {
  const rows = parameters(tool).map(
    ({ name, schema, isRequired }) =>
      `| \`${name}${isRequired ? '' : '?'}\` | ${typeOf(schema)} | ${escape(schema.description ?? '')} |\n`,
  )
  const table = rows.length ? `\n| Argument | Type | Meaning |\n|---|---|---|\n${rows.join('')}` : ''
  return `### ${tool.name}\n\n${escape(tool.description)}${isReadOnly(tool) ? ' Read-only.' : ''}\n${table}`
}

export function reference(tools: ToolInfo[]): string {
  const toolsets = toolsetsOf(tools).map((toolset) => {
    const note = DEFAULT_TOOLSETS.includes(toolset) ? '' : `Served only with \`--tools default,${toolset}\`.\n\n`
    return `## ${toolset}\n\n${note}${tools
      .filter((tool) => tool.toolset === toolset)
      .map(section)
      .join('\n')}`
  })
  const namesIn = (list: 'isCore' | 'isLean'): string =>
    tools
      .filter((tool) => tool[list])
      .map(({ name }) => `\`${name}\``)
      .join(', ')
  return `<!-- Generated from the tool registry by "npm run generate". -->

# Tool reference

\`?\` marks an optional argument. The command line takes arguments in the order listed.
\`--tools core\` serves ${namesIn('isCore')}.
\`--tools lean\` serves ${namesIn('isLean')}.

${toolsets.join('\n')}`
}
